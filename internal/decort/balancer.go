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
	// OfCluster is not in an admin's list.
	OfCluster bool `json:"partK8s,omitempty"`

	Primary BalancerNode `json:"primaryNode"`
	// A highly available balancer has a second node, and a floating address on each side.
	HighlyAvailable bool         `json:"HAmode"`
	Secondary       BalancerNode `json:"secondaryNode,omitzero"`
	FloatingFrontIP string       `json:"frontendHAIP,omitempty"`
	FloatingBackIP  string       `json:"backendHAIP,omitempty"`
}

// A BalancerNode has an address in the balancer's external network and one in its ViNS.
type BalancerNode struct {
	FrontIP string `json:"frontendIp"`
	BackIP  string `json:"backendIp"`
}

// Address is where clients reach the balancer: its floating address if it is highly available, else its node's (K8S-10).
func (b Balancer) Address() string { return cmp.Or(b.FrontAddress(), b.BackAddress()) }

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
