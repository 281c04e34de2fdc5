package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"decort-console/internal/sim"
)

const (
	streams     = 1000
	runningJobs = 200
)

func measureJobs(r *rig) {
	events := make([]<-chan job, userCount)
	for i, u := range r.users {
		events[i] = u.listen()
	}
	toEvent := make([][]time.Duration, userCount)
	toWrite := r.series(func(u *user, round int) time.Duration {
		confirmed := time.Now()
		seen := firstStepDone(events[u.index], u.submit(fmt.Sprintf("/vms/%d/reboot", u.vm(round)), "{}").ID)
		calls := u.callsSince(confirmed)
		write := slices.IndexFunc(calls, func(c call) bool { return strings.HasSuffix(c.path, "/reboot") })
		toEvent[u.index] = append(toEvent[u.index], seen.Sub(calls[write].ended))
		return calls[write].began.Sub(confirmed) - covered(calls[:write])
	})
	reportTime("From confirm to the first write, beyond the controller's reads, p95", percentile(toWrite, 95),
		25*time.Millisecond)
	reportTime("From a step's end to its event, p95", percentile(slices.Concat(toEvent...), 95), 100*time.Millisecond)

	afterTask := make([][]time.Duration, userCount)
	for round := range 3 {
		var creating sync.WaitGroup
		for i, u := range r.users {
			// The tasks all take as long, so a slow poll early in each moves their ends against the beat of the polls.
			// They start together, or that poll could be the last of another task.
			r.sim.Inject(sim.Fault{Path: "tasks/get", Times: 1, Delay: time.Duration(i) * time.Second / userCount})
			creating.Go(func() {
				name := fmt.Sprintf("k8s-%d-%d", i, round)
				id := u.submit("/clusters",
					fmt.Sprintf(`{"name": %q, "group": "compute-farm", "template": "Kubernetes 1.31"}`, name)).ID
				afterTask[i] = append(afterTask[i], firstStepDone(events[i], id).Sub(r.taskEnd(name)))
			})
		}
		creating.Wait()
	}
	reportTime("From a task's end to its event, p95", percentile(slices.Concat(afterTask...), 95),
		1200*time.Millisecond)
}

// covered is the time during which any of the calls was under way.
func covered(calls []call) (total time.Duration) {
	var until time.Time
	for _, c := range calls {
		if c.began.After(until) {
			until = c.began
		}
		if c.ended.After(until) {
			total, until = total+c.ended.Sub(until), c.ended
		}
	}
	return total
}

func (r *rig) taskEnd(made string) (at time.Time) {
	r.sim.With(func(c *sim.Cloud) {
		at = c.Tasks.Find(func(t *sim.Task) bool { return t.Made != nil && t.Made.Name == made }).Updated.At
	})
	return at
}

func measureMemory(r *rig) {
	r.users[0].page("/admin/vms")
	// All that is resident counts, but for the pages of files, which the kernel can drop and read again.
	files := r.memory("RssFile")
	own := r.memory("VmRSS") - files
	report("Memory when idle, with 16 sessions", fmt.Sprintf("%.1f MB, and %.0f MB of files' pages", own, files),
		"15 MB", own < 15)

	for i := range streams {
		stream := r.users[i%userCount].stream()
		go io.Copy(io.Discard, stream) //nolint:errcheck // it ends with the console
	}
	held := make(chan struct{})
	r.sim.Inject(sim.Fault{Path: "compute/reboot", Hold: held})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	for i := range runningJobs {
		r.users[i%userCount].submit(fmt.Sprintf("/vms/%d/reboot", r.vms[i]), "{}")
	}
	r.awaitJobs("running", runningJobs)
	release()
	r.awaitJobs("succeeded", runningJobs)
	r.reportMemory("Memory at its peak with 1,000 streams and 200 running jobs", "VmHWM", 150)
}

func (r *rig) awaitJobs(state string, want int) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		body := r.users[0].open(r.url+"/api/v1/jobs?size=1&state="+state, "", nil)
		reply, err := io.ReadAll(body)
		check(err)
		drain(body)
		if strings.Contains(string(reply), fmt.Sprintf(`"total":%d`, want)) {
			return
		}
	}
	check(fmt.Errorf("%d jobs were never %s", want, state))
}

// memory reads one of Linux's figures for the console's process, in megabytes.
func (r *rig) memory(figure string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.console.Process.Pid))
	check(err)
	kb, err := strconv.ParseFloat(string(regexp.MustCompile(figure + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	check(err)
	return kb / 1024
}

func (r *rig) reportMemory(what, figure string, most float64) {
	mb := r.memory(figure)
	report(what, fmt.Sprintf("%.1f MB, of which %.0f are the binary's own pages", mb, r.memory("RssFile")),
		fmt.Sprintf("%g MB", most), mb < most)
}
