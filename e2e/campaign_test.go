//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"decort-console/internal/sim"
)

const (
	jobsPerRound = 20
	campaignVMs  = 24
	resumeWithin = 10 * time.Second
)

// A campaign submits mixed jobs to real processes in rounds, and strikes once in each round while they run.
// The seed fixes the jobs, the strikes and which writes are dropped, but not the moment at which a strike meets a job.
type campaign struct {
	*world
	random   *rand.Rand
	line     *faultyLine
	postgres *postgres
	start    func() process
	olga     *person

	mu       sync.Mutex
	replicas []process

	orders         []*order
	slowestResumed time.Duration
}

// An order is one job as it was asked for. Its mark is in every write that it makes.
type order struct {
	mark, path, body string
	// vm is 0 for a create, and jobID is empty if the console refused it.
	vm         int
	jobID      string
	sentAgain  int
	gaveUpTurn bool
}

// campaignSetting reads what "make soak" sets.
func campaignSetting(t *testing.T, name, otherwise string) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), otherwise))
	must(t, err)
	return n
}

func TestAFaultCampaignOnSQLite(t *testing.T) {
	c := newCampaign(t, false)
	c.run(c.kill, c.expireTokens)
}

func TestAFaultCampaignOnReplicas(t *testing.T) {
	c := newCampaign(t, true)
	c.run(c.kill, c.pause, c.restartDatabase, c.expireTokens)
}

func newCampaign(t *testing.T, replicated bool) *campaign {
	t.Parallel()
	seed := uint64(campaignSetting(t, "CONSOLE_SOAK_SEED", "1"))
	c := &campaign{world: &world{t: t, sim: startSim(t, sim.Config{VMs: 200})}, random: rand.New(rand.NewPCG(seed, 0))}
	c.line = &faultyLine{next: c.sim, seed: seed, arrivals: map[markedWrite]int{}}
	c.controller = httptest.NewServer(c.line)
	t.Cleanup(c.controller.Close)

	c.config.DataDir = t.TempDir()
	env := []string{"DECORT_CONTROLLER_URL=" + c.controller.URL, "DECORT_OAUTH2_URL=" + c.controller.URL,
		"DECORT_APP_ID=" + sim.AppID, "DECORT_APP_SECRET=" + sim.AppSecret}
	args := []string{"serve", "--authenticator", "decs3o", "--proof-time", "3s", "--data-dir", c.config.DataDir}
	c.start = func() process { return startProcess(t, env, args...) }
	if replicated {
		c.postgres = ownPostgres(t)
		c.config.Postgres = c.postgres.newDatabase(t)
		env, args = append(env, "CONSOLE_SECRET_KEY="+testKey), append(args, "--database-url", c.config.Postgres)
		c.replicas = append(c.replicas, c.start())
	}
	c.replicas = append(c.replicas, c.start())
	c.url = c.replicas[0].url
	c.olga = c.signedIn(sim.Admin)
	return c
}

func (c *campaign) run(strikes ...func()) {
	rounds := max(campaignSetting(c.t, "CONSOLE_SOAK_JOBS", "0")/jobsPerRound, len(strikes))
	for round := range rounds {
		orders := make([]*order, jobsPerRound)
		for i := range orders {
			orders[i] = c.newOrder()
		}
		var submitting sync.WaitGroup
		writesBefore := len(c.sim.Writes())
		submitting.Go(func() {
			for _, o := range orders {
				c.submit(o)
			}
		})
		due := writesBefore + 1 + c.random.IntN(jobsPerRound/4)
		eventually(c.t, "the round's first writes", func() bool { return len(c.sim.Writes()) >= due })
		strikes[round%len(strikes)]()
		submitting.Wait()
		c.seeThrough(orders)
	}
	c.verify()
}

func (c *campaign) newOrder() *order {
	o := &order{mark: fmt.Sprintf("job-%04d", len(c.orders)), vm: c.vm(fmt.Sprintf("calc-%06d", 1+c.random.IntN(campaignVMs))).ID}
	vm := fmt.Sprintf("/vms/%d/", o.vm)
	switch c.random.IntN(7) {
	case 0:
		o.path, o.body = adminAPI+vm+"reboot", `{"reason": "MARK"}`
	case 1, 2: // a smaller size stops and starts the VM
		o.path, o.body = adminAPI+vm+"resize", fmt.Sprintf(`{"reason": "MARK", "cpu": %d}`, 1+c.random.IntN(16))
	case 3:
		o.path, o.body = adminAPI+vm+"tag", `{"tags": "MARK=yes"}`
	case 4:
		o.path, o.body = adminAPI+vm+"snapshot", `{"label": "MARK"}`
	case 5:
		o.vm, o.path, o.body = 0, adminAPI+"/disks", `{"name": "MARK", "account": "northwind-analytics", "size": "1 GB", "location": "Central"}`
	case 6:
		o.vm, o.path, o.body = 0, adminAPI+"/vms", `{"reason": "MARK", "name": "MARK", "group": "compute-farm", "image": "debian 12"}`
	}
	o.body = strings.ReplaceAll(o.body, "MARK", o.mark)
	c.orders = append(c.orders, o)
	return o
}

// submit asks one replica after another, with one idempotency key, until one gives an answer.
func (c *campaign) submit(o *order) {
	client := &http.Client{Jar: c.olga.client.Jar, Timeout: 5 * time.Second}
	for try, deadline := len(c.orders)+o.vm, time.Now().Add(patience); time.Now().Before(deadline); try++ {
		req, _ := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.replica(try).url+o.path, strings.NewReader(o.body))
		req.Header = http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {o.mark}}
		resp, err := client.Do(req)
		if err != nil {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		var answer struct{ ID, Detail string }
		err = cmp.Or(json.NewDecoder(resp.Body).Decode(&answer), resp.Body.Close())
		if err == nil && resp.StatusCode < http.StatusInternalServerError {
			if o.jobID = answer.ID; o.jobID == "" && resp.StatusCode != http.StatusConflict {
				c.t.Errorf("%s %s: %d %s", o.path, o.body, resp.StatusCode, answer.Detail)
			}
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	c.t.Errorf("no replica answered %s", o.mark)
}

func (c *campaign) replica(n int) process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.replicas[n%len(c.replicas)]
}

func (c *campaign) kill() {
	n := c.random.IntN(len(c.replicas))
	must(c.t, c.replicas[n].Process.Kill())
	_ = c.replicas[n].Wait() // it was killed
	resumed := c.watchResumption()
	next := c.start()
	c.mu.Lock()
	c.replicas[n] = next
	c.mu.Unlock()
	resumed()
}

// pause stops a replica until the other has taken its jobs, which is past its lease.
func (c *campaign) pause() {
	paused := c.replicas[c.random.IntN(len(c.replicas))].Process
	must(c.t, paused.Signal(syscall.SIGSTOP))
	c.watchResumption()()
	must(c.t, paused.Signal(syscall.SIGCONT))
}

func (c *campaign) restartDatabase() {
	must(c.t, c.postgres.crash())
	must(c.t, c.postgres.start())
	c.watchResumption()()
}

func (c *campaign) expireTokens() { c.sim.ExpireTokens() }

// watchResumption notes the running jobs, and returns a function that waits until each has ended or has another worker.
func (c *campaign) watchResumption() (wait func()) {
	struck, db := time.Now(), c.database()
	running := func() (claims []string) {
		rows, err := db.QueryContext(c.t.Context(), `SELECT id || ' ' || epoch FROM jobs WHERE state = 'running'`)
		must(c.t, err)
		defer rows.Close()
		for rows.Next() {
			claims = append(claims, "")
			must(c.t, rows.Scan(&claims[len(claims)-1]))
		}
		must(c.t, rows.Err())
		return claims
	}
	before := running()
	return func() {
		eventually(c.t, "work to resume", func() bool {
			return !slices.ContainsFunc(running(), func(claim string) bool { return slices.Contains(before, claim) })
		})
		c.slowestResumed = max(c.slowestResumed, time.Since(struck))
		must(c.t, db.Close())
	}
}

// seeThrough plays an operator who looks at the platform before answering a job, until all have ended.
func (c *campaign) seeThrough(orders []*order) {
	for _, replica := range c.replicas {
		c.olga.url = replica.url
		eventually(c.t, "a replica to be ready", func() bool { return c.olga.get("/readyz").status == http.StatusOK })
	}
	open := slices.DeleteFunc(slices.Clone(orders), func(o *order) bool { return o.jobID == "" })
	eventually(c.t, "the round's jobs to end", func() bool {
		open = slices.DeleteFunc(open, c.attendTo)
		return len(open) == 0
	})
}

func (c *campaign) attendTo(o *order) (ended bool) {
	reply := c.olga.get("/api/v1/jobs/" + o.jobID)
	if reply.status == http.StatusServiceUnavailable { // a connection from before the database's restart
		return false
	}
	switch j := decode[job](reply.expect(http.StatusOK)); j.State {
	case "succeeded", "failed", "cancelled":
		return true
	case "needs_sign_in":
		o.gaveUpTurn = true
		c.olga.throughSSO("decs3o", sim.Admin)
	case "needs_attention":
		decision := "happened"
		if len(c.effectsOf(o)) == stepsDone(j) {
			decision = "send-again"
			o.sentAgain++
		}
		c.olga.post("/api/v1/jobs/"+o.jobID+"/"+decision, "{}")
	}
	return false
}
