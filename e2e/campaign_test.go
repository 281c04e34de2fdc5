//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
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
	readLag      = 200 * time.Millisecond
)

// A campaign submits mixed jobs to real processes in rounds, and strikes once in each round while they run.
// The seed fixes the jobs, the strikes and the fate of each write, but not the moment at which a strike meets a job.
type campaign struct {
	*world
	random   *rand.Rand
	line     *faultyLine
	postgres *postgres
	start    func() process
	olga     *person

	mu       sync.Mutex
	replicas []process

	// vms are those that the jobs share, as they were at the start.
	vms            []sim.VM
	orders         []*order
	nextReplica    int
	slowestResumed time.Duration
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
	c.line = newFaultyLine(c.sim, seed)
	c.controller = httptest.NewServer(c.line)
	t.Cleanup(c.controller.Close)

	for i := range campaignVMs {
		c.vms = append(c.vms, c.vm(fmt.Sprintf("calc-%06d", i+1)))
	}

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
		orders := c.newOrders()
		c.line.faulty.Store(true)
		if c.random.IntN(2) == 0 || round == 0 {
			c.sim.LagReads(readLag)
		}
		due := len(c.sim.Writes()) + 1 + c.random.IntN(jobsPerRound/4)
		var submitting sync.WaitGroup
		submitting.Go(func() {
			for _, o := range orders {
				c.submit(o)
			}
		})
		eventually(c.t, "the round's first writes", func() bool { return len(c.sim.Writes()) >= due })
		strikes[round%len(strikes)]()
		submitting.Wait()
		c.seeThrough(orders)
		c.line.faulty.Store(false)
		c.sim.LagReads(0)
		c.heedAlerts(orders)
	}
	c.verify()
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

// claimsQuery leaves out a parent that waits for its children, which runs with no worker.
const claimsQuery = `SELECT id || ' ' || epoch FROM jobs WHERE state = 'running' AND worker <> ''`

// watchResumption notes the running jobs, and returns a function that waits until each has ended or has another worker.
func (c *campaign) watchResumption() (wait func()) {
	struck, db := time.Now(), c.database()
	running := func() (claims []string) {
		rows, err := db.QueryContext(c.t.Context(), claimsQuery)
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
