package platform

import (
	"net/url"
	"slices"
	"time"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	defaultMigrationsAtOnce = 2
	maxMigrationsAtOnce     = 8
	// staysEmptied is how long a node is spared after it was emptied, unless it is put back in service sooner.
	staysEmptied = 7 * 24 * time.Hour
	namedNodes   = 10
)

type emptyInput struct {
	evacuation
	batch        plan.Batch
	devicesKnown bool
	// spared are the emptied nodes that would otherwise be targets.
	spared []*migrationTarget
}

var emptyNode = resource.Action[decort.Node, emptyInput]{
	Slug: "empty", Title: "Empty the node", Place: display.Primary,
	Blocked: func(n decort.Node) i18n.Key { return state.OnlyIf(n.StackID > 0, "This node hosts no VMs.") },
	Form: func(f *resource.Form, n decort.Node, in *emptyInput) {
		resource.Prefetch(f, (*decort.Client).Stacks, decort.Query{})
		resource.Prefetch(f, (*decort.Client).StackVMs, n.StackID)
		resource.Prefetch(f, (*decort.Client).PCIDevices, decort.Query{})
		in.targets, in.spared = targetsField(f, n)
		f.Int(&in.batch.AtOnce, "at_once", "How many at a time").Default(defaultMigrationsAtOnce).
			Range(1, maxMigrationsAtOnce)
		f.Bool(&in.batch.StopAtFailure, "stop_at_failure", "Stop at the first failure")
		// A job for later is not Blocked, and the stack 0 would match every VM that has none.
		if !f.Valid() || n.StackID <= 0 {
			return
		}
		vms := resource.Load(f, (*decort.Client).StackVMs, n.StackID)
		var devices decort.Page[decort.PCIDevice]
		devices, in.devicesKnown = resource.LoadIfAllowed(f, (*decort.Client).PCIDevices, decort.Query{})
		in.place(vms, devices.Items, loadAffinities(f, vms))
		f.ShowUnder(compute.MemoryAfterwards, in.meters()...)
	},
	Plan: planEmptying,
}

// targetsField offers the other nodes of the grid that take VMs, and returns those that may be used.
// An emptied node has the most room, so it would be filled first: it is spared unless it is ticked.
func targetsField(f *resource.Form, from decort.Node) (targets, spared []*migrationTarget) {
	byStack := compute.NodesByStack(resource.Load(f, (*decort.Client).Nodes, decort.Query{GridID: from.GID}).Items)
	emptiedAt := f.Recent(staysEmptied)
	var chosen []*migrationTarget
	var choices []form.Choice[*migrationTarget]
	for _, stack := range resource.Load(f, (*decort.Client).Stacks, decort.Query{}).Items {
		node, ok := byStack[stack.ID]
		if !ok || node.ID == from.ID || stack.Status != decort.Enabled || node.OutOfService() {
			continue
		}
		target := &migrationTarget{stack: stack, node: node}
		label := i18n.M("%s: %s", node.Name, compute.FreeMemory(node))
		if at, emptied := emptiedAt[node.Key()]; emptied && !backInService(f, node, at) {
			target.emptied, label = true, i18n.M("%s · emptied lately", label)
		}
		choices = append(choices,
			form.Choice[*migrationTarget]{Value: target, Key: node.Name, Label: label, Fixed: true})
	}
	form.SomeOf(f.Form, &chosen, "targets", "Target nodes", choices...).Optional().
		Hint("With none ticked, any that was not emptied lately may be used.")
	for _, choice := range choices {
		switch target := choice.Value; {
		case len(chosen) == 0 && target.emptied:
			spared = append(spared, target)
		case len(chosen) == 0 || slices.Contains(chosen, target):
			targets = append(targets, target)
		}
	}
	return targets, spared
}

// backInService reports whether a node has been made active since it was emptied. Only a get tells that.
func backInService(f *resource.Form, n decort.Node, emptiedAt time.Time) bool {
	if emptiedAt.IsZero() {
		return false
	}
	whole, _ := resource.LoadIfAllowed(f, (*decort.Client).Node, n.ID)
	return whole.ToActive.At.Time().After(emptiedAt)
}

func (in emptyInput) sparedWords() i18n.Message {
	return i18n.M("Nodes that were emptied lately get no VMs: %s. To use one, choose it as a target.",
		plan.Some(in.spared, namedNodes, func(t *migrationTarget) string { return t.node.Name }))
}

// loadAffinities reads the required rules of the VMs that have a label, and where the VMs that they name run.
func loadAffinities(f *resource.Form, vms []decort.VM) affinities {
	a := affinities{rules: map[decort.ID]decort.AffinityRelations{}, stackOf: map[decort.ID]decort.ID{}}
	for _, vm := range vms {
		if vm.AffinityLabel == "" {
			continue
		}
		a.rules[vm.ID], _ = resource.LoadIfAllowed(f, (*decort.Client).AffinityRelations, vm.ID)
		for _, id := range a.apartFrom(vm) {
			if _, known := a.stackOf[id]; !known {
				peer, _ := resource.LoadIfAllowed(f, (*decort.Client).VM, id)
				a.stackOf[id] = peer.StackID
			}
		}
	}
	return a
}

func planEmptying(p *plan.Plan, n decort.Node, in emptyInput) error {
	end := plan.Leftovers{Lookup: decort.FindHostedVMs(n.StackID)}
	for _, stay := range in.stays {
		end.Expected = append(end.Expected, stay.vm.ID)
		p.Refused = append(p.Refused, plan.Affected{Kind: kinds.VM, ID: stay.vm.Key(), Name: stay.vm.Name,
			Effect: i18n.M("%s / %s · %s", stay.vm.AccountName, stay.vm.GroupName, stay.why)})
	}
	switch {
	case len(in.moves)+len(in.stays) == 0:
		return i18n.M("No VM is on this node.")
	case len(in.moves) == 0 && len(in.spared) > 0:
		return i18n.M("None of its VMs can move. %s", in.sparedWords())
	case len(in.moves) == 0:
		return i18n.M("None of its VMs can move.")
	}

	var children []plan.Child
	for _, move := range in.moves {
		children = append(children, move.child())
	}
	title := i18n.M("Migrate %s of %s VMs, %s at a time", len(in.moves), len(in.moves)+len(in.stays),
		min(in.batch.AtOnce, len(in.moves)))
	if err := p.RunEach(title, in.batch, children); err != nil {
		return err
	}
	p.Steps[0] = p.Steps[0].Set("Left out",
		i18n.Raw(plan.Some(p.Refused, 10, func(a plan.Affected) string { return a.Name })))
	p.Add(plan.List(i18n.M("List the VMs on %s again", n.Name), end))
	in.warn(p, n)
	return nil
}

func (in emptyInput) warn(p *plan.Plan, n decort.Node) {
	if len(in.stays) > 0 {
		p.Warn("The node will not be empty: %s {VM|VMs} cannot move.", len(in.stays))
	}
	if len(in.spared) > 0 {
		p.Warnings = append(p.Warnings, in.sparedWords())
	}
	for _, target := range in.targets {
		used := slices.ContainsFunc(in.moves, func(m migration) bool { return m.to.ID == target.stack.ID })
		if target.emptied && used {
			p.Warn("%s was emptied lately, and gets VMs again.", target.node.Name)
		}
	}
	if in.unplacedRAM > 0 {
		p.Warn("The target nodes have no room for VMs with %s of memory in all.", display.MB(in.unplacedRAM).Message())
	}
	if !in.devicesKnown {
		p.Warn("PCI devices could not be read. A VM that holds one will fail to move.")
	}
	if routers := n.Consumption.Consumed.Routers; routers > 0 {
		p.Warn("%s network {router stays|routers stay} on this node, as routers are not moved.", routers)
	}
	p.Warn("The platform's API cannot close a node to new VMs, so some may arrive meanwhile. The job lists the node again at the end.")
}

// child is the VM's own action, which is checked again at its turn.
func (m migration) child() plan.Child {
	return plan.Child{
		Request: plan.Request{Kind: kinds.VM, ID: m.vm.Key(), Action: compute.MigrateSlug, SkipIfDone: true,
			Input: url.Values{"stack": {m.to.Key()}, "from_stack": {m.vm.StackID.String()}}},
		Plan: plan.Plan{Title: i18n.M(compute.MigrateVM.Title), Subject: m.vm.Name,
			Steps:     []plan.Step{compute.MigrateStep(m.vm, m.to)},
			Resources: []string{plan.Resource(kinds.VM, m.vm.Key())}},
	}
}
