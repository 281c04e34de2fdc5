package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// A pastJob is one job of a history, with its audit entry.
type pastJob struct {
	id, owner, name, resource string
	at                        time.Time
}

// storeHistory stores more jobs and names than a search samples, and returns them newest first.
func storeHistory(w *harness.World) (history []pastJob) {
	odd := []string{"Витрина-01", "100%_done", `back\slash`, "abab-abab", "Ж", "7 wonders",
		strings.Repeat("длинное-", 6) + "имя"}
	w.ErrorsExpected = true // on a busy machine, this transaction keeps the console from its database
	tx, err := w.Database().BeginTx(w.T.Context(), nil)
	expect.NoError(w.T, err)
	for i := range 3000 {
		j := pastJob{fmt.Sprint("job", i), "anna@decs3o", fmt.Sprint("VM-", i), fmt.Sprint(i % 500), time.Now()}
		switch {
		case i < 70:
			j.name, j.owner = odd[i%len(odd)], "Former_Colleague@legacy"
		case i < 1300:
			j.name = fmt.Sprint("old-", i)
		case i%3 == 0:
			j.owner = "marat@decs3o"
		}
		j.at = j.at.AddDate(0, 0, -(i % 4)) // out of step with the IDs
		_, err = tx.ExecContext(w.T.Context(), `INSERT INTO jobs
			(id, owner, children, request_digest, kind, resource_id, subject, state, body, updated_at)
			VALUES ($1, $2, 0, '', 'vms', $3, $4, 'succeeded', $5, $6)`,
			j.id, j.owner, j.resource, strings.ToLower(j.name), fmt.Sprintf(`{"id": %q}`, j.id), j.at.UnixMilli())
		expect.NoError(w.T, err)
		_, err = tx.ExecContext(w.T.Context(), `INSERT INTO audit
			(at, actor, address, event, mode, kind, resource_id, subject, subject_lower, detail, job_id)
			VALUES ($1, $2, '', 'job', 'user', 'vms', $3, $4, $5, $6, '')`,
			j.at.UnixMilli(), j.owner, j.resource, j.name, strings.ToLower(j.name), j.id)
		expect.NoError(w.T, err)
		history = append(history, j)
	}
	expect.NoError(w.T, tx.Commit())
	slices.Reverse(history)
	return history
}

func TestASearchOfALongHistoryFindsWhatAScanWould(t *testing.T) {
	w := harness.NewWorld(t)
	olga, history := w.As(sim.Admin), storeHistory(w)
	has := func(whole, part string) bool { return strings.Contains(strings.ToLower(whole), strings.ToLower(part)) }
	compare := func(path string, history []pastJob, matches func(pastJob) bool) {
		want := []string{}
		for _, j := range history {
			if matches(j) {
				want = append(want, j.id)
			}
		}
		for page := range 2 {
			path := fmt.Sprintf("%s&size=8&page=%d", path, page+1)
			list := harness.Decode[harness.List[struct{ ID, Detail any }]](olga.Get(path).Expect(http.StatusOK))
			got := []string{}
			for _, found := range list.Items {
				if found.Detail != nil { // an audit entry has its job's ID there
					found.ID = found.Detail
				}
				got = append(got, fmt.Sprint(found.ID))
			}
			expect.Equal(t, path, got, want[min(page*8, len(want)):min(page*8+8, len(want))])
			expect.Equal(t, "the total of "+path, list.Total, min(len(want), 1000))
		}
	}
	from := time.Now().UTC().AddDate(0, 0, -2).Truncate(24 * time.Hour)
	byTime := slices.Clone(history)
	slices.SortStableFunc(byTime, func(a, b pastJob) int { return int(b.at.UnixMilli() - a.at.UnixMilli()) })

	for _, text := range []string{
		"nothing", "vm-", "Vm-29", "m-2999", "old", "ВИТР", "ж", "ab", "%", "_", "0%_d", `\`, "7", "499", "job12",
		strings.Repeat("длинное-", 6) + "имя", strings.Repeat("длинное-", 7),
	} {
		q := "?q=" + url.QueryEscape(text)
		isJob := func(j pastJob) bool { return has(j.name, text) || j.id == text }
		isEntry := func(j pastJob) bool { return has(j.name, text) || j.resource == text }
		compare("/api/v1/jobs"+q, history, isJob)
		compare("/api/v1/jobs"+q+"&owner=anna@decs3o", history, func(j pastJob) bool {
			return isJob(j) && has(j.owner, "anna")
		})
		compare(adminAPI+"/audit"+q, history, isEntry)
		compare(adminAPI+"/audit"+q+"&person=former", history, func(j pastJob) bool {
			return isEntry(j) && has(j.owner, "former")
		})
		compare(adminAPI+"/audit"+q+"&from="+from.Format(time.DateOnly), byTime, func(j pastJob) bool {
			return isEntry(j) && !j.at.Before(from)
		})
	}
	for _, person := range []string{"nobody", "R_C", "marat", "@", "a_"} {
		compare(adminAPI+"/audit?person="+url.QueryEscape(person), history, func(j pastJob) bool {
			return has(j.owner, person)
		})
	}
}
