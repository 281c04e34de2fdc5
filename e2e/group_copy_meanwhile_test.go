package e2e

import (
	"fmt"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// failedCopy has made all but its balancer. The names of its VMs then find the copies.
func failedCopy(s harness.Session) (id string) {
	s.Sim.Inject(harness.Refusal("lb/create"))
	id = s.Submit("/api/v1"+s.Path(copyProduction),
		`{"name": "twin", "vms": ["web-02", "db-01"], "networks": ["prod-net"], "clusters": []}`).ID
	s.Await(id, "failed")
	return id
}

func TestRemovingACopyKeepsWhatHasLeftIt(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		id := failedCopy(s)
		s.Sim.With(func(c *sim.Cloud) {
			moved, disk, holder := c.VM("db-01"), c.Disk("db-01-data-twin"), c.VM("batch-01")
			moved.Name, moved.Group, moved.NICs, moved.Disks = "db-02", c.Group("production"), nil, moved.Disks[:1]
			disk.VMs, holder.Disks = []*sim.VM{holder}, append(holder.Disks, disk)
		})
		expect.Contains(t, "what stays", harness.Lines(removalOf(s, id).Refused),
			"db-02: It has been moved", "db-01-data-twin: Something that is to stay")

		// The floating IP goes first, and the other VM is moved while it does.
		release := s.Hold("flipgroup/delete", true)
		removal := s.Submit("/api/v1/jobs/"+id+"/revert", fmt.Sprintf(`{"confirm": "%d"}`, len(removalOf(s, id).Changes)))
		expect.Eventually(t, "the first delete", func() bool { return len(s.Sim.Calls("flipgroup/delete")) == 1 })
		s.Sim.With(func(c *sim.Cloud) { c.VM("web-02").Group = c.Group("staging") })
		release()
		s.Await(removal.ID, "failed")
		expect.Equal(t, "deletes of VMs and disks", len(s.Sim.Calls("compute/delete"))+len(s.Sim.Calls("disks/delete")), 0)
	})
}

func TestASecondRemovalOfACopyFindsItsWorkDone(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		before, id := alive(s.World), failedCopy(s)
		confirmed := fmt.Sprintf(`{"confirm": "%d"}`, len(removalOf(s, id).Changes))
		// These begin the two deletes that wait for no other.
		releaseAddress, releaseVM := s.Hold("flipgroup/computeRemove", false), s.Hold("compute/stop", false)
		first, second := s.Submit("/api/v1/jobs/"+id+"/revert", confirmed), s.Submit("/api/v1/jobs/"+id+"/revert", confirmed)
		releaseAddress()
		releaseVM()
		s.Await(first.ID, "succeeded")
		s.Await(second.ID, "succeeded")
		expect.Equal(t, "what exists", alive(s.World), before)
		expect.Equal(t, "deletes of VMs", len(s.Sim.Calls("compute/delete")), 2)
	})
}

func TestARetriedCopyLeadsNowhereThatItsVMHasLeft(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		id := failedCopy(s)
		s.Run(fmt.Sprintf("/api/v1/%s/vms/%d/delete", s.Mode, s.VM("web-02").ID), "{}")
		s.Decide(id, "retry")
		s.Await(id, "failed")
		expect.Equal(t, "servers", len(s.Sim.Calls("lb/backendServerAdd")), 0)
	})
}

func TestTheFormOfACopyThatWasSentByNamesHasItsTicks(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	ticked := s.Get(s.Job(failedCopy(s)).FormURL).Find("input[name=vms][checked]").
		Map(func(_ int, box *goquery.Selection) string { return box.AttrOr("value", "") })
	expect.Equal(t, "the ticks", ticked, []string{"102", "104"})
}

func TestACopyNamesTheRulesOutsideItThatLeadToTheOriginal(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("vms/stage-app/attach-nic", `{"type": "vins", "vins": "backbone", "ip": "10.100.0.9"}`)
		s.Act("vins/backbone/add-route", `{"destination": "10.77.0.0/16", "gateway": "10.100.0.9"}`)
		expect.Contains(t, "what is not copied", harness.Lines(s.Preview(copyStaging, asTwin).NotCopied),
			"backbone: is outside the group, and its 10.77.0.0/16 → 10.100.0.9 leads only to the original stage-app")
	})
}
