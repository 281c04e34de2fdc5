package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

func asAdmin(cases ...actionCase) []actionCase {
	for i := range cases {
		cases[i].only = "admin"
	}
	return cases
}

func deviceIs(name, status string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.PCIDevice(name).Status, status) }
}

func vgpuIs(name, status string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.VGPU(name).Status, status) }
}

// The seeded vGPUs, as the console names them.
const (
	heldVGPU        = "vgpus/vgpu-2201"
	freeVGPU        = "vgpus/vgpu-2202"
	unallocatedVGPU = "vgpus/vgpu-2204"
)

func newDeviceAt(address string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"name": "nvme-1", "group": "production", "stack": %q, "address": %q}`, c.VM("gpu-01").Stack.Name, address)
	}
}

func TestPCIDeviceAdmin(t *testing.T) {
	const create = "pci-devices/new/create"
	runActions(t, asAdmin(
		actionCase{name: "a new one is enabled", do: create, inputFrom: newDeviceAt(" D8:00.1 "), version: sim.V388, writes: []string{"pcidevice/create", "pcidevice/enable"},
			then: allOf(deviceIs("nvme-1", "ENABLED"), func(t testing.TB, c *sim.Cloud) { equal(t, "address", c.PCIDevice("nvme-1").HWPath, "0000:d8:00.1") })},
		actionCase{do: "pci-devices/crypto-card/enable", then: deviceIs("crypto-card", "ENABLED")},
		actionCase{name: "a free one", do: "pci-devices/accelerator-2/delete", input: `{"confirm": "accelerator-2"}`, writes: []string{"pcidevice/delete"}, then: deviceIs("accelerator-2", "DESTROYED")},
		actionCase{name: "its VM gives it up in good order", do: "pci-devices/accelerator-1/disable", writes: stoppedFor("compute/detachPciDevice", "pcidevice/disable"),
			then: allOf(deviceIs("accelerator-1", "DISABLED"), gpuVMHolds("slice-1"))},
		actionCase{name: "by force", do: "pci-devices/accelerator-1/delete", input: `{"force": true, "confirm": "accelerator-1"}`, writes: []string{"pcidevice/delete"},
			then: allOf(deviceIs("accelerator-1", "DESTROYED"), gpuVMHolds("slice-1"))},
		actionCase{name: "a refused detach keeps it", do: "pci-devices/accelerator-1/delete", input: `{"confirm": "accelerator-1"}`,
			faults: []sim.Fault{refusal("compute/detachPciDevice")}, fails: "not today",
			then: allOf(deviceIs("accelerator-1", "ENABLED"), gpuVMHolds("accelerator-1", "slice-1"))},
		actionCase{name: "an ignored ID filter", do: "pci-devices/accelerator-2/disable", faults: []sim.Fault{{Path: "pcidevice/list", Ignore: []string{"by_id"}}},
			then: allOf(deviceIs("accelerator-2", "DISABLED"), deviceIs("accelerator-1", "ENABLED"))},
	))
}

func TestVGPUAdmin(t *testing.T) {
	const create = "vgpus/new/create"
	newest := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			gpu := c.VGPUs.All()[len(c.VGPUs.All())-1]
			equal(t, "the new vGPU", fmt.Sprintln(gpu.Group.Name, gpu.Status, gpu.Card, gpu.RAM), want+"\n")
		}
	}
	runActions(t, asAdmin(
		actionCase{do: create, input: `{"group": "production", "card": 1, "profile": 2}`, then: newest("production ALLOCATED 1 16384")},
		actionCase{name: "unallocated", do: create, input: `{"group": "production", "card": 1, "allocate": false}`, then: newest("production CREATED 1 49152")},
		actionCase{name: "a full card", do: create, input: `{"group": "production", "card": 1}`, fails: "24576 MB free", then: newest("staging CREATED 2 49152")},
		actionCase{do: unallocatedVGPU + "/allocate", then: vgpuIs("whole-card", "ALLOCATED")},
		actionCase{do: heldVGPU + "/deallocate", writes: stoppedFor("compute/detachGpu", "vgpu/deallocate"), then: allOf(vgpuIs("slice-1", "CREATED"), gpuVMHolds("accelerator-1"))},
		actionCase{do: heldVGPU + "/delete", input: `{"force": true, "confirm": "vgpu-2201"}`, writes: []string{"vgpu/destroy"}, then: allOf(vgpuIs("slice-1", "DESTROYED"), gpuVMHolds("accelerator-1"))},
	))
}

func TestDeviceAdminRefusals(t *testing.T) {
	const create = "pci-devices/new/create"
	inModes(t, "admin", func(t *testing.T, s session) {
		for _, c := range []actionCase{
			{do: create, inputFrom: newDeviceAt("3b-00-0"), refused: "address: Use an address such as"},
			{do: create, inputFrom: newDeviceAt("3B:00.0"), refused: "address: accelerator-1 has this address"},
			{do: create, input: `{"name": "nvme-1", "group": "production", "stack": "dc2-cpu-01", "address": "01:00.0"}`, refused: "stack: dc2-cpu-01"},
			{do: "pci-devices/accelerator-2/enable", refused: "enabled already"},
			{do: "pci-devices/crypto-card/disable", refused: "disabled already"},
			{do: "pci-devices/accelerator-1/disable", input: `{"force": true}`, refused: "confirm: "},
			{do: freeVGPU + "/allocate", refused: "allocated already"},
			{do: unallocatedVGPU + "/deallocate", refused: "not allocated"},
			{do: "vgpus/new/create", input: `{"group": "production"}`, refused: "card: This is required"},
			{do: heldVGPU + "/delete", arrange: func(c *sim.Cloud) { c.VM("gpu-01").TechStatus = "PAUSED" }, refused: "force: gpu-01 holds it"},
		} {
			c.run(t, s)
		}
	})
}

func TestDeviceAdminPages(t *testing.T) {
	inModes(t, "admin", func(t *testing.T, s session) {
		text := func(path string) string { return s.get(path).expect(http.StatusOK).text() }
		contains(t, "the devices", text("/admin/pci-devices"), "0000:3b:00.0", s.vm("gpu-01").Stack.Name, "production", "staging", "northwind-retail")
		equal(t, "reads of groups for three rows", len(s.sim.Calls("rg/list")) <= 2, true) // one is the filter's
		contains(t, "a device", text(s.path("pci-devices/accelerator-1")), "gpu-01", "production")
		contains(t, "a vGPU", text(s.path(heldVGPU)), "gpu-01", "production", "8 GB")
		equal(t, "a search", s.names("/api/v1/admin/vgpus?q=VGPU-2203"), []string{"vgpu-2203"})
		equal(t, "a search for something else", s.names("/api/v1/admin/vgpus?q=web"), nil)

		s.sim.Inject(sim.Fault{Path: "rg/list", Status: http.StatusForbidden})
		contains(t, "with no right to groups", text("/admin/pci-devices"), "accelerator-1")
	})
}
