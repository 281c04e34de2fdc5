//go:build unix

package e2e

import (
	"net/http"
	"net/url"
	"slices"

	"decort-console/internal/sim"
)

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
	switch j := decode[job](c.read("/api/v1/jobs/" + o.jobID)); j.State {
	case "succeeded", "failed", "cancelled":
		return true
	case "needs_sign_in":
		o.gaveUpTurn = true
		c.olga.throughSSO("decs3o", sim.Admin)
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
func (c *campaign) read(path string) (answer reply) {
	eventually(c.t, "an answer to "+path, func() bool {
		answer = c.olga.get(path)
		return !passingFailure(answer.status)
	})
	return answer.expect(http.StatusOK)
}

// partsOf lists the jobs that make an order's writes: its own, or that job's children.
func (c *campaign) partsOf(o *order) []job {
	switch {
	case o.jobID == "":
		return nil
	case len(o.vms) > 1:
		return decode[listOf[job]](c.read("/api/v1/jobs?parent=" + o.jobID)).Items
	}
	return []job{decode[job](c.read("/api/v1/jobs/" + o.jobID))}
}

func (c *campaign) answer(o *order, part job) {
	decision := "happened"
	if len(effectsOf(c.effects(), o, part)) == stepsDone(part) {
		decision = "send-again"
	}
	status := c.olga.post("/api/v1/jobs/"+part.ID+"/"+decision, "{}").status
	if decision == "send-again" && status == http.StatusAccepted {
		o.sentAgain++
	}
}

// heedAlerts starts each VM that a job says it may have left off. Any other that is off stays so until the end.
func (c *campaign) heedAlerts(orders []*order) {
	for _, o := range orders {
		for _, part := range c.partsOf(o) {
			if part.Alert != "" {
				c.directly("compute/start", url.Values{"computeId": {part.ResourceID}})
			}
		}
	}
}
