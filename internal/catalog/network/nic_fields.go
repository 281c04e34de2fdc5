package network

import (
	"cmp"
	"context"
	"net/netip"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
)

// A NICInput is a place in a network, as a form asks for it.
type NICInput struct {
	decort.NewNIC
	NetworkName string
}

// TypeField chooses among types of network. The first is the default.
func TypeField(f *resource.Form, into *decort.NetType, types ...decort.NetType) {
	choices := make([]form.Choice[decort.NetType], len(types))
	for i, netType := range types {
		choices[i] = form.Named(netType, show.NetTypeNames[netType])
	}
	form.OneOf(f.Form, into, "type", "Type", choices...).Default(types[0])
}

// AddressedFields asks for a network of nic's type, and perhaps an address in it for the scopes' account.
func AddressedFields(
	f *resource.Form, nic *NICInput, private resource.Scope[decort.Vins], external resource.Scope[decort.Extnet],
) {
	var cidr string
	if nic.NetType == decort.NetExtnet {
		var network decort.Extnet
		resource.Pick(f, &network, "extnet", "Network", kinds.ExtnetSource, external)
		nic.NetID, nic.NetworkName, cidr = network.ID, network.Name, network.CIDR
	} else {
		var network decort.Vins
		resource.Pick(f, &network, "vins", "Network", kinds.VinsSource, private)
		nic.NetID, nic.NetworkName, cidr = network.ID, network.Name, network.Network
	}
	ip := f.IP(&nic.IP, "ip", "Address").Optional().Hint("Empty means any free address.")
	MustBeFreeAddress(f, ip, nic.NewNIC, cidr, external.Query.AccountID)
}

// MustBeFreeAddress faults an address that no host of the network can have, or that something is known to hold.
// It offers those that are kept for the account.
func MustBeFreeAddress(f *resource.Form, ip *form.Input[string], at decort.NewNIC, cidr string, account decort.ID) {
	if at.NetType == decort.NetExtnet {
		offerKept(f, ip.Field, decort.Holding{ExtnetID: at.NetID, AccountID: account})
	}
	ip.Check(form.Inside(cidr))
	if network, err := netip.ParsePrefix(cidr); err == nil {
		ip.Must(func(text string) bool {
			address := netip.MustParseAddr(text) // the field has parsed it
			return network.Contains(address.Prev()) && network.Contains(address.Next())
		}, "The first and the last address of a network are not for hosts.")
	}
	if !ip.OK() || at.NetID == 0 {
		return
	}
	resource.Prefetch(f, readTaken, at)
	if holder, _ := resource.LoadIfAllowed(f, addressHolder, at); holder != "" {
		ip.Must(func(string) bool { return false }, "%s has this address.", holder)
		return
	}
	taken, _ := resource.LoadIfAllowed(f, readTaken, at)
	if why := taken.whyNotFree(at.IP, account); why != "" {
		ip.Must(func(string) bool { return false }, why, at.IP)
	}
}

// addressHolder names the VM or floating IP that has an address in a network, if the caller can see one.
func addressHolder(c *decort.Client, ctx context.Context, at decort.NewNIC) (string, error) {
	var floating []decort.FloatingIP
	var reading errgroup.Group
	reading.Go(func() (err error) {
		floating, err = decort.All(ctx, c, (*decort.Client).FloatingIPs, decort.Query{IP: at.IP},
			func(f decort.FloatingIP) bool {
				return f.NetType == at.NetType && f.NetID == at.NetID && f.IP == at.IP && !f.Status.Gone()
			})
		return err
	})
	holders, err := decort.All(ctx, c, (*decort.Client).VMs, decort.Query{IP: at.IP}, func(vm decort.VM) bool {
		return len(vm.NICsLike(at)) > 0
	})
	floatingErr := reading.Wait()
	if len(holders) > 0 {
		return holders[0].Name, nil
	}
	if len(floating) > 0 {
		return floating[0].Name, nil
	}
	return "", cmp.Or(err, floatingErr)
}
