package sim

import "fmt"

// pluggedWire is what every reply says of a VM's interfaces and devices.
type pluggedWire struct {
	Interfaces []nicWire `json:"interfaces"`
	VGPUs      emptyList `json:"vgpus"`
}

func (c *call) pluggedWire(vm *VM) pluggedWire {
	w := pluggedWire{Interfaces: []nicWire{}}
	for i, nic := range vm.NICs {
		w.Interfaces = append(w.Interfaces, c.nicWire(vm, nic, i))
	}
	return w
}

type nicWire struct {
	*nic42Wire
	ConnID      int       `json:"connId"`
	ConnType    string    `json:"connType"`
	DefGW       string    `json:"defGw"`
	Enabled     bool      `json:"enabled,omitempty"` // cloudbroker does not tell
	FlipgroupID int       `json:"flipgroupId"`
	GUID        string    `json:"guid"`
	IPAddress   string    `json:"ipAddress"`
	ListenSSH   bool      `json:"listenSsh"`
	MAC         string    `json:"mac"`
	Name        string    `json:"name"`
	NetID       int       `json:"netId"`
	NetMask     int       `json:"netMask"`
	NetType     string    `json:"netType"`
	PCISlot     int       `json:"pciSlot"`
	QoS         qosWire   `json:"qos"`
	Target      string    `json:"target"`
	Type        string    `json:"type"`
	VNFs        emptyList `json:"vnfs"`
}

type nic42Wire struct {
	MTU int `json:"mtu"`
}

func (c *call) nicWire(vm *VM, nic *NIC, index int) nicWire {
	n := nic.Network
	w := nicWire{
		nic42Wire: since42(c, nic42Wire{MTU: 1500}), ConnID: n.segment(), ConnType: "VXLAN", DefGW: n.gateway().String(),
		Enabled: !c.broker, IPAddress: nic.address(), MAC: nic.MAC, Name: fmt.Sprintf("eth%d", index),
		NetID: n.ID, NetMask: n.Prefix.Bits(), NetType: n.Type, PCISlot: firstNICSlot + index,
		Target: fmt.Sprintf("vm-%x-%d", vm.ID, index), Type: "bridge",
	}
	if nic.public() {
		w.ConnType = "VLAN"
	}
	return w
}

// natableWire describes the first ViNS with an uplink, through which ports can be forwarded.
type natableWire struct {
	ID          int    `json:"natableVinsId"`
	IP          string `json:"natableVinsIp"`
	Name        string `json:"natableVinsName"`
	Network     string `json:"natableVinsNetwork"`
	NetworkName string `json:"natableVinsNetworkName"`
}

func (c *call) natable(vm *VM) natableWire {
	for _, nic := range vm.NICs {
		if nic.Network.Type != netVins {
			continue
		}
		if vins := c.Vins.Get(nic.Network.ID); vins.Uplink != nil {
			return natableWire{vins.ID, vins.Uplink.address(), vins.Name, vins.Uplink.Network.Prefix.String(), vins.Uplink.Network.Name}
		}
	}
	return natableWire{}
}
