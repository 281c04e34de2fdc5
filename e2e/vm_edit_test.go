package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

func tuningIs(name string, want sim.Tuning) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "tuning of "+name, c.VM(name).Tuning, want) }
}

func allOf(checks ...func(testing.TB, *sim.Cloud)) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		for _, check := range checks {
			check(t, c)
		}
	}
}

func TestVMEdit(t *testing.T) {
	const edit = "vms/web-01/edit"
	preferTwo := func(c *sim.Cloud) { c.VM("web-01").PreferredCPUs = []int{4, 5} }
	runActions(t, []actionCase{
		{name: "everything with one stop", do: edit,
			input: `{"name": "shop-01", "description": "Shop", "cpu": 1, "ram": "6 gb", "boot_disk": "25ГБ", "cpu_pin": true, "huge_pages": true,
				"numa": "Strict", "chipset": "q35", "preferred_cpus": " 7,\r\n", "auto_start": true}`,
			writes: []string{"compute/diskResize", "compute/stop", "compute/resize", "compute/update", "compute/start"},
			then: allOf(sizeIs("shop-01", 1, 6144, "STARTED"),
				tuningIs("shop-01", sim.Tuning{CPUPin: true, HugePages: true, AutoStart: true, Chipset: "Q35", NUMAAffinity: "strict", PreferredCPUs: []int{7}}),
				func(t testing.TB, c *sim.Cloud) { equal(t, "boot disk", c.VM("shop-01").Disks[0].Size, 25) })},
		{name: "growth, name and auto-start need no stop, and keep the flags", do: "vms/db-01/edit",
			input:  `{"name": "db-02", "cpu": 10, "boot_disk": 50, "auto_start": false}`,
			writes: []string{"compute/diskResize", "compute/resize", "compute/update"},
			then: allOf(tuningIs("db-02", sim.Tuning{CPUPin: true, HugePages: true, Chipset: "i440fx", NUMAAffinity: "none"}),
				func(t testing.TB, c *sim.Cloud) {
					equal(t, "the boot disk, found by type", c.Disk("db-01-system").Size, 50)
				})},
		{name: "a stopped VM stays stopped", do: "vms/batch-01/edit", input: `{"chipset": "Q35"}`, writes: []string{"compute/update"},
			then: allOf(powerIs("batch-01", "STOPPED"), tuningIs("batch-01", sim.Tuning{Chipset: "Q35", NUMAAffinity: "none"}))},
		{name: "preferred CPUs ride on a resize", do: "vms/web-01/resize", arrange: preferTwo, input: `{"cpu": 3, "preferred_cpus": [4, 5, 6]}`,
			then: allOf(sizeIs("web-01", 3, 4096, "STARTED"), tuningIs("web-01", sim.Tuning{Chipset: "i440fx", NUMAAffinity: "none", PreferredCPUs: []int{4, 5, 6}}))},
		{name: "preferred CPUs are cleared", do: edit, arrange: preferTwo, input: `{"preferred_cpus": []}`,
			then: tuningIs("web-01", sim.Tuning{Chipset: "i440fx", NUMAAffinity: "none"})},
		{name: "a restart applies a cold resize", do: "vms/ad-01/edit", input: `{"ram": "16 GB", "restart": true}`,
			writes: []string{"compute/stop", "compute/resize", "compute/start"}, then: sizeIs("ad-01", 2, 16384, "STARTED")},
		{name: "a change too small to show in GB", do: edit, input: `{"ram": 4098}`, then: sizeIs("web-01", 2, 4098, "STARTED")},
		{name: "a refused update restarts it", do: edit, input: `{"cpu": 1, "huge_pages": true}`, faults: []sim.Fault{refusal("compute/update")},
			fails: "not today", then: sizeIs("web-01", 1, 4096, "STARTED")},
		{name: "an ignored setting fails", do: edit, input: `{"chipset": "Q35"}`, faults: []sim.Fault{{Path: "compute/update", Status: 200, Body: "true"}},
			fails: "did not make the change", then: powerIs("web-01", "STARTED")},
		{name: "3.8.8", do: edit, version: sim.V388, input: `{"name": "web-99", "cpu": 1}`, then: sizeIs("web-99", 1, 4096, "STARTED")},

		{name: "3.8.8 has no tuning", do: edit, version: sim.V388, input: `{"cpu_pin": true}`, refused: "cpu_pin: There is no such field"},
		{name: "a new count needs new cores", do: edit, arrange: preferTwo, input: `{"cpu": 4}`, refused: "preferred_cpus: Give as many cores as vCPUs, which is 4"},
		{name: "-1 is no core", do: edit, input: `{"preferred_cpus": "-1 2"}`, refused: "preferred_cpus: Cores are numbered from 0"},
		{name: "disks only grow", do: edit, input: `{"cpu": 1, "boot_disk": 19}`, refused: "boot_disk: A disk cannot shrink"},
		{name: "disk quota", do: "vms/stage-app/edit", input: `{"boot_disk": "1 TB"}`, refused: "boot_disk: Over the quota of resource group staging"},
		{name: "nothing grows if it is paused and must stop", do: "vms/cache-01/edit", input: `{"boot_disk": 30, "cpu_pin": true}`, refused: "paused"},
		{name: "DPDK keeps huge pages", do: "vms/db-01/edit", input: `{"huge_pages": false}`, refused: "huge_pages: A DPDK interface",
			arrange: func(c *sim.Cloud) {
				c.VM("db-01").NICs = append(c.VM("db-01").NICs, &sim.NIC{Network: c.DirectNet("dpdk-fabric")})
			}},
	})
}

func TestVMServiceState(t *testing.T) {
	runActions(t, []actionCase{
		{do: "vms/web-01/power-cycle", writes: []string{"compute/powerCycle"}, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "boots and power", fmt.Sprint(c.VM("web-01").Boots, c.VM("web-01").TechStatus), fmt.Sprint(2, "STARTED"))
		}},
		{do: "vms/web-01/enable", first: []actionCase{{do: "vms/web-01/disable"}}, writes: []string{"compute/enable"}, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "status and power", c.VM("web-01").Status+" "+c.VM("web-01").TechStatus, "ENABLED STOPPED")
		}},
		{name: "disabled", do: "vms/web-01/edit", first: []actionCase{{do: "vms/web-01/disable"}}, refused: "Enable it first"},
	})
}

func TestVMCreateOptions(t *testing.T) {
	const create, power = "vms/new/create", `{"name": "app-01", "group": "production", "image": "AlmaLinux 9 for POWER"`
	driverIs := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "driver", c.VM("app-01").Driver, want) }
	}
	inPool := func(start string) func(*sim.Cloud) string {
		return func(c *sim.Cloud) string {
			return fmt.Sprintf(`%s, "sep": %d, "pool": "hdd"}`, start, c.SEPs.All()[0].ID)
		}
	}
	const blank = `{"name": "app-01", "group": "production", "blank": true, "boot_disk": 15`
	runActions(t, []actionCase{
		{name: "stateless, tuned and tagged", do: create,
			inputFrom: inPool(strings.TrimSuffix(newVM(`, "driver": "sva_kvm_x86", "huge_pages": true, "chipset": "Q35", "tags": "role=web"`), "}")),
			writes:    []string{"kvmx86/create", "compute/start", "compute/tagAdd"},
			then: allOf(driverIs("SVA_KVM_X86"), tagsAre("app-01", map[string]string{"role": "web"}),
				tuningIs("app-01", sim.Tuning{HugePages: true, Chipset: "Q35", NUMAAffinity: "none"}),
				func(t testing.TB, c *sim.Cloud) { equal(t, "pool", c.VM("app-01").Disks[0].Pool.Name, "hdd") })},
		{name: "a POWER image makes a PPC VM", do: create, version: sim.V46, input: power + "}", writes: []string{"kvmppc/create", "compute/start"}, then: driverIs("KVM_PPC")},
		{name: "an empty disk", do: create, inputFrom: inPool(blank), writes: []string{"kvmx86/createBlank"}, then: func(t testing.TB, c *sim.Cloud) {
			vm := c.VM("app-01")
			equal(t, "power, disk, no image", fmt.Sprint(vm.TechStatus, vm.Disks[0].Size, vm.Image == nil), fmt.Sprint("STOPPED", 15, true))
		}},
		{name: "an empty PPC disk", do: create, inputFrom: inPool(blank + `, "driver": "KVM_PPC"`), writes: []string{"kvmppc/createBlank"}, then: driverIs("KVM_PPC")},
		{name: "on a chosen node", do: create, only: "admin", input: newVM(`, "stack": "dc1-cpu-03"`), then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "node", c.VM("app-01").Stack.Name, "dc1-cpu-03")
		}},
		{name: "a failed tag leaves the VM", do: create, input: newVM(`, "tags": "a=b", "disks": [{"disk": "spare-data"}]`),
			faults: []sim.Fault{refusal("compute/tagAdd")}, fails: "not today", then: powerIs("app-01", "STARTED")},

		{name: "the image must suit the type", do: create, input: power + `, "driver": "KVM_X86"}`, refused: "driver: The image AlmaLinux 9 for POWER cannot boot"},
		{name: "a pool needs its SEP", do: create, input: newVM(`, "pool": "hdd"`), refused: "pool: A pool counts only"},
		{name: "an empty disk needs a place", do: create, input: blank + "}", refused: "This is required"},
	})
}

func TestVMClusterNodes(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		var master, worker string
		s.sim.With(func(c *sim.Cloud) {
			k := c.Cluster("shop-prod")
			master, worker = k.Masters.VMs[0].Name, k.Workers[0].VMs[0].Name
			c.VM("web-02").Name = "s1-g2-c3"
		})
		api := "/api/v1/" + s.mode + "/vms"
		all, rest := s.names(api+"?size=1000"), s.names(api+"?size=1000&nodes=Hide")
		listed := func(names []string) []bool {
			return []bool{slices.Contains(names, master), slices.Contains(names, worker), slices.Contains(names, "s1-g2-c3")}
		}
		equal(t, "master, worker and lookalike", [][]bool{listed(all), listed(rest)}, [][]bool{{true, true, true}, {false, false, true}})
		var paged []string
		for page := 1; len(paged) < len(rest) && page <= len(rest); page++ {
			paged = append(paged, s.names(fmt.Sprintf("%s?nodes=hide&size=7&page=%d", api, page))...)
		}
		equal(t, "page by page", paged, rest)
		contains(t, "a node's row", s.get("/"+s.mode+"/vms?q="+master).text(), "Managed")

		const warning = "is a node of the Kubernetes cluster shop-prod"
		for _, name := range []string{master, worker} {
			contains(t, "its page", s.get(s.path("vms/"+name)).text(), "Node of the cluster", "shop-prod")
			contains(t, "the confirmation", s.get(s.path("vms/"+name+"/stop")).text(), warning)
		}
		lacks(t, "the lookalike's confirmation", s.get(s.path("vms/s1-g2-c3/stop")).text(), "cluster")

		s.sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusInternalServerError})
		contains(t, "with clusters unreadable", s.get(s.path("vms/"+master+"/stop")).expect(http.StatusOK).text(), "manages this VM")
	})
}

func TestVMGuestLog(t *testing.T) {
	for _, v := range []sim.Version{sim.V388, sim.V46} {
		t.Run(string(v), func(t *testing.T) {
			t.Parallel()
			inModes(t, "", func(t *testing.T, s session) {
				log := s.path("vms/web-01/log")
				s.get(log).expect(http.StatusOK)
				equal(t, "reads before a file is named", len(s.sim.Calls("compute/getLog")), 0)
				shown := s.get(log + "?path=+/var/log/syslog+").expect(http.StatusOK)
				contains(t, "the log", shown.find("pre").Text(), "Reached target Network.\n")
				contains(t, "caching", shown.header.Get("Cache-Control"), "no-store")
				contains(t, "a missing file", s.get(log+"?path=/var/log/none").text(), "No such file")
				audit := s.as(sim.Admin).get("/admin/audit").text()
				contains(t, "our audit", audit, "/var/log/syslog")
				lacks(t, "our audit", audit, secretMark)
				lacks(t, "a reader's page", s.as(sim.Reader).get("/user"+s.vmPath("web-01")+"/log?path=/var/log/syslog").body, secretMark)
			}, version(v))
		})
	}
}
