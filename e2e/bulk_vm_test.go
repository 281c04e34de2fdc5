package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// bulkForm opens an action's form as the list does for ticked VMs.
func bulkForm(w *harness.World, action string, names ...string) harness.Reply {
	ticked := url.Values{}
	for _, name := range names {
		ticked.Add("ids", fmt.Sprint(w.VM(name).ID))
	}
	anna := w.SignedIn(sim.Tenant)
	address := anna.Get("/user/vms").Find("#bulk [formaction$='/"+action+"']").AttrOr("formaction", "")
	return anna.Get(address + "?" + ticked.Encode()).Expect(http.StatusOK)
}

func TestResizingManyKeepsWhatIsLeftEmpty(t *testing.T) {
	w := harness.NewWorld(t)
	anna, names := w.As(sim.Tenant), []string{"web-01", "gpu-01", "batch-01", "bastion"}
	sizes := func() (all []string) {
		for _, name := range names {
			all = append(all, w.SizeOf(name))
		}
		return all
	}
	before := sizes()
	form := bulkForm(w, "resize", names...)
	expect.Equal(t, "what it starts with", form.Values("#form").Get("cpu")+form.Values("#form").Get("ram"), "")
	expect.Contains(t, "nothing typed", form.Submit("#form", nil).Text(), "There is nothing to change.")

	// The first VM has that many already, which must not make the field count as left alone.
	confirm := form.Submit("#form", url.Values{"cpu": {"2"}, "snapshot_first": {"true"}}).
		Submit("#form", url.Values{"label": {"before"}})
	expect.Contains(t, "the preview", confirm.Text(), "This causes downtime.", "With downtimegpu-01Will", "Already soweb-01",
		"Shut the VM down → Resize the VM (vCPUs: 8 → 2) → Start the VM", "Resize the VM (vCPUs: 1 → 2)")
	expect.Lacks(t, "the preview", confirm.Text(), "what this form showed")
	parent := confirm.Submit("#form", nil).JobID()
	expect.Equal(t, "a second click", confirm.Submit("#form", nil).JobID(), parent)
	anna.Await(parent, "succeeded")
	expect.Equal(t, "sizes", sizes(), []string{"2 4096", "2 32768", "2 8192", "2 1024"})
	expect.Equal(t, "power", w.PowerOf(names...), []string{"STARTED", "STARTED", "STOPPED", "STARTED"})
	expect.Equal(t, "writes to the one that was so", w.WritesTo("web-01"), nil)

	anna.Run("/api/v1/jobs/"+parent+"/revert", "{}")
	expect.Equal(t, "sizes after a revert", sizes(), before)
}

func TestAReaderIsToldWhyManyCannotBeChanged(t *testing.T) {
	w := harness.NewWorld(t)
	w.As(sim.Tenant).Run(userAPI+w.VMPath("web-01")+"/snapshot", `{"label": "before"}`)
	viktor := w.SignedIn(sim.Reader)
	for _, action := range []string{"resize", "add-disk", "delete-snapshot"} {
		form := viktor.Get(fmt.Sprintf("/user/vms/bulk/%s?ids=%d&ids=%d", action, w.VM("web-01").ID, w.VM("web-02").ID))
		expect.Contains(t, action, form.Find("#form").Text(), "You may only read here.")
	}
}

func TestResizingManyJudgesEachVM(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		resize := "/api/v1/" + s.Mode + "/vms/bulk/resize"
		node := harness.Peek(s.World, func(c *sim.Cloud) string {
			c.Image("Windows Server 2022").HotResize = false
			c.VM("web-02").PreferredCPUs = []int{1, 2}
			return c.Cluster("shop-prod").Workers[0].VMs[0].Name
		})
		changes, _, refused := s.BulkPreview(resize, `{"cpu": 12, "ram": "", "boot_disk": 90, "restart": true, "ids": `+
			s.VMIDs("web-01", "ad-01", "web-02", "gpu-01")+`}`)
		expect.Contains(t, "changes", changes, "{web-01 Grow the boot disk (Boot disk: 20 GB → 90 GB) → Resize the VM",
			"80 GB → 90 GB) → Shut the VM down")
		expect.Contains(t, "refused", refused, "{web-02 vCPUs: It has a preferred core",
			"{gpu-01 Boot disk: A disk cannot shrink")
		changes, _, refused = s.BulkPreview(resize, `{"cpu": 12, "ids": `+s.VMIDs("web-01", node)+`}`)
		expect.Contains(t, "a managed VM", changes+refused, "is a node of the Kubernetes cluster")

		// The group has room for 2 more, which each would fit alone.
		s.Sim.With(func(c *sim.Cloud) { c.VM("stage-app").CPU, c.VM("stage-data").CPU = 3, 3 })
		staging := `{"cpu": 5, "match": "group=staging"}`
		_, _, refused = s.BulkPreview(resize, staging)
		expect.Contains(t, "past the quota", refused, "Those before it take all that the quota has left.")
		both := strings.Replace(staging, "5", "4", 1)
		s.Run(resize, both)
		expect.Equal(t, "sizes", s.SizeOf("stage-app")+", "+s.SizeOf("stage-data"), "4 4096, 4 8192")
		expect.Contains(t, "a second time", s.Post(resize, both).Expect(http.StatusConflict).Body, "None of them")
		expect.Contains(t, "a misspelt field",
			s.Post(resize, `{"cpus": 3, "match": "group=staging"}`).Expect(http.StatusUnprocessableEntity).Body, "cpus")
	})
}

func TestAddingADiskToManyNamesEachAfterItsVM(t *testing.T) {
	w := harness.NewWorld(t)
	anna, add := w.As(sim.Tenant), userAPI+"/vms/bulk/add-disk"
	confirm := bulkForm(w, "add-disk", "web-01", "web-02", "db-01").
		Submit("#form", url.Values{"name": {"data"}, "size": {"30"}})
	expect.Contains(t, "the preview", confirm.Text(), "It has the disk db-01-data already, of 500 GB.",
		"Disks, full size (resource group production)", "Disks, full size (account northwind-retail)", "+ 60 GB")
	anna.Await(confirm.Submit("#form", nil).JobID(), "succeeded")

	again := `{"name": "data", "size": 30, "match": "q=web-0"}`
	changes, already, _ := anna.BulkPreview(add, again)
	expect.Equal(t, "a second time", changes+already,
		"[{web-03 Create the disk web-03-data (Size: 30 GB)}][{web-01 } {web-02 }]")
	anna.Run(add, again)
	for _, name := range []string{"web-01", "web-02", "web-03"} {
		disks := w.VM(name).Disks
		expect.Equal(t, "disks of "+name, fmt.Sprint(len(disks), disks[1].Name, disks[1].Size), "2"+name+"-data30")
	}
	_, _, refused := anna.BulkPreview(add, `{"name": "logs", "size": 100, "match": "group=staging"}`)
	expect.Contains(t, "past the quota", refused, "Those before it take all that the quota has left.")
}

func TestDeletingASnapshotOfManyPassesOverThoseWithoutIt(t *testing.T) {
	w := harness.NewWorld(t)
	anna, remove := w.As(sim.Tenant), userAPI+"/vms/bulk/delete-snapshot"
	anna.Run(userAPI+w.VMPath("bastion")+"/snapshot", `{"label": "other"}`)
	anna.Run(userAPI+"/vms/bulk/snapshot", `{"label": "patch", "match": "q=web-0"}`)
	form := bulkForm(w, "delete-snapshot", "bastion", "stage-app", "web-01", "web-02", "web-03")
	expect.Contains(t, "the labels of all", form.Find("select[name=label]").Text(), "other", "patch")
	expect.Equal(t, "offers of a snapshot first", form.Find("[name=snapshot_first]").Length(), 0)
	confirm := form.Submit("#form", url.Values{"label": {"patch"}, "at_once": {"1"}})
	expect.Contains(t, "the preview", confirm.Text(), "Already sobastion, stage-app", "Type how many there are, 3,")

	release := w.Hold("compute/snapshotDelete", true)
	parent := confirm.Submit("#form", url.Values{"_confirm": {"3"}}).JobID()
	expect.Eventually(t, "the first delete", func() bool { return len(w.Sim.Calls("compute/snapshotDelete")) == 1 })
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-03").Snapshots = nil })
	release()
	anna.Await(parent, "succeeded")
	expect.Equal(t, "one that lost it meanwhile", anna.Children(parent)[2].Steps[0].Note, "It was so already.")
	expect.Equal(t, "deletes", len(w.Sim.Calls("compute/snapshotDelete")), 2)
	expect.Equal(t, "the other snapshot", len(w.VM("bastion").Snapshots), 1)
	expect.Contains(t, "a second time",
		anna.Post(remove, `{"label": "patch", "match": "q=web-0"}`).Expect(http.StatusConflict).Body, "None of them")
}

func TestAScheduleResizesButDeletesNoSnapshot(t *testing.T) {
	s := newScheduling(t)
	expect.Contains(t, "deleting a snapshot", s.refusalOf(schedules,
		`{"name": "x", "kind": "vms", "action": "delete-snapshot", "ids": [101], "cron": "@daily", "time_zone": "UTC"}`),
		"action: Choose one of")
	// They all have that size today.
	id := s.add(`"action": "resize", "match": "q=web-0", "cron": "@daily", "input": {"cpu": 2}`)
	s.Sim.With(func(c *sim.Cloud) { c.VM("web-02").CPU, c.VM("web-02").RAM = 1, 2048 })
	expect.Equal(t, "the run", s.nextRun(id), "succeeded")
	expect.Equal(t, "its size", s.SizeOf("web-02"), "2 2048")
	expect.Equal(t, "writes", s.Writes(), []string{"compute/resize"})
}
