package network

import (
	"context"
	"slices"

	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A routing declares the static routes of one kind of network.
type routing[T decort.Record] struct {
	table decort.RouteTable
	modes resource.Modes
	cidr  func(T) string
	// vms lists those attached to a network.
	vms func(*decort.Client, context.Context, T) ([]decort.VM, error)
}

func (r routing[T]) tab() resource.Tab[T] {
	return resource.Tab[T]{Slug: "routes", Title: "Routes", Modes: r.modes,
		Panels: []resource.Panel[T]{{Title: "Static routes", Actions: []string{"add-route"}, Load: r.load}}}
}

func (r routing[T]) actions() []resource.Operation[T] {
	return []resource.Operation[T]{r.addAction(), r.editAction(), r.accessAction(), r.deleteAction()}
}

func (r routing[T]) load(ctx context.Context, c *decort.Client, network T) (display.Content, error) {
	routes, err := r.table.List(c, ctx, network.Identity().ID)
	var names vmNames
	granted := slices.ContainsFunc(routes, func(route decort.StaticRoute) bool { return len(route.VMIDs) > 0 })
	if granted {
		attached, _ := r.vms(c, ctx, network) // without names, IDs have to do
		names = namesOf(attached)
	}
	offers := []string{"edit-route", "route-access", "delete-route"}
	if c.Version() >= decort.V42 {
		offers = []string{"edit-route", "delete-route"}
	}
	table := display.NewTable("It has no static route.", "Destination", "Gateway", "Granted to")
	if !granted && c.Version() >= decort.V42 {
		table.Headings = table.Headings[:2]
	}
	for _, route := range routes {
		cells := []display.Value{display.Mono(route.Destination), display.Mono(route.Gateway),
			display.Each(route.VMIDs, names.link)}
		table.Add(cells[:len(table.Headings)]...).Offer(fillWith("route", route.ID), offers...)
	}
	return display.Content{Table: table}, err
}

// routeFields declares a route that differs from the others. was gives the defaults.
func routeFields(f *resource.Form, into *decort.Route, was decort.Route, cidr string, others []decort.StaticRoute) {
	f.CIDR(&into.Destination, "destination", "Destination").Default(was.Destination).Synonym("default", "0.0.0.0/0")
	f.IP(&into.Gateway, "gateway", "Gateway").Default(was.Gateway).Check(hostOf(cidr)).Hint("An address in %s.", cidr).
		Must(func(gateway string) bool {
			return !slices.ContainsFunc(others, func(r decort.StaticRoute) bool {
				return r.Route == decort.Route{Destination: into.Destination, Gateway: gateway}
			})
		}, "It has this route already.")
}

// routeRows declares the routes of a network that is being created. Each is checked against those above it.
func routeRows(f *resource.Form, into *[]decort.Route, cidr string) {
	var above []decort.StaticRoute
	form.Rows(f.Form, into, "routes", "Static routes", 0, maxPartsAtCreation, func(route *decort.Route) {
		routeFields(f, route, decort.Route{}, cidr, above)
		above = append(slices.Clip(above), decort.StaticRoute{Route: *route})
	})
}

// routeField returns the other routes.
func (r routing[T]) routeField(f *resource.Form, into *decort.StaticRoute, network T) (others []decort.StaticRoute) {
	routes := resource.Load(f, r.table.List, network.Identity().ID)
	numberedPartField(f, into, "route", "Route", routes, func(route decort.StaticRoute) (decort.ID, string) {
		return route.ID, route.String()
	})
	return slices.DeleteFunc(routes, func(route decort.StaticRoute) bool { return route.ID == into.ID })
}

func (r routing[T]) addStep(network T, route decort.Route, vms []decort.ID) plan.Step {
	id := network.Identity().ID
	return relation.AddRouteStep(r.table, id, route, vms)
}

func (r routing[T]) deleteStep(network T, route decort.StaticRoute) plan.Step {
	id := network.Identity().ID
	return plan.Do(i18n.M("Delete the route %s", route.Route.String()), r.table.Delete(id, route.ID),
		r.table.Lacks(id, route.ID)).With(plan.Removal)
}

func (r routing[T]) addAction() resource.Operation[T] {
	return resource.Action[T, decort.Route]{Slug: "add-route", Title: "Add route", Modes: r.modes,
		Blocked: state.Unusable[T],
		Form: func(f *resource.Form, network T, in *decort.Route) {
			routeFields(f, in, decort.Route{}, r.cidr(network), resource.Load(f, r.table.List, network.Identity().ID))
		},
		Plan: func(p *plan.Plan, network T, in decort.Route) error {
			p.Add(r.addStep(network, in, nil))
			return nil
		}}
}

// A routeChange is a route as it is, and as it is to be.
type routeChange struct {
	was decort.StaticRoute
	to  decort.Route
	vms []decort.ID
	// fixedAccess is set where a route's VMs cannot be chosen.
	fixedAccess bool
	names       vmNames
}

// editAction is a delete and an add, as the platform has no edit. If the add fails, the old route comes back.
func (r routing[T]) editAction() resource.Operation[T] {
	return resource.Action[T, routeChange]{Slug: "edit-route", Title: "Edit route", Modes: r.modes,
		Place: display.InPanel, Blocked: state.Unusable[T],
		Form: func(f *resource.Form, network T, in *routeChange) {
			others := r.routeField(f, &in.was, network)
			if f.Valid() {
				routeFields(f, &in.to, in.was.Route, r.cidr(network), others)
			}
			in.fixedAccess = f.Has(decort.V42)
			if !in.fixedAccess {
				in.vms = in.was.VMIDs
			}
		},
		Plan: func(p *plan.Plan, network T, in routeChange) error {
			if in.to == in.was.Route {
				return nil
			}
			if in.fixedAccess && len(in.was.VMIDs) > 0 {
				p.Warn("The new route cannot be granted to the old one's VMs on this platform.")
			}
			p.Add(r.deleteStep(network, in.was), r.addStep(network, in.to, in.vms),
				r.addStep(network, in.was.Route, in.vms).Run(plan.OnFailure))
			return nil
		}}
}

func (r routing[T]) deleteAction() resource.Operation[T] {
	return resource.Action[T, decort.StaticRoute]{Slug: "delete-route", Title: "Delete route", Modes: r.modes,
		Place: display.InPanel, Danger: true, Blocked: state.Unusable[T],
		Form: func(f *resource.Form, network T, route *decort.StaticRoute) { r.routeField(f, route, network) },
		Plan: func(p *plan.Plan, network T, route decort.StaticRoute) error {
			p.Add(r.deleteStep(network, route))
			return nil
		}}
}

func (r routing[T]) accessAction() resource.Operation[T] {
	return resource.Action[T, routeChange]{Slug: "route-access", Title: "Choose its VMs", Modes: r.modes,
		Place: display.InPanel, Blocked: state.Unusable[T],
		Form: func(f *resource.Form, network T, in *routeChange) {
			in.fixedAccess = f.Has(decort.V42)
			r.routeField(f, &in.was, network)
			if !f.Valid() {
				return
			}
			attached := resource.Load(f, r.vms, network)
			var choices []form.Choice[decort.ID]
			for _, vm := range attached {
				choices = append(choices, form.Choice[decort.ID]{Value: vm.ID, Key: vm.Key(), Label: i18n.Raw(vm.Name)})
			}
			in.names = namesOf(attached)
			form.SomeOf(f.Form, &in.vms, "vms", "Granted to", choices...).Optional().
				Default(slices.DeleteFunc(slices.Clone(in.was.VMIDs), func(id decort.ID) bool {
					return in.names[id] == ""
				}))
		},
		Plan: func(p *plan.Plan, network T, in routeChange) error {
			if in.fixedAccess {
				return i18n.M("From platform API %s, a route's VMs cannot be changed.", decort.V42)
			}
			r.planAccess(p, network, in, "Grant the route %s", in.vms, in.was.VMIDs, true)
			r.planAccess(p, network, in, "Revoke the route %s", in.was.VMIDs, in.vms, false)
			return nil
		}}
}

// planAccess changes the access of those among vms that the form showed and that are not in except.
func (r routing[T]) planAccess(
	p *plan.Plan, network T, in routeChange, title i18n.Key, vms, except []decort.ID, granted bool,
) {
	vms = slices.DeleteFunc(slices.Clone(vms), func(id decort.ID) bool {
		return in.names[id] == "" || slices.Contains(except, id)
	})
	if len(vms) == 0 {
		return
	}
	id := network.Identity().ID
	p.Add(plan.Do(i18n.M(title, in.was.Route.String()), r.table.SetAccess(id, in.was.ID, vms, granted),
		r.table.IsForVMs(id, decort.RouteAccess{Route: in.was.Route, VMIDs: vms, Granted: granted})).
		Set("Virtual machines", i18n.Raw(display.Each(vms, in.names.link).Plain(i18n.English))))
}
