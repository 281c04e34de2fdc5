package overview

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// shownAccounts is how many accounts have their quota shown. Each takes two calls.
const shownAccounts = 6

func tenantOverview(ctx context.Context, c *decort.Client) display.Overview {
	board, r := display.Overview{Title: "Quota"}, &gaugeReader{ctx: ctx, client: c}
	all := decort.Query{}
	r.read(&board.Totals, vmsRunning,
		counting((*decort.Client).Clusters, figureOf("Kubernetes clusters", kinds.Cluster, all)),
		counting((*decort.Client).Balancers, figureOf("Load balancers", kinds.Balancer, all)),
		counting((*decort.Client).VinsList, figureOf("Private networks", kinds.Vins, all)),
		counting((*decort.Client).Disks, figureOf("Disks", kinds.Disk, all)))
	r.read(&board.Attention, vmsDown, vmsIncomplete, vmsUnlinked, suspendedAccounts, disabledGroups,
		resource.FigureReader{Figure: figureOf("Quotas of accounts", kinds.Account, all), Read: readFullAccounts},
		resource.FigureReader{Figure: figureOf("Quotas of resource groups", kinds.Group, all), Read: readFullGroups})
	r.read(&board.Waste, likelyWaste...)
	total := readStrips(r, &board, (*decort.Client).Accounts, shownAccounts, accountStrip)
	r.Wait()
	if total > len(board.Rows) {
		board.Note = display.Say("The first %s of your %s accounts", len(board.Rows), total).Listing(kinds.Account, all)
	} else if total == 0 && board.Failure.IsZero() {
		board.Note = display.Say("You have no account yet. Ask an administrator for access to one.")
	}
	return board
}

// linksChecked is how many running VMs are read for their links, which no list can filter by.
const linksChecked = 200

var (
	vmsUnlinked = droppingZeros(resource.FigureReader{Read: readUnlinkedVMs,
		Figure: figureOf("VMs running with no link", kinds.VM, decort.Query{Unlinked: true})})
	suspendedAccounts = countDisabled("Suspended accounts", kinds.Account, (*decort.Client).Accounts)
	disabledGroups    = countDisabled("Disabled resource groups", kinds.Group, (*decort.Client).Groups)
)

func countDisabled[T any](label i18n.Key, kind string, list decort.Lister[T]) resource.FigureReader {
	figure := figureOf(label, kind, decort.Query{State: string(decort.Disabled)})
	figure.Tone = display.Caution
	return droppingZeros(counting(list, figure))
}

func readUnlinkedVMs(ctx context.Context, c *decort.Client, f display.Figure) ([]display.Figure, error) {
	page, err := c.VMs(ctx, decort.Query{State: string(decort.Started), Size: linksChecked})
	if page.Total > len(page.Items) {
		f.Note = display.Say("Among the first %s that run", len(page.Items))
	}
	unlinked := slices.DeleteFunc(page.Items, func(vm decort.VM) bool { return !vm.RunsUnlinked() })
	f.Amount, f.Tone = display.Count(len(unlinked)), display.Caution
	return []display.Figure{f}, err
}

// accountQuota fails on a 403, unlike readQuotas, as a meter at zero would mislead.
func accountQuota(ctx context.Context, c *decort.Client, id decort.ID) (quota.Quota, error) {
	var account decort.Account
	var use decort.Consumption
	var both errgroup.Group
	both.Go(func() (err error) { account, err = c.Account(ctx, id); return })
	both.Go(func() (err error) { use, err = c.AccountConsumption(ctx, id); return })
	err := both.Wait()
	return quota.Quota{Limits: account.Limits, Held: use.Held()}, err
}

// quotaLists are the measures that always show, with the kind that takes each up. The others show if they have a limit.
var quotaLists = map[i18n.Key]string{quota.CPU.Label: kinds.VM, quota.RAM.Label: kinds.VM,
	quota.DiskMax.Label: kinds.Disk, quota.PublicIPs.Label: kinds.Extnet}

func accountStrip(a decort.Account) (display.FigureRow, []resource.FigureReader) {
	page := display.Link(kinds.Account, a.ID, a.Name)
	read := func(ctx context.Context, c *decort.Client, f display.Figure) (figures []display.Figure, err error) {
		q, err := accountQuota(ctx, c, a.ID)
		for _, m := range quota.Measures {
			figure := display.Figure{Label: i18n.M(m.Label), To: f.To}.Against(q.Meter(m, 0))
			kind, always := quotaLists[m.Label]
			if m.Label == quota.DiskUsed.Label {
				kind = kinds.Disk
			}
			if kind != "" {
				figure.To = listOf(kind, decort.Query{AccountID: a.ID})
			}
			if always || figure.Meter.Limit > 0 || figure.Tone != "" {
				figures = append(figures, figure)
			}
		}
		return figures, err
	}
	strip := display.FigureRow{Name: page}
	if !state.Usable(a) {
		strip.Detail = state.StatusBadge(a)
	}
	return strip, []resource.FigureReader{{Figure: display.Figure{Label: i18n.M("Quota"), To: page}, Read: read}}
}

// quotaFigure is one figure for a holder of a quota: that of its fullest measure.
func quotaFigure(q quota.Quota, page display.Value, note i18n.Key) display.Figure {
	meter := q.Fullest()
	return display.Figure{Label: page.Text, To: page, Note: display.Say(note, meter.Label)}.Against(meter)
}

func readFullAccounts(ctx context.Context, c *decort.Client, _ display.Figure) ([]display.Figure, error) {
	page, err := c.Accounts(ctx, decort.Query{Size: shownAccounts})
	var gauges []resource.FigureReader
	for _, a := range page.Items[:min(len(page.Items), shownAccounts)] {
		link := display.Link(kinds.Account, a.ID, a.Name)
		gauges = append(gauges, resource.FigureReader{Figure: display.Figure{Label: link.Text, To: link},
			Read: func(ctx context.Context, c *decort.Client, _ display.Figure) ([]display.Figure, error) {
				q, err := accountQuota(ctx, c, a.ID)
				return fullest([]display.Figure{quotaFigure(q, link, "Quota of the account: %s")}), err
			}})
	}
	return resource.ReadFigures(ctx, c, gauges...), err
}

func readFullGroups(ctx context.Context, c *decort.Client, _ display.Figure) ([]display.Figure, error) {
	uses, err := c.GroupQuotaUses(ctx)
	if err != nil {
		return nil, err
	}
	figureFor := func(use decort.GroupQuotaUse, name string) display.Figure {
		return quotaFigure(quota.Quota{Limits: use.Limits, Held: use.Held()},
			display.Link(kinds.Group, use.GroupID, name), "Quota of the resource group: %s")
	}
	uses = slices.DeleteFunc(uses, func(use decort.GroupQuotaUse) bool { return figureFor(use, "").Tone == "" })
	if len(uses) == 0 {
		return nil, nil
	}
	groups, err := decort.All(ctx, c, (*decort.Client).Groups, decort.Query{}, state.Usable)
	var figures []display.Figure
	for _, use := range uses {
		if i := slices.IndexFunc(groups, func(g decort.Group) bool { return g.ID == use.GroupID }); i >= 0 {
			figures = append(figures, figureFor(use, groups[i].Name))
		}
	}
	return fullest(figures), err
}
