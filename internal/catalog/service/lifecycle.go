package service

import (
	"cmp"
	"regexp"
	"slices"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// whenClusterOwns blocks every action, since a change behind a cluster's back breaks it.
func whenClusterOwns(s decort.Service) i18n.Key {
	return state.OnlyIf(s.Cluster.ID == 0, "It belongs to a Kubernetes cluster. Make the change on the cluster's page.")
}

func whenServiceUnsettled(s decort.Service) i18n.Key {
	return cmp.Or(whenClusterOwns(s), state.Unsettled(s), state.OnlyIf(!s.TechStatus.Busy(), state.Busy))
}

// whenServiceBusy blocks every ordinary change of a service.
func whenServiceBusy(s decort.Service) i18n.Key {
	return cmp.Or(whenServiceUnsettled(s), state.Unusable(s))
}

func whenServiceBlank(s decort.Service) i18n.Key {
	return cmp.Or(whenServiceBusy(s), state.OnlyIf(len(s.Groups) > 0, "It has no group yet. Add one to give it VMs."))
}

func whenServiceCannotStart(s decort.Service) i18n.Key {
	return cmp.Or(whenServiceBlank(s), state.OnlyIf(s.Status != decort.Created, "It is not enabled yet."),
		state.OnlyIf(!s.VMs.All(decort.Started), "It is running already."))
}

func whenServiceStopped(s decort.Service) i18n.Key {
	return cmp.Or(whenServiceBlank(s), state.OnlyIf(!s.VMs.All(decort.Stopped), "It is not running."))
}

// touchServiceVMs keeps the job in order with those on the VMs themselves.
func touchServiceVMs(p *plan.Plan, vms decort.ServiceVMs) {
	for _, vm := range vms {
		p.Touch(kinds.VM, vm.ID)
	}
}

func affectServiceVMs(p *plan.Plan, vms decort.ServiceVMs, effect i18n.Key) {
	touchServiceVMs(p, vms)
	for _, vm := range vms {
		p.Affect(kinds.VM, vm.Object, effect)
	}
}

// loseServiceVMs is affectServiceVMs for an effect that a protection forbids. A cluster may hold the VMs too.
func loseServiceVMs(p *plan.Plan, vms decort.ServiceVMs, effect i18n.Key) {
	affectServiceVMs(p, vms, effect)
	p.LoseSubject()
	for _, vm := range vms {
		p.Lose(kinds.VM, vm.ID)
	}
}

// whileAllStopped runs a step with the VMs off, and starts them again only if they ran.
// The platform starts them all or none, so it refuses when only some run.
func whileAllStopped(p *plan.Plan, vms decort.ServiceVMs, stop, step, start plan.Step) error {
	switch {
	case vms.All(decort.Stopped):
		p.Add(step)
	case vms.All(decort.Started):
		p.Add(stop, step, start.Run(plan.Always))
	default:
		return i18n.M("This needs the VMs stopped, and only some of them run. Stop them all first.")
	}
	return nil
}

func enableServiceStep(id decort.ID, name string) plan.Step {
	return plan.Do(i18n.M("Enable %s", name), decort.EnableService(id), decort.ServiceStatus(id, decort.Enabled))
}

func startServiceStep(s decort.Service) plan.Step {
	return plan.Do(i18n.M("Start %s, each group after its parents", s.Name), decort.StartService(s.ID),
		decort.ServicePower(s.ID, decort.Started))
}

func stopServiceStep(s decort.Service) plan.Step {
	return plan.Do(i18n.M("Stop %s", s.Name), decort.StopService(s.ID), decort.ServicePower(s.ID, decort.Stopped)).
		With(plan.Downtime).Warn(state.PowerMayBeCut)
}

var (
	startService = actions.OneStep("start", "Start", display.Primary, whenServiceCannotStart, startServiceStep).
			RevertedBy("stop")
	stopService = actions.OneStep("stop", "Stop", display.InMenu, whenServiceStopped, stopServiceStep).
			RevertedBy("start")

	// Unlike other kinds, a service that is CREATED is not enabled yet.
	enableService = actions.OneStep("enable", "Enable", display.Primary,
		func(s decort.Service) i18n.Key {
			if s.Status == decort.Disabled || s.Status == decort.Created {
				return whenServiceUnsettled(s)
			}
			return cmp.Or(whenServiceBusy(s), "It is enabled already.")
		},
		func(s decort.Service) plan.Step { return enableServiceStep(s.ID, s.Name) })

	disableService = actions.OneStep("disable", "Disable", display.InMenu,
		func(s decort.Service) i18n.Key {
			return cmp.Or(state.OnlyIf(s.Status != decort.Disabled, "It is disabled already."), whenServiceBusy(s))
		},
		func(s decort.Service) plan.Step {
			return plan.Do(i18n.M("Disable %s, which stops all its VMs", s.Name), decort.DisableService(s.ID),
				decort.ServiceStatus(s.ID, decort.Disabled)).
				With(plan.Downtime)
		})

	restoreService = actions.OneStep("restore", "Restore", display.Primary,
		func(s decort.Service) i18n.Key { return cmp.Or(whenClusterOwns(s), state.NotDeleted(s)) },
		func(s decort.Service) plan.Step {
			return plan.Do(i18n.M("Take %s out of the recycle bin", s.Name), decort.RestoreService(s.ID),
				decort.ServiceStatus(s.ID, append(slices.Clone(decort.InService), decort.Disabled)...))
		})
)

var deleteService = resource.Action[decort.Service, actions.Deletion]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: whenServiceUnsettled,
	Form: actions.DeletionFields[decort.Service],
	Plan: func(p *plan.Plan, s decort.Service, in actions.Deletion) error {
		p.Add(actions.DeleteStep(p, in.Permanently, decort.DeleteService(s.ID, in.Permanently), decort.ServiceStatus,
			s.ID))
		loseServiceVMs(p, s.VMs, "is deleted with it")
		in.Plan(p, in.Permanently)
		return nil
	},
}

type createServiceInput struct {
	decort.NewService
	group decort.Group
	keys  []string
}

var loginName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

var createService = resource.Action[resource.New, createServiceInput]{
	Slug: "create", Title: "Create service",
	Form: func(f *resource.Form, _ resource.New, in *createServiceInput) {
		name := fields.Name(f, &in.Name).Hint("It starts out blank. Add groups of VMs on its page.")
		fields.Group(f, &in.group)
		fields.MustBeFree(f, name, decort.FindService(in.group.ID, in.Name), 0)
		f.Section("SSH access to all its VMs")
		f.Text(&in.SSHUser, "ssh_user", "SSH user").Optional().
			Must(loginName.MatchString, "Use Latin letters, digits, dots, dashes and underscores.")
		f.SSHKeys(&in.keys, "ssh_key", "SSH public key").Optional().Example("ssh-ed25519 AAAA… name@host").
			Must(func(keys []string) bool { return len(keys) <= 1 }, "A service takes only one key.")
	},
	Plan: func(p *plan.Plan, _ resource.New, in createServiceInput) error {
		service := in.NewService
		service.GroupID = in.group.ID
		if len(in.keys) > 0 {
			service.SSHKey = in.keys[0]
		}
		if service.SSHKey != "" && service.SSHUser == "" {
			return form.Invalid("ssh_user", "Say whose key this is.")
		}
		id := p.Create(kinds.Service, decort.FindService(service.GroupID, service.Name),
			plan.Do(i18n.M("Create %s in %s", service.Name, in.group.Name), decort.CreateService(service),
				decort.ServiceStatus(p.NextID(), decort.InService...)).
				Set("SSH user", i18n.Raw(service.SSHUser)))
		p.Add(enableServiceStep(id, service.Name))
		return nil
	},
}
