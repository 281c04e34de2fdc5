package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func asAdmin(cases ...harness.ActionCase) []harness.ActionCase {
	for i := range cases {
		cases[i].Only = "admin"
	}
	return cases
}

func deviceIs(name, status string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status", c.PCIDevice(name).Status, status) }
}

func vgpuIs(name, status string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status", c.VGPU(name).Status, status) }
}

// The seeded vGPUs, as the console names them.
const (
	heldVGPU        = "vgpus/vgpu-2201"
	freeVGPU        = "vgpus/vgpu-2202"
	unallocatedVGPU = "vgpus/vgpu-2204"
)

func newDeviceAt(address string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"name": "nvme-1", "group": "production", "stack": %q, "address": %q}`,
			c.VM("gpu-01").Stack.Name, address)
	}
}

func TestPCIDeviceAdmin(t *testing.T) {
	const create = "pci-devices/new/create"
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "a new one is enabled", Do: create, InputFrom: newDeviceAt(" D8:00.1 "),
			Version: sim.V388, Writes: []string{"pcidevice/create", "pcidevice/enable"},
			Then: allOf(deviceIs("nvme-1", "ENABLED"), func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "address", c.PCIDevice("nvme-1").HWPath, "0000:d8:00.1")
			})},
		harness.ActionCase{Do: "pci-devices/crypto-card/enable", Then: deviceIs("crypto-card", "ENABLED")},
		harness.ActionCase{Name: "a free one", Do: "pci-devices/accelerator-2/delete",
			Input: `{"confirm": "accelerator-2"}`, Writes: []string{"pcidevice/delete"},
			Then: deviceIs("accelerator-2", "DESTROYED")},
		harness.ActionCase{Name: "its VM gives it up in good order", Do: "pci-devices/accelerator-1/disable",
			Writes: stoppedFor("compute/detachPciDevice", "pcidevice/disable"),
			Then:   allOf(deviceIs("accelerator-1", "DISABLED"), gpuVMHolds("slice-1"))},
		harness.ActionCase{Name: "by force", Do: "pci-devices/accelerator-1/delete",
			Input: `{"force": true, "confirm": "accelerator-1"}`, Writes: []string{"pcidevice/delete"},
			Then: allOf(deviceIs("accelerator-1", "DESTROYED"), gpuVMHolds("slice-1"))},
		harness.ActionCase{Name: "a refused detach keeps it", Do: "pci-devices/accelerator-1/delete",
			Input:  `{"confirm": "accelerator-1"}`,
			Faults: []sim.Fault{harness.Refusal("compute/detachPciDevice")}, Fails: "not today",
			Then: allOf(deviceIs("accelerator-1", "ENABLED"), gpuVMHolds("accelerator-1", "slice-1"))},
		harness.ActionCase{Name: "an ignored ID filter", Do: "pci-devices/accelerator-2/disable",
			Faults: []sim.Fault{{Path: "pcidevice/list", Ignore: []string{"by_id"}}},
			Then:   allOf(deviceIs("accelerator-2", "DISABLED"), deviceIs("accelerator-1", "ENABLED"))},
	))
}

func TestVGPUAdmin(t *testing.T) {
	const create = "vgpus/new/create"
	newest := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			gpu := c.VGPUs.All()[len(c.VGPUs.All())-1]
			expect.Equal(t, "the new vGPU", fmt.Sprintln(gpu.Group.Name, gpu.Status, gpu.Card, gpu.RAM), want+"\n")
		}
	}
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Do: create, Input: `{"group": "production", "card": 1, "profile": 2}`,
			Then: newest("production ALLOCATED 1 16384")},
		harness.ActionCase{Name: "unallocated", Do: create,
			Input: `{"group": "production", "card": 1, "allocate": false}`, Then: newest("production CREATED 1 49152")},
		harness.ActionCase{Name: "a full card", Do: create, Input: `{"group": "production", "card": 1}`,
			Fails: "24576 MB free", Then: newest("staging CREATED 2 49152")},
		harness.ActionCase{Do: unallocatedVGPU + "/allocate", Then: vgpuIs("whole-card", "ALLOCATED")},
		harness.ActionCase{Do: heldVGPU + "/deallocate", Writes: stoppedFor("compute/detachGpu", "vgpu/deallocate"),
			Then: allOf(vgpuIs("slice-1", "CREATED"), gpuVMHolds("accelerator-1"))},
		harness.ActionCase{Do: heldVGPU + "/delete", Input: `{"force": true, "confirm": "vgpu-2201"}`,
			Writes: []string{"vgpu/destroy"}, Then: allOf(vgpuIs("slice-1", "DESTROYED"), gpuVMHolds("accelerator-1"))},
	))
}

func TestDeviceAdminRefusals(t *testing.T) {
	const create = "pci-devices/new/create"
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		for _, c := range []harness.ActionCase{
			{Do: create, InputFrom: newDeviceAt("3b-00-0"), Refused: "address: Use an address such as"},
			{Do: create, InputFrom: newDeviceAt("3B:00.0"), Refused: "address: accelerator-1 has this address"},
			{Do: create,
				Input:   `{"name": "nvme-1", "group": "production", "stack": "dc2-cpu-01", "address": "01:00.0"}`,
				Refused: "stack: dc2-cpu-01"},
			{Do: "pci-devices/accelerator-2/enable", Refused: "enabled already"},
			{Do: "pci-devices/crypto-card/disable", Refused: "disabled already"},
			{Do: "pci-devices/accelerator-1/disable", Input: `{"force": true}`, Refused: "confirm: "},
			{Do: freeVGPU + "/allocate", Refused: "allocated already"},
			{Do: unallocatedVGPU + "/deallocate", Refused: "not allocated"},
			{Do: "vgpus/new/create", Input: `{"group": "production"}`, Refused: "card: This is required"},
			{Do: heldVGPU + "/delete", Arrange: func(c *sim.Cloud) { c.VM("gpu-01").TechStatus = "PAUSED" },
				Refused: "force: gpu-01 holds it"},
		} {
			c.Run(t, s)
		}
	})
}

func TestDeviceAdminPages(t *testing.T) {
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		text := func(path string) string { return s.Get(path).Expect(http.StatusOK).Text() }
		expect.Contains(t, "the devices", text("/admin/pci-devices"), "0000:3b:00.0", s.VM("gpu-01").Stack.Name,
			"production", "staging", "northwind-retail")
		expect.Equal(t, "reads of groups for three rows", len(s.Sim.Calls("rg/list")) <= 2, true) // one is the filter's
		expect.Contains(t, "a device", text(s.Path("pci-devices/accelerator-1")), "gpu-01", "production")
		expect.Contains(t, "a vGPU", text(s.Path(heldVGPU)), "gpu-01", "production", "8 GB")
		expect.Equal(t, "a search", s.Names("/api/v1/admin/vgpus?q=VGPU-2203"), []string{"vgpu-2203"})
		expect.Equal(t, "a search for something else", s.Names("/api/v1/admin/vgpus?q=web"), nil)

		s.Sim.Inject(sim.Fault{Path: "rg/list", Status: http.StatusForbidden})
		expect.Contains(t, "with no right to groups", text("/admin/pci-devices"), "accelerator-1")
	})
}
