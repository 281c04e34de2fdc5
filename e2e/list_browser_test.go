package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func goBack(b *harness.Tab) { b.T.Helper(); b.Until(`history.back() ?? true`) }

func seeTicked(b *harness.Tab, count string) {
	b.T.Helper()
	b.Until(fmt.Sprintf(`document.querySelector("#tick-count").innerText.replace(/\s+/g, " ").trim() === %q`,
		"Ticked: "+count))
}

func TestBrowserTicksOutliveBackAndPaging(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms?q=web&size=2")
	tick(b, "web-01")
	b.Click("Stop")
	b.Until(`location.pathname.endsWith("/bulk/stop")`)
	goBack(b)
	b.Until(`!document.querySelector("dialog[open]") && location.search === "?q=web&size=2"`)
	b.Click("web-02")
	b.Until(`document.querySelector("h1").innerText === "web-02"`)
	goBack(b)
	seeTicked(b, "1")

	b.Click("Next")
	seeTicked(b, "1 (on other pages: 1)")
	b.Click("All 3 that match")
	seeTicked(b, "3 (on other pages: 2)")
	b.Click("Previous")
	seeTicked(b, "3 (on other pages: 1)")
	b.Click("All 3 that match")
	seeTicked(b, "1")
	b.Click("Next")
	tick(b, "web-03")
	seeTicked(b, "2 (on other pages: 1)")
	b.Click("Stop")
	b.Confirm("Stop")
	b.See("web-01, web-03: succeeded")
	expect.Equal(t, "power", w.PowerOf("web-01", "web-02", "web-03"), []string{"STOPPED", "STARTED", "STOPPED"})

	goBack(b) // a panel that was closed has left no step behind
	b.Until(`row("web-01") && !shown("#bulk, [form=bulk]:checked").length`)
	tick(b, "web-02")
	b.Visit("/user/vms?q=web-0&size=2")
	b.Until(`row("web-02") && !shown("#bulk, [form=bulk]:checked").length`)
}

// A VM, a disk and a resource group get one name, and their kinds answer in the reverse of the sidebar's order.
func TestBrowserSearchHasOneOrderAndOpensOneThing(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Name, c.Disk("spare-data").Name = "staging", "staging" })
	b := w.InBrowser(sim.Tenant)
	groups := func(labels string) {
		t.Helper()
		b.Until(fmt.Sprintf(`shown("#palette [data-exact]").map((e) => e.ariaLabel).join() === %q`, labels))
	}
	holdAll := func(method string) (release func()) { // each letter may begin a search
		gate := make(chan struct{})
		w.Sim.Inject(sim.Fault{Path: method, Hold: gate})
		release = sync.OnceFunc(func() { close(gate) })
		t.Cleanup(release)
		return release
	}
	releaseVMs, releaseDisks := holdAll("compute/list"), holdAll("disks/list")
	b.Search("staging")
	groups("Resource groups")
	releaseDisks()
	groups("Disks,Resource groups")
	b.Until(`!document.querySelector("[data-opens]")`)
	releaseVMs()
	groups("Virtual machines,Disks,Resource groups")
	pressKeys(b, "Enter")
	b.Until(fmt.Sprintf(`location.pathname === %q`, "/user"+w.VMPath("staging")))

	for text, path := range map[string]string{"disks": "/user/disks", `"Recycle bin"`: "/user/recycle-bin",
		"bills": "/user/bills", "notifications": "/notifications", "standing access": "/settings/standing-access"} {
		b.Search(text)
		pressKeys(b, "Enter")
		b.Until(fmt.Sprintf(`location.pathname === %q && document.readyState === "complete"`, path))
	}

	// Enter that comes before the answers sends the form.
	anna := w.SignedIn(sim.Tenant)
	enter := func(text string) string {
		box := anna.Get("/user/vms").Values("#palette")
		box.Set("q", text)
		return anna.Get("/user/search?" + box.Encode()).Expect(http.StatusOK).At.Path
	}
	expect.Equal(t, "what it opens", enter("staging"), "/user"+w.VMPath("staging"))
	expect.Equal(t, "with no exact hit", enter("stagin"), "/user/search")
	w.Sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusInternalServerError})
	expect.Equal(t, "if a kind before the hit failed", enter("production"), "/user/search")
}
