package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// rowOf is the text of a page's row for a resource.
func rowOf(page harness.Reply, name string) string {
	return page.Expect(http.StatusOK).Find(fmt.Sprintf("tr:has(a:matchesOwn(^%s$))", name)).Text()
}

func TestAFileIsAsFreshAsTheScreen(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	anna.Get("/user/vms?sort=name").Expect(http.StatusOK)
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Name = "renamed" })
	expect.Lacks(t, "the file of a list that says how old it is", anna.Get("/user/vms?sort=name&format=csv").Body,
		"renamed")
	expect.Contains(t, "the file of a live list", anna.Get("/user/vms?format=csv").Body, "renamed")
	expect.Equal(t, "reads for a workbook",
		listCalls(w, func() { anna.Get("/user/vms?format=xlsx").Expect(http.StatusOK) }), 1)
}

func TestALongSortedListIsReadAgainWhenOnesOwnJobEnds(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(1100))
	olga := w.As(sim.Admin)
	live, list := olga.With("X-Fragment", "live"), "/admin/vms?sort=-name"
	expect.Contains(t, "at first", rowOf(live.Get(list), "web-01"), "Running")

	release := w.Hold("compute/stop", false)
	stop := olga.Submit(adminAPI+w.VMPath("web-01")+"/stop", "{}")
	olga.AwaitStep(stop.ID, 0, "sent")
	expect.Equal(t, "reads while the job runs", listCalls(w, func() { live.Get(list) }), 0)
	release()
	olga.Await(stop.ID, "succeeded")
	expect.Contains(t, "afterwards", rowOf(live.Get(list), "web-01"), "Stopped")
	expect.Equal(t, "further reads", listCalls(w, func() { live.Get(list); olga.Get(list + "&page=2") }), 0)
}

func TestStoppedIsOnlyWhatSaysStopped(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) {
			c.VM("web-01").Status, c.VM("web-01").TechStatus = "MODELED", "STOPPED"
			c.VM("web-02").Status, c.VM("web-02").TechStatus = "DISABLED", "STOPPED"
			for _, k := range c.Clusters.All() {
				k.Status, k.TechStatus = "DISABLED", "STOPPED"
			}
			for _, lb := range c.Balancers.All() {
				lb.Status, lb.TechStatus = "MODELED", "STOPPED"
			}
			c.Balancers.All()[0].Status = "CREATED"
		})
		for kind, some := range map[string]bool{"vms": true, "clusters": false, "load-balancers": true} {
			path := "/" + s.Mode + "/" + kind + "?state=stopped"
			rows := s.Get(path).Expect(http.StatusOK).Find("tr[id^=row-]")
			expect.Equal(t, "whether there are stopped "+kind, rows.Length() > 0, some)
			expect.Equal(t, "rows that say Stopped among "+kind, strings.Count(rows.Text(), "Stopped"), rows.Length())
			expect.Equal(t, "the count of "+kind,
				harness.Decode[harness.List[harness.Item]](s.Get("/api/v1"+path+"&size=1")).Total, rows.Length())
		}
		stopped := len(s.Names("/api/v1/" + s.Mode + "/vms?state=stopped"))
		expect.Contains(t, "the overview", s.Get("/"+s.Mode).Find("a[href$='vms?state=stopped']").Parent().Text(),
			fmt.Sprint(stopped))
	})
}

func TestADeletedImageIsInTheBinAndCanOnlyBeDestroyed(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		const own = "northwind-base"
		s.Sim.With(func(c *sim.Cloud) {
			c.Image("Debian 12").Status = "DELETED"
			for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Image == c.Image(own) }) {
				vm.Image = c.Image("Debian 12") // what is in use cannot be destroyed
			}
		})
		image, api := s.Path("images/"+own), "/api/v1/"+s.Mode+"/recycle-bin?kind=images"
		s.Run("/api/v1"+image+"/delete", `{"confirm": "`+own+`"}`)
		bin := s.Get("/" + s.Mode + "/recycle-bin")
		expect.Contains(t, "its row", rowOf(bin, own), "The platform cannot restore it.", "Destroy")
		expect.Equal(t, "links that restore it", bin.Find("a[href='"+image+"/restore']").Length(), 0)
		expect.Equal(t, "whether the platform's own is listed", rowOf(bin, "Debian 12") != "", s.Mode == "admin")

		destroy := s.Get(bin.Find(fmt.Sprintf("a[href^='%s/delete']", image)).AttrOr("href", ""))
		s.Await(destroy.Submit("#form", nil).Submit("#form", url.Values{"_confirm": {own}}).JobID(), "succeeded")
		expect.Equal(t, "the last delete was for good", s.LastSent("image/delete", "permanently"), "true")
		expect.Lacks(t, "the bin afterwards", fmt.Sprint(s.Names(api)), own)
	})
}
