package sim

import (
	"fmt"
	"strings"
)

// doomed in the name of a cluster or a worker group makes the task that creates it fail half-way.
const doomed = "doomed"

func init() {
	write(both, "k8s/create", `rgId!:int name! k8ciId!:int workerGroupName! networkPlugin! desc
		masterNum:int masterCpu:int masterRam:int masterDisk:int masterSepId:int masterSepPool
		workerNum:int workerCpu:int workerRam:int workerDisk:int workerSepId:int workerSepPool
		labels:[] annotations:[] taints:[] userData additionalSANs:[] oidcCertificate
		extnetId:int vinsId:int extnetOnly:bool withLB:bool highlyAvailableLB:bool lbSysctlParams
		clusterConfiguration:json initConfiguration:json joinConfiguration:json
		kubeProxyConfiguration:json kubeletConfiguration:json storage_policy_id+:int`, createCluster)
}

func createCluster(c *call) (any, error) {
	plan, err := c.planCluster()
	if err != nil {
		return nil, err
	}
	k := c.addCluster(plan)
	return c.startTask(&k.Record,
		stage{name: "Preparing the network"},
		stage{name: "Creating the disks of the nodes"},
		stage{"Starting the master nodes", func() error {
			k.Masters.boot()
			return nil
		}},
		stage{"Initialising the control plane", func() error {
			if !strings.Contains(k.Name, doomed) {
				return nil
			}
			c.discardCluster(k, true)
			return fmt.Errorf("kubeadm init failed on %s: timed out waiting for the control plane",
				k.Masters.VMs[0].Name)
		}},
		stage{"Joining the worker nodes", func() error {
			k.Workers[0].boot()
			return nil
		}},
		stage{"Installing the network plugin " + k.NetworkPlugin, func() error {
			k.Status, k.TechStatus = statusEnabled, techStarted
			return nil
		}},
	), nil
}

// addCluster makes every part at once, so that nothing else can take the quota or the addresses while the task runs.
func (c *call) addCluster(p *clusterPlan) *Cluster {
	k, name := &p.cluster, c.str("name")
	k.Record, k.TechStatus = c.newRecord(name, statusCreating), techStarting
	k.Description = c.str("desc")
	insert(c, &c.Clusters, k)
	k.Service = insert(c, &c.Services, &Service{Record: c.newRecord(name, statusEnabled), Group: k.Group})
	if k.OwnsVins {
		k.Vins = c.addVins(k.Group, fmt.Sprintf("k8s-%d-vins", k.ID), c.nextVinsPrefix(), k.Extnet)
	}
	var networks []*Network
	if k.Vins != nil {
		networks = append(networks, &k.Vins.Network)
	}
	if p.publicNodes() {
		networks = append(networks, k.Extnet)
	}
	k.Masters = c.addNodeGroup(k.Service, "master", p.masters, networks)
	k.Workers = []*NodeGroup{c.addNodeGroup(k.Service, c.str("workerGroupName"), p.workers, networks)}
	if p.balancers > 0 {
		k.Balancer = c.addClusterBalancer(k, p.balancers)
	}
	return k
}

func (c *call) addNodeGroup(service *Service, name string, p nodePlan, networks []*Network) *NodeGroup {
	nodes := &p.NodeGroup
	nodes.Record, nodes.Networks = c.newRecord(name, statusEnabled), networks
	insert(c, &c.NodeGroups, nodes)
	for range p.count {
		c.addClusterNode(service, nodes).Status = statusCreating
	}
	return nodes
}

func (c *call) addClusterBalancer(k *Cluster, nodes int) *Balancer {
	lb := c.addBalancer(k.Group, fmt.Sprintf("k8s-%d-lb", k.ID), k.Extnet, k.Vins, nodes)
	lb.Image, lb.ForCluster, lb.Sysctl = k.Template.BalancerImage, true, c.str("lbSysctlParams")
	lb.Backends = []Backend{{Name: "kube-api", Algorithm: "roundrobin",
		Servers: each(k.Masters.VMs, func(vm *VM) Endpoint {
			return Endpoint{vm.Name, vm.NICs[0].address(), kubeAPIPort}
		})}}
	lb.Frontends = []Frontend{{Name: "kube-api", Backend: "kube-api",
		Bindings: []Endpoint{{"kube-api", lb.address(), kubeAPIPort}}}}
	return lb
}
