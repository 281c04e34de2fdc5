package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

// audit runs axe-core on the page in both themes, and checks that it fits its window.
func audit(b *harness.Tab, axe, what string) {
	b.T.Helper()
	b.Until(`!document.querySelector("form[data-sending]")`) // a summary is dimmed until its refresh replaces it
	_, err := chromedp.Run(b.Ctx, chromedp.Evaluate[bool](axe+`; (async () => {
		const findings = document.documentElement.scrollWidth > innerWidth ? ["wider than the window"] : [];
		for (const [theme, runOnly] of [["light"], ["dark", "color-contrast"]]) {
			document.documentElement.dataset.theme = theme;
			const {violations} = await axe.run({runOnly, resultTypes: ["violations"], preload: false});
			for (const v of violations.filter((v) => v.impact === "serious" || v.impact === "critical")) {
				findings.push(theme + " " + v.id + ": " + v.nodes[0].html.slice(0, 200));
			}
		}
		window.findings = findings;
	})(), true`))
	expect.NoError(b.T, err)
	expect.Equal(b.T, "findings on "+what,
		harness.WaitFor[[]string](b, "((f) => (delete window.findings, f))(window.findings)"), nil)
}

func axeScript(t *testing.T) string {
	script, err := os.ReadFile(os.Getenv("CONSOLE_TEST_AXE"))
	if err != nil {
		harness.SkipFor(t, "axe-core (axe.min.js, named by CONSOLE_TEST_AXE)")
	}
	return string(script)
}

// everyKindOfPage lists one page of each layout, for an admin.
func everyKindOfPage(w *harness.World) []string {
	olga := w.As(sim.Admin)
	done := olga.Run(adminAPI+"/vms/bulk/stop", `{"match": "q=web-0"}`)
	saveText(olga, "ssh_key", "", harness.PublicKey+" olga@laptop")
	group := fmt.Sprintf("/admin/resource-groups/%d", w.VM("web-01").Group.ID)
	pages := []string{"/user", "/admin", "/user/vms", "/user/vms/new", "/user/clusters/new", group + "?tab=topology",
		"/jobs", "/jobs/" + done.ID, "/admin/recycle-bin", "/admin/audit", "/admin/search?q=web",
		"/notifications", "/settings/notifications", "/settings/standing-access", "/user/schedules", "/admin/changes",
		"/admin/prices", group + "/copy", savedPage, savedPage + "?add=cloud_init",
		"/user/schedules/new?kind=vms&action=stop&match=&time=19"}
	for _, kind := range catalog.Kinds.In(decort.Admin) {
		slug := kind.About().Slug
		if items := harness.Decode[harness.List[harness.Item]](olga.Get(adminAPI + "/" + slug + "?size=1")).Items; len(
			items) > 0 {
			pages = append(pages, "/admin/"+slug+"/"+items[0].Key())
		}
	}
	return pages
}

func TestBrowserPagesAreAccessible(t *testing.T) {
	axe, w := axeScript(t), harness.NewWorld(t)
	pages, vm := everyKindOfPage(w), "/admin"+w.VMPath("web-01")
	b := harness.OpenBrowser(t, w.URL)
	b.Visit("/login")
	audit(b, axe, "/login")
	b.SignIn(sim.Admin)
	b.See("Overview")
	for i, page := range pages {
		b.Do(chromedp.EmulateViewport([]int64{1360, 390}[i%2], 900))
		b.Visit(page)
		audit(b, axe, page)
	}
	b.Do(chromedp.EmulateViewport(1360, 900))
	b.Visit(vm)
	b.Search("web")
	b.Until(`document.querySelector("#palette-options a")`)
	audit(b, axe, "the search box")
	b.Search("nosuch")
	b.See("Nothing matches.")
	audit(b, axe, "the search box with no hit")
	b.Visit(vm)
	b.Click("Actions")
	audit(b, axe, "a menu")
	b.Click("Resize")
	b.Fill("Memory", "8 GB")
	b.See("What will happen")
	audit(b, axe, "a form in its panel")
}

func TestBrowserShowsTheDemosHistory(t *testing.T) {
	t.Parallel()
	axe, demo := axeScript(t), harness.StartProcess(t, nil, "demo")
	anna := harness.Stranger(t, demo.URL)
	anna.ThroughSSO("decs3o", sim.Tenant)
	expect.Eventually(t, "the demo's past", func() bool {
		return len(report(anna, userAPI+"/bills").Items) > 0 && strings.Contains(anna.Get(schedules).Body, "succeeded")
	})
	b := harness.OpenBrowser(t, demo.URL)
	b.Visit("/login")
	b.SignIn(sim.Tenant)
	b.See("Use over time", "is simulated", "Limit: 256", "web-01: vCPUs 1 → 2")
	audit(b, axe, "the overview with its charts")
	b.Until(`(document.querySelector(".chart g[tabindex='0']").focus(), true)`)
	b.Do(chromedp.KeyEvent(kb.ArrowLeft))
	b.Until(`document.activeElement.matches("g[tabindex='-1']") &&
		getComputedStyle(document.activeElement.querySelector("text")).display === "block"`)
	b.Visit("/user/vms/101?tab=reach")
	b.See("No packet is sent", "web-01: vCPUs 1 → 2")
}
