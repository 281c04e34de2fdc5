package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestAFormForLaterSaysThatItSchedules(t *testing.T) {
	w := harness.NewWorld(t)
	anna := harness.Stranger(t, w.URL) // whose password gives a sign-in with no known end
	anna.PostForm("/auth/legacy", url.Values{"name": {sim.Tenant}, "secret": {sim.Password(sim.Tenant)}}).
		Expect(http.StatusOK)
	button := func(page harness.Reply) string { return page.Find("#form footer .primary").Text() }
	expect.Equal(t, "the button of a form that needs no confirmation",
		button(anna.Get("/user"+w.VMPath("web-01")+"/rename?name=shop&_later=true")), "Continue")

	// The time is typed and the button pressed with no refresh between them.
	form := anna.Get("/user" + w.VMPath("web-01") + "/stop?_later=true")
	expect.Equal(t, "the button", button(form), "Schedule")
	at := time.Now().AddDate(0, 0, 2)
	warned := form.Submit("#form", url.Values{"_run_at": {at.Format("2006-01-02T15:04")}, "_time_zone": {"UTC"}})
	expect.Contains(t, "the warning", warned.Text(), "It is not known whether your sign-in will last")
	expect.Lacks(t, "the warning", warned.Text(), "has changed since the preview")
	expect.Equal(t, "the job", anna.Job(warned.Submit("#form", nil).JobID()).State, "scheduled")
}

func TestEachVMOfAScheduledBulkJobShowsItsTime(t *testing.T) {
	w := harness.NewWorld(t)
	anna, day := w.SignedIn(sim.Tenant), time.Now().AddDate(0, 0, 2).Format(time.DateOnly)
	parent := anna.Submit(userAPI+"/vms/bulk/stop",
		`{"match": "q=web-0", "run_at": "`+day+` 02:00", "time_zone": "Europe/Moscow"}`)
	child := anna.Children(parent.ID)[0]
	expect.Equal(t, "a child's time", child.RunAt, parent.RunAt)
	for _, page := range []string{"/user" + w.VMPath("web-01"), "/jobs/" + child.ID} {
		expect.Contains(t, page, anna.Get(page).Text(), day+" 02:00 Europe/Moscow")
	}
}
