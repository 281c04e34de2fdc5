package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// vinsIs asserts a private network's status, range and uplink, such as "ENABLED 10.0.0.0/24 internet".
func vinsIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		v, uplink := c.VinsNamed(name), "none"
		if v.Uplink != nil {
			uplink = v.Uplink.Network.Name
		}
		expect.Equal(t, "the network", fmt.Sprint(v.Status, " ", v.Prefix, " ", uplink), want)
	}
}

func newVins(more string) string {
	return `{"name": "dmz", "group": "production", "network": " 10.50.0.0 / 24"` + more + `}`
}

func TestVinsCreate(t *testing.T) {
	const create = "vins/new/create"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "no uplink", Do: create, Version: sim.V388, Input: newVins(""), Writes: []string{"vins/createInRG"},
			Then: func(t testing.TB, c *sim.Cloud) {
				vinsIs("dmz", "ENABLED 10.50.0.0/24 none")(t, c)
				expect.Equal(t, "prepared addresses", c.VinsNamed("dmz").PreReservations, 32)
			}},
		{Name: "the default uplink", Do: create, Input: newVins(`, "connect": true, "pre_reservations": 0`),
			Then: func(t testing.TB, c *sim.Cloud) {
				vinsIs("dmz", "ENABLED 10.50.0.0/24 internet")(t, c)
				expect.Equal(t, "prepared addresses", c.VinsNamed("dmz").PreReservations, 0)
			}},
		{Name: "with all its parts", Do: create, Version: sim.V46,
			Input: newVins(
				`, "connect": true, "extnet": "internet", "ip": "203.0.113.99", "description": "Edge", "excluded": "10.50.0.9;\r\n10.50.0.8",
				"routes": [{"destination": "172.30.0.0/15", "gateway": "10.50.0.9"}], "nat": [{"ports": "443", "local_ip": "10.50.0.20"}]`),
			Writes: []string{"vins/createInRG", "vins/ipReserve", "vins/ipReserve", "vins/natRuleAdd"},
			Then: func(t testing.TB, c *sim.Cloud) {
				v := c.VinsNamed("dmz")
				expect.Equal(t, "address and description", fmt.Sprint(v.Uplink.IP, " ", v.Description),
					"203.0.113.99 Edge")
				reservationsAre("dmz", "EXCLUDE 10.50.0.9 ", "EXCLUDE 10.50.0.8 ")(t, c)
				staticRoutesAre("dmz", "172.30.0.0/15 10.50.0.9")(t, c)
				natRulesAre("dmz", "tcp 443-443 10.50.0.20:443")(t, c)
			}},
		{Name: "in an account, under a name that a group has", Do: create,
			Input:  `{"name": "prod-net", "scope": "account", "account": "northwind-retail", "location": "north"}`,
			Writes: []string{"vins/createInAccount"}, Then: func(t testing.TB, c *sim.Cloud) {
				v := c.VinsNamed("prod-net")
				expect.Equal(t, "its place", fmt.Sprint(v.Group == nil, " ", v.Account.Name, " ", v.Grid.Name),
					"true northwind-retail North")
			}},
		{Name: "a taken name", Do: create,
			Input:   `{"name": "backbone", "scope": "account", "account": "northwind-retail", "location": "central"}`,
			Refused: "name: This name is taken"},
		{Name: "a name in the bin", Do: create, Input: `{"name": "old-net", "group": "production"}`,
			Refused: "name: One in the recycle bin"},
		{Name: "no room for a VM", Do: create,
			Input:   `{"name": "dmz", "group": "production", "network": "10.50.0.0/31"}`,
			Refused: "network: This leaves no address"},
		{Name: "an address with no network", Do: create, Input: newVins(`, "connect": true, "ip": "203.0.113.99"`),
			Refused: "ip: Choose the external network"},
		{Name: "another grid's network", Do: create, Input: newVins(`, "connect": true, "extnet": "internet-north"`),
			Refused: "extnet: internet-north"},
		{Name: "rules that clash", Do: create, Refused: "nat.1.ports:",
			Input: newVins(
				`, "connect": true, "nat": [{"ports": "80-90", "local_ip": "10.50.0.2"}, {"ports": "90", "local_ip": "10.50.0.3"}]`)},
	})
}

func TestVinsUplink(t *testing.T) {
	const keptAddress = `{"extnet": "internet", "ip": "203.0.113.241"}`
	address := func(c *sim.Cloud) string { return c.VinsNamed("finance-net").Uplink.IP.String() }
	harness.RunActions(t, []harness.ActionCase{
		{Name: "connect an account's own", Do: "vins/backbone/connect",
			Input: `{"extnet": "internet", "ip": "203.0.113.77"}`, Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "address", c.VinsNamed("backbone").Uplink.IP.String(), "203.0.113.77")
			}},
		{Name: "connect to the default", Do: "vins/stage-net/connect",
			Then: vinsIs("stage-net", "ENABLED 10.20.0.0/24 internet")},
		{Name: "quota", Do: "vins/stage-net/connect", Arrange: func(c *sim.Cloud) {
			c.Group("staging").Quota.PublicIPs = 0
		},
			Refused: "Over the quota of resource group staging"},
		{Name: "an excluded address", Do: "vins/stage-net/connect",
			Input: `{"extnet": "internet", "ip": "203.0.113.253"}`, Refused: "ip: 203.0.113.253 is excluded"},
		{Name: "a kept address that another router has", Do: "vins/stage-net/connect", Input: keptAddress,
			First:   []harness.ActionCase{{Do: "vins/backbone/connect", Input: keptAddress}},
			Refused: "is taken already"},
		{Name: "a network closed to the account", Do: "vins/stage-net/connect", Refused: "extnet: ",
			InputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"extnet": %d}`, c.Extnet("office-link").ID) }},
		{Name: "a change keeps the address asked for, and the rules", Do: "vins/finance-net/change-uplink",
			Input:  `{"extnet": "internet-north", "ip": "198.51.100.200"}`,
			Writes: []string{"vins/natRuleDel", "vins/extNetDisconnect", "vins/extNetConnect", "vins/natRuleAdd"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "address", address(c), "198.51.100.200")
				natRulesAre("finance-net", seededNATRule)(t, c)
			}},
		{Name: "a failed change puts it all back", Do: "vins/finance-net/change-uplink",
			Input:  `{"extnet": "internet-north", "ip": "198.51.100.200"}`,
			Faults: []sim.Fault{harness.Refusal("vins/extNetConnect")}, Fails: "not today",
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "address", address(c), "198.51.100.2")
				natRulesAre("finance-net", seededNATRule)(t, c)
			}},
		{Name: "the same uplink", Do: "vins/prod-net/change-uplink", Input: `{"extnet": "internet"}`,
			Refused: "nothing to change"},
		{Do: "vins/finance-net/disconnect", Writes: []string{"vins/extNetDisconnect"},
			Then: vinsIs("finance-net", "ENABLED 10.30.0.0/24 none")},
	})
}

func TestVinsRouter(t *testing.T) {
	routerIs := func(want sim.Router) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "the router", c.VinsNamed("prod-net").Router, want) }
	}
	fall := func(c *sim.Cloud) { c.VinsNamed("prod-net").Router.TechStatus = "DOWN" }
	const limits = `{"egress_rate": "100 000", "ingress_rate": 50000, "ingress_burst": 800}`
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vins/prod-net/restart-router", Then: routerIs(sim.Router{TechStatus: "STARTED", Restarts: 1})},
		{Do: "vins/prod-net/redeploy-router", Arrange: fall,
			Then: routerIs(sim.Router{TechStatus: "STARTED", Redeploys: 1})},
		{Name: "no restart when it is down", Do: "vins/prod-net/restart-router", Arrange: fall,
			Refused: "router is not running"},
		{Do: "vins/prod-net/stop-router", Only: "admin",
			First: []harness.ActionCase{{Do: "vins/prod-net/reset-router"}},
			Then:  routerIs(sim.Router{TechStatus: "STOPPED", Resets: 1})},
		{Do: "vins/prod-net/start-router", Only: "admin", Arrange: fall,
			Then: routerIs(sim.Router{TechStatus: "STARTED"})},
		{Do: "vins/new/raise-routers", Only: "admin", Arrange: fall, Then: routerIs(sim.Router{TechStatus: "STARTED"})},
		{Do: "vins/prod-net/qos", Only: "admin", Input: limits,
			Writes: []string{"vins/defaultQosUpdate", "vins/netQos"}, Then: func(t testing.TB, c *sim.Cloud) {
				v, want := c.VinsNamed("prod-net"), sim.QoS{EgressRate: 100_000, IngressRate: 50_000, IngressBurst: 800}
				expect.Equal(t, "limits", []sim.QoS{v.DefaultQoS, v.QoS}, []sim.QoS{want, want})
			}},
		{Name: "an ignored burst is a failure", Do: "vins/prod-net/qos", Only: "admin", Input: limits,
			Faults: []sim.Fault{{Path: "vins/defaultQosUpdate", Ignore: []string{"ingress_birst"}}}, Fails: "platform",
			Writes: []string{"vins/defaultQosUpdate"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "burst", c.VinsNamed("prod-net").DefaultQoS.IngressBurst, 0)
			}},
	})
}

func TestVinsLifecycle(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vins/backbone/enable", First: []harness.ActionCase{{Do: "vins/backbone/disable"}},
			Then: vinsIs("backbone", "ENABLED 10.100.0.0/22 none")},
		{Name: "disabled", Do: "vins/backbone/reserve", First: []harness.ActionCase{{Do: "vins/backbone/disable"}},
			Refused: "Enable it first"},
		{Do: "vins/backbone/delete", Then: vinsIs("backbone", "DELETED 10.100.0.0/22 none")},
		{Do: "vins/old-net/restore", Writes: []string{"vins/restore"},
			Then: vinsIs("old-net", "ENABLED 10.9.0.0/24 none")},
		{Name: "from the bin", Do: "vins/old-net/delete", Input: `{"confirm": "old-net"}`,
			Then: vinsIs("old-net", "DESTROYED 10.9.0.0/24 none")},
		{Name: "VMs are not detached unasked", Do: "vins/finance-net/delete",
			Refused: "detach: VMs are attached to it"},
		{Name: "detaching needs the name", Do: "vins/finance-net/delete", Input: `{"detach": true}`,
			Refused: "confirm: This cannot be undone"},
		{Name: "VMs are detached", Do: "vins/finance-net/delete",
			Input: `{"detach": true, "permanently": true, "confirm": "finance-net"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				vinsIs("finance-net", "DESTROYED 10.30.0.0/24 none")(t, c)
				expect.Equal(t, "interfaces", len(c.VM("ledger-app").NICs), 0)
			}},
		{Name: "not from under a balancer or a cluster", Do: "vins/prod-net/delete",
			Input: `{"detach": true, "confirm": "prod-net"}`, Refused: "Load balancers: shop-web. Floating IPs: "},
	})
}

func TestVinsPages(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		page := s.Path("vins/prod-net")
		text := func(path string) string { return s.Get(path).Expect(http.StatusOK).Text() }
		expect.Contains(t, "the overview", text(page), "10.10.0.0/24", "10.10.0.1", "10.10.0.2-10.10.0.254", "internet",
			"203.0.113.2", "Running", "web-01", "production")
		expect.Lacks(t, "the overview", text(page), "stage-app", "tracker-01")
		expect.Contains(t, "the addresses", s.TableText(page+"?tab=addresses"), "10.10.0.2 In use web-01",
			"10.10.0.245 Virtual address", "10.10.0.254 Never given out")
		expect.Contains(t, "the routes", s.TableText(page+"?tab=routes"), "172.31.0.0/16 10.10.0.254")
		expect.Contains(t, "the audit", s.TableText(page+"?tab=audit"), "Add a route to ")
		expect.Contains(t, "the rules", s.TableText(s.Path("vins/finance-net")+"?tab=nat"),
			"198.51.100.2:1560-1591 10.30.0.2:1560-1591 ledger-app")
		expect.Contains(t, "the delete", text(s.Path("vins/finance-net/delete")+"?detach=true"), "ledger-sql",
			"loses its connection", "Бухгалтерия", "loses its default network")
		expect.Equal(t, "the recycle bin", s.Names("/api/v1/"+s.Mode+"/vins?state=deleted"), []string{"old-net"})
		expect.Equal(t, "the admin's actions", s.Get(page+"/stop-router").Status == http.StatusOK, s.Mode == "admin")

		s.Sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusForbidden})
		expect.Contains(t, "the page with a panel refused", text(page), "You do not have the right", "203.0.113.2")
	})
}

func TestVinsReaderChangesNothing(t *testing.T) {
	w := harness.NewWorld(t)
	viktor := w.Session(w.As(sim.Reader), "user")
	expect.Contains(t, "the addresses", viktor.TableText(viktor.Path("vins/prod-net")+"?tab=addresses"), "10.10.0.254")
	viktor.Forbidden("/api/v1"+viktor.Path("vins/prod-net/release"), `{"ips": "10.10.0.254"}`)
	w.Sim.With(func(c *sim.Cloud) { reservationsAre("prod-net", seededVIP, seededExclusion)(t, c) })
	w.As(sim.Neighbour).Get(viktor.Path("vins/prod-net")).Expect(http.StatusNotFound)
}
