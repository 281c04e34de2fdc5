package collector

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

const (
	// auditsInPass bounds a pass after a change to very many. The rest go without an author.
	auditsInPass = 1000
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

// A call may have made a difference. It is an entry of the audit, or a step of the job with that ID.
type call struct {
	endpoint, by, jobID string
	at                  time.Time
}

// changesOf puts the differences of each author together.
func (e *enquiry) changesOf(ctx context.Context, s sighting) (changes []history.Change, err error) {
	differences := e.differences(s)
	if len(differences) == 0 {
		return nil, nil
	}
	audited, err := e.auditedCalls(ctx, s)
	if err != nil {
		return nil, err
	}
	latest := s.now
	if !latest.Exists() {
		latest = s.was
	}
	for _, d := range differences {
		unrelated := func(c call) bool { return !d.ChangedBy(c.endpoint) }
		author, at := authorOf(slices.DeleteFunc(e.jobCalls(s, d), unrelated),
			slices.DeleteFunc(slices.Clone(audited), unrelated))
		if author.Source == history.Outside && at.IsZero() {
			author.By, at = stampOf(s.Object, d)
		}
		i := slices.IndexFunc(changes, func(c history.Change) bool { return c.Author == author })
		if i < 0 {
			i = len(changes)
			changes = append(changes, history.Change{Author: author, Kind: e.kind, ID: s.ID,
				Name: latest.Values[history.Name.Key], AccountID: latest.AccountID, GroupID: latest.GroupID})
		}
		changes[i].Differences = append(changes[i].Differences, d)
		if at = cmp.Or(at, s.now.ReadAt); at.After(changes[i].At) {
			changes[i].At = at
		}
	}
	return changes, nil
}

// stampOf is what the record itself tells of who made it, or put it in the recycle bin.
func stampOf(o decort.Object, d history.Difference) (by string, at time.Time) {
	switch {
	case d.Appeared():
		return o.CreatedBy, o.CreatedAt.Time()
	case d.Field == history.Status.Key && d.After == history.InBin:
		return o.DeletedBy, o.DeletedAt.Time()
	}
	return "", at
}

func (e *enquiry) jobCalls(s sighting, d history.Difference) (calls []call) {
	for _, j := range e.jobsOn(s, d.Cascades()) {
		for _, step := range j.Steps {
			ended := cmp.Or(step.EndedAt, j.UpdatedAt)
			if !step.SentAt.IsZero() && step.State != job.StepFailed && ended.After(e.since(s)) {
				calls = append(calls, call{step.Endpoint, j.Owner, j.ID, step.SentAt})
			}
		}
	}
	return calls
}

// auditedCalls has none if the audit is refused. If that may pass, the change waits for the next pass.
func (e *enquiry) auditedCalls(ctx context.Context, s sighting) (calls []call, err error) {
	if e.audit == nil || e.audits == auditsInPass {
		return nil, nil
	}
	e.audits++
	entries, err := e.audit(e.client, ctx, s.ID)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), ifPassing(err))
	}
	for _, entry := range entries {
		at := entry.At.Time()
		if entry.Status < http.StatusBadRequest && !at.Before(e.since(s)) && !at.After(s.now.ReadAt) {
			calls = append(calls, call{endpoint: entry.Method(), by: entry.User, at: at})
		}
	}
	return calls, nil
}

// authorOf names a person only if all the calls are theirs, and a job only if the audit has no call beside the jobs'.
func authorOf(ofJobs, audited []call) (author history.Author, at time.Time) {
	for _, own := range ofJobs {
		i := slices.IndexFunc(audited, func(c call) bool { return c.endpoint == own.endpoint })
		if i >= 0 {
			audited = slices.Delete(audited, i, i+1)
		}
	}
	calls := slices.Concat(ofJobs, audited)
	if len(calls) == 0 {
		return history.Author{Source: history.Outside}, at
	}
	last := slices.MaxFunc(calls, func(a, b call) int { return a.at.Compare(b.at) })
	if !slices.ContainsFunc(calls, func(c call) bool { return c.by != last.by }) {
		author.By = last.by
	}
	switch {
	case len(audited) == 0:
		author.Source, author.JobID = history.Console, last.jobID
	case len(ofJobs) == 0:
		author.Source = history.Outside
	default:
		author.Source = history.Both
	}
	return author, last.at
}
