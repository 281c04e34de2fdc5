package sim

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Fault makes the controller misbehave on the calls whose path ends in Path.
type Fault struct {
	Path string
	// Times limits how many calls are hit. Zero means all.
	Times int

	// Status and Body replace the reply. Body is sent as it is.
	Status int
	Body   string
	// Drop closes the connection with no reply.
	Drop bool
	// Hold keeps the call waiting until it is closed.
	Hold <-chan struct{}
	// AfterEffect lets the call take effect before Status, Drop or Hold strikes.
	AfterEffect bool

	Delay time.Duration
	// Ignore names parameters that the controller does not know after all.
	Ignore []string
	// CutAt breaks a download after so many bytes.
	CutAt int64
}

// Inject adds a fault and returns the function that removes it.
func (s *Sim) Inject(f Fault) (remove func()) {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.active = append(s.faults.active, &f)
	return func() {
		s.faults.mu.Lock()
		defer s.faults.mu.Unlock()
		s.faults.remove(&f)
	}
}

type faults struct {
	mu     sync.Mutex
	active []*Fault
}

// take returns the first fault that matches path, or a harmless one.
func (fs *faults) take(path string) Fault {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, f := range fs.active {
		if !strings.HasSuffix(path, f.Path) {
			continue
		}
		f.Times--
		if f.Times == 0 {
			fs.remove(f)
		}
		return *f
	}
	return Fault{}
}

func (fs *faults) remove(f *Fault) {
	fs.active = slices.DeleteFunc(fs.active, func(other *Fault) bool { return other == f })
}

func (f Fault) breaksCall() bool { return f.Status != 0 || f.Drop }

// answer is what the wire log shows for a call that never reached its handler.
func (f Fault) answer() response { return response{status: f.Status} }

func (f Fault) spoil(out response) response {
	if f.breaksCall() {
		return response{status: f.Status, body: []byte(f.Body), drop: f.Drop}
	}
	out.cutAt = f.CutAt
	return out
}

func (f Fault) visible(sent url.Values) url.Values {
	sent = maps.Clone(sent)
	for _, name := range f.Ignore {
		sent.Del(name)
	}
	return sent
}
