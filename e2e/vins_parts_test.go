package e2e

import (
	"fmt"
	"testing"

	"decort-console/internal/sim"
)

const (
	seededVIP       = "VIP 10.10.0.245 52:54:00:0a:00:f0"
	seededExclusion = "EXCLUDE 10.10.0.254 "
	seededRoute     = "172.31.0.0/16 10.10.0.254"
	seededNATRule   = "tcp 1560-1591 10.30.0.2:1560"
)

func vinsPartsAre[T any](name string, parts func(*sim.Vins) []T, spell func(T) string, want []string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, part := range parts(c.VinsNamed(name)) {
			got = append(got, spell(part))
		}
		equal(t, "the parts of "+name, got, want)
	}
}

func reservationsAre(name string, want ...string) func(testing.TB, *sim.Cloud) {
	return vinsPartsAre(name, func(v *sim.Vins) []sim.Reservation { return v.Reservations },
		func(r sim.Reservation) string { return fmt.Sprintf("%s %s %s", r.Type, r.IP, r.MAC) }, want)
}

func natRulesAre(name string, want ...string) func(testing.TB, *sim.Cloud) {
	return vinsPartsAre(name, func(v *sim.Vins) []sim.NATRule { return v.NATRules }, func(r sim.NATRule) string {
		return fmt.Sprintf("%s %d-%d %s:%d", r.Protocol, r.PublicStart, r.PublicEnd, r.LocalIP, r.LocalPort)
	}, want)
}

func staticRoutesAre(name string, want ...string) func(testing.TB, *sim.Cloud) {
	return vinsPartsAre(name, func(v *sim.Vins) []sim.StaticRoute { return v.Routes }, func(r sim.StaticRoute) string {
		spelt := fmt.Sprint(r.Destination, " ", r.Gateway)
		for _, vm := range r.VMs {
			spelt += " " + vm.Name
		}
		return spelt
	}, want)
}

func TestVinsReservations(t *testing.T) {
	const reserve, release = "vins/prod-net/reserve", "vins/prod-net/release"
	runActions(t, []actionCase{
		{name: "exclusions", do: reserve, input: `{"ips": "\ufeff10.10.0.100, 10.10.0.101\r\n10.10.0.100"}`,
			then: reservationsAre("prod-net", seededVIP, seededExclusion, "EXCLUDE 10.10.0.100 ", "EXCLUDE 10.10.0.101 ")},
		{name: "by MAC", do: "vins/backbone/reserve", version: sim.V388, input: `{"type": "dhcp", "mac": "52-54-00-AB-CD-EF", "vm": "web-01"}`,
			first: []actionCase{{do: "vins/backbone/reserve", input: `{"type": "vip", "mac": "5254.00ab.0001"}`}},
			then: func(t testing.TB, c *sim.Cloud) {
				reservationsAre("backbone", "VIP 10.100.0.2 52:54:00:ab:00:01", "DHCP 10.100.0.3 52:54:00:ab:cd:ef")(t, c)
				equal(t, "its VM", c.VinsNamed("backbone").Reservations[1].VM.Name, "web-01")
			}},
		{name: "a VIP takes no address", do: reserve, input: `{"type": "VIP", "mac": "52:54:00:ab:00:01", "ips": "10.10.0.100"}`, refused: "ips: There is no such field"},
		{name: "a MAC twice", do: reserve, input: `{"type": "DHCP", "mac": "52:54:00:0A:00:F0"}`, refused: "mac: This MAC has an address"},
		{name: "a VM's address", do: reserve, input: `{"ips": "10.10.0.100 10.10.0.2"}`, refused: "ips: 10.10.0.2 is taken"},
		{name: "the broadcast address", do: reserve, input: `{"ips": "10.10.0.255"}`, refused: "ips: 10.10.0.255 is the first or last"},

		{name: "release one", do: release, input: `{"ips": "10.10.0.254"}`, then: reservationsAre("prod-net", seededVIP)},
		{name: "release with nothing named", do: release, input: `{"ips": " , "}`, refused: "nothing to change"},
		{name: "release a VM's", do: release, input: `{"ips": "10.10.0.2"}`, refused: "ips: 10.10.0.2 is in use by web-01"},
		{name: "release a balancer's", do: release, refused: "is in use by", inputFrom: func(c *sim.Cloud) string {
			lb := c.Balancers.Find(func(lb *sim.Balancer) bool { return lb.Vins == c.VinsNamed("prod-net") })
			return fmt.Sprintf(`{"ips": "%s"}`, lb.Primary.Back.IP)
		}},
	})
}

func TestVinsNAT(t *testing.T) {
	const add, edit, remove = "vins/finance-net/add-nat-rule", "vins/finance-net/edit-nat-rule", "vins/finance-net/delete-nat-rule"
	ssh := actionCase{do: add, input: `{"ports": 2222, "local_ip": "10.30.0.3", "local_port": 22}`}
	const sshRule = "tcp 2222-2222 10.30.0.3:22"
	runActions(t, []actionCase{
		{name: "one port, and a range of the other protocol", do: add, first: []actionCase{ssh}, input: `{"protocol": "UDP", "ports": "1560 – 1570", "local_ip": " 10.30.0.3"}`,
			then: natRulesAre("finance-net", seededNATRule, sshRule, "udp 1560-1570 10.30.0.3:1560")},
		{name: "a clash", do: add, input: `{"ports": "1591-1600", "local_ip": "10.30.0.3"}`, refused: "ports: "},
		{name: "past the last port", do: add, input: `{"ports": "80-90", "local_ip": "10.30.0.3", "local_port": 65530}`, refused: "local_port: "},
		{name: "outside the network", do: add, input: `{"ports": 80, "local_ip": "10.10.0.3"}`, refused: "local_ip: 10.10.0.3 is outside"},
		{name: "no uplink", do: "vins/stage-net/add-nat-rule", input: ssh.input, refused: "It has no uplink"},

		{name: "edit the end port alone", do: edit, input: `{"rule": 1, "ports": "1560-1561"}`, writes: []string{"vins/natRuleDel", "vins/natRuleAdd"},
			then: natRulesAre("finance-net", "tcp 1560-1561 10.30.0.2:1560")},
		{name: "edit the protocol alone", do: edit, input: `{"rule": 1, "protocol": "udp"}`, then: natRulesAre("finance-net", "udp 1560-1591 10.30.0.2:1560")},
		{name: "a failed edit puts the rule back", do: edit, input: `{"rule": 1, "local_port": 80}`, faults: []sim.Fault{refusal("vins/natRuleAdd")},
			fails: "not today", then: natRulesAre("finance-net", seededNATRule)},
		{name: "delete one", do: remove, first: []actionCase{ssh}, input: `{"rule": 1}`, then: natRulesAre("finance-net", sshRule)},
		{name: "all of them cannot be named", do: remove, input: `{"rule": -1}`, refused: "rule: Choose one of"},
	})
}

func TestVinsRoutes(t *testing.T) {
	const add, edit, access = "vins/prod-net/add-route", "vins/prod-net/edit-route", "vins/prod-net/route-access"
	grantToWeb := func(c *sim.Cloud) { c.VinsNamed("prod-net").Routes[0].VMs = []*sim.VM{c.VM("web-01")} }
	toDB := func(c *sim.Cloud) string { return fmt.Sprintf(`{"route": 1, "vms": [%d]}`, c.VM("db-01").ID) }
	runActions(t, []actionCase{
		{name: "add, then delete the other", do: "vins/prod-net/delete-route", input: `{"route": 1}`,
			first: []actionCase{{do: add, input: `{"destination": "192.168.64.0/18", "gateway": "10.10.0.9"}`}}, then: staticRoutesAre("prod-net", "192.168.64.0/18 10.10.0.9")},
		{name: "a gateway outside", do: add, input: `{"destination": "192.168.64.0/18", "gateway": "10.11.0.9"}`, refused: "gateway: 10.11.0.9 is outside"},
		{name: "twice", do: add, input: `{"destination": "172.31.0.0/16", "gateway": "10.10.0.254"}`, refused: "gateway: It has this route already"},
		{name: "an edit keeps its VMs on 3.8.8", do: edit, version: sim.V388, arrange: grantToWeb, input: `{"route": 1, "gateway": "10.10.0.9"}`,
			writes: []string{"vins/staticRouteDel", "vins/staticRouteAdd"}, then: staticRoutesAre("prod-net", "172.31.0.0/16 10.10.0.9 web-01")},
		{name: "a failed edit puts the route back", do: edit, input: `{"route": 1, "destination": "172.31.0.0/24"}`,
			faults: []sim.Fault{refusal("vins/staticRouteAdd")}, fails: "not today", then: staticRoutesAre("prod-net", seededRoute)},
		{name: "access on 3.8.8", do: access, version: sim.V388, arrange: grantToWeb, inputFrom: toDB,
			writes: []string{"vins/staticRouteAccessGrant", "vins/staticRouteAccessRevoke"}, then: staticRoutesAre("prod-net", seededRoute+" db-01")},
		{name: "access is read-only from 4.2", do: access, inputFrom: toDB, refused: "cannot be changed"},
	})
}
