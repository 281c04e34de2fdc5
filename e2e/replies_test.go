package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

func TestAGateways200LeavesAWriteUnknown(t *testing.T) {
	for name, body := range map[string]string{
		"nothing":          "",
		"text":             "Service under maintenance",
		"a JSON string":    `"Service under maintenance"`,
		"a JSON error":     `{"error":"x"}`,
		"HTML after a BOM": "\ufeff<html><h1>Maintenance</h1></html>",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, behindGateway)
			anna := w.as(sim.Tenant)
			for _, method := range []string{"compute/reboot", "compute/snapshotRollback", "kvmx86/create"} {
				w.gateway.answer(gatewayReply{path: method, status: http.StatusOK, body: body})
			}
			for _, submitted := range []job{
				anna.submit(userAPI+w.vmPath("web-01")+"/reboot", "{}"),
				anna.submit(userAPI+w.vmPath("db-01")+"/rollback", `{"label": "weekly", "confirm": "db-01"}`),
				anna.submit(userAPI+"/vms", newVM("")),
			} {
				anna.await(submitted.ID, "needs_attention")
			}
			equal(t, "writes", w.writes(), []string{"compute/stop"}) // the one before the rollback
		})
	}
}

func TestAGateways404DoesNotProveADestroy(t *testing.T) {
	w := newWorld(t, behindGateway)
	anna := w.as(sim.Tenant)
	release := make(chan struct{})
	w.sim.Inject(sim.Fault{Path: "compute/delete", Hold: release, Status: http.StatusBadGateway, Body: badGatewayPage})
	destroy := anna.submit(userAPI+w.vmPath("batch-01")+"/delete", `{"permanently": true, "confirm": "batch-01"}`)
	anna.awaitStep(destroy.ID, 0, "sent")

	notFound := w.gateway.answer(gatewayReply{path: "compute/get", status: http.StatusNotFound, body: "404 page not found"})
	close(release)
	eventually(t, "a read of the VM", func() bool { return notFound.answered() > 0 })
	notFound.remove()
	anna.await(destroy.ID, "needs_attention")
	equal(t, "status", w.vm("batch-01").Status, "ENABLED")
}

func TestA204IsASuccess(t *testing.T) {
	w := newWorld(t, behindGateway)
	anna := w.as(sim.Tenant)
	for _, method := range []string{"compute/reboot", "kvmx86/create"} {
		w.gateway.answer(gatewayReply{path: method, afterEffect: true, status: http.StatusNoContent})
	}
	anna.run(userAPI+w.vmPath("web-01")+"/reboot", "{}")
	anna.run(userAPI+"/vms", newVM(""))
	equal(t, "writes", w.writes(), []string{"compute/reboot", "kvmx86/create", "compute/start"})
	equal(t, "the new VM's power", w.vm("app-01").TechStatus, "STARTED")
}

func TestA429OnAReadDoesNotLeaveAVMOff(t *testing.T) {
	w := newWorld(t, behindGateway)
	anna := w.as(sim.Tenant)
	release := w.hold("compute/stop", true)
	resize := anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`)
	eventually(t, "the stop", func() bool { return len(w.writes()) == 1 })

	throttled := w.gateway.answer(tooManyRequests("compute/get", 2, "1"))
	release()
	anna.await(resize.ID, "succeeded")
	equal(t, "reads turned away", throttled.answered(), 2)
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/resize", "compute/start"})
	equal(t, "power", w.vm("web-01").TechStatus, "STARTED")
}

func TestAGatewayDoesNotDecideWhoIsAnAdmin(t *testing.T) {
	const probe, adminVMs = "cloudbroker/user/list", "/api/v1/admin/vms"
	w := newWorld(t, behindGateway)
	olga, anna := w.as(sim.Admin), w.as(sim.Tenant)

	w.gateway.answer(gatewayReply{path: probe, times: 1, status: http.StatusNotFound, body: "404 page not found"})
	olga.get(adminVMs).expect(http.StatusBadGateway)
	throttled := w.gateway.answer(tooManyRequests(probe, 1, ""))
	olga.get(adminVMs).expect(http.StatusOK)
	equal(t, "probes turned away", throttled.answered(), 1)

	w.gateway.answer(gatewayReply{path: probe, times: 1, status: http.StatusOK, body: "{}"})
	anna.get(adminVMs).expect(http.StatusBadGateway)
	anna.get(adminVMs).expect(http.StatusForbidden)
}

func TestAStray200IsNotAnEmptyList(t *testing.T) {
	w := newWorld(t, behindGateway)
	w.gateway.answer(gatewayReply{path: "compute/list", status: http.StatusOK, body: `{"error":"x"}`})
	contains(t, "the reply", w.as(sim.Tenant).get(userAPI+"/vms").expect(http.StatusBadGateway).body, "not an API reply")
}

// quotingRequests is a controller that refuses each create, and quotes its request as it came.
func quotingRequests(s *setup) {
	s.proxy = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/create") {
				next.ServeHTTP(w, r)
				return
			}
			request, _ := io.ReadAll(r.Body) // a short one fails the test
			w.WriteHeader(http.StatusBadRequest)
			_ = json.NewEncoder(w).Encode("Bad request: " + string(request))
		})
	}
}

func TestARefusalThatQuotesTheRequestKeepsNoSecret(t *testing.T) {
	const secret = "P@ss " + secretMark + "+1"
	w := newWorld(t, quotingRequests)
	olga := w.as(sim.Admin)
	for path, input := range map[string]string{
		"/api/v1/admin/users": `{"name": "pavel", "emails": "p@example.com", "password": "` + secret + `"}`,
		"/api/v1/admin/vms":   newVM(`, "cloud_init": "#cloud-config\npassword: ` + secret + `\n"`),
	} {
		refused := olga.await(olga.submit(path, input).ID, "failed")
		contains(t, "the controller's words", refused.Error.Controller, "Bad request: ", "=[hidden]")
		lacks(t, "the job", olga.get("/api/v1/jobs/"+refused.ID).body, secretMark, "P%40ss")
	}
	files, err := filepath.Glob(w.config.SQLiteFile() + "*")
	must(t, err)
	var stored bytes.Buffer
	for _, name := range files {
		content, err := os.ReadFile(name)
		must(t, err)
		stored.Write(content)
	}
	contains(t, "the database", stored.String(), "Bad request: ")
	lacks(t, "the database", stored.String(), secretMark, "P%40ss")
}
