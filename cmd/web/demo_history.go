package main

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"decort-console/internal/app"
	"decort-console/internal/billing"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

const (
	demoDays = 92
	// The demo's past has a gap of two days, which ends so many days ago.
	demoGapEnds = 40
)

// simulateDemoHistory makes up a past that leads to the cloud as it is, and then collects for real.
func simulateDemoHistory(ctx context.Context, console *app.App) error {
	by, token, err := grantDemoAccess(ctx, console, sim.Admin)
	if err != nil {
		return err
	}
	client := console.Controller.Client(decort.Admin, token)
	hourly, levels, err := console.Collector.Present(ctx, client)
	if err != nil {
		return err
	}
	changes, err := demoChanges(ctx, client, console.Collector.Now())
	if err != nil {
		return err
	}
	now := console.Collector.Now()
	err = console.Store.ImportHistory(ctx, func(p *store.Pass) error {
		p.Since, p.SimulatedUntil, p.SampledAt = now.AddDate(0, 0, -demoDays), now, now
		for _, day := range (history.Period{From: p.Since, To: now}).Split(history.DayOf) {
			if err := simulateDay(ctx, p, day, now.Sub(day.To).Hours()/24, hourly, levels); err != nil {
				return err
			}
		}
		return p.Apply(ctx, store.Update{Changes: changes})
	})
	if err != nil {
		return err
	}
	return cmp.Or(setDemoPrices(ctx, console.Store, by, now), console.Store.StartHistory(ctx, by))
}

// simulateDay has use grow to today's, with less of it running at weekends.
func simulateDay(
	ctx context.Context, p *store.Pass, day history.Period, daysAgo float64, today history.Usage, levels []history.Level,
) error {
	if daysAgo >= demoGapEnds && daysAgo < demoGapEnds+2 {
		return nil
	}
	size, running := 1-0.004*daysAgo+0.01*math.Sin(daysAgo/3), 1.0
	if weekday := day.From.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		running = 0.7
	}
	then := func(now history.Amounts) (a history.Amounts) {
		a.Add(now, size)
		a.Hours = 1
		a.Of[history.CPU] *= running
		a.Of[history.RAM] *= running
		return a
	}
	hourly := history.Usage{}
	for id, use := range today {
		hourly[id] = history.AccountUse{Amounts: then(use.Amounts), Groups: map[decort.ID]history.Amounts{}}
		for group, amounts := range use.Groups {
			hourly[id].Groups[group] = then(amounts)
		}
	}
	var past []history.Level
	for _, level := range levels {
		level.At, level.Used = day.From, level.Used*size
		past = append(past, level)
	}
	return cmp.Or(p.AddUsage(ctx, day, hourly, nil), p.SetLevels(ctx, past))
}

// demoChanges has some of the tenant's VMs grow to their present size, a few days apart.
func demoChanges(ctx context.Context, c *decort.Client, now time.Time) (changes []history.Change, err error) {
	vms, err := decort.All(ctx, c, (*decort.Client).VMs, decort.Query{}, func(vm decort.VM) bool {
		return !vm.Managed() && vm.CPU > 1
	})
	for i, vm := range vms[:min(len(vms), 20)] {
		field, size := history.VCPUs, vm.CPU
		if i%2 == 1 {
			field, size = history.Memory, vm.RAM
		}
		grown := history.Difference{Field: field.Key, Before: strconv.Itoa(size / 2), After: strconv.Itoa(size)}
		changes = append(changes, history.Change{Author: history.Author{By: vm.CreatedBy, Source: history.Outside},
			Kind: kinds.VM, ID: vm.ID, Name: vm.Name, AccountID: vm.AccountID, GroupID: vm.GroupID,
			At: now.AddDate(0, 0, -1-4*i), Differences: []history.Difference{grown}})
	}
	return changes, err
}

func setDemoPrices(ctx context.Context, db *store.Store, by store.Actor, now time.Time) error {
	list := billing.PriceList{From: history.MonthOf(now.AddDate(0, 0, -demoDays)).From.Format(time.DateOnly),
		Currency: "RUB", Prices: map[string]decimal.Decimal{
			history.CPU.Key(): decimal.New(105, -2), history.RAM.Key(): decimal.New(28, -2),
			history.Disk.Key(): decimal.New(12, -3), history.PublicIPs.Key(): decimal.New(24, -2),
		}}
	return db.ChangeTariff(ctx, by, "set "+list.From, func(t billing.Tariff) (billing.Tariff, error) {
		return t.With(list, now)
	})
}
