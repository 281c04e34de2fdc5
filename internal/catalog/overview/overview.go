// Package overview reads the first page of each mode.
package overview

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	// overviewPatience keeps a source that hangs from holding up the page.
	overviewPatience = 10 * time.Second
	// shownConcerns is how many resources of one kind may ask for attention by name.
	shownConcerns = 5
	// summedDisks is how many unattached disks are read for their size.
	summedDisks = 200
)

// Read loads the first page of both modes. Its calls do not grow with the number of VMs.
func Read(ctx context.Context, c *decort.Client) display.Overview {
	ctx, cancel := context.WithTimeout(ctx, overviewPatience)
	defer cancel()
	if c.Mode() == decort.Admin {
		return platformOverview(ctx, c.Remembering())
	}
	return tenantOverview(ctx, c.Remembering())
}

// A gaugeReader reads groups of gauges side by side.
type gaugeReader struct {
	sync.WaitGroup
	ctx    context.Context
	client *decort.Client
}

func (r *gaugeReader) read(into *[]display.Figure, gauges ...resource.FigureReader) {
	r.Go(func() { *into = resource.ReadFigures(r.ctx, r.client, gauges...) })
}

// readStrips gives the board a strip for each of the first records of a list.
func readStrips[T any](
	r *gaugeReader, board *display.Overview, list decort.Lister[T], most int,
	strip func(T) (display.FigureRow, []resource.FigureReader),
) (total int) {
	page, err := list(r.client, r.ctx, decort.Query{Size: most})
	if err != nil {
		board.Failure, _ = plan.Explain(err)
		return 0
	}
	board.Rows = make([]display.FigureRow, min(len(page.Items), most))
	for i := range board.Rows {
		var gauges []resource.FigureReader
		board.Rows[i], gauges = strip(page.Items[i])
		r.read(&board.Rows[i].Figures, gauges...)
	}
	return page.Total
}

func listOf(kind string, q decort.Query) display.Value { return display.Value{}.Listing(kind, q) }

// figureOf starts a figure that leads to a list.
func figureOf(label i18n.Key, kind string, q decort.Query) display.Figure {
	return display.Figure{Label: i18n.M(label), To: listOf(kind, q)}
}

// countOf takes the controller's own count, from a page of one row.
func countOf[T any](ctx context.Context, c *decort.Client, list decort.Lister[T], q decort.Query) (int, error) {
	q.Page, q.Size = 1, 1
	page, err := list(c, ctx, q)
	return page.Total, err
}

// counting is a gauge of the length of the very list that its figure leads to.
func counting[T any](list decort.Lister[T], figure display.Figure) resource.FigureReader {
	return resource.FigureReader{Figure: figure,
		Read: func(ctx context.Context, c *decort.Client, f display.Figure) ([]display.Figure, error) {
			n, err := countOf(ctx, c, list, f.To.List.Query)
			f.Amount = display.Count(n)
			if n == 0 {
				f.Tone = ""
			}
			return []display.Figure{f}, err
		}}
}

// droppingZeros leaves out the figures that count nothing.
func droppingZeros(g resource.FigureReader) resource.FigureReader {
	return resource.FigureReader{Figure: g.Figure,
		Read: func(ctx context.Context, c *decort.Client, f display.Figure) ([]display.Figure, error) {
			figures, err := g.Read(ctx, c, f)
			return slices.DeleteFunc(figures, func(f display.Figure) bool { return f.Amount.Number == 0 }), err
		}}
}

func countVMs(label i18n.Key, q decort.Query, note i18n.Key) resource.FigureReader {
	figure := figureOf(label, kinds.VM, q)
	figure.Note = display.Say(note)
	return droppingZeros(counting((*decort.Client).VMs, figure))
}

// failingVMs counts the VMs in a bad state, and names the first.
func failingVMs(label i18n.Key, q decort.Query) resource.FigureReader {
	return droppingZeros(resource.FigureReader{Figure: figureOf(label, kinds.VM, q),
		Read: func(ctx context.Context, c *decort.Client, f display.Figure) ([]display.Figure, error) {
			page, err := c.VMs(ctx, decort.Query{State: q.State, Page: 1, Size: 1})
			f.Amount, f.Tone = display.Count(page.Total), display.Bad
			if len(page.Items) > 0 {
				first := page.Items[0]
				f.Note = display.Join(display.Link(kinds.VM, first.ID, first.Name), display.Text(first.AccountName))
			}
			if page.Total > 1 {
				f.Note.Parts = append(f.Note.Parts, display.Say("and %s more", page.Total-1))
			}
			return []display.Figure{f}, err
		}})
}

func inPower(state decort.TechStatus) decort.Query { return decort.Query{State: string(state)} }

func sortFullestFirst(figures []display.Figure) {
	slices.SortStableFunc(figures, func(a, b display.Figure) int { return cmp.Compare(b.Meter.Share(), a.Meter.Share()) })
}

// fullest keeps the figures whose meters are nearly full, fullest first.
func fullest(figures []display.Figure) []display.Figure {
	figures = slices.DeleteFunc(figures, func(f display.Figure) bool { return f.Tone == "" })
	sortFullestFirst(figures)
	if more := len(figures) - shownConcerns; more > 0 {
		rest := display.Figure{Label: i18n.M("More that are nearly full"),
			To:     listOf(figures[shownConcerns].To.Link.Kind, decort.Query{}),
			Amount: display.Count(more), Tone: display.Caution}
		figures = append(figures[:shownConcerns], rest)
	}
	return figures
}

var (
	vmsRunning = resource.FigureReader{Figure: figureOf("VMs running", kinds.VM, inPower(decort.Started)),
		Read: readRunningVMs}
	vmsDown       = failingVMs("VMs down", inPower(decort.Down))
	vmsIncomplete = failingVMs("Incomplete VMs", decort.Query{State: string(decort.Modeled)})

	likelyWaste = []resource.FigureReader{
		droppingZeros(resource.FigureReader{Figure: figureOf("Unattached disks", kinds.Disk,
			decort.Query{Unattached: true}), Read: readUnattachedDisks}),
		countVMs("Stopped VMs", inPower(decort.Stopped), "Their disks still take space"),
		countVMs("VMs in the recycle bin", decort.Query{Deleted: true}, "Kept until they are destroyed"),
	}
)

func readRunningVMs(ctx context.Context, c *decort.Client, f display.Figure) ([]display.Figure, error) {
	var running, all int
	var both errgroup.Group
	both.Go(func() (err error) { running, err = countOf(ctx, c, (*decort.Client).VMs, f.To.List.Query); return })
	both.Go(func() (err error) { all, err = countOf(ctx, c, (*decort.Client).VMs, decort.Query{}); return })
	err := both.Wait()
	f.Amount, f.Note = display.Count(running), display.Say("of %s", all).Listing(kinds.VM, decort.Query{})
	f.Note.Number = float64(all)
	return []display.Figure{f}, err
}

func readUnattachedDisks(ctx context.Context, c *decort.Client, f display.Figure) ([]display.Figure, error) {
	page, err := c.UnattachedDisks(ctx, decort.Query{Size: summedDisks})
	gb := 0
	for _, disk := range page.Items {
		gb += disk.SizeGB
	}
	f.Amount, f.Note = display.Count(page.Total), display.Say("%s in all", i18n.GB(gb))
	if page.Total > len(page.Items) {
		f.Note = display.Say("More than %s", i18n.GB(gb))
	}
	return []display.Figure{f}, err
}
