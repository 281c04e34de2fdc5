package resource

import (
	"context"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Detail is a resource's page, with one tab loaded.
type Detail struct {
	Ref    display.Ref
	Name   string
	State  display.Value
	Facts  []display.Fact
	Offers []display.Offer
	Tabs   []display.Heading
	Tab    string
	Blocks []display.Block
}

// Detail implements AnyKind. It takes two rounds of calls: the record, then all else side by side.
func (k *Kind[T]) Detail(ctx context.Context, c *decort.Client, id, tab string) (Detail, error) {
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Detail{}, err
	}
	d := Detail{Ref: display.Ref{Kind: k.Slug, ID: record.Key()}, Name: record.Identity().Name,
		Offers: k.offers(c, record)}
	if k.State != nil {
		d.State = k.State(record)
	}
	var panels []Panel[T]
	for _, t := range k.Tabs {
		if !t.Modes.Has(c.Mode()) {
			continue
		}
		d.Tabs = append(d.Tabs, display.Heading{Key: t.Slug, Title: t.Title})
		if d.Tab == "" || t.Slug == tab {
			d.Tab, panels = t.Slug, t.Panels
		}
	}
	var loading sync.WaitGroup
	loading.Go(func() { d.Blocks = loadPanels(ctx, c, panels, record, d.Offers) })
	if k.Facts != nil {
		d.Facts = slices.DeleteFunc(k.Facts(ctx, c, record), func(f display.Fact) bool { return f.Value.IsZero() })
	}
	loading.Wait()
	return d, nil
}

func loadPanels[T any](
	ctx context.Context, c *decort.Client, panels []Panel[T], record T, offers []display.Offer,
) []display.Block {
	panels = slices.DeleteFunc(slices.Clone(panels), func(p Panel[T]) bool { return !p.Modes.Has(c.Mode()) })
	blocks := make([]display.Block, len(panels))
	var loading sync.WaitGroup
	for i, panel := range panels {
		loading.Go(func() { blocks[i] = panel.load(ctx, c, record, offers) })
	}
	loading.Wait()
	return blocks
}

func (p Panel[T]) load(ctx context.Context, c *decort.Client, record T, offers []display.Offer) (block display.Block) {
	block.Title = p.Title
	for _, slug := range p.Actions {
		block.Offers = append(block.Offers, display.Offer{Slug: slug})
	}
	block.Offers = display.CompleteOffers(block.Offers, offers)
	var content display.Content
	if err := guarded(ctx, func() (err error) { content, err = p.Load(ctx, c, record); return }); err != nil {
		block.Failure, _ = plan.Explain(err)
		return block
	}
	content.Facts = slices.DeleteFunc(content.Facts, func(f display.Fact) bool { return f.Value.IsZero() })
	if content.Tree != nil {
		content.Tree.CompleteOffers(offers)
	}
	block.Content = content
	if content.Table != nil {
		for i, row := range content.Table.Rows {
			content.Table.Rows[i].Offers = display.CompleteOffers(row.Offers, offers)
		}
	}
	return block
}

// Offers implements AnyKind.
func (k *Kind[T]) Offers(ctx context.Context, c *decort.Client, id string) ([]display.Offer, error) {
	if id == NewID {
		return offersOf(c, k.Creates, New{}), nil
	}
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return nil, err
	}
	return k.offers(c, record), nil
}

func (k *Kind[T]) offers(c *decort.Client, record T) []display.Offer {
	var offers []display.Offer
	for _, h := range k.SecretAccesses {
		if h.Modes.Has(c.Mode()) {
			offers = append(offers, display.Offer{Slug: h.Slug, Title: h.Title, SecretAccess: h.Form, Place: h.Place,
				Blocked: whyNot(h.Blocked, record)})
		}
	}
	return append(offers, offersOf(c, k.Actions, record)...)
}

func whyNot[T any](blocked func(T) i18n.Key, record T) i18n.Message {
	if blocked == nil {
		return i18n.Message{}
	}
	return i18n.Message{Key: blocked(record)}
}
