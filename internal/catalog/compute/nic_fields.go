package compute

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const maxMTU = 9216 // the platform's limit

// whenHugePagesMissing says why a VM with this setting cannot have an interface of this type, or "".
func whenHugePagesMissing(netType decort.NetType, hugePages bool) i18n.Key {
	return state.OnlyIf(netType != decort.NetDPDK || hugePages, "A DPDK interface needs huge pages.")
}

// nicFields asks for a new interface.
// Each type has its own field for the network, so that an ID chosen for one is never
// read as another's.
func nicFields(f *resource.Form, nic *network.NICInput, owner decort.Owner, gid decort.ID) {
	types := []decort.NetType{decort.NetVins, decort.NetExtnet}
	if f.Has(decort.V42) {
		types = append(types, decort.NetVFNIC, decort.NetDPDK)
	}
	network.TypeField(f, &nic.NetType, types...)
	switch nic.NetType {
	case decort.NetVFNIC:
		nic.NetID = typedID(f, "vf_pool", "Pool ID")
		nic.NetworkName = "VFNIC #" + nic.NetID.String()
	case decort.NetDPDK:
		nic.NetID = typedID(f, "dpdk", "Network ID")
		nic.NetworkName = "DPDK #" + nic.NetID.String()
		mtuField(f, &nic.MTU).Optional().Hint("Empty leaves it to the platform.")
	default:
		network.AddressedFields(f, nic, kinds.VinsFor(owner, gid), kinds.ExtnetsFor(owner.AccountID, gid))
	}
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

// nicField chooses, by its MAC, one of the VM's interfaces of those types, or of any.
func nicField(f *resource.Form, into *decort.NIC, vm decort.VM, types ...decort.NetType) {
	var choices []form.Choice[decort.NIC]
	for _, nic := range vm.NICs {
		choice := form.Choice[decort.NIC]{Value: nic, Key: nic.MAC, Label: NICLabel(nic)}
		if len(types) > 0 && !slices.Contains(types, nic.NetType) {
			choice.Refusal = i18n.M("This cannot be done to an interface of that type.")
		}
		choices = append(choices, choice)
	}
	form.OneOf(f.Form, into, "nic", "Network interface", choices...)
}

// NICLabel words an interface.
func NICLabel(nic decort.NIC) i18n.Message {
	return i18n.M("%s (%s)", cmp.Or(nic.IP, string(nic.NetType)+" #"+nic.NetID.String()), nic.MAC)
}
