package balancer

import (
	"context"
	"net/url"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// maxMatchedVMs bounds the one call that finds the VMs behind servers.
// In a larger group, some servers show only their address.
const maxMatchedVMs = 500

var balancerTreePanel = resource.Panel[decort.Balancer]{Title: "Frontends and backends",
	Actions: []string{addBackend.Slug},
	Load: func(ctx context.Context, c *decort.Client, b decort.Balancer) (display.Content, error) {
		content := display.Content{
			Tree: &display.Tree{Empty: "It balances nothing yet. Add a backend with its servers, then publish a port."},
		}
		machines, err := vmsByAddress(ctx, c, b)
		if err != nil {
			content.Note = i18n.M("The VMs could not be read, so servers show only their addresses.")
		}
		for _, backend := range b.Backends {
			branch := display.Branch{Node: backendNode(backend, machines),
				NoSource:  "No frontend leads here, so it gets no traffic.",
				AddSource: display.PartOffers(url.Values{"backend": {backend.Name}}, publishPort.Slug)}
			for _, frontend := range b.FrontendsOf(backend.Name) {
				branch.Sources = append(branch.Sources, frontendNode(frontend))
			}
			content.Tree.Branches = append(content.Tree.Branches, branch)
		}
		content.Tree.Branches = append(content.Tree.Branches, strandedFrontends(b)...)
		return content, nil
	}}

// strandedFrontends keeps in view, and editable, the frontends whose backend has gone.
func strandedFrontends(b decort.Balancer) []display.Branch {
	var branches []display.Branch
	for _, frontend := range b.Frontends {
		if _, found := decort.PartNamed(b.Backends, frontend.Backend); !found {
			node := frontendNode(frontend)
			node.Details = []display.Value{{Text: i18n.M("Its backend %s is missing", frontend.Backend),
				Tone: display.Bad}}
			branches = append(branches, display.Branch{Sources: []display.Node{node}})
		}
	}
	return branches
}

func vmsByAddress(ctx context.Context, c *decort.Client, b decort.Balancer) (map[string]decort.VM, error) {
	if serverCount(b) == 0 {
		return nil, nil
	}
	page, err := c.VMs(ctx, decort.Query{GroupID: b.GroupID, Size: maxMatchedVMs})
	machines := map[string]decort.VM{}
	for _, vm := range page.Items {
		for _, address := range addressesBehind(b, vm) {
			machines[address] = vm
		}
	}
	return machines, err
}

// addressesBehind are those of a VM in the balancer's networks, the private
// ones first. Other private networks may reuse them.
func addressesBehind(b decort.Balancer, vm decort.VM) []string {
	var private, external []string
	for _, nic := range vm.NICs {
		switch {
		case nic.IP == "":
		case nic.NetType == decort.NetVins && nic.NetID == b.VinsID:
			private = append(private, nic.IP)
		case nic.NetType == decort.NetExtnet && nic.NetID == b.ExtnetID:
			external = append(external, nic.IP)
		}
	}
	return slices.Concat(private, external)
}

func frontendNode(frontend decort.Frontend) display.Node {
	fill := url.Values{"frontend": {frontend.Name}}
	node := display.Node{Label: "Frontend", Icon: "globe", Empty: "It listens on nothing yet.",
		AddLeaf: display.PartOffers(fill, addBinding.Slug),
		Leaf: display.Leaf{Name: frontend.Name,
			Menu: display.PartOffers(fill, repointFrontend.Slug, deleteFrontend.Slug)}}
	for _, binding := range frontend.Bindings {
		node.Leaves = append(node.Leaves,
			display.Leaf{Name: binding.Name, Details: []display.Value{display.Mono(binding.Socket())},
				Menu: display.PartOffers(url.Values{"frontend": {frontend.Name}, "binding": {binding.Name}},
					editBinding.Slug, deleteBinding.Slug)})
	}
	return node
}

func backendNode(backend decort.Backend, machines map[string]decort.VM) display.Node {
	fill := url.Values{"backend": {backend.Name}}
	node := display.Node{Label: "Backend", Icon: "split", Empty: "It has no server yet.",
		AddLeaf: display.PartOffers(fill, addServers.Slug),
		Leaf: display.Leaf{Name: backend.Name,
			Details: []display.Value{{Text: algorithmLabel(backend.Algorithm), Tone: display.Idle}},
			Menu:    display.PartOffers(fill, editBackend.Slug, removeServers.Slug, deleteBackend.Slug)}}
	if slices.ContainsFunc(backend.Servers, checked) {
		node.Note = healthCheckWords(defaultsOf(backend))
	}
	for _, server := range backend.Servers {
		node.Leaves = append(node.Leaves, display.Leaf{Name: server.Name, Note: ownHealthCheck(backend, server),
			Details: []display.Value{display.Mono(server.Socket()), serverLoad(backend, server),
				serverVM(machines[server.Address])},
			Menu: slices.Concat(
				display.PartOffers(url.Values{"backend": {backend.Name}, "server": {server.Name}}, editServer.Slug),
				display.PartOffers(url.Values{"backend": {backend.Name}, "servers": {server.Name}},
					removeServers.Slug))})
	}
	return node
}

func checked(server decort.Server) bool { return server.Check != decort.HealthUnchecked }

func healthCheckWords(s decort.ServerSettings) i18n.Message {
	interval := i18n.M("%s ms", s.Interval)
	if s.Interval%1000 == 0 {
		interval = i18n.M("%s s", s.Interval/1000)
	}
	return i18n.M("Health check every %s: down after %s failed, up after %s good", interval, s.Fall, s.Rise)
}

// ownHealthCheck is zero for a server that is checked as its backend says.
func ownHealthCheck(backend decort.Backend, server decort.Server) i18n.Message {
	if !checked(server) {
		return i18n.M("Not checked")
	}
	own := healthCheckWords(backend.SettingsOf(server))
	if own.Error() == healthCheckWords(defaultsOf(backend)).Error() {
		return i18n.Message{}
	}
	return own
}

func serverLoad(backend decort.Backend, server decort.Server) display.Value {
	if weight := backend.SettingsOf(server).Weight; weight != 0 {
		return display.Say("weight %s", weight)
	}
	return display.Badge(display.Caution, "Drained")
}

// serverVM shows the VM's power, as the platform does not tell a server's health.
func serverVM(vm decort.VM) display.Value {
	if vm.ID == 0 {
		return display.Value{}
	}
	link := display.Link(kinds.VM, vm.ID, vm.Name)
	link.Text = i18n.M("VM %s", vm.Name)
	return display.Join(link, state.PowerBadge(vm.Status, vm.TechStatus))
}
