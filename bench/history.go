package main

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite"

	"decort-console/internal/sim"
)

// measureHistory times the pages that read our own tables, as those grow.
func measureHistory(r *rig) {
	u, vm := r.users[0], 0
	r.sim.With(func(c *sim.Cloud) { vm = c.VM("web-01").ID })
	id := u.submit(fmt.Sprintf("/vms/%d/reboot", vm), "{}").ID
	r.awaitJobs("succeeded", 1)
	pages := []struct{ what, path string }{
		{"My jobs", "/jobs"},
		{"Everyone's failed jobs", "/jobs?owner=all&state=failed"},
		{"One VM's jobs", fmt.Sprintf("/jobs?owner=all&kind=vms&resource=%d", vm)},
		{"A job's page", "/jobs/" + id},
		{"A job's children", "/jobs?parent=" + id},
		{"The audit log", "/admin/audit"},
		{"The audit log of one person", "/admin/audit?person=operator7"},
		{"The audit log up to a date", "/admin/audit?to=" + time.Now().AddDate(0, 0, -30).Format(time.DateOnly)},
		{"The audit log of a person who has no entry", "/admin/audit?person=nobody"},
		{"The audit log of a person who has few", "/admin/audit?person=visitor"},
		{"Jobs by a name that none has", "/jobs?owner=all&q=nothing"},
		{"Jobs by a name that few have", "/jobs?owner=all&q=rare"},
		{"Jobs by a name that many have", "/jobs?owner=all&q=vm-1"},
		{"Jobs by a letter that none has", "/jobs?owner=all&q=z"},
		{"My jobs by a name that none has", "/jobs?q=nothing"},
		{"My jobs by a name that many have", "/jobs?q=vm-"},
		{"Jobs by an action that none has", "/jobs?owner=all&action=vms/clone"},
		{"My jobs by an action that many have", "/jobs?action=vms/reboot"},
		{"Jobs by a resource's ID that none has", "/jobs?owner=all&q=%237"},
		{"The audit log by a name that none has", "/admin/audit?q=nothing"},
		{"The audit log by a name that few have", "/admin/audit?q=rare"},
		{"The audit log by a name that many have", "/admin/audit?q=vm-1"},
	}
	var medians [2][]time.Duration
	stored := 1
	for i, jobs := range []int{1000, 1_000_000} {
		r.stopConsole()
		r.copyJob(id, stored, jobs)
		r.startConsole()
		stored = jobs
		for _, page := range pages {
			var times []time.Duration
			for spent := time.Duration(0); len(times) < 200 && spent < 5*time.Second; spent += times[len(times)-1] {
				times = append(times, timed(func() { u.page("%s", page.path) }))
			}
			medians[i] = append(medians[i], percentile(times, 50))
		}
	}
	for i, page := range pages {
		reportRatio(page.what+", at 1,000,000 jobs against 1,000, median", medians[1][i], medians[0][i], 2)
	}
}

// copyJob fills the tables with copies of one job and its audit entry, spread over the users, over 10,000 names in no
// order and over 80 days. One in ten has failed. Ten of the oldest have a rare name, and their entries a rare person.
func (r *rig) copyJob(id string, from, to int) {
	db, err := sql.Open("sqlite",
		filepath.Join(r.dataDir, "console.db")+"?_pragma=synchronous(OFF)&_pragma=cache_size(-500000)")
	check(err)
	defer db.Close()
	const each = `WITH RECURSIVE numbers(n) AS (SELECT $2 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < $3),
		copies AS (SELECT n, n <= 10 AS rare, iif(n <= 10, 'rare-' || n, 'vm-' || (n * 7919 % 10000)) AS name FROM numbers) `
	for _, insert := range []string{
		`INSERT INTO jobs (id, owner, children, request_digest, kind, action, resource_id, subject, state, body,
			updated_at)
		SELECT 'copy' || n, replace(owner, '0', n % 16), 0, request_digest, kind, action, resource_id + n % 20, name,
			iif(n % 10 = 0, 'failed', state), body, updated_at FROM copies, jobs WHERE id = $1`,
		`INSERT INTO audit (at, actor, address, event, mode, kind, resource_id, subject, subject_lower, detail, job_id)
		SELECT at - 80 * 86400000 + n * 6912, iif(rare, 'visitor@decs3o', replace(actor, '0', n % 16)), address, event, mode,
			kind, resource_id + n % 20, name, name, detail, 'copy' || n
		FROM (SELECT * FROM audit WHERE job_id = $1 LIMIT 1), copies`,
	} {
		_, err := db.ExecContext(context.Background(), each+insert, id, from, to)
		check(err)
	}
}
