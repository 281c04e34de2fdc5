package main

import (
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	dueSchedules = 1000
	// timeToSchedule is more than it takes to save them all.
	timeToSchedule = 20 * time.Second
)

// measureSchedules has each schedule reboot a VM of its own, all in the same minute, by the real clock.
func measureSchedules(r *rig) {
	due := time.Now().UTC().Add(timeToSchedule + time.Minute).Truncate(time.Minute)
	var saving sync.WaitGroup
	for _, u := range r.users {
		saving.Go(func() {
			u.grantAccess()
			for i := u.index; i < dueSchedules; i += userCount {
				u.submit("/schedules", fmt.Sprintf(
					`{"name": "s%d", "kind": "vms", "action": "reboot", "ids": [%d], "cron": %q, "time_zone": "UTC"}`,
					i, r.vms[i], due.Format("4 15 * * *")))
			}
		})
	}
	saving.Wait()
	if time.Now().After(due) {
		log.Panic("the schedules were not saved before their time")
	}
	time.Sleep(time.Until(due.Add(time.Minute)))
	var begun []time.Duration
	for _, u := range r.users {
		for _, c := range u.callsSince(due) {
			if strings.HasSuffix(c.path, "/compute/reboot") {
				begun = append(begun, c.began.Sub(due))
			}
		}
	}
	report("Of 1,000 schedules due in one minute, those whose write reached the controller within it",
		fmt.Sprintf("%d, the last after %.1f s", len(begun), slices.Max(append(begun, 0)).Seconds()), "all",
		len(begun) == dueSchedules)
}

func (u *user) grantAccess() {
	drain(u.open(u.url+"/api/v1/standing-access", "{}", http.Header{"Content-Type": {"application/json"}}))
}
