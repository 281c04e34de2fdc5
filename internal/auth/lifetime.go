package auth

import (
	"cmp"
	"time"
)

const (
	// refreshAhead is how long before its expiry a token that is in use is replaced.
	refreshAhead = 30 * time.Second
	// An unattended credential is refreshed within blindRenewal if the end of its refresh token is not known,
	// and within slowestRenewal in any case.
	blindRenewal   = 5 * time.Minute
	slowestRenewal = 24 * time.Hour
)

// never is later than any job.
var never = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

func (a *Authenticator) refreshable(c Credential) bool {
	return c.KeyID != "" || c.Password != "" || c.RefreshToken != "" || a.refreshesJWT(c)
}

// endless reports whether a credential can be refreshed however long it has been left alone.
func (a *Authenticator) endless(c Credential) bool {
	return c.KeyID != "" || c.Password != "" || a.refreshesJWT(c) && claimsOf(c.Token)["refresh_token"] != nil
}

// expiresWithin is false for a token whose expiry is not known.
func (c Credential) expiresWithin(d time.Duration) bool {
	return !c.Expiry.IsZero() && time.Until(c.Expiry) < d
}

// wantsRefresh leaves a short-lived token half of its life, or every call would refresh it.
func (c Credential) wantsRefresh() bool {
	return c.expiresWithin(min(refreshAhead, c.Expiry.Sub(c.Obtained)/2)) && time.Now().After(c.RetryAt)
}

// renewalTime is when a credential that nobody uses must be refreshed to stay good. It leaves time for an outage.
func (a *Authenticator) renewalTime(c Credential) time.Time {
	wait := slowestRenewal
	switch {
	case c.Lapsed || c.RefreshToken == "" && !a.endless(c):
		return never
	case !c.RetryAt.IsZero():
		return c.RetryAt
	case c.RefreshToken == "" && c.Obtained.IsZero(): // a pasted token
		return cmp.Or(c.Expiry, never)
	case c.RefreshToken == "":
	case !c.RefreshExpiry.IsZero():
		wait = min(wait, c.RefreshExpiry.Sub(c.Obtained)/3)
	case !c.Expiry.IsZero(): // a refresh token is unlikely to end before its access token
		wait = min(blindRenewal, c.Expiry.Sub(c.Obtained)/3)
	default:
		wait = blindRenewal
	}
	return c.Obtained.Add(max(wait, time.Second))
}

// Lasts says until when a credential that is kept alive is sure to serve. If known, it ends then, and a zero
// time means no limit. Otherwise it may serve for longer.
func (a *Authenticator) Lasts(c Credential) (until time.Time, known bool) {
	switch {
	case c.Lapsed:
		return cmp.Or(c.Expiry, c.RetryAt), true
	case a.endless(c), c.Offline && c.RefreshToken != "" && !c.Capped:
		return time.Time{}, true
	case c.RefreshToken != "":
		return cmp.Or(c.RefreshExpiry, claimsOf(c.RefreshToken).expiry(), c.Expiry), c.Capped
	}
	return c.Expiry, !c.Expiry.IsZero()
}

// outlasts reports whether jobs are better off with one credential than with another.
func (a *Authenticator) outlasts(c, other Credential) bool {
	until, known := a.Lasts(c)
	otherUntil, otherKnown := a.Lasts(other)
	switch {
	case other.Lapsed:
		return true
	case otherKnown && otherUntil.IsZero():
		return false
	case known && until.IsZero():
		return true
	case known && !otherKnown: // an end is not better than a chance of none
		return false
	}
	return !until.Before(otherUntil)
}
