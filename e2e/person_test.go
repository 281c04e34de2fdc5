package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
)

// A person talks to the console over HTTP, with a bearer token or with cookies.
type person struct {
	t      *testing.T
	url    string
	client *http.Client
	header http.Header
}

func stranger(t *testing.T, address string) *person {
	jar, _ := cookiejar.New(nil)
	return &person{t: t, url: address, client: &http.Client{Jar: jar}, header: http.Header{}}
}

// as is a script with a user's token.
func (w *world) as(login string) *person { return stranger(w.t, w.url).withToken(w.sim.Token(login)) }

// signedIn is a browser with no script that has been through the SSO.
func (w *world) signedIn(login string) *person {
	w.t.Helper()
	p := stranger(w.t, w.url)
	p.throughSSO("decs3o", login).expect(http.StatusOK)
	return p
}

func (p *person) throughSSO(authenticator, login string) reply {
	p.t.Helper()
	return p.get("/auth/"+authenticator+"/start").submit("form", url.Values{"username": {login}})
}

func (p *person) withToken(token string) *person { return p.with("Authorization", "Bearer "+token) }

// with is the same person sending one more header.
func (p *person) with(name, value string) *person {
	other := *p
	other.header = p.header.Clone()
	other.header.Set(name, value)
	return &other
}

func (p *person) open(method, path, contentType, body string) *http.Response {
	p.t.Helper()
	if strings.HasPrefix(path, "/") {
		path = p.url + path
	}
	req, err := http.NewRequestWithContext(p.t.Context(), method, path, strings.NewReader(body))
	must(p.t, err)
	if req.Header = p.header.Clone(); contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	resp, err := p.client.Do(req)
	must(p.t, err)
	return resp
}

func (p *person) do(method, path, contentType, body string) reply {
	p.t.Helper()
	resp := p.open(method, path, contentType, body)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	must(p.t, err)
	return reply{person: p, status: resp.StatusCode, header: resp.Header, at: resp.Request.URL, body: string(content)}
}

func (p *person) get(path string) reply { p.t.Helper(); return p.do(http.MethodGet, path, "", "") }

func (p *person) post(path, body string) reply {
	p.t.Helper()
	return p.do(http.MethodPost, path, "application/json", body)
}

func (p *person) postForm(path string, values url.Values) reply {
	p.t.Helper()
	return p.do(http.MethodPost, path, "application/x-www-form-urlencoded", values.Encode())
}

// A reply is what the console answered, after any redirects.
type reply struct {
	person *person
	status int
	header http.Header
	at     *url.URL
	body   string
}

func (r reply) expect(status int) reply {
	r.person.t.Helper()
	if r.status != status {
		r.person.t.Fatalf("%s: status %d, want %d:\n%.1500s", r.at.RequestURI(), r.status, status, r.text())
	}
	return r
}

func decode[T any](r reply) (value T) {
	r.person.t.Helper()
	must(r.person.t, json.Unmarshal([]byte(r.body), &value))
	return value
}

func (r reply) find(selector string) *goquery.Selection {
	document, err := goquery.NewDocumentFromReader(strings.NewReader(r.body))
	must(r.person.t, err)
	return document.Find(selector)
}

// text is what a person reads in a page's content, or the body of anything else.
func (r reply) text() string {
	if main := r.find("main"); main.Length() > 0 {
		return strings.Join(strings.Fields(main.Text()), " ")
	}
	return r.body
}

// values is what a browser would send for a form if its last button were pressed.
func (r reply) values(selector string) url.Values {
	values := url.Values{}
	r.find(selector).First().Find("input[name], select[name], textarea[name], footer button[name]:last-child").Each(func(_ int, field *goquery.Selection) {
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

// submit sends a form of the page with some fields changed.
func (r reply) submit(selector string, changes url.Values) reply {
	r.person.t.Helper()
	form := r.find(selector)
	if form.Length() == 0 {
		r.person.t.Fatalf("%s has no %s:\n%s", r.at, selector, r.text())
	}
	values := r.values(selector)
	for name, value := range changes {
		values[name] = value
	}
	action, err := r.at.Parse(form.AttrOr("action", ""))
	must(r.person.t, err)
	return r.person.postForm(action.String(), values)
}

// The API's JSON, declared apart from the console's own types so that a change of it fails here.
type (
	job struct {
		ID, State, Owner, Title, Subject string
		RunAt                            string `json:"run_at"`
		Warnings                         []string
		ResourceID                       string `json:"resource_id"`
		Steps                            []step
		Error                            failure
		Decisions                        []string
		Alert                            string
		FormURL                          string                     `json:"form_url"`
		WaitsForSlot                     bool                       `json:"waits_for_slot"`
		WaitsFor                         struct{ ID, State string } `json:"waits_for"`
	}
	step struct {
		Title, State, Stage, Note string
		Log                       []string
		Error                     failure
	}
	failure struct{ Message, Controller string }
	problem struct {
		Status int
		Detail string
		Errors []struct{ Field, Detail string }
	}
	item struct {
		ID   json.RawMessage
		Name string
	}
	listOf[T any] struct {
		Items []T
		Total int
	}
)

func (i item) key() string { return strings.Trim(string(i.ID), `"`) }

func (j job) stepStates() []string {
	var states []string
	for _, s := range j.Steps {
		states = append(states, s.State)
	}
	return states
}

// names lists what an API list returns.
func (p *person) names(path string) []string {
	p.t.Helper()
	var names []string
	for _, found := range decode[listOf[item]](p.get(path).expect(http.StatusOK)).Items {
		names = append(names, found.Name)
	}
	return names
}

// submit makes a job through the API.
func (p *person) submit(path, body string) job {
	p.t.Helper()
	return decode[job](p.post(path, body).expect(http.StatusAccepted))
}

func (p *person) job(id string) job {
	p.t.Helper()
	return decode[job](p.get("/api/v1/jobs/" + id).expect(http.StatusOK))
}

// await waits until a job has ended or waits for a person, and fails unless that is in the wanted state.
func (p *person) await(id, want string) (j job) {
	p.t.Helper()
	eventually(p.t, "job "+id+" to be "+want, func() bool {
		j = p.job(id)
		return !slices.Contains([]string{"queued", "running"}, j.State)
	})
	if j.State != want {
		p.t.Fatalf("the job is %s, want %s: %+v", j.State, want, j)
	}
	return j
}

// reach waits until a job is in a state, through any others.
func (p *person) reach(id, want string) (j job) {
	p.t.Helper()
	eventually(p.t, "job "+id+" to be "+want, func() bool {
		j = p.job(id)
		return j.State == want
	})
	return j
}

// jobID is that of the job whose page a form has led to.
func (r reply) jobID() string {
	r.person.t.Helper()
	id, isJob := strings.CutPrefix(r.at.Path, "/jobs/")
	if !isJob {
		r.person.t.Fatalf("%s is not a job's page: %s", r.at.Path, r.text())
	}
	return id
}

// send submits an action's form with some fields changed, and confirms it if asked to.
func (r reply) send(changes url.Values) (jobID string) {
	r.person.t.Helper()
	next := r.submit("#form", changes)
	if next.find("[name=_plan]").Length() > 0 {
		next = next.submit("#form", nil)
	}
	return next.jobID()
}

// run submits a job and waits for it to succeed.
func (p *person) run(path, body string) job {
	p.t.Helper()
	return p.await(p.submit(path, body).ID, "succeeded")
}

// awaitStep waits until a job's step is in a state.
func (p *person) awaitStep(id string, i int, state string) {
	p.t.Helper()
	eventually(p.t, "a step to be "+state, func() bool { return p.job(id).Steps[i].State == state })
}

func (p *person) decide(id, decision string) {
	p.t.Helper()
	p.post("/api/v1/jobs/"+id+"/"+decision, "").expect(http.StatusAccepted)
}
