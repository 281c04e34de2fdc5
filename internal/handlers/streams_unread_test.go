package handlers

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestStreamsShareOneCountInEachHeartbeatAndNoneGetsTheSameTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const streams, beats = 100, 5
		var shared sharedCount
		var lastBeat [streams]time.Time
		var lastCount [streams]int
		queries := 0
		for i := range streams * beats {
			time.Sleep(100 * time.Millisecond)
			got := shared.takenAfter(lastBeat[i%streams], func() (int, error) { queries++; return queries, nil })
			if got <= lastCount[i%streams] {
				t.Fatalf("heartbeat %d has count %d again", i, got)
			}
			lastBeat[i%streams], lastCount[i%streams] = time.Now(), got
		}
		if queries != beats {
			t.Errorf("%d queries in %d heartbeats", queries, beats)
		}
	})
}
