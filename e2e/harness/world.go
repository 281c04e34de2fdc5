package harness

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/internal/app"
	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

// NewWorldOfClouds is for a test with many cases. newCloud puts an untouched cloud behind the same console.
func NewWorldOfClouds(t *testing.T, options ...Option) (w *World, newCloud func()) {
	var cloud atomic.Pointer[sim.Sim]
	current := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { cloud.Load().ServeHTTP(w, r) })
	toCurrent := func(s *Setup) { s.Proxy = func(http.Handler) http.Handler { return current } }
	w = NewWorld(t, append(options, toCurrent)...)
	cloud.Store(w.Sim)
	return w, func() {
		w.Sim = StartSim(t, sim.Config{})
		cloud.Store(w.Sim)
	}
}

// A World is a console and the simulated cloud that it manages.
type World struct {
	T          *testing.T
	Sim        *sim.Sim
	Controller *httptest.Server
	// Gateway is nil unless the world is BehindGateway.
	Gateway *Gateway
	Config  app.Config
	App     atomic.Pointer[app.App]
	Server  *httptest.Server
	// URL is where the console is, with any sub-path.
	URL  string
	Logs LockedBuffer
	// skipped is how far the clock of jobs is ahead of real time.
	skipped atomic.Int64
	// ErrorsExpected is set by a test that breaks something of the console's own.
	ErrorsExpected bool
}

// StartSim starts a simulator that is closed when the test ends.
func StartSim(t *testing.T, config sim.Config) *sim.Sim {
	t.Helper()
	config.WireLog = os.Getenv("DECORT_SIM_WIRE_LOG")
	cloud, err := sim.New(config)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, cloud.Close()) })
	return cloud
}

// NewWorld starts a simulator and a console that manages it, and makes the test parallel.
// The test fails if the console logs a secret, or an error that was not expected.
func NewWorld(t *testing.T, options ...Option) *World {
	t.Helper()
	t.Parallel()
	s := Setup{Sim: sim.Config{Pace: 2 * time.Millisecond}, console: func(*app.Config) {},
		Proxy: func(h http.Handler) http.Handler { return h }}
	for _, apply := range options {
		apply(&s)
	}
	w := &World{T: t, Sim: StartSim(t, s.Sim), Config: app.Defaults()}
	controller := s.Proxy(w.Sim)
	if s.gateway {
		w.Gateway = newGateway(controller)
		controller = w.Gateway
	}
	w.Controller = httptest.NewServer(controller)
	t.Cleanup(w.Controller.Close)

	c := &w.Config
	c.Controller.URL, c.Log = w.Controller.URL, slog.New(slog.NewTextHandler(&w.Logs, nil))
	if s.Sim.Version == sim.V388 { // which no probe can tell from 4.2
		c.Controller.Version = decort.V388
	}
	c.Auth.Methods = []auth.Method{auth.DECS3O, auth.BVS, auth.JWT, auth.Legacy}
	c.Auth.SSOURL, c.Auth.Issuer, c.Auth.AppID, c.Auth.AppSecret = w.Controller.URL, w.Controller.URL+"/realms/"+
		sim.Domain, sim.AppID, sim.AppSecret
	c.Timing.FirstPoll, c.Timing.SlowestPoll = 5*time.Millisecond, 25*time.Millisecond
	c.Timing.Proof, c.Timing.Drain = 500*time.Millisecond, time.Second
	c.Timing.Sweep = 200 * time.Millisecond
	c.Now = func() time.Time { return time.Now().Add(time.Duration(w.skipped.Load())) }
	c.Timing.Lease = 30 * time.Second // a busy test machine must not look like a dead worker
	if strings.HasPrefix(t.Name(), PostgresPrefix) {
		c.Postgres, c.SecretKey = NewPostgresDatabase(t), SecretKey
	}
	s.console(c)
	if c.DataDir == "" && c.SecretKey+c.Database == "" {
		c.DataDir = newDataDir(t)
	}
	c.DataDir = cmp.Or(c.DataDir, t.TempDir())

	w.start()
	w.Server = httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.App.Load().ServeHTTP(rw, r)
	}))
	w.URL = w.Server.URL + c.PublicURL.Path
	t.Cleanup(func() {
		w.App.Load().Drain()
		w.Server.Close()
		expect.NoError(t, w.App.Load().Close())
		if logs := w.Logs.String(); strings.Contains(logs, SecretMark) || strings.Contains(logs, "level=ERROR") &&
			!w.ErrorsExpected {
			t.Errorf("the log has a secret or an error:\n%s", logs)
		}
	})
	return w
}

// start starts a console with the world's settings, and sends it all later requests.
func (w *World) start() {
	started, err := app.Start(w.T.Context(), w.Config)
	expect.NoError(w.T, err)
	w.App.Store(started)
}

// Skip moves the clock of jobs on.
func (w *World) Skip(d time.Duration) { w.skipped.Add(int64(d)) }

// Restart stops the console in good order and starts another on the same data.
func (w *World) Restart() {
	former := w.App.Load()
	former.Drain()
	w.T.Cleanup(func() { expect.NoError(w.T, former.Close()) }) // requests may still be using its database
	w.start()
}
