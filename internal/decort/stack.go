package decort

import (
	"context"
	"slices"
)

// A Stack is a node as a host of VMs. Its login, password and API key are left out.
type Stack struct {
	Object
	Type string `json:"type"`

	// These are absent from a user's list.
	Description string   `json:"descr,omitempty"`
	Drivers     []string `json:"drivers,omitempty"`
	CPURatio    float64  `json:"cpu_allocation_ratio,omitempty"`
	RAMRatio    float64  `json:"mem_allocation_ratio,omitempty"`

	// These are for admins only. NodeID is the ID of its node, as text.
	GID      ID                      `json:"gid,omitempty"`
	NodeID   string                  `json:"referenceId,omitempty"`
	ImageIDs []ID                    `json:"images,omitempty"`
	Packages map[string]StackPackage `json:"packages,omitempty"`
}

// A StackPackage is a piece of a stack's system software.
type StackPackage struct {
	Version string `json:"ver"`
}

// Stacks lists stacks.
func (c *Client) Stacks(ctx context.Context, q Query) (Page[Stack], error) {
	return list[Stack](ctx, c, call("stack/list").with(opt("by_id", q.ID), opt("name", q.Name), opt("status", q.State)),
		q)
}

// Stack reads one stack.
func (c *Client) Stack(ctx context.Context, id ID) (Stack, error) {
	return get[Stack](ctx, c, call("stack/get").with(arg("stackId", id)))
}

// StackVMs lists the VMs on a stack, in admin mode. The filter is unconfirmed, so each row is checked.
func (c *Client) StackVMs(ctx context.Context, id ID) ([]VM, error) {
	vms, err := items[VM](ctx, c, call("compute/list").with(arg("stackId", id)))
	return slices.DeleteFunc(vms, func(vm VM) bool { return vm.StackID != id || vm.Status.Gone() }), err
}
