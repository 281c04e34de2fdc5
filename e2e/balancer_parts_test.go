package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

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

// routesAre asserts all the parts of shop-web. An address is given as a VM's name, or as the balancer's own front, back or shared.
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
		equal(t, "routes", strings.NewReplacer(names...).Replace(strings.Join(routesOf(lb), "\n")), strings.Join(want, "\n"))
	}
}

func TestBalancerBackends(t *testing.T) {
	runActions(t, []actionCase{
		{do: shopWeb + "add-backend", version: sim.V388, writes: []string{"lb/backendCreate", "lb/backendServerAdd", "lb/backendServerAdd"},
			input: `{"name": "sql", "algorithm": "Static-RR", "vms": [{"vm": "db-01"}], "addresses": "spare=10.10.0.200", "port": 5432, "interval": "10 000", "weight": 0}`,
			then: func(t testing.TB, c *sim.Cloud) {
				routesAre(httpRoute, officeRoute, webRoute, reportsRoute, "sql static-rr db-01@db-01:5432 spare@10.10.0.200:5432")(t, c)
				sql := c.Balancer("shop-web").Backends[2]
				want := sim.ServerSettings{Inter: 10000, DownInter: 1000, SlowStart: 60000, Rise: 2, Fall: 2, MaxConn: 250, MaxQueue: 256}
				equal(t, "settings", []sim.ServerSettings{sql.DefaultSettings(), sql.OptionsOf("db-01").ServerSettings}, []sim.ServerSettings{want, want})
			}},
		{name: "a taken name", do: shopWeb + "add-backend", input: `{"name": "web"}`, refused: "name: This name is taken"},
		{name: "a name with a space", do: shopWeb + "add-backend", input: `{"name": "my app"}`, refused: "name: Use from 2 to 128 Latin"},
		{name: "servers need a port", do: shopWeb + "add-backend", input: `{"name": "sql", "addresses": "10.10.0.200"}`, refused: "port: This is required"},
		{do: shopWeb + "edit-backend", input: `{"backend": "web", "algorithm": "leastconn", "down_interval": 1, "slow_start": 0, "rise": 3, "fall": 4, "max_connections": 5, "max_queue": 6}`,
			then: onShopWeb(func(t testing.TB, lb *sim.Balancer) {
				equal(t, "algorithm", lb.Backends[0].Algorithm, "leastconn")
				equal(t, "defaults", lb.Backends[0].DefaultSettings(), sim.ServerSettings{Inter: 5000, DownInter: 1, Rise: 3, Fall: 4, MaxConn: 5, MaxQueue: 6, Weight: 100})
			})},
		{name: "deleted in reverse", do: shopWeb + "delete-backend", input: `{"backend": "web"}`, then: routesAre(reportsRoute),
			writes: []string{"lb/frontendBindDelete", "lb/frontendDelete", "lb/frontendBindDelete", "lb/frontendDelete",
				"lb/backendServerDelete", "lb/backendServerDelete", "lb/backendServerDelete", "lb/backendDelete"}},
		{name: "no backend is named", do: shopWeb + "delete-backend", refused: "backend: This is required"},
	})
}

func TestBalancerServers(t *testing.T) {
	const add, swap = shopWeb + "add-servers", `{"backend": "reports", "vms": [{"vm": "db-01"}], "remove": ["batch-01"]}`
	swapped := routesAre(httpRoute, officeRoute, webRoute, "reports leastconn db-01@db-01:9000")
	runActions(t, []actionCase{
		{name: "in before out", do: add, version: sim.V46, input: swap, writes: []string{"lb/backendServerAdd", "lb/backendServerDelete"}, then: swapped},
		{name: "a refused add takes none out", do: add, input: swap, faults: []sim.Fault{refusal("lb/backendServerAdd")},
			fails: "not today", then: routesAre(httpRoute, officeRoute, webRoute, reportsRoute)},
		{name: "a lost reply is not sent again", do: add, input: swap, writes: []string{"lb/backendServerAdd", "lb/backendServerDelete"},
			faults: []sim.Fault{{Path: "lb/backendServerAdd", Times: 1, Status: http.StatusServiceUnavailable, AfterEffect: true}}, then: swapped},
		{name: "names are made up", do: add, arrange: func(c *sim.Cloud) { c.VM("db-01").Name = "база" },
			input: `{"backend": "reports", "vms": [{"vm": "batch-01"}, {"vm": "база"}], "port": 81, "addresses": "10.10.0.200,10.10.0.200:82\r\n 10.10.0.201;", "check": false}`,
			then: func(t testing.TB, c *sim.Cloud) {
				address := strings.ReplaceAll(c.VM("база").NICs[0].IP.String(), ".", "-")
				routesAre(httpRoute, officeRoute, webRoute, reportsRoute+" batch-01-81@batch-01:81 "+address+"-81@база:81"+
					" 10-10-0-200@10.10.0.200:81 10-10-0-200-82@10.10.0.200:82 10-10-0-201@10.10.0.201:81")(t, c)
				equal(t, "check", c.Balancer("shop-web").Backends[1].OptionsOf("batch-01-81").Check, "disabled")
			}},
		{name: "by address alone", do: add, input: `{"backend": "reports", "vms": [], "addresses": "far=192.0.2.7:81"}`,
			then: routesAre(httpRoute, officeRoute, webRoute, reportsRoute+" far@192.0.2.7:81")},
		{name: "a member already", do: add, input: `{"backend": "web", "vms": [{"vm": "web-02"}]}`, refused: "vms.0.vm: web-02: The backend has"},
		{name: "a VM out of reach", do: add, refused: "vms.0.vm: stage-app cannot be used here",
			inputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"backend": "web", "vms": [{"vm": %d}]}`, c.VM("stage-app").ID)
			}},
		{name: "a bad port", do: add, input: `{"backend": "web", "addresses": "10.10.0.200:70000"}`, refused: "addresses: 10.10.0.200:70000: Use a port"},

		{name: "a drain keeps the rest", do: shopWeb + "edit-server", input: `{"backend": "web", "server": "web-02", "weight": 0}`,
			first: []actionCase{{do: shopWeb + "edit-server", input: `{"backend": "web", "server": "web-02", "port": 81, "check": false, "rise": 5}`}},
			then: func(t testing.TB, c *sim.Cloud) {
				routesAre(httpRoute, officeRoute, strings.Replace(webRoute, "web-02:8080", "web-02:81", 1), reportsRoute)(t, c)
				options := c.Balancer("shop-web").Backends[0].OptionsOf("web-02")
				equal(t, "options", fmt.Sprintln(options.Weight, options.Check, options.Rise), "0 disabled 5\n")
			}},
		{name: "too heavy", do: shopWeb + "edit-server", input: `{"backend": "web", "server": "web-02", "weight": 256}`, refused: "weight: Use a value from 0 to 255"},
		{do: shopWeb + "remove-servers", input: `{"backend": "web", "servers": "web-03, web-01"}`,
			then: routesAre(httpRoute, officeRoute, "web roundrobin web-02@web-02:8080", reportsRoute)},
		{name: "another backend's server", do: shopWeb + "remove-servers", input: `{"backend": "web", "servers": ["batch-01"]}`, refused: "servers: batch-01: Choose one of"},
	})
}

func TestBalancerFrontends(t *testing.T) {
	runActions(t, []actionCase{
		{name: "a pair publishes on its shared address", do: shopWeb + "publish", input: `{"backend": "web", "port": 443}`,
			first:  []actionCase{{do: shopWeb + "make-highly-available", input: `{"confirm": "shop-web"}`}},
			writes: []string{"lb/frontendCreate", "lb/frontendBind"}, then: routesAre(httpRoute, officeRoute, "port-443>web port-443@shared:443", webRoute, reportsRoute)},
		{name: "a port that is taken", do: shopWeb + "publish", input: `{"backend": "reports", "port": 80}`, refused: "port: The frontend http listens on"},
		{name: "an address in neither network", do: shopWeb + "publish", input: `{"backend": "web", "port": 443, "address": "10.20.0.5"}`,
			refused: "address: 10.20.0.5 is outside the balancer's networks"},
		{do: shopWeb + "add-binding", input: `{"frontend": "http", "port": 80, "address": " 10.10.0.250 ", "name": "inside"}`,
			then: routesAre(httpRoute+" inside@10.10.0.250:80", officeRoute, webRoute, reportsRoute)},
		{do: shopWeb + "edit-binding", input: `{"frontend": "office", "binding": "private", "port": 80}`, writes: []string{"lb/frontendBindingUpdate"},
			then: routesAre(httpRoute, "office>web private@back:80", webRoute, reportsRoute)},
		{do: shopWeb + "delete-binding", input: `{"frontend": "office", "binding": "private"}`, then: routesAre(httpRoute, "office>web", webRoute, reportsRoute)},
		{do: shopWeb + "switch-backend", input: `{"frontend": "office", "backend": "reports"}`,
			then: routesAre(httpRoute, "office>reports private@back:8080", webRoute, reportsRoute)},
		{do: shopWeb + "delete-frontend", input: `{"frontend": "http"}`, then: routesAre(officeRoute, webRoute, reportsRoute)},
	})
}

func TestBrowserSwapsABalancersServersAndPublishesAPort(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"web-04", "web-05"} {
		w.as(sim.Tenant).run(userAPI+"/vms", `{"name": "`+name+`", "group": "production", "image": "Debian 12"}`)
	}
	const web = `document.querySelector('[aria-label="Backend web"]')`
	b := w.inBrowser(sim.Tenant)
	b.click("Load balancers")
	b.click("shop-web")
	b.clickOn(web + ` && control("Add servers", ` + web + `)`)
	b.pick("Virtual machine", "web-04")
	b.see("Add the server web-04")
	b.click("Add")
	b.until(`shown(".picker").length === 2`)
	b.pick("Virtual machine", "web-05")
	for _, name := range []string{"web-01", "web-02"} {
		b.click(fmt.Sprintf("%s (%s:8080)", name, w.vm(name).NICs[0].IP))
		b.see("Take the server " + name)
	}
	b.confirm("Add servers")
	b.until(web + `.innerText.includes("web-05") && !` + web + `.innerText.includes("web-02")`)

	b.click("Actions for web-03")
	b.click("Take servers out")
	b.see("Take the server web-03")
	b.confirm("Take servers out")
	b.until(`!` + web + `.innerText.includes("web-03")`)

	b.clickOn(`control("Publish a port", ` + web + `.parentElement)`)
	b.fill("Port", "443")
	b.see("Create the frontend port-443")
	b.confirm("Publish a port")
	b.until(web + `.parentElement.innerText.includes(":443")`)
	w.sim.With(func(c *sim.Cloud) {
		routesAre(httpRoute, officeRoute, "port-443>web port-443@front:443", "web roundrobin web-04@web-04:8080 web-05@web-05:8080", reportsRoute)(t, c)
	})
}
