package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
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
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status of "+name, c.SEP(name).Status, want) }
}

func TestSEPLifecycle(t *testing.T) {
	const (
		create = "seps/new/create"
		named  = `{"name": "flash", "grid": "201", "type": "TATLIN"`
		whole  = named + `, "config": "\ufeff{\r\n\"password\": \"s3cr3t-new\", \"pools\": [{\"name\": \"nvme\"}]}"`
	)
	decommissioned := func(wiped bool) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "wiped", c.SEP(mainSEP).Wiped, wiped)
			expect.Equal(t, "the disk", c.Disk("spare-data").Status, "DESTROYED")
		}
	}
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "it starts disabled", Do: create, Input: whole + "}", Writes: []string{"sep/create"},
			Then: sepStatusIs("flash", "DISABLED")},
		harness.ActionCase{Name: "with nodes", Do: create,
			InputFrom: withNodes(whole+`, "enable": true, "consumers": [%d, %d], "providers": [%d]}`, "dc1-cpu-01",
				"dc1-cpu-02", "dc1-cpu-03"),
			Then: func(t testing.TB, c *sim.Cloud) {
				s := c.SEP("flash")
				expect.Equal(t, "the SEP", fmt.Sprintln(s.Status, s.Type, s.Pools, s.Config.Text("password"),
					namesOfNodes(s.Consumers), namesOfNodes(s.Providers)),
					"CREATED TATLIN [nvme] s3cr3t-new [dc1-cpu-01 dc1-cpu-02] [dc1-cpu-03]\n")
			}},
		harness.ActionCase{Name: "no config on 3.8.8", Do: create, Version: sim.V388, Input: named + "}",
			Then: sepStatusIs("flash", "DISABLED")},
		harness.ActionCase{Name: "no config on 4.2", Do: create, Input: named + "}",
			Refused: "config: This is required"},
		harness.ActionCase{Name: "a later type on 3.8.8", Do: create, Version: sim.V388,
			Input: named + `, "type": "shared"}`, Refused: "type: Choose one of"},
		harness.ActionCase{Name: "a node of another grid", Do: create,
			InputFrom: withNodes(whole+`, "consumers": [%d]}`, "dc2-cpu-01"), Refused: "consumers: "},
		harness.ActionCase{Name: "a name that is taken", Do: create, Input: whole + `, "name": "dc1-storage"}`,
			Refused: "name: This name is taken"},
		harness.ActionCase{Name: "a mask copied from another", Do: create,
			Input: named + `, "config": "{\"password\": \"********\"}"}`, Refused: "config: The mask at password"},

		harness.ActionCase{Do: "seps/dc1-archive/disable", Then: sepStatusIs(archiveSEP, "DISABLED")},
		harness.ActionCase{Do: "seps/dc1-archive/enable", First: []harness.ActionCase{{Do: "seps/dc1-archive/disable"}},
			Then: sepStatusIs(archiveSEP, "CREATED")},
		harness.ActionCase{Name: "false is a failure", Do: "seps/dc1-archive/disable",
			Faults: []sim.Fault{{Path: "sep/disable", Status: http.StatusOK, Body: "false"}},
			Fails:  "false", Then: sepStatusIs(archiveSEP, "CREATED")},
		harness.ActionCase{Do: "seps/dc1-archive/update-capacity", Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "limit", c.SEP(archiveSEP).CapacityLimit, 48<<10)
		}},

		harness.ActionCase{Name: "a decommission needs the name", Do: "seps/dc1-storage/decommission",
			Refused: "confirm: This cannot be undone"},
		harness.ActionCase{Name: "it erases nothing unasked", Do: "seps/dc1-storage/decommission",
			Input: `{"confirm": "dc1-storage"}`, Then: decommissioned(false)},
		harness.ActionCase{Name: "it erases if asked", Do: "seps/dc1-storage/decommission",
			Input: `{"erase": true, "confirm": "dc1-storage"}`, Then: decommissioned(true)},
		harness.ActionCase{Name: "a delete needs the name", Do: "seps/dc1-archive/delete",
			Refused: "confirm: This cannot be undone"},
		harness.ActionCase{Name: "one in use stays", Do: "seps/dc1-storage/delete", Input: `{"confirm": "dc1-storage"}`,
			Refused: "decommission it first"},
		harness.ActionCase{Name: "others' disks do not count", Do: "seps/dc1-archive/delete",
			Input: `{"confirm": "dc1-archive"}`,
			Faults: []sim.Fault{{Path: "disks/list", Ignore: []string{"sepId"}},
				{Path: "image/list", Ignore: []string{"sepId"}}}, Then: sepStatusIs(archiveSEP, "DESTROYED")},
	))
}

func TestSEPNodes(t *testing.T) {
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "the new are added and the dropped removed", Do: "seps/dc1-archive/consumers",
			InputFrom: withNodes(`{"nodes": [%d, %d]}`, "dc1-cpu-02", "dc1-cpu-03"),
			Writes:    []string{"sep/addConsumerNodes", "sep/delConsumerNodes"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "consumers", namesOfNodes(c.SEP(archiveSEP).Consumers),
					[]string{"dc1-cpu-02", "dc1-cpu-03"})
			}},
		harness.ActionCase{Name: "left as they are", Do: "seps/dc1-archive/consumers", Refused: "nothing to change"},
		harness.ActionCase{Name: "a running VM keeps its storage", Do: "seps/dc1-storage/consumers",
			Input: `{"nodes": []}`, Refused: "Move or stop the VM first"},
		harness.ActionCase{Do: "seps/dc1-storage/add-providers", InputFrom: withNodes(`{"nodes": [%d]}`, "dc1-cpu-04"),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "providers", namesOfNodes(c.SEP(mainSEP).Providers),
					[]string{"dc1-cpu-01", "dc1-cpu-02", "dc1-cpu-04"})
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
			expect.Equal(t, "accounts", names, want)
		}
	}
	vaultHas := func(accounts, groups int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			access := c.SEP(archiveSEP).PoolAccess["vault"]
			expect.Equal(t, "accounts and groups", []int{len(access.Accounts), len(access.Groups)},
				[]int{accounts, groups})
		}
	}
	withAccount := func(input, name string) func(*sim.Cloud) string {
		return func(c *sim.Cloud) string { return fmt.Sprintf(input, c.Account(name).ID) }
	}
	coldDisk := func(c *sim.Cloud) string {
		return fmt.Sprintf(
			`{"name": "tapes", "account": %q, "location": "Central", "size": 5, "sep": %d, "pool": "cold"}`, tailspin,
			c.SEP(archiveSEP).ID)
	}
	grant := harness.ActionCase{Do: "seps/dc1-archive/grant", Input: `{"account": "tailspin-logistics"}`}
	grantVault := harness.ActionCase{Do: "seps/dc1-archive/grant-pool",
		Input: `{"pool": "VAULT", "account": "tailspin-logistics"}`, Then: vaultHas(1, 1)}
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "no access, no disk", Do: "disks/new/create", InputFrom: coldDisk,
			Refused: "sep: dc1-archive" + notShared},
		harness.ActionCase{Name: "a disk once it has access", Do: "disks/new/create", InputFrom: coldDisk,
			First: []harness.ActionCase{grant},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "SEP", c.Disk("tapes").Pool.SEP.Name, archiveSEP)
			}},
		harness.ActionCase{Name: "a pool of another SEP", Do: "disks/new/create",
			Refused:   "pool: Choose one of: cold, vault",
			InputFrom: func(c *sim.Cloud) string { return coldDisk(c)[:len(coldDisk(c))-1] + `, "pool": "ssd"}` }},
		harness.ActionCase{Name: "twice", Do: grant.Do, Input: `{"account": "northwind-retail"}`,
			Refused: "account: It has access already"},
		harness.ActionCase{Do: "seps/dc1-archive/revoke", First: []harness.ActionCase{grant},
			InputFrom: withAccount(`{"account": %d}`, "northwind-retail"), Then: sharedWith(tailspin)},
		harness.ActionCase{Do: "seps/dc1-archive/open", Writes: []string{"sep/accessGrant"}, Then: sharedWith()},

		grantVault,
		harness.ActionCase{Name: "a pool for a group", Do: grantVault.Do,
			Input: `{"pool": "vault", "group": "staging"}`, Then: vaultHas(0, 2)},
		harness.ActionCase{Name: "a pool for nobody", Do: grantVault.Do, Input: `{"pool": "vault"}`,
			Refused: "account: Choose either"},
		harness.ActionCase{Name: "a pool for both", Do: grantVault.Do,
			Input:   `{"pool": "vault", "group": "staging", "account": "northwind-retail"}`,
			Refused: "account: Choose either"},
		harness.ActionCase{Name: "an account off a pool", Do: "seps/dc1-archive/revoke-pool",
			First:     []harness.ActionCase{grantVault},
			InputFrom: withAccount(`{"pool": "vault", "account": %d}`, tailspin), Then: vaultHas(0, 1)},
		harness.ActionCase{Name: "a group off a pool", Do: "seps/dc1-archive/revoke-pool", Then: vaultHas(0, 0),
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"pool": "vault", "group": %d}`, c.Group("production").ID)
			}},
	))
}

func TestSEPPages(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		main, archive := s.Path("seps/"+mainSEP), s.Path("seps/"+archiveSEP)
		expect.Equal(t, "the grid's SEPs", s.Names("/api/v1/admin/seps?grid=202"), []string{"dc2-storage"})
		expect.Contains(t, "the overview", s.Get(main).Text(), "Central", "12 TB", "ssd", "hdd")
		expect.Contains(t, "its nodes", s.Get(archive+"?tab=nodes").Text(), "dc1-cpu-02", "No node serves it.")
		expect.Contains(t, "its access", s.Get(archive+"?tab=access").Text(), "northwind-retail", "vault", "production")
		expect.Contains(t, "its contents", s.Get(main+"?tab=contents").Text(), "Ubuntu 24.04")
		expect.Lacks(t, "an empty one's contents", s.Get(archive+"?tab=contents").Text(), "Ubuntu", "bootdisk")
		deleted := func(sep string) []string {
			return s.Names(fmt.Sprint("/api/v1/admin/disks?state=deleted&sep=",
				harness.Peek(s.World, func(c *sim.Cloud) int { return c.SEP(sep).ID })))
		}
		expect.Contains(t, "its deleted disks", fmt.Sprint(deleted(mainSEP)), "old-exports")
		expect.Equal(t, "an empty one's deleted disks", deleted(archiveSEP), nil)

		preview := func(action, input string) string { return s.Post("/api/v1"+action+"?dry_run=true", input).Body }
		expect.Contains(t, "a decommission", preview(main+"/decommission", "{}"), "web-01", "spare-data", "Debian 12")
		expect.Contains(t, "the first grant", preview(main+"/grant", `{"account": "platform-ops"}`),
			"closed to all others")

		s.Sim.With(func(c *sim.Cloud) {
			c.User(sim.Admin).Denied = []string{"cloudbroker/sep/getPool", "cloudbroker/sep/list"}
		})
		access := s.Get(archive + "?tab=access").Expect(http.StatusOK)
		expect.Equal(t, "panels that failed", access.Find(".block .notice.bad").Length(), 1)
		expect.Contains(t, "the other panel", access.Text(), "northwind-retail")
		expect.Equal(t, "a typed SEP", s.Get("/admin/disks/new").Find("input[name=sep]").Length(), 1)
	})
}
