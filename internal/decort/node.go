package decort

import (
	"context"
	"slices"
	"strings"
)

// The statuses of a node that is out of service. Their spelling is inferred from the names of its moves.
const (
	Installing  Status = "INSTALLING"
	Maintenance Status = "MAINTENANCE"
	Restricted  Status = "RESTRICTED"
)

// A Node is a physical server, for admins only.
type Node struct {
	Object
	GID ID `json:"gid"`
	// StackID is what VMs and PCI devices know it by. It is 0 for a node that hosts no VMs.
	StackID     ID              `json:"stackId"`
	IPs         []string        `json:"ipaddr"`
	Roles       []string        `json:"roles"`
	Version     string          `json:"version"`
	Consumption NodeConsumption `json:"consumption"`

	// An older platform may send none of the rest.
	Description string   `json:"description,omitempty"`
	Release     string   `json:"release,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	LastCheck   Unix     `json:"lastcheck,omitempty"`
	NeedsReboot bool     `json:"needReboot,omitempty"`
	NodeHardware

	// Only a get has the last move to each state.
	ToActive      NodeMove `json:"to_active,omitzero"`
	ToInstalling  NodeMove `json:"to_installing,omitzero"`
	ToMaintenance NodeMove `json:"to_maintenance,omitzero"`
	ToRestricted  NodeMove `json:"to_restricted,omitzero"`
}

// NodeConsumption is what a node has and what is taken of it. Reserved is the host's own share.
type NodeConsumption struct {
	Consumed NodeLoad   `json:"consumed"`
	Reserved NodeMemory `json:"reserved"`
	Free     NodeMemory `json:"free"`
	Total    NodeMemory `json:"total"`
}

// NodeMemory is an amount of memory in MB.
type NodeMemory struct {
	RAM float64 `json:"RAM" unit:"MB"`
}

// NodeLoad is what runs on a node.
type NodeLoad struct {
	NodeMemory
	CPU     int `json:"vCPU"`
	VMs     int `json:"computes"`
	Routers int `json:"routers"`
}

// UsedRAM is all of the node's memory that is not free, in MB.
func (n Node) UsedRAM() float64 { return n.Consumption.Total.RAM - n.Consumption.Free.RAM }

// OutOfService reports whether the node is known to take no VMs now.
func (n Node) OutOfService() bool {
	return slices.Contains([]Status{Installing, Maintenance, Restricted, Disabled}, n.Status)
}

// A NodeMove says who changed a node's state, why and when. At is 0 if nobody has.
type NodeMove struct {
	Actor  string `json:"actor"`
	Reason string `json:"reason"`
	At     Unix   `json:"time"`
}

// Nodes lists nodes by ID, Name, IP, State and GridID. The method has no filter, so all are read and narrowed here.
func (c *Client) Nodes(ctx context.Context, q Query) (Page[Node], error) {
	nodes, err := items[Node](ctx, c, call("node/list"))
	return pageWhere(nodes, q, func(n Node) bool {
		return (q.ID == 0 || n.ID == q.ID) && (q.GridID == 0 || n.GID == q.GridID) &&
			(q.State == "" || string(n.Status) == q.State) &&
			strings.Contains(strings.ToLower(n.Name), strings.ToLower(q.Name)) &&
			(q.IP == "" || slices.ContainsFunc(n.IPs, func(ip string) bool { return strings.Contains(ip, q.IP) }))
	}), err
}

// pageWhere narrows a whole list, and cuts out the page that q asks for.
func pageWhere[T any](all []T, q Query, keep func(T) bool) Page[T] {
	all = slices.DeleteFunc(all, func(item T) bool { return !keep(item) })
	page := Page[T]{Items: all, Total: len(all)}
	if q.Size > 0 {
		from := min((max(q.Page, 1)-1)*q.Size, len(all))
		page.Items = all[from:min(from+q.Size, len(all))]
	}
	return page
}

// Node reads one node.
func (c *Client) Node(ctx context.Context, id ID) (Node, error) {
	return get[Node](ctx, c, call("node/get").with(arg("nid", id)))
}
