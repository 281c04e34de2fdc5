package display

import "decort-console/internal/i18n"

// A Chart is an amount over time, as bars.
type Chart struct {
	Title i18n.Message
	// Show words an amount, as in a Meter. Limit is drawn as a line if it is more than 0.
	Show  func(float64) Value
	Limit float64
	// Whole names the bars, and Part the share of each that is drawn darker. Part may be empty.
	Whole, Part i18n.Key
	Bars        []Bar
}

// A Bar is one day or month. A Gap was not sampled.
type Bar struct {
	Label       string
	Whole, Part float64
	Gap         bool
}
