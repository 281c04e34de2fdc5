package handlers

import (
	"errors"
	"maps"
	"net/http"
	"net/url"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// This file leads from a job to its form, filled in.

const inputNotKept i18n.Key = "The input of that job is no longer kept."

// formURL leads to the form that made a job.
func formURL(env *views.Env, j *job.Job, mode decort.Mode) string {
	request, _ := j.Request()
	ref := display.Ref{Kind: j.Kind}
	ref.ID, _ = resource.FormOf(request)
	inMode := *env
	inMode.Mode = mode
	return inMode.RefURL(ref) + "/" + j.Action + "?" + url.Values{views.FromJobParam: {j.ID}}.Encode()
}

// fillFromJob gives a form the input of one of the caller's own jobs, without its secrets.
// It returns what to tell them.
func (s *Server) fillFromJob(r *http.Request, sub *submission, jobID string) (notice i18n.Message, err error) {
	j, err := s.Store.Job(r.Context(), jobID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return notice, err
	}
	if err != nil || !callerOf(r).maySee(j) || j.Kind != sub.Kind || j.Action != sub.Action {
		return i18n.M(inputNotKept), nil
	}
	request, hasInput := j.Request()
	switch {
	case j.Owner != callerOf(r).User:
		return i18n.M("Only the owner of a job gets its input filled in."), s.fillResources(r, sub, j)
	case !hasInput:
		return i18n.M(inputNotKept), s.fillResources(r, sub, j)
	}
	_, input := resource.FormOf(request)
	maps.Copy(sub.Input, input)
	sub.Reason = j.Reason
	if !j.Later.IsZero() { // its time is not kept, but it must not come to run at once unnoticed
		sub.Input.Set(ownPrefix+"later", "true")
		sub.Input.Set(ownPrefix+zoneField, j.Later.Zone)
		sub.takeLater(ownPrefix)
	}
	p, err := s.preview(r, sub)
	if err != nil {
		return notice, err
	}
	var leftOut bool
	sub.Input, leftOut = p.Form.WithoutSecrets(sub.Input) // whether a field is secret may depend on the others
	if leftOut || j.Input != nil && j.Input.SecretsLeftOut {
		notice = i18n.M(secretsNotFilledIn)
	}
	return notice, nil
}

// fillResources names the resources that a job's page shows, as a form for many cannot ask for them.
func (s *Server) fillResources(r *http.Request, sub *submission, j *job.Job) error {
	if !sub.Bulk {
		return nil
	}
	if !j.IsBulk() {
		sub.Input.Set("ids", j.ResourceID)
		return nil
	}
	children, err := s.Store.Jobs(r.Context(), store.JobFilter{ParentID: j.ID}, j.Children, 0)
	for _, child := range children {
		sub.Input.Add("ids", child.ResourceID)
	}
	return err
}
