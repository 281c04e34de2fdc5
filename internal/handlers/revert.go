package handlers

import (
	"crypto/rand"
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/submit"
	"decort-console/internal/views"
)

func (s *Server) revertRoutes(r chi.Router) {
	r.Get("/jobs/{job}/revert", s.handle(s.revertPage))
	r.Post("/jobs/{job}/revert", s.handle(s.revertFromPage))
	r.Post("/api/v1/jobs/{job}/revert", s.handle(s.revertJSON))
}

// modeToFollow is the mode in which the caller reverts a job or does it again. That is the job's own, unless an admin
// follows someone else, whose resources their user mode may not have. ok is false if the caller may not act in it.
func (s *Server) modeToFollow(r *http.Request, j *job.Job) (mode decort.Mode, ok bool) {
	c := callerOf(r)
	if _, err := s.Kinds.Find(decort.Admin, j.Kind); err == nil && c.User != j.Owner {
		return decort.Admin, c.Admin
	}
	return j.Mode, c.maySee(j) && (j.Mode == decort.User || c.Admin)
}

// revertSubmission asks for the revert of the job in the URL. The request takes on the mode for that.
func (s *Server) revertSubmission(r *http.Request, input url.Values) (*submission, error) {
	if err := callerOf(r).Unchecked; err != nil {
		return nil, err
	}
	j, err := s.visibleJob(r, chi.URLParam(r, "job"))
	if err != nil {
		return nil, err
	}
	mode, ok := s.modeToFollow(r, j)
	if !ok {
		return nil, errNotAdmin
	}
	envOf(r).Mode = mode
	kind, err := s.Kinds.Find(mode, j.Kind)
	request := plan.Request{Mode: mode, Kind: j.Kind, ID: j.ResourceID, Bulk: j.IsBulk(), Input: input, Reverts: j.ID}
	return &submission{Request: submit.Request{Request: request}, kind: kind, timing: form.New(nil),
		reverted: new(jobOf(r, j))}, err
}

func (s *Server) revertPage(w http.ResponseWriter, r *http.Request) error {
	sub, err := s.revertSubmission(r, url.Values{})
	if err != nil {
		return err
	}
	sub.Key = rand.Text()
	sub.takeLater(ownPrefix)
	p, err := s.preview(r, sub)
	if err != nil {
		return err
	}
	return s.showForm(w, r, http.StatusOK, sub, p, views.Form{Confirming: p.Err() == nil})
}

func (s *Server) revertFromPage(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	sub, err := s.revertSubmission(r, r.PostForm)
	if err != nil {
		return err
	}
	return s.pressButton(w, r, sub)
}

func (s *Server) revertJSON(w http.ResponseWriter, r *http.Request) error {
	input, err := jsonInput(r)
	if err != nil {
		return err
	}
	sub, err := s.revertSubmission(r, input)
	if err != nil {
		return err
	}
	return s.submitJSON(w, r, sub)
}
