package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// These tests are of the promise that nothing is stuck, and that every end has a way on.

func TestAStopThatTheGuestIgnoresCanBeEnded(t *testing.T) {
	for decision, login := range map[string]string{"cancel": sim.Tenant, "give-up": sim.Admin} {
		t.Run(decision, func(t *testing.T) {
			w := harness.NewWorld(t)
			w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").IgnoresShutdown = true })
			anna, vm := w.As(sim.Tenant), userAPI+w.VMPath("web-01")
			stop := anna.Submit(vm+"/stop", "{}")
			anna.AwaitStep(stop.ID, 0, "waiting")
			powerOff := anna.Submit(vm+"/power-off", "{}")
			w.As(login).Decide(stop.ID, decision)
			w.Skip(5 * time.Second)
			expect.Equal(t, "the stop's step", anna.Await(stop.ID, "cancelled").StepStates(), []string{"abandoned"})
			anna.Await(powerOff.ID, "succeeded")
			expect.Equal(t, "power", w.PowerOf("web-01"), []string{"STOPPED"})
		})
	}
}

func TestACancelledResizeSaysThatItsShutdownMayStillCome(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").IgnoresShutdown = true })
	anna := w.As(sim.Tenant)
	resize := anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`)
	anna.AwaitStep(resize.ID, 0, "waiting")
	anna.Decide(resize.ID, "cancel")
	expect.Contains(t, "the page", anna.Get("/jobs/"+resize.ID).Text(), "Cancelling", "Give up")
	w.Skip(time.Minute)
	expect.Contains(t, "the alert", anna.Await(resize.ID, "cancelled").Alert, "It may be off")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop"})
}

func TestACallThatNeverReturnsCanBeGivenUp(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Hold("compute/resize", false)
	resize := anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`)
	anna.AwaitStep(resize.ID, 1, "sent")
	anna.Decide(resize.ID, "give-up")
	expect.Equal(t, "steps", anna.Await(resize.ID, "cancelled").StepStates(), []string{"done", "abandoned", "done"})
	expect.Equal(t, "power", w.PowerOf("web-01"), []string{"STARTED"})
}

func TestATaskThatNeverEnds(t *testing.T) {
	t.Parallel()
	begin := func(t *testing.T) (*harness.World, *harness.Person, harness.Job) {
		w := harness.NewWorld(t)
		w.Sim.StallTasks()
		anna := w.As(sim.Tenant)
		created := anna.Submit(userAPI+"/clusters", newCluster("edge", ""))
		anna.AwaitStep(created.ID, 0, "waiting")
		return w, anna, created
	}
	t.Run("can be cancelled", func(t *testing.T) {
		w, anna, created := begin(t)
		anna.Decide(created.ID, "cancel")
		w.Skip(5 * time.Second)
		expect.Contains(t, "the error", anna.Await(created.ID, "cancelled").Error.Message, "may still take effect")
	})
	t.Run("is followed for 12 hours in all, by any number of workers", func(t *testing.T) {
		w, anna, created := begin(t)
		w.Skip(11 * time.Hour)
		w.Restart()
		polls := len(w.Sim.Calls("tasks/get"))
		expect.Eventually(t, "the new worker", func() bool { return len(w.Sim.Calls("tasks/get")) > polls+1 })
		w.Skip(time.Hour + time.Minute)
		expect.Contains(t, "the error", anna.Await(created.ID, "needs_attention").Steps[0].Error.Message,
			"has not ended in time")
	})
}

func TestCancellingAParentEndsAChildThatWaitsForAnotherJob(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Hold("compute/reset", true)
	anna.Submit(userAPI+w.VMPath("web-01")+"/reset", "{}")
	bulk := anna.Submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0", "at_once": 1}`)
	anna.Reach(anna.Children(bulk.ID)[0].ID, "queued")
	anna.Decide(bulk.ID, "cancel")
	anna.Await(bulk.ID, "cancelled")
	expect.Equal(t, "children", anna.ChildStates(bulk.ID),
		[]string{"web-01 cancelled", "web-02 cancelled", "web-03 cancelled"})
}

func TestOwnJobsCanBeSeenAndCancelledWhileTheControllerIsDown(t *testing.T) {
	for _, how := range []string{"answers 502", "hangs"} {
		t.Run(how, func(t *testing.T) {
			w := harness.NewWorld(t, harness.BehindGateway,
				harness.WithConfig(func(c *app.Config) { c.Auth.Trust = time.Nanosecond }))
			browser, script, olga := w.SignedIn(sim.Tenant), w.As(sim.Tenant), w.SignedIn(sim.Admin)
			stop := userAPI + w.VMPath("web-01") + "/stop"
			first, second := script.Submit(stop, runAt(time.Hour)), script.Submit(stop, runAt(time.Hour))
			if how == "hangs" {
				gate := make(chan struct{})
				w.Sim.Inject(sim.Fault{Path: "account/list", Hold: gate})
				defer close(gate)
			} else {
				w.Gateway.Down()
				w.Restart() // so that only the database knows these callers
				neverSeen := w.Sim.TokenWith(sim.Tenant, sim.TokenOptions{Lifetime: time.Hour})
				harness.Stranger(t, w.URL).WithToken(neverSeen).Get("/api/v1/jobs").Expect(http.StatusBadGateway)
				olga.Get("/jobs/" + first.ID).Expect(http.StatusBadGateway)
				expect.Equal(t, "jobs that an admin sees",
					harness.Decode[harness.List[harness.Job]](olga.Get("/api/v1/jobs").Expect(http.StatusOK)).Total, 0)
				for _, path := range []string{"/user", "/user/vms", "/admin/audit"} {
					page := olga.Get(path).Expect(http.StatusBadGateway)
					expect.Contains(t, path, page.Body, "Sign out", `id="sidebar"`, "data-retry")
				}
			}
			page := browser.Get("/jobs/" + first.ID).Expect(http.StatusOK)
			expect.Contains(t, "the job's page", page.Text(), "The controller is not answering")
			expect.Contains(t, "after Cancel", page.Submit("form[action$='/cancel']", nil).Expect(http.StatusOK).
				Text(), "Cancelled")
			expect.Equal(t, "a script's cancel", script.Submit("/api/v1/jobs/"+second.ID+"/cancel", "").State,
				"cancelled")
		})
	}
}

func TestATokenThatWasRejectedOpensNothingInAnOutage(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway,
		harness.WithConfig(func(c *app.Config) { c.Auth.Trust = time.Nanosecond }))
	anna := w.As(sim.Tenant)
	anna.Submit(userAPI+w.VMPath("web-01")+"/stop", runAt(time.Hour))
	w.Sim.RevokeTokens()
	anna.Get("/api/v1/jobs").Expect(http.StatusUnauthorized)
	w.Gateway.Down()
	anna.Get("/api/v1/jobs").Expect(http.StatusBadGateway)
}

func TestAnOverviewThatCannotBeReadSaysSoOnce(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	for mode, login := range harness.ModeUsers {
		p := w.SignedIn(login)
		outage := w.Gateway.Down()
		page := p.Get("/" + mode)
		expect.Equal(t, "it asks again by itself", page.Find("#live[data-poll]").Length(), 1)
		expect.Equal(t, "times that the "+mode+" overview says it", strings.Count(page.Text(), "The controller failed"),
			1)
		outage.Remove()
	}
}

func TestAParentsRetryRunsOnlyWhatIsChosen(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	anna := w.SignedIn(sim.Tenant)
	release := w.Hold("compute/reset", true)
	anna.Submit(userAPI+w.VMPath("web-01")+"/reset", "{}")
	bulk := anna.Submit(userAPI+"/vms/bulk/reboot", `{"at_once": 1, "ids": `+w.VMIDs("web-01", "web-02", "web-03")+`}`)
	givenUp, refused, cancelled := anna.Children(bulk.ID)[0], anna.Children(bulk.ID)[1], anna.Children(bulk.ID)[2]
	w.Gateway.Answer(harness.GatewayReply{Path: "compute/reboot", Times: 1, Status: http.StatusInternalServerError})
	w.Sim.Inject(harness.Refusal("compute/reboot"))
	anna.Decide(cancelled.ID, "cancel")
	release()
	anna.Reach(givenUp.ID, "needs_attention")
	anna.Decide(givenUp.ID, "give-up")
	anna.Await(bulk.ID, "failed")
	reboots := func() []int { return []int{w.VM("web-01").Reboots, w.VM("web-02").Reboots, w.VM("web-03").Reboots} }

	preview := anna.Get("/jobs/"+bulk.ID).Submit("form[action$='/retry']", nil).Expect(http.StatusOK)
	expect.Contains(t, "the preview", preview.Text(), "Its outcome is not known", "not today", "A person cancelled it")
	expect.Equal(t, "what is ticked", preview.Values("#reruns")["children"], []string{"", refused.ID})
	expect.Equal(t, "reboots before it is confirmed", reboots(), []int{0, 0, 0})
	preview.Submit("#reruns", nil).Expect(http.StatusOK)
	anna.Await(bulk.ID, "failed")
	expect.Equal(t, "reboots", reboots(), []int{0, 1, 0})

	retry := "/api/v1/jobs/" + bulk.ID + "/retry"
	expect.Contains(t, "a dry run", anna.Post(retry+"?dry_run=true", "").Expect(http.StatusOK).Body,
		`"by_default":false`)
	expect.Contains(t, "a plain retry", anna.Post(retry, "").Expect(http.StatusConflict).Body, "None of them")
	anna.Post(retry, fmt.Sprintf(`{"children": [%q]}`, givenUp.ID)).Expect(http.StatusConflict)
	anna.Post(retry, fmt.Sprintf(`{"childs": [%q]}`, cancelled.ID)).Expect(http.StatusBadRequest)
	anna.Submit(retry, fmt.Sprintf(`{"children": [%q]}`, cancelled.ID))
	anna.Await(bulk.ID, "failed")
	expect.Equal(t, "reboots once it is chosen", reboots(), []int{0, 1, 1})
}

func TestAnAnswerThatIsSentTwiceCountsOnce(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "compute/reboot", AfterEffect: true, Status: http.StatusInternalServerError})
	reboot := anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}").ID, "needs_attention")
	page := anna.Get("/jobs/" + reboot.ID)
	for range 2 {
		expect.Equal(t, "the page after it", page.Submit("form[action$='/send-again']", nil).Expect(http.StatusOK).
			JobID(), reboot.ID)
		anna.Await(reboot.ID, "needs_attention")
	}
	expect.Equal(t, "reboots", w.VM("web-01").Reboots, 2)
}

func TestADecisionAfterTheSessionEndedLeadsBackToTheJob(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	w.Sim.Inject(harness.Refusal("compute/reboot"))
	failed := anna.Await(anna.Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}").ID, "failed")
	page := anna.Get("/jobs/" + failed.ID)
	anna.PostForm("/logout", nil)
	login := page.Submit("form[action$='/retry']", nil)
	back := anna.Get("/auth/decs3o/start?"+login.At.RawQuery).Submit("form", url.Values{"username": {sim.Tenant}})
	expect.Equal(t, "the page after signing in", back.Expect(http.StatusOK).JobID(), failed.ID)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestAFailedJobLeadsBackToItsFormWithoutSecrets(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	w.Sim.Inject(harness.Refusal("kvmx86/create"))
	input := newVM(`, "ram": "3 GB", "disks": [{"disk": "spare-data"}], "cloud_init": "hostname: ` +
		harness.SecretMark + `"`)
	failed := anna.Await(anna.Submit(userAPI+"/vms", input).ID, "failed")
	link := anna.Get("/jobs/"+failed.ID).Find("a:contains('Back to the form')").AttrOr("href", "")
	expect.Lacks(t, "the form for an admin", w.SignedIn(sim.Admin).Get(link).Body, "app-01")
	form := anna.Get(link).Expect(http.StatusOK).Harmless()
	expect.Contains(t, "the form", form.Text(), "not filled in again")
	anna.Await(form.Send(nil), "succeeded")
	vm := w.VM("app-01")
	expect.Equal(t, "the VM", fmt.Sprint(vm.RAM, " ", len(vm.Disks), " ", vm.Userdata), "3072 2 ")

	w.Sim.Inject(harness.Refusal("compute/tagAdd"))
	bulk := anna.Await(anna.Submit(userAPI+"/vms/bulk/tag", `{"match": "q=web-0", "tags": "v=1"}`).ID, "failed")
	expect.Contains(t, "a bulk job's form", anna.Get(bulk.FormURL).Text(), "Will change (1)", "Already so (2)")
}

func TestABulkRequestPastALimitIsRefusedBeforeEachIsRead(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(200), harness.WithConfig(func(c *app.Config) { c.MaxJobs = 50 }))
	anna, reboot := w.As(sim.Tenant), userAPI+"/vms/bulk/reboot"
	anna.Post(reboot, `{"match": "q=calc"}`).Expect(http.StatusTooManyRequests)
	anna.Post(reboot, `{"match": "q=calc-00001", "at_once": 33}`).Expect(http.StatusUnprocessableEntity)
	expect.Equal(t, "VMs read", len(w.Sim.Calls("compute/get")), 1)
}
