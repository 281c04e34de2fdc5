package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestBrowserASecondClickDoesNotConfirm(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user" + w.VMPath("web-01"))
	for name, again := range map[string]string{
		"click": `document.elementFromPoint(...window.clickedAt).click()`,
		"Enter": `document.querySelector("#form").requestSubmit(document.querySelector("#form footer .primary"))`,
	} {
		b.Click("Actions")
		b.Click("Delete")
		// The second press comes from within the page, the moment that the
		// confirmation shows, so that no load can delay it.
		b.Until(
			`control("Continue") && !(window.pressedAgain = false) && ((box) => (window.clickedAt = [box.x + 20, box.y + 10]))(control("Continue").getBoundingClientRect())`)
		b.Until(
			fmt.Sprintf(
				`document.addEventListener("morphed", () => { %s; window.pressedAgain = true }, {once: true}) ?? true`,
				again))
		b.Click("Continue")
		b.Until(`window.pressedAgain && document.querySelector("#form:not([data-sending]) [name=_plan]")`)
		expect.Equal(t, "jobs after a second "+name,
			harness.Decode[harness.List[harness.Job]](w.As(sim.Tenant).Get("/api/v1/jobs")).Total, 0)
		b.Click("Close")
	}
	b.Click("Actions")
	b.Click("Delete")
	b.Confirm("Delete")
	b.See("Delete · web-01: succeeded")
}

func TestBrowserAnOpenFormFollowsTheResource(t *testing.T) {
	w := harness.NewWorld(t)
	b, elsewhere := w.InBrowser(sim.Tenant), w.As(sim.Admin)
	b.Visit("/user" + w.VMPath("web-02") + "/edit")
	b.Click("Hardware and auto-start")
	for range 2 { // which leaves it as it was, but no longer tied to its markup
		b.ClickOn(`document.querySelector("[name=auto_start][type=checkbox]")`)
	}
	b.Fill("Memory", "6 GB")
	b.Fill("Memory", "4 GB")
	b.Until(`!document.querySelector("form[data-sending]")`)
	elsewhere.Run(adminAPI+w.VMPath("web-02")+"/edit", `{"ram": "16 GB", "auto_start": true}`)

	b.TypeInto("vCPUs", "4")
	b.Do(chromedp.KeyEvent("\t")) // on to Memory, so that it has the focus when the form is drawn again
	b.Until(`field("Memory").value === "16 GB" && document.querySelector("[name=auto_start][type=checkbox]").checked`)
	b.Click("Edit")
	b.See("Succeeded")
	expect.Equal(t, "the VM", fmt.Sprint(w.SizeOf("web-02"), " ", w.VM("web-02").AutoStart), "4 16384 true")
}

func TestBrowserAnErrorPageRecoversByItself(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway,
		harness.WithConfig(func(c *app.Config) { c.Auth.Trust = time.Nanosecond }))
	b := w.InBrowser(sim.Tenant)
	outage := w.Gateway.Down()
	b.Visit("/user/vms")
	b.See("The controller is not answering", "Recycle bin")
	outage.Remove()
	b.See("web-01")
}
