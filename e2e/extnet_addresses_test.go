package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"testing"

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
	runExtnetActions(t, []actionCase{
		{name: "as people type them", do: exclude, input: `{"ips": "\ufeff192.0.2.78;\r\n192.0.2.67 – 192.0.2.70, 192.0.2.70-71 192.0.2.76"}`,
			writes: []string{"extnet/ipsExcludeRange", "extnet/ipsExclude"}, then: excluded("[66 67 68 69 70 71 76 78]")},
		{name: "a whole network but its own addresses", do: exclude, version: sim.V388, input: `{"ips": ["192.0.2.64 / 28"]}`,
			writes: []string{"extnet/ipsExcludeRange"}, then: excluded("[66 67 68 69 70 71 72 73 74 75 76 77 78]")},
		{name: "most of a /16", do: "extnets/carrier-nat/exclude", input: `{"ips": "100.64.128.0/17"}`,
			then: extnetHas("carrier-nat", "33150", func(e *sim.Extnet) string { return fmt.Sprint(len(e.Reservations)) })},
		{name: "over a router", do: "extnets/internet/exclude", input: `{"ips": "203.0.113.0/29"}`, refused: "ips: 203.0.113.2 is taken already"},
		{name: "over a kept address", do: "extnets/internet/exclude", input: `{"ips": "203.0.113.230-250"}`, refused: "ips: 203.0.113.241 is taken already"},
		{name: "past the end", do: exclude, input: `{"ips": "192.0.2.70-80"}`, refused: "ips: 192.0.2.70-192.0.2.80 is outside"},
		{name: "backwards", do: exclude, input: `{"ips": "192.0.2.75-70"}`, refused: "The range ends before it starts"},
		{name: "an address with a mask", do: exclude, input: `{"ips": "192.0.2.70/28"}`, refused: "The network is 192.0.2.64/28"},
		{name: "IPv6", do: exclude, input: `{"ips": "2001:db8::/64"}`, refused: "Use an address, a range"},

		{name: "include one", do: include, input: `{"ips": "192.0.2.67"}`, writes: []string{"extnet/ipsInclude"}, then: excluded("[66 68]")},
		{name: "include a range", do: include, input: `{"ips": "192.0.2.67-75"}`, writes: []string{"extnet/ipsIncludeRange"}, then: excluded("[66]")},
		{name: "include a free one", do: include, input: `{"ips": "192.0.2.75"}`, refused: "ips: 192.0.2.75 is not excluded"},
	})
}

func TestExtnetKeptAddresses(t *testing.T) {
	const reserve, release = "extnets/internet/reserve", "extnets/internet/release"
	const add, del = "extnet/addReservedIp", "extnet/delReservedIp"
	northwind := func(more string) string { return `{"account": "northwind-retail", ` + more + `}` }
	kept := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			e := c.Extnet("internet")
			equal(t, "its addresses", lastNumbers(e.KeptFor(c.Account("northwind-retail"))), want)
			equal(t, "its neighbour's", lastNumbers(e.KeptFor(c.Account("tailspin-logistics"))), "[245]")
		}
	}
	useOne := func(last string) []actionCase {
		return []actionCase{{do: "vins/backbone/connect", input: `{"extnet": "internet", "ip": "203.0.113.` + last + `"}`}}
	}
	runExtnetActions(t, []actionCase{
		{name: "the count includes the named", do: "extnets/office-link/reserve", input: `{"account": "platform-ops", "ips": "192.0.2.77", "count": 3}`,
			writes: []string{add}, then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "its addresses", lastNumbers(c.Extnet("office-link").KeptFor(c.Account("platform-ops"))), "[69 70 77]")
			}},
		{name: "only the difference is sent", do: reserve, input: northwind(`"ips": "203.0.113.242, 203.0.113.200"`), writes: []string{add}, then: kept("[200 241 242]")},
		{name: "a swap releases first", do: reserve, input: northwind(`"ips": "203.0.113.242 203.0.113.200", "count": 2`), writes: []string{del, add}, then: kept("[200 242]")},
		{name: "a failed swap is undone", do: reserve, input: northwind(`"ips": "203.0.113.200", "count": 1`),
			faults: []sim.Fault{refusal(add)}, fails: "not today", then: kept("[241 242]")},
		{name: "fewer spares the last, which is in use", do: reserve, first: useOne("242"), input: northwind(`"count": 1`), writes: []string{del}, then: kept("[242]")},
		{name: "fewer spares the first, which is in use", do: reserve, first: useOne("241"), input: northwind(`"count": 1`), then: kept("[241]")},
		{name: "an ignored name is a failure", do: reserve, input: northwind(`"ips": "203.0.113.200"`), faults: []sim.Fault{{Path: add, Ignore: []string{"ips"}}},
			fails: "platform", then: extnetHas("internet", "false", func(e *sim.Extnet) string { return fmt.Sprint(e.Kept[netip.MustParseAddr("203.0.113.200")] != nil) })},
		{name: "an empty listing", do: reserve, input: northwind(`"ips": "203.0.113.200"`), faults: []sim.Fault{{Path: "extnet/getReservedIp", Status: http.StatusOK, Body: "[]"}},
			fails: "platform", writes: []string{add}, then: kept("[200 241 242]")},
		{name: "a count below the named", do: reserve, input: northwind(`"ips": "203.0.113.200 203.0.113.201", "count": 1`), refused: "count: Use a value from 2 to 255"},
		{name: "more than is free", do: reserve, input: northwind(`"count": 255`), refused: "count: This needs 253 more"},
		{name: "another account's", do: reserve, input: northwind(`"ips": "203.0.113.245"`), refused: "ips: 203.0.113.245 is taken"},
		{name: "a disabled network", do: "extnets/carrier-nat/reserve", input: northwind(`"count": 1`), refused: "Enable it first"},
		{name: "3.8.8", do: reserve, version: sim.V388, input: northwind(`"count": 1`), refused: "needs platform API 4.2"},

		{name: "release", do: release, input: northwind(`"ips": "203.0.113.242"`), then: kept("[241]")},
		{name: "release nothing", do: release, input: northwind(`"ips": ","`), refused: "nothing to change"},
		{name: "release another's", do: release, input: northwind(`"ips": "203.0.113.245"`), refused: "ips: 203.0.113.245 is not kept for northwind-retail"},
	})
}
