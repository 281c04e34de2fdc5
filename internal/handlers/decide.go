package handlers

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/jobs"
	"decort-console/internal/views"
)

// This file serves what people tell a job to do.

func answerOf(r *http.Request, decision job.Decision) jobs.Answer {
	c := callerOf(r)
	return jobs.Answer{Decision: decision, By: c.actor, Credential: c.credential}
}

// jobToDecide reads the job and the decision that the URL names.
func (s *Server) jobToDecide(r *http.Request) (*job.Job, jobs.Answer, error) {
	answer := answerOf(r, job.Decision(chi.URLParam(r, "decision")))
	j, err := s.visibleJob(r, chi.URLParam(r, "job"))
	if err != nil {
		return nil, answer, err
	}
	if !mayDecide(j, answer) && slices.Contains(j.Decisions(j.Owner), answer.Decision) {
		return nil, answer, refuse(http.StatusForbidden, "Only the job's owner can do that.")
	}
	return j, answer, nil
}

func mayDecide(j *job.Job, answer jobs.Answer) bool {
	return slices.Contains(j.Decisions(answer.By.User), answer.Decision)
}

// decisionPage lets a person choose which of a parent's children to run again. Any other decision has no page,
// and its address, to which a sign-in may lead back, shows the job.
func (s *Server) decisionPage(w http.ResponseWriter, r *http.Request) error {
	j, answer, err := s.jobToDecide(r)
	if err != nil {
		return err
	}
	if !mayDecide(j, answer) || !j.RerunsChildren(answer.Decision) {
		return s.redirect(w, r, envOf(r).JobPath(j.ID))
	}
	return s.showReruns(w, r, http.StatusOK, j, answer.Decision, i18n.Message{})
}

func (s *Server) showReruns(
	w http.ResponseWriter, r *http.Request, status int, parent *job.Job, decision job.Decision, notice i18n.Message,
) error {
	reruns, err := s.rerunsOf(r, parent)
	if err != nil {
		return err
	}
	env, shown := envOf(r), jobOf(r, parent)
	view := views.Reruns{Parent: shown, Decision: string(decision), Question: parent.Question(),
		Children: reruns, Notice: notice}
	frame := views.Frame{Title: i18n.M(views.DecisionTitle(view.Decision)), Section: views.JobsSection,
		Crumbs: []views.Crumb{
			{Title: i18n.M("Jobs"), URL: env.JobsURL(nil)},
			{Title: i18n.Raw(shown.Heading()), URL: env.Base + env.JobPath(parent.ID)}}}
	return s.page(w, r, status, frame, views.RerunsPage(view))
}

func (s *Server) rerunsOf(r *http.Request, parent *job.Job) ([]views.Rerun, error) {
	reruns, err := s.Jobs.Reruns(r.Context(), parent)
	shown := make([]views.Rerun, len(reruns))
	for i, rerun := range reruns {
		shown[i] = views.Rerun{Job: jobOf(r, rerun.Child), Possible: rerun.Possible, Usual: rerun.Usual,
			Why: rerun.Why.In(envOf(r).Lang)}
	}
	return shown, err
}

// decideFromPage leads to the job's page even if the job has moved on, as
// after a double click: that shows how it is now.
func (s *Server) decideFromPage(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	j, answer, err := s.jobToDecide(r)
	if err != nil {
		return err
	}
	answer.Question = r.PostForm.Get("question")
	if j.RerunsChildren(answer.Decision) {
		if !r.PostForm.Has("children") {
			return s.decisionPage(w, r)
		}
		answer.Children = slices.DeleteFunc(r.PostForm["children"], func(id string) bool { return id == "" })
	}
	_, err = s.Jobs.Decide(r.Context(), j.ID, answer)
	if refusal, ok := errors.AsType[i18n.Message](err); ok {
		return s.showReruns(w, r, http.StatusConflict, j, answer.Decision, refusal)
	}
	if err != nil && !errors.Is(err, job.ErrNotPossible) {
		return err
	}
	return s.redirect(w, r, envOf(r).JobPath(j.ID))
}

func (s *Server) decideJSON(w http.ResponseWriter, r *http.Request) error {
	j, answer, err := s.jobToDecide(r)
	if err != nil {
		return err
	}
	dryRun, err := isDryRun(r)
	if err != nil {
		return err
	}
	if dryRun {
		return s.previewDecision(w, r, j, answer)
	}
	if j.RerunsChildren(answer.Decision) {
		if answer.Children, err = chosenChildren(r); err != nil {
			return err
		}
	}
	if j, err = s.Jobs.Decide(r.Context(), j.ID, answer); err != nil {
		return err
	}
	return accepted(w, r, j)
}

type childrenJSON struct {
	Children []string `json:"children"`
}

type rerunsJSON struct {
	Children []views.Rerun `json:"children"`
}

// chosenChildren is nil for a request that names none. A misspelt key is refused, as it would run the usual ones.
func chosenChildren(r *http.Request) ([]string, error) {
	var body childrenJSON
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil && !errors.Is(err, io.EOF) {
		return nil, refuse(http.StatusBadRequest, `The body must be empty, or like {"children": ["a job's ID"]}.`)
	}
	heedBody(r, func(string) bool { return body.Children != nil })
	return body.Children, nil
}

func (s *Server) previewDecision(w http.ResponseWriter, r *http.Request, j *job.Job, answer jobs.Answer) (err error) {
	if !mayDecide(j, answer) {
		return job.ErrNotPossible
	}
	reply := rerunsJSON{[]views.Rerun{}}
	if j.RerunsChildren(answer.Decision) {
		if reply.Children, err = s.rerunsOf(r, j); err != nil {
			return err
		}
	}
	return writeJSON(w, http.StatusOK, reply)
}

// cancelIfUnsent cancels a job that stands in a form's way.
// One that has begun meanwhile stays, and the form shows that.
func (s *Server) cancelIfUnsent(r *http.Request, id string) error {
	j, err := s.visibleJob(r, id)
	if err != nil {
		return err
	}
	answer := answerOf(r, job.Cancel)
	answer.OnlyIfUnsent = true
	if _, err = s.Jobs.Decide(r.Context(), j.ID, answer); !errors.Is(err, job.ErrNotPossible) {
		return err
	}
	return nil
}
