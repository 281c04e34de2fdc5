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

func TestAJobsPageShowsWhatItMadeAndTheWaysOn(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		pathOf := func(j harness.Job) string { return "/jobs/" + j.ID + "?mode=" + s.Mode }
		created := s.Act("vms/new/create", newVM(""))
		page, vm := s.Get(pathOf(created)), s.VM("app-01")
		expect.Contains(t, "the new VM", page.Find("#subject").Text(),
			"What it made", "app-01", "Running", vm.NICs[0].IP.String())
		expect.Equal(t, "the way in", page.Find("#subject a:contains('Open console')").AttrOr("href", ""),
			s.Path("vms/app-01")+"/console")
		expect.Lacks(t, "the page", page.Body, harness.SecretMark)

		several := s.Act("vms/new/create", strings.Replace(newVM(`, "count": 2`), "app-01", "node-01", 1))
		size := harness.Peek(s.World, func(c *sim.Cloud) int { return c.VM("node-02").Disks[0].Size })
		table := s.TableText(pathOf(several))
		expect.Contains(t, "several VMs", table, s.VM("node-02").NICs[0].IP.String(), fmt.Sprint(" ", size, " GB"))
		expect.Lacks(t, "their disks", table, " 0 GB")

		page = s.Get(pathOf(s.Act("vms/app-01/add-disk", `{"name": "logs", "size": 17}`)))
		expect.Contains(t, "a part that it made", page.Find(".block:contains('What it made') tbody").Text(),
			"logs", "17 GB")

		page = s.Get(pathOf(s.Act("vms/app-01/stop", "{}")))
		expect.Contains(t, "a VM that was changed", page.Find("#subject").Text(), "As it is now", "Stopped", "Start")
		expect.Lacks(t, "what is not possible now", page.Find("#subject").Text(), "Open console")
		expect.Contains(t, "what next", page.Find("#next").Text(), "Revert", "Do it again")

		mend := s.Sim.Inject(sim.Fault{Path: "compute/get", Status: http.StatusInternalServerError})
		for _, j := range []harness.Job{created, several} {
			expect.Contains(t, "with no answer", s.Get(pathOf(j)).Expect(http.StatusOK).Text(), "could not be read")
		}
		mend()

		s.Sim.Inject(harness.Refusal("compute/start"))
		failed := s.Submit("/api/v1"+s.Path("vms/app-01/start"), "{}")
		s.Await(failed.ID, "failed")
		page = s.Get(pathOf(failed))
		expect.Contains(t, "after a failure", page.Find("#next").Text(), "Retry", "Back to the form")
		expect.Contains(t, "what it left", page.Find("#subject").Text(), "Stopped")
	})
}

func TestAJobsPageOffersNoWayIntoWhatWasDestroyed(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		created := s.Act("vms/new/create", newVM(""))
		destroyed := s.Act("vms/app-01/delete", `{"permanently": true, "confirm": "app-01"}`)
		for _, j := range []harness.Job{created, destroyed} {
			page := s.Get("/jobs/" + j.ID + "?mode=" + s.Mode)
			expect.Contains(t, j.Title, page.Find("#subject").Text(), "Destroyed")
			expect.Lacks(t, j.Title, page.Find("main").Text(), "Open app-01", "Reveal OS password")
		}
	})
}

func TestJobsAreFoundByAVMInABulkJobAndByAction(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	var ids []string
	for _, name := range []string{"web-01", "web-02", "web-03", "db-01", "cache-01"} {
		ids = append(ids, fmt.Sprint(w.VM(name).ID))
	}
	bulk := anna.Run(userAPI+"/vms/bulk/reboot", `{"ids": [`+strings.Join(ids, ",")+`]}`)
	anna.Run(userAPI+w.VMPath("batch-01")+"/start", "{}")
	children := anna.Children(bulk.ID)
	last := children[len(children)-1]
	expect.Lacks(t, "the bulk job's own subject", bulk.Subject, last.Subject)

	found := func(p *harness.Person, query string) (jobs []string) {
		for _, j := range harness.Decode[harness.List[harness.Job]](p.Get("/api/v1/jobs?" + query).
			Expect(http.StatusOK)).Items {
			jobs = append(jobs, j.Title+" "+j.Subject)
		}
		return jobs
	}
	for query, want := range map[string][]string{
		"q=" + last.Subject:                          {"Reboot " + last.Subject},
		"q=" + url.QueryEscape("#"+last.ResourceID):  {"Reboot " + last.Subject},
		"q=" + url.QueryEscape(`"`+last.Subject+`"`): {"Reboot " + last.Subject},
		"action=reboot":                              {"Reboot " + bulk.Subject},
		"action=reboot&q=" + last.Subject:            {"Reboot " + last.Subject},
		"action=start&q=" + last.Subject:             nil,
		"action=vms/start":                           {"Start batch-01"},
		"action=clusters/start":                      nil,
	} {
		expect.Equal(t, query, found(anna, query), want)
		expect.Equal(t, "a neighbour's "+query, found(w.As(sim.Neighbour), query), nil)
	}

	option := anna.Get("/jobs").Find("[name=action] [label='Virtual machines'] option[value$='/start']")
	page := anna.Get("/jobs?action=" + option.AttrOr("value", ""))
	expect.Equal(t, "the chosen action", page.Find("[name=action] [selected]").Text(), "Start")
	expect.Equal(t, "its jobs", textsOf(page, "tbody td:nth-child(2)"), []string{"batch-01"})
}
