package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"decort-console/internal/sim"
)

// These tests are of the promise that a job does only what was shown.

const destroyWithContents = `, "permanently": true, "with_contents": true, "confirm": "%s"`

func newVMIn(group, name string) string {
	return fmt.Sprintf(`{"name": %q, "group": %q, "image": "debian 12", "cpu": 1, "ram": 512, "start": false}`, name, group)
}

func TestANewVMInADoomedGroupStopsItsDelete(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		api := "/api/v1/" + s.mode
		doomed := s.submit("/api/v1"+s.path("resource-groups/Бухгалтерия/delete"), runAt(time.Hour, fmt.Sprintf(destroyWithContents, "Бухгалтерия")))
		s.run(api+"/vms", newVMIn("Бухгалтерия", "newcomer"))
		s.skip(time.Hour)
		refused := s.awaitPast(doomed.ID, "failed")
		contains(t, "the error", refused.Error.Message, "Nothing was sent", "newcomer")
		equal(t, "writes", s.writes(), []string{"kvmx86/create"})

		s.decide(doomed.ID, "retry") // which confirms nothing new
		s.await(doomed.ID, "failed")
		form := s.get(refused.FormURL).expect(http.StatusOK)
		contains(t, "the form", form.text(), "newcomer", "Destroy Бухгалтерия")
		s.await(form.submit("#form", nil).submit("#form", url.Values{"_confirm": {"Бухгалтерия"}}).jobID(), "succeeded")
		equal(t, "writes once it is confirmed", s.writes(), []string{"kvmx86/create", "rg/delete"})
	})
}

func TestOneVMFewerInADoomedGroupIsNoDifference(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Tenant), "user"}
	s.run(userAPI+"/vms", newVMIn("Бухгалтерия", "leaver"))
	doomed := s.submit("/api/v1"+s.path("resource-groups/Бухгалтерия/delete"), runAt(time.Hour, fmt.Sprintf(destroyWithContents, "Бухгалтерия")))
	s.run(userAPI+w.vmPath("leaver")+"/delete", `{"permanently": true, "confirm": "leaver"}`)
	w.skip(time.Hour)
	s.awaitPast(doomed.ID, "succeeded")
	equal(t, "writes", w.writes(), []string{"kvmx86/create", "compute/delete", "rg/delete"})
}

func TestConsentCoversWhatIsPastTheListedFew(t *testing.T) {
	w := newWorld(t, vms(400))
	s := session{w, w.as(sim.Tenant), "user"}
	remove, body := "/api/v1"+s.path("resource-groups/compute-farm/delete"), runAt(time.Hour, fmt.Sprintf(destroyWithContents, "compute-farm"))
	type affected struct{ Kind, ID, Name, Effect string }
	listed := decode[struct{ Affected []affected }](s.post(remove+"?dry_run=true", body).expect(http.StatusOK)).Affected
	inGroup := peek(w, func(c *sim.Cloud) []*sim.VM {
		return c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Name == "compute-farm" })
	})
	last := inGroup[len(inGroup)-1]
	want := affected{"vms", fmt.Sprint(last.ID), last.Name, "Virtual machines: is deleted with it"}
	equal(t, "the last of over 100 is listed", len(inGroup) > 100 && slices.Contains(listed, want), true)

	doomed := s.submit(remove, body)
	s.run(userAPI+"/vms", newVMIn("compute-farm", "newcomer"))
	w.skip(time.Hour)
	contains(t, "the error", s.awaitPast(doomed.ID, "failed").Error.Message, "newcomer")
}

func TestAJobDoesNotGoBeyondItsConsent(t *testing.T) {
	for name, c := range map[string]struct{ do, input, meanwhile, with, differs string }{
		"a value that was raised":   {"vms/web-02/resize", `, "ram": "8 GB"`, "vms/web-02/resize", `{"ram": "16 GB"}`, "Memory is now 16 GB"},
		"a value that was the same": {"vms/web-02/resize", `, "cpu": 4, "ram": "4 GB"`, "vms/web-02/resize", `{"ram": "16 GB"}`, "Memory is now 16 GB"},
		"a tag that was set":        {"vms/web-02/tag", `, "tags": "v=1"`, "vms/web-02/tag", `{"tags": "v=2"}`, "Value is now 2"},
		"a disk that was attached":  {"vms/web-02/delete", `, "delete_disks": true`, "vms/web-02/attach-disk", `{"disk": "spare-data"}`, "spare-data"},
		"a VM that was started":     {"vms/batch-01/resize", `, "cpu": 1`, "vms/batch-01/start", `{}`, "Shut the VM down"},
		"a VM that went to the bin": {"vms/batch-01/delete", ``, "vms/batch-01/delete", `{}`, "recycle bin already"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := session{w, w.as(sim.Tenant), "user"}
			scheduled := s.submit("/api/v1"+s.path(c.do), runAt(time.Hour, c.input))
			s.run("/api/v1"+s.path(c.meanwhile), c.with)
			writes := w.writes()
			w.skip(time.Hour)
			contains(t, "the error", s.awaitPast(scheduled.ID, "failed").Error.Message, c.differs)
			equal(t, "writes", w.writes(), writes)
		})
	}
}

func TestAJobMayReplaceWhatAnEarlierOneSets(t *testing.T) {
	w := newWorld(t)
	anna, resize := w.as(sim.Tenant), userAPI+w.vmPath("web-02")+"/resize"
	release := w.hold("compute/resize", false)
	anna.submit(resize, `{"ram": "6 GB"}`)
	anna.submit(resize, `{"ram": "8 GB"}`)
	anna.submit(resize, runAt(time.Hour, `, "ram": "10 GB"`))
	last := anna.submit(resize, runAt(time.Hour+time.Minute, `, "ram": "12 GB"`))
	release()
	w.skip(time.Hour + time.Minute)
	anna.awaitPast(last.ID, "succeeded")
	equal(t, "the size, and resizes", fmt.Sprint(w.sizeOf("web-02"), " ", len(w.writes())), "2 12288 4")
}

func TestADeleteThatWaitedIsHeldToItsConsentAgain(t *testing.T) {
	for name, reply := range map[string]gatewayReply{
		"for a busy gateway":     tooManyRequests("rg/delete", 0, ""),
		"for a person to answer": {path: "rg/delete", status: http.StatusBadGateway},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, behindGateway)
			s := session{w, w.as(sim.Tenant), "user"}
			rule := w.gateway.answer(reply)
			body := "{" + strings.TrimPrefix(fmt.Sprintf(destroyWithContents, "Бухгалтерия"), ",") + "}"
			doomed := s.submit("/api/v1"+s.path("resource-groups/Бухгалтерия/delete"), body)
			eventually(t, "the first try", func() bool { return rule.answered() > 0 })
			s.run(userAPI+"/vms", newVMIn("Бухгалтерия", "newcomer"))
			if reply.status == http.StatusBadGateway {
				s.await(doomed.ID, "needs_attention")
				s.decide(doomed.ID, "send-again")
			}
			contains(t, "the error", s.await(doomed.ID, "failed").Error.Message, "newcomer")
			equal(t, "writes", w.writes(), []string{"kvmx86/create"})
		})
	}
}

func TestAJobOfAnEarlierReleaseIsHeldToWhatItStored(t *testing.T) {
	w, anna := openReleased(t)
	scheduled := map[string]string{}
	for _, j := range decode[listOf[job]](anna.get("/api/v1/jobs?state=scheduled")).Items {
		scheduled[j.Subject] = j.ID
	}
	w.sim.With(func(c *sim.Cloud) {
		c.VM("ad-01").RAM *= 2
		c.VM("bastion").Group = c.Groups.Find(func(g *sim.Group) bool { return g.Name == "staging" })
	})
	w.moveDueTimes(time.Now())
	contains(t, "the resize", anna.awaitPast(scheduled["ad-01"], "failed").Error.Message, "Memory is now")
	contains(t, "the delete", anna.awaitPast(scheduled["staging"], "failed").Error.Message, "bastion")
	lacks(t, "writes", fmt.Sprint(w.writes()), "rg/delete")
}
