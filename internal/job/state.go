package job

import (
	"errors"
	"fmt"
	"slices"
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

	// AwaitingApproval holds no place in the queue.
	AwaitingApproval State = "awaiting_approval"
)

// NotStored is the state from which a new job comes.
const NotStored State = ""

// Unfinished lists the states that a job has yet to leave.
var Unfinished = append([]State{Scheduled}, UnderWay...)

// UnderWay lists the states of a job whose time has come and that has not ended.
var UnderWay = []State{Queued, Running, NeedsSignIn, NeedsAttention, AwaitingApproval}

// Ended reports whether the job is over.
func (s State) Ended() bool { return !slices.Contains(Unfinished, s) }

// WaitsForPerson reports whether the job goes on only when somebody acts.
func (s State) WaitsForPerson() bool {
	return s == NeedsSignIn || s == NeedsAttention || s == AwaitingApproval
}

// A Transition is a change of state that a job may make.
type Transition struct {
	From, To State
	When     string
}

// Transitions is every change of state that there is. The store refuses any other, and docs/jobs.md is drawn from it.
var Transitions = []Transition{
	{NotStored, Queued, "It is accepted"},
	{NotStored, Scheduled, "It is accepted for later, or as a child"},
	{NotStored, AwaitingApproval, "It is accepted, and a protection asks for a second person"},
	{NotStored, Succeeded, "It only sets or lifts a protection"},

	{AwaitingApproval, Queued, "It is approved"},
	{AwaitingApproval, Scheduled, "It is approved, and is for later"},
	{AwaitingApproval, NeedsAttention, "The console starts from a backup"},
	{AwaitingApproval, Cancelled, "It is rejected or cancelled, or its request expires"},

	{Scheduled, Queued, "Its time comes, or its parent lets it start"},
	{Scheduled, NeedsAttention, "The console starts from a backup"},
	{Scheduled, Failed, "Its time passed while the console was down"},
	{Scheduled, Cancelled, "It is cancelled"},

	{Queued, Running, "A worker takes it"},
	{Queued, NeedsAttention, "The console starts from a backup"},
	{Queued, Failed, "It is too late to begin"},
	{Queued, Cancelled, "It is cancelled before its first write"},

	{Running, Queued, "It must wait for another resource, is given up, or has a step left after its children"},
	{Running, NeedsSignIn, "Its token cannot be renewed, or a child's cannot"},
	{Running, NeedsAttention, "The outcome of a step is unknown, or that of a child"},
	{Running, Succeeded, "Its steps are done"},
	{Running, Failed, "A step failed, or the plan went beyond its consent"},
	{Running, Cancelled, "It was cancelled or given up, and has cleaned up"},

	{NeedsSignIn, Queued, "Its owner signs in"},
	{NeedsSignIn, Running, "A child goes on"},
	{NeedsSignIn, NeedsAttention, "The console starts from a backup"},
	{NeedsSignIn, Failed, "It is too late to begin, or its last child is cancelled"},
	{NeedsSignIn, Cancelled, "It is cancelled, or has waited for a day with nothing sent"},

	{NeedsAttention, Queued, "A person answers, or the reply comes after all"},
	{NeedsAttention, Running, "A child goes on"},
	{NeedsAttention, Scheduled, "A job from a backup is sent again, and is not yet due"},
	{NeedsAttention, AwaitingApproval, "A job from a backup is sent again, and was not yet approved"},
	{NeedsAttention, NeedsSignIn, "The children that are left wait for a sign-in"},
	{NeedsAttention, Failed, "Its last child, from a backup, is given up"},
	{NeedsAttention, Cancelled, "A job from a backup is given up"},

	{Failed, Queued, "It is retried"},
	{Failed, AwaitingApproval, "It is retried, and needs its approval again"},
	{Failed, Scheduled, "It is retried through its parent"},
	{Cancelled, Scheduled, "It is retried through its parent"},
}

// ErrNoTransition is the answer to a change of state that is not among the Transitions.
var ErrNoTransition = errors.New("a job cannot change its state so")

// CheckTransition returns nil if a job may go from one state to the other, or stays where it is.
func CheckTransition(from, to State) error {
	listed := slices.ContainsFunc(Transitions, func(t Transition) bool { return t.From == from && t.To == to })
	if listed || from == to && to != NotStored {
		return nil
	}
	return fmt.Errorf("%w: from %q to %q", ErrNoTransition, from, to)
}
