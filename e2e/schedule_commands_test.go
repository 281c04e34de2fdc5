package e2e

import (
	"net/http"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestRunNowRunsOnlyWhatItsPageShowed(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "snapshot", "ids": ` + s.VMIDs("web-01") + `, "cron": "@yearly"`)
	shown := s.Get("/user/schedules/" + id + "/run")
	s.edit(id, `{"ids": `+s.VMIDs("web-02")+`}`)
	again := shown.Submit("form.sheet", nil).Expect(http.StatusConflict)
	expect.Contains(t, "the new preview", again.Text(), "web-02")
	expect.Equal(t, "writes", s.Writes(), nil)

	s.Skip(2 * time.Minute) // which a label would tell
	s.Await(again.Submit("form.sheet", nil).JobID(), "succeeded")
	labels := snapshotsOf(s.World, "web-02")
	expect.Contains(t, "what was shown", again.Text(), labels[len(labels)-1])
}

func TestWorkingHoursOweAStartUntilItIsMadeOrAPersonTakesOver(t *testing.T) {
	s := newScheduling(t)
	vms := []string{"web-01", "web-02", "web-03", "stage-app"}
	id := s.add(`"action": "stop", "ids": ` + s.VMIDs(vms...) + `, "cron": "0 19 1 1 *", "start_cron": "0 8 1 1 *"`)
	one := schedules + "/" + id
	s.Await(s.Submit(one+"/run", "{}").ID, "succeeded")
	s.Act("vms/web-01/start", "{}")
	s.Act("vms/web-01/power-off", "{}")
	s.Act("vms/web-02/disable", "{}")
	refusal := harness.Refusal("compute/start")
	refusal.Times = 1
	s.Sim.Inject(refusal)
	s.Await(s.Submit(one+"/start", "{}").ID, "failed")

	s.Act("vms/web-02/enable", "{}")
	s.Await(s.Get("/user/schedules/"+id+"/start").Submit("form.sheet", nil).JobID(), "succeeded")
	expect.Equal(t, "power", s.PowerOf(vms...), []string{"STOPPED", "STARTED", "STARTED", "STARTED"})
	s.Post(one+"/start", "{}").Expect(http.StatusConflict)
}

func TestAnOwnerHearsWhatKeepsTheirScheduleFromRunning(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "reboot", "ids": ` + s.VMIDs("web-01", "batch-01") + `, "cron": "0 * * * *"`)
	s.nextRun(id)
	olga := s.As(sim.Admin)
	olga.Post(adminAPI+"/schedules/"+id+"/pause", "{}").Expect(http.StatusOK)
	s.Post(schedules+"/"+id+"/skip", "{}").Expect(http.StatusConflict)

	question := s.Get("/settings/standing-access/revoke").Expect(http.StatusOK)
	expect.Contains(t, "the question", question.Text(), "nightly")
	question.Submit("form.sheet", nil)
	for _, path := range []string{"/user/schedules", "/user/schedules/" + id + "/run"} {
		expect.Contains(t, path, s.Get(path).Text(), "only while its owner has standing access")
	}
	olga.Post(adminAPI+"/schedules/"+id+"/delete", "{}").Expect(http.StatusNoContent)
	told := s.Get(noticesAPI).Body
	expect.Contains(t, "notices", told, "schedule.partial", "paused your schedule", "deleted your schedule")
	expect.Lacks(t, "notices", told, "schedule.missed")
}
