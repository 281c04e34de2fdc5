package access

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A Survey reads, side by side, the lists that show what rests on a grant.
// Each read starts at once, so a form can declare its fields meanwhile. Results are valid after Wait or Finish.
type Survey struct {
	ctx    context.Context
	client *decort.Client
	reads  errgroup.Group
	mu     sync.Mutex
	unread Unread
}

// NewSurvey starts a survey for a page.
func NewSurvey(ctx context.Context, c *decort.Client) *Survey { return &Survey{ctx: ctx, client: c} }

// SurveyFor starts a survey for a form. That of a form which has failed reads nothing.
func SurveyFor(f *resource.Form) *Survey {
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
	Require(s, into, func(c *decort.Client, ctx context.Context, arg A) (T, error) {
		result, err := read(c, ctx, arg)
		if !Hidden(err) && !errors.Is(err, decort.ErrNoRoute) {
			return result, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unread = append(s.unread, title)
		return result, nil
	}, arg)
}

// List is Read for the records of a list that keep confirms. What is gone for good is left out.
func List[T decort.Record](
	s *Survey, title i18n.Key, into *[]T, list decort.Lister[T], q decort.Query, keep func(T) bool,
) {
	Read(s, title, into, func(c *decort.Client, ctx context.Context, q decort.Query) ([]T, error) {
		return decort.All(ctx, c, list, q, func(r T) bool { return !r.Identity().Status.Final() && keep(r) })
	}, q)
}

// ListAccounts includes those in the recycle bin, as the grants to them remain.
func ListAccounts(s *Survey, into *[]decort.Account) {
	List(s, AccountsTitle, into, (*decort.Client).AccountsAndBin, decort.Query{},
		func(decort.Account) bool { return true })
}

// Live keeps what is not in the recycle bin.
func Live[T decort.Record](record T) bool { return !record.Identity().Status.Gone() }

// Hidden reports whether a read failed because the caller may not see what it asked for.
func Hidden(err error) bool {
	return errors.Is(err, decort.ErrForbidden) || errors.Is(err, decort.ErrNotFound)
}

// Wait ends the survey.
func (s *Survey) Wait() (Unread, error) {
	err := s.reads.Wait()
	slices.Sort(s.unread) // a preview must not vary with the order of the replies
	return slices.Compact(s.unread), err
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
		if sentence := i18n.M(notListed, title); note.IsZero() {
			note = sentence
		} else {
			note = i18n.M("%s %s", note, sentence)
		}
	}
	return note
}

// AffectAccounts names accounts by their IDs. One that is not among those listed goes by its number.
func AffectAccounts(p *plan.Plan, listed []decort.Account, ids []decort.ID, effect i18n.Key) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		account := decort.Object{ID: id, Name: "#" + id.String()}
		if i := slices.IndexFunc(listed, func(a decort.Account) bool { return a.ID == id }); i >= 0 {
			account = listed[i].Object
		}
		if id != 0 {
			p.Affect(kinds.Account, account, effect)
		}
	}
}
