package harness

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"decort-console/e2e/expect"
)

// A Person talks to the console over HTTP, with a bearer token or with cookies.
type Person struct {
	T      *testing.T
	URL    string
	Client *http.Client
	Header http.Header
	// contract, if it is set, judges each exchange with the JSON API.
	contract *Contract
}

// Stranger is a person who has not signed in to the console at an address.
func Stranger(t *testing.T, address string) *Person {
	jar, _ := cookiejar.New(nil)
	return &Person{T: t, URL: address, Client: &http.Client{Jar: jar}, Header: http.Header{}}
}

// As is a script with a user's token.
func (w *World) As(login string) *Person { return Stranger(w.T, w.URL).WithToken(w.Sim.Token(login)) }

// SignedIn is a browser with no script that has been through the SSO.
func (w *World) SignedIn(login string) *Person {
	w.T.Helper()
	p := Stranger(w.T, w.URL)
	p.ThroughSSO("decs3o", login).Expect(http.StatusOK)
	return p
}

// ThroughSSO signs in at the simulator's SSO, and returns the page that this leads to.
func (p *Person) ThroughSSO(authenticator, login string) Reply {
	p.T.Helper()
	return p.Get("/auth/"+authenticator+"/start").Submit("form", url.Values{"username": {login}})
}

// WithToken is the same person sending a bearer token.
func (p *Person) WithToken(token string) *Person { return p.With("Authorization", "Bearer "+token) }

// With is the same person sending one more header.
func (p *Person) With(name, value string) *Person {
	other := *p
	other.Header = p.Header.Clone()
	other.Header.Set(name, value)
	return &other
}

// Open sends a request to a path of the console or to a whole URL. The caller closes the response's body.
func (p *Person) Open(method, path, contentType, body string) *http.Response {
	p.T.Helper()
	if strings.HasPrefix(path, "/") {
		path = p.URL + path
	}
	req, err := http.NewRequestWithContext(p.T.Context(), method, path, strings.NewReader(body))
	expect.NoError(p.T, err)
	req.Header = p.Header.Clone()
	if contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	resp, err := p.Client.Do(req)
	expect.NoError(p.T, err)
	return resp
}

// Do sends a request and reads the whole reply.
func (p *Person) Do(method, path, contentType, body string) Reply {
	p.T.Helper()
	resp := p.Open(method, path, contentType, body)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	expect.NoError(p.T, err)
	reply := Reply{Person: p, Status: resp.StatusCode, Header: resp.Header, At: resp.Request.URL, Body: string(content)}
	if p.contract != nil {
		if err := p.contract.Check(method, body, reply); err != nil {
			p.T.Errorf("%s %s departs from the OpenAPI document: %v", method, reply.At.Path, err)
		}
	}
	return reply
}

// Get sends a GET request.
func (p *Person) Get(path string) Reply { p.T.Helper(); return p.Do(http.MethodGet, path, "", "") }

// Post sends a JSON body.
func (p *Person) Post(path, body string) Reply {
	p.T.Helper()
	return p.Do(http.MethodPost, path, "application/json", body)
}

// PostForm sends values as a form does.
func (p *Person) PostForm(path string, values url.Values) Reply {
	p.T.Helper()
	return p.Do(http.MethodPost, path, "application/x-www-form-urlencoded", values.Encode())
}

// AwaitReadiness waits until /readyz answers with a status.
func (p *Person) AwaitReadiness(status int) {
	p.T.Helper()
	expect.Eventually(p.T, fmt.Sprint("/readyz to answer ", status),
		func() bool { return p.Get("/readyz").Status == status })
}

// At is the same person, with the same cookies, at another replica.
func (p *Person) At(address string) *Person {
	other := *p
	other.URL = address
	return &other
}

// SignInWith submits an authenticator's form on the sign-in page.
func (p *Person) SignInWith(authenticator, name, secret string) Reply {
	return p.Get("/login").Submit("form[action$='/auth/"+authenticator+"']",
		url.Values{"name": {name}, "secret": {secret}})
}
