package decort

import (
	"context"
	"slices"
)

// listByPower is list for a kind that has power. What is incomplete or disabled has none either, but goes by its
// status. The controller filters by one status, and several mean "in service", so what is stopped is paged here.
func listByPower[T Record](ctx context.Context, c *Client, call Call, q Query) (Page[T], error) {
	if TechStatus(q.State) != Stopped || q.Deleted {
		return list[T](ctx, c, call, q)
	}
	all, err := items[T](ctx, c, call)
	return pageWhere(all, q, func(record T) bool { return slices.Contains(InService, record.Identity().Status) }), err
}
