package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/i18n"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

const noticesAPI = "/api/v1/notifications"

type notice struct {
	ID                         int64
	Type, Summary, Detail, URL string
	JobID                      string `json:"job_id"`
	Unread                     bool
}

// noticesOf lists a person's notices, oldest first.
func noticesOf(p *harness.Person) []notice {
	notices := harness.Decode[harness.List[notice]](p.Get(noticesAPI + "?size=500").Expect(http.StatusOK)).Items
	slices.Reverse(notices)
	return notices
}

func summariesOf(p *harness.Person) (summaries []string) {
	for _, n := range noticesOf(p) {
		summaries = append(summaries, n.Summary)
	}
	return summaries
}

func unreadOf(p *harness.Person) int {
	return harness.Decode[struct{ Unread int }](p.Get(noticesAPI)).Unread
}

// failReboot runs a job that the controller refuses.
func failReboot(w *harness.World, p *harness.Person, vmPath string) harness.Job {
	w.Sim.Inject(harness.Refusal("compute/reboot"))
	return p.Await(p.Submit(userAPI+vmPath+"/reboot", "{}").ID, "failed")
}

func metricsOf(w *harness.World) string {
	recorder := httptest.NewRecorder()
	w.App.Load().Metrics.ServeHTTP(recorder,
		httptest.NewRequestWithContext(w.T.Context(), http.MethodGet, "/metrics", nil))
	return recorder.Body.String()
}

func TestTheBellTellsOfWhatFailsOrNeedsAPerson(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), w.VMPath("web-01")
	anna.Run(userAPI+vm+"/reboot", "{}")
	anna.Decide(anna.Submit(userAPI+vm+"/reboot", runAt(time.Hour)).ID, "cancel")
	expect.Equal(t, "after a success and a cancel", summariesOf(anna), nil)

	failed := failReboot(w, anna, vm)
	w.Sim.Inject(sim.Fault{Path: "compute/reboot", Times: 1, Drop: true})
	anna.Decide(failed.ID, "retry")
	anna.Await(failed.ID, "needs_attention")
	w.Sim.Inject(harness.Refusal("compute/reboot"))
	anna.Decide(failed.ID, "send-again")
	anna.Await(failed.ID, "failed")
	anna.Post(noticesAPI+"/settings", `{"successes": true}`).Expect(http.StatusOK)
	anna.Decide(failed.ID, "retry")
	anna.Await(failed.ID, "succeeded")
	w.Sim.Inject(sim.Fault{Path: "cloudapi/compute/pause", Status: http.StatusUnauthorized})
	paused := anna.Submit(userAPI+vm+"/pause", "{}")
	w.As(sim.Admin).Await(paused.ID, "needs_sign_in")
	w.SignedIn(sim.Tenant) // which does not help
	w.As(sim.Admin).Await(paused.ID, "needs_sign_in")
	expect.Equal(t, "notices", summariesOf(anna), []string{"Failed: Reboot · web-01",
		"Needs attention: Reboot · web-01", "Failed: Reboot · web-01", "Succeeded: Reboot · web-01",
		"Needs a sign-in: Pause · web-01"})
	expect.Contains(t, "in Russian", summariesOf(anna.With("Accept-Language", "ru"))[0], "Ошибка: ")

	first, olga := noticesOf(anna)[0], w.As(sim.Admin)
	expect.Equal(t, "an admin's", summariesOf(olga), nil)
	open := url.Values{"id": {fmt.Sprint(first.ID)}}
	olga.PostForm("/notifications/open", open).Expect(http.StatusNotFound)
	olga.Post(noticesAPI+"/read", `{"through": 999}`).Expect(http.StatusNoContent)
	expect.Equal(t, "where it leads", anna.PostForm("/notifications/open", open).JobID(), failed.ID)
	page := anna.Get("/notifications")
	expect.Equal(t, "the bell", page.Find("#bell .badge").Text(), "4")
	anna.Post(noticesAPI+"/test", "").Expect(http.StatusNoContent)
	page.Submit("#mark-read", nil)
	expect.Equal(t, "unread, of which one came after the page was read", unreadOf(anna), 1)

	w.Restart()
	expect.Contains(t, "the metrics", metricsOf(w), `console_jobs_ended_total{outcome="failed"} 2`,
		`console_jobs_ended_total{outcome="succeeded"} 2`, `console_jobs_ended_total{outcome="cancelled"} 1`)
	w.Skip(91 * 24 * time.Hour)
	expect.Eventually(t, "old notices to go", func() bool { return len(noticesOf(anna)) == 0 })
}

func TestABulkJobMakesOneNotice(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(sim.Fault{Path: "compute/reboot", Times: 3, Status: http.StatusConflict, Body: "not today"})
	anna.Await(anna.Submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0"}`).ID, "failed")
	expect.Equal(t, "notices", len(noticesOf(anna)), 1)
	expect.Contains(t, "the detail", noticesOf(anna)[0].Detail, "3 of 3")

	w.Sim.Inject(sim.Fault{Path: "compute/reboot", Times: 3, Drop: true})
	parent := anna.Await(anna.Submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0"}`).ID, "needs_attention")
	for _, child := range anna.Children(parent.ID) {
		anna.Decide(child.ID, "happened")
		anna.Await(child.ID, "succeeded")
	}
	anna.Await(parent.ID, "succeeded")
	expect.Equal(t, "notices after three unknown outcomes", len(noticesOf(anna)), 2)
}

func TestAJobThatEndsWithNobodyAskingIsToldOf(t *testing.T) {
	w := harness.NewWorld(t)
	anna, olga := w.As(sim.Tenant), w.As(sim.Admin)
	w.Sim.Inject(sim.Fault{Path: "cloudapi/compute/pause", Status: http.StatusUnauthorized})
	expired := olga.Await(anna.Submit(userAPI+w.VMPath("web-02")+"/pause", "{}").ID, "needs_sign_in")
	missed := anna.Submit(userAPI+w.VMPath("web-01")+"/reboot", runAt(time.Hour))
	w.Skip(25 * time.Hour)
	olga.Reach(expired.ID, "cancelled")
	olga.Reach(missed.ID, "failed")
	expect.Contains(t, "the page", w.As(sim.Tenant).Get("/notifications").Text(), "Cancelled: Pause · web-02",
		"did not sign in again in time", "Failed: Reboot · web-01", "could not start on time")
}

func TestThoseWhoMayApproveAreAsked(t *testing.T) {
	w := harness.NewWorld(t)
	anna, marat := twoAdministrators(w)
	olga := w.Session(w.As(sim.Admin), "admin")
	protect(olga, "accounts/northwind-retail", withAnother)
	byBVS := harness.Stranger(t, w.URL)
	byBVS.ThroughSSO("bvs", sim.Neighbour)
	j := askFor(anna, "vms/web-01/delete", "{}")
	expect.Equal(t, "those of the same login elsewhere", summariesOf(byBVS),
		[]string{"Approval is asked of an administrator with your login"})
	expect.Equal(t, "the other administrator's", summariesOf(marat),
		[]string{"anna@decs3o asks for your approval: Delete · web-01"})
	marat.Get(noticesOf(marat)[0].URL).Expect(http.StatusOK)
	expect.Equal(t, "the protector's", summariesOf(olga.Person),
		[]string{"Approval is asked for something that you have protected"})
	expect.Equal(t, "a reader's", summariesOf(w.As(sim.Reader)), nil)
	marat.Decide(j.ID, "reject")
	expect.Equal(t, "the owner's", summariesOf(anna.Person),
		[]string{"Waits for approval: Delete · web-01", "Cancelled: Delete · web-01"})

	bulk := anna.Submit(userAPI+"/vms/bulk/delete", `{"match": "q=web-0", "confirm": "3"}`)
	expect.Contains(t, "its page", marat.Get("/jobs/"+bulk.ID).Text(), "Will change (3)")
	expect.Equal(t, "notices after a bulk job", len(noticesOf(marat)), 2)
}

func TestAnUpgradeTellsOfNoOldJob(t *testing.T) {
	w, anna := openReleased(t)
	var old int
	expect.NoError(t, w.Database().QueryRowContext(t.Context(),
		`SELECT count(*) FROM jobs WHERE state = 'failed' AND parent_id IS NULL`).Scan(&old))
	expect.Equal(t, "there are failed jobs", old > 0, true)
	for _, n := range noticesOf(anna) {
		changed := harness.Decode[struct {
			UpdatedAt time.Time `json:"updated_at"`
		}](anna.Get("/api/v1/jobs/" + n.JobID)).UpdatedAt
		expect.Equal(t, n.Summary+" has changed since the upgrade", time.Since(changed).Abs() < 10*time.Minute, true)
	}
}

func TestNoticesCanBeReadWhileTheControllerIsDown(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.Auth.Trust = time.Millisecond }))
	anna := w.SignedIn(sim.Tenant)
	failReboot(w, anna, w.VMPath("web-01"))
	w.Controller.Close()
	expect.Contains(t, "the page", anna.Get("/notifications").Expect(http.StatusOK).Text(), "Failed: Reboot")
	anna.Get("/settings/notifications").Expect(http.StatusOK)
	anna.Post(noticesAPI+"/channels", `{"kind": "mail", "address": "a@example.com"}`).Expect(http.StatusBadGateway)
}

func TestTheSampleAlertsUseMetricsThatExist(t *testing.T) {
	w := harness.NewWorld(t)
	failReboot(w, w.As(sim.Tenant), w.VMPath("web-01"))
	content, err := os.ReadFile("../deploy/alerts.yml")
	expect.NoError(t, err)
	var file struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	expect.NoError(t, yaml.Unmarshal(content, &file))
	for _, rule := range file.Groups[0].Rules {
		for _, name := range regexp.MustCompile(`console_\w+`).FindAllString(rule.Expr, -1) {
			expect.Contains(t, "the metrics, for "+rule.Alert, metricsOf(w), "# TYPE "+name+" ")
		}
	}
}

func TestBrowserTheBellRingsByItself(t *testing.T) {
	w := newNotifyingWorld(t, func(c *app.Config) {
		c.Heartbeat, c.PublicURL = 200*time.Millisecond, url.URL{}
	})
	b := w.InBrowser(sim.Tenant)
	b.Visit("/notifications")
	failReboot(w.World, w.As(sim.Tenant), w.VMPath("web-01"))
	b.Until(`document.querySelector("#bell .badge")?.textContent === "1"`)
	expect.NoError(t, w.App.Load().Store.AddNotice(t.Context(),
		store.Notice{User: "anna@decs3o", Key: "k", Text: i18n.Raw("With no job"), Path: "/user"}))
	b.Until(`document.querySelector("#bell .badge")?.textContent === "2"`)
	b.See("With no job", "Failed: Reboot · web-01")
	b.Click("Mark all as read")
	b.Until(`document.querySelector("#bell a")?.dataset.unread === "0"`)

	b.Visit("/settings/notifications")
	b.Fill("Webhook URL", w.hookURL("chat"))
	b.Fill("Name", "Team chat")
	b.Click("Add the webhook")
	b.See("whsec_")
	b.ClickInRow("Team chat", "Send a test")
	b.See("Delivered")
	b.ClickInRow("Team chat", "Remove")
	b.ClickOn(`document.querySelector("[name=remove]")`)
	b.See("Nothing has been sent yet.")
}
