package schedule

import (
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"decort-console/internal/i18n"
)

// A Cron is a line of five fields, or a word such as @daily. It goes by the clock on the wall.
type Cron string

// ParseCron takes no interval, which is not tied to the clock, and no zone, which a schedule has apart.
func ParseCron(text string) (Cron, error) {
	line := Cron(strings.Join(strings.Fields(text), " "))
	switch {
	case strings.Contains(text, "TZ="):
		return "", i18n.M("Leave the time zone out of the line. It has a field of its own.")
	case line.parsed() == nil:
		return "", i18n.M("Use five fields: minute, hour, day of the month, month and day of the week, such as 0 2 * * 1-5.")
	case line.Next(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)).IsZero():
		return "", i18n.M("That day never comes.")
	}
	return line, nil
}

// cronParser takes a day of the month or a day of the week where a line has both, as standard cron does.
var cronParser = cron.MustNewParser(
	cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)

func (c Cron) parsed() *cron.SpecSchedule {
	parsed, _ := cronParser.Parse("TZ=UTC " + string(c))
	spec, _ := parsed.(*cron.SpecSchedule)
	return spec
}

// Next is the line's first time after another, in that one's zone, or zero. A time that a clock change skips comes at
// the change, and one that it doubles comes only the first time.
func (c Cron) Next(after time.Time) time.Time {
	spec := c.parsed()
	if spec == nil {
		return time.Time{}
	}
	for wall := spec.Next(wallClock(after)); !wall.IsZero(); wall = spec.Next(wall) {
		if at := firstMoment(wall, after.Location()); at.After(after) {
			return at
		}
	}
	return time.Time{}
}

// calendarYears is how long it takes for dates to fall on the same days of the week again.
const calendarYears = 28

// Meets reports whether two lines ever name the same minute.
func (c Cron) Meets(other Cron) bool {
	const hours, minutes = 1<<24 - 1, 1<<60 - 1 // without the bit that marks a star
	a, b := c.parsed(), other.parsed()
	if a == nil || b == nil || a.Hour&b.Hour&hours == 0 || a.Minute&b.Minute&minutes == 0 {
		return false
	}
	from := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for at := a.Next(from); !at.IsZero() && at.Year() <= from.Year()+calendarYears; a, b = b, a {
		next := b.Next(at.Add(-time.Second))
		if next.Equal(at) {
			return true
		}
		at = next
	}
	return false
}

// wallClock is what a clock shows at a moment, as a time in UTC, which has no clock changes.
func wallClock(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// firstMoment is when a zone's clocks first show a time, or pass it by.
func firstMoment(wall time.Time, zone *time.Location) time.Time {
	at := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, zone)
	began, ends := at.ZoneBounds()
	switch shown := wallClock(at); {
	case shown.After(wall):
		return began
	case shown.Before(wall):
		return ends
	}
	_, formerOffset := began.Add(-time.Second).In(zone).Zone()
	if earlier := wall.Add(-time.Duration(formerOffset) * time.Second); earlier.Before(began) {
		return earlier.In(zone)
	}
	return at
}
