package resource

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/saved"
)

// Personal is what the console keeps of the person who asks.
type Personal interface {
	// LastPicked is what a field with that name held when they last made something in that mode, or "".
	LastPicked(ctx context.Context, mode decort.Mode, field string) (string, error)
	Saved(ctx context.Context) ([]saved.Item, error)
	SavedContent(ctx context.Context, id string) (string, error)
}

// Remembered fills a new form's empty picker with what the person picked last time, if it can still be picked.
func (p Picked[T]) Remembered() Picked[T] {
	f := p.picker.form
	if !f.request.Suggest || f.request.Personal == nil || p.Field.Value() != "" || f.err != nil {
		return p
	}
	var key string
	key, f.err = f.request.Personal.LastPicked(f.ctx, f.client.Mode(), p.Field.Name)
	if key == "" {
		return p
	}
	return p.SuggestIfUsable(key)
}

// Saved lists what the person has saved of a kind.
func (f *Form) Saved(kind saved.Kind) (items []saved.Item) {
	if f.request.Personal != nil && f.err == nil {
		items, f.err = f.request.Personal.Saved(f.ctx)
	}
	return slices.DeleteFunc(items, func(item saved.Item) bool { return item.Kind != kind })
}

// SavedContent is the text of one of the Saved.
func (f *Form) SavedContent(id string) (content string) {
	if f.err == nil {
		content, f.err = f.request.Personal.SavedContent(f.ctx, id)
	}
	return content
}
