package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"decort-console/internal/app"
	"decort-console/internal/auth"
	"decort-console/internal/sim"
)

func (p *person) signInWith(authenticator, name, secret string) reply {
	return p.get("/login").submit("form[action$='/auth/"+authenticator+"']", url.Values{"name": {name}, "secret": {secret}})
}

func TestEachWayToSignIn(t *testing.T) {
	keyID, keySecret := sim.AppKey(sim.Tenant)
	for name, c := range map[string]struct {
		signIn    func(*world, *person) reply
		owner     string
		refreshes bool
	}{
		"decs3o redirect": {func(_ *world, p *person) reply { return p.throughSSO("decs3o", sim.Tenant) }, "anna@decs3o", true},
		"decs3o key":      {func(_ *world, p *person) reply { return p.signInWith("decs3o", " "+keyID, keySecret+"\n") }, "anna@decs3o", true},
		"bvs redirect":    {func(_ *world, p *person) reply { return p.throughSSO("bvs", sim.Tenant) }, "/realms/" + sim.Domain, true},
		"bvs password":    {func(_ *world, p *person) reply { return p.signInWith("bvs", "anna ", sim.Password(sim.Tenant)) }, "/realms/" + sim.Domain, true},
		"legacy":          {func(_ *world, p *person) reply { return p.signInWith("legacy", "anna", sim.Password(sim.Tenant)) }, "anna@legacy", false},
		"a pasted 12 KB token": {func(w *world, p *person) reply {
			return p.signInWith("jwt", "", " Bearer  "+w.sim.TokenWith(sim.Tenant, sim.TokenOptions{Padding: 12 << 10})+"\r\n")
		}, "anna@decs3o", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			anna := stranger(t, w.url)
			home := c.signIn(w, anna).expect(http.StatusOK)
			equal(t, "page after signing in", home.at.Path, "/user")
			contains(t, "the job's owner", anna.run(userAPI+w.vmPath("web-01")+"/reboot", "{}").Owner, c.owner)
			cookies := anna.client.Jar.Cookies(home.at)
			if len(cookies) != 1 || len(cookies[0].Value) > 64 {
				t.Fatalf("cookies = %v, want only a short session ID", cookies)
			}
			w.sim.ExpireTokens()
			equal(t, "still signed in after the token expired", anna.get("/user/vms").at.Path == "/user/vms", c.refreshes)

			anna.postForm("/logout", nil)
			stranger(t, w.url).with("Cookie", cookies[0].String()).get("/api/v1/jobs").expect(http.StatusUnauthorized)
		})
	}
}

func TestBVSWithAnotherOIDCProvider(t *testing.T) {
	provider, err := mockoidc.Run()
	must(t, err)
	t.Cleanup(func() { must(t, provider.Shutdown()) })
	var w *world
	// The controller of this test trusts that provider: it takes a token that the provider signed for Anna's.
	trusting := func(controller http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if _, err := provider.Keypair.VerifyJWT(strings.TrimPrefix(r.Header.Get("Authorization"), "bearer "), time.Now); err == nil {
				r.Header.Set("Authorization", "bearer "+w.sim.Token(sim.Tenant))
			}
			controller.ServeHTTP(rw, r)
		})
	}
	w = newWorld(t, func(s *setup) { s.proxy = trusting }, console(func(c *app.Config) {
		c.Auth.Methods, c.Auth.Issuer, c.Auth.AppID, c.Auth.AppSecret = []auth.Method{auth.BVS}, provider.Issuer()+"/", provider.ClientID, provider.ClientSecret
	}))
	jane := stranger(t, w.url)
	var authorize url.Values
	jane.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if r.URL.Query().Has("client_id") {
			authorize = r.URL.Query()
		}
		return nil
	}
	contains(t, "the page", jane.get("/auth/bvs/start?next=/user/vms").expect(http.StatusOK).text(), "web-01")
	equal(t, "PKCE and nonce", []bool{authorize.Get("code_challenge_method") == "S256", authorize.Get("nonce") != ""}, []bool{true, true})
	equal(t, "owner", jane.run(userAPI+w.vmPath("web-01")+"/reboot", "{}").Owner, mockoidc.DefaultUser().PreferredUsername+"@"+provider.Issuer())

	// An ID token for another sign-in must not do.
	other := stranger(t, w.url)
	other.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "nonce=", "nonce=x", 1)
		return nil
	}
	other.get("/auth/bvs/start").expect(http.StatusUnauthorized)
	other.postForm("/auth/jwt", url.Values{"secret": {w.sim.Token(sim.Tenant)}}).expect(http.StatusNotFound)
}

func TestSignInsThatAreRefused(t *testing.T) {
	w := newWorld(t)
	p := stranger(t, w.url)
	for _, authenticator := range []string{"decs3o", "bvs", "legacy", "jwt"} {
		page := p.signInWith(authenticator, "anna", "wrong-"+secretMark).expect(http.StatusUnauthorized)
		contains(t, authenticator, page.text(), "accept")
		lacks(t, authenticator, page.body, secretMark)
	}
	contains(t, "the page", p.throughSSO("decs3o", sim.Stranger).expect(http.StatusForbidden).text(), "does not know you yet")
	p.get("/auth/decs3o/start")
	p.get("/auth/decs3o/callback?code=x&state=other").expect(http.StatusBadRequest)

	// The admin's claims under the tenant's signature.
	tenant, admin := strings.Split(w.sim.Token(sim.Tenant), "."), strings.Split(w.sim.Token(sim.Admin), ".")
	for _, token := range []string{admin[0] + "." + admin[1] + "." + tenant[2], admin[0] + "." + admin[1] + ".", "nonsense", ""} {
		for _, path := range []string{"/api/v1/jobs", "/jobs", userAPI + "/vms", "/api/v1/events"} {
			p.withToken(token).get(path).expect(http.StatusUnauthorized)
		}
	}
	eventually(t, "the limit on attempts", func() bool {
		return p.with("X-Forwarded-For", time.Now().Format("10.15.4.5")).postForm("/auth/jwt", nil).status == http.StatusTooManyRequests
	})
}

func TestSignInLeadsOnlyToOurOwnPages(t *testing.T) {
	w := newWorld(t)
	p := stranger(t, w.url)
	p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for next, want := range map[string]string{
		"/user/vms?q=web": "/user/vms?q=web", "//example.invalid": "/user", `/\example.invalid`: "/user",
		"https://example.invalid": "/user", "/\t/example.invalid": "/user",
	} {
		equal(t, next, p.postForm("/auth/jwt", url.Values{"secret": {w.sim.Token(sim.Tenant)}, "next": {next}}).header.Get("Location"), want)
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
			w := newWorld(t, console(c.limit))
			anna := w.signedIn(sim.Tenant)
			address, _ := url.Parse(w.url)
			kept := stranger(t, w.url).with("Cookie", anna.client.Jar.Cookies(address)[0].String()).with("X-Fragment", c.fragment)
			eventually(t, "the session to end", func() bool { return kept.get("/jobs").status == http.StatusUnauthorized })
		})
	}
}
