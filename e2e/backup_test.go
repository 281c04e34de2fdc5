package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"decort-console/internal/sim"
)

// backUp runs the real command on the world's live database, and returns the function that starts the console again from the copy.
func (w *world) backUp() (restore func()) {
	t, dir := w.t, w.t.TempDir()
	backup := func() (string, error) {
		output, err := command(t, nil, "backup", "--data-dir", w.config.DataDir, filepath.Join(dir, "console.db")).CombinedOutput()
		return string(output), err
	}
	_, err := backup()
	must(t, err)
	again, _ := backup()
	contains(t, "a second backup to the same file", again, "exists already")
	key, err := os.ReadFile(filepath.Join(w.config.DataDir, "secret.key"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "secret.key"), key, 0o600))
	return func() {
		w.config.DataDir = dir
		w.restart()
	}
}

func TestARestoredJobRepeatsNothingUnasked(t *testing.T) {
	w := newWorld(t)
	anna, browser, web := w.as(sim.Tenant), w.signedIn(sim.Tenant), userAPI+w.vmPath("web-01")
	ended := anna.run(web+"/reboot", "{}")
	release := w.hold("compute/stop", true)
	begun, queued, later := anna.submit(web+"/resize", `{"cpu": 1}`), anna.submit(web+"/reset", "{}"), anna.submit(web+"/pause", runAt(time.Hour))
	anna.awaitStep(begun.ID, 0, "sent")
	restore := w.backUp()
	release()
	anna.await(queued.ID, "succeeded")
	writes := w.writes()

	restore()
	browser.get("/api/v1/jobs").expect(http.StatusUnauthorized)
	equal(t, "an ended job", anna.job(ended.ID).State, "succeeded")
	for _, j := range []job{begun, queued, later} {
		contains(t, "the step", anna.await(j.ID, "needs_attention").Steps[0].Error.Message, "restored from a backup")
	}
	for range begun.Steps { // each may have been made since
		anna.await(begun.ID, "needs_attention")
		anna.decide(begun.ID, "happened")
	}
	anna.await(begun.ID, "succeeded")
	anna.decide(queued.ID, "give-up")
	anna.await(queued.ID, "cancelled")
	anna.decide(later.ID, "send-again")
	equal(t, "writes", w.writes(), writes)

	w.restart()
	equal(t, "after the second start", anna.job(later.ID).State, "scheduled")
}

func TestARestoredParentAnswersForItsChildren(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	release := w.hold("compute/reboot", true)
	parent := anna.submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0", "at_once": 1}`)
	eventually(t, "the first reboot", func() bool { return len(w.writes()) == 1 })
	restore := w.backUp()
	anna.decide(parent.ID, "cancel")
	release()
	anna.await(parent.ID, "cancelled")

	restore()
	equal(t, "children", anna.childStates(parent.ID), []string{"web-01 needs_attention", "web-02 needs_attention", "web-03 needs_attention"})
	anna.decide(anna.children(parent.ID)[0].ID, "happened")
	anna.decide(parent.ID, "send-again")
	anna.await(parent.ID, "succeeded")
	equal(t, "reboots", []int{w.vm("web-01").Reboots, w.vm("web-02").Reboots, w.vm("web-03").Reboots}, []int{1, 1, 1})
}
