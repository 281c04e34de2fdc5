package handlers

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/form"
	"decort-console/internal/jobs"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

const maxKeyLength = 255

// A submission is a request for a change, from a form or from the JSON API.
type submission struct {
	resource.Ask
	kind resource.Handle
	key  string
	// typedName confirms an irreversible plan.
	typedName string
	reason    string
}

func newSubmission(r *http.Request, kind resource.Handle, input url.Values) *submission {
	request := plan.Request{Mode: envOf(r).Mode, Kind: kind.About().Slug, ID: idOf(r), Action: chi.URLParam(r, "action"), Input: input}
	if request.ID == resource.NewID {
		request.ID = ""
	}
	return &submission{Ask: resource.Ask{Request: request}, kind: kind}
}

// take removes a value that is not one of the action's own fields from its input.
func (sub *submission) take(name string) string {
	defer sub.Input.Del(name)
	return strings.TrimSpace(sub.Input.Get(name))
}

// earlier returns the job that the submission's key has already made, or nil.
func (s *Server) earlier(r *http.Request, sub *submission) (*store.Job, error) {
	if len(sub.key) > maxKeyLength {
		return nil, form.Invalid("Idempotency-Key", "Use at most %s characters.", maxKeyLength)
	}
	if sub.key == "" {
		return nil, nil
	}
	job, err := s.Store.JobByKey(r.Context(), callerOf(r).User, sub.key, sub.Digest())
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return job, err
}

func (s *Server) draft(r *http.Request, sub *submission) (draft *resource.Draft, err error) {
	if sub.ID != "" {
		if sub.Behind, err = s.Store.Busy(r.Context(), plan.Resource(sub.Kind, sub.ID)); err != nil {
			return nil, err
		}
	}
	return sub.kind.Draft(r.Context(), s.client(r), sub.Ask)
}

// draftOnce drafts a submission, unless a copy of it has made a job already. It looks again after
// a refusal, since a copy that ran in the meantime may be the very cause of that.
func (s *Server) draftOnce(r *http.Request, sub *submission) (*resource.Draft, *store.Job, error) {
	if job, err := s.earlier(r, sub); job != nil || err != nil {
		return nil, job, err
	}
	draft, err := s.draft(r, sub)
	if err != nil || draft.Err() != nil {
		if job, _ := s.earlier(r, sub); job != nil {
			return nil, job, nil
		}
	}
	return draft, nil, err
}

// checkConfirmation checks what is asked beside the action's own fields.
func (sub *submission) checkConfirmation(p plan.Plan) error {
	if p.Irreversible && sub.typedName != strings.TrimSpace(p.Subject) {
		return form.Invalid("confirm", "This cannot be undone. Type the name, %s, to confirm.", p.Subject)
	}
	f := form.New(url.Values{"reason": {sub.reason}})
	if f.Text(&sub.reason, "reason", "Reason").Optional(); !f.Valid() {
		return f.Faults()[0]
	}
	return nil
}

func (sub *submission) forEngine(r *http.Request, draft *resource.Draft) jobs.Submission {
	c := callerOf(r)
	return jobs.Submission{By: c.actor, Credential: c.credential, Key: sub.key, Request: sub.Request, Action: draft.Slug, Plan: draft.Plan, Reason: sub.reason}
}

// accepted answers a script with the job.
func accepted(w http.ResponseWriter, r *http.Request, job *store.Job) error {
	w.Header().Set("Location", envOf(r).Base+"/api/v1/jobs/"+job.ID)
	return writeJSON(w, http.StatusAccepted, jobOf(r, job))
}
