package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func textsOf(page harness.Reply, selector string) []string {
	return page.Find(selector).Map(func(_ int, s *goquery.Selection) string { return s.Text() })
}

// laterPart asks for a part of a page as the script does.
func laterPart(p *harness.Person, page harness.Reply, selector string) harness.Reply {
	return p.With("X-Fragment", "later").Get(page.Find(selector).AttrOr("data-later", "")).Expect(http.StatusOK)
}

func TestATenantsOverviewOffersCreateAndFoldsWhatIsEmpty(t *testing.T) {
	w := harness.NewWorld(t)
	anna, viktor := w.As(sim.Tenant), w.As(sim.Reader)
	page := anna.Get("/user")
	expect.Equal(t, "parts with no history and no job", textsOf(page, "main h2"),
		[]string{"Needs attention", "Quota", "Likely waste"})
	expect.Equal(t, "the main button", textsOf(page, ".heading a.primary"), []string{"Create VM"})
	ways := page.Find(".heading a")
	expect.Equal(t, "there are other ways", ways.Length() > 5, true)
	for _, way := range ways.EachIter() {
		expect.Contains(t, "the form", anna.Get(way.AttrOr("href", "")).Expect(http.StatusOK).Text(), way.Text())
	}

	page = viktor.Get("/user")
	expect.Equal(t, "a reader's links", textsOf(page, ".heading a"), nil)
	expect.Equal(t, "what says why not", page.Find(".heading [aria-disabled][title]").Length(), 1)

	w.As(sim.Admin).Run(adminAPI+"/accounts/new/create",
		`{"name": "fresh", "owner": "anna@decs3o"}`)
	w.Sim.With(func(c *sim.Cloud) {
		c.Account("northwind-retail").ACL = nil
		for _, group := range c.Groups.Where(func(*sim.Group) bool { return true }) {
			group.ACL = nil
		}
	})
	page = anna.Get("/user")
	expect.Equal(t, "parts for an empty account", textsOf(page, "main h2"), []string{"Quota"})
	expect.Equal(t, "totals", figuresIn(page, "#totals"), map[string]shownFigure{})
	expect.Equal(t, "the way to begin", textsOf(page, ".blank a"), []string{"Create VM"})
	expect.Contains(t, "the heading", page.Find(".heading").Text(), "Nothing needs attention")

	w.Sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusForbidden, Body: `"not for you"`})
	expect.Lacks(t, "a page that could not count", anna.Get("/user").Text(), "Nothing here yet", "Nothing needs")
}

func TestAnAdminsOverviewNamesCustomersAndWhatIsFailing(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	w.Sim.With(func(c *sim.Cloud) {
		c.Account("northwind-retail").Quota.CPU = 80
		c.VM("web-02").TechStatus = "DOWN"
	})
	page := olga.Get("/admin")
	expect.Equal(t, "customers, fullest first", textsOf(page, "#customers .figure > a"),
		[]string{"northwind-retail", "tailspin-logistics", "platform-ops"})
	expect.Equal(t, "near a limit", textsOf(page, "#customers .caution > a"), []string{"northwind-retail"})
	expect.Equal(t, "the fullest", figuresIn(page, "#customers")["northwind-retail"],
		shownFigure{"76 / 80", "vCPUs: 95%", fmt.Sprint("/admin/accounts/",
			harness.Peek(w, func(c *sim.Cloud) int { return c.Account("northwind-retail").ID }))})
	all := olga.Get("/" + page.Find("#customers header a").AttrOr("href", "")).Expect(http.StatusOK)
	expect.Contains(t, "the first of them all", all.Find("tbody tr").First().Text(), "northwind-retail")
	expect.Contains(t, "VMs that are down", figuresIn(page, "#attention")["VMs down"].Note,
		"web-02", "northwind-retail", "and 1 more")
	expect.Contains(t, "the way to a trend", olga.Get(page.Find("#capacity a").AttrOr("href", "")).Text(),
		"Start collecting")
}

func TestOverviewsShowHistoryOnceItIsOn(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	m.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Name = "shop-01" })
	m.passAfter(time.Hour)
	page := m.Get("/user")
	expect.Equal(t, "a tenant's charts", textsOf(laterPart(m.Person, page, "#recent-usage"), "figcaption b"),
		[]string{"vCPUs", "Memory", "Disks"})
	expect.Contains(t, "what changed", laterPart(m.Person, page, "#recent-changes").Text(), "shop-01")
	expect.Lacks(t, "a neighbour's", laterPart(m.As(sim.Neighbour), page, "#recent-changes").Text(), "shop-01")

	page = m.olga.Get("/admin")
	capacity := laterPart(m.olga, page, "#capacity")
	expect.Equal(t, "the grids and the fullest storage", textsOf(capacity, "figcaption b"),
		[]string{"Central", "North", "dc1-storage / ssd"})
	expect.Contains(t, "the limit of a grid", capacity.Find(".limit").First().Text(), "1 TB")
	expect.Contains(t, "the same limit now", figuresIn(page, "#strips")["Memory"].Amount, "/ 1 TB")
	m.olga.Post(adminAPI+"/history/stop", "{}").Expect(http.StatusOK)
	expect.Contains(t, "a trend that has stopped", laterPart(m.olga, page, "#capacity").Text(), "not being collected")
}
