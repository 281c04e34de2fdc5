package resource

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// A Head is what a resource's own record tells of its page.
type Head struct {
	Record decort.Record
	Ref    display.Ref
	Name   string
	State  display.Value
	// Facts that take a call have no value yet.
	Facts []display.Fact
	// Unbarred are the offers as its state alone has them. They choose the page's buttons, and enable none.
	Unbarred []display.Offer
}

// A Detail is a resource's page, with all its facts read and one tab loaded.
type Detail struct {
	Head
	// Notices tell of its Standing.
	Notices  []display.Value
	Standing Standing
	Offers   []display.Offer
	Tabs     []display.Heading
	Tab      string
	Blocks   []display.Block
}

// Head implements AnyKind.
func (k *Kind[T]) Head(ctx context.Context, c *decort.Client, id string) (Head, error) {
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Head{}, err
	}
	return k.headOf(ctx, c, record), nil
}

func (k *Kind[T]) headOf(ctx context.Context, c *decort.Client, record T) Head {
	head := Head{Record: record, Ref: display.Ref{Kind: k.Slug, ID: record.Key()}, Name: record.Identity().Name,
		Unbarred: k.offers(c, record)}
	if k.State != nil {
		head.State = k.State(record)
	}
	if k.Facts != nil {
		head.Facts = slices.DeleteFunc(k.Facts(ctx, c, record), display.Fact.IsEmpty)
	}
	return head
}

// Detail implements AnyKind. It takes two rounds of calls: the record, then all else side by side.
func (k *Kind[T]) Detail(ctx context.Context, c *decort.Client, id, tab string) (Detail, error) {
	c = c.Remembering()
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Detail{}, err
	}
	standing := k.Standing.begin(ctx, c, record)
	d := Detail{Head: k.headOf(ctx, c, record)}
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
	loading.Go(func() { d.Blocks = loadPanels(ctx, c, panels, record) })
	readFacts(ctx, d.Facts)
	loading.Wait()
	d.Notices, d.Offers = standing().Notices(), standing().Bar(slices.Clone(d.Unbarred))
	d.Standing = standing()
	for i := range d.Blocks {
		completeOffers(&d.Blocks[i], d.Offers, standing())
	}
	if k.Similar != nil {
		// A long menu scrolls, so it goes before the first action that opens a form.
		at := slices.IndexFunc(d.Offers, func(o display.Offer) bool { return o.SecretAccess == "" && !o.Instant })
		d.Offers = slices.Insert(d.Offers, max(at, 0), k.similarOffer(c, record, standing()))
	}
	return d, nil
}

// readFacts fills in, side by side, the values that take a call.
func readFacts(ctx context.Context, facts []display.Fact) {
	values := map[int]func() display.Value{}
	for i, fact := range facts {
		if fact.Read != nil {
			values[i] = inBackground(ctx, fact.Read)
		}
	}
	for i, value := range values {
		facts[i].Value = value()
	}
}

func loadPanels[T any](ctx context.Context, c *decort.Client, panels []Panel[T], record T) []display.Block {
	panels = slices.DeleteFunc(slices.Clone(panels), func(p Panel[T]) bool { return !p.Modes.Has(c.Mode()) })
	blocks := make([]display.Block, len(panels))
	var loading sync.WaitGroup
	for i, panel := range panels {
		loading.Go(func() { blocks[i] = panel.load(ctx, c, record) })
	}
	loading.Wait()
	return blocks
}

func (p Panel[T]) load(ctx context.Context, c *decort.Client, record T) (block display.Block) {
	block.Title = p.Title
	for _, slug := range p.Actions {
		block.Offers = append(block.Offers, display.Offer{Slug: slug})
	}
	var content display.Content
	if err := guarded(ctx, func() (err error) { content, err = p.Load(ctx, c, record); return }); err != nil {
		block.Fail(err)
		return block
	}
	content.Facts = slices.DeleteFunc(content.Facts, display.Fact.IsEmpty)
	block.Content = content
	return block
}

// completeOffers fills in a block's buttons from the resource's offers. Those on other resources are barred with it.
func completeOffers(block *display.Block, offers []display.Offer, standing Standing) {
	block.Offers = display.CompleteOffers(block.Offers, offers)
	if block.Tree != nil {
		block.Tree.CompleteOffers(offers)
	}
	if block.Table != nil {
		for i, row := range block.Table.Rows {
			block.Table.Rows[i].Offers = standing.Bar(display.CompleteOffers(row.Offers, offers))
		}
	}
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
	return k.Standing.begin(ctx, c.Remembering(), record)().Bar(k.offers(c, record)), nil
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

// Users says what uses a resource. A page asks for that apart from the rest, as it may take long.
type Users struct {
	// Has is false for a record of a kind that nothing can use.
	Has  func(decort.Record) bool
	Read func(context.Context, *decort.Client, decort.Record) (display.Content, error)
}

// Load gives the block, with a failure in place of its content.
func (u Users) Load(ctx context.Context, c *decort.Client, record decort.Record) display.Block {
	return Panel[decort.Record]{Title: "Used by", Load: u.Read}.load(ctx, c, record)
}

// An OutsideLink leads from each page of a kind to a site of the operator's own.
type OutsideLink struct {
	Kind  string
	Title i18n.Key
	// Template is a URL in which {id} and {name} stand for the resource's.
	Template string
}

// URLFor escapes the name so that it stays one value, in a path as in a query.
func (l OutsideLink) URLFor(d Head) string {
	name := strings.ReplaceAll(url.QueryEscape(d.Name), "+", "%20")
	return strings.NewReplacer("{id}", d.Ref.ID, "{name}", name).Replace(l.Template)
}
