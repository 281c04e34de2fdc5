package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"decort-console/internal/sim"
)

const toHDD = `{"sep": "dc1-storage", "pool": "hdd"}`

// whereIs words the place and the state of a VM.
func (s session) whereIs(name string) string {
	return peek(s.world, func(c *sim.Cloud) string {
		vm := c.VM(name)
		place := vm.Stack.Name + " " + vm.TechStatus
		for _, disk := range vm.Disks {
			place += fmt.Sprintf(" %s/%s", disk.Pool.SEP.Name, disk.Pool.Name)
		}
		return place
	})
}

func (s session) maintenanceTab(vm string) string {
	page := s.get(s.path("vms/"+vm) + "?tab=maintenance").expect(http.StatusOK)
	lacks(s.world.t, "the tab", page.body, secretMark)
	return page.text()
}

func TestStorageMigrationRunsToItsEnd(t *testing.T) {
	inModes(t, "admin", func(t *testing.T, s session) {
		contains(t, "the tab", s.maintenanceTab("web-01"), "has not been migrated", "dc1-storage")
		s.run("/api/v1"+s.path("vms/web-01/migrate-storage"), `{"sep": "dc1-archive", "pool": "COLD", "stack": "dc1-cpu-02"}`)
		eventually(t, "the migration ends", func() bool { return s.whereIs("web-01") == "dc1-cpu-02 STARTED dc1-archive/cold" })
		contains(t, "the tab", s.maintenanceTab("web-01"), "FINISHED", "dc1-archive", "Download report")
		lacks(t, "the overview", s.get(s.path("vms/web-01")).text(), "Download report")
		contains(t, "the report", s.get(s.path("vms/web-01/migration-report")).expect(http.StatusOK).body, `"poolName":"cold"`)

		actionCase{do: "vms/web-01/clean-up-migration", refused: "confirm: "}.run(t, s)
		s.run("/api/v1"+s.path("vms/web-01/clean-up-migration"), `{"confirm": "web-01"}`)
		equal(t, "cleaned up", s.vm("web-01").StorageMigration.CleanedUp, true)
	})
}

func TestStorageMigrationIsAbortedWhileItRuns(t *testing.T) {
	inModes(t, "admin", func(t *testing.T, s session) {
		s.run("/api/v1"+s.path("vms/web-01/migrate-storage"), toHDD)
		s.sim.With(func(c *sim.Cloud) { c.VM("web-01").StorageMigration.Percent = 35 })
		contains(t, "the tab", s.maintenanceTab("web-01"), "Migrating", "RUNNING", "35%")
		actionCase{do: "vms/web-01/clean-up-migration", input: `{"confirm": "web-01"}`, refused: "middle of a change"}.run(t, s)

		s.sim.Inject(sim.Fault{Path: "compute/migrateStorageInfo", Status: http.StatusOK, Body: `[{"job": "s3cr3t"}]`})
		contains(t, "the tab, with a report of another shape", s.maintenanceTab("web-01"), "does not know")
		s.run("/api/v1"+s.path("vms/web-01/abort-migration"), "{}")
		equal(t, "the VM", s.whereIs("web-01"), "dc1-cpu-01 STARTED dc1-storage/ssd")
	}, pace(time.Hour))
}

func TestStorageMigrationRefusals(t *testing.T) {
	const migrate = "vms/web-01/migrate-storage"
	inModes(t, "admin", func(t *testing.T, s session) {
		for _, c := range []actionCase{
			{do: migrate, input: `{"sep": "dc2-storage", "pool": "data01"}`, refused: "sep: dc2-storage"},
			{do: "vms/tracker-01/migrate-storage", input: `{"sep": "dc1-archive", "pool": "cold"}`, refused: "sep: dc1-archive"},
			{do: migrate, input: `{"sep": "dc1-storage", "pool": "cold"}`, refused: "pool: Choose one of"},
			{do: migrate, input: `{"sep": "dc1-storage", "pool": "ssd"}`, refused: "pool: All its disks are in this pool"},
			{do: migrate, input: `{"sep": "dc1-archive", "pool": "cold", "stack": "dc1-cpu-03"}`, refused: "stack: dc1-cpu-03 is not connected to dc1-archive"},
			{do: "vms/web-01/abort-migration", refused: "has not been migrated"},
			{do: "vms/web-01/clean-up-migration", refused: "has not been migrated"},
			{do: migrate, input: `{"sep": "dc1-storage", "pool": "hdd", "stack": "dc1-cpu-02"}`, arrange: func(c *sim.Cloud) { c.VM("web-01").Pinned = true }, refused: "stack: It is pinned"},
			{do: migrate, input: toHDD, arrange: func(c *sim.Cloud) { c.VM("web-01").Disks[0].Used = 7000 }, refused: "short of room"},
			{do: migrate, input: toHDD, arrange: func(c *sim.Cloud) { c.VM("web-01").Disks[0].Shareable = true }, refused: "shared disk"},
		} {
			c.run(t, s)
		}
	})
}
