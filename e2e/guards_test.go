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

	"decort-console/internal/app"
	"decort-console/internal/catalog"
	"decort-console/internal/sim"
)

// eachRoute walks the router, filling in every kind.
func (w *world) eachRoute(visit func(method, path string)) {
	must(w.t, chi.Walk(w.app.Load().Routes(), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		route = strings.NewReplacer("{id}", "101", "{action}", "stop", "{job}", "x", "{decision}", "cancel", "{authenticator}", "jwt").Replace(route)
		for _, kind := range catalog.Kinds {
			if visit(method, strings.Replace(route, "{kind}", kind.About().Slug, 1)); !strings.Contains(route, "{kind}") {
				break
			}
		}
		return nil
	}))
}

func TestATenantGetsNothingFromAnyAdminRoute(t *testing.T) {
	w := newWorld(t)
	anna, tried := w.as(sim.Tenant), 0
	w.eachRoute(func(method, path string) {
		if strings.HasPrefix(strings.TrimPrefix(path, "/api/v1"), "/admin") {
			lacks(t, path, anna.do(method, path, "", "").expect(http.StatusForbidden).body, "web-01", "tracker-01")
			tried++
		}
	})
	equal(t, "routes were tried", tried > 50, true)
	for _, call := range w.sim.Calls("") {
		if strings.HasPrefix(call.Path, "cloudbroker/") && call.Path != "cloudbroker/user/list" {
			t.Errorf("the console called %s for a tenant", call.Path)
		}
	}
}

func TestEveryWriteRefusesACrossSiteRequest(t *testing.T) {
	w := newWorld(t)
	olga := w.signedIn(sim.Admin)
	w.eachRoute(func(method, path string) {
		if method != http.MethodGet {
			contains(t, path, olga.with("Sec-Fetch-Site", "cross-site").postForm(path, nil).expect(http.StatusForbidden).body, "another site")
			olga.with("Origin", "https://example.invalid").postForm(path, nil).expect(http.StatusForbidden)
		}
	})
	equal(t, "writes", w.writes(), nil)
}

func TestBodiesOverAMegabyteAreRefused(t *testing.T) {
	w := newWorld(t)
	anna, big := w.as(sim.Tenant), strings.Repeat("x", 1<<20)
	r := anna.post(userAPI+"/vms", `{"name": "`+big+`"}`).expect(http.StatusRequestEntityTooLarge)
	equal(t, "type", r.header.Get("Content-Type"), "application/problem+json")
	for _, path := range []string{"/user/vms/new", userAPI + "/vms", "/auth/jwt"} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, w.url+path, io.MultiReader(strings.NewReader("name="+big))) // with no length
		must(t, err)
		req.Header = anna.with("Content-Type", "application/x-www-form-urlencoded").header
		resp, err := anna.client.Do(req)
		must(t, err)
		equal(t, path, resp.StatusCode, http.StatusRequestEntityTooLarge)
		must(t, resp.Body.Close())
	}
}

func TestAWrongFieldIsNamedAndTheFormKeepsItsInput(t *testing.T) {
	w := newWorld(t)
	typed := url.Values{"name": {"app-01"}, "group": {"production"}, "image": {"Debian 12"}, "ram": {"4 parsecs"}, "cloud_init": {"#cloud-config\nx: </textarea>"},
		"ssh_keys": {"-----BEGIN OPENSSH PRIVATE KEY-----\n" + secretMark}}
	page := w.signedIn(sim.Tenant).get("/user/vms/new").submit("#form", typed).expect(http.StatusUnprocessableEntity)
	contains(t, "the note on memory", page.find("#field-ram-note").Text(), "parsecs is not a unit")
	contains(t, "the note on keys", page.find("#field-ssh_keys-note").Text(), "private key")
	lacks(t, "the page", page.body, secretMark)
	for _, name := range []string{"name", "group", "ram", "cloud_init"} {
		equal(t, name, page.values("#form")[name], typed[name])
	}
}

func TestAControllerInTroubleGivesAPageThatSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		fault  sim.Fault
		status int
		says   string
	}{
		"slow":    {sim.Fault{}, http.StatusGatewayTimeout, "did not answer in time"},
		"down":    {sim.Fault{}, http.StatusBadGateway, "cannot be reached"},
		"HTML":    {sim.Fault{Status: 200, Body: "<html><h1>Maintenance</h1>"}, http.StatusBadGateway, "not an API reply"},
		"crashed": {sim.Fault{Status: 500, Body: "Support ID eco-1-f00"}, http.StatusBadGateway, "eco-1-f00"},
		"older":   {sim.Fault{Status: 404, Body: "Could not find method"}, http.StatusNotImplemented, "not available on this platform"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, console(func(c *app.Config) { c.Controller.ReadTimeout = 3 * time.Second }))
			anna := w.signedIn(sim.Tenant)
			switch name {
			case "slow":
				w.hold("compute/list", false)
			case "down":
				w.controller.Close()
			default:
				w.sim.Inject(c.fault)
			}
			contains(t, "the page", anna.get("/user/vms").expect(c.status).text(), c.says)
			anna.get("/jobs").expect(http.StatusOK)
			anna.get("/readyz").expect(http.StatusOK)
		})
	}
}

func TestOneFailingPanelBlanksOnlyItself(t *testing.T) {
	w := newWorld(t)
	w.sim.Inject(sim.Fault{Path: "k8s/list", Status: 403, Body: `"Forbidden"`})
	contains(t, "the page", w.as(sim.Tenant).get("/user").expect(http.StatusOK).text(), "do not have the right", "northwind-retail")
}

func TestSecretsAreEncryptedAndThenDropped(t *testing.T) {
	w := newWorld(t)
	token := w.sim.Token(sim.Tenant)
	anna := stranger(t, w.url).withToken(token)
	w.sim.Inject(sim.Fault{Path: "kvmx86/create", Times: 1, Status: 400, Body: `"bad userdata: password: s3cr3t-init, from ` + token + `"`})
	failed := anna.await(anna.submit(userAPI+"/vms", newVM(`, "cloud_init": "password: s3cr3t-init"`)).ID, "failed")
	equal(t, "the controller's words", failed.Error.Controller, "bad userdata: [hidden], from [hidden]")
	files, err := filepath.Glob(filepath.Join(w.config.DataDir, "*"))
	must(t, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		must(t, err)
		lacks(t, name, string(content), secretMark, token[len(token)-40:])
		info, err := os.Stat(name)
		must(t, err)
		equal(t, "mode of "+name, info.Mode().Perm(), 0o600)
	}

	anna.decide(failed.ID, "retry")
	anna.await(failed.ID, "succeeded")
	equal(t, "cloud-init", w.vm("app-01").Userdata, "password: s3cr3t-init")
	db := w.database()
	var kept int
	must(t, db.QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM credentials) + (SELECT count(sealed) FROM jobs)`).Scan(&kept))
	equal(t, "secrets kept after success", kept, 0)
}

func TestMarkupInNamesStaysText(t *testing.T) {
	w := newWorld(t)
	const name = `=<img src=x>"; x`
	path := "/user" + w.vmPath("web-01")
	w.sim.With(func(c *sim.Cloud) { c.VM("web-01").Name, c.Cluster("shop-prod").Name = name, "../"+name+"\r\nX: y" })
	anna := w.as(sim.Tenant)
	for _, page := range []string{"/user/vms", path, path + "/delete", "/jobs/" + anna.run("/api/v1"+path+"/reboot", "{}").ID, "/jobs"} {
		r := anna.get(page).expect(http.StatusOK)
		contains(t, page, r.text(), name)
		equal(t, "images in "+page, r.find("img").Length(), 0)
	}
	contains(t, "the CSV", anna.get("/user/vms?format=csv").body, "\ufeffName,", `"'=<img`, "Бухгалтерия")
	equal(t, "the file's name", anna.get("/user"+w.clusterPath()+"/kubeconfig").header.Get("Content-Disposition"),
		"attachment; filename=___img_src_x____x__X__y-kubeconfig.yaml")
}
