//go:build unix

package e2e

import (
	"net/http"
	"net/url"
	"slices"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// seeThrough plays an operator who looks at the platform before answering a job, until all have ended.
func (c *campaign) seeThrough(orders []*order) {
	for _, replica := range c.replicas {
		c.olga.URL = replica.URL
		expect.Eventually(c.T, "a replica to be ready",
			func() bool { return c.olga.Get("/readyz").Status == http.StatusOK })
	}
	open := slices.DeleteFunc(slices.Clone(orders), func(o *order) bool { return o.jobID == "" && o.schedule == "" })
	expect.Eventually(c.T, "the round's jobs to end", func() bool {
		open = slices.DeleteFunc(open, c.attendTo)
		return len(open) == 0
	})
}

func (c *campaign) attendTo(o *order) (ended bool) {
	if o.jobID == "" {
		return c.lookForRun(o)
	}
	switch j := harness.Decode[harness.Job](c.read("/api/v1/jobs/" + o.jobID)); j.State {
	case "succeeded", "failed", "cancelled":
		return true
	case "needs_sign_in":
		o.gaveUpTurn = true
		c.olga.ThroughSSO("decs3o", sim.Admin)
	case "needs_attention":
		for _, part := range c.partsOf(o) {
			if part.State == "needs_attention" {
				c.answer(o, part)
			}
		}
	}
	return false
}

// read gets past a gateway's answer, and past a connection from before the database's restart.
func (c *campaign) read(path string) (answer harness.Reply) {
	expect.Eventually(c.T, "an answer to "+path, func() bool {
		answer = c.olga.Get(path)
		return !passingFailure(answer.Status)
	})
	return answer.Expect(http.StatusOK)
}

// partsOf lists the jobs that make an order's writes: its own, or that job's children.
func (c *campaign) partsOf(o *order) []harness.Job {
	switch {
	case o.jobID == "":
		return nil
	case len(o.vms) > 1:
		return harness.Decode[harness.List[harness.Job]](c.read("/api/v1/jobs?parent=" + o.jobID)).Items
	}
	return []harness.Job{harness.Decode[harness.Job](c.read("/api/v1/jobs/" + o.jobID))}
}

func (c *campaign) answer(o *order, part harness.Job) {
	decision := "happened"
	if len(effectsOf(c.effects(), o, part)) == stepsDone(part) {
		decision = "send-again"
	}
	status := c.olga.Post("/api/v1/jobs/"+part.ID+"/"+decision, "{}").Status
	if decision == "send-again" && status == http.StatusAccepted {
		o.sentAgain++
	}
}

// heedAlerts starts each VM that a job says it may have left off. Any other that is off stays so until the end.
func (c *campaign) heedAlerts(orders []*order) {
	for _, o := range orders {
		for _, part := range c.partsOf(o) {
			if part.Alert != "" {
				c.Directly("compute/start", url.Values{"computeId": {part.ResourceID}})
			}
		}
	}
}
