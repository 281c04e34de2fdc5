package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func vinsInput(name string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(`{"type": "VINS", "vins": %d}`, c.VinsNamed(name).ID) }
}

func nicOf(vm string, i int, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(`{"nic": %q%s}`, c.VM(vm).NICs[i].MAC, more) }
}

func serversOf(c *sim.Cloud, balancer string) (servers []string) {
	for _, backend := range c.Balancer(balancer).Backends {
		for _, server := range backend.Servers {
			servers = append(servers, server.Name)
		}
	}
	return slices.Sorted(slices.Values(servers))
}

func rulesOf(c *sim.Cloud, vins string) (rules []string) {
	for _, rule := range c.VinsNamed(vins).NATRules {
		rules = append(rules, fmt.Sprint(rule.PublicStart, " ", rule.LocalIP))
	}
	return slices.Sorted(slices.Values(rules))
}

func TestAPreviewNamesWhatDependsOnItsResource(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		do, input, only string
		inputFrom       func(*sim.Cloud) string
		has, lacks      []string
	}{
		{do: "vms/web-03/delete", has: []string{"shop-web: its server web/web-03 no longer reaches web-03",
			"shop-vip: can no longer reach web-03", "release-4.12: is a snapshot", "is the boot disk of web-03"},
			lacks: []string{"web-02", "whatever gets the address"}},
		{do: "vms/web-01/delete", input: `{"permanently": true}`,
			has: []string{"prod-net: its NAT rule tcp 8443", "will lead to whatever gets the address next"}},
		{do: "vms/ledger-app/delete", input: `{"delete_disks": true}`,
			has: []string{"ledger-exchange: is detached and kept"}, lacks: []string{"ledger-exchange: is deleted"}},
		{do: "vms/web-01/change-ip", inputFrom: nicOf("web-01", 0, `, "ip": "10.10.0.200"`),
			has: []string{"shop-web: its server web/web-01", "prod-net: its NAT rule tcp 8443"}},
		{do: "vms/web-02/detach-nic", inputFrom: nicOf("web-02", 0, ""), has: []string{"shop-web: ", "shop-vip: "}},
		{do: "vms/web-02/link-down", inputFrom: nicOf("web-02", 0, ""), has: []string{"shop-web: ", "shop-vip: "}},
		{do: "vms/web-02/disable", has: []string{"shop-web: ", "shop-vip: "}},
		{do: "vms/db-01/detach-disk", has: []string{"weekly: is a snapshot that will no longer restore db-01-data"},
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"disk": %d}`, c.Disk("db-01-data").ID) }},
		{do: "vins/prod-net/disable", has: []string{"web-01: loses its connection", "shop-web: ", "shop-vip: "}},
		{do: "vins/finance-net/disable", only: "user", has: []string{"docflow: has VMs that lose their connection"}},
		{do: "vins/prod-net/disconnect", has: []string{"db-01: loses its way to the outside", "tcp 8443"}},
		{do: "accounts/northwind-retail/disable", has: []string{"web-01: is stopped", "shop-web: is stopped",
			"shop-prod: is stopped"}, lacks: []string{"tracker-01", "old-web"}},
		{do: "resource-groups/staging/disable", has: []string{"stage-app: is stopped"}, lacks: []string{"web-01"}},
		{do: "resource-groups/production/delete", input: `{"with_contents": true}`,
			has: []string{"shop-vip: Floating IPs: is deleted", "db-01-data: goes with db-01"}},
		{do: "clusters/shop-prod/delete", has: []string{"if it was made for the cluster"}},
		{do: "services/docflow/scale-group", only: "user", has: []string{"before-upgrade: is a snapshot that becomes"},
			inputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"group": %d, "count": 3}`, c.Service("docflow").NodeGroup("app").ID)
			}},
	} {
		t.Run(c.do, func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, c.only, func(t *testing.T, s harness.Session) {
				input := cmp.Or(c.input, "{}")
				if c.inputFrom != nil {
					input = harness.Peek(s.World, c.inputFrom)
				}
				preview := s.Preview(c.do, input).String()
				expect.Contains(t, "the preview", preview, c.has...)
				expect.Lacks(t, "the preview", preview, c.lacks...)
			})
		})
	}
}

func TestANetworksRefusalNamesAllThatIsInItAtOnce(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("vins/prod-net/add-route", `{"destination": "10.99.0.0/16", "gateway": "10.10.0.9"}`)
		refusal := s.Post("/api/v1"+s.Path("vins/prod-net/delete"), "{}")
		expect.Contains(t, "the refusal", harness.Decode[harness.Problem](refusal).Detail, "shop-web", "shop-vip",
			"web-01", "tcp 8443", "10.99.0.0/16", "default network of production")
	})
}

func TestARollbackNamesADiskThatWasDetachedSince(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("disks/db-01-data/detach", "{}")
		expect.Contains(t, "the preview", s.Preview("vms/db-01/rollback", `{"label": "weekly"}`).String(),
			"db-01-data: is in the snapshot but no longer attached")
	})
}

func TestWhatWouldDangleIsRemovedOrMoved(t *testing.T) {
	untouched := func(t testing.TB, c *sim.Cloud) {
		expect.Equal(t, "servers", serversOf(c, "shop-web"), []string{"batch-01", "web-01", "web-02", "web-03"})
		expect.Equal(t, "rules", len(rulesOf(c, "prod-net")), 1)
	}
	tidied := func(t testing.TB, c *sim.Cloud) {
		expect.Equal(t, "servers", serversOf(c, "shop-web"), []string{"batch-01", "web-02", "web-03"})
		expect.Equal(t, "rules", rulesOf(c, "prod-net"), nil)
	}
	const destroy = `{"permanently": true, "confirm": "web-01", "tidy": true}`
	harness.RunActions(t, []harness.ActionCase{
		{Name: "destroy", Do: "vms/web-01/delete", Input: destroy, Then: tidied,
			Writes: []string{"lb/backendServerDelete", "vins/natRuleDel", "compute/stop", "compute/delete"}},
		{Name: "detach", Do: "vms/web-01/detach-nic", InputFrom: nicOf("web-01", 0, `, "tidy": true`), Then: tidied},
		{Name: "a script that does not ask", Do: "vms/web-01/delete",
			Writes: []string{"compute/stop", "compute/delete"},
			Then: func(t testing.TB, c *sim.Cloud) {
				untouched(t, c)
				expect.Equal(t, "status", c.VM("web-01").Status, "DELETED")
			}},
		{Name: "put back if the delete fails", Do: "vms/web-01/delete", Input: destroy, Fails: "not today",
			Faults: []sim.Fault{harness.Refusal("compute/delete")}, Then: untouched},
		{Name: "a new address", Do: "vms/web-01/change-ip",
			InputFrom: nicOf("web-01", 0, `, "ip": "10.10.0.200", "repoint": true`),
			Writes:    []string{"compute/changeIp", "lb/backendServerUpdate"}, // the simulator moves the rule itself
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "the server", c.Balancer("shop-web").Backends[0].Servers[0].Address, "10.10.0.200")
				expect.Equal(t, "rules", rulesOf(c, "prod-net"), []string{"8443 10.10.0.200"})
			}},
	})
}

func TestAPersonsDeleteTidiesUnlessTheyUntickThat(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	anna.Await(anna.Get("/user"+w.VMPath("web-02")+"/delete").Send(nil), "succeeded")
	anna.Await(anna.Get("/user"+w.VMPath("web-03")+"/delete").Send(url.Values{"tidy": {"false"}}), "succeeded")
	w.Sim.With(func(c *sim.Cloud) {
		expect.Equal(t, "servers", serversOf(c, "shop-web"), []string{"batch-01", "web-01", "web-03"})
		expect.Equal(t, "members", len(c.FloatingIP("shop-vip").Members()), 1)
	})
}

func TestADependantThatCameAfterTheConfirmationStopsTheJob(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	release := w.Hold("compute/reboot", false)
	s.Submit("/api/v1"+s.Path("vms/db-01/reboot"), "{}")
	waiting := s.Submit("/api/v1"+s.Path("vms/db-01/delete"), "{}")
	w.Directly("compute/pfwAdd", url.Values{"computeId": {fmt.Sprint(w.VM("db-01").ID)}, "proto": {"tcp"},
		"publicPortStart": {"5432"}, "localBasePort": {"5432"}})
	release()
	expect.Contains(t, "the error", s.Await(waiting.ID, "failed").Error.Message, "prod-net", "tcp 5432")
	expect.Equal(t, "power", w.PowerOf("db-01"), []string{"STARTED"})
}

func TestWhatCannotBeReadIsNotTakenForNothing(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	restore := w.Sim.Inject(sim.Fault{Path: "lb/list", Status: http.StatusForbidden, Body: `"no"`})
	expect.Contains(t, "the preview", s.Preview("vms/web-02/delete", "{}").String(),
		"Load balancers could not be listed")
	expect.Contains(t, "used by", s.Get(s.Path("vms/web-02/used-by")).Text(), "Load balancers could not be listed")
	restore()
	w.Sim.Inject(sim.Fault{Path: "lb/list", Status: http.StatusInternalServerError, Body: `"broken"`})
	s.Post("/api/v1"+s.Path("vms/web-02/delete"), "{}").Expect(http.StatusBadGateway)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestUsedBy(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		for page, users := range map[string][]string{
			"vms/web-01":                {"shop-web", "prod-net"},
			"vms/web-02":                {"shop-web", "shop-vip"},
			"vms/db-01":                 nil,
			"disks/ledger-exchange":     {"ledger-app", "ledger-sql"},
			"vins/stage-net":            {"staging", "stage-app", "stage-data"},
			"images/northwind-base":     {"northwind-current", "bastion"},
			"accounts/northwind-retail": {"production", "staging", "Бухгалтерия"},
		} {
			address := s.Get(s.Path(page)).Find("#used-by a").AttrOr("href", "")
			links := s.Get(address).Expect(http.StatusOK).Find("main td a").
				Map(func(_ int, link *goquery.Selection) string { return link.Text() })
			expect.Equal(t, "what uses "+page, links, users)
		}
	})
}

func TestUsedByFollowsThePageAndItsJobs(t *testing.T) {
	w := harness.NewWorld(t)
	tab := w.InBrowser(sim.Tenant)
	tab.Visit("/user" + w.VMPath("web-02"))
	tab.Until(`document.querySelector("#used-by").textContent.includes("shop-vip")`)
	w.Session(w.As(sim.Tenant), "user").Act("floating-ips/shop-vip/remove-member",
		fmt.Sprintf(`{"member": %d}`, w.VM("web-02").ID))
	tab.Until(`((text) => text.includes("shop-web") && !text.includes("shop-vip"))(
		document.querySelector("#used-by").textContent)`)
}

func TestTheRulesOfEveryRoutedNetworkAreOnAVMsPage(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("vins/new/create", `{"name": "second-net", "group": "production", "network": "10.77.0.0/24"}`)
		if harness.Peek(s.World, func(c *sim.Cloud) bool { return c.VinsNamed("second-net").Uplink == nil }) {
			s.Act("vins/second-net/connect", "{}")
		}
		s.Act("vms/web-01/attach-nic", harness.Peek(s.World, vinsInput("second-net")))
		s.Act("vins/second-net/add-nat-rule",
			fmt.Sprintf(`{"ports": "2222", "local_ip": "%s"}`, s.VM("web-01").NICs[1].IP))
		expect.Contains(t, "the page", s.TableText(s.Path("vms/web-01")), ":8443", ":2222")
		preview := s.Preview("vms/web-01/detach-nic", harness.Peek(s.World, nicOf("web-01", 1, ""))).String()
		expect.Contains(t, "the preview", preview, "second-net: its NAT rule tcp 2222")
		expect.Lacks(t, "the preview", preview, "8443", "shop-web")
	})
}

func TestAManagedResourcePointsToItsManager(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	parts := harness.Peek(w, func(c *sim.Cloud) map[string]string {
		return map[string]string{
			fmt.Sprint("/user/vms/", c.Service("docflow").NodeGroup("app").VMs[0].ID): "services/docflow",
			fmt.Sprint("/user/vms/", c.Cluster("shop-prod").Masters.VMs[0].ID):        "clusters/shop-prod",
			fmt.Sprint("/user/load-balancers/", c.Cluster("shop-prod").Balancer.ID):   "clusters/shop-prod",
		}
	})
	for part, manager := range parts {
		pointer := s.Get(part).Find("#actions a[aria-disabled]:contains(Delete)")
		expect.Equal(t, "where Delete leads", pointer.AttrOr("href", ""), s.Path(manager))
		refusal := s.Post("/api/v1"+part+"/delete", "{}").Expect(http.StatusConflict)
		expect.Contains(t, "the refusal", refusal.Body, path.Base(manager))
	}
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestTheTopologyHasFloatingIPsAndServices(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	expect.Contains(t, "production", s.Get(s.Path("resource-groups/production")+"?tab=topology").Text(), "shop-vip")
	finance := s.Get(s.Path("resource-groups/Бухгалтерия") + "?tab=topology").Text()
	expect.Contains(t, "the other group", finance, "docflow")
	expect.Lacks(t, "the other group", finance, "shop-vip")
}

func TestAPreviewInALargeAccountTakesThreeRoundsOfCalls(t *testing.T) {
	var rounds harness.Rounds
	w := harness.NewWorld(t, harness.WithVMs(10_100), rounds.Option) // half of them are in one account
	s := w.Session(w.As(sim.Tenant), "user")
	for action, input := range map[string]string{
		"vms/calc-000001/delete":               `{"permanently": true}`,
		"vms/calc-000001/resize":               `{"cpu": 32}`,
		"vms/calc-000001/clone":                `{"name": "copy"}`,
		"vms/calc-000001/change-ip":            harness.Peek(w, nicOf("calc-000001", 0, `, "ip": "10.200.0.1"`)),
		"vins/farm-net/delete":                 `{"detach": true}`,
		"resource-groups/compute-farm/delete":  `{"with_contents": true, "permanently": true}`,
		"accounts/northwind-analytics/disable": `{}`,
		"clusters/shop-prod/delete":            `{}`,
		"load-balancers/shop-web/delete":       `{}`,
		"vms/old-web/restore":                  `{}`,
	} {
		address := "/api/v1" + s.Path(action) + "?dry_run=true"
		taken, calls := rounds.AtMost(3, func() { s.Post(address, input).Expect(http.StatusOK) })
		if taken > 3 || calls > 30 {
			t.Errorf("%s took %d rounds and %d calls", action, taken, calls)
		}
	}
}
