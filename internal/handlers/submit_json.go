package handlers

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/submit"
	"decort-console/internal/views"
)

func (s *Server) postJSON(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	input, err := jsonInput(r)
	if err != nil {
		return err
	}
	return s.submitJSON(w, r, newSubmission(r, kind, input))
}

func (s *Server) submitJSON(w http.ResponseWriter, r *http.Request, sub *submission) error {
	dryRun, err := isDryRun(r)
	if err != nil {
		return err
	}
	sub.Strict, sub.TypedName = true, sub.take("confirm")
	if sub.Action != resource.ProtectSlug { // whose reason is a field of its own
		sub.Reason = sub.take("reason")
	}
	sub.takeLater("")
	if dryRun {
		return s.dryRun(w, r, sub)
	}
	sub.Key = r.Header.Get("Idempotency-Key")
	j, p, err := s.submit(r, sub)
	switch {
	case errors.Is(err, submit.ErrInvalid):
		return sub.faultOf(p)
	case err != nil:
		return err
	case p == nil: // the key had made the job already
		return accepted(w, r, j)
	}
	sub.ignoreNeedlessName(r, p)
	return accepted(w, r, j, p.Plan.Warnings...)
}

// ignoreNeedlessName tells a script that its "confirm" was not compared with anything.
func (sub *submission) ignoreNeedlessName(r *http.Request, p *submit.Preview) {
	if sub.TypedName != "" && !p.Plan.Irreversible {
		ignoreInBody(r, "confirm")
	}
}

// jsonInput reads a request's body as the input of a form.
func jsonInput(r *http.Request) (url.Values, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	input, err := form.FromJSON(body)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%s", err)
	}
	heedInput(r, input)
	return input, nil
}

// faultOf tells a script why its request cannot be accepted, or is nil.
func (sub *submission) faultOf(p *submit.Preview) error {
	switch {
	case p.Forbidden && len(p.Plan.Refused) > 0:
		return refuse(http.StatusForbidden, "%s: %s", p.Plan.Refused[0].Name, p.Plan.Refused[0].Effect)
	case p.Forbidden:
		return p.Err()
	case !p.Form.Valid() || !sub.timing.Valid():
		return invalid(append(p.Form.Faults(), sub.timing.Faults()...)...)
	case p.Err() != nil && len(p.Plan.Refused) > 0:
		first := p.Plan.Refused[0]
		return i18n.M("%s %s: %s", p.Refusal, first.Name, first.Effect)
	}
	return p.Err()
}

// isDryRun refuses a value that it does not understand, rather than make a change that was only asked about.
func isDryRun(r *http.Request) (dryRun bool, err error) {
	heed(r, "dry_run")
	query := r.URL.Query()
	f := form.New(query)
	f.Bool(&dryRun, "dry_run", "Preview")
	if !f.Valid() {
		return false, f.Faults()[0]
	}
	return dryRun || query.Has("dry_run") && query.Get("dry_run") == "", nil
}

type dryRunJSON struct {
	Title        string         `json:"title"`
	Subject      string         `json:"subject"`
	Steps        []views.Step   `json:"steps"`
	Downtime     bool           `json:"downtime"`
	Irreversible bool           `json:"irreversible"`
	Warnings     []string       `json:"warnings,omitempty"`
	Affected     []affectedJSON `json:"affected"`
	// NeedsApproval is set if the job would wait for a second person.
	NeedsApproval bool `json:"needs_approval,omitempty"`
	// Ahead are the jobs that it would wait for.
	Ahead []views.Blocker `json:"ahead,omitempty"`
	// Estimate is given if there are prices, and the change alters what is paid.
	Estimate *views.Estimate `json:"estimate,omitempty"`
	// A job with children has these.
	Changes []affectedJSON `json:"changes,omitempty"`
	Already []affectedJSON `json:"already,omitempty"`
	Refused []affectedJSON `json:"refused,omitempty"`
	// Omitted is what a copy goes without.
	Omitted []affectedJSON `json:"not_copied,omitempty"`
}

// An affectedJSON has no kind or ID if it is a part of a resource, such as a snapshot.
type affectedJSON struct {
	Kind     string `json:"kind"`
	ID       string `json:"id"`
	Resource string `json:"resource"`
	Name     string `json:"name"`
	Effect   string `json:"effect,omitempty"`
}

func (s *Server) dryRun(w http.ResponseWriter, r *http.Request, sub *submission) error {
	p, err := s.preview(r, sub)
	if err != nil {
		return err
	}
	if err := sub.faultOf(p); err != nil {
		return err
	}
	sub.ignoreNeedlessName(r, p)
	list := func(all []plan.Affected) []affectedJSON {
		shown := make([]affectedJSON, len(all))
		for i, a := range all {
			shown[i] = affectedJSON{Kind: a.Kind, ID: a.ID, Resource: plan.Resource(a.Kind, a.ID),
				Name: a.Name, Effect: a.Effect.In(envOf(r).Lang)}
		}
		return shown
	}
	j := jobOf(r, p.Job(s.actorOf(r), sub.Request))
	return writeJSON(w, http.StatusOK, dryRunJSON{
		Title: j.Title, Subject: j.Subject, Steps: j.Steps, Downtime: p.Plan.Downtime(),
		Irreversible: p.Plan.Irreversible, NeedsApproval: p.Plan.NeedsApproval(),
		Warnings: worded(r, p.Plan.Warnings), Affected: list(p.Plan.AllAffected()), Ahead: jobsAhead(r, p.Ahead),
		Changes: list(p.Plan.Changes()), Already: list(p.Plan.Already), Refused: list(p.Plan.Refused),
		Omitted: list(p.Plan.Omitted), Estimate: s.estimateOf(r, p.Growth),
	})
}

type fieldDescription struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	Required bool     `json:"required"`
	Default  []string `json:"default,omitempty"`
	Options  []string `json:"options,omitempty"`
	Hint     string   `json:"hint,omitempty"`
	// Type is one of JSON Schema's. An array has its ItemType, and its bounds count its items.
	Type     form.TypeName `json:"type"`
	ItemType form.TypeName `json:"item_type,omitempty"`
	// OrText is set if text can stand for the number, such as a name for an ID or a size with its unit.
	OrText  bool   `json:"or_text,omitempty"`
	Unit    string `json:"unit,omitempty"`
	Minimum *int   `json:"minimum,omitempty"`
	Maximum *int   `json:"maximum,omitempty"`
	Secret  bool   `json:"secret,omitempty"`
	// OrObject is set if its lines can be given as the members of an object.
	OrObject bool `json:"or_object,omitempty"`
}

func (d *fieldDescription) setType(t form.Type) {
	d.Type, d.OrText, d.Unit, d.Minimum, d.Maximum = t.Name, t.OrText, t.Unit, t.Min, t.Max
	if t.List {
		d.Type, d.ItemType = "array", t.Name
	}
}

type fieldsJSON struct {
	Title   string             `json:"title"`
	Blocked string             `json:"blocked,omitempty"`
	Fields  []fieldDescription `json:"fields" null:"never"`
}

// describeJSON lists the fields that an action takes. Some depend on others, which the query may fill in.
func (s *Server) describeJSON(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	draft, err := s.preview(r, newSubmission(r, kind, r.URL.Query()))
	if err != nil {
		return err
	}
	heedFields(r, draft.Form)
	if draft.Request.Bulk {
		heed(r, "match")
	}
	lang := envOf(r).Lang
	reply := fieldsJSON{Title: draft.Title.In(lang), Blocked: draft.Blocked.In(lang), Fields: []fieldDescription{}}
	for _, field := range draft.Form.Fields() {
		d := fieldDescription{Name: field.Name, Label: field.Label.In(lang), Required: field.Required &&
			len(field.Values) == 0, Hint: field.Hint.In(lang), Secret: field.Secret, OrObject: field.TakesObject}
		d.setType(field.Type)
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
