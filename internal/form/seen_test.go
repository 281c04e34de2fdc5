package form

import (
	"maps"
	"net/url"
	"slices"
	"testing"
)

type settings struct {
	Name, Notes string
	On          bool
	Days        []string
}

func (s settings) declare(f *Form) *Form {
	var into settings
	f.Text(&into.Name, "name", "Name").Default(s.Name)
	Declare(f, &into.Notes, "notes", "Notes", TextArea, document, same).Default(s.Notes).Optional()
	f.Bool(&into.On, "on", "On").Default(s.On)
	SomeOf(f, &into.Days, "days", "Days", Literal("mon", "tue", "wed")...).Default(s.Days).Optional()
	return f
}

func TestOnlyWhatDiffersFromWhatWasSeenIsAsked(t *testing.T) {
	shown := settings{Name: "a", Notes: "x\ny", On: true, Days: []string{"wed", "mon"}}
	now := settings{Name: "b", Days: []string{"tue"}}
	seen := ParseSeen(shown.declare(New(nil)).Seen().String())
	// This is how a browser spells those defaults.
	untouched := url.Values{"name": {"a"}, "notes": {"x\r\ny"}, "on": {"false", "true"}, "days": {"", "mon", "wed"}}
	if asked := now.declare(Reopen(untouched, seen)).Asked(); len(asked) > 0 {
		t.Errorf("an untouched form asks for %v", asked)
	}
	for name, value := range map[string][]string{"name": {"c"}, "notes": {"z"}, "on": {"false"}, "days": {""}} {
		input := maps.Clone(untouched)
		input[name] = value
		f := now.declare(Reopen(input, seen))
		if asked := slices.Collect(maps.Keys(f.Asked())); !slices.Equal(asked, []string{name}) {
			t.Errorf("changing %s asks for %v", name, asked)
		}
		// The box was unticked on both sides, and a list's ticks are merged.
		if conflicts := len(f.ChangedSinceSeen()); (conflicts == 0) != (name == "on" || name == "days") {
			t.Errorf("changing %s has %d conflicts", name, conflicts)
		}
	}
}

func TestASuggestionAndAFilledInDefaultStayAsked(t *testing.T) {
	declare := func(f *Form, only string) *Form {
		f.Text(new(string), "group", "Group").Suggest(only)
		f.Text(new(string), "size", "Size").Default(only)
		return f
	}
	first := declare(New(url.Values{"size": {"1"}}), "1")
	again := declare(Reopen(url.Values{"group": {"1"}, "size": {"1"}}, first.Seen()), "2")
	for _, field := range again.Fields() {
		if !field.Asked() || field.Value() != "1" {
			t.Errorf("%s has become %s", field.Name, field.Value())
		}
	}
}

func TestTicksInAListAreAppliedToItAsItIsNow(t *testing.T) {
	seen := settings{Days: []string{"mon"}}.declare(New(nil)).Seen()
	f := settings{Days: []string{"mon", "tue"}}.declare(Reopen(url.Values{"days": {"", "wed"}}, seen))
	ticks := slices.DeleteFunc(f.Field("days").Values, func(day string) bool { return day == "" })
	if !slices.Equal(ticks, []string{"tue", "wed"}) {
		t.Errorf("the ticks are %q", ticks)
	}
}
