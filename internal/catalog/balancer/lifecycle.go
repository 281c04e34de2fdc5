package balancer

import (
	"cmp"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// pairAddresses is how many more addresses a pair takes in each network: the second node's, and the shared one.
const pairAddresses = 2

func whenBalancerBusy(b decort.Balancer) i18n.Key {
	return cmp.Or(state.Unusable(b), state.OnlyIf(!b.TechStatus.Busy(), state.Busy))
}

func unlessBalancerRuns(b decort.Balancer) i18n.Key {
	return cmp.Or(whenBalancerBusy(b), state.OnlyIf(b.TechStatus == decort.Started, "It is not running."))
}

type createBalancerInput struct {
	decort.NewBalancer
	group  decort.Group
	extnet decort.Extnet
	vins   decort.Vins
}

var createBalancer = resource.Action[resource.New, createBalancerInput]{
	Slug: "create", Title: "Create load balancer", Form: createBalancerForm,
	Plan: func(p *plan.Plan, _ resource.New, in createBalancerInput) error {
		b := in.NewBalancer
		b.GroupID, b.ExtnetID, b.VinsID = in.group.ID, in.extnet.ID, in.vins.ID
		if b.ExtnetID == 0 && b.VinsID == 0 {
			return form.Invalid("extnet", "Choose an external network, a private one, or both.")
		}
		ready := decort.BalancerStatus(p.NextID(), decort.InService...)
		if b.Start {
			ready = decort.BalancerPower(p.NextID(), decort.Started)
		}
		id := p.Create(kinds.Balancer, decort.FindBalancer(b.GroupID, b.Name),
			plan.Do(i18n.M("Create %s in %s", b.Name, in.group.Name), decort.CreateBalancer(b), ready).
				Set("External network", i18n.Raw(in.extnet.Name)).Set("Private network", i18n.Raw(in.vins.Name)).
				Set("High availability", i18n.YesNo(b.HighlyAvailable)))
		if len(b.Sysctl) > 0 {
			p.Add(plan.Verify(i18n.M("Check that the kernel settings took effect"),
				decort.BalancerSysctl(id, b.Sysctl)))
		}
		return nil
	},
}

func createBalancerForm(f *resource.Form, _ resource.New, in *createBalancerInput) {
	name := fields.Name(f, &in.Name).Hint("It cannot be changed later.")
	fields.Group(f, &in.group)
	owner := quota.OwnerIn(in.group)
	quota.Prefetch(f, owner)
	fields.MustBeFree(f, name, decort.FindBalancer(in.group.ID, in.Name), 0)

	f.Section("Network")
	resource.Pick(f, &in.extnet, "extnet", "External network", kinds.ExtnetSource,
		kinds.ExtnetsFor(owner.AccountID, in.group.GID)).Optional().
		Hint("Where clients come from. Leave it empty for an internal balancer.")
	resource.Pick(f, &in.vins, "vins", "Private network", kinds.VinsSource, kinds.VinsFor(owner, in.group.GID)).
		Optional().Hint("Where the servers are.")
	f.Bool(&in.HighlyAvailable, "highly_available", "High availability").
		Hint("Two nodes that share an address. It takes three addresses in each network.")

	f.Folded("More options")
	fields.Description(f, &in.Description, "")
	sysctlField(f, &in.Sysctl)
	f.Bool(&in.Start, "start", "Start the balancer when it is ready").Default(true)

	if in.extnet.ID != 0 {
		quota.Need(f, owner, quota.PublicIPs.Demand(addressesOf(in.HighlyAvailable), "extnet"))
	}
}

// addressesOf is how many addresses a new balancer takes in each network.
func addressesOf(highlyAvailable bool) int {
	if highlyAvailable {
		return 1 + pairAddresses
	}
	return 1
}

var startBalancer = resource.Action[decort.Balancer, resource.NoInput]{
	Slug: "start", Title: "Start", Inverse: "stop", Place: display.Primary,
	Blocked: func(b decort.Balancer) i18n.Key {
		return cmp.Or(whenBalancerBusy(b), state.OnlyIf(b.TechStatus != decort.Started, "It is running already."))
	},
	Plan: func(p *plan.Plan, b decort.Balancer, _ resource.NoInput) error {
		if b.Status == decort.Created { // only an enabled one starts
			p.Add(plan.Do(i18n.M("Enable %s", b.Name), decort.EnableBalancer(b.ID),
				decort.BalancerStatus(b.ID, decort.Enabled)))
		}
		p.Add(plan.Do(i18n.M("Start %s", b.Name), decort.StartBalancer(b.ID),
			decort.BalancerPower(b.ID, decort.Started)))
		return nil
	},
}

var (
	stopBalancer = namingParts(actions.OneStep("stop", "Stop", display.InMenu, unlessBalancerRuns,
		func(b decort.Balancer) plan.Step {
			return plan.Do(i18n.M("Stop %s", b.Name), decort.StopBalancer(b.ID),
				decort.BalancerPower(b.ID, decort.Stopped)).
				With(plan.Downtime)
		})).RevertedBy("start")
	// A restart ends as it began, so there is nothing to check.
	restartBalancer = actions.OneStep("restart", "Restart", display.InMenu, unlessBalancerRuns,
		func(b decort.Balancer) plan.Step {
			return plan.Do(i18n.M("Restart %s", b.Name), decort.RestartBalancer(b.ID), nil).With(plan.Downtime)
		})
)

var describeBalancer = resource.Action[decort.Balancer, string]{
	Slug: "describe", Title: "Edit description", Inverse: "describe", Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, description *string) {
		fields.Description(f, description, b.Description)
	},
	Plan: func(p *plan.Plan, b decort.Balancer, description string) error {
		addIfChanged(p, plan.Do(i18n.M("Update the balancer"), decort.DescribeBalancer(b.ID, description),
			decort.BalancerDescribed(b.ID, description)).
			Change("Description", i18n.Raw(b.Description), i18n.Raw(description)))
		return nil
	},
}

func addIfChanged(p *plan.Plan, step plan.Step) {
	if len(step.Changes) > 0 {
		p.Add(step)
	}
}

var pairBalancer = resource.Action[decort.Balancer, resource.NoInput]{
	Slug: "make-highly-available", Title: "Make highly available",
	Blocked: func(b decort.Balancer) i18n.Key {
		return cmp.Or(whenBalancerBusy(b), state.OnlyIf(!b.HighlyAvailable, "It is highly available already."))
	},
	Form: func(f *resource.Form, b decort.Balancer, _ *resource.NoInput) {
		if b.ExtnetID != 0 {
			quota.Need(f, balancerOwner(f, b), quota.PublicIPs.Demand(pairAddresses, ""))
		}
	},
	Plan: func(p *plan.Plan, b decort.Balancer, _ resource.NoInput) error {
		p.Irreversible = true // it has no inverse
		p.Add(plan.Do(i18n.M("Add a second node and a shared address"), decort.PairBalancer(b.ID),
			decort.BalancerPaired(b.ID, true)))
		if len(boundPorts(b)) > 0 {
			p.Warn("Only the shared address survives the loss of a node. Afterwards, see that the bindings and your DNS records use it.")
		}
		return nil
	},
}

var resetBalancer = resource.Action[decort.Balancer, resource.NoInput]{
	Slug: "reset-config", Title: "Reset configuration", Danger: true, Blocked: whenBalancerBusy,
	Plan: func(p *plan.Plan, b decort.Balancer, _ resource.NoInput) error {
		p.Irreversible = true
		p.LoseSubject()
		p.Add(plan.Do(i18n.M("Delete every frontend and backend"), decort.ResetBalancer(b.ID),
			decort.BalancerBare(b.ID, true)).With(plan.Removal))
		affectParts(p, b)
		return nil
	},
}

var deleteBalancer = resource.Action[decort.Balancer, actions.Deletion]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.Balancer],
	Form: actions.DeletionFields[decort.Balancer],
	Plan: func(p *plan.Plan, b decort.Balancer, in actions.Deletion) error {
		p.Add(actions.DeleteStep(p, in.Permanently, decort.DeleteBalancer(b.ID, in.Permanently), decort.BalancerStatus,
			b.ID))
		affectParts(p, b)
		in.Plan(p, in.Permanently)
		return nil
	},
}

// namingParts makes an action that halts a balancer list what stops with it.
func namingParts(action actions.Plain[decort.Balancer]) actions.Plain[decort.Balancer] {
	planSteps := action.Plan
	action.Plan = func(p *plan.Plan, b decort.Balancer, in resource.NoInput) error {
		affectParts(p, b)
		return planSteps(p, b, in)
	}
	return action
}

// affectParts lists what stops working when a balancer does, or its whole configuration goes.
func affectParts(p *plan.Plan, b decort.Balancer) {
	for _, frontend := range b.Frontends {
		for _, binding := range frontend.Bindings {
			p.AffectPart(binding.Socket(), "stops answering (frontend %s)", frontend.Name)
		}
	}
	for _, backend := range b.Backends {
		for _, name := range partNames(backend.Servers) {
			p.AffectPart(name, "no more traffic (backend %s)", backend.Name)
		}
	}
}
