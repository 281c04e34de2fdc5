package e2e

import (
	"fmt"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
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
		expect.Equal(t, "devices", got, want)
		powerIs("gpu-01", "STARTED")(t, c)
	}
}

var secondVGPU = []harness.ActionCase{{Do: "vms/gpu-01/attach-vgpu", InputFrom: vgpuNamed("slice-2")}}

func TestDevices(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Name: "one PCI device for another", Do: "vms/gpu-01/detach-device", InputFrom: deviceNamed("accelerator-1"),
			First:  []harness.ActionCase{{Do: "vms/gpu-01/attach-device", InputFrom: deviceNamed("accelerator-2")}},
			Writes: stoppedFor("compute/detachPciDevice"), Then: gpuVMHolds("accelerator-2", "slice-1")},
		{Name: "an unknown device restarts the VM", Do: "vms/gpu-01/attach-device", Only: "user",
			Input: `{"device": 7}`,
			Fails: "Could not find PCI device", Then: gpuVMHolds("accelerator-1", "slice-1")},
		{Name: "only the named vGPU goes", Do: "vms/gpu-01/detach-vgpu", Version: sim.V388, First: secondVGPU,
			InputFrom: vgpuNamed("slice-1"),
			Writes:    stoppedFor("compute/detachGpu"), Then: gpuVMHolds("accelerator-1", "slice-2")},
		{Name: "the GPU quota", Do: "vms/gpu-01/attach-vgpu", First: secondVGPU, InputFrom: vgpuNamed("slice-3"),
			Refused: "Over the quota of account northwind-retail"},
	})
}

func TestDeviceRefusals(t *testing.T) {
	const detach = "vms/gpu-01/detach-vgpu"
	refusesAll(t, []harness.ActionCase{
		{Do: detach, Refused: "vgpu: This is required"},
		{Do: detach, Input: `{"vgpu": -1}`, Refused: "vgpu: It is no longer there"},
		{Do: detach, Input: `{"vgpu": 0}`, Refused: "vgpu: It is no longer there"},
		{Do: detach, InputFrom: vgpuNamed("slice-2"), Refused: "vgpu: It is no longer there"},
		{Do: "vms/web-01/detach-vgpu", Refused: "It has no vGPU"},
		{Do: "vms/gpu-01/attach-vgpu", Only: "user", InputFrom: vgpuNamed("slice-1"),
			Refused: "vgpu: This VM has it already"},
		{Do: "vms/gpu-01/attach-device", Only: "user", InputFrom: deviceNamed("accelerator-1"),
			Refused: "device: This VM has it already"},
		{Do: "vms/web-01/attach-vgpu", Only: "admin", InputFrom: vgpuNamed("slice-1"),
			Refused: "vgpu: It is no longer there"},
		{Do: "vms/web-01/attach-device", Only: "admin", InputFrom: deviceNamed("accelerator-2"),
			Refused: "There is nothing to choose from"},
		{Do: "vms/cache-01/attach-vgpu", InputFrom: vgpuNamed("slice-2"), Refused: "paused"},
	})
}
