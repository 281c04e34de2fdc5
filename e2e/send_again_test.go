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

func addUploadsDirectly(w *harness.World, vm string) {
	answer := w.Directly("compute/diskAdd", url.Values{"computeId": {fmt.Sprint(w.VM(vm).ID)}, "diskName": {"uploads"},
		"size": {"5"}, "diskType": {"D"}})
	expect.Equal(w.T, "adding the disk", answer.Code, http.StatusOK)
}

// lostAddUploads is a job that got no answer to adding a disk to web-01, and asks its owner.
func lostAddUploads(w *harness.World, tookEffect bool) harness.Job {
	anna := w.As(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "compute/diskAdd", Times: 1, Drop: true, AfterEffect: tookEffect})
	return anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/add-disk", uploadsDisk).ID, "needs_attention")
}

// sendAgainInOutage leaves a job waiting, before its call, until the function that it returns is called.
func sendAgainInOutage(w *harness.World, id string) (mend func()) {
	anna := w.As(sim.Tenant)
	mend = w.Sim.Inject(sim.Fault{Path: "compute/get", Status: http.StatusServiceUnavailable})
	anna.Decide(id, "send-again")
	expect.Eventually(w.T, "the wait", func() bool { return strings.Contains(anna.Job(id).Steps[0].Note, "Trying") })
	return mend
}

// A disk's record does not say who made it, so a new one with the right name proves nothing.
func TestAJobShowsWhatItsLostCallMayHaveMade(t *testing.T) {
	for decision, disks := range map[string]int{"happened": 1, "send-again": 2} {
		t.Run(decision, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna := w.SignedIn(sim.Tenant)
			add := lostAddUploads(w, true)
			made := uploadsOf(w)[0]
			expect.Equal(t, "in JSON", add.Candidates, []harness.Candidate{{Kind: "disks", ID: made, Name: "uploads"}})

			page := anna.Get("/jobs/" + add.ID)
			expect.Contains(t, "the page", page.Text(), "uploads has appeared since the call", "make another")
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
	add := lostAddUploads(w, false)
	expect.Equal(t, "candidates at first", add.Candidates, nil)
	addUploadsDirectly(w, "web-01")

	anna.Decide(add.ID, "send-again")
	add = anna.Await(add.ID, "needs_attention")
	expect.Contains(t, "the note", add.Steps[0].Note, "not sent again")
	expect.Equal(t, "candidates", len(add.Candidates), 1)
	anna.Decide(add.ID, "happened")
	anna.Await(add.ID, "succeeded")
	expect.Equal(t, "disks", uploadsOf(w), []string{add.Candidates[0].ID})
}

func TestSendAgainIsNotHeldUpByAnOlderDiskOrAnotherVMs(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	addUploadsDirectly(w, "web-01")
	add := lostAddUploads(w, false)
	addUploadsDirectly(w, "web-02")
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

// Planned again, the job would count the interface that came late and wait for one more.
func TestSendAgainJudgesALostCallByItsOwnCheck(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), w.VM("web-01")
	w.Sim.Inject(sim.Fault{Path: "compute/netAttach", Times: 1, Drop: true})
	attach := anna.Submit(userAPI+w.VMPath("web-01")+"/attach-nic", `{"vins": "prod-net"}`)
	anna.Await(attach.ID, "needs_attention")
	late := w.Directly("compute/netAttach", url.Values{"computeId": {fmt.Sprint(vm.ID)}, "netType": {"VINS"},
		"netId": {fmt.Sprint(vm.NICs[0].Network.ID)}})
	expect.Equal(t, "the late call", late.Code, http.StatusOK)

	anna.Decide(attach.ID, "send-again")
	anna.Await(attach.ID, "succeeded")
	expect.Equal(t, "interfaces", len(w.VM("web-01").NICs), len(vm.NICs)+1)
}

func TestSendAgainNoticesWhatAppearsWhileItWaits(t *testing.T) {
	w := harness.NewWorld(t)
	add := lostAddUploads(w, false)
	mend := sendAgainInOutage(w, add.ID)
	addUploadsDirectly(w, "web-01")
	mend()
	add = w.As(sim.Tenant).Await(add.ID, "needs_attention")
	expect.Equal(t, "disks", uploadsOf(w), []string{add.Candidates[0].ID})
}

func TestAJobRemembersItsLostCallAfterSendAgain(t *testing.T) {
	for name, end := range map[string]func(w *harness.World, anna *harness.Person, id string) harness.Job{
		"lost again": func(w *harness.World, anna *harness.Person, id string) harness.Job {
			w.Sim.Inject(sim.Fault{Path: "compute/diskAdd", Drop: true})
			anna.Decide(id, "send-again")
			expect.Equal(w.T, "candidates", len(anna.Await(id, "needs_attention").Candidates), 1)
			anna.Decide(id, "give-up")
			return anna.Await(id, "cancelled")
		},
		"refused": func(w *harness.World, anna *harness.Person, id string) harness.Job {
			w.Sim.Inject(harness.Refusal("compute/diskAdd"))
			anna.Decide(id, "send-again")
			failed := anna.Await(id, "failed")
			expect.Contains(w.T, "the note", failed.Steps[0].Note, "earlier call")
			return failed
		},
		"cancelled": func(w *harness.World, anna *harness.Person, id string) harness.Job {
			mend := sendAgainInOutage(w, id)
			anna.Decide(id, "cancel")
			expect.Equal(w.T, "steps", anna.Await(id, "cancelled").StepStates(), []string{"abandoned"})
			mend()
			return anna.Job(id)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			ended := end(w, w.As(sim.Tenant), lostAddUploads(w, true).ID)
			expect.Equal(t, "remains", fmt.Sprint(ended.Remains), fmt.Sprintf("[{disks %s uploads left}]", uploadsOf(w)[0]))
		})
	}
}

func TestRetryNoticesThatALostCallHasTakenEffect(t *testing.T) {
	w := harness.NewWorld(t)
	anna, add := w.As(sim.Tenant), lostAddUploads(w, false)
	mend := w.Sim.Inject(harness.Refusal("compute/diskAdd"))
	anna.Decide(add.ID, "send-again")
	anna.Await(add.ID, "failed")
	mend()
	addUploadsDirectly(w, "web-01")
	anna.Decide(add.ID, "retry")
	add = anna.Await(add.ID, "needs_attention")
	expect.Equal(t, "disks", uploadsOf(w), []string{add.Candidates[0].ID})
}

func TestACancelAfterSendAgainWarnsThatTheLostStopMayYetCome(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "compute/stop", Times: 1, Drop: true})
	resize := anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`).ID, "needs_attention")
	mend := sendAgainInOutage(w, resize.ID)
	anna.Decide(resize.ID, "cancel")
	mend()
	expect.Contains(t, "the alert", anna.Await(resize.ID, "cancelled").Alert, "may be off")
}

func TestAJobShowsWhatATaskThatItCannotFollowMayHaveMade(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "tasks/get", Status: http.StatusForbidden, Body: `"no"`})
	create := anna.Await(anna.Submit(userAPI+"/clusters", newCluster("edge", "")).ID, "needs_attention")
	expect.Contains(t, "candidates", fmt.Sprint(create.Candidates), "clusters", "edge")
}

func TestAJobNoLongerShowsACandidateThatIsGone(t *testing.T) {
	w := harness.NewWorld(t)
	add := lostAddUploads(w, true)
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").TechStatus = "STOPPED" })
	w.Directly("disks/delete", url.Values{"diskId": uploadsOf(w), "detach": {"true"}, "permanently": {"true"}})
	expect.Equal(t, "disks", uploadsOf(w), nil)
	expect.Equal(t, "candidates", w.As(sim.Tenant).Job(add.ID).Candidates, nil)
}

func TestAJobThatIsGivenUpListsEachCandidateWhateverItsNameNow(t *testing.T) {
	w := harness.NewWorld(t)
	anna, add := w.As(sim.Tenant), lostAddUploads(w, true)
	w.Sim.Inject(sim.Fault{Path: "compute/diskAdd", Drop: true, AfterEffect: true})
	anna.Decide(add.ID, "send-again")
	anna.Await(add.ID, "needs_attention")
	made := uploadsOf(w)
	w.Sim.With(func(c *sim.Cloud) { c.Disk("uploads").Name = "media" })
	anna.Decide(add.ID, "give-up")
	expect.Equal(t, "remains", fmt.Sprint(anna.Await(add.ID, "cancelled").Remains),
		fmt.Sprintf("[{disks %s uploads left} {disks %s uploads left}]", made[0], made[1]))
}
