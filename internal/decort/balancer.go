package decort

import (
	"cmp"
	"context"
)

// A Balancer is a load balancer. Its replies name no account.
type Balancer struct {
	Object
	GroupID ID `json:"rgId"`
	// GroupName is not in an admin's get.
	GroupName   string     `json:"rgName,omitempty"`
	Description string     `json:"desc"`
	TechStatus  TechStatus `json:"techStatus"`
	ExtnetID    ID         `json:"extnetId"`
	VinsID      ID         `json:"vinsId"`
	UpdatedBy   string     `json:"updatedBy,omitempty"`
	UpdatedAt   Unix       `json:"updatedTime,omitempty"`
	// OfCluster is not in an admin's list.
	OfCluster bool `json:"partK8s,omitempty"`

	Primary BalancerNode `json:"primaryNode"`
	// A highly available balancer has a second node, and a floating address on each side.
	HighlyAvailable bool         `json:"HAmode"`
	Secondary       BalancerNode `json:"secondaryNode,omitzero"`
	FloatingFrontIP string       `json:"frontendHAIP,omitempty"`
	FloatingBackIP  string       `json:"backendHAIP,omitempty"`

	Sysctl    Sysctl     `json:"sysctlParams"`
	Frontends []Frontend `json:"frontends"`
	Backends  []Backend  `json:"backends"`
}

// A BalancerNode has an address in the balancer's external network and one in its ViNS.
type BalancerNode struct {
	FrontIP string `json:"frontendIp"`
	BackIP  string `json:"backendIp"`
}

// Address is where clients reach the balancer: its node's address or, if it is highly available, its floating one.
// The latter is unconfirmed.
func (b Balancer) Address() string { return cmp.Or(b.FrontAddress(), b.BackAddress()) }

// OwnedBy names only the group, as a balancer does not say which account it is in.
func (b Balancer) OwnedBy() Owner { return Owner{GroupID: b.GroupID, GroupName: b.GroupName} }

// Managed reports whether a cluster has the balancer for a part.
func (b Balancer) Managed() bool { return b.OfCluster }

// FrontAddress is the balancer's address in its external network, if it has one.
func (b Balancer) FrontAddress() string { return b.serving(b.FloatingFrontIP, b.Primary.FrontIP) }

// BackAddress is the balancer's address in its ViNS, if it has one.
func (b Balancer) BackAddress() string { return b.serving(b.FloatingBackIP, b.Primary.BackIP) }

func (b Balancer) serving(floating, primary string) string {
	if b.HighlyAvailable {
		return cmp.Or(floating, primary)
	}
	return primary
}

func onBalancer(method string, id ID) Call { return call("lb/" + method).with(arg("lbId", id)) }

// Balancer reads one load balancer.
func (c *Client) Balancer(ctx context.Context, id ID) (Balancer, error) {
	return get[Balancer](ctx, c, onBalancer("get", id))
}

// Balancers lists load balancers. Query.State is a TechStatus.
// Each side's addresses have a filter of their own, so an IP that no front has takes a second call.
func (c *Client) Balancers(ctx context.Context, q Query) (Page[Balancer], error) {
	filtered := listOrDeleted("lb", q, opt("includedeleted", q.WithDeleted)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("accountID", q.AccountID), opt("rgId", q.GroupID),
		opt("techStatus", q.State))
	page, err := listByPower[Balancer](ctx, c, filtered.with(opt("frontIp", q.IP)), q)
	if err == nil && q.IP != "" && page.Total == 0 {
		return listByPower[Balancer](ctx, c, filtered.with(arg("backIp", q.IP)), q)
	}
	return page, err
}

// BalancerCluster finds the cluster that a balancer belongs to. Its ID is 0 if there is none.
func (c *Client) BalancerCluster(ctx context.Context, b Balancer) (cluster Cluster, err error) {
	if !b.OfCluster {
		return cluster, nil
	}
	found, err := All(ctx, c, (*Client).Clusters, Query{GroupID: b.GroupID, Deleted: b.Status == Deleted},
		func(k Cluster) bool { return k.BalancerID == b.ID })
	if len(found) > 0 {
		cluster = found[0]
	}
	return cluster, err
}

// A NewBalancer is what a load balancer is created from. A network's ID of 0 means none.
type NewBalancer struct {
	GroupID, ExtnetID, VinsID ID
	Name, Description         string
	HighlyAvailable, Start    bool
	Sysctl                    Sysctl
}

// CreateBalancer makes a load balancer with no parts.
func CreateBalancer(b NewBalancer) Call {
	return call("lb/create").with(
		arg("rgId", b.GroupID), arg("name", b.Name), opt("desc", b.Description), arg("extnetId", b.ExtnetID),
		arg("vinsId", b.VinsID),
		arg("highlyAvailable", b.HighlyAvailable), arg("start", b.Start), b.Sysctl.param().when(len(b.Sysctl) > 0))
}

// DescribeBalancer sets the description. A balancer cannot be renamed.
func DescribeBalancer(id ID, description string) Call {
	return onBalancer("update", id).with(arg("desc", description))
}

// PairBalancer makes a balancer highly available. It has no inverse.
func PairBalancer(id ID) Call { return onBalancer("makeHighlyAvailable", id) }

// StartBalancer starts a balancer that is enabled.
func StartBalancer(id ID) Call { return onBalancer("start", id) }

// StopBalancer stops a balancer.
func StopBalancer(id ID) Call { return onBalancer("stop", id) }

// RestartBalancer restarts a running balancer.
func RestartBalancer(id ID) Call { return onBalancer("restart", id) }

// ResetBalancer removes every frontend and backend, for good.
func ResetBalancer(id ID) Call { return onBalancer("configReset", id) }

// EnableBalancer lets a balancer be changed and started.
func EnableBalancer(id ID) Call { return onBalancer("enable", id) }

// DisableBalancer takes a balancer out of use.
func DisableBalancer(id ID) Call { return onBalancer("disable", id) }

// RestoreBalancer takes a balancer out of the recycle bin. It must be enabled afterwards.
func RestoreBalancer(id ID) Call { return onBalancer("restore", id) }

// DeleteBalancer removes a balancer.
func DeleteBalancer(id ID, permanently bool) Call {
	return onBalancer("delete", id).with(arg("permanently", permanently))
}

// Checks and the lookup for load balancers.
var (
	BalancerStatus = statusCheck("balancer.status", (*Client).Balancer)
	BalancerPower  = check("balancer.power", (*Client).Balancer, func(b Balancer, want TechStatus) bool {
		return b.TechStatus == want
	})
	BalancerDescribed = check("balancer.description", (*Client).Balancer, func(b Balancer, want string) bool {
		return b.Description == want
	})
	BalancerPaired = check("balancer.paired", (*Client).Balancer, func(b Balancer, want bool) bool {
		return b.HighlyAvailable == want
	})

	FindBalancer = lookup("balancer", (*Client).Balancers, inGroup, func(b Balancer) ID { return b.GroupID })
)
