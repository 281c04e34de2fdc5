package handlers

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"time"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/views"
)

// This file spells a page's panels as JSON.

// A panelJSON has those parts that the panel shows.
type panelJSON struct {
	headingJSON
	Note   string      `json:"note,omitempty"`
	Facts  []factJSON  `json:"facts,omitempty"`
	Meters []meterJSON `json:"meters,omitempty"`
	// A table has Columns, and Rows even if it is empty.
	Columns []headingJSON `json:"columns,omitempty"`
	Rows    []rowJSON     `json:"rows,omitzero"`
	// If the rows are the start of another kind's list, Total is its length and List is its route.
	Total     int              `json:"total,omitempty"`
	List      string           `json:"list,omitempty"`
	Addresses []addressRunJSON `json:"addresses,omitempty"`
	Branches  []branchJSON     `json:"branches,omitzero"`
	Networks  []networkJSON    `json:"networks,omitempty"`
	Text      string           `json:"text,omitempty"`
	Error     *problem         `json:"error,omitempty"`
}

// A headingJSON names a tab, a panel, a column or a fact. Its Key is the same in every language.
type headingJSON struct {
	Key   string `json:"key"`
	Title string `json:"title"`
}

type factJSON struct {
	headingJSON
	Value valueJSON `json:"value"`
}

// A valueJSON with Parts has the text of them all.
type valueJSON struct {
	scalarJSON
	Parts []scalarJSON `json:"parts,omitempty"`
}

type scalarJSON struct {
	Text   string    `json:"text"`
	Number *float64  `json:"number,omitempty"`
	MB     *float64  `json:"mb,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Tone   string    `json:"tone,omitempty"`
	// Sentence words a Text that is a code.
	Sentence string `json:"sentence,omitempty"`
	refJSON
}

type refJSON struct {
	Kind string `json:"kind,omitempty"`
	ID   string `json:"id,omitempty"`
}

// A meterJSON has no Limit if there is none.
type meterJSON struct {
	headingJSON
	Used  valueJSON  `json:"used"`
	Limit *valueJSON `json:"limit,omitempty"`
}

// A rowJSON has a kind and an ID if it is a resource of its own. Its Cells go by the keys of the columns.
type rowJSON struct {
	refJSON
	Cells   map[string]valueJSON `json:"cells"`
	Depth   int                  `json:"depth,omitempty"`
	Actions []offerJSON          `json:"actions,omitempty"`
}

// An offerJSON is an action with the input that addresses one part. It has a kind and an ID if it is another's.
type offerJSON struct {
	refJSON
	Action string            `json:"action"`
	Input  map[string]string `json:"input,omitempty"`
}

type addressRunJSON struct {
	First string `json:"first"`
	Last  string `json:"last"`
	Use   string `json:"use"`
}

var addressUses = map[display.AddressUse]string{display.UsedByVM: "vm", display.UsedByNetwork: "network",
	display.KeptForAccount: "reserved", display.Excluded: "excluded", display.Free: "free"}

// A branchJSON has no Node if its Sources lead nowhere.
type branchJSON struct {
	Node    *nodeJSON  `json:"node,omitempty"`
	Sources []nodeJSON `json:"sources"`
}

type nodeJSON struct {
	leafJSON
	Leaves []leafJSON `json:"leaves"`
}

type leafJSON struct {
	Name    string      `json:"name"`
	Details []valueJSON `json:"details,omitempty"`
	Actions []offerJSON `json:"actions,omitempty"`
}

// A networkJSON has Above if it is reached through another.
type networkJSON struct {
	memberJSON
	Above   *valueJSON   `json:"above,omitempty"`
	Members []memberJSON `json:"members"`
}

type memberJSON struct {
	Name    valueJSON `json:"name"`
	State   valueJSON `json:"state"`
	Address string    `json:"address,omitempty"`
}

// each is never nil, so that its JSON is a list.
func each[T, J any](items []T, spell func(T) J) []J {
	spelt := make([]J, len(items))
	for i, item := range items {
		spelt[i] = spell(item)
	}
	return spelt
}

// A contentWriter spells content for one reader.
type contentWriter struct{ env *views.Env }

func (c contentWriter) panel(block display.Block) panelJSON {
	panel := panelJSON{headingJSON: c.titled(i18n.M(block.Title)), Note: block.Note.In(c.env.Lang),
		Facts: each(block.Facts, c.fact), Meters: each(block.Meters, c.meter), Total: block.Total,
		Networks: c.networks(block.Topology, nil), Text: block.Text}
	if block.Table != nil {
		panel.Columns = each(block.Table.Headings, c.heading)
		panel.Rows = each(block.Table.Rows, func(row display.Row) rowJSON { return c.row(row, panel.Columns) })
	}
	if block.Related != nil {
		panel.List = c.env.Base + "/api/v1" + strings.TrimPrefix(c.env.RelatedURL(block.Related), c.env.Base)
	}
	if block.Addresses != nil {
		panel.Addresses = each(block.Addresses.Runs(block.Addresses.Network), func(run display.AddressRun) addressRunJSON {
			return addressRunJSON{First: run.First.String(), Last: run.Last.String(), Use: addressUses[run.Use]}
		})
	}
	if block.Tree != nil {
		panel.Branches = each(block.Tree.Branches, c.branch)
	}
	return panel
}

var wordsOfKey = regexp.MustCompile(`[\pL\pN]+`)

// titled takes the key from the English title: "Port forwards" is port_forwards.
func (c contentWriter) titled(title i18n.Message) headingJSON {
	words := wordsOfKey.FindAllString(strings.ToLower(title.In(i18n.English)), -1)
	return headingJSON{Key: strings.Join(words, "_"), Title: title.In(c.env.Lang)}
}

func (c contentWriter) heading(h display.Heading) headingJSON {
	heading := c.titled(i18n.M(h.Title))
	heading.Key = cmp.Or(h.Key, heading.Key)
	return heading
}

func (c contentWriter) fact(f display.Fact) factJSON {
	return factJSON{c.titled(i18n.M(f.Label)), c.value(f.Value)}
}

func (c contentWriter) meter(m display.Meter) meterJSON {
	meter := meterJSON{headingJSON: c.titled(m.Label), Used: c.value(m.Show(m.Used))}
	if m.Limit >= 0 {
		meter.Limit = new(c.value(m.Show(m.Limit)))
	}
	return meter
}

func (c contentWriter) value(v display.Value) valueJSON { return valueJSON{c.scalar(v), c.parts(v)} }

// parts flattens those that have parts of their own.
func (c contentWriter) parts(v display.Value) (parts []scalarJSON) {
	for _, part := range v.Parts {
		if len(part.Parts) > 0 {
			parts = append(parts, c.parts(part)...)
		} else {
			parts = append(parts, c.scalar(part))
		}
	}
	return parts
}

func (c contentWriter) scalar(v display.Value) scalarJSON {
	scalar := scalarJSON{Text: v.Plain(c.env.Lang), Time: v.Time.UTC(), Tone: string(v.Tone), refJSON: refJSON(v.Link)}
	if v.Sentence != nil {
		scalar.Sentence = v.Sentence.In(c.env.Lang)
	}
	switch {
	case v.Number == math.MaxFloat64: // which only makes "unlimited" sort last
	case v.Size:
		scalar.MB = &v.Number
	case v.Time.IsZero() && (v.Number != 0 || scalar.Text == "0"):
		scalar.Number = &v.Number
	}
	return scalar
}

func (c contentWriter) row(row display.Row, columns []headingJSON) rowJSON {
	cells := map[string]valueJSON{}
	for i, cell := range row.Cells[:min(len(row.Cells), len(columns))] {
		cells[columns[i].Key] = c.value(cell)
	}
	return rowJSON{refJSON: refJSON(row.Ref), Cells: cells, Depth: row.Depth, Actions: each(row.Offers, offerOf)}
}

func offerOf(o display.Offer) offerJSON {
	offer := offerJSON{refJSON: refJSON(o.On), Action: o.Slug, Input: map[string]string{}}
	for name, values := range o.Fill {
		offer.Input[name] = strings.Join(values, "\n")
	}
	return offer
}

func (c contentWriter) branch(b display.Branch) branchJSON {
	branch := branchJSON{Sources: each(b.Sources, c.node)}
	if b.Name != "" {
		branch.Node = new(c.node(b.Node))
	}
	return branch
}

func (c contentWriter) node(n display.Node) nodeJSON {
	return nodeJSON{c.leaf(n.Leaf), each(n.Leaves, c.leaf)}
}

func (c contentWriter) leaf(l display.Leaf) leafJSON {
	return leafJSON{Name: l.Name, Details: each(l.Details, c.value), Actions: each(l.Menu, offerOf)}
}

func (c contentWriter) networks(all []display.TopologyNetwork, above *valueJSON) (flat []networkJSON) {
	for _, n := range all {
		network := networkJSON{memberJSON: c.member(n.Place), Above: above, Members: each(n.Members, c.member)}
		flat = append(flat, network)
		flat = append(flat, c.networks(n.Below, &network.Name)...)
	}
	return flat
}

func (c contentWriter) member(item display.TopologyItem) memberJSON {
	return memberJSON{Name: c.value(item.Name), State: c.value(item.State), Address: item.Address}
}
