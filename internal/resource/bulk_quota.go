package resource

import (
	"cmp"
	"slices"

	"decort-console/internal/display"
)

// shownMeters is how many meters a bulk action shows, however many accounts and groups it reaches.
const shownMeters = 6

// addUse adds what one resource's draft takes of quotas to what those before it take.
func (d *Draft) addUse(one *Draft) {
	d.Growth.CPU += one.Growth.CPU
	d.Growth.RAM += one.Growth.RAM
	d.Growth.DiskMax += one.Growth.DiskMax
	d.Growth.PublicIPs += one.Growth.PublicIPs
	d.Growth.GPUs += one.Growth.GPUs
	d.MetersTitle = one.MetersTitle
	for _, meter := range one.Meters {
		// Groups of different accounts may have one name, so the label alone does not tell a quota.
		i := slices.IndexFunc(d.Meters, func(m display.Meter) bool {
			return m.Used == meter.Used && m.Limit == meter.Limit && m.Label.Error() == meter.Label.Error()
		})
		if i < 0 {
			d.Meters = append(d.Meters, meter)
		} else {
			d.Meters[i].Change += meter.Change
		}
	}
}

// fullest keeps the limits that the change moves and that it leaves fullest.
func fullest(meters []display.Meter) []display.Meter {
	meters = slices.DeleteFunc(meters, func(m display.Meter) bool { return m.Change == 0 || m.Limit < 0 })
	after := func(m display.Meter) float64 { return (m.Used + m.Change) / max(m.Limit, 1) }
	slices.SortStableFunc(meters, func(a, b display.Meter) int { return cmp.Compare(after(b), after(a)) })
	return meters[:min(len(meters), shownMeters)]
}
