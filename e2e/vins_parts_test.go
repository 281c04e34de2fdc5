package e2e

import (
	"fmt"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	seededVIP       = "VIP 10.10.0.245 52:54:00:0a:00:f0"
	seededExclusion = "EXCLUDE 10.10.0.254 "
	seededRoute     = "172.31.0.0/16 10.10.0.254"
	seededNATRule   = "tcp 1560-1591 10.30.0.2:1560"
)

func vinsPartsAre[T any](
	name string, parts func(*sim.Vins) []T, spell func(T) string, want []string,
) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, part := range parts(c.VinsNamed(name)) {
			got = append(got, spell(part))
		}
		expect.Equal(t, "the parts of "+name, got, want)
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
	harness.RunActions(t, []harness.ActionCase{
		{Name: "exclusions", Do: reserve, Input: `{"ips": "\ufeff10.10.0.100, 10.10.0.101\r\n10.10.0.100"}`,
			Then: reservationsAre("prod-net", seededVIP, seededExclusion, "EXCLUDE 10.10.0.100 ",
				"EXCLUDE 10.10.0.101 ")},
		{Name: "by MAC", Do: "vins/backbone/reserve", Version: sim.V388,
			Input: `{"type": "dhcp", "mac": "52-54-00-AB-CD-EF", "vm": "web-01"}`,
			First: []harness.ActionCase{
				{Do: "vins/backbone/reserve", Input: `{"type": "vip", "mac": "5254.00ab.0001"}`},
			},
			Then: func(t testing.TB, c *sim.Cloud) {
				reservationsAre("backbone", "VIP 10.100.0.2 52:54:00:ab:00:01", "DHCP 10.100.0.3 52:54:00:ab:cd:ef")(t,
					c)
				expect.Equal(t, "its VM", c.VinsNamed("backbone").Reservations[1].VM.Name, "web-01")
			}},
		{Name: "a VIP takes no address", Do: reserve,
			Input:   `{"type": "VIP", "mac": "52:54:00:ab:00:01", "ips": "10.10.0.100"}`,
			Refused: "ips: There is no such field"},
		{Name: "a MAC twice", Do: reserve, Input: `{"type": "DHCP", "mac": "52:54:00:0A:00:F0"}`,
			Refused: "mac: This MAC has an address"},
		{Name: "a VM's address", Do: reserve, Input: `{"ips": "10.10.0.100 10.10.0.2"}`,
			Refused: "ips: 10.10.0.2 is taken"},
		{Name: "the broadcast address", Do: reserve, Input: `{"ips": "10.10.0.255"}`,
			Refused: "ips: 10.10.0.255 is the first or last"},

		{Name: "release one", Do: release, Input: `{"ips": "10.10.0.254"}`,
			Then: reservationsAre("prod-net", seededVIP)},
		{Name: "release with nothing named", Do: release, Input: `{"ips": " , "}`, Refused: "nothing to change"},
		{Name: "release a VM's", Do: release, Input: `{"ips": "10.10.0.2"}`,
			Refused: "ips: 10.10.0.2 is in use by web-01"},
		{Name: "release a balancer's", Do: release, Refused: "is in use by", InputFrom: func(c *sim.Cloud) string {
			lb := c.Balancers.Find(func(lb *sim.Balancer) bool { return lb.Vins == c.VinsNamed("prod-net") })
			return fmt.Sprintf(`{"ips": "%s"}`, lb.Primary.Back.IP)
		}},
	})
}

func TestVinsNAT(t *testing.T) {
	const add, edit, remove = "vins/finance-net/add-nat-rule", "vins/finance-net/edit-nat-rule", "vins/finance-net/delete-nat-rule"
	ssh := harness.ActionCase{Do: add, Input: `{"ports": 2222, "local_ip": "10.30.0.3", "local_port": 22}`}
	const sshRule = "tcp 2222-2222 10.30.0.3:22"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "one port, and a range of the other protocol", Do: add, First: []harness.ActionCase{ssh},
			Input: `{"protocol": "UDP", "ports": "1560 – 1570", "local_ip": " 10.30.0.3"}`,
			Then:  natRulesAre("finance-net", seededNATRule, sshRule, "udp 1560-1570 10.30.0.3:1560")},
		{Name: "a clash", Do: add, Input: `{"ports": "1591-1600", "local_ip": "10.30.0.3"}`, Refused: "ports: "},
		{Name: "past the last port", Do: add, Input: `{"ports": "80-90", "local_ip": "10.30.0.3", "local_port": 65530}`,
			Refused: "local_port: "},
		{Name: "outside the network", Do: add, Input: `{"ports": 80, "local_ip": "10.10.0.3"}`,
			Refused: "local_ip: 10.10.0.3 is outside"},
		{Name: "no uplink", Do: "vins/stage-net/add-nat-rule", Input: ssh.Input, Refused: "It has no uplink"},

		{Name: "edit the end port alone", Do: edit, Input: `{"rule": 1, "ports": "1560-1561"}`,
			Writes: []string{"vins/natRuleDel", "vins/natRuleAdd"},
			Then:   natRulesAre("finance-net", "tcp 1560-1561 10.30.0.2:1560")},
		{Name: "edit the protocol alone", Do: edit, Input: `{"rule": 1, "protocol": "udp"}`,
			Then: natRulesAre("finance-net", "udp 1560-1591 10.30.0.2:1560")},
		{Name: "a failed edit puts the rule back", Do: edit, Input: `{"rule": 1, "local_port": 80}`,
			Faults: []sim.Fault{harness.Refusal("vins/natRuleAdd")},
			Fails:  "not today", Then: natRulesAre("finance-net", seededNATRule)},
		{Name: "delete one", Do: remove, First: []harness.ActionCase{ssh}, Input: `{"rule": 1}`,
			Then: natRulesAre("finance-net", sshRule)},
		{Name: "all of them cannot be named", Do: remove, Input: `{"rule": -1}`,
			Refused: "rule: It is no longer there"},
	})
}

func TestVinsRoutes(t *testing.T) {
	const add, edit, access = "vins/prod-net/add-route", "vins/prod-net/edit-route", "vins/prod-net/route-access"
	grantToWeb := func(c *sim.Cloud) { c.VinsNamed("prod-net").Routes[0].VMs = []*sim.VM{c.VM("web-01")} }
	toDB := func(c *sim.Cloud) string { return fmt.Sprintf(`{"route": 1, "vms": [%d]}`, c.VM("db-01").ID) }
	harness.RunActions(t, []harness.ActionCase{
		{Name: "add, then delete the other", Do: "vins/prod-net/delete-route", Input: `{"route": 1}`,
			First: []harness.ActionCase{{Do: add, Input: `{"destination": "192.168.64.0/18", "gateway": "10.10.0.9"}`}},
			Then:  staticRoutesAre("prod-net", "192.168.64.0/18 10.10.0.9")},
		{Name: "a gateway outside", Do: add, Input: `{"destination": "192.168.64.0/18", "gateway": "10.11.0.9"}`,
			Refused: "gateway: 10.11.0.9 is outside"},
		{Name: "twice", Do: add, Input: `{"destination": "172.31.0.0/16", "gateway": "10.10.0.254"}`,
			Refused: "gateway: It has this route already"},
		{Name: "an edit keeps its VMs on 3.8.8", Do: edit, Version: sim.V388, Arrange: grantToWeb,
			Input:  `{"route": 1, "gateway": "10.10.0.9"}`,
			Writes: []string{"vins/staticRouteDel", "vins/staticRouteAdd"},
			Then:   staticRoutesAre("prod-net", "172.31.0.0/16 10.10.0.9 web-01")},
		{Name: "a failed edit puts the route back", Do: edit, Input: `{"route": 1, "destination": "172.31.0.0/24"}`,
			Faults: []sim.Fault{harness.Refusal("vins/staticRouteAdd")}, Fails: "not today",
			Then: staticRoutesAre("prod-net", seededRoute)},
		{Name: "access on 3.8.8", Do: access, Version: sim.V388, Arrange: grantToWeb, InputFrom: toDB,
			Writes: []string{"vins/staticRouteAccessGrant", "vins/staticRouteAccessRevoke"},
			Then:   staticRoutesAre("prod-net", seededRoute+" db-01")},
		{Name: "access is read-only from 4.2", Do: access, InputFrom: toDB, Refused: "cannot be changed"},
	})
}
