package resource

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// BulkID stands in URLs where the ID would, for an action on many.
const BulkID = "bulk"

// NothingMatches is the refusal of a filter that finds no resource.
const NothingMatches i18n.Key = "Nothing matches."

// FirstSuffix ends the name of the box that runs another action first.
const FirstSuffix = "_first"

const (
	defaultAtOnce = 4
	maxAtOnce     = 32
	draftsAtOnce  = 16
)

// A Bulk lets one of a kind's actions run on many at once, each as a child job.
type Bulk[T any] struct {
	Slug string
	// Already reports whether a record is as the action would leave it. It may be nil.
	Already func(T) bool
	// OfferFirst labels a box on the other bulk actions, which runs this one
	// before them on each resource. It may be empty.
	OfferFirst i18n.Key
	// NothingFirst keeps those boxes off this action's own form.
	NothingFirst bool
	// Once keeps it from schedules.
	Once bool
	// Own names the fields that start with a resource's own value. For many they start empty, which keeps each one's.
	Own []string
}

func (k *Kind[T]) bulkOf(slug string) (bulk Bulk[T], ok bool) {
	if i := slices.IndexFunc(k.Bulk, func(b Bulk[T]) bool { return b.Slug == slug }); i >= 0 {
		return k.Bulk[i], true
	}
	return bulk, false
}

// BulkOffers implements AnyKind.
func (k *Kind[T]) BulkOffers(c *decort.Client) []display.Offer {
	var offers []display.Offer
	for _, bulk := range k.Bulk {
		if action := operationIn(k.Actions, c.Mode(), bulk.Slug); action != nil {
			offer := action.describe(c)
			offer.Once = bulk.Once
			offers = append(offers, offer)
		}
	}
	return offers
}

func (k *Kind[T]) already(slug string, record T) bool {
	if slug == DeleteSlug && record.Identity().Status.Final() {
		return true
	}
	bulk, _ := k.bulkOf(slug)
	return bulk.Already != nil && bulk.Already(record)
}

// A bulkItem is what a bulk action would do to one resource.
type bulkItem struct {
	plan.Affected
	already bool
	// draft is nil for a resource that could not be read.
	draft *Draft
}

func (k *Kind[T]) draftBulk(ctx context.Context, c *decort.Client, request DraftRequest) (*Draft, error) {
	offers := k.BulkOffers(c)
	i := slices.IndexFunc(offers, func(o display.Offer) bool { return o.Slug == request.Action })
	if i < 0 {
		return nil, errUnknown
	}
	d := &Draft{Offer: offers[i], Form: form.Reopen(request.Input, request.Seen.IgnoringTyping()),
		Refusal: offers[i].Blocked, Request: request.Request}
	d.Instant, d.Plan.Title = false, i18n.M(d.Title)
	ids, err := k.chosenIDs(ctx, c, d, request)
	if err != nil {
		return d, d.settle(err)
	} else if !d.Refusal.IsZero() {
		return d, nil
	}

	var batch plan.Batch
	bulk, _ := k.bulkOf(request.Action)
	first := k.batchFields(d.Form, &batch, bulk)
	if !d.Form.Valid() {
		ids = ids[:min(len(ids), 1)] // which is enough to show the action's own fields
	}
	queued, err := request.queuedAmong(ids)
	if err != nil {
		return nil, err
	}
	each := DraftRequest{Seen: request.Seen, Strict: request.Strict, Suggest: request.Suggest,
		ForLater: request.ForLater, Ledger: request.Ledger,
		Request: plan.Request{Mode: request.Mode, Kind: k.Slug, Action: request.Action,
			Input: maps.Clone(request.Input), First: first, SkipIfDone: true}}
	maps.DeleteFunc(each.Input, func(name string, values []string) bool {
		return name == matchField || d.Form.Field(name) != nil || slices.Contains(bulk.Own, name) && form.Blank(values)
	})

	items := make([]bulkItem, len(ids))
	drafting, ctx := errgroup.WithContext(ctx)
	drafting.SetLimit(draftsAtOnce)
	for i, id := range ids {
		one := each
		one.ID, one.behindOthers = id, queued(id)
		if own, ok := request.InputOf[id]; ok {
			one.Input = own
		}
		drafting.Go(func() error {
			return guarded(ctx, func() (err error) {
				items[i], err = k.draftItem(ctx, c, one)
				return err
			})
		})
	}
	if err := drafting.Wait(); err != nil {
		return nil, err
	}
	d.adoptFields(items, bulk.Own)
	showsOwn := slices.ContainsFunc(bulk.Own, func(name string) bool { return d.Form.Field(name) != nil })
	if d.Form.Valid() && request.InputOf == nil && showsOwn && !slices.ContainsFunc(bulk.Own, each.Input.Has) {
		return d, d.settle(i18n.M(NothingToChange))
	}
	return d, d.gather(items, batch)
}

// BatchInput is the part of a bulk request's input that says how its children are run.
func BatchInput(input url.Values) url.Values {
	return url.Values{"at_once": input["at_once"], "stop_at_failure": input["stop_at_failure"]}
}

// batchFields declares how the children are run. It returns the slug of the action that is to run first, if any.
func (k *Kind[T]) batchFields(f *form.Form, batch *plan.Batch, action Bulk[T]) (slug string) {
	f.Int(&batch.AtOnce, "at_once", "How many at a time").Default(defaultAtOnce).Range(1, maxAtOnce)
	f.Bool(&batch.StopAtFailure, "stop_at_failure", "Stop at the first failure")
	for _, bulk := range k.Bulk {
		var ticked bool
		if bulk.OfferFirst != "" && bulk.Slug != action.Slug && !action.NothingFirst {
			f.Bool(&ticked, bulk.Slug+FirstSuffix, bulk.OfferFirst)
		}
		if ticked {
			slug = bulk.Slug
		}
	}
	return slug
}

func idsField(f *form.Form, into *[]string) *form.Input[[]string] {
	field := f.Keys(into, "ids", "Resources")
	field.Field.Control = form.Hidden
	return field
}

// chosenIDs declares the field that names the resources.
// A filter is turned into IDs at once, so that what is confirmed is what was shown.
func (k *Kind[T]) chosenIDs(
	ctx context.Context, c *decort.Client, d *Draft, request DraftRequest,
) (ids []string, err error) {
	field := idsField(d.Form, &ids)
	if request.Input.Has(matchField) {
		matched, err := k.chosenByFilter(ctx, c, d, request)
		if err == nil && len(matched) == 0 {
			err = i18n.M(NothingMatches)
		}
		field.Replace(matched)
		field.Field.Error = i18n.Message{} // err says what is wrong
		return matched, err
	}
	if !field.OK() {
		return nil, form.Fault{Field: "ids", Message: field.Field.Error}
	}
	return ids, nil
}

// draftItem drafts the action for one resource. One that is already so is kept if it may not be by its turn.
func (k *Kind[T]) draftItem(ctx context.Context, c *decort.Client, request DraftRequest) (bulkItem, error) {
	o := bulkItem{Affected: plan.Affected{Kind: k.Slug, ID: request.ID, Name: "#" + request.ID}}
	record, err := k.exactly(ctx, c, request.ID)
	if err == nil {
		o.Name = record.Identity().Name
		already := k.already(request.Action, record)
		if already && !request.ForLater && !request.behindOthers {
			o.already = true
			return o, nil
		}
		request.ignoresState = already || request.behindOthers
		o.draft, err = k.draftOn(ctx, c, request, record)
	}
	if invisible(err) {
		failure, _ := plan.Explain(err)
		o.Effect, o.draft = failure.Message, nil
		return o, nil
	} else if err != nil {
		return o, err
	}
	o.already = o.draft.Refusal.Key == NothingToChange
	o.Effect, _ = errors.AsType[i18n.Message](o.draft.Err())
	return o, nil
}

// adoptFields shows the action's own fields as the first resource that takes them has them, with the options of all.
func (d *Draft) adoptFields(items []bulkItem, own []string) {
	var forms []*form.Form
	for _, o := range items {
		if o.draft != nil && o.draft.Blocked.IsZero() {
			forms = append(forms, o.draft.Form)
		}
	}
	if len(forms) > 0 {
		shown := forms[max(slices.IndexFunc(forms, (*form.Form).Valid), 0)]
		shown.StandFor(forms, own)
		d.Form.Adopt(shown)
	}
	d.Request.Input = d.Form.Asked()
}

// gather makes the plan.
func (d *Draft) gather(items []bulkItem, batch plan.Batch) error {
	var children []plan.Child
	var claimed []plan.Claim
	for _, o := range items {
		if o.draft != nil && o.Effect.IsZero() && !plan.Fit(o.draft.Plan.Claims, claimed) {
			o.Effect = i18n.M("Those before it take all that the quota has left.")
		}
		switch {
		case o.already:
			o.Effect = i18n.Message{}
			d.Plan.Already = append(d.Plan.Already, o.Affected)
		case !o.Effect.IsZero():
			d.Plan.Refused = append(d.Plan.Refused, o.Affected)
		default:
			children = append(children, plan.Child{Request: o.draft.Request, Plan: o.draft.Plan})
			claimed = append(claimed, o.draft.Plan.Claims...)
			d.Plan.Inverse.Action = cmp.Or(d.Plan.Inverse.Action, o.draft.Plan.Inverse.Action)
			d.addUse(o.draft)
		}
	}
	d.Meters = fullest(d.Meters)
	if !d.Form.Valid() {
		d.Plan.Refused = nil // they would all repeat the field's fault
		return nil
	}
	if len(children) == 0 {
		d.Forbidden = slices.ContainsFunc(items, func(o bulkItem) bool { return o.draft != nil && o.draft.Forbidden })
		return d.settle(i18n.M(noneToChange))
	}
	return d.settle(d.Plan.RunMany(batch, children))
}

// FormOf tells which form gives a stored request again, by the ID in its URL, and with which input.
// Only the form for many can run another action first, so a child with one leads to that, for its one resource.
func FormOf(stored plan.Request) (id string, input url.Values) {
	input = url.Values{}
	maps.Copy(input, stored.Input)
	switch {
	case stored.First != "":
		input.Set("ids", stored.ID)
		input.Set(stored.First+FirstSuffix, "true")
		return BulkID, input
	case stored.Bulk:
		return BulkID, input
	}
	return cmp.Or(stored.ID, NewID), input
}
