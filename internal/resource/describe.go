package resource

import (
	"context"
	"errors"
	"net/url"
	"reflect"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/plan"
)

// This file describes a kind with no cloud at hand. Its forms are run on samples in place of all that they read.

// errDescribing keeps a form from reading anything.
var errDescribing = errors.New("the form is only described")

// A Description is all that a mode can ask of a kind.
type Description struct {
	Record reflect.Type
	// KeyedByName is set if what stands for one in a URL is not a number.
	KeyedByName            bool
	Tabs                   []string
	Creates, Actions, Bulk []ActionDescription
	// Questions are the secret accesses that answer one. Each has that as its field.
	Questions []ActionDescription
	Exports   []display.Offer
}

// An ActionDescription is an action with every field that its form can have.
type ActionDescription struct {
	display.Offer
	// Since is the first version of the platform that has it, unless the oldest has.
	Since  decort.Version
	Fields []form.Description
}

// Describing reports whether the form is run on a sample, to find its fields. One that has a field only for data of a
// certain kind, which no sample has, must then declare that field all the same.
// It is false for the empty sample, so that such a field is known not to be always there.
func (f *Form) Describing() bool { return f.sample != form.Sample{} }

func (f *Form) readsSamples() bool { return errors.Is(f.err, errDescribing) }

// Describe implements AnyKind.
func (k *Kind[T]) Describe(mode decort.Mode) Description {
	var clients []*decort.Client
	for _, version := range []decort.Version{decort.V388, decort.V42, decort.V46} {
		clients = append(clients, decort.NewController(decort.Config{Version: version}).Client(mode, decort.Token{}))
	}
	actions := slices.Concat(k.Actions, []Operation[T]{k.action(mode, ProtectSlug), k.action(mode, unprotectSlug)})
	d := Description{Record: reflect.TypeFor[T](), KeyedByName: keyedByName[T](),
		Creates: describeEach(clients, k.Creates, false), Actions: describeEach(clients, actions, false)}
	for _, bulk := range k.Bulk {
		for _, action := range describeEach(clients, []Operation[T]{k.action(mode, bulk.Slug)}, true) {
			action.Fields = append(k.describeBulk(bulk), action.Fields...)
			d.Bulk = append(d.Bulk, action)
		}
	}
	for _, access := range k.SecretAccesses {
		offer := display.Offer{Slug: access.Slug, Title: access.Title}
		switch q := access.Asks; {
		case !access.Modes.Has(mode):
		case access.Form == display.Export:
			d.Exports = append(d.Exports, offer)
		case q != nil:
			d.Questions = append(d.Questions, ActionDescription{Offer: offer,
				Fields: form.DescribePlain(func(f *form.Form) { f.Text(new(string), q.Name, q.Label) })})
		}
	}
	for _, tab := range k.Tabs {
		if tab.Modes.Has(mode) {
			d.Tabs = append(d.Tabs, tab.Slug)
		}
	}
	return d
}

func keyedByName[T decort.Record]() bool {
	var none T
	return none.Key() != "0"
}

// describeEach takes a client for each version of the platform.
func describeEach[T any](
	clients []*decort.Client, operations []Operation[T], forMany bool,
) (described []ActionDescription) {
	for _, operation := range operations {
		if operation == nil || !operation.is(clients[0].Mode(), "") {
			continue
		}
		var d ActionDescription
		var variants []form.Variant
		for _, c := range clients {
			if d.Offer = operation.describe(c); !d.Blocked.IsZero() {
				continue
			}
			if variants == nil && c != clients[0] {
				d.Since = c.Version()
			}
			for _, sample := range form.Samples {
				variants = append(variants, variantOf(c, operation, sample, forMany))
			}
		}
		d.Fields = form.Describe(variants...)
		described = append(described, d)
	}
	return described
}

func variantOf[T any](c *decort.Client, operation Operation[T], sample form.Sample, forMany bool) form.Variant {
	return form.Variant{Sample: sample, Version: string(c.Version()), Declare: func(input url.Values) *form.Form {
		f := &Form{Form: form.New(input), ctx: context.Background(), client: c, err: errDescribing, sample: sample}
		f.request.SkipIfDone = forMany
		operation.draft(f, new(plan.Plan), form.SampleOf[T](sample))
		return f.Form
	}}
}

// describeBulk gives the fields that an action has only when it runs on many.
func (k *Kind[T]) describeBulk(action Bulk[T]) []form.Description {
	return form.DescribePlain(func(f *form.Form) {
		idsField(f, new([]string)).Optional().Hint("Give IDs or a filter, not both.")
		f.Text(new(string), matchField, "Or whatever matches").Optional().Example("state=stopped&q=web")
		k.batchFields(f, new(plan.Batch), action)
	})
}
