// Package jobs runs plans. Its promise: an accepted job is never lost, and no write is resent unless a person asks.
package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

const (
	maxRunning         = 256
	maxRunningPerOwner = 32
	// Writes may block for minutes, so they have a limit of their own, apart from pages and polls.
	maxWritesInFlight = 64
)

// A Planner plans a request from the live resource.
type Planner interface {
	Plan(ctx context.Context, c *decort.Client, request plan.Request) (plan.Plan, error)
}

// Tokens gives the token behind a stored credential.
type Tokens interface {
	Source(credentialID string) decort.TokenSource
}

// Timing holds the engine's intervals and deadlines.
type Timing struct {
	// A job whose Lease has not been renewed is taken over. Leases are renewed five times within it.
	Lease time.Duration
	// Polls start at FirstPoll and slow to SlowestPoll.
	FirstPoll, SlowestPoll time.Duration
	// Patience is how long a step waits for an unreachable controller, or for an accepted write to show.
	Patience time.Duration
	// Proof is how long a write with an unknown outcome is watched before a person is asked.
	Proof time.Duration
	// ReadBack is how long a change that rests on an unconfirmed name has to show.
	ReadBack time.Duration
	// Keep is how long a failed job keeps its inputs, and an unsent job waits for a sign-in.
	Keep time.Duration
	// Late is how long after its time a scheduled job may still begin.
	Late time.Duration
	// Ended jobs and audit entries are removed after these times, unless they are 0.
	KeepJobs, KeepAudit time.Duration
	// Drain is how long calls in flight may take to finish at shutdown.
	Drain time.Duration
}

// DefaultTiming is the timing of a real console.
var DefaultTiming = Timing{
	Lease: 5 * time.Second, FirstPoll: 250 * time.Millisecond, SlowestPoll: time.Second,
	Patience: 20 * time.Minute, Proof: 2 * time.Minute, ReadBack: 5 * time.Second, Keep: 24 * time.Hour,
	Late: 10 * time.Minute, Drain: 25 * time.Second,
}

// Config is what an Engine needs.
type Config struct {
	Store      *store.Store
	Controller *decort.Controller
	Planner    Planner
	Tokens     Tokens
	Timing     Timing
	// MaxUnfinished is how many unfinished jobs one user may have, children counted.
	MaxUnfinished int
	Log           *slog.Logger
}

// An Engine accepts jobs, runs them and tells subscribers of their events.
type Engine struct {
	Config
	hub
	name   string
	wake   chan struct{}
	writes chan struct{}

	mu      sync.Mutex
	workers map[*worker]struct{}
}

// New makes an engine. It runs nothing until Run.
func New(config Config) *Engine {
	return &Engine{Config: config, name: rand.Text(), wake: make(chan struct{}, 1),
		writes: make(chan struct{}, maxWritesInFlight), workers: map[*worker]struct{}{}}
}

// A Submission is a confirmed plan.
type Submission struct {
	By         store.Actor
	Credential job.Credential
	// Key makes the submission idempotent. It may be empty.
	Key     string
	Request plan.Request
	// Action is the slug, which a request to create may leave out.
	Action string
	Plan   plan.Plan
	Reason string
}

// Submit stores a job. When it returns, the job survives a crash.
func (e *Engine) Submit(ctx context.Context, s Submission) (*job.Job, error) {
	j := newJob(s, job.Queued)
	if !j.Later.IsZero() {
		j.State = job.Scheduled
	}
	// A parent is never planned again: its children are the very ones that were previewed.
	j.Children, j.Frozen = len(s.Plan.Children), len(s.Plan.Children) > 0
	children := make([]*job.Job, j.Children)
	for i, child := range s.Plan.Children {
		child.Request.Mode = s.Request.Mode
		children[i] = newJob(Submission{By: s.By, Request: child.Request, Action: child.Request.Action, Plan: child.Plan, Reason: s.Reason}, job.Scheduled)
		children[i].ParentID = j.ID
	}
	return e.announce(e.Store.CreateJob(ctx, j, children, s.Key, s.By, e.MaxUnfinished))
}

func newJob(s Submission, state job.State) *job.Job {
	j := Preview(s)
	j.ID, j.State, j.CreatedAt = strings.ToLower(rand.Text()[:16]), state, time.Now()
	return j
}

// Preview is the job that Submit would store, with no ID or state.
func Preview(s Submission) *job.Job {
	j := &job.Job{
		Owner: s.By.User, Mode: s.Request.Mode, Kind: s.Request.Kind, ResourceID: s.Request.ID, Action: s.Action,
		Title: s.Plan.Title, Subject: s.Plan.Subject, Reason: s.Reason, Resources: append([]string{}, s.Plan.Resources...),
		Creates: s.Request.ID == "" && !s.Request.Bulk, Later: s.Request.Later, Credential: s.Credential, Work: &job.Work{Request: s.Request},
	}
	j.SetPlan(s.Plan.Steps)
	return j
}

// announce follows a commit: it wakes the job's watchers and, unless the job just runs on, the dispatcher.
func (e *Engine) announce(j *job.Job, err error) (*job.Job, error) {
	if err != nil {
		return nil, err
	}
	e.hear(j.Owner, j.State)
	return j, nil
}

func (e *Engine) hear(owner string, state job.State) {
	if e.Publish(owner); state != job.Running {
		signal(e.wake)
	}
}

// Run runs jobs until ctx ends, then lets calls in flight finish for up to Timing.Drain.
func (e *Engine) Run(ctx context.Context) {
	inFlight, abort := context.WithCancel(context.WithoutCancel(ctx))
	var workers, chores sync.WaitGroup
	chores.Go(func() { every(inFlight, e.Timing.Lease/5, func() { e.renewLeases(inFlight) }) })
	chores.Go(func() { e.Store.Listen(ctx, e.hear) })
	chores.Go(func() { every(ctx, e.Timing.SlowestPoll, func() { e.startDue(ctx) }) })
	chores.Go(func() { every(ctx, min(time.Minute, e.Timing.Keep, e.Timing.Late), func() { e.sweep(ctx) }) })

	look := time.NewTicker(e.Timing.Lease / 5) // for leases that run out
	defer look.Stop()
	for ctx.Err() == nil {
		if w := e.claim(ctx, inFlight); w != nil {
			workers.Go(func() { w.run(ctx) })
			continue
		}
		select {
		case <-ctx.Done():
		case <-e.wake:
		case <-look.C:
		}
	}
	deadline := time.AfterFunc(e.Timing.Drain, abort)
	workers.Wait()
	deadline.Stop()
	abort()
	chores.Wait()
}

func (e *Engine) claim(ctx, inFlight context.Context) *worker {
	if e.busyWorkers() >= maxRunning {
		return nil
	}
	j, err := e.Store.Claim(ctx, e.name, e.Timing.Lease, maxRunningPerOwner)
	if err != nil {
		if !errors.Is(err, store.ErrNotFound) && ctx.Err() == nil {
			e.Log.Error("claiming a job", "error", err)
		}
		return nil
	}
	e.Publish(j.Owner)
	w := &worker{Engine: e, id: j.ID, job: j, epoch: j.Epoch, parent: j.Children > 0, inFlight: inFlight,
		client: e.Controller.Client(j.Mode, e.Tokens.Source(j.Credential.ID))}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.workers[w] = struct{}{}
	return w
}

func (e *Engine) retire(w *worker) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.workers, w)
	signal(e.wake)
}

// busyWorkers leaves out parents, which only wait.
func (e *Engine) busyWorkers() (n int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for w := range e.workers {
		if !w.parent {
			n++
		}
	}
	return n
}

func (e *Engine) runningIDs() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	var ids []string
	for w := range e.workers {
		ids = append(ids, w.id)
	}
	return ids
}

func (e *Engine) renewLeases(ctx context.Context) {
	if ids := e.runningIDs(); len(ids) > 0 {
		if err := e.Store.RenewLeases(ctx, e.name, ids, e.Timing.Lease); err != nil {
			e.Log.Error("renewing leases", "error", err)
		}
	}
}

func every(ctx context.Context, interval time.Duration, f func()) {
	for sleep(ctx, interval) == nil {
		f()
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
