package trial

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"decort-console/internal/decort"
)

// This file has the calls that go past the job engine, where its care would hide how the platform behaves.

// An answer is what the controller made of a probe.
type answer struct {
	// refusal is nil if it accepted the call.
	refusal error
	// deferred is set if it put the change off, and took if the change has shown.
	deferred, took bool
}

func (a answer) refused() bool { return a.refusal != nil }

// probe makes one write, and waits for its effect. An error is anything but an acceptance or a refusal.
func (t *Trial) probe(ctx context.Context, call decort.Call, effect *decort.Check) (answer, error) {
	if t.stopped() {
		return answer{}, errInterrupted
	}
	reply, err := t.send(ctx, call)
	switch {
	case errors.Is(err, decort.ErrRefused):
		return answer{refusal: err}, nil
	case decort.Uncertain(err):
		p := asProblem(err)
		return answer{}, &problem{result: Unknown, finding: p.finding, words: p.words}
	case err != nil || reply.Deferred:
		return answer{deferred: reply.Deferred}, err
	}
	took, err := t.shows(ctx, func() (bool, error) { return t.client.Holds(ctx, *effect, nil) })
	return answer{took: took}, err
}

// send first makes a read, which renews a token that has died, as a write is never sent twice.
func (t *Trial) send(ctx context.Context, call decort.Call) (decort.Reply, error) {
	if err := t.client.CheckToken(ctx); err != nil {
		return decort.Reply{}, asProblem(err) // not to be taken for the write's own answer
	}
	token, err := t.client.Token(ctx)
	if err != nil {
		return decort.Reply{}, asProblem(err)
	}
	return t.client.Send(ctx, call, token)
}

// mustSend is probe for a call that has to work.
func (t *Trial) mustSend(ctx context.Context, call decort.Call, effect *decort.Check) error {
	a, err := t.probe(ctx, call, effect)
	if err := cmp.Or(err, a.refusal); err != nil || a.took {
		return err
	}
	return fail(call.Endpoint(decort.User) + ": accepted, but the change did not show")
}

// judgeAnswer judges a guess about whether the platform takes a call.
func (r *Report) judgeAnswer(g *Guess, holds bool, a answer) {
	switch {
	case a.refused():
		r.judge(g, holds, "%s", asProblem(a.refusal).finding).Words = decort.Words(a.refusal)
	case a.deferred:
		r.judge(g, holds, "the controller saved the change for the next start")
	case a.took:
		r.judge(g, holds, "the controller made the change")
	default:
		r.judge(g, holds, "the controller accepted the call, but the change did not show")
	}
}

// shows reports whether a condition comes true within the time for which reads may lag.
func (t *Trial) shows(ctx context.Context, condition func() (bool, error)) (bool, error) {
	return t.poll(ctx, t.config.ProofTime, condition)
}

// poll tries again after errors that may pass, and returns the last one when the time is up.
func (t *Trial) poll(ctx context.Context, limit time.Duration, condition func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		holds, err := condition()
		if err != nil && !decort.Passing(err) || err == nil && holds || time.Now().After(deadline) {
			return holds && err == nil, err
		}
		select {
		case <-time.After(min(pause, time.Until(deadline))):
		case <-t.stop:
			return false, errInterrupted
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// A replyWatch notes the endpoints whose replies the client did not know.
type replyWatch struct {
	mu      sync.Mutex
	strange map[string]bool
}

func (w *replyWatch) observe(endpoint string, _ time.Duration, err error) {
	if !errors.Is(err, decort.ErrGarbled) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.strange == nil {
		w.strange = map[string]bool{}
	}
	w.strange[endpoint] = true
}

func (t *Trial) judgeReplies() {
	t.replies.mu.Lock()
	defer t.replies.mu.Unlock()
	if strange := slices.Sorted(maps.Keys(t.replies.strange)); len(strange) > 0 {
		t.report.judge(replyForms, false, "not an API reply: %s", strings.Join(strange, ", "))
	} else if t.vm.id != 0 { // a trial that ends sooner has seen too few replies to tell
		t.report.judge(replyForms, true, "every reply had a known form")
	}
}
