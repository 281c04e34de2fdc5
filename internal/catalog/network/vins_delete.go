package network

import (
	"slices"

	"decort-console/internal/catalog/fields"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type deleteVinsInput struct {
	permanently, detach bool
	relation.Loss
}

// deleteVins sends force, which detaches VMs, only when the person has seen them and asked for it.
var deleteVins = resource.Action[decort.Vins, deleteVinsInput]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.Vins],
	Form: func(f *resource.Form, v decort.Vins, in *deleteVinsInput) {
		fields.Permanently(f, &in.permanently, v.Status)
		in.Loss = relation.Load(f, v).LosingAll()
		detach := f.Bool(&in.detach, "detach", "Detach its VMs from it").Default(false)
		if vms := in.UserNames(kinds.VM); vms != "" && in.obstacles().IsZero() {
			detach.Must(func(on bool) bool { return on }, "%s", i18n.Sentences(
				i18n.M("VMs are attached to it (%s). Detach them first, or tick this.", vms), in.besidesVMs()))
		}
	},
	Plan: planDeleteVins,
}

func planDeleteVins(p *plan.Plan, v decort.Vins, in deleteVinsInput) error {
	vms := in.UserNames(kinds.VM)
	if obstacles := in.obstacles(); !obstacles.IsZero() {
		return i18n.Sentences(i18n.M("Delete what runs in this network first."), obstacles,
			listed("These VMs are in it too: %s.", vms), in.besidesVMs())
	}
	step := actions.DeleteStep(p, in.permanently, decort.DeleteVins(v.ID, in.permanently, vms != ""),
		decort.VinsStatus, v.ID)
	if vms != "" {
		step.Impact, p.Irreversible = plan.Downtime, true // a restore gives them new interfaces, with other MACs
	}
	p.Add(step)
	for _, use := range in.Broken {
		if use.User.Kind == kinds.VM {
			p.Touch(kinds.VM, use.User.ID)
		}
		p.Undone.AddTie(use.Tie())
	}
	for _, use := range in.UsesOf(in.Subject, relation.Forwards) {
		p.AffectPart(use.Part(), "is a NAT rule of %s, and goes with it", v.Name)
		p.Undone.AddTie(use.Tie())
	}
	for _, use := range in.UsesOf(in.Subject, relation.Routes) {
		p.AffectPart(use.Part(), "is a route of %s, and goes with it", v.Name)
		p.Undone.AddTie(use.Tie())
	}
	in.Finish(p, in.permanently)
	return nil
}

// obstacles names all that cannot work without the network, and so has to go first.
func (in deleteVinsInput) obstacles() i18n.Message {
	return i18n.Sentences(listed("Clusters: %s.", in.UserNames(kinds.Cluster)),
		listed("Load balancers: %s.", in.UserNames(kinds.Balancer)),
		listed("Floating IPs: %s.", in.UserNames(kinds.FloatingIP)))
}

// besidesVMs is for a refusal, which has no plan to list the rest in.
func (in deleteVinsInput) besidesVMs() i18n.Message {
	var services []string
	for _, use := range in.Broken {
		if manager := in.ManagerOf(use.User); manager.Kind == kinds.Service &&
			!slices.Contains(services, manager.Name) {
			services = append(services, manager.Name)
		}
	}
	parts := func(way relation.Way) string {
		var names []string
		for _, use := range in.UsesOf(in.Subject, way) {
			names = append(names, use.Part())
		}
		return show.SomeNames(names)
	}
	return i18n.Sentences(listed("These services have VMs in it: %s.", show.SomeNames(services)),
		listed("These NAT rules would go with it: %s.", parts(relation.Forwards)),
		listed("These routes would go with it: %s.", parts(relation.Routes)),
		listed("It is the default network of %s.", in.UserNames(kinds.Group)))
}

// listed says nothing of an empty list.
func listed(sentence i18n.Key, names string) i18n.Message {
	if names == "" {
		return i18n.Message{}
	}
	return i18n.M(sentence, names)
}
