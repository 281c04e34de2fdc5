package resource

import (
	"context"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/plan"
)

const relatedRows = 20

// A Registry is all the kinds, in the order of the sidebar.
type Registry []AnyKind

// In returns the kinds that a mode has.
func (r Registry) In(mode decort.Mode) Registry {
	var kinds Registry
	for _, kind := range r {
		if kind.About().Modes.Has(mode) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Find returns a kind by its slug, or an error that is decort.ErrNotFound.
func (r Registry) Find(mode decort.Mode, slug string) (AnyKind, error) {
	for _, kind := range r {
		if kind.About().Slug == slug && kind.About().Modes.Has(mode) {
			return kind, nil
		}
	}
	return nil, errUnknown
}

// Plan plans a stored request again from the live resource.
func (r Registry) Plan(ctx context.Context, c *decort.Client, request DraftRequest) (plan.Plan, error) {
	kind, err := r.Find(request.Mode, request.Kind)
	if err != nil {
		return plan.Plan{}, err
	}
	draft, err := kind.Draft(ctx, c, request)
	if err != nil {
		return plan.Plan{}, err
	}
	if draft.Refusal.Key == NothingToChange {
		return plan.Plan{}, plan.ErrAlreadySo
	}
	return draft.Plan, draft.Err()
}

// LoadRelated turns each block that refers to another kind's list into a table of its first rows.
// It drops one whose kind this mode lacks.
func (r Registry) LoadRelated(
	ctx context.Context, c *decort.Client, blocks []display.Block, medium display.Medium,
) []display.Block {
	blocks = slices.DeleteFunc(blocks, func(b display.Block) bool {
		return b.Related != nil &&
			!slices.ContainsFunc(r.In(c.Mode()), func(k AnyKind) bool { return k.About().Slug == b.Related.Kind })
	})
	var loading sync.WaitGroup
	for i := range blocks {
		if block := &blocks[i]; block.Related != nil {
			loading.Go(func() {
				if err := guarded(ctx, func() error { return r.loadRelated(ctx, c, block, medium) }); err != nil {
					block.Fail(err)
				}
			})
		}
	}
	loading.Wait()
	return blocks
}

func (r Registry) loadRelated(ctx context.Context, c *decort.Client, block *display.Block, medium display.Medium) error {
	kind, err := r.Find(c.Mode(), block.Related.Kind)
	if err != nil {
		return err
	}
	q := block.Related.Query
	q.Page, q.Size = 1, relatedRows
	listing, err := kind.List(ctx, c, q, "")
	if err != nil {
		return err
	}
	block.Total, block.Table = listing.Total, TableOf(kind, c.Mode(), listing, medium)
	return nil
}

// TableOf lays out a listing under its kind's headings.
func TableOf(kind AnyKind, mode decort.Mode, listing Listing, medium display.Medium) *display.Table {
	headings := kind.Headings(mode)
	table := &display.Table{Headings: display.In(medium, headings, headings), Empty: "Nothing here yet."}
	for _, item := range listing.Items {
		item.Row.Cells = display.In(medium, headings, item.Row.Cells)
		table.Rows = append(table.Rows, item.Row)
	}
	return table
}
