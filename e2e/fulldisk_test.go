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

	"decort-console/internal/sim"
)

// limitFiles stands in for a full disk: the process can write no file beyond so many bytes.
func (p process) limitFiles(t *testing.T, bytes string) {
	t.Helper()
	must(t, exec.CommandContext(t.Context(), program(t, "prlimit"), "--pid", strconv.Itoa(p.Process.Pid), "--fsize="+bytes+":").Run())
}

func TestAFullDiskRefusesNewJobsAndLosesNone(t *testing.T) {
	const words = "disk is full, so it accepts no change"
	w, serve := serving(t)
	p, anna, reboot := serve(), w.as(sim.Tenant), w.vmPath("web-02")+"/reboot"
	release := w.hold("compute/stop", true)
	resize := anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`)
	eventually(t, "the write", func() bool { return len(w.writes()) == 1 })

	anna.get("/readyz").expect(http.StatusOK)

	// The disk fills in the middle of a commit.
	p.limitFiles(t, fmt.Sprint(2<<20))
	accepted := []string{resize.ID}
	r := anna.post(userAPI+reboot, runAt(time.Hour))
	for ; r.status == http.StatusAccepted && len(accepted) < 500; r = anna.post(userAPI+reboot, runAt(time.Hour)) {
		accepted = append(accepted, decode[job](r).ID)
	}
	contains(t, "the refusal", r.expect(http.StatusInsufficientStorage).body, words)
	anna.get("/readyz").expect(http.StatusServiceUnavailable)

	// Then nothing at all fits, not even the reply to the write in flight.
	p.limitFiles(t, "0")
	release()
	contains(t, "the form", anna.get("/user"+w.vmPath("batch-01")+"/start").submit("#form", nil).expect(http.StatusInsufficientStorage).text(), words)
	contains(t, "a page", anna.get("/jobs/"+resize.ID).expect(http.StatusOK).text(), "Shut the VM down")
	eventually(t, "the cause in the log", func() bool {
		return strings.Contains(p.log.String(), `"renewing leases","error":"the database's disk is full`)
	})
	equal(t, "writes while it is full", w.writes(), []string{"compute/stop"})

	p.limitFiles(t, "unlimited")
	anna.awaitReadiness(http.StatusOK)
	anna.await(resize.ID, "succeeded")
	accepted = append(accepted, anna.run(userAPI+reboot, "{}").ID)
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/resize", "compute/start", "compute/reboot"})

	must(t, p.Process.Kill())
	_ = p.Wait() // it was killed
	serve()
	var stored []string
	for _, j := range slices.Backward(decode[listOf[job]](w.as(sim.Tenant).get("/api/v1/jobs?size=1000").expect(http.StatusOK)).Items) {
		stored = append(stored, j.ID)
	}
	equal(t, "the jobs after a crash", stored, accepted)
}

func (p *person) awaitReadiness(status int) {
	p.t.Helper()
	eventually(p.t, fmt.Sprint("/readyz to answer ", status), func() bool { return p.get("/readyz").status == status })
}

func TestAnIdleConsoleIsNotReadyOnAFullDisk(t *testing.T) {
	_, serve := serving(t)
	p := serve()
	balancer := stranger(t, p.url)
	p.limitFiles(t, "0")
	balancer.awaitReadiness(http.StatusServiceUnavailable)
	balancer.get("/healthz").expect(http.StatusOK)
	p.limitFiles(t, "unlimited")
	balancer.awaitReadiness(http.StatusOK)
}
