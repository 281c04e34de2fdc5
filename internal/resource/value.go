package resource

import (
	"cmp"
	"io"
	"net/url"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// Tone colours a badge.
type Tone string

// The tones.
const (
	Good     Tone = "good"
	Idle     Tone = "idle"
	Changing Tone = "changing"
	Caution  Tone = "caution"
	Bad      Tone = "bad"
)

// A Ref points at a detail page.
type Ref struct{ Kind, ID string }

// A Value is something to show in a cell or as a fact. The zero Value is drawn as a dash.
type Value struct {
	Text i18n.Message
	Unit i18n.Key
	// Number is what it sorts by, ahead of Text.
	Number float64
	// A value may lead to one resource, to a list of them, or to another of our pages.
	Link Ref
	List *Related
	URL  string
	// Mono values are identifiers, and copy on click.
	Mono bool
	// Size values have their Number in megabytes.
	Size bool
	Tone Tone
	Time time.Time
	// Parts are shown side by side.
	Parts []Value
}

// IsZero reports whether there is nothing to show.
func (v Value) IsZero() bool { return v.Text.IsZero() && v.Time.IsZero() && len(v.Parts) == 0 }

// Message is the value's text with its unit, for use in a sentence.
func (v Value) Message() i18n.Message {
	if v.Unit == "" {
		return v.Text
	}
	return i18n.M("%s %s", v.Text, v.Unit)
}

// Listing makes the value lead to a kind's list. The query must be one that the kind's Filters can spell.
func (v Value) Listing(kind string, q decort.Query) Value {
	v.List = &Related{Kind: kind, Query: q}
	return v
}

// Text shows somebody else's text as it is.
func Text[S ~string](text S) Value { return Value{Text: i18n.Raw(text)} }

// Say shows a message of ours.
func Say(key i18n.Key, args ...any) Value { return Value{Text: i18n.M(key, args...)} }

// Mono shows an identifier or an address.
func Mono[S ~string](text S) Value { return Value{Text: i18n.Raw(text), Mono: true} }

// Count shows a number.
func Count[N int | float64](n N) Value {
	return Value{Text: i18n.Raw(i18n.Number(float64(n))), Number: float64(n)}
}

// MB shows a size that is counted in megabytes.
func MB[N int | float64](mb N) Value {
	number, unit := i18n.ScaleMB(float64(mb))
	return Value{Text: i18n.Raw(number), Unit: unit, Number: float64(mb), Size: true}
}

// GB shows a size that is counted in gigabytes.
func GB[N int | float64](gb N) Value { return MB(float64(gb) * 1024) }

// Flag shows yes or no.
func Flag(on bool) Value { return Value{Text: i18n.YesNo(on)} }

// When shows a time, relative to now.
func When(at decort.Unix) Value { return Value{Time: at.Time(), Number: float64(at)} }

// Badge shows a state.
func Badge(tone Tone, word i18n.Key) Value { return Value{Text: i18n.M(word), Tone: tone} }

// Link shows a name that leads to its object. With no ID it shows nothing, and with no name, the ID.
func Link(kind string, id decort.ID, name string) Value {
	if id <= 0 {
		return Value{}
	}
	return Value{Text: i18n.Raw(cmp.Or(name, "#"+id.String())), Link: Ref{kind, id.String()}}
}

// Join shows the values that are not empty, side by side.
func Join(values ...Value) Value {
	return Each(values, func(v Value) Value { return v })
}

// Each shows a value for each item, side by side.
func Each[T any](items []T, show func(T) Value) Value {
	var joined Value
	for _, item := range items {
		if part := show(item); !part.IsZero() {
			joined.Parts = append(joined.Parts, part)
		}
	}
	return joined
}

// A Fact is a labelled value.
type Fact struct {
	Label i18n.Key
	Value Value
}

// Is makes a Fact.
func Is(label i18n.Key, value Value) Fact { return Fact{Label: label, Value: value} }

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

// Content is what a Panel shows: any of these, in this order.
type Content struct {
	Note      i18n.Message
	Facts     []Fact
	Meters    []Meter
	Addresses *AddressMap
	Tree      *Tree
	Topology  []Segment
	Table     *Table
	// Related shows the start of another kind's list.
	Related *Related
	// Text is preformatted, such as a log.
	Text string
}

// Related is another kind's list with a filter.
type Related struct {
	Kind  string
	Query decort.Query
}

// A Heading heads a column.
type Heading struct {
	Key     string
	Title   i18n.Key
	Numeric bool
}

// A Table is rows under headings.
type Table struct {
	Headings []Heading
	Rows     []Row
	// Empty is said when there is no row.
	Empty i18n.Key
}

// NewTable starts a table with plain headings.
func NewTable(empty i18n.Key, titles ...i18n.Key) *Table {
	t := &Table{Empty: empty}
	for _, title := range titles {
		t.Headings = append(t.Headings, Heading{Title: title})
	}
	return t
}

// Add appends a row and returns it, until the next Add.
func (t *Table) Add(cells ...Value) *Row {
	t.Rows = append(t.Rows, Row{Cells: cells})
	return &t.Rows[len(t.Rows)-1]
}

// A Row is one line of a Table.
type Row struct {
	// Ref is set if the row is a resource of its own.
	Ref   Ref
	Cells []Value
	// Depth indents a row of a tree.
	Depth  int
	Offers []Offer
}

// Offer puts actions of the page's resource on the row, with fields filled in to address this part of it.
func (r *Row) Offer(fill url.Values, slugs ...string) *Row {
	for _, slug := range slugs {
		r.Offers = append(r.Offers, Offer{Slug: slug, Fill: fill})
	}
	return r
}

// An Offer is an action or a handout, as a button or a menu item.
type Offer struct {
	Slug  string
	Title i18n.Key
	// Blocked says why it is not possible now.
	Blocked i18n.Message
	Place   Place
	Danger  bool
	// Instant actions have no form, so a click may submit them.
	Instant bool
	Handout HandoutForm
	Fill    url.Values
	// On is set if the action is not one of the page's own resource.
	On Ref
}

// A Block is a loaded Panel.
type Block struct {
	Title  i18n.Key
	Offers []Offer
	Content
	// Total is the length of the whole Related list.
	Total   int
	Failure plan.Failure
}

// A Delivery is a fetched Handout.
type Delivery struct {
	Title   i18n.Key
	Form    HandoutForm
	Subject string
	// A Download has these. Size is -1 if it is not known.
	FileName, MediaType string
	Size                int64
	Body                interface {
		io.WriterTo
		io.Closer
	}
	// A Reveal has Secrets, and an Open has URL.
	Secrets *Table
	URL     string
	// A Reveal that asks has its Question and, once a value is Given, the Answer.
	Question *Question
	Given    string
	Answer   Block
}

// File makes the Delivery of a small download.
func File(name, mediaType, content string) Delivery {
	return Delivery{FileName: name, MediaType: mediaType, Size: int64(len(content)), Body: inMemory{strings.NewReader(content)}}
}

type inMemory struct{ *strings.Reader }

func (inMemory) Close() error { return nil }
