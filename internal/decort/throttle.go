package decort

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// The pause after a 429 that names no time doubles from the first to the longest.
const (
	firstThrottlePause   = 250 * time.Millisecond
	longestThrottlePause = 4 * time.Second
)

// whileThrottled makes a read, and again after each 429. It returns the 429 once the wait would outlast limit or ctx.
func whileThrottled[T any](ctx context.Context, limit time.Duration, read func() (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	deadline, _ := ctx.Deadline()
	for pause := firstThrottlePause; ; pause = min(2*pause, longestThrottlePause) {
		result, err := read()
		if !errors.Is(err, ErrThrottled) {
			return result, err
		}
		// The random part keeps reads that were turned away together from coming back together.
		wait := max(RetryAfter(err), pause) + rand.N(pause/2)
		if wait >= time.Until(deadline) {
			return result, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return result, err
		}
	}
}
