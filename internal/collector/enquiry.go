package collector

import (
	"cmp"
	"context"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

const (
	// A resource that was made olderThanListing before the last reading is not new, but was overlooked.
	olderThanListing = time.Hour
)

// An enquiry finds out who made the changes on one page of a list.
type enquiry struct {
	*pass
	kind  string
	audit decort.Getter[[]decort.AuditEntry]
	// listedAt is zero until the list has been read whole.
	listedAt time.Time
	// touching has the jobs that hold or made a resource, and about those whose subject it is.
	touching, about map[string][]*job.Job
	making          []*job.Job
	// audited has the audits that were read for the resource in hand.
	audited map[string][]call
}

// since is when the resource was last known to be as it was.
func (e *enquiry) since(s sighting) time.Time {
	if s.was.Behind || s.was.ReadAt.After(e.listedAt) {
		return s.was.ReadAt
	}
	return e.listedAt
}

// differences has none for a resource that is new only to us, or that comes and goes with its VM.
func (e *enquiry) differences(s sighting) []history.Difference {
	since, made := e.since(s), s.CreatedAt.Time()
	if !s.was.Exists() && (since.IsZero() || !made.IsZero() && since.Sub(made) > olderThanListing) {
		return nil
	}
	all := history.Differences(s.was, s.now)
	if s.was.Part || s.now.Part {
		return slices.DeleteFunc(all, func(d history.Difference) bool { return d.Field != history.Size.Key })
	}
	return all
}

func (e *enquiry) loadJobs(ctx context.Context, sightings []sighting) error {
	var earliest time.Time
	for _, s := range sightings {
		if since := e.since(s); len(e.differences(s)) > 0 && (earliest.IsZero() || since.Before(earliest)) {
			earliest = since
		}
	}
	if earliest.IsZero() {
		return nil
	}
	jobs, err := e.Store.JobsActiveSince(ctx, earliest)
	e.touching, e.about = map[string][]*job.Job{}, map[string][]*job.Job{}
	for _, j := range slices.DeleteFunc(jobs, func(j *job.Job) bool { return !j.SentAnything() }) {
		subject := plan.Resource(j.Kind, j.ResourceID)
		e.about[subject] = append(e.about[subject], j)
		touched := append([]string{subject}, j.Resources...)
		for _, step := range j.Steps {
			if step.Makes != nil {
				touched = append(touched, plan.Resource(step.Makes.Kind, step.Reply.ID.String()))
			}
			if step.Makes != nil && step.State.Open() {
				e.making = append(e.making, j)
			}
		}
		for _, resource := range touched {
			e.touching[resource] = append(e.touching[resource], j)
		}
	}
	return err
}

// jobsOn lists the jobs on the resource itself, and with cascading those on what holds it too.
func (e *enquiry) jobsOn(s sighting, cascading bool) []*job.Job {
	jobs := slices.Clone(e.touching[plan.Resource(e.kind, s.ID.String())])
	for _, holder := range slices.Concat(s.was.Within, s.now.Within) {
		if cascading {
			jobs = append(jobs, e.about[holder]...)
		}
	}
	slices.SortFunc(jobs, func(a, b *job.Job) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(jobs)
}

// jobIsAtWork puts a resource off to a later pass, so that a job shows once, and not as each state on its way.
func (e *enquiry) jobIsAtWork(s sighting) bool {
	jobs := e.jobsOn(s, true)
	for _, j := range e.making {
		if !s.was.Exists() && (s.CreatedBy == "" || s.MadeBy(j.Owner)) {
			jobs = append(jobs, j)
		}
	}
	return len(e.differences(s)) > 0 && slices.ContainsFunc(jobs, func(j *job.Job) bool {
		return j.State == job.Running || j.EndedAt.After(s.now.ReadAt)
	})
}
