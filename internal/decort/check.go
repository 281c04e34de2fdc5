package decort

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Check is a named condition on an object, kept as data in a job's step.
// Stored jobs refer to checks and lookups by name, so a released name never changes.
type Check struct {
	Name string          `json:"name"`
	ID   ID              `json:"id"`
	Want json.RawMessage `json:"want,omitempty"`
}

var checks = map[string]func(context.Context, *Client, ID, json.RawMessage) (bool, error){}

// check declares a condition on what read returns, and gives the function that makes Checks of it.
func check[T, W any](name string, read Getter[T], holds func(T, W) bool) func(ID, W) *Check {
	if checks[name] != nil {
		panic("decort: check " + name + " is declared twice")
	}
	checks[name] = func(ctx context.Context, c *Client, id ID, encoded json.RawMessage) (bool, error) {
		var want W
		if err := json.Unmarshal(encoded, &want); err != nil {
			return false, fmt.Errorf("check %s: %w", name, err)
		}
		record, err := read(c, ctx, id)
		return err == nil && holds(record, want), err
	}
	return func(id ID, want W) *Check {
		encoded, _ := json.Marshal(want) // our own plain values
		return &Check{Name: name, ID: id, Want: encoded}
	}
}

// statusCheck declares the condition that an object has one of some statuses.
// One that can no longer be found counts as destroyed.
func statusCheck[T Record](name string, read Getter[T]) func(ID, ...Status) *Check {
	status := func(c *Client, ctx context.Context, id ID) (Status, error) {
		record, err := read(c, ctx, id)
		if missing(err) {
			return Destroyed, nil
		}
		return record.Identity().Status, err
	}
	makeCheck := check(name, status, func(s Status, want []Status) bool { return slices.Contains(want, s) })
	return func(id ID, want ...Status) *Check { return makeCheck(id, want) }
}

// Holds reads the object and reports whether the condition is true now.
func (c *Client) Holds(ctx context.Context, check Check, made Made) (bool, error) {
	test := checks[check.Name]
	if test == nil {
		return false, fmt.Errorf("unknown check %q", check.Name)
	}
	id, err := made.Resolve(check.ID)
	if err != nil {
		return false, err
	}
	return test(ctx, c, id, made.resolveIn(check.Want))
}

// A Lookup finds, by name, what a create made if its reply was lost.
type Lookup struct {
	Kind   string `json:"kind"`
	Parent ID     `json:"parent"`
	Name   string `json:"name"`
}

var lookups = map[string]func(context.Context, *Client, ID, string) ([]Object, error){}

// lookup declares how to find objects by parent and name, and gives the function that makes Lookups of it.
func lookup[T Record](
	kind string, list Lister[T], within func(parent ID) Query, parentOf func(T) ID,
) func(parent ID, name string) Lookup {
	lookups[kind] = func(ctx context.Context, c *Client, parent ID, name string) ([]Object, error) {
		return listNamed(ctx, c, list, within(parent), name, func(r T) bool { return parentOf(r) == parent })
	}
	return func(parent ID, name string) Lookup { return Lookup{Kind: kind, Parent: parent, Name: name} }
}

// listNamed gives the objects of a query that have a name, in any case, and belong. It includes the recycle bin.
func listNamed[T Record](
	ctx context.Context, c *Client, list Lister[T], q Query, name string, belongs func(T) bool,
) (found []Object, err error) {
	q.Name, q.WithDeleted = name, true
	records, err := All(ctx, c, list, q, func(r T) bool {
		return belongs(r) && strings.EqualFold(r.Identity().Name, name) && !r.Identity().Status.Final()
	})
	for _, r := range records {
		found = append(found, r.Identity())
	}
	return found, err
}

func inGroup(id ID) Query   { return Query{GroupID: id} }
func inAccount(id ID) Query { return Query{AccountID: id} }

// Find returns the objects that have exactly the lookup's parent and name.
func (c *Client) Find(ctx context.Context, l Lookup, made Made) ([]Object, error) {
	found, err := c.findAlike(ctx, l, made)
	return slices.DeleteFunc(found, func(o Object) bool { return l.Name != "" && o.Name != l.Name }), err
}

// NamedAlike is Named with those whose names differ only in case, as far as the controller's filter gives them.
func (c *Client) NamedAlike(ctx context.Context, l Lookup) ([]Object, error) {
	return c.findAlike(ctx, l, nil)
}

func (c *Client) findAlike(ctx context.Context, l Lookup, made Made) ([]Object, error) {
	find := lookups[l.Kind]
	if find == nil {
		return nil, fmt.Errorf("unknown lookup %q", l.Kind)
	}
	parent, err := made.Resolve(l.Parent)
	if err != nil {
		return nil, err
	}
	return find(ctx, c, parent, l.Name)
}

// Named is Find for a parent that exists already.
func (c *Client) Named(ctx context.Context, l Lookup) ([]Object, error) { return c.Find(ctx, l, nil) }
