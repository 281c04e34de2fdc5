package relation

import (
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/plan"
)

// A description is what one record says of itself.
type description struct {
	Thing
	// power is empty for a kind that has none.
	power decort.TechStatus
	uses  []Use
	// heldBy is the VM that has a device, which the VM's own record does not tell.
	heldBy decort.ID
}

// describe is the one place that says what each kind uses. The kind is empty for a record that has no relations.
func describe(record decort.Record) description {
	d := description{Thing: Thing{Object: record.Identity(), Record: record}}
	switch r := record.(type) {
	case decort.VM:
		d.vm(r)
	case decort.Disk:
		d.Kind = kinds.Disk
		d.use(RestsOn, kinds.SEP, r.SepID)
	case decort.Vins:
		d.network(decort.RoutedVins{Vins: r})
	case decort.RoutedVins:
		d.network(r)
	case decort.Balancer:
		d.balancer(r)
	case decort.FloatingIP:
		d.Kind = kinds.FloatingIP
		d.join(Address{r.NetType, r.NetID, r.IP})
		for _, member := range r.Members() {
			d.uses = append(d.uses, Use{Way: Shares, Used: Named(kinds.VM, member.ID, member.Name),
				Address: Address{NetType: r.NetType, NetID: r.NetID}})
		}
	case decort.Cluster:
		d.cluster(r)
	case decort.Service:
		d.Kind, d.power = kinds.Service, r.TechStatus
		for _, vm := range r.VMs {
			d.own(kinds.VM, vm.Object)
		}
	case decort.Group:
		d.group(r)
	case decort.Image:
		d.Kind = kinds.Image
		d.use(MadeFrom, kinds.Image, r.TargetID)
		d.use(RestsOn, kinds.SEP, r.SEPID)
		d.use(LiesIn, kinds.Account, r.AccountID)
	case decort.ClusterTemplate:
		d.Kind = kinds.ClusterTemplate
		d.use(MadeFrom, kinds.Image, slices.Compact([]decort.ID{r.MasterImageID, r.WorkerImageID})...)
	default:
		d.plain(record)
	}
	if owned, ok := record.(kinds.Owned); ok {
		d.use(LiesIn, kinds.Group, owned.OwnedBy().GroupID)
		d.use(LiesIn, kinds.Account, owned.OwnedBy().AccountID)
	}
	for i := range d.uses {
		d.uses[i].User = d.Thing
	}
	if d.heldBy > 0 {
		d.uses = append(d.uses, Use{Way: Holds, User: Named(kinds.VM, d.heldBy, ""), Used: d.Thing})
	}
	return d
}

// plain has the kinds that are only used. A node goes by its stack, and a grid by its GID, as others' records do.
func (d *description) plain(record decort.Record) {
	switch r := record.(type) {
	case decort.Account:
		d.Kind = kinds.Account
	case decort.Extnet:
		d.Kind = kinds.Extnet
	case decort.SEP:
		d.Kind = kinds.SEP
	case decort.PCIDevice:
		d.Kind, d.heldBy = kinds.PCIDevice, r.VMID
	case decort.VGPU:
		d.Kind, d.heldBy = kinds.VGPU, r.VMID
	case decort.Stack:
		d.Kind = kinds.Stack
	case decort.Node:
		d.Kind, d.ID = kinds.Stack, r.StackID
	case decort.Grid:
		d.Kind, d.ID = kinds.Grid, r.GID
	}
}

func (d *description) vm(vm decort.VM) {
	d.Kind, d.power = kinds.VM, vm.TechStatus
	for _, nic := range vm.NICs {
		d.join(AddressOf(nic))
	}
	for _, disk := range vm.Disks {
		d.uses = append(d.uses, Use{Way: Holds, Used: Named(kinds.Disk, disk.ID, disk.Name)})
	}
	d.use(MadeFrom, kinds.Image, vm.ImageID, vm.VirtualImageID)
	if vm.CDImageID != nil {
		d.use(Holds, kinds.Image, *vm.CDImageID)
	}
	d.use(RestsOn, kinds.Stack, vm.StackID)
}

func (d *description) network(n decort.RoutedVins) {
	d.Kind = kinds.Vins
	if n.ExternalIP != "" {
		d.join(Address{decort.NetExtnet, n.ExtnetID, n.ExternalIP})
	}
	for _, rule := range n.Rules {
		d.uses = append(d.uses, Use{Way: Forwards, Rule: &rule, Address: Address{decort.NetVins, n.ID, rule.LocalIP}})
	}
	for _, route := range n.Routes {
		d.uses = append(d.uses,
			Use{Way: Routes, Route: &route.Route, Address: Address{decort.NetVins, n.ID, route.Gateway}})
	}
}

func (d *description) balancer(b decort.Balancer) {
	d.Kind, d.power = kinds.Balancer, b.TechStatus
	for _, ip := range distinct(b.FrontAddress(), b.Primary.FrontIP, b.Secondary.FrontIP) {
		d.join(Address{decort.NetExtnet, b.ExtnetID, ip})
	}
	for _, ip := range distinct(b.BackAddress(), b.Primary.BackIP, b.Secondary.BackIP) {
		d.join(Address{decort.NetVins, b.VinsID, ip})
	}
	for _, backend := range b.Backends {
		for _, server := range backend.Servers {
			server.Settings = backend.SettingsOf(server)
			d.uses = append(d.uses, Use{Way: Serves, Server: &plan.BackendServer{Server: server, Backend: backend.Name},
				Address: Address{decort.NetVins, b.VinsID, server.Address}})
		}
	}
}

func (d *description) cluster(k decort.Cluster) {
	d.Kind, d.power = kinds.Cluster, k.TechStatus
	if k.VinsID > 0 {
		d.join(Address{NetType: decort.NetVins, NetID: k.VinsID})
	} else if k.ExtnetID > 0 {
		d.join(Address{NetType: decort.NetExtnet, NetID: k.ExtnetID})
	}
	for _, node := range k.Nodes() {
		d.own(kinds.VM, node.Object)
	}
	d.use(Owns, kinds.Balancer, k.BalancerID)
	d.use(Owns, kinds.Service, k.ServiceID)
	d.use(MadeFrom, kinds.ClusterTemplate, k.TemplateID)
}

func (d *description) group(g decort.Group) {
	d.Kind = kinds.Group
	switch g.DefaultNetType {
	case decort.DefNetPrivate:
		d.use(DefaultsTo, kinds.Vins, g.DefaultNetID)
	case decort.DefNetPublic:
		d.use(DefaultsTo, kinds.Extnet, g.DefaultNetID)
	}
	d.use(RestsOn, kinds.Grid, g.GID)
}

func (d *description) use(way Way, kind string, ids ...decort.ID) {
	for _, id := range ids {
		if id > 0 {
			d.uses = append(d.uses, Use{Way: way, Used: Named(kind, id, "")})
		}
	}
}

func (d *description) own(kind string, part decort.Object) {
	d.uses = append(d.uses, Use{Way: Owns, Used: Thing{Kind: kind, Object: part}})
}

// networkKinds lacks the types of network that have no page.
var networkKinds = map[decort.NetType]string{decort.NetVins: kinds.Vins, decort.NetExtnet: kinds.Extnet}

func (d *description) join(at Address) {
	d.uses = append(d.uses, Use{Way: Joins, Used: Named(networkKinds[at.NetType], at.NetID, ""), Address: at})
}

func (d description) addresses() (all []Address) {
	for _, use := range d.uses {
		if use.Way == Joins {
			all = append(all, use.Address)
		}
	}
	return all
}

// distinct drops empty addresses, and repeats.
func distinct(ips ...string) (kept []string) {
	for _, ip := range ips {
		if ip != "" && !slices.Contains(kept, ip) {
			kept = append(kept, ip)
		}
	}
	return kept
}

// Of is a record as a Thing. Its Kind is empty for a kind that has no relations.
func Of(record decort.Record) Thing { return describe(record).Thing }

// AddressesOf lists where a record is in networks.
func AddressesOf(record decort.Record) []Address { return describe(record).addresses() }
