package e2e

import (
	"fmt"
	"testing"

	"decort-console/internal/sim"
)

func deviceNamed(name string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(`{"device": %d}`, c.PCIDevice(name).ID) }
}

func vgpuNamed(name string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(`{"vgpu": %d}`, c.VGPU(name).ID) }
}

// gpuVMHolds compares the PCI devices and vGPUs of gpu-01, which is to be running.
func gpuVMHolds(want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, device := range c.PCIDevices.Where(func(d *sim.PCIDevice) bool { return d.VM == c.VM("gpu-01") }) {
			got = append(got, device.Name)
		}
		for _, gpu := range c.VGPUs.Where(func(g *sim.VGPU) bool { return g.Holder() == c.VM("gpu-01") }) {
			got = append(got, gpu.Name)
		}
		equal(t, "devices", got, want)
		powerIs("gpu-01", "STARTED")(t, c)
	}
}

var secondVGPU = []actionCase{{do: "vms/gpu-01/attach-vgpu", inputFrom: vgpuNamed("slice-2")}}

func TestDevices(t *testing.T) {
	runActions(t, []actionCase{
		{name: "one PCI device for another", do: "vms/gpu-01/detach-device", inputFrom: deviceNamed("accelerator-1"),
			first:  []actionCase{{do: "vms/gpu-01/attach-device", inputFrom: deviceNamed("accelerator-2")}},
			writes: stoppedFor("compute/detachPciDevice"), then: gpuVMHolds("accelerator-2", "slice-1")},
		{name: "an unknown device restarts the VM", do: "vms/gpu-01/attach-device", only: "user", input: `{"device": 7}`,
			fails: "Could not find PCI device", then: gpuVMHolds("accelerator-1", "slice-1")},
		{name: "only the named vGPU goes", do: "vms/gpu-01/detach-vgpu", version: sim.V388, first: secondVGPU, inputFrom: vgpuNamed("slice-1"),
			writes: stoppedFor("compute/detachGpu"), then: gpuVMHolds("accelerator-1", "slice-2")},
		{name: "the GPU quota", do: "vms/gpu-01/attach-vgpu", first: secondVGPU, inputFrom: vgpuNamed("slice-3"), refused: "vgpu: Over the quota of account northwind-retail"},
	})
}

func TestDeviceRefusals(t *testing.T) {
	const detach = "vms/gpu-01/detach-vgpu"
	refusesAll(t, []actionCase{
		{do: detach, refused: "vgpu: This is required"},
		{do: detach, input: `{"vgpu": -1}`, refused: "vgpu: Choose one of"},
		{do: detach, input: `{"vgpu": 0}`, refused: "vgpu: Choose one of"},
		{do: detach, inputFrom: vgpuNamed("slice-2"), refused: "vgpu: Choose one of"},
		{do: "vms/web-01/detach-vgpu", refused: "It has no vGPU"},
		{do: "vms/gpu-01/attach-vgpu", only: "user", inputFrom: vgpuNamed("slice-1"), refused: "vgpu: This VM has it already"},
		{do: "vms/gpu-01/attach-device", only: "user", inputFrom: deviceNamed("accelerator-1"), refused: "device: This VM has it already"},
		{do: "vms/web-01/attach-vgpu", only: "admin", inputFrom: vgpuNamed("slice-1"), refused: "vgpu: Choose one of"},
		{do: "vms/web-01/attach-device", only: "admin", inputFrom: deviceNamed("accelerator-2"), refused: "device: There is nothing to choose from"},
		{do: "vms/cache-01/attach-vgpu", inputFrom: vgpuNamed("slice-2"), refused: "paused"},
	})
}
