package e2e

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestATypoInAFilterStaysOnItsField(t *testing.T) {
	olga := harness.NewWorld(t).SignedIn(sim.Admin)
	for _, c := range []struct{ path, heading, field, typed, says string }{
		{"/admin/vms?q=web&account=nortwind&group=production", "Virtual machines", "Account", "nortwind",
			"nortwind was not found"},
		{"/admin/vms?q=web&node=99999", "Virtual machines", "Node", "99999", "99999 was not found"},
		{"/admin/vms?q=web&state=stoped&format=csv", "Virtual machines", "State", "stoped", "Choose one of"},
		{"/admin/recycle-bin?q=web&kind=vm", "Recycle bin", "Kind", "vm", "Choose one of"},
		{"/admin/audit?q=web&event=odd", "Audit log", "Event", "odd", "Choose one of"},
		{"/jobs?q=web&state=odd", "Jobs", "State", "odd", "Choose one of"},
	} {
		page := olga.Get(c.path).Expect(http.StatusUnprocessableEntity)
		field := page.Find(".filters [aria-invalid=true]")
		expect.Equal(t, c.path, []string{page.Find("h1").Text(), field.AttrOr("aria-label", ""),
			field.AttrOr("value", field.Find("[selected]").Text()), page.Values(".filters").Get("q")},
			[]string{c.heading, c.field, c.typed, "web"})
		expect.Contains(t, c.path, page.Find("#"+field.AttrOr("aria-describedby", "")).Text(), c.says)
		expect.Equal(t, "rows that a filter was left out of", page.Find("#live tr").Length(), 0)
	}

	twice := olga.Get("/admin/vms?q=db&account=nortwind&group=production&sort=colour&page=x")
	expect.Contains(t, "every fault", twice.Find("#filter-faults").Text(), "nortwind", "Sort by one of", "Page")
	filters := twice.Values(".filters")
	filters.Set("account", "northwind-retail")
	mended := olga.Get("/admin/vms?" + filters.Encode())
	expect.Contains(t, "the list once it is mended", rowOf(mended, "db-01"), "production")
	expect.Contains(t, "its filters", mended.Find(".chip").Text(), "northwind-retail", "production")
}

func TestAPageThatIsNotFoundKeepsItsFrame(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.SignedIn(sim.Admin)
	w.As(sim.Admin).Run(adminAPI+w.VMPath("web-01")+"/reboot", "{}")
	frameOf := func(page harness.Reply) []string {
		return []string{page.Find("html").AttrOr("data-mode", ""), page.Find("#sidebar").Text(),
			page.Find("body").AttrOr("data-last-event", "")}
	}
	for path, like := range map[string]string{"/nothing": "/user", "/user/nothing": "/user", "/admin/vms/99999": "/admin",
		"/admin/vms/1/a/b/c": "/admin"} {
		expect.Equal(t, path, frameOf(olga.Get(path).Expect(http.StatusNotFound)), frameOf(olga.Get(like)))
	}
	expect.Equal(t, "a wrong method", frameOf(olga.Get("/logout").Expect(http.StatusMethodNotAllowed)),
		frameOf(olga.Get("/user")))
	expect.Equal(t, "a tenant's mode",
		frameOf(w.SignedIn(sim.Tenant).Get("/admin/vms/1/a/b/c").Expect(http.StatusNotFound))[0], "user")
	expect.Equal(t, "a stranger's sidebar",
		frameOf(harness.Stranger(t, w.URL).Get("/nothing").Expect(http.StatusNotFound))[1], "")
}

func TestAFilterShowsAValueThatOnlyALinkCanGive(t *testing.T) {
	olga := harness.NewWorld(t).SignedIn(sim.Admin)
	for _, path := range []string{"/jobs?kind=vm", "/admin/audit?kind=vm"} {
		expect.Equal(t, path, olga.Get(path).Values(".filters").Get("kind"), "vm")
	}
	expect.Equal(t, "the owner", olga.Get("/jobs?owner=anna@decs3o").Values(".filters").Get("owner"), "anna@decs3o")
}

func TestAListsSearchDropsQuotesOfAnyShape(t *testing.T) {
	anna := harness.NewWorld(t).SignedIn(sim.Tenant)
	for _, text := range []string{`"web-01"`, "«web-01»", "“web-01”", "„web-01“", "‘web-01’"} {
		expect.Contains(t, text, anna.Get("/user/vms?q="+url.QueryEscape(text)).Find("tbody").Text(), "web-01")
	}
}

func TestAPagePastTheEndLeadsToTheLastOne(t *testing.T) {
	w := harness.NewWorld(t)
	w.As(sim.Admin).Run(adminAPI+w.VMPath("web-01")+"/reboot", "{}")
	olga := w.SignedIn(sim.Admin)
	for path, last := range map[string]string{"/admin/vms?q=web-0&size=2&page=9": "/admin/vms?page=2&q=web-0&size=2",
		"/jobs?page=9": "/jobs?page=1", "/admin/audit?page=9": "/admin/audit?page=1",
		"/admin/recycle-bin?page=9": "/admin/recycle-bin?page=1", "/notifications?page=9": "/notifications?page=1",
		"/admin/schedules?page=9": "/admin/schedules?page=1"} {
		blank := olga.Get(path).Expect(http.StatusOK).Find(".blank, .empty")
		expect.Equal(t, path, []string{blank.Find("p").Text(), blank.Find("a").AttrOr("href", "")},
			[]string{"The list ends before this page.", last})
	}
}

func TestBrowserATypedDateAppliesOnceItIsLeft(t *testing.T) {
	b := harness.NewWorld(t).InBrowser(sim.Admin)
	b.Visit("/admin/audit")
	b.Until(`document.querySelector("[name=from]").focus() ?? true`)
	b.Do(chromedp.KeyEvent("03312026"))
	b.Until(`!location.search && (document.activeElement.blur() ?? true)`)
	b.Until(`location.search === "?from=2026-03-31"`)
}
