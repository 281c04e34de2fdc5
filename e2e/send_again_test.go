package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const uploadsDisk = `{"name": "uploads", "size": 5}`

// uploadsOf lists the IDs of web-01's disks that are named "uploads".
func uploadsOf(w *harness.World) []string {
	return harness.Peek(w, func(c *sim.Cloud) (ids []string) {
		for _, disk := range c.VM("web-01").Disks {
			if disk.Name == "uploads" {
				ids = append(ids, fmt.Sprint(disk.ID))
			}
		}
		return ids
	})
}

// A disk's record does not say who made it, so a new one with the right name proves nothing.
func TestAJobShowsWhatItsLostCallMayHaveMade(t *testing.T) {
	for decision, disks := range map[string]int{"happened": 1, "send-again": 2} {
		t.Run(decision, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna := w.SignedIn(sim.Tenant)
			w.Sim.Inject(sim.Fault{Path: "compute/diskAdd", Times: 1, Drop: true, AfterEffect: true})
			add := anna.Await(w.As(sim.Tenant).Submit(userAPI+w.VMPath("web-01")+"/add-disk", uploadsDisk).ID,
				"needs_attention")
			made := uploadsOf(w)[0]
			expect.Equal(t, "in JSON", add.Candidates, []harness.Candidate{{Kind: "disks", ID: made, Name: "uploads"}})

			page := anna.Get("/jobs/" + add.ID)
			expect.Contains(t, "the page", page.Text(), "uploads has appeared since the call", "would make another")
			expect.Equal(t, "links to it", page.Find("[role=alert] a[href='/user/disks/"+made+"']").Length(), 1)
			page.Submit("form[action$='/"+decision+"']", nil).Expect(http.StatusOK)
			expect.Equal(t, "candidates at the end", anna.Await(add.ID, "succeeded").Candidates, nil)
			expect.Equal(t, "disks", len(uploadsOf(w)), disks)
		})
	}
}

func TestSendAgainAsksAnewIfTheThingHasAppearedSinceTheQuestion(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "compute/diskAdd", Times: 1, Drop: true})
	add := anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/add-disk", uploadsDisk).ID, "needs_attention")
	expect.Equal(t, "candidates at first", add.Candidates, nil)
	w.Directly("compute/diskAdd", url.Values{"computeId": {fmt.Sprint(w.VM("web-01").ID)}, "diskName": {"uploads"},
		"size": {"5"}, "diskType": {"D"}})

	anna.Decide(add.ID, "send-again")
	add = anna.Await(add.ID, "needs_attention")
	expect.Contains(t, "the note", add.Steps[0].Note, "not sent again")
	expect.Equal(t, "candidates", len(add.Candidates), 1)
	anna.Decide(add.ID, "happened")
	anna.Await(add.ID, "succeeded")
	expect.Equal(t, "disks", uploadsOf(w), []string{add.Candidates[0].ID})
}

func TestSendAgainIsNotHeldUpByAnOlderNamesake(t *testing.T) {
	w := harness.NewWorld(t)
	anna, path := w.As(sim.Tenant), userAPI+w.VMPath("web-01")+"/add-disk"
	anna.Run(path, uploadsDisk)
	w.Sim.Inject(sim.Fault{Path: "compute/diskAdd", Times: 1, Drop: true})
	add := anna.Await(anna.Submit(path, uploadsDisk).ID, "needs_attention")
	expect.Equal(t, "candidates", add.Candidates, nil)
	anna.Decide(add.ID, "send-again")
	anna.Await(add.ID, "succeeded")
	expect.Equal(t, "disks", len(uploadsOf(w)), 2)
}

func TestSendAgainSendsNothingIfTheChangeShowsByThen(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), w.VM("web-01")
	w.Sim.Inject(sim.Fault{Path: "compute/snapshotCreate", Times: 1, Drop: true})
	snapshot := anna.Submit(userAPI+w.VMPath("web-01")+"/snapshot", `{"label": "before"}`)
	anna.Await(snapshot.ID, "needs_attention")
	w.Directly("compute/snapshotCreate", url.Values{"computeId": {fmt.Sprint(vm.ID)}, "label": {"before"}})

	anna.Decide(snapshot.ID, "send-again")
	expect.Contains(t, "the note", anna.Await(snapshot.ID, "succeeded").Steps[0].Note, "not sent again")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/snapshotCreate"})
}
