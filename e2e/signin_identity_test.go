package e2e

import (
	"net/http"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// checkEachRequest makes every request one that finds the last check of its token too old.
var checkEachRequest = harness.WithConfig(func(c *app.Config) { c.Auth.Trust = time.Nanosecond })

func TestEachWayToSignInHasAReadableNameAndOwnsWhatItMakes(t *testing.T) {
	for authenticator, shown := range map[string]string{"bvs": "anna (BVS)", "legacy": "anna (controller)"} {
		t.Run(authenticator, func(t *testing.T) {
			w := harness.NewWorld(t, harness.WithConfig(longProof))
			anna := harness.Stranger(t, w.URL)
			anna.SignInWith(authenticator, "anna", sim.Password(sim.Tenant)).Expect(http.StatusOK)
			expect.Equal(t, "hints with no other list", anna.Get("/jobs").Find("#other-lists").Length(), 0)

			w.Sim.Inject(sim.Fault{Path: "compute/clone", Drop: true, AfterEffect: true})
			clone := anna.Run(userAPI+w.VMPath("batch-01")+"/clone", `{"name": "batch-02"}`)
			for _, path := range []string{"/jobs", "/jobs/" + clone.ID} {
				page := anna.Get(path)
				expect.Contains(t, path, page.Text(), shown)
				expect.Lacks(t, path, page.Find("body").Text(), "/realms/", "@legacy")
			}
			expect.Contains(t, "the hint", w.SignedIn(sim.Tenant).Get("/jobs").Find("#other-lists").Text(), shown)
			expect.Equal(t, "a neighbour's hints", w.SignedIn(sim.Neighbour).Get("/jobs").Find("#other-lists").Length(),
				0)
		})
	}
}

func TestADeletedUserIsSignedOutAtOnce(t *testing.T) {
	for _, path := range []string{"/user", "/user/vms"} {
		t.Run(path, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna, script := w.SignedIn(sim.Tenant), w.As(sim.Tenant)
			w.Sim.With(func(c *sim.Cloud) { c.User(sim.Tenant).Status = "DELETED" })
			page := anna.Get(path)
			expect.Equal(t, "page", page.At.Path, "/login")
			expect.Contains(t, "the page", page.Text(), "no longer knows you")
			anna.Get("/api/v1/jobs").Expect(http.StatusUnauthorized)
			script.Get("/api/v1/jobs").Expect(http.StatusForbidden)
		})
	}
}

func TestATokenCheckCostsOneCall(t *testing.T) {
	for _, login := range []string{sim.Tenant, sim.Admin, sim.Reader} {
		t.Run(login, func(t *testing.T) {
			w := harness.NewWorld(t, checkEachRequest, harness.WithVersion(sim.V46))
			w.Sim.With(func(c *sim.Cloud) { c.User(login).Denied = []string{"storage_policy/list"} })
			p := w.SignedIn(login)
			w.Sim.ExpireTokens() // so that a new token is checked too
			before := len(w.Sim.Calls(""))
			for range 5 {
				p.Get("/api/v1/jobs").Expect(http.StatusOK)
			}
			calls := w.Sim.Calls("")[before:]
			expect.Equal(t, "calls", len(calls), 5)
			for _, call := range calls {
				expect.Equal(t, "status of "+call.Path, call.Status, http.StatusOK)
			}
			expect.Equal(t, "read-only", p.Get("/jobs").Find("#read-only").Length() == 1, login == sim.Reader)
		})
	}
}

func TestTheAdminRightIsLostAtTheNextCheckAndRegainedByAsking(t *testing.T) {
	w := harness.NewWorld(t, checkEachRequest)
	olga, others := w.SignedIn(sim.Admin), "/api/v1/jobs/"+rebootTonight(w, w.As(sim.Tenant)).ID
	olga.Get(others).Expect(http.StatusOK)
	w.Sim.With(func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"user/list"} })
	olga.Get(others).Expect(http.StatusNotFound)
	w.Sim.With(func(c *sim.Cloud) { c.User(sim.Admin).Denied = nil })
	olga.Get("/admin/audit").Expect(http.StatusOK)
	olga.Get(others).Expect(http.StatusOK)
}
