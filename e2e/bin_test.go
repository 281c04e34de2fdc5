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

func TestTheRecycleBinRestoresAndDestroysAcrossKinds(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		disk := s.Path("disks/spare-data")
		s.Run("/api/v1"+s.Path("vms/batch-01/delete"), "{}")
		s.Run("/api/v1"+disk+"/delete", "{}")
		s.Sim.Inject(sim.Fault{Path: "lb/listDeleted", Status: http.StatusForbidden, Body: `"Forbidden"`})
		bin := s.Get("/" + s.Mode + "/recycle-bin").Expect(http.StatusOK)
		expect.Contains(t, "the bin", bin.Text(), "old-web", "Load balancers: You do not have the right")
		expect.Contains(t, "the latest", bin.Find("tbody tr").Slice(0, 2).Text(), "spare-data", "batch-01", "just now",
			harness.ModeUsers[s.Mode]+"@decs3o")
		expect.Equal(t, "one kind", s.Names("/api/v1/"+s.Mode+"/recycle-bin?kind=vms&q=batch"), []string{"batch-01"})
		expect.Lacks(t, "a neighbour's bin", s.As(sim.Neighbour).Get("/user/recycle-bin").Text(), "batch-01")

		finish := func(page harness.Reply) {
			s.Await(strings.TrimPrefix(page.Expect(http.StatusOK).At.Path, "/jobs/"), "succeeded")
		}
		restore := s.Get(bin.Find(fmt.Sprintf("a[href$='%s/restore']", s.VMPath("batch-01"))).AttrOr("href", ""))
		finish(restore.Submit("#form", nil).Submit("#form", nil))
		expect.Equal(t, "the VM", fmt.Sprint(s.VM("batch-01").Status), "ENABLED")
		destroy := s.Get(bin.Find(fmt.Sprintf("a[href^='%s/delete']", disk)).AttrOr("href", ""))
		finish(destroy.Submit("#form", nil).Submit("#form", url.Values{"_confirm": {"spare-data"}}))
		expect.Lacks(t, "the bin afterwards", s.Get("/"+s.Mode+"/recycle-bin").Text(), "spare-data", "batch-01")
		expect.Equal(t, "the last write", s.Sim.Calls("disks/delete")[1].Params.Get("permanently"), "true")
	})
}
