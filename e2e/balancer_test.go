package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const shopWeb = "load-balancers/shop-web/"

func onShopWeb(assert func(testing.TB, *sim.Balancer)) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { assert(t, c.Balancer("shop-web")) }
}

func balancerIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		expect.Equal(t, "state of "+name, c.Balancer(name).Status+" "+c.Balancer(name).TechStatus, want)
	}
}

func sysctlIs(want string) func(testing.TB, *sim.Cloud) {
	return onShopWeb(func(t testing.TB, lb *sim.Balancer) { expect.Equal(t, "sysctl", lb.Sysctl, want) })
}

// newBalancer is the input for a balancer in a group, on the external network of shop-web.
func newBalancer(group, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"name": "edge", "group": %q, "extnet": %d%s}`, group,
			c.Balancer("shop-web").Extnet.ID, more)
	}
}

func TestBalancerCreate(t *testing.T) {
	const create = "load-balancers/new/create"
	internal := harness.ActionCase{Do: create,
		Input: `{"name": "edge", "group": "production", "vins": "prod-net", "start": false}`}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a pair on 3.8.8", Do: create, Version: sim.V388, Writes: []string{"lb/create"},
			InputFrom: newBalancer("production",
				`, "vins": "prod-net", "highly_available": true, "description": "Вход", "sysctl": "vm.swappiness=1"`),
			Then: func(t testing.TB, c *sim.Cloud) {
				lb := c.Balancer("edge")
				expect.Equal(t, "balancer",
					fmt.Sprintln(lb.TechStatus, lb.HighlyAvailable(), lb.Vins.Name, lb.Description, lb.Sysctl),
					"STARTED true prod-net Вход {\"vm.swappiness\":\"1\"}\n")
			}},
		{Name: "internal and stopped on 4.6", Do: create, Version: sim.V46, Input: internal.Input,
			Then: func(t testing.TB, c *sim.Cloud) {
				balancerIs("edge", "CREATED STOPPED")(t, c)
				expect.Equal(t, "has an external address", c.Balancer("edge").Primary.Front != nil, false)
			}},
		{Name: "enabled before its first start", First: []harness.ActionCase{internal}, Do: "load-balancers/edge/start",
			Writes: []string{"lb/enable", "lb/start"}, Then: balancerIs("edge", "ENABLED STARTED")},
		{Name: "ignored kernel settings", Do: create,
			InputFrom: newBalancer("production", `, "sysctl": "vm.swappiness=1"`),
			Faults:    []sim.Fault{{Path: "lb/create", Ignore: []string{"sysctlParams"}}},
			Fails:     "did not make the change", Then: balancerIs("edge", "ENABLED STARTED")},
		{Name: "no network", Do: create, Input: `{"name": "edge", "group": "production"}`,
			Refused: "extnet: Choose an external network"},
		{Name: "another group's network", Do: create,
			Input: `{"name": "edge", "group": "production", "vins": "stage-net"}`, Refused: "vins: "},
		{Name: "a pair takes three addresses", Do: create,
			InputFrom: newBalancer("staging", `, "highly_available": true`), Refused: "extnet: Over the quota"},
		{Name: "a name in the recycle bin", First: []harness.ActionCase{{Do: shopWeb + "delete"}}, Do: create,
			Input:   `{"name": "shop-web", "group": "production", "vins": "prod-net"}`,
			Refused: "name: One in the recycle bin"},
	})
}

func TestBalancerLifecycle(t *testing.T) {
	const confirmed = `{"confirm": "shop-web"}`
	harness.RunActions(t, []harness.ActionCase{
		{Do: shopWeb + "stop", Writes: []string{"lb/stop"}, Then: balancerIs("shop-web", "ENABLED STOPPED")},
		{Do: shopWeb + "restart",
			Then: onShopWeb(func(t testing.TB, lb *sim.Balancer) { expect.Equal(t, "restarts", lb.Restarts, 1) })},
		{Do: shopWeb + "disable", Then: balancerIs("shop-web", "DISABLED STOPPED")},
		{Do: shopWeb + "start", First: []harness.ActionCase{{Do: shopWeb + "disable"}, {Do: shopWeb + "enable"}},
			Writes: []string{"lb/start"}, Then: balancerIs("shop-web", "ENABLED STARTED")},
		{Name: "a disabled one does not start", Do: shopWeb + "start",
			First: []harness.ActionCase{{Do: shopWeb + "disable"}}, Refused: "Enable it first"},
		{Do: shopWeb + "restore", First: []harness.ActionCase{{Do: shopWeb + "delete"}},
			Writes: []string{"lb/restore", "lb/enable"}, Then: balancerIs("shop-web", "ENABLED STOPPED")},
		{Name: "destroy", Do: shopWeb + "delete", Input: `{"permanently": true, "confirm": "shop-web"}`,
			Then: balancerIs("shop-web", "DESTROYED STOPPED")},
		{Do: shopWeb + "describe", Input: `{"description": " Витрина "}`,
			Then: onShopWeb(func(t testing.TB, lb *sim.Balancer) {
				expect.Equal(t, "description", lb.Description, "Витрина")
			})},

		{Do: shopWeb + "make-highly-available", Input: confirmed,
			Then: onShopWeb(func(t testing.TB, lb *sim.Balancer) {
				expect.Equal(t, "highly available", lb.HighlyAvailable(), true)
			})},
		{Name: "a second node has no inverse", Do: shopWeb + "make-highly-available", Refused: "cannot be undone"},
		{Name: "no quota for a second node", Do: shopWeb + "make-highly-available", Input: confirmed,
			Arrange: func(c *sim.Cloud) { c.Group("production").Quota.PublicIPs = 1 },
			Refused: "Over the quota of resource group production"},
		{Do: shopWeb + "reset-config", Input: confirmed,
			Then: onShopWeb(func(t testing.TB, lb *sim.Balancer) { expect.Equal(t, "parts", routesOf(lb), nil) })},
		{Name: "a reset cannot be undone", Do: shopWeb + "reset-config", Refused: "cannot be undone"},
	})
}

func TestBalancerSysctl(t *testing.T) {
	const seeded = `{"net.core.somaxconn":"4096"}`
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a pasted file", Do: shopWeb + "sysctl", Version: sim.V388,
			Input: `{"sysctl": "\ufeff# tuning\r\nnet.ipv4.tcp_rmem = 4096\t87380 # bytes\r\n; old\r\nnet.ipv4.ip_local_reserved_ports=80,443, vm.swappiness=0 fs.file-max=9\r\n"}`,
			Then: sysctlIs(
				`{"fs.file-max":"9","net.ipv4.ip_local_reserved_ports":"80,443","net.ipv4.tcp_rmem":"4096 87380","vm.swappiness":"0"}`)},
		{Name: "cleared", Do: shopWeb + "sysctl", Input: `{"sysctl": ""}`, Then: sysctlIs(`{}`)},
		{Name: "read back", Do: shopWeb + "sysctl", Input: `{"sysctl": "vm.swappiness=1"}`,
			Faults: []sim.Fault{{Path: "lb/updateSysctParams", Status: http.StatusOK, Body: "true"}},
			Fails:  "did not make the change", Then: sysctlIs(seeded)},
		{Name: "a line with no value", Do: shopWeb + "sysctl", Input: `{"sysctl": "vm.swappiness=1\nfs.file-max"}`,
			Refused: "sysctl: Write each setting"},
		{Name: "read from a list inside a string", Do: shopWeb + "sysctl", Input: `{"sysctl": "vm.swappiness = 1"}`,
			Refused: "nothing to change",
			Arrange: func(c *sim.Cloud) { c.Balancer("shop-web").Sysctl = `"[{\"vm.swappiness\": 1}]"` }},
	})
}

func TestBalancerPages(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		lb := harness.Peek(s.World, func(c *sim.Cloud) sim.Balancer { return *c.Balancer("shop-web") })
		front, back, list := lb.Primary.Front.IP.String(), lb.Primary.Back.IP.String(),
			"/api/v1/"+s.Mode+"/load-balancers"
		expect.Equal(t, "by external address", s.Names(list+"?q="+front), []string{"shop-web"})
		expect.Equal(t, "by private address", s.Names("/api/v1/"+s.Mode+"/search?q="+back), []string{"shop-web"})
		expect.Lacks(t, "the account's list",
			strings.Join(s.Names(fmt.Sprint(list, "?account=", lb.Group.Account.ID)), " "), "tracking-api")
		before := len(s.Sim.Calls("lb/list"))
		expect.Contains(t, "the list", s.Get("/"+s.Mode+"/load-balancers").Text(), "shop-web", front,
			"8080", "production")
		expect.Equal(t, "calls for the list", len(s.Sim.Calls("lb/list"))-before, 1)

		path := s.Path("load-balancers/shop-web")
		page := s.Get(path).Expect(http.StatusOK)
		expect.Contains(t, "the facts", page.Text(), front, "prod-net", "production", "northwind-retail")
		branches := page.Find(".branch")
		expect.Contains(t, "the first branch", branches.First().Text(), front+":80", back+":8080", "Round robin",
			"VM web-03", "Running")
		expect.Contains(t, "the second branch", branches.Last().Text(), "No frontend leads here",
			"VM batch-01", "Stopped")
		expect.Contains(t, "the nodes", s.Get(path+"?tab=nodes").Text(), "Primary node", "net.core.somaxconn")
		expect.Contains(t, "the delete form", s.Get(path+"/delete").Text(), front+":80", "web-01no more traffic",
			"web-03no more traffic")
		expect.Contains(t, "emptying a backend", s.Get(path+"/remove-servers?backend=web&servers=web-01,web-02,web-03").
			Text(), "No server will be left in web")
		expect.Lacks(t, "a tenant's own balancer", s.Get(path+"/stop").Text(), "belongs to")

		owned := s.Path("load-balancers/" + harness.Peek(s.World, func(c *sim.Cloud) string {
			return c.Cluster("shop-prod").Balancer.Name
		}))
		expect.Contains(t, "a cluster's balancer", s.Get(owned).Text(), "shop-prod", ":6443")
		expect.Contains(t, "its form", s.Get(owned+"/describe?description=x").Text(),
			"belongs to the Kubernetes cluster shop-prod")

		s.Sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusInternalServerError})
		s.Sim.With(func(c *sim.Cloud) { c.Balancer("shop-web").Frontends[1].Backend = "lost" })
		expect.Contains(t, "the tree with no VMs and a lost backend", s.Get(path).Text(), "could not be read", "web-01",
			"Its backend lost is missing")
	})
}

func TestBalancerRights(t *testing.T) {
	w := harness.NewWorld(t)
	path := harness.Peek(w, func(c *sim.Cloud) string {
		return fmt.Sprint("/user/load-balancers/", c.Balancer("shop-web").ID)
	})
	reader := w.As(sim.Reader)
	expect.Contains(t, "the reader's page", reader.Get(path).Expect(http.StatusOK).Text(), "web-01")
	reader.Forbidden("/api/v1"+path+"/remove-servers", `{"backend": "web", "servers": "web-01"}`)
	expect.Equal(t, "servers",
		harness.Peek(w, func(c *sim.Cloud) int { return len(c.Balancer("shop-web").Backends[0].Servers) }), 3)
	expect.Equal(t, "the neighbour's list", w.As(sim.Neighbour).Names("/api/v1/user/load-balancers"),
		[]string{"tracking-api"})
	w.As(sim.Neighbour).Get(path).Expect(http.StatusForbidden)
}
