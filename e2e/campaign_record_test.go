//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"slices"
	"sync"
	"time"

	"decort-console/internal/sim"
)

var (
	orderMark   = regexp.MustCompile(`job-\d{4}`)
	writeMethod = regexp.MustCompile(`/(create|reboot|stop|start|resize|tagAdd|snapshotCreate)$`)
)

type markedWrite struct{ mark, method string }

// A faultyLine stands before the simulator. It counts each write as it arrives, slows it so that a strike
// can meet it in flight, and drops one in twelve: half before they take effect and half after.
type faultyLine struct {
	next http.Handler
	seed uint64

	mu       sync.Mutex
	arrivals map[markedWrite]int
	dropped  int
}

func (l *faultyLine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	write := markedWrite{string(orderMark.Find(body)), path.Base(r.URL.Path)}
	if err != nil || !writeMethod.MatchString(r.URL.Path) {
		l.next.ServeHTTP(w, r)
		return
	}
	l.mu.Lock()
	l.arrivals[write]++
	luck := crc32.ChecksumIEEE(fmt.Append(nil, l.seed, write, l.arrivals[write])) % 24
	if luck < 2 {
		l.dropped++
	}
	l.mu.Unlock()
	if luck == 0 {
		panic(http.ErrAbortHandler)
	}

	answer := httptest.NewRecorder()
	l.next.ServeHTTP(answer, r)
	time.Sleep(time.Duration(luck) * 10 * time.Millisecond)
	if luck == 1 {
		panic(http.ErrAbortHandler)
	}
	if answer.Code == http.StatusUnauthorized { // turned away at the door, so it may come again
		l.mu.Lock()
		l.arrivals[write]--
		l.mu.Unlock()
	}
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // its sender may be dead
}

func markOf(call sim.Call) string { return orderMark.FindString(call.Params.Encode()) }

// effects are the writes that changed the cloud, by the simulator's own record.
func (c *campaign) effects() []sim.Call {
	return slices.DeleteFunc(c.sim.Writes(), func(call sim.Call) bool { return call.Status >= http.StatusMultipleChoices })
}

func (c *campaign) effectsOf(o *order) (methods []string) {
	for _, call := range c.effects() {
		if markOf(call) == o.mark {
			methods = append(methods, path.Base(call.Path))
		}
	}
	return methods
}

func stepsDone(j job) int {
	return len(slices.DeleteFunc(j.stepStates(), func(state string) bool { return state != "done" }))
}

func (c *campaign) verify() {
	t, outcomes, byMark, sentAgain := c.t, map[string]int{}, map[string]*order{}, 0
	c.line.mu.Lock()
	defer c.line.mu.Unlock()
	repeats := map[string]int{}
	for write, arrivals := range c.line.arrivals {
		repeats[write.mark] += max(arrivals-1, 0)
	}
	for _, o := range c.orders {
		byMark[o.mark], sentAgain = o, sentAgain+o.sentAgain
		j := job{State: "refused"}
		if o.jobID != "" {
			j = c.olga.job(o.jobID)
		}
		outcomes[j.State]++
		effects := c.effectsOf(o)
		what := fmt.Sprintf("%s (%s: %s %v, effects %v)", o.mark, o.path, j.State, j.stepStates(), effects)
		equal(t, "steps reported done by "+what, stepsDone(j), len(effects))
		equal(t, "an effect made twice by "+what, len(slices.Compact(slices.Sorted(slices.Values(effects)))), len(effects))
		equal(t, "resent with nobody asking: "+what, repeats[o.mark] > o.sentAgain, false)
		equal(t, "success of "+what, j.State == "succeeded", len(effects) > 0)
	}

	last := map[int]string{}
	for _, call := range c.effects() {
		switch o := byMark[markOf(call)]; {
		case o == nil:
			t.Errorf("no job asked for %s %v", call.Path, call.Params)
		case o.vm == 0 || o.gaveUpTurn:
		case o.mark < last[o.vm]:
			t.Errorf("%s wrote to VM %d after %s", o.mark, o.vm, last[o.vm])
		default:
			last[o.vm] = o.mark
		}
	}
	for i := range campaignVMs {
		equal(t, "power at the end", c.vm(fmt.Sprintf("calc-%06d", i+1)).TechStatus, "STARTED")
	}
	var stored int
	must(t, c.database().QueryRowContext(t.Context(), `SELECT count(*) FROM jobs`).Scan(&stored))
	equal(t, "jobs stored", stored, len(c.orders)-outcomes["refused"])
	equal(t, "most jobs succeeded", outcomes["succeeded"] > len(c.orders)*2/3, true)

	t.Logf("%d jobs: %v; %d effects; %d writes dropped; %d sent again by the operator; work resumed within %s",
		len(c.orders), outcomes, len(c.effects()), c.line.dropped, sentAgain, c.slowestResumed.Round(100*time.Millisecond))
	if os.Getenv("CONSOLE_SOAK_JOBS") != "" && c.slowestResumed > resumeWithin { // a time means nothing beside other tests
		t.Errorf("work must resume within %s", resumeWithin)
	}
}
