package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// limitFiles stands in for a full disk: the process can write no file beyond so many bytes.
func limitFiles(p harness.Process, t *testing.T, bytes string) {
	t.Helper()
	expect.NoError(t, exec.CommandContext(t.Context(), harness.Program(t, "prlimit"), "--pid",
		strconv.Itoa(p.Process.Pid), "--fsize="+bytes+":").Run())
}

func TestAFullDiskRefusesNewJobsAndLosesNone(t *testing.T) {
	const words = "disk is full, so it accepts no change"
	w, serve := harness.Serving(t)
	p, anna, reboot := serve(), w.As(sim.Tenant), w.VMPath("web-02")+"/reboot"
	release := w.Hold("compute/stop", true)
	resize := anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`)
	expect.Eventually(t, "the write", func() bool { return len(w.Writes()) == 1 })

	anna.Get("/readyz").Expect(http.StatusOK)

	// The disk fills in the middle of a commit.
	limitFiles(p, t, fmt.Sprint(2<<20))
	accepted := []string{resize.ID}
	r := anna.Post(userAPI+reboot, runAt(time.Hour))
	for ; r.Status == http.StatusAccepted && len(accepted) < 500; r = anna.Post(userAPI+reboot, runAt(time.Hour)) {
		accepted = append(accepted, harness.Decode[harness.Job](r).ID)
	}
	expect.Contains(t, "the refusal", r.Expect(http.StatusInsufficientStorage).Body, words)
	anna.Get("/readyz").Expect(http.StatusServiceUnavailable)

	// Then nothing at all fits, not even the reply to the write in flight.
	limitFiles(p, t, "0")
	release()
	expect.Contains(t, "the form", anna.Get("/user"+w.VMPath("batch-01")+"/start").Submit("#form", nil).
		Expect(http.StatusInsufficientStorage).Text(), words)
	expect.Contains(t, "a page", anna.Get("/jobs/"+resize.ID).Expect(http.StatusOK).Text(), "Shut the VM down")
	expect.Eventually(t, "the cause in the log", func() bool {
		return strings.Contains(p.Log.String(), `"renewing leases","error":"the database's disk is full`)
	})
	expect.Equal(t, "writes while it is full", w.Writes(), []string{"compute/stop"})

	limitFiles(p, t, "unlimited")
	anna.AwaitReadiness(http.StatusOK)
	anna.Await(resize.ID, "succeeded")
	accepted = append(accepted, anna.Run(userAPI+reboot, "{}").ID)
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/resize", "compute/start", "compute/reboot"})

	expect.NoError(t, p.Process.Kill())
	_ = p.Wait() // it was killed
	serve()
	var stored []string
	for _, j := range slices.Backward(harness.Decode[harness.List[harness.Job]](w.As(sim.Tenant).
		Get("/api/v1/jobs?size=1000").Expect(http.StatusOK)).Items) {
		stored = append(stored, j.ID)
	}
	expect.Equal(t, "the jobs after a crash", stored, accepted)
}

func TestAnIdleConsoleIsNotReadyOnAFullDisk(t *testing.T) {
	_, serve := harness.Serving(t)
	p := serve()
	balancer := harness.Stranger(t, p.URL)
	limitFiles(p, t, "0")
	balancer.AwaitReadiness(http.StatusServiceUnavailable)
	balancer.Get("/healthz").Expect(http.StatusOK)
	limitFiles(p, t, "unlimited")
	balancer.AwaitReadiness(http.StatusOK)
}
