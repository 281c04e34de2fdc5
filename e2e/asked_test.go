package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// These tests are of the promise that a job does only what was asked.

// inAnHour is the fields that schedule a form.
func inAnHour(changes url.Values) url.Values {
	at := time.Now().UTC().Add(time.Hour).Format("2006-01-02T15:04")
	return harness.Plus(changes, url.Values{"_later": {"true"}, "_run_at": {at}, "_time_zone": {"UTC"}})
}

func TestAFieldThatWasLeftAloneIsNoChange(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.SignedIn(sim.Tenant), w.VMPath("web-02")
	open := anna.Get("/user" + vm + "/edit")
	w.As(sim.Admin).Run(adminAPI+vm+"/edit", `{"ram": "16 GB", "description": "elsewhere", "auto_start": true}`)
	anna.Await(open.Send(url.Values{"cpu": {"4"}}), "succeeded")
	expect.Equal(t, "the VM", fmt.Sprint(w.SizeOf("web-02"), " ", w.VM("web-02").Description, " ",
		w.VM("web-02").AutoStart), "4 16384 elsewhere true")
}

func TestAValueThatCouldNotBeTypedIsLeftAlone(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-02").Description = "two\nlines" })
	anna := w.SignedIn(sim.Tenant)
	// A browser takes the line break out of a text box.
	anna.Await(anna.Get("/user"+w.VMPath("web-02")+"/edit").Send(url.Values{"cpu": {"4"}, "description": {"twolines"}}),
		"succeeded")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/resize"})
}

func TestAScheduledFormKeepsOnlyWhatWasChanged(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Admin), "admin")
	quota := s.Path("resource-groups/staging/quota")
	id := s.Get(quota).Send(inAnHour(url.Values{"cpu": {"40"}}))
	s.Run("/api/v1"+quota, `{"ram": "96 GB"}`)
	w.Skip(time.Hour)
	s.AwaitPast(id, "succeeded")
	values := s.Get(quota).Values("#form")
	expect.Equal(t, "the quotas", values.Get("cpu")+" "+values.Get("ram"), "40 96 GB")
}

func TestAValueThatWasChangedOnBothSidesIsShownFirst(t *testing.T) {
	w := harness.NewWorld(t)
	anna, resize := w.SignedIn(sim.Tenant), w.VMPath("web-02")+"/resize"
	open := anna.Get("/user" + resize)
	w.As(sim.Admin).Run(adminAPI+resize, `{"ram": "16 GB"}`)
	redrawn := open.Submit("#form", url.Values{"ram": {"8 GB"}, "_op": {"refresh"}})
	confirm := redrawn.Submit("#form", nil).Expect(http.StatusOK)
	expect.Contains(t, "the page", confirm.Text(), "Memory is now 16 GB, which is not what this form showed")
	expect.Equal(t, "the size before confirming", w.SizeOf("web-02"), "2 16384")
	anna.Await(confirm.Submit("#form", nil).JobID(), "succeeded")
	expect.Equal(t, "the size", w.SizeOf("web-02"), "2 8192")
}

func TestTicksAreMergedWithThoseMadeElsewhere(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Admin), "admin")
	stacks := s.Path("images/Ubuntu 24.04/stacks")
	open := s.Get(stacks)
	all := open.Values("#form")["stacks"][1:] // after the empty value that every list of ticks sends
	s.Await(s.Get(stacks).Send(url.Values{"stacks": all[1:]}), "succeeded")
	s.Await(open.Send(url.Values{"stacks": all[:len(all)-1]}), "succeeded")
	expect.Equal(t, "the stacks", s.Get(stacks).Values("#form")["stacks"][1:], all[1:len(all)-1])
}

func TestAFormThatWasLeftWholeChangesNothing(t *testing.T) {
	w := harness.NewWorld(t)
	anna, resize := w.SignedIn(sim.Tenant), w.VMPath("web-02")+"/resize"
	open := anna.Get("/user" + resize)
	w.As(sim.Admin).Run(adminAPI+resize, `{"ram": "16 GB"}`)
	again := open.Submit("#form", nil).Expect(http.StatusUnprocessableEntity)
	expect.Contains(t, "the page", again.Text(), "nothing to change")
	expect.Equal(t, "the field", again.Values("#form").Get("ram"), "16 GB")
	expect.Lacks(t, "the script for a change", again.Submit("#form", url.Values{"cpu": {"4"}, "_op": {"refresh"}}).
		Find("#form-curl").Text(), "ram")
}

func TestChoosingAnotherGroupShowsItsOwnValues(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	s.Run("/api/v1"+s.Path("clusters/shop-prod/add-group"), `{"worker_group": "extra", "workers": 1}`)
	page := s.Get(s.Path("clusters/shop-prod/scale"))
	var counts []string
	for _, option := range page.Find("[name=group] option[value!='']").EachIter() {
		page = page.Submit("#form", url.Values{"group": {option.AttrOr("value", "")}, "_op": {"refresh"}})
		counts = append(counts, page.Values("#form").Get("workers"))
		expect.Lacks(t, "the preview", page.Text(), "is destroyed")
	}
	expect.Equal(t, "the last group's count", counts[len(counts)-1], "1")
	expect.Equal(t, "differs from the first's", counts[0] != "1", true)
}

func TestGrowingABootDiskIsConfirmedInEveryForm(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	for _, action := range []string{"resize", "edit"} {
		page := anna.Get("/user"+w.VMPath("web-02")+"/"+action).Submit("#form", url.Values{"boot_disk": {"200 GB"}})
		expect.Contains(t, action, page.Text(), "A disk cannot shrink again")
	}
	expect.Equal(t, "writes", w.Writes(), nil)
}
