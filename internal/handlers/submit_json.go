package handlers

import (
	"io"
	"net/http"
	"net/url"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/jobs"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

func (s *Server) postJSON(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	input, err := form.FromJSON(body)
	if err != nil {
		return refuse(http.StatusBadRequest, "%s", err)
	}
	dryRun, err := isDryRun(r.URL.Query())
	if err != nil {
		return err
	}
	sub := newSubmission(r, kind, input)
	sub.Strict, sub.typedName, sub.reason = true, sub.take("confirm"), sub.take("reason")
	if sub.takeLater(""); !dryRun {
		sub.key = r.Header.Get("Idempotency-Key")
	}
	draft, job, err := s.draftOnce(r, sub)
	switch {
	case err != nil:
		return err
	case job != nil:
		return accepted(w, r, job)
	case !draft.Form.Valid() || !sub.timing.Valid():
		return invalid(append(draft.Form.Faults(), sub.timing.Faults()...)...)
	case draft.Err() != nil && len(draft.Plan.Refused) > 0:
		first := draft.Plan.Refused[0]
		return i18n.M("%s %s: %s", draft.Refusal, first.Name, first.Effect)
	case draft.Err() != nil:
		return draft.Err()
	case dryRun:
		return writeJSON(w, http.StatusOK, previewOf(r, sub.forEngine(r, draft)))
	}
	if err := sub.checkConfirmation(draft.Plan); err != nil {
		return err
	}
	if job, err = s.Jobs.Submit(r.Context(), sub.forEngine(r, draft)); err != nil {
		return err
	}
	return accepted(w, r, job, draft.Plan.Warnings...)
}

// isDryRun refuses a value that it does not understand, rather than make a change that was only asked about.
func isDryRun(query url.Values) (dryRun bool, err error) {
	f := form.New(query)
	if f.Bool(&dryRun, "dry_run", "Preview"); !f.Valid() {
		return false, f.Faults()[0]
	}
	return dryRun || query.Has("dry_run") && query.Get("dry_run") == "", nil
}

type preview struct {
	Title        string       `json:"title"`
	Subject      string       `json:"subject"`
	Steps        []views.Step `json:"steps"`
	Downtime     bool         `json:"downtime"`
	Irreversible bool         `json:"irreversible"`
	Warnings     []string     `json:"warnings,omitempty"`
	Affected     []affected   `json:"affected,omitempty"`
	// A job with children has these.
	Changes []affected `json:"changes,omitempty"`
	Already []affected `json:"already,omitempty"`
	Refused []affected `json:"refused,omitempty"`
}

type affected struct {
	Resource string `json:"resource"`
	Name     string `json:"name"`
	Effect   string `json:"effect,omitempty"`
}

func previewOf(r *http.Request, s jobs.Submission) preview {
	job := jobOf(r, jobs.Preview(s))
	list := func(all []plan.Affected) (shown []affected) {
		for _, a := range all {
			shown = append(shown, affected{Resource: plan.Resource(a.Kind, a.ID), Name: a.Name, Effect: a.Effect.In(envOf(r).Lang)})
		}
		return shown
	}
	return preview{Title: job.Title, Subject: job.Subject, Steps: job.Steps, Downtime: s.Plan.Downtime(), Irreversible: s.Plan.Irreversible,
		Warnings: worded(r, s.Plan.Warnings), Affected: list(s.Plan.Affected), Changes: list(s.Plan.Changes()), Already: list(s.Plan.Already), Refused: list(s.Plan.Refused)}
}

type fieldDescription struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	Required bool     `json:"required"`
	Default  []string `json:"default,omitempty"`
	Options  []string `json:"options,omitempty"`
	Hint     string   `json:"hint,omitempty"`
}

// describeJSON lists the fields that an action takes. Some depend on others, which the query may fill in.
func (s *Server) describeJSON(w http.ResponseWriter, r *http.Request, kind resource.Handle) error {
	draft, err := s.draft(r, newSubmission(r, kind, r.URL.Query()))
	if err != nil {
		return err
	}
	lang := envOf(r).Lang
	reply := struct {
		Title   string             `json:"title"`
		Blocked string             `json:"blocked,omitempty"`
		Fields  []fieldDescription `json:"fields"`
	}{Title: draft.Title.In(lang), Blocked: draft.Blocked.In(lang), Fields: []fieldDescription{}}
	for _, field := range draft.Form.Fields() {
		d := fieldDescription{Name: field.Name, Label: field.Label.In(lang), Required: field.Required && len(field.Values) == 0, Hint: field.Hint.In(lang)}
		if !field.Secret {
			d.Default = field.Values
		}
		for _, option := range field.Options {
			d.Options = append(d.Options, option.Value)
		}
		reply.Fields = append(reply.Fields, d)
	}
	return writeJSON(w, http.StatusOK, reply)
}
