package balancer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const maxPickedVMs = 50

// A wantedServer is one that a form asks for. Its Name is set only if one was typed.
type wantedServer struct {
	decort.Endpoint
	vmName string
	// field is the one to blame for it.
	field string
}

// parseServer reads "address", "address:port" or "name=address:port".
func parseServer(text string) (server decort.Endpoint, err error) {
	if name, rest, named := strings.Cut(text, "="); named {
		server.Name, text = name, rest
	}
	address, port, hasPort := strings.Cut(text, ":")
	if hasPort {
		if server.Port, err = form.ParseInt(port); err != nil || server.Port < 1 || server.Port > 65535 {
			return server, i18n.M("Use a port from 1 to 65535.")
		}
	}
	server.Address, err = form.ParseIP(address)
	return server, err
}

// wantedServerFields takes servers as VMs and as addresses, with one port for those that name none.
func wantedServerFields(f *resource.Form, b decort.Balancer, backend decort.Backend) []wantedServer {
	// A private network may be shared by the groups of an account.
	scope := resource.Scope[decort.VM]{Query: decort.Query{AccountID: balancerOwner(f, b).AccountID},
		Keep: func(vm decort.VM) bool { return state.Usable(vm) && len(addressesBehind(b, vm)) > 0 }}
	var wanted []wantedServer
	form.Rows(f.Form, &wanted, "vms", "VMs in the balancer's networks", 1, maxPickedVMs, func(server *wantedServer) {
		var vm decort.VM
		picked := resource.Pick(f, &vm, "vm", "Virtual machine", kinds.VMSource, scope).Optional()
		if picked.OK() && scope.Keep(vm) { // a sample is in no network
			server.Address, server.vmName, server.field = addressesBehind(b, vm)[0], vm.Name, picked.Field.Name
		}
	})
	if len(wanted) == 0 { // the first row is only an invitation, and may be removed
		f.Field("vms").Error = i18n.Message{}
	}
	f.Field("vms").Type.Min = nil
	wanted = slices.DeleteFunc(wanted, func(server wantedServer) bool { return server.Address == "" })

	var typed []decort.Endpoint
	form.List(f.Form, &typed, "addresses", "Other addresses", parseServer, decort.Endpoint.Socket).Optional().
		Hint("Such as 10.0.0.5, 10.0.0.6:8080 or app=10.0.0.7:8080.")
	for _, endpoint := range typed {
		wanted = append(wanted, wantedServer{Endpoint: endpoint, field: "addresses"})
	}

	var port int
	portField := f.Port(&port, "port", "Port on the servers")
	if len(backend.Servers) > 0 {
		portField.Suggest(backend.Servers[len(backend.Servers)-1].Port)
	}
	if !slices.ContainsFunc(wanted, func(server wantedServer) bool { return server.Port == 0 }) {
		portField.Optional()
	}
	for i := range wanted {
		wanted[i].Port = cmp.Or(wanted[i].Port, port)
	}
	return wanted
}

// planNewServers names each server and adds it, with the check and the settings of like.
func planNewServers(
	p *plan.Plan, id decort.ID, backend decort.Backend, wanted []wantedServer, like decort.Server,
) error {
	members := slices.Clone(backend.Servers)
	for _, w := range wanted {
		server := like
		server.Endpoint = w.Endpoint
		if server.Name == "" {
			byAddress := strings.ReplaceAll(w.Address, ".", "-")
			stem := cmp.Or(w.vmName, byAddress)
			server.Name = freePartName(members, stem, fmt.Sprint(stem, "-", w.Port), fmt.Sprint(byAddress, "-", w.Port))
		}
		if err := cmp.Or(checkSocketUnused(members, server), checkPartName(server.Name, members)); err != nil {
			return form.Invalid(w.field, "%s: %s", cmp.Or(w.Name, w.vmName, w.Address), err)
		}
		members = append(members, server)
		p.Add(withServerChanges(relation.AddServerStep(id, backend.Name, server),
			decort.Server{Settings: defaultsOf(backend)}, server))
	}
	return nil
}

func checkSocketUnused(others []decort.Server, server decort.Server) error {
	if i := slices.IndexFunc(others, func(other decort.Server) bool {
		return other.Socket() == server.Socket()
	}); i >= 0 {
		return i18n.M("The backend has %s already, as the server %s.", server.Socket(), others[i].Name)
	}
	return nil
}

func withServerChanges(step plan.Step, was, to decort.Server) plan.Step {
	step = step.Change("Check health", i18n.YesNo(was.Check != decort.HealthUnchecked),
		i18n.YesNo(to.Check != decort.HealthUnchecked))
	return withSettingChanges(step, was.Settings, to.Settings)
}

func serverChoiceField(
	f *resource.Form, into *[]string, name string, label i18n.Key, backend decort.Backend,
) *form.Input[[]string] {
	choices := make([]form.Choice[string], len(backend.Servers))
	for i, server := range backend.Servers {
		choices[i] = form.Choice[string]{Value: server.Name, Key: server.Name,
			Label: i18n.M("%s (%s)", server.Name, server.Socket())}
	}
	return form.SomeOf(f.Form, into, name, label, choices...)
}

type serversInput struct {
	backend decort.Backend
	wanted  []wantedServer
	like    decort.Server
	remove  []string
}

// planServers adds before it takes out, so that a backend is never left empty on the way, nor by a failure.
func planServers(p *plan.Plan, b decort.Balancer, in serversInput) error {
	if err := planNewServers(p, b.ID, in.backend, in.wanted, in.like); err != nil {
		return err
	}
	for _, server := range in.backend.Servers {
		if slices.Contains(in.remove, server.Name) {
			p.Add(relation.RemoveServerStep(b.ID, in.backend.Name, server))
		}
	}
	if len(in.wanted) == 0 && len(in.remove) == len(in.backend.Servers) && len(b.FrontendsOf(in.backend.Name)) > 0 {
		p.Warn("No server will be left in %s, so connections to its frontends will fail.", in.backend.Name)
	}
	return nil
}

var addServers = resource.Action[decort.Balancer, serversInput]{
	Slug: "add-servers", Title: "Add servers", Place: display.InPanel, Blocked: whenBalancerBusy, Plan: planServers,
	Form: func(f *resource.Form, b decort.Balancer, in *serversInput) {
		if !partField(f, &in.backend, "backend", "Backend", b.Backends) {
			return
		}
		in.wanted = wantedServerFields(f, b, in.backend)
		if len(in.backend.Servers) > 0 {
			serverChoiceField(f, &in.remove, "remove", "Then take these out", in.backend).Optional()
		}
		f.Folded("Checks and limits")
		defaults := defaultsOf(in.backend)
		healthCheckField(f, &in.like.Check, decort.HealthChecked)
		settingFields(f, serverSettings(&in.like.Settings), serverSettings(&defaults))
	},
}

var removeServers = resource.Action[decort.Balancer, serversInput]{
	Slug: "remove-servers", Title: "Take servers out", Place: display.InPanel, Danger: true, Blocked: whenBalancerBusy,
	Plan: planServers,
	Form: func(f *resource.Form, b decort.Balancer, in *serversInput) {
		if partField(f, &in.backend, "backend", "Backend", b.Backends) {
			serverChoiceField(f, &in.remove, "servers", "Servers", in.backend)
		}
	},
}

type editServerInput struct {
	backend decort.Backend
	was, to decort.Server
}

var editServer = resource.Action[decort.Balancer, editServerInput]{
	Slug: "edit-server", Title: "Edit server", Place: display.InPanel, Blocked: whenBalancerBusy,
	Inverse: "edit-server",
	Form: func(f *resource.Form, b decort.Balancer, in *editServerInput) {
		if !partField(f, &in.backend, "backend", "Backend", b.Backends) ||
			!partField(f, &in.was, "server", "Server", in.backend.Servers) {
			return
		}
		in.to.Name, in.was.Settings = in.was.Name, in.backend.SettingsOf(in.was)
		f.IP(&in.to.Address, "address", "Address").Default(in.was.Address)
		f.Port(&in.to.Port, "port", "Port").Default(in.was.Port)
		to, was := serverSettings(&in.to.Settings), serverSettings(&in.was.Settings)
		settingFields(f, to[:1], was[:1])
		f.Folded("Checks and limits")
		healthCheckField(f, &in.to.Check, in.was.Check)
		settingFields(f, to[1:], was[1:])
	},
	Plan: func(p *plan.Plan, b decort.Balancer, in editServerInput) error {
		if err := checkSocketUnused(in.backend.Servers, in.to); err != nil && in.to.Socket() != in.was.Socket() {
			return form.Invalid("address", "%s: %s", in.to.Name, err)
		}
		update := relation.UpdateServerStep(b.ID, in.backend.Name, in.was, in.to)
		addIfChanged(p, withServerChanges(update, in.was, in.to))
		return nil
	},
}
