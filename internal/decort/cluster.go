package decort

import (
	"cmp"
	"context"
	"sync"
)

// A Cluster is a Kubernetes cluster.
type Cluster struct {
	Object
	Owner
	TechStatus    TechStatus `json:"techStatus"`
	TemplateID    ID         `json:"ciId"`
	NetworkPlugin string     `json:"networkPlugin"`
	// BalancerID is 0 for a cluster with no load balancer.
	BalancerID ID `json:"lbId"`
	// ServiceID is the basic service that holds its nodes.
	ServiceID ID         `json:"bserviceId,omitempty"`
	Grants    EveryGrant `json:"acl,omitempty"`

	// These come only from a list.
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

// Clusters lists clusters. Query.State is a TechStatus.
func (c *Client) Clusters(ctx context.Context, q Query) (Page[Cluster], error) {
	return listByPower[Cluster](ctx, c, listOrDeleted("k8s", q, opt("techStatus", q.State)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("ipAddress", q.IP), opt("rgId", q.GroupID),
		opt("includedeleted", q.WithDeleted && !q.Deleted)), q)
}

func onCluster(method string, id ID) Call { return call("k8s/" + method).with(arg("k8sId", id)) }

// Cluster reads one cluster.
func (c *Client) Cluster(ctx context.Context, id ID) (Cluster, error) {
	return get[Cluster](ctx, c, onCluster("get", id))
}

// DescribedCluster is Cluster with the description and the networks, which only the list has, if it can be read too.
func (c *Client) DescribedCluster(ctx context.Context, id ID) (Cluster, error) {
	var item Cluster
	var listing sync.WaitGroup
	listing.Go(func() { item, _ = c.listedCluster(ctx, id) })
	k, err := c.Cluster(ctx, id)
	listing.Wait()
	k.Description, k.VinsID, k.ExtnetID = item.Description, item.VinsID, item.ExtnetID
	k.ServiceID = cmp.Or(k.ServiceID, item.ServiceID)
	return k, err
}

func (c *Client) listedCluster(ctx context.Context, id ID) (Cluster, error) {
	return listed(ctx, c, func(c *Client, ctx context.Context, q Query) (Page[Cluster], error) {
		q.WithDeleted = true
		return c.Clusters(ctx, q)
	}, id)
}

// Kubeconfig reads a cluster's admin configuration, as YAML.
func (c *Client) Kubeconfig(ctx context.Context, id ID) (string, error) {
	return c.text(ctx, onCluster("getConfig", id))
}

// A NewCluster is what a cluster is created from.
type NewCluster struct {
	GroupID, TemplateID ID
	Name, Description   string
	NetworkPlugin       string
	Masters             NodeSpec
	// Workers is the one group that a cluster must be born with.
	Workers NewWorkerGroup

	WithBalancer, HighlyAvailable bool
	// ExtnetID is picked by the platform if 0. With no VinsID it makes a network, unless ExtnetOnly is set.
	ExtnetID, VinsID ID
	ExtnetOnly       bool

	SANs []string
	// OIDCCertificate is PEM.
	OIDCCertificate string
	Kubeadm         Kubeadm
}

// Kubeadm is the configurations that kubeadm takes, each a JSON object or empty.
type Kubeadm struct{ Init, Cluster, Kubelet, KubeProxy, Join string }

// CreateCluster starts the task that builds a cluster.
func CreateCluster(k NewCluster) Call {
	certificate := opt("oidcCertificate", k.OIDCCertificate)
	certificate.File = true
	return Call{Path: "k8s/create", Multipart: true}.async().with(
		arg("rgId", k.GroupID), arg("k8ciId", k.TemplateID), arg("name", k.Name), opt("desc", k.Description),
		arg("networkPlugin", k.NetworkPlugin), arg("withLB", k.WithBalancer),
		arg("highlyAvailableLB", k.HighlyAvailable),
		opt("extnetId", k.ExtnetID), opt("vinsId", k.VinsID), arg("extnetOnly", k.ExtnetOnly),
		opts("additionalSANs", k.SANs), certificate,
		opt("initConfiguration", k.Kubeadm.Init).secret(), opt("clusterConfiguration", k.Kubeadm.Cluster).secret(),
		opt("kubeletConfiguration", k.Kubeadm.Kubelet).secret(), opt("kubeProxyConfiguration", k.Kubeadm.KubeProxy).
			secret(),
		opt("joinConfiguration", k.Kubeadm.Join).secret(),
		arg("workerGroupName", k.Workers.Name),
	).with(k.Masters.params("master")...).with(k.Workers.params()...)
}

// ClusterLabel is a cluster's name and description.
type ClusterLabel struct{ Name, Description string }

// UpdateCluster sends what changes. It cannot clear the description, as the platform ignores an empty one.
func UpdateCluster(k Cluster, to ClusterLabel) Call {
	return onCluster("update", k.ID).with(
		opt("name", to.Name).when(to.Name != k.Name), opt("desc", to.Description).when(to.Description != k.Description))
}

// StartCluster powers a stopped cluster's nodes on.
func StartCluster(id ID) Call { return onCluster("start", id) }

// StopCluster shuts a running cluster's nodes down.
func StopCluster(id ID) Call { return onCluster("stop", id) }

// EnableCluster lets a disabled cluster be used again.
func EnableCluster(id ID) Call { return onCluster("enable", id) }

// DisableCluster takes a cluster out of use.
func DisableCluster(id ID) Call { return onCluster("disable", id) }

// RestoreCluster takes a cluster out of the recycle bin. It must be enabled afterwards.
func RestoreCluster(id ID) Call { return onCluster("restore", id) }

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
	ClusterNamed = check("cluster.label", (*Client).DescribedCluster, func(k Cluster, want ClusterLabel) bool {
		return k.Name == want.Name && (want.Description == "" || k.Description == want.Description)
	})
	FindCluster = lookup("cluster", (*Client).Clusters, inGroup, func(k Cluster) ID { return k.GroupID })
)
