package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

// audit runs axe-core on the page in both themes, and checks that it fits its window.
func (b *tab) audit(axe, what string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](axe+`; (async () => {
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
	must(b.t, err)
	equal(b.t, "findings on "+what, waitFor[[]string](b, "((f) => (delete window.findings, f))(window.findings)"), nil)
}

func TestBrowserPagesAreAccessible(t *testing.T) {
	script, err := os.ReadFile(os.Getenv("CONSOLE_TEST_AXE"))
	if err != nil {
		skipFor(t, "axe-core (axe.min.js, named by CONSOLE_TEST_AXE)")
	}
	axe, w := string(script), newWorld(t)
	olga := w.as(sim.Admin)
	done := olga.run(adminAPI+"/vms/bulk/stop", `{"match": "q=web-0"}`)
	vm, group := "/admin"+w.vmPath("web-01"), fmt.Sprintf("/admin/resource-groups/%d", w.vm("web-01").Group.ID)
	pages := []string{"/user", "/admin", "/user/vms", "/user/vms/new", "/user/clusters/new", group + "?tab=topology",
		"/jobs", "/jobs/" + done.ID, "/admin/recycle-bin", "/admin/audit", "/admin/search?q=web"}
	for _, kind := range catalog.Kinds.In(decort.Admin) {
		slug := kind.About().Slug
		if items := decode[listOf[item]](olga.get(adminAPI + "/" + slug + "?size=1")).Items; len(items) > 0 {
			pages = append(pages, "/admin/"+slug+"/"+items[0].key())
		}
	}

	b := openBrowser(t, w.url)
	b.visit("/login")
	b.audit(axe, "/login")
	b.signIn(sim.Admin)
	b.see("Overview")
	for i, page := range pages {
		b.do(chromedp.EmulateViewport([]int64{1360, 390}[i%2], 900))
		b.visit(page)
		b.audit(axe, page)
	}
	b.do(chromedp.EmulateViewport(1360, 900))
	b.visit(vm)
	b.search("web")
	b.until(`document.querySelector("#palette a")`)
	b.audit(axe, "the search box")
	b.visit(vm)
	b.click("Actions")
	b.audit(axe, "a menu")
	b.click("Resize")
	b.fill("Memory", "8 GB")
	b.see("What will happen")
	b.audit(axe, "a form in its panel")
}
