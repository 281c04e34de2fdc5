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
	caller, mode := callerOf(r), modeToOpen(r, j)
	ctx, cancel := context.WithTimeout(r.Context(), storedPagePatience)
	defer cancel()
	for _, maker := range makers {
		for _, i := range maker.MayHaveLeft() {
			remnant := remnantOf(maker.Steps[i])
			if caller.Unchecked == nil {
				remnant = s.lookFor(ctx, s.Controller.Client(mode, caller.tokens), maker, i, remnant)
			}
			remnant.Mode = mode
			remains = append(remains, remnant)
		}
	}
	return remains, nil
}

// modeToOpen is the mode in which the caller can read what a job made.
func modeToOpen(r *http.Request, j *job.Job) decort.Mode {
	if callerOf(r).User != j.Owner { // an admin, whose own accounts need not hold it
		return decort.Admin
	}
	return j.Mode
}

// candidatesOf lists what a job that asks a person may have made.
func candidatesOf(r *http.Request, j *job.Job) (candidates []views.Candidate) {
	i := j.Current()
	if j.State != job.NeedsAttention || i < 0 {
		return nil
	}
	step := j.Steps[i]
	for _, id := range step.Candidates {
		candidates = append(candidates, views.Candidate{
			Kind: step.Makes.Kind, ID: id.String(), Name: step.Makes.Lookup.Name, Mode: modeToOpen(r, j)})
	}
	return candidates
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
