package e2e

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestBrowserFromSignInToDownloads(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway, harness.WithPace(200*time.Millisecond),
		harness.WithConfig(func(c *app.Config) {
			c.PublicURL.Path = "/cloud/console"
			longProof(c)
		}))
	// The gateway gets in the way of each part of the flow.
	gatewayReplies := []*harness.GatewayRule{
		w.Gateway.Answer(harness.TooManyRequests("user/list", 1, "")),
		w.Gateway.Answer(harness.GatewayReply{Path: "kvmx86/create", Times: 1, AfterEffect: true, Status: http.StatusOK,
			Body: "Service under maintenance"}),
		w.Gateway.Answer(harness.GatewayReply{Path: "tasks/get", Times: 2, Status: http.StatusNotFound,
			Body: "404 page not found"}),
		w.Gateway.Answer(harness.TooManyRequests("compute/stop", 1, "")),
		w.Gateway.Answer(harness.GatewayReply{Path: "compute/resize", Times: 1, AfterEffect: true,
			Status: http.StatusBadGateway, Body: harness.BadGatewayPage}),
		w.Gateway.Answer(harness.TooManyRequests("k8s/getConfig", 1, "")),
		w.Gateway.Answer(harness.TooManyRequests("grid/getDiagnosis", 1, "")),
	}
	b := w.InBrowser(sim.Tenant)

	b.Click("Virtual machines")
	b.Click("Create VM")
	b.Fill("Name", "app-01")
	b.Pick("Resource group", "production")
	b.Fill("Memory", "4gb")
	b.Pick("Image", "Debian 12")
	b.Fill("SSH public keys", harness.PublicKey+" anna")
	b.See("Start the VM", "+ 4 GB")
	release := w.Hold("compute/start", false)
	b.Create("Create VM")
	b.See("Sent")
	b.Until(`document.querySelector("#running .badge") && (window.notReloaded = true)`)
	release()
	b.See("Succeeded")
	b.Until(`window.notReloaded && !document.querySelector("#running .badge")`)
	vm := w.VM("app-01")
	expect.Equal(t, "the VM", fmt.Sprint(vm.RAM, vm.TechStatus), fmt.Sprint(4096, "STARTED"))
	expect.Contains(t, "cloud-init", vm.Userdata, harness.PublicKey)

	b.Click("Open app-01")
	b.Click("Actions")
	b.Click("Resize")
	b.Fill("vCPUs", "1")
	b.See("Shut the VM down")
	b.Confirm("Resize")
	b.See("Resize · app-01: succeeded")
	expect.Equal(t, "the resized VM", w.SizeOf("app-01")+" "+w.VM("app-01").TechStatus, "1 4096 STARTED")

	b.Click("Kubernetes clusters")
	b.Click("Create cluster")
	b.Fill("Name", "edge")
	b.Pick("Resource group", "production")
	b.Pick("Template", "Kubernetes 1.31")
	b.Create("Create cluster")
	b.See("Stage", "Preparing the network", "Succeeded")
	b.Click("Open edge")
	b.Click("Download kubeconfig")
	config, err := io.ReadAll(b.Downloaded("edge-kubeconfig.yaml"))
	expect.NoError(t, err)
	expect.Contains(t, "the kubeconfig", string(config), "kind: Config", "edge")

	b.Click("Signed in as anna@decs3o")
	b.Click("Sign out")
	b.SignIn(sim.Admin)
	b.Click("Admin")
	b.Until(`document.documentElement.dataset.mode === "admin"`)
	b.Click("Grids")
	b.ClickOn(`location.pathname.endsWith("/grids") && document.querySelector("tbody a")`)
	b.Click("Download diagnosis")
	expect.Equal(t, "has files", readArchive(t, b.Downloaded(".tar.gz")) > 0, true)
	expect.Equal(t, "writes", w.Writes(), []string{
		"kvmx86/create", "compute/start", "compute/stop", "compute/resize", "compute/start", "k8s/create"})
	for _, rule := range gatewayReplies {
		expect.Equal(t, "answers of the gateway to "+rule.Path, rule.Answered(), rule.Times)
	}
}

func TestBrowserUpdatesDoNotDisturb(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms")
	b.ClickInRow("web-01", "Actions for web-01")
	b.Click("Stop")
	b.See("This causes downtime")
	b.Click("Stop")
	b.See("Stop · web-01: succeeded")
	b.Until(`row("web-01").innerText.includes("Stopped")`)

	b.ClickOn(`document.querySelector(".filters input")`)
	b.Do(chromedp.KeyEvent("half typed"))
	b.Until(`document.querySelector(".scroll").scrollTop = 60`)
	w.As(sim.Tenant).Run(userAPI+w.VMPath("web-02")+"/pause", "{}")
	b.Until(`row("web-02").innerText.includes("Paused")`)
	expect.Equal(t, "typed text and scroll", harness.WaitFor[string](b,
		`document.activeElement.value + document.querySelector(".scroll").scrollTop`), "half typed60")

	b.Visit("/user" + w.VMPath("web-03"))
	b.Click("Actions")
	w.As(sim.Tenant).Run(userAPI+w.VMPath("web-03")+"/stop", "{}")
	b.Until(
		`document.querySelector("h1 + .badge").innerText === "Stopped" && document.querySelector("#actions:popover-open")`)
}

func TestBrowserSaysWhenUpdatesStopAndCatchesUp(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Heartbeat = 500 * time.Millisecond }))
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms")
	b.Until("beatSeconds < 1")
	w.App.Load().Drain()
	b.See("Live updates have stopped")
	w.As(sim.Tenant).Submit(userAPI+w.VMPath("web-01")+"/stop", "{}")
	w.Restart()
	b.Until(`row("web-01").innerText.includes("Stopped") && document.querySelector("#stale").hidden`)

	// A hidden tab gives its connection back.
	b.Hide()
	expect.Equal(t, "the stream's state", harness.WaitFor[int](b, "stream.readyState"), 2)
}

func TestBrowserKeepsAFormAcrossAnExpiredSession(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms/new")
	b.Fill("Name", "app-01")
	b.Pick("Resource group", "production")
	b.Fill("Cloud-init", "password: "+harness.SecretMark)
	b.Pick("Image", "Debian 12")
	b.See("Start the VM")
	w.Sim.RevokeTokens()
	b.Click("Create VM")
	b.SignIn(sim.Tenant)
	b.See("Create app-01 in production")
	expect.Equal(t, "the fields", harness.WaitFor[[]string](b,
		`["Name", "Image", "Cloud-init"].map((label) => field(label).value)`), []string{"app-01", "Debian 12", ""})
	expect.Equal(t, "writes", w.Writes(), nil)
}
