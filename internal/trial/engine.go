package trial

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/jobs"
	"decort-console/internal/plan"
	"decort-console/internal/store"
	"decort-console/internal/submit"
)

// sessionLength outlasts any trial.
const sessionLength = 7 * 24 * time.Hour

// An engine is the console's own way to run a change, on a database that lasts for one trial.
type engine struct {
	folder  string
	db      *store.Store
	keyring *auth.Keyring
	jobs    *jobs.Engine
	changes *submit.Service
	actor   submit.Actor
	stop    context.CancelFunc
	running sync.WaitGroup
}

func startEngine(ctx context.Context, config Config) (*engine, error) {
	folder, err := os.MkdirTemp("", "decort-trial")
	if err != nil {
		return nil, err
	}
	// The key is never stored, so the file is of no use to anyone if a crash leaves it behind.
	db, err := store.OpenSQLite(ctx, filepath.Join(folder, "trial.db"), rand.Text()+rand.Text())
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	// A session keeps the credential, with its refreshes, from one job to the next.
	credential := job.Credential{ID: rand.Text(), Secret: config.Credential.Encode()}
	end := time.Now().Add(sessionLength)
	err = db.CreateSession(ctx, store.Session{ID: rand.Text(), Credential: credential, IdleUntil: end, ExpiresAt: end})
	if err != nil {
		return nil, errors.Join(err, db.Close(), os.RemoveAll(folder))
	}

	controller := decort.NewController(config.Controller)
	keyring := auth.NewKeyring(config.Authenticator, db, config.Log)
	timing := jobs.DefaultTiming
	timing.Proof = config.ProofTime
	timing.Drain = 0 // a call is still in flight at the end only if the person will not wait for it
	e := &engine{folder: folder, db: db, keyring: keyring}
	e.actor = submit.Actor{Actor: store.Actor{User: config.User}, Tokens: keyring.Source(credential.ID),
		Credential: credential}
	e.jobs = jobs.New(jobs.Config{Store: db, Controller: controller, Tokens: keyring, Timing: timing,
		Planner: submit.Planner{Store: db, Kinds: config.Kinds}, Now: time.Now, Log: config.Log})
	e.changes = &submit.Service{Store: db, Controller: controller, Kinds: config.Kinds, Announce: e.jobs.Announce,
		MaxUnfinished: 10, Late: timing.Late, Now: time.Now}
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	e.running.Go(func() { e.jobs.Run(ctx) })
	return e, nil
}

func (e *engine) close() error {
	e.stop()
	e.running.Wait()
	e.keyring.Close()
	return errors.Join(e.db.Close(), os.RemoveAll(e.folder))
}

// client is always in user mode, which keeps an admin's trial within their own rights on the account.
func (e *engine) client() *decort.Client {
	return e.changes.Controller.Client(decort.User, e.actor.Tokens).As(e.actor.User)
}

// refusal is why the console would not take a request, or nil.
func (e *engine) refusal(ctx context.Context, request plan.Request) error {
	preview, err := e.changes.Preview(ctx, e.actor, submit.Request{Request: request, Strict: true})
	if err != nil {
		return err
	}
	return preview.Err()
}

// submit makes a job. subject confirms one that cannot be undone.
func (e *engine) submit(ctx context.Context, request plan.Request, subject string) (*job.Job, error) {
	j, preview, err := e.changes.Submit(ctx, e.actor,
		submit.Request{Request: request, Strict: true, TypedName: subject})
	if errors.Is(err, submit.ErrInvalid) {
		return nil, &problem{result: Failed, finding: "the console refused it before any call",
			words: preview.Err().Error()}
	}
	return j, err
}

// await follows a job to its end, and cancels it when stop is closed. Nothing is ever sent again: a job that would
// wait for a person is given up. The job comes as it was last seen, even with an error.
func (e *engine) await(ctx context.Context, j *job.Job, stop <-chan struct{}) (*job.Job, error) {
	news, unsubscribe := e.jobs.Subscribe(j.Owner)
	defer unsubscribe()
	var lost error
	for {
		latest, err := e.db.Job(ctx, j.ID)
		if err != nil {
			return j, err
		}
		j = latest
		switch {
		case j.State.Ended() && lost != nil:
			return j, lost
		case j.State.Ended():
			return j, problemOf(j)
		case j.State == job.NeedsAttention:
			lost = stepProblem(Unknown, j.Steps[j.Current()])
			err = e.decide(ctx, j, job.GiveUp)
		case j.State == job.NeedsSignIn:
			lost = decort.ErrUnauthorized
			err = e.decide(ctx, j, job.Cancel)
		}
		if err != nil {
			return j, err
		}
		select {
		case <-news:
		case <-ctx.Done():
			return j, ctx.Err()
		case <-stop:
			stop = nil
			if err := e.decide(ctx, j, job.Cancel); err != nil {
				return j, err
			}
		}
	}
}

// decide passes over a job that has moved on by itself.
func (e *engine) decide(ctx context.Context, j *job.Job, decision job.Decision) error {
	_, err := e.jobs.Decide(ctx, j.ID, jobs.Answer{Decision: decision, By: e.actor.Actor,
		Credential: e.actor.Credential})
	if errors.Is(err, job.ErrNotPossible) {
		return nil
	}
	return err
}
