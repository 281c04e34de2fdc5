package harness

import (
	"net/http"
	"strings"
	"sync"
	"time"
)

// A Preview is the answer to a dry run.
type Preview struct {
	Steps    []Step
	Warnings []string
	Affected []Effect
	// A job with children has these.
	Changes, Already, Refused []Effect
	NotCopied                 []Effect `json:"not_copied"`
}

// An Effect is what a preview says of one resource.
type Effect struct{ Kind, ID, Name, Effect string }

// Lines has one for each effect.
func Lines(effects []Effect) string {
	var lines []string
	for _, e := range effects {
		lines = append(lines, e.Name+": "+e.Effect)
	}
	return strings.Join(lines, "\n")
}

// Preview makes a dry run of an action that is named as for [Session.Path].
func (s Session) Preview(named, input string) Preview {
	s.World.T.Helper()
	return Decode[Preview](s.Post("/api/v1"+s.Path(named)+"?dry_run=true", input).Expect(http.StatusOK))
}

// Act runs an action that is named as for [Session.Path], and waits for it to succeed.
func (s Session) Act(named, input string) Job {
	s.World.T.Helper()
	return s.Run("/api/v1"+s.Path(named), input)
}

// String has a line for each step, each warning and each thing that is affected.
func (p Preview) String() string {
	var lines []string
	for _, step := range p.Steps {
		lines = append(lines, step.Title)
	}
	for _, a := range p.Affected {
		lines = append(lines, a.Name+": "+a.Effect)
	}
	return strings.Join(append(lines, p.Warnings...), "\n")
}

// Rounds is a proxy that, while it counts, answers calls in batches. A call that waits for an answer is in a later one.
type Rounds struct {
	mu           sync.Mutex
	counting     bool
	count, calls int
	gap          time.Duration
	waiting      chan struct{}
	release      *time.Timer
}

// Option puts the proxy before the controller.
func (r *Rounds) Option(s *Setup) {
	s.Proxy = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if round := r.join(); round != nil {
				<-round
			}
			next.ServeHTTP(w, request)
		})
	}
}

func (r *Rounds) join() chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.counting {
		return nil
	}
	r.calls++
	if r.release != nil && r.release.Stop() {
		r.release.Reset(r.gap)
		return r.waiting
	}
	round := make(chan struct{})
	r.count, r.waiting, r.release = r.count+1, round, time.AfterFunc(r.gap, func() { close(round) })
	return round
}

// Of counts the rounds and the calls that a request takes. A round is over when no call has come for gap.
func (r *Rounds) Of(gap time.Duration, request func()) (rounds, calls int) {
	r.mu.Lock()
	r.counting, r.count, r.calls, r.gap = true, 0, 0, gap
	r.mu.Unlock()
	request()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counting = false
	return r.count, r.calls
}

// AtMost is Of for a request that can be repeated. A busy machine may part one round in two, so a count past most is
// taken again with a longer gap.
func (r *Rounds) AtMost(most int, request func()) (rounds, calls int) {
	for _, gap := range []time.Duration{10 * time.Millisecond, 200 * time.Millisecond, time.Second} {
		if rounds, calls = r.Of(gap, request); rounds <= most {
			break
		}
	}
	return rounds, calls
}
