package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

func runExtnetActions(t *testing.T, cases []actionCase) {
	for i := range cases {
		cases[i].only = "admin"
	}
	runActions(t, cases)
}

// extnetHas asserts some of an external network's fields, as fmt.Sprint spells them.
func extnetHas(name, want string, fields func(*sim.Extnet) string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, name, fields(c.Extnet(name)), want) }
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
	runExtnetActions(t, []actionCase{
		{name: "enabling is a call of its own", do: create, version: sim.V388, input: newExtnet(""),
			writes: []string{"extnet/create", "extnet/enable"}, then: extnetHas("transit", "ENABLED", extnetStanding)},
		{name: "virtual, and left disabled", do: create, input: newExtnet(`, "virtual": true, "enable": false`),
			then: extnetHas("transit", "DISABLED true", func(e *sim.Extnet) string { return fmt.Sprint(e.Status, " ", e.Virtual) })},
		{name: "with all its parts", do: create, version: sim.V46,
			input: newExtnet(`, "description": "Peering", "gateway": "198.18.0.30", "first_ip": "198.18.0.4", "last_ip": "198.18.0.27", "device_ip": "198.18.0.29",
				"dns": "192.0.2.53;\r\n192.0.2.54", "ntp": "NTP.example.com 192.0.2.123", "check_ips": "198.18.0.30", "ovs_bridge": "public1", "pre_reservations": 0,
				"routes": [{"destination": "10.0.0.0/8", "gateway": "198.18.0.1"}], "accounts": [{"account": "northwind-retail"}, {"account": "platform-ops"}]`),
			writes: []string{"extnet/create", "extnet/accessAdd", "extnet/accessAdd", "extnet/enable"},
			then: func(t testing.TB, c *sim.Cloud) {
				e := c.Extnet("transit")
				equal(t, "access", extnetStanding(e), "ENABLED northwind-retail platform-ops")
				equal(t, "settings", fmt.Sprintln(e.Description, e.DNS, e.NTP, e.CheckIPs, e.OVSBridge, e.PreReservations, e.Routes[0].Destination),
					"Peering [192.0.2.53 192.0.2.54] [ntp.example.com 192.0.2.123] [198.18.0.30] public1 0 10.0.0.0/8\n")
				equal(t, "outside its range", exclusionsOf(e), "[1 2 3 28]")
			}},
		{name: "it stays closed if access fails", do: create, input: newExtnet(`, "accounts": [{"account": "platform-ops"}]`),
			faults: []sim.Fault{refusal("extnet/accessAdd")}, fails: "not today", then: extnetHas("transit", "DISABLED", extnetStanding)},
		{name: "a taken name", do: create, input: `{"name": "internet", "location": "central", "network": "198.18.0.0/27", "vlan": 5}`, refused: "name: This name is taken"},
		{name: "an overlap", do: create, first: []actionCase{{do: create, input: newExtnet("")}},
			input: `{"name": "wider", "location": "central", "network": "198.18.0.0/16", "vlan": 0}`, refused: "network: This overlaps transit"},
		{name: "no such VLAN", do: create, input: `{"name": "transit", "location": "central", "network": "198.18.0.0/27", "vlan": 4095}`, refused: "vlan: Use a value"},
		{name: "a gateway outside", do: create, input: newExtnet(`, "gateway": "198.18.0.33"`), refused: "gateway: 198.18.0.33 is outside"},
		{name: "a range backwards", do: create, input: newExtnet(`, "first_ip": "198.18.0.10", "last_ip": "198.18.0.9"`), refused: "last_ip: The range ends"},
	})
}

func TestExtnetSettings(t *testing.T) {
	const internet, carrier = "extnets/internet/", "extnets/carrier-nat/"
	dns := func(e *sim.Extnet) string { return fmt.Sprint(e.DNS) }
	ntp := func(e *sim.Extnet) string { return fmt.Sprint(e.NTP) }
	setNTP := actionCase{do: carrier + "ntp", input: `{"ntp": "0.pool.example.com, 192.0.2.123"}`}
	runExtnetActions(t, []actionCase{
		{do: internet + "rename", input: `{"name": "public"}`,
			then: extnetHas("public", "Public addresses of the central site", func(e *sim.Extnet) string { return e.Description })},
		{name: "a taken name", do: internet + "rename", input: `{"name": "office-link"}`, refused: "name: This name is taken"},
		{do: internet + "dns", input: `{"dns": "192.0.2.54 192.0.2.55"}`, then: extnetHas("internet", "[192.0.2.54 192.0.2.55]", dns)},
		{name: "no DNS", do: internet + "dns", input: `{"dns": ""}`, then: extnetHas("internet", "[]", dns)},
		{name: "NTP while disabled", do: setNTP.do, input: setNTP.input, then: extnetHas("carrier-nat", "[0.pool.example.com 192.0.2.123]", ntp)},
		{name: "no NTP", do: setNTP.do, first: []actionCase{setNTP}, input: `{"none": true}`, then: extnetHas("carrier-nat", "[]", ntp)},
		{name: "NTP is not cleared by accident", do: setNTP.do, input: `{"ntp": " , "}`, refused: "nothing to change"},
		{name: "a mistyped NTP address", do: setNTP.do, input: `{"ntp": "192.0.2.1234"}`, refused: "ntp: 192.0.2.1234: Use an IPv4 address or a host name"},
		{do: internet + "qos", input: `{"egress_rate": "100 000", "ingress_burst": 800}`,
			then: extnetHas("internet", "{100000 0 800}", func(e *sim.Extnet) string { return fmt.Sprint(e.DefaultQoS) })},
		{do: "extnets/internet-north/make-default", then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "defaults", []bool{c.Extnet("internet").Default, c.Extnet("internet-north").Default}, []bool{false, true})
		}},
		{name: "a disabled one as the default", do: carrier + "make-default", refused: "Enable it first"},

		{do: carrier + "enable", then: extnetHas("carrier-nat", "ENABLED platform-ops", extnetStanding)},
		{do: internet + "disable", then: extnetHas("internet", "DISABLED", extnetStanding)},
		{do: carrier + "delete", input: `{"confirm": "carrier-nat"}`, then: extnetHas("carrier-nat", "DESTROYED platform-ops", extnetStanding)},
		{name: "destroying needs the name", do: carrier + "delete", refused: "confirm: This cannot be undone"},
		{name: "one in use is not destroyed", do: "extnets/internet-north/delete", input: `{"confirm": "internet-north"}`, refused: "It is in use by"},
	})
}

func TestExtnetAccess(t *testing.T) {
	const grant, revoke = "extnets/office-link/grant", "extnets/office-link/revoke"
	toNorthwind := actionCase{do: grant, input: `{"accounts": [{"account": "northwind-retail"}]}`}
	runExtnetActions(t, []actionCase{
		{do: revoke, first: []actionCase{toNorthwind}, then: extnetHas("office-link", "ENABLED northwind-retail", extnetStanding),
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"account": %d}`, c.Account("platform-ops").ID) }},
		{name: "twice", do: grant, input: `{"accounts": [{"account": "platform-ops"}]}`, refused: "accounts.0.account: It has access already"},
	})
}

func TestExtnetPreviewsSayWhoIsAffected(t *testing.T) {
	t.Parallel()
	inModes(t, "admin", func(t *testing.T, s session) {
		preview := func(action, query string) string {
			return s.get(s.path("extnets/"+action) + query).expect(http.StatusOK).text()
		}
		first := preview("internet/grant", "?accounts=0&accounts.0.account=northwind-retail")
		contains(t, "the first account", first, "only those named here", "status-page")
		lacks(t, "the first account", first, "bastion")
		ops := peek(s.world, func(c *sim.Cloud) int { return c.Account("platform-ops").ID })
		contains(t, "the last account", preview("office-link/revoke", fmt.Sprint("?account=", ops)), "every account may use the network")
		contains(t, "disabling", preview("internet/disable", ""), "It is the default external network", "bastion", "prod-net", "shop-web")
		contains(t, "a new default", preview("office-link/make-default", ""), "no call that undoes this", "Only some accounts", "stops being the default")
	})
}

func TestExtnetDevice(t *testing.T) {
	const internet = "extnets/internet/"
	device := func(e *sim.Extnet) string { return fmt.Sprint(e.Device) }
	remove := []actionCase{{do: internet + "remove-device"}}
	runExtnetActions(t, []actionCase{
		{do: internet + "restart-device", then: extnetHas("internet", "&{STARTED 1 <nil>}", device)},
		{do: internet + "deploy-device", first: remove, then: extnetHas("internet", "&{STARTED 0 <nil>}", device)},
		{name: "none to restart", do: internet + "restart-device", first: remove, refused: "It has no device"},
		{do: internet + "migrate-device", input: `{"stack": "dc1-cpu-03"}`, then: extnetHas("internet", "dc1-cpu-03", func(e *sim.Extnet) string { return e.Device.MovedTo.Name })},
		{name: "another grid's stack", do: internet + "migrate-device", input: `{"stack": "dc2-cpu-01"}`, refused: "stack: dc2-cpu-01"},
		{do: "extnets/new/raise-devices", arrange: func(c *sim.Cloud) { c.Extnet("internet").Device.TechStatus = "DOWN" },
			then: extnetHas("internet", "&{STARTED 0 <nil>}", device)},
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
	runExtnetActions(t, []actionCase{
		{do: internet + "add-route", input: `{"destination": "10.0.0.0/8", "gateway": "203.0.113.253"}`,
			first: []actionCase{{do: internet + "delete-route", input: `{"route": 1}`}}, then: extnetHas("internet", "10.0.0.0/8 203.0.113.253 0;", routes)},
		{do: internet + "edit-route", input: `{"route": 1, "gateway": "203.0.113.253"}`, then: extnetHas("internet", "192.0.2.0/24 203.0.113.253 0;", routes)},
		{name: "grant", do: internet + "route-access", version: sim.V388, inputFrom: toBastion, then: extnetHas("internet", "192.0.2.0/24 203.0.113.254 1;", routes)},
		{name: "revoke", do: internet + "route-access", version: sim.V388, first: []actionCase{{do: internet + "route-access", inputFrom: toBastion}},
			input: `{"route": 1, "vms": []}`, writes: []string{"extnet/staticRouteAccessRevoke"}, then: extnetHas("internet", "192.0.2.0/24 203.0.113.254 0;", routes)},
	})
}
