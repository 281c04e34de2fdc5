package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestBrowserASecondClickDoesNotConfirm(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	b.visit("/user" + w.vmPath("web-01"))
	for name, again := range map[string]string{
		"click": `document.elementFromPoint(...window.clickedAt).click()`,
		"Enter": `document.querySelector("#form").requestSubmit(document.querySelector("#form footer .primary"))`,
	} {
		b.click("Actions")
		b.click("Delete")
		// The second press comes from within the page, the moment that the confirmation shows, so that no load can delay it.
		b.until(`control("Continue") && !(window.pressedAgain = false) && ((box) => (window.clickedAt = [box.x + 20, box.y + 10]))(control("Continue").getBoundingClientRect())`)
		b.until(fmt.Sprintf(`document.addEventListener("morphed", () => { %s; window.pressedAgain = true }, {once: true}) ?? true`, again))
		b.click("Continue")
		b.until(`window.pressedAgain && document.querySelector("#form:not([data-sending]) [name=_plan]")`)
		equal(t, "jobs after a second "+name, decode[listOf[job]](w.as(sim.Tenant).get("/api/v1/jobs")).Total, 0)
		b.click("Close")
	}
	b.click("Actions")
	b.click("Delete")
	b.confirm("Delete")
	b.see("Delete · web-01: succeeded")
}

func TestBrowserAnOpenFormFollowsTheResource(t *testing.T) {
	w := newWorld(t)
	b, elsewhere := w.inBrowser(sim.Tenant), w.as(sim.Admin)
	b.visit("/user" + w.vmPath("web-02") + "/edit")
	b.click("Hardware and auto-start")
	for range 2 { // which leaves it as it was, but no longer tied to its markup
		b.clickOn(`document.querySelector("[name=auto_start][type=checkbox]")`)
	}
	b.fill("Memory", "6 GB")
	b.fill("Memory", "4 GB")
	b.until(`!document.querySelector("form[data-sending]")`)
	elsewhere.run(adminAPI+w.vmPath("web-02")+"/edit", `{"ram": "16 GB", "auto_start": true}`)

	b.typeInto("vCPUs", "4")
	b.do(chromedp.KeyEvent("\t")) // on to Memory, so that it has the focus when the form is drawn again
	b.until(`field("Memory").value === "16 GB" && document.querySelector("[name=auto_start][type=checkbox]").checked`)
	b.click("Edit")
	b.see("Succeeded")
	equal(t, "the VM", fmt.Sprint(w.sizeOf("web-02"), " ", w.vm("web-02").AutoStart), "4 16384 true")
}

func TestBrowserAnErrorPageRecoversByItself(t *testing.T) {
	w := newWorld(t, behindGateway, console(func(c *app.Config) { c.Auth.Trust = time.Nanosecond }))
	b := w.inBrowser(sim.Tenant)
	outage := w.gateway.down()
	b.visit("/user/vms")
	b.see("The controller is not answering", "Recycle bin")
	outage.remove()
	b.see("web-01")
}
