package resource

import (
	"context"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/plan"
)

// WelcomeFacts implements AnyKind.
func (k *Kind[T]) WelcomeFacts(ctx context.Context, c *decort.Client, id string, changes []plan.Change) []display.Fact {
	if k.Welcome == nil {
		return nil
	}
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return nil
	}
	return k.Welcome(record, changes)
}

// NotStartedSince implements AnyKind.
func (k *Kind[T]) NotStartedSince(ctx context.Context, c *decort.Client, id string, since time.Time) bool {
	if k.LastStart == nil {
		return false
	}
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return false
	}
	last, err := k.LastStart(ctx, c, record)
	return err == nil && last.Before(since)
}
