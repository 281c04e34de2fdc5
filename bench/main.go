// Bench measures the console beside the controller's own round trip, and prints a Markdown table.
// The console is the real program. The simulator runs in this process, so that the time of each call is known.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

var (
	program = flag.String("program", "bin/decort-console", "the console's binary")
	seconds = flag.Int("seconds", 20, "how long each series of requests lasts")
	only    = flag.String("only", "",
		"a pattern for the parts to run: pages, sorting, jobs, memory, history, load, large, idle, schedules, pass, year")

	missed bool
)

func main() {
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	check(err)
	fmt.Printf("%d CPUs, %s/%s, %s\n\n| What | Measured | Target | |\n|---|---|---|---|\n", runtime.NumCPU(),
		runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, part := range []struct {
		name    string
		vms     int
		measure func(*rig)
	}{
		{"pages", 10_000, measurePages}, {"sorting", 10_000, measureSorting}, {"jobs", 10_000, measureJobs},
		{"memory", 10_000, measureMemory}, {"history", 0, measureHistory}, {"load", 2000, measureLoad},
		{"large", 100_000, measureLarge}, {"idle", 0, measureIdle}, {"schedules", 2200, measureSchedules},
		{"pass", 10_000, measurePass}, {"year", 0, measureYear},
	} {
		if wanted.MatchString(part.name) {
			began := time.Now()
			r := newRig(part.vms)
			func() {
				defer r.close()
				part.measure(r)
			}()
			log.Printf("%s took %s", part.name, time.Since(began).Round(time.Second))
		}
	}
	if missed {
		os.Exit(1)
	}
}

// check panics, and does not exit, so that the console's process is ended on the way out.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func report(what, measured, target string, met bool) {
	verdict := "met"
	if !met {
		verdict, missed = "**missed**", true
	}
	fmt.Printf("| %s | %s | %s | %s |\n", what, measured, target, verdict)
}

func reportRatio(what string, ours, floor time.Duration, most float64) {
	ratio := float64(ours) / float64(floor)
	report(what, fmt.Sprintf("%s against %s: %.2f ×", ms(ours), ms(floor), ratio),
		fmt.Sprintf("%g ×", most), ratio <= most)
}

func reportTime(what string, took, most time.Duration) {
	report(what, ms(took), ms(most), took <= most)
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)*p/100]
}

func timed(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}
