package catalog

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const maxMTU = 9216 // VM-18

const needsHugePages i18n.Key = "A DPDK interface needs huge pages."

// A nicInput is a place in a network, as a form asks for it.
type nicInput struct {
	decort.NewNIC
	networkName string
}

// nicFields asks for a new interface. Each type has its own field for the network, so that an ID chosen for one is never read as another's (VM-17).
func nicFields(f *resource.Form, nic *nicInput, owner decort.Owner) {
	types := []decort.NetType{decort.NetVins, decort.NetExtnet}
	if f.Has(decort.V42) {
		types = append(types, decort.NetVFNIC, decort.NetDPDK)
	}
	switch netTypeField(f, &nic.NetType, types...); nic.NetType {
	case decort.NetVFNIC:
		nic.NetID = typedID(f, "vf_pool", "Pool ID")
		nic.networkName = "VFNIC #" + nic.NetID.String()
	case decort.NetDPDK:
		nic.NetID = typedID(f, "dpdk", "Network ID")
		nic.networkName = "DPDK #" + nic.NetID.String()
		mtuField(f, &nic.MTU).Optional().Hint("Empty leaves it to the platform.")
	default:
		addressedFields(f, nic, vinsFor(owner), extnetsFor(owner.AccountID))
	}
}

func netTypeField(f *resource.Form, into *decort.NetType, types ...decort.NetType) {
	choices := make([]form.Choice[decort.NetType], len(types))
	for i, netType := range types {
		choices[i] = form.Named(netType, netTypeNames[netType])
	}
	form.OneOf(f.Form, into, "type", "Type", choices...).Default(types[0])
}

func mtuField(f *resource.Form, into *int) form.Number {
	return f.Int(into, "mtu", "MTU").Range(1, maxMTU)
}

// typedID asks for the ID of something that the API has no list of.
func typedID(f *resource.Form, name string, label i18n.Key) decort.ID {
	var id int
	f.Int(&id, name, label).Min(1).Hint("The platform does not list these. Its administrator can tell you the ID.")
	return decort.ID(id)
}

// addressedFields asks for a network of nic's type, and perhaps an address in it.
func addressedFields(f *resource.Form, nic *nicInput, private resource.Scope[decort.Vins], external resource.Scope[decort.Extnet]) {
	var cidr string
	if nic.NetType == decort.NetExtnet {
		var network decort.Extnet
		resource.Pick(f, &network, "extnet", "Network", extnetSource, external)
		nic.NetID, nic.networkName, cidr = network.ID, network.Name, network.CIDR
	} else {
		var network decort.Vins
		resource.Pick(f, &network, "vins", "Network", vinsSource, private)
		nic.NetID, nic.networkName, cidr = network.ID, network.Name, network.Network
	}
	ip := f.IP(&nic.IP, "ip", "Address").Optional().Hint("Empty means any free address.")
	mustBeFreeAddress(f, ip, nic.NewNIC, cidr)
}

// mustBeFreeAddress faults an address that no host of the network can have, or that something is known to hold.
func mustBeFreeAddress(f *resource.Form, ip *form.Input[string], at decort.NewNIC, cidr string) {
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
	if holder, _ := resource.Peek(f, addressHolder, at); holder != "" {
		ip.Must(func(string) bool { return false }, "%s has this address.", holder)
	}
}

// addressHolder names the VM or floating IP that has an address in a network, if the caller can see one.
func addressHolder(c *decort.Client, ctx context.Context, at decort.NewNIC) (string, error) {
	holders, err := decort.All(ctx, c, (*decort.Client).VMs, decort.Query{IP: at.IP}, func(vm decort.VM) bool { return len(vm.NICsLike(at)) > 0 })
	if len(holders) > 0 {
		return holders[0].Name, nil
	}
	floating, floatingErr := decort.All(ctx, c, (*decort.Client).FloatingIPs, decort.Query{IP: at.IP}, func(f decort.FloatingIP) bool {
		return f.NetType == at.NetType && f.NetID == at.NetID && f.IP == at.IP && !f.Status.Gone()
	})
	if len(floating) > 0 {
		return floating[0].Name, nil
	}
	return "", cmp.Or(err, floatingErr)
}

// nicField chooses, by its MAC, one of the VM's interfaces of those types, or of any.
func nicField(f *resource.Form, into *decort.NIC, vm decort.VM, types ...decort.NetType) {
	var choices []form.Choice[decort.NIC]
	for _, nic := range vm.NICs {
		if len(types) == 0 || slices.Contains(types, nic.NetType) {
			choices = append(choices, form.Choice[decort.NIC]{Value: nic, Key: nic.MAC, Label: nicLabel(nic)})
		}
	}
	form.OneOf(f.Form, into, "nic", "Network interface", choices...)
}

func nicLabel(nic decort.NIC) i18n.Message {
	return i18n.M("%s (%s)", cmp.Or(nic.IP, string(nic.NetType)+" #"+nic.NetID.String()), nic.MAC)
}
