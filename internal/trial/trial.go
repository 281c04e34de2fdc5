// Package trial tries the console's jobs on a real controller, with objects of its own that it then removes.
// It tells which of the console's guesses about the platform hold there.
package trial

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

// namePrefix starts the name of all that a trial makes.
const namePrefix = "trial-"

// Config says where a trial works, and as whom.
type Config struct {
	Controller    decort.Config
	Authenticator *auth.Authenticator
	Credential    auth.Credential
	User          string
	Kinds         resource.Registry

	// These are each a name or an ID. With no Group, the trial makes one. It picks an Image or a StoragePolicy itself.
	Account, Group, Image, StoragePolicy string
	Cluster, Balancer                    bool
	// ProofTime is how long a change may take to show.
	ProofTime time.Duration
	// Progress is told of each step as it begins.
	Progress io.Writer
	Log      *slog.Logger
}

// A Trial is one run. Its name is random, so that no other trial's objects can be taken for its own.
type Trial struct {
	config  Config
	name    string
	engine  *engine
	client  *decort.Client
	replies replyWatch
	site
	objects
	// stop is closed when no further step is wanted. It is nil during the clean-up.
	stop   <-chan struct{}
	report Report
}

// Prepare finds the place for a trial, and fails if it could not work there. It changes nothing.
// The caller closes the trial.
func Prepare(ctx context.Context, config Config) (*Trial, error) {
	t := &Trial{config: config, name: namePrefix + strings.ToLower(rand.Text()[:8])}
	config.Controller.Observe = t.replies.observe
	var err error
	if t.engine, err = startEngine(ctx, config); err != nil {
		return nil, fmt.Errorf("the trial's temporary database: %w", err)
	}
	t.client = t.engine.client()
	t.objects = newObjects(t.name)
	t.report = newReport(t.name, t.client.Version())
	if err := t.findSite(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Close ends the trial's jobs and removes its database.
func (t *Trial) Close() error { return t.engine.close() }

// Run takes the steps until stop is closed, and then removes what they made. When ctx ends it only lists that.
func (t *Trial) Run(ctx context.Context, stop <-chan struct{}) Report {
	t.stop = stop
	var halt error
	for _, s := range t.steps() {
		if halt == nil && t.stopped() {
			halt = skip("the trial was interrupted")
		}
		if halt != nil {
			t.report.addStep(s, halt)
			continue
		}
		if t.take(ctx, s) == Unknown {
			halt = skip("the outcome of an earlier step is unknown")
		}
	}
	t.report.Interrupted = t.stopped()
	t.stop = nil
	t.cleanUp(ctx)
	t.judgeReplies()
	return t.report
}

func (t *Trial) take(ctx context.Context, s step) Result {
	for _, needed := range s.needs {
		if !needed.ready {
			return t.report.addStep(s, skip("there is no "+needed.noun))
		}
	}
	t.say(s.name)
	return t.report.addStep(s, s.run(ctx))
}

func (t *Trial) say(doing string) {
	// the work goes on unseen
	_, _ = fmt.Fprintf(t.config.Progress, "%s  %s\n", time.Now().Format(time.TimeOnly), doing)
}

func (t *Trial) stopped() bool {
	select {
	case <-t.stop:
		return true
	default:
		return false
	}
}
