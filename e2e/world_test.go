package e2e

import (
	"bytes"
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

const (
	// patience bounds every wait. Tests wait for conditions, so it is reached only by one that fails.
	patience = 60 * time.Second
	// secretMark is in every secret that the simulator holds.
	secretMark = "s3cr3t"
)

// A world is a console and the simulated cloud that it manages.
type world struct {
	t          *testing.T
	sim        *sim.Sim
	controller *httptest.Server
	// gateway is nil unless the world is behindGateway.
	gateway *gateway
	config  app.Config
	app     atomic.Pointer[app.App]
	server  *httptest.Server
	// url is where the console is, with any sub-path.
	url  string
	logs lockedBuffer
	// skipped is how far the clock of jobs is ahead of real time.
	skipped atomic.Int64
	// errorsExpected is set by a test that breaks something of the console's own.
	errorsExpected bool
}

// A setup is what an option may change before a world starts.
type setup struct {
	sim     sim.Config
	console func(*app.Config)
	// proxy stands between the console and the simulator.
	proxy func(http.Handler) http.Handler
	// gateway puts one in front of the simulator and any proxy.
	gateway bool
}

type option func(*setup)

func version(v sim.Version) option       { return func(s *setup) { s.sim.Version = v } }
func vms(n int) option                   { return func(s *setup) { s.sim.VMs = n } }
func pace(d time.Duration) option        { return func(s *setup) { s.sim.Pace = d } }
func console(f func(*app.Config)) option { return func(s *setup) { s.console = f } }

func startSim(t *testing.T, config sim.Config) *sim.Sim {
	t.Helper()
	config.WireLog = os.Getenv("DECORT_SIM_WIRE_LOG")
	cloud, err := sim.New(config)
	must(t, err)
	t.Cleanup(func() { must(t, cloud.Close()) })
	return cloud
}

// newWorld makes its test parallel.
func newWorld(t *testing.T, options ...option) *world {
	t.Helper()
	t.Parallel()
	s := setup{sim: sim.Config{Pace: 2 * time.Millisecond}, console: func(*app.Config) {}, proxy: func(h http.Handler) http.Handler { return h }}
	for _, apply := range options {
		apply(&s)
	}
	w := &world{t: t, sim: startSim(t, s.sim), config: app.Defaults()}
	controller := s.proxy(w.sim)
	if s.gateway {
		w.gateway = newGateway(controller)
		controller = w.gateway
	}
	w.controller = httptest.NewServer(controller)
	t.Cleanup(w.controller.Close)

	c := &w.config
	c.DataDir, c.Controller.URL, c.Log = t.TempDir(), w.controller.URL, slog.New(slog.NewTextHandler(&w.logs, nil))
	if s.sim.Version == sim.V388 { // which no probe can tell from 4.2
		c.Controller.Version = decort.V388
	}
	c.Auth.Methods = []auth.Method{auth.DECS3O, auth.BVS, auth.JWT, auth.Legacy}
	c.Auth.SSOURL, c.Auth.Issuer, c.Auth.AppID, c.Auth.AppSecret = w.controller.URL, w.controller.URL+"/realms/"+sim.Domain, sim.AppID, sim.AppSecret
	c.Timing.FirstPoll, c.Timing.SlowestPoll = 5*time.Millisecond, 25*time.Millisecond
	c.Timing.Proof, c.Timing.Drain = 500*time.Millisecond, time.Second
	c.Timing.Sweep = 200 * time.Millisecond
	c.Now = func() time.Time { return time.Now().Add(time.Duration(w.skipped.Load())) }
	c.Timing.Lease = 30 * time.Second // a busy test machine must not look like a dead worker
	if strings.HasPrefix(t.Name(), onPostgres) {
		c.Postgres, c.SecretKey = newPostgresDatabase(t), testKey
	}
	s.console(c)

	w.start()
	w.server = httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { w.app.Load().ServeHTTP(rw, r) }))
	w.url = w.server.URL + c.PublicURL.Path
	t.Cleanup(func() {
		w.app.Load().Drain()
		w.server.Close()
		must(t, w.app.Load().Close())
		if logs := w.logs.String(); strings.Contains(logs, secretMark) || strings.Contains(logs, "level=ERROR") && !w.errorsExpected {
			t.Errorf("the log has a secret or an error:\n%s", logs)
		}
	})
	return w
}

func (w *world) start() {
	started, err := app.Start(w.t.Context(), w.config)
	must(w.t, err)
	w.app.Store(started)
}

// skip moves the clock of jobs on.
func (w *world) skip(d time.Duration) { w.skipped.Add(int64(d)) }

// restart stops the console in good order and starts another on the same data.
func (w *world) restart() {
	former := w.app.Load()
	former.Drain()
	w.t.Cleanup(func() { must(w.t, former.Close()) }) // requests may still be using its database
	w.start()
}

// database opens the console's own database, behind its back.
func (w *world) database() *sql.DB {
	driver, address := "sqlite", w.config.SQLiteFile()+"?_pragma=busy_timeout(10000)"
	if w.config.Postgres != "" {
		driver, address = "pgx", w.config.Postgres
	}
	db, err := sql.Open(driver, address)
	must(w.t, err)
	w.t.Cleanup(func() { must(w.t, db.Close()) })
	return db
}

// peek reads something from the cloud itself.
func peek[T any](w *world, read func(*sim.Cloud) T) (value T) {
	w.sim.With(func(c *sim.Cloud) { value = read(c) })
	return value
}

// vm is a copy of a VM as the cloud has it.
func (w *world) vm(name string) sim.VM {
	return peek(w, func(c *sim.Cloud) sim.VM { return *c.VM(name) })
}

// vmPath is the path of a VM below a mode.
func (w *world) vmPath(name string) string { return fmt.Sprintf("/vms/%d", w.vm(name).ID) }

// writes lists the methods of the writes that reached the cloud, such as "compute/stop".
func (w *world) writes() []string {
	var methods []string
	for _, call := range w.sim.Writes() {
		_, method, _ := strings.Cut(call.Path, "/")
		methods = append(methods, method)
	}
	return methods
}

// hold keeps the next call to a method waiting, before or after its effect, until release is called.
func (w *world) hold(method string, afterEffect bool) (release func()) {
	gate := make(chan struct{})
	w.sim.Inject(sim.Fault{Path: method, Times: 1, Hold: gate, AfterEffect: afterEffect})
	release = sync.OnceFunc(func() { close(gate) })
	w.t.Cleanup(release)
	return release
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
