package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

// measurePass compares pages beside passes that follow each other without a pause to pages with none.
func measurePass(r *rig) {
	r.stopConsole()
	r.startConsole("--history-every", "1s")
	list := func(u *user, round int) { u.page("/admin/vms?page=%d", 1+round) }
	alone := r.p95(list)
	before := r.memory("VmRSS")

	collector := &user{rig: r, token: r.sim.Token(sim.Admin)}
	collector.signIn()
	collector.grantAccess()
	collector.submit("/history/start", "{}")
	first := collector.awaitPass(time.Time{})
	beside := r.p95(list)
	reportRatio("A list page during a pass over 10,000 VMs against without, p95", beside, alone, 1.1)
	added := r.memory("VmHWM") - before
	report("Memory that passes add, at its peak", fmt.Sprintf("%.1f MB", added), "60 MB", added < 60)

	second := collector.awaitPass(collector.awaitPass(first))
	third := collector.awaitPass(second)
	calls := slices.DeleteFunc(collector.callsSince(second), func(c call) bool {
		return c.began.After(third) || strings.Contains(c.path, "/user/")
	})
	const most = 160 // of which 100 are the pages of VMs and disks
	report("Calls of a pass that finds no change", fmt.Sprintf("%d, in %.1f s", len(calls), third.Sub(second).Seconds()),
		fmt.Sprint(most), len(calls) <= most)
}

func (u *user) awaitPass(after time.Time) time.Time {
	for range 600 {
		var state struct {
			LastPass time.Time `json:"last_pass_at"`
			Problem  string
		}
		body := u.open(u.url+"/api/v1/admin/history", "", nil)
		check(json.NewDecoder(body).Decode(&state))
		drain(body)
		if state.Problem != "" {
			log.Panic(state.Problem)
		}
		if state.LastPass.After(after) {
			return state.LastPass
		}
		time.Sleep(200 * time.Millisecond)
	}
	panic("no pass has ended")
}

// measureYear stores a year through the store's own calls: a sample a day, and one in 15 minutes for the last two days.
func measureYear(r *rig) {
	r.stopConsole()
	ctx, file := context.Background(), filepath.Join(r.dataDir, "console.db")
	key, err := os.ReadFile(filepath.Join(r.dataDir, "secret.key"))
	check(err)
	db, err := store.OpenSQLite(ctx, file, strings.TrimSpace(string(key)))
	check(err)
	now := time.Now().UTC()
	hourly, holders := manyCustomers()
	check(db.ImportHistory(ctx, func(p *store.Pass) error {
		for at := history.DayOf(now.AddDate(-1, 0, 0)).From; at.Before(now); {
			step := 15 * time.Minute
			if now.Sub(at) > 2*24*time.Hour {
				step = 24 * time.Hour
			}
			check(p.AddUsage(ctx, history.Period{From: at, To: at.Add(step)}, hourly, holders))
			at, holders = at.Add(step), nil
			check(db.RollUp(ctx, at.Add(-24*time.Hour)))
		}
		return nil
	}))
	check(db.Close())
	info, err := os.Stat(file)
	check(err)
	report("The database after a year of 1,000 accounts and 3,000 groups", fmt.Sprintf("%d MB", info.Size()>>20),
		"500 MB", info.Size() < 500<<20)

	r.startConsole()
	for _, by := range []string{"account", "group"} {
		var times []time.Duration
		for month := range 12 {
			first := history.MonthOf(now).From.AddDate(0, -month, 0)
			times = append(times, timed(func() {
				r.users[0].page("/api/v1/admin/usage?by=%s&month=%s", by, first.Format("2006-01"))
			}))
		}
		reportTime("A month's report by "+by+", the slowest of twelve", percentile(times, 100), 300*time.Millisecond)
	}
}

// manyCustomers have amounts that are not round, as sums of real samples are not, in two pools each.
func manyCustomers() (hourly history.Usage, holders []history.Holder) {
	use := func() history.Amounts {
		some := func(most float64) float64 { return rand.Float64() * most }
		return history.InOneHour(decort.Consumption{Consumed: decort.Usage{CPU: some(50), RAM: some(1e5)},
			Reserved: decort.Usage{CPU: 50 + some(50), RAM: 1e5 + some(1e5), DiskMax: some(4000), DiskUsed: some(2000),
				PublicIPs: some(5), Pools: map[string]map[string]decort.PoolUsage{
					"1": {"ssd": {DiskMax: some(2000)}, "hdd": {DiskMax: some(2000)}}}}})
	}
	hourly = history.Usage{}
	for account := decort.ID(1); account <= 1000; account++ {
		holders = append(holders, history.Holder{AccountID: account, Name: fmt.Sprint("customer-", account)})
		hourly[account] = history.AccountUse{Amounts: use(), Groups: map[decort.ID]history.Amounts{}}
		for group := account * 3; group < account*3+3; group++ {
			holders = append(holders,
				history.Holder{AccountID: account, GroupID: group, Name: fmt.Sprint("group-", group)})
			hourly[account].Groups[group] = use()
		}
	}
	return hourly, holders
}
