package handlers

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/openapi"
	"decort-console/internal/plan"
	"decort-console/internal/views"
)

// This file serves the OpenAPI document, and the reference that is drawn from it.

// packDocument is called at the first request. Only its result is kept, which is a small part of the JSON's size.
func (s *Server) packDocument() ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := json.NewEncoder(packer).Encode(s.describeAPI()); err != nil {
		return nil, err
	}
	err := packer.Close()
	return packed.Bytes(), err
}

func (s *Server) openDocument() (io.Reader, error) {
	packed, err := s.packedDocument()
	if err != nil {
		return nil, err
	}
	return gzip.NewReader(bytes.NewReader(packed))
}

// documentJSON needs no sign-in, as generators send none and it tells nothing of the cloud.
func (s *Server) documentJSON(w http.ResponseWriter, _ *http.Request) error {
	document, err := s.openDocument()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", openapi.JSON)
	_, _ = io.Copy(w, document) // if the client has gone, there is nobody to tell
	return nil
}

func (s *Server) decodeDocument() (document *openapi.Document, err error) {
	encoded, err := s.openDocument()
	if err != nil {
		return nil, err
	}
	err = json.NewDecoder(encoded).Decode(&document)
	return document, err
}

func (s *Server) referencePage(w http.ResponseWriter, r *http.Request) error {
	document, err := s.reference.get(s.decodeDocument)
	if err != nil {
		return err
	}
	page := views.Reference{Document: *document, Tag: r.URL.Query().Get("tag"), Schema: r.URL.Query().Get("schema")}
	if !page.Exists() {
		return errNoPage
	}
	return s.page(w, r, http.StatusOK, page.Frame(envOf(r)), views.ReferencePage(page))
}

// An apiDescription is the document while it is built.
type apiDescription struct{ *openapi.Builder }

func (s *Server) describeAPI() openapi.Document {
	a := apiDescription{openapi.New(openapi.Info{Title: "DECORT console", Version: "1",
		Description: "Every change is a job: send an action, then read its job until it has ended. " +
			"Texts follow Accept-Language. Later releases add fields and values to replies."},
		strings.TrimSuffix(s.PublicURL.String(), "/")+"/api/v1")}
	a.sharedTypes()
	a.jobs()
	a.notifications()
	a.saved()
	a.standingAccess()
	for _, mode := range []decort.Mode{decort.User, decort.Admin} {
		for _, kind := range s.Kinds.In(mode) {
			a.kind(mode, kind)
		}
		a.search(mode)
		a.schedules(mode, s.Kinds)
		a.history(mode)
	}
	a.administration()
	a.nameIgnored()
	return a.Document
}

// nameIgnored adds what withIgnored adds to any reply that is not an error.
func (a apiDescription) nameIgnored() {
	for _, reply := range a.Successes() {
		ignored := openapi.InPlace[ignoredJSON](a.Builder).Properties["ignored"]
		ignored.Description = "Parameters of the request that had no effect. Only the reply as a whole has this."
		reply.Set("ignored", ignored)
	}
}

// sharedTypes says what a Go type does not tell.
func (a apiDescription) sharedTypes() {
	var states []job.State
	for _, choice := range views.JobStateChoices() {
		if choice.Key != views.UnfinishedJobs {
			states = append(states, job.State(choice.Key))
		}
	}
	code := openapi.Text("A released code keeps its meaning. With their statuses:")
	for _, c := range errorCodes {
		code.Enum = append(code.Enum, c.code)
		code.Description += fmt.Sprintf(" %s (%d)", c.code, c.status)
	}
	a.Scalars = map[reflect.Type]openapi.Schema{
		reflect.TypeFor[decort.Unix](): {Type: openapi.Types{"number"}, Format: "double", Unit: "s",
			Description: "Seconds since 1970."},
		reflect.TypeFor[errorCode]():   *a.Name("ErrorCode", code),
		reflect.TypeFor[views.Money](): *openapi.Text("A decimal number."),
		reflect.TypeFor[plan.Impact](): *openapi.OneOf(plan.Downtime, plan.Removal),
		reflect.TypeFor[plan.When]():   *openapi.OneOf(plan.Always, plan.OnFailure),
		reflect.TypeFor[views.RemnantState](): *openapi.OneOf(views.RemnantLeft, views.RemnantDeleted,
			views.RemnantGone, views.RemnantUnknown),
	}
	jobState := a.Name("JobState", openapi.OneOf(states...))
	a.Resolve(schemaOf[views.Job](a)).Set("state", jobState)
	a.Resolve(schemaOf[acceptedJSON](a)).Set("state", new(*jobState))
	a.Resolve(schemaOf[views.Step](a)).Set("state", a.Name("StepState", openapi.OneOf(job.StepPending, job.StepSent,
		job.StepWaiting, job.StepUnknown, job.StepDone, job.StepFailed, job.StepSkipped, job.StepAbandoned)))
	a.Problem = schemaOf[problem](a)
}

func schemaOf[T any](a apiDescription) *openapi.Schema { return openapi.Of[T](a.Builder) }

// answers is the reply of a route that has only a 200.
func answers[T any](a apiDescription) openapi.Replies {
	return openapi.Replies{http.StatusOK: schemaOf[T](a)}
}

// changes is the replies of a route that makes a job, and gives a Preview in a dry run.
func changes[Preview any](a apiDescription) openapi.Replies {
	return openapi.Replies{http.StatusOK: schemaOf[Preview](a), http.StatusAccepted: schemaOf[acceptedJSON](a)}
}

// operationID has only letters, digits and underscores, which any language takes in a name.
func operationID(words ...string) string {
	return strings.ReplaceAll(strings.Join(words, "_"), "-", "_")
}

func english(key i18n.Key) string { return key.In(i18n.English) }

func queryOf(declare func(*form.Form)) []openapi.Parameter {
	return openapi.Query(form.DescribePlain(declare))
}

// listQuery is those that are named among the parameters of every list.
func listQuery(names ...string) []openapi.Parameter {
	return slices.DeleteFunc(queryOf(new(listParams).declare), func(p openapi.Parameter) bool {
		return !slices.Contains(names, p.Name)
	})
}

var (
	dryRunParameter = openapi.InQuery("dry_run", "Answer 200 with what it would do, and change nothing.",
		&openapi.Schema{Type: openapi.Types{"boolean"}})
	keyParameter = openapi.Parameter{Name: "Idempotency-Key", In: "header", Schema: openapi.Text(""),
		Description: "The same request with the same key gives the same result, and does nothing twice."}
	changeParameters = []openapi.Parameter{dryRunParameter, keyParameter}
)

// changeBody is an action's own fields, and those that any change takes.
func changeBody(fields []form.Description) *openapi.Schema {
	body := openapi.Form(fields)
	body.Set("confirm", openapi.Text("The name of what is changed, if that cannot be undone."))
	if body.Properties["reason"] == nil {
		body.Set("reason", openapi.Text("In admin mode, it goes to every call that takes one."))
	}
	body.Set(runAtField, openapi.Text("Run it later, at a time such as 2027-01-10 02:00."))
	body.Set(zoneField, openapi.Text("The zone of run_at, such as Europe/Moscow. A time with an offset needs none."))
	return body
}
