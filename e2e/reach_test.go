package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestThePathCheckMarksTheFirstBreakAndOffersItsFix(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		vm, only string
		breaks   []harness.ActionCase
		// row is in the row of the first break, whose button leads to fix.
		row []string
		fix string
	}{
		{vm: "web-01", breaks: []harness.ActionCase{{Do: "vins/prod-net/disable"}, {Do: "vms/web-01/stop"}},
			row: []string{"Power", "not running", "Stop a VM"}, fix: "vms/web-01/start"},
		{vm: "web-01", only: "user", fix: "vms/web-01/link-up",
			breaks: []harness.ActionCase{{Do: "vms/web-01/link-down", InputFrom: nicOf("web-01", 0, "")}},
			row:    []string{"The link is down", "Set a link of a VM up or down", sim.Tenant}},
		{vm: "web-01", breaks: []harness.ActionCase{{Do: "vins/prod-net/disable"}},
			row: []string{"prod-net is disabled"}, fix: "vins/prod-net/enable"},
		{vm: "web-01", only: "admin", breaks: []harness.ActionCase{{Do: "vins/prod-net/stop-router"}},
			row: []string{"router is not running", "Stop the virtual router"}, fix: "vins/prod-net/start-router"},
		{vm: "stage-app", row: []string{"no uplink"}, fix: "vins/stage-net/connect"},
		{vm: "db-01", row: []string{"No forward or balancer"}, fix: "vms/db-01/add-forward"},
		{vm: "web-02", breaks: []harness.ActionCase{{Do: "load-balancers/shop-web/stop"}},
			row: []string{"balancer is not running"}, fix: "load-balancers/shop-web/start"},
		{vm: "web-02", row: []string{"weight 0"}, fix: "load-balancers/shop-web/edit-server",
			breaks: []harness.ActionCase{{Do: "load-balancers/shop-web/edit-server",
				Input: `{"backend": "web", "server": "web-02", "weight": 0}`}}},
	} {
		t.Run(c.fix, func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, c.only, func(t *testing.T, s harness.Session) {
				for _, action := range c.breaks {
					input := cmp.Or(action.Input, "{}")
					if action.InputFrom != nil {
						input = harness.Peek(s.World, action.InputFrom)
					}
					s.Act(action.Do, input)
				}
				page := s.Get(s.Path("vms/"+c.vm) + "?tab=reach").Expect(http.StatusOK)
				row := page.Find("tr:contains('First break')")
				expect.Contains(t, "the first break", row.Text(), c.row...)
				expect.Contains(t, "the page", page.Text(), "No packet is sent")
				fix := row.Find(".controls a").AttrOr("href", row.Find("form").AttrOr("action", ""))
				address, _, _ := strings.Cut(fix, "?")
				expect.Equal(t, "the fix", address, s.Path(c.fix))
				s.Get(fix).Expect(http.StatusOK)
			})
		})
	}
}

func TestThePathToAVMThatServesHasNoBreak(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		path := s.TableText(s.Path("vms/web-01") + "?tab=reach")
		expect.Contains(t, "the path", path, "prod-net", "tcp 8443", "shop-web")
		expect.Lacks(t, "the path", path, "First break")
	})
}

func TestAVMThatRunsWithNoLinkIsFlagged(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	w.Sim.With(func(c *sim.Cloud) {
		for _, name := range []string{"web-01", "bastion", "batch-01"} { // one has another link, and one is off
			c.VM(name).NICs[0].LinkDown = true
		}
	})
	list := s.Get("/user").Find("a:contains('VMs running with no link')").AttrOr("href", "")
	expect.Equal(t, "the overview's list", s.Names("/api/v1"+list), []string{"web-01"})
	expect.Equal(t, "flags in the list", strings.Count(s.TableText("/user/vms"), "No link"), 1)
}

func TestAVMLinksToTheOperatorsGraphs(t *testing.T) {
	w := harness.NewWorld(t,
		harness.WithConfig(func(c *app.Config) { c.GraphsURL = "https://graphs.example.com/d/{id}?vm={name}" }))
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Name = "a b&c=#" })
	s := w.Session(w.As(sim.Tenant), "user")
	expect.Equal(t, "the link", s.Get("/user"+w.VMPath("a b&c=#")).Find("#outside").AttrOr("href", ""),
		fmt.Sprintf("https://graphs.example.com/d/%d?vm=a%%20b%%26c%%3D%%23", w.VM("a b&c=#").ID))
	expect.Equal(t, "links on a disk", s.Get(s.Path("disks/spare-data")).Find("#outside").Length(), 0)
}
