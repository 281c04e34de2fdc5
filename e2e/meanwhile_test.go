package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/internal/sim"
)

// These tests are of what a job does when the cloud has changed while it waited, or between its tries.

// An ask is an action, as in actionCase.do, and the members of its JSON.
type ask struct{ do, members string }

func (a ask) now(s session) job { return s.submit("/api/v1"+s.path(a.do), "{"+a.members+"}") }

func (a ask) after(s session, delay time.Duration) job {
	return s.submit("/api/v1"+s.path(a.do), runAt(delay, strings.TrimSuffix(", "+a.members, ", ")))
}

func TestSendingAgainKeepsWhatOthersHaveSet(t *testing.T) {
	w := newWorld(t, behindGateway)
	s := session{w, w.as(sim.Tenant), "user"}
	w.gateway.answer(gatewayReply{path: "compute/update", times: 1, status: http.StatusBadGateway})
	rename := s.await(ask{"vms/web-02/edit", `"name": "shop-02"`}.now(s).ID, "needs_attention")
	w.sim.With(func(c *sim.Cloud) { c.VM("web-02").AutoStart = true })
	s.decide(rename.ID, "send-again")
	s.await(rename.ID, "succeeded")
	equal(t, "auto start", w.vm("shop-02").AutoStart, true)
}

func TestAJobThatGoesOnDoesNotCutBackWhatWasRaised(t *testing.T) {
	for decision, c := range map[string]struct {
		status int
		waits  string
	}{
		"send-again": {http.StatusBadGateway, "needs_attention"},
		"retry":      {http.StatusConflict, "failed"},
	} {
		t.Run(decision, func(t *testing.T) {
			w := newWorld(t)
			s := session{w, w.as(sim.Tenant), "user"}
			w.sim.Inject(sim.Fault{Path: "compute/resize", Times: 1, Status: c.status, Body: `"not today"`})
			edit := s.await(ask{"vms/web-02/edit", `"boot_disk": "100 GB", "ram": "8 GB"`}.now(s).ID, c.waits)
			equal(t, "what was done", w.writes(), []string{"compute/diskResize"})
			w.sim.With(func(c *sim.Cloud) { c.VM("web-02").RAM = 16384 })
			s.decide(edit.ID, decision)
			contains(t, "the error", s.await(edit.ID, "failed").Error.Message, "Memory is now 16 GB")
			equal(t, "the size", w.sizeOf("web-02"), "2 16384")
		})
	}
}

func TestARetriedRemovalDoesNotTakeWhatCameSince(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Tenant), "user"}
	w.sim.Inject(refusal("lb/backendServerDelete"))
	removal := s.await(ask{"load-balancers/shop-web/delete-backend", `"backend": "web"`}.now(s).ID, "failed")
	s.await(ask{"load-balancers/shop-web/publish", `"backend": "web", "port": 8443`}.now(s).ID, "succeeded")
	writes := w.writes()
	s.decide(removal.ID, "retry")
	contains(t, "the error", s.await(removal.ID, "failed").Error.Message, "did not confirm")
	equal(t, "writes", w.writes(), writes)
}

func TestAScheduledJobStopsAtALossThatWasNotShown(t *testing.T) {
	deleteWeekly := ask{"vms/db-01/delete-snapshot", `"label": "weekly", "confirm": "db-01"`}
	for name, c := range map[string]struct {
		scheduled ask
		meanwhile []ask
	}{
		"a new snapshot of a doomed VM": {
			ask{"vms/web-02/delete", `"permanently": true, "confirm": "web-02"`},
			[]ask{{"vms/web-02/snapshot", `"label": "keep"`}},
		},
		"another snapshot of the same name": {
			deleteWeekly,
			[]ask{deleteWeekly, {"vms/db-01/snapshot", `"label": "weekly"`}},
		},
		"a server that has become the last": {
			ask{"load-balancers/shop-web/remove-servers", `"backend": "web", "servers": "web-01"`},
			[]ask{{"load-balancers/shop-web/remove-servers", `"backend": "web", "servers": "web-02, web-03"`}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := session{w, w.as(sim.Tenant), "user"}
			scheduled := c.scheduled.after(s, time.Hour)
			for _, other := range c.meanwhile {
				s.await(other.now(s).ID, "succeeded")
			}
			writes := w.writes()
			w.skip(time.Hour)
			contains(t, "the error", s.awaitPast(scheduled.ID, "failed").Error.Message, "Nothing was sent")
			equal(t, "writes", w.writes(), writes)
		})
	}
}

func TestAScheduledConfigurationDoesNotDropANewField(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Admin), "admin"}
	config := s.get(s.path("seps/dc1-archive/configure")).values("#form").Get("config")
	config = strings.Replace(config, "{", `{"mine": "x",`, 1)
	scheduled := ask{"seps/dc1-archive/configure", fmt.Sprintf(`"config": %q`, config)}.after(s, time.Hour)
	s.await(ask{"seps/dc1-archive/set-field", `"field": "theirs", "value": "keep"`}.now(s).ID, "succeeded")
	writes := w.writes()
	w.skip(time.Hour)
	contains(t, "the error", s.awaitPast(scheduled.ID, "failed").Error.Message, "theirs")
	equal(t, "writes", w.writes(), writes)
}

func TestASuggestedValueStaysAsItWasShown(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Tenant), "user"}
	add := func(address string) ask {
		return ask{"load-balancers/shop-web/add-servers", fmt.Sprintf(`"backend": "web", "vms": [], "addresses": %q`, address)}
	}
	scheduled := add("10.10.0.77").after(s, time.Hour)
	s.await(add("10.10.0.78:9999").now(s).ID, "succeeded")
	w.skip(time.Hour)
	s.awaitPast(scheduled.ID, "succeeded")
	equal(t, "the last server", w.lastSent("lb/backendServerAdd", "address"), "10.10.0.77")
	lacks(t, "its port", w.lastSent("lb/backendServerAdd", "port"), "9999")
}

func TestAChangeAndItsReverseCanBothBeScheduled(t *testing.T) {
	for name, c := range map[string]struct {
		there, back ask
		last        string
	}{
		"a tag": {
			ask{"vms/web-02/tag", `"tags": "role=db"`},
			ask{"vms/web-02/tag", `"tags": "role=web"`},
			"compute/tagAdd",
		},
		"a service's group": {
			ask{"services/docflow/stop-group", `"group": "app"`},
			ask{"services/docflow/start-group", `"group": "app"`},
			"bservice/groupStart",
		},
		"a server's weight": {
			ask{"load-balancers/shop-web/edit-server", `"backend": "web", "server": "web-02", "weight": 0`},
			ask{"load-balancers/shop-web/edit-server", `"backend": "web", "server": "web-02", "weight": 100`},
			"lb/backendServerUpdate",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := session{w, w.as(sim.Tenant), "user"}
			there, back := c.there.after(s, time.Hour), c.back.after(s, 2*time.Hour)
			w.skip(time.Hour)
			s.awaitPast(there.ID, "succeeded")
			w.skip(time.Hour)
			s.awaitPast(back.ID, "succeeded")
			equal(t, "writes after the first", w.writes()[1:], []string{c.last})
		})
	}
}

func TestAValueThatIsTypedAgainUndoesTheJobAhead(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.signedIn(sim.Tenant), "user"}
	release := w.hold("compute/update", false)
	ask{"vms/web-02/edit", `"name": "shop-02"`}.now(s)
	b := w.inBrowser(sim.Tenant)
	b.visit(s.path("vms/web-02/edit"))
	b.fill("Name", "web-02")
	b.clickOn(`document.querySelector("#form footer .primary")`)
	id := waitFor[string](b, `location.pathname.split("/jobs/")[1]`)
	release()
	s.await(id, "succeeded")
	equal(t, "writes", w.writesTo("web-02"), []string{"update", "update"})
}

func TestAFailedChildLeadsToAFormWithItsSnapshotFirst(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	w.sim.Inject(refusal("compute/snapshotCreate"))
	body := `{"ids": ` + w.ids("web-02") + `, "snapshot_first": true, "label": "safe"}`
	parent := anna.await(anna.submit(userAPI+"/vms/bulk/delete", body).ID, "failed")
	form := anna.get(anna.job(anna.children(parent.ID)[0].ID).FormURL).expect(http.StatusOK)
	anna.await(form.send(url.Values{}), "succeeded")
	equal(t, "writes", w.writes(), []string{"compute/snapshotCreate", "compute/stop", "compute/delete"})
}

func TestAParentSaysThatAChildLeftAVMOff(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	w.sim.Inject(refusal("compute/delete"))
	w.sim.Inject(refusal("compute/start"))
	parent := anna.await(anna.submit(userAPI+"/vms/bulk/delete", `{"ids": `+w.ids("web-02")+`}`).ID, "failed")
	equal(t, "power", w.powerOf("web-02"), []string{"STOPPED"})
	contains(t, "the parent's alert", parent.Alert, "It may be off")
}
