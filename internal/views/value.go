package views

import (
	"context"
	"fmt"
	"time"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

const (
	day = 24 * time.Hour
	// shownParts is how many of a cell's values fit before "+3".
	shownParts = 3
)

func ago(at time.Time) i18n.Message {
	switch since := time.Since(at); {
	case since < time.Minute:
		return i18n.M("just now")
	case since < time.Hour:
		return i18n.M("%s min ago", int(since/time.Minute))
	case since < 2*day:
		return i18n.M("%s h ago", int(since/time.Hour))
	case since < 60*day:
		return i18n.M("%s d ago", int(since/day))
	case since < 730*day:
		return i18n.M("%s mo ago", int(since/(30*day)))
	default:
		return i18n.M("%s y ago", int(since/(365*day)))
	}
}

// took words the time from start to end, or to now.
func took(start, end time.Time) i18n.Message {
	if end.IsZero() {
		end = time.Now()
	}
	switch d := end.Sub(start); {
	case start.IsZero():
		return i18n.Message{}
	case d < time.Second:
		return i18n.M("%s ms", d.Milliseconds())
	case d < time.Minute:
		return i18n.M("%s s", fmt.Sprintf("%.1f", d.Seconds()))
	default:
		return i18n.M("%s min %s s", int(d/time.Minute), int(d%time.Minute/time.Second))
	}
}

func plain(ctx context.Context, v display.Value) string { return v.Plain(EnvOf(ctx).Lang) }

// share is an amount as a width of the meter, for an SVG attribute: the content policy allows no inline style.
func share(m display.Meter, amount float64) string {
	if m.Limit < 0 || amount <= 0 {
		return "0"
	}
	return fmt.Sprintf("%.1f%%", 100*amount/max(m.Limit, amount, m.Used+m.Change))
}
