package e2e

import (
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

const userAPI, adminAPI = "/api/v1/user", "/api/v1/admin"

func TestDryRunSendsNothing(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	preview := decode[job](anna.post(userAPI+w.vmPath("web-01")+"/resize?dry_run=true", `{"cpu": 1}`).expect(http.StatusOK))
	equal(t, "steps", preview.stepStates(), []string{"pending", "pending", "pending"})
	anna.post(userAPI+w.vmPath("web-01")+"/stop?dry_run=maybe", `{}`).expect(http.StatusUnprocessableEntity)
	equal(t, "jobs", decode[listOf[job]](anna.get("/api/v1/jobs")).Total, 0)
	equal(t, "writes", w.writes(), nil)
}

func TestTenCopiesOfOneSubmitMakeOneJob(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	confirm := anna.get("/user/vms/new").submit("#form", url.Values{"name": {"app-01"}, "group": {"production"}, "image": {"Debian 12"}})
	var copies sync.WaitGroup
	landed := make([]string, 10)
	for i := range landed {
		copies.Go(func() { landed[i] = confirm.submit("#form", nil).at.Path })
	}
	copies.Wait()
	jobs := decode[listOf[job]](anna.get("/api/v1/jobs")).Items
	equal(t, "jobs", len(jobs), 1)
	anna.await(jobs[0].ID, "succeeded")
	for _, path := range append(landed, confirm.submit("#form", nil).at.Path) {
		equal(t, "page after the submit", path, "/jobs/"+jobs[0].ID)
	}
	equal(t, "writes", w.writes(), []string{"kvmx86/create", "compute/start"})
}

func TestAnIdempotencyKeyBelongsToItsOwnerAndRequest(t *testing.T) {
	w := newWorld(t)
	anna, olga := w.as(sim.Tenant).with("Idempotency-Key", "k1"), w.as(sim.Admin).with("Idempotency-Key", "k1")
	first := anna.run(userAPI+w.vmPath("web-01")+"/stop", "{}")
	equal(t, "the repeat's job", anna.submit(userAPI+w.vmPath("web-01")+"/stop", "{}").ID, first.ID)
	anna.post(userAPI+w.vmPath("web-02")+"/stop", "{}").expect(http.StatusUnprocessableEntity)
	olga.run(adminAPI+w.vmPath("web-03")+"/stop", `{"reason": "maintenance"}`)
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/stop"})
	equal(t, "the admin's reason", w.sim.Writes()[1].Params.Get("reason"), "maintenance")
}

func TestJobsOnOneResourceRunInOrderAcrossUsersAndModes(t *testing.T) {
	w := newWorld(t)
	anna, olga, vm := w.as(sim.Tenant), w.as(sim.Admin), w.vmPath("web-01")
	release := w.hold("compute/stop", false)
	stop := anna.submit(userAPI+vm+"/stop", "{}")
	anna.awaitStep(stop.ID, 0, "sent")
	start, reboot := olga.submit(adminAPI+vm+"/start", "{}"), anna.submit(userAPI+vm+"/reboot", "{}")
	anna.run(userAPI+w.vmPath("web-02")+"/pause", "{}") // another resource does not wait
	equal(t, "what the reboot waits for", anna.job(reboot.ID).WaitsFor.ID, stop.ID)
	release()
	anna.await(reboot.ID, "succeeded")
	olga.await(start.ID, "succeeded")
	equal(t, "writes", w.writes(), []string{"compute/pause", "compute/stop", "compute/start", "compute/reboot"})
}

func TestAStopThatWasNotConfirmedIsNotMade(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.as(sim.Tenant), w.vmPath("batch-01")
	release := w.hold("compute/start", false)
	anna.submit(userAPI+vm+"/start", "{}")
	resize := anna.submit(userAPI+vm+"/resize", `{"cpu": 1}`) // planned while the VM is off
	release()
	contains(t, "the error", anna.await(resize.ID, "failed").Error.Message, "did not confirm", "Shut the VM down")
	equal(t, "writes", w.writes(), []string{"compute/start"})
}

func TestAPreviewThatIsOutOfDateIsShownAgain(t *testing.T) {
	w := newWorld(t)
	confirm := w.signedIn(sim.Tenant).get("/user"+w.vmPath("batch-01")+"/delete").submit("#form", nil)
	w.sim.With(func(c *sim.Cloud) { c.VM("batch-01").TechStatus = "STARTED" })
	contains(t, "the page", confirm.submit("#form", nil).text(), "changed since the preview", "Shut the VM down")
	equal(t, "writes", w.writes(), nil)
}

func TestCancel(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.as(sim.Tenant), w.vmPath("web-01")
	release := w.hold("compute/stop", false)
	resize, reboot := anna.submit(userAPI+vm+"/resize", `{"cpu": 1}`), anna.submit(userAPI+vm+"/reboot", "{}")
	anna.awaitStep(resize.ID, 0, "sent")
	anna.decide(reboot.ID, "cancel")
	anna.decide(resize.ID, "cancel")
	release()
	anna.await(reboot.ID, "cancelled")
	equal(t, "steps", anna.await(resize.ID, "cancelled").stepStates(), []string{"done", "skipped", "done"})
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/start"})
	anna.post("/api/v1/jobs/"+resize.ID+"/cancel", "").expect(http.StatusConflict)
}

func TestRetry(t *testing.T) {
	for name, c := range map[string]struct {
		path, input, refuse string
		writes              []string
	}{
		"goes on from the failed step": {"/vms", newVM(""), "compute/start", []string{"kvmx86/create", "compute/start"}},
		"starts over after a clean-up": {"/vms/101/resize", `{"cpu": 1}`, "compute/resize",
			[]string{"compute/stop", "compute/start", "compute/stop", "compute/resize", "compute/start"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			anna := w.as(sim.Tenant)
			w.sim.Inject(refusal(c.refuse))
			failed := anna.await(anna.submit(userAPI+c.path, c.input).ID, "failed")
			contains(t, "the job's page", anna.get("/jobs/"+failed.ID).text(), "not today", "Retry")
			w.as(sim.Admin).post("/api/v1/jobs/"+failed.ID+"/retry", "").expect(http.StatusForbidden)
			anna.decide(failed.ID, "retry")
			anna.await(failed.ID, "succeeded")
			equal(t, "writes", w.writes(), c.writes)
		})
	}
}

func TestAReaderIsRefusedByTheController(t *testing.T) {
	w := newWorld(t)
	viktor := w.as(sim.Reader)
	contains(t, "the error", viktor.await(viktor.submit(userAPI+w.vmPath("web-01")+"/stop", "{}").ID, "failed").Error.Message, "right")
	equal(t, "power", w.vm("web-01").TechStatus, "STARTED")
}

func TestATaskIsFollowedAcrossARestart(t *testing.T) {
	w := newWorld(t, pace(150*time.Millisecond))
	anna := w.as(sim.Tenant)
	created := anna.submit(userAPI+"/clusters", newCluster("edge", ""))
	eventually(t, "a stage", func() bool { return anna.job(created.ID).Steps[0].Stage != "" })
	w.restart()
	done := anna.await(created.ID, "succeeded")
	equal(t, "the new cluster", decode[item](anna.get(userAPI+"/clusters/"+done.ResourceID)).Name, "edge")
	equal(t, "has a log", len(done.Steps[0].Log) > 3, true)
	equal(t, "writes", w.writes(), []string{"k8s/create"})
}

func TestAJobOutlivesSignOutAndWaitsForAGoodToken(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.signedIn(sim.Tenant), w.vmPath("web-01")
	release := w.hold("compute/stop", true)
	resize := anna.submit(userAPI+vm+"/resize", `{"cpu": 1}`)
	eventually(t, "the stop", func() bool { return len(w.writes()) == 1 })
	anna.postForm("/logout", nil)
	w.sim.ExpireTokens()
	release()
	w.as(sim.Admin).await(resize.ID, "succeeded")

	anna = w.signedIn(sim.Tenant)
	release = w.hold("compute/stop", true)
	removal := anna.submit(userAPI+vm+"/delete", "{}")
	eventually(t, "the stop", func() bool { return len(w.writes()) == 4 })
	w.sim.RevokeTokens()
	release()
	w.as(sim.Admin).await(removal.ID, "needs_sign_in")
	w.signedIn(sim.Tenant).await(removal.ID, "succeeded")
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/resize", "compute/start", "compute/stop", "compute/delete"})
}

func TestAJobThatSentNothingGivesUpItsPlaceAndExpires(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.Timing.Keep = 300 * time.Millisecond }))
	anna, vm := w.as(sim.Tenant), w.vmPath("web-01")
	w.sim.Inject(sim.Fault{Path: "cloudapi/compute/reboot", Status: http.StatusUnauthorized})
	reboot := anna.submit(userAPI+vm+"/reboot", "{}")
	w.as(sim.Admin).run(adminAPI+vm+"/pause", "{}")
	eventually(t, "the job to expire", func() bool { return anna.job(reboot.ID).State == "cancelled" })
	equal(t, "writes", w.writes(), []string{"compute/pause"})
}

func TestJobsAreSeenOnlyByTheirOwnerAndAdmins(t *testing.T) {
	w := newWorld(t)
	anna, marat, olga := w.as(sim.Tenant), w.as(sim.Neighbour), w.as(sim.Admin)
	id := anna.run(userAPI+w.vmPath("web-01")+"/stop", "{}").ID
	for _, path := range []string{"/jobs/" + id, "/api/v1/jobs/" + id} {
		lacks(t, path, marat.get(path).expect(http.StatusNotFound).body, "web-01")
		contains(t, path, olga.get(path).expect(http.StatusOK).body, "web-01")
	}
	marat.post("/api/v1/jobs/"+id+"/cancel", "").expect(http.StatusNotFound)
	total := func(p *person, query string) int {
		return decode[listOf[job]](p.get("/api/v1/jobs?" + query).expect(http.StatusOK)).Total
	}
	equal(t, "totals", []int{total(marat, "owner=all"), total(marat, "owner=anna@decs3o"), total(olga, ""), total(olga, "owner=me")}, []int{0, 0, 1, 0})
	equal(t, "filtered", []int{total(anna, "state=succeeded&q=WEB"), total(anna, "state=unfinished"), total(anna, "q=%25"), total(anna, "kind=clusters")}, []int{1, 0, 0, 0})
}
