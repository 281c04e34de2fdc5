package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func tuningIs(name string, want sim.Tuning) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "tuning of "+name, c.VM(name).Tuning, want) }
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
	harness.RunActions(t, []harness.ActionCase{
		{Name: "everything with one stop", Do: edit,
			Input: `{"name": "shop-01", "description": "Shop", "cpu": 1, "ram": "6 gb", "boot_disk": "25ГБ", "cpu_pin": true, "huge_pages": true,
				"numa": "Strict", "chipset": "q35", "preferred_cpus": " 7,\r\n", "auto_start": true}`,
			Writes: []string{"compute/diskResize", "compute/stop", "compute/resize", "compute/update", "compute/start"},
			Then: allOf(sizeIs("shop-01", 1, 6144, "STARTED"),
				tuningIs("shop-01", sim.Tuning{CPUPin: true, HugePages: true, AutoStart: true, Chipset: "Q35",
					NUMAAffinity: "strict", PreferredCPUs: []int{7}}),
				func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "boot disk", c.VM("shop-01").Disks[0].Size, 25) })},
		{Name: "growth, name and auto-start need no stop, and keep the flags", Do: "vms/db-01/edit",
			Input:  `{"name": "db-02", "cpu": 10, "boot_disk": 50, "auto_start": false}`,
			Writes: []string{"compute/diskResize", "compute/resize", "compute/update"},
			Then: allOf(tuningIs("db-02",
				sim.Tuning{CPUPin: true, HugePages: true, Chipset: "i440fx", NUMAAffinity: "none"}),
				func(t testing.TB, c *sim.Cloud) {
					expect.Equal(t, "the boot disk, found by type", c.Disk("db-01-system").Size, 50)
				})},
		{Name: "a stopped VM stays stopped", Do: "vms/batch-01/edit", Input: `{"chipset": "Q35"}`,
			Writes: []string{"compute/update"},
			Then: allOf(powerIs("batch-01", "STOPPED"),
				tuningIs("batch-01", sim.Tuning{Chipset: "Q35", NUMAAffinity: "none"}))},
		{Name: "preferred CPUs ride on a resize", Do: "vms/web-01/resize", Arrange: preferTwo,
			Input: `{"cpu": 3, "preferred_cpus": [4, 5, 6]}`,
			Then: allOf(sizeIs("web-01", 3, 4096, "STARTED"), tuningIs("web-01",
				sim.Tuning{Chipset: "i440fx", NUMAAffinity: "none", PreferredCPUs: []int{4, 5, 6}}))},
		{Name: "preferred CPUs are cleared", Do: edit, Arrange: preferTwo, Input: `{"preferred_cpus": []}`,
			Then: tuningIs("web-01", sim.Tuning{Chipset: "i440fx", NUMAAffinity: "none"})},
		{Name: "a restart applies a cold resize", Do: "vms/ad-01/edit", Input: `{"ram": "16 GB", "restart": true}`,
			Writes: []string{"compute/stop", "compute/resize", "compute/start"},
			Then:   sizeIs("ad-01", 2, 16384, "STARTED")},
		{Name: "a change too small to show in GB", Do: edit, Input: `{"ram": 4098}`,
			Then: sizeIs("web-01", 2, 4098, "STARTED")},
		{Name: "a refused update restarts it", Do: edit, Input: `{"cpu": 1, "huge_pages": true}`,
			Faults: []sim.Fault{harness.Refusal("compute/update")},
			Fails:  "not today", Then: sizeIs("web-01", 1, 4096, "STARTED")},
		{Name: "an ignored setting fails", Do: edit, Input: `{"chipset": "Q35"}`,
			Faults: []sim.Fault{{Path: "compute/update", Status: 200, Body: "true"}},
			Fails:  "did not make the change", Then: powerIs("web-01", "STARTED")},
		{Name: "3.8.8", Do: edit, Version: sim.V388, Input: `{"name": "web-99", "cpu": 1}`,
			Then: sizeIs("web-99", 1, 4096, "STARTED")},

		{Name: "3.8.8 has no tuning", Do: edit, Version: sim.V388, Input: `{"cpu_pin": true}`,
			Refused: "cpu_pin: There is no such field"},
		{Name: "a new count needs new cores", Do: edit, Arrange: preferTwo, Input: `{"cpu": 4}`,
			Refused: "preferred_cpus: Give as many cores as vCPUs, which is 4"},
		{Name: "-1 is no core", Do: edit, Input: `{"preferred_cpus": "-1 2"}`,
			Refused: "preferred_cpus: Cores are numbered from 0"},
		{Name: "disks only grow", Do: edit, Input: `{"cpu": 1, "boot_disk": 19}`,
			Refused: "boot_disk: A disk cannot shrink"},
		{Name: "disk quota", Do: "vms/stage-app/edit", Input: `{"boot_disk": "1 TB"}`,
			Refused: "boot_disk: Over the quota of resource group staging"},
		{Name: "nothing grows if it is paused and must stop", Do: "vms/cache-01/edit",
			Input: `{"boot_disk": 30, "cpu_pin": true}`, Refused: "paused"},
		{Name: "DPDK keeps huge pages", Do: "vms/db-01/edit", Input: `{"huge_pages": false}`,
			Refused: "huge_pages: A DPDK interface",
			Arrange: func(c *sim.Cloud) {
				c.VM("db-01").NICs = append(c.VM("db-01").NICs, &sim.NIC{Network: c.DirectNet("dpdk-fabric")})
			}},
	})
}

func TestVMServiceState(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vms/web-01/power-cycle", Writes: []string{"compute/powerCycle"}, Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "boots and power", fmt.Sprint(c.VM("web-01").Boots, c.VM("web-01").TechStatus),
				fmt.Sprint(2, "STARTED"))
		}},
		{Do: "vms/web-01/enable", First: []harness.ActionCase{{Do: "vms/web-01/disable"}},
			Writes: []string{"compute/enable"}, Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "status and power", c.VM("web-01").Status+" "+c.VM("web-01").TechStatus,
					"ENABLED STOPPED")
			}},
		{Name: "disabled", Do: "vms/web-01/edit", First: []harness.ActionCase{{Do: "vms/web-01/disable"}},
			Refused: "Enable it first"},
	})
}

func TestVMCreateOptions(t *testing.T) {
	const create, power = "vms/new/create", `{"name": "app-01", "group": "production", "image": "AlmaLinux 9 for POWER"`
	driverIs := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "driver", c.VM("app-01").Driver, want) }
	}
	inPool := func(start string) func(*sim.Cloud) string {
		return func(c *sim.Cloud) string {
			return fmt.Sprintf(`%s, "sep": %d, "pool": "hdd"}`, start, c.SEPs.All()[0].ID)
		}
	}
	const blank = `{"name": "app-01", "group": "production", "blank": true, "boot_disk": 15`
	harness.RunActions(t, []harness.ActionCase{
		{Name: "stateless, tuned and tagged", Do: create,
			InputFrom: inPool(strings.TrimSuffix(
				newVM(`, "driver": "sva_kvm_x86", "huge_pages": true, "chipset": "Q35", "tags": "role=web"`), "}")),
			Writes: []string{"kvmx86/create", "compute/start", "compute/tagAdd"},
			Then: allOf(driverIs("SVA_KVM_X86"), tagsAre("app-01", map[string]string{"role": "web"}),
				tuningIs("app-01", sim.Tuning{HugePages: true, Chipset: "Q35", NUMAAffinity: "none"}),
				func(t testing.TB, c *sim.Cloud) {
					expect.Equal(t, "pool", c.VM("app-01").Disks[0].Pool.Name, "hdd")
				})},
		{Name: "a POWER image makes a PPC VM", Do: create, Version: sim.V46, Input: power + "}",
			Writes: []string{"kvmppc/create", "compute/start"}, Then: driverIs("KVM_PPC")},
		{Name: "an empty disk", Do: create, InputFrom: inPool(blank), Writes: []string{"kvmx86/createBlank"},
			Then: func(t testing.TB, c *sim.Cloud) {
				vm := c.VM("app-01")
				expect.Equal(t, "power, disk, no image", fmt.Sprint(vm.TechStatus, vm.Disks[0].Size, vm.Image == nil),
					fmt.Sprint("STOPPED", 15, true))
			}},
		{Name: "an empty PPC disk", Do: create, InputFrom: inPool(blank + `, "driver": "KVM_PPC"`),
			Writes: []string{"kvmppc/createBlank"}, Then: driverIs("KVM_PPC")},
		{Name: "on a chosen node", Do: create, Only: "admin", Input: newVM(`, "stack": "dc1-cpu-03"`),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "node", c.VM("app-01").Stack.Name, "dc1-cpu-03")
			}},
		{Name: "a failed tag leaves the VM", Do: create,
			Input:  newVM(`, "tags": "a=b", "disks": [{"disk": "spare-data"}]`),
			Faults: []sim.Fault{harness.Refusal("compute/tagAdd")}, Fails: "not today",
			Then: powerIs("app-01", "STARTED")},

		{Name: "the image must suit the type", Do: create, Input: power + `, "driver": "KVM_X86"}`,
			Refused: "driver: The image AlmaLinux 9 for POWER cannot boot"},
		{Name: "a pool needs its SEP", Do: create, Input: newVM(`, "pool": "hdd"`),
			Refused: "pool: A pool counts only"},
		{Name: "an empty disk needs a place", Do: create, Input: blank + "}", Refused: "This is required"},
	})
}

func TestVMClusterNodes(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		var master, worker string
		s.Sim.With(func(c *sim.Cloud) {
			k := c.Cluster("shop-prod")
			master, worker = k.Masters.VMs[0].Name, k.Workers[0].VMs[0].Name
			c.VM("web-02").Name = "s1-g2-c3"
		})
		api := "/api/v1/" + s.Mode + "/vms"
		all, rest := s.Names(api+"?size=1000"), s.Names(api+"?size=1000&nodes=Hide")
		listed := func(names []string) []bool {
			return []bool{slices.Contains(names, master), slices.Contains(names, worker),
				slices.Contains(names, "s1-g2-c3")}
		}
		expect.Equal(t, "master, worker and lookalike", [][]bool{listed(all), listed(rest)},
			[][]bool{{true, true, true}, {false, false, true}})
		var paged []string
		for page := 1; len(paged) < len(rest) && page <= len(rest); page++ {
			paged = append(paged, s.Names(fmt.Sprintf("%s?nodes=hide&size=7&page=%d", api, page))...)
		}
		expect.Equal(t, "page by page", paged, rest)
		expect.Contains(t, "a node's row", s.Get("/"+s.Mode+"/vms?q="+master).Text(), "Managed")

		const warning = "is a node of the Kubernetes cluster shop-prod"
		for _, name := range []string{master, worker} {
			expect.Contains(t, "its page", s.Get(s.Path("vms/"+name)).Text(), "Managed by", "shop-prod")
			expect.Contains(t, "the confirmation", s.Get(s.Path("vms/"+name+"/stop")).Text(), warning)
		}
		expect.Lacks(t, "the lookalike's confirmation", s.Get(s.Path("vms/s1-g2-c3/stop")).Text(), "cluster")

		s.Sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusInternalServerError})
		expect.Contains(t, "with clusters unreadable", s.Get(s.Path("vms/"+master+"/stop")).Expect(http.StatusOK).
			Text(), "manages this VM")
	})
}

func TestVMGuestLog(t *testing.T) {
	for _, v := range []sim.Version{sim.V388, sim.V46} {
		t.Run(string(v), func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, "", func(t *testing.T, s harness.Session) {
				log := s.Path("vms/web-01/log")
				s.Get(log).Expect(http.StatusOK)
				expect.Equal(t, "reads before a file is named", len(s.Sim.Calls("compute/getLog")), 0)
				shown := s.Get(log + "?path=+/var/log/syslog+").Expect(http.StatusOK)
				expect.Contains(t, "the log", shown.Find("pre").Text(), "Reached target Network.\n")
				expect.Contains(t, "caching", shown.Header.Get("Cache-Control"), "no-store")
				expect.Contains(t, "a missing file", s.Get(log+"?path=/var/log/none").Text(), "No such file")
				audit := s.As(sim.Admin).Get("/admin/audit").Text()
				expect.Contains(t, "our audit", audit, "/var/log/syslog")
				expect.Lacks(t, "our audit", audit, harness.SecretMark)
				expect.Lacks(t, "a reader's page", s.As(sim.Reader).
					Get("/user"+s.VMPath("web-01")+"/log?path=/var/log/syslog").Body, harness.SecretMark)
			}, harness.WithVersion(v))
		})
	}
}
