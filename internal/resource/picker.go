package resource

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

const (
	pickerOptions     = 20
	pickerPageSize    = 100
	pickerReadsAtOnce = 8
)

// A Scope narrows a picker.
type Scope[T any] struct {
	// Query is sent to the controller, which may ignore it. Keep decides on each record's own fields, and may be nil.
	Query decort.Query
	Keep  func(T) bool
	// WhyNot words the cause when Keep refuses a record. It may be nil.
	WhyNot func(T) i18n.Key
	// Complete adds to a record what Keep needs and a list leaves out. It may be nil. Keep must
	// pass a record that lacks it, so that only those that are otherwise fit cost a call.
	Complete func(*decort.Client, context.Context, T) (T, error)
}

// ScopeUnless keeps the records against which whyNot has nothing to say.
func ScopeUnless[T any](query decort.Query, whyNot func(T) i18n.Key) Scope[T] {
	return Scope[T]{Query: query, WhyNot: whyNot, Keep: func(record T) bool { return whyNot(record) == "" }}
}

// complete fills in, in place, the records that the scope keeps so far.
// One that the caller may not read stays as it is.
func (s Scope[T]) complete(c *decort.Client, ctx context.Context, records []T) ([]T, error) {
	var reads errgroup.Group
	reads.SetLimit(pickerReadsAtOnce)
	for i, record := range records {
		if s.Complete == nil || !s.keeps(record) {
			continue
		}
		reads.Go(func() error {
			whole, err := s.Complete(c, ctx, record)
			if err == nil {
				records[i] = whole
			} else if invisible(err) {
				return nil
			}
			return err
		})
	}
	return records, reads.Wait()
}

// refusal is zero for a record that a picker with that scope takes.
func refusal[T decort.Record](scope Scope[T], record T) i18n.Message {
	switch name := record.Identity().Name; {
	case !record.Identity().Status.Gone() && scope.keeps(record):
		return i18n.Message{}
	case scope.WhyNot != nil && scope.WhyNot(record) != "":
		return i18n.M("%s cannot be used here. %s", name, i18n.M(scope.WhyNot(record)))
	default:
		return i18n.M("%s cannot be used here.", name)
	}
}

// Choices is a picker's options for a list that is short enough to tick. Those out of scope come with their Refusal.
func Choices[T decort.Record](f *Form, from Source[T], scope Scope[T]) (choices []form.Choice[decort.ID]) {
	for _, record := range Load(f, scope.complete, Load(f, from.List, scope.Query).Items) {
		choices = append(choices, form.Choice[decort.ID]{Value: record.Identity().ID, Key: record.Key(),
			Label: i18n.Raw(record.Identity().Name), Refusal: refusal(scope, record)})
	}
	return choices
}

func (s Scope[T]) keeps(record T) bool { return s.Keep == nil || s.Keep(record) }

// A Picked is the Input of a picker.
type Picked[T decort.Record] struct {
	*form.Input[T]
	picker *picker[T]
}

// Pick declares a choice of one record, found by name or ID however long the list is.
// Reading the record also shows that the caller may see it.
func Pick[T decort.Record](f *Form, into *T, name string, label i18n.Key, from Source[T], scope Scope[T]) Picked[T] {
	p := &picker[T]{form: f, source: from, scope: scope, known: map[string]T{}}
	in := form.Declare(f.Form, into, name, label, form.Picker, p.parse, T.Key)
	in.Field.Search = p.options
	if f.offerNothing == nil {
		f.offerNothing = map[*form.Field]func() bool{}
	}
	f.offerNothing[in.Field] = p.offersNothing
	if keyedByName[T]() {
		in.Field.Type = form.Type{Name: form.String}
	}
	picked := Picked[T]{in, p}
	picked.showChosen(*into)
	return picked
}

// Suggested fills in the only option, if the form is new and there is just one.
func (p Picked[T]) Suggested() Picked[T] {
	if !p.picker.form.request.Suggest || p.Field.Value() != "" || p.picker.form.err != nil {
		return p
	}
	if records, _, err := p.picker.search(""); err == nil && len(records) == 1 {
		record, err := p.picker.parse(records[0].Key())
		if err == nil {
			p.Suggest(record)
			p.showChosen(record)
		}
	}
	return p
}

// Optional lets the field be empty, or be the 0 by which a record names no other.
func (p Picked[T]) Optional() *form.Input[T] { return p.Synonym("0", "").Optional() }

// SuggestIfUsable fills in the record with that key, unless it cannot be picked here.
func (p Picked[T]) SuggestIfUsable(key string) Picked[T] {
	picker := p.picker
	if errors.Is(picker.form.err, errLookingAhead) {
		picker.form.prefetch(func() error { _, err := picker.get(key); return err })
	}
	record, ok := LoadIfAllowed(picker.form, func(_ *decort.Client, _ context.Context, key string) (T, error) {
		return picker.get(key)
	}, key)
	if ok && picker.usable(record) && picker.barred(record).Blocked.IsZero() {
		picker.known[record.Key()] = record
		p.Suggest(record)
		if p.Field.Value() == record.Key() {
			p.showChosen(record)
		}
	}
	return p
}

// Default is the record that the field has if it is left alone.
func (p Picked[T]) Default(record T) Picked[T] {
	p.Input.Default(record)
	if !p.Field.Asked() {
		p.showChosen(record)
	}
	return p
}

func (p Picked[T]) showChosen(record T) {
	if p.OK() {
		p.Field.Chosen = p.picker.option(record)
	}
}

type picker[T decort.Record] struct {
	form   *Form
	source Source[T]
	scope  Scope[T]
	// known keeps a field from reading again each time it is parsed.
	known map[string]T
}

func (p *picker[T]) option(record T) form.Option {
	option := form.Option{Value: record.Key(), Label: i18n.Raw(record.Identity().Name)}
	if p.source.Describe != nil {
		option.Detail = p.source.Describe(record)
	}
	return option
}

func (p *picker[T]) search(text string) (records []T, more bool, err error) {
	q := p.scope.Query
	q.Size = pickerPageSize
	for q.Page = 1; len(records) <= pickerOptions; q.Page++ {
		page, err := p.source.find(p.form.ctx, p.form.client, q, text, false)
		if err != nil {
			return nil, false, err
		}
		last := len(page.Items) == 0 || q.Page*q.Size >= page.Total || len(page.Items) >= page.Total
		for some := range slices.Chunk(page.Items, pickerOptions+1) {
			if len(records) > pickerOptions {
				break
			}
			if _, err := p.complete(some...); err != nil {
				return nil, false, err
			}
			records = append(records, slices.DeleteFunc(some, func(r T) bool {
				return !p.usable(r) || !p.barred(r).Blocked.IsZero()
			})...)
		}
		if last {
			break
		}
	}
	return records[:min(len(records), pickerOptions)], len(records) > pickerOptions, nil
}

func (p *picker[T]) complete(records ...T) ([]T, error) {
	return p.scope.complete(p.form.client, p.form.ctx, records)
}

func (p *picker[T]) usable(record T) bool { return refusal(p.scope, record).IsZero() }

func (p *picker[T]) get(key string) (T, error) {
	record, err := p.source.Get(p.form.client, p.form.ctx, key)
	if err != nil {
		return record, err
	}
	whole, err := p.complete(record)
	return whole[0], err
}

// barred is the offer to put something in the record, which is blocked if the caller may not.
func (p *picker[T]) barred(record T) display.Offer {
	if p.source.Admits == nil || p.form.Admin() {
		return display.Offer{}
	}
	return p.source.Admits(p.form.ctx, p.form.client, record).bar(display.Offer{})
}

func (p *picker[T]) options(text string) ([]form.Option, bool, error) {
	records, more, err := p.search(text)
	options := make([]form.Option, len(records))
	for i, record := range records {
		options[i] = p.option(record)
	}
	return options, more, err
}

// parse takes an ID, or a name that only one usable record has.
func (p *picker[T]) parse(text string) (T, error) {
	text = form.WithoutHash(text)
	if record, ok := p.known[text]; ok {
		return record, nil
	}
	if p.form.readsSamples() {
		return form.SampleOf[T](p.form.sample), nil
	}
	if errors.Is(p.form.err, errLookingAhead) {
		p.form.prefetch(func() error { _, err := p.get(text); return err })
		var none T
		return none, errLookingAhead
	}
	record, err := p.get(text)
	if invisible(err) {
		record, err = p.byName(text)
	}
	switch {
	case errors.As(err, new(i18n.Message)):
		return record, err
	case invisible(err):
		return record, i18n.M("%s was not found, or you have no access to it.", text)
	case err != nil:
		p.form.err = err
		return record, err
	case !p.usable(record):
		return record, refusal(p.scope, record)
	}
	if barred := p.barred(record); !barred.Blocked.IsZero() {
		if barred.Forbidden {
			p.form.forbidden = barred.Blocked
		}
		return record, barred.Blocked
	}
	p.known[text], p.known[record.Key()] = record, record
	return record, nil
}

func (p *picker[T]) byName(name string) (record T, err error) {
	q := p.scope.Query
	q.Name = name
	found, err := decort.All(p.form.ctx, p.form.client, p.source.List, q, func(r T) bool {
		return strings.EqualFold(r.Identity().Name, name) && !r.Identity().Status.Gone()
	})
	if err == nil && len(found) > 1 {
		found, err = p.complete(found...)
	}
	if slices.ContainsFunc(found, p.usable) {
		found = slices.DeleteFunc(found, func(r T) bool { return !p.usable(r) })
	} else if err == nil && len(found) > 0 {
		return record, refusal(p.scope, found[0])
	}
	switch {
	case err != nil:
		return record, err
	case len(found) == 0:
		return record, errUnknown
	case len(found) > 1:
		return record, i18n.M("More than one is named %s. Give its ID.", name)
	}
	return p.get(found[0].Key())
}
