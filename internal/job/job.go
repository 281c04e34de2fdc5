// Package job holds a job as plain data, and the rules by which it moves on. It does no I/O and reads no clock.
package job

import (
	"maps"
	"slices"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Job is an accepted change. Its JSON is the stored form, in jobs and events, and holds no secret.
type Job struct {
	ID    string      `json:"id"`
	Owner string      `json:"owner"`
	Mode  decort.Mode `json:"mode"`
	Kind  string      `json:"kind"`
	// A job that Creates has its ResourceID once the resource exists.
	Creates    bool         `json:"creates,omitempty"`
	ResourceID string       `json:"resourceId,omitempty"`
	Action     string       `json:"action"`
	Title      i18n.Message `json:"title"`
	Subject    string       `json:"subject"`
	Reason     string       `json:"reason,omitempty"`
	Resources  []string     `json:"resources"`

	// Claims count against quotas for as long as the job is Claiming.
	Claims []plan.Claim `json:"claims,omitempty"`
	// Undone is for the Restore or Enable that follows the job.
	Undone plan.Undone `json:"undone,omitzero"`
	// Inverse reverts the job. A parent has only its Action, and each child the rest.
	Inverse plan.Inverse `json:"inverse,omitzero"`
	// Reverts is the ID of the job whose inverse this is.
	Reverts string `json:"reverts,omitempty"`
	// Input is nil in a job that an earlier release stored.
	Input *KeptInput `json:"input,omitempty"`
	// Approval is nil for a job that needs none.
	Approval *Approval `json:"approval,omitempty"`
	// A parent has Children, and each of those its ParentID.
	ParentID string `json:"parentId,omitempty"`
	Children int    `json:"children,omitempty"`
	// After has the IDs of the siblings that must succeed first, and Given what those have made.
	After []string    `json:"after,omitempty"`
	Given decort.Made `json:"given,omitempty"`
	// A parent Builds if its children each make a part of a whole. Those are Fixed: no form gives their steps.
	Builds bool `json:"builds,omitempty"`
	Fixed  bool `json:"fixed,omitempty"`
	// A child is InLine on its resources from the time when its parent is due, though it may not start yet.
	InLine bool `json:"inLine,omitempty"`
	// CancelledAlone is set on a child that a person cancelled by itself, not with its parent.
	CancelledAlone bool `json:"cancelledAlone,omitempty"`

	// ChildLeftStopped is set on a parent when one of its children has ended LeftStopped.
	ChildLeftStopped bool `json:"childLeftStopped,omitempty"`

	// Later is cleared when its owner retries the job or sends a call again. DueAt stands for it on a child:
	// it is when the parent, which was for later, let the child start.
	Later plan.Later `json:"later,omitzero"`
	DueAt time.Time  `json:"dueAt,omitzero"`
	// ParentLater is only shown: it is the parent that starts a child.
	ParentLater plan.Later `json:"parentLater,omitzero"`

	State   State        `json:"state"`
	Steps   []Step       `json:"steps"`
	Failure plan.Failure `json:"failure,omitzero"`
	// Frozen is set from the first write on: the job is not planned again.
	Frozen        bool      `json:"frozen,omitempty"`
	CancelAsked   bool      `json:"cancelAsked,omitempty"`
	CancelAskedAt time.Time `json:"cancelAskedAt,omitzero"`
	// Decided counts what people have told the job to do.
	Decided int `json:"decided,omitempty"`
	// Restored is set on a job from a backup, any of whose remaining steps may have been made since.
	Restored bool `json:"restored,omitempty"`
	// Ending is the state that the job will end in, once its clean-up steps have run.
	Ending State `json:"ending,omitempty"`

	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
	EndedAt   time.Time `json:"endedAt,omitzero"`

	// Epoch rises each time a worker claims the job, which fences off the one before.
	Epoch      int64      `json:"-"`
	Credential Credential `json:"-"`
	// Work is nil once the job can no longer run. Lists and events leave it out.
	Work *Work `json:"-"`
	// Position is the job's place in the queue, which the store gives it. It is 0 for a job that holds none.
	Position int64 `json:"-"`
}

// Work is the part of a job that may hold secrets. It is encrypted at rest.
type Work struct {
	Request plan.Request `json:"request"`
	Steps   []plan.Step  `json:"steps"`
	// Consent is nil in a job that an earlier release stored.
	Consent *plan.Consent `json:"consent,omitempty"`
	// Losses are held to the protections before each write. A job with an Approval has a Proposal.
	Losses   []plan.Loss `json:"losses,omitempty"`
	Proposal *Proposal   `json:"proposal,omitempty"`
	// LostChecks has, by step, the check that would prove its Lost call. A new plan may give the step another.
	LostChecks map[int]*decort.Check `json:"lostChecks,omitempty"`
}

// A Credential is a user's tokens, opaque here. A session and the jobs started from it
// share one, so that they share its refreshes. It is deleted with the last of them.
type Credential struct {
	ID     string
	Secret []byte
	// RevokeFor is the user, if the SSO must be told before the credential is dropped.
	RevokeFor string
}

// Person is a user's name without its issuer. Limits count by it, as each way of signing in has an issuer of its own.
func Person(user string) string {
	if at := strings.LastIndex(user, "@"); at >= 0 {
		return user[:at]
	}
	return user
}

// New makes the job for a request and its plan. It has no ID or state until it is accepted.
func New(owner string, request plan.Request, p plan.Plan, consent plan.Consent) *Job {
	j := &Job{
		Owner: owner, Mode: request.Mode, Kind: request.Kind, ResourceID: request.ID, Action: request.Action,
		Title: p.Title, Subject: p.Subject, Resources: append([]string{}, p.Resources...),
		Creates: request.ID == "" && !request.Bulk, Later: request.Later,
		// A parent is never planned again: its children are the very ones that were previewed.
		Children: len(p.Children), Frozen: len(p.Children) > 0, Builds: p.Builds(), Fixed: p.Fixed,
		Claims: p.Claims, Undone: p.Undone, Inverse: p.Inverse, Reverts: request.Reverts,
		Work: &Work{Request: request, Consent: &consent, Losses: p.Losses},
	}
	j.setPlan(p.Steps)
	return j
}

// Accept gives a new job its ID and its first state.
func (j *Job) Accept(id string, now time.Time) {
	j.ID, j.CreatedAt, j.State = id, now, Queued
	if !j.Later.IsZero() {
		j.State = Scheduled
	}
	j.awaitApproval(now)
}

// AcceptUnder is Accept for a child, which takes its place at once unless its parent must wait.
func (j *Job) AcceptUnder(parent *Job, id string) {
	j.ID, j.CreatedAt, j.State = id, parent.CreatedAt, Scheduled
	j.ParentID, j.Reason, j.InLine = parent.ID, parent.Reason, parent.State == Queued
	j.ParentLater = parent.Later
}

// ScheduledFor is when the job was asked to run, which for a child is when its parent was.
func (j *Job) ScheduledFor() plan.Later {
	if j.Later.IsZero() {
		return j.ParentLater
	}
	return j.Later
}

// setPlan gives the job steps that have not begun.
func (j *Job) setPlan(steps []plan.Step) {
	j.Work.Steps, j.Steps = steps, make([]Step, len(steps))
	for i, step := range steps {
		j.Steps[i] = Step{Summary: step.Summary, Endpoint: step.Call.Endpoint(j.Mode), State: StepPending}
	}
}

// Current returns the index of the first step with something left to do, or -1.
func (j *Job) Current() int {
	return slices.IndexFunc(j.Steps, func(s Step) bool { return s.State.Open() })
}

// HoldsPlace reports whether later jobs on the same resources wait for this one. A single job that waits
// for a person keeps its place only if it has sent something. A child always does: behind its own later
// siblings, which cannot start before it ends, it would wait for ever.
func (j *Job) HoldsPlace() bool {
	if j.State == AwaitingApproval {
		return false
	}
	return j.State == Queued || j.State == Running || (j.Frozen || j.InLine) && !j.State.Ended()
}

// SentAnything reports whether the job has made a call that the controller did not turn away.
func (j *Job) SentAnything() bool {
	return slices.ContainsFunc(j.Steps, Step.wasSent)
}

// SwitchedPower reports whether the job has sent a stop, or made a start, whatever its action.
func (j *Job) SwitchedPower() bool {
	return slices.ContainsFunc(j.Steps, func(s Step) bool {
		// A stop that has failed, as by taking too long, may still take effect.
		return s.wasSent() && (decort.Stops(s.Endpoint) || decort.Starts(s.Endpoint) && s.State == StepDone)
	})
}

// Claiming reports whether the platform may not count the job's Claims yet:
// the job has made nothing, and has more to do than to put things back.
func (j *Job) Claiming() bool {
	made := slices.ContainsFunc(j.Steps, func(s Step) bool { return s.State == StepDone && s.Reply.ID != 0 })
	toDo := slices.ContainsFunc(j.Steps, func(s Step) bool { return s.State.Open() && s.When == plan.OnSuccess })
	return toDo && !made && !j.State.Ended()
}

// Made maps the pending IDs of the job's plan to those of the objects that it has made or was given.
func (j *Job) Made() decort.Made {
	ids := decort.Made{}
	maps.Copy(ids, j.Given)
	for i, step := range j.Steps {
		makes := step.Makes
		if j.Work != nil {
			makes = j.Work.Steps[i].Makes
		}
		if makes != nil && step.Reply.ID != 0 {
			ids[makes.ID] = step.Reply.ID
		}
	}
	return ids
}

// Claim hands the job to a new worker.
func (j *Job) Claim() {
	j.State = Running
	j.Epoch++
}

// WaitForSignIn stops a job whose token is dead.
func (j *Job) WaitForSignIn() { j.State = NeedsSignIn }

// Resume lets a job that waits for a sign-in go on with a good credential.
func (j *Job) Resume(credential Credential) { j.State, j.Credential = Queued, credential }
