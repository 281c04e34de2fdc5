package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/internal/sim"
)

// vinsIs asserts a private network's status, range and uplink, such as "ENABLED 10.0.0.0/24 internet".
func vinsIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		v, uplink := c.VinsNamed(name), "none"
		if v.Uplink != nil {
			uplink = v.Uplink.Network.Name
		}
		equal(t, "the network", fmt.Sprint(v.Status, " ", v.Prefix, " ", uplink), want)
	}
}

func newVins(more string) string {
	return `{"name": "dmz", "group": "production", "network": " 10.50.0.0 / 24"` + more + `}`
}

func TestVinsCreate(t *testing.T) {
	const create = "vins/new/create"
	runActions(t, []actionCase{
		{name: "no uplink", do: create, version: sim.V388, input: newVins(""), writes: []string{"vins/createInRG"}, then: func(t testing.TB, c *sim.Cloud) {
			vinsIs("dmz", "ENABLED 10.50.0.0/24 none")(t, c)
			equal(t, "prepared addresses", c.VinsNamed("dmz").PreReservations, 32)
		}},
		{name: "the default uplink", do: create, input: newVins(`, "connect": true, "pre_reservations": 0`), then: func(t testing.TB, c *sim.Cloud) {
			vinsIs("dmz", "ENABLED 10.50.0.0/24 internet")(t, c)
			equal(t, "prepared addresses", c.VinsNamed("dmz").PreReservations, 0)
		}},
		{name: "with all its parts", do: create, version: sim.V46,
			input: newVins(`, "connect": true, "extnet": "internet", "ip": "203.0.113.99", "description": "Edge", "excluded": "10.50.0.9;\r\n10.50.0.8",
				"routes": [{"destination": "172.30.0.0/15", "gateway": "10.50.0.9"}], "nat": [{"ports": "443", "local_ip": "10.50.0.20"}]`),
			writes: []string{"vins/createInRG", "vins/ipReserve", "vins/ipReserve", "vins/natRuleAdd"},
			then: func(t testing.TB, c *sim.Cloud) {
				v := c.VinsNamed("dmz")
				equal(t, "address and description", fmt.Sprint(v.Uplink.IP, " ", v.Description), "203.0.113.99 Edge")
				reservationsAre("dmz", "EXCLUDE 10.50.0.9 ", "EXCLUDE 10.50.0.8 ")(t, c)
				staticRoutesAre("dmz", "172.30.0.0/15 10.50.0.9")(t, c)
				natRulesAre("dmz", "tcp 443-443 10.50.0.20:443")(t, c)
			}},
		{name: "in an account, under a name that a group has", do: create,
			input:  `{"name": "prod-net", "scope": "account", "account": "northwind-retail", "location": "north"}`,
			writes: []string{"vins/createInAccount"}, then: func(t testing.TB, c *sim.Cloud) {
				v := c.VinsNamed("prod-net")
				equal(t, "its place", fmt.Sprint(v.Group == nil, " ", v.Account.Name, " ", v.Grid.Name), "true northwind-retail North")
			}},
		{name: "a taken name", do: create, input: `{"name": "backbone", "scope": "account", "account": "northwind-retail", "location": "central"}`, refused: "name: This name is taken"},
		{name: "a name in the bin", do: create, input: `{"name": "old-net", "group": "production"}`, refused: "name: One in the recycle bin"},
		{name: "no room for a VM", do: create, input: `{"name": "dmz", "group": "production", "network": "10.50.0.0/31"}`, refused: "network: This leaves no address"},
		{name: "an address with no network", do: create, input: newVins(`, "connect": true, "ip": "203.0.113.99"`), refused: "ip: Choose the external network"},
		{name: "another grid's network", do: create, input: newVins(`, "connect": true, "extnet": "internet-north"`), refused: "extnet: internet-north"},
		{name: "rules that clash", do: create, refused: "nat.1.ports:",
			input: newVins(`, "connect": true, "nat": [{"ports": "80-90", "local_ip": "10.50.0.2"}, {"ports": "90", "local_ip": "10.50.0.3"}]`)},
	})
}

func TestVinsUplink(t *testing.T) {
	const keptAddress = `{"extnet": "internet", "ip": "203.0.113.241"}`
	address := func(c *sim.Cloud) string { return c.VinsNamed("finance-net").Uplink.IP.String() }
	runActions(t, []actionCase{
		{name: "connect an account's own", do: "vins/backbone/connect", input: `{"extnet": "internet", "ip": "203.0.113.77"}`, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "address", c.VinsNamed("backbone").Uplink.IP.String(), "203.0.113.77")
		}},
		{name: "connect to the default", do: "vins/stage-net/connect", then: vinsIs("stage-net", "ENABLED 10.20.0.0/24 internet")},
		{name: "quota", do: "vins/stage-net/connect", arrange: func(c *sim.Cloud) { c.Group("staging").Quota.PublicIPs = 0 },
			refused: "extnet: Over the quota of resource group staging"},
		{name: "an excluded address", do: "vins/stage-net/connect", input: `{"extnet": "internet", "ip": "203.0.113.253"}`, refused: "ip: This address is taken"},
		{name: "a kept address that another router has", do: "vins/stage-net/connect", input: keptAddress,
			first: []actionCase{{do: "vins/backbone/connect", input: keptAddress}}, refused: "ip: This address is taken"},
		{name: "a network closed to the account", do: "vins/stage-net/connect", refused: "extnet: ",
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"extnet": %d}`, c.Extnet("office-link").ID) }},
		{name: "a change keeps the address asked for, and the rules", do: "vins/finance-net/change-uplink", input: `{"extnet": "internet-north", "ip": "198.51.100.200"}`,
			writes: []string{"vins/natRuleDel", "vins/extNetDisconnect", "vins/extNetConnect", "vins/natRuleAdd"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "address", address(c), "198.51.100.200")
				natRulesAre("finance-net", seededNATRule)(t, c)
			}},
		{name: "a failed change puts it all back", do: "vins/finance-net/change-uplink", input: `{"extnet": "internet-north", "ip": "198.51.100.200"}`,
			faults: []sim.Fault{refusal("vins/extNetConnect")}, fails: "not today", then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "address", address(c), "198.51.100.2")
				natRulesAre("finance-net", seededNATRule)(t, c)
			}},
		{name: "the same uplink", do: "vins/prod-net/change-uplink", input: `{"extnet": "internet"}`, refused: "nothing to change"},
		{do: "vins/finance-net/disconnect", writes: []string{"vins/extNetDisconnect"}, then: vinsIs("finance-net", "ENABLED 10.30.0.0/24 none")},
	})
}

func TestVinsRouter(t *testing.T) {
	routerIs := func(want sim.Router) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "the router", c.VinsNamed("prod-net").Router, want) }
	}
	fall := func(c *sim.Cloud) { c.VinsNamed("prod-net").Router.TechStatus = "DOWN" }
	const limits = `{"egress_rate": "100 000", "ingress_rate": 50000, "ingress_burst": 800}`
	runActions(t, []actionCase{
		{do: "vins/prod-net/restart-router", then: routerIs(sim.Router{TechStatus: "STARTED", Restarts: 1})},
		{do: "vins/prod-net/redeploy-router", arrange: fall, then: routerIs(sim.Router{TechStatus: "STARTED", Redeploys: 1})},
		{name: "no restart when it is down", do: "vins/prod-net/restart-router", arrange: fall, refused: "router is not running"},
		{do: "vins/prod-net/stop-router", only: "admin", first: []actionCase{{do: "vins/prod-net/reset-router"}}, then: routerIs(sim.Router{TechStatus: "STOPPED", Resets: 1})},
		{do: "vins/prod-net/start-router", only: "admin", arrange: fall, then: routerIs(sim.Router{TechStatus: "STARTED"})},
		{do: "vins/new/raise-routers", only: "admin", arrange: fall, then: routerIs(sim.Router{TechStatus: "STARTED"})},
		{do: "vins/prod-net/qos", only: "admin", input: limits, writes: []string{"vins/defaultQosUpdate", "vins/netQos"}, then: func(t testing.TB, c *sim.Cloud) {
			v, want := c.VinsNamed("prod-net"), sim.QoS{EgressRate: 100_000, IngressRate: 50_000, IngressBurst: 800}
			equal(t, "limits", []sim.QoS{v.DefaultQoS, v.QoS}, []sim.QoS{want, want})
		}},
		{name: "an ignored burst is a failure", do: "vins/prod-net/qos", only: "admin", input: limits,
			faults: []sim.Fault{{Path: "vins/defaultQosUpdate", Ignore: []string{"ingress_birst"}}}, fails: "platform", writes: []string{"vins/defaultQosUpdate"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "burst", c.VinsNamed("prod-net").DefaultQoS.IngressBurst, 0)
			}},
	})
}

func TestVinsLifecycle(t *testing.T) {
	runActions(t, []actionCase{
		{do: "vins/backbone/enable", first: []actionCase{{do: "vins/backbone/disable"}}, then: vinsIs("backbone", "ENABLED 10.100.0.0/22 none")},
		{name: "disabled", do: "vins/backbone/reserve", first: []actionCase{{do: "vins/backbone/disable"}}, refused: "Enable it first"},
		{do: "vins/backbone/delete", then: vinsIs("backbone", "DELETED 10.100.0.0/22 none")},
		{do: "vins/old-net/restore", writes: []string{"vins/restore"}, then: vinsIs("old-net", "ENABLED 10.9.0.0/24 none")},
		{name: "from the bin", do: "vins/old-net/delete", input: `{"confirm": "old-net"}`, then: vinsIs("old-net", "DESTROYED 10.9.0.0/24 none")},
		{name: "VMs are not detached unasked", do: "vins/finance-net/delete", refused: "detach: VMs are attached to it"},
		{name: "detaching needs the name", do: "vins/finance-net/delete", input: `{"detach": true}`, refused: "confirm: This cannot be undone"},
		{name: "VMs are detached", do: "vins/finance-net/delete", input: `{"detach": true, "permanently": true, "confirm": "finance-net"}`,
			then: func(t testing.TB, c *sim.Cloud) {
				vinsIs("finance-net", "DESTROYED 10.30.0.0/24 none")(t, c)
				equal(t, "interfaces", len(c.VM("ledger-app").NICs), 0)
			}},
		{name: "not from under a balancer or a cluster", do: "vins/prod-net/delete", input: `{"detach": true, "confirm": "prod-net"}`, refused: "Load balancers: shop-web. Floating IPs: "},
	})
}

// tableText is the cells of a page's tables, parted by spaces.
func (s session) tableText(path string) string {
	cells := s.get(path).expect(http.StatusOK).find("main td").Map(func(_ int, cell *goquery.Selection) string { return strings.TrimSpace(cell.Text()) })
	return strings.Join(cells, " ")
}

func TestVinsPages(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		page := s.path("vins/prod-net")
		text := func(path string) string { return s.get(path).expect(http.StatusOK).text() }
		contains(t, "the overview", text(page), "10.10.0.0/24", "10.10.0.1", "10.10.0.2-10.10.0.254", "internet", "203.0.113.2", "Running", "web-01", "production")
		lacks(t, "the overview", text(page), "stage-app", "tracker-01")
		contains(t, "the addresses", s.tableText(page+"?tab=addresses"), "10.10.0.2 In use web-01", "10.10.0.245 Virtual address", "10.10.0.254 Never given out")
		contains(t, "the routes", s.tableText(page+"?tab=routes"), "172.31.0.0/16 10.10.0.254")
		contains(t, "the audit", s.tableText(page+"?tab=audit"), "vins/staticRouteAdd")
		contains(t, "the rules", s.tableText(s.path("vins/finance-net")+"?tab=nat"), "198.51.100.2:1560-1591 10.30.0.2:1560-1591 ledger-app")
		contains(t, "the delete", text(s.path("vins/finance-net/delete")+"?detach=true"), "ledger-sql", "loses its interface", "Бухгалтерия", "loses its default network")
		equal(t, "the recycle bin", s.names("/api/v1/"+s.mode+"/vins?state=deleted"), []string{"old-net"})
		equal(t, "the admin's actions", s.get(page+"/stop-router").status == http.StatusOK, s.mode == "admin")

		s.sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusForbidden})
		contains(t, "the page with a panel refused", text(page), "You do not have the right", "203.0.113.2")
	})
}

func TestVinsReaderChangesNothing(t *testing.T) {
	w := newWorld(t)
	viktor := session{w, w.as(sim.Reader), "user"}
	contains(t, "the addresses", viktor.tableText(viktor.path("vins/prod-net")+"?tab=addresses"), "10.10.0.254")
	release := viktor.submit("/api/v1"+viktor.path("vins/prod-net/release"), `{"ips": "10.10.0.254"}`)
	contains(t, "the error", viktor.await(release.ID, "failed").Error.Message, "right")
	w.sim.With(func(c *sim.Cloud) { reservationsAre("prod-net", seededVIP, seededExclusion)(t, c) })
	w.as(sim.Neighbour).get(viktor.path("vins/prod-net")).expect(http.StatusNotFound)
}
