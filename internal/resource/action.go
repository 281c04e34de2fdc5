package resource

import (
	"context"
	"errors"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// NothingToChange is the refusal of a plan with no steps.
const NothingToChange i18n.Key = "There is nothing to change."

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
	o := display.Offer{Slug: a.Slug, Title: a.Title, Place: a.Place, Danger: a.Danger, Instant: a.Form == nil}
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
	return func() error { return a.Plan(p, subject, in) }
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
		return planRest()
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

// A DraftRequest is a request with how to read it.
type DraftRequest struct {
	plan.Request
	// Seen is what the person's form showed. It may be nil.
	Seen form.Seen
	// Strict faults input that no field takes.
	Strict bool
	// Suggest fills an empty picker that has only one option.
	Suggest bool
	// ForLater is set if the job is to run at another time.
	ForLater bool
	// Queued tells on which of some resources other jobs come first. It is nil at a job's own turn.
	Queued func(resources []string) (map[string]bool, error)
	// Recent answers Form.Recent. It is nil at a job's own turn.
	Recent func(within time.Duration) (map[string]time.Time, error)

	// ignoresState is set when the resource's state now says little about its state at the job's turn, so that
	// Blocked waits until then. With behindOthers, so does the question whether there is anything to change.
	ignoresState, behindOthers bool
}

// queuedAmong is Queued for resources of the request's kind, by their IDs.
func (request DraftRequest) queuedAmong(ids []string) (queued func(id string) bool, err error) {
	var resources map[string]bool
	if request.Queued != nil {
		names := make([]string, len(ids))
		for i, id := range ids {
			names[i] = plan.Resource(request.Kind, id)
		}
		resources, err = request.Queued(names)
	}
	return func(id string) bool { return resources[plan.Resource(request.Kind, id)] }, err
}

// A Draft is a request as far as it can be taken: its form and, if that is valid, its plan.
type Draft struct {
	display.Offer
	Form   *form.Form
	Meters []display.Meter
	// MetersTitle heads the Meters.
	MetersTitle i18n.Key
	Plan        plan.Plan
	// Request is what a job stores to plan again. Its input has only what was asked for.
	Request plan.Request
	// Refusal is why there is no plan, other than a fault in a field.
	Refusal i18n.Message
}

// Err is nil if the draft has a plan that can be run.
func (d *Draft) Err() error {
	if !d.Refusal.IsZero() {
		return d.Refusal
	}
	if faults := d.Form.Faults(); len(faults) > 0 {
		if field := d.Form.Field(faults[0].Field); field != nil {
			return i18n.M("%s: %s", field.Label, field.Error)
		}
		return faults[0]
	}
	return nil
}

// NeedsConfirmation reports whether a person must see the plan before it is accepted.
func (d *Draft) NeedsConfirmation() bool {
	return !d.Plan.Harmless() || !d.Request.Later.IsZero() || len(d.Form.ChangedSinceSeen()) > 0
}

// Draft implements AnyKind. An error is a failure to read; what is wrong with the request is in the Draft.
func (k *Kind[T]) Draft(ctx context.Context, c *decort.Client, request DraftRequest) (*Draft, error) {
	switch {
	case request.Bulk:
		return k.draftBulk(ctx, c, request)
	case request.ID == "":
		return draftOf(ctx, c, request, operationIn(k.Creates, c.Mode(), request.Action), nil, New{}, plan.Plan{})
	}
	queued, err := request.queuedAmong([]string{request.ID})
	if err != nil {
		return nil, err
	}
	request.behindOthers = queued(request.ID)
	request.ignoresState = request.behindOthers || request.ForLater
	record, err := k.exactly(ctx, c, request.ID)
	if err != nil {
		return nil, err
	}
	if request.SkipIfDone && k.already(request.Action, record) {
		return nil, plan.ErrAlreadySo
	}
	return k.draftOn(ctx, c, request, record)
}

// exactly reads a record by its own key alone: "007" must not be another resource than "7".
func (k *Kind[T]) exactly(ctx context.Context, c *decort.Client, id string) (T, error) {
	record, err := k.Source.Get(c, ctx, id)
	if err == nil && record.Key() != id {
		err = errUnknown
	}
	return record, err
}

func (k *Kind[T]) draftOn(ctx context.Context, c *decort.Client, request DraftRequest, record T) (*Draft, error) {
	operation := operationIn(k.Actions, c.Mode(), request.Action)
	if request.First != "" {
		operation = preceded[T]{operation, operationIn(k.Actions, c.Mode(), request.First)}
	}
	return draftOf(ctx, c, request, operation, k.WarnOfAnyAction, record,
		plan.Plan{Subject: record.Identity().Name, Resources: []string{plan.Resource(k.Slug, record.Key())}})
}

func draftOf[T any](
	ctx context.Context, c *decort.Client, request DraftRequest, operation Operation[T],
	warn func(*Form, *plan.Plan, T), subject T, start plan.Plan,
) (*Draft, error) {
	if operation == nil {
		return nil, errUnknown
	}
	seen := request.Seen
	if !request.behindOthers { // behind others, typing the present value again asks to have it back after them
		seen = seen.IgnoringTyping()
	}
	f := &Form{Form: form.Reopen(request.Input, seen), ctx: ctx, client: c, suggest: request.Suggest,
		stateMayChange: request.ignoresState, recent: request.Recent, metersTitle: "Quota"}
	d := &Draft{Offer: offerOf(c, operation, subject), Form: f.Form, Plan: start, Request: request.Request}
	if request.ignoresState {
		d.Offer = operation.describe(c)
	}
	d.Plan.Title, d.Refusal, d.Request.Action = i18n.M(d.Title), d.Blocked, d.Slug
	if !d.Refusal.IsZero() {
		return d, nil
	}
	makePlan := operation.draft(f, &d.Plan, subject)
	if warn != nil && f.Valid() {
		warn(f, &d.Plan, subject)
	}
	d.Meters, d.MetersTitle, d.Request.Input = f.meters, f.metersTitle, f.Asked()
	if request.ID == "" { // something new has no values of its own, so all that its form holds is asked for
		d.Request.Input = f.Values()
	}
	if request.Strict && f.Valid() {
		f.RejectUnknown()
	}
	if f.err != nil || !f.Valid() {
		return d, f.err
	}
	err := makePlan()
	if err == nil && len(d.Plan.Steps) == 0 && request.behindOthers && len(d.Request.Input) > 0 {
		d.Plan.Add(plan.Do(i18n.M("It is so now: look again after the jobs before it"), decort.Call{}, nil))
	}
	return d, d.settle(err)
}

// settle files what Plan returned under its field or as the refusal.
func (d *Draft) settle(err error) error {
	if fault, ok := errors.AsType[form.Fault](err); ok {
		d.Form.Reject(fault)
	} else if message, ok := errors.AsType[i18n.Message](err); ok {
		d.Refusal = message
	} else if err != nil {
		return err
	} else if len(d.Plan.Steps) == 0 {
		d.Refusal = i18n.M(NothingToChange)
	}
	return nil
}
