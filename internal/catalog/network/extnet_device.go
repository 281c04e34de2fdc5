package network

import (
	"cmp"
	"context"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const noDevice i18n.Key = "It has no device, so the platform serves no DHCP in it."

var extnetDevicePanel = resource.Panel[decort.Extnet]{Title: "DHCP device",
	Actions: []string{"deploy-device", "restart-device", "migrate-device", "remove-device"},
	Load: func(_ context.Context, _ *decort.Client, e decort.Extnet) (display.Content, error) {
		note, id := i18n.M(noDevice), display.Value{}
		if e.DeviceID > 0 {
			note, id = i18n.M("The platform tells neither the device's state nor where it runs."),
				display.Mono(e.DeviceID.String())
		}
		return display.Content{Note: note, Facts: []display.Fact{
			display.Is("ID", id),
			display.Is("OVS bridge", display.Mono(e.OVSBridge)),
			display.Is("Addresses that show it is reachable", display.Each(e.CheckIPs, display.Mono[string])),
		}}, nil
	}}

func unlessItHasDevice(e decort.Extnet) i18n.Key {
	return cmp.Or(state.Unsettled(e), state.OnlyIf(e.DeviceID > 0, noDevice))
}

// It is not known whether a network forgets the ID of a removed device.
// So a removal is not checked, and a deployment never blocked.
var extnetDeviceActions = []resource.Operation[decort.Extnet]{
	resource.Action[decort.Extnet, resource.NoInput]{Slug: "deploy-device", Title: "Deploy device",
		Place: display.InPanel, Blocked: state.Unsettled[decort.Extnet],
		Plan: func(p *plan.Plan, e decort.Extnet, _ resource.NoInput) error {
			if e.DeviceID > 0 {
				p.Warn("The network names a device already. Unless that one has been removed, the platform may refuse.")
			}
			p.Add(plan.Do(i18n.M("Deploy a device for %s", e.Name), decort.DeployExtnetDevice(e.ID),
				decort.ExtnetHasDevice(e.ID, true)))
			return nil
		}},
	actions.OneStep("restart-device", "Restart device", display.InPanel, unlessItHasDevice,
		func(e decort.Extnet) plan.Step {
			return plan.Do(i18n.M("Restart the device of %s", e.Name), decort.RestartExtnetDevice(e.ID), nil).
				With(plan.Downtime)
		}),
	resource.Action[decort.Extnet, decort.Stack]{Slug: "migrate-device", Title: "Move device", Place: display.InPanel,
		Blocked: unlessItHasDevice,
		Form: func(f *resource.Form, e decort.Extnet, to *decort.Stack) {
			resource.Pick(f, to, "stack", "Stack", kinds.StackSource,
				resource.Scope[decort.Stack]{Keep: func(s decort.Stack) bool {
					return s.Status == decort.Enabled && s.GID == e.GID
				}})
		},
		Plan: func(p *plan.Plan, e decort.Extnet, to decort.Stack) error {
			p.Add(plan.Do(i18n.M("Move the device of %s to %s", e.Name, to.Name),
				decort.MigrateExtnetDevice(e.ID, to.ID), nil))
			return nil
		}},
	resource.Action[decort.Extnet, resource.NoInput]{Slug: "remove-device", Title: "Remove device",
		Place: display.InPanel, Danger: true, Blocked: unlessItHasDevice,
		Plan: func(p *plan.Plan, e decort.Extnet, _ resource.NoInput) error {
			p.Warn("Until a device is deployed again, VMs in this network cannot get or renew their addresses by DHCP.")
			p.Add(plan.Do(i18n.M("Remove the device of %s", e.Name), decort.RemoveExtnetDevice(e.ID), nil).
				With(plan.Downtime))
			return nil
		}},
}

var raiseExtnetDevices = resource.Action[resource.New, resource.NoInput]{
	Slug: "raise-devices", Title: "Start fallen devices", Modes: resource.AdminOnly,
	Plan: func(p *plan.Plan, _ resource.New, _ resource.NoInput) error {
		p.Add(plan.Do(i18n.M("Start every device that is down"), decort.RaiseExtnetDevices(), nil))
		p.Warn("This acts on every external network.")
		return nil
	},
}
