package resource

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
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
