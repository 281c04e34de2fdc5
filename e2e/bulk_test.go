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

func TestABulkActionNamesWhatItWillTouch(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		stop := "/api/v1/" + s.Mode + "/vms/bulk/stop"
		body := `{"ids": ` + strings.Replace(s.VMIDs("web-01", "batch-01", "cache-01", "web-02", "web-01"), "]",
			", 99999]", 1) + `}`
		changes, already, refused := s.BulkPreview(stop, body)
		expect.Equal(t, "changes", changes, "[{web-01 Shut the VM down} {web-02 Shut the VM down}]")
		expect.Equal(t, "already so", already, "[{batch-01 }]")
		expect.Equal(t, "refused", refused,
			"[{cache-01 It is paused. Resume it first.} {#99999 It does not exist, or you have no access to it.}]")
		expect.Equal(t, "reads that the two share", len(s.Sim.Calls("k8s/list")), 1)
		expect.Equal(t, "writes of a preview", s.Writes(), nil)

		parent := s.Run(stop, body)
		expect.Equal(t, "outcomes", s.ChildStates(parent.ID), []string{"web-01 succeeded", "web-02 succeeded"})
		expect.Equal(t, "power", s.PowerOf("web-01", "web-02", "web-03", "cache-01"),
			[]string{"STOPPED", "STOPPED", "STARTED", "PAUSED"})
		expect.Contains(t, "the job's page", s.Get("/jobs/"+parent.ID).Text(), "Already sobatch-01", "cache-01, #99999")
		expect.Contains(t, "a second time", s.Post(stop, body).Expect(http.StatusConflict).Body, "None of them")
		s.KeptToItsAPIGroup()
	})
}

func TestAllThatMatchIsCheckedOnEachRow(t *testing.T) {
	w := harness.NewWorld(t)
	olga, stop := w.As(sim.Admin), adminAPI+"/vms/bulk/stop"
	w.Sim.Inject(sim.Fault{Path: "compute/list", Ignore: []string{"name", "rgId", "accountId", "techStatus"}})
	changes, already, _ := olga.BulkPreview(stop,
		fmt.Sprintf(`{"match": "q=WEB-0&state=started&group=%d"}`, w.VM("web-01").Group.ID))
	expect.Equal(t, "changes", changes+already,
		"[{web-01 Shut the VM down} {web-02 Shut the VM down} {web-03 Shut the VM down}][]")
	changes, _, _ = olga.BulkPreview(stop, fmt.Sprintf(`{"match": "account=%d"}`, w.VM("tracker-01").Group.Account.ID))
	expect.Contains(t, "an account's VMs", changes, "tracker-01")
	expect.Lacks(t, "an account's VMs", changes, "web-01")

	for body, field := range map[string]string{
		`{"match": "gruop=1"}`: "match", `{}`: "ids", `{"match": "q=web", "at_once": 0}`: "at_once",
		`{"match": "q=web", "atonce": 2}`: "atonce",
	} {
		expect.Equal(t, body, harness.Decode[harness.Problem](olga.Post(stop, body).
			Expect(http.StatusUnprocessableEntity)).Errors[0].Field, field)
	}
	olga.Post(adminAPI+"/vms/bulk/rename", `{"match": "q=web"}`).Expect(http.StatusNotFound)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestABulkJobStopsAtAFailureAndRetriesWhatIsLeft(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	release := w.Hold("compute/reboot", true)
	w.Sim.Inject(harness.Refusal("compute/reboot"))
	parent := anna.Submit(userAPI+"/vms/bulk/reboot",
		`{"match": "q=web-0", "at_once": 1, "stop_at_failure": true, "snapshot_first": true, "label": "patch"}`)
	expect.Eventually(t, "the first reboot", func() bool { return len(w.Writes()) == 2 })
	expect.Equal(t, "one at a time", anna.ChildStates(parent.ID),
		[]string{"web-01 running", "web-02 scheduled", "web-03 scheduled"})
	w.Restart()
	release()
	anna.Await(anna.Children(parent.ID)[0].ID, "needs_attention")
	anna.Decide(anna.Children(parent.ID)[0].ID, "happened")
	expect.Contains(t, "the failure", anna.Await(parent.ID, "failed").Error.Message, "2 of 3")
	expect.Equal(t, "outcomes", anna.ChildStates(parent.ID),
		[]string{"web-01 succeeded", "web-02 failed", "web-03 cancelled"})
	expect.Contains(t, "the job's page", anna.Get("/jobs/"+parent.ID).Text(), "not today")

	anna.Decide(parent.ID, "retry")
	anna.Await(parent.ID, "succeeded")
	for _, name := range []string{"web-01", "web-02", "web-03"} {
		expect.Equal(t, "reboots of "+name, w.VM(name).Reboots, 1)
	}
	expect.Equal(t, "snapshots", len(w.Sim.Calls("compute/snapshotCreate")), 3)
}

func TestAChildThatFindsItsWorkDoneSucceeds(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	release := w.Hold("compute/stop", true)
	parent := anna.Submit(userAPI+"/vms/bulk/stop", `{"at_once": 1, "ids": `+w.VMIDs("web-01", "web-02")+`}`)
	expect.Eventually(t, "the first stop", func() bool { return len(w.Writes()) == 1 })
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-02").TechStatus = "STOPPED" })
	release()
	anna.Await(parent.ID, "succeeded")
	expect.Equal(t, "the note", anna.Children(parent.ID)[1].Steps[0].Note, "It was so already.")
	expect.Equal(t, "writes", len(w.Writes()), 1)
}

func TestDestroyingManyNeedsTheirNumberTyped(t *testing.T) {
	w := harness.NewWorld(t)
	form := w.SignedIn(sim.Tenant).Get("/user/vms/bulk/delete?match=" + url.QueryEscape("q=web-0"))
	w.As(sim.Tenant).Run(userAPI+"/vms", strings.Replace(newVM(""), "app-01", "web-04", 1)) // which matches, but was not shown
	confirm := form.Submit("#form", url.Values{"permanently": {"true"}})
	expect.Contains(t, "a wrong number", confirm.Submit("#form", url.Values{"_confirm": {"4"}}).
		Expect(http.StatusUnprocessableEntity).Text(), "Type how many there are, 3,")
	page := confirm.Submit("#form", url.Values{"_confirm": {" 3 "}}).Expect(http.StatusOK)
	w.As(sim.Tenant).Await(strings.TrimPrefix(page.At.Path, "/jobs/"), "succeeded")
	expect.Equal(t, "what is left", w.As(sim.Tenant).Names(userAPI+"/vms?q=web-0"), []string{"web-04"})
}

func TestABulkJobTakesAThousandAtMost(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(1001))
	olga := w.As(sim.Admin)
	expect.Contains(t, "all that match", olga.Post(adminAPI+"/vms/bulk/stop", `{"match": ""}`).
		Expect(http.StatusConflict).Body, "at most 1000")
	expect.Contains(t, "IDs", olga.Post(adminAPI+"/vms/bulk/stop", `{"ids": "`+strings.Repeat("7, ", 1001)+`"}`).
		Expect(http.StatusUnprocessableEntity).Body, "at most 1000")
	expect.Equal(t, "VMs read", len(w.Sim.Calls("compute/get")), 0)
}

func TestSeveralVMsFromOneForm(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		create := "/api/v1/" + s.Mode + "/vms"
		for body, want := range map[string]string{
			strings.Replace(newVM(`, "count": 3`), "app-01", "web-00",
				1): "name: These names are taken, perhaps in the recycle bin: web-01, web-02",
			newVM(`, "count": 2, "disks": [{"disk": "spare-data"}]`):            "disks: An existing disk",
			strings.Replace(newVM(`, "count": 50`), "production", "staging", 1): "cpu: Over the quota",
			newVM(`, "count": 51`): "count: ",
		} {
			expect.Contains(t, body, s.Post(create, body).Expect(http.StatusUnprocessableEntity).Body, want)
		}

		s.Sim.Inject(harness.Refusal("compute/start"))
		parent := s.Await(s.Submit(create,
			strings.Replace(newVM(`, "count": 3, "ram": "1 GB", "cloud_init": "hostname: s3cr3t"`), "app-01", "app-09",
				1)).ID, "failed")
		s.Decide(parent.ID, "retry")
		s.Await(parent.ID, "succeeded")
		expect.Equal(t, "creates", len(s.Sim.Calls("kvmx86/create")), 3)
		page := s.Get("/jobs/" + parent.ID + "?mode=" + s.Mode).Text()
		for _, name := range []string{"app-09", "app-10", "app-11"} {
			vm := s.VM(name)
			expect.Equal(t, name, fmt.Sprint(vm.RAM, vm.TechStatus, vm.Userdata), "1024STARTEDhostname: s3cr3t")
			expect.Contains(t, "the job's page", page, fmt.Sprint(vm.NICs[0].IP))
		}
	})
}
