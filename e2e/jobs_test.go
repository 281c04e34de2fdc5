package e2e

import (
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

const userAPI, adminAPI = "/api/v1/user", "/api/v1/admin"

func TestDryRunSendsNothing(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	preview := harness.Decode[harness.Job](anna.Post(userAPI+w.VMPath("web-01")+"/resize?dry_run=true", `{"cpu": 1}`).
		Expect(http.StatusOK))
	expect.Equal(t, "steps", preview.StepStates(), []string{"pending", "pending", "pending"})
	anna.Post(userAPI+w.VMPath("web-01")+"/stop?dry_run=maybe", `{}`).Expect(http.StatusUnprocessableEntity)
	expect.Equal(t, "jobs", harness.Decode[harness.List[harness.Job]](anna.Get("/api/v1/jobs")).Total, 0)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestTenCopiesOfOneSubmitMakeOneJob(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	confirm := anna.Get("/user/vms/new").
		Submit("#form", url.Values{"name": {"app-01"}, "group": {"production"}, "image": {"Debian 12"}})
	var copies sync.WaitGroup
	landed := make([]string, 10)
	for i := range landed {
		copies.Go(func() { landed[i] = confirm.Submit("#form", nil).At.Path })
	}
	copies.Wait()
	jobs := harness.Decode[harness.List[harness.Job]](anna.Get("/api/v1/jobs")).Items
	expect.Equal(t, "jobs", len(jobs), 1)
	anna.Await(jobs[0].ID, "succeeded")
	for _, path := range append(landed, confirm.Submit("#form", nil).At.Path) {
		expect.Equal(t, "page after the submit", path, "/jobs/"+jobs[0].ID)
	}
	expect.Equal(t, "writes", w.Writes(), []string{"kvmx86/create", "compute/start"})
}

func TestAnIdempotencyKeyBelongsToItsOwnerAndRequest(t *testing.T) {
	w := harness.NewWorld(t)
	anna, olga := w.As(sim.Tenant).With("Idempotency-Key", "k1"), w.As(sim.Admin).With("Idempotency-Key", "k1")
	first := anna.Run(userAPI+w.VMPath("web-01")+"/stop", "{}")
	expect.Equal(t, "the repeat's job", anna.Submit(userAPI+w.VMPath("web-01")+"/stop", "{}").ID, first.ID)
	anna.Post(userAPI+w.VMPath("web-02")+"/stop", "{}").Expect(http.StatusUnprocessableEntity)
	olga.Run(adminAPI+w.VMPath("web-03")+"/stop", `{"reason": "maintenance"}`)
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/stop"})
	expect.Equal(t, "the admin's reason", w.Sim.Writes()[1].Params.Get("reason"), "maintenance")
}

func TestJobsOnOneResourceRunInOrderAcrossUsersAndModes(t *testing.T) {
	w := harness.NewWorld(t)
	anna, olga, vm := w.As(sim.Tenant), w.As(sim.Admin), w.VMPath("web-01")
	release := w.Hold("compute/stop", false)
	stop := anna.Submit(userAPI+vm+"/stop", "{}")
	anna.AwaitStep(stop.ID, 0, "sent")
	start, reboot := olga.Submit(adminAPI+vm+"/start", "{}"), anna.Submit(userAPI+vm+"/reboot", "{}")
	anna.Run(userAPI+w.VMPath("web-02")+"/pause", "{}") // another resource does not wait
	expect.Equal(t, "what the reboot waits for", anna.Job(reboot.ID).WaitsFor.ID, stop.ID)
	release()
	anna.Await(reboot.ID, "succeeded")
	olga.Await(start.ID, "succeeded")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/pause", "compute/stop", "compute/start", "compute/reboot"})
}

func TestAStopThatWasNotConfirmedIsNotMade(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), w.VMPath("batch-01")
	release := w.Hold("compute/start", false)
	anna.Submit(userAPI+vm+"/start", "{}")
	resize := anna.Submit(userAPI+vm+"/resize", `{"cpu": 1}`) // planned while the VM is off
	release()
	expect.Contains(t, "the error", anna.Await(resize.ID, "failed").Error.Message, "did not confirm",
		"Shut the VM down")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/start"})
}

func TestAPreviewThatIsOutOfDateIsShownAgain(t *testing.T) {
	w := harness.NewWorld(t)
	confirm := w.SignedIn(sim.Tenant).Get("/user"+w.VMPath("batch-01")+"/delete").Submit("#form", nil)
	w.Sim.With(func(c *sim.Cloud) { c.VM("batch-01").TechStatus = "STARTED" })
	expect.Contains(t, "the page", confirm.Submit("#form", nil).Text(), "changed since the preview", "Shut the VM down")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestCancel(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), w.VMPath("web-01")
	release := w.Hold("compute/stop", false)
	resize, reboot := anna.Submit(userAPI+vm+"/resize", `{"cpu": 1}`), anna.Submit(userAPI+vm+"/reboot", "{}")
	anna.AwaitStep(resize.ID, 0, "sent")
	anna.Decide(reboot.ID, "cancel")
	anna.Decide(resize.ID, "cancel")
	release()
	anna.Await(reboot.ID, "cancelled")
	expect.Equal(t, "steps", anna.Await(resize.ID, "cancelled").StepStates(), []string{"done", "skipped", "done"})
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/start"})
	anna.Post("/api/v1/jobs/"+resize.ID+"/cancel", "").Expect(http.StatusConflict)
}

func TestRetry(t *testing.T) {
	for name, c := range map[string]struct {
		path, input, refuse string
		writes              []string
	}{
		"goes on from the failed step": {"/vms", newVM(""), "compute/start",
			[]string{"kvmx86/create", "compute/start"}},
		"starts over after a clean-up": {"/vms/101/resize", `{"cpu": 1}`, "compute/resize",
			[]string{"compute/stop", "compute/start", "compute/stop", "compute/resize", "compute/start"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna := w.As(sim.Tenant)
			w.Sim.Inject(harness.Refusal(c.refuse))
			failed := anna.Await(anna.Submit(userAPI+c.path, c.input).ID, "failed")
			expect.Contains(t, "the job's page", anna.Get("/jobs/"+failed.ID).Text(), "not today", "Retry")
			w.As(sim.Admin).Post("/api/v1/jobs/"+failed.ID+"/retry", "").Expect(http.StatusForbidden)
			anna.Decide(failed.ID, "retry")
			anna.Await(failed.ID, "succeeded")
			expect.Equal(t, "writes", w.Writes(), c.writes)
		})
	}
}

func TestATaskIsFollowedAcrossARestart(t *testing.T) {
	w := harness.NewWorld(t, harness.WithPace(150*time.Millisecond))
	anna := w.As(sim.Tenant)
	created := anna.Submit(userAPI+"/clusters", newCluster("edge", ""))
	expect.Eventually(t, "a stage", func() bool { return anna.Job(created.ID).Steps[0].Stage != "" })
	w.Restart()
	done := anna.Await(created.ID, "succeeded")
	expect.Equal(t, "the new cluster",
		harness.Decode[harness.Item](anna.Get(userAPI+"/clusters/"+done.ResourceID)).Name, "edge")
	expect.Equal(t, "has a log", len(done.Steps[0].Log) > 3, true)
	expect.Equal(t, "writes", w.Writes(), []string{"k8s/create"})
}

func TestAJobOutlivesSignOutAndWaitsForAGoodToken(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.SignedIn(sim.Tenant), w.VMPath("web-01")
	release := w.Hold("compute/stop", true)
	resize := anna.Submit(userAPI+vm+"/resize", `{"cpu": 1}`)
	expect.Eventually(t, "the stop", func() bool { return len(w.Writes()) == 1 })
	anna.PostForm("/logout", nil)
	w.Sim.ExpireTokens()
	release()
	w.As(sim.Admin).Await(resize.ID, "succeeded")

	anna = w.SignedIn(sim.Tenant)
	release = w.Hold("compute/stop", true)
	removal := anna.Submit(userAPI+vm+"/delete", "{}")
	expect.Eventually(t, "the stop", func() bool { return len(w.Writes()) == 4 })
	w.Sim.RevokeTokens()
	release()
	w.As(sim.Admin).Await(removal.ID, "needs_sign_in")
	w.SignedIn(sim.Tenant).Await(removal.ID, "succeeded")
	expect.Equal(t, "writes", w.Writes(),
		[]string{"compute/stop", "compute/resize", "compute/start", "compute/stop", "compute/delete"})
}

func TestAJobThatSentNothingGivesUpItsPlaceAndExpires(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Timing.Keep = 300 * time.Millisecond }))
	anna, vm := w.As(sim.Tenant), w.VMPath("web-01")
	w.Sim.Inject(sim.Fault{Path: "cloudapi/compute/reboot", Status: http.StatusUnauthorized})
	reboot := anna.Submit(userAPI+vm+"/reboot", "{}")
	w.As(sim.Admin).Run(adminAPI+vm+"/pause", "{}")
	expect.Eventually(t, "the job to expire", func() bool { return anna.Job(reboot.ID).State == "cancelled" })
	expect.Equal(t, "writes", w.Writes(), []string{"compute/pause"})
}

func TestJobsAreSeenOnlyByTheirOwnerAndAdmins(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat, olga := w.As(sim.Tenant), w.As(sim.Neighbour), w.As(sim.Admin)
	id := anna.Run(userAPI+w.VMPath("web-01")+"/stop", "{}").ID
	for _, path := range []string{"/jobs/" + id, "/api/v1/jobs/" + id} {
		expect.Lacks(t, path, marat.Get(path).Expect(http.StatusNotFound).Body, "web-01")
		expect.Contains(t, path, olga.Get(path).Expect(http.StatusOK).Body, "web-01")
	}
	marat.Post("/api/v1/jobs/"+id+"/cancel", "").Expect(http.StatusNotFound)
	total := func(p *harness.Person, query string) int {
		return harness.Decode[harness.List[harness.Job]](p.Get("/api/v1/jobs?" + query).Expect(http.StatusOK)).Total
	}
	expect.Equal(t, "totals", []int{total(marat, "owner=all"), total(marat, "owner=anna@decs3o"), total(olga, ""),
		total(olga, "owner=me")}, []int{0, 0, 1, 0})
	expect.Equal(t, "filtered", []int{total(anna, "state=succeeded&q=WEB"), total(anna, "state=unfinished"),
		total(anna, "q=%25"), total(anna, "kind=clusters")}, []int{1, 0, 0, 0})
}
