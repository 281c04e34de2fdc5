package collector

import (
	"cmp"
	"context"
	"slices"
	"time"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

const mbInGB = 1024

func (p *pass) sampleCapacity(ctx context.Context) error {
	grids, gridsErr := p.gridLevels(ctx)
	pools, poolsErr := p.poolLevels(ctx)
	if err := cmp.Or(p.turn.SetLevels(ctx, append(grids, pools...)), gridsErr, poolsErr); err != nil {
		return err
	}
	return p.warnOfCapacity(ctx)
}

func (p *pass) gridLevels(ctx context.Context) (levels []history.Level, err error) {
	grids, err := p.client.Grids(ctx, decort.Query{})
	if err != nil {
		return nil, err
	}
	nodes, err := p.client.Nodes(ctx, decort.Query{})
	for _, grid := range grids.Items {
		if hosts := quota.Hosts(nodes.Items, grid.GID); len(hosts) > 0 {
			level := memoryOf(hosts)
			level.At, level.Kind, level.ID, level.Name = p.Now(), kinds.Grid, grid.Key(), grid.Name
			levels = append(levels, level)
		}
	}
	return levels, err
}

// memoryOf takes for the largest node the one that has the most room for VMs, whether taken or free.
func memoryOf(hosts []decort.Node) (level history.Level) {
	room := func(n decort.Node) float64 { return n.Consumption.Consumed.RAM + n.Consumption.Free.RAM }
	usedMB, totalMB := quota.MemoryOf(hosts)
	level.Used, level.Limit = usedMB/mbInGB, totalMB/mbInGB
	largest := slices.MaxFunc(hosts, func(a, b decort.Node) int { return cmp.Compare(room(a), room(b)) })
	level.LargestNode, level.Spare = largest.Name, level.Limit-level.Used-room(largest)/mbInGB
	return level
}

func (p *pass) poolLevels(ctx context.Context) (levels []history.Level, err error) {
	seps, err := decort.All(ctx, p.client, (*decort.Client).SEPs, decort.Query{}, state.Usable)
	for _, sep := range seps {
		use, unread := p.client.SEPConsumption(ctx, sep.ID)
		if unread != nil {
			err = unread
			continue
		}
		whole := history.Level{At: p.Now(), Kind: kinds.SEP, ID: sep.Key(), Name: sep.Name, Used: use.Total.UsedGB,
			Limit: quota.StorageLimitGB(use.Total)}
		levels = append(levels, whole)
		for name, ofPool := range use.Pools {
			pool := whole
			pool.Pool, pool.Used, pool.Limit = name, ofPool.UsedGB, leastKnown(ofPool.LimitGB)
			if whole.Limit > 0 { // it cannot grow past what its SEP has left
				pool.Limit = leastKnown(ofPool.LimitGB, pool.Used+max(whole.Limit-whole.Used, 0))
			}
			levels = append(levels, pool)
		}
	}
	return levels, err
}

func leastKnown(limits ...float64) float64 {
	limits = slices.DeleteFunc(limits, func(limit float64) bool { return limit <= 0 })
	if len(limits) == 0 {
		return decort.Unlimited
	}
	return slices.Min(limits)
}

// warnOfCapacity tells of a threshold when it is passed, and again only after it has been cleared, on another day.
func (p *pass) warnOfCapacity(ctx context.Context) error {
	today := history.DayOf(p.Now()).From
	trends, err := p.Store.Trends(ctx, today.AddDate(0, -1, 0))
	if err != nil {
		return err
	}
	var passed []string
	for _, trend := range trends {
		for reason, text := range alarmsOf(trend) {
			key := trend.Latest().Place() + "/" + reason
			passed = append(passed, key)
			if slices.Contains(p.turn.CapacityAlarms, key) || trend.Latest().At.Before(today) {
				continue
			}
			err := p.turn.Notify(ctx, store.Notice{Topic: store.TopicCapacity, Text: text, Path: "/admin/capacity",
				Key: "capacity/" + today.Format(time.DateOnly) + "/" + key})
			if err != nil {
				return err
			}
		}
	}
	p.turn.CapacityAlarms = passed
	return nil
}

func alarmsOf(trend history.Trend) map[string]i18n.Message {
	level, alarms := trend.Latest(), map[string]i18n.Message{}
	if (display.Meter{Used: level.Used, Limit: level.Limit}).Tone() != "" {
		alarms["full"] = i18n.M("%s is nearly full: %s of %s.", level.Title(), i18n.GB(level.Used), i18n.GB(level.Limit))
	}
	if outlook, days := trend.Forecast(); outlook == history.Filling && days <= history.SoonDays {
		alarms["soon"] = i18n.M("%s will be full in %s {day|days} at the recent rate.", level.Title(), days)
	}
	if level.Spare < 0 {
		alarms["node"] = i18n.M("%s lacks the memory to lose its largest node.", level.Title())
	}
	return alarms
}
