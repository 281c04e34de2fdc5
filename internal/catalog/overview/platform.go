package overview

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	shownGrids = 12
	sepsAtOnce = 4
)

// platformOverview counts VMs for all grids together, as their list has no filter by grid.
func platformOverview(ctx context.Context, c *decort.Client) display.Overview {
	board, r := display.Overview{Title: "Grids"}, &gaugeReader{ctx: ctx, client: c}
	all := decort.Query{}
	board.AllCustomersPath = "/" + kinds.Account + "?sort=-fullest"
	r.read(&board.Totals, vmsRunning)
	r.read(&board.Customers,
		resource.FigureReader{Figure: figureOf("Quotas of accounts", kinds.Account, all), Read: readFullestCustomers})
	r.read(&board.Attention, vmsDown, vmsIncomplete,
		resource.FigureReader{Figure: figureOf("Nodes", kinds.Node, all), Read: readTroubledNodes},
		resource.FigureReader{Figure: figureOf("Storage", kinds.SEP, all), Read: readFullSEPs},
		resource.FigureReader{Figure: figureOf("External networks", kinds.Extnet, all), Read: readFullExtnets})
	r.read(&board.Waste, likelyWaste...)
	total := readStrips(r, &board, (*decort.Client).Grids, shownGrids, gridStrip)
	r.Wait()
	if total > len(board.Rows) {
		board.Note = display.Say("The first %s of %s grids", len(board.Rows), total).Listing(kinds.Grid, all)
	}
	return board
}

func gridStrip(g decort.Grid) (display.FigureRow, []resource.FigureReader) {
	page, within := display.Link(kinds.Grid, g.ID, g.Name), decort.Query{GridID: g.GID}
	gauge := func(start display.Figure, fill func(context.Context, *decort.Client, decort.Grid, *display.Figure) error) resource.FigureReader {
		return resource.FigureReader{Figure: start,
			Read: func(ctx context.Context, c *decort.Client, f display.Figure) ([]display.Figure, error) {
				err := fill(ctx, c, g, &f)
				return []display.Figure{f}, err
			}}
	}
	return display.FigureRow{Name: page, Detail: display.Text(g.Location)}, []resource.FigureReader{
		gauge(figureOf("Memory", kinds.Node, within), fillMemory),
		gauge(figureOf("Storage", kinds.SEP, within), fillStorage),
		gauge(display.Figure{Label: i18n.M("vCPUs allocated"), To: page}, fillCPUs),
		gauge(figureOf("Nodes", kinds.Node, within), fillNodes),
		gauge(figureOf("Free external addresses", kinds.Extnet, within), fillAddresses),
	}
}

func fillMemory(ctx context.Context, c *decort.Client, g decort.Grid, f *display.Figure) error {
	page, err := c.Nodes(ctx, decort.Query{GridID: g.GID})
	meter := display.Meter{Show: roundedMB}
	meter.Used, meter.Limit = quota.MemoryOf(quota.Hosts(page.Items, g.GID))
	*f = f.Against(meter)
	f.Note = display.Say("%s free", roundedMB(meter.Limit-meter.Used).Message())
	return err
}

// roundedMB drops the fraction of a size that is read in gigabytes.
func roundedMB(mb float64) display.Value { return roundedGB(mb / 1024) }
func roundedGB(gb float64) display.Value { return display.GB(math.Round(gb)) }

func fillCPUs(ctx context.Context, c *decort.Client, g decort.Grid, f *display.Figure) error {
	uses, err := c.GridConsumptions(ctx)
	use := uses[g.ID]
	f.Amount, f.Note = display.Count(use.Held().CPU), display.Say("%s in use", i18n.Number(use.Consumed.CPU))
	return err
}

func countByState(nodes []decort.Node) map[decort.Status]int {
	counts := map[decort.Status]int{}
	for _, n := range nodes {
		counts[n.Status]++
	}
	return counts
}

// nodesIn leads to a grid's nodes in a state, or to all of them if the list's filter does not know that state.
func nodesIn(gid decort.ID, status decort.Status) decort.Query {
	if !slices.Contains([]decort.Status{decort.Enabled, decort.Restricted, decort.Maintenance, decort.Installing},
		status) {
		status = ""
	}
	return decort.Query{GridID: gid, State: string(status)}
}

func fillNodes(ctx context.Context, c *decort.Client, g decort.Grid, f *display.Figure) error {
	page, err := c.Nodes(ctx, decort.Query{GridID: g.GID})
	counts := countByState(page.Items)
	f.Amount = display.Count(page.Total)
	f.Note = display.Each(slices.Sorted(maps.Keys(counts)), func(status decort.Status) display.Value {
		part := state.Badge(status).Listing(kinds.Node, nodesIn(g.GID, status))
		part.Text = i18n.M("%s: %s", part.Text, counts[status])
		if part.Tone == display.Changing {
			part.Tone = display.Idle // which would have the page read again every few seconds
		}
		return part
	})
	return err
}

func readTroubledNodes(ctx context.Context, c *decort.Client, _ display.Figure) (figures []display.Figure, err error) {
	page, err := c.Nodes(ctx, decort.Query{})
	counts := countByState(page.Items)
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		if !slices.Contains(decort.InService, status) && !status.Gone() {
			f := figureOf("Nodes out of service", kinds.Node, nodesIn(0, status))
			f.Amount, f.Tone, f.Note = display.Count(counts[status]), display.Caution,
				display.Value{Text: state.Badge(status).Text}
			figures = append(figures, f)
		}
	}
	return figures, err
}

// sepFigures shows how full each enabled SEP of a grid is, or with gid 0, of every grid.
func sepFigures(ctx context.Context, c *decort.Client, gid decort.ID) ([]display.Figure, error) {
	seps, err := decort.All(ctx, c, (*decort.Client).SEPs, decort.Query{}, func(s decort.SEP) bool {
		return state.Usable(s) && (gid == 0 || s.GID == gid)
	})
	figures := make([]display.Figure, len(seps))
	var reads errgroup.Group
	reads.SetLimit(sepsAtOnce)
	for i, sep := range seps {
		reads.Go(func() error {
			use, err := c.SEPConsumption(ctx, sep.ID)
			meter := display.Meter{Used: use.Total.UsedGB, Limit: quota.StorageLimitGB(use.Total), Show: roundedGB}
			link := display.Link(kinds.SEP, sep.ID, sep.Name)
			figures[i] = display.Figure{Label: link.Text, To: link,
				Note: display.Say("Storage is nearly full")}.Against(meter)
			return err
		})
	}
	return figures, cmp.Or(reads.Wait(), err)
}

func fillStorage(ctx context.Context, c *decort.Client, g decort.Grid, f *display.Figure) error {
	seps, err := sepFigures(ctx, c, g.GID)
	sum, known := display.Meter{Show: roundedGB}, true
	for _, sep := range seps {
		sum.Used, sum.Limit, known = sum.Used+sep.Meter.Used, sum.Limit+sep.Meter.Limit, known && sep.Meter.Limit >= 0
	}
	if !known {
		f.Amount, f.Note = roundedGB(sum.Used), display.Say("The capacity is not known")
		return err
	}
	*f = f.Against(sum)
	f.Note = display.Say("%s free", roundedGB(max(sum.Limit-sum.Used, 0)).Message())
	return err
}

func readFullSEPs(ctx context.Context, c *decort.Client, _ display.Figure) ([]display.Figure, error) {
	figures, err := sepFigures(ctx, c, 0)
	return fullest(figures), err
}

func fillAddresses(ctx context.Context, c *decort.Client, g decort.Grid, f *display.Figure) error {
	networks, err := c.GridExtnets(ctx, g.GID)
	free, enabled := 0, 0
	for _, e := range networks {
		if state.Usable(e) && e.FreeIPs != nil {
			free, enabled = free+*e.FreeIPs, enabled+1
		}
	}
	f.Amount, f.Note = display.Count(free), display.Say("In %s enabled {network|networks}", enabled)
	if free == 0 && enabled > 0 {
		f.Tone = display.Bad
	}
	return err
}

func readFullExtnets(ctx context.Context, c *decort.Client, _ display.Figure) (figures []display.Figure, err error) {
	networks, err := decort.All(ctx, c, (*decort.Client).Extnets, decort.Query{}, state.Usable)
	for _, e := range networks {
		if taken, ok := network.TakenAddresses(e); ok {
			link := display.Link(kinds.Extnet, e.ID, e.Name)
			figures = append(figures,
				display.Figure{Label: link.Text, To: link, Note: display.Say("Few addresses are left")}.Against(taken))
		}
	}
	return fullest(figures), err
}

// readFullestCustomers also names those that have room yet, so that a limit is seen coming.
func readFullestCustomers(ctx context.Context, c *decort.Client, _ display.Figure) ([]display.Figure, error) {
	accounts, err := decort.All(ctx, c, (*decort.Client).AccountsWithUse, decort.Query{}, func(a decort.Account) bool {
		return a.Use != nil
	})
	var figures []display.Figure
	for _, a := range accounts {
		if meter := (quota.Quota{Limits: a.Limits, Held: *a.Use}).Fullest(); meter.Share() > 0 {
			link := display.Link(kinds.Account, a.ID, a.Name)
			note := display.Say("%s: %s", meter.Label, i18n.Number(math.Round(100*meter.Share()))+"%")
			figures = append(figures, display.Figure{Label: link.Text, To: link, Note: note}.Against(meter))
		}
	}
	if nearlyFull := fullest(slices.Clone(figures)); len(nearlyFull) >= shownConcerns {
		return nearlyFull, err
	}
	sortFullestFirst(figures)
	return figures[:min(len(figures), shownConcerns)], err
}
