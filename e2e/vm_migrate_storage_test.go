package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const toHDD = `{"sep": "dc1-storage", "pool": "hdd"}`

// whereIs words the place and the state of a VM.
func whereIs(s harness.Session, name string) string {
	return harness.Peek(s.World, func(c *sim.Cloud) string {
		vm := c.VM(name)
		place := vm.Stack.Name + " " + vm.TechStatus
		for _, disk := range vm.Disks {
			place += fmt.Sprintf(" %s/%s", disk.Pool.SEP.Name, disk.Pool.Name)
		}
		return place
	})
}

func maintenanceTab(s harness.Session, vm string) string {
	page := s.Get(s.Path("vms/"+vm) + "?tab=maintenance").Expect(http.StatusOK)
	expect.Lacks(s.World.T, "the tab", page.Body, harness.SecretMark)
	return page.Text()
}

func TestStorageMigrationRunsToItsEnd(t *testing.T) {
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		expect.Contains(t, "the tab", maintenanceTab(s, "web-01"), "has not been migrated", "dc1-storage")
		s.Run("/api/v1"+s.Path("vms/web-01/migrate-storage"),
			`{"sep": "dc1-archive", "pool": "COLD", "stack": "dc1-cpu-02"}`)
		expect.Eventually(t, "the migration ends",
			func() bool { return whereIs(s, "web-01") == "dc1-cpu-02 STARTED dc1-archive/cold" })
		expect.Contains(t, "the tab", maintenanceTab(s, "web-01"), "FINISHED", "dc1-archive", "Download report")
		expect.Lacks(t, "the overview", s.Get(s.Path("vms/web-01")).Text(), "Download report")
		expect.Contains(t, "the report", s.Get(s.Path("vms/web-01/migration-report")).Expect(http.StatusOK).Body,
			`"poolName":"cold"`)

		harness.ActionCase{Do: "vms/web-01/clean-up-migration", Refused: "confirm: "}.Run(t, s)
		s.Run("/api/v1"+s.Path("vms/web-01/clean-up-migration"), `{"confirm": "web-01"}`)
		expect.Equal(t, "cleaned up", s.VM("web-01").StorageMigration.CleanedUp, true)
	})
}

func TestStorageMigrationIsAbortedWhileItRuns(t *testing.T) {
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		s.Run("/api/v1"+s.Path("vms/web-01/migrate-storage"), toHDD)
		s.Sim.With(func(c *sim.Cloud) { c.VM("web-01").StorageMigration.Percent = 35 })
		expect.Contains(t, "the tab", maintenanceTab(s, "web-01"), "Migrating", "RUNNING", "35%")
		harness.ActionCase{Do: "vms/web-01/clean-up-migration", Input: `{"confirm": "web-01"}`,
			Refused: "middle of a change"}.Run(t, s)

		s.Sim.Inject(sim.Fault{Path: "compute/migrateStorageInfo", Status: http.StatusOK, Body: `[{"job": "s3cr3t"}]`})
		expect.Contains(t, "the tab, with a report of another shape", maintenanceTab(s, "web-01"), "does not know")
		s.Run("/api/v1"+s.Path("vms/web-01/abort-migration"), "{}")
		expect.Equal(t, "the VM", whereIs(s, "web-01"), "dc1-cpu-01 STARTED dc1-storage/ssd")
	}, harness.WithPace(time.Hour))
}

func TestStorageMigrationRefusals(t *testing.T) {
	const migrate = "vms/web-01/migrate-storage"
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		for _, c := range []harness.ActionCase{
			{Do: migrate, Input: `{"sep": "dc2-storage", "pool": "data01"}`, Refused: "sep: dc2-storage"},
			{Do: "vms/tracker-01/migrate-storage", Input: `{"sep": "dc1-archive", "pool": "cold"}`,
				Refused: "sep: dc1-archive"},
			{Do: migrate, Input: `{"sep": "dc1-storage", "pool": "cold"}`, Refused: "pool: Choose one of"},
			{Do: migrate, Input: `{"sep": "dc1-storage", "pool": "ssd"}`,
				Refused: "pool: All its disks are in this pool"},
			{Do: migrate, Input: `{"sep": "dc1-archive", "pool": "cold", "stack": "dc1-cpu-03"}`,
				Refused: "stack: dc1-cpu-03 is not connected to dc1-archive"},
			{Do: "vms/web-01/abort-migration", Refused: "has not been migrated"},
			{Do: "vms/web-01/clean-up-migration", Refused: "has not been migrated"},
			{Do: migrate, Input: `{"sep": "dc1-storage", "pool": "hdd", "stack": "dc1-cpu-02"}`,
				Arrange: func(c *sim.Cloud) { c.VM("web-01").Pinned = true }, Refused: "stack: It is pinned"},
			{Do: migrate, Input: toHDD, Arrange: func(c *sim.Cloud) { c.VM("web-01").Disks[0].Used = 7000 },
				Refused: "short of room"},
			{Do: migrate, Input: toHDD, Arrange: func(c *sim.Cloud) { c.VM("web-01").Disks[0].Shareable = true },
				Refused: "shared disk"},
		} {
			c.Run(t, s)
		}
	})
}
