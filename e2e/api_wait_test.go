package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// startWaiting returns once the console holds the request. The function that it returns gives the reply.
func startWaiting(w *harness.World, p *harness.Person, id string) (reply func() harness.Reply) {
	replies := make(chan harness.Reply, 1)
	go func() {
		defer close(replies)
		replies <- p.Get("/api/v1/jobs/" + id + "?wait=5m")
	}()
	expect.Eventually(w.T, "the request to wait", func() bool { return w.App.Load().OpenStreams() == 1 })
	return func() harness.Reply {
		expect.Eventually(w.T, "the reply", func() bool { return len(replies) == 1 })
		return <-replies
	}
}

func TestWaitingForAJob(t *testing.T) {
	stateIn := func(r harness.Reply) string { return harness.Decode[harness.Job](r.Expect(http.StatusOK)).State }
	// With no heartbeat, only an event can end a wait early.
	onlyEvents := harness.WithConfig(func(c *app.Config) { c.Heartbeat, c.MaxStreams = time.Hour, 1 })
	heldStop := func(w *harness.World) (id string, release func()) {
		release = w.Hold("compute/stop", false)
		anna := w.As(sim.Tenant)
		id = anna.Submit(userAPI+w.VMPath("web-01")+"/stop", "{}").ID
		anna.AwaitStep(id, 0, "sent")
		return id, release
	}

	t.Run("until it ends", func(t *testing.T) {
		w := harness.NewWorld(t, onlyEvents)
		id, release := heldStop(w)
		anna, path := w.As(sim.Tenant), "/api/v1/jobs/"+id
		for _, wait := range []string{"0.05", "50ms", "+50MS+"} {
			began := time.Now()
			expect.Equal(t, "the state when the time is up", stateIn(anna.Get(path+"?wait="+wait)), "running")
			expect.Equal(t, "it waited", time.Since(began) >= 50*time.Millisecond, true)
		}
		for _, wait := range []string{"soon", "-1", "true"} {
			expect.Contains(t, "the refusal", anna.Get(path+"?wait="+wait).Expect(http.StatusUnprocessableEntity).Body, "30s")
		}
		w.As(sim.Neighbour).Get(path + "?wait=5m").Expect(http.StatusNotFound)

		reply := startWaiting(w, anna, id)
		second := harness.Decode[harness.Problem](anna.Get(path + "?wait=5m"))
		expect.Equal(t, "one wait too many", fmt.Sprint(second.Status, second.Code), "429limit_reached")
		release()
		expect.Equal(t, "the state", stateIn(reply()), "succeeded")
		expect.Equal(t, "the state, asked again", stateIn(anna.Get(path+"?wait=24h")), "succeeded")
	})
	t.Run("until it needs a person", func(t *testing.T) {
		w := harness.NewWorld(t, onlyEvents)
		release := make(chan struct{})
		w.Sim.Inject(sim.Fault{Path: "compute/reboot", Times: 1, Hold: release, Drop: true})
		id := w.As(sim.Tenant).Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}").ID
		reply := startWaiting(w, w.As(sim.Admin), id)
		close(release)
		expect.Equal(t, "the state", stateIn(reply()), "needs_attention")
	})
	t.Run("until the console shuts down", func(t *testing.T) {
		w := harness.NewWorld(t, onlyEvents)
		id, _ := heldStop(w)
		reply := startWaiting(w, w.As(sim.Tenant), id)
		w.App.Load().EndStreams()
		expect.Equal(t, "the state", stateIn(reply()), "running")
	})
	t.Run("after signing out", func(t *testing.T) {
		w := harness.NewWorld(t, onlyEvents)
		id, release := heldStop(w)
		browser := w.SignedIn(sim.Tenant)
		reply := startWaiting(w, browser, id)
		browser.PostForm("/logout", nil)
		release()
		reply().Expect(http.StatusUnauthorized)
	})
}
