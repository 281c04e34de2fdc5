package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func lastNumbers(ips []netip.Addr) string {
	numbers := make([]int, len(ips))
	for i, ip := range ips {
		numbers[i] = int(ip.As4()[3])
	}
	slices.Sort(numbers)
	return fmt.Sprint(numbers)
}

func exclusionsOf(e *sim.Extnet) string {
	var ips []netip.Addr
	for _, r := range e.Reservations {
		ips = append(ips, r.IP)
	}
	return lastNumbers(ips)
}

func TestExtnetExclusions(t *testing.T) {
	const exclude, include = "extnets/office-link/exclude", "extnets/office-link/include"
	excluded := func(want string) func(testing.TB, *sim.Cloud) { return extnetHas("office-link", want, exclusionsOf) }
	runExtnetActions(t, []harness.ActionCase{
		{Name: "as people type them", Do: exclude,
			Input:  `{"ips": "\ufeff192.0.2.78;\r\n192.0.2.67 – 192.0.2.70, 192.0.2.70-71 192.0.2.76"}`,
			Writes: []string{"extnet/ipsExcludeRange", "extnet/ipsExclude"},
			Then:   excluded("[66 67 68 69 70 71 76 78]")},
		{Name: "a whole network but its own addresses", Do: exclude, Version: sim.V388,
			Input:  `{"ips": ["192.0.2.64 / 28"]}`,
			Writes: []string{"extnet/ipsExcludeRange"}, Then: excluded("[66 67 68 69 70 71 72 73 74 75 76 77 78]")},
		{Name: "most of a /16", Do: "extnets/carrier-nat/exclude", Input: `{"ips": "100.64.128.0/17"}`,
			Then: extnetHas("carrier-nat", "33150", func(e *sim.Extnet) string {
				return fmt.Sprint(len(e.Reservations))
			})},
		{Name: "over a router", Do: "extnets/internet/exclude", Input: `{"ips": "203.0.113.0/29"}`,
			Refused: "ips: 203.0.113.2 is taken already"},
		{Name: "over a kept address", Do: "extnets/internet/exclude", Input: `{"ips": "203.0.113.230-250"}`,
			Refused: "ips: 203.0.113.241 is taken already"},
		{Name: "past the end", Do: exclude, Input: `{"ips": "192.0.2.70-80"}`,
			Refused: "ips: 192.0.2.70-192.0.2.80 is outside"},
		{Name: "backwards", Do: exclude, Input: `{"ips": "192.0.2.75-70"}`, Refused: "The range ends before it starts"},
		{Name: "an address with a mask", Do: exclude, Input: `{"ips": "192.0.2.70/28"}`,
			Refused: "The network is 192.0.2.64/28"},
		{Name: "IPv6", Do: exclude, Input: `{"ips": "2001:db8::/64"}`, Refused: "Use an address, a range"},

		{Name: "include one", Do: include, Input: `{"ips": "192.0.2.67"}`, Writes: []string{"extnet/ipsInclude"},
			Then: excluded("[66 68]")},
		{Name: "include a range", Do: include, Input: `{"ips": "192.0.2.67-75"}`,
			Writes: []string{"extnet/ipsIncludeRange"}, Then: excluded("[66]")},
		{Name: "include a free one", Do: include, Input: `{"ips": "192.0.2.75"}`,
			Refused: "ips: 192.0.2.75 is not excluded"},
	})
}

func TestExtnetKeptAddresses(t *testing.T) {
	const reserve, release = "extnets/internet/reserve", "extnets/internet/release"
	const add, del = "extnet/addReservedIp", "extnet/delReservedIp"
	northwind := func(more string) string { return `{"account": "northwind-retail", ` + more + `}` }
	kept := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			e := c.Extnet("internet")
			expect.Equal(t, "its addresses", lastNumbers(e.KeptFor(c.Account("northwind-retail"))), want)
			expect.Equal(t, "its neighbour's", lastNumbers(e.KeptFor(c.Account("tailspin-logistics"))), "[245]")
		}
	}
	useOne := func(last string) []harness.ActionCase {
		return []harness.ActionCase{
			{Do: "vins/backbone/connect", Input: `{"extnet": "internet", "ip": "203.0.113.` + last + `"}`},
		}
	}
	runExtnetActions(t, []harness.ActionCase{
		{Name: "the count includes the named", Do: "extnets/office-link/reserve",
			Input:  `{"account": "platform-ops", "ips": "192.0.2.77", "count": 3}`,
			Writes: []string{add}, Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "its addresses",
					lastNumbers(c.Extnet("office-link").KeptFor(c.Account("platform-ops"))), "[69 70 77]")
			}},
		{Name: "only the difference is sent", Do: reserve, Input: northwind(`"ips": "203.0.113.242, 203.0.113.200"`),
			Writes: []string{add}, Then: kept("[200 241 242]")},
		{Name: "a swap releases first", Do: reserve,
			Input: northwind(`"ips": "203.0.113.242 203.0.113.200", "count": 2`), Writes: []string{del, add},
			Then: kept("[200 242]")},
		{Name: "a failed swap is undone", Do: reserve, Input: northwind(`"ips": "203.0.113.200", "count": 1`),
			Faults: []sim.Fault{harness.Refusal(add)}, Fails: "not today", Then: kept("[241 242]")},
		{Name: "fewer spares the last, which is in use", Do: reserve, First: useOne("242"),
			Input: northwind(`"count": 1`), Writes: []string{del}, Then: kept("[242]")},
		{Name: "fewer spares the first, which is in use", Do: reserve, First: useOne("241"),
			Input: northwind(`"count": 1`), Then: kept("[241]")},
		{Name: "an ignored name is a failure", Do: reserve, Input: northwind(`"ips": "203.0.113.200"`),
			Faults: []sim.Fault{{Path: add, Ignore: []string{"ips"}}},
			Fails:  "platform", Then: extnetHas("internet", "false", func(e *sim.Extnet) string {
				return fmt.Sprint(e.Kept[netip.MustParseAddr("203.0.113.200")] != nil)
			})},
		{Name: "an empty listing", Do: reserve, Input: northwind(`"ips": "203.0.113.200"`),
			Faults: []sim.Fault{{Path: "extnet/getReservedIp", Status: http.StatusOK, Body: "[]"}},
			Fails:  "platform", Writes: []string{add}, Then: kept("[200 241 242]")},
		{Name: "a count below the named", Do: reserve,
			Input:   northwind(`"ips": "203.0.113.200 203.0.113.201", "count": 1`),
			Refused: "count: Use a value from 2 to 255"},
		{Name: "more than is free", Do: reserve, Input: northwind(`"count": 255`),
			Refused: "count: This needs 253 more"},
		{Name: "another account's", Do: reserve, Input: northwind(`"ips": "203.0.113.245"`),
			Refused: "ips: 203.0.113.245 is taken"},
		{Name: "a disabled network", Do: "extnets/carrier-nat/reserve", Input: northwind(`"count": 1`),
			Refused: "Enable it first"},
		{Name: "3.8.8", Do: reserve, Version: sim.V388, Input: northwind(`"count": 1`),
			Refused: "needs platform API 4.2"},

		{Name: "release", Do: release, Input: northwind(`"ips": "203.0.113.242"`), Then: kept("[241]")},
		{Name: "release nothing", Do: release, Input: northwind(`"ips": ","`), Refused: "nothing to change"},
		{Name: "release another's", Do: release, Input: northwind(`"ips": "203.0.113.245"`),
			Refused: "ips: 203.0.113.245 is not kept for northwind-retail"},
	})
}
