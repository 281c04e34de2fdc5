package decort

import "slices"

// VMNetwork is the part of a VM that is about what is plugged into it.
type VMNetwork struct {
	NICs  []NIC     `json:"interfaces"`
	VGPUs []VGPURef `json:"vgpus"`
	// Router comes only from a user's get. RouterOf finds it in either mode.
	Router
}

// A Router is a private network with an uplink, through which a VM's ports can be forwarded.
type Router struct {
	RouterID   ID     `json:"natableVinsId,omitempty"`
	RouterName string `json:"natableVinsName,omitempty"`
	RouterIP   string `json:"natableVinsIp,omitempty"`
}

// NetType is the kind of network that a NIC is on.
type NetType string

// The kinds of network. The last two came with API 4.2.
const (
	NetVins   NetType = "VINS"
	NetExtnet NetType = "EXTNET"
	NetVFNIC  NetType = "VFNIC"
	NetDPDK   NetType = "DPDK"
)

// Addressed reports whether the platform gives addresses in such a network.
func (t NetType) Addressed() bool { return t == NetVins || t == NetExtnet }

// A NIC is a VM's network interface.
type NIC struct {
	NetType NetType `json:"netType"`
	NetID   ID      `json:"netId"`
	IP      string  `json:"ipAddress"`
	MAC     string  `json:"mac"`
	MTU     int     `json:"mtu,omitempty"`
	QoS     QoS     `json:"qos"`
	// LinkUp is nil for admins, who are not told.
	LinkUp       *bool `json:"enabled,omitempty"`
	FloatingIPID ID    `json:"flipgroupId,omitempty"`
}

// A NewNIC asks for an interface. With no IP, the platform picks one. An MTU is for DPDK alone.
type NewNIC struct {
	NetType NetType `json:"netType"`
	NetID   ID      `json:"netId"`
	IP      string  `json:"ipAddr,omitempty"`
	MTU     int     `json:"mtu,omitempty"`
}

// nicsParam is left out for nil, which asks for the group's default network.
func nicsParam(nics []NewNIC) Param {
	p := objects("interfaces", nics)
	for _, nic := range nics {
		if nic.NetID.IsPending() {
			p.Embedded = append(p.Embedded, nic.NetID)
		}
	}
	return p.when(nics != nil)
}

// NICsLike returns the VM's interfaces on want's network, with its address and MTU where it has them.
func (vm VM) NICsLike(want NewNIC) []NIC {
	return slices.DeleteFunc(slices.Clone(vm.NICs), func(nic NIC) bool {
		return nic.NetType != want.NetType || nic.NetID != want.NetID || want.IP != "" && nic.IP != want.IP ||
			want.MTU != 0 && nic.MTU != want.MTU
	})
}

// LinkDown reports whether the platform says that the link is down.
func (nic NIC) LinkDown() bool { return nic.LinkUp != nil && !*nic.LinkUp }

// RunsUnlinked reports whether the VM runs with the link of every one of its interfaces down.
func (vm VM) RunsUnlinked() bool {
	linked := slices.ContainsFunc(vm.NICs, func(nic NIC) bool { return !nic.LinkDown() })
	return vm.TechStatus == Started && len(vm.NICs) > 0 && !linked
}

// AttachNIC adds an interface.
func AttachNIC(vm ID, nic NewNIC) Call {
	return onVM("netAttach", vm).reason().
		with(arg("netType", nic.NetType), arg("netId", nic.NetID), opt("ipAddr", nic.IP), opt("mtu", nic.MTU))
}

// DetachNIC names the interface by both its MAC and its address.
func DetachNIC(vm ID, nic NIC) Call {
	return onVM("netDetach", vm).reason().with(arg("mac", nic.MAC), opt("ipAddr", nic.IP))
}

// ChangeIP gives an interface another address in place.
// The call names only the network, so the VM must have no other interface there.
func ChangeIP(vm ID, nic NIC, ip string) Call {
	return onVM("changeIp", vm).with(arg("netType", nic.NetType), arg("netId", nic.NetID), arg("ipAddr", ip))
}

// SetLink plugs an interface's cable in, or pulls it out.
func SetLink(vm ID, nic NIC, up bool) Call {
	state := "off"
	if up {
		state = "on"
	}
	return onVM("changeLinkState", vm).with(arg("interface", nic.MAC), arg("state", state))
}

// NICCount is a least number of interfaces like one. A new interface has no MAC yet to be known by.
type NICCount struct {
	Like  NewNIC
	Count int
}

// Link is whether the interface with a MAC is up.
type Link struct {
	MAC string
	Up  bool
}

// Checks of a VM's interfaces.
var (
	VMHasNICs = check("vm.nics", (*Client).VM, func(vm VM, want NICCount) bool {
		return len(vm.NICsLike(want.Like)) >= want.Count
	})
	VMLacksNIC = check("vm.nonic", (*Client).VM, func(vm VM, mac string) bool {
		return !slices.ContainsFunc(vm.NICs, func(nic NIC) bool { return nic.MAC == mac })
	})
	VMLink = check("vm.link", (*Client).VM, func(vm VM, want Link) bool {
		return slices.ContainsFunc(vm.NICs, func(nic NIC) bool {
			return nic.MAC == want.MAC && nic.LinkUp != nil && *nic.LinkUp == want.Up
		})
	})
)
