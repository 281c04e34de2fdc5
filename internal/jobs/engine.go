// Package jobs runs plans. Its promise: an accepted job is never lost, and no write is resent unless a person asks.
package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

// One person may have runningPerPerson jobs running. On a replica that runs crowded jobs, only those
// who have none running start another, so that no number of busy people keeps the next one out.
const (
	runningPerPerson = 32
	crowded          = 256
)

// A Planner plans a request from the live resource, and finds the protections in its way.
type Planner interface {
	Plan(ctx context.Context, c *decort.Client, request plan.Request) (plan.Plan, error)
	Guards(ctx context.Context, c *decort.Client, losses []plan.Loss) (plan.Guards, error)
}

// Tokens gives the token behind a stored credential.
type Tokens interface {
	Source(credentialID string) decort.TokenSource
}

// Timing holds the engine's intervals and deadlines.
type Timing struct {
	job.Limits
	// A job whose Lease has not been renewed is taken over. Leases are renewed five times within it.
	Lease time.Duration
	// Polls start at FirstPoll and slow to SlowestPoll.
	FirstPoll, SlowestPoll time.Duration
	// A wait that has lasted LongWait polls at LongPoll, as the platform records reads in its audit.
	LongWait, LongPoll time.Duration
	// Sweep is how often the engine looks for what has waited, or been kept, too long.
	Sweep time.Duration
	// Ended jobs and audit entries are removed after these times, unless they are 0.
	KeepJobs, KeepAudit time.Duration
	// Drain is how long calls in flight may take to finish at shutdown.
	Drain time.Duration
}

// DefaultTiming is the timing of a real console.
var DefaultTiming = Timing{
	Limits: job.DefaultLimits, Lease: 5 * time.Second, FirstPoll: 250 * time.Millisecond, SlowestPoll: time.Second,
	LongWait: time.Minute, LongPoll: 5 * time.Second, Sweep: time.Minute, Drain: 25 * time.Second,
}

// Config is what an Engine needs.
type Config struct {
	Store      *store.Store
	Controller *decort.Controller
	Planner    Planner
	Tokens     Tokens
	Timing     Timing
	// Now is the clock of every job.Limits. Leases and the pauses between polls go by real time.
	Now func() time.Time
	Log *slog.Logger
}

// An Engine runs stored jobs and tells subscribers of their events.
type Engine struct {
	Config
	hub
	name string
	wake chan struct{}

	mu      sync.Mutex
	workers map[*worker]struct{}
}

// New makes an engine. It runs nothing until Run.
func New(config Config) *Engine {
	return &Engine{Config: config, name: rand.Text(), wake: make(chan struct{}, 1), workers: map[*worker]struct{}{}}
}

// Announce follows a commit: it wakes the job's watchers and, if some job may now start, the dispatcher.
func (e *Engine) Announce(j *job.Job) {
	e.hear(j.Owner, j.State)
	if j.Children > 0 || j.ParentID != "" { // another child may have been started with it
		signal(e.wake)
	}
}

func (e *Engine) hear(owner string, state job.State) {
	e.Publish(owner)
	if state != job.Running {
		signal(e.wake)
	}
}

// HoldRestored stops every unfinished job, at the first start from a backup.
func (e *Engine) HoldRestored(ctx context.Context) error {
	held, err := e.Store.HoldRestored(ctx, e.Now())
	if held > 0 && err == nil {
		e.Log.Warn("this database is a backup, so its unfinished jobs need attention", "jobs", held)
	}
	return err
}

// Run runs jobs until ctx ends, then lets calls in flight finish for up to Timing.Drain.
func (e *Engine) Run(ctx context.Context) {
	inFlight, abort := context.WithCancel(context.WithoutCancel(ctx))
	var workers, chores sync.WaitGroup
	chores.Go(func() { every(inFlight, e.Timing.Lease/5, func() { e.renewLeases(inFlight) }) })
	chores.Go(func() { e.Store.Listen(ctx, e.hear) })
	chores.Go(func() { every(ctx, e.Timing.SlowestPoll, func() { e.startDue(ctx) }) })
	chores.Go(func() { every(ctx, min(e.Timing.Sweep, e.Timing.Keep, e.Timing.Late), func() { e.sweep(ctx) }) })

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

// slotsPerPerson is how many jobs one person may have running now.
func (e *Engine) slotsPerPerson() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.workers) >= crowded {
		return 1
	}
	return runningPerPerson
}

// WaitsForSlot reports whether a queued job cannot start until others of its owner's have ended.
func (e *Engine) WaitsForSlot(ctx context.Context, j *job.Job) (bool, error) {
	running, err := e.Store.RunningByPerson(ctx)
	return j.Children == 0 && running[job.Person(j.Owner)] >= e.slotsPerPerson(), err
}

func (e *Engine) claim(ctx, inFlight context.Context) *worker {
	j, err := e.Store.Claim(ctx, e.Now(), e.name, e.Timing.Lease, e.slotsPerPerson())
	if err != nil {
		if !errors.Is(err, store.ErrNotFound) && ctx.Err() == nil {
			e.Log.Error("claiming a job", "error", err)
		}
		return nil
	}
	e.Publish(j.Owner)
	w := &worker{Engine: e, id: j.ID, job: j, epoch: j.Epoch, inFlight: inFlight, planIsStale: true,
		client: e.Controller.Client(j.Mode, e.Tokens.Source(j.Credential.ID)).As(j.Owner)}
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
	ids := e.runningIDs()
	if len(ids) == 0 {
		return
	}
	if err := e.Store.RenewLeases(ctx, e.name, ids, e.Timing.Lease); err != nil {
		e.Log.Error("renewing leases", "error", err)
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
