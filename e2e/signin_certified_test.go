package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// throughCertified signs in at oidc-provider, and fails unless that asks for credentials.
func throughCertified(p *harness.Person) {
	p.T.Helper()
	page := p.Get("/auth/bvs/start").
		Submit("form:has([name=login])", url.Values{"login": {sim.Tenant}, "password": {"any"}})
	if page.Find("[name=prompt][value=consent]").Length() > 0 {
		page = page.Submit("form", nil)
	}
	expect.Equal(p.T, "page after signing in", page.Expect(http.StatusOK).At.Path, "/user")
}

func TestACertifiedProviderKeepsAJobAliveThroughSignOut(t *testing.T) {
	for _, kind := range []string{"offline", "online"} {
		t.Run(kind, func(t *testing.T) {
			w := harness.NewWorldWithOIDCProvider(t, kind)
			replica(w) // which keeps the same token alive
			anna, issuer := harness.Stranger(t, w.URL), w.Config.Auth.Issuer
			throughCertified(anna)
			tonight := rebootTonight(w, anna)
			expect.Equal(t, "owner", tonight.Owner, "anna@"+issuer)

			page := signOut(anna)
			if kind == "offline" {
				page = page.Submit("form", url.Values{"logout": {"yes"}})
			} else {
				expect.Contains(t, "the page", page.Text(), "still open")
			}
			expect.Contains(t, "the page", page.Text(), "still hold a token")
			awaitTime(t, "the first refresh token to end", 8*time.Second)
			w.Skip(time.Hour)
			w.As(sim.Admin).AwaitPast(tonight.ID, "succeeded")
			expect.Eventually(t, "the revocation", func() bool { return anna.Get(issuer+"/revoked").Body == "true" })

			throughCertified(anna)
			signOut(anna).Submit("form", url.Values{"logout": {"yes"}}).Expect(http.StatusOK)
			address, err := url.Parse(w.URL)
			expect.NoError(t, err)
			anna.Client.Jar.SetCookies(address, []*http.Cookie{{Name: "console_signed_out", MaxAge: -1}})
			throughCertified(anna) // with nothing but the provider's own sign-out to make it ask
		})
	}
}
