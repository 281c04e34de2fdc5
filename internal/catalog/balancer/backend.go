package balancer

import (
	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

func algorithmField(f *resource.Form, into *decort.Algorithm, current decort.Algorithm) {
	form.OneOf(f.Form, into, "algorithm", "Algorithm", algorithms...).Default(current)
}

type addBackendInput struct {
	decort.Backend
	servers []wantedServer
}

var addBackend = resource.Action[decort.Balancer, addBackendInput]{
	Slug: "add-backend", Title: "Add a backend", Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, in *addBackendInput) {
		partNameField(f, &in.Name, b.Backends)
		algorithmField(f, &in.Algorithm, decort.RoundRobin)
		f.Section("Servers")
		in.servers = wantedServerFields(f, b, decort.Backend{})
		f.Folded("Defaults for new servers")
		settingFields(f, serverSettings(&in.Defaults), serverSettings(&decort.UsualServerSettings))
	},
	Plan: func(p *plan.Plan, b decort.Balancer, in addBackendInput) error {
		p.Add(createBackendStep(b.ID, in.Backend))
		return planNewServers(p, b.ID, in.Backend, in.servers,
			decort.Server{Check: decort.HealthChecked, Settings: in.Defaults})
	},
}

func createBackendStep(id decort.ID, backend decort.Backend) plan.Step {
	create := plan.Do(i18n.M("Create the backend %s", backend.Name), decort.CreateBackend(id, backend),
		decort.BalancerHas(id, decort.PartPath{Backend: backend.Name})).Set("Algorithm", algorithmLabel(backend.Algorithm))
	return withSettingChanges(create, decort.UsualServerSettings, backend.Defaults)
}

type editBackendInput struct{ was, to decort.Backend }

var editBackend = resource.Action[decort.Balancer, editBackendInput]{
	Slug: "edit-backend", Title: "Edit backend", Place: display.InPanel, Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, in *editBackendInput) {
		if !partField(f, &in.was, "backend", "Backend", b.Backends) {
			return
		}
		in.to.Name, in.was.Defaults = in.was.Name, defaultsOf(in.was)
		algorithmField(f, &in.to.Algorithm, in.was.Algorithm)
		f.Section("Defaults for new servers")
		settingFields(f, serverSettings(&in.to.Defaults), serverSettings(&in.was.Defaults))
	},
	Plan: func(p *plan.Plan, b decort.Balancer, in editBackendInput) error {
		update := plan.Do(i18n.M("Update the backend %s", in.to.Name), decort.UpdateBackend(b.ID, in.to),
			decort.BackendIs(b.ID, in.to)).
			Change("Algorithm", algorithmLabel(in.was.Algorithm), algorithmLabel(in.to.Algorithm))
		addIfChanged(p, withSettingChanges(update, in.was.Defaults, in.to.Defaults))
		if in.was.Defaults != in.to.Defaults && len(in.was.Servers) > 0 {
			p.Warn("Servers that have settings of their own keep them.")
		}
		return nil
	},
}

// deleteBackend removes parts in the reverse of the order in which they are built.
var deleteBackend = resource.Action[decort.Balancer, decort.Backend]{
	Slug: "delete-backend", Title: "Delete backend", Place: display.InPanel, Danger: true, Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, backend *decort.Backend) {
		partField(f, backend, "backend", "Backend", b.Backends)
	},
	Plan: func(p *plan.Plan, b decort.Balancer, backend decort.Backend) error {
		frontends := b.FrontendsOf(backend.Name)
		if len(frontends) > 0 {
			p.Warn("The frontends that lead to it are deleted too, and their ports stop answering.")
		}
		for _, frontend := range frontends {
			planFrontendRemoval(p, b.ID, frontend)
		}
		for _, server := range backend.Servers {
			p.Add(relation.RemoveServerStep(b.ID, backend.Name, server))
		}
		p.Add(plan.Do(i18n.M("Delete the backend %s", backend.Name), decort.DeleteBackend(b.ID, backend.Name),
			decort.BalancerLacks(b.ID, decort.PartPath{Backend: backend.Name})).With(plan.Removal))
		return nil
	},
}
