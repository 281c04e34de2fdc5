package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// These tests are of what a job does when the cloud has changed while it waited, or between its tries.

// An ask is an action, as in ActionCase.do, and the members of its JSON.
type ask struct{ do, members string }

func (a ask) now(s harness.Session) harness.Job {
	return s.Submit("/api/v1"+s.Path(a.do), "{"+a.members+"}")
}

func (a ask) after(s harness.Session, delay time.Duration) harness.Job {
	return s.Submit("/api/v1"+s.Path(a.do), runAt(delay, strings.TrimSuffix(", "+a.members, ", ")))
}

func TestSendingAgainKeepsWhatOthersHaveSet(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	s := w.Session(w.As(sim.Tenant), "user")
	w.Gateway.Answer(harness.GatewayReply{Path: "compute/update", Times: 1, Status: http.StatusBadGateway})
	rename := s.Await(ask{"vms/web-02/edit", `"name": "shop-02"`}.now(s).ID, "needs_attention")
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-02").AutoStart = true })
	s.Decide(rename.ID, "send-again")
	s.Await(rename.ID, "succeeded")
	expect.Equal(t, "auto start", w.VM("shop-02").AutoStart, true)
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
			w := harness.NewWorld(t)
			s := w.Session(w.As(sim.Tenant), "user")
			w.Sim.Inject(sim.Fault{Path: "compute/resize", Times: 1, Status: c.status, Body: `"not today"`})
			edit := s.Await(ask{"vms/web-02/edit", `"boot_disk": "100 GB", "ram": "8 GB"`}.now(s).ID, c.waits)
			expect.Equal(t, "what was done", w.Writes(), []string{"compute/diskResize"})
			w.Sim.With(func(c *sim.Cloud) { c.VM("web-02").RAM = 16384 })
			s.Decide(edit.ID, decision)
			expect.Contains(t, "the error", s.Await(edit.ID, "failed").Error.Message, "Memory is now 16 GB")
			expect.Equal(t, "the size", w.SizeOf("web-02"), "2 16384")
		})
	}
}

func TestARetriedRemovalDoesNotTakeWhatCameSince(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	w.Sim.Inject(harness.Refusal("lb/backendServerDelete"))
	removal := s.Await(ask{"load-balancers/shop-web/delete-backend", `"backend": "web"`}.now(s).ID, "failed")
	s.Await(ask{"load-balancers/shop-web/publish", `"backend": "web", "port": 8443`}.now(s).ID, "succeeded")
	writes := w.Writes()
	s.Decide(removal.ID, "retry")
	expect.Contains(t, "the error", s.Await(removal.ID, "failed").Error.Message, "did not confirm")
	expect.Equal(t, "writes", w.Writes(), writes)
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
			w := harness.NewWorld(t)
			s := w.Session(w.As(sim.Tenant), "user")
			scheduled := c.scheduled.after(s, time.Hour)
			for _, other := range c.meanwhile {
				s.Await(other.now(s).ID, "succeeded")
			}
			writes := w.Writes()
			w.Skip(time.Hour)
			expect.Contains(t, "the error", s.AwaitPast(scheduled.ID, "failed").Error.Message, "Nothing was sent")
			expect.Equal(t, "writes", w.Writes(), writes)
		})
	}
}

func TestAScheduledConfigurationDoesNotDropANewField(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Admin), "admin")
	config := s.Get(s.Path("seps/dc1-archive/configure")).Values("#form").Get("config")
	config = strings.Replace(config, "{", `{"mine": "x",`, 1)
	scheduled := ask{"seps/dc1-archive/configure", fmt.Sprintf(`"config": %q`, config)}.after(s, time.Hour)
	s.Await(ask{"seps/dc1-archive/set-field", `"field": "theirs", "value": "keep"`}.now(s).ID, "succeeded")
	writes := w.Writes()
	w.Skip(time.Hour)
	expect.Contains(t, "the error", s.AwaitPast(scheduled.ID, "failed").Error.Message, "theirs")
	expect.Equal(t, "writes", w.Writes(), writes)
}

func TestASuggestedValueStaysAsItWasShown(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	add := func(address string) ask {
		return ask{"load-balancers/shop-web/add-servers",
			fmt.Sprintf(`"backend": "web", "vms": [], "addresses": %q`, address)}
	}
	scheduled := add("10.10.0.77").after(s, time.Hour)
	s.Await(add("10.10.0.78:9999").now(s).ID, "succeeded")
	w.Skip(time.Hour)
	s.AwaitPast(scheduled.ID, "succeeded")
	expect.Equal(t, "the last server", w.LastSent("lb/backendServerAdd", "address"), "10.10.0.77")
	expect.Lacks(t, "its port", w.LastSent("lb/backendServerAdd", "port"), "9999")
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
			w := harness.NewWorld(t)
			s := w.Session(w.As(sim.Tenant), "user")
			there, back := c.there.after(s, time.Hour), c.back.after(s, 2*time.Hour)
			w.Skip(time.Hour)
			s.AwaitPast(there.ID, "succeeded")
			w.Skip(time.Hour)
			s.AwaitPast(back.ID, "succeeded")
			expect.Equal(t, "writes after the first", w.Writes()[1:], []string{c.last})
		})
	}
}

func TestAValueThatIsTypedAgainUndoesTheJobAhead(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	release := w.Hold("compute/update", false)
	ask{"vms/web-02/edit", `"name": "shop-02"`}.now(s)
	b := w.InBrowser(sim.Tenant)
	b.Visit(s.Path("vms/web-02/edit"))
	b.Fill("Name", "web-02")
	b.ClickOn(`document.querySelector("#form footer .primary")`)
	id := harness.WaitFor[string](b, `location.pathname.split("/jobs/")[1]`)
	release()
	s.Await(id, "succeeded")
	expect.Equal(t, "writes", w.WritesTo("web-02"), []string{"update", "update"})
}

func TestAFailedChildLeadsToAFormWithItsSnapshotFirst(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	w.Sim.Inject(harness.Refusal("compute/snapshotCreate"))
	body := `{"ids": ` + w.VMIDs("web-02") + `, "snapshot_first": true, "label": "safe"}`
	parent := anna.Await(anna.Submit(userAPI+"/vms/bulk/delete", body).ID, "failed")
	form := anna.Get(anna.Job(anna.Children(parent.ID)[0].ID).FormURL).Expect(http.StatusOK)
	anna.Await(form.Send(url.Values{}), "succeeded")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/snapshotCreate", "compute/stop", "compute/delete"})
}

func TestAParentSaysThatAChildLeftAVMOff(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	w.Sim.Inject(harness.Refusal("compute/delete"))
	w.Sim.Inject(harness.Refusal("compute/start"))
	parent := anna.Await(anna.Submit(userAPI+"/vms/bulk/delete", `{"ids": `+w.VMIDs("web-02")+`}`).ID, "failed")
	expect.Equal(t, "power", w.PowerOf("web-02"), []string{"STOPPED"})
	expect.Contains(t, "the parent's alert", parent.Alert, "It may be off")
}
