package views

import (
	"slices"
	"strings"

	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A Form is an action's form, or its confirmation.
type Form struct {
	*resource.Draft
	// Ref has no ID for a create.
	Ref display.Ref
	// Key makes ten copies of one submit into one job.
	Key string
	// Sealed is the secret input, for the browser to keep.
	Sealed  string
	InPanel bool
	// Quiet is set until the first submit, and keeps fields that are still empty from being blamed.
	Quiet bool
	// Ahead are the jobs that come first.
	Ahead  []Blocker
	Notice i18n.Message
	// Reverted is the job of which this is the revert, or nil.
	Reverted *Job
	// Estimate is nil unless the change alters what is paid.
	Estimate *Estimate

	// Timing is the box that schedules the job and, once that is ticked, the fields that give its time.
	Timing   []*form.Field
	ForLater bool
	Curl     Curl

	Confirming        bool
	Reason, TypedName string
	ConfirmFault      form.Fault
}

// Curl is a form's request as a shell line, and the secret fields that are left out of it.
type Curl struct {
	Line    string
	LeftOut []string
}

func (f Form) errorOf(field *form.Field) i18n.Message {
	if f.Quiet && strings.TrimSpace(strings.Join(field.Values, "")) == "" {
		return i18n.Message{}
	}
	return field.Error
}

// unfolded reports whether a section of rare options has something wrong in it.
func (f Form) unfolded(section *form.Section) bool { return f.anyFault(section.Fields) }

func (f Form) anyFault(fields []*form.Field) bool {
	return slices.ContainsFunc(fields, func(field *form.Field) bool {
		return !f.errorOf(field).IsZero() || slices.ContainsFunc(field.Rows, f.anyFault)
	})
}

// strayFaults are those that belong to no field that is shown.
func (f Form) strayFaults() []form.Fault {
	return slices.DeleteFunc(f.Form.Faults(), func(fault form.Fault) bool {
		field := f.Form.Field(fault.Field)
		return field != nil && field.Control != form.Hidden && !field.Concealed
	})
}

// blocked reports whether the action is not possible now, whatever the input.
func (f Form) blocked() bool {
	return !f.Refusal.IsZero() &&
		!slices.ContainsFunc(f.Form.Fields(), func(field *form.Field) bool { return field.Control != form.Hidden })
}

func (f Form) postURL(env *Env) string {
	if f.Reverted != nil {
		return env.revertURL(f.Reverted.ID)
	}
	return env.RefURL(f.Ref) + "/" + f.Slug
}

func (f Form) backURL(env *Env) string {
	if f.Reverted != nil {
		return env.Base + env.JobPath(f.Reverted.ID)
	}
	if f.Ref.ID == "" || f.Ref.ID == resource.BulkID {
		return env.kindURL(f.Ref.Kind)
	}
	return env.RefURL(f.Ref)
}

func (f Form) confirmField(name string, label i18n.Key, text string) *form.Field {
	field := &form.Field{Name: "_" + name, Label: label, Values: []string{text}, Required: name == "confirm"}
	if f.ConfirmFault.Field == name {
		field.Error = f.ConfirmFault.Message
	}
	return field
}

// withRefused adds to a field's options what was chosen and is no longer among them. It stays chosen, and at fault,
// until the person chooses again: else the next refresh would drop it unnoticed.
func withRefused(field *form.Field) []form.Option {
	options := slices.Clone(field.Options)
	for _, value := range field.Values {
		offered := slices.ContainsFunc(options, func(o form.Option) bool { return o.Value == value })
		if value != "" && !offered && !field.Error.IsZero() {
			options = append(options, form.Option{Value: value, Label: i18n.M("No longer available")})
		}
	}
	return options
}

func fieldID(field *form.Field) string { return "field-" + field.Name }

// A preview lists this many of the jobs ahead, and of what it affects. Consent is given to all.
const (
	shownAhead    = 5
	shownAffected = plan.MaxChildren
)

// changedNotice tells of a value that someone else changed while the person was changing it too.
func changedNotice(field *form.Field) i18n.Message {
	if now := field.Default(); !field.Secret && !now.IsZero() {
		return i18n.M("%s is now %s, which is not what this form showed. Your value would replace it.",
			field.Label, now)
	}
	return i18n.M("%s is no longer what this form showed. Your value would replace it.", field.Label)
}

// creates is true of the fields of something new. Their summary stands beside them, so it needs no second showing.
func (f Form) creates() bool {
	return f.Ref.ID == "" && f.Reverted == nil && !f.Confirming && !f.InPanel
}

// createOp accepts the plan that the summary shows. With none, or with one that needs more than a click, it goes on
// to the confirmation.
func (f Form) createOp() string {
	if f.Err() != nil || f.Plan.Irreversible || f.Plan.NeedsApproval() {
		return "submit"
	}
	return "accept:" + f.Plan.Digest()
}

// buttonsID changes with each plan that is up for confirmation.
func (f Form) buttonsID() string {
	if f.Confirming {
		return "form-buttons-" + f.Plan.Digest()
	}
	return "form-buttons"
}
