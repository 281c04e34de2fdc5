// Package sim is a DECORT controller and its SSO, served over HTTP.
//
// It is the demo's cloud and the tests' controller. It imports nothing from the
// console and shares no type with it, so that the two can disagree.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// Version is the API release that the simulator plays.
type Version string

// The releases that can be played.
const (
	V388 Version = "3.8.8"
	V42  Version = "4.2"
	V46  Version = "4.6"
)

// Config describes a simulated cloud. The zero value is a small, instant API 4.2.
type Config struct {
	Version Version
	// VMs is the least number of VMs to seed.
	VMs int
	// Latency delays every controller call.
	Latency time.Duration
	// Pace is how long one stage of a task or a power change takes.
	Pace time.Duration
	// StateDir keeps the cloud across restarts, if set.
	StateDir string
	// WireLog is a file to which the console's calls are appended, if set.
	WireLog string
	Quirks  Quirks
}

// Sim is an http.Handler that serves the controller under /restmachine and the SSO beside it.
type Sim struct {
	config  Config
	mux     *http.ServeMux
	sso     *sso
	wireLog *wireLog
	faults  faults

	mu      sync.Mutex // guards the fields below
	cloud   *Cloud
	journal *journal
	calls   []Call
	replica *replica // nil unless reads lag
}

// New seeds a cloud and, if there is a StateDir, replays what was done to it before.
func New(config Config) (*Sim, error) {
	config.Version = cmp.Or(config.Version, V42)
	if config.Version != V388 && config.Version != V42 && config.Version != V46 {
		return nil, fmt.Errorf("the simulator plays API %s, %s or %s, not %q", V388, V42, V46, config.Version)
	}
	s := &Sim{config: config, mux: http.NewServeMux()}
	var err error
	if s.journal, err = openJournal(config.StateDir); err != nil {
		return nil, err
	}
	if s.wireLog, err = openWireLog(config.WireLog); err != nil {
		return nil, err
	}
	s.cloud = newCloud(config, s.journal.born)
	s.cloud.seed(config.VMs)
	s.journal.replay(s.cloud)
	if s.sso, err = newSSO(s); err != nil {
		return nil, err
	}
	s.cloud.issueAuthkey = s.sso.authkey
	s.mux.HandleFunc("GET "+consolePath, s.serveConsole)
	s.mux.HandleFunc("/restmachine/{path...}", s.serveCall)
	return s, nil
}

func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Close releases the simulator's files.
func (s *Sim) Close() error { return errors.Join(s.journal.close(), s.wireLog.close()) }

// With runs f on the cloud as it is now. Tests assert state through it, or change things behind the console's back.
func (s *Sim) With(f func(*Cloud)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cloud.advance(time.Now())
	f(s.cloud)
}
