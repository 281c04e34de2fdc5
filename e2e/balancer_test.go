package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

const shopWeb = "load-balancers/shop-web/"

func onShopWeb(assert func(testing.TB, *sim.Balancer)) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { assert(t, c.Balancer("shop-web")) }
}

func balancerIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		equal(t, "state of "+name, c.Balancer(name).Status+" "+c.Balancer(name).TechStatus, want)
	}
}

func sysctlIs(want string) func(testing.TB, *sim.Cloud) {
	return onShopWeb(func(t testing.TB, lb *sim.Balancer) { equal(t, "sysctl", lb.Sysctl, want) })
}

// newBalancer is the input for a balancer in a group, on the external network of shop-web.
func newBalancer(group, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"name": "edge", "group": %q, "extnet": %d%s}`, group, c.Balancer("shop-web").Extnet.ID, more)
	}
}

func TestBalancerCreate(t *testing.T) {
	const create = "load-balancers/new/create"
	internal := actionCase{do: create, input: `{"name": "edge", "group": "production", "vins": "prod-net", "start": false}`}
	runActions(t, []actionCase{
		{name: "a pair on 3.8.8", do: create, version: sim.V388, writes: []string{"lb/create"},
			inputFrom: newBalancer("production", `, "vins": "prod-net", "highly_available": true, "description": "Вход", "sysctl": "vm.swappiness=1"`),
			then: func(t testing.TB, c *sim.Cloud) {
				lb := c.Balancer("edge")
				equal(t, "balancer", fmt.Sprintln(lb.TechStatus, lb.HighlyAvailable(), lb.Vins.Name, lb.Description, lb.Sysctl),
					"STARTED true prod-net Вход {\"vm.swappiness\":\"1\"}\n")
			}},
		{name: "internal and stopped on 4.6", do: create, version: sim.V46, input: internal.input, then: func(t testing.TB, c *sim.Cloud) {
			balancerIs("edge", "CREATED STOPPED")(t, c)
			equal(t, "has an external address", c.Balancer("edge").Primary.Front != nil, false)
		}},
		{name: "enabled before its first start", first: []actionCase{internal}, do: "load-balancers/edge/start",
			writes: []string{"lb/enable", "lb/start"}, then: balancerIs("edge", "ENABLED STARTED")},
		{name: "ignored kernel settings", do: create, inputFrom: newBalancer("production", `, "sysctl": "vm.swappiness=1"`),
			faults: []sim.Fault{{Path: "lb/create", Ignore: []string{"sysctlParams"}}}, fails: "did not make the change", then: balancerIs("edge", "ENABLED STARTED")},
		{name: "no network", do: create, input: `{"name": "edge", "group": "production"}`, refused: "extnet: Choose an external network"},
		{name: "another group's network", do: create, input: `{"name": "edge", "group": "production", "vins": "stage-net"}`, refused: "vins: "},
		{name: "a pair takes three addresses", do: create, inputFrom: newBalancer("staging", `, "highly_available": true`), refused: "extnet: Over the quota"},
		{name: "a name in the recycle bin", first: []actionCase{{do: shopWeb + "delete"}}, do: create,
			input: `{"name": "shop-web", "group": "production", "vins": "prod-net"}`, refused: "name: One in the recycle bin"},
	})
}

func TestBalancerLifecycle(t *testing.T) {
	const confirmed = `{"confirm": "shop-web"}`
	runActions(t, []actionCase{
		{do: shopWeb + "stop", writes: []string{"lb/stop"}, then: balancerIs("shop-web", "ENABLED STOPPED")},
		{do: shopWeb + "restart", then: onShopWeb(func(t testing.TB, lb *sim.Balancer) { equal(t, "restarts", lb.Restarts, 1) })},
		{do: shopWeb + "disable", then: balancerIs("shop-web", "DISABLED STOPPED")},
		{do: shopWeb + "start", first: []actionCase{{do: shopWeb + "disable"}, {do: shopWeb + "enable"}},
			writes: []string{"lb/start"}, then: balancerIs("shop-web", "ENABLED STARTED")},
		{name: "a disabled one does not start", do: shopWeb + "start", first: []actionCase{{do: shopWeb + "disable"}}, refused: "Enable it first"},
		{do: shopWeb + "restore", first: []actionCase{{do: shopWeb + "delete"}},
			writes: []string{"lb/restore", "lb/enable"}, then: balancerIs("shop-web", "ENABLED STOPPED")},
		{name: "destroy", do: shopWeb + "delete", input: `{"permanently": true, "confirm": "shop-web"}`, then: balancerIs("shop-web", "DESTROYED STOPPED")},
		{do: shopWeb + "describe", input: `{"description": " Витрина "}`,
			then: onShopWeb(func(t testing.TB, lb *sim.Balancer) { equal(t, "description", lb.Description, "Витрина") })},

		{do: shopWeb + "make-highly-available", input: confirmed,
			then: onShopWeb(func(t testing.TB, lb *sim.Balancer) { equal(t, "highly available", lb.HighlyAvailable(), true) })},
		{name: "a second node has no inverse", do: shopWeb + "make-highly-available", refused: "cannot be undone"},
		{name: "no quota for a second node", do: shopWeb + "make-highly-available", input: confirmed,
			arrange: func(c *sim.Cloud) { c.Group("production").Quota.PublicIPs = 1 }, refused: "Over the quota of resource group production"},
		{do: shopWeb + "reset-config", input: confirmed,
			then: onShopWeb(func(t testing.TB, lb *sim.Balancer) { equal(t, "parts", routesOf(lb), nil) })},
		{name: "a reset cannot be undone", do: shopWeb + "reset-config", refused: "cannot be undone"},
	})
}

func TestBalancerSysctl(t *testing.T) {
	const seeded = `{"net.core.somaxconn":"4096"}`
	runActions(t, []actionCase{
		{name: "a pasted file", do: shopWeb + "sysctl", version: sim.V388,
			input: `{"sysctl": "\ufeff# tuning\r\nnet.ipv4.tcp_rmem = 4096\t87380 # bytes\r\n; old\r\nnet.ipv4.ip_local_reserved_ports=80,443, vm.swappiness=0 fs.file-max=9\r\n"}`,
			then:  sysctlIs(`{"fs.file-max":"9","net.ipv4.ip_local_reserved_ports":"80,443","net.ipv4.tcp_rmem":"4096 87380","vm.swappiness":"0"}`)},
		{name: "cleared", do: shopWeb + "sysctl", input: `{"sysctl": ""}`, then: sysctlIs(`{}`)},
		{name: "read back", do: shopWeb + "sysctl", input: `{"sysctl": "vm.swappiness=1"}`,
			faults: []sim.Fault{{Path: "lb/updateSysctParams", Status: http.StatusOK, Body: "true"}}, fails: "did not make the change", then: sysctlIs(seeded)},
		{name: "a line with no value", do: shopWeb + "sysctl", input: `{"sysctl": "vm.swappiness=1\nfs.file-max"}`, refused: "sysctl: Write each setting"},
		{name: "read from a list inside a string", do: shopWeb + "sysctl", input: `{"sysctl": "vm.swappiness = 1"}`, refused: "nothing to change",
			arrange: func(c *sim.Cloud) { c.Balancer("shop-web").Sysctl = `"[{\"vm.swappiness\": 1}]"` }},
	})
}

func TestBalancerPages(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		lb := peek(s.world, func(c *sim.Cloud) sim.Balancer { return *c.Balancer("shop-web") })
		front, back, list := lb.Primary.Front.IP.String(), lb.Primary.Back.IP.String(), "/api/v1/"+s.mode+"/load-balancers"
		equal(t, "by external address", s.names(list+"?q="+front), []string{"shop-web"})
		equal(t, "by private address", s.names("/api/v1/"+s.mode+"/search?q="+back), []string{"shop-web"})
		lacks(t, "the account's list", strings.Join(s.names(fmt.Sprint(list, "?account=", lb.Group.Account.ID)), " "), "tracking-api")
		before := len(s.sim.Calls("lb/list"))
		contains(t, "the list", s.get("/"+s.mode+"/load-balancers").text(), "shop-web", front, "8080", "production")
		equal(t, "calls for the list", len(s.sim.Calls("lb/list"))-before, 1)

		path := s.path("load-balancers/shop-web")
		page := s.get(path).expect(http.StatusOK)
		contains(t, "the facts", page.text(), front, "prod-net", "production", "northwind-retail")
		branches := page.find(".branch")
		contains(t, "the first branch", branches.First().Text(), front+":80", back+":8080", "Round robin", "VM web-03", "Running")
		contains(t, "the second branch", branches.Last().Text(), "No frontend leads here", "VM batch-01", "Stopped")
		contains(t, "the nodes", s.get(path+"?tab=nodes").text(), "Primary node", "net.core.somaxconn")
		contains(t, "the delete form", s.get(path+"/delete").text(), front+":80", "web-01no more traffic", "web-03no more traffic")
		contains(t, "emptying a backend", s.get(path+"/remove-servers?backend=web&servers=web-01,web-02,web-03").text(), "No server will be left in web")
		lacks(t, "a tenant's own balancer", s.get(path+"/stop").text(), "belongs to")

		owned := s.path("load-balancers/" + peek(s.world, func(c *sim.Cloud) string { return c.Cluster("shop-prod").Balancer.Name }))
		contains(t, "a cluster's balancer", s.get(owned).text(), "shop-prod", ":6443")
		contains(t, "its form", s.get(owned+"/describe?description=x").text(), "belongs to the Kubernetes cluster shop-prod")

		s.sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusInternalServerError})
		s.sim.With(func(c *sim.Cloud) { c.Balancer("shop-web").Frontends[1].Backend = "lost" })
		contains(t, "the tree with no VMs and a lost backend", s.get(path).text(), "could not be read", "web-01", "Its backend lost is missing")
	})
}

func TestBalancerRights(t *testing.T) {
	w := newWorld(t)
	path := peek(w, func(c *sim.Cloud) string { return fmt.Sprint("/user/load-balancers/", c.Balancer("shop-web").ID) })
	reader := w.as(sim.Reader)
	contains(t, "the reader's page", reader.get(path).expect(http.StatusOK).text(), "web-01")
	refused := reader.await(reader.submit("/api/v1"+path+"/remove-servers", `{"backend": "web", "servers": "web-01"}`).ID, "failed")
	contains(t, "the error", refused.Error.Message, "do not have the right")
	equal(t, "servers", peek(w, func(c *sim.Cloud) int { return len(c.Balancer("shop-web").Backends[0].Servers) }), 3)
	equal(t, "the neighbour's list", w.as(sim.Neighbour).names("/api/v1/user/load-balancers"), []string{"tracking-api"})
	w.as(sim.Neighbour).get(path).expect(http.StatusForbidden)
}
