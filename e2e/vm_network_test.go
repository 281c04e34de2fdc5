package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

// nicsAre compares a VM's power and its interfaces, each given as its network's name and its MTU if it has one.
func nicsAre(name, power string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, nic := range c.VM(name).NICs {
			got = append(got, strings.TrimSuffix(fmt.Sprint(nic.Network.Name, " ", nic.MTU), " 0"))
		}
		equal(t, "interfaces of "+name, got, want)
		powerIs(name, power)(t, c)
	}
}

// onNIC is the input that names a VM's nth interface, with more fields.
func onNIC(vm string, n int, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"nic": %q%s}`, strings.ToUpper(c.VM(vm).NICs[n].MAC), more)
	}
}

// withDirectNet puts the ID of a VFNIC or DPDK network into an input.
func withDirectNet(name, input string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(input, c.DirectNet(name).ID) }
}

func stoppedFor(writes ...string) []string {
	return append(append([]string{"compute/stop"}, writes...), "compute/start")
}

var jumboNIC = withDirectNet("dpdk-fabric", `{"type": "dpdk", "dpdk": %d, "mtu": "9 000"}`)

func TestNICAttach(t *testing.T) {
	const attach, netAttach = "vms/web-01/attach-nic", "compute/netAttach"
	runActions(t, []actionCase{
		{name: "a second one needs no stop", do: attach, version: sim.V388, input: `{"vins": "prod-net", "ip": " 10.10.0.77 "}`, writes: []string{netAttach},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "address", c.VM("web-01").NICs[1].IP.String(), "10.10.0.77")
			}},
		{name: "each type has its own list", do: attach, first: []actionCase{{do: attach, input: `{"type": "extnet", "extnet": "internet"}`}},
			inputFrom: withDirectNet("sriov-pool", `{"type": "VFNIC", "vf_pool": %d}`), writes: []string{netAttach},
			then: nicsAre("web-01", "STARTED", "prod-net", "internet", "sriov-pool")},
		{name: "the first one needs a stop", do: attach, first: []actionCase{{do: "vms/web-01/detach-all-nics"}}, input: `{"vins": "prod-net"}`,
			writes: stoppedFor(netAttach), then: nicsAre("web-01", "STARTED", "prod-net")},
		{name: "DPDK needs a stop", do: "vms/db-01/attach-nic", inputFrom: jumboNIC, writes: stoppedFor(netAttach),
			then: nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric 9000")},
		{name: "an ignored MTU is a failure", do: "vms/db-01/attach-nic", inputFrom: jumboNIC, faults: []sim.Fault{{Path: netAttach, Ignore: []string{"mtu"}}},
			fails: "did not make the change", then: nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric")},
		{name: "a lost answer is not sent again", do: attach, input: `{"vins": "prod-net"}`, faults: []sim.Fault{{Path: netAttach, Times: 1, Drop: true, AfterEffect: true}},
			writes: []string{netAttach}, then: nicsAre("web-01", "STARTED", "prod-net", "prod-net")},
		{name: "at creation", do: "vms/new/create",
			inputFrom: withDirectNet("sriov-pool", newVM(`, "network": "custom", "nics": [{"type": "vfnic", "vf_pool": %d}, {"vins": "prod-net"}]`)),
			then:      nicsAre("app-01", "STARTED", "sriov-pool", "prod-net")},
		{name: "DPDK at creation", do: "vms/new/create",
			inputFrom: withDirectNet("dpdk-fabric", newVM(`, "huge_pages": true, "network": "custom", "nics": [{"type": "dpdk", "dpdk": %d, "mtu": 9216}]`)),
			then:      nicsAre("app-01", "STARTED", "dpdk-fabric 9216")},
		{name: "3.8.8 has two types", do: attach, version: sim.V388, input: `{"type": "dpdk"}`, refused: "type: Choose one of: VINS, EXTNET."},
	})
}

func TestNICChangeAndDetach(t *testing.T) {
	const netDetach = "compute/netDetach"
	withDPDK := []actionCase{{do: "vms/db-01/attach-nic", inputFrom: jumboNIC}}
	runActions(t, []actionCase{
		{name: "one of two needs no stop", do: "vms/bastion/detach-nic", inputFrom: onNIC("bastion", 1, ""), writes: []string{netDetach},
			then: nicsAre("bastion", "STARTED", "prod-net")},
		{name: "the last one needs a stop", do: "vms/web-02/detach-nic", inputFrom: onNIC("web-02", 0, ""), writes: stoppedFor(netDetach), then: nicsAre("web-02", "STARTED")},
		{name: "all with one stop", do: "vms/bastion/detach-all-nics", writes: stoppedFor(netDetach, netDetach), then: nicsAre("bastion", "STARTED")},
		{name: "a stopped VM stays stopped", do: "vms/batch-01/detach-all-nics", writes: []string{netDetach}, then: nicsAre("batch-01", "STOPPED")},

		{name: "an address changes in place", do: "vms/web-01/change-ip", inputFrom: onNIC("web-01", 0, `, "ip": "10.10.0.99"`), writes: []string{"compute/changeIp"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "address", c.VM("web-01").NICs[0].IP.String(), "10.10.0.99")
			}},
		{name: "an address is read back", do: "vms/web-01/change-ip", inputFrom: onNIC("web-01", 0, `, "ip": "10.10.0.99"`),
			faults: []sim.Fault{{Path: "compute/changeIp", Status: 200, Body: "true"}}, fails: "did not make the change", then: nicsAre("web-01", "STARTED", "prod-net")},
		{name: "two in one network", do: "vms/web-01/change-ip", first: []actionCase{{do: "vms/web-01/attach-nic", input: `{"vins": "prod-net"}`}},
			inputFrom: onNIC("web-01", 1, `, "ip": "10.10.0.99"`), refused: "nic: The VM has another interface in this network"},
		{name: "3.8.8 cannot change an address", do: "vms/web-01/change-ip", version: sim.V388, refused: "needs platform API 4.2"},

		{name: "an MTU changes by detach and attach", do: "vms/db-01/change-mtu", first: withDPDK, inputFrom: onNIC("db-01", 1, `, "mtu": 4000`),
			writes: stoppedFor(netDetach, "compute/netAttach"), then: nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric 4000")},
		{name: "a refused MTU puts the interface back", do: "vms/db-01/change-mtu", first: withDPDK, inputFrom: onNIC("db-01", 1, `, "mtu": 4000`),
			faults: []sim.Fault{refusal("compute/netAttach")}, fails: "not today", then: nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric 9000")},

		{name: "links", do: "vms/bastion/link-up", inputFrom: onNIC("bastion", 0, ""),
			first: []actionCase{{do: "vms/bastion/link-down", inputFrom: onNIC("bastion", 0, "")}, {do: "vms/bastion/link-down", inputFrom: onNIC("bastion", 1, "")}},
			then: func(t testing.TB, c *sim.Cloud) {
				nics := c.VM("bastion").NICs
				equal(t, "links that are down", []bool{nics[0].LinkDown, nics[1].LinkDown}, []bool{false, true})
			}},
	})
}

// refusesAll asks one console for things that it is to refuse, as a refusal changes nothing.
func refusesAll(t *testing.T, cases []actionCase) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		for _, c := range cases {
			if c.only == "" || c.only == s.mode {
				c.run(t, s)
			}
		}
	})
}

func TestNICRefusals(t *testing.T) {
	const attach = "vms/web-01/attach-nic"
	refusesAll(t, []actionCase{
		{do: attach, input: `{"vins": "prod-net", "ip": "10.11.0.5"}`, refused: "ip: 10.11.0.5 is outside"},
		{do: attach, input: `{"vins": "prod-net", "ip": "10.10.0.255"}`, refused: "ip: The first and the last address"},
		{do: attach, input: `{"vins": "prod-net", "ip": "10.10.0.240"}`, refused: "ip: shop-vip has this address"},
		{do: attach, input: `{"vins": "stage-net"}`, refused: "vins: stage-net was not found"},
		{do: attach, input: `{"vins": "prod-net", "mtu": 9000}`, refused: "mtu: There is no such field"},
		{do: attach, inputFrom: jumboNIC, refused: "type: A DPDK interface needs huge pages"},
		{do: "vms/new/create", input: newVM(`, "network": "custom", "nics": [{"type": "dpdk", "dpdk": 1}]`), refused: "huge_pages: A DPDK interface needs"},
		{do: "vms/db-01/attach-nic", input: `{"type": "dpdk", "dpdk": 1, "mtu": 9217}`, refused: "mtu: Use a value from 1 to 9216"},
		{do: "vms/stage-app/attach-nic", arrange: func(c *sim.Cloud) { c.Group("staging").Quota.PublicIPs = 0 },
			input: `{"type": "extnet", "extnet": "internet"}`, refused: "type: Over the quota of resource group staging"},
		{do: "vms/web-01/detach-nic", refused: "nic: This is required"},
		{do: "vms/web-01/detach-nic", inputFrom: onNIC("web-02", 0, ""), refused: "nic: Choose one of"},
		{do: "vms/cache-01/detach-all-nics", refused: "paused"},
		{do: "vms/web-01/change-ip", inputFrom: onNIC("web-01", 0, `, "ip": "10.10.0.3"`), refused: "ip: web-02 has this address"},
		{do: "vms/web-01/change-ip", inputFrom: onNIC("web-01", 0, `, "ip": ""`), refused: "nothing to change"},
		{do: "vms/web-01/link-up", only: "user", inputFrom: onNIC("web-01", 0, ""), refused: "nothing to change"},
	})
}

func forwardsAre(name string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, r := range c.Forwards(c.VM(name)) {
			got = append(got, fmt.Sprintf("%s %d-%d to %d", r.Protocol, r.PublicStart, r.PublicEnd, r.LocalPort))
		}
		equal(t, "forwards of "+name, got, want)
	}
}

func TestPortForwards(t *testing.T) {
	const add = "vms/web-02/add-forward"
	runActions(t, []actionCase{
		{name: "one port and a range", do: add, first: []actionCase{{do: add, input: `{"public_ports": 8444}`}},
			input: `{"protocol": "UDP", "public_ports": " 8440 – 8449 ", "local_port": 5000}`, writes: []string{"compute/pfwAdd"},
			then: forwardsAre("web-02", "tcp 8444-8444 to 8444", "udp 8440-8449 to 5000")},
		{name: "deleted by ID on 3.8.8", do: "vms/web-01/delete-forward", version: sim.V388,
			first:     []actionCase{{do: "vms/web-01/add-forward", input: `{"protocol": "udp", "public_ports": "8443", "local_port": 443}`}},
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"rule": %d}`, c.Forwards(c.VM("web-01"))[0].ID) },
			writes:    []string{"compute/pfwDel"}, then: forwardsAre("web-01", "udp 8443-8443 to 443")},
	})
}

func TestPortForwardRefusals(t *testing.T) {
	const add = "vms/web-02/add-forward"
	refusesAll(t, []actionCase{
		{do: add, input: `{"public_ports": "8443"}`, refused: "public_ports: tcp 8443 is forwarded to web-01 already"},
		{do: add, input: `{"public_ports": "8430-8443"}`, refused: "public_ports: tcp 8443 is forwarded to web-01 already"},
		{do: add, input: `{"public_ports": "0"}`, refused: "public_ports: Use a port"},
		{do: add, input: `{"public_ports": "65530-65536"}`, refused: "public_ports: Use a port"},
		{do: add, input: `{"public_ports": "9010-9000"}`, refused: "public_ports: Put the lower port first"},
		{do: add, input: `{"public_ports": "9000-9010", "local_port": 65530}`, refused: "local_port: Use a value from 1 to 65525"},
		{do: "vms/stage-app/add-forward", input: `{"public_ports": "9000"}`, refused: "private network that has an uplink"},
		{do: "vms/web-01/delete-forward", input: `{"rule": -1}`, refused: "rule: Choose one of"},
		{do: "vms/web-01/delete-forward", refused: "rule: This is required"},
	})
}

func TestVMPagesShowNetworksAndDevices(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		page := func(named, query string) string { return s.get(s.path(named) + query).expect(http.StatusOK).text() }
		uplink := peek(s.world, func(c *sim.Cloud) string { return c.VinsNamed("prod-net").Uplink.IP.String() })
		contains(t, "web-01", page("vms/web-01", ""), "prod-net", uplink+":8443", "10.10.0.2:443")
		contains(t, "web-02", page("vms/web-02", ""), "shop-vip", "No port is forwarded")
		contains(t, "stage-app", page("vms/stage-app", ""), "private network that has an uplink")
		contains(t, "gpu-01", page("vms/gpu-01", "?tab=devices"), "accelerator-1", "0000:3b:00.0", "NVIDIA")
		contains(t, "detaching web-01", page("vms/web-01/detach-all-nics", ""), "tcp 8443", "Shut the VM down")
		contains(t, "detaching web-02", page("vms/web-02/detach-all-nics", ""), "shop-vip")

		s.sim.With(func(c *sim.Cloud) { c.VM("web-01").NICs[0].LinkDown = true })
		equal(t, "the link is shown as down", strings.Contains(page("vms/web-01", ""), "Link is down"), s.mode == "user")

		s.sim.Inject(sim.Fault{Path: "compute/listVGpu", Status: http.StatusOK, Body: `{"data": ["of another shape"]}`})
		contains(t, "gpu-01", page("vms/gpu-01", "?tab=devices"), peek(s.world, func(c *sim.Cloud) string { return fmt.Sprint(c.VGPU("slice-1").ID) }))
	})
}

func TestReaderCannotChangeVMNetworks(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Reader), "user"}
	contains(t, "web-01", s.get(s.path("vms/web-01")).expect(http.StatusOK).text(), ":8443")
	for do, input := range map[string]string{
		"vms/web-01/attach-nic":            `{"vins": "prod-net"}`,
		"vms/web-01/add-forward":           `{"public_ports": 9000}`,
		"floating-ips/shop-vip/add-member": `{"vm": "web-01"}`,
	} {
		contains(t, do, s.await(s.submit("/api/v1"+s.path(do), input).ID, "failed").Error.Message, "do not have the right")
	}
}
