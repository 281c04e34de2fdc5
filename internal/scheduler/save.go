package scheduler

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/schedule"
	"decort-console/internal/store"
)

const idLength = 16

// newID is the same for each use of a key.
func newID(user, key string) string {
	digest := sha256.Sum256([]byte(user + "\n" + cmp.Or(key, rand.Text())))
	return hex.EncodeToString(digest[:])[:idLength]
}

// Create stores a draft that is Ready. A key that has made a schedule gives that again, or store.ErrKeyReused.
func (s *Service) Create(ctx context.Context, by store.Actor, mode decort.Mode, d *Draft) (schedule.Schedule, error) {
	if _, err := s.actorFor(ctx, by); err != nil {
		return schedule.Schedule{}, err
	}
	one := schedule.Schedule{Definition: d.Definition, ID: d.id, Owner: by.User, Mode: mode,
		NextRun: d.Next(s.Now()).At, CreatedAt: s.Now()}
	if err := s.Store.CreateSchedule(ctx, by, one, d.covered); err != nil {
		return one, err
	}
	stored, err := s.Store.Schedule(ctx, one.ID)
	if err == nil && stored.Digest() != one.Digest() {
		err = store.ErrKeyReused
	}
	return stored, err
}

// Edit gives a schedule the definition of a draft that is Ready. Its next run stays unless its times change.
func (s *Service) Edit(
	ctx context.Context, by store.Actor, was schedule.Schedule, d *Draft,
) (schedule.Schedule, error) {
	one := was
	one.Definition, one.NextRun = d.Definition, time.Time{}
	if one.Cron != was.Cron || one.StartCron != was.StartCron || one.Zone != was.Zone {
		one.NextRun = one.Next(s.Now()).At
	}
	if err := s.Store.EditSchedule(ctx, by, one, d.covered); err != nil {
		return was, err
	}
	return s.Store.Schedule(ctx, was.ID)
}
