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

const docflow = "services/docflow/"

// runServiceActions runs cases in user mode, which alone has basic services.
func runServiceActions(t *testing.T, cases []harness.ActionCase) {
	for i := range cases {
		cases[i].Only = "user"
	}
	harness.RunActions(t, cases)
}

func docflowGroup(c *sim.Cloud, name string) *sim.NodeGroup {
	return c.Service("docflow").NodeGroup(name)
}

// docflowIs compares a line such as "ENABLED database:STARTED app:STARTED,STOPPED".
func docflowIs(want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		got := c.Service("docflow").Status
		for _, group := range c.Service("docflow").NodeGroups {
			var states []string
			for _, vm := range group.VMs {
				states = append(states, vm.TechStatus)
			}
			got += " " + group.Name + ":" + strings.Join(states, ",")
		}
		expect.Equal(t, "the service", got, want)
	}
}

const (
	docflowRunning = "ENABLED database:STARTED app:STARTED,STARTED"
	docflowStopped = "ENABLED database:STOPPED app:STOPPED,STOPPED"
)

func stopOneAppVM(c *sim.Cloud) { docflowGroup(c, "app").VMs[0].TechStatus = "STOPPED" }

func TestServiceLifecycle(t *testing.T) {
	const create = "services/new/create"
	runServiceActions(t, []harness.ActionCase{
		{Do: create, Input: `{"name": "search", "group": "production", "ssh_user": "deploy", "ssh_key": "\ufeff` +
			harness.PublicKey + ` anna\r\n"}`,
			Writes: []string{"bservice/create", "bservice/enable"}, Then: func(t testing.TB, c *sim.Cloud) {
				s := c.Service("search")
				expect.Equal(t, "the service", []string{s.Status, s.Group.Name, s.SSHUser, s.SSHKey},
					[]string{"ENABLED", "production", "deploy", harness.PublicKey + " anna"})
			}},
		{Name: "a taken name", Do: create, Input: `{"name": "docflow", "group": "Бухгалтерия"}`,
			Refused: "name: This name is taken"},
		{Name: "a key with no user", Do: create, Input: `{"name": "search", "group": "production", "ssh_key": "` +
			harness.PublicKey + `"}`, Refused: "ssh_user: "},

		{Do: docflow + "stop", Writes: []string{"bservice/stop"}, Then: docflowIs(docflowStopped)},
		{Name: "start brings up what is down", Do: docflow + "start", Arrange: stopOneAppVM,
			Writes: []string{"bservice/start"}, Then: docflowIs(docflowRunning)},
		{Name: "disable does not delete", Do: docflow + "disable", Writes: []string{"bservice/disable"},
			Then: docflowIs("DISABLED database:STOPPED app:STOPPED,STOPPED")},
		{Name: "enable does not start", Do: docflow + "enable", First: []harness.ActionCase{{Do: docflow + "disable"}},
			Then: docflowIs(docflowStopped)},
		{Name: "CREATED is not enabled", Do: docflow + "enable", Arrange: func(c *sim.Cloud) {
			c.Service("docflow").Status = "CREATED"
		}, Then: docflowIs(docflowRunning)},
		{Name: "busy", Do: docflow + "stop", Arrange: func(c *sim.Cloud) {
			c.Service("docflow").Status = "RECONFIGURING"
		}, Refused: "middle of a change"},
		{Name: "through the bin and back", Do: docflow + "restore",
			First: []harness.ActionCase{{Do: docflow + "delete"}}, Writes: []string{"bservice/restore"},
			Then: docflowIs(docflowStopped)},
		{Name: "destroyed with its VMs", Do: docflow + "delete", Input: `{"permanently": true, "confirm": "docflow"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "statuses", []string{c.Service("docflow").Status, docflowGroup(c, "app").VMs[0].Status},
					[]string{"DESTROYED", "DESTROYED"})
			}},
		{Name: "a cluster's own", Do: "services/shop-prod/delete", Refused: "belongs to a Kubernetes cluster"},
	})
}

// newServiceGroup is the input for the group web, in the service's private network.
func newServiceGroup(more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"name": "web", "image": "Ubuntu 24.04", "count": 2, "vins": [%d]%s}`,
			c.Service("docflow").Group.DefaultNet.ID, more)
	}
}

func TestServiceGroups(t *testing.T) {
	const add, edit, scale = docflow + "add-group", docflow + "edit-group", docflow + "scale-group"
	appSizeIs := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			vm := docflowGroup(c, "app").VMs[1]
			expect.Equal(t, "a VM of the group", fmt.Sprint(vm.CPU, vm.RAM, vm.Disks[0].Size, " ", vm.TechStatus), want)
		}
	}
	runServiceActions(t, []harness.ActionCase{
		{Name: "parents and the start come after the group", Do: add, Version: sim.V46,
			InputFrom: func(c *sim.Cloud) string {
				return newServiceGroup(
					fmt.Sprintf(
						`, "ram": "1 ГБ", "role": "front", "cloud_init": "\ufeff#cloud-config\r\npassword: s3cr3t\r\n", "parents": [%d, %d]`,
						docflowGroup(c, "database").ID, docflowGroup(c, "app").ID))(c)
			},
			Writes: []string{"bservice/groupAdd", "bservice/groupParentAdd", "bservice/groupParentAdd",
				"bservice/groupStart"},
			Then: func(t testing.TB, c *sim.Cloud) {
				docflowIs(docflowRunning+" web:STARTED,STARTED")(t, c)
				web := docflowGroup(c, "web")
				expect.Equal(t, "the group", fmt.Sprintln(web.RAM, web.BootDisk.Size, web.Role, len(web.Parents),
					web.Userdata), "1024 10 front 2 #cloud-config\npassword: s3cr3t\n")
			}},
		{Name: "the image sets the driver", Do: add, Version: sim.V388,
			InputFrom: newServiceGroup(`, "image": "AlmaLinux 9 for POWER", "start": false`),
			Then: func(t testing.TB, c *sim.Cloud) {
				docflowIs(docflowRunning+" web:STOPPED,STOPPED")(t, c)
				expect.Equal(t, "driver", docflowGroup(c, "web").VMs[0].Driver, "KVM_PPC")
			}},
		{Name: "a lost reply adds it once", Do: add, InputFrom: newServiceGroup(""),
			Faults: []sim.Fault{{Path: "bservice/groupAdd", Times: 1, Status: 503, AfterEffect: true}},
			Then:   docflowIs(docflowRunning + " web:STARTED,STARTED")},
		{Name: "no network", Do: add, InputFrom: newServiceGroup(`, "vins": []`),
			Refused: "vins: Choose at least one network"},
		{Name: "a taken name", Do: add, InputFrom: newServiceGroup(`, "name": "app"`),
			Refused: "name: This name is taken"},
		{Name: "quota", Do: add, InputFrom: newServiceGroup(`, "count": 200`),
			Refused: "count: Over the quota of account northwind-retail"},

		{Name: "the count is a total", Do: scale, Input: `{"group": "app", "count": 3}`,
			Then: docflowIs(docflowRunning + ",STARTED")},
		{Name: "shrinking needs the name", Do: scale, Input: `{"group": "app", "count": 1}`, Refused: "confirm: "},
		{Name: "shrink", Do: scale, Input: `{"group": "App", "count": 1, "confirm": "docflow"}`,
			Then: docflowIs("ENABLED database:STARTED app:STARTED")},

		{Name: "a larger size reaches the VMs", Do: edit,
			Input:  `{"group": "app", "cpu": 4, "ram": "4 GB", "disk": 30}`,
			Writes: []string{"bservice/groupUpdate"}, Then: appSizeIs("4 4096 30 STARTED")},
		{Name: "fewer CPUs stop it once", Do: edit, Input: `{"group": "app", "cpu": 1}`,
			Writes: []string{"bservice/groupStop", "bservice/groupUpdate", "bservice/groupStart"},
			Then:   appSizeIs("1 2048 20 STARTED")},
		{Name: "a refused edit restarts it", Do: edit, Input: `{"group": "app", "cpu": 1}`,
			Faults: []sim.Fault{harness.Refusal("bservice/groupUpdate")},
			Fails:  "not today", Then: appSizeIs("2 2048 20 STARTED")},
		{Name: "a stopped VM is not started", Do: edit, Input: `{"group": "app", "cpu": 1}`, Arrange: stopOneAppVM,
			Refused: "only some of them run"},
		{Name: "rename", Do: edit, Input: `{"group": "app", "name": "api", "role": "rest"}`,
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "role", docflowGroup(c, "api").Role, "rest") }},
		{Name: "a role cannot be cleared", Do: edit, Input: `{"group": "app", "role": ""}`,
			Refused: "role: The platform cannot clear"},
		{Name: "disks only grow", Do: edit, Input: `{"group": "app", "disk": 10}`, Refused: "disk: Use at least 20 GB"},

		{Name: "one group starts", Do: docflow + "start-group", Input: `{"group": "database"}`,
			First: []harness.ActionCase{{Do: docflow + "stop-group", Input: `{"group": "app"}`},
				{Do: docflow + "stop-group", Input: `{"group": "database", "force": true}`}},
			Then: docflowIs("ENABLED database:STARTED app:STOPPED,STOPPED")},
		{Name: "a parent is unlinked first", Do: docflow + "remove-group",
			Input:  `{"group": "database", "confirm": "docflow"}`,
			Writes: []string{"bservice/groupParentRemove", "bservice/groupRemove"},
			Then:   docflowIs("ENABLED app:STARTED,STARTED")},
		{Name: "the chosen VM goes", Do: docflow + "remove-vm", Arrange: stopOneAppVM,
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"vm": %q, "confirm": "docflow"}`, docflowGroup(c, "app").VMs[0].Name)
			},
			Then: docflowIs("ENABLED database:STARTED app:STARTED")},
		{Name: "a VM of no group", Do: docflow + "remove-vm", Input: `{"vm": "web-01", "confirm": "docflow"}`,
			Refused: "vm: web-01 was not found"},
	})
}

func TestServiceParentsAndNetworks(t *testing.T) {
	databaseAfterApp := func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"group": "database", "parents": [%d]}`, docflowGroup(c, "app").ID)
	}
	withExtnet := func(more string) func(*sim.Cloud) string {
		return func(c *sim.Cloud) string {
			north := c.Extnets.Find(func(e *sim.Extnet) bool { return e.Name == "internet-north" })
			return fmt.Sprintf(`{"group": "app", "extnets": [%d]%s}`, north.ID, more)
		}
	}
	networksAre := func(want ...string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			var got []string
			for _, nic := range docflowGroup(c, "app").VMs[0].NICs {
				got = append(got, nic.Network.Name)
			}
			expect.Equal(t, "networks", got, want)
		}
	}
	runServiceActions(t, []harness.ActionCase{
		{Name: "a loop", Do: docflow + "group-parents", InputFrom: databaseAfterApp,
			Refused: "parents: app starts after database"},
		{Name: "the order is turned round", Do: docflow + "group-parents", InputFrom: databaseAfterApp,
			First: []harness.ActionCase{{Do: docflow + "group-parents", Input: `{"group": "app", "parents": []}`}},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "parents",
					[]int{len(docflowGroup(c, "app").Parents), len(docflowGroup(c, "database").Parents)}, []int{0, 1})
			}},
		{Name: "an added network keeps the others", Do: docflow + "group-networks", InputFrom: withExtnet(""),
			Writes: []string{"bservice/groupUpdateExtnet"}, Then: networksAre("finance-net", "internet-north")},
		{Name: "another location", Do: docflow + "group-networks", Refused: "internet" + elsewhere,
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"group": "app", "extnets": [%d]}`, c.Extnets.All()[0].ID)
			}},
		{Name: "never without a network", Do: docflow + "group-networks", InputFrom: withExtnet(`, "vins": []`),
			Writes: []string{"bservice/groupUpdateExtnet", "bservice/groupUpdateVins"},
			Then:   networksAre("internet-north")},
	})
}

func TestServiceSnapshots(t *testing.T) {
	const existing = `{"label": "before-upgrade", "confirm": "docflow"}`
	rolledBack := func(state string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			docflowIs(state)(t, c)
			expect.Equal(t, "rollbacks", c.Service("docflow").Snapshots[0].Rollbacks, 1)
		}
	}
	runServiceActions(t, []harness.ActionCase{
		{Name: "one replaces another", Do: docflow + "delete-snapshot", Input: existing,
			First: []harness.ActionCase{{Do: docflow + "snapshot", Input: `{"label": " перед отчётом "}`}},
			Then: func(t testing.TB, c *sim.Cloud) {
				snapshots := c.Service("docflow").Snapshots
				expect.Equal(t, "snapshots", fmt.Sprint(len(snapshots), snapshots[0].Label), "1перед отчётом")
			}},
		{Name: "a taken label", Do: docflow + "snapshot", Input: `{"label": "before-upgrade"}`,
			Refused: "label: This name is taken"},
		{Do: docflow + "rollback", Input: existing, Writes: []string{"bservice/stop", "bservice/snapshotRollback",
			"bservice/start"}, Then: rolledBack(docflowRunning)},
		{Name: "a stopped service stays stopped", Do: docflow + "rollback", Input: existing,
			First: []harness.ActionCase{{Do: docflow + "stop"}}, Then: rolledBack(docflowStopped)},
		{Name: "nothing is stopped for an invalid one", Do: docflow + "rollback", Input: existing,
			First:   []harness.ActionCase{{Do: docflow + "scale-group", Input: `{"group": "app", "count": 3}`}},
			Refused: "label: The platform marks this snapshot"},
	})
}

func TestServicePages(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	path := s.Path("services/docflow")
	expect.Contains(t, "the groups", s.Get(path).Text(), "3 of 3", "postgres", "2 × (2 vCPU, 2 GB, 20 GB disk)",
		"Debian 12", "finance-net")
	hosts := s.Get(path + "?tab=vms")
	expect.Contains(t, "the VMs", hosts.Text(),
		harness.Peek(w, func(c *sim.Cloud) string { return docflowGroup(c, "app").VMs[1].NICs[0].IP.String() }))
	expect.Lacks(t, "the service", hosts.Body+s.Get("/api/v1"+path).Body, harness.SecretMark)
	expect.Contains(t, "the snapshots", s.Get(path+"?tab=snapshots").Text(), "before-upgrade")
	expect.Contains(t, "a cluster's service", s.Get(s.Path("services/shop-prod")).Text(), "Managed by the cluster")

	w.Sim.Inject(sim.Fault{Path: "k8s/list", Ignore: []string{"basicServiceId"}})
	s.Run("/api/v1"+path+"/delete", "{}") // another service's cluster does not block it
	expect.Equal(t, "the recycle bin", s.Names("/api/v1/user/services?state=deleted"), []string{"docflow"})
	expect.Equal(t, "a search in it", s.Names("/api/v1/user/services?state=deleted&q=other"), nil)
	w.As(sim.Admin).Get("/admin/services").Expect(http.StatusNotFound)
}
