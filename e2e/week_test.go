package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"decort-console/internal/sim"
)

func (b *tab) tick(name string) {
	b.t.Helper()
	b.clickOn(fmt.Sprintf(`row(%q)?.querySelector("[type=checkbox]")`, name))
}

func (b *tab) search(text string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(kb.ModifierCtrl)), chromedp.KeyEvent(text))
}

// pressKeys is for keys whose default the page prevents. chromedp would send their character all the same.
func (b *tab) pressKeys(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.until(fmt.Sprintf(`[document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: %q, bubbles: true}))]`, key))
	}
}

// hide does what a browser with a window does when another tab comes to the front.
func (b *tab) hide() {
	b.t.Helper()
	b.until(`Object.defineProperty(document, "hidden", {value: true}).dispatchEvent(new Event("visibilitychange"))`)
}

func TestBrowserFindsAVMFromItsAddress(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Admin)
	b.visit("/admin")
	w.hold("lb/list", false) // a slow kind holds up no other
	b.search(" 10.10.0.5")
	vm := w.vm("db-01")
	b.until(`document.querySelector("#palette [data-exact] a")?.innerText.includes("northwind-retail")`)
	b.pressKeys("Enter")
	b.until(`document.querySelector("h1").innerText === "db-01"`)
	contains(t, "its facts", waitFor[string](b, `document.querySelector(".lead").innerText`), "northwind-retail", vm.Stack.Name)

	b.search("resiz")
	b.pressKeys("ArrowDown", "Enter")
	b.until(`field("vCPUs")?.value === "8"`)
	b.do(chromedp.KeyEvent(kb.Escape))
	b.until(`!document.querySelector("dialog[open]")`)
	b.search("recyc")
	b.pressKeys("ArrowDown", "Enter")
	b.see("old-web")
	equal(t, "writes", w.writes(), nil)
}

func TestBrowserLaunchesThreeServersAndRetriesTheOneThatFailed(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	b.visit("/user/vms/new")
	b.fill("Name", "app-01")
	b.pick("Resource group", "production")
	b.fill("How many", "3")
	b.pick("Image", "Debian 12")
	b.see("From app-01 to app-03")
	release := w.hold("compute/start", false)
	w.sim.Inject(refusal("kvmx86/create"))
	b.confirm("Create VM")
	address := waitFor[string](b, `location.pathname.startsWith("/jobs/") && location.pathname`)
	b.do(chromedp.Navigate("about:blank"))
	release()
	w.as(sim.Tenant).await(strings.TrimPrefix(address, "/jobs/"), "failed")

	b.visit(address)
	b.clickOn(`shown("main button").find((e) => e.innerText.startsWith("Retry"))`)
	b.see("not today", "Those that are ticked run now")
	b.click("Retry")
	b.until(`document.querySelector("h1 + .badge").innerText === "Succeeded"`)
	equal(t, "power", w.powerOf("app-01", "app-02", "app-03"), []string{"STARTED", "STARTED", "STARTED"})
	equal(t, "creates", len(w.sim.Calls("kvmx86/create")), 3)
	b.visit("/user/vms?q=app-0")
	b.until(`["app-01", "app-02", "app-03"].every((name) => row(name)?.innerText.includes("10.10.0."))`)
}

func TestBrowserSchedulesAPatchNight(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	b.visit("/user/vms?q=web&tag=env%3Dproduction")
	b.clickOn(`document.querySelector("#tick-page")`)
	b.click("Reboot")
	b.fill("How many at a time", "2")
	b.click("Stop at the first failure")
	b.click("Take a snapshot of each first")
	b.fill("Label", "before-patches")
	b.click("Run it later")
	b.fill("Time zone", "asia/yekaterinburg")
	night := time.Now().AddDate(0, 0, 2).Format(time.DateOnly) + "T02:00"
	b.until(fmt.Sprintf(`!document.querySelector("form[data-sending]") && (field("When").value = %q)`, night))
	b.confirm("Schedule")
	b.see("web-01, web-02, web-03: scheduled")

	anna := w.as(sim.Tenant)
	scheduled := decode[listOf[job]](anna.get("/api/v1/jobs")).Items[0]
	equal(t, "its time", scheduled.RunAt, night+":00+05:00")
	page := anna.get("/jobs/" + scheduled.ID).text()
	contains(t, "its page", page, "3 in all, 2 at a time", "Stop at the first failure")
	contains(t, "a child's page", anna.get("/jobs/"+anna.children(scheduled.ID)[0].ID).text(), "snapshot", "Reboot")
	equal(t, "writes", w.writes(), nil)
}

func TestBrowserExportsWasteAndRestoresADeletedVM(t *testing.T) {
	w := newWorld(t)
	w.as(sim.Tenant).run(userAPI+w.vmPath("web-03")+"/delete", "{}")
	b := w.inBrowser(sim.Admin)
	for _, export := range []struct{ list, file, has, hasNot string }{
		{"/admin/vms?state=stopped", "vms", "batch-01", "web-01"},
		{"/admin/disks?state=unattached", "disks", "spare-data", "bootdisk"},
		{"/admin/accounts", "accounts", "northwind-retail", secretMark},
	} {
		b.visit(export.list)
		b.click("CSV")
		rows, err := io.ReadAll(b.downloaded(export.file + "*.csv"))
		must(t, err)
		contains(t, export.list, string(rows), export.has)
		lacks(t, export.list, string(rows), export.hasNot)
	}
	b.click("Recycle bin")
	b.until(`row("web-03").innerText.includes("anna@decs3o")`)
	b.clickInRow("web-03", "Restore")
	b.click("Restore")
	b.see("Restore · web-03: succeeded")
	b.until(`!row("web-03")`)
	equal(t, "the VM", fmt.Sprint(w.vm("web-03").Status), "ENABLED")
}

func TestBrowserShowsChangesMadeElsewhereAndKeepsTicks(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	b.visit("/user/vms?q=web")
	b.tick("web-01")
	b.tick("web-02")
	w.sim.With(func(c *sim.Cloud) { c.VM("web-03").TechStatus, c.VM("web-02").Name = "STOPPED", "gone-02" })
	b.until(`row("web-03").innerText.includes("Stopped") && !row("web-02")`)
	b.see("Ticked: 1")
	b.click("Stop")
	b.confirm("Stop")
	b.see("Stop · web-01: succeeded")
	equal(t, "the row that had left the list", w.powerOf("web-01", "gone-02"), []string{"STOPPED", "STARTED"})

	b.hide()
	equal(t, "what a hidden tab asks for at its poll", waitFor[[]int](b, `(() => {
		let asked = 0;
		window.fetch = () => asked++;
		refreshContent();
		return [asked];
	})()`), []int{0})
}

// A browser gives one host six connections, so twelve tabs work only if the hidden ones hold none.
func TestBrowserWorksWithTwelveTabs(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	for range 11 {
		b.until("stream.readyState === 1")
		b.hide()
		next := *b
		next.ctx, _ = chromedp.NewContext(b.ctx)
		must(t, chromedp.Do(next.ctx))
		next.visit("/user/vms")
		b = &next
	}
	w.as(sim.Tenant).run(userAPI+w.vmPath("web-01")+"/stop", "{}")
	b.see("Stop · web-01: succeeded")
}
