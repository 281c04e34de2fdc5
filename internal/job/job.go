// Package job holds a job as plain data, and the rules by which it moves on. It does no I/O and reads no clock.
package job

import (
	"slices"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// State is where a job is.
type State string

// The states of a job.
const (
	Scheduled      State = "scheduled"
	Queued         State = "queued"
	Running        State = "running"
	NeedsSignIn    State = "needs_sign_in"
	NeedsAttention State = "needs_attention"
	Succeeded      State = "succeeded"
	Failed         State = "failed"
	Cancelled      State = "cancelled"
)

// Unfinished lists the states that a job has yet to leave.
var Unfinished = append([]State{Scheduled}, UnderWay...)

// UnderWay lists the states of a job whose time has come and that has not ended.
var UnderWay = []State{Queued, Running, NeedsSignIn, NeedsAttention}

// Ended reports whether the job is over.
func (s State) Ended() bool { return !slices.Contains(Unfinished, s) }

// WaitsForPerson reports whether the job goes on only when somebody acts.
func (s State) WaitsForPerson() bool { return s == NeedsSignIn || s == NeedsAttention }

// StepState is where a step is.
type StepState string

// The states of a step.
const (
	StepPending StepState = "pending"
	// StepSent is committed before the call is made. Found after a crash, it means that the outcome is unknown.
	StepSent StepState = "sent"
	// StepWaiting has been accepted by the controller, and waits for its task or its check.
	StepWaiting StepState = "waiting"
	StepUnknown StepState = "unknown"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
	StepSkipped StepState = "skipped"
	// StepAbandoned was given up with its outcome unknown.
	StepAbandoned StepState = "abandoned"
)

// Open reports whether the step still has something to do.
func (s StepState) Open() bool {
	return s == StepPending || s == StepSent || s == StepWaiting || s == StepUnknown
}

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

	// A parent has Children, and each of those its ParentID.
	ParentID string `json:"parentId,omitempty"`
	Children int    `json:"children,omitempty"`

	// Later is cleared when its owner retries the job.
	Later plan.Later `json:"later,omitzero"`

	State   State        `json:"state"`
	Steps   []Step       `json:"steps"`
	Failure plan.Failure `json:"failure,omitzero"`
	// Frozen is set from the first write on: the job is not planned again.
	Frozen      bool `json:"frozen,omitempty"`
	CancelAsked bool `json:"cancelAsked,omitempty"`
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
}

// A Step is the progress of the plan step with the same index.
type Step struct {
	plan.Summary
	Endpoint string    `json:"endpoint,omitempty"`
	State    StepState `json:"state"`

	StartedAt time.Time `json:"startedAt,omitzero"`
	SentAt    time.Time `json:"sentAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// Provable is set if the step's check was false before sending, so that its turning true proves success.
	Provable bool `json:"provable,omitempty"`

	Reply decort.Reply `json:"reply,omitzero"`
	// Adopted is set if Reply.ID was found by name, not given by the controller.
	Adopted bool     `json:"adopted,omitempty"`
	Stage   string   `json:"stage,omitempty"`
	Log     []string `json:"log,omitempty"`

	Note    i18n.Message `json:"note,omitzero"`
	Failure plan.Failure `json:"failure,omitzero"`
}

// SetPlan gives the job steps that have not begun.
func (j *Job) SetPlan(steps []plan.Step) {
	j.Work.Steps, j.Steps = steps, make([]Step, len(steps))
	for i, step := range steps {
		j.Steps[i] = Step{Summary: step.Summary, Endpoint: step.Call.Endpoint(j.Mode), State: StepPending}
	}
}

// Current returns the index of the first step with something left to do, or -1.
func (j *Job) Current() int {
	return slices.IndexFunc(j.Steps, func(s Step) bool { return s.State.Open() })
}

// HoldsPlace reports whether later jobs on the same resources wait for this one.
// A job that waits for a person keeps its place only if it has sent something.
func (j *Job) HoldsPlace() bool {
	return j.State == Queued || j.State == Running || j.Frozen && !j.State.Ended()
}

// A Credential is a user's tokens, opaque here. A session and the jobs started from it
// share one, so that they share its refreshes. It is deleted with the last of them.
type Credential struct {
	ID     string
	Secret []byte
}

// Person is a user's name without its issuer. Limits count by it, as each way of signing in has an issuer of its own.
func Person(user string) string {
	if at := strings.LastIndex(user, "@"); at >= 0 {
		return user[:at]
	}
	return user
}
