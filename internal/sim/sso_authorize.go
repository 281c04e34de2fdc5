package sim

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"time"
)

// An authorization is a sign-in in the browser, waiting for the client to redeem its code.
type authorization struct {
	session claims // whose subject is the login
	path    string // of the page, so that one SSO does not redeem the other's codes
	request url.Values
	expires time.Time
}

// authorize sends the browser back with a code for its session. If that has no user yet, it shows the sign-in page.
func (o *sso) authorize(
	w http.ResponseWriter, r *http.Request, provider string, codeLifetime time.Duration, session claims,
) {
	request := r.URL.Query()
	back, err := url.Parse(request.Get("redirect_uri"))
	switch {
	case request.Get("client_id") != AppID:
		http.Error(w, "Unknown client_id", http.StatusBadRequest)
	case request.Get("response_type") != "code":
		http.Error(w, "response_type should be code", http.StatusBadRequest)
	case err != nil || back.Host == "" || back.Scheme != "http" && back.Scheme != "https":
		http.Error(w, "redirect_uri should be an absolute URL", http.StatusBadRequest)
	case r.Method != http.MethodPost && session.Subject == "":
		showPage(w, "sign-in", struct {
			Provider string
			People   []person
		}{provider, people})
	case !isLogin(session.Subject):
		http.Error(w, "Unknown user", http.StatusBadRequest)
	default:
		query := back.Query()
		query.Set("code", o.issueCode(authorization{session, r.URL.Path, request, time.Now().Add(codeLifetime)}))
		query.Set("state", request.Get("state"))
		back.RawQuery = query.Encode()
		http.Redirect(w, r, back.String(), http.StatusFound)
	}
}

func (o *sso) issueCode(a authorization) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	maps.DeleteFunc(o.codes, func(_ string, old authorization) bool { return time.Now().After(old.expires) })
	code := rand.Text()
	o.codes[code] = a
	return code
}

// redeem uses up the code of a token request, which must have come from the page at that path.
func (o *sso) redeem(r *http.Request, path string) (authorization, bool) {
	code := r.FormValue("code")
	o.mu.Lock()
	defer o.mu.Unlock()
	a := o.codes[code]
	delete(o.codes, code)
	return a, a.path == path && time.Now().Before(a.expires) &&
		r.FormValue("redirect_uri") == a.request.Get("redirect_uri")
}
