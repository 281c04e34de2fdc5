package resource

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Form is a form that can read the controller, for pickers and for what a plan must know.
type Form struct {
	*form.Form
	// Growth is by how much the change raises or lowers what its account holds.
	Growth  decort.Usage
	ctx     context.Context
	client  *decort.Client
	request DraftRequest
	claims  []plan.Claim
	// forbidden is set if the form has picked an account or a group in which the caller may create nothing.
	forbidden   i18n.Message
	prefetching sync.WaitGroup
	meters      []display.Meter
	metersTitle i18n.Key
	advice      []i18n.Message
	// offerNothing tells, for the field of each picker, whether it is known to have no option.
	offerNothing map[*form.Field]func() bool
	err          error
	// sample is what a form reads while it is only described.
	sample form.Sample
}

// Admin reports whether the form is in admin mode.
func (f *Form) Admin() bool { return f.client.Mode() == decort.Admin }

// StateMayChange reports whether the job is for later or has others before it.
// A refusal that rests on a part's present state must then wait for the job's turn, as Blocked does.
func (f *Form) StateMayChange() bool { return f.request.ignoresState }

// OneOfMany reports whether the resource is one of several that get the same input. Its form must then have the same
// fields as theirs, and its plan no step for what is so already.
func (f *Form) OneOfMany() bool { return f.request.SkipIfDone }

// RemovedFirst reports whether a resource is to be gone by the job's turn.
func (f *Form) RemovedFirst(kind string, id decort.ID) bool {
	return slices.Contains(f.request.RemovedFirst, plan.Resource(kind, id.String()))
}

// ForPerson is false for a script's request, and for a stored one. What a form adds to an action by default, those
// must ask for, so that a request never comes to do more than when it was written.
func (f *Form) ForPerson() bool { return len(f.request.Seen) > 0 || f.request.Suggest }

// AtTurn reports whether a job that has been accepted is being planned again.
func (f *Form) AtTurn() bool { return f.request.AtTurn }

// Advise gives the preview a warning about the input. It tells of no loss, so a job is not held to it at its turn.
func (f *Form) Advise(key i18n.Key, args ...any) {
	advice := i18n.M(key, args...)
	given := slices.ContainsFunc(f.advice, func(m i18n.Message) bool { return m.Error() == advice.Error() })
	if !given && !f.AtTurn() {
		f.advice = append(f.advice, advice)
	}
}

// Has reports whether the platform has at least that API version.
func (f *Form) Has(v decort.Version) bool { return f.client.Version() >= v }

// Show puts meters beside the form. One takes the place of an earlier one with its label.
func (f *Form) Show(meters ...display.Meter) {
	for _, meter := range meters {
		f.meters = slices.DeleteFunc(f.meters, func(m display.Meter) bool {
			return m.Label.Error() == meter.Label.Error()
		})
		f.meters = append(f.meters, meter)
	}
}

// ShowUnder is Show for meters that are not of a quota.
func (f *Form) ShowUnder(title i18n.Key, meters ...display.Meter) {
	f.metersTitle = title
	f.Show(meters...)
}

// Load reads something for the form. If that fails it returns the zero value, and the form reports the error.
func Load[A, T any](f *Form, read func(*decort.Client, context.Context, A) (T, error), arg A) (result T) {
	if f.readsSamples() {
		return form.SampleOf[T](f.sample)
	}
	if f.err == nil {
		result, f.err = read(f.client, f.ctx, arg)
	}
	return result
}

// Prefetch begins a read that the form is going to Load, so that it runs beside those that come before it.
func Prefetch[A, T any](f *Form, read func(*decort.Client, context.Context, A) (T, error), arg A) {
	if f.err == nil {
		f.prefetch(func() error { _, err := read(f.client, f.ctx, arg); return err })
	}
}

func (f *Form) prefetch(read func() error) {
	f.prefetching.Go(func() { _ = guarded(f.ctx, read) }) // the client remembers a failure for the Load too
}

// errLookingAhead keeps a form from loading anything, while its pickers begin to read what was picked.
var errLookingAhead = errors.New("the form is only looked through")

// lookAhead goes through the fields once without waiting, so that all that was picked is read side by side, and not
// one picker after another. It returns the function that waits for those reads.
func (f *Form) lookAhead(declare func(*Form)) (wait func()) {
	ahead := &Form{Form: form.New(maps.Clone(f.request.Input)), ctx: f.ctx, client: f.client, request: f.request,
		err: errLookingAhead}
	if len(f.request.Input) > 0 {
		declare(ahead)
	}
	return ahead.prefetching.Wait
}

// LoadIfAllowed is Load for what the form can do without, if the caller has no right to it or the platform lacks it.
func LoadIfAllowed[A, T any](
	f *Form, read func(*decort.Client, context.Context, A) (T, error), arg A,
) (result T, ok bool) {
	if f.readsSamples() {
		return form.SampleOf[T](f.sample), f.Describing()
	}
	if f.err != nil {
		return result, false
	}
	result, err := read(f.client, f.ctx, arg)
	if !invisible(err) && !errors.Is(err, decort.ErrNoRoute) {
		f.err = err
	}
	return result, err == nil
}
