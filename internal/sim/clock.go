package sim

import (
	"slices"
	"time"
)

// An event is a change that the cloud makes by itself, such as a VM finishing its boot.
type event struct {
	due time.Time
	run func()
}

// later schedules run for so many paces from now.
func (cloud *Cloud) later(paces int, run func()) {
	due := cloud.now.Add(time.Duration(paces) * cloud.pace)
	at := slices.IndexFunc(cloud.events, func(e event) bool { return e.due.After(due) })
	if at < 0 {
		at = len(cloud.events)
	}
	cloud.events = slices.Insert(cloud.events, at, event{due, run})
}

// advance moves the cloud's clock and runs what has come due. With no timers, a replay is exact.
func (cloud *Cloud) advance(to time.Time) {
	for len(cloud.events) > 0 && !cloud.events[0].due.After(to) {
		next := cloud.events[0]
		cloud.events, cloud.now = cloud.events[1:], next.due
		next.run()
	}
	cloud.now = to
}
