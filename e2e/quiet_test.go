package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/catalog/show"
	"decort-console/internal/sim"
)

// holdClock stops a page's clock, so that it polls only when the test moves that on. It counts the page's requests too.
func holdClock(b *harness.Tab) {
	b.Until(`(window.now = Date.now(), Date.now = () => now, window.asked = [], window.realFetch = fetch,
		window.fetch = (url, options) => (asked.push(url), realFetch(url, options)))`)
}

// moveClock returns what the page has asked for by the time that it has looked at its clock again.
func moveClock(b *harness.Tab, by time.Duration) []string {
	b.Until(fmt.Sprintf(`(asked.length = 0, now += %d, window.looked = false, setTimeout(() => looked = true, 1200))`,
		by.Milliseconds()))
	b.Until("looked")
	return harness.WaitFor[[]string](b, "asked")
}

func TestBrowserTabsShareAPollThatSlowsWhenIdle(t *testing.T) {
	w := harness.NewWorld(t)
	b, vm := w.InBrowser(sim.Tenant), "/user"+w.VMPath("web-01")
	b.Visit(vm)
	other := b.NewTab(vm)
	for _, tab := range []*harness.Tab{other, b} {
		tab.See("shop-web")
		holdClock(tab)
	}
	describe := func(text string) { w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Description = text }) }

	describe("first")
	expect.Equal(t, "a poll", moveClock(b, 8*time.Second), []string{vm})
	other.See("first")
	expect.Equal(t, "the other tab's own, when it would be due", moveClock(other, 7*time.Second), []string{})

	describe("second")
	moveClock(b, time.Minute)
	b.See("second")
	expect.Equal(t, "half a minute on", moveClock(b, 30*time.Second), []string{})
	expect.Equal(t, "a minute on", moveClock(b, 31*time.Second), []string{"/api/v1" + vm})

	describe("third")
	moveClock(b, time.Second)
	b.Do(chromedp.KeyEvent(kb.Shift))
	b.See("third")
}

func TestALongTaskIsPolledSlowly(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) {
		c.Timing.LongWait, c.Timing.LongPoll = 100*time.Millisecond, 400*time.Millisecond
	}))
	w.Sim.StallTasks()
	w.As(sim.Tenant).Submit(userAPI+"/clusters", newCluster("edge", ""))
	expect.Eventually(t, "polls that are far apart, one after another", func() bool {
		polls := w.Sim.Calls("tasks/get")
		n := len(polls)
		return n > 3 && polls[n-1].Time.Sub(polls[n-2].Time) > 300*time.Millisecond &&
			polls[n-2].Time.Sub(polls[n-3].Time) > 300*time.Millisecond
	})
}

func TestAnAuditTabFoldsRepeatedReads(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("vms/web-01/reset", "{}")
		s.Act("vms/web-01/reset", "{}")
		page := s.Path("vms/web-01")
		for range show.MaxAuditEntries {
			s.Get("/api/v1" + page)
		}
		calls := s.TableText(page + "?tab=audit")
		expect.Equal(t, "rows of resets and of reads",
			[]int{strings.Count(calls, "Reset web-01"), strings.Count(calls, "Read web-01 ×")}, []int{2, 1})
		expect.Contains(t, "the row of reads", calls, "Read web-01 × 2")
	})
}
