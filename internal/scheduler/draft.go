package scheduler

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/schedule"
	"decort-console/internal/submit"
)

const (
	// InputPrefix sets the action's own fields apart from the schedule's.
	InputPrefix = "input."

	maxName = 100
	maxKeep = 100
	// leastCeiling leaves a filter room to match more than it does today.
	leastCeiling = 10
)

// A Draft is a schedule as far as its form can be taken.
type Draft struct {
	schedule.Definition
	Form *form.Form
	// Title is the action's. Today is what it would do to all that it covers now.
	Title i18n.Key
	Today plan.Plan
	// Refusal is why it cannot be saved, other than a fault in a field.
	Refusal i18n.Message
	// Forbidden is set if that is for lack of a right.
	Forbidden bool

	covered []string
}

// Ready reports whether it can be saved.
func (d *Draft) Ready() bool { return d.Form.Valid() && d.Refusal.IsZero() }

// Draft reads a form or a script's JSON. What the input leaves out stays as it is in was, which has no ID if it is new.
// An error is a failure to read.
func (s *Service) Draft(
	ctx context.Context, actor submit.Actor, was schedule.Schedule, input url.Values,
) (*Draft, error) {
	d := &Draft{Form: form.New(input)}
	d.Form.Text(&d.Name, "name", "Name").Default(was.Name).
		Must(func(name string) bool {
			return utf8.RuneCountInString(name) <= maxName
		}, "Use at most %s characters.", maxName)
	d.declareAction(was, s.Changes.Kinds.In(was.Mode), s.Changes.Controller.Client(was.Mode, actor.Tokens))
	d.declareTargets(was.Definition, input)
	d.declareTimes(was.Definition, input)
	if d.Action != "" && d.Form.Field("ids").Error.IsZero() {
		if err := s.tryToday(ctx, actor, d, was, input); err != nil {
			return nil, err
		}
	}
	d.Form.Section("Limit")
	d.Form.Int(&d.Ceiling, "ceiling", "Most that one run may change").Range(1, plan.MaxChildren).
		Default(cmp.Or(was.Ceiling, len(d.IDs), min(max(leastCeiling, 2*len(d.covered)), plan.MaxChildren))).
		Hint("Past that, a run sends nothing and tells you.")
	if d.Ready() {
		d.Refusal = beyondConsent(d.Definition, d.Today)
	}
	return d, nil
}

func (d *Draft) declareAction(was schedule.Schedule, kinds resource.Registry, c *decort.Client) {
	var kindChoices, actionChoices []form.Choice[string]
	for _, kind := range kinds {
		if len(kind.BulkOffers(c)) > 0 {
			kindChoices = append(kindChoices, form.Named(kind.About().Slug, kind.About().Title))
		}
	}
	form.OneOf(d.Form, &d.Kind, "kind", "Kind", kindChoices...).Default(was.Kind).
		Must(func(kind string) bool {
			return was.ID == "" || kind == was.Kind
		}, "A schedule keeps its kind. Make another.")
	if kind, err := kinds.Find(was.Mode, d.Kind); err == nil {
		for _, offer := range kind.BulkOffers(c) {
			actionChoices = append(actionChoices, form.Named(offer.Slug, offer.Title))
		}
	}
	form.OneOf(d.Form, &d.Action, "action", "Action", actionChoices...).Default(was.Action)
	if i := slices.IndexFunc(actionChoices, func(c form.Choice[string]) bool { return c.Value == d.Action }); i >= 0 {
		d.Title = actionChoices[i].Label.Key
	}
	if d.Action == schedule.Snapshot {
		keep := d.Form.Int(&d.Keep, "keep", "Snapshots to keep").Optional().Range(1, maxKeep)
		keep.Hint("It deletes only its own, once the new one is taken. Empty keeps them all.")
		if was.Keep > 0 {
			keep.Default(was.Keep)
		}
	}
}

// declareTargets takes a filter for all only if it is given outright, and empty.
func (d *Draft) declareTargets(was schedule.Definition, input url.Values) {
	if input.Has("ids") || input.Has("match") {
		was.IDs, was.Match = nil, ""
	}
	d.Form.Section("On what")
	ids := d.Form.Words(&d.IDs, "ids", "These, by ID").Default(was.IDs).Optional()
	ids.Field.Control, ids.Field.Values = form.TextBox, []string{strings.Join(ids.Field.Values, " ")}
	d.Form.Text(&d.Match, "match", "Or whatever matches").Default(was.Match).Optional().Example("tag=env=dev").
		Hint("A list's filter, which is read again at each run. With both empty, it is all that you can see.").
		Must(func(string) bool { return len(d.IDs) == 0 }, "Give IDs or a filter, not both.")
	if was.Action == "" && !input.Has("match") && len(d.IDs) == 0 {
		d.Form.Reject(form.Fault{Field: "ids", Message: i18n.M("Give IDs or a filter.")})
	}
}

// declareTimes takes days and a time, or a cron line, which comes first.
func (d *Draft) declareTimes(was schedule.Definition, input url.Values) {
	usual, simple := was.Cron.Weekly()
	usualStart, simpleStart := was.StartCron.Weekly()
	simple = simple && (was.StartCron == "" || simpleStart && slices.Equal(usual.Days, usualStart.Days))
	if simple || input.Get("time") != "" {
		was.Cron, was.StartCron = "", ""
	} else {
		usual, usualStart = schedule.Weekly{Days: schedule.Week}, schedule.Weekly{}
	}
	var weekly, start schedule.Weekly
	var zone *time.Location
	f, pairs := d.Form, d.Action == schedule.Stop
	f.Section("When")
	form.SomeOf(f, &weekly.Days, "days", "Days", dayChoices()...).Optional().Default(orWeek(usual.Days))
	timeField(f, &weekly.Time, "time", "Time", usual.Time)
	if pairs {
		timeField(f, &start.Time, "start_time", "Start them again at", usualStart.Time).
			Hint("It starts only what it has stopped.")
	}
	named := f.Zone(&zone, "time_zone", "Time zone").Example("Europe/Moscow")
	if was.Zone != "" {
		named.Default(was.Location())
	}
	if named.OK() {
		d.Zone = zone.String()
	}
	f.Folded("As a cron line")
	cronField(f, &d.Cron, "cron", "Cron line", was.Cron).Hint("It takes the place of the days and the time.")
	if pairs {
		cronField(f, &d.StartCron, "start_cron", "Cron line to start them again", was.StartCron)
	}
	start.Days = weekly.Days
	d.Cron, d.StartCron = cmp.Or(d.Cron, weekly.Cron()), cmp.Or(d.StartCron, start.Cron())
	d.checkTimes(weekly)
}

func (d *Draft) checkTimes(weekly schedule.Weekly) {
	reject := func(field string, why i18n.Key) { d.Form.Reject(form.Fault{Field: field, Message: i18n.M(why)}) }
	switch {
	case !d.Form.Field("cron").Error.IsZero():
	case d.Cron == "" && len(weekly.Days) == 0:
		reject("days", "Choose at least one day.")
	case d.Cron == "":
		reject("time", "Give a time, or a cron line.")
	case d.Cron == d.StartCron:
		reject("start_time", "It cannot stop and start at the same time.")
	}
}

func orWeek(days []time.Weekday) []time.Weekday {
	if len(days) == 0 {
		return schedule.Week
	}
	return days
}

func dayChoices() (choices []form.Choice[time.Weekday]) {
	for _, day := range schedule.Week {
		choices = append(choices, form.Choice[time.Weekday]{Value: day, Key: strings.ToLower(day.String()[:3]),
			Label: i18n.M(schedule.DayNames[day]), Fixed: true})
	}
	return choices
}

func timeField(f *form.Form, into *string, name string, label i18n.Key, usual string) *form.Input[string] {
	return form.Declare(f, into, name, label, form.TextBox, schedule.ParseTime, strings.Clone).Default(usual).
		Optional().Example("19:30")
}

func cronField(
	f *form.Form, into *schedule.Cron, name string, label i18n.Key, usual schedule.Cron,
) *form.Input[schedule.Cron] {
	return form.Declare(f, into, name, label, form.TextBox, schedule.ParseCron, func(c schedule.Cron) string {
		return string(c)
	}).
		Default(usual).Optional().Example("0 2 * * 1-5")
}

// tryToday previews the action on all that the draft covers, and takes the action's own fields into the form.
func (s *Service) tryToday(
	ctx context.Context, actor submit.Actor, d *Draft, was schedule.Schedule, input url.Values,
) error {
	d.Input = url.Values{}
	if d.Action == was.Action {
		maps.Copy(d.Input, was.Input)
	}
	for name, values := range input {
		if own, ok := strings.CutPrefix(name, InputPrefix); ok && !setBySchedule(d.Action, own) {
			d.Input[own] = values
		}
	}
	trial := was
	trial.Definition, trial.ID = d.Definition, cmp.Or(was.ID, strings.Repeat("x", idLength))
	request := bulkRequest(trial, s.Now(), nil)
	request.ForLater = true // so that what is so already counts too
	p, err := s.Changes.Preview(ctx, actor, request)
	if err != nil {
		return err
	}
	d.Today, d.covered, d.Forbidden = p.Plan, coveredBy(p), p.Forbidden
	// An action's own fields can be checked only on a resource.
	if waitsForMatch := p.Refusal.Key == resource.NothingMatches && len(d.Input) == 0; !waitsForMatch {
		d.Refusal = i18n.Sentences(p.Refusal, refusedAll(p))
	}
	d.adoptFields(p.Form)
	return nil
}

func refusedAll(p *submit.Preview) i18n.Message {
	if p.Refusal.IsZero() {
		return i18n.Message{}
	}
	return leftOut(p)
}

// setBySchedule is true of the fields that each run fills in, and of one that would run a second action.
func setBySchedule(action, field string) bool {
	return slices.Contains([]string{"ids", "match"}, field) || strings.HasSuffix(field, resource.FirstSuffix) ||
		action == schedule.Snapshot && slices.Contains([]string{"label", "keep", "series"}, field)
}

// adoptFields keeps, of the action's input, only what its fields have taken.
func (d *Draft) adoptFields(action *form.Form) {
	d.Input = action.Differing()
	maps.DeleteFunc(d.Input, func(name string, _ []string) bool { return setBySchedule(d.Action, name) })
	for _, fault := range action.Faults() {
		if setBySchedule(d.Action, fault.Field) && d.Form.Field(fault.Field) != nil {
			d.Form.Reject(fault)
		}
	}
	d.Form.AdoptUnder("The action", InputPrefix, action, func(name string) bool {
		return !setBySchedule(d.Action, name)
	})
}
