// Package actions has the shapes of action that many kinds share, such as enable, disable, restore and delete.
package actions

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// OneStep declares an action with no form and one step.
func OneStep[T any](
	slug string, title i18n.Key, place display.Place, blocked func(T) i18n.Key, step func(T) plan.Step,
) Plain[T] {
	return Plain[T]{Slug: slug, Title: title, Place: place, Blocked: blocked,
		Plan: func(p *plan.Plan, record T, _ resource.NoInput) error {
			p.Add(step(record))
			return nil
		}}
}

// DeleteStep moves something to the recycle bin or destroys it, which needs its name typed.
func DeleteStep(p *plan.Plan, permanently bool, call decort.Call, status StatusCheck, id decort.ID) plan.Step {
	title := i18n.M("Move %s to the recycle bin", p.Subject)
	if permanently {
		title, p.Irreversible = i18n.M("Destroy %s", p.Subject), true
	}
	return plan.Do(title, call, status(id, decort.Removed(permanently)...)).With(plan.Removal)
}

type (
	// StatusCheck makes the check that a resource has one of some statuses.
	StatusCheck = func(decort.ID, ...decort.Status) *decort.Check
	powerCheck  = func(decort.ID, decort.TechStatus) *decort.Check
	// A PlainCall needs nothing but the resource's ID.
	PlainCall = func(decort.ID) decort.Call
)

// EnableStep enables a resource, and waits until it is in service.
func EnableStep(object decort.Object, status StatusCheck, enable PlainCall) plan.Step {
	return plan.Do(i18n.M("Enable %s", object.Name), enable(object.ID), status(object.ID, decort.InService...))
}

// Enable puts a disabled resource back in service.
func Enable[T decort.Record](status StatusCheck, enable PlainCall) Plain[T] {
	return OneStep("enable", "Enable", display.Primary,
		func(r T) i18n.Key {
			if r.Identity().Status == decort.Disabled {
				return ""
			}
			return cmp.Or(state.Unusable(r), "It is enabled already.")
		},
		func(r T) plan.Step { return EnableStep(r.Identity(), status, enable) })
}

// DisableStep counts as downtime, since the platform stops what it disables.
func DisableStep(object decort.Object, status StatusCheck, disable PlainCall) plan.Step {
	return plan.Do(i18n.M("Disable %s", object.Name), disable(object.ID), status(object.ID, decort.Disabled)).
		With(plan.Downtime)
}

// Disable takes a resource out of service.
func Disable[T decort.Record](status StatusCheck, disable PlainCall) Plain[T] {
	return OneStep("disable", "Disable", display.InMenu, state.NotEnabled[T],
		func(r T) plan.Step { return DisableStep(r.Identity(), status, disable) })
}

// Restore takes a resource out of the recycle bin. enable is nil for kinds that need none afterwards.
func Restore[T decort.Record](status StatusCheck, restore, enable PlainCall) Plain[T] {
	return Plain[T]{Slug: "restore", Title: "Restore", Place: display.Primary,
		Blocked: state.NotDeleted[T],
		Plan: func(p *plan.Plan, r T, _ resource.NoInput) error {
			o := r.Identity()
			p.Add(plan.Do(i18n.M("Take %s out of the recycle bin", o.Name), restore(o.ID),
				status(o.ID, append(slices.Clone(decort.InService), decort.Disabled)...)))
			if enable != nil {
				p.Add(EnableStep(o, status, enable))
			}
			return nil
		}}
}

// Power declares start and stop for something made of VMs.
func Power[T decort.Record](
	powerOf func(T) decort.TechStatus, power powerCheck, start, stop PlainCall,
) []resource.Operation[T] {
	only := func(wanted decort.TechStatus, otherwise i18n.Key) func(T) i18n.Key {
		return func(r T) i18n.Key {
			return cmp.Or(state.Unusable(r), state.OnlyIf(!powerOf(r).Busy(), state.Busy),
				state.OnlyIf(powerOf(r) == wanted, otherwise))
		}
	}
	return []resource.Operation[T]{
		OneStep("start", "Start", display.Primary, only(decort.Stopped, "It is not stopped."), func(r T) plan.Step {
			o := r.Identity()
			return plan.Do(i18n.M("Start %s", o.Name), start(o.ID), power(o.ID, decort.Started))
		}).RevertedBy("stop"),
		OneStep("stop", "Stop", display.InMenu, only(decort.Started, "It is not running."), func(r T) plan.Step {
			o := r.Identity()
			return plan.Do(i18n.M("Stop %s", o.Name), stop(o.ID), power(o.ID, decort.Stopped)).With(plan.Downtime).
				Warn(state.PowerMayBeCut)
		}).RevertedBy("start"),
	}
}

// PowerInBulk offers start and stop for many resources at once.
func PowerInBulk[T decort.Record](powerOf func(T) decort.TechStatus) []resource.Bulk[T] {
	is := func(wanted decort.TechStatus) func(T) bool {
		return func(r T) bool { return state.Usable(r) && powerOf(r) == wanted }
	}
	return []resource.Bulk[T]{{Slug: "start", Already: is(decort.Started)}, {Slug: "stop", Already: is(decort.Stopped)}}
}

// BinInBulk offers restore and delete for many resources at once.
func BinInBulk[T decort.Record]() []resource.Bulk[T] {
	return []resource.Bulk[T]{
		{Slug: "restore", Already: func(r T) bool { return !r.Identity().Status.Gone() }},
		{Slug: resource.DeleteSlug},
	}
}
