package resource

import (
	"context"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// An Overview reads the first page of the client's mode. What it cannot read is a Failure on the Board.
type Overview func(context.Context, *decort.Client) Board

// A Board is a loaded Overview.
type Board struct {
	Totals, Attention, Waste []Figure
	// Strips are the accounts or the grids. Title heads them, and Note says what they leave out.
	Title   i18n.Key
	Note    Value
	Strips  []Strip
	Failure plan.Failure
}

// Incomplete reports whether any of the board could not be read.
func (b Board) Incomplete() bool {
	unread := func(f Figure) bool { return !f.Failure.IsZero() }
	inStrips := slices.ContainsFunc(b.Strips, func(s Strip) bool { return slices.ContainsFunc(s.Figures, unread) })
	return !b.Failure.IsZero() || inStrips || slices.ContainsFunc(slices.Concat(b.Totals, b.Attention, b.Waste), unread)
}

// NothingRead reports whether every read of the board failed, which is one trouble and not many.
func (b Board) NothingRead() bool {
	read := func(f Figure) bool { return f.Failure.IsZero() }
	return !b.Failure.IsZero() && !slices.ContainsFunc(b.Totals, read)
}

// A Strip is the figures of one resource.
type Strip struct {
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

// A Gauge reads any number of figures from one source. Read starts from the Figure, which also carries its failure.
type Gauge struct {
	Figure
	Read func(context.Context, *decort.Client, Figure) ([]Figure, error)
}

// ReadGauges reads side by side. A gauge that fails blanks only itself.
func ReadGauges(ctx context.Context, c *decort.Client, gauges ...Gauge) []Figure {
	figures := make([][]Figure, len(gauges))
	var reading sync.WaitGroup
	for i, g := range gauges {
		reading.Go(func() {
			if err := guarded(ctx, func() (err error) { figures[i], err = g.Read(ctx, c, g.Figure); return }); err != nil {
				g.Failure, _ = plan.Explain(err)
				figures[i] = []Figure{g.Figure}
			}
		})
	}
	reading.Wait()
	return slices.Concat(figures...)
}
