package e2e

import (
	"fmt"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func powerIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "power of "+name, c.VM(name).TechStatus, want) }
}

func TestVMPower(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vms/batch-01/start", Writes: []string{"compute/start"}, Then: powerIs("batch-01", "STARTED")},
		{Do: "vms/web-01/stop", Writes: []string{"compute/stop"}, Then: powerIs("web-01", "STOPPED")},
		{Do: "vms/web-01/power-off", Then: powerIs("web-01", "STOPPED")},
		{Do: "vms/web-01/pause", Then: powerIs("web-01", "PAUSED")},
		{Do: "vms/cache-01/resume", Then: powerIs("cache-01", "STARTED")},
		{Do: "vms/web-01/reboot", Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "reboots", c.VM("web-01").Reboots, 1)
		}},
		{Do: "vms/web-01/reset", Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "resets", c.VM("web-01").Resets, 1)
		}},
		{Do: "vms/web-01/start", Refused: "running already"},
		{Do: "vms/cache-01/start", Refused: "paused"},
		{Do: "vms/stuck-01/start", Refused: "Ask support"},
		{Do: "vms/old-web/start", Refused: "recycle bin"},
		{Name: "busy", Do: "vms/web-01/stop", Arrange: func(c *sim.Cloud) { c.VM("web-01").TechStatus = "MIGRATING" },
			Refused: "middle of a change"},
		{Name: "a reply of false is a failure", Do: "vms/web-01/stop",
			Faults: []sim.Fault{{Path: "compute/stop", Status: 200, Body: "false"}},
			Fails:  "refused", Then: powerIs("web-01", "STARTED")},
	})
}

func sizeIs(name string, cpu, ram int, power string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		vm := c.VM(name)
		expect.Equal(t, "size and power", fmt.Sprint(vm.CPU, vm.RAM, vm.TechStatus), fmt.Sprint(cpu, ram, power))
	}
}

func TestVMResizeAndRename(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Name: "growing needs no stop", Do: "vms/web-01/resize", Input: `{"cpu": 4, "ram": "4,5 ГБ"}`,
			Writes: []string{"compute/resize"}, Then: sizeIs("web-01", 4, 4608, "STARTED")},
		{Name: "fewer CPUs stop it once", Do: "vms/web-01/resize", Input: `{"cpu": 1, "ram": 8192}`,
			Writes: []string{"compute/stop", "compute/resize", "compute/start"},
			Then:   sizeIs("web-01", 1, 8192, "STARTED")},
		{Name: "a stopped VM stays stopped", Do: "vms/batch-01/resize", Input: `{"cpu": 1, "ram": "2gb"}`,
			Writes: []string{"compute/resize"}, Then: sizeIs("batch-01", 1, 2048, "STOPPED")},
		{Name: "a refused resize restarts it", Do: "vms/web-01/resize", Input: `{"cpu": 1}`,
			Faults: []sim.Fault{harness.Refusal("compute/resize")},
			Fails:  "not today", Then: sizeIs("web-01", 2, 4096, "STARTED")},
		{Name: "202 takes effect at the next start", Do: "vms/ad-01/start",
			First: []harness.ActionCase{{Do: "vms/ad-01/resize", Input: `{"cpu": 6, "ram": "16 GB"}`},
				{Do: "vms/ad-01/stop"}}, Then: sizeIs("ad-01", 6, 16384, "STARTED")},
		{Name: "paused is not stopped", Do: "vms/cache-01/resize", Input: `{"cpu": 1}`, Refused: "paused"},
		{Name: "nothing is stopped for bad input", Do: "vms/web-01/resize", Input: `{"cpu": 1, "ram": 129}`,
			Refused: "ram: Use an even"},
		{Name: "too many CPUs", Do: "vms/web-01/resize", Input: `{"cpu": 129}`,
			Refused: "cpu: Use a value from 1 to 128"},
		{Name: "a misspelt field", Do: "vms/web-01/resize", Input: `{"cpus": 4}`,
			Refused: "cpus: There is no such field"},
		{Name: "no change", Do: "vms/web-01/resize", Input: `{"cpu": 2}`, Refused: "nothing to change"},

		{Name: "a rename keeps the flags", Do: "vms/db-01/rename",
			Input: `{"name": "  база-01 ", "description": "Orders"}`, Writes: []string{"compute/update"},
			Then: func(t testing.TB, c *sim.Cloud) {
				vm := c.VM("база-01")
				expect.Equal(t, "flags", []bool{vm.CPUPin, vm.HugePages, vm.AutoStart}, []bool{true, true, true})
				expect.Equal(t, "description", vm.Description, "Orders")
			}},
		{Name: "rename on 3.8.8", Do: "vms/web-01/rename", Version: sim.V388, Input: `{"name": "web-99"}`,
			Then: powerIs("web-99", "STARTED")},
		{Name: "names are case-sensitive", Do: "vms/web-01/rename", Input: `{"name": "WEB-02"}`,
			Then: powerIs("WEB-02", "STARTED")},
		{Name: "a taken name", Do: "vms/web-01/rename", Input: `{"name": "web-02"}`,
			Refused: "name: This name is taken"},
		{Name: "a deleted VM keeps its name", Do: "vms/web-01/rename", Input: `{"name": "old-web"}`,
			Refused: "name: One in the recycle bin"},
		{Name: "markup in a name", Do: "vms/web-01/rename", Input: `{"name": "<b>"}`,
			Refused: "name: The platform allows none"},
	})
}

func TestVMDeleteAndRestore(t *testing.T) {
	statusIs := func(name, want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status", c.VM(name).Status, want) }
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "to the bin", Do: "vms/web-01/delete", Writes: []string{"compute/stop", "compute/delete"},
			Then: statusIs("web-01", "DELETED")},
		{Name: "data disks are kept", Do: "vms/db-01/delete", Input: `{"permanently": true, "confirm": "db-01"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "statuses", []string{c.VM("db-01").Status, c.Disk("db-01-data").Status},
					[]string{"DESTROYED", "CREATED"})
			}},
		{Name: "data disks go too", Do: "vms/db-01/delete",
			Input: `{"permanently": true, "delete_disks": true, "confirm": "db-01"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "disk", c.Disk("db-01-data").Status, "DESTROYED")
			}},
		{Name: "a device is detached first", Do: "vms/gpu-01/delete",
			Input:  `{"permanently": true, "confirm": "gpu-01"}`,
			Writes: []string{"compute/stop", "compute/detachPciDevice", "compute/delete"},
			Then:   statusIs("gpu-01", "DESTROYED")},
		{Name: "a failed stop ends it", Do: "vms/web-01/delete", Faults: []sim.Fault{harness.Refusal("compute/stop")},
			Fails:  "not today",
			Writes: []string{}, Then: statusIs("web-01", "ENABLED")},
		{Name: "a failed delete restarts it", Do: "vms/web-01/delete",
			Faults: []sim.Fault{harness.Refusal("compute/delete")}, Fails: "not today",
			Then: powerIs("web-01", "STARTED")},
		{Name: "destroying needs the name", Do: "vms/web-01/delete", Input: `{"permanently": true}`,
			Refused: "confirm: This cannot be undone"},
		{Name: "from the bin", Do: "vms/old-web/delete", Input: `{"confirm": "old-web"}`,
			Then: statusIs("old-web", "DESTROYED")},
		{Do: "vms/old-web/restore", Writes: []string{"compute/restore", "compute/enable"},
			Then: statusIs("old-web", "ENABLED")},
	})
}

// newVM is the input for app-01, with more fields.
func newVM(more string) string {
	return `{"name": "app-01", "group": "production", "image": "ubuntu 24.04"` + more + `}`
}

func TestVMCreate(t *testing.T) {
	const create = "vms/new/create"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "defaults", Do: create, Input: newVM(""), Writes: []string{"kvmx86/create", "compute/start"},
			Then: func(t testing.TB, c *sim.Cloud) {
				sizeIs("app-01", 2, 2048, "STARTED")(t, c)
				expect.Equal(t, "NICs", len(c.VM("app-01").NICs), 1)
				expect.Equal(t, "cloud-init", c.VM("app-01").Userdata, "")
			}},
		{Name: "3.8.8", Do: create, Version: sim.V388, Input: newVM(""), Then: powerIs("app-01", "STARTED")},
		{Name: "4.6 needs a storage policy", Do: create, Version: sim.V46, Input: newVM(""),
			Then: powerIs("app-01", "STARTED")},
		{Name: "stopped with no network", Do: create,
			Input: newVM(`, "network": "none", "start": false, "boot_disk": "30 GB"`),
			Then: func(t testing.TB, c *sim.Cloud) {
				vm := c.VM("app-01")
				expect.Equal(t, "power, NICs, disk", fmt.Sprint(vm.TechStatus, len(vm.NICs), vm.Disks[0].Size),
					fmt.Sprint("STOPPED", 0, 30))
			}},
		{Name: "chosen networks", Do: create,
			Input: newVM(
				`, "network": "custom", "nics": [{"vins": "prod-net", "ip": "10.10.0.77"}, {"type": "extnet", "extnet": "internet"}]`),
			Then: func(t testing.TB, c *sim.Cloud) {
				nics := c.VM("app-01").NICs
				expect.Equal(t, "NICs", fmt.Sprint(len(nics), " ", nics[0].IP), "2 10.10.0.77")
			}},
		{Name: "keys join cloud-init", Do: create,
			Input: newVM(`, "ssh_keys": "\ufeff` + harness.PublicKey +
				` Анна: \"ноутбук\" #2\r\n", "cloud_init": "\ufeff#cloud-config\r\npassword: s3cr3t-init\r\n\r\n"`),
			Then: func(t testing.TB, c *sim.Cloud) {
				text, config := c.VM("app-01").Userdata, cloudConfigOf(t, c.VM("app-01"))
				expect.Equal(t, "password and keys", append(config.Users[0].Keys, config.Password),
					[]string{harness.PublicKey + ` Анна: "ноутбук" #2`, "s3cr3t-init"})
				expect.Contains(t, "cloud-init", text[:14], "#cloud-config\n")
				expect.Lacks(t, "cloud-init", text, "\r", "\ufeff")
			}},
		{Name: "the marker is not sent", Do: create, Input: newVM(`, "cloud_init": "applied"`),
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "cloud-init", c.VM("app-01").Userdata, "") }},
		{Name: "no boot disk", Do: create, Input: `{"name": "app-01", "group": "production", "diskless": true}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				powerIs("app-01", "STOPPED")(t, c)
				expect.Equal(t, "disks", len(c.VM("app-01").Disks), 0)
			}},
		{Name: "disks come before the start", Do: create, Input: newVM(`, "disks": [{"disk": "spare-data"}]`),
			Writes: []string{"kvmx86/create", "compute/diskAttach", "compute/start"},
			Then:   func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "disks", len(c.VM("app-01").Disks), 2) }},
		{Name: "a failed attach destroys only the VM", Do: create, Input: newVM(`, "disks": [{"disk": "spare-data"}]`),
			Faults: []sim.Fault{harness.Refusal("compute/diskAttach")}, Fails: "not today",
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "statuses", []string{c.VM("app-01").Status, c.Disk("spare-data").Status},
					[]string{"DESTROYED", "CREATED"})
			}},
		{Name: "a failed start leaves the VM", Do: create, Input: newVM(`, "disks": [{"disk": "spare-data"}]`),
			Faults: []sim.Fault{harness.Refusal("compute/start")}, Fails: "not today",
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status", c.VM("app-01").Status, "ENABLED") }},

		{Name: "the boot disk must fit", Do: create, Input: newVM(`, "boot_disk": 2`),
			Refused: "boot_disk: Use at least 10 GB"},
		{Name: "an address outside", Do: create,
			Input:   newVM(`, "network": "custom", "nics": [{"vins": "prod-net", "ip": "10.99.0.1"}]`),
			Refused: "nics.0.ip: 10.99.0.1 is outside"},
		{Name: "nine NICs", Do: create, Input: newVM(`, "network": "custom", "nics": [{},{},{},{},{},{},{},{},{}]`),
			Refused: "nics: Give from 1 to 8"},
		{Name: "quota", Do: create, Input: `{"name": "app-01", "group": "staging", "image": "Ubuntu 24.04", "cpu": 5}`,
			Refused: "cpu: Over the quota of resource group staging. vCPUs: the limit is 8, and this needs 3 more"},
		{Name: "another's group", Do: create, Only: "user",
			Input:   `{"name": "app-01", "group": "fleet", "image": "Ubuntu 24.04"}`,
			Refused: "group: fleet was not found"},
		{Name: "broken cloud-init", Do: create, Input: newVM(`, "cloud_init": "#cloud-config\na: 1\n b: 2"`),
			Refused: "cloud_init: This is not valid YAML. Look near line 3"},
	})
}
