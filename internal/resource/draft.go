package resource

import (
	"context"
	"errors"
	"net/url"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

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
	// AtTurn is set when a job that has been accepted is planned again.
	AtTurn bool
	// InputOf has, by ID, the input of those of a bulk request's resources that do not share the request's own.
	InputOf map[string]url.Values
	// RemovedFirst names the resources that its own job deletes before it, so that it is planned without them.
	RemovedFirst []string
	// Queued tells on which of some resources other jobs come first. It is nil at a job's own turn.
	Queued func(resources []string) (map[string]bool, error)

	// Kinds are where the names in a bulk request's filter are looked up.
	Kinds Registry
	// Ledger may be nil, where there are no jobs.
	Ledger Ledger
	// Personal is nil at a job's own turn.
	Personal Personal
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
	Growth decort.Usage
	// MetersTitle heads the Meters.
	MetersTitle i18n.Key
	Plan        plan.Plan
	// Request is what a job stores to plan again. Its input has only what was asked for.
	Request plan.Request
	// Match is a bulk request's filter, with IDs in place of names.
	Match string
	// Refusal is why there is no plan, other than a fault in a field.
	Refusal i18n.Message
}

// Err is nil if the draft has a plan that can be run.
func (d *Draft) Err() error {
	if !d.Refusal.IsZero() {
		return refusalOf(d.Refusal, d.Forbidden)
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
	c = c.Remembering() // the parts of a draft mostly read the same things
	switch {
	case request.Bulk:
		return k.draftBulk(ctx, c, request)
	case request.ID == "":
		return draftOf(ctx, c, request, operationIn(k.Creates, c.Mode(), request.Action), New{}, plan.Plan{})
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
	if hasLeft(record, request.InGroup) {
		return &Draft{Form: form.New(nil), Refusal: i18n.M("It has been moved to another resource group.")}, nil
	}
	return k.draftOn(ctx, c, request, record)
}

func hasLeft(record decort.Record, group decort.ID) bool {
	owned, ok := record.(interface{ OwnedBy() decort.Owner })
	return ok && group != 0 && owned.OwnedBy().GroupID != group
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
	operation := k.action(c.Mode(), request.Action)
	if request.First != "" {
		operation = preceded[T]{operation, operationIn(k.Actions, c.Mode(), request.First)}
	}
	standing := k.Standing.begin(ctx, c, record)
	warn := inBackground(ctx, func() func(*plan.Plan) {
		if k.WarnOfAnyAction == nil {
			return nil
		}
		return k.WarnOfAnyAction(ctx, c, record)
	})
	d, err := draftOf(ctx, c, request, operation, record,
		plan.Plan{Subject: record.Identity().Name, Resources: []string{plan.Resource(k.Slug, record.Key())},
			InBin: record.Identity().Status == decort.Deleted})
	around, addWarning := standing(), warn()
	if d == nil {
		return nil, err
	}
	if destroys(d.Offer) {
		d.Plan.LoseSubject()
	}
	around.Halted = around.Halted && !request.ignoresState
	if barred := around.bar(d.Offer); !barred.Blocked.IsZero() {
		return &Draft{Offer: barred, Refusal: barred.Blocked, Form: form.New(nil), Request: d.Request,
			Plan: plan.Plan{Title: d.Plan.Title, Subject: d.Plan.Subject, Losses: d.Plan.Losses}}, nil
	}
	if addWarning != nil && d.Form.Valid() {
		addWarning(&d.Plan)
	}
	if err == nil {
		err = d.guard(ctx, c, request.Ledger)
	}
	return d, err
}

func draftOf[T any](
	ctx context.Context, c *decort.Client, request DraftRequest, operation Operation[T], subject T, start plan.Plan,
) (*Draft, error) {
	if operation == nil {
		return nil, errUnknown
	}
	seen := request.Seen
	if !request.behindOthers { // behind others, typing the present value again asks to have it back after them
		seen = seen.IgnoringTyping()
	}
	f := &Form{Form: form.Reopen(request.Input, seen), ctx: ctx, client: c, request: request, metersTitle: "Quota"}
	defer f.prefetching.Wait()
	d := &Draft{Offer: offerOf(c, operation, subject), Form: f.Form, Plan: start, Request: request.Request}
	if request.ignoresState {
		d.Offer = operation.describe(c)
	}
	d.Plan.Title, d.Refusal, d.Request.Action = i18n.M(d.Title), d.Blocked, d.Slug
	if !d.Refusal.IsZero() {
		return d, nil
	}
	defer f.lookAhead(func(ahead *Form) { operation.draft(ahead, new(plan.Plan), subject) })()
	makePlan := operation.draft(f, &d.Plan, subject)
	d.Plan.Claims, d.Refusal, d.Forbidden = f.claims, f.forbidden, !f.forbidden.IsZero()
	d.Growth = f.Growth
	d.Meters, d.MetersTitle, d.Request.Input = f.meters, f.metersTitle, f.Asked()
	if request.ID == "" { // something new has no values of its own, so all that its form holds is asked for
		d.Request.Input = f.Values()
	}
	if request.Strict && f.Valid() {
		f.RejectUnknown()
	}
	if why := f.explainEmptyChoice(); !why.IsZero() && f.ForPerson() {
		d.Form, d.Blocked, d.Refusal, d.Meters = form.New(nil), why, why, nil
	}
	if f.err != nil || !f.Valid() {
		return d, f.err
	}
	err := makePlan()
	d.Plan.Warnings = append(d.Plan.Warnings, f.advice...)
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
