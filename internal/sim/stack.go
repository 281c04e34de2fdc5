package sim

import "net/http"

// A Node is a physical server.
type Node struct {
	Record
	Grid *Grid
}

// A Stack is a node as a host of VMs. It has an ID of its own (NOD-1).
type Stack struct {
	Record
	Node *Node
}

func (s *Stack) serves(grid *Grid) bool { return s.Node.Grid == grid && s.Status == statusEnabled }

// pickStack returns the stack with that ID or, given 0, takes those of the grid in turn.
func (cloud *Cloud) pickStack(grid *Grid, id, turn int) (*Stack, error) {
	if id == 0 {
		stacks := cloud.Stacks.Where(func(s *Stack) bool { return s.serves(grid) })
		if len(stacks) == 0 {
			return nil, refuse(http.StatusServiceUnavailable, "Not enough resources available in grid %s", grid.Name)
		}
		return stacks[turn%len(stacks)], nil
	}
	stack := cloud.Stacks.Get(id)
	if stack == nil {
		return nil, missing("stack", id)
	}
	if !stack.serves(grid) {
		return nil, conflict("Stack %s is not an enabled stack of grid %s", stack.Name, grid.Name)
	}
	return stack, nil
}
