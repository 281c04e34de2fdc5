package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/auth"
	"decort-console/internal/sim"
)

func TestEachWayToSignIn(t *testing.T) {
	keyID, keySecret := sim.AppKey(sim.Tenant)
	for name, c := range map[string]struct {
		signIn    func(*harness.World, *harness.Person) harness.Reply
		owner     string
		refreshes bool
	}{
		"decs3o redirect": {func(_ *harness.World, p *harness.Person) harness.Reply {
			return p.ThroughSSO("decs3o", sim.Tenant)
		}, "anna@decs3o", true},
		"decs3o key": {func(_ *harness.World, p *harness.Person) harness.Reply {
			return p.SignInWith("decs3o", " "+keyID, keySecret+"\n")
		}, "anna@decs3o", true},
		"bvs redirect": {func(_ *harness.World, p *harness.Person) harness.Reply {
			return p.ThroughSSO("bvs", sim.Tenant)
		}, "/realms/" + sim.Domain, true},
		"bvs password": {func(_ *harness.World, p *harness.Person) harness.Reply {
			return p.SignInWith("bvs", "anna ", sim.Password(sim.Tenant))
		}, "/realms/" + sim.Domain, true},
		"legacy": {func(_ *harness.World, p *harness.Person) harness.Reply {
			return p.SignInWith("legacy", "anna", sim.Password(sim.Tenant))
		}, "anna@legacy", false},
		"a pasted 12 KB token": {func(w *harness.World, p *harness.Person) harness.Reply {
			return p.SignInWith("jwt", "",
				" Bearer  "+w.Sim.TokenWith(sim.Tenant, sim.TokenOptions{Padding: 12 << 10})+"\r\n")
		}, "anna@decs3o", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna := harness.Stranger(t, w.URL)
			home := c.signIn(w, anna).Expect(http.StatusOK)
			expect.Equal(t, "page after signing in", home.At.Path, "/user")
			expect.Contains(t, "the job's owner", anna.Run(userAPI+w.VMPath("web-01")+"/reboot", "{}").Owner, c.owner)
			cookies := anna.Client.Jar.Cookies(home.At)
			if len(cookies) != 1 || len(cookies[0].Value) > 64 {
				t.Fatalf("cookies = %v, want only a short session ID", cookies)
			}
			w.Sim.ExpireTokens()
			expect.Equal(t, "still signed in after the token expired", anna.Get("/user/vms").At.Path == "/user/vms",
				c.refreshes)

			anna.PostForm("/logout", nil)
			harness.Stranger(t, w.URL).With("Cookie", cookies[0].String()).Get("/api/v1/jobs").
				Expect(http.StatusUnauthorized)
		})
	}
}

func TestBVSWithAnotherOIDCProvider(t *testing.T) {
	provider, err := mockoidc.Run()
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, provider.Shutdown()) })
	var w *harness.World
	// The controller of this test trusts that provider: it takes a token that the provider signed for Anna's.
	trusting := func(controller http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if _, err := provider.Keypair.VerifyJWT(strings.TrimPrefix(r.Header.Get("Authorization"), "bearer "),
				time.Now); err == nil {
				r.Header.Set("Authorization", "bearer "+w.Sim.Token(sim.Tenant))
			}
			controller.ServeHTTP(rw, r)
		})
	}
	w = harness.NewWorld(t, func(s *harness.Setup) { s.Proxy = trusting }, harness.WithConfig(func(c *app.Config) {
		c.Auth.Methods, c.Auth.Issuer, c.Auth.AppID, c.Auth.AppSecret = []auth.Method{auth.BVS}, provider.Issuer()+"/",
			provider.ClientID, provider.ClientSecret
	}))
	jane := harness.Stranger(t, w.URL)
	var authorize url.Values
	jane.Client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if r.URL.Query().Has("client_id") {
			authorize = r.URL.Query()
		}
		return nil
	}
	expect.Contains(t, "the page", jane.Get("/auth/bvs/start?next=/user/vms").Expect(http.StatusOK).Text(), "web-01")
	expect.Equal(t, "PKCE and nonce",
		[]bool{authorize.Get("code_challenge_method") == "S256", authorize.Get("nonce") != ""}, []bool{true, true})
	expect.Equal(t, "owner", jane.Run(userAPI+w.VMPath("web-01")+"/reboot", "{}").Owner,
		mockoidc.DefaultUser().PreferredUsername+"@"+provider.Issuer())

	// An ID token for another sign-in must not do.
	other := harness.Stranger(t, w.URL)
	other.Client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "nonce=", "nonce=x", 1)
		return nil
	}
	other.Get("/auth/bvs/start").Expect(http.StatusUnauthorized)
	other.PostForm("/auth/jwt", url.Values{"secret": {w.Sim.Token(sim.Tenant)}}).Expect(http.StatusNotFound)
}

func TestSignInsThatAreRefused(t *testing.T) {
	w := harness.NewWorld(t)
	p := harness.Stranger(t, w.URL)
	for _, authenticator := range []string{"decs3o", "bvs", "legacy", "jwt"} {
		page := p.SignInWith(authenticator, "anna", "wrong-"+harness.SecretMark).Expect(http.StatusUnauthorized)
		expect.Contains(t, authenticator, page.Text(), "accept")
		expect.Lacks(t, authenticator, page.Body, harness.SecretMark)
	}
	expect.Contains(t, "the page", p.ThroughSSO("decs3o", sim.Stranger).Expect(http.StatusForbidden).Text(),
		"does not know you yet")
	p.Get("/auth/decs3o/start")
	p.Get("/auth/decs3o/callback?code=x&state=other").Expect(http.StatusBadRequest)

	// The admin's claims under the tenant's signature.
	tenant, admin := strings.Split(w.Sim.Token(sim.Tenant), "."), strings.Split(w.Sim.Token(sim.Admin), ".")
	for _, token := range []string{admin[0] + "." + admin[1] + "." + tenant[2], admin[0] + "." + admin[1] + ".",
		"nonsense", ""} {
		for _, path := range []string{"/api/v1/jobs", "/jobs", userAPI + "/vms", "/api/v1/events"} {
			p.WithToken(token).Get(path).Expect(http.StatusUnauthorized)
		}
	}
	expect.Eventually(t, "the limit on attempts", func() bool {
		return p.With("X-Forwarded-For", time.Now().Format("10.15.4.5")).
			PostForm("/auth/jwt", nil).Status == http.StatusTooManyRequests
	})
}

func TestSignInLeadsOnlyToOurOwnPages(t *testing.T) {
	w := harness.NewWorld(t)
	p := harness.Stranger(t, w.URL)
	p.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for next, want := range map[string]string{
		"/user/vms?q=web": "/user/vms?q=web", "//example.invalid": "/user", `/\example.invalid`: "/user",
		"https://example.invalid": "/user", "/\t/example.invalid": "/user",
	} {
		expect.Equal(t, next, p.PostForm("/auth/jwt",
			url.Values{"secret": {w.Sim.Token(sim.Tenant)}, "next": {next}}).Header.Get("Location"), want)
	}
}

func TestSessionsHaveAnIdleAndAnAbsoluteLimit(t *testing.T) {
	for name, c := range map[string]struct {
		limit    func(*app.Config)
		fragment string
	}{
		"live updates do not keep one alive": {func(c *app.Config) { c.SessionIdle = 2 * time.Second }, "live"},
		"use does not keep one for ever":     {func(c *app.Config) { c.SessionMax = 2 * time.Second }, "panel"},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t, harness.WithConfig(c.limit))
			anna := w.SignedIn(sim.Tenant)
			address, _ := url.Parse(w.URL)
			kept := harness.Stranger(t, w.URL).With("Cookie", anna.Client.Jar.Cookies(address)[0].String()).
				With("X-Fragment", c.fragment)
			expect.Eventually(t, "the session to end",
				func() bool { return kept.Get("/jobs").Status == http.StatusUnauthorized })
		})
	}
}
