package sim_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/internal/sim"
)

// A bench is a simulator behind a real HTTP server.
type bench struct {
	*sim.Sim
	t   *testing.T
	url string
}

func start(t *testing.T, config sim.Config) *bench {
	t.Helper()
	s, err := sim.New(config)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.Close()
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return &bench{s, t, server.URL}
}

type reply struct {
	t      *testing.T
	status int
	body   string
	header http.Header
}

// send makes one request and follows no redirect. The headers are pairs of name and value.
func (b *bench) send(verb, path, form string, headers ...string) reply {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), verb, b.url+strings.TrimPrefix(path, b.url),
		strings.NewReader(form))
	if err != nil {
		b.t.Fatal(err)
	}
	request.Header.Set("User-Agent", "sim-test")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		b.t.Fatal(err)
	}
	return reply{b.t, response.StatusCode, string(body), response.Header}
}

// A caller calls one API group with one token.
type caller struct {
	*bench
	group, token string
}

func (b *bench) user(login string) caller  { return b.bearing(b.Token(login)) }
func (b *bench) bearing(jwt string) caller { return caller{b, "cloudapi", jwt} }
func (b *bench) admin() caller             { return caller{b, "cloudbroker", b.Token(sim.Admin)} }

func (c caller) call(method, format string, args ...any) reply {
	c.t.Helper()
	return c.request(http.MethodPost, method, fmt.Sprintf(format, args...))
}

func (c caller) get(method, format string, args ...any) reply {
	c.t.Helper()
	return c.request(http.MethodGet, method+"?"+fmt.Sprintf(format, args...), "")
}

func (c caller) request(verb, method, form string) reply {
	c.t.Helper()
	return c.send(verb, "/restmachine/"+c.group+"/"+method, form, "Authorization", "bearer "+c.token, "Accept",
		"application/json")
}

// is checks the status, and that the body has each of the parts.
func (r reply) is(status int, parts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d: %.300s", r.status, status, r.body)
	}
	for _, part := range parts {
		if !strings.Contains(r.body, part) {
			r.t.Fatalf("the reply lacks %q: %.600s", part, r.body)
		}
	}
	return r
}

func (r reply) lacks(part string) {
	r.t.Helper()
	if strings.Contains(r.is(200).body, part) {
		r.t.Fatalf("the reply has %q: %.600s", part, r.body)
	}
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.is(200).body), &value); err != nil {
		r.t.Fatalf("%v: %.300s", err, r.body)
	}
	return value
}

type list struct {
	Data []struct {
		ID   int
		Name string
	}
	EntryCount int
}

// state copies an object out of the cloud.
func state[T any](b *bench, find func(*sim.Cloud, string) *T, name string) (object T) {
	b.t.Helper()
	b.With(func(cloud *sim.Cloud) {
		found := find(cloud, name)
		if found == nil {
			b.t.Fatalf("there is no %T named %s", object, name)
		}
		object = *found
	})
	return object
}

func (b *bench) vm(name string) sim.VM { return state(b, (*sim.Cloud).VM, name) }

// newVM is the least that kvmx86/create takes.
func (b *bench) newVM(group, name string) string {
	return fmt.Sprintf("rgId=%d&name=%s&imageId=%d",
		state(b, (*sim.Cloud).Group, group).ID, url.QueryEscape(name), state(b, (*sim.Cloud).Image, "Ubuntu 24.04").ID)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
