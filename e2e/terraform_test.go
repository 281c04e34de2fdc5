package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const productionGroup = "resource-groups/production"

// expectArguments takes a nested block's values joined with commas, and "" for an argument that must be absent.
func expectArguments(t *testing.T, f harness.TerraformFile, address string, want map[string]string) {
	t.Helper()
	expect.Equal(t, address+" is in the file", f.Resources[address] != nil, true)
	for name, value := range want {
		expect.Equal(t, address+": "+name, strings.Join(f.Resources[address][name], ","), value)
	}
}

func TestTerraformImportsAGroupWithReferencesInPlaceOfIDs(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		idOf := func(named string) string { return path.Base(s.Path(named)) }
		f := s.Terraform(productionGroup)
		expect.Equal(t, "the VMs of its own", f.Addresses("decort_kvmvm"), []string{
			"decort_kvmvm.ad_01", "decort_kvmvm.bastion", "decort_kvmvm.batch_01", "decort_kvmvm.cache_01",
			"decort_kvmvm.db_01", "decort_kvmvm.gpu_01", "decort_kvmvm.web_01", "decort_kvmvm.web_02",
			"decort_kvmvm.web_03"})
		expect.Equal(t, "the balancers", f.Addresses("decort_lb."), []string{"decort_lb.shop_web"})
		expect.Equal(t, "the disks", f.Addresses("decort_disk"), []string{"decort_disk.db_01_data"})

		const group, network = "decort_resgroup.production.id", "decort_vins.prod_net.id"
		for address, want := range map[string]map[string]string{
			"decort_resgroup.production": {"account_id": idOf("accounts/northwind-retail"), "quota.cpu": "160",
				"quota.disk": "8000", "quota.ext_traffic": "-1", "access.right": "ARCXDU"},
			"decort_vins.prod_net": {"rg_id": group, "ipcidr": "10.10.0.0/24", "ext_net_id": idOf("extnets/internet"),
				"nat_rule.ext_port_start": "8443", "nat_rule.int_port": "443"},
			"decort_vins_static_route.prod_net_172_31_0_0_16": {"vins_id": network, "destination": "172.31.0.0",
				"netmask": "255.255.0.0", "gateway": "10.10.0.254"},
			"decort_disk.db_01_data": {"size_max": "500", "type": "D", "lifecycle.prevent_destroy": "true"},
			"decort_kvmvm.db_01": {"rg_id": group, "cpu": "8", "ram": "32768", "boot_disk_size": "40",
				"started":     "true",
				"description": "Orders database", "extra_disks": "[decort_disk.db_01_data.id]", "cloud_init": "",
				"tags.value": "production,database", "lifecycle.prevent_destroy": "true", "permanently": "false",
				"lifecycle.ignore_changes": "[cloud_init, disks, extra_disks, port_forwarding, boot_disk_size]"},
			"decort_kvmvm.web_01":   {"anti_affinity_rules.value": "web", "port_forwarding.proto": ""},
			"decort_kvmvm.batch_01": {"started": "false"},
			"decort_kvmvm.bastion":  {"network.net_id": network + "," + idOf("extnets/internet")},
			"decort_lb.shop_web":    {"rg_id": group, "vins_id": network, "start": "true"},
			"decort_lb_backend_server.shop_web_reports_batch_01": {"lb_id": "decort_lb.shop_web.id", "port": "9000",
				"backend_name": "decort_lb_backend.shop_web_reports.name"},
			"decort_lb_frontend_bind.shop_web_http_public": {"frontend_name": "decort_lb_frontend.shop_web_http.name"},
			"decort_k8s.shop_prod": {"rg_id": group, "desc": "Checkout and catalogue", "wg_name": "general",
				"masters.num": "3", "workers.ram": "8192", "lifecycle.prevent_destroy": "true",
				"lifecycle.ignore_changes": "[network_plugin, extnet_id, workers]"},
			"decort_k8s_wg.shop_prod_ingress": {"k8s_id": "decort_k8s.shop_prod.id", "num": "2"},
		} {
			expectArguments(t, f, address, want)
		}

		ingress := harness.Peek(s.World, func(c *sim.Cloud) int { return c.Cluster("shop-prod").Workers[1].ID })
		for address, id := range map[string]string{
			"decort_kvmvm.db_01": idOf("vms/db-01"),
			"decort_lb_backend_server.shop_web_reports_batch_01": idOf("load-balancers/shop-web") + "#reports#batch-01",
			"decort_k8s_wg.shop_prod_ingress":                    fmt.Sprint(idOf("clusters/shop-prod"), "#", ingress),
		} {
			expect.Equal(t, "the import of "+address, f.ImportIDs[address], id)
		}
		expect.Contains(t, "the comment", f.Comment, `VM "stuck-01"`, `Floating IP "shop-vip"`,
			"db_01: its CPU pinning, auto-start, custom fields, huge pages", "disables a private network")
		expect.Lacks(t, "the comment", f.Comment, "INCOMPLETE", "old-web", "edge-vip", "manages it", "Basic service")
		expect.Equal(t, "the same from the page", s.Get(s.Path(productionGroup+"/terraform")).Body, f.Source)
		expect.Equal(t, "writes", s.Writes(), nil)
		s.KeptToItsAPIGroup()
	})
}

func TestTerraformExportsOneResourceWithIDsForTheRest(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		idOf := func(named string) string { return path.Base(s.Path(named)) }
		for named, count := range map[string]int{"vms/web-01": 1, "vms/db-01": 2, "disks/spare-data": 1,
			"vins/prod-net": 2, "load-balancers/shop-web": 11, "clusters/shop-prod": 2} {
			expect.Equal(t, "the resources of "+named, len(s.Terraform(named).Resources), count)
		}
		expectArguments(t, s.Terraform("vms/web-01"), "decort_kvmvm.web_01", map[string]string{
			"rg_id": idOf(productionGroup), "network.net_id": idOf("vins/prod-net"),
			"port_forwarding.public_port_start": "8443", "port_forwarding.local_port": "443"})
		expectArguments(t, s.Terraform("vins/backbone"), "decort_vins.backbone",
			map[string]string{"account_id": idOf("accounts/northwind-retail"), "rg_id": "", "ext_net_id": ""})
		expectArguments(t, s.Terraform("clusters/shop-prod"), "decort_k8s.shop_prod",
			map[string]string{"desc": "Checkout and catalogue", "extnet_id": idOf("extnets/internet")})

		node, balancer, bootDisk := 0, 0, s.VM("web-01").Disks[0].ID
		s.Sim.With(func(c *sim.Cloud) {
			k := c.Cluster("shop-prod")
			node, balancer = c.VMs.Find(func(vm *sim.VM) bool { return vm.Service == k.Service }).ID, k.Balancer.ID
		})
		for subject, why := range map[string]string{
			fmt.Sprint("vms/", node): "manages it", fmt.Sprint("load-balancers/", balancer): "manages it",
			fmt.Sprint("disks/", bootDisk): "with its VM", "vms/" + idOf("vms/old-web"): "recycle bin",
			"vms/" + idOf("vms/stuck-01"): "did not finish",
		} {
			refusal := s.Get("/api/v1/" + s.Mode + "/" + subject + "/terraform").Expect(http.StatusConflict)
			expect.Contains(t, subject, refusal.Body, why)
		}
	})
}

func TestTerraformNamesAServiceAndLeavesItsVMsOut(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		var group, vm string
		s.Sim.With(func(c *sim.Cloud) {
			part := c.VMs.Find(func(vm *sim.VM) bool { return vm.Service != nil && vm.Service.Name == "docflow" })
			group, vm = part.Group.Name, part.Name
		})
		f := s.Terraform("resource-groups/" + group)
		expect.Contains(t, "the comment", f.Comment, fmt.Sprintf("VM %q", vm))
		expect.Equal(t, "names the service", strings.Contains(f.Comment, `Basic service "docflow"`), s.Mode == "user")
		expect.Lacks(t, "the resources", strings.TrimPrefix(f.Source, f.Comment), vm)
	})
}

func TestTerraformSuitsThePlatformsVersion(t *testing.T) {
	for version, want := range map[sim.Version]struct {
		provider, driver, diskType, policy string
		workerGroups                       int
	}{
		sim.V388: {">= 4.0.0, < 4.5.0", "KVM_X86", "D", "", 0},
		sim.V42:  {"~> 4.8.0", "KVM_X86", "D", "", 1},
		sim.V46:  {"~> 4.12.0", "", "", "var.storage_policy_id", 1},
	} {
		t.Run(string(version), func(t *testing.T) {
			w := harness.NewWorld(t, harness.WithVersion(version))
			f := w.Session(w.As(sim.Tenant), "user").Terraform(productionGroup)
			expect.Contains(t, "the file", f.Source, fmt.Sprintf("version = %q", want.provider))
			expectArguments(t, f, "decort_kvmvm.db_01",
				map[string]string{"driver": want.driver, "storage_policy_id": want.policy})
			expectArguments(t, f, "decort_disk.db_01_data",
				map[string]string{"type": want.diskType, "storage_policy_id": want.policy})
			expect.Equal(t, "a disk has a grid", f.Resources["decort_disk.db_01_data"]["gid"] != nil, want.policy == "")
			expect.Equal(t, "groups of workers", len(f.Addresses("decort_k8s_wg")), want.workerGroups)
			expect.Equal(t, "says that one is left out", strings.Contains(f.Comment, `workers "ingress"`),
				want.workerGroups == 0)
		})
	}
}

// awkwardText would be a template, the end of a text or of a comment, and a block of its own.
const awkwardText = "${file(\"x\")} %{ if true } $${a} %%{b} $$${c} \\ \" */ \r\n\t\u2028}\nresource \"a\" \"b\" {} # $"

func plantAwkwardText(c *sim.Cloud) {
	c.VM("web-01").Description = awkwardText
	c.VM("web-01").Tags = map[string]string{awkwardText: awkwardText}
	c.VM("stuck-01").Name = awkwardText
	c.Balancer("shop-web").Backends[1].Name = awkwardText
	c.Balancer("shop-web").Frontends[0].Name = "${x}\n"
	for from, to := range map[string]string{"web-02": "Веб сервер", "web-03": "веб-сервер", "db-01": "veb_server_2",
		"ad-01": "1С", "gpu-01": "数据", "bastion": "…", "cache-01": "web-01"} {
		c.VM(from).Name = to
	}
}

func TestTerraformKeepsTextAsTextAndGivesDistinctLabels(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.With(plantAwkwardText)
	s := w.Session(w.As(sim.Tenant), "user")
	f := s.Terraform(productionGroup)
	expectArguments(t, f, "decort_kvmvm.web_01",
		map[string]string{"description": awkwardText, "tags.key": awkwardText, "tags.value": awkwardText})
	for label, name := range map[string]string{"veb_server": "Веб сервер", "veb_server_2": "веб-сервер",
		"veb_server_2_2": "veb_server_2", "kvmvm_1s": "1С", "kvmvm": "数据", "kvmvm_2": "…", "web_01_2": "web-01"} {
		expectArguments(t, f, "decort_kvmvm."+label, map[string]string{"name": name})
	}
	expect.Equal(t, "an import ID", f.ImportIDs["decort_lb_frontend.shop_web_x"],
		path.Base(s.Path("load-balancers/shop-web"))+"#${x}\n")
	expect.Equal(t, "backends with no # in their name", f.Addresses("decort_lb_backend."),
		[]string{"decort_lb_backend.shop_web_web"})
	expect.Contains(t, "the comment", f.Comment, fmt.Sprintf("VM %q", awkwardText), "cannot hold a name with #")
	expect.Equal(t, "planted resources", f.Addresses("a."), []string{})

	shared := s.Terraform("resource-groups/Бухгалтерия")
	expectArguments(t, shared, "decort_disk.ledger_exchange",
		map[string]string{"desc": "Обмен документами", "shareable": "true", "iotune.read_iops_sec": "3000"})
	expect.Equal(t, "a disk that two VMs hold", shared.Addresses("decort_disk.ledger_exchange"),
		[]string{"decort_disk.ledger_exchange"})
}

func TestTofuFindsTheExportsFormatted(t *testing.T) {
	for _, version := range []sim.Version{sim.V42, sim.V46} {
		t.Run(string(version), func(t *testing.T) {
			tofu, folder := harness.Program(t, "tofu"), t.TempDir()
			w := harness.NewWorld(t, harness.WithVersion(version))
			w.Sim.With(plantAwkwardText)
			s := w.Session(w.As(sim.Tenant), "user")
			for i, named := range []string{productionGroup, "resource-groups/Бухгалтерия", "vms/web-01",
				"vins/backbone", "disks/spare-data", "load-balancers/shop-web", "clusters/shop-prod"} {
				file := filepath.Join(folder, fmt.Sprint(i, ".tf"))
				expect.NoError(t, os.WriteFile(file, []byte(s.Terraform(named).Source), 0o600))
			}
			if said, err := exec.CommandContext(t.Context(), tofu, "fmt", "-check", "-diff", folder).
				CombinedOutput(); err != nil {
				t.Errorf("tofu fmt: %v:\n%s", err, said)
			}
		})
	}
}

func TestTerraformNeverGivesAPartialFileSilently(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	export, network := "/api/v1"+s.Path(productionGroup+"/terraform"), "/api/v1"+s.Path("vins/prod-net/terraform")
	for method, title := range map[string]string{
		"compute/list": "Virtual machines", "compute/get": "Virtual machines", "vins/list": "Private networks",
		"vins/get": "Private networks", "vins/natRuleList": "Private networks",
		"vins/staticRouteList": "Private networks", "lb/list": "Load balancers", "lb/get": "Load balancers",
		"k8s/list": "Kubernetes clusters", "k8s/get": "Kubernetes clusters", "bservice/list": "Basic services",
		"flipgroup/list": "Floating IPs",
	} {
		remove := w.Sim.Inject(sim.Fault{Path: method, Status: http.StatusInternalServerError, Body: `"broken"`})
		s.Get(export).Expect(http.StatusBadGateway)
		remove()

		remove = w.Sim.Inject(sim.Fault{Path: method, Status: http.StatusForbidden, Body: `"not yours"`})
		f := s.Terraform(productionGroup)
		first, _, _ := strings.Cut(f.Comment, "\n#\n")
		expect.Contains(t, "the first lines without "+method, first, "INCOMPLETE", title)
		if title == "Private networks" { // one without its rules would lose them
			expect.Equal(t, "networks without "+method, f.Addresses("decort_vins"), []string{})
		}
		remove()
	}

	w.Sim.Inject(sim.Fault{Path: "vins/natRuleList", Times: 1, Status: http.StatusForbidden, Body: `"not yours"`})
	s.Get(network).Expect(http.StatusForbidden)
	w.Sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusOK,
		Body: `{"data": [{"id": 1}], "entryCount": 20}`})
	expect.Contains(t, "a short list", s.Get(export).Expect(http.StatusBadGateway).Body, "gave 1 of 20")
}

func TestAReaderExportsToTerraformFromTheMenuAndAStrangerCannot(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.Session(w.As(sim.Tenant), "user")
	page := anna.Path(productionGroup)
	w.As(sim.Neighbour).Get("/api/v1" + page + "/terraform").Expect(http.StatusNotFound)
	harness.Stranger(t, w.URL).Get("/api/v1" + page + "/terraform").Expect(http.StatusUnauthorized)

	b := w.InBrowser(sim.Reader)
	b.Visit(page)
	b.Click("Actions")
	b.Click("Export to Terraform")
	file, err := io.ReadAll(b.Downloaded("production.tf"))
	expect.NoError(t, err)
	expect.Equal(t, "the reader's file", string(file), anna.Terraform(productionGroup).Source)
	b.Until(`!document.querySelector(".menu:popover-open")`)
}
