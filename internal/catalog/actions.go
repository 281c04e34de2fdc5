package catalog

import (
	"cmp"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has the shapes of action that many kinds share.

// oneStep declares an action with no form and one step.
func oneStep[T any](slug string, title i18n.Key, place resource.Place, blocked func(T) i18n.Key, step func(T) plan.Step) resource.Action[T, resource.NoInput] {
	return resource.Action[T, resource.NoInput]{Slug: slug, Title: title, Place: place, Blocked: blocked,
		Plan: func(p *plan.Plan, record T, _ resource.NoInput) error {
			p.Add(step(record))
			return nil
		}}
}

// deleteStep moves something to the recycle bin or destroys it, which needs its name typed.
func deleteStep(p *plan.Plan, permanently bool, call decort.Call, status statusCheck, id decort.ID) plan.Step {
	title := i18n.M("Move %s to the recycle bin", p.Subject)
	if permanently {
		title, p.Irreversible = i18n.M("Destroy %s", p.Subject), true
	}
	return plan.Do(title, call, status(id, decort.Removed(permanently)...)).With(plan.Removal)
}

type (
	statusCheck = func(decort.ID, ...decort.Status) *decort.Check
	powerCheck  = func(decort.ID, decort.TechStatus) *decort.Check
	// A plainCall needs nothing but the resource's ID.
	plainCall = func(decort.ID) decort.Call
)

func enableStep(object decort.Object, status statusCheck, enable plainCall) plan.Step {
	return plan.Do(i18n.M("Enable %s", object.Name), enable(object.ID), status(object.ID, decort.InService...))
}

func enableAction[T decort.Record](status statusCheck, enable plainCall) resource.Operation[T] {
	return oneStep("enable", "Enable", resource.Primary,
		func(r T) i18n.Key {
			if r.Identity().Status == decort.Disabled {
				return ""
			}
			return cmp.Or(unusable(r), "It is enabled already.")
		},
		func(r T) plan.Step { return enableStep(r.Identity(), status, enable) })
}

// disableAction counts as downtime, since the platform stops what it disables.
func disableAction[T decort.Record](status statusCheck, disable plainCall) resource.Operation[T] {
	return oneStep("disable", "Disable", resource.InMenu,
		func(r T) i18n.Key {
			return cmp.Or(onlyIf(r.Identity().Status != decort.Disabled, "It is disabled already."), unusable(r))
		},
		func(r T) plan.Step {
			o := r.Identity()
			return plan.Do(i18n.M("Disable %s", o.Name), disable(o.ID), status(o.ID, decort.Disabled)).With(plan.Downtime)
		})
}

// restoreAction takes a resource out of the recycle bin. enable is nil for kinds that need none afterwards (GEN-8).
func restoreAction[T decort.Record](status statusCheck, restore, enable plainCall) resource.Operation[T] {
	return resource.Action[T, resource.NoInput]{Slug: "restore", Title: "Restore", Place: resource.Primary, Blocked: notDeleted[T],
		Plan: func(p *plan.Plan, r T, _ resource.NoInput) error {
			o := r.Identity()
			p.Add(plan.Do(i18n.M("Take %s out of the recycle bin", o.Name), restore(o.ID), status(o.ID, append(slices.Clone(decort.InService), decort.Disabled)...)))
			if enable != nil {
				p.Add(enableStep(o, status, enable))
			}
			return nil
		}}
}

// powerActions are start and stop for something made of VMs.
func powerActions[T decort.Record](powerOf func(T) decort.TechStatus, power powerCheck, start, stop plainCall) []resource.Operation[T] {
	only := func(state decort.TechStatus, otherwise i18n.Key) func(T) i18n.Key {
		return func(r T) i18n.Key {
			return cmp.Or(unusable(r), onlyIf(!powerOf(r).Busy(), busy), onlyIf(powerOf(r) == state, otherwise))
		}
	}
	return []resource.Operation[T]{
		oneStep("start", "Start", resource.Primary, only(decort.Stopped, "It is not stopped."), func(r T) plan.Step {
			o := r.Identity()
			return plan.Do(i18n.M("Start %s", o.Name), start(o.ID), power(o.ID, decort.Started))
		}),
		oneStep("stop", "Stop", resource.InMenu, only(decort.Started, "It is not running."), func(r T) plan.Step {
			o := r.Identity()
			return plan.Do(i18n.M("Stop %s", o.Name), stop(o.ID), power(o.ID, decort.Stopped)).With(plan.Downtime)
		}),
	}
}

func powerInBulk[T decort.Record](powerOf func(T) decort.TechStatus) []resource.Bulk[T] {
	is := func(state decort.TechStatus) func(T) bool {
		return func(r T) bool { return usable(r) && powerOf(r) == state }
	}
	return []resource.Bulk[T]{{Slug: "start", Already: is(decort.Started)}, {Slug: "stop", Already: is(decort.Stopped)}}
}

func binInBulk[T decort.Record]() []resource.Bulk[T] {
	return []resource.Bulk[T]{
		{Slug: "restore", Already: func(r T) bool { return !r.Identity().Status.Gone() }},
		{Slug: "delete", Already: func(r T) bool { return r.Identity().Status.Final() }},
	}
}
