package views

import (
	"time"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// awaitingApproval is the state of a job that waits for a second person.
const awaitingApproval = "awaiting_approval"

// A Protection is one that covers a resource. It is also the JSON of the API.
type Protection struct {
	// Kind, ID and Name are of what it is set on.
	Kind         string    `json:"kind"`
	ID           string    `json:"id"`
	Name         string    `json:"name"`
	Reason       string    `json:"reason"`
	SecondPerson bool      `json:"second_person"`
	By           string    `json:"by"`
	At           time.Time `json:"at"`
}

// ProtectionsOf is never nil.
func ProtectionsOf(protections []plan.Protection) []Protection {
	shown := make([]Protection, len(protections))
	for i, p := range protections {
		shown[i] = Protection{Name: p.Name, Reason: p.Reason, SecondPerson: p.SecondPerson, By: p.By, At: p.At}
		shown[i].Kind, shown[i].ID = plan.SplitResource(p.Resource)
	}
	return shown
}

func (p Protection) ref() display.Ref { return display.Ref{Kind: p.Kind, ID: p.ID} }

func (p Protection) effect() i18n.Key {
	if p.SecondPerson {
		return "To delete, destroy, redeploy or roll it back, or to lift the protection, takes a second person's approval."
	}
	return "It cannot be deleted, destroyed, redeployed or rolled back."
}

// An Approval is a job's request for a second person, and their consent once it is given.
type Approval struct {
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	By        string    `json:"by,omitempty"`
	At        time.Time `json:"at,omitzero"`
	// These are given only for a single job, while it waits. With its steps, they are what is approved.
	Protections []Protection `json:"protections,omitempty"`
	Warnings    []string     `json:"warnings,omitempty"`
	Changes     []Effect     `json:"changes,omitempty"`
	Affected    []Effect     `json:"affected,omitempty"`
}

// An Effect is what a job does to something besides its subject.
type Effect struct {
	Kind   string `json:"kind"`
	ID     string `json:"id"`
	Name   string `json:"name"`
	Effect string `json:"effect"`
}

// Propose words what the job's owner was shown.
func (a *Approval) Propose(
	protections []plan.Protection, warnings []i18n.Message, changes, affected []plan.Affected, lang i18n.Lang,
) {
	a.Protections = ProtectionsOf(protections)
	for _, warning := range warnings {
		a.Warnings = append(a.Warnings, warning.In(lang))
	}
	a.Changes, a.Affected = effectsOf(changes, lang), effectsOf(affected, lang)
}

func effectsOf(affected []plan.Affected, lang i18n.Lang) (effects []Effect) {
	for _, one := range affected {
		effects = append(effects, Effect{one.Kind, one.ID, one.Name, one.Effect.In(lang)})
	}
	return effects
}
