package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

const (
	sampleSize = 5
	atOnce     = 4
)

func (r *Report) readKinds(ctx context.Context, client *decort.Client, kinds resource.Registry) {
	checks := make([][]Check, len(kinds))
	var reading errgroup.Group
	reading.SetLimit(atOnce)
	for i, kind := range kinds {
		reading.Go(func() error {
			checks[i] = readKind(ctx, client, kind)
			return nil
		})
	}
	_ = reading.Wait() // what went wrong is in the checks
	for _, check := range slices.Concat(checks...) {
		r.add(check)
	}
}

// readKind makes the calls of a kind's list page and of its first item's detail.
func readKind(ctx context.Context, client *decort.Client, kind resource.AnyKind) []Check {
	name := string(client.Mode()) + " " + kind.About().Slug
	var listing resource.Listing
	list := inspect(client, name+" list", func(c *decort.Client) (err error) {
		listing, err = kind.List(ctx, c, decort.Query{Page: 1, Size: sampleSize}, "")
		return err
	})
	if len(listing.Items) == 0 {
		return []Check{list, {Name: name + " get", Result: Skipped, Finding: "there is none to read"}}
	}
	return []Check{list, inspect(client, name+" get", func(c *decort.Client) error {
		_, err := kind.Get(ctx, c, listing.Items[0].Row.Ref.ID)
		return err
	})}
}

func inspect(client *decort.Client, name string, read func(*decort.Client) error) Check {
	var mu sync.Mutex
	var replies []decort.Inspection
	err := read(client.Inspecting(func(found decort.Inspection) {
		mu.Lock()
		defer mu.Unlock()
		replies = append(replies, found)
	}))
	check := outcome(name, "", err)
	switch {
	case errors.Is(err, decort.ErrNoRoute):
		check.Result = Missing
	case errors.Is(err, decort.ErrForbidden):
		check.Result = Forbidden
	}
	for _, reply := range replies {
		check.Replies = append(check.Replies, Reply{Endpoint: reply.Endpoint, Absent: reply.Absent, Shape: reply.Shape})
		if reply.Mismatch != "" {
			check.Result, check.Finding, check.Words = Failed, reply.Endpoint+": "+reply.Mismatch, ""
		} else if len(reply.Absent) > 0 {
			check.Result, check.Finding = Failed, reply.Endpoint+": absent: "+strings.Join(reply.Absent, ", ")
		}
	}
	return check
}
