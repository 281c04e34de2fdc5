//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// newRepeatingOrder makes a schedule whose only time in the year is this minute, which it has not been told yet.
func (c *campaign) newRepeatingOrder() *order {
	o := c.newOrder("repeating reboot")
	c.onSeveralVMs(o, "reboot")
	c.orders = append(c.orders, o)
	for _, vm := range o.vms {
		o.shown["vms/"+vm] = true
	}
	o.shown["downtime"] = true // a schedule's consent is its action
	o.later, o.notBefore = true, time.Now().UTC().Truncate(time.Minute)
	input := fmt.Sprintf(`{"name": %q, "kind": "vms", "action": "reboot", "ids": [%s], "cron": %q, "time_zone": "UTC"}`,
		o.mark, strings.Join(o.vms, ","), o.notBefore.Format("4 15 2 1 *"))
	c.olga.Post("/api/v1/standing-access", appKeyOf(sim.Admin)).Expect(http.StatusOK)
	made := c.olga.Post(adminAPI+"/schedules", input).Expect(http.StatusCreated)
	o.schedule = harness.Decode[scheduleJSON](made).ID
	return o
}

// makeDue spares the campaign a wait for the next minute, since its processes go by the real clock.
func (c *campaign) makeDue(o *order) {
	db := c.Database()
	defer db.Close()
	_, err := db.ExecContext(c.T.Context(), `UPDATE schedules SET next_run = $1 WHERE id = $2`,
		o.notBefore.UnixMilli(), o.schedule)
	expect.NoError(c.T, err)
}

// lookForRun takes the job of a schedule's one run for the order's. A second job would be one too many in the database.
func (c *campaign) lookForRun(o *order) (failed bool) {
	runs := harness.Decode[scheduleJSON](c.read(adminAPI + "/schedules/" + o.schedule)).Runs
	if len(runs) == 0 {
		return false
	}
	expect.Equal(c.T, "the run of "+o.mark+". "+runs[0].Note, runs[0].Outcome, "submitted")
	o.jobID = runs[0].JobID
	return o.jobID == ""
}
