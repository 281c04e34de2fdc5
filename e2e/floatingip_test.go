package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

func shopMembersAre(want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, vm := range c.FloatingIP("shop-vip").Members() {
			got = append(got, vm.Name)
		}
		equal(t, "members", got, want)
	}
}

func shopMember(name, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(`{"member": %d%s}`, c.VM(name).ID, more) }
}

func newFloatingIP(more string) string {
	return `{"name": "db-vip", "account": "northwind-retail"` + more + `}`
}

func TestFloatingIPs(t *testing.T) {
	const create, shop = "floating-ips/new/create", "floating-ips/shop-vip/"
	runActions(t, []actionCase{
		{name: "with a chosen address", do: create, version: sim.V388, input: newFloatingIP(`, "vins": "prod-net", "ip": "10.10.0.241", "description": "Orders"`),
			writes: []string{"flipgroup/create"}, then: func(t testing.TB, c *sim.Cloud) {
				made := c.FloatingIP("db-vip")
				equal(t, "address and description", []string{made.Address.IP.String(), made.Description}, []string{"10.10.0.241", "Orders"})
			}},
		{name: "with any address and a lost answer", do: create, input: newFloatingIP(`, "type": "extnet", "extnet": "internet"`),
			faults: []sim.Fault{{Path: "flipgroup/create", Times: 1, Drop: true, AfterEffect: true}}, writes: []string{"flipgroup/create"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "network", c.FloatingIP("db-vip").Address.Network.Name, "internet")
			}},
		{do: shop + "rename", input: `{"name": " витрина "}`,
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "description", c.FloatingIP("витрина").Description, "Storefront failover")
			}},
		{name: "add and remove", do: shop + "remove-member", first: []actionCase{{do: shop + "add-member", input: `{"vm": "WEB-01"}`}},
			inputFrom: shopMember("web-03", ""), then: shopMembersAre("web-02", "web-01")},
		{name: "a replacement joins first", do: shop + "replace-member", inputFrom: shopMember("web-02", `, "vm": "web-01"`),
			writes: []string{"flipgroup/computeAdd", "flipgroup/computeRemove"}, then: shopMembersAre("web-03", "web-01")},
		{name: "a refused replacement keeps the member", do: shop + "replace-member", inputFrom: shopMember("web-02", `, "vm": "web-01"`),
			faults: []sim.Fault{refusal("flipgroup/computeAdd")}, fails: "not today", then: shopMembersAre("web-02", "web-03")},
		{do: shop + "delete", input: `{"confirm": "shop-vip"}`, writes: []string{"flipgroup/computeRemove", "flipgroup/computeRemove", "flipgroup/delete"},
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.FloatingIP("shop-vip").Status, "DESTROYED") }},
	})
}

func TestFloatingIPRefusals(t *testing.T) {
	const create, shop = "floating-ips/new/create", "floating-ips/shop-vip/"
	refusesAll(t, []actionCase{
		{do: create, input: newFloatingIP(`, "vins": "prod-net", "ip": "10.20.0.9"`), refused: "ip: 10.20.0.9 is outside"},
		{do: create, input: newFloatingIP(`, "vins": "prod-net", "ip": "10.10.0.2"`), refused: "ip: web-01 has this address"},
		{do: create, input: newFloatingIP(`, "vins": "fleet-net"`), refused: "vins: fleet-net was not found"},
		{do: create, input: `{"name": "shop-vip", "account": "northwind-retail", "vins": "prod-net"}`, refused: "name: This name is taken"},
		{do: create, arrange: func(c *sim.Cloud) { c.Account("northwind-retail").Quota.PublicIPs = 0 },
			input: newFloatingIP(`, "type": "extnet", "extnet": "internet"`), refused: "type: Over the quota of account"},
		{do: shop + "add-member", inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"vm": %d}`, c.VM("stage-app").ID) }, refused: "vm: stage-app cannot be used here"},
		{do: shop + "add-member", input: `{"vm": "web-02"}`, refused: "vm: "},
		{do: shop + "remove-member", inputFrom: shopMember("web-01", ""), refused: "member: Choose one of"},
		{do: shop + "rename", input: `{"ip": "10.10.0.9"}`, refused: "ip: There is no such field"},
		{do: shop + "delete", refused: "confirm: This cannot be undone"},
	})
}

// API 3.8.8 ignores the filter by account.
func TestFloatingIPPages(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		list := "/api/v1/" + s.mode + "/floating-ips"
		account := peek(s.world, func(c *sim.Cloud) int { return c.Account("northwind-retail").ID })
		equal(t, "all", s.names(list), map[string][]string{"user": {"shop-vip"}, "admin": {"shop-vip", "edge-vip"}}[s.mode])
		equal(t, "of the account", s.names(fmt.Sprint(list, "?account=", account)), []string{"shop-vip"})
		equal(t, "by address", s.names(list+"?q=10.10.0.240"), []string{"shop-vip"})
		contains(t, "the page", s.get(s.path("floating-ips/shop-vip")).expect(http.StatusOK).text(), "10.10.0.240", "prod-net", "web-02", "web-03", "Running")
		contains(t, "the delete", s.get(s.path("floating-ips/shop-vip/delete")).text(), "web-02", "loses the address 10.10.0.240")
	}, version(sim.V388))
}
