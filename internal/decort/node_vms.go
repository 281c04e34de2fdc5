package decort

import (
	"context"
	"strconv"
)

// Node is the ID of the stack's node, or 0 if the reply does not tell.
func (s Stack) Node() ID {
	id, _ := strconv.Atoi(s.NodeID)
	return ID(id)
}

// NodeOfStack reads the node that a stack stands for.
func (c *Client) NodeOfStack(ctx context.Context, id ID) (Node, error) {
	stack, err := c.Stack(ctx, id)
	if err != nil {
		return Node{}, err
	}
	return c.Node(ctx, stack.Node())
}

// vmsOnNode does the paging itself, as the stackId filter is unconfirmed and each row must be checked.
func (c *Client) vmsOnNode(ctx context.Context, q Query) (Page[VM], error) {
	node, err := c.Node(ctx, q.NodeID)
	if err != nil || node.StackID <= 0 {
		return Page[VM]{}, err
	}
	vms, err := items[VM](ctx, c, vmList(q).with(arg("stackId", node.StackID).when(!q.Deleted)))
	return pageWhere(vms, q, func(vm VM) bool { return vm.StackID == node.StackID }), err
}

// MigrateVM moves a VM to another stack. What force would override is not documented, so it is never set.
func MigrateVM(id, stack ID) Call {
	return onVM("migrate", id).with(arg("targetStackId", stack), arg("force", false)).reason()
}

// VMOnStack holds once a VM has arrived on a stack.
var VMOnStack = check("vm.stack", (*Client).VM, func(vm VM, stack ID) bool {
	return vm.StackID == stack && !vm.TechStatus.Busy()
})

// FindHostedVMs looks for all the VMs on a stack, whatever their names.
func FindHostedVMs(stack ID) Lookup { return Lookup{Kind: hostedVMs, Parent: stack} }

const hostedVMs = "stack.vms"

func init() {
	lookups[hostedVMs] = func(ctx context.Context, c *Client, stack ID, _ string) (found []Object, err error) {
		vms, err := c.StackVMs(ctx, stack)
		for _, vm := range vms {
			found = append(found, vm.Object)
		}
		return found, err
	}
}
