package sim

import (
	"net/netip"
	"slices"
)

const onePort = -1 // as a publicPortEnd

func init() {
	read(both, "compute/pfwList", "computeId!:int a.reason", listForwards)
	write(both, "compute/pfwAdd",
		"computeId!:int publicPortStart!:int publicPortEnd:int localBasePort!:int proto!:tcp|udp a.reason", addForward)
	write(both, "compute/pfwDel", `computeId!:int ruleId:int publicPortStart:int publicPortEnd:int localBasePort:int
		u.proto a.proto:tcp|udp a.reason`, deleteForward)
}

// Forwards are the NAT rules that lead to the VM, in the ViNS through which its ports are forwarded.
func (cloud *Cloud) Forwards(vm *VM) []NATRule {
	vins, _ := cloud.routerOf(vm)
	if vins == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(vins.NATRules), func(r NATRule) bool { return r.VM != vm })
}

// moveForwards makes the rules that lead to a NIC lead to another address or, given the zero address, drops them.
func (cloud *Cloud) moveForwards(nic *NIC, to netip.Addr) {
	if nic.Network.Type != netVins {
		return
	}
	vins := cloud.Vins.Get(nic.Network.ID)
	for i, rule := range vins.NATRules {
		if rule.LocalIP == nic.IP {
			vins.NATRules[i].LocalIP = to
		}
	}
	vins.removeNATRules(func(r NATRule) bool { return !r.LocalIP.IsValid() })
}

// listForwards gives an admin a bare array, as the platform does, though most lists have {data, entryCount}.
func listForwards(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	forwards := each(c.Forwards(vm), func(r NATRule) forwardWire {
		return forwardWire{r.ID, r.LocalIP.String(), r.LocalPort, r.Protocol, r.PublicEnd, r.PublicStart, vm.ID}
	})
	if c.broker {
		return forwards, nil
	}
	return whole(forwards), nil
}

// routedVM finds the router of the VM that the call names, and the VM's NIC behind it.
func (c *call) routedVM() (*Vins, *NIC, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, nil, err
	}
	vins, nic := c.routerOf(vm)
	if vins == nil {
		return nil, nil, conflict("Compute %s is not attached to a ViNS with an external network", vm.Name)
	}
	return vins, nic, vins.checkStatus()
}

func addForward(c *call) (any, error) {
	vins, nic, err := c.routedVM()
	if err != nil {
		return nil, err
	}
	rule := NATRule{
		Protocol: c.str("proto"), PublicStart: c.int("publicPortStart"), PublicEnd: c.intOr("publicPortEnd", onePort),
		LocalIP: nic.IP, LocalPort: c.int("localBasePort"),
	}
	if rule.PublicEnd == onePort {
		rule.PublicEnd = rule.PublicStart
	}
	return c.addNATRule(vins, rule)
}

// deleteForward goes by the rule's ID or, with none, by all four of its values.
func deleteForward(c *call) (any, error) {
	vins, nic, err := c.routedVM()
	if err != nil {
		return nil, err
	}
	named := func(r NATRule) bool {
		if c.has("ruleId") {
			return r.ID == c.int("ruleId")
		}
		return r.Protocol == c.str("proto") && r.PublicStart == c.int("publicPortStart") &&
			r.PublicEnd == c.int("publicPortEnd") && r.LocalPort == c.int("localBasePort")
	}
	if !vins.removeNATRules(func(r NATRule) bool { return r.LocalIP == nic.IP && named(r) }) {
		return nil, notFound("The compute has no such port forwarding rule")
	}
	return true, nil
}

type forwardWire struct {
	ID              int    `json:"id"`
	LocalIP         string `json:"localIp"`
	LocalPort       int    `json:"localPort"`
	Protocol        string `json:"protocol"`
	PublicPortEnd   int    `json:"publicPortEnd"`
	PublicPortStart int    `json:"publicPortStart"`
	VMID            int    `json:"vmId"`
}
