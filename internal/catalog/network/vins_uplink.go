package network

import (
	"cmp"
	"context"
	"strings"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var uplinkActions = []resource.Operation[decort.Vins]{connectVins, changeUplink, disconnectVins}

var uplinkPanel = resource.Panel[decort.Vins]{Title: "Uplink", Actions: []string{"connect"},
	Load: func(ctx context.Context, c *decort.Client, v decort.Vins) (display.Content, error) {
		name := make(chan display.Value, 1)
		go func() { name <- kinds.NamedLink(ctx, c, kinds.Extnet, (*decort.Client).Extnet, v.ExtnetID) }()
		uplinks, err := c.Uplinks(ctx, v.ID)
		extnet := <-name
		table := display.NewTable("It has no uplink, so its VMs cannot reach the outside through it.",
			"External network", "Address", "Gateway")
		for _, u := range uplinks {
			table.Add(extnet, display.Mono(u.IP), display.Mono(u.Gateway)).Offer(nil, "change-uplink", "disconnect")
		}
		return display.Content{Table: table}, err
	}}

func unlessConnected(v decort.Vins) i18n.Key {
	return cmp.Or(state.Unusable(v),
		state.OnlyIf(v.ExtnetID != 0, "It has no uplink. Connect it to an external network first."))
}

// An uplinkInput has no extnet if the default one will do.
type uplinkInput struct {
	extnet decort.Extnet
	ip     string
	// was names the present external network, and rules are those that lead through it.
	was    string
	rules  []decort.NATRule
	around relation.Graph
}

func (in uplinkInput) uplink() decort.Uplink { return decort.Uplink{ExtnetID: in.extnet.ID, IP: in.ip} }

func (in uplinkInput) words() i18n.Message {
	if in.extnet.ID == 0 {
		return i18n.M("The default external network")
	}
	return i18n.Raw(strings.TrimSpace(in.extnet.Name + " " + in.ip))
}

// uplinkFields read the whole external network, as only that tells a user its grid and its taken addresses.
func uplinkFields(f *resource.Form, in *uplinkInput, v decort.Vins) {
	scope := kinds.ExtnetsFor(v.AccountID, v.GID)
	picked := resource.Pick(f, &in.extnet, "extnet", "External network", kinds.WholeExtnetSource, scope)
	if v.ExtnetID == 0 {
		picked.Optional().Hint("Empty means the default one.")
	}
	address := f.IP(&in.ip, "ip", "External address").Optional().Hint("Empty means any free one.").
		Must(func(string) bool { return picked.Field.Value() != "" }, "Choose the external network that it is in.").
		Check(hostOf(in.extnet.CIDR))
	if why := takenIn(in.extnet).whyNotFree(in.ip, v.AccountID); why != "" {
		address.Must(func(ip string) bool { return ip == v.ExternalIP }, why, in.ip)
	}
	offerKept(f, address.Field, decort.Holding{ExtnetID: in.extnet.ID, AccountID: v.AccountID})
}

func connectStep(vins decort.ID, in uplinkInput) plan.Step {
	return plan.Do(i18n.M("Connect the uplink"), decort.ConnectVins(vins, in.uplink()),
		decort.VinsUplinked(vins, in.uplink()))
}

func disconnectStep(v decort.Vins) plan.Step {
	return plan.Do(i18n.M("Disconnect the uplink and give up %s", v.ExternalIP), decort.DisconnectVins(v.ID),
		decort.VinsConnected(v.ID, false)).With(plan.Downtime)
}

var connectVins = resource.Action[decort.Vins, uplinkInput]{
	Slug: "connect", Title: "Connect uplink", Place: display.InPanel,
	Blocked: func(v decort.Vins) i18n.Key {
		return cmp.Or(state.Unusable(v), state.OnlyIf(v.ExtnetID == 0, "It has an uplink already."))
	},
	Form: func(f *resource.Form, v decort.Vins, in *uplinkInput) {
		uplinkFields(f, in, v)
		quota.Need(f, v.Owner, quota.PublicIPs.Demand(1, ""))
	},
	Plan: func(p *plan.Plan, v decort.Vins, in uplinkInput) error {
		p.Add(connectStep(v.ID, in).Set("Uplink", in.words()))
		return nil
	},
}

// changeUplink disconnects and then connects.
// It is not known whether NAT rules outlive a disconnect, so it takes them off and puts
// them back itself.
var changeUplink = resource.Action[decort.Vins, uplinkInput]{
	Slug: "change-uplink", Title: "Change uplink", Blocked: unlessConnected,
	Form: func(f *resource.Form, v decort.Vins, in *uplinkInput) {
		resource.Prefetch(f, relation.Around, decort.Record(v))
		uplinkFields(f, in, v)
		in.around = relation.Load(f, v)
		was, _ := resource.LoadIfAllowed(f, (*decort.Client).Extnet, v.ExtnetID)
		in.was, in.rules = was.Name, resource.Load(f, (*decort.Client).NATRules, v.ID)
	},
	Plan: func(p *plan.Plan, v decort.Vins, in uplinkInput) error {
		if in.extnet.ID == v.ExtnetID && (in.ip == "" || in.ip == v.ExternalIP) {
			return nil
		}
		for _, rule := range in.rules {
			p.Add(relation.DeleteRuleStep(v.ID, rule))
		}
		affectMembers(p, in.around, "gets another outside address through %s")
		former := decort.Uplink{ExtnetID: v.ExtnetID, IP: v.ExternalIP}
		p.Add(disconnectStep(v),
			connectStep(v.ID, in).Change("Uplink", i18n.Raw(strings.TrimSpace(in.was+" "+v.ExternalIP)), in.words()),
			plan.Do(i18n.M("Connect the former uplink again"), decort.ConnectVins(v.ID, former),
				decort.VinsConnected(v.ID, true)).Run(plan.OnFailure))
		for _, rule := range in.rules {
			p.Add(relation.AddRuleStep(v.ID, rule.NATSpec).Run(plan.Always))
		}
		return nil
	},
}

var disconnectVins = resource.Action[decort.Vins, relation.Graph]{
	Slug: "disconnect", Title: "Disconnect uplink", Place: display.InPanel, Danger: true, Blocked: unlessConnected,
	Form: func(f *resource.Form, v decort.Vins, around *relation.Graph) { *around = relation.Load(f, v) },
	Plan: func(p *plan.Plan, v decort.Vins, around relation.Graph) error {
		p.Add(disconnectStep(v))
		for _, use := range around.UsesOf(around.Subject, relation.Forwards) {
			p.AffectPart(use.Part(), "is a NAT rule that stops working, and may be lost")
		}
		affectMembers(p, around, "loses its way to the outside through %s")
		return nil
	},
}

// affectMembers lists all that has an address in a private network.
func affectMembers(p *plan.Plan, around relation.Graph, effect i18n.Key) {
	for _, member := range around.Members() {
		p.Affect(member.Kind, member.Object, effect, around.Subject.Name)
	}
	around.Unread.Warn(p)
}
