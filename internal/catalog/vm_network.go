package catalog

import (
	"context"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
)

var (
	vmNetworkPanels  = []resource.Panel[decort.VM]{vmNICsPanel}
	vmDeviceTabs     []resource.Tab[decort.VM]
	vmNetworkActions []resource.Operation[decort.VM]
)

func vmAddresses(vm decort.VM) resource.Value {
	return resource.Each(vm.NICs, func(nic decort.NIC) resource.Value { return resource.Mono(nic.IP) })
}

var vmNICsPanel = resource.Panel[decort.VM]{Title: "Network interfaces",
	Load: func(ctx context.Context, c *decort.Client, vm decort.VM) (resource.Content, error) {
		networks := make([]resource.Value, len(vm.NICs))
		var naming sync.WaitGroup
		for i, nic := range vm.NICs {
			naming.Go(func() { networks[i] = networkLink(ctx, c, nic.NetType, nic.NetID) })
		}
		naming.Wait()
		table := resource.NewTable("It has no network interface.", "Network", "Type", "Address", "MAC")
		for i, nic := range vm.NICs {
			table.Add(networks[i], resource.Text(nic.NetType), resource.Mono(nic.IP), resource.Mono(nic.MAC))
		}
		return resource.Content{Table: table}, nil
	}}

func networkLink(ctx context.Context, c *decort.Client, netType decort.NetType, id decort.ID) resource.Value {
	switch netType {
	case decort.NetVins:
		return named(ctx, c, vinsKind, (*decort.Client).Vins, id)
	case decort.NetExtnet:
		return named(ctx, c, extnetKind, (*decort.Client).Extnet, id)
	}
	return resource.Text("#" + id.String())
}

type nicInput struct {
	decort.NewNIC
	networkName string
}

func nicFields(f *resource.Form, nic *nicInput, owner decort.Owner) {
	form.OneOf(f.Form, &nic.NetType, "type", "Type",
		form.Named(decort.NetVins, "Private network"), form.Named(decort.NetExtnet, "External network")).Default(decort.NetVins)
	var cidr string
	// Each type has its own field, so that an ID chosen for one is never read as the other's (VM-17).
	if nic.NetType == decort.NetExtnet {
		var network decort.Extnet
		resource.Pick(f, &network, "extnet", "Network", extnetSource, extnetsFor(owner.AccountID))
		nic.NetID, nic.networkName, cidr = network.ID, network.Name, network.CIDR
	} else {
		var network decort.Vins
		resource.Pick(f, &network, "vins", "Network", vinsSource, vinsFor(owner))
		nic.NetID, nic.networkName, cidr = network.ID, network.Name, network.Network
	}
	f.IP(&nic.IP, "ip", "Address").Optional().Check(form.Inside(cidr))
}
