package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"decort-console/internal/sim"
)

const (
	userCount = 16
	latency   = 50 * time.Millisecond
	// pace is not a round number, so that tasks do not end in step with polls.
	pace = 930 * time.Millisecond
)

// A rig is a simulated cloud, a console, and administrators who have signed in.
type rig struct {
	sim        *sim.Sim
	controller *httptest.Server
	console    *exec.Cmd
	url        string
	dataDir    string
	users      []*user
	// vms are running, and all in one group.
	vms []int

	mu    sync.Mutex
	calls map[string][]call // by token
}

// A call is one request as the controller saw it.
type call struct {
	path         string
	began, ended time.Time
}

func newRig(vms int) *rig {
	cloud, err := sim.New(sim.Config{VMs: vms, Latency: latency, Pace: pace})
	check(err)
	r := &rig{sim: cloud, calls: map[string][]call{}}
	r.controller = httptest.NewServer(http.HandlerFunc(r.serveController))
	r.dataDir, err = os.MkdirTemp("", "decort-bench")
	check(err)
	r.startConsole()
	for i := range userCount {
		login := fmt.Sprint("operator", i)
		cloud.With(func(c *sim.Cloud) { c.AddUser(login + "@decs3o").APIGroups = c.User(sim.Admin).APIGroups })
		r.users = append(r.users, &user{rig: r, index: i, token: cloud.Token(login)})
		r.users[i].signIn()
	}
	cloud.With(func(c *sim.Cloud) {
		for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return strings.HasPrefix(vm.Name, "calc-") }) {
			r.vms = append(r.vms, vm.ID)
		}
	})
	return r
}

func (r *rig) startConsole(flags ...string) {
	r.console = exec.CommandContext(context.Background(), *program, "serve", "--listen", "127.0.0.1:0",
		"--authenticator", "jwt,legacy", "--controller-url", r.controller.URL, "--data-dir", r.dataDir)
	r.console.Args = append(r.console.Args, flags...)
	output, err := r.console.StdoutPipe()
	check(err)
	check(r.console.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	check(err)
	r.url = regexp.MustCompile(`http://\S+`).FindString(line)
}

func (r *rig) stopConsole() {
	check(r.console.Process.Kill())
	_ = r.console.Wait() // it was killed
}

func (r *rig) close() {
	r.stopConsole()
	r.controller.Close()
	check(errors.Join(r.sim.Close(), os.RemoveAll(r.dataDir)))
}

func (r *rig) serveController(w http.ResponseWriter, req *http.Request) {
	began := time.Now()
	r.sim.ServeHTTP(w, req)
	_, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls[token] = append(r.calls[token], call{req.URL.Path, began, time.Now()})
}

// callsSince lists, in the order of their start, the calls made as this user.
func (u *user) callsSince(since time.Time) []call {
	u.mu.Lock()
	defer u.mu.Unlock()
	calls := slices.DeleteFunc(slices.Clone(u.calls[u.token]), func(c call) bool { return c.began.Before(since) })
	slices.SortFunc(calls, func(a, b call) int { return a.began.Compare(b.began) })
	return calls
}

// series has each user act once a second, spread evenly, and gives the
// times that act reports. The first round warms up.
func (r *rig) series(act func(u *user, round int) time.Duration) []time.Duration {
	times := make([][]time.Duration, len(r.users))
	var acting sync.WaitGroup
	start := time.Now()
	for i, u := range r.users {
		acting.Go(func() {
			for round := range *seconds + 1 {
				time.Sleep(
					time.Until(start.Add(time.Duration(round)*time.Second + time.Duration(i)*time.Second/userCount)))
				took := act(u, round)
				if round > 0 {
					times[i] = append(times[i], took)
				}
			}
		})
	}
	acting.Wait()
	return slices.Concat(times...)
}

// p95 is the 95th percentile of how long act takes in a series.
func (r *rig) p95(act func(u *user, round int)) time.Duration {
	return percentile(r.series(func(u *user, round int) time.Duration { return timed(func() { act(u, round) }) }), 95)
}
