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

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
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
			w := harness.NewWorld(t, harness.BehindGateway)
			anna := w.As(sim.Tenant)
			for _, method := range []string{"compute/reboot", "compute/snapshotRollback", "kvmx86/create"} {
				w.Gateway.Answer(harness.GatewayReply{Path: method, Status: http.StatusOK, Body: body})
			}
			for _, submitted := range []harness.Job{
				anna.Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}"),
				anna.Submit(userAPI+w.VMPath("db-01")+"/rollback", `{"label": "weekly", "confirm": "db-01"}`),
				anna.Submit(userAPI+"/vms", newVM("")),
			} {
				anna.Await(submitted.ID, "needs_attention")
			}
			expect.Equal(t, "writes", w.Writes(), []string{"compute/stop"}) // the one before the rollback
		})
	}
}

func TestAGateways404DoesNotProveADestroy(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	anna := w.As(sim.Tenant)
	release := make(chan struct{})
	w.Sim.Inject(sim.Fault{Path: "compute/delete", Hold: release, Status: http.StatusBadGateway,
		Body: harness.BadGatewayPage})
	destroy := anna.Submit(userAPI+w.VMPath("batch-01")+"/delete", `{"permanently": true, "confirm": "batch-01"}`)
	anna.AwaitStep(destroy.ID, 0, "sent")

	notFound := w.Gateway.Answer(harness.GatewayReply{Path: "compute/get", Status: http.StatusNotFound,
		Body: "404 page not found"})
	close(release)
	expect.Eventually(t, "a read of the VM", func() bool { return notFound.Answered() > 0 })
	notFound.Remove()
	anna.Await(destroy.ID, "needs_attention")
	expect.Equal(t, "status", w.VM("batch-01").Status, "ENABLED")
}

func TestA204IsASuccess(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	anna := w.As(sim.Tenant)
	for _, method := range []string{"compute/reboot", "kvmx86/create"} {
		w.Gateway.Answer(harness.GatewayReply{Path: method, AfterEffect: true, Status: http.StatusNoContent})
	}
	anna.Run(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	anna.Run(userAPI+"/vms", newVM(""))
	expect.Equal(t, "writes", w.Writes(), []string{"compute/reboot", "kvmx86/create", "compute/start"})
	expect.Equal(t, "the new VM's power", w.VM("app-01").TechStatus, "STARTED")
}

func TestA429OnAReadDoesNotLeaveAVMOff(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	anna := w.As(sim.Tenant)
	release := w.Hold("compute/stop", true)
	resize := anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`)
	expect.Eventually(t, "the stop", func() bool { return len(w.Writes()) == 1 })

	throttled := w.Gateway.Answer(harness.TooManyRequests("compute/get", 2, "1"))
	release()
	anna.Await(resize.ID, "succeeded")
	expect.Equal(t, "reads turned away", throttled.Answered(), 2)
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/resize", "compute/start"})
	expect.Equal(t, "power", w.VM("web-01").TechStatus, "STARTED")
}

func TestAGatewayDoesNotDecideWhoIsAnAdmin(t *testing.T) {
	const probe, adminVMs = "cloudbroker/user/list", "/api/v1/admin/vms"
	w := harness.NewWorld(t, harness.BehindGateway)
	olga, anna := w.As(sim.Admin), w.As(sim.Tenant)

	w.Gateway.Answer(harness.GatewayReply{Path: probe, Times: 1, Status: http.StatusNotFound,
		Body: "404 page not found"})
	olga.Get(adminVMs).Expect(http.StatusBadGateway)
	throttled := w.Gateway.Answer(harness.TooManyRequests(probe, 1, ""))
	olga.Get(adminVMs).Expect(http.StatusOK)
	expect.Equal(t, "probes turned away", throttled.Answered(), 1)

	w.Gateway.Answer(harness.GatewayReply{Path: probe, Times: 1, Status: http.StatusOK, Body: "{}"})
	anna.Get(adminVMs).Expect(http.StatusBadGateway)
	anna.Get(adminVMs).Expect(http.StatusForbidden)
}

func TestAStray200IsNotAnEmptyList(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	w.Gateway.Answer(harness.GatewayReply{Path: "compute/list", Status: http.StatusOK, Body: `{"error":"x"}`})
	expect.Contains(t, "the reply", w.As(sim.Tenant).Get(userAPI+"/vms").Expect(http.StatusBadGateway).Body,
		"not an API reply")
}

// quotingRequests is a controller that refuses each create, and quotes its request as it came.
func quotingRequests(s *harness.Setup) {
	s.Proxy = func(next http.Handler) http.Handler {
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
	const secret = "P@ss " + harness.SecretMark + "+1"
	w := harness.NewWorld(t, quotingRequests)
	olga := w.As(sim.Admin)
	for path, input := range map[string]string{
		"/api/v1/admin/users": `{"name": "pavel", "emails": "p@example.com", "password": "` + secret + `"}`,
		"/api/v1/admin/vms":   newVM(`, "cloud_init": "#cloud-config\npassword: ` + secret + `\n"`),
	} {
		refused := olga.Await(olga.Submit(path, input).ID, "failed")
		expect.Contains(t, "the controller's words", refused.Error.Controller, "Bad request: ", "=[hidden]")
		expect.Lacks(t, "the job", olga.Get("/api/v1/jobs/"+refused.ID).Body, harness.SecretMark, "P%40ss")
	}
	files, err := filepath.Glob(w.Config.SQLiteFile() + "*")
	expect.NoError(t, err)
	var stored bytes.Buffer
	for _, name := range files {
		content, err := os.ReadFile(name)
		expect.NoError(t, err)
		stored.Write(content)
	}
	expect.Contains(t, "the database", stored.String(), "Bad request: ")
	expect.Lacks(t, "the database", stored.String(), harness.SecretMark, "P%40ss")
}
