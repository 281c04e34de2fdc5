package k8s

import (
	"cmp"
	"slices"
	"strings"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const maxMoreGroups = 10

// throwawayWorkers is the group that a cluster is created with when none of its own can be.
var throwawayWorkers = decort.NewWorkerGroup{Name: "temporary", NodeSpec: decort.NodeSpec{Count: 1, CPU: 1, RAM: 1024}}

type createClusterInput struct {
	decort.NewCluster
	group            decort.Group
	template         decort.ClusterTemplate
	extnet           decort.Extnet
	vins             decort.Vins
	storage          decort.NodeStorage
	controlPlaneOnly bool
	moreGroups       []decort.NewWorkerGroup
}

var createCluster = resource.Action[resource.New, createClusterInput]{Slug: "create", Title: "Create cluster",
	Form: createClusterForm, Plan: planCreateCluster}

// createClusterForm starts from the platform's defaults. The platform takes either 1 or 3 masters.
func createClusterForm(f *resource.Form, _ resource.New, in *createClusterInput) {
	name := fields.Name(f, &in.Name)
	fields.Group(f, &in.group)
	quota.Prefetch(f, quota.OwnerIn(in.group))
	fields.MustBeFree(f, name, decort.FindCluster(in.group.ID, in.Name), 0)
	resource.Pick(f, &in.template, "template", "Template", TemplateSource, TemplatesFor(in.group.AccountID)).
		Suggested()
	plugins := in.template.NetworkPlugins
	if in.template.ID != 0 { // its own list, as spellings differ
		field := form.OneOf(f.Form, &in.NetworkPlugin, "network_plugin", "Network plugin", form.Literal(plugins...)...)
		if len(plugins) > 0 {
			field.Default(plugins[0])
		}
	}
	fields.Description(f, &in.Description, "")

	fields.StoragePolicy(f, &in.storage.Policy, in.group.AccountID)

	f.Section("Control plane")
	form.OneOf(f.Form, &in.Masters.Count, "masters", "Masters",
		form.Choice[int]{Value: 1, Key: "1", Label: i18n.Raw(1), Fixed: true},
		form.Choice[int]{Value: 3, Key: "3", Label: i18n.M("3, highly available"), Fixed: true}).Default(1).
		Must(func(n int) bool { return n <= cmp.Or(in.template.MaxMasters, n) },
			"This template allows at most %s {master|masters}.", in.template.MaxMasters).
		Hint("Masters cannot be added later.")
	nodeSizeFields(f, &in.Masters, "master", 2, 2048)
	f.Bool(&in.controlPlaneOnly, "control_plane_only", "Control plane only, with no workers")

	in.Workers = throwawayWorkers
	if !in.controlPlaneOnly {
		in.workerFields(f)
	}
	f.Folded("Network")
	in.networkFields(f)
	nodeStorageFields(f, &in.storage)
	kinds.OnlySEPsFor(f, in.group.AccountID, in.group.GID)
	f.Folded("API certificate and OIDC")
	form.List(f.Form, &in.SANs, "sans", "More names for the API's certificate", parseSAN, strings.Clone).Optional().
		Example("k8s.example.com")
	f.Certificates(&in.OIDCCertificate, "oidc_certificate", "Certificate of the OIDC provider").Optional().
		Hint("The issuer and the client ID go into ClusterConfiguration, as arguments of the API server.")
	f.Folded("Kubeadm configuration")
	kubeadmFields(f, &in.Kubeadm)

	quota.Need(f, quota.OwnerIn(in.group), in.demands()...)
}

func (in *createClusterInput) workerFields(f *resource.Form) {
	var earlier []decort.NodeGroup
	declare := func(group *decort.NewWorkerGroup) {
		workerGroupFields(f, group, earlier, in.template.MaxWorkers)
		earlier = append(earlier, decort.NodeGroup{Name: group.Name, Count: group.Count})
	}
	f.Section("Workers")
	declare(&in.Workers)
	f.Folded("Labels, taints and cloud-init")
	workerSetupFields(f, &in.Workers)
	f.Folded("More worker groups")
	form.Rows(f.Form, &in.moreGroups, "more_groups", "Worker groups", 0, maxMoreGroups,
		func(group *decort.NewWorkerGroup) {
			declare(group)
			workerSetupFields(f, group)
		})
}

func (in *createClusterInput) networkFields(f *resource.Form) {
	f.Bool(&in.WithBalancer, "load_balancer", "Put a load balancer in front of the API").Default(true).
		Hint("Without one, each node gets an external address.")
	f.Bool(&in.HighlyAvailable, "highly_available", "Make the load balancer highly available").
		Must(func(on bool) bool { return !on || in.WithBalancer }, "This needs the load balancer.")
	f.Bool(&in.ExtnetOnly, "extnet_only", "Put the nodes in the external network, with no private one")
	resource.Pick(f, &in.extnet, "extnet", "External network", kinds.ExtnetSource,
		kinds.ExtnetsFor(in.group.AccountID, in.group.GID)).
		Optional().Hint("Empty means the default one.")
	if !in.ExtnetOnly {
		resource.Pick(f, &in.vins, "vins", "Private network", kinds.VinsSource,
			kinds.VinsFor(quota.OwnerIn(in.group), in.group.GID)).
			Optional().Hint("Empty makes a new one.")
	}
}

// demands counts the external addresses that the cluster takes at the least: how
// many a balancer or a new router needs is not known.
func (in *createClusterInput) demands() []quota.Demand {
	specs, nodes := []decort.NodeSpec{in.Masters, in.Workers.NodeSpec}, in.Masters.Count+in.Workers.Count
	for _, group := range in.moreGroups {
		specs, nodes = append(specs, group.NodeSpec), nodes+group.Count
	}
	role, addresses := "worker", 1
	if in.controlPlaneOnly {
		role = "master"
	}
	if !in.WithBalancer || in.ExtnetOnly {
		addresses = nodes
	}
	return append(nodeDemands(role+"_cpu", role+"_ram", role+"_disk", specs...),
		quota.PublicIPs.Demand(addresses, ""))
}

func nodeSummary(n decort.NodeSpec) i18n.Message {
	return i18n.M("%s × (%s vCPU, %s)", n.Count, n.CPU, i18n.MB(n.RAM))
}

func planCreateCluster(p *plan.Plan, _ resource.New, in createClusterInput) error {
	k := in.NewCluster
	k.GroupID, k.TemplateID, k.ExtnetID, k.VinsID = in.group.ID, in.template.ID, in.extnet.ID, in.vins.ID
	later := in.moreGroups
	if in.Workers.Several() { // the create may keep only the last of each, and they cannot be set afterwards
		k.Workers, later = throwawayWorkers, slices.Concat([]decort.NewWorkerGroup{in.Workers}, later)
	}
	k.Masters.Storage, k.Workers.Storage = in.storage, in.storage
	first := k.Workers
	k.Workers = asSent(first)
	create := plan.Do(i18n.M("Create %s in %s", k.Name, in.group.Name), decort.CreateCluster(k),
		decort.ClusterPower(p.NextID(), decort.Started)).
		Set("Template", i18n.Raw(in.template.Name)).Set("Network plugin", i18n.Raw(k.NetworkPlugin)).
		Set("Load balancer", i18n.YesNo(k.WithBalancer)).
		Set("More names for the API's certificate", i18n.Raw(strings.Join(k.SANs, ", "))).
		Set("Masters", nodeSummary(k.Masters))
	id := p.Create(kinds.Cluster, decort.FindCluster(k.GroupID, k.Name), showWorkers(create, first))
	switch {
	case in.controlPlaneOnly:
		p.Warn("The platform creates no cluster without workers, so one small worker is made and then removed.")
		dropThrowawayWorkers(p, id)
	case in.Workers.Several():
		p.Warn("A new cluster may keep only one label, taint and annotation. So it starts with a small worker, which yours then replace.")
		dropThrowawayWorkers(p, id)
	}
	for _, group := range later {
		group.Storage = in.storage
		p.Add(addWorkerGroupStep(id, group))
	}
	verifyMarks(p, id, in.Workers)
	verifyMarks(p, id, in.moreGroups...)
	if len(k.SANs) > 1 {
		p.Warn("Of several names for the API's certificate, the platform may keep only the last. It does not report them, so look at the certificate afterwards.")
	}
	return nil
}

// dropThrowawayWorkers looks the group up first, as the create tells only the cluster's ID.
func dropThrowawayWorkers(p *plan.Plan, cluster decort.ID) {
	name, group := throwawayWorkers.Name, p.NextID()
	find := plan.Do(i18n.M("Find the worker group %s", name), decort.Call{}, nil)
	find.Makes = &plan.Creation{Kind: "worker-groups", ID: group, Lookup: decort.FindWorkerGroup(cluster, name)}
	p.Add(find, plan.Do(i18n.M("Delete the worker group %s", name), decort.DeleteWorkerGroup(cluster, group),
		decort.ClusterHasWorkers(cluster, decort.GroupSize{Name: name})))
}
