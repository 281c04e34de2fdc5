package e2e

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"decort-console/internal/form"
	"decort-console/internal/plan"
)

// leastStale is how many forms of each mode must be found to go stale, so that the walk cannot pass by missing them.
var leastStale = map[string]int{"user": 28, "admin": 38}

// TestNoStaleFormChangesAFieldThatWasLeftAlone walks every action, so a new one is tried with no change here.
func TestNoStaleFormChangesAFieldThatWasLeftAlone(t *testing.T) {
	t.Parallel()
	for mode, login := range modeUsers {
		t.Run(mode, func(t *testing.T) {
			w, newCloud := newWorldOfClouds(t)
			var stale, constant, unplanned []string
			fields := 0
			for _, action := range (session{w, w.as(login), mode}).everyAction() {
				if !action.hasDefaults() {
					continue
				}
				if !action.edited.planned() {
					unplanned = append(unplanned, action.name())
					continue
				}
				newCloud()
				wentStale, submitted := session{w, w.as(login), mode}.checkStaleForm(action)
				fields += submitted
				if wentStale {
					stale = append(stale, action.name())
				} else {
					constant = append(constant, action.name())
				}
			}
			t.Logf("%d forms went stale, and were submitted with %d single changes: %s", len(stale), fields, stale)
			t.Logf("%d were submitted again, but their defaults had not moved: %s", len(constant), constant)
			t.Logf("%d got no plan: %s", len(unplanned), unplanned)
			if len(stale) < leastStale[mode] || fields < len(stale) || len(unplanned) > len(stale)/2 {
				t.Error("too few forms were exercised")
			}
		})
	}
}

// checkStaleForm opens a form, has somebody else make the action's edit, and then submits the old page:
// untouched, and once for each field that can be changed alone.
func (s session) checkStaleForm(a walkedAction) (wentStale bool, submitted int) {
	t, address := s.world.t, a.opened.path()+"?"+a.opened.Input.Encode()
	shown := plus(a.opened.Input, suggestions(a.opened))
	live := func() filled { return s.drafted(s.client(), a.kind, a.opened.Request, shown) }
	stale := s.get(address).expect(http.StatusOK)
	s.runForm(stale, a.edited.Input, a.edited.Plan)

	present := live()
	if present.Draft == nil { // the resource is gone
		return false, 0
	}
	equal(t, a.name()+" untouched: its plan", planOf(stale, nil), planOf(s.get(address), nil))
	if len(movedFields(a.opened, present)) == 0 {
		return false, 0
	}
	if !present.planned() {
		writes := len(s.writes())
		answer := stale.submit("#form", url.Values{"_key": {rand.Text()}})
		equal(t, a.name()+" untouched: the answer", answer.status, http.StatusUnprocessableEntity)
		equal(t, a.name()+" untouched: writes", s.writes()[writes:], nil)
	}
	for _, field := range leftAlone(a.opened) {
		if field.Control == form.Checkboxes && slices.Contains(movedFields(a.opened, present), field.Name) {
			continue // the old page's ticks are merged with the present ones, which has a test of its own
		}
		wanted, ok := s.changeField(s.client(), a.kind, present, field.Name, field.Value())
		if !ok {
			continue
		}
		what, change := a.name()+" with only "+field.Name, url.Values{field.Name: wanted.Input[field.Name]}
		equal(t, what+": its plan", planOf(stale, change), wanted.Plan.Digest())
		equal(t, what+": its job", s.runForm(stale, change, wanted.Plan).State, "succeeded")
		after := live()
		others := slices.DeleteFunc(movedFields(present, after), func(name string) bool { return name == field.Name })
		equal(t, what+": other values that changed in the cloud", others, nil)
		present = after
		submitted++
	}
	return true, submitted
}

// suggestions are the values that a form proposed. They stay as they were shown, and do not follow the resource.
func suggestions(f filled) url.Values {
	values := url.Values{}
	for _, field := range leftAlone(f) {
		if field.Asked() {
			values[field.Name] = field.Values
		}
	}
	return values
}

// planOf is the digest of the plan that a page's form would confirm, or "" if it has none.
func planOf(page reply, changes url.Values) string {
	if page.find("#form").Length() == 0 {
		return ""
	}
	preview := page.submit("#form", plus(changes, url.Values{"_op": {"refresh"}, "_plan": {"shown"}}))
	return preview.find("[name=_plan]").AttrOr("value", "")
}

// runForm confirms a page's form, which must give the expected plan, and waits for its job.
func (s session) runForm(page reply, changes url.Values, expected plan.Plan) job {
	s.world.t.Helper()
	confirmation := url.Values{
		"_op": {"confirm"}, "_key": {rand.Text()}, "_plan": {expected.Digest()}, "_confirm": {expected.Confirmation()},
	}
	return s.settled(page.submit("#form", plus(changes, confirmation)).jobID())
}
