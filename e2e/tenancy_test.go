package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	retail     = "northwind-retail"
	theAccount = "accounts/" + retail
	staging    = "resource-groups/staging"
)

func TestAccountSettingsAndQuotas(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a rename keeps the e-mails and quotas", Do: theAccount + "/edit", Input: `{"name": " Северный ветер "}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				a := c.Account("Северный ветер")
				expect.Equal(t, "quiet and CPUs", fmt.Sprint(a.Quiet, a.Quota.CPU), "false 256")
			}},
		{Name: "e-mails off", Do: theAccount + "/edit", Input: `{"send_access_emails": false}`,
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "quiet", c.Account(retail).Quiet, true) }},
		{Name: "a taken name", Only: "admin", Do: theAccount + "/edit", Input: `{"name": "helios-media"}`,
			Refused: "name: This name is taken"},
		{Name: "quotas as typed, with 0 kept as 0", Do: theAccount + "/quota",
			Input:  `{"ram": "1,5 ТБ", "disk": "20 000", "public_ips": "", "traffic": "2tb", "gpus": 0}`,
			Writes: []string{"account/update"}, Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "quota", c.Account(retail).Quota,
					sim.Quota{CPU: 256, RAM: 1536 << 10, Disk: 20000, PublicIPs: -1, Traffic: 2048, GPUs: 0})
				expect.Equal(t, "quiet", c.Account(retail).Quiet, false)
			}},
		{Name: "a negative quota", Do: theAccount + "/quota", Input: `{"cpu": -2}`, Refused: "cpu: Use at least 0"},
		{Name: "no change", Do: theAccount + "/quota", Input: `{"cpu": 256, "traffic": "Unlimited"}`,
			Refused: "nothing to change"},
		{Name: "a group's quota", Do: staging + "/quota", Input: `{"cpu": -1, "public_ips": 0}`, Version: sim.V388,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "quota", c.Group("staging").Quota,
					sim.Quota{CPU: -1, RAM: 16 << 10, Disk: 200, PublicIPs: 0, Traffic: -1, GPUs: -1})
			}},
		{Name: "a group has no GPU quota", Do: staging + "/quota", Input: `{"gpus": 1}`,
			Refused: "gpus: There is no such field"},
		{Name: "a group's rename keeps its quotas", Do: staging + "/edit",
			Input: `{"name": "Production", "description": "Next", "register_vms": true}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				g := c.Group("Production")
				expect.Equal(t, "the group", fmt.Sprintln(g.Description, g.RegisterComputes, g.Quota.CPU),
					"Next true 8\n")
			}},
	})
}

func TestQuotaSendsOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	fractional := func(next http.Handler) http.Handler {
		return harness.Rewriting(next, "rg/get", `"CU_M":16384.0`, `"CU_M":16384.5`)
	}
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		path := s.Path(staging + "/quota")
		expect.Contains(t, "the preview", s.Post("/api/v1"+path+"?dry_run=true",
			`{"cpu": 1, "public_ips": 500, "traffic": 0}`).Expect(http.StatusOK).Body,
			"over the new limit", "limit of 48 still applies", "0 is sent as a limit")
		values := s.Get(path).Values("main form")
		expect.Equal(t, "a fractional limit and none", []string{values.Get("ram"), values.Get("traffic")},
			[]string{"16384.5 MB", ""})
		s.Run("/api/v1"+path, `{"cpu": 12, "ram": "16384.5 MB"}`)
		expect.Equal(t, "CPU, memory and disk",
			[]string{s.LastSent("rg/update", "maxCPUCapacity"), s.LastSent("rg/update", "maxMemoryCapacity"),
				s.LastSent("rg/update", "maxVDiskCapacity")}, []string{"12", "absent", "absent"})
	}, func(s *harness.Setup) { s.Proxy = fractional })
}

func defaultNetIs(group, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		got := "none"
		if network := c.Group(group).DefaultNet; network != nil {
			got = network.Name
		}
		expect.Equal(t, "the default network", got, want)
	}
}

func TestGroupCreateAndDefaultNetwork(t *testing.T) {
	const create = "resource-groups/new/create"
	group := func(more string) string {
		return `{"name": "lab", "account": "` + retail + `", "location": "north"` + more + `}`
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "with an uplink in the chosen grid", Do: create, Writes: []string{"rg/create"},
			Input: group(
				`, "cidr": "10.50.0.0 / 24", "uplink": "internet-north", "uplink_ip": "198.51.100.77", "cpu": 4, "traffic": 0`),
			Then: func(t testing.TB, c *sim.Cloud) {
				g := c.Group("lab")
				vins := c.Vins.Get(g.DefaultNet.ID)
				expect.Equal(t, "grid, range and uplink", fmt.Sprintln(g.Grid.Name, vins.Prefix, vins.Uplink.IP),
					"North 10.50.0.0/24 198.51.100.77\n")
				expect.Equal(t, "quota", g.Quota,
					sim.Quota{CPU: 4, RAM: -1, Disk: -1, PublicIPs: -1, Traffic: 0, GPUs: -1})
			}},
		{Name: "no uplink unless chosen", Do: create, Input: group(""), Version: sim.V388,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "has no uplink", c.Vins.Get(c.Group("lab").DefaultNet.ID).Uplink == nil, true)
			}},
		{Name: "every step in order", Do: create, Version: sim.V46,
			Input: group(
				`, "network": "PUBLIC", "extnet": "internet-north", "users": [{"user": "irina", "right": "write"}], "disabled": true`),
			Writes: []string{"rg/create", "rg/accessGrant", "rg/setDefNet", "rg/disable"},
			Then: func(t testing.TB, c *sim.Cloud) {
				defaultNetIs("lab", "internet-north")(t, c)
				expect.Equal(t, "status", c.Group("lab").Status, "DISABLED")
				expect.Equal(t, "irina's right", rightIn(c.Group("lab").ACL, "irina"), "RCX")
			}},
		{Name: "the default public network", Do: create, Input: group(`, "network": "public"`),
			Then: defaultNetIs("lab", "internet-north")},
		{Name: "no network", Do: create, Input: group(`, "network": "none"`), Then: defaultNetIs("lab", "none")},
		{Name: "a lost reply makes one group", Do: create, Input: group(`, "network": "none", "disabled": true`),
			Faults: []sim.Fault{{Path: "rg/create", Times: 1, Drop: true, AfterEffect: true}},
			Writes: []string{"rg/create", "rg/disable"},
			Then:   func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status", c.Group("lab").Status, "DISABLED") }},
		{Name: "a location must be chosen", Do: create, Input: `{"name": "lab", "account": "` + retail + `"}`,
			Refused: "location: This is required"},
		{Name: "a name in the bin", Do: create, Input: group(""), Refused: "name: One in the recycle bin",
			Arrange: func(c *sim.Cloud) { g := c.Group("staging"); g.Name, g.Status = "lab", "DELETED" }},
		{Name: "an uplink in another grid", Do: create, Input: group(`, "uplink": "internet"`),
			Refused: "uplink: internet "},
		{Name: "an address needs an uplink", Do: create, Input: group(`, "uplink_ip": "198.51.100.77"`),
			Refused: "uplink_ip: There is no such field"},
		{Name: "an address outside the uplink", Do: create,
			Input:   group(`, "uplink": "internet-north", "uplink_ip": "10.0.0.1"`),
			Refused: "uplink_ip: 10.0.0.1 is outside"},
		{Name: "no address left for the uplink", Do: create, Input: group(`, "uplink": "internet-north"`),
			Refused: "uplink: Over the quota",
			Arrange: func(c *sim.Cloud) { c.Account(retail).Quota.PublicIPs = 1 }},

		{Name: "to a public network", Do: staging + "/default-network",
			Input: `{"type": "public", "extnet": "internet"}`, Then: defaultNetIs("staging", "internet")},
		{Name: "back to a private one", Do: staging + "/default-network", Input: `{"vins": "stage-net"}`,
			Then:    defaultNetIs("staging", "stage-net"),
			Arrange: func(c *sim.Cloud) { c.Group("staging").DefaultNet = nil }},
		{Name: "not another group's", Do: staging + "/default-network", Input: `{"vins": "prod-net"}`,
			Refused: "It belongs to another resource group"},
		{Name: "not another grid's", Do: staging + "/default-network",
			Input: `{"type": "public", "extnet": "internet-north"}`, Refused: "extnet: internet-north "},
		{Name: "it cannot be unset", Do: staging + "/default-network", Input: `{"type": "none"}`,
			Refused: "type: Choose one of: private, public"},
	})
}

// tenantStatuses are those of the account, of its group production, and of a VM, a network and a binned VM in that.
func tenantStatuses(want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		expect.Equal(t, "statuses",
			strings.Join([]string{c.Account(retail).Status, c.Group("production").Status, c.VM("web-01").Status,
				c.VinsNamed("prod-net").Status, c.VM("old-web").Status}, " "), want)
		expect.Equal(t, "the neighbour's group", c.Group("fleet").Status, "CREATED")
	}
}

func TestTenantLifecycle(t *testing.T) {
	const production = "resource-groups/production"
	bin := func(what string) []harness.ActionCase {
		return []harness.ActionCase{{Do: what + "/delete", Input: `{"with_contents": true}`}}
	}
	harness.RunActions(t, []harness.ActionCase{
		{Do: production + "/disable", Then: tenantStatuses("CONFIRMED DISABLED ENABLED ENABLED DELETED")},
		{Do: production + "/enable", First: []harness.ActionCase{{Do: production + "/disable"}},
			Then: tenantStatuses("CONFIRMED ENABLED ENABLED ENABLED DELETED")},
		{Name: "contents need consent", Do: production + "/delete",
			Refused: "with_contents: It is not empty: it holds 1 Kubernetes cluster, "},
		{Name: "an empty group needs none", Do: "resource-groups/lab/delete",
			First: []harness.ActionCase{{Do: "resource-groups/new/create",
				Input: `{"name": "lab", "account": "` + retail + `", "location": "North", "network": "none"}`}},
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status", c.Group("lab").Status, "DELETED") }},
		{Do: production + "/restore", First: bin(production), Writes: []string{"rg/restore", "rg/enable"},
			Then: tenantStatuses("CONFIRMED ENABLED ENABLED ENABLED DELETED")},
		{Name: "a group out of the bin for good", Do: production + "/delete", First: bin(production),
			Input: `{"with_contents": true, "confirm": "production"}`,
			Then:  tenantStatuses("CONFIRMED DESTROYED DESTROYED DESTROYED DESTROYED")},

		{Do: theAccount + "/disable", Then: tenantStatuses("DISABLED CREATED ENABLED ENABLED DELETED")},
		{Do: theAccount + "/enable", First: []harness.ActionCase{{Do: theAccount + "/disable"}},
			Then: tenantStatuses("CONFIRMED CREATED ENABLED ENABLED DELETED")},
		{Do: theAccount + "/delete", Input: `{"with_contents": true}`, Version: sim.V388,
			Then: tenantStatuses("DELETED DELETED DELETED DELETED DELETED")},
		{Do: theAccount + "/restore", First: bin(theAccount), Writes: []string{"account/restore"},
			Then: tenantStatuses("CONFIRMED CREATED ENABLED ENABLED DELETED")},
		{Name: "an account for good", Do: theAccount + "/delete",
			Input: `{"with_contents": true, "permanently": true, "confirm": "` + retail + `"}`,
			Then:  tenantStatuses("DESTROYED DESTROYED DESTROYED DESTROYED DESTROYED")},
		{Name: "nothing changes in the bin", Do: theAccount + "/quota", First: bin(theAccount), Input: `{"cpu": 1}`,
			Refused: "recycle bin"},
	})
}

func TestTenantDeleteListsOnlyItsOwnContents(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		group, account := s.Path(staging+"/delete"), s.Path(theAccount+"/delete")
		for _, method := range []string{"compute/list", "vins/list", "rg/list", "lb/list", "disks/list"} {
			s.Sim.Inject(sim.Fault{Path: method, Ignore: []string{"rgId", "accountId", "accountID"}})
		}
		preview := func(path string) string {
			return s.Post("/api/v1"+path+"?dry_run=true", `{"with_contents": true, "permanently": true}`).
				Expect(http.StatusOK).Body
		}
		ofGroup, ofAccount := preview(group), preview(account)
		expect.Contains(t, "the group's preview", ofGroup, "stage-net", "is the boot disk of stage-app")
		expect.Lacks(t, "the group's preview", ofGroup, `"web-01"`, "prod-net", "spare-data")
		expect.Contains(t, "the account's preview", ofAccount, "Бухгалтерия", "shop-prod", `"web-01"`, "old-web",
			"spare-data", "northwind-base", "load-balancers")
		expect.Lacks(t, "the account's preview", ofAccount, "fleet", "Debian", "tailspin")

		s.Sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusForbidden})
		expect.Contains(t, "the preview with no right to list", preview(account),
			"Kubernetes clusters could not be listed")
		expect.Contains(t, "the refusal",
			s.Post("/api/v1"+account, `{"with_contents": true, "permanently": true}`).Body, "Type the name")
		expect.Equal(t, "writes", s.Writes(), nil)
	})
}

func TestTenantPages(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		account, group := s.Path(theAccount), s.Path("resource-groups/production")
		used := harness.Peek(s.World, func(c *sim.Cloud) string {
			for _, disk := range c.Disks.All() {
				disk.Used = 0
			}
			disk := c.Disk("spare-data")
			disk.Used = 12.75
			if s.Mode == "admin" {
				return disk.Pool.SEP.Name + " / " + disk.Pool.Name
			}
			return fmt.Sprintf("%s, on storage %d", disk.Pool.Name, disk.Pool.SEP.ID)
		})
		expect.Contains(t, "the account", s.Get(account).Text(), "Northwind Retail", "/ 256", "Disks, full size",
			"Disks, space used", "12.75 GB", used, "staging", "Loose")
		expect.Contains(t, "the group", s.Get(group).Text(), "prod-net", "Central", "/ 160", "The online shop")
		expect.Contains(t, "the group's VMs", s.Get(group+"?tab=compute").Text(), "web-01", "shop-prod")
		expect.Contains(t, "the group's audit", s.Get(group+"?tab=audit").Body, "rg/create")
		expect.Contains(t, "the account's clusters", s.Get(account+"?tab=compute").Find("a[href*='/clusters/']").
			Text(), "shop-prod")
		images := s.Get(account + "?tab=storage").Find("a[href*='/images/']").Text()
		expect.Contains(t, "the account's images", images, "northwind-base")
		expect.Lacks(t, "the account's images", images, "Debian")
		networks := s.Get(account + "?tab=network").Text()
		expect.Contains(t, "the account's networks", networks, "finance-net")
		expect.Lacks(t, "the account's networks", networks, "fleet-net")

		s.Run("/api/v1"+account+"/quota", `{"cpu": 300}`)
		expect.Contains(t, "the account's audit", s.Get(account+"?tab=audit").Body, "account/update")
		s.Sim.Inject(sim.Fault{Path: "account/getResourceConsumption", Status: http.StatusForbidden})
		expect.Contains(t, "the account with no quota", s.Get(account).Expect(http.StatusOK).Text(),
			"do not have the right", "staging")
	})
}

func TestTenantUseIsExported(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		cpus := harness.Peek(s.World, func(c *sim.Cloud) (sum int) {
			for _, vm := range c.VMs.Where(func(vm *sim.VM) bool {
				return vm.Group.Account.Name == retail && vm.Status != "DELETED"
			}) {
				sum += vm.CPU
			}
			return sum
		})
		list := "/" + s.Mode + "/accounts"
		expect.Contains(t, "the CSV", s.Get(list+"?format=csv").Body,
			fmt.Sprintf("%s,Active,anna@decs3o,%d,", retail, cpus))
		s.Sim.Inject(sim.Fault{Path: "account/listResourceConsumption", Status: http.StatusForbidden})
		expect.Contains(t, "the list with no right to the use", s.Get(list).Expect(http.StatusOK).Text(), retail)
	})
}
