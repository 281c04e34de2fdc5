package jobs

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

// web01 is a running VM of the simulator's.
const web01 decort.ID = 101

// A fixture is a running engine with a database and a simulated cloud. It plans every request as a stop of web01.
type fixture struct {
	*Engine
	t       *testing.T
	cloud   *sim.Sim
	skipped atomic.Int64
}

func (f *fixture) Source(string) decort.TokenSource {
	return decort.Token{Secret: f.cloud.Token(sim.Tenant)}
}

func (*fixture) Plan(context.Context, *decort.Client, plan.Request) (plan.Plan, error) {
	return stopPlan(), nil
}

func (*fixture) Guards(context.Context, *decort.Client, []plan.Loss) (plan.Guards, error) {
	return plan.Guards{}, nil
}

func stopPlan() plan.Plan {
	stop := plan.Do(i18n.Raw("stop"), decort.StopVM(web01, false), decort.VMPower(web01, decort.Stopped))
	return plan.Plan{Steps: []plan.Step{stop.With(plan.Downtime)}, Resources: []string{"vms/101"}}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	cloud, err := sim.New(sim.Config{})
	noError(t, err)
	controller := httptest.NewServer(cloud)
	t.Cleanup(controller.Close)
	db, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "console.db"), "a key")
	noError(t, err)
	f := &fixture{t: t, cloud: cloud}
	timing := DefaultTiming
	timing.FirstPoll, timing.SlowestPoll, timing.Lease = time.Millisecond, 5*time.Millisecond, time.Minute
	f.Engine = New(Config{
		Store: db, Planner: f, Tokens: f, Timing: timing, Log: slog.New(slog.DiscardHandler),
		Controller: decort.NewController(decort.Config{URL: controller.URL, ReadTimeout: time.Minute}),
		Now:        func() time.Time { return time.Now().Add(time.Duration(f.skipped.Load())) },
	})
	var running sync.WaitGroup
	running.Go(func() { f.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		noError(t, db.Close())
	})
	return f
}

func (f *fixture) skip(d time.Duration) { f.skipped.Add(int64(d)) }

// store stores the fixture's one job, with a consent to the plan that was shown.
func (f *fixture) store(shown plan.Plan, later plan.Later) {
	j := job.New("anna@decs3o", plan.Request{Mode: decort.User, Later: later}, stopPlan(), shown.Consent(nil))
	j.Accept("id", f.Now())
	_, err := f.Store.CreateJob(f.t.Context(), store.NewJob{Job: j}, 1)
	noError(f.t, err)
	f.Announce(j)
}

func (f *fixture) await(state job.State, step job.StepState) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		j, err := f.Store.Job(f.t.Context(), "id")
		noError(f.t, err)
		if j.State == state && j.Steps[0].State == step && (step != job.StepSent || j.InDoubt()) {
			return
		}
		if j.State.Ended() || time.Now().After(deadline) {
			f.t.Fatalf("the job is %s at a %s step, want %s at a %s one", j.State, j.Steps[0].State, state, step)
		}
	}
}

func (f *fixture) expectStops(want int) {
	f.t.Helper()
	if got := len(f.cloud.Calls("compute/stop")); got != want {
		f.t.Errorf("%d stops reached the cloud, want %d", got, want)
	}
}

func TestAJobBeyondItsConsentSendsNothing(t *testing.T) {
	f := newFixture(t)
	f.store(plan.Plan{}, plan.Later{})
	f.await(job.Failed, job.StepSkipped)
	f.expectStops(0)
}

func TestAWriteIsSentAgainOnlyIfItWasTurnedAway(t *testing.T) {
	f := newFixture(t)
	f.cloud.Inject(sim.Fault{Path: "compute/stop", Times: 2, Status: http.StatusTooManyRequests})
	f.cloud.Inject(sim.Fault{Path: "compute/stop", Times: 1, Status: http.StatusBadGateway})
	f.store(stopPlan(), plan.Later{})
	f.await(job.Running, job.StepSent)
	f.skip(f.Timing.Proof)
	f.await(job.NeedsAttention, job.StepUnknown)
	f.expectStops(0)
}

func TestAChangeThatNeverShowsAsksAPersonAfterTwentyMinutes(t *testing.T) {
	f := newFixture(t)
	f.cloud.With(func(c *sim.Cloud) { c.VM("web-01").IgnoresShutdown = true })
	f.store(stopPlan(), plan.Later{})
	f.await(job.Running, job.StepWaiting)
	f.skip(20 * time.Minute)
	f.await(job.NeedsAttention, job.StepUnknown)
	f.expectStops(1)
}

func TestAScheduledJobRunsOnTimeOrNotAtAll(t *testing.T) {
	t.Run("on time", func(t *testing.T) {
		f := newFixture(t)
		f.store(stopPlan(), plan.Later{At: f.Now().Add(time.Hour)})
		f.skip(time.Hour + 5*time.Minute)
		f.await(job.Succeeded, job.StepDone)
		f.expectStops(1)
	})
	t.Run("late", func(t *testing.T) {
		f := newFixture(t)
		f.store(stopPlan(), plan.Later{At: f.Now().Add(time.Hour)})
		f.skip(time.Hour + 11*time.Minute)
		f.await(job.Failed, job.StepSkipped)
		f.expectStops(0)
	})
}
