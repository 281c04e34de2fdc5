package views

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Job is a job in the reader's language. It is also the JSON of the API and of the stream.
type Job struct {
	ID         string    `json:"id"`
	State      string    `json:"state"`
	StateText  string    `json:"state_text"`
	Owner      string    `json:"owner"`
	Mode       string    `json:"mode"`
	Kind       string    `json:"kind"`
	ResourceID string    `json:"resource_id,omitempty"`
	Action     string    `json:"action"`
	Title      string    `json:"title"`
	Subject    string    `json:"subject"`
	Reason     string    `json:"reason,omitempty"`
	Resources  []string  `json:"resources"`
	ParentID   string    `json:"parent_id,omitempty"`
	After      []string  `json:"after,omitempty"`
	Children   int       `json:"children,omitempty"`
	Steps      []Step    `json:"steps"`
	Error      *JobError `json:"error,omitempty"`
	Cancelling bool      `json:"cancelling,omitempty"`
	RunAt      time.Time `json:"run_at,omitzero"`
	TimeZone   string    `json:"time_zone,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	EndedAt    time.Time `json:"ended_at,omitzero"`
	// Alert is set if something that the job stopped may still be off.
	Alert string `json:"alert,omitempty"`
	// Approval is set for a job that a protection made wait for a second person.
	Approval *Approval `json:"approval,omitempty"`
	// Reverts is the ID of the job whose inverse this is.
	Reverts string `json:"reverts,omitempty"`
	// These are given only for a single job.
	Decisions    []string  `json:"decisions,omitempty"`
	Question     string    `json:"-"`
	WaitsFor     *Blocker  `json:"waits_for,omitempty"`
	WaitsForSlot bool      `json:"waits_for_slot,omitempty"`
	FormURL      string    `json:"form_url,omitempty"`
	AgainURL     string    `json:"again_url,omitempty"`
	Revertible   bool      `json:"revertible,omitempty"`
	Remains      []Remnant `json:"remains,omitempty"`
	// Candidates may be what the step with an unknown outcome made.
	Candidates []Remnant `json:"candidates,omitempty"`
	// Refused is set if the job failed when it was planned again, so that its form is a better way on than a retry.
	Refused bool `json:"-"`
	// Builds is set if its children each make a part of a whole, and its revert removes those.
	Builds bool `json:"-"`
	// Gave is what a create that has succeeded gave to the new resource.
	Gave []plan.Change `json:"-"`
	// Creates is set if it has succeeded in making its subject. Made is what else its steps made.
	Creates bool          `json:"-"`
	Made    []display.Ref `json:"-"`
}

// A Remnant is something that a job which has not succeeded set out to make. It has no ID if none was ever learnt.
type Remnant struct {
	Kind  string       `json:"kind"`
	ID    string       `json:"id,omitempty"`
	Name  string       `json:"name"`
	State RemnantState `json:"state"`
	// Mode is the one in which the reader can open it.
	Mode decort.Mode `json:"-"`
}

// RemnantState is what has become of a Remnant.
type RemnantState string

// The states of a Remnant.
const (
	RemnantLeft    RemnantState = "left"
	RemnantDeleted RemnantState = "deleted"
	RemnantGone    RemnantState = "gone"
	RemnantUnknown RemnantState = "unknown"
)

func (r Remnant) words() i18n.Message {
	switch r.State {
	case RemnantLeft:
		return i18n.M("%s was made and is still there, perhaps incomplete.", r.Name)
	case RemnantDeleted:
		return i18n.M("%s was made, and is now in the recycle bin.", r.Name)
	case RemnantGone:
		return i18n.M("Nothing is left of %s.", r.Name)
	default:
		return i18n.M("Whether anything is left of %s could not be checked.", r.Name)
	}
}

func (r Remnant) url(env *Env) string {
	inMode := *env
	inMode.Mode = r.Mode
	if ref := (display.Ref{Kind: r.Kind, ID: r.ID}); r.State != RemnantGone && inMode.links(ref) {
		return inMode.RefURL(ref)
	}
	return ""
}

// FromJobParam names, in a form's address, the job whose input fills it in.
const FromJobParam = "_job"

// A Blocker is a job that another waits for. Only its State is given to those who may not see it.
type Blocker struct {
	ID      string `json:"id,omitempty"`
	State   string `json:"state"`
	Title   string `json:"title,omitempty"`
	Subject string `json:"subject,omitempty"`
	Owner   string `json:"owner,omitempty"`
	// Cancellable is set in a preview, if it has sent nothing and the reader may cancel it.
	Cancellable bool `json:"cancellable,omitempty"`
}

// Deferred is what has been saved for a resource's next start.
type Deferred struct {
	Changes  []plan.Change
	TakeBack *plan.TakeBack
}

// A JobError is a failure in our words and in the controller's.
type JobError struct {
	Message    string `json:"message"`
	Controller string `json:"controller,omitempty"`
}

// A Step is one step of a job or of a preview.
type Step struct {
	Title     string      `json:"title"`
	State     string      `json:"state"`
	Endpoint  string      `json:"endpoint,omitempty"`
	Changes   []Change    `json:"changes,omitempty"`
	Impact    plan.Impact `json:"impact,omitempty"`
	When      plan.When   `json:"when,omitempty"`
	StartedAt time.Time   `json:"started_at,omitzero"`
	EndedAt   time.Time   `json:"ended_at,omitzero"`
	Task      string      `json:"task,omitempty"`
	Stage     string      `json:"stage,omitempty"`
	Log       []string    `json:"log,omitempty"`
	Note      string      `json:"note,omitempty"`
	Error     *JobError   `json:"error,omitempty"`
}

// A Change is a value before and after a step.
type Change struct {
	Label  string `json:"label"`
	Before string `json:"before,omitempty"`
	After  string `json:"after"`
	// Worded is for pages.
	Worded plan.Wording `json:"-"`
}

// StepOf words a step that has not begun.
func StepOf(s plan.Summary, lang i18n.Lang) Step {
	step := Step{Title: s.Title.In(lang), Impact: s.Impact, When: s.When}
	for _, c := range s.Changes {
		step.Changes = append(step.Changes,
			Change{Label: c.Label.In(lang), Before: c.Before.In(lang), After: c.After.In(lang), Worded: c.Wording()})
	}
	return step
}

// Heading names the job.
func (j Job) Heading() string { return j.Title + " · " + j.Subject }

func (j Job) later() plan.Later { return plan.Later{At: j.RunAt, Zone: j.TimeZone} }

// duration leaves out the time for which the job was only scheduled, or waited for approval.
func (j Job) duration() i18n.Message {
	if j.RunAt.IsZero() && j.ParentID == "" && j.Approval == nil || len(j.Steps) == 0 {
		return took(j.CreatedAt, j.EndedAt)
	}
	return took(j.Steps[0].StartedAt, j.EndedAt)
}

// doing says what an unfinished job is at.
func (j Job) doing() string {
	if j.State == "scheduled" && !j.RunAt.IsZero() {
		return j.later().String()
	}
	if j.State == awaitingApproval {
		return ""
	}
	i := slices.IndexFunc(j.Steps, func(s Step) bool {
		return s.State != "done" && s.State != "skipped" && s.State != "failed"
	})
	if i < 0 || !j.EndedAt.IsZero() {
		return ""
	}
	return strings.TrimSuffix(j.Steps[i].Title+": "+cmp.Or(j.Steps[i].Stage, j.Steps[i].Note), ": ")
}

// result is the job whose subject one would go on to. For a job that Builds, the first part makes the whole.
func (j Job) result(children []Job) Job {
	if j.Builds && len(children) > 0 && children[0].ResourceID != "" {
		return children[0]
	}
	return j
}

// HasSubject reports whether the job is about one resource. A remnant is told of apart, as it may be gone.
func (j Job) HasSubject() bool {
	isSubject := func(r Remnant) bool { return r.Kind == j.Kind && r.ID == j.ResourceID }
	return j.ResourceID != "" && !slices.ContainsFunc(j.Remains, isSubject)
}

// subjectURL leads to the job's resource in the job's own mode, if the reader has that mode.
func (j Job) subjectURL(env *Env) string {
	if !j.HasSubject() {
		return ""
	}
	inMode := *env
	if j.Mode == "admin" && env.Admin {
		inMode.Mode = "admin"
	}
	if ref := (display.Ref{Kind: j.Kind, ID: j.ResourceID}); inMode.links(ref) {
		return inMode.RefURL(ref)
	}
	return ""
}

// UnfinishedJobs is the state filter for every job that has not ended.
const UnfinishedJobs = "unfinished"

type namedBadge struct {
	state string
	badge display.Value
}

var jobBadges = []namedBadge{
	{"scheduled", display.Badge(display.Idle, "Scheduled")},
	{awaitingApproval, display.Badge(display.Caution, "Awaiting approval")},
	{"queued", display.Badge(display.Idle, "Queued")},
	{"running", display.Badge(display.Changing, "In progress")},
	{"needs_sign_in", display.Badge(display.Caution, "Needs sign-in")},
	{"needs_attention", display.Badge(display.Caution, "Needs attention")},
	{"succeeded", display.Badge(display.Good, "Succeeded")},
	{"failed", display.Badge(display.Bad, "Failed")},
	{"cancelled", display.Badge(display.Idle, "Cancelled")},
}

var stepBadges = []namedBadge{
	{"pending", display.Badge(display.Idle, "Not started")},
	{"sent", display.Badge(display.Changing, "Sent")},
	{"waiting", display.Badge(display.Changing, "In progress")},
	{"unknown", display.Badge(display.Caution, "Outcome unknown")},
	{"abandoned", display.Badge(display.Caution, "Outcome unknown")},
	{"done", display.Badge(display.Good, "Done")},
	{"failed", display.Badge(display.Bad, "Failed")},
	{"skipped", display.Badge(display.Idle, "Skipped")},
}

func badgeIn(badges []namedBadge, state string) display.Value {
	for _, b := range badges {
		if b.state == state {
			return b.badge
		}
	}
	return display.Text(state)
}

// JobBadge shows a job's state.
func JobBadge(state string) display.Value { return badgeIn(jobBadges, state) }

// JobStateChoices are the values of the job list's state filter.
func JobStateChoices() []form.Choice[string] {
	choices := []form.Choice[string]{form.Named(UnfinishedJobs, "Unfinished")}
	for _, b := range jobBadges {
		choices = append(choices, form.Named(b.state, b.badge.Text.Key))
	}
	return choices
}

func optionsOf(choices []form.Choice[string]) []form.Option {
	var options []form.Option
	for _, choice := range choices {
		options = append(options, form.Option{Value: choice.Key, Label: choice.Label})
	}
	return options
}

var decisionTitles = map[string]i18n.Key{
	"cancel": "Cancel job", "retry": "Retry", "happened": "It happened", "send-again": "Send again",
	"give-up": "Give up", "approve": "Approve", "reject": "Reject",
}

// DecisionTitle words a decision as its button does.
func DecisionTitle(decision string) i18n.Key { return decisionTitles[decision] }

// buttons leaves Give up out until it is the way on: while a job simply runs, Cancel is.
func (j Job) buttons() []string {
	if j.State == "needs_attention" || j.State == awaitingApproval || !slices.Contains(j.Decisions, "cancel") {
		return j.Decisions
	}
	return []string{"cancel"}
}

func (e *Env) decisionURL(jobID, decision string) string {
	return e.Base + e.keepingMode("/jobs/"+jobID+"/"+decision, nil)
}

func (e *Env) revertURL(jobID string) string { return e.decisionURL(jobID, "revert") }

func waitsForPerson(j Job) bool {
	return strings.HasPrefix(j.State, "needs_") || j.State == awaitingApproval
}
