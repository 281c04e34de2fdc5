package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// These tests are of the promise that a job does only what was shown.

const destroyWithContents = `, "permanently": true, "with_contents": true, "confirm": "%s"`

func newVMIn(group, name string) string {
	return fmt.Sprintf(`{"name": %q, "group": %q, "image": "debian 12", "cpu": 1, "ram": 512, "start": false}`, name,
		group)
}

func TestANewVMInADoomedGroupStopsItsDelete(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		api := "/api/v1/" + s.Mode
		doomed := s.Submit("/api/v1"+s.Path("resource-groups/Бухгалтерия/delete"),
			runAt(time.Hour, fmt.Sprintf(destroyWithContents, "Бухгалтерия")))
		s.Run(api+"/vms", newVMIn("Бухгалтерия", "newcomer"))
		s.Skip(time.Hour)
		refused := s.AwaitPast(doomed.ID, "failed")
		expect.Contains(t, "the error", refused.Error.Message, "Nothing was sent", "newcomer")
		expect.Equal(t, "writes", s.Writes(), []string{"kvmx86/create"})

		s.Decide(doomed.ID, "retry") // which confirms nothing new
		s.Await(doomed.ID, "failed")
		form := s.Get(refused.FormURL).Expect(http.StatusOK)
		expect.Contains(t, "the form", form.Text(), "newcomer", "Destroy Бухгалтерия")
		s.Await(form.Submit("#form", nil).Submit("#form", url.Values{"_confirm": {"Бухгалтерия"}}).JobID(), "succeeded")
		expect.Equal(t, "writes once it is confirmed", s.Writes(), []string{"kvmx86/create", "rg/delete"})
	})
}

func TestOneVMFewerInADoomedGroupIsNoDifference(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	s.Run(userAPI+"/vms", newVMIn("Бухгалтерия", "leaver"))
	doomed := s.Submit("/api/v1"+s.Path("resource-groups/Бухгалтерия/delete"),
		runAt(time.Hour, fmt.Sprintf(destroyWithContents, "Бухгалтерия")))
	s.Run(userAPI+w.VMPath("leaver")+"/delete", `{"permanently": true, "confirm": "leaver"}`)
	w.Skip(time.Hour)
	s.AwaitPast(doomed.ID, "succeeded")
	expect.Equal(t, "writes", w.Writes(), []string{"kvmx86/create", "compute/delete", "rg/delete"})
}

func TestConsentCoversWhatIsPastTheListedFew(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(400))
	s := w.Session(w.As(sim.Tenant), "user")
	remove, body := "/api/v1"+s.Path("resource-groups/compute-farm/delete"),
		runAt(time.Hour, fmt.Sprintf(destroyWithContents, "compute-farm"))
	type affected struct{ Kind, ID, Name, Effect string }
	listed := harness.Decode[struct{ Affected []affected }](s.Post(remove+"?dry_run=true", body).
		Expect(http.StatusOK)).Affected
	inGroup := harness.Peek(w, func(c *sim.Cloud) []*sim.VM {
		return c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Name == "compute-farm" })
	})
	last := inGroup[len(inGroup)-1]
	want := affected{"vms", fmt.Sprint(last.ID), last.Name, "Virtual machines: is deleted with it"}
	expect.Equal(t, "the last of over 100 is listed", len(inGroup) > 100 && slices.Contains(listed, want), true)

	doomed := s.Submit(remove, body)
	s.Run(userAPI+"/vms", newVMIn("compute-farm", "newcomer"))
	w.Skip(time.Hour)
	expect.Contains(t, "the error", s.AwaitPast(doomed.ID, "failed").Error.Message, "newcomer")
}

func TestAJobDoesNotGoBeyondItsConsent(t *testing.T) {
	for name, c := range map[string]struct{ do, input, meanwhile, with, differs string }{
		"a value that was raised": {"vms/web-02/resize", `, "ram": "8 GB"`, "vms/web-02/resize", `{"ram": "16 GB"}`,
			"Memory is now 16 GB"},
		"a value that was the same": {"vms/web-02/resize", `, "cpu": 4, "ram": "4 GB"`, "vms/web-02/resize",
			`{"ram": "16 GB"}`, "Memory is now 16 GB"},
		"a tag that was set": {"vms/web-02/tag", `, "tags": "v=1"`, "vms/web-02/tag", `{"tags": "v=2"}`,
			"Value is now 2"},
		"a disk that was attached": {"vms/web-02/delete", `, "delete_disks": true`, "vms/web-02/attach-disk",
			`{"disk": "spare-data"}`, "spare-data"},
		"a VM that was started": {"vms/batch-01/resize", `, "cpu": 1`, "vms/batch-01/start", `{}`,
			"Shut the VM down"},
		"a VM that went to the bin": {"vms/batch-01/delete", ``, "vms/batch-01/delete", `{}`, "recycle bin already"},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			s := w.Session(w.As(sim.Tenant), "user")
			scheduled := s.Submit("/api/v1"+s.Path(c.do), runAt(time.Hour, c.input))
			s.Run("/api/v1"+s.Path(c.meanwhile), c.with)
			writes := w.Writes()
			w.Skip(time.Hour)
			expect.Contains(t, "the error", s.AwaitPast(scheduled.ID, "failed").Error.Message, c.differs)
			expect.Equal(t, "writes", w.Writes(), writes)
		})
	}
}

func TestAJobMayReplaceWhatAnEarlierOneSets(t *testing.T) {
	w := harness.NewWorld(t)
	anna, resize := w.As(sim.Tenant), userAPI+w.VMPath("web-02")+"/resize"
	release := w.Hold("compute/resize", false)
	anna.Submit(resize, `{"ram": "6 GB"}`)
	anna.Submit(resize, `{"ram": "8 GB"}`)
	anna.Submit(resize, runAt(time.Hour, `, "ram": "10 GB"`))
	last := anna.Submit(resize, runAt(time.Hour+time.Minute, `, "ram": "12 GB"`))
	release()
	w.Skip(time.Hour + time.Minute)
	anna.AwaitPast(last.ID, "succeeded")
	expect.Equal(t, "the size, and resizes", fmt.Sprint(w.SizeOf("web-02"), " ", len(w.Writes())), "2 12288 4")
}

func TestADeleteThatWaitedIsHeldToItsConsentAgain(t *testing.T) {
	for name, reply := range map[string]harness.GatewayReply{
		"for a busy gateway":     harness.TooManyRequests("rg/delete", 0, ""),
		"for a person to answer": {Path: "rg/delete", Status: http.StatusBadGateway},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t, harness.BehindGateway)
			s := w.Session(w.As(sim.Tenant), "user")
			rule := w.Gateway.Answer(reply)
			body := "{" + strings.TrimPrefix(fmt.Sprintf(destroyWithContents, "Бухгалтерия"), ",") + "}"
			doomed := s.Submit("/api/v1"+s.Path("resource-groups/Бухгалтерия/delete"), body)
			expect.Eventually(t, "the first try", func() bool { return rule.Answered() > 0 })
			s.Run(userAPI+"/vms", newVMIn("Бухгалтерия", "newcomer"))
			if reply.Status == http.StatusBadGateway {
				s.Await(doomed.ID, "needs_attention")
				s.Decide(doomed.ID, "send-again")
			}
			expect.Contains(t, "the error", s.Await(doomed.ID, "failed").Error.Message, "newcomer")
			expect.Equal(t, "writes", w.Writes(), []string{"kvmx86/create"})
		})
	}
}

func TestAJobOfAnEarlierReleaseIsHeldToWhatItStored(t *testing.T) {
	w, anna := openReleased(t)
	scheduled := map[string]string{}
	for _, j := range harness.Decode[harness.List[harness.Job]](anna.Get("/api/v1/jobs?state=scheduled")).Items {
		scheduled[j.Subject] = j.ID
	}
	w.Sim.With(func(c *sim.Cloud) {
		c.VM("ad-01").RAM *= 2
		c.VM("bastion").Group = c.Groups.Find(func(g *sim.Group) bool { return g.Name == "staging" })
	})
	w.MoveDueTimes(time.Now())
	expect.Contains(t, "the resize", anna.AwaitPast(scheduled["ad-01"], "failed").Error.Message, "Memory is now")
	expect.Contains(t, "the delete", anna.AwaitPast(scheduled["staging"], "failed").Error.Message, "bastion")
	expect.Lacks(t, "writes", fmt.Sprint(w.Writes()), "rg/delete")
}
