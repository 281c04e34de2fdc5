package main

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

func measureList(r *rig) {
	floor := r.p95(func(u *user, round int) { u.direct("compute/list", "page=%d&size=50", 1+round) })
	began := time.Now()
	ours := r.p95(func(u *user, round int) { u.page("/admin/vms?page=%d", 1+round) })
	what := fmt.Sprintf("A list page of 50 among %d,000 VMs", (len(r.vms)*2+500)/1000)
	reportRatio(what+", p95", ours, floor, 1.1)

	// The token is checked once a minute, whatever the user does.
	calls := slices.DeleteFunc(r.users[0].callsSince(began), func(c call) bool {
		return strings.Contains(c.path, "/user/")
	})
	pages := *seconds + 1
	report("Controller calls for those pages", fmt.Sprintf("%d for %d", len(calls), pages),
		"one each, and one for the names of clusters", len(calls) <= pages+1)
}

func measurePages(r *rig) {
	measureList(r)

	floor := r.p95(func(u *user, round int) { u.direct("compute/get", "computeId=%d", u.vm(round)) })
	whole := make([][]time.Duration, userCount)
	top := r.series(func(u *user, round int) time.Duration {
		toTop, toEnd := u.pageInTwoParts(fmt.Sprint("/admin/vms/", u.vm(round)))
		if round > 0 {
			whole[u.index] = append(whole[u.index], toEnd)
		}
		return toTop
	})
	reportRatio("A VM's title, state and facts, p95", percentile(top, 95), floor, 1.3)
	reportRatio("Its whole page, p95", percentile(slices.Concat(whole...), 95), floor, 2.3)

	floor = r.p95(func(u *user, round int) { u.direct("compute/list", "page=1&size=8&name=calc-%05d", round+1) })
	ours := r.series(func(u *user, round int) time.Duration {
		began := time.Now()
		body := u.open(fmt.Sprintf("%s/admin/search?q=calc-%05d", u.url, round+1), "",
			http.Header{"X-Fragment": {"palette"}})
		defer drain(body)
		_, err := bufio.NewReader(body).ReadString('\n')
		check(err)
		return time.Since(began)
	})
	reportRatio("Search, to its first results, p95", percentile(ours, 95), floor, 1.5)
}

// measureSorting has one user at a time, as a person sorts now and then and not every second.
func measureSorting(r *rig) {
	var floor, first, next []time.Duration
	for _, u := range r.users[:7] {
		floor = append(floor, timed(func() { u.direct("compute/list", "page=1&size=100000") }))
		first = append(first, timed(func() { u.page("/admin/vms?sort=-ram") }))
		for page := 2; page < 12; page++ {
			next = append(next, timed(func() { u.page("/admin/vms?sort=-ram&page=%d", page) }))
		}
	}
	reportRatio("Sorting 10,000 VMs the first time, median", percentile(first, 50), percentile(floor, 50), 1.5)
	reportTime("Its next page, p95", percentile(next, 95), 20*time.Millisecond)
}
