package handlers

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/jobs"
	"decort-console/internal/plan"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// This file lets a second person find, read and answer a job that waits for approval.

// maxRequests is how many of the newest jobs that wait for approval are looked through.
const maxRequests = 10_000

var errOwnRequest = refuse(http.StatusForbidden, "A second person must answer this. You can only cancel it.")

// readableJob is visibleJob, widened to the jobs that have asked for approval in accounts which the caller
// administers. The caller is said to oversee those.
func (s *Server) readableJob(r *http.Request, id string) (*job.Job, error) {
	j, refused := s.visibleJob(r, id)
	if !errors.Is(refused, store.ErrNotFound) {
		return j, refused
	}
	j, err := s.Store.Job(r.Context(), id)
	asking := j
	if err == nil && j.ParentID != "" {
		asking, err = s.Store.Job(r.Context(), j.ParentID)
	}
	if err != nil {
		return nil, err
	}
	overseen, err := s.Changes.Overseen(r.Context(), s.actorOf(r), asking)
	if err == nil && len(overseen) == 0 {
		return nil, refused
	}
	return j, err
}

// requests lists the jobs that wait for approval, and that the caller owns or oversees. The newest comes first.
func (s *Server) requests(ctx context.Context, r *http.Request, filter store.JobFilter) ([]*job.Job, error) {
	c := callerOf(r)
	filter.Owner, filter.States = "", []job.State{job.AwaitingApproval}
	waiting, err := s.Store.Jobs(ctx, filter, maxRequests, 0)
	if err != nil || c.Admin {
		return waiting, err
	}
	var overseen []*job.Job
	if others := slices.DeleteFunc(slices.Clone(waiting), c.maySee); c.Unchecked == nil {
		overseen, err = s.Changes.Overseen(ctx, s.actorOf(r), others...)
	}
	return slices.DeleteFunc(waiting, func(j *job.Job) bool {
		return !c.maySee(j) && !slices.Contains(overseen, j)
	}), err
}

// listsRequests reports whether a list is of what waits for approval. That has others' jobs too, unless it names an
// owner.
func listsRequests(r *http.Request) bool {
	query := r.URL.Query()
	return query.Get("state") == string(job.AwaitingApproval) &&
		slices.Contains([]string{"", ownerAnybody}, query.Get("owner"))
}

func (s *Server) readRequests(r *http.Request, p listParams, filter store.JobFilter) (listOf[views.Job], error) {
	found, err := s.requests(r.Context(), r, filter)
	page, _ := pageOf(found, p)
	return listOf[views.Job]{Items: jobsOf(r, page), Total: len(found)}, err
}

// toApprove lists what waits for the caller's answer. It is for notices, which a page can do without.
func (s *Server) toApprove(r *http.Request) []*job.Job {
	brief, cancel := context.WithTimeout(r.Context(), outageWait)
	defer cancel()
	found, _ := s.requests(brief, r, store.JobFilter{})
	return slices.DeleteFunc(found, func(j *job.Job) bool {
		return len(j.Verdicts(callerOf(r).User, s.Jobs.Now())) == 0
	})
}

// requestsFigure is the front page's account of toApprove.
func (s *Server) requestsFigure(r *http.Request) []display.Figure {
	waiting := s.toApprove(r)
	if len(waiting) == 0 {
		return nil
	}
	return []display.Figure{{Label: i18n.M("Waiting for your approval"), Amount: display.Count(len(waiting)),
		To: display.Value{URL: envOf(r).RequestsURL()}, Tone: display.Caution,
		Note: display.Say("%s: %s", waiting[0].Title, waiting[0].Subject)}}
}

// requestsOn leaves out those that the resource's page has already, among the jobs that the caller may see.
func (s *Server) requestsOn(r *http.Request, ref display.Ref) []*job.Job {
	return slices.DeleteFunc(s.toApprove(r), func(j *job.Job) bool {
		shown := callerOf(r).maySee(j) && j.Kind == ref.Kind && j.ResourceID == ref.ID
		return shown || !slices.Contains(j.Resources, plan.Resource(ref.Kind, ref.ID))
	})
}

// addApproval gives a single job what its approver must read, and leaves each reader their own decisions.
func (s *Server) addApproval(r *http.Request, j *job.Job, view *views.Job) {
	c := callerOf(r)
	if !c.maySee(j) {
		view.Decisions = nil
	}
	if j.State != job.AwaitingApproval {
		return
	}
	proposal := j.Work.Proposal
	view.Approval.Propose(proposal.Protections, proposal.Warnings, proposal.Changes, proposal.Affected, envOf(r).Lang)
	for _, verdict := range j.Verdicts(c.User, s.Jobs.Now()) { // any reader but the owner oversees it
		view.Decisions = append(view.Decisions, string(verdict))
	}
}

func approvalOf(j *job.Job) *views.Approval {
	if j.Approval == nil {
		return nil
	}
	approval := &views.Approval{By: j.Approval.By, At: j.Approval.At}
	if j.State == job.AwaitingApproval {
		approval.ExpiresAt = j.Approval.ExpiresAt
	}
	return approval
}

// jobToJudge reads the job that the URL names, for somebody who may answer it if it still waits.
func (s *Server) jobToJudge(r *http.Request, verdict job.Decision) (*job.Job, jobs.Answer, error) {
	answer := answerOf(r, verdict)
	j, err := s.readableJob(r, chi.URLParam(r, "job"))
	if err == nil && j.Approval != nil && job.SamePerson(answer.By.User, j.Owner) {
		err = errOwnRequest
	}
	return j, answer, err
}

// judgeFromPage leads to the job's page even if somebody else has answered first: that shows how it is now.
func (s *Server) judgeFromPage(verdict job.Decision) http.HandlerFunc {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if err := parseForm(r); err != nil {
			return err
		}
		j, answer, err := s.jobToJudge(r, verdict)
		if err != nil {
			return err
		}
		answer.Question = r.PostForm.Get("question")
		if _, err := s.Jobs.Judge(r.Context(), j.ID, answer); err != nil && !errors.Is(err, job.ErrNotPossible) {
			return err
		}
		return s.redirect(w, r, envOf(r).JobPath(j.ID))
	})
}

func (s *Server) judgeJSON(verdict job.Decision) http.HandlerFunc {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		j, answer, err := s.jobToJudge(r, verdict)
		if err != nil {
			return err
		}
		dryRun, err := isDryRun(r)
		switch {
		case err != nil:
			return err
		case dryRun && len(j.Verdicts(answer.By.User, s.Jobs.Now())) == 0:
			return job.ErrNotPossible
		case dryRun:
			return s.jobJSON(w, r)
		}
		if j, err = s.Jobs.Judge(r.Context(), j.ID, answer); err != nil {
			return err
		}
		return accepted(w, r, j)
	})
}

func (s *Server) approvalRoutes(r chi.Router) {
	for _, verdict := range []job.Decision{job.Approve, job.Reject} {
		r.Post("/jobs/{job}/"+string(verdict), s.judgeFromPage(verdict))
		r.Post("/api/v1/jobs/{job}/"+string(verdict), s.judgeJSON(verdict))
	}
}
