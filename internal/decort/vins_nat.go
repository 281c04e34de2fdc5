package decort

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A NATRule forwards ports of a private network's uplink to an address inside it.
type NATRule struct {
	ID ID `json:"id"`
	NATSpec
	VMID   ID     `json:"vmId"`
	VMName string `json:"vmName"`
}

// A NATSpec is the five fields by which rules are compared.
// PublicEnd is inclusive, and equals PublicStart for one port.
type NATSpec struct {
	Protocol    string `json:"protocol"`
	PublicStart int    `json:"publicPortStart"`
	PublicEnd   int    `json:"publicPortEnd"`
	LocalIP     string `json:"localIp"`
	LocalPort   int    `json:"localPort"`
}

// Clashes reports whether two rules want the same public port.
func (s NATSpec) Clashes(other NATSpec) bool {
	return s.Protocol == other.Protocol && s.PublicStart <= other.PublicEnd && other.PublicStart <= s.PublicEnd
}

// NATRules lists a private network's rules. One with no real ID is left out, as deleting the ID -1 deletes them all.
func (c *Client) NATRules(ctx context.Context, vins ID) ([]NATRule, error) {
	return c.natRules(ctx, onVins("natRuleList", vins))
}

func (c *Client) natRules(ctx context.Context, list Call) ([]NATRule, error) {
	rules, err := items[NATRule](ctx, c, list)
	for i, rule := range rules {
		rules[i].Protocol, rules[i].PublicEnd = strings.ToLower(rule.Protocol), max(rule.PublicEnd, rule.PublicStart)
	}
	return slices.DeleteFunc(rules, func(r NATRule) bool { return r.ID < 0 }), err
}

// AddNATRule leaves out the end of a single port, which must not be sent as 0.
func AddNATRule(vins ID, s NATSpec) Call {
	return onVins("natRuleAdd", vins).reason().
		with(arg("proto", s.Protocol), addressParam("intIp", s.LocalIP), arg("intPort", s.LocalPort),
			arg("extPortStart", s.PublicStart), arg("extPortEnd", s.PublicEnd).when(s.PublicEnd > s.PublicStart))
}

// DeleteNATRule removes a rule that NATRules returned.
func DeleteNATRule(vins ID, rule NATRule) Call {
	return onVins("natRuleDel", vins).reason().with(arg("ruleId", rule.ID))
}

// Checks of a private network's rules.
var (
	VinsHasNATRule   = check("vins.nat", (*Client).NATRules, hasNATSpec)
	VinsLacksNATSpec = check("vins.nonatspec", (*Client).NATRules, func(rules []NATRule, spec NATSpec) bool {
		return !hasNATSpec(rules, spec)
	})
	VinsLacksNATRule = check("vins.nonat", (*Client).NATRules, lacksNATRule)
	// VinsForwardsPorts holds whatever address the rule leads to.
	VinsForwardsPorts = check("vins.natports", (*Client).NATRules, hasNATPorts)
)

func hasNATSpec(rules []NATRule, spec NATSpec) bool {
	return slices.ContainsFunc(rules, func(r NATRule) bool { return r.NATSpec == spec })
}

func hasNATPorts(rules []NATRule, want NATSpec) bool {
	return slices.ContainsFunc(rules, func(r NATRule) bool {
		r.LocalIP = want.LocalIP
		return r.NATSpec == want
	})
}

func lacksNATRule(rules []NATRule, id ID) bool {
	return !slices.ContainsFunc(rules, func(r NATRule) bool { return r.ID == id })
}

// String words a rule, such as "tcp 8443 → 10.0.0.5:443".
func (s NATSpec) String() string { return s.Protocol + " " + s.PublicPorts() + " → " + s.Target() }

// PublicPorts is one port, or a range.
func (s NATSpec) PublicPorts() string { return s.portsFrom(s.PublicStart) }

// LocalPorts maps a range upward from the local port.
func (s NATSpec) LocalPorts() string { return s.portsFrom(s.LocalPort) }

// Target is the local address with its ports.
func (s NATSpec) Target() string { return s.LocalIP + ":" + s.LocalPorts() }

func (s NATSpec) portsFrom(first int) string {
	if s.PublicEnd <= s.PublicStart {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, first+s.PublicEnd-s.PublicStart)
}
