package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// backUp runs the real command on the world's live database, and returns the
// function that starts the console again from the copy.
func backUp(w *harness.World) (restore func()) {
	t, dir := w.T, w.T.TempDir()
	backup := func() (string, error) {
		output, err := harness.Command(t, nil, "backup", "--data-dir", w.Config.DataDir,
			filepath.Join(dir, "console.db")).CombinedOutput()
		return string(output), err
	}
	_, err := backup()
	expect.NoError(t, err)
	again, _ := backup()
	expect.Contains(t, "a second backup to the same file", again, "exists already")
	key, err := os.ReadFile(filepath.Join(w.Config.DataDir, "secret.key"))
	expect.NoError(t, err)
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "secret.key"), key, 0o600))
	return func() {
		w.Config.DataDir = dir
		w.Restart()
	}
}

func TestARestoredJobRepeatsNothingUnasked(t *testing.T) {
	w := harness.NewWorld(t)
	anna, browser, web := w.As(sim.Tenant), w.SignedIn(sim.Tenant), userAPI+w.VMPath("web-01")
	ended := anna.Run(web+"/reboot", "{}")
	release := w.Hold("compute/stop", true)
	begun, queued, later := anna.Submit(web+"/resize", `{"cpu": 1}`), anna.Submit(web+"/reset", "{}"),
		anna.Submit(web+"/pause", runAt(time.Hour))
	anna.AwaitStep(begun.ID, 0, "sent")
	restore := backUp(w)
	release()
	anna.Await(queued.ID, "succeeded")
	writes := w.Writes()

	restore()
	browser.Get("/api/v1/jobs").Expect(http.StatusUnauthorized)
	expect.Equal(t, "an ended job", anna.Job(ended.ID).State, "succeeded")
	for _, j := range []harness.Job{begun, queued, later} {
		expect.Contains(t, "the step", anna.Await(j.ID, "needs_attention").Steps[0].Error.Message,
			"restored from a backup")
	}
	for range begun.Steps { // each may have been made since
		anna.Await(begun.ID, "needs_attention")
		anna.Decide(begun.ID, "happened")
	}
	anna.Await(begun.ID, "succeeded")
	anna.Decide(queued.ID, "give-up")
	anna.Await(queued.ID, "cancelled")
	anna.Decide(later.ID, "send-again")
	expect.Equal(t, "writes", w.Writes(), writes)

	w.Restart()
	expect.Equal(t, "after the second start", anna.Job(later.ID).State, "scheduled")
}

func TestARestoredParentAnswersForItsChildren(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	release := w.Hold("compute/reboot", true)
	parent := anna.Submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0", "at_once": 1}`)
	expect.Eventually(t, "the first reboot", func() bool { return len(w.Writes()) == 1 })
	restore := backUp(w)
	anna.Decide(parent.ID, "cancel")
	release()
	anna.Await(parent.ID, "cancelled")

	restore()
	expect.Equal(t, "children", anna.ChildStates(parent.ID),
		[]string{"web-01 needs_attention", "web-02 needs_attention", "web-03 needs_attention"})
	anna.Decide(anna.Children(parent.ID)[0].ID, "happened")
	anna.Decide(parent.ID, "send-again")
	anna.Await(parent.ID, "succeeded")
	expect.Equal(t, "reboots", []int{w.VM("web-01").Reboots, w.VM("web-02").Reboots, w.VM("web-03").Reboots},
		[]int{1, 1, 1})
}
