package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// nicsAre compares a VM's power and its interfaces, each given as its network's name and its MTU if it has one.
func nicsAre(name, power string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, nic := range c.VM(name).NICs {
			got = append(got, strings.TrimSuffix(fmt.Sprint(nic.Network.Name, " ", nic.MTU), " 0"))
		}
		expect.Equal(t, "interfaces of "+name, got, want)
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
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a second one needs no stop", Do: attach, Version: sim.V388,
			Input: `{"vins": "prod-net", "ip": " 10.10.0.77 "}`, Writes: []string{netAttach},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "address", c.VM("web-01").NICs[1].IP.String(), "10.10.0.77")
			}},
		{Name: "each type has its own list", Do: attach,
			First:     []harness.ActionCase{{Do: attach, Input: `{"type": "extnet", "extnet": "internet"}`}},
			InputFrom: withDirectNet("sriov-pool", `{"type": "VFNIC", "vf_pool": %d}`), Writes: []string{netAttach},
			Then: nicsAre("web-01", "STARTED", "prod-net", "internet", "sriov-pool")},
		{Name: "the first one needs a stop", Do: attach,
			First: []harness.ActionCase{{Do: "vms/web-01/detach-all-nics"}}, Input: `{"vins": "prod-net"}`,
			Writes: stoppedFor(netAttach), Then: nicsAre("web-01", "STARTED", "prod-net")},
		{Name: "DPDK needs a stop", Do: "vms/db-01/attach-nic", InputFrom: jumboNIC, Writes: stoppedFor(netAttach),
			Then: nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric 9000")},
		{Name: "an ignored MTU is a failure", Do: "vms/db-01/attach-nic", InputFrom: jumboNIC,
			Faults: []sim.Fault{{Path: netAttach, Ignore: []string{"mtu"}}},
			Fails:  "did not make the change", Then: nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric")},
		{Name: "a lost answer is not sent again", Do: attach, Input: `{"vins": "prod-net"}`,
			Faults: []sim.Fault{{Path: netAttach, Times: 1, Drop: true, AfterEffect: true}},
			Writes: []string{netAttach}, Then: nicsAre("web-01", "STARTED", "prod-net", "prod-net")},
		{Name: "at creation", Do: "vms/new/create",
			InputFrom: withDirectNet("sriov-pool",
				newVM(`, "network": "custom", "nics": [{"type": "vfnic", "vf_pool": %d}, {"vins": "prod-net"}]`)),
			Then: nicsAre("app-01", "STARTED", "sriov-pool", "prod-net")},
		{Name: "DPDK at creation", Do: "vms/new/create",
			InputFrom: withDirectNet("dpdk-fabric",
				newVM(`, "huge_pages": true, "network": "custom", "nics": [{"type": "dpdk", "dpdk": %d, "mtu": 9216}]`)),
			Then: nicsAre("app-01", "STARTED", "dpdk-fabric 9216")},
		{Name: "3.8.8 has two types", Do: attach, Version: sim.V388, Input: `{"type": "dpdk"}`,
			Refused: "type: Choose one of: VINS, EXTNET."},
	})
}

func TestNICChangeAndDetach(t *testing.T) {
	const netDetach = "compute/netDetach"
	withDPDK := []harness.ActionCase{{Do: "vms/db-01/attach-nic", InputFrom: jumboNIC}}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "one of two needs no stop", Do: "vms/bastion/detach-nic", InputFrom: onNIC("bastion", 1, ""),
			Writes: []string{netDetach},
			Then:   nicsAre("bastion", "STARTED", "prod-net")},
		{Name: "the last one needs a stop", Do: "vms/web-02/detach-nic", InputFrom: onNIC("web-02", 0, ""),
			Writes: stoppedFor(netDetach), Then: nicsAre("web-02", "STARTED")},
		{Name: "all with one stop", Do: "vms/bastion/detach-all-nics", Writes: stoppedFor(netDetach, netDetach),
			Then: nicsAre("bastion", "STARTED")},
		{Name: "a stopped VM stays stopped", Do: "vms/batch-01/detach-all-nics", Writes: []string{netDetach},
			Then: nicsAre("batch-01", "STOPPED")},

		{Name: "an address changes in place", Do: "vms/web-01/change-ip",
			InputFrom: onNIC("web-01", 0, `, "ip": "10.10.0.99"`), Writes: []string{"compute/changeIp"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "address", c.VM("web-01").NICs[0].IP.String(), "10.10.0.99")
			}},
		{Name: "an address is read back", Do: "vms/web-01/change-ip",
			InputFrom: onNIC("web-01", 0, `, "ip": "10.10.0.99"`),
			Faults:    []sim.Fault{{Path: "compute/changeIp", Status: 200, Body: "true"}},
			Fails:     "did not make the change", Then: nicsAre("web-01", "STARTED", "prod-net")},
		{Name: "two in one network", Do: "vms/web-01/change-ip",
			First:     []harness.ActionCase{{Do: "vms/web-01/attach-nic", Input: `{"vins": "prod-net"}`}},
			InputFrom: onNIC("web-01", 1, `, "ip": "10.10.0.99"`),
			Refused:   "nic: The VM has another interface in this network"},
		{Name: "3.8.8 cannot change an address", Do: "vms/web-01/change-ip", Version: sim.V388,
			Refused: "needs platform API 4.2"},

		{Name: "an MTU changes by detach and attach", Do: "vms/db-01/change-mtu", First: withDPDK,
			InputFrom: onNIC("db-01", 1, `, "mtu": 4000`),
			Writes:    stoppedFor(netDetach, "compute/netAttach"),
			Then:      nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric 4000")},
		{Name: "a refused MTU puts the interface back", Do: "vms/db-01/change-mtu", First: withDPDK,
			InputFrom: onNIC("db-01", 1, `, "mtu": 4000`),
			Faults:    []sim.Fault{harness.Refusal("compute/netAttach")}, Fails: "not today",
			Then: nicsAre("db-01", "STARTED", "prod-net", "dpdk-fabric 9000")},

		{Name: "links", Do: "vms/bastion/link-up", InputFrom: onNIC("bastion", 0, ""),
			First: []harness.ActionCase{{Do: "vms/bastion/link-down", InputFrom: onNIC("bastion", 0, "")},
				{Do: "vms/bastion/link-down", InputFrom: onNIC("bastion", 1, "")}},
			Then: func(t testing.TB, c *sim.Cloud) {
				nics := c.VM("bastion").NICs
				expect.Equal(t, "links that are down", []bool{nics[0].LinkDown, nics[1].LinkDown}, []bool{false, true})
			}},
	})
}

// refusesAll asks one console for things that it is to refuse, as a refusal changes nothing.
func refusesAll(t *testing.T, cases []harness.ActionCase) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		for _, c := range cases {
			if c.Only == "" || c.Only == s.Mode {
				c.Run(t, s)
			}
		}
	})
}

func TestNICRefusals(t *testing.T) {
	const attach = "vms/web-01/attach-nic"
	refusesAll(t, []harness.ActionCase{
		{Do: attach, Input: `{"vins": "prod-net", "ip": "10.11.0.5"}`, Refused: "ip: 10.11.0.5 is outside"},
		{Do: attach, Input: `{"vins": "prod-net", "ip": "10.10.0.255"}`, Refused: "ip: The first and the last address"},
		{Do: attach, Input: `{"vins": "prod-net", "ip": "10.10.0.240"}`, Refused: "ip: shop-vip has this address"},
		{Do: attach, Input: `{"vins": "stage-net"}`, Refused: "It belongs to another resource group"},
		{Do: attach, Input: `{"vins": "prod-net", "mtu": 9000}`, Refused: "mtu: There is no such field"},
		{Do: attach, InputFrom: jumboNIC, Refused: "type: A DPDK interface needs huge pages"},
		{Do: "vms/new/create", Input: newVM(`, "network": "custom", "nics": [{"type": "dpdk", "dpdk": 1}]`),
			Refused: "huge_pages: A DPDK interface needs"},
		{Do: "vms/db-01/attach-nic", Input: `{"type": "dpdk", "dpdk": 1, "mtu": 9217}`,
			Refused: "mtu: Use a value from 1 to 9216"},
		{Do: "vms/stage-app/attach-nic", Arrange: func(c *sim.Cloud) { c.Group("staging").Quota.PublicIPs = 0 },
			Input:   `{"type": "extnet", "extnet": "internet"}`,
			Refused: "type: Over the quota of resource group staging"},
		{Do: "vms/web-01/detach-nic", Refused: "nic: This is required"},
		{Do: "vms/web-01/detach-nic", InputFrom: onNIC("web-02", 0, ""), Refused: "nic: It is no longer there"},
		{Do: "vms/cache-01/detach-all-nics", Refused: "paused"},
		{Do: "vms/web-01/change-ip", InputFrom: onNIC("web-01", 0, `, "ip": "10.10.0.3"`),
			Refused: "ip: web-02 has this address"},
		{Do: "vms/web-01/change-ip", InputFrom: onNIC("web-01", 0, `, "ip": ""`), Refused: "nothing to change"},
		{Do: "vms/web-01/link-up", Only: "user", InputFrom: onNIC("web-01", 0, ""), Refused: "nothing to change"},
	})
}

func forwardsAre(name string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, r := range c.Forwards(c.VM(name)) {
			got = append(got, fmt.Sprintf("%s %d-%d to %d", r.Protocol, r.PublicStart, r.PublicEnd, r.LocalPort))
		}
		expect.Equal(t, "forwards of "+name, got, want)
	}
}

func TestPortForwards(t *testing.T) {
	const add = "vms/web-02/add-forward"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "one port and a range", Do: add, First: []harness.ActionCase{{Do: add, Input: `{"public_ports": 8444}`}},
			Input:  `{"protocol": "UDP", "public_ports": " 8440 – 8449 ", "local_port": 5000}`,
			Writes: []string{"compute/pfwAdd"},
			Then:   forwardsAre("web-02", "tcp 8444-8444 to 8444", "udp 8440-8449 to 5000")},
		{Name: "deleted by ID on 3.8.8", Do: "vms/web-01/delete-forward", Version: sim.V388,
			First: []harness.ActionCase{{Do: "vms/web-01/add-forward",
				Input: `{"protocol": "udp", "public_ports": "8443", "local_port": 443}`}},
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"rule": %d}`, c.Forwards(c.VM("web-01"))[0].ID)
			},
			Writes: []string{"compute/pfwDel"}, Then: forwardsAre("web-01", "udp 8443-8443 to 443")},
	})
}

func TestPortForwardRefusals(t *testing.T) {
	const add = "vms/web-02/add-forward"
	refusesAll(t, []harness.ActionCase{
		{Do: add, Input: `{"public_ports": "8443"}`, Refused: "public_ports: tcp 8443 is forwarded to web-01 already"},
		{Do: add, Input: `{"public_ports": "8430-8443"}`,
			Refused: "public_ports: tcp 8443 is forwarded to web-01 already"},
		{Do: add, Input: `{"public_ports": "0"}`, Refused: "public_ports: Use a port"},
		{Do: add, Input: `{"public_ports": "65530-65536"}`, Refused: "public_ports: Use a port"},
		{Do: add, Input: `{"public_ports": "9010-9000"}`, Refused: "public_ports: Put the lower port first"},
		{Do: add, Input: `{"public_ports": "9000-9010", "local_port": 65530}`,
			Refused: "local_port: Use a value from 1 to 65525"},
		{Do: "vms/stage-app/add-forward", Input: `{"public_ports": "9000"}`,
			Refused: "private network that has an uplink"},
		{Do: "vms/web-01/delete-forward", Input: `{"rule": -1}`, Refused: "rule: It is no longer there"},
		{Do: "vms/web-01/delete-forward", Refused: "rule: This is required"},
	})
}

func TestVMPagesShowNetworksAndDevices(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		page := func(named, query string) string { return s.Get(s.Path(named) + query).Expect(http.StatusOK).Text() }
		uplink := harness.Peek(s.World, func(c *sim.Cloud) string { return c.VinsNamed("prod-net").Uplink.IP.String() })
		expect.Contains(t, "web-01", page("vms/web-01", ""), "prod-net", uplink+":8443", "10.10.0.2:443")
		expect.Contains(t, "web-02", page("vms/web-02", ""), "shop-vip", "No port is forwarded")
		expect.Contains(t, "stage-app", page("vms/stage-app", ""), "private network that has an uplink")
		expect.Contains(t, "gpu-01", page("vms/gpu-01", "?tab=devices"), "accelerator-1", "0000:3b:00.0", "NVIDIA")
		expect.Contains(t, "detaching web-01", page("vms/web-01/detach-all-nics", ""), "tcp 8443", "Shut the VM down")
		expect.Contains(t, "detaching web-02", page("vms/web-02/detach-all-nics", ""), "shop-vip")

		s.Sim.With(func(c *sim.Cloud) { c.VM("web-01").NICs[0].LinkDown = true })
		expect.Equal(t, "the link is shown as down", strings.Contains(page("vms/web-01", ""), "Link is down"),
			s.Mode == "user")

		s.Sim.Inject(sim.Fault{Path: "compute/listVGpu", Status: http.StatusOK, Body: `{"data": ["of another shape"]}`})
		expect.Contains(t, "gpu-01", page("vms/gpu-01", "?tab=devices"),
			harness.Peek(s.World, func(c *sim.Cloud) string { return fmt.Sprint(c.VGPU("slice-1").ID) }))
	})
}

func TestReaderCannotChangeVMNetworks(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Reader), "user")
	expect.Contains(t, "web-01", s.Get(s.Path("vms/web-01")).Expect(http.StatusOK).Text(), ":8443")
	for do, input := range map[string]string{
		"vms/web-01/attach-nic":            `{"vins": "prod-net"}`,
		"vms/web-01/add-forward":           `{"public_ports": 9000}`,
		"floating-ips/shop-vip/add-member": `{"vm": "web-01"}`,
	} {
		s.Forbidden("/api/v1"+s.Path(do), input)
	}
}
