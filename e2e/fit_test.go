package e2e

import (
	_ "embed"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

//go:embed testdata/misfits.js
var misfitsScript string

func TestBrowserEveryPageFitsAPhoneInRussian(t *testing.T) {
	w := harness.NewWorld(t)
	pages := append(everyKindOfPage(w), "/admin/vms", "/admin/disks", "/admin/accounts", "/admin/nodes")
	b := w.InBrowser(sim.Admin)
	b.Until(`(document.cookie = "console_lang=ru; path=/")`)
	b.Do(chromedp.EmulateViewport(390, 800))
	for _, page := range pages {
		b.Visit(page)
		b.Until(`document.documentElement.lang === "ru"`)
		if misfits := harness.WaitFor[[]string](b, misfitsScript); len(misfits) > 0 {
			t.Errorf("%s: %q", page, misfits)
		}
	}
}

func TestBrowserAnAdminsSidebarFitsALaptop(t *testing.T) {
	b := harness.NewWorld(t).InBrowser(sim.Admin)
	b.Do(chromedp.EmulateViewport(1440, 900))
	b.Visit("/admin")
	heights := harness.WaitFor[[]int](b, `((e) => [e.scrollHeight, e.clientHeight])(document.querySelector("#sidebar"))`)
	expect.Equal(t, "the height of its links", heights[0], heights[1])
}

func TestAVMsMainButtonDisruptsNothingAndItsMenuDestroysLast(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	for vm, button := range map[string]string{"web-01": "Open console", "batch-01": "Start", "cache-01": "Resume"} {
		expect.Equal(t, "the main button of "+vm, anna.Get("/user"+w.VMPath(vm)).Find(".heading .primary").Text(), button)
	}
	menu := anna.Get("/user" + w.VMPath("web-01")).Find("#actions")
	headings := menu.Find(".group > b").Map(func(_ int, b *goquery.Selection) string { return b.Text() })
	expect.Equal(t, "the first headings", headings[:2], []string{"Power", "Settings"})
	expect.Contains(t, "the last group", menu.Find(".group").Last().Text(), "Delete")
	expect.Equal(t, "what destroys in other groups", menu.Find(".group:not(:last-child) .danger").Length(), 0)
}

func TestBrowserTheSearchBoxsListFitsAPhone(t *testing.T) {
	b := harness.NewWorld(t).InBrowser(sim.Tenant)
	b.Do(chromedp.EmulateViewport(390, 800))
	b.Search("web")
	b.Until(`control("web-01")`)
	edges := harness.WaitFor[[]float64](b,
		`((box) => [box.left, box.right])(document.querySelector("#palette-options").getBoundingClientRect())`)
	expect.Equal(t, "is on the screen", edges[0] >= 0 && edges[1] <= 390, true)
}
