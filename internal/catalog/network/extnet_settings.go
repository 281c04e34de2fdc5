package network

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A disabled network can be set up too, so that it is right before anybody uses it.
var extnetSettings = []resource.Operation[decort.Extnet]{renameExtnet, setExtnetDNS, setExtnetNTP, limitExtnetTraffic,
	makeExtnetDefault}

var renameExtnet = resource.Action[decort.Extnet, decort.ExtnetLabel]{
	Slug: "rename", Title: "Rename", Inverse: "rename", Blocked: state.Unsettled[decort.Extnet],
	Form: func(f *resource.Form, e decort.Extnet, to *decort.ExtnetLabel) {
		name := fields.Name(f, &to.Name).Default(e.Name)
		fields.Description(f, &to.Description, e.Description)
		if to.Name != e.Name {
			fields.MustBeFree(f, name, decort.FindExtnet(e.GID, to.Name), e.ID)
		}
	},
	Plan: func(p *plan.Plan, e decort.Extnet, to decort.ExtnetLabel) error {
		step := plan.Do(i18n.M("Update the network"), decort.EditExtnet(e, to), decort.ExtnetNamed(e.ID, to)).
			Change("Name", i18n.Raw(e.Name), i18n.Raw(to.Name)).
			Change("Description", i18n.Raw(e.Description), i18n.Raw(to.Description))
		if len(step.Changes) > 0 {
			p.Add(step)
		}
		return nil
	},
}

func ipListField(f *resource.Form, into *[]string, name string, label i18n.Key) *form.Input[[]string] {
	return form.List(f.Form, into, name, label, form.ParseIP, func(ip string) string { return ip }).Optional().
		Hint("Part them with commas, spaces or new lines.")
}

func serverWords(servers []string) i18n.Message {
	if len(servers) == 0 {
		return i18n.M("none")
	}
	return i18n.Raw(strings.Join(servers, ", "))
}

var setExtnetDNS = resource.Action[decort.Extnet, []string]{
	Slug: "dns", Title: "Set DNS servers", Blocked: state.Unsettled[decort.Extnet],
	Form: func(f *resource.Form, e decort.Extnet, servers *[]string) {
		ipListField(f, servers, "dns", "DNS servers").Default(e.DNS)
	},
	Plan: func(p *plan.Plan, e decort.Extnet, servers []string) error {
		if slices.Equal(servers, e.DNS) {
			return nil
		}
		if len(servers) == 0 {
			p.Warn("VMs in this network will be told of no DNS server.")
		}
		p.Add(plan.Do(i18n.M("Set DNS servers"), decort.SetExtnetDNS(e.ID, servers),
			decort.ExtnetHasDNS(e.ID, servers)).
			WithReadBack().Change("DNS servers", serverWords(e.DNS), serverWords(servers)))
		return nil
	},
}

// serverName ends in a part that starts with a letter, so that a mistyped address does not pass for a name.
var serverName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)*[a-z]([a-z0-9-]*[a-z0-9])?\.?$`)

func ntpField(f *resource.Form, into *[]string) *form.Input[[]string] {
	return form.List(f.Form, into, "ntp", "NTP servers", func(text string) (string, error) {
		if ip, err := form.ParseIP(text); err == nil {
			return ip, nil
		}
		if !serverName.MatchString(strings.ToLower(text)) {
			return "", i18n.M("Use an IPv4 address or a host name.")
		}
		return strings.ToLower(text), nil
	}, func(server string) string { return server })
}

type ntpInput struct {
	servers []string
	none    bool
}

// setExtnetNTP cannot show or check the servers, as no reply has them. So an empty list has to be asked for outright.
var setExtnetNTP = resource.Action[decort.Extnet, ntpInput]{
	Slug: "ntp", Title: "Set NTP servers", Blocked: state.Unsettled[decort.Extnet],
	Form: func(f *resource.Form, _ decort.Extnet, in *ntpInput) {
		f.Bool(&in.none, "none", "Use no NTP server")
		if !in.none {
			ntpField(f, &in.servers).Hint("These replace the present ones, which the platform does not tell.")
		}
	},
	Plan: func(p *plan.Plan, e decort.Extnet, in ntpInput) error {
		if len(in.servers) > 0 || in.none {
			p.Add(plan.Do(i18n.M("Set NTP servers"), decort.SetExtnetNTP(e.ID, in.servers), nil).
				Set("NTP servers", serverWords(in.servers)))
		}
		return nil
	},
}

var limitExtnetTraffic = resource.Action[decort.Extnet, decort.QoS]{
	Slug: "qos", Title: "Limit traffic", Blocked: state.Unsettled[decort.Extnet],
	Form: func(f *resource.Form, e decort.Extnet, q *decort.QoS) { QoSFields(f, q, e.DefaultQoS) },
	Plan: func(p *plan.Plan, e decort.Extnet, q decort.QoS) error {
		if q != e.DefaultQoS {
			p.Add(defaultQoSStep(decort.SetExtnetDefaultQoS(e.ID, q), decort.ExtnetHasDefaultQoS(e.ID, q),
				e.DefaultQoS, q))
		}
		return nil
	},
}

func defaultExtnets(c *decort.Client, ctx context.Context, q decort.Query) ([]decort.Extnet, error) {
	return decort.All(ctx, c, (*decort.Client).Extnets, q, func(e decort.Extnet) bool {
		return e.Default && !e.Status.Gone()
	})
}

var makeExtnetDefault = resource.Action[decort.Extnet, []decort.Extnet]{
	Slug: "make-default", Title: "Make it the default",
	Blocked: func(e decort.Extnet) i18n.Key {
		return cmp.Or(state.OnlyIf(!e.Default, "It is the default already."), state.Unusable(e))
	},
	Form: func(f *resource.Form, _ decort.Extnet, former *[]decort.Extnet) {
		*former, _ = resource.LoadIfAllowed(f, defaultExtnets, decort.Query{})
	},
	Plan: func(p *plan.Plan, e decort.Extnet, former []decort.Extnet) error {
		p.Add(plan.Do(i18n.M("Make %s the default external network", e.Name), decort.MakeExtnetDefault(e.ID),
			decort.ExtnetIsDefault(e.ID, true)))
		p.Warn("The platform has no call that undoes this. Only another network can take its place.")
		if len(e.SharedWith) > 0 {
			p.Warn("Only some accounts may use this network. The others will have to name another.")
		}
		for _, other := range former {
			p.Affect(kinds.Extnet, other.Object, "stops being the default")
		}
		return nil
	},
}
