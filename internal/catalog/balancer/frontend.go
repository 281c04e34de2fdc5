package balancer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// socketFields declare a binding's port and address. was is the binding being edited, or zero.
func socketFields(f *resource.Form, into *decort.Endpoint, b decort.Balancer, was decort.Endpoint) {
	port := f.Port(&into.Port, "port", "Port")
	if was.Port != 0 {
		port.Default(was.Port)
	}
	own := balancerAddresses(b)
	address := f.IP(&into.Address, "address", "Address").Default(cmp.Or(was.Address, b.Address())).
		Hint("The balancer has: %s.", strings.Join(own, ", "))
	if address.OK() && into.Address != was.Address && !slices.Contains(own, into.Address) {
		address.Check(insideBalancerNetworks(f, b))
	}
	for _, frontend := range b.Frontends {
		if socket := into.Socket(); socket != was.Socket() &&
			slices.ContainsFunc(frontend.Bindings, func(e decort.Endpoint) bool { return e.Socket() == socket }) {
			f.Reject(form.Fault{Field: port.Field.Name,
				Message: i18n.M("The frontend %s listens on %s already.", frontend.Name, socket)})
		}
	}
}

// insideBalancerNetworks requires a binding's address to be in one of the
// balancer's networks. It passes if a network cannot be seen.
func insideBalancerNetworks(f *resource.Form, b decort.Balancer) func(string) error {
	var networks []string
	if b.ExtnetID != 0 {
		extnet, _ := resource.LoadIfAllowed(f, (*decort.Client).Extnet, b.ExtnetID)
		networks = append(networks, extnet.CIDR)
	}
	if b.VinsID != 0 {
		vins, _ := resource.LoadIfAllowed(f, (*decort.Client).Vins, b.VinsID)
		networks = append(networks, vins.Network)
	}
	return func(address string) error {
		if slices.ContainsFunc(networks, func(network string) bool { return form.Inside(network)(address) == nil }) {
			return nil
		}
		return i18n.M("%s is outside the balancer's networks: %s.", address, strings.Join(networks, ", "))
	}
}

// portNameField names a part after its port, unless a name is typed.
func portNameField[P decort.Part](f *resource.Form, into *string, port int, siblings []P) {
	partNameField(f, into, siblings).Optional().Hint("Empty names it after the port.")
	*into = cmp.Or(*into, freePartName(siblings, portName(port)))
}

func portName(port int) string { return "port-" + strconv.Itoa(port) }

func bindStep(id decort.ID, frontend string, binding decort.Endpoint) plan.Step {
	return plan.Do(i18n.M("Make %s listen on %s", frontend, binding.Socket()), decort.AddBinding(id, frontend, binding),
		decort.BalancerHas(id, decort.PartPath{Frontend: frontend, Child: binding.Name}))
}

func unbindStep(id decort.ID, frontend string, binding decort.Endpoint) plan.Step {
	return plan.Do(i18n.M("Stop %s listening on %s", frontend, binding.Socket()),
		decort.DeleteBinding(id, frontend, binding.Name),
		decort.BalancerLacks(id, decort.PartPath{Frontend: frontend, Child: binding.Name})).With(plan.Downtime)
}

func planFrontend(p *plan.Plan, id decort.ID, frontend decort.Frontend) {
	p.Add(plan.Do(i18n.M("Create the frontend %s", frontend.Name), decort.CreateFrontend(id, frontend),
		decort.BalancerHas(id, decort.PartPath{Frontend: frontend.Name})).Set("Backend", i18n.Raw(frontend.Backend)))
	for _, binding := range frontend.Bindings {
		p.Add(bindStep(id, frontend.Name, binding))
	}
}

func planFrontendRemoval(p *plan.Plan, id decort.ID, frontend decort.Frontend) {
	for _, binding := range frontend.Bindings {
		p.Add(unbindStep(id, frontend.Name, binding))
	}
	p.Add(plan.Do(i18n.M("Delete the frontend %s", frontend.Name), decort.DeleteFrontend(id, frontend.Name),
		decort.BalancerLacks(id, decort.PartPath{Frontend: frontend.Name})).With(plan.Removal))
}

func backendChoiceField(f *resource.Form, into *string, b decort.Balancer) *form.Input[string] {
	return form.OneOf(f.Form, into, "backend", "Backend", form.Existing(partNames(b.Backends)...)...)
}

func warnIfNoServers(p *plan.Plan, b decort.Balancer, name string) {
	if backend, _ := decort.PartNamed(b.Backends, name); len(backend.Servers) == 0 {
		p.Warn("The backend %s has no server yet, so connections will fail.", name)
	}
}

var publishPort = resource.Action[decort.Balancer, decort.Frontend]{
	Slug: "publish", Title: "Publish a port", Place: display.Primary,
	Blocked: func(b decort.Balancer) i18n.Key {
		return cmp.Or(whenBalancerBusy(b), state.OnlyIf(len(b.Backends) > 0, "Add a backend first."))
	},
	Form: func(f *resource.Form, b decort.Balancer, frontend *decort.Frontend) {
		var binding decort.Endpoint
		socketFields(f, &binding, b, decort.Endpoint{})
		backend := backendChoiceField(f, &frontend.Backend, b)
		if len(b.Backends) == 1 {
			backend.Suggest(b.Backends[0].Name)
		}
		portNameField(f, &frontend.Name, binding.Port, b.Frontends)
		binding.Name = portName(binding.Port)
		frontend.Bindings = []decort.Endpoint{binding}
	},
	Plan: func(p *plan.Plan, b decort.Balancer, frontend decort.Frontend) error {
		planFrontend(p, b.ID, frontend)
		warnIfNoServers(p, b, frontend.Backend)
		return nil
	},
}

type repointInput struct {
	frontend decort.Frontend
	backend  string
}

// repointFrontend makes the frontend anew, as it has no update.
var repointFrontend = resource.Action[decort.Balancer, repointInput]{
	Slug: "switch-backend", Title: "Switch to another backend", Place: display.InPanel, Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, in *repointInput) {
		if partField(f, &in.frontend, "frontend", "Frontend", b.Frontends) {
			backendChoiceField(f, &in.backend, b).Default(in.frontend.Backend)
		}
	},
	Plan: func(p *plan.Plan, b decort.Balancer, in repointInput) error {
		if in.backend == in.frontend.Backend {
			return nil
		}
		p.Warn("The platform cannot edit a frontend, so it is deleted and made again. If a step fails, its ports stay closed until you retry the job.")
		warnIfNoServers(p, b, in.backend)
		planFrontendRemoval(p, b.ID, in.frontend)
		in.frontend.Backend = in.backend
		planFrontend(p, b.ID, in.frontend)
		return nil
	},
}

var deleteFrontend = resource.Action[decort.Balancer, decort.Frontend]{
	Slug: "delete-frontend", Title: "Delete frontend", Place: display.InPanel, Danger: true, Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, frontend *decort.Frontend) {
		partField(f, frontend, "frontend", "Frontend", b.Frontends)
	},
	Plan: func(p *plan.Plan, b decort.Balancer, frontend decort.Frontend) error {
		planFrontendRemoval(p, b.ID, frontend)
		return nil
	},
}

type bindingInput struct {
	frontend decort.Frontend
	was, to  decort.Endpoint
}

func (in *bindingInput) choose(f *resource.Form, b decort.Balancer) bool {
	return partField(f, &in.frontend, "frontend", "Frontend", b.Frontends) &&
		partField(f, &in.was, "binding", "Binding", in.frontend.Bindings)
}

var addBinding = resource.Action[decort.Balancer, bindingInput]{
	Slug: "add-binding", Title: "Add a binding", Place: display.InPanel, Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, in *bindingInput) {
		if partField(f, &in.frontend, "frontend", "Frontend", b.Frontends) {
			socketFields(f, &in.to, b, decort.Endpoint{})
			portNameField(f, &in.to.Name, in.to.Port, in.frontend.Bindings)
		}
	},
	Plan: func(p *plan.Plan, b decort.Balancer, in bindingInput) error {
		p.Add(bindStep(b.ID, in.frontend.Name, in.to))
		return nil
	},
}

var editBinding = resource.Action[decort.Balancer, bindingInput]{
	Slug: "edit-binding", Title: "Edit binding", Place: display.InPanel, Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, in *bindingInput) {
		if in.choose(f, b) {
			in.to.Name = in.was.Name
			socketFields(f, &in.to, b, in.was)
		}
	},
	Plan: func(p *plan.Plan, b decort.Balancer, in bindingInput) error {
		addIfChanged(p, plan.Do(i18n.M("Move the binding %s", in.to.Name),
			decort.UpdateBinding(b.ID, in.frontend.Name, in.to),
			decort.BindingIs(b.ID, decort.PartIn[decort.Endpoint]{Parent: in.frontend.Name, Part: in.to})).
			With(plan.Downtime).Change("Address", i18n.Raw(in.was.Socket()), i18n.Raw(in.to.Socket())))
		return nil
	},
}

var deleteBinding = resource.Action[decort.Balancer, bindingInput]{
	Slug: "delete-binding", Title: "Delete binding", Place: display.InPanel, Danger: true, Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, in *bindingInput) { in.choose(f, b) },
	Plan: func(p *plan.Plan, b decort.Balancer, in bindingInput) error {
		p.Add(unbindStep(b.ID, in.frontend.Name, in.was))
		return nil
	},
}
