package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// withDisk gives the input that names a disk by its ID, with any further fields.
func withDisk(name, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(`{"disk": %d%s}`, c.Disk(name).ID, more) }
}

// withDiskIn gives the input of a new disk of the tenant's in a location.
func withDiskIn(group, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"account": "northwind-retail", "location": %q, %s}`, c.Group(group).Grid.Name, more)
	}
}

// diskIs asserts a disk's status, and the VMs that hold it with their power states.
func diskIs(name, status string, holders ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		t.Helper()
		var held []string
		for _, vm := range c.Disk(name).VMs {
			held = append(held, vm.Name+" "+vm.TechStatus)
		}
		expect.Equal(t, "status of "+name, c.Disk(name).Status, status)
		expect.Equal(t, "VMs of "+name, held, holders)
	}
}

func diskSizeIs(name string, gb int) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "size of "+name, c.Disk(name).Size, gb) }
}

func limitsAre(name string, want sim.IOLimits) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "limits of "+name, c.Disk(name).Limits, want) }
}

func TestDiskCreate(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Name: "create, limit, share", Do: "disks/new/create",
			InputFrom: withDiskIn("Бухгалтерия",
				`"name": " отчёты ", "size": "1,5 ТБ", "description": "Reports", "shared": true,
				"total_iops": "", "read_iops": "5 000", "total_speed": "1 GB/s"`),
			Writes: []string{"disks/create", "disks/limitIO", "disks/share"},
			Then: allOf(limitsAre("отчёты", sim.IOLimits{ReadIOPS: 5000, TotalBytes: 1 << 30}),
				func(t testing.TB, c *sim.Cloud) {
					d := c.Disk("отчёты")
					expect.Equal(t, "the disk", fmt.Sprintln(d.Size, d.Type, d.Shareable, d.Description,
						d.Pool.SEP.Grid.Name), "1536 D true Reports North\n")
				})},
		{Name: "in a pool, on 3.8.8", Do: "disks/new/create", Version: sim.V388, Writes: []string{"disks/create"},
			InputFrom: func(c *sim.Cloud) string {
				return withDiskIn("production",
					fmt.Sprintf(`"name": "scratch", "size": 5, "type": "t", "pool": "hdd", "sep": %d`,
						c.SEPs.All()[0].ID))(c)
			},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "pool and type", c.Disk("scratch").Pool.Name+c.Disk("scratch").Type, "hddT")
			}},
		{Name: "4.6 needs a policy", Do: "disks/new/create", Version: sim.V46,
			InputFrom: withDiskIn("production", `"name": "logs-2", "size": 5`),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "policy", c.Disk("logs-2").Policy.Name, "standard")
			}},
		{Name: "over quota", Do: "disks/new/create", InputFrom: withDiskIn("production",
			`"name": "huge", "size": "12 TB"`), Refused: "size: Over the quota of account"},
		{Name: "a pool needs its endpoint", Do: "disks/new/create", InputFrom: withDiskIn("production",
			`"name": "d1", "size": 5, "pool": "hdd"`), Refused: "sep: This is required"},
		{Name: "only data is shared", Do: "disks/new/create",
			InputFrom: withDiskIn("production", `"name": "d1", "size": 5, "type": "B", "shared": true`),
			Refused:   "shared: Only a data disk"},
	})
}

func TestDiskChange(t *testing.T) {
	onWindows := []harness.ActionCase{{Do: "disks/spare-data/attach", Input: `{"vm": "ad-01"}`}}
	harness.RunActions(t, []harness.ActionCase{
		{Do: "disks/spare-data/rename", Input: `{"name": "reserve"}`, Then: diskSizeIs("reserve", 100)},
		{Do: "disks/db-01-data/grow", Input: `{"size": "1tb"}`, Writes: []string{"disks/resize2"},
			Then: diskSizeIs("db-01-data", 1024)},
		{Name: "202 is success", Do: "disks/spare-data/grow", First: onWindows, Input: `{"size": 150}`,
			Writes: []string{"disks/resize2"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "size now and next", []int{c.Disk("spare-data").Size, c.Disk("spare-data").PendingSize},
					[]int{100, 150})
			}},
		{Name: "202 takes effect at the next start", Do: "vms/ad-01/start", Then: diskSizeIs("spare-data", 150),
			First: []harness.ActionCase{onWindows[0], {Do: "disks/spare-data/grow", Input: `{"size": 150}`},
				{Do: "vms/ad-01/stop"}}},
		{Name: "no shrinking", Do: "disks/spare-data/grow", Input: `{"size": 99}`,
			Refused: "size: A disk can only grow"},
		{Name: "the group's quota counts", Do: "disks/db-01-data/grow", Input: `{"size": 8000}`,
			Refused: "size: Over the quota of resource group production"},

		{Name: "the other limits are sent again", Do: "disks/ledger-exchange/limit",
			Input:   `{"write_iops": 0, "burst_read_iops": 6000}`,
			Arrange: func(c *sim.Cloud) { c.Disk("ledger-exchange").Limits.TotalBytes = 1_000_000 },
			Then: limitsAre("ledger-exchange",
				sim.IOLimits{ReadIOPS: 3000, ReadIOPSMax: 6000, TotalBytes: 1_000_000})},
		{Name: "a total excludes its parts", Do: "disks/spare-data/limit", Input: `{"read_iops": 500}`,
			Refused: "read_iops: Limit either the total"},
		{Name: "a burst below its limit", Do: "disks/spare-data/limit", Input: `{"burst_total_iops": 500}`,
			Refused: "burst_total_iops: A burst cannot"},

		{Name: "a shared disk takes a second VM", Do: "disks/db-01-data/attach",
			First: []harness.ActionCase{{Do: "disks/db-01-data/share"}}, Input: `{"vm": "web-01"}`,
			Writes: []string{"compute/diskAttach"},
			Then:   diskIs("db-01-data", "ASSIGNED", "db-01 STARTED", "web-01 STARTED")},
		{Do: "disks/db-01-system/share", Refused: "Only a data disk"},
		{Do: "disks/db-01-data/attach", Input: `{"vm": "web-01"}`, Refused: "attached already"},
		{Name: "another location", Do: "disks/spare-data/attach", InputFrom: func(c *sim.Cloud) string {
			return fmt.Sprintf(`{"vm": %d}`, c.VM("ledger-app").ID)
		},
			Refused: "vm: ledger-app cannot be used here"},
		{Do: "disks/ledger-exchange/unshare", Refused: "Several VMs use it"},
		{Name: "detach, then stop sharing", Do: "disks/ledger-exchange/unshare",
			First: []harness.ActionCase{{Do: "disks/ledger-exchange/detach", InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"vm": %d}`, c.VM("ledger-app").ID)
			}}},
			Then: allOf(diskIs("ledger-exchange", "ASSIGNED", "ledger-sql STARTED"), powerIs("ledger-app", "STARTED"),
				func(t testing.TB, c *sim.Cloud) {
					expect.Equal(t, "shared", c.Disk("ledger-exchange").Shareable, false)
				})},

		{Name: "one disk rolls back", Do: "disks/db-01-data/rollback",
			Input:  `{"label": "weekly", "confirm": "db-01-data"}`,
			Writes: []string{"compute/stop", "disks/snapshotRollback", "compute/start"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "rolled back", []string{c.Disk("db-01-data").RolledBackTo,
					c.Disk("db-01-system").RolledBackTo}, []string{"weekly", ""})
			}},
		{Do: "disks/db-01-data/delete-snapshot", Input: `{"label": "weekly", "confirm": "db-01-data"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "snapshots",
					[]int{len(c.Disk("db-01-data").Snapshots), len(c.Disk("db-01-system").Snapshots)}, []int{1, 2})
			}},
	})
}

func TestDiskDelete(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Do: "disks/spare-data/delete", Writes: []string{"disks/delete"}, Then: diskIs("spare-data", "DELETED")},
		{Name: "an attached disk is detached to be destroyed", Do: "disks/ledger-exchange/delete",
			Input:   `{"permanently": true, "confirm": "ledger-exchange"}`,
			Arrange: func(c *sim.Cloud) { c.VM("ledger-sql").TechStatus = "STOPPED" },
			Writes: []string{"compute/stop", "compute/diskDetach", "compute/diskDetach", "disks/delete",
				"compute/start"},
			Then: allOf(diskIs("ledger-exchange", "DESTROYED"), powerIs("ledger-app", "STARTED"),
				powerIs("ledger-sql", "STOPPED"))},
		{Name: "a refused detach restarts the VM", Do: "disks/db-01-data/delete",
			Faults: []sim.Fault{harness.Refusal("compute/diskDetach")},
			Fails:  "not today", Then: diskIs("db-01-data", "ASSIGNED", "db-01 STARTED")},
		{Name: "a paused VM", Do: "disks/db-01-data/delete", Arrange: func(c *sim.Cloud) {
			c.VM("db-01").TechStatus = "PAUSED"
		}, Refused: "db-01: It is paused"},
		{Do: "disks/db-01-system/delete", Refused: "boot disk"},
		{Name: "restore sends a reason unasked", Do: "disks/old-exports/restore",
			Then: diskIs("old-exports", "CREATED")},
		{Name: "from the recycle bin", Do: "disks/old-exports/delete", Input: `{"confirm": "old-exports"}`,
			Then: diskIs("old-exports", "DESTROYED")},
		{Name: "deleted with its VM", Do: "disks/db-01-data/restore",
			First:   []harness.ActionCase{{Do: "vms/db-01/delete", Input: `{"delete_disks": true}`}},
			Refused: "deleted with its VM"},
	})
}

func TestDiskPages(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		list := "/api/v1/" + s.Mode + "/disks"
		expect.Equal(t, "unattached, by name", s.Names(list+"?state=Unattached&q=SPARE"), []string{"spare-data"})
		expect.Equal(t, "attached is not unattached", s.Names(list+"?state=unattached&q=db-01"), nil)
		expect.Equal(t, "deleted", s.Names(list+"?state=deleted&q=exports"), []string{"old-exports"})
		expect.Lacks(t, "the list's JSON", s.Get(list+"?state=unattached").Body+s.Get(list).Body, harness.SecretMark)
		expect.Contains(t, "the list", s.Get("/"+s.Mode+"/disks?q=-data").Text(), "Unattached", "Attached", "db-01")

		expect.Contains(t, "a shared disk", s.Get(s.Path("disks/ledger-exchange")).Text(), "ledger-app", "ledger-sql",
			"Shared data", "3000", "200 MB/s")
		page := s.Get(s.Path("disks/db-01-data")).Expect(http.StatusOK)
		expect.Contains(t, "a disk with snapshots", page.Text(), "weekly", "before-upgrade", "500 GB")
		expect.Lacks(t, "the page", page.Body, harness.SecretMark)
	})
}

func TestDiskReaderChangesNothing(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Reader), "user")
	for path, input := range map[string]string{"disks/spare-data/delete": "{}",
		"vms/db-01/snapshot": `{"label": "mine"}`} {
		s.Forbidden("/api/v1"+s.Path(path), input)
	}
	w.Sim.With(func(c *sim.Cloud) {
		allOf(diskIs("spare-data", "CREATED"), snapshotsAre("db-01", "before-upgrade", "weekly"))(t, c)
	})
}
