package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"decort-console/internal/sim"
)

// newWorldOfClouds is for a test with many cases. newCloud puts an untouched cloud behind the same console.
func newWorldOfClouds(t *testing.T, options ...option) (w *world, newCloud func()) {
	var cloud atomic.Pointer[sim.Sim]
	current := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { cloud.Load().ServeHTTP(w, r) })
	toCurrent := func(s *setup) { s.proxy = func(http.Handler) http.Handler { return current } }
	w = newWorld(t, append(options, toCurrent)...)
	cloud.Store(w.sim)
	return w, func() {
		w.sim = startSim(t, sim.Config{})
		cloud.Store(w.sim)
	}
}

// directly is the tenant calling the controller past the console, as Terraform does. The call may be refused.
func (w *world) directly(method string, params url.Values) *httptest.ResponseRecorder {
	path, body := "/restmachine/cloudapi/"+method, strings.NewReader(params.Encode())
	request := httptest.NewRequestWithContext(w.t.Context(), http.MethodPost, path, body)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "bearer "+w.sim.Token(sim.Tenant))
	answer := httptest.NewRecorder()
	w.sim.ServeHTTP(answer, request)
	return answer
}
