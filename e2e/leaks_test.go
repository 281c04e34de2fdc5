package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/internal/catalog"
	"decort-console/internal/sim"
)

// TestEveryKindKeepsSecretsAndMarkupIn walks all that the router and the catalog have, on each version and in each mode.
func TestEveryKindKeepsSecretsAndMarkupIn(t *testing.T) {
	t.Parallel()
	for _, v := range []sim.Version{sim.V388, sim.V42, sim.V46} {
		for mode, login := range modeUsers {
			t.Run(string(v)+" "+mode, func(t *testing.T) {
				var quoting atomic.Bool
				w := newWorld(t, version(v), func(s *setup) { s.proxy = quotingSecrets(&quoting) })
				w.sim.With(func(c *sim.Cloud) {
					c.VM("web-02").Image = nil // as a VM that began with an empty disk
					plantMarkup(c)
				})
				s := session{w, w.as(login), mode}
				kinds := s.inventories()
				s.checkForms(kinds)

				quoting.Store(true)
				jobs := s.failJobsWithSecrets(kinds)
				quoting.Store(false)
				for _, path := range s.readablePaths(kinds, jobs) {
					if v == sim.V42 || !strings.HasPrefix(path, "/api/") { // the JSON has the same reads behind it
						s.get(path).expect(http.StatusOK).harmless()
					}
				}
				s.checkSecretAccesses(kinds)
				s.checkRefusedReads(kinds)
				s.checkWhatIsKept()

				for _, id := range jobs {
					s.decide(id, "retry")
					s.settled(id)
					s.get("/jobs/" + id).harmless()
				}
				s.checkWhatIsKept()
			})
		}
	}
}

// quotingSecrets is a controller that, while it is on, refuses each call with a secret in it and quotes all its parameters.
func quotingSecrets(on *atomic.Bool) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body) // the console may be gone
			if r.Body = io.NopCloser(bytes.NewReader(body)); !on.Load() || !bytes.Contains(body, []byte(secretMark)) {
				next.ServeHTTP(w, r)
				return
			}
			_ = r.ParseMultipartForm(1 << 20) // which reads a plain form too
			w.WriteHeader(http.StatusBadRequest)
			_ = json.NewEncoder(w).Encode(fmt.Sprintf("%s is wrong: %q", markup, r.PostForm))
		})
	}
}

// harmless fails if a reply is a server's error or has a secret, or if planted markup is anything but text in it.
func (r reply) harmless() reply {
	t, what := r.person.t, r.at.RequestURI()
	t.Helper()
	if r.status >= http.StatusInternalServerError {
		t.Errorf("%s: status %d: %.300s", what, r.status, r.text())
	}
	lacks(t, what, r.body+fmt.Sprint(r.header), secretMark)
	switch mediaType, _, _ := mime.ParseMediaType(r.header.Get("Content-Type")); mediaType {
	case "text/html":
		lacks(t, what, r.body, "<x-planted", `="'`, "%!")
	case "text/csv":
		rows, err := csv.NewReader(strings.NewReader(r.body)).ReadAll()
		must(t, err)
		for _, cell := range slices.Concat(rows...) {
			equal(t, what+" has the formula "+cell, strings.HasPrefix(cell, "="), false)
		}
	default:
		equal(t, what+" may be sniffed", r.header.Get("X-Content-Type-Options"), "nosniff")
		equal(t, what+" is JSON", strings.HasSuffix(mediaType, "json"), true)
	}
	return r
}

// withoutOwnInput drops the controls in which a form gives a person back the secret that they have just typed.
func (r reply) withoutOwnInput() reply {
	if strings.Contains(r.body, typedSecret) {
		page := r.find("html")
		page.Find("#form input, #form textarea").FilterFunction(func(_ int, control *goquery.Selection) bool {
			return strings.Contains(control.AttrOr("value", control.Text()), typedSecret)
		}).Remove()
		var err error
		r.body, err = page.Html()
		must(r.person.t, err)
	}
	return r
}

func plus(input, more url.Values) url.Values {
	maps.Copy(more, input)
	return more
}

// checkForms previews each form, and opens each of its pickers.
func (s session) checkForms(kinds []inventory) {
	t := s.world.t
	var unplanned []string
	forms := 0
	for _, kind := range kinds {
		for _, f := range kind.forms {
			s.postForm(f.path(), plus(f.Input, url.Values{"_op": {"refresh"}, "_plan": {"shown"}})).expect(http.StatusOK).withoutOwnInput().harmless()
			for _, field := range f.Form.Fields() {
				if field.Search != nil {
					s.postForm(f.path(), plus(f.Input, url.Values{"_op": {"options:" + field.Name}})).expect(http.StatusOK).harmless()
				}
			}
			if forms++; !f.planned() {
				unplanned = append(unplanned, f.Kind+"/"+f.Action)
			} else if name := f.Kind + "/" + f.Action; restartsVMs(f.Plan) && !slices.Contains(mayStopVMs, name) {
				t.Errorf("%s stops a VM and starts it again, so it belongs in mayStopVMs", name)
			}
		}
	}
	if t.Logf("of %d forms, these got no plan: %s", forms, unplanned); len(unplanned) > forms/3 {
		t.Error("too few forms were filled in")
	}
	equal(t, "writes made by previews", s.writes(), nil)
}

// confirm makes a job of a filled form, as its last button does.
func (s session) confirm(f filled) (id string) {
	s.world.t.Helper()
	input := plus(f.Input, url.Values{"_op": {"confirm"}, "_plan": {f.Plan.Digest()}, "_confirm": {f.Plan.Confirmation()}})
	return decode[job](s.with("X-Fragment", "panel").postForm(f.path(), input).expect(http.StatusAccepted)).ID
}

// settled waits until a job has ended or waits for a person.
func (p *person) settled(id string) (j job) {
	p.t.Helper()
	eventually(p.t, "job "+id+" to end", func() bool { j = p.job(id); return j.State != "queued" && j.State != "running" })
	return j
}

// failJobsWithSecrets runs each action whose plan has a secret, against a controller that quotes it back.
func (s session) failJobsWithSecrets(kinds []inventory) (jobs []string) {
	t := s.world.t
	for _, kind := range kinds {
		for _, f := range kind.forms {
			steps, err := json.Marshal(f.Plan.Steps)
			if must(t, err); f.planned() && bytes.Contains(steps, []byte(secretMark)) {
				failed := s.await(s.confirm(f), "failed")
				contains(t, "the controller's words on "+f.path(), failed.Error.Controller, markup)
				jobs = append(jobs, failed.ID)
			} else if !f.planned() && strings.Contains(f.Input.Encode(), typedSecret) {
				t.Errorf("%s takes a secret, and neither the seed nor plainTexts gives it a plan: %v", f.path(), f.Err())
			}
		}
	}
	equal(t, "several jobs had secrets", len(jobs) >= 5, true)
	return jobs
}

// checkSecretAccesses allows a secret only in a reply that the audit log records.
func (s session) checkSecretAccesses(kinds []inventory) {
	t, db := s.world.t, s.database()
	audited := func() (n int) {
		must(t, db.QueryRowContext(t.Context(), `SELECT count(*) FROM audit`).Scan(&n))
		return n
	}
	for _, kind := range kinds {
		for _, path := range kind.handouts {
			before := audited()
			r := s.get(path)
			if audited() == before {
				r.harmless()
			} else if _, file, err := mime.ParseMediaType(r.header.Get("Content-Disposition")); err == nil {
				equal(t, path+" is saved as "+file["filename"], len(file) == 1 && !strings.ContainsAny(file["filename"], `="'<>;/`), true)
			} else if strings.HasPrefix(r.at.String(), s.world.url) { // and not the platform's own console
				r.body = strings.ReplaceAll(r.body, secretMark, "")
				r.harmless()
			}
		}
	}
}

// checkRefusedReads has the controller put markup into its refusal of every call.
func (s session) checkRefusedReads(kinds []inventory) {
	defer s.sim.Inject(sim.Fault{Status: http.StatusConflict, Body: markup})()
	paths := []string{"", "/search?q=web", "/" + kinds[0].slug}
	for _, path := range paths {
		contains(s.world.t, "/"+s.mode+path, s.get("/"+s.mode+path).harmless().text(), markup)
	}
}

// checkWhatIsKept reads every event, the metrics and the console's files. Each world checks its own log.
func (s session) checkWhatIsKept() {
	t := s.world.t
	events := s.open(http.MethodGet, "/api/v1/events?after=0", "", "")
	defer events.Body.Close()
	var stream []byte
	for chunk := make([]byte, 64<<10); !bytes.Contains(stream, []byte("event: heartbeat")); {
		n, err := events.Body.Read(chunk)
		must(t, err)
		stream = append(stream, chunk[:n]...)
	}
	contains(t, "the events", string(stream), `"state":"failed"`)
	lacks(t, "the events", string(stream), secretMark)

	metrics := httptest.NewRecorder()
	s.app.Load().Metrics.ServeHTTP(metrics, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	contains(t, "the metrics", metrics.Body.String(), "compute/list")
	lacks(t, "the metrics", metrics.Body.String(), secretMark, "planted")

	token := s.header.Get("Authorization")
	files, err := filepath.Glob(filepath.Join(s.config.DataDir, "*"))
	must(t, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		must(t, err)
		lacks(t, name, string(content), secretMark, token[len(token)-40:])
	}
	lacks(t, "the log", s.logs.String(), token[len(token)-40:])
}

func TestATaskThatQuotesASecretDoesNotShowIt(t *testing.T) {
	w := newWorld(t, func(s *setup) {
		s.proxy = func(next http.Handler) http.Handler {
			return rewriting(next, "tasks/get", `"stage":"`, `"stage":"applying password: `+typedSecret+` `)
		}
	})
	s := session{w, w.as(sim.Tenant), "user"}
	clusters, err := catalog.Kinds.Find("user", "clusters")
	must(t, err)
	made := s.await(s.confirm(s.fillForAny(s.client(), clusters, []string{""}, "create")), "succeeded")
	contains(t, "the stage", made.Steps[0].Stage, "applying [hidden]")
}
