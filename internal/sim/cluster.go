package sim

import (
	"fmt"
	"net"
	"slices"
	"strconv"
)

const kubeAPIPort = 6443

func init() {
	const filters = "basicServiceId:int by_id:int ipAddress lbId:int name rgId:int techStatus page:int size:int"
	read(both, "k8s/list", filters+" includedeleted:bool status", listClusters)
	read(both, "k8s/listDeleted", filters, listClusters)
	read(both, "k8s/get", "k8sId!:int", getCluster)
	read(both, "k8s/getConfig", "k8sId!:int", getKubeconfig)
	write(both, "k8s/delete", "k8sId!:int u.permanently!:bool a.permanently:bool", deleteCluster)
}

// A Cluster is a Kubernetes cluster.
type Cluster struct {
	Record
	TechStatus    string
	Group         *Group
	Template      *ClusterTemplate
	Service       *Service
	NetworkPlugin string
	Masters       *NodeGroup
	Workers       []*NodeGroup
	Extnet        *Network
	// Vins is nil if the nodes are in the external network alone.
	Vins *Vins
	// OwnsVins says that the ViNS was made for the cluster, and goes with it.
	OwnsVins bool
	// Balancer is nil if the nodes have external addresses of their own.
	Balancer *Balancer

	AdditionalSANs  []string
	OIDCCertificate string
	// Kubeadm has the JSON configurations that were given, by the name of their parameter.
	Kubeadm map[string]string
}

// Cluster finds the latest cluster with that name.
func (cloud *Cloud) Cluster(name string) *Cluster { return latest(&cloud.Clusters, name) }

func (k *Cluster) rightOf(user *User) Right { return k.Group.rightOf(user) }

func (c *call) cluster(need Right) (*Cluster, error) {
	return lookup(c, &c.Clusters, "k8s cluster", c.int("k8sId"), need)
}

func (k *Cluster) nodeGroups() []*NodeGroup { return append([]*NodeGroup{k.Masters}, k.Workers...) }

// apiAddress is where kubectl reaches the cluster.
func (k *Cluster) apiAddress() string {
	if k.Balancer != nil {
		return k.Balancer.address()
	}
	return k.Masters.VMs[0].publicAddress()
}

func (vm *VM) publicAddress() string {
	if i := slices.IndexFunc(vm.NICs, (*NIC).public); i >= 0 {
		return vm.NICs[i].address()
	}
	return ""
}

func listClusters(c *call) (any, error) {
	return pagedShaped(c, c.Clusters.Where(func(k *Cluster) bool {
		return c.sees(k) && c.wantsStatus(k.Status, "includedeleted") && c.wantsID("by_id", k.ID) &&
			c.wantsPart("name", k.Name) &&
			c.wantsID("rgId", k.Group.ID) && c.wantsExactly("techStatus", k.TechStatus) &&
			c.wantsID("lbId", idOf(k.Balancer)) &&
			c.wantsID("basicServiceId", k.Service.ID) && c.wantsExactly("ipAddress", k.apiAddress())
	}), (*Cluster).userItem, (*Cluster).adminItem), nil
}

func getCluster(c *call) (any, error) {
	cluster, err := c.cluster(RightRead)
	if err != nil {
		return nil, err
	}
	return cluster.detail(), nil
}

const kubeconfig = `apiVersion: v1
kind: Config
clusters:
- name: %[1]q
  cluster:
    server: https://%[2]s
    insecure-skip-tls-verify: true
users:
- name: kubernetes-admin
  user:
    token: %[3]s
contexts:
- name: %[1]q
  context:
    cluster: %[1]q
    user: kubernetes-admin
current-context: %[1]q
`

func getKubeconfig(c *call) (any, error) {
	cluster, err := c.cluster(RightWrite)
	if err != nil {
		return nil, err
	}
	if err := cluster.checkStatus(); err != nil {
		return nil, err
	}
	server := net.JoinHostPort(cluster.apiAddress(), strconv.Itoa(kubeAPIPort))
	config := fmt.Sprintf(kubeconfig, cluster.Name, server, secretOf("kubeconfig", cluster.ID))
	if c.version >= V46 { // clients have to cope with both encodings
		return config, nil
	}
	return raw(config), nil
}

func deleteCluster(c *call) (any, error) {
	cluster, err := c.cluster(RightWrite)
	if err != nil {
		return nil, err
	}
	permanently := c.boolOr("permanently", true)
	if !permanently || cluster.Status != statusDeleted {
		if err := cluster.checkStatus(statusDisabled); err != nil {
			return nil, err
		}
	}
	c.discardCluster(cluster, permanently)
	return true, nil
}

func (c *call) discardCluster(k *Cluster, permanently bool) {
	for _, nodes := range k.nodeGroups() {
		for _, vm := range nodes.VMs {
			c.discardVM(vm, permanently, !c.quirks.ClusterTakesDisks)
		}
		c.discard(&nodes.Record, permanently)
	}
	if k.Balancer != nil {
		c.discardBalancer(k.Balancer, permanently)
	}
	if k.OwnsVins && !c.hasLiveVMs(&k.Vins.Network) && !c.quirks.ClusterLeavesNetwork {
		c.discardVins(k.Vins, permanently)
	}
	c.discard(&k.Service.Record, permanently)
	c.discard(&k.Record, permanently)
	k.TechStatus = techStopped
}

func (cloud *Cloud) hasLiveVMs(n *Network) bool {
	return cloud.VMs.Find(func(vm *VM) bool {
		return vm.live() && slices.ContainsFunc(vm.NICs, func(nic *NIC) bool { return nic.Network == n })
	}) != nil
}
