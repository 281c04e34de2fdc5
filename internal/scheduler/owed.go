package scheduler

import (
	"context"
	"errors"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/schedule"
	"decort-console/internal/store"
	"decort-console/internal/submit"
)

// This file works out what a schedule that stops things has yet to start again.

const (
	nothingOwed i18n.Key = "It had stopped nothing."
	// jobsSearched is how far back among a resource's jobs its last stop is looked for.
	jobsSearched = 100
)

// owed lists what a schedule has stopped and not yet started, and nobody else has started or stopped since.
func (s *Service) owed(ctx context.Context, one schedule.Schedule, history []schedule.Run) (ids []string, err error) {
	candidates, err := s.maybeOwed(ctx, history)
	if err != nil {
		return nil, err
	}
	for _, id := range candidates {
		jobs, err := s.Store.Jobs(ctx, store.JobFilter{Kind: one.Kind, ResourceID: id}, jobsSearched, 0)
		if err != nil {
			return nil, err
		}
		last := slices.IndexFunc(jobs, (*job.Job).SwitchedPower)
		if last >= 0 && slices.ContainsFunc(history, func(run schedule.Run) bool {
			return run.Action == schedule.Stop && run.JobID != "" && run.JobID == jobs[last].ParentID
		}) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// maybeOwed lists what the last start has left undone, and all that the stops since then have been for.
func (s *Service) maybeOwed(ctx context.Context, history []schedule.Run) (ids []string, err error) {
	for _, run := range history {
		ids = append(ids, run.LeftOut...)
		if run.JobID != "" {
			children, err := s.Store.Jobs(ctx, store.JobFilter{ParentID: run.JobID}, plan.MaxChildren, 0)
			if err != nil {
				return nil, err
			}
			for _, child := range children {
				if run.Action == schedule.Stop || child.State != job.Succeeded {
					ids = append(ids, child.ResourceID)
				}
			}
		}
		if run.Reckoned {
			break
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// stillOwed keeps those that a start has left out, unless they are known to be deleted.
func (s *Service) stillOwed(
	ctx context.Context, actor submit.Actor, one schedule.Schedule, leftOut []plan.Affected,
) (ids []string) {
	client := s.Changes.Controller.Client(one.Mode, actor.Tokens).As(actor.User)
	for _, a := range leftOut {
		var item resource.Item
		kind, err := s.Changes.Kinds.Find(one.Mode, a.Kind)
		if err == nil {
			item, err = kind.Get(ctx, client, a.ID)
		}
		if gone := errors.Is(err, decort.ErrNotFound) || err == nil && item.Record.Identity().Status.Gone(); !gone {
			ids = append(ids, a.ID)
		}
	}
	return ids
}
