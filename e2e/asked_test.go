package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"decort-console/internal/sim"
)

// These tests are of the promise that a job does only what was asked.

// inAnHour is the fields that schedule a form.
func inAnHour(changes url.Values) url.Values {
	at := time.Now().UTC().Add(time.Hour).Format("2006-01-02T15:04")
	return plus(changes, url.Values{"_later": {"true"}, "_run_at": {at}, "_time_zone": {"UTC"}})
}

func (w *world) sizeOf(name string) string { return fmt.Sprint(w.vm(name).CPU, " ", w.vm(name).RAM) }

func TestAFieldThatWasLeftAloneIsNoChange(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.signedIn(sim.Tenant), w.vmPath("web-02")
	open := anna.get("/user" + vm + "/edit")
	w.as(sim.Admin).run(adminAPI+vm+"/edit", `{"ram": "16 GB", "description": "elsewhere", "auto_start": true}`)
	anna.await(open.send(url.Values{"cpu": {"4"}}), "succeeded")
	equal(t, "the VM", fmt.Sprint(w.sizeOf("web-02"), " ", w.vm("web-02").Description, " ", w.vm("web-02").AutoStart), "4 16384 elsewhere true")
}

func TestAValueThatCouldNotBeTypedIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.sim.With(func(c *sim.Cloud) { c.VM("web-02").Description = "two\nlines" })
	anna := w.signedIn(sim.Tenant)
	// A browser takes the line break out of a text box.
	anna.await(anna.get("/user"+w.vmPath("web-02")+"/edit").send(url.Values{"cpu": {"4"}, "description": {"twolines"}}), "succeeded")
	equal(t, "writes", w.writes(), []string{"compute/resize"})
}

func TestAScheduledFormKeepsOnlyWhatWasChanged(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.signedIn(sim.Admin), "admin"}
	quota := s.path("resource-groups/staging/quota")
	id := s.get(quota).send(inAnHour(url.Values{"cpu": {"40"}}))
	s.run("/api/v1"+quota, `{"ram": "96 GB"}`)
	w.skip(time.Hour)
	s.awaitPast(id, "succeeded")
	values := s.get(quota).values("#form")
	equal(t, "the quotas", values.Get("cpu")+" "+values.Get("ram"), "40 96 GB")
}

func TestAValueThatWasChangedOnBothSidesIsShownFirst(t *testing.T) {
	w := newWorld(t)
	anna, resize := w.signedIn(sim.Tenant), w.vmPath("web-02")+"/resize"
	open := anna.get("/user" + resize)
	w.as(sim.Admin).run(adminAPI+resize, `{"ram": "16 GB"}`)
	redrawn := open.submit("#form", url.Values{"ram": {"8 GB"}, "_op": {"refresh"}})
	confirm := redrawn.submit("#form", nil).expect(http.StatusOK)
	contains(t, "the page", confirm.text(), "Memory is now 16 GB, which is not what this form showed")
	equal(t, "the size before confirming", w.sizeOf("web-02"), "2 16384")
	anna.await(confirm.submit("#form", nil).jobID(), "succeeded")
	equal(t, "the size", w.sizeOf("web-02"), "2 8192")
}

func TestTicksAreMergedWithThoseMadeElsewhere(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.signedIn(sim.Admin), "admin"}
	stacks := s.path("images/Ubuntu 24.04/stacks")
	open := s.get(stacks)
	all := open.values("#form")["stacks"][1:] // after the empty value that every list of ticks sends
	s.await(s.get(stacks).send(url.Values{"stacks": all[1:]}), "succeeded")
	s.await(open.send(url.Values{"stacks": all[:len(all)-1]}), "succeeded")
	equal(t, "the stacks", s.get(stacks).values("#form")["stacks"][1:], all[1:len(all)-1])
}

func TestAFormThatWasLeftWholeChangesNothing(t *testing.T) {
	w := newWorld(t)
	anna, resize := w.signedIn(sim.Tenant), w.vmPath("web-02")+"/resize"
	open := anna.get("/user" + resize)
	w.as(sim.Admin).run(adminAPI+resize, `{"ram": "16 GB"}`)
	again := open.submit("#form", nil).expect(http.StatusUnprocessableEntity)
	contains(t, "the page", again.text(), "nothing to change")
	equal(t, "the field", again.values("#form").Get("ram"), "16 GB")
	lacks(t, "the script for a change", again.submit("#form", url.Values{"cpu": {"4"}, "_op": {"refresh"}}).find("#form-curl").Text(), "ram")
}

func TestChoosingAnotherGroupShowsItsOwnValues(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.signedIn(sim.Tenant), "user"}
	s.run("/api/v1"+s.path("clusters/shop-prod/add-group"), `{"worker_group": "extra", "workers": 1}`)
	page := s.get(s.path("clusters/shop-prod/scale"))
	var counts []string
	for _, option := range page.find("[name=group] option[value!='']").EachIter() {
		page = page.submit("#form", url.Values{"group": {option.AttrOr("value", "")}, "_op": {"refresh"}})
		counts = append(counts, page.values("#form").Get("workers"))
		lacks(t, "the preview", page.text(), "is destroyed")
	}
	equal(t, "the last group's count", counts[len(counts)-1], "1")
	equal(t, "differs from the first's", counts[0] != "1", true)
}

func TestGrowingABootDiskIsConfirmedInEveryForm(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	for _, action := range []string{"resize", "edit"} {
		page := anna.get("/user"+w.vmPath("web-02")+"/"+action).submit("#form", url.Values{"boot_disk": {"200 GB"}})
		contains(t, action, page.text(), "A disk cannot shrink again")
	}
	equal(t, "writes", w.writes(), nil)
}
