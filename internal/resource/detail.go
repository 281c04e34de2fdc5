package resource

import (
	"context"
	"net/url"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Detail is a resource's page, with one tab loaded.
type Detail struct {
	Ref    Ref
	Name   string
	State  Value
	Facts  []Fact
	Offers []Offer
	Tabs   []Heading
	Tab    string
	Blocks []Block
}

// Detail implements Handle. It takes two rounds of calls: the record, then all else side by side.
func (k *Kind[T]) Detail(ctx context.Context, c *decort.Client, id, tab string) (Detail, error) {
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Detail{}, err
	}
	d := Detail{Ref: Ref{k.Slug, record.Key()}, Name: record.Identity().Name, Offers: k.offers(c, record)}
	if k.State != nil {
		d.State = k.State(record)
	}
	var panels []Panel[T]
	for _, t := range k.Tabs {
		if !t.Modes.Has(c.Mode()) {
			continue
		}
		d.Tabs = append(d.Tabs, Heading{Key: t.Slug, Title: t.Title})
		if d.Tab == "" || t.Slug == tab {
			d.Tab, panels = t.Slug, t.Panels
		}
	}
	var loading sync.WaitGroup
	loading.Go(func() { d.Blocks = loadPanels(ctx, c, panels, record, d.Offers) })
	if k.Facts != nil {
		d.Facts = slices.DeleteFunc(k.Facts(ctx, c, record), func(f Fact) bool { return f.Value.IsZero() })
	}
	loading.Wait()
	return d, nil
}

func loadPanels[T any](ctx context.Context, c *decort.Client, panels []Panel[T], record T, offers []Offer) []Block {
	panels = slices.DeleteFunc(slices.Clone(panels), func(p Panel[T]) bool { return !p.Modes.Has(c.Mode()) })
	blocks := make([]Block, len(panels))
	var loading sync.WaitGroup
	for i, panel := range panels {
		loading.Go(func() { blocks[i] = panel.load(ctx, c, record, offers) })
	}
	loading.Wait()
	return blocks
}

func (p Panel[T]) load(ctx context.Context, c *decort.Client, record T, offers []Offer) (block Block) {
	block.Title = p.Title
	for _, slug := range p.Actions {
		block.Offers = append(block.Offers, Offer{Slug: slug})
	}
	block.Offers = complete(block.Offers, offers)
	var content Content
	if err := guarded(ctx, func() (err error) { content, err = p.Load(ctx, c, record); return }); err != nil {
		block.Failure, _ = plan.Explain(err)
		return block
	}
	content.Facts = slices.DeleteFunc(content.Facts, func(f Fact) bool { return f.Value.IsZero() })
	if content.Tree != nil {
		content.Tree.completeOffers(offers)
	}
	if block.Content = content; content.Table != nil {
		for i, row := range content.Table.Rows {
			content.Table.Rows[i].Offers = complete(row.Offers, offers)
		}
	}
	return block
}

// complete fills in offers that have only a slug, and drops those that this mode lacks.
func complete(wanted, all []Offer) []Offer {
	var offers []Offer
	for _, w := range wanted {
		if i := slices.IndexFunc(all, func(o Offer) bool { return o.Slug == w.Slug }); i >= 0 {
			offer := all[i]
			offer.Fill = w.Fill
			offers = append(offers, offer)
		}
	}
	return offers
}

// Offers implements Handle.
func (k *Kind[T]) Offers(ctx context.Context, c *decort.Client, id string) ([]Offer, error) {
	if id == NewID {
		return offersOf(c, k.Creates, New{}), nil
	}
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return nil, err
	}
	return k.offers(c, record), nil
}

func (k *Kind[T]) offers(c *decort.Client, record T) []Offer {
	var offers []Offer
	for _, h := range k.Handouts {
		if h.Modes.Has(c.Mode()) {
			offers = append(offers, Offer{Slug: h.Slug, Title: h.Title, Handout: h.Form, Place: h.Place, Blocked: whyNot(h.Blocked, record)})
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

func (k *Kind[T]) handout(mode decort.Mode, slug string) *Handout[T] {
	for i, h := range k.Handouts {
		if h.Slug == slug && h.Modes.Has(mode) {
			return &k.Handouts[i]
		}
	}
	return nil
}

// HasHandout implements Handle.
func (k *Kind[T]) HasHandout(mode decort.Mode, slug string) bool { return k.handout(mode, slug) != nil }

// Fetch implements Handle.
func (k *Kind[T]) Fetch(ctx context.Context, c *decort.Client, id, slug string, params url.Values) (Delivery, error) {
	handout := k.handout(c.Mode(), slug)
	if handout == nil {
		return Delivery{}, errUnknown
	}
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Delivery{}, err
	}
	if reason := whyNot(handout.Blocked, record); !reason.IsZero() {
		return Delivery{}, reason
	}
	var delivery Delivery
	if handout.Asks != nil {
		delivery, err = handout.ask(ctx, c, record, params)
	} else {
		delivery, err = handout.Fetch(ctx, c, record)
	}
	delivery.Title, delivery.Form, delivery.Subject = handout.Title, handout.Form, record.Identity().Name
	return delivery, err
}
