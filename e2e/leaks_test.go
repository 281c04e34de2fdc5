package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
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

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/catalog"
	"decort-console/internal/sim"
)

// TestEveryKindKeepsSecretsAndMarkupIn walks all that the router and the
// catalog have, on each version and in each mode.
func TestEveryKindKeepsSecretsAndMarkupIn(t *testing.T) {
	t.Parallel()
	for _, v := range []sim.Version{sim.V388, sim.V42, sim.V46} {
		for mode, login := range harness.ModeUsers {
			t.Run(string(v)+" "+mode, func(t *testing.T) {
				var quoting atomic.Bool
				w := harness.NewWorld(t, harness.WithVersion(v), func(s *harness.Setup) {
					s.Proxy = quotingSecrets(&quoting)
				})
				w.Sim.With(func(c *sim.Cloud) {
					c.VM("web-02").Image = nil // as a VM that began with an empty disk
					harness.PlantMarkup(c)
				})
				s := w.Session(w.As(login), mode)
				kinds := s.Inventories()
				checkForms(s, kinds)

				quoting.Store(true)
				jobs := failJobsWithSecrets(s, kinds)
				quoting.Store(false)
				for _, path := range s.ReadablePaths(kinds, jobs, scheduleWithMarkup(s)) {
					if v == sim.V42 || !strings.HasPrefix(path, "/api/") { // the JSON has the same reads behind it
						s.Get(path).Expect(http.StatusOK).Harmless()
					}
				}
				checkSecretAccesses(s, kinds)
				checkRefusedReads(s, kinds)
				checkWhatIsKept(s)

				for _, id := range jobs {
					s.Decide(id, "retry")
					s.Settled(id)
					s.Get("/jobs/" + id).Harmless()
				}
				checkWhatIsKept(s)
			})
		}
	}
}

func scheduleWithMarkup(s harness.Session) (id string) {
	s.Post("/api/v1/standing-access", "{}").Expect(http.StatusOK)
	input := fmt.Sprintf(`{"name": %q, "kind": "vms", "action": "stop", "match": "", "cron": "@yearly", "time_zone": "UTC"}`,
		harness.Markup)
	return harness.Decode[scheduleJSON](s.Post("/api/v1/"+s.Mode+"/schedules", input).Expect(http.StatusCreated)).ID
}

// quotingSecrets is a controller that, while it is on, refuses each call
// with a secret in it and quotes all its parameters.
func quotingSecrets(on *atomic.Bool) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body) // the console may be gone
			r.Body = io.NopCloser(bytes.NewReader(body))
			if !on.Load() || !bytes.Contains(body, []byte(harness.SecretMark)) {
				next.ServeHTTP(w, r)
				return
			}
			_ = r.ParseMultipartForm(1 << 20) // which reads a plain form too
			w.WriteHeader(http.StatusBadRequest)
			_ = json.NewEncoder(w).Encode(fmt.Sprintf("%s is wrong: %q", harness.Markup, r.PostForm))
		})
	}
}

// withoutOwnInput drops the controls in which a form gives a person back the secret that they have just typed.
func withoutOwnInput(r harness.Reply) harness.Reply {
	if strings.Contains(r.Body, harness.TypedSecret) {
		page := r.Find("html")
		page.Find("#form input, #form textarea").FilterFunction(func(_ int, control *goquery.Selection) bool {
			return strings.Contains(control.AttrOr("value", control.Text()), harness.TypedSecret)
		}).Remove()
		var err error
		r.Body, err = page.Html()
		expect.NoError(r.Person.T, err)
	}
	return r
}

// checkForms previews each form, and opens each of its pickers.
func checkForms(s harness.Session, kinds []harness.Inventory) {
	t := s.World.T
	var unplanned []string
	forms := 0
	for _, kind := range kinds {
		for _, f := range kind.Forms {
			withoutOwnInput(s.PostForm(f.Path(), harness.Plus(f.Input,
				url.Values{"_op": {"refresh"}, "_plan": {"shown"}})).Expect(http.StatusOK)).Harmless()
			for _, field := range f.Form.Fields() {
				if field.Search != nil {
					s.PostForm(f.Path(), harness.Plus(f.Input, url.Values{"_op": {"options:" + field.Name}})).
						Expect(http.StatusOK).Harmless()
				}
			}
			forms++
			if !f.Planned() {
				unplanned = append(unplanned, f.Kind+"/"+f.Action)
			} else if name := f.Kind + "/" + f.Action; restartsVMs(f.Plan) && !slices.Contains(mayStopVMs, name) {
				t.Errorf("%s stops a VM and starts it again, so it belongs in mayStopVMs", name)
			}
		}
	}
	t.Logf("of %d forms, these got no plan: %s", forms, unplanned)
	if len(unplanned) > forms/3 {
		t.Error("too few forms were filled in")
	}
	expect.Equal(t, "writes made by previews", s.Writes(), nil)
}

// failJobsWithSecrets runs each action whose plan has a secret, against a controller that quotes it back.
func failJobsWithSecrets(s harness.Session, kinds []harness.Inventory) (jobs []string) {
	t := s.World.T
	for _, kind := range kinds {
		for _, f := range kind.Forms {
			steps, err := json.Marshal(f.Plan.Steps)
			expect.NoError(t, err)
			if f.Planned() && bytes.Contains(steps, []byte(harness.SecretMark)) {
				failed := s.Await(s.Confirm(f), "failed")
				expect.Contains(t, "the controller's words on "+f.Path(), failed.Error.Controller, harness.Markup)
				jobs = append(jobs, failed.ID)
			} else if !f.Planned() && strings.Contains(f.Input.Encode(), harness.TypedSecret) {
				t.Errorf("%s takes a secret, and neither the seed nor plainTexts gives it a plan: %v",
					f.Path(), f.Err())
			}
		}
	}
	expect.Equal(t, "several jobs had secrets", len(jobs) >= 5, true)
	return jobs
}

// checkSecretAccesses allows a secret only in a reply that the audit log records.
func checkSecretAccesses(s harness.Session, kinds []harness.Inventory) {
	t, db := s.World.T, s.Database()
	audited := func() (n int) {
		expect.NoError(t, db.QueryRowContext(t.Context(), `SELECT count(*) FROM audit`).Scan(&n))
		return n
	}
	for _, kind := range kinds {
		for _, path := range kind.Handouts {
			before := audited()
			r := s.Get(path)
			if audited() == before {
				r.Harmless()
			} else if _, file, err := mime.ParseMediaType(r.Header.Get("Content-Disposition")); err == nil {
				expect.Equal(t, path+" is saved as "+file["filename"], len(file) == 1 &&
					!strings.ContainsAny(file["filename"], `="'<>;/`), true)
			} else if strings.HasPrefix(r.At.String(), s.World.URL) { // and not the platform's own console
				r.Body = strings.ReplaceAll(r.Body, harness.SecretMark, "")
				r.Harmless()
			}
		}
	}
}

// checkRefusedReads has the controller put markup into its refusal of every call.
func checkRefusedReads(s harness.Session, kinds []harness.Inventory) {
	defer s.Sim.Inject(sim.Fault{Status: http.StatusConflict, Body: harness.Markup})()
	paths := []string{"", "/search?q=web", "/" + kinds[0].Slug}
	for _, path := range paths {
		expect.Contains(s.World.T, "/"+s.Mode+path, s.Get("/"+s.Mode+path).Harmless().Text(), harness.Markup)
	}
}

// checkWhatIsKept reads every event, the metrics and the console's files. Each world checks its own log.
func checkWhatIsKept(s harness.Session) {
	t := s.World.T
	events := s.Open(http.MethodGet, "/api/v1/events?after=0", "", "")
	defer events.Body.Close()
	var stream []byte
	for chunk := make([]byte, 64<<10); !bytes.Contains(stream, []byte("event: heartbeat")); {
		n, err := events.Body.Read(chunk)
		expect.NoError(t, err)
		stream = append(stream, chunk[:n]...)
	}
	expect.Contains(t, "the events", string(stream), `"state":"failed"`)
	expect.Lacks(t, "the events", string(stream), harness.SecretMark)

	metrics := httptest.NewRecorder()
	s.App.Load().Metrics.ServeHTTP(metrics,
		httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	expect.Contains(t, "the metrics", metrics.Body.String(), "compute/list")
	expect.Lacks(t, "the metrics", metrics.Body.String(), harness.SecretMark, "planted")

	checkFilesAndLog(s)
}

func checkFilesAndLog(s harness.Session) {
	t, token := s.World.T, s.Header.Get("Authorization")
	files, err := filepath.Glob(filepath.Join(s.Config.DataDir, "*"))
	expect.NoError(t, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		expect.NoError(t, err)
		expect.Lacks(t, name, string(content), harness.SecretMark, token[len(token)-40:])
	}
	expect.Lacks(t, "the log", s.Logs.String(), token[len(token)-40:])
}

func TestATaskThatQuotesASecretDoesNotShowIt(t *testing.T) {
	w := harness.NewWorld(t, func(s *harness.Setup) {
		s.Proxy = func(next http.Handler) http.Handler {
			return harness.Rewriting(next, "tasks/get", `"stage":"`,
				`"stage":"applying password: `+harness.TypedSecret+` `)
		}
	})
	s := w.Session(w.As(sim.Tenant), "user")
	clusters, err := catalog.Kinds.Find("user", "clusters")
	expect.NoError(t, err)
	made := s.Await(s.Confirm(s.FillForAny(s.Client(), clusters, []string{""}, "create")), "succeeded")
	expect.Contains(t, "the stage", made.Steps[0].Stage, "applying [hidden]")
}
