package kinds

import (
	"maps"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/plan"
)

// NamedHolders lists what holds a record as far as the record itself tells, nearest first, as plan.Resource names them.
func NamedHolders(record decort.Record) (holders []string) {
	add := func(kind string, ids ...decort.ID) {
		for _, id := range ids {
			if id > 0 {
				holders = append(holders, plan.Resource(kind, id.String()))
			}
		}
	}
	switch r := record.(type) {
	case decort.VM:
		add(Service, r.ManagerID)
	case decort.Disk:
		add(VM, slices.Sorted(maps.Keys(r.VMs))...)
	case decort.Image:
		add(Account, r.AccountID)
	}
	if owned, ok := record.(Owned); ok {
		add(Group, owned.OwnedBy().GroupID)
		add(Account, owned.OwnedBy().AccountID)
	}
	return holders
}
