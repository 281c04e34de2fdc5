package e2e

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestBrowserFromSignInToDownloads(t *testing.T) {
	w := newWorld(t, behindGateway, pace(200*time.Millisecond), console(func(c *app.Config) {
		c.PublicURL.Path = "/cloud/console"
		longProof(c)
	}))
	// The gateway gets in the way of each part of the flow.
	gatewayReplies := []*gatewayRule{
		w.gateway.answer(tooManyRequests("user/list", 1, "")),
		w.gateway.answer(gatewayReply{path: "kvmx86/create", times: 1, afterEffect: true, status: http.StatusOK, body: "Service under maintenance"}),
		w.gateway.answer(gatewayReply{path: "tasks/get", times: 2, status: http.StatusNotFound, body: "404 page not found"}),
		w.gateway.answer(tooManyRequests("compute/stop", 1, "")),
		w.gateway.answer(gatewayReply{path: "compute/resize", times: 1, afterEffect: true, status: http.StatusBadGateway, body: badGatewayPage}),
		w.gateway.answer(tooManyRequests("k8s/getConfig", 1, "")),
		w.gateway.answer(tooManyRequests("grid/getDiagnosis", 1, "")),
	}
	b := w.inBrowser(sim.Tenant)

	b.click("Virtual machines")
	b.click("Create VM")
	b.fill("Name", "app-01")
	b.pick("Resource group", "production")
	b.fill("Memory", "4gb")
	b.pick("Image", "Debian 12")
	b.fill("SSH public keys", publicKey+" anna")
	b.see("Start the VM", "+ 4 GB")
	release := w.hold("compute/start", false)
	b.confirm("Create VM")
	b.see("Sent")
	b.until(`document.querySelector("#running .badge") && (window.notReloaded = true)`)
	release()
	b.see("Succeeded")
	b.until(`window.notReloaded && !document.querySelector("#running .badge")`)
	vm := w.vm("app-01")
	equal(t, "the VM", fmt.Sprint(vm.RAM, vm.TechStatus), fmt.Sprint(4096, "STARTED"))
	contains(t, "cloud-init", vm.Userdata, publicKey)

	b.click("Open app-01")
	b.click("Actions")
	b.click("Resize")
	b.fill("vCPUs", "1")
	b.see("Shut the VM down")
	b.confirm("Resize")
	b.see("Resize · app-01: succeeded")
	equal(t, "the resized VM", w.sizeOf("app-01")+" "+w.vm("app-01").TechStatus, "1 4096 STARTED")

	b.click("Kubernetes clusters")
	b.click("Create cluster")
	b.fill("Name", "edge")
	b.pick("Resource group", "production")
	b.pick("Template", "Kubernetes 1.31")
	b.confirm("Create cluster")
	b.see("Stage", "Preparing the network", "Succeeded")
	b.click("Open edge")
	b.click("Download kubeconfig")
	config, err := io.ReadAll(b.downloaded("edge-kubeconfig.yaml"))
	must(t, err)
	contains(t, "the kubeconfig", string(config), "kind: Config", "edge")

	b.click("Signed in as anna@decs3o")
	b.click("Sign out")
	b.signIn(sim.Admin)
	b.click("Admin")
	b.until(`document.documentElement.dataset.mode === "admin"`)
	b.click("Grids")
	b.clickOn(`location.pathname.endsWith("/grids") && document.querySelector("tbody a")`)
	b.click("Download diagnosis")
	equal(t, "has files", readArchive(t, b.downloaded(".tar.gz")) > 0, true)
	equal(t, "writes", w.writes(), []string{
		"kvmx86/create", "compute/start", "compute/stop", "compute/resize", "compute/start", "k8s/create"})
	for _, rule := range gatewayReplies {
		equal(t, "answers of the gateway to "+rule.path, rule.answered(), rule.times)
	}
}

func TestBrowserUpdatesDoNotDisturb(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	b.visit("/user/vms")
	b.clickInRow("web-01", "Actions for web-01")
	b.click("Stop")
	b.see("This causes downtime")
	b.click("Stop")
	b.see("Stop · web-01: succeeded")
	b.until(`row("web-01").innerText.includes("Stopped")`)

	b.clickOn(`document.querySelector(".filters input")`)
	b.do(chromedp.KeyEvent("half typed"))
	b.until(`document.querySelector(".scroll").scrollTop = 60`)
	w.as(sim.Tenant).run(userAPI+w.vmPath("web-02")+"/pause", "{}")
	b.until(`row("web-02").innerText.includes("Paused")`)
	equal(t, "typed text and scroll", waitFor[string](b, `document.activeElement.value + document.querySelector(".scroll").scrollTop`), "half typed60")

	b.visit("/user" + w.vmPath("web-03"))
	b.click("Actions")
	w.as(sim.Tenant).run(userAPI+w.vmPath("web-03")+"/stop", "{}")
	b.until(`document.querySelector("h1 + .badge").innerText === "Stopped" && document.querySelector("#actions:popover-open")`)
}

func TestBrowserSaysWhenUpdatesStopAndCatchesUp(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.Heartbeat = 500 * time.Millisecond }))
	b := w.inBrowser(sim.Tenant)
	b.visit("/user/vms")
	b.until("beatSeconds < 1")
	w.app.Load().Drain()
	b.see("Live updates have stopped")
	w.as(sim.Tenant).submit(userAPI+w.vmPath("web-01")+"/stop", "{}")
	w.restart()
	b.until(`row("web-01").innerText.includes("Stopped") && document.querySelector("#stale").hidden`)

	// A hidden tab gives its connection back.
	b.hide()
	equal(t, "the stream's state", waitFor[int](b, "stream.readyState"), 2)
}

func TestBrowserKeepsAFormAcrossAnExpiredSession(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	b.visit("/user/vms/new")
	b.fill("Name", "app-01")
	b.pick("Resource group", "production")
	b.fill("Cloud-init", "password: "+secretMark)
	b.pick("Image", "Debian 12")
	b.see("Start the VM")
	w.sim.RevokeTokens()
	b.click("Continue")
	b.signIn(sim.Tenant)
	b.see("Create app-01 in production")
	equal(t, "the fields", waitFor[[]string](b, `["Name", "Image", "Cloud-init"].map((label) => field(label).value)`), []string{"app-01", "Debian 12", ""})
	equal(t, "writes", w.writes(), nil)
}
