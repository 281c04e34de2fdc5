package handlers

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// An address may make attemptBurst sign-in requests at once, and then one in each attemptInterval.
const (
	attemptBurst    = 30
	attemptInterval = 2 * time.Second
)

type attemptLimiter struct {
	mu        sync.Mutex
	byAddress map[string]*rate.Limiter
	swept     time.Time
}

func newAttemptLimiter() *attemptLimiter {
	return &attemptLimiter{byAddress: map[string]*rate.Limiter{}}
}

func (l *attemptLimiter) allow(address string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.swept) > time.Minute {
		maps.DeleteFunc(l.byAddress, func(_ string, limiter *rate.Limiter) bool {
			return limiter.Tokens() >= attemptBurst
		})
		l.swept = time.Now()
	}
	if l.byAddress[address] == nil {
		l.byAddress[address] = rate.NewLimiter(rate.Every(attemptInterval), attemptBurst)
	}
	return l.byAddress[address].Allow()
}
