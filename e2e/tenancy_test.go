package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

const (
	retail     = "northwind-retail"
	theAccount = "accounts/" + retail
	staging    = "resource-groups/staging"
)

// lastSent is a parameter of the latest call to a method, or "absent".
func (w *world) lastSent(method, param string) string {
	calls := w.sim.Calls(method)
	if params := calls[len(calls)-1].Params; params.Has(param) {
		return strings.Join(params[param], ",")
	}
	return "absent"
}

func TestAccountSettingsAndQuotas(t *testing.T) {
	runActions(t, []actionCase{
		{name: "a rename keeps the e-mails and quotas", do: theAccount + "/edit", input: `{"name": " Северный ветер "}`,
			then: func(t testing.TB, c *sim.Cloud) {
				a := c.Account("Северный ветер")
				equal(t, "quiet and CPUs", fmt.Sprint(a.Quiet, a.Quota.CPU), "false 256")
			}},
		{name: "e-mails off", do: theAccount + "/edit", input: `{"send_access_emails": false}`,
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "quiet", c.Account(retail).Quiet, true) }},
		{name: "a taken name", only: "admin", do: theAccount + "/edit", input: `{"name": "helios-media"}`, refused: "name: This name is taken"},
		{name: "quotas as typed, with 0 kept as 0", do: theAccount + "/quota", input: `{"ram": "1,5 ТБ", "disk": "20 000", "public_ips": "", "traffic": "2tb", "gpus": 0}`,
			writes: []string{"account/update"}, then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "quota", c.Account(retail).Quota, sim.Quota{CPU: 256, RAM: 1536 << 10, Disk: 20000, PublicIPs: -1, Traffic: 2048, GPUs: 0})
				equal(t, "quiet", c.Account(retail).Quiet, false)
			}},
		{name: "a negative quota", do: theAccount + "/quota", input: `{"cpu": -2}`, refused: "cpu: Use at least 0"},
		{name: "no change", do: theAccount + "/quota", input: `{"cpu": 256, "traffic": "Unlimited"}`, refused: "nothing to change"},
		{name: "a group's quota", do: staging + "/quota", input: `{"cpu": -1, "public_ips": 0}`, version: sim.V388,
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "quota", c.Group("staging").Quota, sim.Quota{CPU: -1, RAM: 16 << 10, Disk: 200, PublicIPs: 0, Traffic: -1, GPUs: -1})
			}},
		{name: "a group has no GPU quota", do: staging + "/quota", input: `{"gpus": 1}`, refused: "gpus: There is no such field"},
		{name: "a group's rename keeps its quotas", do: staging + "/edit", input: `{"name": "Production", "description": "Next", "register_vms": true}`,
			then: func(t testing.TB, c *sim.Cloud) {
				g := c.Group("Production")
				equal(t, "the group", fmt.Sprintln(g.Description, g.RegisterComputes, g.Quota.CPU), "Next true 8\n")
			}},
	})
}

func TestQuotaSendsOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	fractional := func(next http.Handler) http.Handler {
		return rewriting(next, "rg/get", `"CU_M":16384.0`, `"CU_M":16384.5`)
	}
	inModes(t, "", func(t *testing.T, s session) {
		path := s.path(staging + "/quota")
		contains(t, "the preview", s.post("/api/v1"+path+"?dry_run=true", `{"cpu": 1, "public_ips": 500, "traffic": 0}`).expect(http.StatusOK).body,
			"over the new limit", "limit of 48 still applies", "0 is sent as a limit")
		values := s.get(path).values("main form")
		equal(t, "a fractional limit and none", []string{values.Get("ram"), values.Get("traffic")}, []string{"16384.5 MB", ""})
		s.run("/api/v1"+path, `{"cpu": 12, "ram": "16384.5 MB"}`)
		equal(t, "CPU, memory and disk", []string{s.lastSent("rg/update", "maxCPUCapacity"), s.lastSent("rg/update", "maxMemoryCapacity"),
			s.lastSent("rg/update", "maxVDiskCapacity")}, []string{"12", "absent", "absent"})
	}, func(s *setup) { s.proxy = fractional })
}

func defaultNetIs(group, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		got := "none"
		if network := c.Group(group).DefaultNet; network != nil {
			got = network.Name
		}
		equal(t, "the default network", got, want)
	}
}

func TestGroupCreateAndDefaultNetwork(t *testing.T) {
	const create = "resource-groups/new/create"
	group := func(more string) string {
		return `{"name": "lab", "account": "` + retail + `", "location": "north"` + more + `}`
	}
	runActions(t, []actionCase{
		{name: "with an uplink in the chosen grid", do: create, writes: []string{"rg/create"},
			input: group(`, "cidr": "10.50.0.0 / 24", "uplink": "internet-north", "uplink_ip": "198.51.100.77", "cpu": 4, "traffic": 0`),
			then: func(t testing.TB, c *sim.Cloud) {
				g := c.Group("lab")
				vins := c.Vins.Get(g.DefaultNet.ID)
				equal(t, "grid, range and uplink", fmt.Sprintln(g.Grid.Name, vins.Prefix, vins.Uplink.IP), "North 10.50.0.0/24 198.51.100.77\n")
				equal(t, "quota", g.Quota, sim.Quota{CPU: 4, RAM: -1, Disk: -1, PublicIPs: -1, Traffic: 0, GPUs: -1})
			}},
		{name: "no uplink unless chosen", do: create, input: group(""), version: sim.V388,
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "has no uplink", c.Vins.Get(c.Group("lab").DefaultNet.ID).Uplink == nil, true)
			}},
		{name: "every step in order", do: create, version: sim.V46,
			input:  group(`, "network": "PUBLIC", "extnet": "internet-north", "users": [{"user": "irina", "right": "write"}], "disabled": true`),
			writes: []string{"rg/create", "rg/accessGrant", "rg/setDefNet", "rg/disable"}, then: func(t testing.TB, c *sim.Cloud) {
				defaultNetIs("lab", "internet-north")(t, c)
				equal(t, "status", c.Group("lab").Status, "DISABLED")
				equal(t, "irina's right", rightIn(c.Group("lab").ACL, "irina"), "RCX")
			}},
		{name: "the default public network", do: create, input: group(`, "network": "public"`), then: defaultNetIs("lab", "internet-north")},
		{name: "no network", do: create, input: group(`, "network": "none"`), then: defaultNetIs("lab", "none")},
		{name: "a lost reply makes one group", do: create, input: group(`, "network": "none", "disabled": true`),
			faults: []sim.Fault{{Path: "rg/create", Times: 1, Drop: true, AfterEffect: true}}, writes: []string{"rg/create", "rg/disable"},
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.Group("lab").Status, "DISABLED") }},
		{name: "a location must be chosen", do: create, input: `{"name": "lab", "account": "` + retail + `"}`, refused: "location: This is required"},
		{name: "a name in the bin", do: create, input: group(""), refused: "name: One in the recycle bin",
			arrange: func(c *sim.Cloud) { g := c.Group("staging"); g.Name, g.Status = "lab", "DELETED" }},
		{name: "an uplink in another grid", do: create, input: group(`, "uplink": "internet"`), refused: "uplink: internet "},
		{name: "an address needs an uplink", do: create, input: group(`, "uplink_ip": "198.51.100.77"`), refused: "uplink_ip: There is no such field"},
		{name: "an address outside the uplink", do: create, input: group(`, "uplink": "internet-north", "uplink_ip": "10.0.0.1"`), refused: "uplink_ip: 10.0.0.1 is outside"},
		{name: "no address left for the uplink", do: create, input: group(`, "uplink": "internet-north"`), refused: "uplink: Over the quota",
			arrange: func(c *sim.Cloud) { c.Account(retail).Quota.PublicIPs = 1 }},

		{name: "to a public network", do: staging + "/default-network", input: `{"type": "public", "extnet": "internet"}`, then: defaultNetIs("staging", "internet")},
		{name: "back to a private one", do: staging + "/default-network", input: `{"vins": "stage-net"}`, then: defaultNetIs("staging", "stage-net"),
			arrange: func(c *sim.Cloud) { c.Group("staging").DefaultNet = nil }},
		{name: "not another group's", do: staging + "/default-network", input: `{"vins": "prod-net"}`, refused: "vins: prod-net was not found"},
		{name: "not another grid's", do: staging + "/default-network", input: `{"type": "public", "extnet": "internet-north"}`, refused: "extnet: internet-north "},
		{name: "it cannot be unset", do: staging + "/default-network", input: `{"type": "none"}`, refused: "type: Choose one of: private, public"},
	})
}

// tenantStatuses are those of the account, of its group production, and of a VM, a network and a binned VM in that.
func tenantStatuses(want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		equal(t, "statuses", strings.Join([]string{c.Account(retail).Status, c.Group("production").Status, c.VM("web-01").Status,
			c.VinsNamed("prod-net").Status, c.VM("old-web").Status}, " "), want)
		equal(t, "the neighbour's group", c.Group("fleet").Status, "CREATED")
	}
}

func TestTenantLifecycle(t *testing.T) {
	const production = "resource-groups/production"
	bin := func(what string) []actionCase {
		return []actionCase{{do: what + "/delete", input: `{"with_contents": true}`}}
	}
	runActions(t, []actionCase{
		{do: production + "/disable", then: tenantStatuses("CONFIRMED DISABLED ENABLED ENABLED DELETED")},
		{do: production + "/enable", first: []actionCase{{do: production + "/disable"}}, then: tenantStatuses("CONFIRMED ENABLED ENABLED ENABLED DELETED")},
		{name: "contents need consent", do: production + "/delete", refused: "with_contents: It is not empty: it holds 1 Kubernetes cluster, "},
		{name: "an empty group needs none", do: "resource-groups/lab/delete",
			first: []actionCase{{do: "resource-groups/new/create", input: `{"name": "lab", "account": "` + retail + `", "location": "North", "network": "none"}`}},
			then:  func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.Group("lab").Status, "DELETED") }},
		{do: production + "/restore", first: bin(production), writes: []string{"rg/restore", "rg/enable"},
			then: tenantStatuses("CONFIRMED ENABLED ENABLED ENABLED DELETED")},
		{name: "a group out of the bin for good", do: production + "/delete", first: bin(production), input: `{"with_contents": true, "confirm": "production"}`,
			then: tenantStatuses("CONFIRMED DESTROYED DESTROYED DESTROYED DESTROYED")},

		{do: theAccount + "/disable", then: tenantStatuses("DISABLED CREATED ENABLED ENABLED DELETED")},
		{do: theAccount + "/enable", first: []actionCase{{do: theAccount + "/disable"}}, then: tenantStatuses("CONFIRMED CREATED ENABLED ENABLED DELETED")},
		{do: theAccount + "/delete", input: `{"with_contents": true}`, version: sim.V388, then: tenantStatuses("DELETED DELETED DELETED DELETED DELETED")},
		{do: theAccount + "/restore", first: bin(theAccount), writes: []string{"account/restore"}, then: tenantStatuses("CONFIRMED CREATED ENABLED ENABLED DELETED")},
		{name: "an account for good", do: theAccount + "/delete", input: `{"with_contents": true, "permanently": true, "confirm": "` + retail + `"}`,
			then: tenantStatuses("DESTROYED DESTROYED DESTROYED DESTROYED DESTROYED")},
		{name: "nothing changes in the bin", do: theAccount + "/quota", first: bin(theAccount), input: `{"cpu": 1}`, refused: "recycle bin"},
	})
}

func TestTenantDeleteListsOnlyItsOwnContents(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		group, account := s.path(staging+"/delete"), s.path(theAccount+"/delete")
		for _, method := range []string{"compute/list", "vins/list", "rg/list", "lb/list", "disks/list"} {
			s.sim.Inject(sim.Fault{Path: method, Ignore: []string{"rgId", "accountId", "accountID"}})
		}
		preview := func(path string) string {
			return s.post("/api/v1"+path+"?dry_run=true", `{"with_contents": true, "permanently": true}`).expect(http.StatusOK).body
		}
		ofGroup, ofAccount := preview(group), preview(account)
		contains(t, "the group's preview", ofGroup, "stage-net", "Data disks may be deleted")
		lacks(t, "the group's preview", ofGroup, `"web-01"`, "prod-net", "spare-data")
		contains(t, "the account's preview", ofAccount, "Бухгалтерия", "shop-prod", `"web-01"`, "old-web", "spare-data", "northwind-base", "load-balancers")
		lacks(t, "the account's preview", ofAccount, "fleet", "Debian", "tailspin")

		s.sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusForbidden})
		contains(t, "the preview with no right to list", preview(account), "Kubernetes clusters could not be listed")
		contains(t, "the refusal", s.post("/api/v1"+account, `{"with_contents": true, "permanently": true}`).body, "Type the name")
		equal(t, "writes", s.writes(), nil)
	})
}

func TestTenantPages(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		account, group := s.path(theAccount), s.path("resource-groups/production")
		used := peek(s.world, func(c *sim.Cloud) string {
			for _, disk := range c.Disks.All() {
				disk.Used = 0
			}
			disk := c.Disk("spare-data")
			disk.Used = 12.75
			if s.mode == "admin" {
				return disk.Pool.SEP.Name + " / " + disk.Pool.Name
			}
			return fmt.Sprintf("sep%d_%s", disk.Pool.SEP.ID, disk.Pool.Name)
		})
		contains(t, "the account", s.get(account).text(), "Northwind Retail", "/ 256", "Disks, full size", "Disks, space used", "12.75 GB", used, "staging", "Loose")
		contains(t, "the group", s.get(group).text(), "prod-net", "Central", "/ 160", "The online shop")
		contains(t, "the group's VMs", s.get(group+"?tab=compute").text(), "web-01", "shop-prod")
		contains(t, "the group's audit", s.get(group+"?tab=audit").text(), "rg/create")
		contains(t, "the account's clusters", s.get(account+"?tab=compute").find("a[href*='/clusters/']").Text(), "shop-prod")
		images := s.get(account + "?tab=storage").find("a[href*='/images/']").Text()
		contains(t, "the account's images", images, "northwind-base")
		lacks(t, "the account's images", images, "Debian")
		networks := s.get(account + "?tab=network").text()
		contains(t, "the account's networks", networks, "finance-net")
		lacks(t, "the account's networks", networks, "fleet-net")

		s.run("/api/v1"+account+"/quota", `{"cpu": 300}`)
		contains(t, "the account's audit", s.get(account+"?tab=audit").text(), "account/update")
		s.sim.Inject(sim.Fault{Path: "account/getResourceConsumption", Status: http.StatusForbidden})
		contains(t, "the account with no quota", s.get(account).expect(http.StatusOK).text(), "do not have the right", "staging")
	})
}

func TestTenantUseIsExported(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		cpus := peek(s.world, func(c *sim.Cloud) (sum int) {
			for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Account.Name == retail && vm.Status != "DELETED" }) {
				sum += vm.CPU
			}
			return sum
		})
		list := "/" + s.mode + "/accounts"
		contains(t, "the CSV", s.get(list+"?format=csv").body, fmt.Sprintf("%s,Active,anna@decs3o,%d,", retail, cpus))
		s.sim.Inject(sim.Fault{Path: "account/listResourceConsumption", Status: http.StatusForbidden})
		contains(t, "the list with no right to the use", s.get(list).expect(http.StatusOK).text(), retail)
	})
}
