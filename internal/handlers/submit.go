package handlers

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/jobs"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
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
	// timing holds the fields that say when to run it.
	timing *form.Form
}

func newSubmission(r *http.Request, kind resource.Handle, input url.Values) *submission {
	request := plan.Request{Mode: envOf(r).Mode, Kind: kind.About().Slug, ID: idOf(r), Action: chi.URLParam(r, "action"), Input: input}
	if request.Bulk = request.ID == resource.BulkID; request.Bulk || request.ID == resource.NewID {
		request.ID = ""
	}
	return &submission{Ask: resource.Ask{Request: request}, kind: kind, timing: form.New(nil)}
}

// take removes a value that is not one of the action's own fields from its input.
func (sub *submission) take(name string) string {
	defer sub.Input.Del(name)
	return strings.TrimSpace(sub.Input.Get(name))
}

// earlier returns the job that the submission's key has already made, or nil.
func (s *Server) earlier(r *http.Request, sub *submission) (*job.Job, error) {
	if len(sub.key) > maxKeyLength {
		return nil, form.Invalid("Idempotency-Key", "Use at most %s characters.", maxKeyLength)
	}
	if sub.key == "" {
		return nil, nil
	}
	j, err := s.Store.JobByKey(r.Context(), callerOf(r).User, sub.key, sub.Digest())
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return j, err
}

func (s *Server) draft(r *http.Request, sub *submission) (draft *resource.Draft, err error) {
	if sub.ID != "" && !sub.Behind {
		if sub.Behind, err = s.Store.Busy(r.Context(), plan.Resource(sub.Kind, sub.ID)); err != nil {
			return nil, err
		}
	}
	if draft, err = sub.kind.Draft(r.Context(), s.client(r), sub.Ask); err == nil {
		s.checkLater(r, sub, &draft.Plan)
	}
	return draft, err
}

// ref is where the submission's URL points.
func (sub *submission) ref() resource.Ref {
	if sub.Bulk {
		return resource.Ref{Kind: sub.Kind, ID: resource.BulkID}
	}
	return resource.Ref{Kind: sub.Kind, ID: sub.ID}
}

// draftOnce drafts a submission, unless a copy of it has made a job already. It looks again after
// a refusal, since a copy that ran in the meantime may be the very cause of that.
func (s *Server) draftOnce(r *http.Request, sub *submission) (*resource.Draft, *job.Job, error) {
	if j, err := s.earlier(r, sub); j != nil || err != nil {
		return nil, j, err
	}
	draft, err := s.draft(r, sub)
	if err != nil || draft.Err() != nil {
		if j, _ := s.earlier(r, sub); j != nil {
			return nil, j, nil
		}
	}
	return draft, nil, err
}

// checkConfirmation checks what is asked beside the action's own fields.
func (sub *submission) checkConfirmation(p plan.Plan) error {
	if !sub.timing.Valid() {
		return sub.timing.Faults()[0]
	}
	if p.Irreversible && sub.typedName != p.Confirmation() {
		return form.Fault{Field: "confirm", Message: p.AskToConfirm()}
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
func accepted(w http.ResponseWriter, r *http.Request, j *job.Job, warnings ...i18n.Message) error {
	traceOf(r).job = j.ID
	w.Header().Set("Location", envOf(r).Base+"/api/v1/jobs/"+j.ID)
	return writeJSON(w, http.StatusAccepted, struct {
		views.Job
		Warnings []string `json:"warnings,omitempty"`
	}{jobOf(r, j), worded(r, warnings)})
}

func worded(r *http.Request, messages []i18n.Message) []string {
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.In(envOf(r).Lang))
	}
	return texts
}
