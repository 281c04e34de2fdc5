package e2e

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"testing"

	"decort-console/internal/sim"
)

const rescueCD = "SystemRescue 11"

func TestVMDisks(t *testing.T) {
	spareOnBatch := []actionCase{{do: "vms/batch-01/attach-disk", input: `{"disk": "spare-data"}`}}
	runActions(t, []actionCase{
		{name: "adding needs no stop", do: "vms/web-01/add-disk", input: `{"name": "uploads", "size": "50gb", "pool": "hdd"}`, writes: []string{"compute/diskAdd"},
			then: allOf(diskIs("uploads", "ASSIGNED", "web-01 STARTED"), diskSizeIs("uploads", 50),
				func(t testing.TB, c *sim.Cloud) { equal(t, "pool", c.Disk("uploads").Pool.Name, "hdd") })},
		{name: "4.6 gives it a policy", do: "vms/ledger-app/add-disk", version: sim.V46, input: `{"name": "uploads", "size": 50}`,
			then: allOf(diskIs("uploads", "ASSIGNED", "ledger-app STARTED"), func(t testing.TB, c *sim.Cloud) { equal(t, "policy", c.Disk("uploads").Policy.Name, "standard") })},
		{name: "4.6 leaves no stray disk", do: "vms/web-01/add-disk", version: sim.V46, input: `{"name": "uploads", "size": 50}`,
			faults: []sim.Fault{refusal("compute/diskAttach")}, fails: "not today", then: diskIs("uploads", "DESTROYED")},
		{name: "a boot disk for a VM with none", do: "vms/bare/add-disk", first: []actionCase{{do: "vms/new/create", input: `{"name": "bare", "group": "production", "diskless": true}`}},
			input: `{"name": "system", "type": "B", "image": "Debian 12", "size": 20}`,
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "type and image", c.Disk("system").Type+c.VM("bare").Image.Name, "BDebian 12")
			}},
		{name: "over quota", do: "vms/stage-app/add-disk", input: `{"name": "uploads", "size": 121}`, refused: "size: Over the quota of resource group staging"},
		{name: "twelve at most", do: "vms/db-01/add-disk", input: `{"name": "uploads", "size": 1}`, refused: "12 data disks",
			arrange: func(c *sim.Cloud) {
				c.VM("db-01").Disks = append(c.VM("db-01").Disks, slices.Repeat([]*sim.Disk{c.Disk("db-01-data")}, 11)...)
			}},

		{name: "the account has counted it already", do: "vms/web-01/attach-disk", input: `{"disk": "spare-data"}`, writes: []string{"compute/diskAttach"},
			arrange: func(c *sim.Cloud) { c.Account("northwind-retail").Quota.Disk = 1 }, then: diskIs("spare-data", "ASSIGNED", "web-01 STARTED")},
		{name: "the group has not", do: "vms/stage-app/attach-disk", input: `{"disk": "spare-data"}`,
			arrange: func(c *sim.Cloud) { c.Disk("spare-data").Size = 121 }, refused: "disk: Over the quota of resource group staging"},
		{name: "attached already", do: "vms/ledger-app/attach-disk", inputFrom: withDisk("ledger-exchange", ""), refused: "disk: ledger-exchange cannot be used"},

		{do: "vms/db-01/grow-disk", inputFrom: withDisk("db-01-system", `, "size": "60 ГБ"`), writes: []string{"compute/diskResize"}, then: diskSizeIs("db-01-system", 60)},
		{name: "the disk's own size is the floor", do: "vms/db-01/grow-disk", inputFrom: withDisk("db-01-system", `, "size": 20`), refused: "It has 40 GB now"},
		{do: "vms/db-01/limit-disk", inputFrom: withDisk("db-01-data", `, "write_speed": "150 мб/с"`),
			then: limitsAre("db-01-data", sim.IOLimits{TotalIOPS: 2000, WriteBytes: 150 << 20})},

		{do: "vms/db-01/detach-disk", inputFrom: withDisk("db-01-data", ""), writes: []string{"compute/stop", "compute/diskDetach", "compute/start"},
			then: allOf(diskIs("db-01-data", "CREATED"), powerIs("db-01", "STARTED"))},
		{name: "a boot disk of any name stays", do: "vms/db-01/detach-disk", inputFrom: withDisk("db-01-system", ""), refused: "disk: Choose one of"},
		{name: "a stopped VM stays stopped", do: "vms/batch-01/delete-disk", first: spareOnBatch, inputFrom: withDisk("spare-data", ""),
			writes: []string{"compute/diskDel"}, then: allOf(diskIs("spare-data", "DELETED"), powerIs("batch-01", "STOPPED"))},
		{do: "vms/db-01/delete-disk", inputFrom: withDisk("db-01-data", `, "permanently": true, "confirm": "db-01"`),
			then: allOf(diskIs("db-01-data", "DESTROYED"), powerIs("db-01", "STARTED"))},
		{name: "others use it", do: "vms/ledger-app/delete-disk", inputFrom: withDisk("ledger-exchange", ""), refused: "disk: Other VMs use it"},
	})
}

func snapshotsAre(vm string, labels ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, s := range c.VM(vm).Snapshots {
			got = append(got, s.Label)
		}
		equal(t, "snapshots of "+vm, got, labels)
	}
}

func TestVMSnapshots(t *testing.T) {
	runActions(t, []actionCase{
		{do: "vms/web-01/snapshot", input: `{"label": " до обновления "}`, writes: []string{"compute/snapshotCreate"}, then: snapshotsAre("web-01", "до обновления")},
		{name: "a lost reply makes one snapshot", do: "vms/web-01/snapshot", input: `{"label": "weekly"}`, version: sim.V388,
			faults: []sim.Fault{{Path: "compute/snapshotCreate", Times: 1, Status: 503, AfterEffect: true}}, then: snapshotsAre("web-01", "weekly")},
		{name: "a label is unique", do: "vms/db-01/snapshot", input: `{"label": "weekly"}`, refused: "label: It has a snapshot with this label"},
		{do: "vms/db-01/delete-snapshot", input: `{"label": "before-upgrade", "confirm": "db-01"}`, then: snapshotsAre("db-01", "weekly")},
		{do: "vms/db-01/rollback", input: `{"label": "before-upgrade", "confirm": "db-01"}`, writes: []string{"compute/stop", "compute/snapshotRollback", "compute/start"},
			then: allOf(powerIs("db-01", "STARTED"), func(t testing.TB, c *sim.Cloud) {
				equal(t, "the data", c.Disk("db-01-data").RolledBackTo, "before-upgrade")
			})},
		{name: "a rollback needs the name typed", do: "vms/db-01/rollback", input: `{"label": "weekly"}`, refused: "cannot be undone"},
		{name: "no such label", do: "vms/db-01/rollback", input: `{"label": "daily"}`, refused: "label: Choose one of: weekly, before-upgrade"},
	})
}

func imageOfVMIs(vm, image string, bootGB int) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		boot := c.VM(vm).Disks[0]
		equal(t, "the boot disk", fmt.Sprintln(c.VM(vm).Status, boot.Type, boot.Image.Name, boot.Size), fmt.Sprintln("ENABLED B", image, bootGB))
	}
}

func TestVMCopies(t *testing.T) {
	runActions(t, []actionCase{
		{do: "vms/db-01/clone", input: `{"name": "db-02"}`, writes: []string{"compute/stop", "compute/clone", "compute/start"},
			then: allOf(powerIs("db-01", "STARTED"), func(t testing.TB, c *sim.Cloud) { equal(t, "disks", len(c.VM("db-02").Disks), 2) })},
		{name: "from a snapshot, with no stop", do: "vms/web-03/clone", first: []actionCase{{do: "vms/web-03/attach-disk", input: `{"disk": "spare-data"}`}},
			input: `{"name": "web-04", "label": "release-4.12"}`, writes: []string{"compute/clone"},
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "disks", len(c.VM("web-04").Disks), 1) }},
		{name: "a taken name", do: "vms/web-01/clone", input: `{"name": "old-web"}`, refused: "name: One in the recycle bin"},
		{name: "over quota", do: "vms/stage-data/clone", input: `{"name": "stage-copy"}`, refused: "Over the quota of resource group staging"},

		{do: "vms/web-01/make-template", input: `{"name": "storefront"}`, writes: []string{"compute/stop", "compute/createTemplate", "compute/start"},
			then: allOf(powerIs("web-01", "STARTED"), func(t testing.TB, c *sim.Cloud) {
				image := c.Image("storefront")
				equal(t, "the image", fmt.Sprintln(image.Status, image.Account.Name, image.Size), "CREATED northwind-retail 20\n")
			})},

		{name: "redeploy keeps data disks and power", do: "vms/db-01/redeploy", input: `{"image": "debian 12", "confirm": "db-01"}`, writes: []string{"compute/stop", "compute/redeploy"},
			then: allOf(imageOfVMIs("db-01", "Debian 12", 40), diskIs("db-01-data", "ASSIGNED", "db-01 STARTED"))},
		{name: "redeploy fits the image and stays off", do: "vms/batch-01/redeploy", version: sim.V388, first: []actionCase{{do: "vms/batch-01/attach-disk", input: `{"disk": "spare-data"}`}},
			input: `{"image": "Windows Server 2022", "data_disks": "detach", "confirm": "batch-01"}`,
			then:  allOf(imageOfVMIs("batch-01", "Windows Server 2022", 40), powerIs("batch-01", "STOPPED"), diskIs("spare-data", "CREATED"))},
		{name: "redeploy through a virtual image", do: "vms/web-01/redeploy", input: `{"image": "northwind-current", "confirm": "web-01"}`,
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "image", c.VM("web-01").Image.Name, "northwind-base") }},
		{name: "a refused redeploy restarts it", do: "vms/web-01/redeploy", input: `{"image": "Debian 12", "confirm": "web-01"}`, faults: []sim.Fault{refusal("compute/redeploy")},
			fails: "not today", then: allOf(imageOfVMIs("web-01", "Ubuntu 24.04", 20), powerIs("web-01", "STARTED"))},
		{name: "too small for the image", do: "vms/web-01/redeploy", input: `{"image": "Windows Server 2022", "boot_disk": 30}`, refused: "boot_disk: Use at least 40 GB"},
		{name: "a shared disk is not destroyed", do: "vms/ledger-app/redeploy", input: `{"image": "Debian 12", "data_disks": "destroy"}`, refused: "data_disks: ledger-exchange is shared"},
	})
}

func TestVMBootMedia(t *testing.T) {
	cdIs := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			equal(t, "the right CD is in", c.VM("web-01").CD == c.Image(want), true)
		}
	}
	loaded := func(c *sim.Cloud) { c.VM("web-01").CD = c.Image("Debian 12") }
	rescue := `{"image": "` + rescueCD + `"}`
	runActions(t, []actionCase{
		{do: "vms/web-01/insert-cd", input: rescue, writes: []string{"compute/cdInsert"}, then: cdIs(rescueCD)},
		{name: "eject, then insert", do: "vms/web-01/insert-cd", arrange: loaded, input: rescue, writes: []string{"compute/cdEject", "compute/cdInsert"}, then: cdIs(rescueCD)},
		{name: "3.8.8 does not tell what is in", do: "vms/web-01/insert-cd", version: sim.V388, arrange: loaded, input: `{"image": "` + rescueCD + `", "eject": true}`, then: cdIs(rescueCD)},
		{name: "not a CD", do: "vms/web-01/insert-cd", inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"image": %d}`, c.Image("Debian 12").ID) },
			refused: "image: Debian 12 cannot be used"},
		{do: "vms/web-01/eject-cd", arrange: loaded, then: cdIs("")},
		{name: "nothing to eject", do: "vms/web-01/eject-cd", refused: "The drive is empty"},
		{do: "vms/web-01/start-from-cd", input: rescue, writes: []string{"compute/stop", "compute/start"}, then: allOf(cdIs(rescueCD), powerIs("web-01", "STARTED"))},
		{do: "vms/web-01/boot-order", input: `{"first": "NETWORK", "second": "", "third": "hd"}`,
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "order", c.VM("web-01").BootOrder, []string{"network", "hd"})
			}},
		{name: "a device twice", do: "vms/web-01/boot-order", input: `{"first": "cdrom"}`, refused: "second: This is earlier"},
	})
}

func TestVMStoragePages(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		vm := s.path("vms/db-01")
		stored := peek(s.world, func(c *sim.Cloud) (gb float64) {
			for _, disk := range c.VM("db-01").Disks {
				gb += disk.Snapshots[0].Stored + disk.Snapshots[1].Stored
			}
			return gb
		})
		snapshots := s.get(vm + "?tab=snapshots")
		contains(t, "the snapshots", snapshots.text(), "weekly", "db-01-data", fmt.Sprintf("Together they take %v GB.", math.Round(stored*100)/100))
		equal(t, "rollback links", snapshots.find(`a[href*="/rollback?`+url.Values{"label": {"weekly"}}.Encode()+`"]`).Length(), 1)

		s.sim.Inject(refusal("compute/snapshotUsage"))
		contains(t, "the snapshots without their usage", s.get(vm+"?tab=snapshots").text(), "weekly", "could not be read")
		contains(t, "the boot tab", s.get(vm+"?tab=boot").text(), "db-01-system", "The drive is empty", "Disk → CD drive")
		equal(t, "disks that can be detached", s.get(vm).find(`a[href*="/detach-disk?"]`).Length(), 1)
	})
}
