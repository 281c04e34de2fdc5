package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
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
	limit := harness.ActionCase{Do: "vms/bastion/qos",
		InputFrom: onLastNIC("bastion", `"egress_rate": "10 000", "ingress_burst": 500`)}
	limitsAre := func(want sim.QoS) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			nics := c.VM("bastion").NICs
			expect.Equal(t, "limits", []sim.QoS{nics[0].QoS, nics[1].QoS}, []sim.QoS{{}, want})
		}
	}
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "one limit is lifted and one kept", Do: limit.Do, First: []harness.ActionCase{limit},
			InputFrom: onLastNIC("bastion", `"egress_rate": 0`),
			Writes:    []string{"compute/netQos"}, Then: limitsAre(sim.QoS{IngressBurst: 500})},
		harness.ActionCase{Name: "an ignored limit", Do: limit.Do, InputFrom: limit.InputFrom,
			Faults: []sim.Fault{{Path: "compute/netQos", Ignore: []string{"ingress_burst"}}},
			Fails:  "did not make the change", Then: limitsAre(sim.QoS{EgressRate: 10000})},
		harness.ActionCase{Do: "vms/web-01/tune-nic",
			InputFrom: onLastNIC("web-01",
				`"queues": 4, "rx_queue_size": 1024, "tx_queue_size": 512, "txmode": "Timer", "ioeventfd": "on", "event_idx": "off"`),
			Writes: stoppedFor("compute/setNetConfig"),
			Then: allOf(powerIs("web-01", "STARTED"), func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "tuning", c.VM("web-01").NICs[0].Virtio, sim.Virtio{TxMode: "timer", IOEventFD: "on",
					EventIdx: "off", Queues: 4, RxQueue: 1024, TxQueue: 512})
			})},
		harness.ActionCase{Name: "no tuning on 3.8.8", Do: "vms/web-01/tune-nic", Version: sim.V388,
			Refused: "needs platform API 4.2"},
	))
}

func TestVMAdminMaintenance(t *testing.T) {
	repaired := func(name string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "repairs", c.VM(name).Repairs, 1) }
	}
	ciIs := func(want int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "compute CI", c.VM("web-01").ComputeCI, want) }
	}
	dataDisk := func(c *sim.Cloud) string { return fmt.Sprintf(`{"disk": %d}`, c.Disk("db-01-data").ID) }
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Do: "vms/web-01/repair-boot", Input: `{"confirm": "web-01"}`,
			Writes: stoppedFor("compute/repairBootFs"), Then: allOf(repaired("web-01"), powerIs("web-01", "STARTED"))},
		harness.ActionCase{Do: "vms/batch-01/repair-boot", Input: `{"confirm": "batch-01"}`,
			Writes: []string{"compute/repairBootFs"},
			Then:   allOf(repaired("batch-01"), powerIs("batch-01", "STOPPED"))},
		harness.ActionCase{Name: "set a compute CI", Do: "vms/web-01/compute-ci",
			Input: `{"compute_ci": 3}`, Then: ciIs(3)},
		harness.ActionCase{Name: "unset it", Do: "vms/web-01/compute-ci", Arrange: func(c *sim.Cloud) {
			c.VM("web-01").ComputeCI = 3
		}, Input: `{"compute_ci": 0}`,
			Writes: []string{"compute/computeciUnset"}, Then: ciIs(0)},
		harness.ActionCase{Name: "a detached disk leaves the snapshots", Do: "vms/db-01/evict-disk",
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"disk": %d, "confirm": "db-01"}`, c.Disk("db-01-data").ID)
			},
			First: []harness.ActionCase{{Do: "vms/db-01/snapshot", Input: `{"label": "latest"}`},
				{Do: "vms/db-01/detach-disk", InputFrom: dataDisk}},
			Then: func(t testing.TB, c *sim.Cloud) {
				vm := c.VM("db-01")
				expect.Equal(t, "snapshots of the data disk and the boot disk",
					[]int{len(c.Disk("db-01-data").Snapshots), len(vm.Disks[0].Snapshots)}, []int{0, len(vm.Snapshots)})
			}},
	))
}

func TestVMAdminRefusals(t *testing.T) {
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		for _, c := range []harness.ActionCase{
			{Do: "vms/web-01/qos", InputFrom: onLastNIC("web-01", `"egress_rate": -1`), Refused: "egress_rate: "},
			{Do: "vms/web-01/qos", InputFrom: onLastNIC("web-01", `"egress_rate": 0`), Refused: "nothing to change"},
			{Do: "vms/web-01/tune-nic", InputFrom: onLastNIC("web-01", `"rx_queue_size": 300`),
				Refused: "rx_queue_size: Choose one of"},
			{Do: "vms/web-01/tune-nic", InputFrom: onLastNIC("web-01", `"txmode": ""`), Refused: "nothing to change"},
			{Do: "vms/bastion/tune-nic", InputFrom: onLastNIC("bastion", `"queues": 2`),
				Refused: "nic: This cannot be done to an interface of that type"},
			{Do: "vms/web-01/repair-boot", Refused: "confirm: "},
			{Do: "vms/cache-01/repair-boot", Refused: "paused"},
			{Do: "vms/batch-01/evict-disk", Refused: "It has no snapshot"},
		} {
			c.Run(t, s)
		}
	})
}

func TestVMAdminActionsAreNotForTenants(t *testing.T) {
	harness.InModes(t, "user", func(t *testing.T, s harness.Session) {
		for _, action := range []string{"qos", "tune-nic", "repair-boot", "evict-disk", "compute-ci", "migrate-storage",
			"abort-migration", "clean-up-migration"} {
			s.Post("/api/v1"+s.Path("vms/db-01/"+action), "{}").Expect(http.StatusNotFound)
		}
		expect.Lacks(t, "the VM's page", s.Get(s.Path("vms/db-01")).Expect(http.StatusOK).Text(),
			"Maintenance", "Tune virtio")
	})
}
