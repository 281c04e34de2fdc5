package resource

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// OfferCards gives a person the usual answers to some fields. They are read beside the rest of the form, and never
// for a script. The fields work without them, so read gives what it can and has no error.
func (f *Form) OfferCards(name string, label i18n.Key, read func(*decort.Client, context.Context) form.CardSet) {
	if !f.ForPerson() {
		return
	}
	field := f.Cards(name, label)
	f.prefetch(func() error {
		field.CardSet = read(f.client, f.ctx)
		return nil
	})
}

// FirstOptions are the records that a picker offers before anything is typed.
func FirstOptions[T decort.Record](c *decort.Client, ctx context.Context, from Source[T], scope Scope[T]) ([]T, error) {
	p := &picker[T]{form: &Form{ctx: ctx, client: c}, source: from, scope: scope}
	records, _, err := p.search("")
	return records, err
}
