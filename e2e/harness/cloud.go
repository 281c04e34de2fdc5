package harness

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"

	"decort-console/internal/sim"
)

// SecretMark is in every secret that the simulator holds.
const SecretMark = "s3cr3t"

// Peek reads something from the cloud itself.
func Peek[T any](w *World, read func(*sim.Cloud) T) (value T) {
	w.Sim.With(func(c *sim.Cloud) { value = read(c) })
	return value
}

// Writes lists the methods of the writes that reached the cloud, such as "compute/stop".
func (w *World) Writes() []string {
	var methods []string
	for _, call := range w.Sim.Writes() {
		_, method, _ := strings.Cut(call.Path, "/")
		methods = append(methods, method)
	}
	return methods
}

// Hold keeps the next call to a method waiting, before or after its effect, until release is called.
func (w *World) Hold(method string, afterEffect bool) (release func()) {
	gate := make(chan struct{})
	w.Sim.Inject(sim.Fault{Path: method, Times: 1, Hold: gate, AfterEffect: afterEffect})
	release = sync.OnceFunc(func() { close(gate) })
	w.T.Cleanup(release)
	return release
}

// Refusal makes the controller refuse a method once.
func Refusal(method string) sim.Fault {
	return sim.Fault{Path: method, Times: 1, Status: http.StatusConflict, Body: `"not today"`}
}

// Directly is the tenant calling the controller past the console, as Terraform does. The call may be refused.
func (w *World) Directly(method string, params url.Values) *httptest.ResponseRecorder {
	path, body := "/restmachine/cloudapi/"+method, strings.NewReader(params.Encode())
	request := httptest.NewRequestWithContext(w.T.Context(), http.MethodPost, path, body)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "bearer "+w.Sim.Token(sim.Tenant))
	answer := httptest.NewRecorder()
	w.Sim.ServeHTTP(answer, request)
	return answer
}

// ClusterPath is the path, below a mode, of the cluster in the group "production".
func (w *World) ClusterPath() string {
	return Peek(w, func(c *sim.Cloud) string {
		return fmt.Sprintf("/clusters/%d",
			c.Clusters.Find(func(k *sim.Cluster) bool { return k.Group.Name == "production" }).ID)
	})
}

// LastSent is a parameter of the latest call to a method, or "absent".
func (w *World) LastSent(method, param string) string {
	calls := w.Sim.Calls(method)
	if params := calls[len(calls)-1].Params; params.Has(param) {
		return strings.Join(params[param], ",")
	}
	return "absent"
}
