package scheduler

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/store"
	"decort-console/internal/submit"
)

const (
	accessCheck = 24 * time.Hour
	// accessRecheck follows a check that could not be made.
	accessRecheck = 10 * time.Minute
	// accessWarning is how long before its end the owner is told.
	accessWarning = 3 * 24 * time.Hour

	// accessPath is where a person grants it.
	accessPath = "/settings/standing-access"

	lapsed   i18n.Key = "Your standing access has lapsed, so your schedules do not run. Grant it again."
	noAccess i18n.Key = "A schedule needs standing access, which you have not granted."
)

// An Access is a person's standing access as they see it. Its GrantedAt is zero if they have none.
type Access struct {
	store.StandingAccess
	Method auth.Method
	// Kept says which credential it is.
	Kept i18n.Key
	// If EndKnown, Ends is its end, or zero if it has none. Otherwise it lasts at least until then.
	Ends     time.Time
	EndKnown bool
}

// Access reads a user's.
func (s *Service) Access(ctx context.Context, user string) (Access, error) {
	stored, err := s.Store.StandingAccess(ctx, user)
	if errors.Is(err, store.ErrNotFound) {
		return Access{}, nil
	} else if err != nil {
		return Access{}, err
	}
	c, err := s.Keyring.Load(ctx, stored.CredentialID)
	a := Access{StandingAccess: stored, Method: c.Method, Kept: keptOf(c)}
	a.Ends, a.EndKnown = s.Auth.Lasts(c)
	return a, err
}

func keptOf(c auth.Credential) i18n.Key {
	switch {
	case c.KeyID != "":
		return "Your application key"
	case c.Password != "":
		return "Your password"
	case c.Method == auth.Legacy:
		return "Your session at the controller"
	}
	return "The token of your sign-in"
}

// HasAccess reports whether a user's is granted, and has not lapsed.
func (s *Service) HasAccess(ctx context.Context, user string) (bool, error) {
	stored, err := s.Store.StandingAccess(ctx, user)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return !stored.Lapsed, err
}

// GrantAnew makes standing access of a credential that is not the caller's present one. It must be their own.
func (s *Service) GrantAnew(ctx context.Context, by store.Actor, c auth.Credential) error {
	identity, err := s.Auth.IdentifyAnew(ctx, c)
	if err != nil {
		return err
	}
	if identity.User != by.User {
		return i18n.M("That key is not yours. Standing access acts as the person who grants it.")
	}
	return s.Store.GrantAccess(ctx, by, job.Credential{ID: rand.Text(), Secret: c.Encode()}, s.Now())
}

func (s *Service) actorFor(ctx context.Context, by store.Actor) (submit.Actor, error) {
	access, err := s.Store.StandingAccess(ctx, by.User)
	if errors.Is(err, store.ErrNotFound) {
		err = i18n.M(noAccess)
	}
	return submit.Actor{Actor: by, Tokens: s.Keyring.Source(access.CredentialID),
		Credential: job.Credential{ID: access.CredentialID}}, err
}

// checkDueAccess may be run by two replicas at once, at the cost of a read: a notice is stored once for its key.
func (s *Service) checkDueAccess(ctx context.Context) error {
	due, err := s.Store.AccessToCheck(ctx, s.Now())
	for _, access := range due {
		err = errors.Join(err, s.checkAccess(ctx, access))
	}
	return err
}

func (s *Service) checkAccess(ctx context.Context, a store.StandingAccess) error {
	_, c, err := s.Keyring.Identify(ctx, a.CredentialID)
	ends, known := s.Auth.Lasts(c)
	now := s.Now()
	a.CheckAt = now.Add(accessCheck)
	var news i18n.Message
	switch {
	case errors.Is(err, decort.ErrUnauthorized) || errors.Is(err, auth.ErrUnknownUser):
		a.Lapsed, news = true, i18n.M(lapsed)
	case err != nil:
		a.CheckAt = now.Add(accessRecheck)
	default:
		a.Lapsed, a.GoodAt = false, now
		if known && !ends.IsZero() && ends.Sub(now) < accessWarning {
			news = i18n.M("Your standing access ends at %s. Grant it again, or your schedules stop then.", ends.UTC().
				Format("2006-01-02 15:04 UTC"))
			a.CheckAt = now.Add(min(accessCheck, max(ends.Sub(now), 0)+accessRecheck))
		}
	}
	if !news.IsZero() {
		key := fmt.Sprintf("standing-access/%d/%t", a.GrantedAt.UnixMilli(), a.Lapsed)
		if err := s.Store.AddNotice(ctx, store.Notice{User: a.Owner, Topic: store.TopicAccessLapsing,
			Key: key, Text: news,
			Path: accessPath}); err != nil {
			return err
		}
	}
	return s.Store.NoteAccess(ctx, a)
}
