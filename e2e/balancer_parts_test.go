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

// The routes of shop-web as it is seeded.
const (
	httpRoute    = "http>web public@front:80"
	officeRoute  = "office>web private@back:8080"
	webRoute     = "web roundrobin web-01@web-01:8080 web-02@web-02:8080 web-03@web-03:8080"
	reportsRoute = "reports leastconn batch-01@batch-01:9000"
)

// routesOf spells a balancer's frontends, then its backends, one on each line.
func routesOf(lb *sim.Balancer) (routes []string) {
	line := func(head string, endpoints []sim.Endpoint) {
		for _, e := range endpoints {
			head += fmt.Sprintf(" %s@%s:%d", e.Name, e.Address, e.Port)
		}
		routes = append(routes, head)
	}
	for _, f := range lb.Frontends {
		line(f.Name+">"+f.Backend, f.Bindings)
	}
	for _, b := range lb.Backends {
		line(b.Name+" "+b.Algorithm, b.Servers)
	}
	return routes
}

// routesAre asserts all the parts of shop-web.
// An address is given as a VM's name, or as the balancer's own front, back or
// shared.
func routesAre(want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		lb := c.Balancer("shop-web")
		var names []string
		name := func(nic *sim.NIC, name string) {
			if nic != nil {
				names = append(names, "@"+nic.IP.String()+":", "@"+name+":")
			}
		}
		name(lb.Primary.Front, "front")
		name(lb.Primary.Back, "back")
		name(lb.Floating.Front, "shared")
		for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Group == lb.Group && len(vm.NICs) > 0 }) {
			name(vm.NICs[0], vm.Name)
		}
		expect.Equal(t, "routes", strings.NewReplacer(names...).Replace(strings.Join(routesOf(lb), "\n")),
			strings.Join(want, "\n"))
	}
}

func TestBalancerBackends(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Do: shopWeb + "add-backend", Version: sim.V388,
			Writes: []string{"lb/backendCreate", "lb/backendServerAdd", "lb/backendServerAdd"},
			Input:  `{"name": "sql", "algorithm": "Static-RR", "vms": [{"vm": "db-01"}], "addresses": "spare=10.10.0.200", "port": 5432, "interval": "10 000", "weight": 0}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				routesAre(httpRoute, officeRoute, webRoute, reportsRoute,
					"sql static-rr db-01@db-01:5432 spare@10.10.0.200:5432")(t, c)
				sql := c.Balancer("shop-web").Backends[2]
				want := sim.ServerSettings{Inter: 10000, DownInter: 1000, SlowStart: 60000, Rise: 2, Fall: 2,
					MaxConn: 250, MaxQueue: 256}
				expect.Equal(t, "settings", []sim.ServerSettings{sql.DefaultSettings(),
					sql.OptionsOf("db-01").ServerSettings}, []sim.ServerSettings{want, want})
			}},
		{Name: "a taken name", Do: shopWeb + "add-backend", Input: `{"name": "web"}`,
			Refused: "name: This name is taken"},
		{Name: "a name with a space", Do: shopWeb + "add-backend", Input: `{"name": "my app"}`,
			Refused: "name: Use from 2 to 128 Latin"},
		{Name: "servers need a port", Do: shopWeb + "add-backend", Input: `{"name": "sql", "addresses": "10.10.0.200"}`,
			Refused: "port: This is required"},
		{Do: shopWeb + "edit-backend",
			Input: `{"backend": "web", "algorithm": "leastconn", "down_interval": 1, "slow_start": 0, "rise": 3, "fall": 4, "max_connections": 5, "max_queue": 6}`,
			Then: onShopWeb(func(t testing.TB, lb *sim.Balancer) {
				expect.Equal(t, "algorithm", lb.Backends[0].Algorithm, "leastconn")
				expect.Equal(t, "defaults", lb.Backends[0].DefaultSettings(), sim.ServerSettings{Inter: 5000,
					DownInter: 1, Rise: 3, Fall: 4, MaxConn: 5, MaxQueue: 6, Weight: 100})
			})},
		{Name: "deleted in reverse", Do: shopWeb + "delete-backend", Input: `{"backend": "web"}`,
			Then: routesAre(reportsRoute),
			Writes: []string{"lb/frontendBindDelete", "lb/frontendDelete", "lb/frontendBindDelete", "lb/frontendDelete",
				"lb/backendServerDelete", "lb/backendServerDelete", "lb/backendServerDelete", "lb/backendDelete"}},
		{Name: "no backend is named", Do: shopWeb + "delete-backend", Refused: "backend: This is required"},
	})
}

func TestBalancerServers(t *testing.T) {
	const add, swap = shopWeb +
		"add-servers", `{"backend": "reports", "vms": [{"vm": "db-01"}], "remove": ["batch-01"]}`
	swapped := routesAre(httpRoute, officeRoute, webRoute, "reports leastconn db-01@db-01:9000")
	harness.RunActions(t, []harness.ActionCase{
		{Name: "in before out", Do: add, Version: sim.V46, Input: swap,
			Writes: []string{"lb/backendServerAdd", "lb/backendServerDelete"}, Then: swapped},
		{Name: "a refused add takes none out", Do: add, Input: swap,
			Faults: []sim.Fault{harness.Refusal("lb/backendServerAdd")},
			Fails:  "not today", Then: routesAre(httpRoute, officeRoute, webRoute, reportsRoute)},
		{Name: "a lost reply is not sent again", Do: add, Input: swap,
			Writes: []string{"lb/backendServerAdd", "lb/backendServerDelete"},
			Faults: []sim.Fault{{Path: "lb/backendServerAdd", Times: 1, Status: http.StatusServiceUnavailable,
				AfterEffect: true}}, Then: swapped},
		{Name: "names are made up", Do: add, Arrange: func(c *sim.Cloud) { c.VM("db-01").Name = "база" },
			Input: `{"backend": "reports", "vms": [{"vm": "batch-01"}, {"vm": "база"}], "port": 81, "addresses": "10.10.0.200,10.10.0.200:82\r\n 10.10.0.201;", "check": false}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				address := strings.ReplaceAll(c.VM("база").NICs[0].IP.String(), ".", "-")
				routesAre(httpRoute, officeRoute, webRoute,
					reportsRoute+" batch-01-81@batch-01:81 "+address+"-81@база:81"+
						" 10-10-0-200@10.10.0.200:81 10-10-0-200-82@10.10.0.200:82 10-10-0-201@10.10.0.201:81")(t, c)
				expect.Equal(t, "check", c.Balancer("shop-web").Backends[1].OptionsOf("batch-01-81").Check, "disabled")
			}},
		{Name: "by address alone", Do: add, Input: `{"backend": "reports", "vms": [], "addresses": "far=192.0.2.7:81"}`,
			Then: routesAre(httpRoute, officeRoute, webRoute, reportsRoute+" far@192.0.2.7:81")},
		{Name: "a member already", Do: add, Input: `{"backend": "web", "vms": [{"vm": "web-02"}]}`,
			Refused: "vms.0.vm: web-02: The backend has"},
		{Name: "a VM out of reach", Do: add, Refused: "vms.0.vm: stage-app cannot be used here",
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"backend": "web", "vms": [{"vm": %d}]}`, c.VM("stage-app").ID)
			}},
		{Name: "a bad port", Do: add, Input: `{"backend": "web", "addresses": "10.10.0.200:70000"}`,
			Refused: "addresses: 10.10.0.200:70000: Use a port"},

		{Name: "a drain keeps the rest", Do: shopWeb + "edit-server",
			Input: `{"backend": "web", "server": "web-02", "weight": 0}`,
			First: []harness.ActionCase{{Do: shopWeb + "edit-server",
				Input: `{"backend": "web", "server": "web-02", "port": 81, "check": false, "rise": 5}`}},
			Then: func(t testing.TB, c *sim.Cloud) {
				routesAre(httpRoute, officeRoute, strings.Replace(webRoute, "web-02:8080", "web-02:81", 1),
					reportsRoute)(t, c)
				options := c.Balancer("shop-web").Backends[0].OptionsOf("web-02")
				expect.Equal(t, "options", fmt.Sprintln(options.Weight, options.Check, options.Rise), "0 disabled 5\n")
			}},
		{Name: "too heavy", Do: shopWeb + "edit-server", Input: `{"backend": "web", "server": "web-02", "weight": 256}`,
			Refused: "weight: Use a value from 0 to 255"},
		{Do: shopWeb + "remove-servers", Input: `{"backend": "web", "servers": "web-03, web-01"}`,
			Then: routesAre(httpRoute, officeRoute, "web roundrobin web-02@web-02:8080", reportsRoute)},
		{Name: "another backend's server", Do: shopWeb + "remove-servers",
			Input: `{"backend": "web", "servers": ["batch-01"]}`, Refused: "servers: batch-01: It is no longer there"},
	})
}

func TestBalancerFrontends(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a pair publishes on its shared address", Do: shopWeb + "publish",
			Input:  `{"backend": "web", "port": 443}`,
			First:  []harness.ActionCase{{Do: shopWeb + "make-highly-available", Input: `{"confirm": "shop-web"}`}},
			Writes: []string{"lb/frontendCreate", "lb/frontendBind"},
			Then:   routesAre(httpRoute, officeRoute, "port-443>web port-443@shared:443", webRoute, reportsRoute)},
		{Name: "a port that is taken", Do: shopWeb + "publish", Input: `{"backend": "reports", "port": 80}`,
			Refused: "port: The frontend http listens on"},
		{Name: "an address in neither network", Do: shopWeb + "publish",
			Input:   `{"backend": "web", "port": 443, "address": "10.20.0.5"}`,
			Refused: "address: 10.20.0.5 is outside the balancer's networks"},
		{Do: shopWeb + "add-binding",
			Input: `{"frontend": "http", "port": 80, "address": " 10.10.0.250 ", "name": "inside"}`,
			Then:  routesAre(httpRoute+" inside@10.10.0.250:80", officeRoute, webRoute, reportsRoute)},
		{Do: shopWeb + "edit-binding", Input: `{"frontend": "office", "binding": "private", "port": 80}`,
			Writes: []string{"lb/frontendBindingUpdate"},
			Then:   routesAre(httpRoute, "office>web private@back:80", webRoute, reportsRoute)},
		{Do: shopWeb + "delete-binding", Input: `{"frontend": "office", "binding": "private"}`,
			Then: routesAre(httpRoute, "office>web", webRoute, reportsRoute)},
		{Do: shopWeb + "switch-backend", Input: `{"frontend": "office", "backend": "reports"}`,
			Then: routesAre(httpRoute, "office>reports private@back:8080", webRoute, reportsRoute)},
		{Do: shopWeb + "delete-frontend", Input: `{"frontend": "http"}`,
			Then: routesAre(officeRoute, webRoute, reportsRoute)},
	})
}

func TestBrowserSwapsABalancersServersAndPublishesAPort(t *testing.T) {
	w := harness.NewWorld(t)
	for _, name := range []string{"web-04", "web-05"} {
		w.As(sim.Tenant).Run(userAPI+"/vms", `{"name": "`+name+`", "group": "production", "image": "Debian 12"}`)
	}
	const web = `document.querySelector('[aria-label="Backend web"]')`
	b := w.InBrowser(sim.Tenant)
	b.Click("Load balancers")
	b.Click("shop-web")
	b.ClickOn(web + ` && control("Add servers", ` + web + `)`)
	b.Pick("Virtual machine", "web-04")
	b.See("Add the server web-04")
	b.Click("Add")
	b.Until(`shown(".picker").length === 2`)
	b.Pick("Virtual machine", "web-05")
	for _, name := range []string{"web-01", "web-02"} {
		b.Click(fmt.Sprintf("%s (%s:8080)", name, w.VM(name).NICs[0].IP))
		b.See("Take the server " + name)
	}
	b.Confirm("Add servers")
	b.Until(web + `.innerText.includes("web-05") && !` + web + `.innerText.includes("web-02")`)

	b.Click("Actions for web-03")
	b.Click("Take servers out")
	b.See("Take the server web-03")
	b.Confirm("Take servers out")
	b.Until(`!` + web + `.innerText.includes("web-03")`)

	b.ClickOn(`control("Publish a port", ` + web + `.parentElement)`)
	b.Fill("Port", "443")
	b.See("Create the frontend port-443")
	b.Confirm("Publish a port")
	b.Until(web + `.parentElement.innerText.includes(":443")`)
	w.Sim.With(func(c *sim.Cloud) {
		routesAre(httpRoute, officeRoute, "port-443>web port-443@front:443",
			"web roundrobin web-04@web-04:8080 web-05@web-05:8080", reportsRoute)(t, c)
	})
}
