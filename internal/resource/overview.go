package resource

import (
	"context"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/plan"
)

// An OverviewReader reads the first page of the client's mode. What it cannot read is a Failure on the Overview.
type OverviewReader func(context.Context, *decort.Client) display.Overview

// A FigureReader reads any number of figures from one source.
// Read starts from the Figure, which also carries its failure.
type FigureReader struct {
	display.Figure
	Read func(context.Context, *decort.Client, display.Figure) ([]display.Figure, error)
}

// ReadFigures reads side by side. A gauge that fails blanks only itself.
func ReadFigures(ctx context.Context, c *decort.Client, gauges ...FigureReader) []display.Figure {
	figures := make([][]display.Figure, len(gauges))
	var reading sync.WaitGroup
	for i, g := range gauges {
		reading.Go(func() {
			if err := guarded(ctx, func() (err error) {
				figures[i], err = g.Read(ctx, c, g.Figure)
				return
			}); err != nil {
				g.Failure, _ = plan.Explain(err)
				figures[i] = []display.Figure{g.Figure}
			}
		})
	}
	reading.Wait()
	return slices.Concat(figures...)
}
