package harness

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// BadGatewayPage is the body of a gateway's 502.
const BadGatewayPage = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>"

// A Gateway stands in front of the controller, and can answer in its place. It leaves the SSO alone.
type Gateway struct {
	controller http.Handler

	mu    sync.Mutex
	rules []*GatewayRule
}

// A GatewayReply is what a gateway answers to the calls whose path ends in Path, or to all if that is empty.
type GatewayReply struct {
	Path string
	// Times limits how many calls are answered. Zero means all.
	Times int
	// AfterEffect passes the call on first, and drops the controller's reply.
	AfterEffect bool

	Status int
	header http.Header
	Body   string
}

// A GatewayRule is a GatewayReply in force.
type GatewayRule struct {
	GatewayReply
	removed atomic.Bool
	hits    atomic.Int64
}

// newGateway stands in front of a controller, with no rules yet.
func newGateway(controller http.Handler) *Gateway { return &Gateway{controller: controller} }

// Answer adds a reply. Of several that match a call, the oldest is given.
func (g *Gateway) Answer(reply GatewayReply) *GatewayRule {
	g.mu.Lock()
	defer g.mu.Unlock()
	rule := &GatewayRule{GatewayReply: reply}
	g.rules = append(g.rules, rule)
	return rule
}

// Down answers every call with a 502 page.
func (g *Gateway) Down() *GatewayRule {
	page := http.Header{"Content-Type": {"text/html"}}
	return g.Answer(GatewayReply{Status: http.StatusBadGateway, header: page, Body: BadGatewayPage})
}

// TooManyRequests is a 429. An empty retryAfter leaves that header out.
func TooManyRequests(path string, times int, retryAfter string) GatewayReply {
	reply := GatewayReply{Path: path, Times: times, Status: http.StatusTooManyRequests, Body: "Too Many Requests"}
	if retryAfter != "" {
		reply.header = http.Header{"Retry-After": {retryAfter}}
	}
	return reply
}

// Remove ends the rule.
func (r *GatewayRule) Remove() { r.removed.Store(true) }

// Answered is how many calls the rule has taken.
func (r *GatewayRule) Answered() int { return int(r.hits.Load()) }

func (r *GatewayRule) spent() bool { return r.removed.Load() || r.Times > 0 && r.Answered() >= r.Times }

// ServeHTTP answers a call by a rule, or passes it on.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	rule := g.take(r.URL.Path)
	if rule == nil {
		g.controller.ServeHTTP(w, r)
		return
	}
	if rule.AfterEffect {
		g.controller.ServeHTTP(httptest.NewRecorder(), r)
	}
	for name, values := range rule.header {
		w.Header()[name] = values
	}
	w.WriteHeader(rule.Status)
	_, _ = io.WriteString(w, rule.Body) // the console may be gone
}

// take returns the rule that answers a call, or nil.
func (g *Gateway) take(path string) *GatewayRule {
	if !strings.HasPrefix(path, "/restmachine/") {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.rules = slices.DeleteFunc(g.rules, (*GatewayRule).spent)
	for _, rule := range g.rules {
		if strings.HasSuffix(path, rule.Path) {
			rule.hits.Add(1)
			return rule
		}
	}
	return nil
}

// Intercepting is a proxy that records the controller's whole reply to one method, and lets answer write its own.
func Intercepting(
	next http.Handler, method string, answer func(http.ResponseWriter, *httptest.ResponseRecorder),
) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, method) {
			next.ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		answer(w, reply)
	})
}

// Rewriting is a proxy that replaces some text in the replies of one method.
func Rewriting(next http.Handler, method, from, to string) http.Handler {
	return Intercepting(next, method, func(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.ReplaceAll(reply.Body.String(), from, to)) // the console may be gone
	})
}
