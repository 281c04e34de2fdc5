package e2e

import (
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const awaiting = "awaiting_approval"

// twoAdministrators makes the neighbour an administrator of the tenant's account too.
func twoAdministrators(w *harness.World) (anna harness.Session, marat *harness.Person) {
	w.Sim.With(func(c *sim.Cloud) {
		account := c.Account("northwind-retail")
		account.ACL = append(account.ACL, sim.Grant{User: c.User(sim.Neighbour), Right: sim.RightAdmin})
	})
	return tenantOf(w), w.As(sim.Neighbour)
}

func askFor(s harness.Session, named, input string) harness.Job {
	s.World.T.Helper()
	j := s.Submit("/api/v1"+s.Path(named), input)
	expect.Equal(s.World.T, "the state of "+named, j.State, awaiting)
	return j
}

func verdictPath(j harness.Job, verdict string) string { return "/api/v1/jobs/" + j.ID + "/" + verdict }

func requestsOf(p *harness.Person) int {
	return harness.Decode[harness.List[harness.Job]](p.Get("/api/v1/jobs?state=" + awaiting).Expect(http.StatusOK)).
		Total
}

func TestASecondPersonApprovesADelete(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := twoAdministrators(w)
	protect(anna, "vms/db-01", withAnother)
	expect.Contains(t, "the dry run", anna.Post("/api/v1"+anna.Path("vms/db-01/delete")+"?dry_run=true", "{}").Body,
		`"needs_approval":true`)
	j := askFor(anna, "vms/db-01/delete", "{}")
	anna.Act("vms/db-01/reboot", "{}") // which it does not hold up
	w.Restart()

	byBVS, byPassword := harness.Stranger(t, w.URL), harness.Stranger(t, w.URL)
	byBVS.ThroughSSO("bvs", sim.Tenant)
	byPassword.SignInWith("legacy", sim.Tenant, sim.Password(sim.Tenant))
	anna.Post(verdictPath(j, "approve"), "").Expect(http.StatusForbidden)
	for _, again := range []*harness.Person{byBVS, byPassword} {
		status := again.Post(verdictPath(j, "approve"), "").Status
		expect.Equal(t, "the owner is refused", status == http.StatusForbidden || status == http.StatusNotFound, true)
	}
	for _, login := range []string{sim.Reader, "dmitry", "irina"} {
		w.As(login).Post(verdictPath(j, "approve"), "").Expect(http.StatusNotFound)
		w.As(login).Get("/api/v1/jobs/" + j.ID).Expect(http.StatusNotFound)
		expect.Equal(t, "requests of "+login, requestsOf(w.As(login)), 0)
	}
	expect.Equal(t, "requests", []int{requestsOf(marat), requestsOf(anna.Person)}, []int{1, 1})
	expect.Equal(t, "decisions", marat.Job(j.ID).Decisions, []string{"approve", "reject"})
	expect.Equal(t, "the owner's", anna.Job(j.ID).Decisions, []string{"cancel"})
	expect.Contains(t, "what is approved", marat.Get("/api/v1/jobs/"+j.ID).Body, "db-01-data", "It holds the orders")
	marat.Post(verdictPath(j, "approve")+"?dry_run=true", "").Expect(http.StatusOK)
	expect.Equal(t, "writes", w.WritesTo("db-01"), []string{"reboot"})

	var approvals atomic.Int32
	var approving sync.WaitGroup
	for _, p := range []*harness.Person{marat, marat.At(replicaIfShared(w)), w.As(sim.Admin)} {
		approving.Go(func() {
			if p.Post(verdictPath(j, "approve"), "").Status == http.StatusAccepted {
				approvals.Add(1)
			}
		})
	}
	approving.Wait()
	expect.Equal(t, "approvals that counted", approvals.Load(), 1)
	marat.Await(j.ID, "succeeded")
	marat.Post(verdictPath(j, "reject"), "").Expect(http.StatusConflict)
	expect.Equal(t, "the VM", w.VM("db-01").Status, "DELETED")
	expect.Contains(t, "the audit log", w.As(sim.Admin).Get("/api/v1/admin/audit?event=job_decision").Body, "approve")
	askFor(anna, "vms/db-01/delete", `{"confirm": "db-01"}`) // as it is protected in the recycle bin too
}

func TestARequestIsRejectedCancelledOrExpires(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := twoAdministrators(w)
	protect(anna, "accounts/northwind-retail", withAnother)
	rejected, cancelled := askFor(anna, "vms/web-01/delete", "{}"), askFor(anna, "vms/web-02/delete", "{}")
	expired, tooLate := askFor(anna, "vms/web-03/delete", "{}"), askFor(anna, "vms/db-01/delete", runAt(time.Hour))
	marat.Decide(rejected.ID, "reject")
	marat.Post(verdictPath(cancelled, "cancel"), "").Expect(http.StatusNotFound)
	anna.Decide(cancelled.ID, "cancel")
	expect.Contains(t, "why", anna.Job(rejected.ID).Error.Message, "marat", "rejected")
	w.Skip(2 * time.Hour)
	anna.Reach(tooLate.ID, "cancelled")
	expect.Equal(t, "a request within its day", anna.Job(expired.ID).State, awaiting)
	w.Skip(23 * time.Hour)
	for _, j := range []harness.Job{rejected, cancelled, expired, tooLate} {
		marat.Post(verdictPath(j, "approve"), "").Expect(http.StatusConflict)
		anna.Reach(j.ID, "cancelled")
	}
	expect.Contains(t, "why", anna.Job(expired.ID).Error.Message, "expired")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestLiftingOrWeakeningAProtectionNeedsASecondPerson(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := twoAdministrators(w)
	protect(anna, "vms/db-01", withAnother)
	lift, weaken := askFor(anna, "vms/db-01/unprotect", "{}"), askFor(anna, "vms/db-01/protect",
		`{"second_person": false}`)
	reword, doomed := askFor(anna, "vms/db-01/protect", `{"reason": "Audit"}`), askFor(anna, "vms/db-01/delete", "{}")
	marat.Decide(reword.ID, "approve")
	anna.Await(reword.ID, "succeeded")
	for _, outdated := range []harness.Job{lift, weaken, doomed} { // they were shown another protection
		marat.Decide(outdated.ID, "approve")
		anna.Await(outdated.ID, "failed")
	}
	expect.Equal(t, "writes", w.Writes(), nil)

	lift = askFor(anna, "vms/db-01/unprotect", "{}")
	marat.Decide(lift.ID, "approve")
	anna.Await(lift.ID, "succeeded")
	anna.Act("vms/db-01/delete", "{}")
}

func TestAnApprovalCoversOnlyWhatWasShown(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := twoAdministrators(w)
	protect(anna, "resource-groups/staging", withAnother)
	grown := askFor(anna, "resource-groups/staging/delete", `{"with_contents": true}`)
	forbidden := askFor(anna, "vms/stage-app/delete", "{}")
	anna.Run(userAPI+"/vms", inStaging("newcomer", ""))
	marat.Decide(grown.ID, "approve")
	expect.Contains(t, "why", anna.Await(grown.ID, "failed").Error.Message, "newcomer")

	protect(anna, "vms/stage-app", forOrders)
	forbiddenByProtection(anna, "vms/stage-app/delete", "{}")
	marat.Decide(forbidden.ID, "approve")
	expect.Contains(t, "why", anna.Await(forbidden.ID, "failed").Error.Message, protectedText)
	expect.Equal(t, "deletes", len(w.Sim.Calls("/delete")), 0)

	waiting := askFor(anna, "vms/stage-data/delete", "{}")
	w.Sim.With(func(c *sim.Cloud) {
		acl := c.Account("northwind-retail").ACL
		acl[len(acl)-1].Right = sim.RightWrite
	})
	marat.Post(verdictPath(waiting, "approve"), "").Expect(http.StatusNotFound)
}

func TestABulkJobWaitsAsAWholeAndARetryAsksAgain(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := twoAdministrators(w)
	protect(anna, "vms/web-02", withAnother)
	j := anna.Submit(userAPI+"/vms/bulk/delete", `{"at_once": 1, "ids": `+w.VMIDs("web-02", "web-03")+`}`)
	expect.Equal(t, "state", j.State, awaiting)
	anna.Act("vms/web-03/reboot", "{}")
	child := anna.Children(j.ID)[0]
	marat.Post(verdictPath(child, "approve"), "").Expect(http.StatusConflict)
	expect.Contains(t, "the page", marat.Get("/jobs/"+j.ID).Expect(http.StatusOK).Text(), "web-02", "web-03")

	w.Sim.Inject(harness.Refusal("compute/delete"))
	marat.Decide(j.ID, "approve")
	anna.Await(j.ID, "failed")
	anna.Decide(j.ID, "retry")
	anna.Await(j.ID, awaiting)
	anna.Act("vms/web-02/reboot", "{}")
	marat.Decide(j.ID, "approve")
	anna.Await(j.ID, "succeeded")
	expect.Equal(t, "the VMs", w.VM("web-02").Status+w.VM("web-03").Status, "DELETEDDELETED")

	// Nobody answers for, or reads of, an account that is not theirs.
	protect(anna, "vms/web-01", withAnother)
	across := w.As(sim.Admin).Submit("/api/v1/admin/vms/bulk/delete", `{"ids": `+w.VMIDs("web-01", "tracker-01")+`}`)
	anna.Post(verdictPath(across, "approve"), "").Expect(http.StatusNotFound)
	marat.Decide(across.ID, "reject")
	expect.Equal(t, "children", w.As(sim.Admin).ChildStates(across.ID),
		[]string{"web-01 cancelled", "tracker-01 cancelled"})
}

func TestAnApprovedJobKeepsItsTimeAndARetryAsksAgain(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := twoAdministrators(w)
	protect(anna, "vms/batch-01", withAnother)
	j := askFor(anna, "vms/batch-01/delete", runAt(time.Hour))
	marat.Decide(j.ID, "approve")
	anna.Await(j.ID, "scheduled")
	w.Sim.Inject(harness.Refusal("compute/delete"))
	w.Skip(time.Hour)
	anna.AwaitPast(j.ID, "failed")
	anna.Decide(j.ID, "retry")
	anna.Await(j.ID, awaiting)
	marat.Decide(j.ID, "approve")
	anna.Await(j.ID, "succeeded")
	expect.Equal(t, "the VM", w.VM("batch-01").Status, "DELETED")
}

func TestApprovingFromThePages(t *testing.T) {
	w := harness.NewWorld(t)
	tenant, _ := twoAdministrators(w)
	protect(tenant, "vms/db-01", withAnother)
	anna, marat, vm := w.SignedIn(sim.Tenant), w.SignedIn(sim.Neighbour), "/user"+w.VMPath("db-01")
	form := anna.Get(vm + "/delete")
	expect.Contains(t, "the form", form.Find("#form-approval").Text(), "a second person must approve")
	id := form.Send(url.Values{"_reason": {"Replaced by db-02"}})
	expect.Equal(t, "the owner's buttons to approve", anna.Get("/jobs/"+id).Find("[action$=approve]").Length(), 0)

	for _, page := range []string{"/jobs", vm, "/jobs?state=" + awaiting} {
		expect.Equal(t, "links on "+page, marat.Get(page).Find(`main a[href="/jobs/`+id+`"]`).Length(), 1)
	}
	expect.Contains(t, "the front page", marat.Get("/user").Text(), "Waiting for your approval")
	page := marat.Get("/jobs/" + id)
	expect.Contains(t, "the job", page.Text(), "asks for your approval", "Replaced by db-02", "db-01-data")
	page.Submit("[action$=approve]", url.Values{"question": {"an earlier one"}})
	anna.Await(id, awaiting)
	page.Submit("[action$=approve]", nil)
	page.Submit("[action$=reject]", nil).Expect(http.StatusOK)
	anna.Await(id, "succeeded")
	expect.Contains(t, "the job", anna.Get("/jobs/"+id).Text(), "Approved by", "marat")
}
