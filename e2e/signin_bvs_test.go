package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// beforeSSO runs f before each request for one of the provider's endpoints. If f returns true, it has answered.
func beforeSSO(endpoint string, f func(http.ResponseWriter, *http.Request) bool) harness.Option {
	return func(s *harness.Setup) {
		s.Proxy = func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "/openid-connect/"+endpoint) || !f(w, r) {
					next.ServeHTTP(w, r)
				}
			})
		}
	}
}

// beforeRefresh runs f before each refresh at bvs.
func beforeRefresh(f func()) harness.Option {
	return beforeSSO("token", func(_ http.ResponseWriter, r *http.Request) bool {
		if r.FormValue("grant_type") == "refresh_token" {
			f()
		}
		return false
	})
}

func throughBVS(w *harness.World) *harness.Person {
	p := harness.Stranger(w.T, w.URL)
	p.ThroughSSO("bvs", sim.Tenant).Expect(http.StatusOK)
	return p
}

// signOut goes on to the provider if a browser would.
func signOut(p *harness.Person) harness.Reply {
	page := p.PostForm("/logout", nil).Expect(http.StatusOK)
	if _, address, goesOn := strings.Cut(page.Header.Get("Refresh"), "url="); goesOn {
		return p.Get(address).Expect(http.StatusOK)
	}
	return page
}

func rebootTonight(w *harness.World, p *harness.Person) harness.Job {
	return p.Submit(userAPI+w.VMPath("web-01")+"/reboot", runAt(time.Hour))
}

// runsTonight moves the clock to the time of rebootTonight, when only a refresh gives a good token.
func runsTonight(w *harness.World, j harness.Job) {
	w.Sim.ExpireTokens()
	w.Skip(time.Hour)
	w.As(sim.Admin).AwaitPast(j.ID, "succeeded")
}

func awaitTime(t *testing.T, what string, after time.Duration) {
	at := time.Now().Add(after)
	expect.Eventually(t, what, func() bool { return time.Now().After(at) })
}

func signOuts(w *harness.World) [2]int {
	ended, revoked := w.Sim.BVSSignOuts()
	return [2]int{ended, revoked}
}

func TestAWaitingJobOutlivesTheProvidersSessionLimits(t *testing.T) {
	const limit = 6 * time.Second
	for name, realm := range map[string]sim.BVSOptions{
		"idle, by renewal":          {SessionIdle: limit, SingleUse: true, Offline: sim.OfflineNotForClient},
		"most, by an offline token": {SessionMax: limit},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			w.Sim.SetBVS(realm)
			tonight := rebootTonight(w, throughBVS(w))
			w.Restart()
			awaitTime(t, "the limit to pass", limit+time.Second)
			runsTonight(w, tonight)
		})
	}
}

func TestKeepingAliveGoesOnAfterTheProviderHasFailed(t *testing.T) {
	var refreshes atomic.Int32
	expired := make(chan struct{})
	w := harness.NewWorld(t, beforeSSO("token", func(w http.ResponseWriter, r *http.Request) bool {
		if r.FormValue("grant_type") != "refresh_token" {
			return false
		}
		if refreshes.Add(1) > 1 {
			select { // so that the token which this gives is not expired with the old ones
			case <-expired:
			case <-r.Context().Done():
			}
			return false
		}
		w.WriteHeader(http.StatusForbidden) // a gateway's, which says nothing of the token
		return true
	}))
	w.Sim.SetBVS(sim.BVSOptions{SessionIdle: 9 * time.Second, SingleUse: true, Offline: sim.OfflineNotForClient})
	tonight := rebootTonight(w, throughBVS(w))
	expect.Eventually(t, "a second attempt", func() bool { return refreshes.Load() > 1 })
	w.Sim.ExpireTokens()
	close(expired)
	w.Skip(time.Hour)
	w.As(sim.Admin).AwaitPast(tonight.ID, "succeeded")
}

func TestTheTokenOfASessionThatTimesOutIsRevoked(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.SessionIdle = 2 * time.Second }))
	throughBVS(w)
	expect.Eventually(t, "the revocation", func() bool { return signOuts(w)[1] == 1 })
}

func TestSigningOutOfASessionThatTimedOutMakesTheNextSignInAsk(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.SessionIdle = 2 * time.Second }))
	anna := throughBVS(w)
	expect.Eventually(t, "the revocation", func() bool { return signOuts(w)[1] == 1 })
	signOut(anna)
	expect.Contains(t, "the next sign-in", anna.Get("/auth/bvs/start").Text(), "Simulated SSO")
}

func TestANewSignInTakesOverJobsWhoseTokenWillNotLast(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.SetBVS(sim.BVSOptions{SessionMax: 6 * time.Second, Offline: sim.OfflineNotForUser})
	tonight := rebootTonight(w, throughBVS(w))
	expect.Contains(t, "the warning", strings.Join(tonight.Warnings, " "), "sign-in")
	awaitTime(t, "the session to end", 6*time.Second)
	w.Sim.SetBVS(sim.BVSOptions{})
	throughBVS(w)
	runsTonight(w, tonight)
}

func TestANameThatOnlyUserInfoGives(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.SetBVS(sim.BVSOptions{NamesOnlyAtUserInfo: true, Offline: sim.OfflineNotForUser})
	typed := harness.Stranger(t, w.URL)
	typed.SignInWith("bvs", "anna", sim.Password(sim.Tenant)).Expect(http.StatusOK)
	for _, anna := range []*harness.Person{throughBVS(w), typed} {
		expect.Equal(t, "owner", rebootTonight(w, anna).Owner, "anna@"+w.Config.Auth.Issuer)
	}
}

func TestSignOutEndsWhatItCanAtTheProviderAndSparesJobs(t *testing.T) {
	for name, c := range map[string]struct {
		offline           sim.OfflinePolicy
		job, signsInAgain bool
		endedAndRevoked   [2]int
		says              string
	}{
		"no job":                       {endedAndRevoked: [2]int{1, 1}, says: "You have signed out"},
		"a job with an offline token":  {job: true, endedAndRevoked: [2]int{1, 0}, says: "still hold a token"},
		"a job that needs the session": {offline: sim.OfflineNotForClient, job: true, says: "ask for your credentials"},
		"a job of an earlier sign-in": {offline: sim.OfflineNotForClient, job: true, signsInAgain: true,
			says: "still hold a token"},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			w.Sim.SetBVS(sim.BVSOptions{Offline: c.offline})
			anna := throughBVS(w)
			var tonight harness.Job
			if c.job {
				tonight = rebootTonight(w, anna)
			}
			if c.signsInAgain {
				expect.Equal(t, "page with a session at the provider", anna.Get("/auth/bvs/start").At.Path, "/user")
			}
			expect.Contains(t, "the page", signOut(anna).Text(), c.says)
			expect.Equal(t, "sessions ended and revoked", signOuts(w), c.endedAndRevoked)
			signOut(anna)
			expect.Contains(t, "the next sign-in", anna.Get("/auth/bvs/start").Text(), "Simulated SSO")
			if c.job {
				runsTonight(w, tonight)
				expect.Eventually(t, "the revocation after the last job", func() bool { return signOuts(w)[1] == 1 })
			}
		})
	}
}

func TestSignOutWorksWhileTheProviderIsDown(t *testing.T) {
	w := harness.NewWorld(t, beforeSSO("logout", func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusBadGateway)
		return true
	}))
	anna := throughBVS(w)
	expect.Contains(t, "the page", signOut(anna).Text(), "ask for your credentials")
	anna.Get("/api/v1/jobs").Expect(http.StatusUnauthorized)
}

func TestAWrongPasswordIsSentOnce(t *testing.T) {
	var sent atomic.Int32
	w := harness.NewWorld(t, beforeSSO("token", func(http.ResponseWriter, *http.Request) bool {
		sent.Add(1)
		return false
	}))
	harness.Stranger(t, w.URL).SignInWith("bvs", "anna", "wrong").Expect(http.StatusUnauthorized)
	expect.Equal(t, "times sent", sent.Load(), 1)
}

func TestTheProvidersTroublesAreNotBlamedOnThePassword(t *testing.T) {
	forbid := func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusForbidden)
		return true
	}
	for name, c := range map[string]struct {
		option harness.Option
		says   string
	}{
		"a wrong client secret": {harness.WithConfig(func(c *app.Config) { c.Auth.AppSecret = "x" }), "console itself"},
		"a dead key endpoint":   {beforeSSO("certs", forbid), "did not answer properly"},
		"a gateway's 403":       {beforeSSO("token", forbid), "did not answer properly"},
	} {
		t.Run(name, func(t *testing.T) {
			p := harness.Stranger(t, harness.NewWorld(t, c.option).URL)
			typed := p.SignInWith("bvs", "anna", sim.Password(sim.Tenant))
			for _, page := range []harness.Reply{typed, p.ThroughSSO("bvs", sim.Tenant)} {
				expect.Contains(t, "the page", page.Expect(http.StatusBadGateway).Text(), c.says)
			}
		})
	}
}

func TestReplicasShareOneSlowRefresh(t *testing.T) {
	var refreshes atomic.Int32
	w := harness.NewWorld(t, beforeRefresh(func() {
		if refreshes.Add(1) == 1 {
			time.Sleep(6 * time.Second)
		}
	}))
	w.Sim.SetBVS(sim.BVSOptions{SingleUse: true})
	anna := throughBVS(w)
	people := []*harness.Person{anna, anna.At(replica(w))}
	for round := range int32(2) {
		w.Sim.ExpireTokens()
		var asking sync.WaitGroup
		for _, p := range people {
			asking.Go(func() { expect.Equal(t, "status", p.Get(userAPI+"/vms").Status, http.StatusOK) })
		}
		asking.Wait()
		expect.Equal(t, "refreshes", refreshes.Load(), round+1)
	}
}

func TestAGoodTokenDoesNotWaitForAHangingSSO(t *testing.T) {
	var hanging atomic.Bool
	gate := make(chan struct{})
	w := harness.NewWorld(t, beforeRefresh(func() {
		hanging.Store(true)
		<-gate
	}))
	defer close(gate)
	w.Sim.SetTokenLifetime(16 * time.Second)
	anna := throughBVS(w)
	anna.Client.Timeout = 5 * time.Second
	expect.Eventually(t, "a list during the refresh", func() bool {
		during := hanging.Load()
		anna.Get(userAPI + "/accounts").Expect(http.StatusOK)
		return during
	})
}

func TestSignInsInTwoTabsBothSucceed(t *testing.T) {
	w := harness.NewWorld(t)
	for _, authenticator := range []string{"bvs", "decs3o"} {
		anna, start := harness.Stranger(t, w.URL), "/auth/"+authenticator+"/start?next="
		tabs := []harness.Reply{anna.Get(start + "/jobs"), anna.Get(start + "/user/vms")}
		anna.Get("/auth/" + authenticator + "/callback?code=x&state=other").Expect(http.StatusBadRequest)
		for i, next := range []string{"/jobs", "/user/vms"} {
			page := tabs[i].Submit("form", url.Values{"username": {sim.Tenant}}).Expect(http.StatusOK)
			expect.Equal(t, "page", page.At.Path, next)
		}
		w.Sim.ExpireTokens()
		anna.Get(userAPI + "/vms").Expect(http.StatusOK)
	}
}
