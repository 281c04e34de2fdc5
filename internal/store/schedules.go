package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/schedule"
)

// MaxSchedules is how many one user may have.
const MaxSchedules = 1000

// Why a schedule is not stored.
var (
	ErrTooManySchedules = errors.New("the owner has too many schedules")
	ErrEditedMeanwhile  = errors.New("the schedule has been edited since it was read")
)

const selectSchedules = `SELECT id, owner, mode, sealed, revision, paused, skip_next, next_run, runs, created_at
	FROM schedules`

func (s *Store) scanSchedule(rows *sql.Rows) (one schedule.Schedule, err error) {
	var sealed []byte
	var next, created int64
	err = rows.Scan(&one.ID, &one.Owner, &one.Mode, &sealed, &one.Revision, &one.Paused, &one.SkipNext, &next,
		&one.Runs, &created)
	if err != nil {
		return one, err
	}
	one.NextRun, one.CreatedAt = time.UnixMilli(next), time.UnixMilli(created)
	definition, err := s.sealer.open(one.ID, sealed)
	if err != nil {
		return one, err
	}
	err = json.Unmarshal(definition, &one.Definition)
	return one, err
}

// Schedule reads one.
func (s *Store) Schedule(ctx context.Context, id string) (schedule.Schedule, error) {
	return selectOne(ctx, s.readers, s.scanSchedule, selectSchedules+` WHERE id = $1`, id)
}

// A ScheduleFilter narrows a list of schedules. Empty fields match all.
type ScheduleFilter struct {
	Owner string
	Mode  decort.Mode
	// Covering is a resource, as plan.Resource names it.
	Covering string
}

// Schedules lists some, oldest first.
func (s *Store) Schedules(ctx context.Context, filter ScheduleFilter) ([]schedule.Schedule, error) {
	c := &conditions{}
	c.equal("owner", filter.Owner)
	c.equal("mode", string(filter.Mode))
	if filter.Covering != "" {
		c.add("id IN (SELECT schedule_id FROM schedule_targets WHERE resource = ?)", filter.Covering)
	}
	return selectAll(ctx, s.readers, s.scanSchedule, selectSchedules+c.where()+` ORDER BY created_at, id`, c.args...)
}

// CreateSchedule does nothing if its ID is stored already, as that is a second copy of the same request.
func (s *Store) CreateSchedule(ctx context.Context, by Actor, one schedule.Schedule, covered []string) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		others, err := selectOne(ctx, tx, scanOne[int], `SELECT count(*) FROM schedules WHERE owner = $1 AND id <> $2`,
			one.Owner, one.ID)
		if err != nil {
			return err
		}
		if others >= MaxSchedules {
			return ErrTooManySchedules
		}
		added, err := execute(ctx, tx, `INSERT INTO schedules (id, owner, mode, sealed, revision, paused, skip_next,
next_run, created_at)
			VALUES ($1, $2, $3, $4, 1, FALSE, FALSE, $5, $6) ON CONFLICT (id) DO NOTHING`,
			one.ID, one.Owner, one.Mode, s.sealDefinition(one), one.NextRun.UnixMilli(), one.CreatedAt.UnixMilli())
		if added == 0 || err != nil {
			return err
		}
		if err := cover(ctx, tx, one.ID, covered); err != nil {
			return err
		}
		return auditSchedule(ctx, tx, by, one, "create")
	})
}

func (s *Store) sealDefinition(one schedule.Schedule) []byte {
	return s.sealer.seal(one.ID, []byte(asJSON(one.Definition)))
}

// EditSchedule replaces the definition of the revision that was read. A NextRun of zero stays as it is.
func (s *Store) EditSchedule(ctx context.Context, by Actor, one schedule.Schedule, covered []string) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		changed, err := execute(ctx, tx, `UPDATE schedules SET sealed = $1, revision = revision + 1,
			next_run = CASE WHEN $2 THEN $3 ELSE next_run END WHERE id = $4 AND revision = $5`,
			s.sealDefinition(one), !one.NextRun.IsZero(), one.NextRun.UnixMilli(), one.ID, one.Revision)
		if changed == 0 || err != nil {
			return cmp.Or(err, ErrEditedMeanwhile)
		}
		if err := cover(ctx, tx, one.ID, covered); err != nil {
			return err
		}
		return auditSchedule(ctx, tx, by, one, "edit")
	})
}

// PauseSchedule keeps it from running until it is resumed.
func (s *Store) PauseSchedule(ctx context.Context, by Actor, one schedule.Schedule) error {
	return s.changeSchedule(ctx, by, one, "pause", `UPDATE schedules SET paused = TRUE WHERE id = $1 AND NOT paused`)
}

// ResumeSchedule also takes back a skip. A paused one goes on from next, and owes nothing for the time between.
func (s *Store) ResumeSchedule(ctx context.Context, by Actor, one schedule.Schedule, next time.Time) error {
	return s.changeSchedule(ctx, by, one, "resume", `UPDATE schedules
		SET next_run = CASE WHEN paused THEN $2 ELSE next_run END, paused = FALSE, skip_next = FALSE
		WHERE id = $1 AND (paused OR skip_next)`, next.UnixMilli())
}

// SkipNextRun skips the one that was next when the schedule was read, and no later one.
func (s *Store) SkipNextRun(ctx context.Context, by Actor, one schedule.Schedule) error {
	return s.changeSchedule(ctx, by, one, "skip", `UPDATE schedules SET skip_next = TRUE
		WHERE id = $1 AND next_run = $2 AND NOT skip_next AND NOT paused`, one.NextRun.UnixMilli())
}

// DeleteSchedule removes it with its history. Its jobs stay.
func (s *Store) DeleteSchedule(ctx context.Context, by Actor, one schedule.Schedule) error {
	return s.changeSchedule(ctx, by, one, "delete", `DELETE FROM schedules WHERE id = $1`)
}

// changeSchedule runs a statement whose first argument is the ID, and audits it if it changed anything.
func (s *Store) changeSchedule(
	ctx context.Context, by Actor, one schedule.Schedule, what, statement string, args ...any,
) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		changed, err := execute(ctx, tx, statement, append([]any{one.ID}, args...)...)
		if changed == 0 || err != nil {
			return err
		}
		if err := tellOwner(ctx, tx, by, one, what); err != nil {
			return err
		}
		return auditSchedule(ctx, tx, by, one, what)
	})
}

// halts has what an owner is told of each thing that an administrator may do to their schedule.
var halts = map[string]i18n.Key{
	"pause":  "%s has paused your schedule %s",
	"skip":   "%s has skipped the next run of your schedule %s",
	"delete": "%s has deleted your schedule %s",
}

func tellOwner(ctx context.Context, tx *sql.Tx, by Actor, one schedule.Schedule, what string) error {
	if by.User == one.Owner {
		return nil
	}
	path := "/" + string(one.Mode) + "/schedules"
	if what != "delete" {
		path += "/" + one.ID
	}
	return addNotice(ctx, tx, Notice{User: one.Owner, Key: fmt.Sprint("schedule/", one.ID, "/", what, "/", now()),
		Topic: TopicScheduleHalted, Text: i18n.M(halts[what], by.User, one.Name), Path: path})
}

func auditSchedule(ctx context.Context, tx *sql.Tx, by Actor, one schedule.Schedule, what string) error {
	return audit(ctx, tx, AuditEntry{Actor: by, Event: ScheduleChanged, Mode: one.Mode, ResourceID: one.ID,
		Subject: one.Name, Detail: what})
}

func cover(ctx context.Context, tx *sql.Tx, scheduleID string, resources []string) error {
	_, err := execute(ctx, tx, `DELETE FROM schedule_targets WHERE schedule_id = $1`, scheduleID)
	for _, resource := range resources {
		if err == nil {
			_, err = execute(ctx, tx,
				`INSERT INTO schedule_targets (schedule_id, resource) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
				scheduleID, resource)
		}
	}
	return err
}
