package harness

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
)

// A Reply is what the console answered, after any redirects.
type Reply struct {
	Person *Person
	Status int
	Header http.Header
	// At is the URL that answered.
	At   *url.URL
	Body string
}

// Expect stops the test unless the reply has this status.
func (r Reply) Expect(status int) Reply {
	r.Person.T.Helper()
	if r.Status != status {
		r.Person.T.Fatalf("%s: status %d, want %d:\n%.1500s", r.At.RequestURI(), r.Status, status, r.Text())
	}
	return r
}

// Decode reads a reply's body as JSON.
func Decode[T any](r Reply) (value T) {
	r.Person.T.Helper()
	expect.NoError(r.Person.T, json.Unmarshal([]byte(r.Body), &value))
	return value
}

// Find selects elements of a page.
func (r Reply) Find(selector string) *goquery.Selection {
	document, err := goquery.NewDocumentFromReader(strings.NewReader(r.Body))
	expect.NoError(r.Person.T, err)
	return document.Find(selector)
}

// Text is what a person reads in a page's content, or the body of anything else.
func (r Reply) Text() string {
	if main := r.Find("main"); main.Length() > 0 {
		return strings.Join(strings.Fields(main.Text()), " ")
	}
	return r.Body
}

// Values is what a browser would send for a form if its last button were pressed.
func (r Reply) Values(selector string) url.Values {
	values := url.Values{}
	r.Find(selector).First().Find("input[name], select[name], textarea[name], footer button[name]:last-child").
		Each(func(_ int, field *goquery.Selection) {
			value := field.AttrOr("value", field.Text())
			if field.Is("select") {
				value = field.Find("option[selected]").AttrOr("value", field.Find("option").AttrOr("value", ""))
			}
			if !field.Is("[type=checkbox]:not([checked])") {
				values.Add(field.AttrOr("name", ""), value)
			}
		})
	return values
}

// fieldNames lists the fields of an action's form, without those that every form has.
func (r Reply) fieldNames() []string {
	return r.Find("#form [name]:not([name^='_'], button)").
		Map(func(_ int, field *goquery.Selection) string { return field.AttrOr("name", "") })
}

// Submit sends a form of the page with some fields changed.
func (r Reply) Submit(selector string, changes url.Values) Reply {
	r.Person.T.Helper()
	form := r.Find(selector)
	if form.Length() == 0 {
		r.Person.T.Fatalf("%s has no %s:\n%s", r.At, selector, r.Text())
	}
	values := r.Values(selector)
	for name, value := range changes {
		values[name] = value
	}
	action, err := r.At.Parse(form.AttrOr("action", ""))
	expect.NoError(r.Person.T, err)
	return r.Person.PostForm(action.String(), values)
}

// JobID is that of the job whose page a form has led to.
func (r Reply) JobID() string {
	r.Person.T.Helper()
	id, isJob := strings.CutPrefix(r.At.Path, "/jobs/")
	if !isJob {
		r.Person.T.Fatalf("%s is not a job's page: %s", r.At.Path, r.Text())
	}
	return id
}

// Send submits an action's form with some fields changed, and confirms it if asked to.
func (r Reply) Send(changes url.Values) (jobID string) {
	r.Person.T.Helper()
	next := r.Submit("#form", changes)
	if next.Find("[name=_plan]").Length() > 0 {
		next = next.Submit("#form", nil)
	}
	return next.JobID()
}

// Harmless fails if a reply is a server's error or has a secret, or if planted markup is anything but text in it.
func (r Reply) Harmless() Reply {
	t, what := r.Person.T, r.At.RequestURI()
	t.Helper()
	if r.Status >= http.StatusInternalServerError {
		t.Errorf("%s: status %d: %.300s", what, r.Status, r.Text())
	}
	expect.Lacks(t, what, r.Body+fmt.Sprint(r.Header), SecretMark)
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "text/html":
		expect.Lacks(t, what, r.Body, "<x-planted", `="'`, "%!")
	case "text/csv":
		rows, err := csv.NewReader(strings.NewReader(r.Body)).ReadAll()
		expect.NoError(t, err)
		for _, cell := range slices.Concat(rows...) {
			expect.Equal(t, what+" has the formula "+cell, strings.HasPrefix(cell, "="), false)
		}
	default:
		expect.Equal(t, what+" may be sniffed", r.Header.Get("X-Content-Type-Options"), "nosniff")
		expect.Equal(t, what+" is JSON", strings.HasSuffix(mediaType, "json"), true)
	}
	return r
}

// Plus is the two sets of values together.
func Plus(input, more url.Values) url.Values {
	maps.Copy(more, input)
	return more
}
