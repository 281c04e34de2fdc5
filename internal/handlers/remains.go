package handlers

import (
	"context"
	"errors"
	"net/http"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// storedPagePatience keeps what the console has stored readable while the controller hangs.
const storedPagePatience = 3 * time.Second

// remainsOf says what is left, now, of the things that a failed or cancelled job set out to make.
// For a job that Builds, those are the things of its parts that did not succeed.
func (s *Server) remainsOf(r *http.Request, j *job.Job) (remains []views.Remnant, err error) {
	makers := []*job.Job{j}
	if j.Builds && j.State.Ended() {
		if makers, err = s.Store.Jobs(r.Context(), store.JobFilter{ParentID: j.ID}, j.Children, 0); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), storedPagePatience)
	defer cancel()
	for _, maker := range makers {
		for _, i := range maker.MayHaveLeft() {
			remains = append(remains, s.remainsOfStep(ctx, r, maker, i)...)
		}
	}
	return remains, nil
}

// remainsOfStep prefers the candidates of a step that never learnt an ID, as they may be several or have new names.
func (s *Server) remainsOfStep(ctx context.Context, r *http.Request, j *job.Job, i int) []views.Remnant {
	if j.Steps[i].Reply.ID == 0 {
		if candidates := s.candidatesOfStep(ctx, r, j, i); len(candidates) > 0 {
			return candidates
		}
	}
	return []views.Remnant{s.asItIsNow(ctx, r, j, i, remnantOf(j.Steps[i]))}
}

// candidatesOf lists what a job that asks a person may have made.
func (s *Server) candidatesOf(r *http.Request, j *job.Job) []views.Remnant {
	i := j.Current()
	if j.State != job.NeedsAttention || i < 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), storedPagePatience)
	defer cancel()
	return s.candidatesOfStep(ctx, r, j, i)
}

// candidatesOfStep leaves out those that have been deleted since.
func (s *Server) candidatesOfStep(ctx context.Context, r *http.Request, j *job.Job, i int) []views.Remnant {
	var candidates []views.Remnant
	for _, id := range j.Steps[i].Candidates {
		candidate := remnantOf(j.Steps[i])
		candidate.ID = id.String()
		candidate = s.asItIsNow(ctx, r, j, i, candidate)
		if candidate.State != views.RemnantGone && candidate.State != views.RemnantDeleted {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// asItIsNow reads a remnant of step i with the caller's rights.
func (s *Server) asItIsNow(ctx context.Context, r *http.Request, j *job.Job, i int, thing views.Remnant) views.Remnant {
	caller := callerOf(r)
	thing.Mode = j.Mode
	if caller.User != j.Owner { // an admin, whose own accounts need not hold it
		thing.Mode = decort.Admin
	}
	if caller.Unchecked != nil {
		return thing
	}
	return s.lookFor(ctx, s.Controller.Client(thing.Mode, caller.tokens), j, i, thing)
}

// remnantOf is what the job itself knows of the thing that a step makes.
func remnantOf(step job.Step) views.Remnant {
	if step.Makes == nil {
		named := step.MakesNamed
		return views.Remnant{Kind: named.Kind, ID: named.Name, Name: named.Name, State: views.RemnantUnknown}
	}
	remnant := views.Remnant{Kind: step.Makes.Kind, Name: step.Makes.Lookup.Name, State: views.RemnantUnknown}
	if step.Reply.ID != 0 {
		remnant.ID = step.Reply.ID.String()
	}
	return remnant
}

// lookFor reads what step i made by its ID. It goes by name if no reply gave one, or if the kind has no page.
func (s *Server) lookFor(ctx context.Context, c *decort.Client, j *job.Job, i int, r views.Remnant) views.Remnant {
	var found []decort.Object
	kind, err := s.Kinds.Find(c.Mode(), r.Kind)
	switch makes := j.Steps[i].Makes; {
	case err == nil && r.ID != "":
		item, err := kind.Get(ctx, c, r.ID)
		if err == nil {
			found = append(found, item.Record.Identity())
		} else if !errors.Is(err, decort.ErrNotFound) {
			return r
		}
	case makes != nil:
		if found, err = c.Find(ctx, makes.Lookup, j.Made()); err != nil {
			return r
		}
		if found = j.LeftBy(i, found); len(found) > 0 {
			r.ID = found[0].Key()
		}
	default:
		return r
	}
	switch {
	case len(found) == 0 || found[0].Status.Final():
		r.State = views.RemnantGone
	case found[0].Status.Gone():
		r.State = views.RemnantDeleted
	default:
		r.State = views.RemnantLeft
	}
	return r
}
