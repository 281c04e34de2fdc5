package scheduler

import (
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
	"decort-console/internal/schedule"
)

// Describe lists the fields of a new schedule, without those of its action. It reads nothing.
func Describe(kinds resource.Registry, mode decort.Mode) []form.Description {
	newest := decort.NewController(decort.Config{Version: decort.V46}).Client(mode, decort.Token{})
	fields := form.DescribePlain(func(f *form.Form) {
		d, was := &Draft{Form: f}, schedule.Schedule{Mode: mode}
		d.declareName(was.Definition)
		d.declareAction(was, kinds.In(mode), newest)
		d.declareTargets(was.Definition, nil)
		d.declareTimes(was.Definition)
		d.declareCeiling(was.Definition)
	})
	for i := range fields {
		fields[i].OwnDefault = false // a new one has no values of its own
	}
	return fields
}
