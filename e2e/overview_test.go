package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/internal/sim"
)

type shownFigure struct{ Amount, Note, Link string }

// figuresIn returns the figures under a selector by their labels. Of like-named ones it keeps the first.
func figuresIn(page reply, selector string) map[string]shownFigure {
	figures := map[string]shownFigure{}
	words := func(s *goquery.Selection) string { return strings.Join(strings.Fields(s.Text()), " ") }
	page.find(selector + " .figure").Each(func(_ int, f *goquery.Selection) {
		if label := f.ChildrenFiltered("a"); figures[label.Text()].Link == "" {
			figures[label.Text()] = shownFigure{words(f.Find(".amount")), words(f.Find(".note")), label.AttrOr("href", "")}
		}
	})
	return figures
}

func unreadFigures(page reply) []string {
	return page.find(".figure:has(.unread) > a").Map(func(_ int, label *goquery.Selection) string { return label.Text() })
}

func TestOverviewCountsAreTheLengthsOfTheirLists(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		s.sim.With(func(c *sim.Cloud) { c.VM("web-02").TechStatus = "DOWN" })
		page := s.get("/" + s.mode).expect(http.StatusOK)
		equal(t, "unread", unreadFigures(page), nil)
		counts := figuresIn(page, "#totals")
		maps.Copy(counts, figuresIn(page, "#waste"))
		equal(t, "figures", len(counts), 8)
		counts["VMs down"] = figuresIn(page, "#attention")["VMs down"]
		contains(t, "the VMs that are down", s.get(counts["VMs down"].Link).text(), "web-02")
		incomplete := figuresIn(page, "#attention")["Incomplete VMs"]
		equal(t, "incomplete VMs", incomplete.Amount, "1")
		contains(t, "their list", s.get(incomplete.Link).text(), "stuck-01")
		for label, f := range counts {
			equal(t, label, f.Amount, strconv.Itoa(decode[listOf[item]](s.get("/api/v1"+f.Link).expect(http.StatusOK)).Total))
		}
		s.keptToItsAPIGroup()
	})
}

func TestOverviewReadsOneVMForEachCount(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		running, _ := strconv.Atoi(figuresIn(s.get("/"+s.mode), "#totals")["VMs running"].Amount)
		equal(t, "thousands are running", running > 2000, true)
		for _, call := range append(s.sim.Calls("compute/list"), s.sim.Calls("compute/listDeleted")...) {
			equal(t, "the page size of "+call.Path, call.Params.Get("size"), "1")
		}
		if calls := len(s.sim.Calls("")); calls > 30 {
			t.Errorf("the page made %d calls", calls)
		}
	}, vms(10_000))
}

func TestOverviewShowsQuotas(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	page := anna.get("/user")
	cpus := figuresIn(page, "#strips")["vCPUs"]
	used, _ := strconv.Atoi(strings.TrimSuffix(cpus.Amount, " / 256"))
	equal(t, "the link", cpus.Link, fmt.Sprint("/user/vms?account=", peek(w, func(c *sim.Cloud) int { return c.Account("northwind-retail").ID })))
	lacks(t, "what needs attention", page.find("#attention").Text(), "northwind-retail", "production")

	w.sim.With(func(c *sim.Cloud) {
		c.Account("northwind-retail").Quota.CPU, c.Group("production").Quota.RAM = used+1, 1024
		c.Account("tailspin-logistics").ACL = c.Account("northwind-retail").ACL
	})
	page = anna.get("/user")
	attention := figuresIn(page, "#attention")
	equal(t, "the account", attention["northwind-retail"].Amount, fmt.Sprintf("%d / %d", used, used+1))
	equal(t, "the group", attention["production"].Note, "Quota of the resource group: Memory")
	contains(t, "the accounts", page.find(".strip h3").Text(), "northwind-retail", "tailspin-logistics")
}

func TestOverviewStatesItsLimitOfAccounts(t *testing.T) {
	w := newWorld(t)
	olga := w.as(sim.Admin)
	for i := range 7 {
		olga.run(adminAPI+"/accounts", fmt.Sprintf(`{"name": "branch-%d", "owner": "anna@decs3o", "location": "Central"}`, i))
	}
	page := w.as(sim.Tenant).get("/user")
	equal(t, "accounts shown", page.find(".strip").Length(), 6)
	contains(t, "the page", page.text(), "The first 6 of your 8 accounts")
}

func TestOverviewCountsTroubledJobs(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	w.sim.Inject(refusal("compute/start"))
	anna.await(anna.submit("/api/v1/user"+w.vmPath("batch-01")+"/start", "{}").ID, "failed")
	for path, who := range map[string]*person{"/user": anna, "/admin": w.as(sim.Admin)} {
		failed := figuresIn(who.get(path), "#attention")["Failed jobs"]
		equal(t, "failed jobs", failed.Amount, "1")
		contains(t, "their list", who.get(failed.Link).expect(http.StatusOK).text(), "batch-01")
	}
	lacks(t, "a neighbour's page", w.as(sim.Neighbour).get("/user").text(), "Failed jobs", "batch-01")
}

func TestOverviewShowsEachGrid(t *testing.T) {
	w := newWorld(t)
	olga := w.as(sim.Admin)
	cpus := 0
	w.sim.With(func(c *sim.Cloud) {
		for _, vm := range c.VMs.Where(func(vm *sim.VM) bool {
			return vm.Group.Grid.Name == "North" && vm.Status != "DELETED" && vm.Status != "DESTROYED"
		}) {
			cpus += vm.CPU
		}
		c.Nodes.Find(func(n *sim.Node) bool { return n.Name == "dc2-cpu-01" }).RAM = 300 << 10
		c.Nodes.Find(func(n *sim.Node) bool { return n.Name == "dc2-cpu-02" }).Status = "MAINTENANCE"
		c.SEPs.Find(func(s *sim.SEP) bool { return s.Name == "dc2-storage" }).CapacityLimit = 100
	})
	page := olga.get("/admin")
	north := figuresIn(page, ".strip:last-child")
	equal(t, "vCPUs", north["vCPUs allocated"].Amount, strconv.Itoa(cpus))
	contains(t, "the memory of the node in service", north["Memory"].Amount, "/ 300 GB")
	contains(t, "storage", north["Storage"].Amount, "/ 100 GB")
	equal(t, "what needs attention", figuresIn(page, "#attention")["dc2-storage"].Note, "Storage is nearly full")
	free := decode[listOf[struct{ FreeIPs int }]](olga.get(adminAPI + "/extnets?q=internet-north")).Items[0].FreeIPs
	equal(t, "free addresses", north["Free external addresses"].Amount, strconv.Itoa(free))
	contains(t, "nodes", north["Nodes"].Note, "Maintenance: 1")
	equal(t, "nodes in maintenance", olga.names("/api/v1"+page.find(".strip:last-child a:has(.caution)").AttrOr("href", "")), []string{"dc2-cpu-02"})
	equal(t, "SEPs", olga.names("/api/v1"+north["Storage"].Link), []string{"dc2-storage"})
	equal(t, "networks", olga.names("/api/v1"+north["Free external addresses"].Link), []string{"internet-north"})
}

func TestAFailingSourceBlanksOnlyItsFigures(t *testing.T) {
	w := newWorld(t)
	olga, anna := w.as(sim.Admin), w.as(sim.Tenant)
	for _, c := range []struct {
		who          *person
		page, method string
		unread       []string
	}{
		{olga, "/admin", "node/list", []string{"Nodes", "Memory", "Nodes", "Memory", "Nodes"}},
		{olga, "/admin", "sep/consumption", []string{"Storage", "Storage", "Storage"}},
		{olga, "/admin", "extnet/list", []string{"External networks", "Free external addresses", "Free external addresses"}},
		{olga, "/admin", "grid/listResourceConsumption", []string{"vCPUs allocated", "vCPUs allocated"}},
		{olga, "/admin", "grid/list", nil},
		{anna, "/user", "compute/list", []string{"VMs running", "VMs down", "Incomplete VMs", "Stopped VMs"}},
		{anna, "/user", "account/getResourceConsumption", []string{"northwind-retail", "Quota"}},
		{anna, "/user", "rg/listResourceConsumption", []string{"Quotas of resource groups"}},
	} {
		remove := w.sim.Inject(sim.Fault{Path: c.method, Status: http.StatusForbidden, Body: `"not for you"`})
		page := c.who.get(c.page).expect(http.StatusOK)
		remove()
		equal(t, "unread without "+c.method, unreadFigures(page), c.unread)
		contains(t, "the page without "+c.method, page.text(), "do not have the right", "not for you", "Unattached disks")
	}
}

func TestAHangingSourceBlanksOnlyItsFigure(t *testing.T) {
	w := newWorld(t)
	w.hold("lb/list", false)
	page := w.as(sim.Tenant).get("/user").expect(http.StatusOK)
	equal(t, "unread", unreadFigures(page), []string{"Load balancers"})
	contains(t, "the page", page.text(), "did not answer in time")
}
