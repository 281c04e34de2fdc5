package quota

import (
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// CPUAllocations are the ways in which vCPUs can be allocated.
var CPUAllocations = []form.Choice[decort.CPUAllocation]{form.Named(decort.LooseCPU, "Loose"),
	form.Named(decort.StrictCPU, "Strict")}

// SpellRatio words a CPU allocation ratio as its field shows it. None is an empty field.
func SpellRatio(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return strconv.FormatFloat(ratio, 'f', -1, 64)
}

// ParseRatio reads a CPU allocation ratio, with a decimal point or comma.
func ParseRatio(text string) (float64, error) {
	const most = 1000
	if number, per, found := strings.Cut(text, ":"); found && strings.TrimSpace(per) == "1" { // as pages show it
		text = strings.TrimSpace(number)
	}
	ratio, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err == nil && ratio > 0 && ratio <= most {
		return ratio, nil
	}
	return 0, i18n.M("Use a number above 0, such as 2.5.")
}
