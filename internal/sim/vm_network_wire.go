package sim

import (
	"cmp"
	"fmt"
)

// pluggedWire is what every reply says of a VM's interfaces and devices.
type pluggedWire struct {
	Interfaces []nicWire `json:"interfaces"`
	VGPUs      []int     `json:"vgpus"`
}

func (c *call) pluggedWire(vm *VM) pluggedWire {
	w := pluggedWire{Interfaces: []nicWire{}, VGPUs: ids(c.vgpusOf(vm))}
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
	Enabled     *bool     `json:"enabled,omitempty"` // cloudbroker does not tell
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
		nic42Wire: since42(c, nic42Wire{MTU: cmp.Or(nic.MTU, defaultMTU)}), ConnID: n.segment(), ConnType: n.connType(),
		FlipgroupID: idOf(nic.floating), IPAddress: nic.address(), MAC: nic.MAC, Name: nicName(index),
		NetID: n.ID, NetType: n.Type, PCISlot: firstNICSlot + index,
		Target: fmt.Sprintf("vm-%x-%d", vm.ID, index), Type: "bridge", QoS: nic.QoS.wire(),
	}
	if !c.broker {
		w.Enabled = new(!nic.LinkDown)
	}
	if !n.direct() {
		w.DefGW, w.NetMask = n.gateway().String(), n.Prefix.Bits()
	}
	return w
}

func nicName(index int) string { return fmt.Sprintf("eth%d", index) }

// natableWire describes the first ViNS with an uplink, through which ports can be forwarded.
type natableWire struct {
	ID          int    `json:"natableVinsId"`
	IP          string `json:"natableVinsIp"`
	Name        string `json:"natableVinsName"`
	Network     string `json:"natableVinsNetwork"`
	NetworkName string `json:"natableVinsNetworkName"`
}

func (c *call) natable(vm *VM) natableWire {
	vins, _ := c.routerOf(vm)
	if vins == nil {
		return natableWire{}
	}
	return natableWire{vins.ID, vins.Uplink.address(), vins.Name, vins.Uplink.Network.Prefix.String(),
		vins.Uplink.Network.Name}
}

// routerOf finds the VM's first ViNS with an uplink and its NIC there, or neither.
func (cloud *Cloud) routerOf(vm *VM) (*Vins, *NIC) {
	for _, nic := range vm.NICs {
		if nic.Network.Type != netVins {
			continue
		}
		if vins := cloud.Vins.Get(nic.Network.ID); vins.Uplink != nil {
			return vins, nic
		}
	}
	return nil, nil
}
