package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// These tests are of the promise that nothing is stuck, and that every end has a way on.

func TestAStopThatTheGuestIgnoresCanBeEnded(t *testing.T) {
	for decision, login := range map[string]string{"cancel": sim.Tenant, "give-up": sim.Admin} {
		t.Run(decision, func(t *testing.T) {
			w := newWorld(t)
			w.sim.With(func(c *sim.Cloud) { c.VM("web-01").IgnoresShutdown = true })
			anna, vm := w.as(sim.Tenant), userAPI+w.vmPath("web-01")
			stop := anna.submit(vm+"/stop", "{}")
			anna.awaitStep(stop.ID, 0, "waiting")
			powerOff := anna.submit(vm+"/power-off", "{}")
			w.as(login).decide(stop.ID, decision)
			w.skip(5 * time.Second)
			equal(t, "the stop's step", anna.await(stop.ID, "cancelled").stepStates(), []string{"abandoned"})
			anna.await(powerOff.ID, "succeeded")
			equal(t, "power", w.powerOf("web-01"), []string{"STOPPED"})
		})
	}
}

func TestACancelledResizeSaysThatItsShutdownMayStillCome(t *testing.T) {
	w := newWorld(t)
	w.sim.With(func(c *sim.Cloud) { c.VM("web-01").IgnoresShutdown = true })
	anna := w.as(sim.Tenant)
	resize := anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`)
	anna.awaitStep(resize.ID, 0, "waiting")
	anna.decide(resize.ID, "cancel")
	contains(t, "the page", anna.get("/jobs/"+resize.ID).text(), "Cancelling", "Give up")
	w.skip(time.Minute)
	contains(t, "the alert", anna.await(resize.ID, "cancelled").Alert, "It may be off")
	equal(t, "writes", w.writes(), []string{"compute/stop"})
}

func TestACallThatNeverReturnsCanBeGivenUp(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	w.hold("compute/resize", false)
	resize := anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`)
	anna.awaitStep(resize.ID, 1, "sent")
	anna.decide(resize.ID, "give-up")
	equal(t, "steps", anna.await(resize.ID, "cancelled").stepStates(), []string{"done", "abandoned", "done"})
	equal(t, "power", w.powerOf("web-01"), []string{"STARTED"})
}

func TestATaskThatNeverEnds(t *testing.T) {
	t.Parallel()
	begin := func(t *testing.T) (*world, *person, job) {
		w := newWorld(t)
		w.sim.StallTasks()
		anna := w.as(sim.Tenant)
		created := anna.submit(userAPI+"/clusters", newCluster("edge", ""))
		anna.awaitStep(created.ID, 0, "waiting")
		return w, anna, created
	}
	t.Run("can be cancelled", func(t *testing.T) {
		w, anna, created := begin(t)
		anna.decide(created.ID, "cancel")
		w.skip(5 * time.Second)
		contains(t, "the error", anna.await(created.ID, "cancelled").Error.Message, "may still take effect")
	})
	t.Run("is followed for 12 hours in all, by any number of workers", func(t *testing.T) {
		w, anna, created := begin(t)
		w.skip(11 * time.Hour)
		w.restart()
		polls := len(w.sim.Calls("tasks/get"))
		eventually(t, "the new worker", func() bool { return len(w.sim.Calls("tasks/get")) > polls+1 })
		w.skip(time.Hour + time.Minute)
		contains(t, "the error", anna.await(created.ID, "needs_attention").Steps[0].Error.Message, "has not ended in time")
	})
}

func TestCancellingAParentEndsAChildThatWaitsForAnotherJob(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	w.hold("compute/reset", true)
	anna.submit(userAPI+w.vmPath("web-01")+"/reset", "{}")
	bulk := anna.submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0", "at_once": 1}`)
	anna.reach(anna.children(bulk.ID)[0].ID, "queued")
	anna.decide(bulk.ID, "cancel")
	anna.await(bulk.ID, "cancelled")
	equal(t, "children", anna.childStates(bulk.ID), []string{"web-01 cancelled", "web-02 cancelled", "web-03 cancelled"})
}

func TestOwnJobsCanBeSeenAndCancelledWhileTheControllerIsDown(t *testing.T) {
	for _, how := range []string{"answers 502", "hangs"} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t, behindGateway, console(func(c *app.Config) { c.Auth.Trust = time.Nanosecond }))
			browser, script, olga := w.signedIn(sim.Tenant), w.as(sim.Tenant), w.signedIn(sim.Admin)
			stop := userAPI + w.vmPath("web-01") + "/stop"
			first, second := script.submit(stop, runAt(time.Hour)), script.submit(stop, runAt(time.Hour))
			if how == "hangs" {
				gate := make(chan struct{})
				w.sim.Inject(sim.Fault{Path: "user/list", Hold: gate})
				defer close(gate)
			} else {
				w.gateway.down()
				w.restart() // so that only the database knows these callers
				neverSeen := w.sim.TokenWith(sim.Tenant, sim.TokenOptions{Lifetime: time.Hour})
				stranger(t, w.url).withToken(neverSeen).get("/api/v1/jobs").expect(http.StatusBadGateway)
				olga.get("/jobs/" + first.ID).expect(http.StatusBadGateway)
				equal(t, "jobs that an admin sees", decode[listOf[job]](olga.get("/api/v1/jobs").expect(http.StatusOK)).Total, 0)
				for _, path := range []string{"/user", "/user/vms", "/admin/audit"} {
					page := olga.get(path).expect(http.StatusBadGateway)
					contains(t, path, page.body, "Sign out", `id="sidebar"`, "data-retry")
				}
			}
			page := browser.get("/jobs/" + first.ID).expect(http.StatusOK)
			contains(t, "the job's page", page.text(), "The controller is not answering")
			contains(t, "after Cancel", page.submit("form[action$='/cancel']", nil).expect(http.StatusOK).text(), "Cancelled")
			equal(t, "a script's cancel", script.submit("/api/v1/jobs/"+second.ID+"/cancel", "").State, "cancelled")
		})
	}
}

func TestATokenThatWasRejectedOpensNothingInAnOutage(t *testing.T) {
	w := newWorld(t, behindGateway, console(func(c *app.Config) { c.Auth.Trust = time.Nanosecond }))
	anna := w.as(sim.Tenant)
	anna.submit(userAPI+w.vmPath("web-01")+"/stop", runAt(time.Hour))
	w.sim.RevokeTokens()
	anna.get("/api/v1/jobs").expect(http.StatusUnauthorized)
	w.gateway.down()
	anna.get("/api/v1/jobs").expect(http.StatusBadGateway)
}

func TestAnOverviewThatCannotBeReadSaysSoOnce(t *testing.T) {
	w := newWorld(t, behindGateway)
	for mode, login := range modeUsers {
		p := w.signedIn(login)
		outage := w.gateway.down()
		page := p.get("/" + mode)
		equal(t, "it asks again by itself", page.find("#live[data-poll]").Length(), 1)
		equal(t, "times that the "+mode+" overview says it", strings.Count(page.text(), "The controller failed"), 1)
		outage.remove()
	}
}

func TestAParentsRetryRunsOnlyWhatIsChosen(t *testing.T) {
	w := newWorld(t, behindGateway)
	anna := w.signedIn(sim.Tenant)
	release := w.hold("compute/reset", true)
	anna.submit(userAPI+w.vmPath("web-01")+"/reset", "{}")
	bulk := anna.submit(userAPI+"/vms/bulk/reboot", `{"at_once": 1, "ids": `+w.ids("web-01", "web-02", "web-03")+`}`)
	givenUp, refused, cancelled := anna.children(bulk.ID)[0], anna.children(bulk.ID)[1], anna.children(bulk.ID)[2]
	w.gateway.answer(gatewayReply{path: "compute/reboot", times: 1, status: http.StatusInternalServerError})
	w.sim.Inject(refusal("compute/reboot"))
	anna.decide(cancelled.ID, "cancel")
	release()
	anna.reach(givenUp.ID, "needs_attention")
	anna.decide(givenUp.ID, "give-up")
	anna.await(bulk.ID, "failed")
	reboots := func() []int { return []int{w.vm("web-01").Reboots, w.vm("web-02").Reboots, w.vm("web-03").Reboots} }

	preview := anna.get("/jobs/"+bulk.ID).submit("form[action$='/retry']", nil).expect(http.StatusOK)
	contains(t, "the preview", preview.text(), "Its outcome is not known", "not today", "A person cancelled it")
	equal(t, "what is ticked", preview.values("#reruns")["children"], []string{"", refused.ID})
	equal(t, "reboots before it is confirmed", reboots(), []int{0, 0, 0})
	preview.submit("#reruns", nil).expect(http.StatusOK)
	anna.await(bulk.ID, "failed")
	equal(t, "reboots", reboots(), []int{0, 1, 0})

	retry := "/api/v1/jobs/" + bulk.ID + "/retry"
	contains(t, "a dry run", anna.post(retry+"?dry_run=true", "").expect(http.StatusOK).body, `"by_default":false`)
	contains(t, "a plain retry", anna.post(retry, "").expect(http.StatusConflict).body, "None of them")
	anna.post(retry, fmt.Sprintf(`{"children": [%q]}`, givenUp.ID)).expect(http.StatusConflict)
	anna.post(retry, fmt.Sprintf(`{"childs": [%q]}`, cancelled.ID)).expect(http.StatusBadRequest)
	anna.submit(retry, fmt.Sprintf(`{"children": [%q]}`, cancelled.ID))
	anna.await(bulk.ID, "failed")
	equal(t, "reboots once it is chosen", reboots(), []int{0, 1, 1})
}

func TestAnAnswerThatIsSentTwiceCountsOnce(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	w.sim.Inject(sim.Fault{Path: "compute/reboot", AfterEffect: true, Status: http.StatusInternalServerError})
	reboot := anna.await(anna.submit(userAPI+w.vmPath("web-01")+"/reboot", "{}").ID, "needs_attention")
	page := anna.get("/jobs/" + reboot.ID)
	for range 2 {
		equal(t, "the page after it", page.submit("form[action$='/send-again']", nil).expect(http.StatusOK).jobID(), reboot.ID)
		anna.await(reboot.ID, "needs_attention")
	}
	equal(t, "reboots", w.vm("web-01").Reboots, 2)
}

func TestADecisionAfterTheSessionEndedLeadsBackToTheJob(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	w.sim.Inject(refusal("compute/reboot"))
	failed := anna.await(anna.submit(userAPI+w.vmPath("web-01")+"/reboot", "{}").ID, "failed")
	page := anna.get("/jobs/" + failed.ID)
	anna.postForm("/logout", nil)
	login := page.submit("form[action$='/retry']", nil)
	back := anna.get("/auth/decs3o/start?"+login.at.RawQuery).submit("form", url.Values{"username": {sim.Tenant}})
	equal(t, "the page after signing in", back.expect(http.StatusOK).jobID(), failed.ID)
	equal(t, "writes", w.writes(), nil)
}

func TestAFailedJobLeadsBackToItsFormWithoutSecrets(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	w.sim.Inject(refusal("kvmx86/create"))
	input := newVM(`, "ram": "3 GB", "disks": [{"disk": "spare-data"}], "cloud_init": "hostname: ` + secretMark + `"`)
	failed := anna.await(anna.submit(userAPI+"/vms", input).ID, "failed")
	link := anna.get("/jobs/"+failed.ID).find("a:contains('Back to the form')").AttrOr("href", "")
	lacks(t, "the form for an admin", w.signedIn(sim.Admin).get(link).body, "app-01")
	form := anna.get(link).expect(http.StatusOK).harmless()
	contains(t, "the form", form.text(), "not filled in again")
	anna.await(form.send(nil), "succeeded")
	vm := w.vm("app-01")
	equal(t, "the VM", fmt.Sprint(vm.RAM, " ", len(vm.Disks), " ", vm.Userdata), "3072 2 ")

	w.sim.Inject(refusal("compute/tagAdd"))
	bulk := anna.await(anna.submit(userAPI+"/vms/bulk/tag", `{"match": "q=web-0", "tags": "v=1"}`).ID, "failed")
	contains(t, "a bulk job's form", anna.get(bulk.FormURL).text(), "Will change (1)", "Already so (2)")
}

func TestABulkRequestPastALimitIsRefusedBeforeEachIsRead(t *testing.T) {
	w := newWorld(t, vms(200), console(func(c *app.Config) { c.MaxJobs = 50 }))
	anna, reboot := w.as(sim.Tenant), userAPI+"/vms/bulk/reboot"
	anna.post(reboot, `{"match": "q=calc"}`).expect(http.StatusTooManyRequests)
	anna.post(reboot, `{"match": "q=calc-00001", "at_once": 33}`).expect(http.StatusUnprocessableEntity)
	equal(t, "VMs read", len(w.sim.Calls("compute/get")), 1)
}
