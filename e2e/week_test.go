package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func tick(b *harness.Tab, name string) {
	b.T.Helper()
	b.ClickOn(fmt.Sprintf(`row(%q)?.querySelector("[type=checkbox]")`, name))
}

// pressKeys is for keys whose default the page prevents. chromedp would send their character all the same.
func pressKeys(b *harness.Tab, keys ...string) {
	b.T.Helper()
	for _, key := range keys {
		b.Until(fmt.Sprintf(
			`[document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: %q, bubbles: true}))]`, key))
	}
}

func TestBrowserFindsAVMFromItsAddress(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Admin)
	b.Visit("/admin")
	w.Hold("lb/list", false) // a slow kind holds up no other
	b.Search(" 10.10.0.5")
	vm := w.VM("db-01")
	b.Until(`document.querySelector("#palette [data-exact] a")?.innerText.includes("northwind-retail")`)
	pressKeys(b, "Enter")
	b.Until(`document.querySelector("h1").innerText === "db-01"`)
	expect.Contains(t, "its facts", harness.WaitFor[string](b, `document.querySelector(".lead").innerText`),
		"northwind-retail", vm.Stack.Name)

	b.Search("resiz")
	pressKeys(b, "ArrowDown", "Enter")
	b.Until(`field("vCPUs")?.value === "8"`)
	b.Do(chromedp.KeyEvent(kb.Escape))
	b.Until(`!document.querySelector("dialog[open]")`)
	b.Search("recyc")
	pressKeys(b, "ArrowDown", "Enter")
	b.See("old-web")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestBrowserLaunchesThreeServersAndRetriesTheOneThatFailed(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms/new")
	b.Fill("Name", "app-01")
	b.Pick("Resource group", "production")
	b.Fill("How many", "3")
	b.Pick("Image", "Debian 12")
	b.See("From app-01 to app-03")
	release := w.Hold("compute/start", false)
	w.Sim.Inject(harness.Refusal("kvmx86/create"))
	b.Create("Create VM")
	address := harness.WaitFor[string](b, `location.pathname.startsWith("/jobs/") && location.pathname`)
	b.Do(chromedp.Navigate("about:blank"))
	release()
	w.As(sim.Tenant).Await(strings.TrimPrefix(address, "/jobs/"), "failed")

	b.Visit(address)
	b.ClickOn(`shown("main button").find((e) => e.innerText.startsWith("Retry"))`)
	b.See("not today", "Those that are ticked run now")
	b.Click("Retry")
	b.Until(`document.querySelector("h1 + .badge").innerText === "Succeeded"`)
	expect.Equal(t, "power", w.PowerOf("app-01", "app-02", "app-03"), []string{"STARTED", "STARTED", "STARTED"})
	expect.Equal(t, "creates", len(w.Sim.Calls("kvmx86/create")), 3)
	b.Visit("/user/vms?q=app-0")
	b.Until(`["app-01", "app-02", "app-03"].every((name) => row(name)?.innerText.includes("10.10.0."))`)
}

func TestBrowserSchedulesAPatchNight(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms?q=web&tag=env%3Dproduction")
	b.ClickOn(`document.querySelector("#tick-page")`)
	b.Click("Reboot")
	b.Fill("How many at a time", "2")
	b.Click("Stop at the first failure")
	b.Click("Take a snapshot of each first")
	b.Fill("Label", "before-patches")
	b.Click("Run it later")
	b.Fill("Time zone", "asia/yekaterinburg")
	night := time.Now().AddDate(0, 0, 2).Format(time.DateOnly) + "T02:00"
	b.Until(fmt.Sprintf(`!document.querySelector("form[data-sending]") && (field("When").value = %q)`, night))
	b.Confirm("Schedule")
	b.See("web-01, web-02, web-03: scheduled")

	anna := w.As(sim.Tenant)
	scheduled := harness.Decode[harness.List[harness.Job]](anna.Get("/api/v1/jobs")).Items[0]
	expect.Equal(t, "its time", scheduled.RunAt, night+":00+05:00")
	page := anna.Get("/jobs/" + scheduled.ID).Text()
	expect.Contains(t, "its page", page, "3 in all, 2 at a time", "Stop at the first failure")
	expect.Contains(t, "a child's page", anna.Get("/jobs/"+anna.Children(scheduled.ID)[0].ID).Text(),
		"snapshot", "Reboot")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestBrowserExportsWasteAndRestoresADeletedVM(t *testing.T) {
	w := harness.NewWorld(t)
	w.As(sim.Tenant).Run(userAPI+w.VMPath("web-03")+"/delete", "{}")
	b := w.InBrowser(sim.Admin)
	for _, export := range []struct{ list, file, has, hasNot string }{
		{"/admin/vms?state=stopped", "vms", "batch-01", "web-01"},
		{"/admin/disks?state=unattached", "disks", "spare-data", "bootdisk"},
		{"/admin/accounts", "accounts", "northwind-retail", harness.SecretMark},
	} {
		b.Visit(export.list)
		b.Click("CSV")
		rows, err := io.ReadAll(b.Downloaded(export.file + "*.csv"))
		expect.NoError(t, err)
		expect.Contains(t, export.list, string(rows), export.has)
		expect.Lacks(t, export.list, string(rows), export.hasNot)
	}
	b.Click("Recycle bin")
	b.Until(`row("web-03").innerText.includes("anna@decs3o")`)
	b.ClickInRow("web-03", "Restore")
	b.Confirm("Restore")
	b.See("Restore · web-03: succeeded")
	b.Until(`!row("web-03")`)
	expect.Equal(t, "the VM", fmt.Sprint(w.VM("web-03").Status), "ENABLED")
}

func TestBrowserShowsChangesMadeElsewhereAndKeepsTicks(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms?q=web")
	tick(b, "web-01")
	tick(b, "web-02")
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-03").TechStatus, c.VM("web-02").Name = "STOPPED", "gone-02" })
	b.Until(`row("web-03").innerText.includes("Stopped") && !row("web-02")`)
	b.See("Ticked: 1")
	b.Click("Stop")
	b.Confirm("Stop")
	b.See("Stop · web-01: succeeded")
	expect.Equal(t, "the row that had left the list", w.PowerOf("web-01", "gone-02"), []string{"STOPPED", "STARTED"})

	b.Hide()
	expect.Equal(t, "what a hidden tab asks for at its poll", harness.WaitFor[[]int](b, `(() => {
		let asked = 0;
		window.fetch = () => asked++;
		refreshContent();
		return [asked];
	})()`), []int{0})
}

// A browser gives one host six connections, so twelve tabs work only if the hidden ones hold none.
func TestBrowserWorksWithTwelveTabs(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	for range 11 {
		b.Until("stream.readyState === 1")
		b.Hide()
		b = b.NewTab("/user/vms")
	}
	w.As(sim.Tenant).Run(userAPI+w.VMPath("web-01")+"/stop", "{}")
	b.See("Stop · web-01: succeeded")
}
