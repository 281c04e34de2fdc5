package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"decort-console/internal/i18n"
)

// Weekly is the sort of Cron that people pick: one time on some days of the week.
type Weekly struct {
	Days []time.Weekday
	// Time is like 19:30.
	Time string
}

// Week has the days in order.
var Week = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday,
	time.Sunday}

// DayNames are short, and in the order of time.Weekday.
var DayNames = []i18n.Key{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"}

var timeOfDay = regexp.MustCompile(`^(\d{1,2})(?:[:. -]?(\d\d))?(?::00)? ?([ap]m)?$`)

// ParseTime takes 7, 7:30, 19.30, 1930 and 7:30 pm.
func ParseTime(text string) (string, error) {
	if parts := timeOfDay.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		layout := "15:04"
		if parts[3] != "" {
			layout = "3:04pm"
		}
		if at, err := time.Parse(layout, parts[1]+":"+cmp.Or(parts[2], "00")+parts[3]); err == nil {
			return at.Format("15:04"), nil
		}
	}
	return "", i18n.M("Use a time of day, such as 19:30.")
}

// Cron is empty unless it has a day and a time.
func (w Weekly) Cron() Cron {
	at, err := time.Parse("15:04", w.Time)
	if err != nil || len(w.Days) == 0 {
		return ""
	}
	var days []string
	for _, day := range slices.Sorted(slices.Values(w.Days)) {
		days = append(days, strconv.Itoa(int(day)))
	}
	if len(days) == len(Week) {
		days = []string{"*"}
	}
	return Cron(fmt.Sprintf("%d %d * * %s", at.Minute(), at.Hour(), strings.Join(days, ",")))
}

var weeklyLine = regexp.MustCompile(`^\d+ \d+ \* \* [\w*,-]+$`)

// Weekly gives the days and the time of a line that is of that sort.
func (c Cron) Weekly() (w Weekly, ok bool) {
	if !weeklyLine.MatchString(string(c)) {
		return w, false
	}
	monday := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	for at := c.Next(monday.Add(-time.Second)); !at.IsZero() &&
		at.Before(monday.AddDate(0, 0, len(Week))); at = c.Next(at) {
		w.Days, w.Time = append(w.Days, at.Weekday()), at.Format("15:04")
	}
	return w, len(w.Days) > 0
}

// Words says the line back.
func (c Cron) Words() i18n.Message {
	w, ok := c.Weekly()
	switch {
	case !ok:
		return i18n.M("by the cron line %s", string(c))
	case len(w.Days) == len(Week):
		return i18n.M("every day at %s", w.Time)
	case slices.Equal(w.Days, Week[:5]):
		return i18n.M("Monday to Friday at %s", w.Time)
	}
	days := i18n.M(DayNames[w.Days[0]])
	for _, day := range w.Days[1:] {
		days = i18n.M("%s, %s", days, DayNames[day])
	}
	return i18n.M("on %s at %s", days, w.Time)
}
