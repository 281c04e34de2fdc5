package sim

import (
	"cmp"
	"net/netip"
	"slices"
)

const (
	maxPort = 65535

	allNATRules = -1 // as a ruleId
)

func init() {
	read(both, "vins/natRuleList", "vinsId!:int a.reason",
		readVins(func(_ *call, v *Vins) page[natRuleWire] { return whole(each(v.NATRules, NATRule.wire)) }))
	write(both, "vins/natRuleAdd",
		"vinsId!:int intIp! intPort!:int extPortStart!:int extPortEnd:int proto:tcp|udp a.reason", addVinsNATRule)
	write(both, "vins/natRuleDel", "vinsId!:int ruleId!:int a.reason", changeVins(deleteVinsNATRule))
}

// A NATRule forwards ports of a ViNS's uplink, from PublicStart to PublicEnd inclusive, to those from LocalPort upward.
// A VM's port forwards are the rules that lead to it.
type NATRule struct {
	ID                     int
	Protocol               string // tcp or udp
	PublicStart, PublicEnd int
	LocalIP                netip.Addr
	LocalPort              int
	// VM had the address when the rule was made. It is nil if none did.
	VM *VM
}

// addNATRule gives the rule its ID and its VM and stores it, or refuses it.
func (cloud *Cloud) addNATRule(v *Vins, rule NATRule) (id int, err error) {
	if err := v.checkNATRule(rule); err != nil {
		return 0, err
	}
	v.lastRuleID++
	rule.ID, rule.VM = v.lastRuleID, cloud.vmAt(&v.Network, rule.LocalIP)
	v.NATRules = append(v.NATRules, rule)
	return rule.ID, nil
}

func (v *Vins) checkNATRule(r NATRule) error {
	switch {
	case v.Uplink == nil:
		return conflict("ViNS %s is not connected to an external network", v.Name)
	case r.PublicStart < 1 || r.PublicEnd < r.PublicStart || r.PublicEnd > maxPort:
		return badRequest("Public ports %d-%d are not a range within 1-%d", r.PublicStart, r.PublicEnd, maxPort)
	case r.LocalPort < 1 || r.LocalPort > maxPort-(r.PublicEnd-r.PublicStart):
		return badRequest("Local ports from %d do not fit within 1-%d", r.LocalPort, maxPort)
	case !v.Prefix.Contains(r.LocalIP.Prev()) || !v.Prefix.Contains(r.LocalIP.Next()):
		return badRequest("IP address %s is not a host of network %s (%s)", r.LocalIP, v.Name, v.Prefix)
	}
	for _, other := range v.NATRules {
		if other.Protocol == r.Protocol && other.PublicStart <= r.PublicEnd && r.PublicStart <= other.PublicEnd {
			return conflict("Public port %d/%s is already forwarded by rule %d", max(r.PublicStart, other.PublicStart),
				r.Protocol, other.ID)
		}
	}
	return nil
}

// removeNATRules reports whether any rule matched.
func (v *Vins) removeNATRules(match func(NATRule) bool) bool {
	before := len(v.NATRules)
	v.NATRules = slices.DeleteFunc(v.NATRules, match)
	return len(v.NATRules) < before
}

// vmAt finds the VM that has an address of a network, or nil.
func (cloud *Cloud) vmAt(n *Network, ip netip.Addr) *VM {
	return cloud.VMs.Find(func(vm *VM) bool {
		return slices.ContainsFunc(vm.NICs, func(nic *NIC) bool { return nic.Network == n && nic.IP == ip })
	})
}

func addVinsNATRule(c *call) (any, error) {
	vins, err := c.vinsToChange()
	if err != nil {
		return nil, err
	}
	ip, err := netip.ParseAddr(c.str("intIp"))
	if err != nil {
		return nil, badRequest("intIp is not an IP address")
	}
	start := c.int("extPortStart")
	return c.addNATRule(vins, NATRule{
		Protocol: cmp.Or(c.str("proto"), "tcp"), PublicStart: start, PublicEnd: c.intOr("extPortEnd", start),
		LocalIP: ip, LocalPort: c.int("intPort"),
	})
}

func deleteVinsNATRule(c *call, v *Vins) error {
	if id := c.int("ruleId"); id == allNATRules {
		v.NATRules = nil
	} else if !v.removeNATRules(func(r NATRule) bool { return r.ID == id }) {
		return missing("NAT rule", id)
	}
	return nil
}

// whole is the envelope of a list that has no pages.
func whole[T any](items []T) page[T] { return page[T]{Data: items, EntryCount: len(items)} }

type natRuleWire struct {
	ID              int    `json:"id"`
	LocalIP         string `json:"localIp"`
	LocalPort       int    `json:"localPort"`
	Protocol        string `json:"protocol"`
	PublicPortEnd   int    `json:"publicPortEnd"`
	PublicPortStart int    `json:"publicPortStart"`
	VMID            int    `json:"vmId"`
	VMName          string `json:"vmName"`
}

func (r NATRule) wire() natRuleWire {
	return natRuleWire{r.ID, r.LocalIP.String(), r.LocalPort, r.Protocol, r.PublicEnd, r.PublicStart,
		idOf(r.VM), nameOf(r.VM)}
}
