package catalog

import (
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var (
	byAccount = resource.FilterBy("account", "Account", accountKind, func(q *decort.Query) *decort.ID { return &q.AccountID }).
			Checked(func(item resource.Item, q decort.Query) bool { return ownerOf(item).AccountID == q.AccountID })
	byGroup = resource.FilterBy("group", "Resource group", groupKind, func(q *decort.Query) *decort.ID { return &q.GroupID }).
		Checked(func(item resource.Item, q decort.Query) bool { return ownerOf(item).GroupID == q.GroupID })
)

var byGrid = func() resource.Filter {
	filter := resource.FilterBy("grid", "Grid", gridKind, func(q *decort.Query) *decort.ID { return &q.GridID })
	filter.Modes = resource.AdminOnly
	return filter
}()

// byNode keeps every row: a VM names only its stack, so the client has checked each against the node's already.
var byNode = func() resource.Filter {
	filter := resource.FilterBy("node", "Node", nodeKind, func(q *decort.Query) *decort.ID { return &q.NodeID })
	filter.Modes = resource.AdminOnly
	return filter.Checked(func(resource.Item, decort.Query) bool { return true })
}()

func ownerOf(item resource.Item) (owner decort.Owner) {
	if record, ok := item.Record.(owned); ok {
		owner = record.OwnedBy()
	}
	return owner
}

// byState filters by the platform's names for states, in any case. "DELETED" lists the recycle bin.
func byState(states ...string) resource.Filter {
	filter := resource.Filter{Name: "state", Label: "State",
		Set: func(q *decort.Query, value string) error {
			switch value = strings.ToUpper(value); {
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
			return item.Row.State().Text.Key == badge(decort.Status(q.State)).Text.Key
		}}
	for _, state := range states {
		filter.Options = append(filter.Options, form.Option{Value: strings.ToLower(state), Label: badge(decort.Status(state)).Text})
	}
	return filter
}
