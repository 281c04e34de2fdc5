package sim_test

import (
	"strings"
	"testing"
	"time"

	"decort-console/internal/sim"
)

func TestLaggingReadsShowTheStateFromBeforeAWrite(t *testing.T) {
	b := start(t, sim.Config{})
	anna, vm := b.user(sim.Tenant), state(b, (*sim.Cloud).VM, "batch-01")
	anna.call("compute/update", "computeId=%d&name=first", vm.ID).is(200)

	b.LagReads(time.Hour)
	anna.call("compute/update", "computeId=%d&name=second", vm.ID).is(200)
	clone := decode[int](anna.call("compute/clone", "computeId=%d&name=copy", vm.ID))
	anna.call("compute/get", "computeId=%d", vm.ID).is(200, `"name":"first"`)
	anna.call("compute/get", "computeId=%d", clone).is(404, `"Could not find`)

	b.LagReads(time.Nanosecond)
	anna.call("compute/update", "computeId=%d&name=third", clone).is(200)
	anna.call("compute/get", "computeId=%d", clone).is(200, `"name":"third"`)
}

func TestAGuestThatIgnoresAShutdownStopsOnlyByForce(t *testing.T) {
	b := start(t, sim.Config{})
	b.With(func(c *sim.Cloud) { c.VM("web-01").IgnoresShutdown = true })
	anna, id := b.user(sim.Tenant), state(b, (*sim.Cloud).VM, "web-01").ID
	anna.call("compute/stop", "computeId=%d&force=false", id).is(200, "true")
	anna.call("compute/get", "computeId=%d", id).is(200, `"techStatus":"STARTED"`)
	anna.call("compute/stop", "computeId=%d&force=true", id).is(200, "true")
	anna.call("compute/get", "computeId=%d", id).is(200, `"techStatus":"STOPPED"`)
}

func TestAStalledTaskEndsOnlyWhenResumed(t *testing.T) {
	b := start(t, sim.Config{})
	anna := b.user(sim.Tenant)
	resume := b.StallTasks()
	id := strings.Trim(anna.call("k8s/create", "%s", b.newCluster("edge")).is(200).body, `"`)
	anna.call("tasks/get", "auditId=%s", id).is(200, `"completed":false`)
	resume()
	anna.call("tasks/get", "auditId=%s", id).is(200, `"completed":true`, `"status":"OK"`)
}
