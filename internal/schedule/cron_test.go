package schedule

import (
	"strings"
	"testing"
	"time"
)

func TestEachTimeComesOnceAcrossAClockChange(t *testing.T) {
	for _, c := range []struct {
		zone        string
		line        Cron
		after, want string
	}{
		{"Europe/Berlin", "30 2 * * *", "2026-03-28T03:00:00+01:00", "03-29 03:00 +02, 03-30 02:30 +02"},
		{"Europe/Berlin", "30 2 * * *", "2026-10-24T03:00:00+02:00", "10-25 02:30 +02, 10-26 02:30 +01"},
		{"Europe/Berlin", "*/30 * * * *", "2026-03-29T01:45:00+01:00", "03-29 03:00 +02, 03-29 03:30 +02"},
		{"Europe/Berlin", "*/30 * * * *", "2026-10-25T02:15:00+02:00", "10-25 02:30 +02, 10-25 03:00 +01"},
		{"Europe/Berlin", "30 2 * * *", "2026-10-25T02:10:00+01:00", "10-26 02:30 +01, 10-27 02:30 +01"},
		{"America/New_York", "30 2 * * *", "2026-03-07T03:00:00-05:00", "03-08 03:00 -04, 03-09 02:30 -04"},
		{"America/New_York", "30 1 * * *", "2026-10-31T03:00:00-04:00", "11-01 01:30 -04, 11-02 01:30 -05"},
		{"America/Santiago", "@daily", "2026-09-05T12:00:00-04:00", "09-06 01:00 -03, 09-07 00:00 -03"},
		{"Europe/Moscow", "0 19 * * FRI,7", "2026-12-29T12:00:00+03:00", "01-01 19:00 +03, 01-03 19:00 +03"},
		{"UTC", "0 0 1 * 1", "2026-12-29T00:00:00Z", "01-01 00:00 +00, 01-04 00:00 +00"},
		{"UTC", "0 0 29 2 *", "2026-01-01T00:00:00Z", "02-29 00:00 +00, 02-29 00:00 +00"},
	} {
		after, err := time.Parse(time.RFC3339, c.after)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, next := range (Definition{Cron: c.line, Zone: c.zone}).Following(after, 2) {
			got = append(got, next.At.Format("01-02 15:04 -07"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s in %s after %s gives %s, want %s", c.line, c.zone, c.after, got, c.want)
		}
	}
}

func TestATimeOfDayIsTakenAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"7": "07:00", "7:30": "07:30", "19.30": "19:30", "1930": "19:30", "730": "07:30", "7:30 PM": "19:30",
		"12am": "00:00", "19:30:00": "19:30", "24:00": "", "7:5": "", "13 pm": "", "noon": "",
	} {
		if got, _ := ParseTime(typed); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}
