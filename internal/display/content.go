package display

import (
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Fact is a labelled value.
type Fact struct {
	Label i18n.Key
	Value Value
	// Read gives the Value of a fact that takes a call. Only a kind's leading facts may have it.
	Read func() Value
}

// Is makes a Fact.
func Is(label i18n.Key, value Value) Fact { return Fact{Label: label, Value: value} }

// Later makes a Fact whose place is kept while its value is read.
func Later(label i18n.Key, read func() Value) Fact { return Fact{Label: label, Read: read} }

// IsEmpty reports whether the fact has no value, and no place to keep for one.
func (f Fact) IsEmpty() bool { return f.Value.IsZero() && f.Read == nil }

// A Meter shows use against a limit.
type Meter struct {
	Label i18n.Message
	// Change is what a form would add to Used. A negative Limit is no limit.
	Used, Change, Limit float64
	// Progress is set if reaching the Limit is the aim, and so no cause for a warning.
	Progress bool
	// Show words an amount, such as Count or MB.
	Show func(float64) Value
	// List is where the label leads. It may be nil.
	List *Related
}

// Over is by how much the change would pass the limit, or 0.
func (m Meter) Over() float64 {
	if m.Limit < 0 || m.Change <= 0 {
		return 0
	}
	return max(m.Used+m.Change-m.Limit, 0)
}

// Share is how much of the limit is used, where 1 is all. It is less than 0 with no limit, and 0 with a limit of 0.
func (m Meter) Share() float64 {
	if m.Limit < 0 {
		return -1
	}
	return m.Used / max(m.Limit, 1)
}

const nearlyFull = 0.9

// Tone is Bad past the limit, Caution near it, and otherwise none.
func (m Meter) Tone() Tone {
	switch after := m.Used + m.Change; {
	case m.Limit >= 0 && after > m.Limit:
		return Bad
	case m.Limit > 0 && after >= nearlyFull*m.Limit && !m.Progress:
		return Caution
	}
	return ""
}

// Content is what a Panel shows: any of these, in this order.
type Content struct {
	Note      i18n.Message
	Facts     []Fact
	Meters    []Meter
	Addresses *AddressMap
	Tree      *Tree
	Topology  []TopologyNetwork
	Table     *Table
	// Related shows the start of another kind's list.
	Related *Related
	// Text is preformatted, such as a log.
	Text string
	// Involves are the resources whose recent changes bear on it.
	Involves []Ref
}

// Related is another kind's list with a filter.
type Related struct {
	Kind  string
	Query decort.Query
}

// A Block is a loaded Panel.
type Block struct {
	Title  i18n.Key
	Offers []Offer
	Content
	// Total is the length of the whole Related list.
	Total   int
	Failure plan.Failure
	// Err is what the Failure words.
	Err error
}

// Fail puts a failure in the place of the block's content.
func (b *Block) Fail(err error) {
	b.Err = err
	b.Failure, _ = plan.Explain(err)
}
