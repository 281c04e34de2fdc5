package actions

import (
	"slices"

	"decort-console/internal/catalog/fields"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file gives plain disables, enables and restores what they need to know of the resources around them.

// A Plain action has no form.
type Plain[T any] = resource.Action[T, resource.NoInput]

// extend gives a plain action a form, and more to plan after its own steps.
func extend[T, In any](
	plain Plain[T], declare func(*resource.Form, T, *In), more func(In, *plan.Plan),
) resource.Action[T, In] {
	return resource.Action[T, In]{Slug: plain.Slug, Title: plain.Title, Place: plain.Place, Blocked: plain.Blocked,
		Form: declare,
		Plan: func(p *plan.Plan, record T, in In) error {
			err := plain.Plan(p, record, resource.NoInput{})
			more(in, p)
			return err
		}}
}

// Stopping makes a disable name what it stops and cuts off, and remember what ran.
func Stopping[T decort.Record](disable Plain[T]) resource.Action[T, relation.Graph] {
	return extend(disable, func(f *resource.Form, record T, g *relation.Graph) { *g = relation.Load(f, record) },
		relation.Graph.PlanStop)
}

// Starting makes an enable offer to start what its disable stopped.
func Starting[T decort.Record](enable Plain[T]) resource.Action[T, relation.Comeback] {
	return extend(enable, func(f *resource.Form, record T, b *relation.Comeback) { b.AfterDisable(f, record) },
		relation.Comeback.Plan)
}

// PuttingBack makes a restore check the quota, and put back what its delete undid.
func PuttingBack[T decort.Record](restore Plain[T]) resource.Action[T, relation.Comeback] {
	declare := func(f *resource.Form, record T, b *relation.Comeback) {
		owner := quotaOwner(f, record)
		quota.Prefetch(f, owner)
		b.AfterDelete(f, record)
		quota.Need(f, owner, demandsOfRestore(*b)...)
	}
	return extend(restore, declare, func(b relation.Comeback, p *plan.Plan) {
		b.Plan(p)
		if b.At.IsZero() {
			p.Warn("The console has no record of its delete, and cannot put back what was detached or removed then.")
		}
	})
}

// quotaOwner has no account for an account, which comes back with its own quota.
func quotaOwner(f *resource.Form, record decort.Record) (owner decort.Owner) {
	if owned, ok := record.(kinds.Owned); ok {
		owner = owned.OwnedBy()
	}
	if owner.AccountID == 0 && owner.GroupID != 0 { // a balancer names no account
		group, _ := resource.LoadIfAllowed(f, (*decort.Client).Group, owner.GroupID)
		owner.AccountID = group.AccountID
	}
	return owner
}

// demandsOfRestore adds up all that leaves the recycle bin with the subject.
func demandsOfRestore(b relation.Comeback) []quota.Demand {
	returning := b.Within(b.Subject)
	for _, network := range b.UsesOf(b.Subject, relation.Joins) {
		if b.Subject.Kind == kinds.Cluster { // its own network went with it
			returning = append(returning, network.Used)
		}
	}
	var cpu, ram, diskGB, public, attachedGB int
	for _, thing := range returning {
		if thing.Record == nil || !thing.DeletedWith(b.Subject.Object) {
			continue
		}
		if disk, ok := thing.Record.(decort.Disk); ok && b.Subject.Kind == kinds.Disk {
			diskGB += disk.SizeGB
		}
		if vm, ok := thing.Record.(decort.VM); ok {
			cpu, ram, diskGB = cpu+vm.CPU, ram+vm.RAM, diskGB+vm.AllDisksGB()
		}
		for _, at := range relation.AddressesOf(thing.Record) {
			if at.NetType == decort.NetExtnet && at.IP != "" {
				public++
			}
		}
	}
	for _, disk := range b.ReturningDisks() {
		if len(disk.VMs) == 0 {
			attachedGB += disk.SizeGB
		}
	}
	demands := []quota.Demand{quota.CPU.Demand(cpu, ""), quota.RAM.Demand(ram, ""), quota.DiskMax.Demand(diskGB, ""),
		quota.PublicIPs.Demand(public, ""), quota.DiskMax.Demand(attachedGB, "put_back").InGroupOnly()}
	return slices.DeleteFunc(demands, func(d quota.Demand) bool { return d.Amount == 0 })
}

// A Deletion is the input of a delete that takes a resource's parts along.
type Deletion struct {
	Permanently bool
	relation.Removal
}

// DeletionFields is the form of such a delete.
func DeletionFields[T decort.Record](f *resource.Form, record T, in *Deletion) {
	fields.Permanently(f, &in.Permanently, record.Identity().Status)
	in.Removal = relation.Load(f, record).RemovingAll()
	in.OfferTidying(f)
}
