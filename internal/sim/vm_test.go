package sim_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"decort-console/internal/sim"
)

func TestCreateVM(t *testing.T) {
	b := start(t, sim.Config{})
	anna := b.user(sim.Tenant)
	id := decode[int](anna.call("kvmx86/create", "%s&cpu=2&ram=2048&bootDisk=30", b.newVM("production", "app")))
	vm := b.vm("app")
	equal(t, "the ID", vm.ID, id)
	equal(t, "the state, with start left out", vm.TechStatus, "STARTED")
	equal(t, "the network, with interfaces left out", vm.NICs[0].Network.Name, "prod-net")
	anna.call("compute/get", "computeId=%d", id).
		is(200, `"createdBy":"anna@decs3o"`, `"sizeMax":30`, `"bootdiskSize":10`)

	anna.call("kvmx86/create", "%s&cpu=1&ram=128&start=false&interfaces=[]", b.newVM("production", "bare")).is(200)
	equal(t, "the state", b.vm("bare").TechStatus, "STOPPED")
	equal(t, "the count of NICs", len(b.vm("bare").NICs), 0)
}

func TestCreateVMRefusals(t *testing.T) {
	b := start(t, sim.Config{})
	anna := b.user(sim.Tenant)
	nic := func(vins, ip string) string {
		return fmt.Sprintf(`&interfaces={"netType":"VINS","netId":%d,"ipAddr":%q}`,
			state(b, (*sim.Cloud).VinsNamed, vins).ID, ip)
	}
	const small = "cpu=1&ram=1024"
	for _, c := range []struct {
		group, name, form string
		status            int
		says              string
	}{
		{"production", "old-web", small, 409, "already exists"},
		{"production", "<b>", small, 400, "name"},
		{"production", "app", "cpu=129&ram=1024", 400, "cpu"},
		{"production", "app", "cpu=1&ram=1025", 400, "even"},
		{"production", "app", small + "&bootDisk=5", 400, "too small"},
		{"production", "app", small + "&userdata=applied", 400, "dictionary"},
		{"production", "app", small + nic("fleet-net", ""), 404, "network"},
		{"production", "app", small + nic("prod-net", "10.10.0.255"), 400, "not a host"},
		{"production", "app", small + nic("prod-net", b.vm("web-01").NICs[0].IP.String()), 409, "in use"},
		{"production", "app", small + strings.Repeat(nic("prod-net", "10.10.0.99"), 2), 409, "in use"},
		{"production", "app", small + strings.Repeat(nic("prod-net", ""), 9), 400, "at most 8"},
		{"staging", "app", "cpu=3&ram=1024", 400, "CPU (CU_C) quota of resource group staging"},
		{"Бухгалтерия", "app", small + "&bootDisk=20000", 400, "disk (CU_DM) quota of account northwind-retail"},
	} {
		anna.call("kvmx86/create", "%s&%s", b.newVM(c.group, c.name), c.form).is(c.status, c.says)
	}
}

func TestPowerRules(t *testing.T) {
	b := start(t, sim.Config{Pace: time.Hour})
	anna := b.user(sim.Tenant)
	for _, c := range []struct {
		vm, action string
		status     int
		then       string
	}{
		{"web-01", "start", 409, "STARTED"},
		{"web-01", "stop", 200, "STOPPING"},
		{"web-01", "start", 409, "STOPPING"},
		{"web-01", "delete", 409, "STOPPING"},
		{"web-02", "reset", 200, "STARTED"},
		{"web-02", "pause", 200, "PAUSING"},
		{"batch-01", "reboot", 409, "STOPPED"},
		{"batch-01", "start", 200, "STARTING"},
		{"cache-01", "stop", 409, "PAUSED"},
		{"cache-01", "start", 409, "PAUSED"},
		{"cache-01", "resume", 200, "STARTING"},
		{"stuck-01", "start", 409, "STOPPED"},
		{"old-web", "start", 409, "STOPPED"},
	} {
		anna.call("compute/"+c.action, "computeId=%d", b.vm(c.vm).ID).is(c.status)
		equal(t, c.vm+" after "+c.action, b.vm(c.vm).TechStatus, c.then)
	}
}

func TestResize(t *testing.T) {
	b := start(t, sim.Config{})
	anna, web, windows := b.user(sim.Tenant), b.vm("web-01").ID, b.vm("ad-01").ID

	anna.call("compute/resize", "computeId=%d&cpu=4&ram=0", web).is(200)
	equal(t, "the size", b.vm("web-01").Size, sim.Size{CPU: 4, RAM: 4096})
	anna.call("compute/resize", "computeId=%d&cpu=1&force=true", web).is(409, "stopped")
	anna.call("compute/stop", "computeId=%d", web).is(200)
	anna.call("compute/resize", "computeId=%d&cpu=1", web).is(400, "force")
	anna.call("compute/resize", "computeId=%d&cpu=1&force=true", web).is(200)
	anna.call("compute/resize", "computeId=%d&cpu=8", b.vm("stage-app").ID).is(400, "quota")

	anna.call("compute/resize", "computeId=%d&cpu=4", windows).is(202, "false")
	equal(t, "the CPUs before a restart", b.vm("ad-01").CPU, 2)
	anna.call("compute/stop", "computeId=%d", windows).is(200)
	anna.call("compute/start", "computeId=%d", windows).is(200)
	equal(t, "the CPUs after it", b.vm("ad-01").CPU, 4)
}

func TestUpdateLosesTheFlagsThatItIsNotSent(t *testing.T) {
	b := start(t, sim.Config{})
	anna, id := b.user(sim.Tenant), b.vm("db-01").ID
	anna.call("compute/update", "computeId=%d&name=web-01", id).is(409, "already exists")
	anna.call("compute/update", "computeId=%d&chipset=Q35", id).is(409, "stopped")
	anna.call("compute/update", "computeId=%d&name=db-02&desc=&cpupin=true", id).is(200)
	vm := b.vm("db-02")
	equal(t, "pinning, huge pages and auto-start", [3]bool{vm.CPUPin, vm.HugePages, vm.AutoStart},
		[3]bool{true, false, false})
	equal(t, "the description", vm.Description, "Orders database")
}

func TestDeleteAndRestore(t *testing.T) {
	b := start(t, sim.Config{})
	anna, id := b.user(sim.Tenant), b.vm("db-01").ID
	diskStatus := func(name string) string { return state(b, (*sim.Cloud).Disk, name).Status }
	attach := fmt.Sprintf("computeId=%d&diskId=%d", id, state(b, (*sim.Cloud).Disk, "spare-data").ID)

	anna.call("compute/diskAttach", "%s", attach).is(200)
	anna.call("compute/diskAttach", "%s", attach).is(409, "already attached")
	anna.call("compute/delete", "computeId=%d", id).is(409, "stopped")
	anna.call("compute/stop", "computeId=%d", id).is(200)
	anna.call("compute/delete", "computeId=%d&permanently=false&detachDisks=false", id).is(200)
	equal(t, "the data disk of a deleted VM", diskStatus("spare-data"), "DELETED")

	anna.call("compute/restore", "computeId=%d", id).is(200)
	equal(t, "the data disk of a restored VM", diskStatus("spare-data"), "ASSIGNED")
	anna.call("compute/start", "computeId=%d", id).is(409, "DISABLED")
	anna.call("compute/enable", "computeId=%d", id).is(200)

	address := b.vm("db-01").NICs[0].IP
	anna.call("compute/delete", "computeId=%d", id).is(200)
	equal(t, "the VM, with permanently left out", b.vm("db-01").Status, "DESTROYED")
	equal(t, "its boot disk", diskStatus("db-01-system"), "DESTROYED")
	equal(t, "its data disk", diskStatus("spare-data"), "CREATED")
	anna.call("compute/restore", "computeId=%d", id).is(409)
	anna.call("kvmx86/create", "%s&cpu=1&ram=1024", b.newVM("production", "db-01")).is(200)
	equal(t, "the next VM's address", b.vm("db-01").NICs[0].IP, address)
}

func TestAPCIDeviceBlocksDestruction(t *testing.T) {
	b := start(t, sim.Config{})
	anna, id := b.user(sim.Tenant), b.vm("gpu-01").ID
	device := decode[list](anna.call("compute/listPciDevice", "computeId=%d", id)).Data[0].ID
	anna.call("compute/detachPciDevice", "computeId=%d&deviceId=%d", id, device).is(409, "stopped")
	anna.call("compute/stop", "computeId=%d", id).is(200)
	anna.call("compute/delete", "computeId=%d&permanently=true", id).is(409, "PCI")
	anna.call("compute/detachPciDevice", "computeId=%d&deviceId=%d", id, device).is(200)
	anna.call("compute/delete", "computeId=%d&permanently=true", id).is(200)
}

func TestConsole(t *testing.T) {
	b := start(t, sim.Config{})
	anna := b.user(sim.Tenant)
	anna.call("compute/getConsoleUrl", "computeId=%d", b.vm("batch-01").ID).is(200, "null")
	link := decode[string](anna.call("compute/getConsoleUrl", "computeId=%d", b.vm("web-01").ID))
	b.send(http.MethodGet, link, "").is(200, "Simulated console", "web-01")
	anna.call("compute/stop", "computeId=%d", b.vm("web-01").ID).is(200)
	b.send(http.MethodGet, link, "").is(410)
}
