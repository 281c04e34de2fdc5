package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

type shownFigure struct{ Amount, Note, Link string }

// figuresIn returns the figures under a selector by their labels. Of like-named ones it keeps the first.
func figuresIn(page harness.Reply, selector string) map[string]shownFigure {
	figures := map[string]shownFigure{}
	words := func(s *goquery.Selection) string { return strings.Join(strings.Fields(s.Text()), " ") }
	page.Find(selector + " .figure").Each(func(_ int, f *goquery.Selection) {
		if label := f.ChildrenFiltered("a"); figures[label.Text()].Link == "" {
			figures[label.Text()] = shownFigure{words(f.Find(".amount")), words(f.Find(".note")),
				label.AttrOr("href", "")}
		}
	})
	return figures
}

func unreadFigures(page harness.Reply) []string {
	return page.Find(".figure:has(.unread) > a").
		Map(func(_ int, label *goquery.Selection) string { return label.Text() })
}

func TestOverviewCountsAreTheLengthsOfTheirLists(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) { c.VM("web-02").TechStatus = "DOWN" })
		page := s.Get("/" + s.Mode).Expect(http.StatusOK)
		expect.Equal(t, "unread", unreadFigures(page), nil)
		counts := figuresIn(page, "#totals")
		maps.Copy(counts, figuresIn(page, "#waste"))
		expect.Equal(t, "figures", len(counts), map[string]int{"user": 8, "admin": 4}[s.Mode])
		counts["VMs down"] = figuresIn(page, "#attention")["VMs down"]
		expect.Contains(t, "the VMs that are down", s.Get(counts["VMs down"].Link).Text(), "web-02")
		incomplete := figuresIn(page, "#attention")["Incomplete VMs"]
		expect.Equal(t, "incomplete VMs", incomplete.Amount, "1")
		expect.Contains(t, "their list", s.Get(incomplete.Link).Text(), "stuck-01")
		for label, f := range counts {
			expect.Equal(t, label, f.Amount,
				strconv.Itoa(harness.Decode[harness.List[harness.Item]](s.Get("/api/v1"+f.Link).
					Expect(http.StatusOK)).Total))
		}
		s.KeptToItsAPIGroup()
	})
}

func TestOverviewReadsOneVMForEachCount(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		running, _ := strconv.Atoi(figuresIn(s.Get("/"+s.Mode), "#totals")["VMs running"].Amount)
		expect.Equal(t, "thousands are running", running > 2000, true)
		var pages []string
		for _, call := range append(s.Sim.Calls("compute/list"), s.Sim.Calls("compute/listDeleted")...) {
			if size := call.Params.Get("size"); size != "1" {
				pages = append(pages, size)
			}
		}
		expect.Equal(t, "pages, for the state of links", pages, map[string][]string{"user": {"200"}}[s.Mode])
		if calls := len(s.Sim.Calls("")); calls > 30 {
			t.Errorf("the page made %d calls", calls)
		}
	}, harness.WithVMs(10_000))
}

func TestOverviewShowsQuotas(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	page := anna.Get("/user")
	cpus := figuresIn(page, "#strips")["vCPUs"]
	used, _ := strconv.Atoi(strings.TrimSuffix(cpus.Amount, " / 256"))
	expect.Equal(t, "the link", cpus.Link, fmt.Sprint("/user/vms?account=",
		harness.Peek(w, func(c *sim.Cloud) int { return c.Account("northwind-retail").ID })))
	expect.Lacks(t, "what needs attention", page.Find("#attention .figure > a").Text(), "northwind-retail", "production")

	w.Sim.With(func(c *sim.Cloud) {
		c.Account("northwind-retail").Quota.CPU, c.Group("production").Quota.RAM = used+1, 1024
		c.Account("tailspin-logistics").ACL = c.Account("northwind-retail").ACL
	})
	page = anna.Get("/user")
	attention := figuresIn(page, "#attention")
	expect.Equal(t, "the account", attention["northwind-retail"].Amount, fmt.Sprintf("%d / %d", used, used+1))
	expect.Equal(t, "the group", attention["production"].Note, "Quota of the resource group: Memory")
	expect.Contains(t, "the accounts", page.Find(".strip h3").Text(), "northwind-retail", "tailspin-logistics")
}

func TestOverviewStatesItsLimitOfAccounts(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	for i := range 7 {
		olga.Run(adminAPI+"/accounts",
			fmt.Sprintf(`{"name": "branch-%d", "owner": "anna@decs3o", "location": "Central"}`, i))
	}
	page := w.As(sim.Tenant).Get("/user")
	expect.Equal(t, "accounts shown", page.Find(".strip").Length(), 6)
	expect.Contains(t, "the page", page.Text(), "The first 6 of your 8 accounts")
}

func TestOverviewCountsTroubledJobs(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(harness.Refusal("compute/start"))
	anna.Await(anna.Submit("/api/v1/user"+w.VMPath("batch-01")+"/start", "{}").ID, "failed")
	for path, who := range map[string]*harness.Person{"/user": anna, "/admin": w.As(sim.Admin)} {
		failed := figuresIn(who.Get(path), "#attention")["Failed jobs"]
		expect.Equal(t, "failed jobs", failed.Amount, "1")
		expect.Contains(t, "their list", who.Get(failed.Link).Expect(http.StatusOK).Text(), "batch-01")
	}
	expect.Lacks(t, "a neighbour's page", w.As(sim.Neighbour).Get("/user").Text(), "Failed jobs", "batch-01")
}

func TestOverviewShowsEachGrid(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	cpus := 0
	w.Sim.With(func(c *sim.Cloud) {
		for _, vm := range c.VMs.Where(func(vm *sim.VM) bool {
			return vm.Group.Grid.Name == "North" && vm.Status != "DELETED" && vm.Status != "DESTROYED"
		}) {
			cpus += vm.CPU
		}
		c.Nodes.Find(func(n *sim.Node) bool { return n.Name == "dc2-cpu-01" }).RAM = 300 << 10
		c.Nodes.Find(func(n *sim.Node) bool { return n.Name == "dc2-cpu-02" }).Status = "MAINTENANCE"
		c.SEPs.Find(func(s *sim.SEP) bool { return s.Name == "dc2-storage" }).CapacityLimit = 100
	})
	page := olga.Get("/admin")
	north := figuresIn(page, ".strip:last-child")
	expect.Equal(t, "vCPUs", north["vCPUs allocated"].Amount, strconv.Itoa(cpus))
	expect.Contains(t, "the memory of the node in service", north["Memory"].Amount, "/ 300 GB")
	expect.Contains(t, "storage", north["Storage"].Amount, "/ 100 GB")
	expect.Equal(t, "what needs attention", figuresIn(page, "#attention")["dc2-storage"].Note, "Storage is nearly full")
	free := harness.Decode[harness.List[struct{ FreeIPs int }]](
		olga.Get(adminAPI + "/extnets?q=internet-north")).Items[0].FreeIPs
	expect.Equal(t, "free addresses", north["Free external addresses"].Amount, strconv.Itoa(free))
	expect.Contains(t, "nodes", north["Nodes"].Note, "Maintenance: 1")
	expect.Equal(t, "nodes in maintenance",
		olga.Names("/api/v1"+page.Find(".strip:last-child a:has(.caution)").AttrOr("href", "")), []string{"dc2-cpu-02"})
	expect.Equal(t, "SEPs", olga.Names("/api/v1"+north["Storage"].Link), []string{"dc2-storage"})
	expect.Equal(t, "networks", olga.Names("/api/v1"+north["Free external addresses"].Link), []string{"internet-north"})
}

func TestAFailingSourceBlanksOnlyItsFigures(t *testing.T) {
	w := harness.NewWorld(t)
	olga, anna := w.As(sim.Admin), w.As(sim.Tenant)
	for _, c := range []struct {
		who          *harness.Person
		page, method string
		unread       []string
	}{
		{olga, "/admin", "node/list", []string{"Nodes", "Memory", "Nodes", "Memory", "Nodes"}},
		{olga, "/admin", "sep/consumption", []string{"Storage", "Storage", "Storage"}},
		{olga, "/admin", "extnet/list",
			[]string{"External networks", "Free external addresses", "Free external addresses"}},
		{olga, "/admin", "grid/listResourceConsumption", []string{"vCPUs allocated", "vCPUs allocated"}},
		{olga, "/admin", "grid/list", nil},
		{anna, "/user", "compute/list", []string{"VMs running", "VMs down", "Incomplete VMs",
			"VMs running with no link", "Stopped VMs"}},
		{anna, "/user", "account/getResourceConsumption", []string{"northwind-retail", "Quota"}},
		{anna, "/user", "rg/listResourceConsumption", []string{"Quotas of resource groups"}},
	} {
		remove := w.Sim.Inject(sim.Fault{Path: c.method, Status: http.StatusForbidden, Body: `"not for you"`})
		page := c.who.Get(c.page).Expect(http.StatusOK)
		remove()
		expect.Equal(t, "unread without "+c.method, unreadFigures(page), c.unread)
		expect.Contains(t, "the page without "+c.method, page.Text(), "do not have the right", "not for you",
			"Unattached disks")
	}
}

func TestAHangingSourceBlanksOnlyItsFigure(t *testing.T) {
	w := harness.NewWorld(t)
	w.Hold("lb/list", false)
	page := w.As(sim.Tenant).Get("/user").Expect(http.StatusOK)
	expect.Equal(t, "unread", unreadFigures(page), []string{"Load balancers"})
	expect.Contains(t, "the page", page.Text(), "did not answer in time")
}
