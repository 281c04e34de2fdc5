package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const badGatewayPage = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>"

// A gateway stands in front of the controller, and can answer in its place. It leaves the SSO alone.
type gateway struct {
	controller http.Handler

	mu    sync.Mutex
	rules []*gatewayRule
}

// A gatewayReply is what a gateway answers to the calls whose path ends in path, or to all if that is empty.
type gatewayReply struct {
	path string
	// times limits how many calls are answered. Zero means all.
	times int
	// afterEffect passes the call on first, and drops the controller's reply.
	afterEffect bool

	status int
	header http.Header
	body   string
}

// A gatewayRule is a gatewayReply in force.
type gatewayRule struct {
	gatewayReply
	removed atomic.Bool
	hits    atomic.Int64
}

func newGateway(controller http.Handler) *gateway { return &gateway{controller: controller} }

// behindGateway is the option that gives a world its gateway.
func behindGateway(s *setup) { s.gateway = true }

// answer adds a reply. Of several that match a call, the oldest is given.
func (g *gateway) answer(reply gatewayReply) *gatewayRule {
	g.mu.Lock()
	defer g.mu.Unlock()
	rule := &gatewayRule{gatewayReply: reply}
	g.rules = append(g.rules, rule)
	return rule
}

// down answers every call with a 502 page.
func (g *gateway) down() *gatewayRule {
	page := http.Header{"Content-Type": {"text/html"}}
	return g.answer(gatewayReply{status: http.StatusBadGateway, header: page, body: badGatewayPage})
}

// tooManyRequests is a 429. An empty retryAfter leaves that header out.
func tooManyRequests(path string, times int, retryAfter string) gatewayReply {
	reply := gatewayReply{path: path, times: times, status: http.StatusTooManyRequests, body: "Too Many Requests"}
	if retryAfter != "" {
		reply.header = http.Header{"Retry-After": {retryAfter}}
	}
	return reply
}

func (r *gatewayRule) remove() { r.removed.Store(true) }

// answered is how many calls the rule has taken.
func (r *gatewayRule) answered() int { return int(r.hits.Load()) }

func (r *gatewayRule) spent() bool { return r.removed.Load() || r.times > 0 && r.answered() >= r.times }

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	rule := g.take(r.URL.Path)
	if rule == nil {
		g.controller.ServeHTTP(w, r)
		return
	}
	if rule.afterEffect {
		g.controller.ServeHTTP(httptest.NewRecorder(), r)
	}
	for name, values := range rule.header {
		w.Header()[name] = values
	}
	w.WriteHeader(rule.status)
	_, _ = io.WriteString(w, rule.body) // the console may be gone
}

// take returns the rule that answers a call, or nil.
func (g *gateway) take(path string) *gatewayRule {
	if !strings.HasPrefix(path, "/restmachine/") {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.rules = slices.DeleteFunc(g.rules, (*gatewayRule).spent)
	for _, rule := range g.rules {
		if strings.HasSuffix(path, rule.path) {
			rule.hits.Add(1)
			return rule
		}
	}
	return nil
}
