package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

func (p *person) children(parent string) []job {
	p.t.Helper()
	return decode[listOf[job]](p.get("/api/v1/jobs?size=1000&parent=" + parent).expect(http.StatusOK)).Items
}

func (p *person) childStates(parent string) (states []string) {
	p.t.Helper()
	for _, child := range p.children(parent) {
		states = append(states, child.Subject+" "+child.State)
	}
	return states
}

// ids is a JSON list of VMs' IDs.
func (w *world) ids(names ...string) string {
	var ids []string
	for _, name := range names {
		ids = append(ids, fmt.Sprint(w.vm(name).ID))
	}
	return "[" + strings.Join(ids, ", ") + "]"
}

func (w *world) powerOf(names ...string) (states []string) {
	for _, name := range names {
		states = append(states, fmt.Sprint(w.vm(name).TechStatus))
	}
	return states
}

// bulkPreview gives what a dry run says will change, is already so, and may not be touched.
func (p *person) bulkPreview(path, body string) (changes, already, refused string) {
	p.t.Helper()
	type entry struct{ Name, Effect string }
	preview := decode[struct{ Changes, Already, Refused []entry }](p.post(path+"?dry_run=true", body).expect(http.StatusOK))
	return fmt.Sprint(preview.Changes), fmt.Sprint(preview.Already), fmt.Sprint(preview.Refused)
}

func TestABulkActionNamesWhatItWillTouch(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		stop := "/api/v1/" + s.mode + "/vms/bulk/stop"
		body := `{"ids": ` + strings.Replace(s.ids("web-01", "batch-01", "cache-01", "web-02", "web-01"), "]", ", 99999]", 1) + `}`
		changes, already, refused := s.bulkPreview(stop, body)
		equal(t, "changes", changes, "[{web-01 Shut the VM down} {web-02 Shut the VM down}]")
		equal(t, "already so", already, "[{batch-01 }]")
		equal(t, "refused", refused, "[{cache-01 It is paused. Resume it first.} {#99999 It does not exist, or you have no access to it.}]")
		equal(t, "reads that the two share", len(s.sim.Calls("k8s/list")), 1)
		equal(t, "writes of a preview", s.writes(), nil)

		parent := s.run(stop, body)
		equal(t, "outcomes", s.childStates(parent.ID), []string{"web-01 succeeded", "web-02 succeeded"})
		equal(t, "power", s.powerOf("web-01", "web-02", "web-03", "cache-01"), []string{"STOPPED", "STOPPED", "STARTED", "PAUSED"})
		contains(t, "the job's page", s.get("/jobs/"+parent.ID).text(), "Already sobatch-01", "cache-01, #99999")
		contains(t, "a second time", s.post(stop, body).expect(http.StatusConflict).body, "None of them")
		s.keptToItsAPIGroup()
	})
}

func TestAllThatMatchIsCheckedOnEachRow(t *testing.T) {
	w := newWorld(t)
	olga, stop := w.as(sim.Admin), adminAPI+"/vms/bulk/stop"
	w.sim.Inject(sim.Fault{Path: "compute/list", Ignore: []string{"name", "rgId", "accountId", "techStatus"}})
	changes, already, _ := olga.bulkPreview(stop, fmt.Sprintf(`{"match": "q=WEB-0&state=started&group=%d"}`, w.vm("web-01").Group.ID))
	equal(t, "changes", changes+already, "[{web-01 Shut the VM down} {web-02 Shut the VM down} {web-03 Shut the VM down}][]")
	changes, _, _ = olga.bulkPreview(stop, fmt.Sprintf(`{"match": "account=%d"}`, w.vm("tracker-01").Group.Account.ID))
	contains(t, "an account's VMs", changes, "tracker-01")
	lacks(t, "an account's VMs", changes, "web-01")

	for body, field := range map[string]string{
		`{"match": "gruop=1"}`: "match", `{}`: "ids", `{"match": "q=web", "at_once": 0}`: "at_once", `{"match": "q=web", "atonce": 2}`: "atonce",
	} {
		equal(t, body, decode[problem](olga.post(stop, body).expect(http.StatusUnprocessableEntity)).Errors[0].Field, field)
	}
	olga.post(adminAPI+"/vms/bulk/rename", `{"match": "q=web"}`).expect(http.StatusNotFound)
	equal(t, "writes", w.writes(), nil)
}

func TestABulkJobStopsAtAFailureAndRetriesWhatIsLeft(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	release := w.hold("compute/reboot", true)
	w.sim.Inject(refusal("compute/reboot"))
	parent := anna.submit(userAPI+"/vms/bulk/reboot", `{"match": "q=web-0", "at_once": 1, "stop_at_failure": true, "snapshot_first": true, "label": "patch"}`)
	eventually(t, "the first reboot", func() bool { return len(w.writes()) == 2 })
	equal(t, "one at a time", anna.childStates(parent.ID), []string{"web-01 running", "web-02 scheduled", "web-03 scheduled"})
	w.restart()
	release()
	anna.await(anna.children(parent.ID)[0].ID, "needs_attention")
	anna.decide(anna.children(parent.ID)[0].ID, "happened")
	contains(t, "the failure", anna.await(parent.ID, "failed").Error.Message, "2 of 3")
	equal(t, "outcomes", anna.childStates(parent.ID), []string{"web-01 succeeded", "web-02 failed", "web-03 cancelled"})
	contains(t, "the job's page", anna.get("/jobs/"+parent.ID).text(), "not today")

	anna.decide(parent.ID, "retry")
	anna.await(parent.ID, "succeeded")
	for _, name := range []string{"web-01", "web-02", "web-03"} {
		equal(t, "reboots of "+name, w.vm(name).Reboots, 1)
	}
	equal(t, "snapshots", len(w.sim.Calls("compute/snapshotCreate")), 3)
}

func TestAChildThatFindsItsWorkDoneSucceeds(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	release := w.hold("compute/stop", true)
	parent := anna.submit(userAPI+"/vms/bulk/stop", `{"at_once": 1, "ids": `+w.ids("web-01", "web-02")+`}`)
	eventually(t, "the first stop", func() bool { return len(w.writes()) == 1 })
	w.sim.With(func(c *sim.Cloud) { c.VM("web-02").TechStatus = "STOPPED" })
	release()
	anna.await(parent.ID, "succeeded")
	equal(t, "the note", anna.children(parent.ID)[1].Steps[0].Note, "It was so already.")
	equal(t, "writes", len(w.writes()), 1)
}

func TestDestroyingManyNeedsTheirNumberTyped(t *testing.T) {
	w := newWorld(t)
	form := w.signedIn(sim.Tenant).get("/user/vms/bulk/delete?match=" + url.QueryEscape("q=web-0"))
	w.as(sim.Tenant).run(userAPI+"/vms", strings.Replace(newVM(""), "app-01", "web-04", 1)) // which matches, but was not shown
	confirm := form.submit("#form", url.Values{"permanently": {"true"}})
	contains(t, "a wrong number", confirm.submit("#form", url.Values{"_confirm": {"4"}}).expect(http.StatusUnprocessableEntity).text(), "Type how many there are, 3,")
	page := confirm.submit("#form", url.Values{"_confirm": {" 3 "}}).expect(http.StatusOK)
	w.as(sim.Tenant).await(strings.TrimPrefix(page.at.Path, "/jobs/"), "succeeded")
	equal(t, "what is left", w.as(sim.Tenant).names(userAPI+"/vms?q=web-0"), []string{"web-04"})
}

func TestABulkJobTakesAThousandAtMost(t *testing.T) {
	w := newWorld(t, vms(1001))
	olga := w.as(sim.Admin)
	contains(t, "all that match", olga.post(adminAPI+"/vms/bulk/stop", `{"match": ""}`).expect(http.StatusConflict).body, "at most 1000")
	contains(t, "IDs", olga.post(adminAPI+"/vms/bulk/stop", `{"ids": "`+strings.Repeat("7, ", 1001)+`"}`).expect(http.StatusUnprocessableEntity).body, "at most 1000")
	equal(t, "VMs read", len(w.sim.Calls("compute/get")), 0)
}

func TestSeveralVMsFromOneForm(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		create := "/api/v1/" + s.mode + "/vms"
		for body, want := range map[string]string{
			strings.Replace(newVM(`, "count": 3`), "app-01", "web-00", 1):       "name: These names are taken, perhaps in the recycle bin: web-01, web-02",
			newVM(`, "count": 2, "disks": [{"disk": "spare-data"}]`):            "disks: An existing disk",
			strings.Replace(newVM(`, "count": 50`), "production", "staging", 1): "cpu: Over the quota",
			newVM(`, "count": 51`): "count: ",
		} {
			contains(t, body, s.post(create, body).expect(http.StatusUnprocessableEntity).body, want)
		}

		s.sim.Inject(refusal("compute/start"))
		parent := s.await(s.submit(create, strings.Replace(newVM(`, "count": 3, "ram": "1 GB", "cloud_init": "hostname: s3cr3t"`), "app-01", "app-09", 1)).ID, "failed")
		s.decide(parent.ID, "retry")
		s.await(parent.ID, "succeeded")
		equal(t, "creates", len(s.sim.Calls("kvmx86/create")), 3)
		page := s.get("/jobs/" + parent.ID + "?mode=" + s.mode).text()
		for _, name := range []string{"app-09", "app-10", "app-11"} {
			vm := s.vm(name)
			equal(t, name, fmt.Sprint(vm.RAM, vm.TechStatus, vm.Userdata), "1024STARTEDhostname: s3cr3t")
			contains(t, "the job's page", page, fmt.Sprint(vm.NICs[0].IP))
		}
	})
}
