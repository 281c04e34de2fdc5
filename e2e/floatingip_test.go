package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func shopMembersAre(want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, vm := range c.FloatingIP("shop-vip").Members() {
			got = append(got, vm.Name)
		}
		expect.Equal(t, "members", got, want)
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
	harness.RunActions(t, []harness.ActionCase{
		{Name: "with a chosen address", Do: create, Version: sim.V388,
			Input:  newFloatingIP(`, "vins": "prod-net", "ip": "10.10.0.241", "description": "Orders"`),
			Writes: []string{"flipgroup/create"}, Then: func(t testing.TB, c *sim.Cloud) {
				made := c.FloatingIP("db-vip")
				expect.Equal(t, "address and description", []string{made.Address.IP.String(), made.Description},
					[]string{"10.10.0.241", "Orders"})
			}},
		{Name: "with any address and a lost answer", Do: create,
			Input:  newFloatingIP(`, "type": "extnet", "extnet": "internet"`),
			Faults: []sim.Fault{{Path: "flipgroup/create", Times: 1, Drop: true, AfterEffect: true}},
			Writes: []string{"flipgroup/create"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "network", c.FloatingIP("db-vip").Address.Network.Name, "internet")
			}},
		{Do: shop + "rename", Input: `{"name": " витрина "}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "description", c.FloatingIP("витрина").Description, "Storefront failover")
			}},
		{Name: "add and remove", Do: shop + "remove-member",
			First:     []harness.ActionCase{{Do: shop + "add-member", Input: `{"vm": "WEB-01"}`}},
			InputFrom: shopMember("web-03", ""), Then: shopMembersAre("web-02", "web-01")},
		{Name: "a replacement joins first", Do: shop + "replace-member",
			InputFrom: shopMember("web-02", `, "vm": "web-01"`),
			Writes:    []string{"flipgroup/computeAdd", "flipgroup/computeRemove"},
			Then:      shopMembersAre("web-03", "web-01")},
		{Name: "a refused replacement keeps the member", Do: shop + "replace-member",
			InputFrom: shopMember("web-02", `, "vm": "web-01"`),
			Faults:    []sim.Fault{harness.Refusal("flipgroup/computeAdd")}, Fails: "not today",
			Then: shopMembersAre("web-02", "web-03")},
		{Do: shop + "delete", Input: `{"confirm": "shop-vip"}`,
			Writes: []string{"flipgroup/computeRemove", "flipgroup/computeRemove", "flipgroup/delete"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "status", c.FloatingIP("shop-vip").Status, "DESTROYED")
			}},
	})
}

func TestFloatingIPRefusals(t *testing.T) {
	const create, shop = "floating-ips/new/create", "floating-ips/shop-vip/"
	refusesAll(t, []harness.ActionCase{
		{Do: create, Input: newFloatingIP(`, "vins": "prod-net", "ip": "10.20.0.9"`),
			Refused: "ip: 10.20.0.9 is outside"},
		{Do: create, Input: newFloatingIP(`, "vins": "prod-net", "ip": "10.10.0.2"`),
			Refused: "ip: web-01 has this address"},
		{Do: create, Input: newFloatingIP(`, "vins": "fleet-net"`), Refused: "vins: fleet-net was not found"},
		{Do: create, Input: `{"name": "shop-vip", "account": "northwind-retail", "vins": "prod-net"}`,
			Refused: "name: This name is taken"},
		{Do: create, Arrange: func(c *sim.Cloud) { c.Account("northwind-retail").Quota.PublicIPs = 0 },
			Input:   newFloatingIP(`, "type": "extnet", "extnet": "internet"`),
			Refused: "type: Over the quota of account"},
		{Do: shop + "add-member", InputFrom: func(c *sim.Cloud) string {
			return fmt.Sprintf(`{"vm": %d}`, c.VM("stage-app").ID)
		}, Refused: "vm: stage-app cannot be used here"},
		{Do: shop + "add-member", Input: `{"vm": "web-02"}`, Refused: "vm: "},
		{Do: shop + "remove-member", InputFrom: shopMember("web-01", ""), Refused: "member: It is no longer there"},
		{Do: shop + "rename", Input: `{"ip": "10.10.0.9"}`, Refused: "ip: There is no such field"},
		{Do: shop + "delete", Refused: "confirm: This cannot be undone"},
	})
}

// API 3.8.8 ignores the filter by account.
func TestFloatingIPPages(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		list := "/api/v1/" + s.Mode + "/floating-ips"
		account := harness.Peek(s.World, func(c *sim.Cloud) int { return c.Account("northwind-retail").ID })
		expect.Equal(t, "all", s.Names(list),
			map[string][]string{"user": {"shop-vip"}, "admin": {"shop-vip", "edge-vip"}}[s.Mode])
		expect.Equal(t, "of the account", s.Names(fmt.Sprint(list, "?account=", account)), []string{"shop-vip"})
		expect.Equal(t, "by address", s.Names(list+"?q=10.10.0.240"), []string{"shop-vip"})
		expect.Contains(t, "the page", s.Get(s.Path("floating-ips/shop-vip")).Expect(http.StatusOK).Text(),
			"10.10.0.240", "prod-net", "web-02", "web-03", "Running")
		expect.Contains(t, "the delete", s.Get(s.Path("floating-ips/shop-vip/delete")).Text(), "web-02",
			"loses the address 10.10.0.240")
	}, harness.WithVersion(sim.V388))
}
