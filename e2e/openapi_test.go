package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/form"
	"decort-console/internal/sim"
)

func TestOpenAPIHasEveryRouteOnce(t *testing.T) {
	w := harness.NewWorld(t)
	document, router := w.As(sim.Tenant).Contract(), w.App.Load().Routes()
	reached, ids := map[string]bool{"GET " + harness.DocumentPath: true}, map[string]bool{}
	for path, item := range document.Paths {
		for method, o := range item.ByMethod() {
			route := router.Find(chi.NewRouteContext(), method, "/api/v1"+path)
			expect.Equal(t, method+" "+path+" is served", route != "", true)
			expect.Equal(t, o.ID+" is used twice", ids[o.ID], false)
			reached[method+" "+route], ids[o.ID] = true, true
		}
	}
	isReached := func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if strings.HasPrefix(route, "/api/") && !reached[method+" "+route] {
			t.Errorf("the document lacks %s %s", method, route)
		}
		return nil
	}
	expect.NoError(t, chi.Walk(router, isReached))
}

// The document is made with no cloud at hand, so each form is compared with it as it is on a real resource.
func TestOpenAPIDescribesEveryFormAndEveryRead(t *testing.T) {
	t.Parallel()
	for _, version := range []sim.Version{sim.V388, sim.V42, sim.V46} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, "", func(t *testing.T, s harness.Session) {
				s.Person = s.HeldToContract()
				kinds := s.Inventories()
				for _, kind := range kinds {
					for _, f := range kind.Forms {
						compareWithDocument(t, s.Contract(), f)
					}
				}
				if version != sim.V46 {
					return
				}
				job := s.Run("/api/v1"+s.Path("vms/web-01/stop"), "{}").ID
				for _, path := range s.ReadablePaths(kinds, []string{job}, "none") {
					if strings.HasPrefix(path, "/api/") {
						s.Get(path)
					}
				}
			}, harness.WithVersion(version))
		})
	}
}

func compareWithDocument(t *testing.T, document *harness.Contract, f harness.FilledForm) {
	_, o := document.Operation(http.MethodPost, f.Path())
	if o == nil {
		t.Errorf("the document lacks %s", f.Path())
	}
	if o == nil || f.Draft == nil {
		return
	}
	for _, field := range f.Form.Fields() {
		what, described := f.Path()+": "+field.Name, document.Field(o, field.Name)
		if described == nil {
			t.Errorf("the document lacks %s", what)
			continue
		}
		value := described
		if field.Type.List {
			value = document.Resolve(described.Items)
		}
		expect.Equal(t, what+"'s unit", value.Unit, field.Type.Unit)
		for _, option := range field.Options {
			isOption := func(v any) bool { return fmt.Sprint(v) == option.Value }
			if value.Enum != nil && !slices.ContainsFunc(value.Enum, isOption) {
				t.Errorf("%s can be %s, which is not among %v", what, option.Value, value.Enum)
			}
		}
		if described.Default != nil && !f.Input.Has(field.Name) && field.Control != form.Checkboxes {
			expect.Equal(t, what+"'s default", fmt.Sprint(described.Default), fmt.Sprint(field.Type.JSON(field.Value())))
		}
	}
}

func TestOpenAPIDescribesWhatIsNotAnAction(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin).HeldToContract()
	post := func(path, body string, status int) harness.Reply {
		t.Helper()
		return olga.Post("/api/v1"+path, body).Expect(status)
	}
	idOf := func(r harness.Reply) string { return harness.Decode[harness.Item](r).Key() }

	post("/standing-access", "", http.StatusOK)
	const nightly = `{"name": "nightly", "kind": "vms", "action": "snapshot", "ids": [101], "keep": 2, "time": "03:00",
		"days": ["mon"], "time_zone": "Europe/Moscow"}`
	post("/admin/schedules?dry_run=true", nightly, http.StatusOK)
	schedule := "/admin/schedules/" + idOf(post("/admin/schedules", nightly, http.StatusCreated))
	post(schedule+"/edit", `{"keep": 3, "revision": 1}`, http.StatusOK)
	olga.Await(idOf(post(schedule+"/run", "", http.StatusAccepted)), "succeeded")
	for _, command := range []string{"skip", "pause", "resume"} {
		post(schedule+"/"+command, "", http.StatusOK)
	}
	olga.Get("/api/v1/admin/schedules").Expect(http.StatusOK)
	post(schedule+"/delete", "", http.StatusNoContent)

	post("/admin/prices", `{"from": "2199-01-01", "currency": "RUB", "cpu_hours": "0.5"}`, http.StatusOK)
	post("/admin/prices/delete", `{"from": "2199-01-01"}`, http.StatusOK)
	post("/admin/history/start", "", http.StatusOK)
	post("/admin/history/stop", "", http.StatusOK)
	olga.Get("/api/v1/admin/usage?format=csv&by=group").Expect(http.StatusOK)
	post("/standing-access/revoke", "", http.StatusOK)

	post("/notifications/test", "", http.StatusNoContent)
	olga.Get("/api/v1/notifications").Expect(http.StatusOK)
	post("/notifications/read", `{"through": 1}`, http.StatusNoContent)
	post("/notifications/settings", `{"successes": true}`, http.StatusOK)

	for _, part := range []string{"terraform", "tabs/overview", "tabs/audit"} {
		olga.Get("/api/v1/admin/vms/101/" + part).Expect(http.StatusOK)
	}
	post("/admin/vms/101/tag?dry_run=true", `{"tags": {"tier": "front"}}`, http.StatusOK)
	post("/admin/vms/bulk/stop?dry_run=true", `{"match": "q=web", "at_once": 1}`, http.StatusOK)
	renamed := olga.Run("/api/v1/admin/vms/101/rename", `{"name": "web-one"}`).ID
	post("/jobs/"+renamed+"/revert?dry_run=true", "", http.StatusOK)
	tomorrow := time.Now().AddDate(0, 0, 1).Format(time.RFC3339)
	later := idOf(post("/admin/vms/101/stop", `{"run_at": "`+tomorrow+`"}`, http.StatusAccepted))
	olga.Get("/api/v1/jobs/" + later + "?wait=10ms").Expect(http.StatusOK)
	post("/jobs/"+later+"/cancel?dry_run=true", "", http.StatusOK)
	post("/jobs/"+later+"/cancel", "", http.StatusAccepted)
}

func TestOpenAPICheckFindsEachDeparture(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	document := anna.Contract()
	const fitting = `{"name": "app", "group": "production", "image": "Debian 12", "ram": "4 GB"}`
	reply := anna.Post(userAPI+"/vms?dry_run=true", fitting).Expect(http.StatusOK)
	expect.NoError(t, document.Check(http.MethodPost, fitting, reply))

	for more, want := range map[string]string{
		`"colour": "red"`:                  "colour",
		`"cpu": true`:                      "want integer",
		`"cpu": 129`:                       "maximum",
		`"network": "wireless"`:            "must be one of",
		`"blank": true`:                    "/blank",
		`"network": "none", "nics": [{}]`:  "/network",
		`"nics": [{"address": "1.1.1.1"}]`: "address",
	} {
		err := document.Check(http.MethodPost, strings.Replace(fitting, "{", "{"+more+", ", 1), reply)
		expect.Contains(t, "the fault of "+more, fmt.Sprint(err), want)
	}
	stray := anna.Get(userAPI + "/vms?colour=red").Expect(http.StatusOK) // whose reply names it, as the document says
	expect.Equal(t, "the fault", fmt.Sprint(document.Check(http.MethodGet, "", stray)), "it has no parameter colour")
	reply.Body = strings.Replace(reply.Body, `"downtime"`, `"uptime"`, 1)
	expect.Contains(t, "the reply's fault", fmt.Sprint(document.Check(http.MethodPost, fitting, reply)),
		"uptime", "downtime")
	expect.Equal(t, "lacking", document.Lacking("/user/vms/new", []string{"nics.3.ip", "nics.3.colour", "size"}),
		[]string{"nics.3.colour", "size"})
}

func TestAnActionsFieldsHaveTypes(t *testing.T) {
	w := harness.NewWorld(t)
	type field struct {
		Name, Type, Unit string
		ItemType         string `json:"item_type"`
		OrText           bool   `json:"or_text"`
		Minimum, Maximum int
	}
	fields := harness.Decode[struct{ Fields []field }](w.As(sim.Tenant).Get(userAPI + "/vms/new/create")).Fields
	for _, want := range []field{
		{Name: "name", Type: "string"},
		{Name: "cpu", Type: "integer", Minimum: 1, Maximum: 128},
		{Name: "ram", Type: "integer", Unit: "MB", OrText: true, Minimum: 128},
		{Name: "tags", Type: "array", ItemType: "string"},
		{Name: "start", Type: "boolean"},
	} {
		expect.Equal(t, fmt.Sprint(want, " is among ", fields), slices.Contains(fields, want), true)
	}
}

// The generator and the client are a module of their own, so that the console does not depend on them.
func TestAGeneratedClientCreatesAndDeletesAVM(t *testing.T) {
	w := harness.NewWorld(t)
	dir := t.TempDir()
	expect.NoError(t, os.CopyFS(dir, os.DirFS("testdata/client")))
	document := harness.Stranger(t, w.URL).Get(harness.DocumentPath).Expect(http.StatusOK).Body
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "openapi.json"), []byte(document), 0o600))
	goCommand := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir = dir
		command.Env = append(os.Environ(), "CONSOLE_API="+w.URL+"/api/v1", "DECORT_JWT="+w.Sim.Token(sim.Tenant))
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	goCommand("tool", "oapi-codegen", "-config", "generator.yaml", "openapi.json")
	expect.Contains(t, "what the client did", goCommand("run", "."),
		"made generated-01 with 3 vCPUs and 4096 MB", "refused: 422 cpu", "deleted generated-01")
	expect.Contains(t, "writes", strings.Join(w.Writes(), " "), "kvmx86/create", "compute/delete")
	expect.Equal(t, "VMs left", w.As(sim.Tenant).Names(userAPI+"/vms?q=generated"), nil)
}

func TestTheReferenceIsDrawnFromTheDocument(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	follow := func(from harness.Reply, selector string) harness.Reply {
		t.Helper()
		link := from.Find(selector).AttrOr("href", "")
		expect.Equal(t, selector+" is there", link != "", true)
		return anna.Get(link).Expect(http.StatusOK).Harmless()
	}
	contents := follow(anna.Get("/user"), "#account a:contains('API reference')")
	vms := follow(contents, "main a[href$='"+url.QueryEscape("user/vms")+"']")
	create := strings.Join(strings.Fields(vms.Find("#user_vms_create").Text()), " ")
	expect.Contains(t, "creating a VM", create, "/api/v1/user/vms", "nics[].extnet", "Only with type=EXTNET",
		"A number counts MB", "Default: 2048")
	expect.Contains(t, "a VM", follow(vms, "#user_vms_get a:contains('DecortVM')").Text(), "techStatus", "In MB.")
	expect.Lacks(t, "the page", vms.Body, `="http`, `="//`)
	expect.Lacks(t, "another page", anna.Get("/user/vms").Body, "reference.css")
	anna.Get("/reference?tag=user/nothing").Expect(http.StatusNotFound)
	anna.Get("/reference?schema=Nothing").Expect(http.StatusNotFound)
}
