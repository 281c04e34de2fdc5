package e2e

import (
	"fmt"
	"net/http"
	"testing"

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
		equal(t, "status of "+name, c.Disk(name).Status, status)
		equal(t, "VMs of "+name, held, holders)
	}
}

func diskSizeIs(name string, gb int) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "size of "+name, c.Disk(name).Size, gb) }
}

func limitsAre(name string, want sim.IOLimits) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "limits of "+name, c.Disk(name).Limits, want) }
}

func TestDiskCreate(t *testing.T) {
	runActions(t, []actionCase{
		{name: "create, limit, share", do: "disks/new/create",
			inputFrom: withDiskIn("Бухгалтерия", `"name": " отчёты ", "size": "1,5 ТБ", "description": "Reports", "shared": true,
				"total_iops": "", "read_iops": "5 000", "total_speed": "1 GB/s"`),
			writes: []string{"disks/create", "disks/limitIO", "disks/share"},
			then: allOf(limitsAre("отчёты", sim.IOLimits{ReadIOPS: 5000, TotalBytes: 1 << 30}), func(t testing.TB, c *sim.Cloud) {
				d := c.Disk("отчёты")
				equal(t, "the disk", fmt.Sprintln(d.Size, d.Type, d.Shareable, d.Description, d.Pool.SEP.Grid.Name), "1536 D true Reports North\n")
			})},
		{name: "in a pool, on 3.8.8", do: "disks/new/create", version: sim.V388, writes: []string{"disks/create"},
			inputFrom: func(c *sim.Cloud) string {
				return withDiskIn("production", fmt.Sprintf(`"name": "scratch", "size": 5, "type": "t", "pool": "hdd", "sep": %d`, c.SEPs.All()[0].ID))(c)
			},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "pool and type", c.Disk("scratch").Pool.Name+c.Disk("scratch").Type, "hddT")
			}},
		{name: "4.6 needs a policy", do: "disks/new/create", version: sim.V46, inputFrom: withDiskIn("production", `"name": "logs-2", "size": 5`),
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "policy", c.Disk("logs-2").Policy.Name, "standard") }},
		{name: "over quota", do: "disks/new/create", inputFrom: withDiskIn("production", `"name": "huge", "size": "12 TB"`), refused: "size: Over the quota of account"},
		{name: "a pool needs its endpoint", do: "disks/new/create", inputFrom: withDiskIn("production", `"name": "d1", "size": 5, "pool": "hdd"`), refused: "sep: This is required"},
		{name: "only data is shared", do: "disks/new/create", inputFrom: withDiskIn("production", `"name": "d1", "size": 5, "type": "B", "shared": true`),
			refused: "shared: Only a data disk"},
	})
}

func TestDiskChange(t *testing.T) {
	onWindows := []actionCase{{do: "disks/spare-data/attach", input: `{"vm": "ad-01"}`}}
	runActions(t, []actionCase{
		{do: "disks/spare-data/rename", input: `{"name": "reserve"}`, then: diskSizeIs("reserve", 100)},
		{do: "disks/db-01-data/grow", input: `{"size": "1tb"}`, writes: []string{"disks/resize2"}, then: diskSizeIs("db-01-data", 1024)},
		{name: "202 is success", do: "disks/spare-data/grow", first: onWindows, input: `{"size": 150}`, writes: []string{"disks/resize2"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "size now and next", []int{c.Disk("spare-data").Size, c.Disk("spare-data").PendingSize}, []int{100, 150})
			}},
		{name: "202 takes effect at the next start", do: "vms/ad-01/start", then: diskSizeIs("spare-data", 150),
			first: []actionCase{onWindows[0], {do: "disks/spare-data/grow", input: `{"size": 150}`}, {do: "vms/ad-01/stop"}}},
		{name: "no shrinking", do: "disks/spare-data/grow", input: `{"size": 99}`, refused: "size: A disk can only grow"},
		{name: "the group's quota counts", do: "disks/db-01-data/grow", input: `{"size": 8000}`, refused: "size: Over the quota of resource group production"},

		{name: "the other limits are sent again", do: "disks/ledger-exchange/limit", input: `{"write_iops": 0, "burst_read_iops": 6000}`,
			arrange: func(c *sim.Cloud) { c.Disk("ledger-exchange").Limits.TotalBytes = 1_000_000 },
			then:    limitsAre("ledger-exchange", sim.IOLimits{ReadIOPS: 3000, ReadIOPSMax: 6000, TotalBytes: 1_000_000})},
		{name: "a total excludes its parts", do: "disks/spare-data/limit", input: `{"read_iops": 500}`, refused: "read_iops: Limit either the total"},
		{name: "a burst below its limit", do: "disks/spare-data/limit", input: `{"burst_total_iops": 500}`, refused: "burst_total_iops: A burst cannot"},

		{name: "a shared disk takes a second VM", do: "disks/db-01-data/attach", first: []actionCase{{do: "disks/db-01-data/share"}}, input: `{"vm": "web-01"}`,
			writes: []string{"compute/diskAttach"}, then: diskIs("db-01-data", "ASSIGNED", "db-01 STARTED", "web-01 STARTED")},
		{do: "disks/db-01-system/share", refused: "Only a data disk"},
		{do: "disks/db-01-data/attach", input: `{"vm": "web-01"}`, refused: "attached already"},
		{name: "another location", do: "disks/spare-data/attach", inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"vm": %d}`, c.VM("ledger-app").ID) },
			refused: "vm: ledger-app cannot be used here"},
		{do: "disks/ledger-exchange/unshare", refused: "Several VMs use it"},
		{name: "detach, then stop sharing", do: "disks/ledger-exchange/unshare",
			first: []actionCase{{do: "disks/ledger-exchange/detach", inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"vm": %d}`, c.VM("ledger-app").ID) }}},
			then: allOf(diskIs("ledger-exchange", "ASSIGNED", "ledger-sql STARTED"), powerIs("ledger-app", "STARTED"),
				func(t testing.TB, c *sim.Cloud) { equal(t, "shared", c.Disk("ledger-exchange").Shareable, false) })},

		{name: "one disk rolls back", do: "disks/db-01-data/rollback", input: `{"label": "weekly", "confirm": "db-01-data"}`, writes: []string{"compute/stop", "disks/snapshotRollback", "compute/start"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "rolled back", []string{c.Disk("db-01-data").RolledBackTo, c.Disk("db-01-system").RolledBackTo}, []string{"weekly", ""})
			}},
		{do: "disks/db-01-data/delete-snapshot", input: `{"label": "weekly", "confirm": "db-01-data"}`, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "snapshots", []int{len(c.Disk("db-01-data").Snapshots), len(c.Disk("db-01-system").Snapshots)}, []int{1, 2})
		}},
	})
}

func TestDiskDelete(t *testing.T) {
	runActions(t, []actionCase{
		{do: "disks/spare-data/delete", writes: []string{"disks/delete"}, then: diskIs("spare-data", "DELETED")},
		{name: "an attached disk is detached to be destroyed", do: "disks/ledger-exchange/delete", input: `{"permanently": true, "confirm": "ledger-exchange"}`,
			arrange: func(c *sim.Cloud) { c.VM("ledger-sql").TechStatus = "STOPPED" },
			writes:  []string{"compute/stop", "compute/diskDetach", "compute/diskDetach", "disks/delete", "compute/start"},
			then:    allOf(diskIs("ledger-exchange", "DESTROYED"), powerIs("ledger-app", "STARTED"), powerIs("ledger-sql", "STOPPED"))},
		{name: "a refused detach restarts the VM", do: "disks/db-01-data/delete", faults: []sim.Fault{refusal("compute/diskDetach")},
			fails: "not today", then: diskIs("db-01-data", "ASSIGNED", "db-01 STARTED")},
		{name: "a paused VM", do: "disks/db-01-data/delete", arrange: func(c *sim.Cloud) { c.VM("db-01").TechStatus = "PAUSED" }, refused: "db-01: It is paused"},
		{do: "disks/db-01-system/delete", refused: "boot disk"},
		{name: "restore sends a reason unasked", do: "disks/old-exports/restore", then: diskIs("old-exports", "CREATED")},
		{name: "from the recycle bin", do: "disks/old-exports/delete", input: `{"confirm": "old-exports"}`, then: diskIs("old-exports", "DESTROYED")},
		{name: "deleted with its VM", do: "disks/db-01-data/restore", first: []actionCase{{do: "vms/db-01/delete", input: `{"delete_disks": true}`}}, refused: "deleted with its VM"},
	})
}

func TestDiskPages(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		list := "/api/v1/" + s.mode + "/disks"
		equal(t, "unattached, by name", s.names(list+"?state=Unattached&q=SPARE"), []string{"spare-data"})
		equal(t, "attached is not unattached", s.names(list+"?state=unattached&q=db-01"), nil)
		equal(t, "deleted", s.names(list+"?state=deleted&q=exports"), []string{"old-exports"})
		lacks(t, "the list's JSON", s.get(list+"?state=unattached").body+s.get(list).body, secretMark)
		contains(t, "the list", s.get("/"+s.mode+"/disks?q=-data").text(), "Unattached", "Attached", "db-01")

		contains(t, "a shared disk", s.get(s.path("disks/ledger-exchange")).text(), "ledger-app", "ledger-sql", "Shared data", "3000", "200 MB/s")
		page := s.get(s.path("disks/db-01-data")).expect(http.StatusOK)
		contains(t, "a disk with snapshots", page.text(), "weekly", "before-upgrade", "500 GB")
		lacks(t, "the page", page.body, secretMark)
	})
}

func TestDiskReaderChangesNothing(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Reader), "user"}
	for path, input := range map[string]string{"disks/spare-data/delete": "{}", "vms/db-01/snapshot": `{"label": "mine"}`} {
		contains(t, path, fmt.Sprint(s.await(s.submit("/api/v1"+s.path(path), input).ID, "failed").Error), "no RCX access")
	}
	w.sim.With(func(c *sim.Cloud) {
		allOf(diskIs("spare-data", "CREATED"), snapshotsAre("db-01", "before-upgrade", "weekly"))(t, c)
	})
}
