package catalog

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// This file has the fields by which other kinds' forms name storage. Only an admin can list it, so anyone else types.

func sepField(f *resource.Form, into *decort.ID) *form.Input[decort.ID] {
	if f.Admin() {
		if all, ok := resource.Peek(f, (*decort.Client).SEPs, decort.Query{}); ok {
			return form.OneOf(f.Form, into, "sep", "Storage endpoint", idChoices(slices.DeleteFunc(all.Items, func(s decort.SEP) bool { return !usable(s) }))...)
		}
	}
	parse := func(text string) (decort.ID, error) {
		id, err := form.ParseInt(text)
		return decort.ID(id), err
	}
	return form.Declare(f.Form, into, "sep", "Storage endpoint ID", form.NumberBox, parse, decort.ID.String).
		Must(func(id decort.ID) bool { return id > 0 }, "Use at least %s.", 1)
}

func poolField(f *resource.Form, into *string, sep decort.ID) *form.Input[string] {
	if f.Admin() && sep != 0 {
		if names, ok := resource.Peek(f, (*decort.Client).PoolNames, sep); ok && len(names) > 0 {
			return form.OneOf(f.Form, into, "pool", "Pool", form.Literal(names...)...)
		}
	}
	return f.Text(into, "pool", "Pool")
}

// idChoices offers records by name, and takes their IDs.
func idChoices[T decort.Record](records []T) []form.Choice[decort.ID] {
	choices := make([]form.Choice[decort.ID], len(records))
	for i, record := range records {
		choices[i] = form.Choice[decort.ID]{Value: record.Identity().ID, Key: record.Key(), Label: i18n.Raw(record.Identity().Name)}
	}
	return choices
}

// A roll names the IDs that a record holds, from one read of their list.
type roll []decort.Object

func rollOf[T decort.Record](records []T) (r roll) {
	for _, record := range records {
		r = append(r, record.Identity())
	}
	return r
}

// rollFor reads a roll, if there is any ID to name. One that the list lacks, or that cannot be read, goes by its number.
func rollFor[T decort.Record](ctx context.Context, c *decort.Client, list decort.Lister[T], ids []decort.ID) roll {
	if len(ids) == 0 {
		return nil
	}
	page, _ := list(c, ctx, decort.Query{})
	return rollOf(page.Items)
}

// peekRoll is rollFor in a form.
func peekRoll[T decort.Record](f *resource.Form, list decort.Lister[T]) roll {
	page, _ := resource.Peek(f, list, decort.Query{})
	return rollOf(page.Items)
}

func (r roll) find(id decort.ID) decort.Object {
	if i := slices.IndexFunc(r, func(o decort.Object) bool { return o.ID == id }); i >= 0 {
		return r[i]
	}
	return decort.Object{ID: id, Name: "#" + id.String()}
}

func (r roll) only(ids []decort.ID) (some roll) {
	for _, id := range ids {
		some = append(some, r.find(id))
	}
	return some
}

// including adds the IDs that the roll lacks, so that a form of checkboxes does not drop them unseen.
func (r roll) including(ids []decort.ID) roll {
	return slices.Concat(r, r.only(except(ids, r.ids())))
}

func (r roll) ids() (ids []decort.ID) {
	for _, o := range r {
		ids = append(ids, o.ID)
	}
	return ids
}

func (r roll) words() (words i18n.Message) {
	for _, o := range r {
		words = andAlso(words, i18n.Raw(o.Name))
	}
	return words
}

func except(ids, others []decort.ID) []decort.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id decort.ID) bool { return slices.Contains(others, id) })
}
