package main

import (
	"context"
	"fmt"
	"time"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/plan"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

func protectDemoDatabase(ctx context.Context, cloud *sim.Sim, db *store.Store) error {
	p := plan.Protection{Name: "db-01", Reason: "It holds the shop's orders.", By: sim.Tenant + "@decs3o",
		At: time.Now()}
	cloud.With(func(c *sim.Cloud) {
		// In an older folder, it may have been renamed or deleted.
		if vm := c.VMs.Find(func(vm *sim.VM) bool { return vm.Name == p.Name && vm.Status == "ENABLED" }); vm != nil {
			p.Resource = plan.Resource(kinds.VM, fmt.Sprint(vm.ID))
			p.Account = plan.Resource(kinds.Account, fmt.Sprint(vm.Group.Account.ID))
			p.Within = []string{plan.Resource(kinds.Group, fmt.Sprint(vm.Group.ID)), p.Account}
		}
	})
	if p.Resource == "" {
		return nil
	}
	return db.SeedProtection(ctx, p)
}
