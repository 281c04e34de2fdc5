package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func (s scheduling) edit(id, input string) scheduleJSON {
	s.World.T.Helper()
	return harness.Decode[scheduleJSON](s.Post(schedules+"/"+id+"/edit", input).Expect(http.StatusOK))
}

func (s scheduling) refusalOf(path, input string) string {
	s.World.T.Helper()
	return harness.Decode[harness.Problem](s.Post(path, input).Expect(http.StatusUnprocessableEntity)).Detail
}

// save sends a schedule's form with some changes, and again once it has said them back.
func save(page harness.Reply, changes url.Values) harness.Reply {
	return page.Submit("#form", changes).Submit("#form", nil)
}

func TestAnEditTakesEachTimeOrSaysWhyNot(t *testing.T) {
	s := newScheduling(t)
	const overnight = `{"cron": "0 19 * * 1-5", "start_cron": "0 8 * * 2-6"}`
	id := s.add(`"action": "stop", "ids": [101], "cron": "@daily"`)
	for input, want := range map[string]string{
		`{"days": ["mon"]}`:                                  "days: The cron line has its own days",
		`{"cron": "@weekly", "time": "7"}`:                   "time: Give a time or a cron line, not both",
		`{"cron": "* * * * *", "start_cron": "*/1 * * * *"}`: "at the same time",
		`{"cron": "0 8 13 * *", "start_cron": "0 8 * * 5"}`:  "at the same time",
	} {
		expect.Contains(t, input, s.refusalOf(schedules+"/"+id+"/edit", input), want)
	}
	s.edit(id, `{"cron": "0 8 * * 6", "start_cron": "0 8 * * 1"}`)
	for input, want := range map[string]string{
		`{"name": "other"}`:       "0 19 * * 1-5, 0 8 * * 2-6",
		`{"time": "20:00"}`:       "0 20 * * 1,2,3,4,5, 0 8 * * 2-6",
		`{"start_time": "7:30"}`:  "0 19 * * 1-5, 30 7 * * 2,3,4,5,6",
		`{"days": ["mon","tue"]}`: "0 19 * * 1,2, 0 8 * * 2-6",
		`{"start_cron": ""}`:      "0 19 * * 1-5, ",
	} {
		s.edit(id, overnight)
		got := s.edit(id, input)
		expect.Equal(t, input, got.Cron+", "+got.StartCron, want)
	}
	s.edit(id, overnight)
	save(s.Get("/user/schedules/"+id+"/edit"), url.Values{"time": {"21:00"}, "start_time": {"6:00"}})
	got := s.read(id)
	expect.Equal(t, "from the form", got.Cron+", "+got.StartCron, "0 21 * * 1,2,3,4,5, 0 6 * * 2,3,4,5,6")
}

func TestAStaleScheduleFormChangesOnlyWhatWasTouched(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "snapshot", "ids": [101, 102], "time": "2:00", "keep": 3, "input": {"at_once": 2}`)
	stale := s.Get("/user/schedules/" + id + "/edit")
	s.edit(id, `{"keep": 30, "ids": [101, 103], "time": "4:00", "input": {"at_once": 1, "stop_at_failure": true}}`)
	save(stale, url.Values{"name": {"renamed"}})
	got := s.read(id)
	expect.Equal(t, "the schedule", fmt.Sprint(got.Name, " ", got.Keep, got.IDs, got.Cron, got.Input),
		"renamed 30 [101 103]0 4 * * *map[at_once:1 stop_at_failure:true]")
	expect.Contains(t, "its page", s.Get("/user/schedules/"+id).Text(), "web-01", "How many at a time")
}

func TestAnEditOfTheTargetsWidensNothingUnasked(t *testing.T) {
	s := newScheduling(t)
	id := s.add(`"action": "reboot", "match": "group=staging", "cron": "@daily"`)
	byID := fmt.Sprint("group=", s.VM("stage-app").Group.ID)
	expect.Equal(t, "the filter after an empty list of IDs", s.edit(id, `{"ids": []}`).Match, byID)
	s.edit(id, `{"ids": [101]}`)
	expect.Contains(t, "no IDs", s.refusalOf(schedules+"/"+id+"/edit", `{"ids": []}`), "Give IDs or a filter")
	expect.Equal(t, "a ceiling that nobody set", s.edit(id, `{"ids": [101, 102]}`).Ceiling, 2)
	s.edit(id, `{"ceiling": 2}`)
	expect.Contains(t, "one that was set", s.refusalOf(schedules+"/"+id+"/edit", `{"ids": [101, 102, 103]}`),
		"its ceiling is 2")
}

func TestAFilterThatSaysTooLittleIsRefused(t *testing.T) {
	s := newScheduling(t)
	for match, want := range map[string]string{
		`"tag="`: "tag has no value", `"tag"`: "tag has no value", `"group="`: "group has no value",
		`"q=+"`: "q has no value", `"&"`: "Use the parameters", `"tag=a&tag=b"`: "tag is given more than once",
		`["q=web"]`: "Give one value", `"group=nowhere"`: "nowhere", `"stat=x"`: "These can: q, state",
	} {
		expect.Contains(t, match, s.refusalOf(userAPI+"/vms/bulk/stop", `{"match": `+match+`}`), want)
	}
	expect.Contains(t, "both", s.refusalOf(userAPI+"/vms/bulk/stop", `{"match": "", "ids": [101]}`), "not both")
	refusal := s.refusalOf(schedules,
		`{"name": "x", "kind": "vms", "time_zone": "UTC", "action": "stop", "cron": "@daily", "match": "tag="}`)
	expect.Equal(t, "how often "+refusal+" says it", strings.Count(refusal, "has no value"), 1)
	expect.Equal(t, "writes", s.Writes(), nil)
}

func TestAScheduleIsCheckedThoughNothingMatchesToday(t *testing.T) {
	s := newScheduling(t)
	const none = `{"name": "x", "time_zone": "UTC", "cron": "@daily", "match": "q=no-such", `
	for input, want := range map[string]string{
		`"kind": "images", "action": "delete"}`:                       "cannot be undone",
		`"kind": "vms", "action": "tag"}`:                             "input.tags: This is required",
		`"kind": "vms", "action": "delete", "input": {"tidy": true}}`: "only what it covers",
	} {
		expect.Contains(t, input, s.refusalOf(schedules, none+input), want)
	}
	s.As(sim.Reader).Post(schedules+"?dry_run=true", none+`"kind": "vms", "action": "stop"}`).
		Expect(http.StatusForbidden)
	s.Post(schedules, none+`"kind": "vms", "action": "tag", "input": {"tags": "a=b"}}`).Expect(http.StatusCreated)
}
