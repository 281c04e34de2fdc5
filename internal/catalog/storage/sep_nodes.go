package storage

import (
	"context"
	"slices"

	"decort-console/internal/catalog/fields"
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
	consumersHint i18n.Key = "VMs on these nodes can use its disks."
	providersHint i18n.Key = "These nodes serve its disks. The platform cannot take one off the list."
)

var sepNodePanels = []resource.Panel[decort.SEP]{
	sepNodePanel("Consumer nodes", "consumers", "No node uses it.", func(s decort.SEP) []decort.ID {
		return s.Consumers
	}),
	sepNodePanel("Provider nodes", "add-providers", "No node serves it.", func(s decort.SEP) []decort.ID {
		return s.Providers
	}),
}

func sepNodePanel(
	title i18n.Key, action string, empty i18n.Key, ids func(decort.SEP) []decort.ID,
) resource.Panel[decort.SEP] {
	return resource.Panel[decort.SEP]{Title: title, Actions: []string{action},
		Load: func(ctx context.Context, c *decort.Client, s decort.SEP) (display.Content, error) {
			table := display.NewTable(empty, "Node", "State")
			for _, node := range rollFor(ctx, c, (*decort.Client).Nodes, ids(s)).only(ids(s)) {
				table.Add(display.Link(kinds.Node, node.ID, node.Name), state.Badge(node.Status))
			}
			return display.Content{Table: table}, nil
		}}
}

func nodesOfGrid(f *resource.Form, gid decort.ID) []decort.Node {
	return resource.Load(f, (*decort.Client).Nodes, decort.Query{GridID: gid}).Items
}

type sepConsumersInput struct {
	nodes  roll
	wanted []decort.ID
	// stranded are the VMs that have a disk on the SEP and are on a node that is dropped.
	stranded []decort.VM
}

var setSEPConsumers = resource.Action[decort.SEP, sepConsumersInput]{
	Slug: "consumers", Title: "Choose consumer nodes", Place: display.InPanel, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *sepConsumersInput) {
		nodes := nodesOfGrid(f, s.GID)
		in.nodes = rollOf(nodes).including(s.Consumers)
		form.SomeOf(f.Form, &in.wanted, "nodes", "Consumer nodes", fields.IDChoices(in.nodes)...).Default(s.Consumers).
			Optional().Hint(consumersHint)
		if dropped := except(s.Consumers, in.wanted); f.Valid() && len(dropped) > 0 {
			in.stranded = vmsUsing(f, s, slices.DeleteFunc(nodes, func(n decort.Node) bool {
				return n.StackID <= 0 || !slices.Contains(dropped, n.ID)
			}))
		}
	},
	// The new ones are added and the dropped ones removed.
	Plan: func(p *plan.Plan, s decort.SEP, in sepConsumersInput) error {
		for _, vm := range in.stranded {
			if vm.TechStatus != decort.Stopped {
				return form.Invalid("nodes",
					"%s has a disk here and runs on a node that would lose it. Move or stop the VM first.", vm.Name)
			}
			p.Affect(kinds.VM, vm.Object, "can no longer start on its node")
		}
		if added := except(in.wanted, s.Consumers); len(added) > 0 {
			p.Add(plan.Do(i18n.M("Connect nodes to %s", s.Name), decort.AddSEPConsumers(s.ID, added),
				decort.SEPConsumedBy(s.ID, decort.Membership{IDs: added, On: true})).
				Set("Nodes", in.nodes.only(added).words()))
		}
		if dropped := except(s.Consumers, in.wanted); len(dropped) > 0 {
			p.Add(plan.Do(i18n.M("Disconnect nodes from %s", s.Name), decort.RemoveSEPConsumers(s.ID, dropped),
				decort.SEPConsumedBy(s.ID, decort.Membership{IDs: dropped})).
				Set("Nodes", in.nodes.only(dropped).words()).With(plan.Removal))
		}
		return nil
	},
}

// vmsUsing finds the VMs on some nodes that have a disk on a SEP.
func vmsUsing(f *resource.Form, s decort.SEP, nodes []decort.Node) (found []decort.VM) {
	disks, _ := resource.LoadIfAllowed(f, disksOnSEP, s)
	holders := holdersOf(disks)
	for _, node := range nodes {
		hosted, _ := resource.LoadIfAllowed(f, (*decort.Client).StackVMs, node.StackID)
		found = append(found,
			slices.DeleteFunc(hosted, func(vm decort.VM) bool { _, holds := holders[vm.ID]; return !holds })...)
	}
	return found
}

var addSEPProviders = resource.Action[decort.SEP, roll]{
	Slug: "add-providers", Title: "Add provider nodes", Place: display.InPanel, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, added *roll) {
		nodes := rollOf(nodesOfGrid(f, s.GID))
		var ids []decort.ID
		form.SomeOf(f.Form, &ids, "nodes", "Provider nodes",
			fields.IDChoices(nodes.only(except(nodes.ids(), s.Providers)))...).Hint(providersHint)
		*added = nodes.only(ids)
	},
	Plan: func(p *plan.Plan, s decort.SEP, added roll) error {
		p.Warn(providersHint)
		p.Add(plan.Do(i18n.M("Add provider nodes to %s", s.Name), decort.AddSEPProviders(s.ID, added.ids()),
			decort.SEPProvidedBy(s.ID, decort.Membership{IDs: added.ids(), On: true})).Set("Nodes", added.words()))
		return nil
	},
}
