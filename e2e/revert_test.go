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

func revertOf(j harness.Job) string { return "/api/v1/jobs/" + j.ID + "/revert" }

func revertWarnings(s harness.Session, j harness.Job) string {
	s.World.T.Helper()
	preview := harness.Decode[harness.Preview](s.Post(revertOf(j)+"?dry_run=true", "").Expect(http.StatusOK))
	return strings.Join(preview.Warnings, "\n")
}

func expectNoRevert(s harness.Session, j harness.Job, cause string) {
	s.World.T.Helper()
	expect.Contains(s.World.T, "the refusal", s.Post(revertOf(j), "").Expect(http.StatusConflict).Body, cause)
}

func TestRevertPutsBackAndIsRevertedInTurn(t *testing.T) {
	s := tenantSession(t)
	vm := func(c *sim.Cloud) any {
		vm := c.VM("web-02")
		return []any{vm.CPU, vm.RAM, vm.Tags, vm.TechStatus, *vm.NICs[0]}
	}
	forwards := func(c *sim.Cloud) any { return rulesWithoutIDs(c.Forwards(c.VM("web-01"))) }
	natRules := func(c *sim.Cloud) any { return rulesWithoutIDs(c.VinsNamed("finance-net").NATRules) }
	disk := harness.Peek(s.World, func(c *sim.Cloud) *sim.Disk { return c.Disk("spare-data") })
	s.Act("vms/web-02/tag", `{"tags": "tier=gold"}`)
	for _, c := range []struct {
		do, input string
		state     func(*sim.Cloud) any
	}{
		{"vms/web-02/resize", `{"cpu": 6}`, vm},
		{"vms/web-02/tag", `{"tags": "tier=silver, new=1, newer=2"}`, vm},
		{"vms/web-02/untag", `{"key": "tier"}`, vm},
		{"vms/web-02/pause", "", vm},
		{"vms/web-02/link-down", harness.Peek(s.World, nicOf("web-02", 0, "")), vm},
		{"vms/web-02/stop", "", vm},
		{"vms/web-01/add-forward", `{"protocol": "udp", "public_ports": "9000-9002", "local_port": 53}`, forwards},
		{"vins/finance-net/edit-nat-rule", `{"rule": 1, "ports": "1560-1561"}`, natRules},
		{"vins/finance-net/add-nat-rule", `{"ports": 2222, "local_ip": "10.30.0.3", "local_port": 22}`, natRules},
		{"disks/spare-data/rename", `{"name": "spare"}`, func(*sim.Cloud) any { return disk.Name }},
		{"load-balancers/shop-web/edit-server", `{"backend": "web", "server": "web-02", "weight": 0}`,
			func(c *sim.Cloud) any { return c.Balancer("shop-web").Backends[0].OptionsOf("web-02") }},
		{"resource-groups/staging/quota", `{"cpu": "", "traffic": "2 TB"}`,
			func(c *sim.Cloud) any { return c.Group("staging").Quota }},
	} {
		state := func() string {
			return harness.Peek(s.World, func(cloud *sim.Cloud) string { return fmt.Sprint(c.state(cloud)) })
		}
		before := state()
		j := s.Act(c.do, c.input)
		after := state()
		expect.Equal(t, c.do+" changes something", after != before && j.Revertible, true)
		expect.Lacks(t, c.do, revertWarnings(s, j), "changed again")
		revert := s.Run(revertOf(j), "")
		expect.Equal(t, c.do+" reverted", state()+revert.Reverts, before+j.ID)
		s.Post(revertOf(j), "").Expect(http.StatusConflict)
		s.Run(revertOf(revert), "")
		expect.Equal(t, c.do+" reverted twice over", state(), after)
		if strings.HasSuffix(c.do, "/pause") {
			s.Act("vms/web-02/resume", "")
		}
	}
}

func rulesWithoutIDs(rules []sim.NATRule) []sim.NATRule {
	plain := make([]sim.NATRule, len(rules))
	for i, rule := range rules {
		rule.ID = 0
		plain[i] = rule
	}
	return plain
}

func TestRevertSaysWhatHasChangedSinceAndTouchesNothingElse(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	was := w.VM("web-01")
	j := s.Act("vms/web-01/resize", fmt.Sprintf(`{"cpu": 6, "ram": %d, "boot_disk": 90}`, was.RAM))
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").CPU, c.VM("web-01").RAM = 7, 6144 })

	page := s.Get(s.Get("/jobs/"+j.ID).Find("a:contains('Revert')").AttrOr("href", "")).Expect(http.StatusOK)
	expect.Contains(t, "the preview", page.Text(),
		"vCPUs: this has changed again since. That job set 6, and it is now 7",
		"Boot disk: the former value cannot be put back", "This causes downtime")
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").CPU = 8 })
	page = page.Submit("#form", nil)
	expect.Contains(t, "the preview of a stale page", page.Text(), "has changed since the preview", "it is now 8")
	revert := s.Await(page.Submit("#form", nil).JobID(), "succeeded")
	expect.Equal(t, "a second click", page.Submit("#form", nil).JobID(), revert.ID)
	expect.Equal(t, "the size", w.SizeOf("web-01"), fmt.Sprint(was.CPU, " 6144"))
	expect.Contains(t, "a second revert", s.Get("/jobs/"+j.ID+"/revert").Text(), "already as it was")
}

func TestRevertRefusesWithItsCause(t *testing.T) {
	s := tenantSession(t)
	expectNoRevert(s, s.Act("vms/web-01/reboot", ""), "has no inverse")
	expectNoRevert(s, s.Act("vms/web-01/resize", `{"boot_disk": 90}`), "Boot disk: the former value")

	release := s.Hold("compute/update", false)
	rename := "/api/v1" + s.Path("vms/web-01/rename")
	first, second := s.Submit(rename, `{"name": "front"}`), s.Submit(rename, `{"name": "front"}`)
	expectNoRevert(s, first, "has not finished")
	release()
	expectNoRevert(s, s.Await(second.ID, "succeeded"), "changed nothing")
	s.Act("vms/web-02/rename", `{"name": "web-01"}`)
	expectNoRevert(s, first, "This name is taken")

	size := s.SizeOf("front")
	s.Sim.Inject(harness.Refusal("compute/update"))
	half := s.Await(s.Submit("/api/v1"+s.Path("vms/front/edit"), `{"cpu": 6, "name": "back"}`).ID, "failed")
	expect.Contains(t, "a half-done job", revertWarnings(s, half), "only a part")
	s.Post(revertOf(half), `{"cpu": 1}`).Expect(http.StatusUnprocessableEntity)
	s.Run(revertOf(half), "")
	expect.Equal(t, "the size", s.SizeOf("front"), size)
}

func TestRevertActsAsTheCallerAndOncePerKey(t *testing.T) {
	s := tenantSession(t)
	olga := s.As(sim.Admin)
	s.Post(revertOf(olga.Run("/api/v1/admin"+s.VMPath("web-02")+"/stop", "")), "").Expect(http.StatusNotFound)

	stopped := s.Act("vms/web-01/stop", "")
	keyed := olga.With("Idempotency-Key", "back")
	revert := keyed.Run(revertOf(stopped), `{"reason": "by mistake"}`)
	expect.Equal(t, "the owner is the admin", revert.Owner != stopped.Owner, true)
	expect.Equal(t, "power", s.PowerOf("web-01"), []string{"STARTED"})
	expect.Equal(t, "the same key", keyed.Submit(revertOf(stopped), `{"reason": "by mistake"}`).ID, revert.ID)
	keyed.Post(revertOf(revert), "").Expect(http.StatusUnprocessableEntity)
}

func TestRevertOfABulkJobGivesEachItsOwnValueBack(t *testing.T) {
	s := tenantSession(t)
	s.Act("vms/web-01/tag", `{"tags": "v=1"}`)
	s.Act("vms/web-03/tag", `{"tags": "v=2"}`)
	versions := func() string {
		return fmt.Sprint(s.VM("web-01").Tags["v"], ",", s.VM("web-02").Tags["v"], ",", s.VM("web-03").Tags["v"])
	}
	bulk := s.Run(userAPI+"/vms/bulk/tag", `{"match": "q=web-0", "tags": "v=2", "at_once": 1}`)
	s.Act("vms/web-02/tag", `{"tags": "v=3"}`)
	expect.Contains(t, "the warnings", revertWarnings(s, bulk), "changed again since that job: web-02.")
	revert := s.Run(revertOf(bulk), "")
	expect.Contains(t, "its step", revert.Steps[0].Title, "2 in all, 1 at a time")
	expect.Equal(t, "the tags", versions(), "1,,2")
	s.Run(revertOf(revert), "")
	expect.Equal(t, "the tags after the revert's revert", versions(), "2,3,2")

	s.Act("vms/web-03/stop", "")
	s.Run(revertOf(s.Run(userAPI+"/vms/bulk/stop", `{"match": "q=web-0"}`)), "")
	expect.Equal(t, "power", s.PowerOf("web-01", "web-02", "web-03"), []string{"STARTED", "STARTED", "STOPPED"})
}

func TestRevertTakesBackADeferredResize(t *testing.T) {
	s := tenantSession(t)
	s.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Image.HotResize = false })
	before := s.SizeOf("web-01")
	j := s.Act("vms/web-01/resize", `{"cpu": 6}`)
	expect.Lacks(t, "the warnings", revertWarnings(s, j), "changed again")
	s.Act("vms/web-01/resize", `{"cpu": 8}`)
	expect.Contains(t, "the warnings", revertWarnings(s, j), "That job set 6, and it is now 8")
	s.Run(revertOf(j), "")
	s.Act("vms/web-01/stop", "")
	s.Act("vms/web-01/start", "")
	expect.Equal(t, "the size", s.SizeOf("web-01"), before)
}

func TestDoItAgainFillsTheFormWithoutSecrets(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	made := anna.Run(userAPI+"/vms", newVM(`, "ram": "3 GB", "cloud_init": "hostname: `+harness.SecretMark+`"`))
	link := anna.Get("/jobs/"+made.ID).Find("a:contains('Do it again')").AttrOr("href", "")
	expect.Lacks(t, "the form for an admin", w.SignedIn(sim.Admin).Get(link).Body, "app-01")
	form := anna.Get(link).Expect(http.StatusOK).Harmless()
	expect.Contains(t, "the form", form.Text(), "not filled in again")
	anna.Await(form.Send(url.Values{"name": {"app-02"}}), "succeeded")
	expect.Equal(t, "the second VM", fmt.Sprint(w.VM("app-02").RAM, w.VM("app-02").Userdata), "3072")

	bulk := anna.Run(userAPI+"/vms/bulk/tag", `{"match": "q=web-0", "tags": "v=1"}`)
	anna.Run(userAPI+w.VMPath("web-02")+"/untag", `{"key": "v"}`)
	anna.Await(anna.Get(bulk.AgainURL).Send(nil), "succeeded")
	expect.Equal(t, "the tag", w.VM("web-02").Tags["v"], "1")
}
