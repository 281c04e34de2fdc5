package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

const (
	mainSEP    = "dc1-storage"
	archiveSEP = "dc1-archive"
)

func namesOfNodes(nodes []*sim.Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}

// withNodes fills each %d of the input with the ID of a node.
func withNodes(input string, names ...string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		var ids []any
		for _, name := range names {
			ids = append(ids, c.Nodes.Find(func(n *sim.Node) bool { return n.Name == name }).ID)
		}
		return fmt.Sprintf(input, ids...)
	}
}

func sepStatusIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "status of "+name, c.SEP(name).Status, want) }
}

func TestSEPLifecycle(t *testing.T) {
	const (
		create = "seps/new/create"
		named  = `{"name": "flash", "grid": "201", "type": "TATLIN"`
		whole  = named + `, "config": "\ufeff{\r\n\"password\": \"s3cr3t-new\", \"pools\": [{\"name\": \"nvme\"}]}"`
	)
	decommissioned := func(wiped bool) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			equal(t, "wiped", c.SEP(mainSEP).Wiped, wiped)
			equal(t, "the disk", c.Disk("spare-data").Status, "DESTROYED")
		}
	}
	runActions(t, asAdmin(
		actionCase{name: "it starts disabled", do: create, input: whole + "}", writes: []string{"sep/create"}, then: sepStatusIs("flash", "DISABLED")},
		actionCase{name: "with nodes", do: create, inputFrom: withNodes(whole+`, "enable": true, "consumers": [%d, %d], "providers": [%d]}`, "dc1-cpu-01", "dc1-cpu-02", "dc1-cpu-03"),
			then: func(t testing.TB, c *sim.Cloud) {
				s := c.SEP("flash")
				equal(t, "the SEP", fmt.Sprintln(s.Status, s.Type, s.Pools, s.Config.Text("password"), namesOfNodes(s.Consumers), namesOfNodes(s.Providers)),
					"CREATED TATLIN [nvme] s3cr3t-new [dc1-cpu-01 dc1-cpu-02] [dc1-cpu-03]\n")
			}},
		actionCase{name: "no config on 3.8.8", do: create, version: sim.V388, input: named + "}", then: sepStatusIs("flash", "DISABLED")},
		actionCase{name: "no config on 4.2", do: create, input: named + "}", refused: "config: This is required"},
		actionCase{name: "a later type on 3.8.8", do: create, version: sim.V388, input: named + `, "type": "shared"}`, refused: "type: Choose one of"},
		actionCase{name: "a node of another grid", do: create, inputFrom: withNodes(whole+`, "consumers": [%d]}`, "dc2-cpu-01"), refused: "consumers: "},
		actionCase{name: "a name that is taken", do: create, input: whole + `, "name": "dc1-storage"}`, refused: "name: This name is taken"},
		actionCase{name: "a mask copied from another", do: create, input: named + `, "config": "{\"password\": \"********\"}"}`, refused: "config: The mask at password"},

		actionCase{do: "seps/dc1-archive/disable", then: sepStatusIs(archiveSEP, "DISABLED")},
		actionCase{do: "seps/dc1-archive/enable", first: []actionCase{{do: "seps/dc1-archive/disable"}}, then: sepStatusIs(archiveSEP, "CREATED")},
		actionCase{name: "false is a failure", do: "seps/dc1-archive/disable", faults: []sim.Fault{{Path: "sep/disable", Status: http.StatusOK, Body: "false"}},
			fails: "false", then: sepStatusIs(archiveSEP, "CREATED")},
		actionCase{do: "seps/dc1-archive/update-capacity", then: func(t testing.TB, c *sim.Cloud) { equal(t, "limit", c.SEP(archiveSEP).CapacityLimit, 48<<10) }},

		actionCase{name: "a decommission needs the name", do: "seps/dc1-storage/decommission", refused: "confirm: This cannot be undone"},
		actionCase{name: "it erases nothing unasked", do: "seps/dc1-storage/decommission", input: `{"confirm": "dc1-storage"}`, then: decommissioned(false)},
		actionCase{name: "it erases if asked", do: "seps/dc1-storage/decommission", input: `{"erase": true, "confirm": "dc1-storage"}`, then: decommissioned(true)},
		actionCase{name: "a delete needs the name", do: "seps/dc1-archive/delete", refused: "confirm: This cannot be undone"},
		actionCase{name: "one in use stays", do: "seps/dc1-storage/delete", input: `{"confirm": "dc1-storage"}`, refused: "decommission it first"},
		actionCase{name: "others' disks do not count", do: "seps/dc1-archive/delete", input: `{"confirm": "dc1-archive"}`,
			faults: []sim.Fault{{Path: "disks/list", Ignore: []string{"sepId"}}, {Path: "image/list", Ignore: []string{"sepId"}}}, then: sepStatusIs(archiveSEP, "DESTROYED")},
	))
}

func TestSEPNodes(t *testing.T) {
	runActions(t, asAdmin(
		actionCase{name: "the new are added and the dropped removed", do: "seps/dc1-archive/consumers", inputFrom: withNodes(`{"nodes": [%d, %d]}`, "dc1-cpu-02", "dc1-cpu-03"),
			writes: []string{"sep/addConsumerNodes", "sep/delConsumerNodes"}, then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "consumers", namesOfNodes(c.SEP(archiveSEP).Consumers), []string{"dc1-cpu-02", "dc1-cpu-03"})
			}},
		actionCase{name: "left as they are", do: "seps/dc1-archive/consumers", refused: "nothing to change"},
		actionCase{name: "a running VM keeps its storage", do: "seps/dc1-storage/consumers", input: `{"nodes": []}`, refused: "Move or stop the VM first"},
		actionCase{do: "seps/dc1-storage/add-providers", inputFrom: withNodes(`{"nodes": [%d]}`, "dc1-cpu-04"), then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "providers", namesOfNodes(c.SEP(mainSEP).Providers), []string{"dc1-cpu-01", "dc1-cpu-02", "dc1-cpu-04"})
		}},
	))
}

func TestSEPAccess(t *testing.T) {
	const tailspin = "tailspin-logistics"
	sharedWith := func(want ...string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			var names []string
			for _, account := range c.SEP(archiveSEP).Sharing {
				names = append(names, account.Name)
			}
			equal(t, "accounts", names, want)
		}
	}
	vaultHas := func(accounts, groups int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			access := c.SEP(archiveSEP).PoolAccess["vault"]
			equal(t, "accounts and groups", []int{len(access.Accounts), len(access.Groups)}, []int{accounts, groups})
		}
	}
	withAccount := func(input, name string) func(*sim.Cloud) string {
		return func(c *sim.Cloud) string { return fmt.Sprintf(input, c.Account(name).ID) }
	}
	coldDisk := func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"name": "tapes", "account": %q, "location": "Central", "size": 5, "sep": %d, "pool": "cold"}`, tailspin, c.SEP(archiveSEP).ID)
	}
	grant := actionCase{do: "seps/dc1-archive/grant", input: `{"account": "tailspin-logistics"}`}
	grantVault := actionCase{do: "seps/dc1-archive/grant-pool", input: `{"pool": "VAULT", "account": "tailspin-logistics"}`, then: vaultHas(1, 1)}
	runActions(t, asAdmin(
		actionCase{name: "no access, no disk", do: "disks/new/create", inputFrom: coldDisk, fails: "has no access", then: sharedWith("northwind-retail")},
		actionCase{name: "a disk once it has access", do: "disks/new/create", inputFrom: coldDisk, first: []actionCase{grant},
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "SEP", c.Disk("tapes").Pool.SEP.Name, archiveSEP) }},
		actionCase{name: "a pool of another SEP", do: "disks/new/create", refused: "pool: Choose one of: cold, vault",
			inputFrom: func(c *sim.Cloud) string { return coldDisk(c)[:len(coldDisk(c))-1] + `, "pool": "ssd"}` }},
		actionCase{name: "twice", do: grant.do, input: `{"account": "northwind-retail"}`, refused: "account: It has access already"},
		actionCase{do: "seps/dc1-archive/revoke", first: []actionCase{grant}, inputFrom: withAccount(`{"account": %d}`, "northwind-retail"), then: sharedWith(tailspin)},
		actionCase{do: "seps/dc1-archive/open", writes: []string{"sep/accessGrant"}, then: sharedWith()},

		grantVault,
		actionCase{name: "a pool for a group", do: grantVault.do, input: `{"pool": "vault", "group": "staging"}`, then: vaultHas(0, 2)},
		actionCase{name: "a pool for nobody", do: grantVault.do, input: `{"pool": "vault"}`, refused: "account: Choose either"},
		actionCase{name: "a pool for both", do: grantVault.do, input: `{"pool": "vault", "group": "staging", "account": "northwind-retail"}`, refused: "account: Choose either"},
		actionCase{name: "an account off a pool", do: "seps/dc1-archive/revoke-pool", first: []actionCase{grantVault},
			inputFrom: withAccount(`{"pool": "vault", "account": %d}`, tailspin), then: vaultHas(0, 1)},
		actionCase{name: "a group off a pool", do: "seps/dc1-archive/revoke-pool", then: vaultHas(0, 0),
			inputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"pool": "vault", "group": %d}`, c.Group("production").ID)
			}},
	))
}

func TestSEPPages(t *testing.T) {
	t.Parallel()
	inModes(t, "admin", func(t *testing.T, s session) {
		main, archive := s.path("seps/"+mainSEP), s.path("seps/"+archiveSEP)
		equal(t, "the grid's SEPs", s.names("/api/v1/admin/seps?grid=202"), []string{"dc2-storage"})
		contains(t, "the overview", s.get(main).text(), "Central", "12 TB", "ssd", "hdd")
		contains(t, "its nodes", s.get(archive+"?tab=nodes").text(), "dc1-cpu-02", "No node serves it.")
		contains(t, "its access", s.get(archive+"?tab=access").text(), "northwind-retail", "vault", "production")
		contains(t, "its contents", s.get(main+"?tab=contents").text(), "Ubuntu 24.04")
		lacks(t, "an empty one's contents", s.get(archive+"?tab=contents").text(), "Ubuntu", "bootdisk")
		deleted := func(sep string) []string {
			return s.names(fmt.Sprint("/api/v1/admin/disks?state=deleted&sep=", peek(s.world, func(c *sim.Cloud) int { return c.SEP(sep).ID })))
		}
		contains(t, "its deleted disks", fmt.Sprint(deleted(mainSEP)), "old-exports")
		equal(t, "an empty one's deleted disks", deleted(archiveSEP), nil)

		preview := func(action, input string) string { return s.post("/api/v1"+action+"?dry_run=true", input).body }
		contains(t, "a decommission", preview(main+"/decommission", "{}"), "web-01", "spare-data", "Debian 12")
		contains(t, "the first grant", preview(main+"/grant", `{"account": "platform-ops"}`), "closed to all others")

		s.sim.With(func(c *sim.Cloud) {
			c.User(sim.Admin).Denied = []string{"cloudbroker/sep/getPool", "cloudbroker/sep/list"}
		})
		access := s.get(archive + "?tab=access").expect(http.StatusOK)
		equal(t, "panels that failed", access.find(".block .notice.bad").Length(), 1)
		contains(t, "the other panel", access.text(), "northwind-retail")
		equal(t, "a typed SEP", s.get("/admin/disks/new").find("input[name=sep]").Length(), 1)
	})
}
