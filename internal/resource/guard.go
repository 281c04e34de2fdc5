package resource

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
)

// guarded runs a kind's own code off the request's goroutine, where a panic would end the process.
func guarded(ctx context.Context, f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
			slog.ErrorContext(ctx, "a kind's code panicked", "error", err, "stack", string(debug.Stack()))
		}
	}()
	return f()
}

// inBackground begins a read that cannot fail, and returns the function that waits for its result.
func inBackground[R any](ctx context.Context, read func() R) func() R {
	var result R
	var reading sync.WaitGroup
	reading.Go(func() {
		_ = guarded(ctx, func() error { result = read(); return nil }) // which has logged a panic
	})
	return func() R {
		reading.Wait()
		return result
	}
}
