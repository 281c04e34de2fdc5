package form

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a static binary may run where there is no zone file

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"decort-console/internal/i18n"
)

// Date declares a day, and gives its start in UTC.
func (f *Form) Date(into *time.Time, name string, label i18n.Key) *Input[time.Time] {
	return Declare(f, into, name, label, TextBox, ParseDate, func(day time.Time) string {
		return day.Format(time.DateOnly)
	})
}

const datePattern = `(\d{1,4})([-./])(\d{1,2})[-./](\d{1,4})(?: ?Г\.?)?`

var (
	// A spreadsheet may add midnight.
	dayPattern    = regexp.MustCompile(`^` + datePattern + `(?: 00?:00(?::00)?)?$`)
	momentPattern = regexp.MustCompile(`^(?P<day>` + datePattern + `)[T, ]+(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)` +
		` ?(?P<half>[AP]M)? ?(?P<utc>Z|UTC|GMT)?(?:(?P<hours>[-+]\d\d?)(?::?(?P<minutes>[0-5]\d))?)?$`)
)

// plainTime gives a date or a time in upper case, with single spaces and no unseen marks.
func plainTime(text string) string {
	text = string(slices.DeleteFunc([]rune(strings.ToUpper(text)), unseen))
	return strings.Join(strings.Fields(text), " ")
}

// ParseDate reads 2026-03-31 and 31.03.2026, and a date with slashes or dashes if it can be read in only one way.
func ParseDate(text string) (time.Time, error) {
	parts := dayPattern.FindStringSubmatch(plainTime(text))
	if parts == nil {
		return time.Time{}, i18n.M("Use a date such as 2026-03-31.")
	}
	first, separator, last := parts[1], parts[2], parts[4]
	var layouts []string
	switch {
	case len(first) == len("2006"):
		layouts = []string{"2006 1 2"}
	case len(last) != len("2006"):
		return time.Time{}, i18n.M("Use a date with four digits in its year, such as 2026-03-31.")
	case separator == ".":
		layouts = []string{"2 1 2006"}
	default:
		layouts = []string{"2 1 2006", "1 2 2006"}
	}
	var days []time.Time
	for _, layout := range layouts {
		if day, err := time.Parse(layout, first+" "+parts[3]+" "+last); err == nil {
			days = append(days, day)
		}
	}
	switch days = slices.Compact(days); len(days) {
	case 0:
		return time.Time{}, i18n.M("There is no such day. Use a date such as 2026-03-31.")
	case 1:
		return days[0], nil
	}
	return time.Time{}, i18n.M("Either the day or the month could come first. Use a date such as %s or %s.",
		days[0].Format(time.DateOnly), days[1].Format(time.DateOnly))
}

// Zone declares a time zone by its name in the tz database, such as Europe/Moscow.
func (f *Form) Zone(into **time.Location, name string, label i18n.Key) *Input[*time.Location] {
	return Declare(f, into, name, label, TextBox, parseZone, (*time.Location).String)
}

var zoneOffset = regexp.MustCompile(`[-+−] ?\d`)

func parseZone(text string) (*time.Location, error) {
	name, _, _ := strings.Cut(text, " (") // timedatectl adds the offset
	if strings.EqualFold(name, "MSK") || strings.EqualFold(name, "МСК") {
		name = "Europe/Moscow"
	}
	capitalised := strings.ReplaceAll(cases.Title(language.Und).String(strings.ReplaceAll(name, "_", " ")), " ", "_")
	for _, spelling := range []string{name, capitalised, strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil && zone != time.Local {
			return zone, nil
		}
	}
	if zoneOffset.MatchString(text) {
		return nil, i18n.M("An offset does not say when the clocks change. Use the name of a time zone, such as Europe/Moscow.")
	}
	return nil, i18n.M("Use the name of a time zone, such as Europe/Moscow or UTC.")
}

// Moment declares a time on the clocks of a zone. With no zone, it must give its own offset.
func (f *Form) Moment(into *time.Time, name string, label i18n.Key, zone *time.Location) *Input[time.Time] {
	return Declare(f, into, name, label, DateTimeBox, func(text string) (time.Time, error) {
		return parseMoment(text, zone)
	}, func(at time.Time) string { return at.Format(time.RFC3339) })
}

func parseMoment(text string, zone *time.Location) (time.Time, error) {
	refusal := i18n.M("Use a date and a time, such as 2026-03-31 02:00.")
	parts := momentPattern.FindStringSubmatch(plainTime(text))
	if parts == nil {
		return time.Time{}, refusal
	}
	part := func(name string) string { return parts[momentPattern.SubexpIndex(name)] }
	day, err := ParseDate(part("day"))
	if err != nil {
		return time.Time{}, err
	}
	var offset string
	if hours := part("hours"); hours != "" {
		offset = fmt.Sprintf("%s%02s:%02s", hours[:1], hours[1:], part("minutes"))
	} else if part("utc") != "" {
		offset = "Z"
	}
	spelt := day.Format(time.DateOnly) + " " + part("clock") + part("half") + offset
	for _, clock := range []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"} {
		if at, err := time.Parse("2006-01-02 "+clock+"Z07:00", spelt); err == nil {
			return at.In(cmp.Or(zone, at.Location())), nil
		}
		if at, err := time.Parse("2006-01-02 "+clock, spelt); err == nil {
			return onClocksOf(zone, at)
		}
	}
	return time.Time{}, refusal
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
