package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

type auditLine struct{ Text, Outcome string }

// endedAudit waits for outcomes, as a download's is stored after its last byte has gone.
func endedAudit(admin *harness.Person, query string) (lines []auditLine) {
	admin.T.Helper()
	expect.Eventually(admin.T, "every outcome", func() bool {
		lines = harness.Decode[harness.List[auditLine]](admin.Get(adminAPI + "/audit?" + query).
			Expect(http.StatusOK)).Items
		return !slices.ContainsFunc(lines, func(l auditLine) bool { return l.Outcome == "unfinished" })
	})
	return lines
}

func TestThePlatformsAuditReadsAsSentences(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("vms/stage-app/clone", `{"name": "stage-copy"}`)
		s.Act("vms/web-01/stop", "{}")
		s.Sim.With(func(c *sim.Cloud) {
			vm := c.VM("web-01")
			for _, path := range []string{"cloudapi/compute/hibernate", "cloudapi/backup/delete", "cloudapi/rg/disable"} {
				call := vm.Audits[0]
				call.Path, call.At = path, time.Now()
				vm.Audits = append(vm.Audits, call)
			}
		})
		sentenceFor := func(vm, call string) string {
			return s.Get(s.Path("vms/"+vm) + "?tab=audit").Find(fmt.Sprintf("td [title$=%q]", call)).First().Text()
		}
		for call, want := range map[string]string{
			"compute/stop":      "Stop web-01",
			"kvmx86/create":     "Create web-01",
			"rg/disable":        "Disable a resource group",
			"compute/hibernate": "Call cloudapi/compute/hibernate",
			"backup/delete":     "Call cloudapi/backup/delete",
		} {
			expect.Equal(t, call, sentenceFor("web-01", call), want)
		}
		expect.Equal(t, "the call that made a clone", sentenceFor("stage-copy", "compute/clone"), "Clone a VM")
		expect.Contains(t, "the JSON", s.Get("/api/v1"+s.Path("vms/web-01")+"/tabs/audit").Body,
			`/compute/stop"`, `"Stop web-01"`)
	})
}

func TestTheAuditLogTellsHowEachJobEnded(t *testing.T) {
	w := harness.NewWorld(t)
	anna, olga := w.As(sim.Tenant), w.As(sim.Admin)
	allow := w.Sim.Inject(harness.Refusal("compute/start"))
	start := anna.Submit(userAPI+w.VMPath("batch-01")+"/start", "{}")
	anna.Await(start.ID, "failed")
	expect.Equal(t, "a failed job", endedAudit(olga, "event=job"), []auditLine{{"Asked for “Start” on batch-01", "failed"}})
	expect.Equal(t, "its badge", olga.Get("/admin/audit").Find(fmt.Sprintf("a[href*=%q] .bad", start.ID)).Text(), "Failed")

	allow()
	release := w.Hold("compute/start", false)
	anna.Decide(start.ID, "retry")
	expect.Contains(t, "during its retry", olga.Get("/admin/audit?event=job").Find("tbody").Text(), "Not finished")
	release()
	anna.Await(start.ID, "succeeded")
	made := anna.Run(userAPI+"/vms", newVM(""))

	_, err := w.Database().ExecContext(t.Context(), `DELETE FROM jobs`)
	expect.NoError(t, err)
	expect.Equal(t, "once the job itself is gone", endedAudit(olga, fmt.Sprint("q=%23", w.VM("batch-01").ID)),
		[]auditLine{{"Answered “Retry” to a job on batch-01", ""}, {"Asked for “Start” on batch-01", "succeeded"}})
	expect.Equal(t, "a create, by the ID that it got", endedAudit(olga, "q="+url.QueryEscape("#"+made.ResourceID)),
		[]auditLine{{"Asked for “Create VM” on app-01", "succeeded"}})
}

func TestEveryExportIsInTheAuditLog(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	for _, path := range []string{"/user/vms?format=csv", userAPI + "/disks?format=xlsx",
		"/user/bills?month=2026-03&format=xlsx", userAPI + "/usage?from=2026-03-01&format=csv",
		"/user/changes?format=csv", userAPI + w.VMPath("web-01") + "/terraform"} {
		anna.Get(path).Expect(http.StatusOK)
	}
	w.Sim.Inject(sim.Fault{Path: "image/list", Status: http.StatusForbidden, Body: `"not for you"`})
	anna.Get("/user/images?format=csv").Expect(http.StatusForbidden)
	expect.Equal(t, "the log", endedAudit(w.As(sim.Admin), "event=download&person=anna"), []auditLine{
		{"Exported images.csv", "failed"}, {"Used “Export to Terraform” on web-01", "succeeded"},
		{"Exported changes.csv", "succeeded"}, {"Exported usage-2026-03-01.csv", "succeeded"},
		{"Exported bills-2026-03.xlsx", "succeeded"}, {"Exported disks.xlsx", "succeeded"},
		{"Exported vms.csv", "succeeded"}})
}
