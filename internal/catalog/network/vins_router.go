package network

import (
	"cmp"
	"context"
	"strings"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var routerPanel = resource.Panel[decort.Vins]{Title: "Router", Actions: []string{"qos", "restart-router"},
	Load: func(ctx context.Context, c *decort.Client, v decort.Vins) (display.Content, error) {
		r := v.Router
		facts := []display.Fact{
			display.Is("State", state.PowerBadge(v.Status, r.TechStatus)),
			display.Is("DHCP range", display.Mono(strings.Trim(r.FirstIP+"-"+r.LastIP, "-"))),
			display.Is("DNS servers", display.Each(r.DNS, display.Mono[string])),
			display.Is("Traffic limits", QoSValue(r.QoS)),
			display.Is("Limits for new interfaces", QoSValue(v.DefaultQoS)),
		}
		if c.Mode() == decort.Admin {
			facts = append(facts,
				display.Is("Stack", kinds.NamedLink(ctx, c, kinds.Stack, (*decort.Client).Stack, r.StackID)))
		}
		return display.Content{Facts: facts}, nil
	}}

func whenRouterBusy(v decort.Vins) i18n.Key {
	return cmp.Or(state.Unusable(v), state.OnlyIf(!v.Router.TechStatus.Busy(), state.Busy))
}

func unlessRouterRuns(v decort.Vins) i18n.Key {
	return cmp.Or(whenRouterBusy(v), state.OnlyIf(v.Router.TechStatus != decort.Stopped &&
		v.Router.TechStatus != decort.Down, "Its router is not running."))
}

// routerAction is one call that cuts the network's DHCP, uplink and NAT. until is "" if it leaves no trace to check.
func routerAction(
	slug string, title, step i18n.Key, modes resource.Modes, blocked func(decort.Vins) i18n.Key, call actions.PlainCall,
	until decort.TechStatus,
) resource.Operation[decort.Vins] {
	action := actions.OneStep(slug, title, display.InMenu, blocked, func(v decort.Vins) plan.Step {
		s := plan.Do(i18n.M(step, v.Name), call(v.ID), nil)
		if until != "" {
			s.Until = decort.RouterPower(v.ID, until)
		}
		if until != decort.Started {
			s.Impact = plan.Downtime
		}
		return s
	})
	action.Modes = modes
	return action
}

// Users can restart and redeploy a router. Only an admin can start, stop or reset it.
var routerActions = []resource.Operation[decort.Vins]{
	routerAction("restart-router", "Restart router", "Restart the router of %s", "", unlessRouterRuns,
		decort.RestartRouter, ""),
	routerAction("redeploy-router", "Redeploy router", "Replace the router of %s with a new one", "", whenRouterBusy,
		decort.RedeployRouter, ""),
	routerAction("reset-router", "Reset router", "Reset the router of %s at once", resource.AdminOnly, unlessRouterRuns,
		decort.ResetRouter, ""),
	routerAction("stop-router", "Stop router", "Stop the router of %s", resource.AdminOnly, unlessRouterRuns,
		decort.StopRouter, decort.Stopped),
	routerAction("start-router", "Start router", "Start the router of %s", resource.AdminOnly,
		func(v decort.Vins) i18n.Key {
			return cmp.Or(whenRouterBusy(v),
				state.OnlyIf(v.Router.TechStatus != decort.Started, "Its router is running already."))
		}, decort.StartRouter, decort.Started),
	limitVinsTraffic,
}

var raiseRouters = resource.Action[resource.New, resource.NoInput]{
	Slug: "raise-routers", Title: "Start fallen routers", Modes: resource.AdminOnly,
	Plan: func(p *plan.Plan, _ resource.New, _ resource.NoInput) error {
		p.Add(plan.Do(i18n.M("Start every router that is down"), decort.RaiseRouters(), nil))
		p.Warn("This acts on the private networks of every account.")
		return nil
	},
}

type vinsQoSInput struct {
	decort.QoS
	existing bool
}

var limitVinsTraffic = resource.Action[decort.Vins, vinsQoSInput]{
	Slug: "qos", Title: "Limit traffic", Modes: resource.AdminOnly, Blocked: state.Unusable[decort.Vins],
	Form: func(f *resource.Form, v decort.Vins, in *vinsQoSInput) {
		QoSFields(f, &in.QoS, v.DefaultQoS)
		f.Bool(&in.existing, "existing", "Apply to the interfaces that exist too").Default(true)
	},
	Plan: func(p *plan.Plan, v decort.Vins, in vinsQoSInput) error {
		if in.QoS != v.DefaultQoS {
			p.Add(defaultQoSStep(decort.SetVinsDefaultQoS(v.ID, in.QoS), decort.VinsHasDefaultQoS(v.ID, in.QoS),
				v.DefaultQoS, in.QoS))
		}
		if in.existing && in.QoS != v.Router.QoS {
			p.Add(plan.Do(i18n.M("Set the limits of the interfaces that exist"), decort.SetVinsQoS(v.ID, in.QoS),
				decort.VinsHasQoS(v.ID, in.QoS)).
				WithReadBack().Change("Traffic limits", QoSValue(v.Router.QoS).Message(), QoSValue(in.QoS).Message()))
		}
		return nil
	},
}
