package decort

import (
	"context"
	"encoding/json"
	"fmt"
)

// namedCheck is check for a kind whose objects have names in place of IDs.
func namedCheck[T, W any](
	name string, read func(*Client, context.Context, string) (T, error), holds func(T, W) bool,
) func(key string, want W) *Check {
	if checks[name] != nil {
		panic("decort: check " + name + " is declared twice")
	}
	type condition struct {
		Key  string `json:"key"`
		Want W      `json:"want"`
	}
	checks[name] = func(ctx context.Context, c *Client, _ ID, encoded json.RawMessage) (bool, error) {
		var asked condition
		if err := json.Unmarshal(encoded, &asked); err != nil {
			return false, fmt.Errorf("check %s: %w", name, err)
		}
		record, err := read(c, ctx, asked.Key)
		return err == nil && holds(record, asked.Want), err
	}
	return func(key string, want W) *Check {
		encoded, _ := json.Marshal(condition{key, want}) // our own plain values
		return &Check{Name: name, Want: encoded}
	}
}
