package sim

import (
	"slices"
	"strconv"
	"strings"
)

func init() {
	const worker = "k8sId!:int workersGroupId!:int workerId!:int"
	write(both, "k8s/deleteWorkerFromGroup", worker, deleteWorker)
	write(both, "k8s/workerRestart", worker, onRunningWorker(func(vm *VM) { vm.Reboots++ }))
	write(both, "k8s/workerReset", worker, onRunningWorker(func(vm *VM) { vm.Resets++ }))
	write(both, "k8s/deleteMasterFromGroup", "k8sId!:int masterGroupId!:int masterIds!:[]int", deleteMasters)

	const node = "k8sId!:int nodeId!:int"
	read(both, "k8s/getNodeLabels", node, askKubernetes(nodeLabels))
	read(both, "k8s/getNodeAnnotations", node, askKubernetes(nodeAnnotations))
	read(both, "k8s/getNodeTaints", node, askKubernetes(nodeTaints))
}

// nodes lists the masters, then the workers.
func (k *Cluster) nodes() []*VM { return vmsOfGroups(k.nodeGroups()...) }

// addClusterNode is for a group that has been found to have room, and a stack.
func (c *call) addClusterNode(service *Service, nodes *NodeGroup) *VM {
	stack, _ := c.pickStack(service.Group.Grid, 0, c.VMs.lastID)
	c.addNode(service, nodes, stack)
	return nodes.VMs[len(nodes.VMs)-1]
}

func (c *call) discardClusterNode(nodes *NodeGroup, vm *VM) {
	c.discardVM(vm, true, true)
	nodes.VMs = slices.DeleteFunc(nodes.VMs, func(other *VM) bool { return other == vm })
}

func (c *call) worker() (*NodeGroup, *VM, error) {
	_, nodes, err := c.runningWorkerGroup()
	if err != nil {
		return nil, nil, err
	}
	vm := c.VMs.Get(c.int("workerId"))
	if !slices.Contains(nodes.VMs, vm) {
		return nil, nil, missing("worker", c.int("workerId"))
	}
	return nodes, vm, nil
}

func deleteWorker(c *call) (any, error) {
	nodes, vm, err := c.worker()
	if err != nil {
		return nil, err
	}
	if len(nodes.VMs) == 1 {
		return nil, conflict("%s is the last worker of group %s, delete the group instead", vm.Name, nodes.Name)
	}
	c.discardClusterNode(nodes, vm)
	return true, nil
}

func onRunningWorker(act func(*VM)) handler {
	return func(c *call) (any, error) {
		_, vm, err := c.worker()
		if err != nil {
			return nil, err
		}
		if vm.TechStatus != techStarted {
			return nil, conflict("Worker %s is %s, and this action needs it %s", vm.Name, vm.TechStatus, techStarted)
		}
		c.named = append(c.named, &vm.Record)
		act(vm)
		return true, nil
	}
}

func deleteMasters(c *call) (any, error) {
	k, err := c.clusterIn(techStarted)
	if err != nil {
		return nil, err
	}
	if c.int("masterGroupId") != k.Masters.ID {
		return nil, missing("master group", c.int("masterGroupId"))
	}
	leaving := slices.Compact(slices.Sorted(slices.Values(c.ints("masterIds"))))
	for _, id := range leaving {
		if !slices.Contains(ids(k.Masters.VMs), id) {
			return nil, missing("master", id)
		}
	}
	if len(leaving) == len(k.Masters.VMs) {
		return nil, conflict("K8s cluster %s must keep at least one master", k.Name)
	}
	for _, id := range leaving {
		vm := c.VMs.Get(id)
		k.Balancer.dropAPIServer(vm.Name)
		c.discardClusterNode(k.Masters, vm)
	}
	return true, nil
}

// dropAPIServer takes a master out of a cluster's balancer, which may be nil.
func (lb *Balancer) dropAPIServer(name string) {
	if lb == nil {
		return
	}
	for i := range lb.Backends {
		lb.Backends[i].Servers = slices.DeleteFunc(lb.Backends[i].Servers, func(server Endpoint) bool {
			return server.Name == name
		})
	}
}

// askKubernetes makes the handler of a read that the cluster's own API answers, and so needs it running.
func askKubernetes[T any](answer func(k *Cluster, nodes *NodeGroup, vm *VM) T) handler {
	return func(c *call) (any, error) {
		k, err := c.cluster(RightRead)
		if err != nil {
			return nil, err
		}
		vm := c.VMs.Get(c.int("nodeId"))
		for _, nodes := range k.nodeGroups() {
			if slices.Contains(nodes.VMs, vm) {
				return answer(k, nodes, vm), k.checkPower(techStarted)
			}
		}
		return nil, missing("node", c.int("nodeId"))
	}
}

const controlPlaneRole = "node-role.kubernetes.io/control-plane"

func keyedPairs(pairs ...string) map[string]string {
	keyed := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		keyed[key] = value
	}
	return keyed
}

func nodeLabels(k *Cluster, nodes *NodeGroup, vm *VM) map[string]string {
	labels := keyedPairs(append(listOf(nodes.Labels), "kubernetes.io/hostname="+vm.Name, "kubernetes.io/os=linux")...)
	if nodes == k.Masters {
		labels[controlPlaneRole] = ""
	}
	return labels
}

func nodeAnnotations(_ *Cluster, nodes *NodeGroup, vm *VM) map[string]string {
	return keyedPairs(append(listOf(nodes.Annotations), "computeId="+strconv.Itoa(vm.ID))...)
}

type taintWire struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

func nodeTaints(k *Cluster, nodes *NodeGroup, _ *VM) []taintWire {
	if nodes == k.Masters {
		return []taintWire{{Key: controlPlaneRole, Effect: "NoSchedule"}}
	}
	return each(nodes.Taints, func(text string) (taint taintWire) {
		text, taint.Effect, _ = strings.Cut(text, ":")
		taint.Key, taint.Value, _ = strings.Cut(text, "=")
		return taint
	})
}
