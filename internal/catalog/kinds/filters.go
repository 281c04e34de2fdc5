package kinds

import (
	"slices"
	"strings"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var (
	// ByAccount filters a list by account.
	ByAccount = resource.FilterBy("account", "Account", Account, func(q *decort.Query) *decort.ID {
		return &q.AccountID
	}).
		Checked(func(item resource.Item, q decort.Query) bool { return ownerOf(item).AccountID == q.AccountID })
		// ByGroup filters a list by resource group.
	ByGroup = resource.FilterBy("group", "Resource group", Group, func(q *decort.Query) *decort.ID {
		return &q.GroupID
	}).
		Checked(func(item resource.Item, q decort.Query) bool { return ownerOf(item).GroupID == q.GroupID })
)

// ByGrid filters an admin's list by grid.
var ByGrid = func() resource.Filter {
	filter := resource.FilterBy("grid", "Grid", Grid, func(q *decort.Query) *decort.ID { return &q.GridID })
	filter.Modes = resource.AdminOnly
	return filter
}()

// ByNode keeps every row: a VM names only its stack, so the client has checked each against the node's already.
var ByNode = func() resource.Filter {
	filter := resource.FilterBy("node", "Node", Node, func(q *decort.Query) *decort.ID { return &q.NodeID })
	filter.Modes = resource.AdminOnly
	return filter.Checked(func(resource.Item, decort.Query) bool { return true })
}()

func ownerOf(item resource.Item) (owner decort.Owner) {
	if record, ok := item.Record.(Owned); ok {
		owner = record.OwnedBy()
	}
	return owner
}

// ByState filters by the platform's names for states, in any case. "DELETED" lists the recycle bin.
func ByState(states ...string) resource.Filter {
	filter := resource.Filter{Name: "state", Label: "State",
		Set: func(q *decort.Query, value string) error {
			value = strings.ToUpper(value)
			switch {
			case !slices.Contains(states, value):
				return i18n.M("Choose one of: %s.", strings.ToLower(strings.Join(states, ", ")))
			case value == string(decort.Deleted):
				q.Deleted = true
			default:
				q.State = value
			}
			return nil
		},
		Get: func(q decort.Query) string {
			if q.Deleted {
				return strings.ToLower(string(decort.Deleted))
			}
			return strings.ToLower(q.State)
		},
		Keep: func(item resource.Item, q decort.Query) bool {
			if q.Deleted {
				return item.Record.Identity().Status == decort.Deleted
			}
			return item.Row.State().Text.Key == state.Badge(decort.Status(q.State)).Text.Key
		}}
	for _, name := range states {
		filter.Options = append(filter.Options,
			form.Option{Value: strings.ToLower(name), Label: state.Badge(decort.Status(name)).Text})
	}
	return filter
}
