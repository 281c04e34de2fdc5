package scheduler

import (
	"slices"
	"strings"
	"time"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/schedule"
)

// A timing is the two ways to say when: a time on some days, or a cron line.
type timing struct {
	weekly               schedule.Weekly
	line                 schedule.Cron
	timeField, lineField *form.Field
}

// declareTimes shows a stored line as days and a time wherever those say it all.
func (d *Draft) declareTimes(was schedule.Definition) {
	usual, isWeekly := was.Cron.Weekly()
	usualStart, startIsWeekly := was.StartCron.Weekly()
	startHasOwnDays := startIsWeekly && !slices.Equal(usualStart.Days, usual.Days)
	var action, start timing
	f, pairs := d.Form, d.Action == schedule.Stop
	f.Section("When")
	days := form.SomeOf(f, &action.weekly.Days, "days", "Days", dayChoices()...).Optional().
		Default(orWeek(usual.Days)).Field
	action.timeField = timeField(f, &action.weekly.Time, "time", "Time", usual.Time).Field
	if pairs {
		start.timeField = timeField(f, &start.weekly.Time, "start_time", "Start them again at", usualStart.Time).
			Hint("It starts only what it has stopped.").Field
	}
	d.declareZone(was)

	f.Folded("As a cron line")
	action.lineField = cronField(f, &action.line, "cron", "Cron line", lineUnless(isWeekly, was.Cron)).
		Hint("It takes the place of the days and the time.").Field
	var daysTaken bool
	d.Cron, daysTaken = action.resolve(f, was.Cron, days.Asked())
	if pairs {
		start.lineField = cronField(f, &start.line, "start_cron", "Cron line to start them again",
			lineUnless(startIsWeekly && !startHasOwnDays, was.StartCron)).Field
		start.weekly.Days = action.weekly.Days
		if startHasOwnDays {
			start.weekly.Days = usualStart.Days
		}
		var byDays bool
		d.StartCron, byDays = start.resolve(f, was.StartCron, days.Asked() && !startHasOwnDays)
		daysTaken = daysTaken || byDays && !startHasOwnDays
	}
	d.checkTimes(action.weekly.Days, daysTaken)
}

func (d *Draft) declareZone(was schedule.Definition) {
	var zone *time.Location
	named := d.Form.Zone(&zone, "time_zone", "Time zone").Example("Europe/Moscow")
	if was.Zone != "" {
		named.Default(was.Location())
	}
	if named.OK() {
		d.Zone = zone.String()
	}
}

// resolve gives the line by whichever way was asked for, and reports whether that goes by the days.
func (t timing) resolve(f *form.Form, was schedule.Cron, daysAsked bool) (line schedule.Cron, byDays bool) {
	timeGiven := t.timeField.Asked() && t.weekly.Time != ""
	switch {
	case t.lineField.Asked() && t.line != "":
		if timeGiven {
			f.Reject(form.Fault{Field: t.timeField.Name, Message: i18n.M("Give a time or a cron line, not both.")})
		}
		return t.line, false
	case timeGiven:
		return t.weekly.Cron(), true
	case t.timeField.Asked() || t.lineField.Asked(): // and is empty
		return "", false
	case daysAsked && t.weekly.Time != "":
		return t.weekly.Cron(), true
	}
	return was, false
}

func (d *Draft) checkTimes(days []time.Weekday, daysTaken bool) {
	reject := func(field string, why i18n.Key) { d.Form.Reject(form.Fault{Field: field, Message: i18n.M(why)}) }
	switch {
	case !d.Form.Field("cron").Error.IsZero():
	case daysTaken && len(days) == 0:
		reject("days", "Choose at least one day.")
	case d.Cron == "":
		reject("time", "Give a time, or a cron line.")
	case !daysTaken && len(days) > 0 && d.Form.Differing().Has("days"):
		reject("days", "The cron line has its own days. Choose none here, or give a time in its place.")
	case d.Cron.Meets(d.StartCron):
		reject("start_time", "It cannot stop and start at the same time.")
	}
}

func lineUnless(saidOtherwise bool, line schedule.Cron) schedule.Cron {
	if saidOtherwise {
		return ""
	}
	return line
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
