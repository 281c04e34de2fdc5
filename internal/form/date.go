package form

import (
	"cmp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a static binary may run where there is no zone file

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"decort-console/internal/i18n"
)

// Date declares a day, as 2026-03-31 or 31.03.2026, and gives its start in
// UTC. A date with slashes could be read in two ways.
func (f *Form) Date(into *time.Time, name string, label i18n.Key) *Input[time.Time] {
	return Declare(f, into, name, label, TextBox, ParseDate, func(day time.Time) string {
		return day.Format(time.DateOnly)
	})
}

// ParseDate is what Date reads with.
func ParseDate(text string) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2.1.2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			return day, nil
		}
	}
	return time.Time{}, i18n.M("Use a date such as 2026-03-31.")
}

// Zone declares a time zone by its name in the tz database, such as Europe/Moscow.
func (f *Form) Zone(into **time.Location, name string, label i18n.Key) *Input[*time.Location] {
	return Declare(f, into, name, label, TextBox, func(text string) (*time.Location, error) {
		capitalised := strings.ReplaceAll(cases.Title(language.Und).String(strings.ReplaceAll(text, "_", " ")), " ",
			"_")
		for _, spelling := range []string{text, capitalised, strings.ToUpper(text)} {
			if zone, err := time.LoadLocation(spelling); err == nil && zone != time.Local {
				return zone, nil
			}
		}
		return nil, i18n.M("Use the name of a time zone, such as Europe/Moscow or UTC.")
	}, (*time.Location).String)
}

// Moment declares a time on the clocks of a zone. With no zone, it must give its own offset.
func (f *Form) Moment(into *time.Time, name string, label i18n.Key, zone *time.Location) *Input[time.Time] {
	return Declare(f, into, name, label, DateTimeBox, func(text string) (time.Time, error) {
		text = strings.Join(strings.Fields(strings.NewReplacer("T", " ", ",", " ").Replace(strings.ToUpper(text))), " ")
		if at, err := time.Parse("2006-01-02 15:04:05Z07:00", text); err == nil {
			return at.In(cmp.Or(zone, at.Location())), nil
		}
		for _, layout := range []string{"2006-1-2 15:04", "2006-1-2 15:04:05", "2.1.2006 15:04", "2.1.2006 15:04:05"} {
			if clock, err := time.Parse(layout, text); err == nil {
				return onClocksOf(zone, clock)
			}
		}
		return time.Time{}, i18n.M("Use a date and a time, such as 2026-03-31 02:00.")
	}, func(at time.Time) string { return at.Format(time.RFC3339) })
}

// onClocksOf refuses a time that a zone's clocks skip or show twice.
func onClocksOf(zone *time.Location, clock time.Time) (time.Time, error) {
	if zone == nil {
		return time.Time{}, i18n.M("Name the time zone too.")
	}
	var found []time.Time
	for _, nearby := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := clock.Add(nearby).In(zone).Zone()
		at := clock.Add(-time.Duration(offset) * time.Second).In(zone)
		if at.Format(time.DateTime) == clock.Format(time.DateTime) && !slices.ContainsFunc(found, at.Equal) {
			found = append(found, at)
		}
	}
	switch len(found) {
	case 0:
		return time.Time{}, i18n.M("The clocks of %s skip that time. Choose another.", zone)
	case 1:
		return found[0], nil
	}
	return time.Time{}, i18n.M("The clocks of %s show that time twice. Choose another.", zone)
}
