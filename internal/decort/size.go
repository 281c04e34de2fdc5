package decort

import "context"

// A Size is a usual pair of vCPUs and memory. No call takes one: it only suggests the two numbers.
type Size struct {
	Name string `json:"name"`
	CPU  int    `json:"vcpus"`
	RAM  int    `json:"memory"`
}

// Sizes lists the platform's sizes, of which it may have none. Only cloudapi has the method.
func (c *Client) Sizes(ctx context.Context) ([]Size, error) {
	return items[Size](ctx, c, Call{Path: "sizes/list", userOnly: true})
}
