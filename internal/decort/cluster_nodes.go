package decort

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// GroupLabel starts the label that the platform keeps for itself. It is never sent, and hidden when read.
const GroupLabel = "workersGroupName"

// A NodeGroup is a cluster's masters, or one of its groups of workers.
type NodeGroup struct {
	ID     ID            `json:"id"`
	Name   string        `json:"name"`
	Count  int           `json:"num"`
	CPU    int           `json:"cpu"`
	RAM    int           `json:"ram" unit:"MB"`
	DiskGB int           `json:"disk" unit:"GB"`
	Nodes  []ClusterNode `json:"detailedInfo"`
	NodeMarks
}

// NodeMarks are what Kubernetes knows a node by. Labels and annotations are key=value, and taints key=value:Effect.
type NodeMarks struct {
	Labels      Labels   `json:"labels,omitempty"`
	Taints      []string `json:"taints,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
}

// Several reports whether any sort of mark is given more than once.
func (m NodeMarks) Several() bool { return max(len(m.Labels), len(m.Taints), len(m.Annotations)) > 1 }

// IsZero reports whether there is no mark.
func (m NodeMarks) IsZero() bool { return len(m.Labels)+len(m.Taints)+len(m.Annotations) == 0 }

// Labels are the labels that people gave.
type Labels []string

// UnmarshalJSON drops the platform's own.
func (l *Labels) UnmarshalJSON(data []byte) error {
	var all []string
	err := json.Unmarshal(data, &all)
	*l = ownLabels(all)
	return err
}

func ownLabels(all []string) Labels {
	return slices.DeleteFunc(all, func(label string) bool { return strings.HasPrefix(label, GroupLabel) })
}

// A ClusterNode is a VM of a cluster.
type ClusterNode struct {
	Object
	TechStatus TechStatus `json:"techStatus"`
	ExternalIP string     `json:"externalip"`
}

// NodeGroups lists the masters, then each group of workers. There may be no workers.
func (k Cluster) NodeGroups() []NodeGroup {
	return slices.Concat([]NodeGroup{k.Groups.Masters}, k.Groups.Workers)
}

// Nodes lists the masters, then the workers.
func (k Cluster) Nodes() []ClusterNode {
	var nodes []ClusterNode
	for _, group := range k.NodeGroups() {
		nodes = append(nodes, group.Nodes...)
	}
	return nodes
}

// NodeSpec is the number and size of the nodes in a group. A disk of 0 means the image's size.
type NodeSpec struct {
	Count, CPU, RAM, DiskGB int
	Storage                 NodeStorage
}

// NodeStorage is where the nodes' disks go. With no SepID, that is where their image is.
type NodeStorage struct {
	SepID ID
	Pool  string
	// Policy is sent once for a whole call, with its workers.
	Policy StoragePolicy
}

// params are named after the role, which is "master" or "worker".
func (n NodeSpec) params(role string) []Param {
	return []Param{
		arg(role+"Num", n.Count), arg(role+"Cpu", n.CPU), arg(role+"Ram", n.RAM), arg(role+"Disk", n.DiskGB),
		opt(role+"SepId", n.Storage.SepID), opt(role+"SepPool", n.Storage.Pool),
	}
}

// A NewWorkerGroup is what a group of workers is created from. Its size and marks cannot be changed later.
type NewWorkerGroup struct {
	Name string
	NodeSpec
	NodeMarks
	CloudInit string
}

// params lacks the name, which the two methods that take a group spell differently.
func (g NewWorkerGroup) params() []Param {
	return append(g.NodeSpec.params("worker"),
		opts("labels", g.Labels), opts("taints", g.Taints), opts("annotations", g.Annotations),
		opt("userData", g.CloudInit).secret(), policyParam(g.Storage.Policy.ID))
}

// AddWorkerGroup is answered with the group's ID or, from API 4.2, with a task.
func AddWorkerGroup(cluster ID, g NewWorkerGroup) Call {
	return onCluster("workersGroupAdd", cluster).async().with(arg("name", g.Name)).with(g.params()...)
}

func onWorkers(method string, cluster, group ID) Call {
	return onCluster(method, cluster).with(arg("workersGroupId", group))
}

// DeleteWorkerGroup destroys a group with its nodes.
func DeleteWorkerGroup(cluster, group ID) Call {
	return onWorkers("workersGroupDelete", cluster, group)
}

// AddWorkers takes how many to add, not the total.
func AddWorkers(cluster, group ID, more int) Call {
	return onWorkers("workerAdd", cluster, group).with(arg("num", more))
}

// RemoveWorker destroys one worker.
func RemoveWorker(cluster, group, node ID) Call {
	return onWorkers("deleteWorkerFromGroup", cluster, group).with(arg("workerId", node))
}

// RestartWorker asks a worker's guest to restart.
func RestartWorker(cluster, group, node ID) Call {
	return onWorkers("workerRestart", cluster, group).with(arg("workerId", node))
}

// ResetWorker presses a worker's reset button.
func ResetWorker(cluster, group, node ID) Call {
	return onWorkers("workerReset", cluster, group).with(arg("workerId", node))
}

// RemoveMaster destroys one master. None can be added again.
func RemoveMaster(cluster, group, node ID) Call {
	return onCluster("deleteMasterFromGroup", cluster).with(arg("masterGroupId", group), arg("masterIds", node))
}

// A GroupSize is a number of workers in a group. One that is still to be made has no ID, and goes by its name.
type GroupSize struct {
	ID    ID
	Name  string
	Count int
}

// A count of 0 holds only for a group that is gone.
func (want GroupSize) holds(k Cluster) bool {
	i := slices.IndexFunc(k.Groups.Workers, func(g NodeGroup) bool {
		return g.ID == want.ID || want.ID == 0 && g.Name == want.Name
	})
	if i < 0 || want.Count == 0 {
		return i < 0 && want.Count == 0
	}
	nodes := k.Groups.Workers[i].Nodes
	return len(nodes) >= want.Count && !k.Status.Busy() &&
		!slices.ContainsFunc(nodes, func(n ClusterNode) bool { return n.Status.Busy() || n.TechStatus.Busy() })
}

// GroupMarks are marks that the group of that name is to have. The platform may add its own.
type GroupMarks struct {
	Name  string
	Marks NodeMarks
}

func (want GroupMarks) holds(k Cluster) bool {
	hasAll := func(has, wanted []string) bool {
		return !slices.ContainsFunc(wanted, func(mark string) bool { return !slices.Contains(has, mark) })
	}
	return slices.ContainsFunc(k.Groups.Workers, func(g NodeGroup) bool {
		return g.Name == want.Name && hasAll(g.Labels, want.Marks.Labels) && hasAll(g.Taints, want.Marks.Taints) &&
			hasAll(g.Annotations, want.Marks.Annotations)
	})
}

// A workerGroupOf is a group as a lookup needs it.
type workerGroupOf struct {
	Object
	cluster ID
}

// workerGroups lists the groups of the cluster that Query.ID names.
func (c *Client) workerGroups(ctx context.Context, q Query) (Page[workerGroupOf], error) {
	k, err := c.Cluster(ctx, q.ID)
	var page Page[workerGroupOf]
	for _, group := range k.Groups.Workers {
		page.Items = append(page.Items, workerGroupOf{Object{ID: group.ID, Name: group.Name}, k.ID})
	}
	return page, err
}

// Checks and the lookup for a cluster's parts.
var (
	ClusterHasWorkers = check("cluster.workers", (*Client).Cluster, func(k Cluster, want GroupSize) bool {
		return want.holds(k)
	})
	ClusterHasMarks = check("cluster.marks", (*Client).Cluster, func(k Cluster, want GroupMarks) bool {
		return want.holds(k)
	})
	ClusterLacksNode = check("cluster.lacks-node", (*Client).Cluster, func(k Cluster, node ID) bool {
		return !HasID(k.Nodes(), node)
	})
	FindWorkerGroup = lookup("cluster.group", (*Client).workerGroups, func(cluster ID) Query {
		return Query{ID: cluster}
	},
		func(g workerGroupOf) ID { return g.cluster })
)
