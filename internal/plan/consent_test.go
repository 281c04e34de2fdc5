package plan

import (
	"strings"
	"testing"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

func deleteGroupWith(vms ...decort.ID) Plan {
	var p Plan
	p.Add(Do(i18n.Raw("Destroy the group"), decort.DeleteGroup(1, true, true), nil).With(Removal))
	for _, id := range vms {
		p.Affect("vms", decort.Object{ID: id, Name: "vm-" + id.String()}, "is deleted with it")
	}
	return p
}

func setMemory(before, after string) Plan {
	var p Plan
	p.Add(Do(i18n.Raw("Resize"), decort.Call{}, nil).Change("Memory", i18n.Raw(before), i18n.Raw(after)))
	return p
}

func with(p Plan, change func(*Plan)) Plan {
	change(&p)
	return p
}

func TestWhatIsBeyondAConsent(t *testing.T) {
	stop := Do(i18n.Raw("Stop"), decort.StopVM(1, false), nil).With(Downtime)
	cutPower := Do(i18n.Raw("Stop"), decort.StopVM(1, true), nil).With(Downtime)
	for name, c := range map[string]struct {
		shown, fresh Plan
		expected     []Change
		beyond       string
	}{
		"the same":    {shown: deleteGroupWith(1, 2), fresh: deleteGroupWith(1, 2)},
		"one fewer":   {shown: deleteGroupWith(1, 2), fresh: deleteGroupWith(2)},
		"one more":    {shown: deleteGroupWith(1), fresh: deleteGroupWith(1, 2), beyond: "vm-2"},
		"one swapped": {shown: deleteGroupWith(1), fresh: deleteGroupWith(2), beyond: "vm-2"},
		"many more": {shown: deleteGroupWith(), fresh: deleteGroupWith(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12),
			beyond: "And 2 more"},
		"a worse effect": {fresh: deleteGroupWith(1), beyond: "vm-1",
			shown: with(deleteGroupWith(),
				func(p *Plan) { p.Affect("vms", decort.Object{ID: 1}, "is detached and kept") })},
		"something touched by a removal": {shown: deleteGroupWith(), beyond: "disks/5",
			fresh: with(deleteGroupWith(), func(p *Plan) { p.Touch("disks", 5) })},

		"a new warning on a removal": {shown: deleteGroupWith(), beyond: "Nothing will be left",
			fresh: with(deleteGroupWith(), func(p *Plan) { p.Warn("Nothing will be left.") })},

		"a stop that was not shown": {shown: setMemory("4", "2"), beyond: "Stop",
			fresh: with(setMemory("4", "2"), func(p *Plan) { p.Add(stop) })},
		"a stop that is not needed": {shown: Plan{Steps: []Step{stop}}, fresh: Plan{}},
		"another call": {shown: Plan{Steps: []Step{stop}}, fresh: Plan{Steps: []Step{cutPower}},
			beyond: "Stop"},

		"another value before": {shown: setMemory("4", "8"), fresh: setMemory("16", "8"),
			beyond: "Memory is now 16"},
		"a value that was not shown": {shown: Plan{}, fresh: setMemory("16", "8"), beyond: "Memory is now 16"},
		"another value after": {shown: setMemory("", "8"), fresh: setMemory("", "16"),
			beyond: "Memory would be 16"},
		"a value that has been cleared": {shown: setMemory("4", "8"), fresh: setMemory("", "8")},
		"the value of the job before it": {shown: setMemory("4", "8"), fresh: setMemory("6", "8"),
			expected: setMemory("4", "6").Steps[0].Changes},
	} {
		got := c.shown.Consent(c.expected).Beyond(c.fresh)
		if got.IsZero() != (c.beyond == "") || !strings.Contains(got.Error(), c.beyond) {
			t.Errorf("%s: %q, want %q", name, got, c.beyond)
		}
	}
}

func TestAStepBringsItsWarningOnce(t *testing.T) {
	var p Plan
	step := Do(i18n.Raw("Grow"), decort.Call{}, nil).Warn("It cannot shrink.")
	p.Add(step)
	if p.Harmless() {
		t.Error("a plan with a warning runs with no confirmation")
	}
	p.Add(step)
	if len(p.Warnings) != 1 {
		t.Errorf("warnings: %v", p.Warnings)
	}
}
