package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

// onLastNIC makes an input that names the last interface of a VM.
func onLastNIC(vm, fields string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		nics := c.VM(vm).NICs
		return fmt.Sprintf(`{"nic": %q, %s}`, nics[len(nics)-1].MAC, fields)
	}
}

func TestVMAdminNetwork(t *testing.T) {
	limit := actionCase{do: "vms/bastion/qos", inputFrom: onLastNIC("bastion", `"egress_rate": "10 000", "ingress_burst": 500`)}
	limitsAre := func(want sim.QoS) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			nics := c.VM("bastion").NICs
			equal(t, "limits", []sim.QoS{nics[0].QoS, nics[1].QoS}, []sim.QoS{{}, want})
		}
	}
	runActions(t, asAdmin(
		actionCase{name: "one limit is lifted and one kept", do: limit.do, first: []actionCase{limit}, inputFrom: onLastNIC("bastion", `"egress_rate": 0`),
			writes: []string{"compute/netQos"}, then: limitsAre(sim.QoS{IngressBurst: 500})},
		actionCase{name: "an ignored limit", do: limit.do, inputFrom: limit.inputFrom, faults: []sim.Fault{{Path: "compute/netQos", Ignore: []string{"ingress_burst"}}},
			fails: "did not make the change", then: limitsAre(sim.QoS{EgressRate: 10000})},
		actionCase{do: "vms/web-01/tune-nic", inputFrom: onLastNIC("web-01", `"queues": 4, "rx_queue_size": 1024, "tx_queue_size": 512, "txmode": "Timer", "ioeventfd": "on", "event_idx": "off"`),
			writes: stoppedFor("compute/setNetConfig"), then: allOf(powerIs("web-01", "STARTED"), func(t testing.TB, c *sim.Cloud) {
				equal(t, "tuning", c.VM("web-01").NICs[0].Virtio, sim.Virtio{TxMode: "timer", IOEventFD: "on", EventIdx: "off", Queues: 4, RxQueue: 1024, TxQueue: 512})
			})},
		actionCase{name: "no tuning on 3.8.8", do: "vms/web-01/tune-nic", version: sim.V388, refused: "needs platform API 4.2"},
	))
}

func TestVMAdminMaintenance(t *testing.T) {
	repaired := func(name string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "repairs", c.VM(name).Repairs, 1) }
	}
	ciIs := func(want int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "compute CI", c.VM("web-01").ComputeCI, want) }
	}
	var data *sim.Disk
	dataDisk := func(*sim.Cloud) string { return fmt.Sprintf(`{"disk": %d}`, data.ID) }
	runActions(t, asAdmin(
		actionCase{do: "vms/web-01/repair-boot", input: `{"confirm": "web-01"}`, writes: stoppedFor("compute/repairBootFs"), then: allOf(repaired("web-01"), powerIs("web-01", "STARTED"))},
		actionCase{do: "vms/batch-01/repair-boot", input: `{"confirm": "batch-01"}`, writes: []string{"compute/repairBootFs"}, then: allOf(repaired("batch-01"), powerIs("batch-01", "STOPPED"))},
		actionCase{name: "set a compute CI", do: "vms/web-01/compute-ci", input: `{"compute_ci": 3}`, then: ciIs(3)},
		actionCase{name: "unset it", do: "vms/web-01/compute-ci", arrange: func(c *sim.Cloud) { c.VM("web-01").ComputeCI = 3 }, input: `{"compute_ci": 0}`,
			writes: []string{"compute/computeciUnset"}, then: ciIs(0)},
		actionCase{name: "a detached disk leaves the snapshots", do: "vms/db-01/evict-disk",
			inputFrom: func(*sim.Cloud) string { return fmt.Sprintf(`{"disk": %d, "confirm": "db-01"}`, data.ID) },
			arrange:   func(c *sim.Cloud) { data = c.VM("db-01").Disks[1] },
			first:     []actionCase{{do: "vms/db-01/snapshot", input: `{"label": "latest"}`}, {do: "vms/db-01/detach-disk", inputFrom: dataDisk}},
			then: func(t testing.TB, c *sim.Cloud) {
				vm := c.VM("db-01")
				equal(t, "snapshots of the data disk and the boot disk", []int{len(data.Snapshots), len(vm.Disks[0].Snapshots)}, []int{0, len(vm.Snapshots)})
			}},
	))
}

func TestVMAdminRefusals(t *testing.T) {
	inModes(t, "admin", func(t *testing.T, s session) {
		for _, c := range []actionCase{
			{do: "vms/web-01/qos", inputFrom: onLastNIC("web-01", `"egress_rate": -1`), refused: "egress_rate: "},
			{do: "vms/web-01/qos", inputFrom: onLastNIC("web-01", `"egress_rate": 0`), refused: "nothing to change"},
			{do: "vms/web-01/tune-nic", inputFrom: onLastNIC("web-01", `"rx_queue_size": 300`), refused: "rx_queue_size: Choose one of"},
			{do: "vms/web-01/tune-nic", inputFrom: onLastNIC("web-01", `"txmode": ""`), refused: "nothing to change"},
			{do: "vms/bastion/tune-nic", inputFrom: onLastNIC("bastion", `"queues": 2`), refused: "nic: Choose one of"},
			{do: "vms/web-01/repair-boot", refused: "confirm: "},
			{do: "vms/cache-01/repair-boot", refused: "paused"},
			{do: "vms/batch-01/evict-disk", refused: "It has no snapshot"},
		} {
			c.run(t, s)
		}
	})
}

func TestVMAdminActionsAreNotForTenants(t *testing.T) {
	inModes(t, "user", func(t *testing.T, s session) {
		for _, action := range []string{"qos", "tune-nic", "repair-boot", "evict-disk", "compute-ci", "migrate-storage", "abort-migration", "clean-up-migration"} {
			s.post("/api/v1"+s.path("vms/db-01/"+action), "{}").expect(http.StatusNotFound)
		}
		lacks(t, "the VM's page", s.get(s.path("vms/db-01")).expect(http.StatusOK).text(), "Maintenance", "Tune virtio")
	})
}
