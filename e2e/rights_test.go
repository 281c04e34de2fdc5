package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestAReaderIsOfferedNothingAndToldWhy(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Reader), "user")
	for _, named := range []string{"vms/web-01", "disks/db-01-data", "vins/prod-net", "load-balancers/shop-web",
		"clusters/shop-prod", "services/docflow", "floating-ips/shop-vip", "images/northwind-base",
		"resource-groups/staging", "accounts/northwind-retail"} {
		page := s.Get(s.Path(named)).Expect(http.StatusOK)
		expect.Contains(t, named, page.Find("#live .notice").Text(), "You may only read here")
		expect.Equal(t, named+": the badge", page.Find("#read-only").Length(), 1)
		expect.Equal(t, named+": live controls", page.Find("#live form, #live [data-panel], #live [data-handout]").
			Length(), 0)
		s.Post("/api/v1"+s.Path(named+"/delete"), "{}").Expect(http.StatusForbidden)
	}
	later := fmt.Sprintf(`{"run_at": %q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	s.Post("/api/v1"+s.Path("vms/web-01/stop"), later).Expect(http.StatusForbidden)
	s.Post("/api/v1/user/vms/bulk/stop", `{"ids": `+w.VMIDs("web-01", "web-02")+`}`).Expect(http.StatusForbidden)
	s.Post("/api/v1/user/vins", `{"name": "mine", "group": "staging"}`).Expect(http.StatusForbidden)
	for _, secret := range []string{"vms/web-01/password", "vms/web-01/console", "clusters/shop-prod/kubeconfig",
		"clusters/shop-prod/cloud-init"} {
		s.Get(s.Path(secret)).Expect(http.StatusForbidden).Harmless()
	}
	expect.Equal(t, "jobs", harness.Decode[harness.List[harness.Job]](s.Get("/api/v1/jobs")).Total, 0)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestARightOnAGroupOrAVMCountsBesideThatOnTheAccount(t *testing.T) {
	w := harness.NewWorld(t)
	anna, viktor := w.Session(w.As(sim.Tenant), "user"), w.Session(w.As(sim.Reader), "user")
	grant := fmt.Sprintf(`{"users": [{"user": %q, "right": "write"}]}`, sim.Reader)
	anna.Act("vms/db-01/grant-access", grant)
	anna.Act("resource-groups/staging/grant-access", grant)
	viktor.Act("vms/db-01/reboot", "{}")
	viktor.Act("disks/db-01-data/rename", `{"name": "orders"}`)
	viktor.Act("vms/stage-app/stop", "{}")
	viktor.Post("/api/v1"+viktor.Path("vms/web-01/stop"), "{}").Expect(http.StatusForbidden)
	refusal := viktor.Post("/api/v1"+viktor.Path("resource-groups/staging/quota"), `{"cpu": 99}`)
	expect.Contains(t, "the refusal", refusal.Expect(http.StatusForbidden).Body, "needs the right to administer")
	expect.Equal(t, "power", w.PowerOf("stage-app", "web-01"), []string{"STOPPED", "STARTED"})
}

func TestWhereTheListsDoNotSettleItTheControllerDecides(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.Inject(sim.Fault{Path: "rg/get", Status: http.StatusForbidden, Body: `"no"`})
	s := w.Session(w.As(sim.Reader), "user")
	s.Await(s.Submit("/api/v1"+s.Path("vins/prod-net/restart-router"), "{}").ID, "failed")
	expect.Equal(t, "writes", w.Writes(), []string{"vins/vnfdevRestart"})
}

func TestASuspendedAccountSaysSoEverywhere(t *testing.T) {
	w := harness.NewWorld(t)
	admin, anna := w.Session(w.As(sim.Admin), "admin"), w.Session(w.As(sim.Tenant), "user")
	account := anna.Path("accounts/northwind-retail")
	expect.Equal(t, "a tenant's form for the quota", anna.Get(account).Find("[href$='/quota']").Length(), 0)
	expect.Contains(t, "the preview", admin.Preview("accounts/northwind-retail/disable", "{}").String(),
		"may let the account's own administrators enable it again")
	admin.Act("accounts/northwind-retail/disable", "{}")
	for _, page := range []string{account, anna.Path("vms/web-01") + "?tab=audit", anna.Path("load-balancers/shop-web"),
		anna.Path("resource-groups/staging"), anna.Path("disks/spare-data")} {
		expect.Contains(t, page, anna.Get(page).Find("#live .notice").Text(), "northwind-retail is suspended")
	}
	expect.Contains(t, "the overview", anna.Get("/user").Text(), "Suspended accounts")
	expect.Lacks(t, "the account's buttons", anna.Get(account).Find("#live header").Text(), "Enable")
	anna.Post("/api/v1"+anna.Path("vms/web-01/start"), "{}").Expect(http.StatusConflict)
	expect.Equal(t, "power", w.PowerOf("web-01"), []string{"STOPPED"})
	anna.Run("/api/v1"+account+"/enable", "{}") // the route stays
}

func TestASuspensionMayLowerTheAdministratorsUntilItEnds(t *testing.T) {
	w := harness.NewWorld(t)
	admin, anna := w.Session(w.As(sim.Admin), "admin"), w.Session(w.As(sim.Tenant), "user")
	rights := func(c *sim.Cloud) (all []string) {
		for _, grant := range c.Account("northwind-retail").ACL {
			all = append(all, grant.User.Name+" "+grant.Right.String())
		}
		return slices.Sorted(slices.Values(all))
	}
	before, account := harness.Peek(w, rights), anna.Path("accounts/northwind-retail")
	admin.Act("accounts/northwind-retail/disable", `{"lower_rights": true}`)
	anna.Post("/api/v1"+account+"/enable", "{}").Expect(http.StatusForbidden)
	direct := w.Directly("account/enable", url.Values{"accountId": {path.Base(account)}})
	expect.Equal(t, "her own call", direct.Code, http.StatusForbidden)
	admin.Act("accounts/northwind-retail/enable", "{}")
	expect.Equal(t, "rights", harness.Peek(w, rights), before)
}
