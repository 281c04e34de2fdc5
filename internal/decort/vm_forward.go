package decort

import "context"

// RouterOf finds the first of a VM's private networks that has an uplink. It is zero if none has.
func (c *Client) RouterOf(ctx context.Context, vm VM) (Router, error) {
	if c.mode == User {
		return vm.Router, nil
	}
	for _, nic := range vm.NICs {
		if nic.NetType != NetVins {
			continue
		}
		if vins, err := c.Vins(ctx, nic.NetID); err != nil || vins.ExternalIP != "" {
			return Router{RouterID: vins.ID, RouterName: vins.Name, RouterIP: vins.ExternalIP}, err
		}
	}
	return Router{}, nil
}

// Forwards lists the NAT rules that lead to a VM.
func (c *Client) Forwards(ctx context.Context, vm ID) ([]NATRule, error) {
	return c.natRules(ctx, onVM("pfwList", vm))
}

// AddForward leaves out the end of a single port, which is how the platform tells it from a range.
// The platform knows the VM's address, so s.LocalIP is not sent.
func AddForward(vm ID, s NATSpec) Call {
	return onVM("pfwAdd", vm).reason().with(arg("proto", s.Protocol), arg("localBasePort", s.LocalPort),
		arg("publicPortStart", s.PublicStart), arg("publicPortEnd", s.PublicEnd).when(s.PublicEnd > s.PublicStart))
}

// DeleteForward removes a rule that Forwards returned. Given its ID, the platform ignores the other fields.
func DeleteForward(vm ID, rule NATRule) Call {
	return onVM("pfwDel", vm).reason().with(arg("ruleId", rule.ID))
}

// Checks of a VM's forwards.
var (
	VMHasForward   = check("vm.forward", (*Client).Forwards, hasNATPorts)
	VMLacksForward = check("vm.noforward", (*Client).Forwards, lacksNATRule)
)
