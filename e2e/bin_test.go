package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

func TestTheRecycleBinRestoresAndDestroysAcrossKinds(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		disk := s.path("disks/spare-data")
		s.run("/api/v1"+s.path("vms/batch-01/delete"), "{}")
		s.run("/api/v1"+disk+"/delete", "{}")
		s.sim.Inject(sim.Fault{Path: "lb/listDeleted", Status: http.StatusForbidden, Body: `"Forbidden"`})
		bin := s.get("/" + s.mode + "/recycle-bin").expect(http.StatusOK)
		contains(t, "the bin", bin.text(), "old-web", "Load balancers: You do not have the right")
		contains(t, "the latest", bin.find("tbody tr").Slice(0, 2).Text(), "spare-data", "batch-01", "just now", modeUsers[s.mode]+"@decs3o")
		equal(t, "one kind", s.names("/api/v1/"+s.mode+"/recycle-bin?kind=vms&q=batch"), []string{"batch-01"})
		lacks(t, "a neighbour's bin", s.as(sim.Neighbour).get("/user/recycle-bin").text(), "batch-01")

		finish := func(page reply) {
			s.await(strings.TrimPrefix(page.expect(http.StatusOK).at.Path, "/jobs/"), "succeeded")
		}
		finish(bin.submit(fmt.Sprintf("form[action$='%s/restore']", s.vmPath("batch-01")), nil).submit("#form", nil))
		equal(t, "the VM", fmt.Sprint(s.vm("batch-01").Status), "ENABLED")
		destroy := s.get(bin.find(fmt.Sprintf("a[href^='%s/delete']", disk)).AttrOr("href", ""))
		finish(destroy.submit("#form", nil).submit("#form", url.Values{"_confirm": {"spare-data"}}))
		lacks(t, "the bin afterwards", s.get("/"+s.mode+"/recycle-bin").text(), "spare-data", "batch-01")
		equal(t, "the last write", s.sim.Calls("disks/delete")[1].Params.Get("permanently"), "true")
	})
}
