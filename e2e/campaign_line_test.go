//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"decort-console/e2e/harness"
)

// unstartable in a job's reason makes the controller refuse that job's start of a VM.
const unstartable = "unstartable"

var (
	orderMark   = regexp.MustCompile(`job-\d{4}`)
	vmParam     = regexp.MustCompile(`computeIds?=\d+`)
	writeMethod = regexp.MustCompile(`/(create|delete|reboot|stop|start|resize|tagAdd|snapshotCreate)$`)
)

type markedWrite struct{ mark, method, vm string }

// A faultyLine stands before the simulator. It counts each write as it arrives, and slows it so that a strike can
// meet it in flight. It drops one write in twenty, and answers one in ten as a gateway would: half of each before they
// take effect, and half after. A gateway also answers one read in forty.
type faultyLine struct {
	next   http.Handler
	seed   uint64
	faulty atomic.Bool

	reads, dropped, strayToWrites, strayToReads atomic.Int64

	mu                   sync.Mutex
	arrivals, turnedAway map[markedWrite]int
}

func newFaultyLine(next http.Handler, seed uint64) *faultyLine {
	return &faultyLine{next: next, seed: seed, arrivals: map[markedWrite]int{}, turnedAway: map[markedWrite]int{}}
}

func (l *faultyLine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	switch {
	case err != nil || !l.faulty.Load() || !strings.HasPrefix(r.URL.Path, "/restmachine/"):
		l.next.ServeHTTP(w, r)
	case strings.HasSuffix(r.URL.Path, "/start") && bytes.Contains(body, []byte(unstartable)):
		http.Error(w, `"not today"`, http.StatusConflict)
	case writeMethod.MatchString(r.URL.Path):
		l.serveWrite(w, r, markedWrite{string(orderMark.Find(body)), path.Base(r.URL.Path), string(vmParam.Find(body))})
	default:
		l.serveRead(w, r)
	}
}

// draw gives a number below 40, and the gateway's reply should that number call for one.
func (l *faultyLine) draw(occasion ...any) (luck int, stray harness.GatewayReply) {
	sum := int(crc32.ChecksumIEEE(fmt.Append(nil, l.seed, occasion)))
	return sum % 40, strayReplies[sum/40%len(strayReplies)]
}

func (l *faultyLine) serveRead(w http.ResponseWriter, r *http.Request) {
	luck, stray := l.draw(l.reads.Add(1))
	if luck > 0 {
		l.next.ServeHTTP(w, r)
		return
	}
	l.strayToReads.Add(1)
	w.WriteHeader(stray.Status)
	_, _ = io.WriteString(w, stray.Body) // its sender may be dead
}

func (l *faultyLine) serveWrite(w http.ResponseWriter, r *http.Request, write markedWrite) {
	arrival := l.count(write)
	luck, stray := l.draw(write, arrival)
	dropped, answeredByGateway := luck < 2, luck >= 2 && luck < 6
	throttled := answeredByGateway && stray.Status == http.StatusTooManyRequests
	lostOnTheWay := throttled || (dropped || answeredByGateway) && luck%2 == 0

	answer := httptest.NewRecorder()
	if !lostOnTheWay {
		l.next.ServeHTTP(answer, r)
		time.Sleep(time.Duration(luck) * 5 * time.Millisecond)
	}
	switch {
	case dropped:
		l.dropped.Add(1)
		panic(http.ErrAbortHandler)
	case answeredByGateway:
		l.strayToWrites.Add(1)
		answer.Code, answer.Body = stray.Status, bytes.NewBufferString(stray.Body)
	}
	if throttled || answer.Code == http.StatusUnauthorized {
		l.excuse(write)
	}
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // its sender may be dead
}

func (l *faultyLine) count(write markedWrite) (arrival int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.arrivals[write]++
	return l.arrivals[write]
}

// excuse notes that a write was turned away at the door, so that it may come again.
func (l *faultyLine) excuse(write markedWrite) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.turnedAway[write]++
}

// repeats counts, for each order's mark, the writes that came again with no such excuse.
func (l *faultyLine) repeats() map[string]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	repeats := map[string]int{}
	for write, arrivals := range l.arrivals {
		repeats[write.mark] += max(arrivals-l.turnedAway[write]-1, 0)
	}
	return repeats
}
