package e2e

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/form"
	"decort-console/internal/plan"
)

// leastStale is how many forms of each mode must be found to go stale, so that the walk cannot pass by missing them.
var leastStale = map[string]int{"user": 28, "admin": 38}

// TestNoStaleFormChangesAFieldThatWasLeftAlone walks every action, so a new one is tried with no change here.
func TestNoStaleFormChangesAFieldThatWasLeftAlone(t *testing.T) {
	t.Parallel()
	for mode, login := range harness.ModeUsers {
		t.Run(mode, func(t *testing.T) {
			w, newCloud := harness.NewWorldOfClouds(t)
			var stale, constant, unplanned []string
			fields := 0
			for _, action := range w.Session(w.As(login), mode).EveryAction() {
				if !action.HasDefaults() {
					continue
				}
				if !action.Edited.Planned() {
					unplanned = append(unplanned, action.Name())
					continue
				}
				newCloud()
				wentStale, submitted := checkStaleForm(w.Session(w.As(login), mode), action)
				fields += submitted
				if wentStale {
					stale = append(stale, action.Name())
				} else {
					constant = append(constant, action.Name())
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
func checkStaleForm(s harness.Session, a harness.WalkedAction) (wentStale bool, submitted int) {
	t, address := s.World.T, a.Opened.Path()+"?"+a.Opened.Input.Encode()
	shown := harness.Plus(a.Opened.Input, suggestions(a.Opened))
	live := func() harness.FilledForm { return s.Drafted(s.Client(), a.Kind, a.Opened.Request, shown) }
	stale := s.Get(address).Expect(http.StatusOK)
	runForm(s, stale, a.Edited.Input, a.Edited.Plan)

	present := live()
	if present.Draft == nil { // the resource is gone
		return false, 0
	}
	expect.Equal(t, a.Name()+" untouched: its plan", planOf(stale, nil), planOf(s.Get(address), nil))
	if len(harness.MovedFields(a.Opened, present)) == 0 {
		return false, 0
	}
	if !present.Planned() {
		writes := len(s.Writes())
		answer := stale.Submit("#form", url.Values{"_key": {rand.Text()}})
		expect.Equal(t, a.Name()+" untouched: the answer", answer.Status, http.StatusUnprocessableEntity)
		expect.Equal(t, a.Name()+" untouched: writes", s.Writes()[writes:], nil)
	}
	for _, field := range harness.LeftAlone(a.Opened) {
		if field.Control == form.Checkboxes && slices.Contains(harness.MovedFields(a.Opened, present), field.Name) {
			continue // the old page's ticks are merged with the present ones, which has a test of its own
		}
		wanted, ok := s.ChangeField(s.Client(), a.Kind, present, field.Name, field.Value())
		if !ok {
			continue
		}
		what, change := a.Name()+" with only "+field.Name, url.Values{field.Name: wanted.Input[field.Name]}
		expect.Equal(t, what+": its plan", planOf(stale, change), wanted.Plan.Digest())
		expect.Equal(t, what+": its job", runForm(s, stale, change, wanted.Plan).State, "succeeded")
		after := live()
		others := slices.DeleteFunc(harness.MovedFields(present, after), func(name string) bool {
			return name == field.Name
		})
		expect.Equal(t, what+": other values that changed in the cloud", others, nil)
		present = after
		submitted++
	}
	return true, submitted
}

// suggestions are the values that a form proposed. They stay as they were shown, and do not follow the resource.
func suggestions(f harness.FilledForm) url.Values {
	values := url.Values{}
	for _, field := range harness.LeftAlone(f) {
		if field.Asked() {
			values[field.Name] = field.Values
		}
	}
	return values
}

// planOf is the digest of the plan that a page's form would confirm, or "" if it has none.
func planOf(page harness.Reply, changes url.Values) string {
	if page.Find("#form").Length() == 0 {
		return ""
	}
	preview := page.Submit("#form", harness.Plus(changes, url.Values{"_op": {"refresh"}, "_plan": {"shown"}}))
	return preview.Find("[name=_plan]").AttrOr("value", "")
}

// runForm confirms a page's form, which must give the expected plan, and waits for its job.
func runForm(s harness.Session, page harness.Reply, changes url.Values, expected plan.Plan) harness.Job {
	s.World.T.Helper()
	confirmation := url.Values{
		"_op": {"confirm"}, "_key": {rand.Text()}, "_plan": {expected.Digest()}, "_confirm": {expected.Confirmation()},
	}
	return s.Settled(page.Submit("#form", harness.Plus(changes, confirmation)).JobID())
}
