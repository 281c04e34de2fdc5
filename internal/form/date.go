package form

import (
	"time"

	"decort-console/internal/i18n"
)

// Date declares a day, as 2026-03-31 or 31.03.2026, and gives its start in UTC. A date with slashes could be read in two ways.
func (f *Form) Date(into *time.Time, name string, label i18n.Key) *Input[time.Time] {
	return Declare(f, into, name, label, TextBox, func(text string) (time.Time, error) {
		for _, layout := range []string{"2006-1-2", "2.1.2006"} {
			if day, err := time.Parse(layout, text); err == nil {
				return day, nil
			}
		}
		return time.Time{}, i18n.M("Use a date such as 2026-03-31.")
	}, func(day time.Time) string { return day.Format(time.DateOnly) })
}
