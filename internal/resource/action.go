package resource

import (
	"errors"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// NothingToChange is the refusal of a plan with no steps.
const NothingToChange i18n.Key = "There is nothing to change."

// Its relatives, for an action on many and for a revert.
const (
	noneToChange    i18n.Key = "None of them can be changed, or needs to be."
	NothingToRevert i18n.Key = "It is already as it was before that job."
)

// ChangesNothing reports whether a request was refused only because things are already as it asks.
func ChangesNothing(err error) bool {
	refusal, _ := errors.AsType[i18n.Message](err)
	return slices.Contains([]i18n.Key{NothingToChange, noneToChange, NothingToRevert}, refusal.Key)
}

// NewID stands in URLs where the ID would, for an action that creates.
const NewID = "new"

// New is the subject of an action that creates.
type New struct{}

// NoInput is the input of an action with no form.
type NoInput struct{}

// An Action is a function from a resource and an input to steps.
type Action[T, In any] struct {
	Slug  string
	Title i18n.Key
	Modes Modes
	// Since is the first API version that has it.
	Since  decort.Version
	Place  display.Place
	Danger bool
	// Rebuilds is set for a Danger that is no mere removal, such as a rollback.
	Rebuilds bool
	// Inverse is the slug of the action that reverts this one: its own, for a form that starts with the resource's
	// values. That gets the same input, with each changed value as it was. A Plan may call RevertWith instead.
	Inverse string
	// Blocked says why it is not possible now, or "".
	Blocked func(T) i18n.Key
	// Form declares the fields, and loads into the input whatever else Plan needs. It may be nil.
	Form func(f *Form, subject T, in *In)
	// Plan does no I/O. It gets only valid input, and may refuse with form.Invalid or an i18n.Message.
	Plan func(p *plan.Plan, subject T, in In) error
}

// An Operation is an Action, whatever its input.
type Operation[T any] interface {
	is(mode decort.Mode, slug string) bool
	describe(c *decort.Client) display.Offer
	whyNot(subject T) i18n.Message
	draft(f *Form, p *plan.Plan, subject T) func() error
}

// is takes an empty slug for any.
func (a Action[T, In]) is(mode decort.Mode, slug string) bool {
	return a.Modes.Has(mode) && (slug == "" || slug == a.Slug)
}

// describe is the offer as it is for any subject.
func (a Action[T, In]) describe(c *decort.Client) display.Offer {
	o := display.Offer{Slug: a.Slug, Title: a.Title, Place: a.Place, Danger: a.Danger, Rebuilds: a.Rebuilds,
		Instant: a.Form == nil}
	if c.Version() < a.Since {
		o.Blocked = i18n.M("This needs platform API %s or later.", a.Since)
	}
	return o
}

func (a Action[T, In]) whyNot(subject T) i18n.Message { return whyNot(a.Blocked, subject) }

// draft declares the form, and returns the function that plans from it.
func (a Action[T, In]) draft(f *Form, p *plan.Plan, subject T) func() error {
	var in In
	if a.Form != nil {
		a.Form(f, subject, &in)
	}
	return func() error {
		if a.Inverse != "" {
			p.Inverse = a.inverseFrom(f)
		}
		return a.Plan(p, subject, in)
	}
}

// preceded is an operation with another before it. The two share one form and one plan.
type preceded[T any] struct {
	Operation[T]
	first Operation[T]
}

func (o preceded[T]) draft(f *Form, p *plan.Plan, subject T) func() error {
	planFirst, planRest := o.first.draft(f, p, subject), o.Operation.draft(f, p, subject)
	return func() error {
		if err := planFirst(); err != nil {
			return err
		}
		before := len(p.Steps)
		err := planRest()
		if len(p.Steps) == before { // so there is nothing to come before
			p.Steps = nil
		}
		return err
	}
}

// operationIn returns the first operation that a mode has with that slug, or nil.
func operationIn[T any](operations []Operation[T], mode decort.Mode, slug string) Operation[T] {
	if i := slices.IndexFunc(operations, func(o Operation[T]) bool { return o.is(mode, slug) }); i >= 0 {
		return operations[i]
	}
	return nil
}

func offerOf[T any](c *decort.Client, operation Operation[T], subject T) display.Offer {
	offer := operation.describe(c)
	if offer.Blocked.IsZero() {
		offer.Blocked = operation.whyNot(subject)
	}
	return offer
}

func offersOf[T any](c *decort.Client, operations []Operation[T], subject T) []display.Offer {
	var offers []display.Offer
	for _, operation := range operations {
		if operation.is(c.Mode(), "") {
			offers = append(offers, offerOf(c, operation, subject))
		}
	}
	return offers
}
