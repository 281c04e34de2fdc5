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
	"decort-console/internal/plan"
	"decort-console/internal/sim"
)

const (
	forOrders     = `{"reason": "It holds the orders"}`
	withAnother   = `{"reason": "It holds the orders", "second_person": true}`
	protectedText = "is protected"
)

// protect relies on a protection holding from the answer on.
func protect(s harness.Session, named, input string) {
	s.World.T.Helper()
	expect.Equal(s.World.T, "the job that protects "+named, s.Submit("/api/v1"+s.Path(named+"/protect"), input).State,
		"succeeded")
}

func forbiddenByProtection(s harness.Session, named, input string) {
	s.World.T.Helper()
	for _, query := range []string{"", "?dry_run=true"} {
		refusal := harness.Decode[harness.Problem](s.Post("/api/v1"+s.Path(named)+query, input).
			Expect(http.StatusConflict))
		expect.Contains(s.World.T, "the refusal of "+named, refusal.Detail, protectedText, "It holds the orders")
	}
}

func tenantOf(w *harness.World) harness.Session { return w.Session(w.As(sim.Tenant), "user") }

func diskNumber(s harness.Session, name string) string {
	return strings.TrimPrefix(s.Path("disks/"+name), "/"+s.Mode+"/disks/")
}

func TestAProtectedVMCannotBeLostUntilThatIsLifted(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		protect(s, "vms/db-01", forOrders)
		data := fmt.Sprintf(`{"disk": %s}`, diskNumber(s, "db-01-data"))
		for named, input := range map[string]string{
			"vms/db-01/delete": `{"permanently": true, "confirm": "db-01"}`, "vms/db-01/redeploy": "{}",
			"vms/db-01/rollback": `{"label": "weekly"}`, "vms/db-01/delete-disk": data, "vms/db-01/detach-disk": data,
			"disks/db-01-data/delete": "{}", "disks/db-01-data/detach": "{}",
			"disks/db-01-data/rollback":         `{"label": "weekly"}`,
			"resource-groups/production/delete": `{"with_contents": true}`,
			"accounts/northwind-retail/delete":  `{"with_contents": true}`,
		} {
			forbiddenByProtection(s, named, input)
		}
		s.Post("/api/v1"+s.Path("vms/db-01/delete"), runAt(time.Hour)).Expect(http.StatusConflict)
		s.Post("/api/v1"+s.Path("vms/db-01/protect"), forOrders).Expect(http.StatusConflict)
		expect.Equal(t, "writes", s.Writes(), nil)

		s.Act("vms/db-01/reboot", "{}")
		s.Act("vms/db-01/delete-snapshot", `{"label": "weekly", "confirm": "db-01"}`)
		s.Act("vms/web-01/delete", "{}")
		s.Act("vms/db-01/unprotect", `{"reason": "It has moved"}`)
		s.Post("/api/v1"+s.Path("vms/db-01/unprotect"), "{}").Expect(http.StatusConflict)
		s.Act("vms/db-01/delete", "{}")
		expect.Equal(t, "the VM", s.VM("db-01").Status, "DELETED")

		audit := s.As(sim.Admin).Get("/api/v1/admin/audit?q=db-01").Expect(http.StatusOK).Body
		expect.Contains(t, "the audit log", audit, `"protected"`, "It holds the orders", `"unprotected"`,
			"It has moved")
	})
}

func TestOnlyAnAdministratorProtectsAndGivesAReason(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := tenantOf(w), userAPI+w.VMPath("db-01")
	for _, input := range []string{"{}", `{"reason": " "}`, `{"reason": "a\nb"}`, `{"reason": "x", "second": true}`} {
		anna.Post(vm+"/protect", input).Expect(http.StatusUnprocessableEntity)
	}
	anna.Post(vm+"/protect?dry_run=true", forOrders).Expect(http.StatusOK)
	expect.Equal(t, "protections", len(anna.Names(vm+"/protection")), 0)

	keyed := anna.With("Idempotency-Key", "once")
	expect.Equal(t, "a copy's job", keyed.Submit(vm+"/protect", forOrders).ID, keyed.Submit(vm+"/protect", forOrders).
		ID)
	for _, action := range []string{"/protect", "/unprotect"} {
		w.As(sim.Reader).Forbidden(vm+action, forOrders)
		w.As("dmitry").Forbidden(vm+action, forOrders)
		w.As(sim.Neighbour).Post(vm+action, forOrders).Expect(http.StatusForbidden)
	}
	w.As(sim.Neighbour).Get(vm + "/protection").Expect(http.StatusForbidden)
	// The controller is not asked to make the change, so it cannot be left to decide.
	anna.Forbidden("/api/v1"+anna.Path("images/Debian 12/protect"), forOrders)
	w.Sim.Inject(sim.Fault{Path: "account/get", Status: http.StatusForbidden, Body: `"Forbidden"`})
	w.As("dmitry").Forbidden("/api/v1"+anna.Path("disks/spare-data/protect"), forOrders)
	w.Restart()
	expect.Equal(t, "protections", w.As(sim.Reader).Names(vm+"/protection"), []string{"db-01"})
}

func TestProtectionHoldsInTheRecycleBinOfAStorageEndpoint(t *testing.T) {
	w := harness.NewWorld(t)
	anna, olga := tenantOf(w), w.Session(w.As(sim.Admin), "admin")
	for _, named := range []string{"disks/spare-data", "vms/batch-01", "images/northwind-base"} {
		api := "/api/v1" + anna.Path(named)
		sep := harness.Peek(w, func(c *sim.Cloud) string { return c.VM("batch-01").Disks[0].Pool.SEP.Name })
		anna.Run(api+"/delete", `{"confirm": "northwind-base"}`)
		anna.Run(api+"/protect", forOrders)
		forbiddenByProtection(olga, "seps/"+sep+"/decommission", `{"erase": true}`)
		anna.Run(api+"/unprotect", "{}")
	}
}

func TestAClustersServiceProtectsItsNodes(t *testing.T) {
	w := harness.NewWorld(t)
	anna := tenantOf(w)
	cluster := harness.Peek(w, func(c *sim.Cloud) sim.Cluster { return *c.Cluster("shop-prod") })
	workers := cluster.Workers[0]
	anna.Run(fmt.Sprintf("%s/services/%d/protect", userAPI, cluster.Service.ID), forOrders)
	for _, s := range []harness.Session{anna, w.Session(w.As(sim.Admin), "admin")} {
		forbiddenByProtection(s, "clusters/shop-prod/remove-node", fmt.Sprintf(`{"node": %d}`, workers.VMs[0].ID))
		forbiddenByProtection(s, "clusters/shop-prod/delete-group", fmt.Sprintf(`{"group": %d}`, workers.ID))
		forbiddenByProtection(s, "clusters/shop-prod/shrink-masters", "{}")
	}
}

func TestProtectionReachesWhatIsLostIndirectly(t *testing.T) {
	w := harness.NewWorld(t)
	anna, olga := tenantOf(w), w.Session(w.As(sim.Admin), "admin")
	var worker, serviceVM, serviceDisk, sep string
	var workerID, serviceVMID, serviceGroup int
	w.Sim.With(func(c *sim.Cloud) {
		vm := c.Cluster("shop-prod").Workers[0].VMs[0]
		worker, workerID = vm.Name, vm.ID
		group := c.Services.Find(func(s *sim.Service) bool { return s.Name == "docflow" }).NodeGroup("app")
		serviceVM, serviceVMID, serviceGroup = group.VMs[0].Name, group.VMs[0].ID, group.ID
		serviceDisk, sep = fmt.Sprint(group.VMs[0].Disks[0].ID), c.VM("db-01").Disks[0].Pool.SEP.Name
	})
	data := fmt.Sprintf(`{"disk": %s}`, diskNumber(anna, "db-01-data"))
	node := fmt.Sprintf(`{"node": %d}`, workerID)
	type attempt struct {
		by           harness.Session
		named, input string
	}
	for protected, attempts := range map[string][]attempt{
		"disks/db-01-data": {
			{anna, "vms/db-01/delete", `{"delete_disks": true}`}, {anna, "vms/db-01/delete-disk", data},
			{anna, "vms/db-01/rollback", `{"label": "weekly"}`},
			{anna, "vms/db-01/redeploy", `{"image": "Debian 12", "data_disks": "DESTROY"}`},
			{anna, "resource-groups/production/delete", `{"with_contents": true}`}},
		"vms/" + worker: {{anna, "clusters/shop-prod/delete", "{}"}, {anna, "clusters/shop-prod/remove-node", node}},
		"clusters/shop-prod": {
			{anna, "clusters/shop-prod/remove-node", node}},
		"vms/" + serviceVM: {
			{anna, "services/docflow/delete", "{}"}, {anna, "services/docflow/rollback", `{"label": "before-upgrade"}`},
			{anna, "services/docflow/scale-group", fmt.Sprintf(`{"group": %d, "count": 1}`, serviceGroup)},
			{anna, "services/docflow/remove-group", fmt.Sprintf(`{"group": %d}`, serviceGroup)},
			{anna, "services/docflow/remove-vm", fmt.Sprintf(`{"vm": %d}`, serviceVMID)}},
		"services/docflow": { // which admin mode cannot read
			{olga, "resource-groups/Бухгалтерия/delete", `{"with_contents": true}`}},
		"resource-groups/production": {
			{anna, "vms/web-01/delete", "{}"}, {anna, "vms/web-01/move", `{"group": "staging"}`},
			{anna, "disks/db-01-data/delete", "{}"}, {anna, "vins/prod-net/delete", "{}"},
			{anna, "clusters/shop-prod/delete", "{}"}, {olga, "seps/" + sep + "/decommission", "{}"}},
		"accounts/northwind-retail": {
			{anna, "disks/spare-data/delete", "{}"}, {anna, "images/northwind-base/delete", "{}"},
			{olga, "resource-groups/staging/delete", "{}"}, {anna, "services/docflow/delete", "{}"}},
	} {
		protect(anna, protected, forOrders)
		for _, a := range attempts {
			forbiddenByProtection(a.by, a.named, a.input)
		}
		anna.Act(protected+"/unprotect", "{}")
	}
	protect(anna, "services/docflow", forOrders)
	protect(anna, "clusters/shop-prod", forOrders)
	for _, s := range []harness.Session{anna, olga} {
		api := "/api/v1/" + s.Mode
		expect.Equal(t, "over a disk", s.Names(api+"/disks/"+serviceDisk+"/protection"), []string{"docflow"})
		expect.Equal(t, "over a node", s.Names(api+w.VMPath(worker)+"/protection"), []string{"shop-prod"})
	}
	anna.Act("services/docflow/unprotect", "{}")
	anna.Run(userAPI+"/disks/"+serviceDisk+"/protect", forOrders)
	forbiddenByProtection(anna, "services/docflow/rollback", `{"label": "before-upgrade"}`)
	expect.Equal(t, "writes", w.Writes(), nil)

	protect(anna, "disks/db-01-data", forOrders)
	anna.Act("vms/db-01/delete", "{}") // which keeps the disk
}

// TestEveryIrreversiblePlanSaysWhatItLoses notices a new action that protection would not stop.
func TestEveryIrreversiblePlanSaysWhatItLoses(t *testing.T) {
	losesNoResource := []string{"vms/delete-snapshot", "disks/delete-snapshot", "services/delete-snapshot",
		"vms/repair-boot", "vms/evict-disk", "vms/clean-up-migration", "grids/purge-logs",
		"load-balancers/make-highly-available", "pci-devices/disable", "vgpus/deallocate"}
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		for _, action := range s.EveryAction() {
			forgets := func(p plan.Plan) bool { return p.Irreversible && len(p.Losses) == 0 }
			if slices.ContainsFunc(action.Plans, forgets) && !slices.Contains(losesNoResource, action.Name()) {
				t.Errorf("%s cannot be undone, and declares no loss", action.Name())
			}
		}
	})
}

func TestProtectionHoldsInTheRecycleBinAndFollowsAMove(t *testing.T) {
	w := harness.NewWorld(t)
	anna := tenantOf(w)
	protect(anna, "vms/stuck-01", forOrders)
	moved := url.Values{"computeId": {fmt.Sprint(w.VM("stuck-01").ID)}, "permanently": {"false"}}
	w.Sim.With(func(c *sim.Cloud) { c.VM("stuck-01").Group, c.VM("stuck-01").Status = c.Group("staging"), "ENABLED" })
	expect.Equal(t, "a delete past the console", w.Directly("compute/delete", moved).Code, http.StatusOK)
	forbiddenByProtection(anna, "vms/stuck-01/delete", `{"confirm": "stuck-01"}`)
	forbiddenByProtection(anna, "resource-groups/staging/delete", `{"with_contents": true}`)
	anna.Preview("resource-groups/production/delete", `{"with_contents": true}`)

	moved.Set("permanently", "true")
	expect.Equal(t, "a destroy past the console", w.Directly("compute/delete", moved).Code, http.StatusOK)
	anna.Preview("resource-groups/staging/delete", `{"with_contents": true}`)
}

func TestABulkDeleteLeavesOutWhatIsProtected(t *testing.T) {
	w := harness.NewWorld(t)
	anna, bulk := tenantOf(w), userAPI+"/vms/bulk/delete"
	protect(anna, "vms/web-01", forOrders)
	anna.Post(bulk, `{"ids": `+w.VMIDs("web-01")+`}`).Expect(http.StatusConflict)
	all := `{"at_once": 1, "ids": ` + w.VMIDs("web-01", "web-02", "web-03") + `}`
	_, _, refused := anna.BulkPreview(bulk, all)
	expect.Contains(t, "what is left out", refused, "web-01", protectedText)

	release := w.Hold("compute/stop", false)
	parent := anna.Submit(bulk, all)
	protect(anna, "vms/web-03", forOrders)
	release()
	anna.Await(parent.ID, "failed")
	anna.Decide(parent.ID, "retry")
	anna.Await(parent.ID, "failed")
	expect.Equal(t, "children", anna.ChildStates(parent.ID), []string{"web-02 succeeded", "web-03 failed"})
	expect.Equal(t, "writes", append(w.WritesTo("web-01"), w.WritesTo("web-03")...), nil)
}

func TestProtectionStopsJobsThatWereAcceptedEarlier(t *testing.T) {
	for name, input := range map[string]string{"alone": forOrders, "with a second person": withAnother} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			anna := tenantOf(w)
			on := func(vm, action string) string { return userAPI + w.VMPath(vm) + "/" + action }
			w.Sim.Inject(harness.Refusal("compute/delete"))
			failed := anna.Await(anna.Submit(on("batch-01", "delete"), "{}").ID, "failed")
			scheduled := anna.Submit(on("web-03", "delete"), runAt(time.Hour))
			releaseReboot, releaseStop := w.Hold("compute/reboot", false), w.Hold("compute/stop", true)
			anna.Submit(on("web-01", "reboot"), "{}")
			queued, begun := anna.Submit(on("web-01", "delete"), "{}"), anna.Submit(on("web-02", "delete"), "{}")
			anna.AwaitStep(begun.ID, slices.IndexFunc(begun.Steps, func(s harness.Step) bool {
				return strings.Contains(s.Title, "Shut")
			}), "sent")

			protect(anna.Session(anna.At(replicaIfShared(w)), "user"), "resource-groups/production", input)
			releaseReboot()
			releaseStop()
			anna.Decide(failed.ID, "retry")
			for _, j := range []harness.Job{failed, queued, begun} {
				expect.Contains(t, "why it failed", anna.Await(j.ID, "failed").Error.Message, protectedText)
			}
			w.Skip(time.Hour)
			expect.Contains(t, "why it failed", anna.AwaitPast(scheduled.ID, "failed").Error.Message, protectedText)
			expect.Equal(t, "deletes", len(w.Sim.Calls("compute/delete")), 0)
			expect.Equal(t, "power", w.PowerOf("web-01", "web-02", "web-03"), []string{"STARTED", "STARTED", "STARTED"})
		})
	}
}

func TestProtectionStopsJobsOfAnEarlierRelease(t *testing.T) {
	w, _ := openReleased(t)
	olga := w.Session(w.As(sim.Admin), "admin")
	protect(olga, "vms/tracker-01", forOrders) // whose delete has stopped it, and waits for a sign-in
	protect(olga, "vms/stage-app", withAnother)
	w.SignedIn(sim.Neighbour)
	w.MoveDueTimes(time.Now())
	for _, subject := range []string{"tracker-01", "staging"} {
		j := harness.Decode[harness.List[harness.Job]](olga.Get("/api/v1/jobs?q=" + subject)).Items
		failed := olga.Reach(j[len(j)-1].ID, "failed")
		expect.Contains(t, "why it failed", failed.Error.Message, protectedText)
	}
	expect.Equal(t, "the VMs", w.VM("tracker-01").Status+" "+w.VM("stage-app").Status, "ENABLED ENABLED")
}

// replicaIfShared is the address of another replica on PostgreSQL, and else the console's own.
func replicaIfShared(w *harness.World) string {
	if w.Config.Postgres == "" {
		return w.URL
	}
	return replica(w)
}

func TestAProtectionThatCannotBeCheckedStopsADelete(t *testing.T) {
	w := harness.NewWorld(t)
	anna := tenantOf(w)
	protect(anna, "clusters/shop-prod", forOrders)
	path := "/api/v1" + anna.Path("disks/db-01-data/delete")
	w.Sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusInternalServerError})
	anna.Post(path, "{}").Expect(http.StatusBadGateway)
	expect.Contains(t, "the page", anna.Get("/user"+w.VMPath("db-01")).Expect(http.StatusOK).Text(),
		"could not be read")
}

func TestProtectingFromThePages(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.SignedIn(sim.Tenant), "/user"+w.VMPath("db-01")
	stale := anna.Get(vm+"/delete").Submit("#form", nil)
	anna.Await(anna.Get(vm+"/protect").Send(url.Values{"reason": {"Orders <b>live</b> here"}}), "succeeded")
	expect.Contains(t, "a form that was open", stale.Submit("#form", nil).Text(), protectedText)

	for _, page := range []string{vm, tenantOf(w).Path("disks/db-01-data")} {
		shown := anna.Get(page)
		expect.Contains(t, page, shown.Find("#protection").Text(), "Orders <b>live</b> here", "Terraform")
		expect.Contains(t, "its menu", shown.Find("#actions [aria-disabled]").Text(), "db-01 is protected.")
	}
	expect.Contains(t, "a row's menu", anna.Get(vm+"/menu").Text(), "db-01 is protected.", "Lift protection")
	expect.Contains(t, "in Russian", anna.With("Accept-Language", "ru").Get(vm).Text(), "Под защитой")
	anna.Await(anna.Get(vm+"/unprotect").Send(nil), "succeeded")
	expect.Equal(t, "notices", anna.Get(vm).Find("#protection").Length(), 0)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestTheDemoProtectsItsDatabaseOnce(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	first := harness.StartProcess(t, nil, "demo", "--data-dir", dataDir)
	anna := harness.Stranger(t, first.URL)
	anna.ThroughSSO("decs3o", sim.Tenant)
	vm := userAPI + "/vms/" + harness.Decode[harness.List[harness.Item]](anna.Get(userAPI + "/vms?q=db-01")).
		Items[0].Key()
	anna.Post(vm+"/delete", "{}").Expect(http.StatusConflict)
	anna.Run(vm+"/unprotect", "{}")
	expect.NoError(t, first.Process.Kill())

	anna.URL = harness.StartProcess(t, nil, "demo", "--data-dir", dataDir).URL
	expect.Equal(t, "protections", len(anna.Names(vm+"/protection")), 0)
}
