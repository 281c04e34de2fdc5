package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

const docflow = "services/docflow/"

// runServiceActions runs cases in user mode, which alone has basic services.
func runServiceActions(t *testing.T, cases []actionCase) {
	for i := range cases {
		cases[i].only = "user"
	}
	runActions(t, cases)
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
		equal(t, "the service", got, want)
	}
}

const (
	docflowRunning = "ENABLED database:STARTED app:STARTED,STARTED"
	docflowStopped = "ENABLED database:STOPPED app:STOPPED,STOPPED"
)

func stopOneAppVM(c *sim.Cloud) { docflowGroup(c, "app").VMs[0].TechStatus = "STOPPED" }

func TestServiceLifecycle(t *testing.T) {
	const create = "services/new/create"
	runServiceActions(t, []actionCase{
		{do: create, input: `{"name": "search", "group": "production", "ssh_user": "deploy", "ssh_key": "\ufeff` + publicKey + ` anna\r\n"}`,
			writes: []string{"bservice/create", "bservice/enable"}, then: func(t testing.TB, c *sim.Cloud) {
				s := c.Service("search")
				equal(t, "the service", []string{s.Status, s.Group.Name, s.SSHUser, s.SSHKey}, []string{"ENABLED", "production", "deploy", publicKey + " anna"})
			}},
		{name: "a taken name", do: create, input: `{"name": "docflow", "group": "Бухгалтерия"}`, refused: "name: This name is taken"},
		{name: "a key with no user", do: create, input: `{"name": "search", "group": "production", "ssh_key": "` + publicKey + `"}`, refused: "ssh_user: "},

		{do: docflow + "stop", writes: []string{"bservice/stop"}, then: docflowIs(docflowStopped)},
		{name: "start brings up what is down", do: docflow + "start", arrange: stopOneAppVM, writes: []string{"bservice/start"}, then: docflowIs(docflowRunning)},
		{name: "disable does not delete", do: docflow + "disable", writes: []string{"bservice/disable"}, then: docflowIs("DISABLED database:STOPPED app:STOPPED,STOPPED")},
		{name: "enable does not start", do: docflow + "enable", first: []actionCase{{do: docflow + "disable"}}, then: docflowIs(docflowStopped)},
		{name: "CREATED is not enabled", do: docflow + "enable", arrange: func(c *sim.Cloud) { c.Service("docflow").Status = "CREATED" }, then: docflowIs(docflowRunning)},
		{name: "busy", do: docflow + "stop", arrange: func(c *sim.Cloud) { c.Service("docflow").Status = "RECONFIGURING" }, refused: "middle of a change"},
		{name: "through the bin and back", do: docflow + "restore", first: []actionCase{{do: docflow + "delete"}}, writes: []string{"bservice/restore"}, then: docflowIs(docflowStopped)},
		{name: "destroyed with its VMs", do: docflow + "delete", input: `{"permanently": true, "confirm": "docflow"}`, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "statuses", []string{c.Service("docflow").Status, docflowGroup(c, "app").VMs[0].Status}, []string{"DESTROYED", "DESTROYED"})
		}},
		{name: "a cluster's own", do: "services/shop-prod/delete", refused: "belongs to a Kubernetes cluster"},
	})
}

// newServiceGroup is the input for the group web, in the service's private network.
func newServiceGroup(more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"name": "web", "image": "Ubuntu 24.04", "count": 2, "vins": [%d]%s}`, c.Service("docflow").Group.DefaultNet.ID, more)
	}
}

func TestServiceGroups(t *testing.T) {
	const add, edit, scale = docflow + "add-group", docflow + "edit-group", docflow + "scale-group"
	appSizeIs := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			vm := docflowGroup(c, "app").VMs[1]
			equal(t, "a VM of the group", fmt.Sprint(vm.CPU, vm.RAM, vm.Disks[0].Size, " ", vm.TechStatus), want)
		}
	}
	runServiceActions(t, []actionCase{
		{name: "parents and the start come after the group", do: add, version: sim.V46,
			inputFrom: func(c *sim.Cloud) string {
				return newServiceGroup(fmt.Sprintf(`, "ram": "1 ГБ", "role": "front", "cloud_init": "\ufeff#cloud-config\r\npassword: s3cr3t\r\n", "parents": [%d, %d]`,
					docflowGroup(c, "database").ID, docflowGroup(c, "app").ID))(c)
			},
			writes: []string{"bservice/groupAdd", "bservice/groupParentAdd", "bservice/groupParentAdd", "bservice/groupStart"},
			then: func(t testing.TB, c *sim.Cloud) {
				docflowIs(docflowRunning+" web:STARTED,STARTED")(t, c)
				web := docflowGroup(c, "web")
				equal(t, "the group", fmt.Sprintln(web.RAM, web.BootDisk.Size, web.Role, len(web.Parents), web.Userdata), "1024 10 front 2 #cloud-config\npassword: s3cr3t\n")
			}},
		{name: "the image sets the driver", do: add, version: sim.V388, inputFrom: newServiceGroup(`, "image": "AlmaLinux 9 for POWER", "start": false`),
			then: func(t testing.TB, c *sim.Cloud) {
				docflowIs(docflowRunning+" web:STOPPED,STOPPED")(t, c)
				equal(t, "driver", docflowGroup(c, "web").VMs[0].Driver, "KVM_PPC")
			}},
		{name: "a lost reply adds it once", do: add, inputFrom: newServiceGroup(""), faults: []sim.Fault{{Path: "bservice/groupAdd", Times: 1, Status: 503, AfterEffect: true}},
			then: docflowIs(docflowRunning + " web:STARTED,STARTED")},
		{name: "no network", do: add, inputFrom: newServiceGroup(`, "vins": []`), refused: "vins: Choose at least one network"},
		{name: "a taken name", do: add, inputFrom: newServiceGroup(`, "name": "app"`), refused: "name: This name is taken"},
		{name: "quota", do: add, inputFrom: newServiceGroup(`, "count": 200`), refused: "count: Over the quota of account northwind-retail"},

		{name: "the count is a total", do: scale, input: `{"group": "app", "count": 3}`, then: docflowIs(docflowRunning + ",STARTED")},
		{name: "shrinking needs the name", do: scale, input: `{"group": "app", "count": 1}`, refused: "confirm: "},
		{name: "shrink", do: scale, input: `{"group": "App", "count": 1, "confirm": "docflow"}`, then: docflowIs("ENABLED database:STARTED app:STARTED")},

		{name: "a larger size reaches the VMs", do: edit, input: `{"group": "app", "cpu": 4, "ram": "4 GB", "disk": 30}`,
			writes: []string{"bservice/groupUpdate"}, then: appSizeIs("4 4096 30 STARTED")},
		{name: "fewer CPUs stop it once", do: edit, input: `{"group": "app", "cpu": 1}`,
			writes: []string{"bservice/groupStop", "bservice/groupUpdate", "bservice/groupStart"}, then: appSizeIs("1 2048 20 STARTED")},
		{name: "a refused edit restarts it", do: edit, input: `{"group": "app", "cpu": 1}`, faults: []sim.Fault{refusal("bservice/groupUpdate")},
			fails: "not today", then: appSizeIs("2 2048 20 STARTED")},
		{name: "a stopped VM is not started", do: edit, input: `{"group": "app", "cpu": 1}`, arrange: stopOneAppVM, refused: "only some of them run"},
		{name: "rename", do: edit, input: `{"group": "app", "name": "api", "role": "rest"}`,
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "role", docflowGroup(c, "api").Role, "rest") }},
		{name: "a role cannot be cleared", do: edit, input: `{"group": "app", "role": ""}`, refused: "role: The platform cannot clear"},
		{name: "disks only grow", do: edit, input: `{"group": "app", "disk": 10}`, refused: "disk: Use at least 20 GB"},

		{name: "one group starts", do: docflow + "start-group", input: `{"group": "database"}`,
			first: []actionCase{{do: docflow + "stop-group", input: `{"group": "app"}`}, {do: docflow + "stop-group", input: `{"group": "database", "force": true}`}},
			then:  docflowIs("ENABLED database:STARTED app:STOPPED,STOPPED")},
		{name: "a parent is unlinked first", do: docflow + "remove-group", input: `{"group": "database", "confirm": "docflow"}`,
			writes: []string{"bservice/groupParentRemove", "bservice/groupRemove"}, then: docflowIs("ENABLED app:STARTED,STARTED")},
		{name: "the chosen VM goes", do: docflow + "remove-vm", arrange: stopOneAppVM,
			inputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"vm": %q, "confirm": "docflow"}`, docflowGroup(c, "app").VMs[0].Name)
			},
			then: docflowIs("ENABLED database:STARTED app:STARTED")},
		{name: "a VM of no group", do: docflow + "remove-vm", input: `{"vm": "web-01", "confirm": "docflow"}`, refused: "vm: web-01 was not found"},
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
			equal(t, "networks", got, want)
		}
	}
	runServiceActions(t, []actionCase{
		{name: "a loop", do: docflow + "group-parents", inputFrom: databaseAfterApp, refused: "parents: app starts after database"},
		{name: "the order is turned round", do: docflow + "group-parents", inputFrom: databaseAfterApp,
			first: []actionCase{{do: docflow + "group-parents", input: `{"group": "app", "parents": []}`}},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "parents", []int{len(docflowGroup(c, "app").Parents), len(docflowGroup(c, "database").Parents)}, []int{0, 1})
			}},
		{name: "an added network keeps the others", do: docflow + "group-networks", inputFrom: withExtnet(""),
			writes: []string{"bservice/groupUpdateExtnet"}, then: networksAre("finance-net", "internet-north")},
		{name: "another location", do: docflow + "group-networks", refused: "extnets: internet is in another location",
			inputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"group": "app", "extnets": [%d]}`, c.Extnets.All()[0].ID)
			}},
		{name: "never without a network", do: docflow + "group-networks", inputFrom: withExtnet(`, "vins": []`),
			writes: []string{"bservice/groupUpdateExtnet", "bservice/groupUpdateVins"}, then: networksAre("internet-north")},
	})
}

func TestServiceSnapshots(t *testing.T) {
	const existing = `{"label": "before-upgrade", "confirm": "docflow"}`
	rolledBack := func(state string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			docflowIs(state)(t, c)
			equal(t, "rollbacks", c.Service("docflow").Snapshots[0].Rollbacks, 1)
		}
	}
	runServiceActions(t, []actionCase{
		{name: "one replaces another", do: docflow + "delete-snapshot", input: existing, first: []actionCase{{do: docflow + "snapshot", input: `{"label": " перед отчётом "}`}},
			then: func(t testing.TB, c *sim.Cloud) {
				snapshots := c.Service("docflow").Snapshots
				equal(t, "snapshots", fmt.Sprint(len(snapshots), snapshots[0].Label), "1перед отчётом")
			}},
		{name: "a taken label", do: docflow + "snapshot", input: `{"label": "before-upgrade"}`, refused: "label: This name is taken"},
		{do: docflow + "rollback", input: existing, writes: []string{"bservice/stop", "bservice/snapshotRollback", "bservice/start"}, then: rolledBack(docflowRunning)},
		{name: "a stopped service stays stopped", do: docflow + "rollback", input: existing, first: []actionCase{{do: docflow + "stop"}}, then: rolledBack(docflowStopped)},
		{name: "nothing is stopped for an invalid one", do: docflow + "rollback", input: existing,
			first: []actionCase{{do: docflow + "scale-group", input: `{"group": "app", "count": 3}`}}, refused: "label: The platform marks this snapshot"},
	})
}

func TestServicePages(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Tenant), "user"}
	path := s.path("services/docflow")
	contains(t, "the groups", s.get(path).text(), "3 of 3", "postgres", "2 × (2 vCPU, 2 GB, 20 GB disk)", "Debian 12", "finance-net")
	hosts := s.get(path + "?tab=vms")
	contains(t, "the VMs", hosts.text(), peek(w, func(c *sim.Cloud) string { return docflowGroup(c, "app").VMs[1].NICs[0].IP.String() }))
	lacks(t, "the service", hosts.body+s.get("/api/v1"+path).body, secretMark)
	contains(t, "the snapshots", s.get(path+"?tab=snapshots").text(), "before-upgrade")
	contains(t, "a cluster's service", s.get(s.path("services/shop-prod")).text(), "Managed by the cluster")

	w.sim.Inject(sim.Fault{Path: "k8s/list", Ignore: []string{"basicServiceId"}})
	s.run("/api/v1"+path+"/delete", "{}") // another service's cluster does not block it
	equal(t, "the recycle bin", s.names("/api/v1/user/services?state=deleted"), []string{"docflow"})
	equal(t, "a search in it", s.names("/api/v1/user/services?state=deleted&q=other"), nil)
	w.as(sim.Admin).get("/admin/services").expect(http.StatusNotFound)
}
