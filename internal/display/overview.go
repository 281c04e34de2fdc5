package display

import (
	"slices"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// An Overview is the first page of a mode.
type Overview struct {
	Totals, Attention, Waste []Figure
	// Customers are the accounts that are nearest a limit, for an admin.
	Customers        []Figure
	AllCustomersPath string
	// Rows are the accounts or the grids. Title heads them, and Note says what they leave out.
	Title   i18n.Key
	Note    Value
	Rows    []FigureRow
	Failure plan.Failure
}

// Incomplete reports whether any of the board could not be read.
func (b Overview) Incomplete() bool {
	unread := func(f Figure) bool { return !f.Failure.IsZero() }
	inRows := slices.ContainsFunc(b.Rows, func(s FigureRow) bool { return slices.ContainsFunc(s.Figures, unread) })
	return !b.Failure.IsZero() || inRows ||
		slices.ContainsFunc(slices.Concat(b.Totals, b.Attention, b.Waste, b.Customers), unread)
}

// NothingRead reports whether every read of the board failed, which is one trouble and not many.
func (b Overview) NothingRead() bool {
	read := func(f Figure) bool { return f.Failure.IsZero() }
	return !b.Failure.IsZero() && !slices.ContainsFunc(b.Totals, read)
}

// Empty reports whether the totals were all read, and count nothing. A total's note may count more than its amount.
func (b Overview) Empty() bool {
	return !slices.ContainsFunc(b.Totals, func(f Figure) bool {
		return !f.Failure.IsZero() || f.Amount.Number > 0 || f.Note.Number > 0
	})
}

// A FigureRow is the figures of one resource.
type FigureRow struct {
	Name, Detail Value
	Figures      []Figure
}

// A Figure is a labelled amount that leads to what it counts.
type Figure struct {
	Label i18n.Message
	// To is where it leads. Only its Link, List or URL is used.
	To     Value
	Amount Value
	Tone   Tone
	Note   Value
	Meter  *Meter
	// Failure stands in for the amount.
	Failure plan.Failure
}

// Against makes the figure show a meter's amount and tone.
func (f Figure) Against(m Meter) Figure {
	f.Amount, f.Meter, f.Tone = m.Show(m.Used), &m, m.Tone()
	return f
}
