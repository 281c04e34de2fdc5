package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func runExtnetActions(t *testing.T, cases []harness.ActionCase) {
	for i := range cases {
		cases[i].Only = "admin"
	}
	harness.RunActions(t, cases)
}

// extnetHas asserts some of an external network's fields, as fmt.Sprint spells them.
func extnetHas(name, want string, fields func(*sim.Extnet) string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, name, fields(c.Extnet(name)), want) }
}

func extnetStanding(e *sim.Extnet) string {
	standing := e.Status
	for _, account := range e.Sharing {
		standing += " " + account.Name
	}
	return standing
}

func newExtnet(more string) string {
	return `{"name": "transit", "location": "central", "network": "198.18.0.0/27", "vlan": 0` + more + `}`
}

func TestExtnetCreate(t *testing.T) {
	const create = "extnets/new/create"
	runExtnetActions(t, []harness.ActionCase{
		{Name: "enabling is a call of its own", Do: create, Version: sim.V388, Input: newExtnet(""),
			Writes: []string{"extnet/create", "extnet/enable"}, Then: extnetHas("transit", "ENABLED", extnetStanding)},
		{Name: "virtual, and left disabled", Do: create, Input: newExtnet(`, "virtual": true, "enable": false`),
			Then: extnetHas("transit", "DISABLED true", func(e *sim.Extnet) string {
				return fmt.Sprint(e.Status, " ", e.Virtual)
			})},
		{Name: "with all its parts", Do: create, Version: sim.V46,
			Input: newExtnet(
				`, "description": "Peering", "gateway": "198.18.0.30", "first_ip": "198.18.0.4", "last_ip": "198.18.0.27", "device_ip": "198.18.0.29",
				"dns": "192.0.2.53;\r\n192.0.2.54", "ntp": "NTP.example.com 192.0.2.123", "check_ips": "198.18.0.30", "ovs_bridge": "public1", "pre_reservations": 0,
				"routes": [{"destination": "10.0.0.0/8", "gateway": "198.18.0.1"}], "accounts": [{"account": "northwind-retail"}, {"account": "platform-ops"}]`),
			Writes: []string{"extnet/create", "extnet/accessAdd", "extnet/accessAdd", "extnet/enable"},
			Then: func(t testing.TB, c *sim.Cloud) {
				e := c.Extnet("transit")
				expect.Equal(t, "access", extnetStanding(e), "ENABLED northwind-retail platform-ops")
				expect.Equal(t, "settings", fmt.Sprintln(e.Description, e.DNS, e.NTP, e.CheckIPs, e.OVSBridge,
					e.PreReservations, e.Routes[0].Destination),
					"Peering [192.0.2.53 192.0.2.54] [ntp.example.com 192.0.2.123] [198.18.0.30] public1 0 10.0.0.0/8\n")
				expect.Equal(t, "outside its range", exclusionsOf(e), "[1 2 3 28]")
			}},
		{Name: "it stays closed if access fails", Do: create,
			Input:  newExtnet(`, "accounts": [{"account": "platform-ops"}]`),
			Faults: []sim.Fault{harness.Refusal("extnet/accessAdd")}, Fails: "not today",
			Then: extnetHas("transit", "DISABLED", extnetStanding)},
		{Name: "a taken name", Do: create,
			Input:   `{"name": "internet", "location": "central", "network": "198.18.0.0/27", "vlan": 5}`,
			Refused: "name: This name is taken"},
		{Name: "an overlap", Do: create, First: []harness.ActionCase{{Do: create, Input: newExtnet("")}},
			Input:   `{"name": "wider", "location": "central", "network": "198.18.0.0/16", "vlan": 0}`,
			Refused: "network: This overlaps transit"},
		{Name: "no such VLAN", Do: create,
			Input:   `{"name": "transit", "location": "central", "network": "198.18.0.0/27", "vlan": 4095}`,
			Refused: "vlan: Use a value"},
		{Name: "a gateway outside", Do: create, Input: newExtnet(`, "gateway": "198.18.0.33"`),
			Refused: "gateway: 198.18.0.33 is outside"},
		{Name: "a range backwards", Do: create,
			Input:   newExtnet(`, "first_ip": "198.18.0.10", "last_ip": "198.18.0.9"`),
			Refused: "last_ip: The range ends"},
	})
}

func TestExtnetSettings(t *testing.T) {
	const internet, carrier = "extnets/internet/", "extnets/carrier-nat/"
	dns := func(e *sim.Extnet) string { return fmt.Sprint(e.DNS) }
	ntp := func(e *sim.Extnet) string { return fmt.Sprint(e.NTP) }
	setNTP := harness.ActionCase{Do: carrier + "ntp", Input: `{"ntp": "0.pool.example.com, 192.0.2.123"}`}
	runExtnetActions(t, []harness.ActionCase{
		{Do: internet + "rename", Input: `{"name": "public"}`,
			Then: extnetHas("public", "Public addresses of the central site", func(e *sim.Extnet) string {
				return e.Description
			})},
		{Name: "a taken name", Do: internet + "rename", Input: `{"name": "office-link"}`,
			Refused: "name: This name is taken"},
		{Do: internet + "dns", Input: `{"dns": "192.0.2.54 192.0.2.55"}`,
			Then: extnetHas("internet", "[192.0.2.54 192.0.2.55]", dns)},
		{Name: "no DNS", Do: internet + "dns", Input: `{"dns": ""}`, Then: extnetHas("internet", "[]", dns)},
		{Name: "NTP while disabled", Do: setNTP.Do, Input: setNTP.Input,
			Then: extnetHas("carrier-nat", "[0.pool.example.com 192.0.2.123]", ntp)},
		{Name: "no NTP", Do: setNTP.Do, First: []harness.ActionCase{setNTP}, Input: `{"none": true}`,
			Then: extnetHas("carrier-nat", "[]", ntp)},
		{Name: "NTP is not cleared by accident", Do: setNTP.Do, Input: `{"ntp": " , "}`, Refused: "nothing to change"},
		{Name: "a mistyped NTP address", Do: setNTP.Do, Input: `{"ntp": "192.0.2.1234"}`,
			Refused: "ntp: 192.0.2.1234: Use an IPv4 address or a host name"},
		{Do: internet + "qos", Input: `{"egress_rate": "100 000", "ingress_burst": 800}`,
			Then: extnetHas("internet", "{100000 0 800}", func(e *sim.Extnet) string {
				return fmt.Sprint(e.DefaultQoS)
			})},
		{Do: "extnets/internet-north/make-default", Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "defaults", []bool{c.Extnet("internet").Default, c.Extnet("internet-north").Default},
				[]bool{false, true})
		}},
		{Name: "a disabled one as the default", Do: carrier + "make-default", Refused: "Enable it first"},

		{Do: carrier + "enable", Then: extnetHas("carrier-nat", "ENABLED platform-ops", extnetStanding)},
		{Do: internet + "disable", Then: extnetHas("internet", "DISABLED", extnetStanding)},
		{Do: carrier + "delete", Input: `{"confirm": "carrier-nat"}`,
			Then: extnetHas("carrier-nat", "DESTROYED platform-ops", extnetStanding)},
		{Name: "destroying needs the name", Do: carrier + "delete", Refused: "confirm: This cannot be undone"},
		{Name: "one in use is not destroyed", Do: "extnets/internet-north/delete",
			Input: `{"confirm": "internet-north"}`, Refused: "It is in use by"},
	})
}

func TestExtnetAccess(t *testing.T) {
	const grant, revoke = "extnets/office-link/grant", "extnets/office-link/revoke"
	toNorthwind := harness.ActionCase{Do: grant, Input: `{"accounts": [{"account": "northwind-retail"}]}`}
	runExtnetActions(t, []harness.ActionCase{
		{Do: revoke, First: []harness.ActionCase{toNorthwind},
			Then: extnetHas("office-link", "ENABLED northwind-retail", extnetStanding),
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"account": %d}`, c.Account("platform-ops").ID)
			}},
		{Name: "twice", Do: grant, Input: `{"accounts": [{"account": "platform-ops"}]}`,
			Refused: "accounts.0.account: It has access already"},
	})
}

func TestExtnetPreviewsSayWhoIsAffected(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		preview := func(action, query string) string {
			return s.Get(s.Path("extnets/"+action) + query).Expect(http.StatusOK).Text()
		}
		first := preview("internet/grant", "?accounts=0&accounts.0.account=northwind-retail")
		expect.Contains(t, "the first account", first, "only those named here", "status-page")
		expect.Lacks(t, "the first account", first, "bastion")
		ops := harness.Peek(s.World, func(c *sim.Cloud) int { return c.Account("platform-ops").ID })
		expect.Contains(t, "the last account", preview("office-link/revoke", fmt.Sprint("?account=", ops)),
			"every account may use the network")
		expect.Contains(t, "disabling", preview("internet/disable", ""), "It is the default external network",
			"bastion", "prod-net", "shop-web")
		expect.Contains(t, "a new default", preview("office-link/make-default", ""), "no call that undoes this",
			"Only some accounts", "stops being the default")
	})
}

func TestExtnetDevice(t *testing.T) {
	const internet = "extnets/internet/"
	device := func(e *sim.Extnet) string { return fmt.Sprint(e.Device) }
	remove := []harness.ActionCase{{Do: internet + "remove-device"}}
	runExtnetActions(t, []harness.ActionCase{
		{Do: internet + "restart-device", Then: extnetHas("internet", "&{STARTED 1 <nil>}", device)},
		{Do: internet + "deploy-device", First: remove, Then: extnetHas("internet", "&{STARTED 0 <nil>}", device)},
		{Name: "none to restart", Do: internet + "restart-device", First: remove, Refused: "It has no device"},
		{Do: internet + "migrate-device", Input: `{"stack": "dc1-cpu-03"}`,
			Then: extnetHas("internet", "dc1-cpu-03", func(e *sim.Extnet) string { return e.Device.MovedTo.Name })},
		{Name: "another grid's stack", Do: internet + "migrate-device", Input: `{"stack": "dc2-cpu-01"}`,
			Refused: "stack: dc2-cpu-01"},
		{Do: "extnets/new/raise-devices", Arrange: func(c *sim.Cloud) {
			c.Extnet("internet").Device.TechStatus = "DOWN"
		},
			Then: extnetHas("internet", "&{STARTED 0 <nil>}", device)},
	})
}

func TestExtnetRoutes(t *testing.T) {
	const internet = "extnets/internet/"
	routes := func(e *sim.Extnet) (spelt string) {
		for _, r := range e.Routes {
			spelt += fmt.Sprint(r.Destination, " ", r.Gateway, " ", len(r.VMs), ";")
		}
		return spelt
	}
	toBastion := func(c *sim.Cloud) string { return fmt.Sprintf(`{"route": 1, "vms": [%d]}`, c.VM("bastion").ID) }
	runExtnetActions(t, []harness.ActionCase{
		{Do: internet + "add-route", Input: `{"destination": "10.0.0.0/8", "gateway": "203.0.113.253"}`,
			First: []harness.ActionCase{{Do: internet + "delete-route", Input: `{"route": 1}`}},
			Then:  extnetHas("internet", "10.0.0.0/8 203.0.113.253 0;", routes)},
		{Do: internet + "edit-route", Input: `{"route": 1, "gateway": "203.0.113.253"}`,
			Then: extnetHas("internet", "192.0.2.0/24 203.0.113.253 0;", routes)},
		{Name: "grant", Do: internet + "route-access", Version: sim.V388, InputFrom: toBastion,
			Then: extnetHas("internet", "192.0.2.0/24 203.0.113.254 1;", routes)},
		{Name: "revoke", Do: internet + "route-access", Version: sim.V388,
			First: []harness.ActionCase{{Do: internet + "route-access", InputFrom: toBastion}},
			Input: `{"route": 1, "vms": []}`, Writes: []string{"extnet/staticRouteAccessRevoke"},
			Then: extnetHas("internet", "192.0.2.0/24 203.0.113.254 0;", routes)},
	})
}
