package scheduler

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/schedule"
	"decort-console/internal/store"
	"decort-console/internal/submit"
)

// makeRun submits an occurrence's job, or says why not. shown is the digest of the plan that a person has confirmed, if
// one has. An error is submit.ErrOutdated, or trouble that may pass.
func (s *Service) makeRun(
	ctx context.Context, one schedule.Schedule, at schedule.Occurrence, by store.Actor, key, shown string,
) (run store.FinishedRun, err error) {
	run.Occurrence = at
	history, err := s.Store.Runs(ctx, one.ID, store.KeptRuns)
	if err != nil {
		return run, err
	}
	if busy, err := s.lastIsUnfinished(ctx, history); busy || err != nil {
		run.Outcome, run.Note = schedule.Skipped, i18n.M("The run before it has not finished.")
		return run, err
	}
	request, err := s.requestOf(ctx, one, at, history)
	if err != nil {
		return run, err
	}
	if namesNothing(request) {
		run.Outcome, run.Note, run.Reckoned = schedule.NothingToDo, i18n.M(nothingOwed), true
		return run, nil
	}
	var j *job.Job
	var p *submit.Preview
	actor, err := s.actorFor(ctx, by)
	if err == nil {
		request.Key, request.Shown = key, shown
		j, p, err = s.Changes.Submit(ctx, actor, request)
	}
	switch {
	case errors.Is(err, submit.ErrOutdated):
		return run, err
	case err == nil:
		run.Run = submitted(one, at, j)
		run.Note = leftOut(p)
	default:
		run.Outcome, run.Note, err = whyNoJob(p, err)
	}
	switch {
	case p == nil:
	case at.Action == one.Action:
		run.Covered = coveredBy(p)
	case j != nil || len(p.Plan.Children) == 0 && p.Form.Valid():
		run.Reckoned, run.LeftOut = true, s.stillOwed(ctx, actor, one, p.Plan.Refused)
	}
	return run, err
}

func submitted(one schedule.Schedule, at schedule.Occurrence, j *job.Job) schedule.Run {
	run := schedule.Run{Occurrence: at, Outcome: schedule.Submitted, JobID: j.ID}
	if at.Action == schedule.Snapshot {
		run.Label = one.NextLabel(at.At)
	}
	return run
}

// whyNoJob turns Submit's error into an outcome, unless it may pass.
func whyNoJob(p *submit.Preview, err error) (schedule.Outcome, i18n.Message, error) {
	if errors.Is(err, submit.ErrInvalid) {
		switch {
		case !p.Form.Valid():
		case len(p.Plan.Refused) > 0:
			return schedule.Refused, leftOut(p), nil
		case p.Refusal.Key == resource.NothingMatches || len(p.Plan.Already) > 0:
			return schedule.NothingToDo, p.Refusal, nil
		}
		err = p.Err()
	}
	failure, known := plan.Explain(err)
	switch {
	case errors.Is(err, store.ErrTooManyJobs):
		failure.Message = i18n.M("Its owner has too many unfinished jobs.")
	case errors.Is(err, decort.ErrUnauthorized):
		failure.Message = i18n.M(lapsed)
	case decort.Passing(err) || !known:
		return "", i18n.Message{}, err
	}
	return schedule.Refused, i18n.M("Nothing was sent. %s", failure.Message), nil
}

// leftOut names the first resource that could not be changed, and counts the others.
func leftOut(p *submit.Preview) i18n.Message {
	if p == nil || len(p.Plan.Refused) == 0 {
		return i18n.Message{}
	}
	first := p.Plan.Refused[0]
	note := i18n.M("%s was left out. %s", first.Name, first.Effect)
	if more := len(p.Plan.Refused) - 1; more > 0 {
		return i18n.Sentences(note, i18n.M("And %s more.", more))
	}
	return note
}

// coveredBy leaves out what was refused, as the owner may have no right to read it.
func coveredBy(p *submit.Preview) []string {
	covered := []string{}
	for _, a := range slices.Concat(p.Plan.Changes(), p.Plan.Already) {
		covered = append(covered, plan.Resource(a.Kind, a.ID))
	}
	return covered
}

func (s *Service) lastIsUnfinished(ctx context.Context, history []schedule.Run) (bool, error) {
	i := slices.IndexFunc(history, func(r schedule.Run) bool { return r.JobID != "" })
	if i < 0 {
		return false, nil
	}
	last, err := s.Store.Job(ctx, history[i].JobID)
	if errors.Is(err, store.ErrNotFound) { // it ended long ago
		return false, nil
	}
	return err == nil && !last.State.Ended(), err
}

func (s *Service) requestOf(
	ctx context.Context, one schedule.Schedule, at schedule.Occurrence, history []schedule.Run,
) (submit.Request, error) {
	if at.Action == one.Action {
		return bulkRequest(one, at.At, history), nil
	}
	stopped, err := s.owed(ctx, one, history)
	one.Action, one.IDs, one.Ceiling = at.Action, stopped, len(stopped)
	request := bulkRequest(one, at.At, nil)
	request.Input.Del("match")
	return request, err
}

func namesNothing(request submit.Request) bool {
	return !request.Input.Has("match") && request.Input.Get("ids") == ""
}

// bulkRequest is a run as anyone could ask for it.
func bulkRequest(one schedule.Schedule, at time.Time, history []schedule.Run) submit.Request {
	input := url.Values{}
	maps.Copy(input, one.Input)
	maps.Copy(input, one.Target())
	if one.Action == schedule.Snapshot {
		input.Set("label", one.NextLabel(at))
	}
	if one.Keep > 0 {
		input.Set("keep", strconv.Itoa(one.Keep))
		input.Set("series", strings.Join(labelsIn(history), ","))
	}
	return submit.Request{
		Request: plan.Request{Mode: one.Mode, Kind: one.Kind, Action: one.Action, Bulk: true, Input: input},
		Reason:  "Schedule: " + one.Name,
		Within: func(p plan.Plan) error {
			if beyond := beyondConsent(one.Definition, p); !beyond.IsZero() {
				return beyond
			}
			return nil
		},
	}
}

// beyondConsent says what a plan does that its schedule may not, or nothing.
func beyondConsent(d schedule.Definition, p plan.Plan) i18n.Message {
	beyond := beyondRepeating(d, p)
	if beyond.IsZero() && len(p.Children) > d.Ceiling {
		return i18n.M("It would change %s, and its ceiling is %s.", len(p.Children), d.Ceiling)
	}
	return beyond
}

// beyondRepeating is the part of beyondConsent that holds however few resources there are.
func beyondRepeating(d schedule.Definition, p plan.Plan) i18n.Message {
	switch {
	case p.Irreversible && d.Keep == 0:
		return i18n.M("What cannot be undone cannot be repeated by a schedule.")
	case slices.ContainsFunc(p.Children, func(c plan.Child) bool { return c.Plan.Tidies }):
		return i18n.M("A schedule removes only what it covers, and not the rules and servers that lead to that.")
	}
	return i18n.Message{}
}

// labelsIn lists the snapshots that a schedule has taken, oldest first.
func labelsIn(history []schedule.Run) (labels []string) {
	for _, run := range slices.Backward(history) {
		if run.Label != "" {
			labels = append(labels, run.Label)
		}
	}
	return labels
}
