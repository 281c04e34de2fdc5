// Package plan describes a change as plain data: what was asked for, and the steps that do it.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Request asks for one action. It is all that is needed to plan the action again.
type Request struct {
	Mode decort.Mode `json:"mode"`
	Kind string      `json:"kind"`
	// ID is empty for a create, and for a Bulk request, whose input names its resources.
	ID     string     `json:"id,omitempty"`
	Bulk   bool       `json:"bulk,omitempty"`
	Action string     `json:"action"`
	Input  url.Values `json:"input,omitempty"`
	Later  Later      `json:"later,omitzero"`
	// Reverts is the ID of the job whose inverse this is.
	Reverts string `json:"reverts,omitempty"`
	// InGroup is the resource group in which the resource must still be, or 0.
	InGroup decort.ID `json:"inGroup,omitempty"`

	// A bulk request's children may have an action to run First.
	// With SkipIfDone, one that finds its work done succeeds.
	First      string `json:"first,omitempty"`
	SkipIfDone bool   `json:"unlessSo,omitempty"`
}

// ErrAlreadySo is the answer to a stored request that finds nothing to do at its turn.
var ErrAlreadySo = errors.New("it is so already")

// Later is when a job is to run. At has the offset of the Zone that the person named.
type Later struct {
	At   time.Time `json:"at"`
	Zone string    `json:"zone,omitempty"`
}

// IsZero reports whether the job is to run at once.
func (l Later) IsZero() bool { return l.At.IsZero() }

func (l Later) String() string {
	if l.Zone == "" {
		return l.At.Format("2006-01-02 15:04 -07:00")
	}
	return l.At.Format("2006-01-02 15:04 ") + l.Zone
}

// Digest tells one request from another.
func (r Request) Digest() string { return digest(r) }

// A Plan is the answer to a Request.
type Plan struct {
	// Title is the action's, and Subject the name of what it acts on or makes.
	Title   i18n.Message
	Subject string
	Steps   []Step
	// Resources are what the plan changes. Jobs that share one run in order.
	Resources []string
	Warnings  []i18n.Message
	// Affected lists all that depends on the subject and is changed or lost with it, however much that is:
	// a job does not run if its plan comes to affect anything more.
	Affected []Affected
	// Losses are what a protection may forbid the plan to do, and Guards the protections that ask for approval of it.
	Losses []Loss `json:"-"`
	Guards Guards `json:",omitzero"`
	// Claims are what it adds to the use of quotas. They are not part of what is confirmed, as others change the room.
	Claims []Claim `json:"-"`
	// Undone is what a later Restore or Enable is to put back.
	Undone Undone `json:"-"`
	// Inverse is what reverts the plan's job. It is zero if nothing does.
	Inverse Inverse `json:"-"`
	// InBin is set if the subject is in the recycle bin. What is confirmed for it there holds only there.
	InBin bool
	// Forgone are the Warnings about steps that were asked for and cannot be taken.
	Forgone []Forgone `json:"-"`
	// Tidies is set if it is asked to remove what leads to its subject from other resources, whether there is any.
	Tidies bool `json:"-"`
	// Irreversible plans need the subject's name typed.
	Irreversible bool
	// Children are run by the step that RunEach adds.
	Children []Child
	// Of the resources that a bulk action was asked for, these are left out:
	// Already needs no change, and Refused cannot have it.
	Already, Refused []Affected
	// Omitted is what a copy goes without, and why.
	Omitted []Affected `json:",omitempty"`
	// TimeWarning is the one among the Warnings that is about when the plan runs, and not about what it does.
	TimeWarning i18n.Key `json:"-"`
	// Fixed is set if no form gives the plan, so that it is never made again.
	Fixed bool `json:"-"`

	// alike is set by RunMany, whose children differ in little but their values.
	alike bool
	// madeBefore counts the pending IDs of the earlier parts of a Build.
	madeBefore int
}

// Confirmation is what must be typed for an irreversible plan: the subject's name, or how many there are.
func (p Plan) Confirmation() string {
	if len(p.Children) > 1 {
		return strconv.Itoa(len(p.Children))
	}
	return strings.TrimSpace(p.Subject)
}

// AskToConfirm says what to type.
func (p Plan) AskToConfirm() i18n.Message {
	if len(p.Children) > 1 {
		return i18n.M("This cannot be undone. Type how many there are, %s, to confirm.", p.Confirmation())
	}
	return i18n.M("This cannot be undone. Type the name, %s, to confirm.", p.Confirmation())
}

// Affected is something that a plan touches besides its subject.
type Affected struct {
	Kind, ID, Name string
	Effect         i18n.Message
	// Part tells apart several effects on one resource, such as on each of a network's rules.
	Part string
	// Moot is set on a child's effect on something that its parent destroys in any case, which is not worth showing.
	Moot bool `json:"-"`
}

// Resource names an object for ordering jobs.
func Resource(kind, id string) string { return kind + "/" + id }

// Add appends steps, with their warnings.
func (p *Plan) Add(steps ...Step) {
	p.Steps = append(p.Steps, steps...)
	for _, step := range steps {
		if step.Warning != "" {
			p.WarnOnce(step.Warning)
		}
	}
}

// WarnOnce is Warn, unless the plan has that warning already.
func (p *Plan) WarnOnce(key i18n.Key) {
	if !slices.ContainsFunc(p.Warnings, func(w i18n.Message) bool { return w.Key == key }) {
		p.Warn(key)
	}
}

// Touch declares another object that the plan changes.
func (p *Plan) Touch(kind string, id decort.ID) { p.Hold(Resource(kind, id.String())) }

// Hold declares a resource by its name.
func (p *Plan) Hold(resource string) {
	if !slices.Contains(p.Resources, resource) {
		p.Resources = append(p.Resources, resource)
	}
}

// Warn adds something that the person should read before confirming.
func (p *Plan) Warn(key i18n.Key, args ...any) { p.Warnings = append(p.Warnings, i18n.M(key, args...)) }

// Forgone is a step that a plan goes without, and the warning that says why.
type Forgone struct{ Title, Warning i18n.Message }

// Forgo says that a step cannot be taken. A job does not run if its plan comes to forgo more.
func (p *Plan) Forgo(step Step, why i18n.Message) {
	warning := i18n.M("Left undone: “%s”. %s", step.Title, why)
	p.Warnings = append(p.Warnings, warning)
	p.Forgone = append(p.Forgone, Forgone{step.Title, warning})
}

// Affect lists a dependant and what happens to it.
func (p *Plan) Affect(kind string, object decort.Object, effect i18n.Key, args ...any) {
	p.Affected = append(p.Affected,
		Affected{Kind: kind, ID: object.Key(), Name: object.Name, Effect: i18n.M(effect, args...)})
}

// AffectPart is Affect for something that has no page of its own, such as a snapshot.
func (p *Plan) AffectPart(name string, effect i18n.Key, args ...any) {
	p.Affected = append(p.Affected, Affected{Name: name, Effect: i18n.M(effect, args...)})
}

// AllResources is the plan's Resources, and those of its children.
func (p Plan) AllResources() []string {
	all := slices.Clone(p.Resources)
	for _, child := range p.Children {
		all = append(all, child.Plan.Resources...)
	}
	return all
}

// AllAffected is the plan's Affected, and those of its children.
func (p Plan) AllAffected() []Affected {
	all := slices.Clone(p.Affected)
	for _, child := range p.Children {
		for _, a := range child.Plan.Affected {
			if a.Moot {
				continue
			}
			a.Effect = i18n.M("%s: %s", child.Plan.Subject, a.Effect)
			all = append(all, a)
		}
	}
	return all
}

// Harmless reports whether the plan may run with no confirmation.
func (p Plan) Harmless() bool {
	return len(p.Steps) == 1 && p.Steps[0].Impact == NoImpact && p.Steps[0].Makes == nil &&
		p.Steps[0].MakesNamed == (Named{}) &&
		len(p.Warnings) == 0 && !p.Irreversible &&
		len(p.Children) == 0 && !p.NeedsApproval()
}

// Downtime reports whether something stops serving while the plan runs.
func (p Plan) Downtime() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Impact == Downtime })
}

// Disruptive reports whether any step has an impact.
func (p Plan) Disruptive() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Impact != NoImpact })
}

// TakesReason reports whether any call of the plan records a reason in that mode, or a person will read one.
func (p Plan) TakesReason(mode decort.Mode) bool {
	if p.ChangesProtection() {
		return p.Steps[0].Protect.To == nil // which has a reason of its own
	}
	return p.NeedsApproval() ||
		slices.ContainsFunc(p.Steps, func(s Step) bool { return slices.Contains(s.Call.ReasonIn, mode) }) ||
		slices.ContainsFunc(p.Children, func(c Child) bool { return c.Plan.TakesReason(mode) })
}

// timeWarningMark ends the Digest of a plan that has a TimeWarning.
const timeWarningMark = "-warned"

// WarnOfTime adds the plan's TimeWarning.
func (p *Plan) WarnOfTime(key i18n.Key, args ...any) {
	p.Warn(key, args...)
	p.TimeWarning = key
}

// DoesAsShown reports whether the plan does what the one with that Digest did, whenever either was to run.
func (p Plan) DoesAsShown(digest string) bool {
	return strings.TrimSuffix(digest, timeWarningMark) == p.digestOfEffects()
}

// WarnsBeyond reports whether the plan has a TimeWarning and the one with that Digest had none.
func (p Plan) WarnsBeyond(digest string) bool {
	return p.TimeWarning != "" && !strings.HasSuffix(digest, timeWarningMark)
}

// Digest changes whenever the preview of the plan does.
func (p Plan) Digest() string {
	if p.TimeWarning != "" {
		return p.digestOfEffects() + timeWarningMark
	}
	return p.digestOfEffects()
}

func (p Plan) digestOfEffects() string {
	shown := p
	shown.Steps, shown.Warnings = nil, nil
	for _, warning := range p.Warnings {
		if warning.Key != p.TimeWarning {
			shown.Warnings = append(shown.Warnings, warning)
		}
	}
	for _, step := range p.Steps {
		shown.Add(Step{Summary: step.Summary})
	}
	shown.Children, shown.Affected = nil, append(p.Changes(), p.Affected...)
	all := digest(shown)
	for _, child := range p.Children {
		all += child.Plan.Digest()
	}
	return digest(all)
}

func digest[T Request | Plan | decort.Call | string](value T) string {
	encoded, _ := json.Marshal(value) // plain data
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:16])
}
