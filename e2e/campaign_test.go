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

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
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
	*harness.World
	random   *rand.Rand
	line     *faultyLine
	postgres *harness.Postgres
	start    func() harness.Process
	olga     *harness.Person
	hooks    *harness.Hooks

	mu       sync.Mutex
	replicas []harness.Process

	// vms are those that the jobs share, as they were at the start.
	vms            []sim.VM
	orders         []*order
	nextReplica    int
	slowestResumed time.Duration
}

// campaignSetting reads what "make soak" sets.
func campaignSetting(t *testing.T, name, otherwise string) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), otherwise))
	expect.NoError(t, err)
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
	c := &campaign{World: &harness.World{T: t, Sim: harness.StartSim(t, sim.Config{VMs: 200})},
		random: rand.New(rand.NewPCG(seed, 0))}
	c.line = newFaultyLine(c.Sim, seed)
	c.Controller = httptest.NewServer(c.line)
	t.Cleanup(c.Controller.Close)

	for i := range campaignVMs {
		c.vms = append(c.vms, c.VM(fmt.Sprintf("calc-%06d", i+1)))
	}

	c.Config.DataDir = t.TempDir()
	env := []string{"DECORT_CONTROLLER_URL=" + c.Controller.URL, "DECORT_OAUTH2_URL=" + c.Controller.URL,
		"DECORT_APP_ID=" + sim.AppID, "DECORT_APP_SECRET=" + sim.AppSecret}
	args := []string{"serve", "--authenticator", "decs3o", "--proof-time", "3s", "--data-dir", c.Config.DataDir}
	args = append(args, c.notifyingFlags()...)
	c.start = func() harness.Process { return harness.StartProcess(t, env, args...) }
	if replicated {
		c.postgres = harness.OwnPostgres(t)
		c.Config.Postgres = c.postgres.NewDatabase(t)
		env, args = append(env, "CONSOLE_SECRET_KEY="+harness.SecretKey),
			append(args, "--database-url", c.Config.Postgres)
		c.replicas = append(c.replicas, c.start())
	}
	c.replicas = append(c.replicas, c.start())
	c.URL = c.replicas[0].URL
	c.olga = c.SignedIn(sim.Admin)
	c.subscribe()
	return c
}

func (c *campaign) run(strikes ...func()) {
	rounds := max(campaignSetting(c.T, "CONSOLE_SOAK_JOBS", "0")/jobsPerRound, len(strikes))
	for round := range rounds {
		orders, repeating := c.newOrders(), c.newRepeatingOrder()
		c.line.faulty.Store(true)
		if c.random.IntN(2) == 0 || round == 0 {
			c.Sim.LagReads(readLag)
		}
		due := len(c.Sim.Writes()) + 1 + c.random.IntN(jobsPerRound/4)
		var submitting sync.WaitGroup
		submitting.Go(func() {
			for _, o := range orders {
				c.submit(o)
			}
		})
		expect.Eventually(c.T, "the round's first writes", func() bool { return len(c.Sim.Writes()) >= due })
		c.makeDue(repeating)
		strikes[round%len(strikes)]()
		submitting.Wait()
		c.seeThrough(append(slices.Clone(orders), repeating))
		c.line.faulty.Store(false)
		c.Sim.LagReads(0)
		c.heedAlerts(orders)
	}
	c.verify()
	c.verifyMessages(rounds)
}

func (c *campaign) replica(n int) harness.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.replicas[n%len(c.replicas)]
}

func (c *campaign) kill() {
	n := c.random.IntN(len(c.replicas))
	expect.NoError(c.T, c.replicas[n].Process.Kill())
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
	expect.NoError(c.T, paused.Signal(syscall.SIGSTOP))
	c.watchResumption()()
	expect.NoError(c.T, paused.Signal(syscall.SIGCONT))
}

func (c *campaign) restartDatabase() {
	expect.NoError(c.T, c.postgres.Crash())
	expect.NoError(c.T, c.postgres.Start())
	c.watchResumption()()
}

func (c *campaign) expireTokens() { c.Sim.ExpireTokens() }

// claimsQuery leaves out a parent that waits for its children, which runs with no worker.
const claimsQuery = `SELECT id || ' ' || epoch FROM jobs WHERE state = 'running' AND worker <> ''`

// watchResumption notes the running jobs, and returns a function that waits until each has ended or has another worker.
func (c *campaign) watchResumption() (wait func()) {
	struck, db := time.Now(), c.Database()
	running := func() (claims []string) {
		rows, err := db.QueryContext(c.T.Context(), claimsQuery)
		expect.NoError(c.T, err)
		defer rows.Close()
		for rows.Next() {
			claims = append(claims, "")
			expect.NoError(c.T, rows.Scan(&claims[len(claims)-1]))
		}
		expect.NoError(c.T, rows.Err())
		return claims
	}
	before := running()
	return func() {
		expect.Eventually(c.T, "work to resume", func() bool {
			return !slices.ContainsFunc(running(), func(claim string) bool { return slices.Contains(before, claim) })
		})
		c.slowestResumed = max(c.slowestResumed, time.Since(struck))
		expect.NoError(c.T, db.Close())
	}
}
