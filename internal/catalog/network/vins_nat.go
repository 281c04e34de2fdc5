package network

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var natActions = []resource.Operation[decort.Vins]{addNATRule, editNATRule, deleteNATRule}

var natPanel = resource.Panel[decort.Vins]{Title: "NAT rules", Actions: []string{"add-nat-rule"},
	Load: func(ctx context.Context, c *decort.Client, v decort.Vins) (display.Content, error) {
		table := display.NewTable("No port is forwarded.", "Protocol", "From outside", "Inside", "VM")
		if v.ExtnetID == 0 {
			return display.Content{Note: i18n.M("It has no uplink. Connect it to an external network first."),
				Table: table}, nil
		}
		rules, err := c.NATRules(ctx, v.ID)
		slices.SortFunc(rules, func(a, b decort.NATRule) int { return cmp.Compare(a.PublicStart, b.PublicStart) })
		for _, r := range rules {
			table.Add(display.Text(r.Protocol), display.Mono(v.ExternalIP+":"+r.PublicPorts()),
				display.Mono(r.Target()),
				display.Link(kinds.VM, r.VMID, r.VMName)).
				Offer(fillWith("rule", r.ID), "edit-nat-rule", "delete-nat-rule")
		}
		return display.Content{Table: table}, err
	}}

func outerPorts(s decort.NATSpec) form.Ports {
	return form.Ports{First: s.PublicStart, Last: s.PublicEnd}
}

// natFields declares a rule that must not clash with the others. was gives the defaults, unless it is zero.
func natFields(f *resource.Form, into *decort.NATSpec, was decort.NATSpec, cidr string, others []decort.NATRule) {
	form.OneOf(f.Form, &into.Protocol, "protocol", "Protocol", form.Literal("tcp", "udp")...).
		Default(cmp.Or(was.Protocol, "tcp"))
	var ports form.Ports
	public := f.Ports(&ports, "ports", "Public port").Check(func(r form.Ports) error {
		for _, other := range others {
			if other.Clashes(decort.NATSpec{Protocol: into.Protocol, PublicStart: r.First, PublicEnd: r.Last}) {
				return i18n.M("This clashes with the rule %s.", other.String())
			}
		}
		return nil
	})
	address := f.IP(&into.LocalIP, "local_ip", "Local address").Check(hostOf(cidr))
	local := f.Port(&into.LocalPort, "local_port", "Local port").Optional()
	if was != (decort.NATSpec{}) {
		public.Default(outerPorts(was))
		address.Default(was.LocalIP)
		local.Default(was.LocalPort)
	}
	local.Hint("A range maps upward from it. Empty means the same as outside.").
		Must(func(port int) bool { return port+ports.Last-ports.First <= form.MaxPort },
			"From here, the range would pass port %s.", form.MaxPort)
	into.PublicStart, into.PublicEnd, into.LocalPort = ports.First, ports.Last, cmp.Or(into.LocalPort, ports.First)
}

// revertToRule declares as the plan's inverse an action with natFields, which are to have a rule as it was.
func revertToRule(p *plan.Plan, action string, was decort.NATRule) {
	p.RevertWith(action, url.Values{"protocol": {was.Protocol}, "ports": {was.PublicPorts()},
		"local_ip": {was.LocalIP}, "local_port": {strconv.Itoa(was.LocalPort)}})
	if was.VMName != "" {
		p.Inverse.Warn("The rule led to %s. It will lead to whatever has the address %s now.", was.VMName, was.LocalIP)
	}
}

// natRuleField takes only a rule that exists, so the ID that deletes them
// all is out of reach. It returns the other rules.
func natRuleField(f *resource.Form, into *decort.NATRule, v decort.Vins) (others []decort.NATRule) {
	rules := resource.Load(f, (*decort.Client).NATRules, v.ID)
	numberedPartField(f, into, "rule", "Rule", rules, func(r decort.NATRule) (decort.ID, string) {
		return r.ID, r.String()
	})
	return slices.DeleteFunc(rules, func(r decort.NATRule) bool { return r.ID == into.ID })
}

var addNATRule = resource.Action[decort.Vins, decort.NATSpec]{
	Slug: "add-nat-rule", Title: "Add NAT rule", Blocked: unlessConnected,
	Form: func(f *resource.Form, v decort.Vins, in *decort.NATSpec) {
		natFields(f, in, decort.NATSpec{}, v.Network, resource.Load(f, (*decort.Client).NATRules, v.ID))
	},
	Plan: func(p *plan.Plan, v decort.Vins, in decort.NATSpec) error {
		p.Add(relation.AddRuleStep(v.ID, in))
		p.RevertWith("delete-nat-rule", url.Values{"rule": {in.String()}})
		return nil
	},
}

type editNATInput struct {
	was decort.NATRule
	to  decort.NATSpec
}

// editNATRule is a delete and an add, as the platform has no edit. If the add fails, the old rule comes back.
var editNATRule = resource.Action[decort.Vins, editNATInput]{
	Slug: "edit-nat-rule", Title: "Edit rule", Place: display.InPanel, Blocked: unlessConnected,
	Form: func(f *resource.Form, v decort.Vins, in *editNATInput) {
		others := natRuleField(f, &in.was, v)
		if f.Valid() {
			natFields(f, &in.to, in.was.NATSpec, v.Network, others)
		}
	},
	Plan: func(p *plan.Plan, v decort.Vins, in editNATInput) error {
		if in.to != in.was.NATSpec {
			p.Add(relation.DeleteRuleStep(v.ID, in.was), relation.AddRuleStep(v.ID, in.to),
				relation.AddRuleStep(v.ID, in.was.NATSpec).
					Run(plan.OnFailure))
			revertToRule(p, "edit-nat-rule", in.was)
			p.Inverse.Input.Set("rule", in.to.String())
		}
		return nil
	},
}

var deleteNATRule = resource.Action[decort.Vins, decort.NATRule]{
	Slug: "delete-nat-rule", Title: "Delete rule", Place: display.InPanel, Danger: true, Blocked: unlessConnected,
	Form: func(f *resource.Form, v decort.Vins, rule *decort.NATRule) { natRuleField(f, rule, v) },
	Plan: func(p *plan.Plan, v decort.Vins, rule decort.NATRule) error {
		p.Add(relation.DeleteRuleStep(v.ID, rule))
		revertToRule(p, "add-nat-rule", rule)
		return nil
	},
}
