package views

import (
	"fmt"
	"math"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// A chartLayout places a chart's parts in percent, so that it takes any width and its text keeps its size.
type chartLayout struct {
	display.Chart
	top float64
}

// layOutChart ends the axis at the limit, unless a bar passes it.
func layOutChart(c display.Chart) chartLayout {
	highest := 0.0
	for _, bar := range c.Bars {
		highest = max(highest, bar.Whole, bar.Part)
	}
	if c.Limit > 0 && c.Limit >= highest {
		return chartLayout{c, c.Limit}
	}
	return chartLayout{c, roundedUp(highest, c.Show(highest).Unit)}
}

// roundedUp gives a top for the axis that reads well, as does its half.
func roundedUp(amount float64, unit i18n.Key) float64 {
	scale := 1.0
	if unit == "TB" {
		scale = 1024
	}
	amount = max(amount/scale, 1)
	step := math.Pow(10, math.Floor(math.Log10(amount)))
	if amount < 4*step && step >= 10 {
		step /= 5
	}
	return math.Ceil(amount/step) * step * scale
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// x is the left of a bar's slot, plus a share of that slot.
func (l chartLayout) x(bar int, within float64) string { return l.width(float64(bar) + within) }

func (l chartLayout) width(slots float64) string { return percent(slots / float64(len(l.Bars))) }

func (l chartLayout) y(amount float64) string { return percent(1 - amount/l.top) }

func (l chartLayout) height(amount float64) string { return percent(amount / l.top) }

func (l chartLayout) amount(n float64) display.Value { return l.Show(math.Round(n*10) / 10) }

func (l chartLayout) words(bar display.Bar) i18n.Message {
	switch {
	case bar.Gap:
		return i18n.M("%s: %s", bar.Label, i18n.M("not sampled"))
	case l.Part == "":
		return i18n.M("%s: %s", bar.Label, l.amount(bar.Whole).Message())
	}
	return i18n.M("%s: %s of %s", bar.Label, l.amount(bar.Part).Message(), l.amount(bar.Whole).Message())
}

func (l chartLayout) table() *display.Table {
	table := display.NewTable("", "When", l.Whole)
	if l.Part != "" {
		table = display.NewTable("", "When", l.Whole, l.Part)
	}
	for _, bar := range l.Bars {
		cells := []display.Value{display.Text(bar.Label), l.amount(bar.Whole), l.amount(bar.Part)}
		if bar.Gap {
			cells[1], cells[2] = display.Say("not sampled"), display.Value{}
		}
		table.Add(cells[:len(table.Headings)]...)
	}
	return table
}
