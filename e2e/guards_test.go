package e2e

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/catalog"
	"decort-console/internal/sim"
)

// eachRoute walks the router, filling in every kind.
func eachRoute(w *harness.World, visit func(method, path string)) {
	expect.NoError(w.T, chi.Walk(w.App.Load().Routes(),
		func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			route = strings.NewReplacer("{id}", "101", "{action}", "stop", "{job}", "x", "{decision}", "cancel",
				"{authenticator}", "jwt").Replace(route)
			for _, kind := range catalog.Kinds {
				visit(method, strings.Replace(route, "{kind}", kind.About().Slug, 1))
				if !strings.Contains(route, "{kind}") {
					break
				}
			}
			return nil
		}))
}

func TestATenantGetsNothingFromAnyAdminRoute(t *testing.T) {
	w := harness.NewWorld(t)
	anna, tried := w.As(sim.Tenant), 0
	eachRoute(w, func(method, path string) {
		if strings.HasPrefix(strings.TrimPrefix(path, "/api/v1"), "/admin") {
			expect.Lacks(t, path, anna.Do(method, path, "", "").Expect(http.StatusForbidden).Body,
				"web-01", "tracker-01")
			tried++
		}
	})
	expect.Equal(t, "routes were tried", tried > 50, true)
	for _, call := range w.Sim.Calls("") {
		if strings.HasPrefix(call.Path, "cloudbroker/") && call.Path != "cloudbroker/user/list" {
			t.Errorf("the console called %s for a tenant", call.Path)
		}
	}
}

func TestEveryWriteRefusesACrossSiteRequest(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.SignedIn(sim.Admin)
	eachRoute(w, func(method, path string) {
		if method != http.MethodGet {
			expect.Contains(t, path, olga.With("Sec-Fetch-Site", "cross-site").PostForm(path, nil).
				Expect(http.StatusForbidden).Body, "another site")
			olga.With("Origin", "https://example.invalid").PostForm(path, nil).Expect(http.StatusForbidden)
		}
	})
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestBodiesOverAMegabyteAreRefused(t *testing.T) {
	w := harness.NewWorld(t)
	anna, big := w.As(sim.Tenant), strings.Repeat("x", 1<<20)
	r := anna.Post(userAPI+"/vms", `{"name": "`+big+`"}`).Expect(http.StatusRequestEntityTooLarge)
	expect.Equal(t, "type", r.Header.Get("Content-Type"), "application/problem+json")
	for _, path := range []string{"/user/vms/new", userAPI + "/vms", "/auth/jwt"} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, w.URL+path,
			io.MultiReader(strings.NewReader("name="+big))) // with no length
		expect.NoError(t, err)
		req.Header = anna.With("Content-Type", "application/x-www-form-urlencoded").Header
		resp, err := anna.Client.Do(req)
		expect.NoError(t, err)
		expect.Equal(t, path, resp.StatusCode, http.StatusRequestEntityTooLarge)
		expect.NoError(t, resp.Body.Close())
	}
}

func TestAWrongFieldIsNamedAndTheFormKeepsItsInput(t *testing.T) {
	w := harness.NewWorld(t)
	typed := url.Values{"name": {"app-01"}, "group": {"production"}, "image": {"Debian 12"}, "ram": {"4 parsecs"},
		"cloud_init": {"#cloud-config\nx: </textarea>"},
		"ssh_keys":   {"-----BEGIN OPENSSH PRIVATE KEY-----\n" + harness.SecretMark}}
	page := w.SignedIn(sim.Tenant).Get("/user/vms/new").Submit("#form", typed).Expect(http.StatusUnprocessableEntity)
	expect.Contains(t, "the note on memory", page.Find("#field-ram-note").Text(), "parsecs is not a unit")
	expect.Contains(t, "the note on keys", page.Find("#field-ssh_keys-note").Text(), "private key")
	expect.Lacks(t, "the page", page.Body, harness.SecretMark)
	for _, name := range []string{"name", "group", "ram", "cloud_init"} {
		expect.Equal(t, name, page.Values("#form")[name], typed[name])
	}
}

func TestAControllerInTroubleGivesAPageThatSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		fault  sim.Fault
		status int
		says   string
	}{
		"slow": {sim.Fault{}, http.StatusGatewayTimeout, "did not answer in time"},
		"down": {sim.Fault{}, http.StatusBadGateway, "cannot be reached"},
		"HTML": {sim.Fault{Status: 200, Body: "<html><h1>Maintenance</h1>"}, http.StatusBadGateway,
			"not an API reply"},
		"crashed": {sim.Fault{Status: 500, Body: "Support ID eco-1-f00"}, http.StatusBadGateway, "eco-1-f00"},
		"older": {sim.Fault{Status: 404, Body: "Could not find method"}, http.StatusNotImplemented,
			"not available on this platform"},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t,
				harness.WithConfig(func(c *app.Config) { c.Controller.ReadTimeout = 3 * time.Second }))
			anna := w.SignedIn(sim.Tenant)
			switch name {
			case "slow":
				w.Hold("compute/list", false)
			case "down":
				w.Controller.Close()
			default:
				w.Sim.Inject(c.fault)
			}
			expect.Contains(t, "the page", anna.Get("/user/vms").Expect(c.status).Text(), c.says)
			anna.Get("/jobs").Expect(http.StatusOK)
			anna.Get("/readyz").Expect(http.StatusOK)
		})
	}
}

func TestOneFailingPanelBlanksOnlyItself(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.Inject(sim.Fault{Path: "k8s/list", Status: 403, Body: `"Forbidden"`})
	expect.Contains(t, "the page", w.As(sim.Tenant).Get("/user").Expect(http.StatusOK).Text(), "do not have the right",
		"northwind-retail")
}

func TestSecretsAreEncryptedAndThenDropped(t *testing.T) {
	w := harness.NewWorld(t)
	token := w.Sim.Token(sim.Tenant)
	anna := harness.Stranger(t, w.URL).WithToken(token)
	w.Sim.Inject(sim.Fault{Path: "kvmx86/create", Times: 1, Status: 400,
		Body: `"bad userdata: password: s3cr3t-init, from ` + token + `"`})
	failed := anna.Await(anna.Submit(userAPI+"/vms", newVM(`, "cloud_init": "password: s3cr3t-init"`)).ID, "failed")
	expect.Equal(t, "the controller's words", failed.Error.Controller, "bad userdata: [hidden], from [hidden]")
	files, err := filepath.Glob(filepath.Join(w.Config.DataDir, "*"))
	expect.NoError(t, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		expect.NoError(t, err)
		expect.Lacks(t, name, string(content), harness.SecretMark, token[len(token)-40:])
		info, err := os.Stat(name)
		expect.NoError(t, err)
		expect.Equal(t, "mode of "+name, info.Mode().Perm(), 0o600)
	}

	anna.Decide(failed.ID, "retry")
	anna.Await(failed.ID, "succeeded")
	expect.Equal(t, "cloud-init", w.VM("app-01").Userdata, "password: s3cr3t-init")
	db := w.Database()
	var kept int
	expect.NoError(t, db.QueryRowContext(t.Context(),
		`SELECT (SELECT count(*) FROM credentials) + (SELECT count(sealed) FROM jobs)`).Scan(&kept))
	expect.Equal(t, "secrets kept after success", kept, 0)
}

func TestMarkupInNamesStaysText(t *testing.T) {
	w := harness.NewWorld(t)
	const name = `=<img src=x>"; x`
	path := "/user" + w.VMPath("web-01")
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Name, c.Cluster("shop-prod").Name = name, "../"+name+"\r\nX: y" })
	anna := w.As(sim.Tenant)
	for _, page := range []string{"/user/vms", path, path + "/delete",
		"/jobs/" + anna.Run("/api/v1"+path+"/reboot", "{}").ID, "/jobs"} {
		r := anna.Get(page).Expect(http.StatusOK)
		expect.Contains(t, page, r.Text(), name)
		expect.Equal(t, "images in "+page, r.Find("img").Length(), 0)
	}
	expect.Contains(t, "the CSV", anna.Get("/user/vms?format=csv").Body, "\ufeffName,", `"'=<img`, "Бухгалтерия")
	expect.Equal(t, "the file's name",
		anna.Get("/user"+w.ClusterPath()+"/kubeconfig").Header.Get("Content-Disposition"),
		"attachment; filename=___img_src_x____x__X__y-kubeconfig.yaml")
}
