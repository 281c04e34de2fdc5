package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"decort-console/internal/sim"
)

const (
	slowWritesPerSignIn = 32
	streamsOfOnePerson  = 256
	// loadLimit ends a wait for jobs, so that a console that is stuck does not keep the benchmark running.
	loadLimit = 3 * time.Minute
)

// measureLoad checks that work costs in line with its amount, and that one person's does not slow another.
func measureLoad(r *rig) {
	measureBulkCPU(r)
	byToken, byPassword := &user{rig: r, token: r.sim.Token(sim.Admin)}, &user{rig: r}
	byToken.signIn()
	byPassword.signInWith("legacy", url.Values{"name": {sim.Admin}, "secret": {sim.Password(sim.Admin)}})
	signIns := []*user{byToken, byPassword}
	measureBesideStreams(r, signIns)
	measureBesideSlowWrites(r, signIns)
}

func measureBulkCPU(r *rig) {
	var spent []time.Duration
	for i, count := range []int{25, 50, 100} {
		u := r.users[i]
		events, ids := u.listen(), make([]string, count)
		before := r.cpuTime()
		var submitting sync.WaitGroup
		for n := range count {
			submitting.Go(func() { ids[n] = u.rebootInBulk(r.vms[2*n : 2*n+2]) })
		}
		submitting.Wait()
		awaitSuccess(events, ids...)
		spent = append(spent, r.cpuTime()-before)
	}
	reportRatio("The console's CPU time for 50 bulk jobs of two VMs, against 25", spent[1], spent[0], 2.5)
	reportRatio("The same for 100, against 50", spent[2], spent[1], 2.5)
}

// measureBesideStreams times one person's page while another runs a bulk job, first with one stream and then with all.
func measureBesideStreams(r *rig, signIns []*user) {
	busy, other := signIns[0], r.users[1]
	events := busy.listen()
	duringBulkJob := func() (times []time.Duration) {
		id, ended := busy.rebootInBulk(r.vms[:200]), make(chan struct{})
		go func() {
			defer close(ended)
			awaitSuccess(events, id)
		}()
		for {
			times = append(times, timed(func() { other.page("/jobs") }))
			select {
			case <-ended:
				return times
			case <-time.After(25 * time.Millisecond):
			}
		}
	}
	usual := duringBulkJob()
	for i := range streamsOfOnePerson - 1 {
		stream := signIns[i%len(signIns)].open(r.url+"/api/v1/events", "", nil)
		defer stream.Close()
		go io.Copy(io.Discard, stream) //nolint:errcheck // it ends when it is closed
	}
	loaded := duringBulkJob()
	const what = "Another's jobs page during a bulk job, with its owner's 256 streams against one"
	reportRatio(what+", median", percentile(loaded, 50), percentile(usual, 50), 2)
	reportRatio("The same, p95", percentile(loaded, 95), percentile(usual, 95), 2)
}

// measureBesideSlowWrites takes a mean, as only the first reboot is slow if it has to wait for the writes' end.
func measureBesideSlowWrites(r *rig, signIns []*user) {
	const reboots = 5
	other := r.users[3]
	events := other.listen()
	meanReboot := func() time.Duration {
		return timed(func() {
			for _, vm := range r.vms[:reboots] {
				awaitSuccess(events, other.submit(fmt.Sprintf("/vms/%d/reboot", vm), "{}").ID)
			}
		}) / reboots
	}
	usual := meanReboot()

	held := make(chan struct{})
	r.sim.Inject(sim.Fault{Path: "compute/pause", Hold: held})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	for i, vm := range r.vms[reboots:][:len(signIns)*slowWritesPerSignIn] {
		signIns[i%len(signIns)].submit(fmt.Sprintf("/vms/%d/pause", vm), "{}")
	}
	time.AfterFunc(20*time.Second, release)
	reportRatio("Another's reboot, while one person has 32 slow writes under each of two sign-ins, mean",
		meanReboot(), usual, 2)
}

func (u *user) rebootInBulk(vms []int) (id string) {
	input, err := json.Marshal(map[string]any{"ids": vms, "at_once": min(len(vms), 8)})
	check(err)
	return u.submit("/vms/bulk/reboot", string(input)).ID
}

// awaitSuccess reads events until each of the jobs has succeeded.
func awaitSuccess(events <-chan job, ids ...string) {
	awaited, limit := map[string]bool{}, time.After(loadLimit)
	for _, id := range ids {
		awaited[id] = true
	}
	for len(awaited) > 0 {
		select {
		case j, open := <-events:
			if !open || j.State == "failed" {
				log.Panicf("the stream has ended, or job %q has failed", j.ID)
			}
			if j.State == "succeeded" {
				delete(awaited, j.ID)
			}
		case <-limit:
			log.Panicf("%d jobs never succeeded", len(awaited))
		}
	}
}

// cpuTime is what the console's process has used so far, in its own code and in the kernel.
func (r *rig) cpuTime() (total time.Duration) {
	const tick = 10 * time.Millisecond // Linux's unit in this file, on any machine
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.console.Process.Pid))
	check(err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(afterName)[11:13] {
		ticks, err := strconv.Atoi(field)
		check(err)
		total += time.Duration(ticks) * tick
	}
	return total
}
