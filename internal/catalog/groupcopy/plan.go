package groupcopy

import (
	"slices"

	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// groupPart is the place of the part that makes the group, which all others come after.
const groupPart = 0

// building is the parts of a copy so far, and where to find what they make.
type building struct {
	parts []plan.Child
	// demands has those of each part.
	demands [][]quota.Demand
	// disks and vms go by the original's ID, and addresses by the original's address.
	disks, vms map[decort.ID]newThing
	addresses  map[relation.Address]newAddress
	// keepers has, for each network, the parts that ask for one address of it. Others must not take that first.
	keepers map[networkRef][]int
	omitted []plan.Affected
	err     error
}

// A newThing has a pending ID, and the part that makes it. A network that exists already has the groupPart.
type newThing struct {
	decort.Object
	part int
}

// planParts plans each thing after all that it uses.
func (c *Copy) planParts(group plan.Plan) error {
	c.disks, c.vms = map[decort.ID]newThing{}, map[decort.ID]newThing{}
	c.addresses, c.keepers = map[relation.Address]newAddress{}, map[networkRef][]int{}
	c.planGroup(group)
	for _, planAll := range []func() error{
		each(c.chosen.networks, c.planNetwork), each(c.chosen.disks, c.planDisk), each(c.chosen.vms, c.planVM),
		each(c.chosen.floatingIPs, c.planFloatingIP), each(c.chosen.balancers, c.planBalancer),
		each(c.chosen.clusters, c.planCluster), each(c.chosen.networks, c.planRules),
	} {
		if err := planAll(); err != nil {
			return err
		}
	}
	return nil
}

func each[T any](records []T, planOne func(T) error) func() error {
	return func() error {
		for _, record := range records {
			if err := planOne(record); err != nil {
				return err
			}
		}
		return nil
	}
}

// next begins a part.
func (c *Copy) next(title i18n.Key) plan.Plan { return c.parts[len(c.parts)-1].Plan.Next(title) }

// add appends a part, and returns its place.
func (c *Copy) add(kind string, p plan.Plan, after []int, demands ...quota.Demand) int {
	if len(c.parts) > 0 {
		after = slices.Compact(slices.Sorted(slices.Values(append(after, groupPart))))
	}
	c.omitted, p.Omitted = append(c.omitted, p.Omitted...), nil
	c.parts = append(c.parts, plan.Child{Request: plan.Request{Kind: kind, Action: "create"}, Plan: p, After: after})
	c.demands = append(c.demands, demands)
	return len(c.parts) - 1
}

func (c *Copy) omit(kind string, object decort.Object, why i18n.Key, args ...any) {
	c.omitted = append(c.omitted, omitted(kind, object, why, args...))
}

// Plan makes p the job of the whole copy.
func (c *Copy) Plan(p *plan.Plan) error {
	if c.err != nil {
		return c.err
	}
	for i := range c.parts {
		c.parts[i].Plan.Claims = quota.ShareOf(p.Claims, c.demands[i]...)
	}
	p.Claims, p.Omitted = nil, c.omitted
	p.Warn("No data is copied. VMs start afresh from their images, data disks are empty, and clusters run nothing.")
	p.Warn("Nor are snapshots, passwords, cloud-init, rights, devices, custom fields, auto-start, pins, limits on boot disks and interfaces, reserved addresses or the recycle bin.")
	if c.policy.ID != 0 && len(c.chosen.vms)+len(c.chosen.clusters) > 0 {
		p.Warn("VMs and clusters are refused until the storage policy %s is attached to the new group, which the console cannot do. Have it attached, and then press Retry.",
			c.policy.Name)
	}
	c.original.graph.Unread.Warn(p)
	return p.Build(i18n.M("Make %s in %s, in %s {part|parts}", c.group.Name, c.group.AccountName, len(c.parts)), c.parts)
}
