package plan

import (
	"net/url"

	"decort-console/internal/i18n"
)

// An Inverse is the action, on the same resource, that puts back what a plan changes.
// Jobs store it in the clear, so it holds no secret and its JSON must stay readable.
type Inverse struct {
	// Action is empty if none of what this plan changes can be put back.
	Action string     `json:"action,omitempty"`
	Input  url.Values `json:"input,omitempty"`
	// Warnings are for whoever reverts, such as of a part that stays as it is.
	Warnings []i18n.Message `json:"warnings,omitempty"`
}

// RevertWith declares the plan's inverse.
func (p *Plan) RevertWith(action string, input url.Values) {
	p.Inverse.Action, p.Inverse.Input = action, input
}

// Warn adds something to read before reverting.
func (i *Inverse) Warn(key i18n.Key, args ...any) {
	i.Warnings = append(i.Warnings, i18n.M(key, args...))
}

// Leave says that the inverse does not put a value back.
func (i *Inverse) Leave(name i18n.Message) { i.Warn("%s: the former value cannot be put back.", name) }

// Of names the part, such as a tag, to which the step's changes belong.
func (s Step) Of(part string) Step {
	changes := make([]Change, len(s.Changes))
	for i, change := range s.Changes {
		change.Part = part
		changes[i] = change
	}
	s.Changes = changes
	return s
}

// SameValue reports whether two changes to one resource are of the same value.
func (c Change) SameValue(other Change) bool { return c.Label == other.Label && c.Part == other.Part }

// Name words the value that is changed.
func (c Change) Name() i18n.Message {
	if c.Part != "" {
		return i18n.Raw(c.Part)
	}
	return i18n.M(c.Label)
}
