package e2e

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const rescueCD = "SystemRescue 11"

func TestVMDisks(t *testing.T) {
	spareOnBatch := []harness.ActionCase{{Do: "vms/batch-01/attach-disk", Input: `{"disk": "spare-data"}`}}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "adding needs no stop", Do: "vms/web-01/add-disk",
			Input: `{"name": "uploads", "size": "50gb", "pool": "hdd"}`, Writes: []string{"compute/diskAdd"},
			Then: allOf(diskIs("uploads", "ASSIGNED", "web-01 STARTED"), diskSizeIs("uploads", 50),
				func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "pool", c.Disk("uploads").Pool.Name, "hdd") })},
		{Name: "4.6 gives it a policy", Do: "vms/ledger-app/add-disk", Version: sim.V46,
			Input: `{"name": "uploads", "size": 50}`,
			Then: allOf(diskIs("uploads", "ASSIGNED", "ledger-app STARTED"), func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "policy", c.Disk("uploads").Policy.Name, "standard")
			})},
		{Name: "a boot disk for a VM with none", Do: "vms/bare/add-disk",
			First: []harness.ActionCase{
				{Do: "vms/new/create", Input: `{"name": "bare", "group": "production", "diskless": true}`},
			},
			Input: `{"name": "system", "type": "B", "image": "Debian 12", "size": 20}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "type and image", c.Disk("system").Type+c.VM("bare").Image.Name, "BDebian 12")
			}},
		{Name: "over quota", Do: "vms/stage-app/add-disk", Input: `{"name": "uploads", "size": 121}`,
			Refused: "size: Over the quota of resource group staging"},
		{Name: "twelve at most", Do: "vms/db-01/add-disk", Input: `{"name": "uploads", "size": 1}`,
			Refused: "12 data disks",
			Arrange: func(c *sim.Cloud) {
				c.VM("db-01").Disks = append(c.VM("db-01").Disks,
					slices.Repeat([]*sim.Disk{c.Disk("db-01-data")}, 11)...)
			}},

		{Name: "the account has counted it already", Do: "vms/web-01/attach-disk", Input: `{"disk": "spare-data"}`,
			Writes:  []string{"compute/diskAttach"},
			Arrange: func(c *sim.Cloud) { c.Account("northwind-retail").Quota.Disk = 1 },
			Then:    diskIs("spare-data", "ASSIGNED", "web-01 STARTED")},
		{Name: "the group has not", Do: "vms/stage-app/attach-disk", Input: `{"disk": "spare-data"}`,
			Arrange: func(c *sim.Cloud) { c.Disk("spare-data").Size = 121 },
			Refused: "disk: Over the quota of resource group staging"},
		{Name: "attached already", Do: "vms/ledger-app/attach-disk", InputFrom: withDisk("ledger-exchange", ""),
			Refused: "disk: ledger-exchange cannot be used"},

		{Do: "vms/db-01/grow-disk", InputFrom: withDisk("db-01-system", `, "size": "60 ГБ"`),
			Writes: []string{"compute/diskResize"}, Then: diskSizeIs("db-01-system", 60)},
		{Name: "the disk's own size is the floor", Do: "vms/db-01/grow-disk",
			InputFrom: withDisk("db-01-system", `, "size": 20`), Refused: "It has 40 GB now"},
		{Do: "vms/db-01/limit-disk", InputFrom: withDisk("db-01-data", `, "write_speed": "150 мб/с"`),
			Then: limitsAre("db-01-data", sim.IOLimits{TotalIOPS: 2000, WriteBytes: 150 << 20})},

		{Do: "vms/db-01/detach-disk", InputFrom: withDisk("db-01-data", ""),
			Writes: []string{"compute/stop", "compute/diskDetach", "compute/start"},
			Then:   allOf(diskIs("db-01-data", "CREATED"), powerIs("db-01", "STARTED"))},
		{Name: "a boot disk of any name stays", Do: "vms/db-01/detach-disk", InputFrom: withDisk("db-01-system", ""),
			Refused: "disk: It is no longer there"},
		{Name: "a stopped VM stays stopped", Do: "vms/batch-01/delete-disk", First: spareOnBatch,
			InputFrom: withDisk("spare-data", ""),
			Writes:    []string{"compute/diskDel"},
			Then:      allOf(diskIs("spare-data", "DELETED"), powerIs("batch-01", "STOPPED"))},
		{Do: "vms/db-01/delete-disk", InputFrom: withDisk("db-01-data", `, "permanently": true, "confirm": "db-01"`),
			Then: allOf(diskIs("db-01-data", "DESTROYED"), powerIs("db-01", "STARTED"))},
		{Name: "others use it", Do: "vms/ledger-app/delete-disk", InputFrom: withDisk("ledger-exchange", ""),
			Refused: "disk: Other VMs use it"},
	})
}

func snapshotsAre(vm string, labels ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, s := range c.VM(vm).Snapshots {
			got = append(got, s.Label)
		}
		expect.Equal(t, "snapshots of "+vm, got, labels)
	}
}

func TestVMSnapshots(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vms/web-01/snapshot", Input: `{"label": " до обновления "}`, Writes: []string{"compute/snapshotCreate"},
			Then: snapshotsAre("web-01", "до обновления")},
		{Name: "a lost reply makes one snapshot", Do: "vms/web-01/snapshot", Input: `{"label": "weekly"}`,
			Version: sim.V388,
			Faults:  []sim.Fault{{Path: "compute/snapshotCreate", Times: 1, Status: 503, AfterEffect: true}},
			Then:    snapshotsAre("web-01", "weekly")},
		{Name: "a label is unique", Do: "vms/db-01/snapshot", Input: `{"label": "weekly"}`,
			Refused: "label: It has a snapshot with this label"},
		{Do: "vms/db-01/delete-snapshot", Input: `{"label": "before-upgrade", "confirm": "db-01"}`,
			Then: snapshotsAre("db-01", "weekly")},
		{Do: "vms/db-01/rollback", Input: `{"label": "before-upgrade", "confirm": "db-01"}`,
			Writes: []string{"compute/stop", "compute/snapshotRollback", "compute/start"},
			Then: allOf(powerIs("db-01", "STARTED"), func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "the data", c.Disk("db-01-data").RolledBackTo, "before-upgrade")
			})},
		{Name: "a rollback needs the name typed", Do: "vms/db-01/rollback", Input: `{"label": "weekly"}`,
			Refused: "cannot be undone"},
		{Name: "no such label", Do: "vms/db-01/rollback", Input: `{"label": "daily"}`,
			Refused: "label: It is no longer there, or cannot be chosen here. There are: weekly, before-upgrade"},
	})
}

func imageOfVMIs(vm, image string, bootGB int) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		boot := c.VM(vm).Disks[0]
		expect.Equal(t, "the boot disk", fmt.Sprintln(c.VM(vm).Status, boot.Type, boot.Image.Name, boot.Size),
			fmt.Sprintln("ENABLED B", image, bootGB))
	}
}

func TestVMCopies(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vms/db-01/clone", Input: `{"name": "db-02"}`,
			Writes: []string{"compute/stop", "compute/clone", "compute/start"},
			Then: allOf(powerIs("db-01", "STARTED"), func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "disks", len(c.VM("db-02").Disks), 2)
			})},
		{Name: "from a snapshot, with no stop", Do: "vms/web-03/clone",
			First: []harness.ActionCase{{Do: "vms/web-03/attach-disk", Input: `{"disk": "spare-data"}`}},
			Input: `{"name": "web-04", "label": "release-4.12"}`, Writes: []string{"compute/clone"},
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "disks", len(c.VM("web-04").Disks), 1) }},
		{Name: "a taken name", Do: "vms/web-01/clone", Input: `{"name": "old-web"}`,
			Refused: "name: One in the recycle bin"},
		{Name: "over quota", Do: "vms/stage-data/clone", Input: `{"name": "stage-copy"}`,
			Refused: "Over the quota of resource group staging"},

		{Do: "vms/web-01/make-template", Input: `{"name": "storefront"}`,
			Writes: []string{"compute/stop", "compute/createTemplate", "compute/start"},
			Then: allOf(powerIs("web-01", "STARTED"), func(t testing.TB, c *sim.Cloud) {
				image := c.Image("storefront")
				expect.Equal(t, "the image", fmt.Sprintln(image.Status, image.Account.Name, image.Size),
					"CREATED northwind-retail 20\n")
			})},

		{Name: "redeploy keeps data disks and power", Do: "vms/db-01/redeploy",
			Input: `{"image": "debian 12", "confirm": "db-01"}`, Writes: []string{"compute/stop", "compute/redeploy"},
			Then: allOf(imageOfVMIs("db-01", "Debian 12", 40), diskIs("db-01-data", "ASSIGNED", "db-01 STARTED"))},
		{Name: "redeploy fits the image and stays off", Do: "vms/batch-01/redeploy", Version: sim.V388,
			First: []harness.ActionCase{{Do: "vms/batch-01/attach-disk", Input: `{"disk": "spare-data"}`}},
			Input: `{"image": "Windows Server 2022", "data_disks": "detach", "confirm": "batch-01"}`,
			Then: allOf(imageOfVMIs("batch-01", "Windows Server 2022", 40), powerIs("batch-01", "STOPPED"),
				diskIs("spare-data", "CREATED"))},
		{Name: "redeploy through a virtual image", Do: "vms/web-01/redeploy",
			Input: `{"image": "northwind-current", "confirm": "web-01"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "image", c.VM("web-01").Image.Name, "northwind-base")
			}},
		{Name: "a refused redeploy restarts it", Do: "vms/web-01/redeploy",
			Input:  `{"image": "Debian 12", "confirm": "web-01"}`,
			Faults: []sim.Fault{harness.Refusal("compute/redeploy")},
			Fails:  "not today", Then: allOf(imageOfVMIs("web-01", "Ubuntu 24.04", 20), powerIs("web-01", "STARTED"))},
		{Name: "too small for the image", Do: "vms/web-01/redeploy",
			Input: `{"image": "Windows Server 2022", "boot_disk": 30}`, Refused: "boot_disk: Use at least 40 GB"},
		{Name: "a shared disk is not destroyed", Do: "vms/ledger-app/redeploy",
			Input: `{"image": "Debian 12", "data_disks": "destroy"}`, Refused: "data_disks: ledger-exchange is shared"},
	})
}

func TestVMBootMedia(t *testing.T) {
	cdIs := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "the right CD is in", c.VM("web-01").CD == c.Image(want), true)
		}
	}
	loaded := func(c *sim.Cloud) { c.VM("web-01").CD = c.Image("Debian 12") }
	rescue := `{"image": "` + rescueCD + `"}`
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vms/web-01/insert-cd", Input: rescue, Writes: []string{"compute/cdInsert"}, Then: cdIs(rescueCD)},
		{Name: "eject, then insert", Do: "vms/web-01/insert-cd", Arrange: loaded, Input: rescue,
			Writes: []string{"compute/cdEject", "compute/cdInsert"}, Then: cdIs(rescueCD)},
		{Name: "3.8.8 does not tell what is in", Do: "vms/web-01/insert-cd", Version: sim.V388, Arrange: loaded,
			Input: `{"image": "` + rescueCD + `", "eject": true}`, Then: cdIs(rescueCD)},
		{Name: "not a CD", Do: "vms/web-01/insert-cd", InputFrom: func(c *sim.Cloud) string {
			return fmt.Sprintf(`{"image": %d}`, c.Image("Debian 12").ID)
		},
			Refused: "image: Debian 12 cannot be used"},
		{Do: "vms/web-01/eject-cd", Arrange: loaded, Then: cdIs("")},
		{Name: "nothing to eject", Do: "vms/web-01/eject-cd", Refused: "The drive is empty"},
		{Do: "vms/web-01/start-from-cd", Input: rescue, Writes: []string{"compute/stop", "compute/start"},
			Then: allOf(cdIs(rescueCD), powerIs("web-01", "STARTED"))},
		{Do: "vms/web-01/boot-order", Input: `{"first": "NETWORK", "second": "", "third": "hd"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "order", c.VM("web-01").BootOrder, []string{"network", "hd"})
			}},
		{Name: "a device twice", Do: "vms/web-01/boot-order", Input: `{"first": "cdrom"}`,
			Refused: "second: This is earlier"},
	})
}

func TestVMStoragePages(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		vm := s.Path("vms/db-01")
		stored := harness.Peek(s.World, func(c *sim.Cloud) (gb float64) {
			for _, disk := range c.VM("db-01").Disks {
				gb += disk.Snapshots[0].Stored + disk.Snapshots[1].Stored
			}
			return gb
		})
		snapshots := s.Get(vm + "?tab=snapshots")
		expect.Contains(t, "the snapshots", snapshots.Text(), "weekly", "db-01-data",
			fmt.Sprintf("Together they take %v GB.", math.Round(stored*100)/100))
		expect.Equal(t, "rollback links",
			snapshots.Find(`a[href*="/rollback?`+url.Values{"label": {"weekly"}}.Encode()+`"]`).Length(), 1)

		s.Sim.Inject(harness.Refusal("compute/snapshotUsage"))
		expect.Contains(t, "the snapshots without their usage", s.Get(vm+"?tab=snapshots").Text(), "weekly",
			"could not be read")
		expect.Contains(t, "the boot tab", s.Get(vm+"?tab=boot").Text(), "db-01-system", "The drive is empty",
			"Disk → CD drive")
		expect.Equal(t, "disks that can be detached", s.Get(vm).Find(`a[href*="/detach-disk?"]`).Length(), 1)
	})
}
