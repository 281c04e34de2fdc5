package collector

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

const (
	pageSize = 200
	// mostOverlooked is how many resources that a list has left out are read singly, before that list is given up.
	mostOverlooked = 20
)

// A watched kind has its changes kept.
type watched[T decort.Record] struct {
	kind string
	list decort.Lister[T]
	get  decort.Getter[decort.Object]
	// audit is nil for a kind that has none.
	audit decort.Getter[[]decort.AuditEntry]
	// describe gives what is particular to the kind. It may use the record as it was.
	describe func(ctx context.Context, p *pass, resource T, was history.Record) (history.Record, error)
}

func objectOf[T decort.Record](get decort.Getter[T]) decort.Getter[decort.Object] {
	return func(c *decort.Client, ctx context.Context, id decort.ID) (decort.Object, error) {
		record, err := get(c, ctx, id)
		return record.Identity(), err
	}
}

// A sighting is one resource as it was and as it is.
type sighting struct {
	decort.Object
	was, now history.Record
	// unsettled is set while the platform is changing it.
	unsettled bool
}

// watch compares a kind's list and its recycle bin with what is stored, a page at a time.
func (w watched[T]) watch(ctx context.Context, p *pass) error {
	began, seen := p.Now(), map[decort.ID]bool{}
	for _, deleted := range []bool{false, true} {
		for number, read := 1, 0; ; number++ {
			page, err := w.list(p.client, ctx, decort.Query{Deleted: deleted, Page: number, Size: pageSize})
			if err == nil {
				err = w.compare(ctx, p, page.Items, seen)
			}
			if err != nil {
				return err
			}
			read += len(page.Items)
			if len(page.Items) == 0 || read >= page.Total {
				break
			}
		}
	}
	if err := w.findGone(ctx, p, seen); err != nil {
		return err
	}
	if p.turn.ListedAt == nil {
		p.turn.ListedAt = map[string]time.Time{}
	}
	p.turn.ListedAt[w.kind] = began
	return nil
}

func (w watched[T]) compare(ctx context.Context, p *pass, page []T, seen map[decort.ID]bool) error {
	readAt := p.Now()
	var ids []decort.ID
	for _, resource := range page {
		ids = append(ids, resource.Identity().ID)
	}
	stored, err := p.Store.Records(ctx, w.kind, ids)
	if err != nil {
		return err
	}
	var sightings []sighting
	for _, resource := range page {
		s := sighting{Object: resource.Identity(), was: stored[resource.Identity().ID]}
		if seen[s.ID] { // the pages have shifted
			continue
		}
		seen[s.ID] = true
		if !s.Status.Final() {
			if s.now, err = w.describe(ctx, p, resource, s.was); err != nil {
				return err
			}
			s.addCommonValues()
		}
		if s.now.ReadAt.IsZero() {
			s.now.ReadAt = readAt
		}
		if s.isNews() {
			sightings = append(sightings, s)
		}
	}
	return w.note(ctx, p, sightings)
}

// addCommonValues lets only its name, power and status change for what is in the recycle bin, whose list tells less.
func (s *sighting) addCommonValues() {
	status := statusWord(s.Status)
	if status == history.InBin && s.was.Exists() {
		power := cmp.Or(s.now.Values[history.Power.Key], s.was.Values[history.Power.Key])
		s.now.Values, s.now.Names = maps.Clone(s.was.Values), s.was.Names
		s.now.Values[history.Power.Key], s.now.Within, s.now.Through = power, s.was.Within, s.was.Through
	}
	s.now.ID, s.now.Values[history.Name.Key], s.now.Values[history.Status.Key] = s.ID, s.Name, status
	maps.DeleteFunc(s.now.Values, func(_, value string) bool { return value == "" })
	s.unsettled = s.Status.Busy() || s.now.Values[history.Power.Key] == changing
}

func statusWord(status decort.Status) string {
	switch status {
	case decort.Deleted:
		return history.InBin
	case decort.Disabled:
		return history.Disabled
	}
	return history.Active
}

// isNews reports whether the stored record is to be replaced.
func (s *sighting) isNews() bool {
	if !s.now.Exists() {
		return s.was.ID != 0
	}
	return !maps.Equal(s.was.Values, s.now.Values) || s.was.UpdatedAt != s.now.UpdatedAt ||
		s.was.AccountID != s.now.AccountID || s.was.Behind && !s.now.ReadAt.Equal(s.was.ReadAt)
}

// findGone asks about each resource that no list had. Only the controller's own word makes one gone, since a list can
// lose a row between two pages, and a gateway can answer with an empty one.
func (w watched[T]) findGone(ctx context.Context, p *pass, seen map[decort.ID]bool) error {
	ids, err := p.Store.RecordIDs(ctx, w.kind)
	if err != nil {
		return err
	}
	overlooked := 0
	for missing := range slices.Chunk(slices.DeleteFunc(ids, func(id decort.ID) bool { return seen[id] }), pageSize) {
		stored, err := p.Store.Records(ctx, w.kind, missing)
		if err != nil {
			return err
		}
		var sightings []sighting
		for _, id := range missing {
			object, err := w.get(p.client, ctx, id)
			s := sighting{Object: object, was: stored[id], now: history.Record{ReadAt: p.Now()}}
			s.ID = id
			switch {
			case errors.Is(err, decort.ErrNotFound) || err == nil && object.Status.Final():
			case err != nil:
				return err
			case object.Status == decort.Deleted && s.was.Values[history.Status.Key] == history.InBin:
				continue
			case overlooked == mostOverlooked:
				return i18n.M("One of the controller's lists left out resources that exist.")
			default:
				overlooked++
				s.now, s.unsettled = s.was, true
			}
			sightings = append(sightings, s)
		}
		if err := w.note(ctx, p, sightings); err != nil {
			return err
		}
	}
	return nil
}

// note stores what was seen. The first whole reading of a list is what later ones are compared with.
func (w watched[T]) note(ctx context.Context, p *pass, sightings []sighting) error {
	update := store.Update{Kind: w.kind}
	e := enquiry{pass: p, kind: w.kind, audit: w.audit, listedAt: p.turn.ListedAt[w.kind]}
	if err := e.loadJobs(ctx, sightings); err != nil {
		return err
	}
	for _, s := range sightings {
		if s.unsettled || e.jobIsAtWork(s) {
			s.was.ID, s.was.ReadAt, s.was.Behind = s.ID, e.since(s), true
			s.was.UpdatedAt = -1 // so that the next pass looks closely
			update.Records = append(update.Records, s.was)
			continue
		}
		changes, err := e.changesOf(ctx, s)
		if err != nil {
			return err
		}
		update.Changes = append(update.Changes, changes...)
		if s.now.Exists() {
			update.Records = append(update.Records, s.now)
		} else {
			update.Gone = append(update.Gone, s.ID)
		}
	}
	return p.turn.Apply(ctx, update)
}
