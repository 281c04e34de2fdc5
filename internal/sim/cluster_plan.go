package sim

import (
	"cmp"
	"encoding/pem"
	"regexp"
	"slices"
	"strings"
)

// groupLabel starts the label that the platform gives each worker group.
const groupLabel = "workersGroupName"

var (
	kubeadmParams = []string{"clusterConfiguration", "initConfiguration", "joinConfiguration", "kubeProxyConfiguration",
		"kubeletConfiguration"}

	labelForm = regexp.MustCompile(`^[^=\s]+=`)
	taintForm = regexp.MustCompile(`^[^=\s]+=[^:]*:(NoSchedule|PreferNoSchedule|NoExecute)$`)
)

// A clusterPlan is a request for a cluster that has been checked, so that building it cannot fail.
type clusterPlan struct {
	cluster          Cluster
	masters, workers nodePlan
	balancers        int // 0, 1 or, if highly available, 2
}

type nodePlan struct {
	NodeGroup
	count int
}

func (c *call) planCluster() (*clusterPlan, error) {
	group, err := c.groupToCreateIn()
	if err != nil {
		return nil, err
	}
	template, err := c.clusterTemplate()
	if err != nil {
		return nil, err
	}
	if !template.allows(group.Account) {
		return nil, missing("k8ci", template.ID)
	}
	p := &clusterPlan{cluster: Cluster{
		Group: group, Template: template, NetworkPlugin: c.str("networkPlugin"),
		AdditionalSANs: c.strs("additionalSANs"), OIDCCertificate: c.str("oidcCertificate"),
		Kubeadm: map[string]string{},
	}}
	for _, name := range kubeadmParams {
		if c.has(name) {
			p.cluster.Kubeadm[name] = c.str(name)
		}
	}
	if err := cmp.Or(template.checkStatus(), c.checkClusterSettings(&p.cluster)); err != nil {
		return nil, err
	}
	if p.masters, err = c.planNodes(group, "master", template.MasterImage, Size{2, 2048},
		template.MaxMasters); err != nil {
		return nil, err
	}
	if p.masters.count != 1 && p.masters.count != 3 {
		return nil, badRequest("masterNum should be 1 or 3")
	}
	if p.workers, err = c.planWorkers(group, template, c.str("workerGroupName")); err != nil {
		return nil, err
	}
	if err := c.planClusterNetworks(p); err != nil {
		return nil, err
	}
	_, err = c.pickStack(group.Grid, 0, 0)
	return p, cmp.Or(c.checkClusterRoom(p), err)
}

func (c *call) checkClusterSettings(k *Cluster) error {
	certificate, _ := pem.Decode([]byte(k.OIDCCertificate))
	switch {
	case !slices.Contains(k.Template.NetworkPlugins, k.NetworkPlugin):
		return badRequest("networkPlugin should be one of %s", strings.Join(k.Template.NetworkPlugins, ", "))
	case k.OIDCCertificate != "" && certificate == nil:
		return badRequest("oidcCertificate should be in PEM format")
	}
	return c.checkClusterName(k.Group, c.str("name"))
}

func (c *call) planWorkers(group *Group, template *ClusterTemplate, name string) (nodePlan, error) {
	p, err := c.planNodes(group, "worker", template.WorkerImage, Size{1, 1024}, template.MaxWorkers)
	p.Labels = append(c.strs("labels"), groupLabel+"="+name)
	p.Annotations, p.Taints, p.Userdata = c.strs("annotations"), c.strs("taints"), c.str("userData")
	return p, cmp.Or(c.checkWorkerSettings(name), c.checkUserdata("userData"), err)
}

func (c *call) checkWorkerSettings(name string) error {
	if len([]rune(name)) < 3 {
		return badRequest("The name of a workers group should have at least 3 characters")
	}
	for _, label := range append(c.strs("labels"), c.strs("annotations")...) {
		if !labelForm.MatchString(label) || strings.HasPrefix(label, groupLabel) {
			return badRequest("%s should have the form key=value, with a key other than %s", label, groupLabel)
		}
	}
	for _, taint := range c.strs("taints") {
		if !taintForm.MatchString(taint) {
			return badRequest("Taint %s should have the form key=value:Effect", taint)
		}
	}
	return nil
}

// planNodes reads the parameters whose names start with the role.
func (c *call) planNodes(group *Group, role string, image *Image, usual Size, most int) (nodePlan, error) {
	p := nodePlan{count: c.intOr(role+"Num", 1)}
	p.Size = Size{c.intOr(role+"Cpu", usual.CPU), c.intOr(role+"Ram", usual.RAM)}
	if p.count < 1 || p.count > most {
		return p, badRequest("%sNum should be between 1 and %d", role, most)
	}
	boot, err := c.planBootDisk(group, image, c.int(role+"Disk"), c.int(role+"SepId"), c.str(role+"SepPool"))
	if err != nil {
		return p, err
	}
	boot.Policy, err = c.policyForVMs(group)
	p.BootDisk = *boot
	return p, cmp.Or(p.check(), err)
}

func (c *call) planClusterNetworks(p *clusterPlan) (err error) {
	k := &p.cluster
	switch withLB := c.boolOr("withLB", true); {
	case withLB && c.bool("highlyAvailableLB"):
		p.balancers = 2
	case withLB:
		p.balancers = 1
	case c.bool("highlyAvailableLB"):
		return badRequest("highlyAvailableLB needs withLB")
	}
	switch id := c.int("vinsId"); {
	case id == 0:
		k.OwnsVins = !c.bool("extnetOnly")
	case c.bool("extnetOnly"):
		return badRequest("vinsId cannot be used with extnetOnly")
	default:
		if _, err := c.networkFor(k.Group, netVins, id); err != nil {
			return err
		}
		k.Vins = c.Vins.Get(id)
	}
	k.Extnet, err = c.extnetFor(k.Group, c.int("extnetId"))
	return err
}

// publicNodes reports whether each node needs an external address, as it does with no balancer or no ViNS.
func (p *clusterPlan) publicNodes() bool {
	return p.balancers == 0 || p.cluster.Vins == nil && !p.cluster.OwnsVins
}

func (c *call) checkClusterRoom(p *clusterPlan) error {
	k := &p.cluster
	var more demand
	for _, nodes := range []nodePlan{p.masters, p.workers} {
		more.cpu += nodes.count * nodes.CPU
		more.ram += nodes.count * nodes.RAM
		more.disk += nodes.count * nodes.BootDisk.Size
	}
	nodes := p.masters.count + p.workers.count
	more.publicIPs = balancerAddresses(p.balancers)
	if p.publicNodes() {
		more.publicIPs += nodes
	}
	if k.OwnsVins {
		more.publicIPs++
	}
	if k.Vins != nil {
		if err := k.Vins.checkRoom(nodes + balancerAddresses(p.balancers)); err != nil {
			return err
		}
	}
	return cmp.Or(c.checkQuota(k.Group, more), k.Extnet.checkRoom(more.publicIPs))
}
