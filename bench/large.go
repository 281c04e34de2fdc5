package main

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	sortsAtOnce = 8
	// sortingMemory is the default --list-memory plus 150, in megabytes.
	sortingMemory = 256 + 150
	// stalledFor is past both the 30 s for which a download may stall and the 2 minutes for which its list is kept.
	stalledFor = 140 * time.Second
)

// measureLarge works with lists of 100,000 VMs.
func measureLarge(r *rig) {
	measureList(r)
	measureSortsAtOnce(r)
	measureStalledDownloads(r)
}

func measureSortsAtOnce(r *rig) {
	orders := []string{"name", "-name", "ram", "-ram", "state", "-state", "id", "-id"}
	r.peakOf("Memory at its peak with eight sorts of the same 100,000 VMs at once", func(i int) {
		r.users[0].page("/admin/vms?sort=%s", orders[i])
	})
	// Four users have two filters each, and both match nearly every VM.
	filters := []string{"", "-"}
	r.peakOf("The same with eight different lists", func(i int) {
		r.users[i/2].page("/admin/vms?sort=%s&q=%s", orders[i], filters[i%2])
	})
}

func (r *rig) peakOf(what string, sort func(i int)) {
	r.restartConsole()
	var sorting sync.WaitGroup
	for i := range sortsAtOnce {
		sorting.Go(func() { sort(i) })
	}
	sorting.Wait()
	r.reportMemory(what, "VmHWM", sortingMemory)
}

func measureStalledDownloads(r *rig) {
	r.restartConsole()
	u := r.users[0]
	var downloads []io.ReadCloser
	for range 3 {
		downloads = append(downloads, u.open(u.url+"/admin/vms?format=csv", "", nil))
	}
	time.Sleep(stalledFor)
	r.reportMemory("Memory 140 s after three CSV downloads of 100,000 VMs stalled", "VmRSS", 60)

	broken := 0
	for _, download := range downloads {
		if _, err := io.Copy(io.Discard, download); err != nil {
			broken++
		}
		check(download.Close())
	}
	report("Of those, downloads that their client sees fail", fmt.Sprint(broken), "3", broken == len(downloads))
}

// restartConsole starts the peak of memory anew. Sessions are in the database, and a cookie does not heed the port.
func (r *rig) restartConsole() {
	r.stopConsole()
	r.startConsole()
}
