package job

import (
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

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

// A Step is the progress of the plan step with the same index.
type Step struct {
	plan.Summary
	Endpoint string    `json:"endpoint,omitempty"`
	State    StepState `json:"state"`

	StartedAt time.Time `json:"startedAt,omitzero"`
	SentAt    time.Time `json:"sentAt,omitzero"`
	// WaitingSince is when the console began to look for the call's effect. Limits count from it, so that
	// a new worker does not start them again.
	WaitingSince time.Time `json:"waitingSince,omitzero"`
	EndedAt      time.Time `json:"endedAt,omitzero"`
	Before
	// Makes and MakesNamed are copied from the plan when the call is sent, as they are needed after Work is gone.
	Makes      *plan.Creation `json:"makes,omitempty"`
	MakesNamed plan.Named     `json:"makesNamed,omitzero"`

	Reply decort.Reply `json:"reply,omitzero"`
	// Adopted is set if Reply.ID was found by name, not given by the controller.
	Adopted   bool     `json:"adopted,omitempty"`
	Stage     string   `json:"stage,omitempty"`
	Log       []string `json:"log,omitempty"`
	TaskEnded bool     `json:"taskEnded,omitempty"`
	// Candidates may be what a call with an unknown outcome made. The person who is asked is shown them.
	Candidates []decort.ID `json:"candidates,omitempty"`
	// Lost is set from a person's SendAgain until the controller accepts the step's call.
	Lost *LostCall `json:"lost,omitempty"`
	// Forgone is set on a step that was skipped because the job was cut short, not because it had nothing to do.
	Forgone bool `json:"forgone,omitempty"`

	Note    i18n.Message `json:"note,omitzero"`
	Failure plan.Failure `json:"failure,omitzero"`
}

// Before is what the platform showed just before a step's call.
type Before struct {
	// Provable is set if the step's check was false, so that its turning true proves success.
	Provable bool `json:"provable,omitempty"`
	// Namesakes already had the name of what the step makes, so none of them is its work.
	Namesakes []decort.ID `json:"namesakes,omitempty"`
}

// wasSent reports whether a call was made for the step that the controller did not turn away.
func (s Step) wasSent() bool { return !s.SentAt.IsZero() || s.Lost != nil }

// mayHaveTakenEffect reports whether a call was made for the step and not refused.
func (s Step) mayHaveTakenEffect() bool {
	return !s.SentAt.IsZero() && s.State != StepFailed || s.Lost != nil
}

// cleansUp reports whether the step is a call that puts something back or removes what was half made.
func (s Step) cleansUp() bool { return s.When != plan.OnSuccess && s.Endpoint != "" }
