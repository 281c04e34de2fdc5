package catalog

import (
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
func deleteStep(p *plan.Plan, permanently bool, call decort.Call, status func(decort.ID, ...decort.Status) *decort.Check, id decort.ID) plan.Step {
	title := i18n.M("Move %s to the recycle bin", p.Subject)
	if permanently {
		title, p.Irreversible = i18n.M("Destroy %s", p.Subject), true
	}
	return plan.Do(title, call, status(id, decort.Removed(permanently)...)).With(plan.Removal)
}
