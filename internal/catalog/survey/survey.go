// Package survey reads many things side by side, and keeps track of those that the caller may not read.
package survey

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const readsAtOnce = 32

// A Survey reads, side by side, what shows who rests on a resource or a grant.
// Each read starts at once, so a form can declare its fields meanwhile. Results are valid after Wait or Finish.
type Survey struct {
	ctx    context.Context
	client *decort.Client
	reads  errgroup.Group
	mu     sync.Mutex
	unread Unread
}

// New starts a survey for a page.
func New(ctx context.Context, c *decort.Client) *Survey {
	s := &Survey{ctx: ctx, client: c}
	s.reads.SetLimit(readsAtOnce)
	return s
}

// For starts a survey for a form. That of a form which has failed reads nothing.
func For(f *resource.Form) *Survey {
	s := new(Survey)
	resource.Load(f, func(c *decort.Client, ctx context.Context, s *Survey) (*Survey, error) {
		s.ctx, s.client = ctx, c
		return s, nil
	}, s)
	return s
}

// Require reads something that the survey fails without.
func Require[A, T any](s *Survey, into *T, read func(*decort.Client, context.Context, A) (T, error), arg A) {
	if s.client != nil {
		s.reads.Go(func() (err error) { *into, err = read(s.client, s.ctx, arg); return })
	}
}

// Read reads something that is noted as unread, under its title, if the caller may not see it.
func Read[A, T any](
	s *Survey, title i18n.Key, into *T, read func(*decort.Client, context.Context, A) (T, error), arg A,
) {
	s.Do(title, func() (err error) { *into, err = read(s.client, s.ctx, arg); return })
}

// Do is Read for a call that keeps its own result.
func (s *Survey) Do(title i18n.Key, call func() error) {
	if s.client == nil {
		return
	}
	s.reads.Go(func() error {
		err := call()
		if err == nil || decort.UnlessHidden(err) != nil {
			return err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unread = append(s.unread, title)
		return nil
	})
}

// List is Read for the records of a list that keep confirms. What is gone for good is left out.
func List[T decort.Record](
	s *Survey, title i18n.Key, into *[]T, list decort.Lister[T], q decort.Query, keep func(T) bool,
) {
	Read(s, title, into, func(c *decort.Client, ctx context.Context, q decort.Query) ([]T, error) {
		return decort.All(ctx, c, list, q, func(r T) bool { return !r.Identity().Status.Final() && keep(r) })
	}, q)
}

// Live keeps what is not in the recycle bin.
func Live[T decort.Record](record T) bool { return !record.Identity().Status.Gone() }

// Hidden reports whether a read failed because the caller may not see what it asked for.
func Hidden(err error) bool {
	return errors.Is(err, decort.ErrForbidden) || errors.Is(err, decort.ErrNotFound)
}

// Wait ends a round of reads. More may follow.
func (s *Survey) Wait() (Unread, error) {
	err := s.reads.Wait()
	slices.Sort(s.unread) // a preview must not vary with the order of the replies
	s.unread = slices.Compact(s.unread)
	return s.unread, err
}

// Finish ends the survey, and fails the form if a read has failed.
func (s *Survey) Finish(f *resource.Form) Unread {
	unread, err := s.Wait()
	outcome := func(_ *decort.Client, _ context.Context, u Unread) (Unread, error) { return u, err }
	return resource.Load(f, outcome, unread)
}

// Unread is the titles of the lists that a survey could not read.
type Unread []i18n.Key

const notListed i18n.Key = "%s could not be listed, so none are named here."

// Warn says so in a plan.
func (u Unread) Warn(p *plan.Plan) {
	for _, title := range u {
		p.Warn(notListed, title)
	}
}

// Note says so on a page, after whatever else is to be said.
func (u Unread) Note(note i18n.Message) i18n.Message {
	for _, title := range u {
		note = i18n.Sentences(note, i18n.M(notListed, title))
	}
	return note
}
