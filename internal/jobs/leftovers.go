package jobs

import (
	"context"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

const listedNames = 20

// survey lists what step i's lookup finds now, and fails the step if any of that was not expected.
func (w *worker) leftovers(ctx context.Context, i int) error {
	leftovers := w.job.Work.Steps[i].Leftovers
	var found []decort.Object
	err := w.persist(ctx, func() (err error) {
		found, err = w.client.Find(ctx, leftovers.Lookup, w.job.Made())
		return err
	})
	if err != nil {
		return w.failStep(ctx, i, err)
	}
	expected := func(o decort.Object) bool { return slices.Contains(leftovers.Expected, o.ID) }
	unexpected := slices.DeleteFunc(slices.Clone(found), expected)
	return w.update(func(j *job.Job, now time.Time) {
		j.Steps[i].Note = i18n.M("Nothing is left.")
		if len(found) > 0 {
			j.Steps[i].Note = i18n.M("Still there (%s): %s", len(found), namesOf(found))
		}
		if len(unexpected) == 0 || j.Ending != "" { // which explains them
			j.CompleteStep(i, now)
			return
		}
		j.FailStep(i, plan.Failure{Message: i18n.M("These were not expected to be there: %s", namesOf(unexpected))},
			now)
	})
}

func namesOf(objects []decort.Object) string {
	return plan.Some(objects, listedNames, func(o decort.Object) string { return o.Name })
}
