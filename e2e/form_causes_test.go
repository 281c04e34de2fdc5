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

func TestAQuotaThatNoFieldCanHelpIsBlamedOnNone(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	w.Sim.With(func(c *sim.Cloud) {
		quota := &c.Group("staging").Account.Quota
		quota.CPU, quota.PublicIPs, quota.GPUs = 1, 1, 0
	})
	for action, input := range map[string]string{
		"vms/web-01/clone": `{"name": "web-09"}`, "vms/web-01/attach-vgpu": `{"vgpu": 7}`,
		copyStaging: `{"name": "twin", "quotas": false}`, "load-balancers/shop-web/make-highly-available": "{}",
	} {
		problem := harness.Decode[harness.Problem](s.Post("/api/v1"+s.Path(action), input).
			Expect(http.StatusUnprocessableEntity))
		expect.Contains(t, action, problem.Errors[0].Detail, "Over the quota")
		expect.Equal(t, "the field of "+action, problem.Errors[0].Field, "")
	}
	form := s.Get(s.Path("vms/web-01/clone"))
	expect.Contains(t, "before a name is typed", form.Find("#form-summary").Text(), "Over the quota")
	expect.Equal(t, "fields that are blamed",
		form.Submit("#form", url.Values{"name": {"web-09"}}).Find("[aria-invalid=true]").Length(), 0)
}

func TestChoosingASnapshotToCloneLeavesTheVMRunning(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	form := s.Get(s.Path("vms/web-03/clone"))
	expect.Equal(t, "the box at first", form.Find("[name=stop][checked]").Length(), 1)
	s.Await(form.Send(url.Values{"name": {"web-04"}, "label": {"release-4.12"}}), "succeeded")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/clone"})
}

func TestANameThatIsEasyToConfuseGetsAWarning(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Admin), "admin")
	grids := s.Names(adminAPI + "/grids")
	for _, c := range []struct{ action, input, namesake string }{
		{"images/Debian 12/rename", `{"name": "Ubuntu 24.04"}`, "Ubuntu 24.04"},
		{"images/Debian 12/edit", `{"name": "ubuntu 24.04"}`, "Ubuntu 24.04"},
		{"images/new/create-virtual", `{"name": "Debian 12", "target": "Debian 12"}`, "Debian 12"},
		{"vms/batch-01/make-template", `{"name": "Debian 12"}`, "Debian 12"},
		{"grids/" + grids[0] + "/rename", fmt.Sprintf(`{"name": %q}`, grids[1]), grids[1]},
		{"disks/spare-data/rename", `{"name": "db-01-data"}`, "db-01-data"},
		{"vms/web-01/add-disk", `{"name": "Spare-Data", "size": 1}`, "spare-data"},
		{"accounts/helios-media/edit", `{"name": "Northwind-Retail"}`, "northwind-retail"},
		{"vms/web-02/rename", `{"name": "WEB-01"}`, "web-01"},
		{"vms/web-02/rename", `{"name": "WEB-02"}`, ""},
		{"vms/tracker-01/rename", `{"name": "WEB-01"}`, ""},
		{"disks/spare-data/rename", `{"name": "db-01"}`, ""},
	} {
		warnings := strings.Join(s.Preview(c.action, c.input).Warnings, " ")
		if c.namesake == "" {
			expect.Equal(t, c.action+c.input, warnings, "")
		} else {
			expect.Contains(t, c.action, warnings, "There is one named "+c.namesake+" already")
		}
	}

	// One that turns up after a job was accepted is no reason to fail it.
	release := w.Hold("compute/reboot", true)
	s.Submit("/api/v1"+s.Path("vms/web-01/reboot"), "{}")
	clone := s.Submit("/api/v1"+s.Path("vms/web-01/clone"), `{"name": "shop"}`)
	s.Act("vms/web-02/rename", `{"name": "Shop"}`)
	release()
	s.Await(clone.ID, "succeeded")
	expect.Equal(t, "the clone's size", w.SizeOf("shop"), w.SizeOf("web-01"))
}

func TestAFormWithNothingToChooseSaysWhyAndDoesNotGoOn(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Admin), "admin")
	for action, why := range map[string]string{
		"attach-device": "has no free device on its node", "attach-vgpu": "has no free vGPU",
		"detach-device": "PCI device", "attach-disk": "An unattached or shared disk of the same account",
	} {
		form := s.Get(s.Path("vms/metrics/" + action)).Expect(http.StatusOK)
		expect.Contains(t, action, form.Text(), "There is nothing to choose from.", why)
		expect.Equal(t, "buttons of "+action, form.Find("#form footer button").Length(), 0)
	}
	expect.Contains(t, "for a script", s.Post("/api/v1"+s.Path("vms/metrics/attach-device"), "{}").
		Expect(http.StatusUnprocessableEntity).Body, "device: There is nothing to choose from.")
	expect.Equal(t, "buttons with a disk to attach",
		s.Get(s.Path("vms/web-01/attach-disk")).Find("#form footer button").Length(), 1)
}
