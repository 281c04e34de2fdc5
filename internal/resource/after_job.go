package resource

import (
	"context"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/plan"
)

// Result implements AnyKind.
func (k *Kind[T]) Result(ctx context.Context, c *decort.Client, id string, changes []plan.Change) (Detail, error) {
	withoutTabs := *k
	withoutTabs.Tabs = nil
	d, err := withoutTabs.Detail(ctx, c, id, "")
	if record, read := d.Record.(T); read && k.Welcome != nil && len(changes) > 0 {
		d.Facts = append(k.Welcome(record, changes), d.Facts...)
	}
	return d, err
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
