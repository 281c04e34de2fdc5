package plan

import (
	"net/url"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Step is at most one write, and how to know that it is done. Jobs store it, so its JSON must stay readable.
type Step struct {
	Summary
	// Call is empty for a step that only waits for Until.
	Call decort.Call `json:"call"`
	// Until is true once the call has taken effect.
	Until *decort.Check `json:"until,omitempty"`
	// ReadBack is for a call that takes effect at once but rests on an unconfirmed name, which
	// the controller may ignore: the step fails if Until is false after the reply.
	ReadBack bool `json:"readBack,omitempty"`
	// OnlyIfNeeded skips the step if Until is true already, for what the platform may or may not have done by itself.
	OnlyIfNeeded bool      `json:"onlyIfNeeded,omitempty"`
	Makes        *Creation `json:"makes,omitempty"`
	MakesNamed   Named     `json:"makesNamed,omitzero"`
	// A step with a Batch, a Leftovers or a Protect has nothing else.
	Batch     *Batch            `json:"batch,omitempty"`
	Leftovers *Leftovers        `json:"survey,omitempty"`
	Protect   *ProtectionChange `json:"protect,omitempty"`
	// Advice gives the likely cause if the call is refused, or what to do if the read-back fails.
	Advice i18n.Message `json:"advice,omitzero"`
	// Warning comes with the step into any plan. It is for the preview, and is not stored.
	Warning i18n.Key `json:"-"`
}

// StepKind is what a worker does with a step.
type StepKind int

// The kinds of step.
const (
	// WriteStep sends its Call, and then waits for its Until.
	WriteStep StepKind = iota
	// WaitStep sends nothing, and only waits for its Until.
	WaitStep
	// BatchStep runs the job's children.
	BatchStep
	// ListStep lists what is left in a place.
	ListStep
	// ProtectStep sets or lifts a protection.
	ProtectStep
)

// Kind says which kind of step it is. That is not stored, so that the steps of every release have one.
func (s Step) Kind() StepKind {
	switch {
	case s.Batch != nil:
		return BatchStep
	case s.Leftovers != nil:
		return ListStep
	case s.Protect != nil:
		return ProtectStep
	case s.Call.Path == "":
		return WaitStep
	}
	return WriteStep
}

// A Summary is the part of a step that people see. It holds no secret.
type Summary struct {
	Title   i18n.Message `json:"title"`
	Changes []Change     `json:"changes,omitempty"`
	Impact  Impact       `json:"impact,omitempty"`
	When    When         `json:"when,omitempty"`
	// TakeBack is offered if the platform puts the step's effect off until the next start.
	TakeBack *TakeBack `json:"takeBack,omitempty"`
}

// A TakeBack is the action, on the same resource, that withdraws a change before it has taken effect.
type TakeBack struct {
	Action string     `json:"action"`
	Input  url.Values `json:"input"`
}

// A Change is a value before and after a step. Before is empty for something new.
type Change struct {
	Label  i18n.Key     `json:"label"`
	Before i18n.Message `json:"before,omitzero"`
	After  i18n.Message `json:"after,omitzero"`
	// Part tells apart several values of one resource that have the same label.
	Part string `json:"part,omitempty"`
	// Worded is set if the values are keys, which scripts and consent go by, and pages have better words for them.
	Worded *Wording `json:"worded,omitempty"`
}

// A Wording is a Change as pages show it.
type Wording struct {
	Before i18n.Message `json:"before,omitzero"`
	After  i18n.Message `json:"after,omitzero"`
}

// Wording is the change as pages show it.
func (c Change) Wording() Wording {
	if c.Worded != nil {
		return *c.Worded
	}
	return Wording{c.Before, c.After}
}

// Impact says how a step disrupts. One that does is never run unless the person has seen it.
type Impact string

// The impacts.
const (
	NoImpact Impact = ""
	Downtime Impact = "downtime"
	Removal  Impact = "removal"
)

// When says whether a step runs after an earlier one has failed or the job is cancelled.
type When string

// The occasions on which a step runs.
const (
	OnSuccess When = ""
	// Always is for putting things back, such as starting a VM that the job stopped.
	Always When = "always"
	// OnFailure is for removing what the job half made. It never touches an adopted object.
	OnFailure When = "on_failure"
)

// A Creation says what a step makes.
type Creation struct {
	Kind string `json:"kind"`
	// ID is the decort.Pending by which later steps refer to it.
	ID     decort.ID     `json:"id"`
	Lookup decort.Lookup `json:"lookup"`
}

// Do makes a step. until may be nil, for a call that leaves no trace to check, such as a reboot.
func Do(title i18n.Message, call decort.Call, until *decort.Check) Step {
	return Step{Summary: Summary{Title: title}, Call: call, Until: until}
}

// Verify makes a step that sends nothing and fails unless check holds.
func Verify(title i18n.Message, check *decort.Check) Step {
	return Do(title, decort.Call{}, check).WithReadBack()
}

// Create adds a step that makes an object of a kind, and returns the ID by which later steps can refer to it.
// The first one names the plan's subject, if it has none.
func (p *Plan) Create(kind string, lookup decort.Lookup, step Step) decort.ID {
	id := p.NextID()
	step.Makes = &Creation{Kind: kind, ID: id, Lookup: lookup}
	p.Add(step)
	if !lookup.Parent.IsPending() { // a pending ID means something else in each job
		p.Hold(Resource(kind, "in/"+lookup.Parent.String()+"/"+lookup.Name))
	}
	if p.Subject == "" {
		p.Subject = lookup.Name
	}
	return id
}

// NextID is the ID that the next Create will return, for that step's own Until.
func (p *Plan) NextID() decort.ID { return decort.Pending(p.made()) }

// With sets the step's impact.
func (s Step) With(impact Impact) Step { s.Impact = impact; return s }

// Warn sets the step's warning.
func (s Step) Warn(warning i18n.Key) Step { s.Warning = warning; return s }

// Advise sets the step's advice.
func (s Step) Advise(advice i18n.Message) Step { s.Advice = advice; return s }

// Run sets when the step runs.
func (s Step) Run(when When) Step { s.When = when; return s }

// WithReadBack sets ReadBack.
func (s Step) WithReadBack() Step { s.ReadBack = true; return s }

// IfNeeded sets OnlyIfNeeded.
func (s Step) IfNeeded() Step { s.OnlyIfNeeded = true; return s }

// Change shows a value before and after the step, if they differ.
func (s Step) Change(label i18n.Key, before, after i18n.Message) Step {
	if before.Error() != after.Error() {
		s.Changes = append(s.Changes[:len(s.Changes):len(s.Changes)],
			Change{Label: label, Before: before, After: after})
	}
	return s
}

// Set shows a value that the step gives to something new.
func (s Step) Set(label i18n.Key, value i18n.Message) Step {
	return s.Change(label, i18n.Message{}, value)
}
