package handlers

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/submit"
	"decort-console/internal/views"
)

// The names of the fields that schedule a job. In HTML they have the prefix that all our own fields have.
const (
	runAtField = "run_at"
	zoneField  = "time_zone"
	ownPrefix  = "_"
)

// A submission is a request for a change as it is read from a form or from the JSON API.
type submission struct {
	submit.Request
	kind resource.AnyKind
	// timing holds the fields that say when to run it.
	timing *form.Form
	// reverted is nil, unless the request Reverts a job.
	reverted *views.Job
	// shownBeside is set if the plan that was Shown stood beside the fields, and not on a confirmation.
	shownBeside bool
}

func newSubmission(r *http.Request, kind resource.AnyKind, input url.Values) *submission {
	request := plan.Request{Mode: envOf(r).Mode, Kind: kind.About().Slug, ID: idOf(r),
		Action: chi.URLParam(r, "action"), Input: input}
	request.Bulk = request.ID == resource.BulkID
	if request.Bulk || request.ID == resource.NewID {
		request.ID = ""
	}
	return &submission{Request: submit.Request{Request: request}, kind: kind, timing: form.New(nil)}
}

// take removes a value that is not one of the action's own fields from its input.
func (sub *submission) take(name string) string {
	defer sub.Input.Del(name)
	return strings.TrimSpace(sub.Input.Get(name))
}

// takeLater takes the time at which to run out of the input. HTML asks for it only when a box is ticked.
func (sub *submission) takeLater(prefix string) {
	sub.timing = form.New(maps.Clone(sub.Input))
	sub.ForLater = sub.Input.Has(runAtField) || sub.Input.Has(zoneField)
	if prefix == ownPrefix {
		sub.timing.Bool(&sub.ForLater, prefix+"later", "Run it later")
		sub.take(prefix + "later")
	}
	sub.take(prefix + runAtField)
	sub.take(prefix + zoneField)
	if !sub.ForLater {
		return
	}
	var zone *time.Location
	named := sub.timing.Zone(&zone, prefix+zoneField, "Time zone").Example("Europe/Moscow")
	if prefix != ownPrefix { // a script may give an offset instead
		named.Optional()
	}
	if named.OK() {
		sub.Later.Zone = zone.String()
	}
	sub.timing.Moment(&sub.Later.At, prefix+runAtField, "When", zone)
}

// blameTime puts the preview's TimeFault on the field that gave the time.
func (sub *submission) blameTime(p *submit.Preview) {
	if p != nil && !p.TimeFault.IsZero() {
		fields := sub.timing.Fields()
		fields[len(fields)-1].Error = p.TimeFault
	}
}

// ref is where the submission's URL points.
func (sub *submission) ref() display.Ref {
	if sub.Bulk {
		return display.Ref{Kind: sub.Kind, ID: resource.BulkID}
	}
	return display.Ref{Kind: sub.Kind, ID: sub.ID}
}

func (s *Server) actorOf(r *http.Request) submit.Actor {
	c := callerOf(r)
	actor := submit.Actor{Actor: c.actor, Tokens: c.tokens, Credential: c.credential}
	actor.SignInEnds, actor.SignInEndKnown = s.Auth.Lasts(c.signIn)
	return actor
}

func (s *Server) preview(r *http.Request, sub *submission) (*submit.Preview, error) {
	p, err := s.Changes.Preview(r.Context(), s.actorOf(r), sub.Request)
	sub.blameTime(p)
	return p, err
}

// submit never makes a job of a request whose time could not be read: it would run at once.
func (s *Server) submit(r *http.Request, sub *submission) (*job.Job, *submit.Preview, error) {
	if !sub.timing.Valid() {
		p, err := s.preview(r, sub)
		if err != nil {
			return nil, nil, err
		}
		return nil, p, submit.ErrInvalid
	}
	j, p, err := s.Changes.Submit(r.Context(), s.actorOf(r), sub.Request)
	sub.blameTime(p)
	return j, p, err
}

type acceptedJSON struct {
	views.Job
	Warnings []string `json:"warnings,omitempty"`
}

// accepted answers a script with the job.
func accepted(w http.ResponseWriter, r *http.Request, j *job.Job, warnings ...i18n.Message) error {
	traceOf(r).job = j.ID
	w.Header().Set("Location", envOf(r).Base+"/api/v1/jobs/"+j.ID)
	return writeJSON(w, http.StatusAccepted, acceptedJSON{jobOf(r, j), worded(r, warnings)})
}

func worded(r *http.Request, messages []i18n.Message) []string {
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.In(envOf(r).Lang))
	}
	return texts
}
