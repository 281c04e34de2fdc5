package decort

import "context"

// A Cluster is a Kubernetes cluster.
type Cluster struct {
	Object
	Owner
	TechStatus    TechStatus `json:"techStatus"`
	TemplateID    ID         `json:"ciId"`
	NetworkPlugin string     `json:"networkPlugin"`
	// BalancerID is 0 for a cluster with no load balancer (K8S-3).
	BalancerID ID `json:"lbId"`

	// These come only from a list (K8S-10).
	Description  string      `json:"desc,omitempty"`
	VinsID       ID          `json:"vinsId,omitempty"`
	ExtnetID     ID          `json:"extnetId,omitempty"`
	ListedGroups []NodeGroup `json:"workersGroups,omitempty"`

	// These come only from a get.
	TemplateName string `json:"k8ciName,omitempty"`
	Groups       struct {
		Masters NodeGroup   `json:"masters"`
		Workers []NodeGroup `json:"workers"`
	} `json:"k8sGroups,omitzero"`
}

// A NodeGroup is a cluster's masters, or one of its groups of workers.
type NodeGroup struct {
	ID     ID            `json:"id"`
	Name   string        `json:"name"`
	Count  int           `json:"num"`
	CPU    int           `json:"cpu"`
	RAM    int           `json:"ram"`
	DiskGB int           `json:"disk"`
	Nodes  []ClusterNode `json:"detailedInfo"`
}

// A ClusterNode is a VM of a cluster.
type ClusterNode struct {
	Object
	TechStatus TechStatus `json:"techStatus"`
	ExternalIP string     `json:"externalip"`
}

// Clusters lists clusters. Query.State is a TechStatus.
func (c *Client) Clusters(ctx context.Context, q Query) (Page[Cluster], error) {
	return list[Cluster](ctx, c, listOrDeleted("k8s", q, opt("techStatus", q.State)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("ipAddress", q.IP), opt("rgId", q.GroupID)), q)
}

func onCluster(method string, id ID) Call { return call("k8s/" + method).with(arg("k8sId", id)) }

// Cluster reads one cluster.
func (c *Client) Cluster(ctx context.Context, id ID) (Cluster, error) {
	return get[Cluster](ctx, c, onCluster("get", id))
}

// Kubeconfig reads a cluster's admin configuration, as YAML.
func (c *Client) Kubeconfig(ctx context.Context, id ID) (string, error) {
	return c.text(ctx, onCluster("getConfig", id))
}

// NodeSpec is the number and size of the nodes in a group. A disk of 0 means the image's size.
type NodeSpec struct{ Count, CPU, RAM, DiskGB int }

// A NewCluster is what a cluster is created from.
type NewCluster struct {
	GroupID, TemplateID ID
	Name, Description   string
	NetworkPlugin       string
	Masters, Workers    NodeSpec
	WorkerGroup         string
	WithBalancer        bool
	// ExtnetID is picked by the platform if 0; with no VinsID, it makes a network.
	ExtnetID, VinsID ID
}

// CreateCluster starts the task that builds a cluster.
func CreateCluster(k NewCluster) Call {
	return Call{Path: "k8s/create", Multipart: true}.async().with(
		arg("rgId", k.GroupID), arg("k8ciId", k.TemplateID), arg("name", k.Name), opt("desc", k.Description),
		arg("networkPlugin", k.NetworkPlugin), arg("withLB", k.WithBalancer), opt("extnetId", k.ExtnetID), opt("vinsId", k.VinsID),
		arg("masterNum", k.Masters.Count), arg("masterCpu", k.Masters.CPU), arg("masterRam", k.Masters.RAM), arg("masterDisk", k.Masters.DiskGB),
		arg("workerGroupName", k.WorkerGroup),
		arg("workerNum", k.Workers.Count), arg("workerCpu", k.Workers.CPU), arg("workerRam", k.Workers.RAM), arg("workerDisk", k.Workers.DiskGB))
}

// DeleteCluster removes a cluster with its nodes.
func DeleteCluster(id ID, permanently bool) Call {
	return onCluster("delete", id).with(arg("permanently", permanently))
}

// Checks and the lookup for clusters.
var (
	ClusterStatus = statusCheck("cluster.status", (*Client).Cluster)
	ClusterPower  = check("cluster.power", (*Client).Cluster, func(k Cluster, want TechStatus) bool {
		return k.TechStatus == want && !k.Status.Busy()
	})
	FindCluster = lookup("cluster", (*Client).Clusters, inGroup, func(k Cluster) ID { return k.GroupID })
)
