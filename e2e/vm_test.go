package e2e

import (
	"fmt"
	"testing"

	"go.yaml.in/yaml/v3"

	"decort-console/internal/sim"
)

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"

func powerIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "power of "+name, c.VM(name).TechStatus, want) }
}

func TestVMPower(t *testing.T) {
	runActions(t, []actionCase{
		{do: "vms/batch-01/start", writes: []string{"compute/start"}, then: powerIs("batch-01", "STARTED")},
		{do: "vms/web-01/stop", writes: []string{"compute/stop"}, then: powerIs("web-01", "STOPPED")},
		{do: "vms/web-01/power-off", then: powerIs("web-01", "STOPPED")},
		{do: "vms/web-01/pause", then: powerIs("web-01", "PAUSED")},
		{do: "vms/cache-01/resume", then: powerIs("cache-01", "STARTED")},
		{do: "vms/web-01/reboot", then: func(t testing.TB, c *sim.Cloud) { equal(t, "reboots", c.VM("web-01").Reboots, 1) }},
		{do: "vms/web-01/reset", then: func(t testing.TB, c *sim.Cloud) { equal(t, "resets", c.VM("web-01").Resets, 1) }},
		{do: "vms/web-01/start", refused: "running already"},
		{do: "vms/cache-01/start", refused: "paused"},
		{do: "vms/stuck-01/start", refused: "Ask support"},
		{do: "vms/old-web/start", refused: "recycle bin"},
		{name: "busy", do: "vms/web-01/stop", arrange: func(c *sim.Cloud) { c.VM("web-01").TechStatus = "MIGRATING" }, refused: "middle of a change"},
		{name: "a reply of false is a failure", do: "vms/web-01/stop", faults: []sim.Fault{{Path: "compute/stop", Status: 200, Body: "false"}},
			fails: "refused", then: powerIs("web-01", "STARTED")},
	})
}

func sizeIs(name string, cpu, ram int, power string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		vm := c.VM(name)
		equal(t, "size and power", fmt.Sprint(vm.CPU, vm.RAM, vm.TechStatus), fmt.Sprint(cpu, ram, power))
	}
}

func TestVMResizeAndRename(t *testing.T) {
	runActions(t, []actionCase{
		{name: "growing needs no stop", do: "vms/web-01/resize", input: `{"cpu": 4, "ram": "1,5 ГБ"}`,
			writes: []string{"compute/resize"}, then: sizeIs("web-01", 4, 1536, "STARTED")},
		{name: "fewer CPUs stop it once", do: "vms/web-01/resize", input: `{"cpu": 1, "ram": 8192}`,
			writes: []string{"compute/stop", "compute/resize", "compute/start"}, then: sizeIs("web-01", 1, 8192, "STARTED")},
		{name: "a stopped VM stays stopped", do: "vms/batch-01/resize", input: `{"cpu": 1, "ram": "2gb"}`,
			writes: []string{"compute/resize"}, then: sizeIs("batch-01", 1, 2048, "STOPPED")},
		{name: "a refused resize restarts it", do: "vms/web-01/resize", input: `{"cpu": 1}`, faults: []sim.Fault{refusal("compute/resize")},
			fails: "not today", then: sizeIs("web-01", 2, 4096, "STARTED")},
		{name: "202 takes effect at the next start", do: "vms/ad-01/start",
			first: []actionCase{{do: "vms/ad-01/resize", input: `{"cpu": 6, "ram": "16 GB"}`}, {do: "vms/ad-01/stop"}}, then: sizeIs("ad-01", 6, 16384, "STARTED")},
		{name: "paused is not stopped", do: "vms/cache-01/resize", input: `{"cpu": 1}`, refused: "paused"},
		{name: "nothing is stopped for bad input", do: "vms/web-01/resize", input: `{"cpu": 1, "ram": 129}`, refused: "ram: Use an even"},
		{name: "too many CPUs", do: "vms/web-01/resize", input: `{"cpu": 129}`, refused: "cpu: Use a value from 1 to 128"},
		{name: "a misspelt field", do: "vms/web-01/resize", input: `{"cpus": 4}`, refused: "cpus: There is no such field"},
		{name: "no change", do: "vms/web-01/resize", input: `{"cpu": 2}`, refused: "nothing to change"},

		{name: "a rename keeps the flags", do: "vms/db-01/rename", input: `{"name": "  база-01 ", "description": "Orders"}`, writes: []string{"compute/update"},
			then: func(t testing.TB, c *sim.Cloud) {
				vm := c.VM("база-01")
				equal(t, "flags", []bool{vm.CPUPin, vm.HugePages, vm.AutoStart}, []bool{true, true, true})
				equal(t, "description", vm.Description, "Orders")
			}},
		{name: "rename on 3.8.8", do: "vms/web-01/rename", version: sim.V388, input: `{"name": "web-99"}`, then: powerIs("web-99", "STARTED")},
		{name: "names are case-sensitive", do: "vms/web-01/rename", input: `{"name": "WEB-02"}`, then: powerIs("WEB-02", "STARTED")},
		{name: "a taken name", do: "vms/web-01/rename", input: `{"name": "web-02"}`, refused: "name: This name is taken"},
		{name: "a deleted VM keeps its name", do: "vms/web-01/rename", input: `{"name": "old-web"}`, refused: "name: One in the recycle bin"},
		{name: "markup in a name", do: "vms/web-01/rename", input: `{"name": "<b>"}`, refused: "name: The platform allows none"},
	})
}

func TestVMDeleteAndRestore(t *testing.T) {
	statusIs := func(name, want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.VM(name).Status, want) }
	}
	runActions(t, []actionCase{
		{name: "to the bin", do: "vms/web-01/delete", writes: []string{"compute/stop", "compute/delete"}, then: statusIs("web-01", "DELETED")},
		{name: "data disks are kept", do: "vms/db-01/delete", input: `{"permanently": true, "confirm": "db-01"}`, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "statuses", []string{c.VM("db-01").Status, c.Disk("db-01-data").Status}, []string{"DESTROYED", "CREATED"})
		}},
		{name: "data disks go too", do: "vms/db-01/delete", input: `{"permanently": true, "delete_disks": true, "confirm": "db-01"}`,
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "disk", c.Disk("db-01-data").Status, "DESTROYED") }},
		{name: "a device is detached first", do: "vms/gpu-01/delete", input: `{"permanently": true, "confirm": "gpu-01"}`,
			writes: []string{"compute/stop", "compute/detachPciDevice", "compute/delete"}, then: statusIs("gpu-01", "DESTROYED")},
		{name: "a failed stop ends it", do: "vms/web-01/delete", faults: []sim.Fault{refusal("compute/stop")}, fails: "not today",
			writes: []string{}, then: statusIs("web-01", "ENABLED")},
		{name: "a failed delete restarts it", do: "vms/web-01/delete", faults: []sim.Fault{refusal("compute/delete")}, fails: "not today", then: powerIs("web-01", "STARTED")},
		{name: "destroying needs the name", do: "vms/web-01/delete", input: `{"permanently": true}`, refused: "confirm: This cannot be undone"},
		{name: "from the bin", do: "vms/old-web/delete", input: `{"confirm": "old-web"}`, then: statusIs("old-web", "DESTROYED")},
		{do: "vms/old-web/restore", writes: []string{"compute/restore", "compute/enable"}, then: statusIs("old-web", "ENABLED")},
	})
}

// newVM is the input for app-01, with more fields.
func newVM(more string) string {
	return `{"name": "app-01", "group": "production", "image": "ubuntu 24.04"` + more + `}`
}

func TestVMCreate(t *testing.T) {
	const create = "vms/new/create"
	runActions(t, []actionCase{
		{name: "defaults", do: create, input: newVM(""), writes: []string{"kvmx86/create", "compute/start"}, then: func(t testing.TB, c *sim.Cloud) {
			sizeIs("app-01", 2, 2048, "STARTED")(t, c)
			equal(t, "NICs", len(c.VM("app-01").NICs), 1)
			equal(t, "cloud-init", c.VM("app-01").Userdata, "")
		}},
		{name: "3.8.8", do: create, version: sim.V388, input: newVM(""), then: powerIs("app-01", "STARTED")},
		{name: "4.6 needs a storage policy", do: create, version: sim.V46, input: newVM(""), then: powerIs("app-01", "STARTED")},
		{name: "stopped with no network", do: create, input: newVM(`, "network": "none", "start": false, "boot_disk": "30 GB"`), then: func(t testing.TB, c *sim.Cloud) {
			vm := c.VM("app-01")
			equal(t, "power, NICs, disk", fmt.Sprint(vm.TechStatus, len(vm.NICs), vm.Disks[0].Size), fmt.Sprint("STOPPED", 0, 30))
		}},
		{name: "chosen networks", do: create,
			input: newVM(`, "network": "custom", "nics": [{"vins": "prod-net", "ip": "10.10.0.77"}, {"type": "extnet", "extnet": "internet"}]`),
			then: func(t testing.TB, c *sim.Cloud) {
				nics := c.VM("app-01").NICs
				equal(t, "NICs", fmt.Sprint(len(nics), " ", nics[0].IP), "2 10.10.0.77")
			}},
		{name: "keys join cloud-init", do: create,
			input: newVM(`, "ssh_keys": "\ufeff` + publicKey + ` Анна: \"ноутбук\" #2\r\n", "cloud_init": "\ufeff#cloud-config\r\npassword: s3cr3t-init\r\n\r\n"`),
			then: func(t testing.TB, c *sim.Cloud) {
				var config struct {
					Password string
					Keys     []string `yaml:"ssh_authorized_keys"`
				}
				text := c.VM("app-01").Userdata
				must(t, yaml.Unmarshal([]byte(text), &config))
				equal(t, "password and keys", append(config.Keys, config.Password), []string{publicKey + ` Анна: "ноутбук" #2`, "s3cr3t-init"})
				contains(t, "cloud-init", text[:14], "#cloud-config\n")
				lacks(t, "cloud-init", text, "\r", "\ufeff")
			}},
		{name: "the marker is not sent", do: create, input: newVM(`, "cloud_init": "applied"`),
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "cloud-init", c.VM("app-01").Userdata, "") }},
		{name: "no boot disk", do: create, input: `{"name": "app-01", "group": "production", "diskless": true}`, then: func(t testing.TB, c *sim.Cloud) {
			powerIs("app-01", "STOPPED")(t, c)
			equal(t, "disks", len(c.VM("app-01").Disks), 0)
		}},
		{name: "disks come before the start", do: create, input: newVM(`, "disks": [{"disk": "spare-data"}]`),
			writes: []string{"kvmx86/create", "compute/diskAttach", "compute/start"},
			then:   func(t testing.TB, c *sim.Cloud) { equal(t, "disks", len(c.VM("app-01").Disks), 2) }},
		{name: "a failed attach destroys only the VM", do: create, input: newVM(`, "disks": [{"disk": "spare-data"}]`),
			faults: []sim.Fault{refusal("compute/diskAttach")}, fails: "not today", then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "statuses", []string{c.VM("app-01").Status, c.Disk("spare-data").Status}, []string{"DESTROYED", "CREATED"})
			}},
		{name: "a failed start leaves the VM", do: create, input: newVM(`, "disks": [{"disk": "spare-data"}]`),
			faults: []sim.Fault{refusal("compute/start")}, fails: "not today",
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.VM("app-01").Status, "ENABLED") }},

		{name: "the boot disk must fit", do: create, input: newVM(`, "boot_disk": 2`), refused: "boot_disk: Use at least 10 GB"},
		{name: "an address outside", do: create, input: newVM(`, "network": "custom", "nics": [{"vins": "prod-net", "ip": "10.99.0.1"}]`), refused: "nics.0.ip: 10.99.0.1 is outside"},
		{name: "nine NICs", do: create, input: newVM(`, "network": "custom", "nics": [{},{},{},{},{},{},{},{},{}]`), refused: "nics: Give from 1 to 8"},
		{name: "quota", do: create, input: `{"name": "app-01", "group": "staging", "image": "Ubuntu 24.04", "cpu": 5}`,
			refused: "cpu: Over the quota of resource group staging. vCPUs: the limit is 8, and this needs 3 more"},
		{name: "another's group", do: create, only: "user", input: `{"name": "app-01", "group": "fleet", "image": "Ubuntu 24.04"}`, refused: "group: fleet was not found"},
		{name: "broken cloud-init", do: create, input: newVM(`, "cloud_init": "#cloud-config\na: 1\n b: 2"`), refused: "cloud_init: This is not valid YAML. Look near line 3"},
		{name: "keys with a script", do: create, input: newVM(`, "cloud_init": "#!/bin/sh\ntrue", "ssh_keys": "` + publicKey + `"`), refused: "cloud_init: SSH keys can be added only"},
	})
}
