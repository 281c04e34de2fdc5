package storage

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A roll names the IDs that a record holds, from one read of their list.
type roll []decort.Object

func rollOf[T decort.Record](records []T) (r roll) {
	for _, record := range records {
		r = append(r, record.Identity())
	}
	return r
}

// rollFor reads a roll, if there is any ID to name.
// One that the list lacks, or that cannot be read, goes by its number.
func rollFor[T decort.Record](ctx context.Context, c *decort.Client, list decort.Lister[T], ids []decort.ID) roll {
	if len(ids) == 0 {
		return nil
	}
	page, _ := list(c, ctx, decort.Query{})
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
		words = i18n.AndAlso(words, i18n.Raw(o.Name))
	}
	return words
}

func except(ids, others []decort.ID) []decort.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id decort.ID) bool { return slices.Contains(others, id) })
}
