package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// clusterReconfiguring is the status of a cluster while a task adds workers to it.
const clusterReconfiguring = "RECONFIGURING"

func init() {
	const group = "k8sId!:int workersGroupId!:int "
	write(both, "k8s/workersGroupAdd", `k8sId!:int name! labels:[] annotations:[] taints:[] userData
		workerNum:int workerCpu:int workerRam:int workerDisk:int workerSepId:int workerSepPool
		storage_policy_id+:int`, addWorkerGroup)
	write(both, "k8s/workersGroupDelete", group, deleteWorkerGroup)
	write(both, "k8s/workerAdd", group+"num:int", addWorkers)
	read(both, "k8s/getWorkerNodesMetaData", group, getWorkerMetadata)
	write(both, "k8s/updateWorkerNodesMetaData", group+"userData!", updateWorkerMetadata)
}

// WorkerGroup finds a group of the cluster's workers by its name, or returns nil.
func (k *Cluster) WorkerGroup(name string) *NodeGroup {
	if i := slices.IndexFunc(k.Workers, func(g *NodeGroup) bool { return g.Name == name }); i >= 0 {
		return k.Workers[i]
	}
	return nil
}

func (c *call) workerGroupOf(k *Cluster) (*NodeGroup, error) {
	nodes := c.NodeGroups.Get(c.int("workersGroupId"))
	if !slices.Contains(k.Workers, nodes) {
		return nil, missing("workers group", c.int("workersGroupId"))
	}
	return nodes, nil
}

// runningWorkerGroup finds the group that the call names, in a cluster that runs.
func (c *call) runningWorkerGroup() (*Cluster, *NodeGroup, error) {
	k, err := c.clusterIn(techStarted)
	if err != nil {
		return nil, nil, err
	}
	nodes, err := c.workerGroupOf(k)
	return k, nodes, err
}

// checkRoomForWorkers refuses more workers like those of a group than the template, the quota or the networks allow.
func (cloud *Cloud) checkRoomForWorkers(k *Cluster, like *NodeGroup, count int) error {
	if count < 1 || count > k.Template.MaxWorkers-(len(k.nodes())-len(k.Masters.VMs)) {
		return badRequest("A cluster of %s can have at most %d workers, and at least one must be added",
			k.Template.Name, k.Template.MaxWorkers)
	}
	more := demand{cpu: count * like.CPU, ram: count * like.RAM, disk: count * like.BootDisk.Size}
	for _, network := range k.Masters.Networks {
		if err := network.checkRoom(count); err != nil {
			return err
		}
		if network.Type == netExtnet {
			more.publicIPs += count
		}
	}
	_, err := cloud.pickStack(k.Group.Grid, 0, 0)
	return cmp.Or(cloud.checkQuota(k.Group, more), err)
}

// addWorkerGroup answers with the group's ID before API 4.2, and with a task from then on.
func addWorkerGroup(c *call) (any, error) {
	k, err := c.clusterIn(techStarted)
	if err != nil {
		return nil, err
	}
	name := c.str("name")
	if k.WorkerGroup(name) != nil {
		return nil, conflict("Workers group %s already exists in K8s cluster %s", name, k.Name)
	}
	p, err := c.planWorkers(k.Group, k.Template, name)
	if err != nil {
		return nil, err
	}
	if err := c.checkRoomForWorkers(k, &p.NodeGroup, p.count); err != nil {
		return nil, err
	}
	nodes := c.addNodeGroup(k.Service, name, p, k.Masters.Networks)
	k.Workers = append(k.Workers, nodes)
	if c.version < V42 {
		nodes.boot()
		return nodes.ID, nil
	}
	k.Status = clusterReconfiguring
	return c.startTask(&nodes.Record,
		stage{name: "Creating the disks of the nodes"},
		stage{name: "Starting the worker nodes"},
		stage{"Joining the worker nodes", func() error {
			k.Status = statusEnabled
			if strings.Contains(name, doomed) {
				c.discardWorkerGroup(k, nodes)
				return fmt.Errorf("kubeadm join failed in group %s: timed out waiting for the kubelet", name)
			}
			nodes.boot()
			return nil
		}},
	), nil
}

// deleteWorkerGroup takes the last group too, as a cluster may have no workers.
func deleteWorkerGroup(c *call) (any, error) {
	k, nodes, err := c.runningWorkerGroup()
	if err != nil {
		return nil, err
	}
	c.discardWorkerGroup(k, nodes)
	return true, nil
}

func (c *call) discardWorkerGroup(k *Cluster, nodes *NodeGroup) {
	for _, vm := range slices.Clone(nodes.VMs) {
		c.discardClusterNode(nodes, vm)
	}
	c.discard(&nodes.Record, true)
	k.Workers = slices.DeleteFunc(k.Workers, func(g *NodeGroup) bool { return g == nodes })
}

// addWorkers takes how many to add, not the total.
func addWorkers(c *call) (any, error) {
	k, nodes, err := c.runningWorkerGroup()
	if err != nil {
		return nil, err
	}
	count, had := c.intOr("num", 1), len(nodes.VMs)
	if err := c.checkRoomForWorkers(k, nodes, count); err != nil {
		return nil, err
	}
	for range count {
		c.powerOn(c.addClusterNode(k.Service, nodes))
	}
	return ids(nodes.VMs[had:]), nil
}

// getWorkerMetadata needs the right to write, as cloud-init may hold secrets.
func getWorkerMetadata(c *call) (any, error) {
	k, err := c.cluster(RightWrite)
	if err != nil {
		return nil, err
	}
	nodes, err := c.workerGroupOf(k)
	if err != nil {
		return nil, err
	}
	return document(nodes.Userdata), nil
}

// updateWorkerMetadata is for the nodes to come: cloud-init applies only at creation.
func updateWorkerMetadata(c *call) (any, error) {
	k, err := c.clusterToChange()
	if err != nil {
		return nil, err
	}
	nodes, err := c.workerGroupOf(k)
	if err != nil {
		return nil, err
	}
	if err := c.checkUserdata("userData"); err != nil {
		return nil, err
	}
	nodes.Userdata = c.str("userData")
	return true, nil
}
