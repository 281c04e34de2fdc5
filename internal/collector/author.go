package collector

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/job"
)

// auditsInPass bounds a pass after a change to very many. The rest go without an author.
const auditsInPass = 1000

// A call may have made a difference. It is an entry of the audit, or a step of the job with that ID.
type call struct {
	endpoint, by, jobID string
	at                  time.Time
	evidence            history.Evidence
}

// changesOf puts the differences of each author together.
func (e *enquiry) changesOf(ctx context.Context, s sighting) (changes []history.Change, err error) {
	e.audited = map[string][]call{}
	for _, d := range e.differences(s) {
		audited, err := e.auditedCalls(ctx, s, d)
		if err != nil {
			return nil, err
		}
		author, at := authorOf(e.jobCalls(s, d), audited)
		if author.Source == history.Outside && at.IsZero() {
			author.By, at = stampOf(s.Object, d)
		}
		i := slices.IndexFunc(changes, func(c history.Change) bool { return c.Author == author })
		if i < 0 {
			i = len(changes)
			changes = append(changes, e.newChange(s, author))
		}
		changes[i].Differences = append(changes[i].Differences, d)
		if at = cmp.Or(at, s.now.ReadAt); at.After(changes[i].At) {
			changes[i].At = at
		}
	}
	return changes, nil
}

func (e *enquiry) newChange(s sighting, author history.Author) history.Change {
	latest := s.now
	if !latest.Exists() {
		latest = s.was
	}
	c := history.Change{Author: author, Kind: e.kind, ID: s.ID, Name: latest.Values[history.Name.Key],
		AccountID: latest.AccountID, GroupID: latest.GroupID}
	if s.was.GroupID != c.GroupID {
		c.FormerGroupID = s.was.GroupID
	}
	if vm := s.through(history.AttachedTo.Key); vm != 0 {
		c.VM = ref(kinds.VM, vm)
	}
	return c
}

func (s *sighting) through(field string) decort.ID {
	return cmp.Or(s.now.Through[field], s.was.Through[field])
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
			sent := !step.SentAt.IsZero() && step.State != job.StepFailed
			if sent && cmp.Or(step.EndedAt, j.UpdatedAt).After(e.since(s)) && d.ChangedBy(step.Endpoint) {
				calls = append(calls,
					call{step.Endpoint, j.Owner, j.ID, step.SentAt, d.EvidenceIn(step.Endpoint, step.Summary)})
			}
		}
	}
	return calls
}

// auditedCalls are those on the resource, and on the VM through which the value can be changed.
func (e *enquiry) auditedCalls(ctx context.Context, s sighting, d history.Difference) ([]call, error) {
	own, err := e.readAudit(ctx, s, e.kind, s.ID, e.audit)
	if err != nil {
		return nil, err
	}
	ofVM, err := e.readAudit(ctx, s, kinds.VM, s.through(d.Field), (*decort.Client).VMAudit)
	ofVM = slices.DeleteFunc(slices.Clone(ofVM), func(c call) bool { // which both audits have
		return slices.ContainsFunc(own, func(same call) bool { return same == c })
	})
	return slices.DeleteFunc(slices.Concat(own, ofVM), func(c call) bool { return !d.ChangedBy(c.endpoint) }), err
}

// readAudit has no calls if the audit is refused. If that may pass, the change waits for the next pass.
func (e *enquiry) readAudit(
	ctx context.Context, s sighting, kind string, id decort.ID, audit decort.Getter[[]decort.AuditEntry],
) ([]call, error) {
	calls, read := e.audited[ref(kind, id)]
	if read || audit == nil || id <= 0 || e.audits == auditsInPass {
		return calls, nil
	}
	e.audits++
	entries, err := audit(e.client, ctx, id)
	for _, entry := range entries {
		at := entry.At.Time()
		if entry.Status < http.StatusBadRequest && !at.Before(e.since(s)) && !at.After(s.now.ReadAt) {
			calls = append(calls, call{endpoint: entry.Method(), by: entry.User, at: at})
		}
	}
	e.audited[ref(kind, id)] = calls
	return calls, cmp.Or(ctx.Err(), ifPassing(err))
}

// authorOf names a job that set the very value, or that alone could have. It names a person only if all the calls
// that could have are theirs.
func authorOf(steps, audited []call) (author history.Author, at time.Time) {
	others := withoutSteps(audited, steps)
	steps = slices.DeleteFunc(steps, func(c call) bool { return c.evidence == history.Unrelated })
	setting := slices.DeleteFunc(slices.Clone(steps), func(c call) bool { return c.evidence != history.Set })
	began := slices.ContainsFunc(steps, func(c call) bool { return c.evidence == history.Began })
	calls := slices.Concat(steps, others)
	switch {
	case len(calls) == 0:
		return history.Author{Source: history.Outside}, at
	case len(setting) > 0:
		author.Source, calls = history.Console, []call{latestOf(setting)}
	case len(steps) == 0:
		author.Source = history.Outside
	case len(others) > 0 || began:
		author.Source = history.Both
	default:
		author.Source = history.Console
	}
	last := latestOf(calls)
	unseen := author.Source == history.Both && len(others) == 0
	if !unseen && !slices.ContainsFunc(calls, func(c call) bool { return c.by != last.by }) {
		author.By = last.by
	}
	if author.Source == history.Console {
		author.JobID = last.jobID
	}
	return author, last.at
}

// withoutSteps drops from an audit one entry for each of the jobs' own calls.
func withoutSteps(audited, steps []call) []call {
	for _, own := range steps {
		i := slices.IndexFunc(audited, func(c call) bool {
			return c.endpoint == own.endpoint && strings.EqualFold(job.Person(c.by), job.Person(own.by))
		})
		if i >= 0 {
			audited = slices.Delete(audited, i, i+1)
		}
	}
	return audited
}

func latestOf(calls []call) call {
	return slices.MaxFunc(calls, func(a, b call) int { return a.at.Compare(b.at) })
}
