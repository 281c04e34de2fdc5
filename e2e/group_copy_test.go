package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	copyProduction = "resource-groups/production/copy"
	copyStaging    = "resource-groups/staging/copy"
	asTwin         = `{"name": "twin"}`
)

// alive counts what exists, of each kind that a copy makes.
func alive(w *harness.World) string {
	return harness.Peek(w, func(c *sim.Cloud) string {
		return fmt.Sprintf("%d groups, %d networks, %d disks, %d VMs, %d floating IPs, %d balancers, %d clusters",
			len(c.Groups.Where(func(r *sim.Group) bool { return r.Status != "DESTROYED" })),
			len(c.Vins.Where(func(r *sim.Vins) bool { return r.Status != "DESTROYED" })),
			len(c.Disks.Where(func(r *sim.Disk) bool { return r.Status != "DESTROYED" && r.Status != "PURGED" })),
			len(c.VMs.Where(func(r *sim.VM) bool { return r.Status != "DESTROYED" })),
			len(c.FloatingIPs.Where(func(r *sim.FloatingIP) bool { return exists(r.Record) })),
			len(c.Balancers.Where(func(r *sim.Balancer) bool { return r.Status != "DESTROYED" })),
			len(c.Clusters.Where(func(r *sim.Cluster) bool { return r.Status != "DESTROYED" })))
	})
}

func statesBySubject(s harness.Session, parent string) map[string]string {
	states := map[string]string{}
	for _, child := range s.Children(parent) {
		states[child.Title+" "+child.Subject] = child.State
	}
	return states
}

func removalOf(s harness.Session, id string) harness.Preview {
	return harness.Decode[harness.Preview](s.Post("/api/v1/jobs/"+id+"/revert?dry_run=true", "{}").Expect(http.StatusOK))
}

func remove(s harness.Session, id string) harness.Job {
	return s.Run("/api/v1/jobs/"+id+"/revert", fmt.Sprintf(`{"confirm": "%d"}`, len(removalOf(s, id).Changes)))
}

func TestACopyOfAGroupHasItsLayoutAndLeadsOnlyToItself(t *testing.T) {
	t.Parallel()
	for _, version := range []sim.Version{sim.V388, sim.V42} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, "", copyHasTheLayout, harness.WithVersion(version))
		})
	}
}

func copyHasTheLayout(t *testing.T, s harness.Session) {
	balancerInside, bastionOutside := "", ""
	s.Sim.With(func(c *sim.Cloud) {
		balancerInside, bastionOutside = c.Balancer("shop-web").Primary.Back.IP.String(), c.VM("bastion").NICs[1].IP.String()
		network := c.VinsNamed("prod-net")
		network.Routes[0].Gateway, network.Routes[0].VMs = c.VM("bastion").NICs[0].IP, nil
	})
	s.Act("vins/prod-net/add-nat-rule", fmt.Sprintf(`{"ports": 81, "local_ip": %q}`, balancerInside))
	s.Act("load-balancers/shop-web/add-backend",
		fmt.Sprintf(`{"name": "more", "port": 22, "addresses": [%q, "10.10.0.240"]}`, bastionOutside))
	s.Act("vms/web-01/affinity-label", `{"label": "front"}`)
	s.Act("vms/web-01/add-affinity-rule", `{"kind": "affinity", "key": "role", "value": "web"}`)
	original := layoutOf(s.World, "production")

	preview := s.Preview(copyProduction, asTwin)
	expect.Contains(t, "the warnings", preview.String(), "No data is copied")
	expect.Contains(t, "what is not copied", harness.Lines(preview.NotCopied), "stuck-01: was never fully created")
	s.Act(copyProduction, fmt.Sprintf(`{"name": "twin", "ssh_keys": %q}`, harness.PublicKey))
	expect.Equal(t, "the copy", strings.Join(layoutOf(s.World, "twin"), "\n"), strings.Join(original, "\n"))
	expect.Equal(t, "the original", layoutOf(s.World, "production"), original)
	expect.Contains(t, "a new VM's cloud-init", s.VM("web-02").Userdata, strings.Fields(harness.PublicKey)[1])
	expect.Equal(t, "its group", s.VM("web-02").Group.Name, "twin")
	s.KeptToItsAPIGroup()
}

func TestACopyLeavesOutWhatLeadsToThingsThatAreNotTicked(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		input := `{"name": "twin", "vms": ["web-02", "db-01"], "disks": [], "clusters": [], "start": false}`
		expect.Contains(t, "what is not copied", harness.Lines(s.Preview(copyProduction, input).NotCopied),
			"web-01: is not ticked", "db-01-data: is not ticked", "shop-web: is copied without its server web-01",
			"prod-net: is copied without its NAT rule tcp 8443",
			"shop-vip: is copied without those of its members")
		s.Act(copyProduction, input)
		twin := strings.Join(layoutOf(s.World, "twin"), "\n")
		expect.Contains(t, "the copy", twin, "serves web-02 in prod-net:8080", "shop-vip in prod-net 10.10.0.0/24 has web-02")
		expect.Lacks(t, "the copy", twin, "web-01", "web-03", "db-01-data", "running true", "cluster", "serves NOTHING",
			"to NOTHING")
	})
}

func TestACopyElsewhereAsksForWhatIsNotThere(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		var asked []string
		var location, extnet string
		s.Sim.With(func(c *sim.Cloud) {
			asked = []string{fmt.Sprint("extnet_", c.Extnet("internet").ID), fmt.Sprint("image_", c.Image("northwind-base").ID)}
			location, extnet = c.Group("streaming").Grid.Name, c.VinsNamed("media-net").Uplink.Network.Name
		})
		elsewhere := fmt.Sprintf(`{"name": "twin", "account": "helios-media", "location": %q, "clusters": [],
			"vms": ["bastion", "db-01"]`, location)
		refusal := s.Post("/api/v1"+s.Path(copyProduction), elsewhere+"}").Expect(http.StatusUnprocessableEntity).Body
		expect.Contains(t, "the refusal", refusal, append(asked, "For bastion", "In place of internet")...)

		s.Act(copyProduction, elsewhere+fmt.Sprintf(`, %q: %q, %q: "Debian 12"}`, asked[0], extnet, asked[1]))
		bastion := s.VM("bastion")
		expect.Equal(t, "the new VM", []string{bastion.Group.Account.Name, bastion.Group.Grid.Name, bastion.Image.Name,
			bastion.NICs[1].Network.Name}, []string{"helios-media", location, "Debian 12", extnet})
		expect.Equal(t, "the account of the disk, which keeps its name", s.VM("db-01").Disks[1].Name+" "+
			s.VM("db-01").Disks[1].Account.Name, "db-01-data helios-media")
	})
}

func TestACopyIsHeldToTheQuotas(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		path := "/api/v1" + s.Path(copyStaging)
		s.Sim.With(func(c *sim.Cloud) { c.Group("staging").Quota.CPU = 1 })
		expect.Contains(t, "over its own", s.Post(path, asTwin).Expect(http.StatusUnprocessableEntity).Body,
			"quotas", "the limit is 1")

		// The account has room for one copy, which is not made yet.
		s.Sim.With(func(c *sim.Cloud) {
			used := 0
			for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Account == c.Group("staging").Account }) {
				used += vm.CPU
			}
			c.Group("staging").Account.Quota.CPU = used + 8
		})
		release := s.Hold("vins/createInRG", true)
		first := s.Submit(path, `{"name": "twin", "quotas": false}`)
		expect.Eventually(t, "the group", func() bool { return len(s.Sim.Calls("vins/createInRG")) == 1 })
		expect.Contains(t, "the second", s.Post(path, `{"name": "triplet", "quotas": false}`).
			Expect(http.StatusUnprocessableEntity).Body, "Jobs that have not finished take 6 of it")
		release()
		s.Await(first.ID, "succeeded")
	})
}

func TestThePartsOfACopyRunSideBySideAndGoOnAfterAFailure(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) { c.Group("fleet").Account.Quota.PublicIPs = sim.Unlimited })
		original := layoutOf(s.World, "fleet")
		s.Sim.Inject(harness.Refusal("compute/tagAdd"))
		release := s.Hold("kvmx86/create", false)
		id := s.Submit("/api/v1"+s.Path("resource-groups/fleet/copy"), asTwin).ID
		expect.Eventually(t, "other VMs while one waits", func() bool { return len(s.Sim.Calls("compute/start")) > 0 })
		expect.Equal(t, "balancers before their servers", len(s.Sim.Calls("lb/create")), 0)
		release()

		failed := s.Await(id, "failed")
		expect.Equal(t, "the balancer", statesBySubject(s, id)["Create load balancer tracking-api"], "cancelled")
		expect.Equal(t, "what is incomplete", len(failed.Remains), 1)
		expect.Contains(t, "the page", s.Get("/jobs/"+id+"?mode="+s.Mode).Text(), "perhaps incomplete", "Private networks",
			"Remove what it made", "Open twin")

		s.Decide(id, "retry")
		expect.Equal(t, "a removal after success", s.Await(id, "succeeded").Revertible, false)
		expect.Equal(t, "the copy", layoutOf(s.World, "twin"), original)
		expect.Equal(t, "creates", len(s.Sim.Calls("kvmx86/create")), 5)
	})
}

func TestNoPreviewRestsOnAListThatIsShorterThanItsCount(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	actions := map[string]string{s.Path(copyProduction): asTwin, s.Path("resource-groups/production/delete"): "{}"}
	for _, list := range []string{"compute/list", "lb/list", "vins/natRuleList"} {
		mend := w.Sim.Inject(sim.Fault{Path: list, Status: http.StatusOK, Body: `{"data": [], "entryCount": 2}`})
		for action, input := range actions {
			expect.Contains(t, action+" with a short "+list,
				s.Post("/api/v1"+action, input).Expect(http.StatusBadGateway).Body, "gave 0 of 2")
		}
		mend()
	}
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestRemovingAFailedCopyTakesExactlyWhatItMade(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		before, original := alive(s.World), layoutOf(s.World, "production")
		s.Sim.Inject(harness.Refusal("lb/frontendCreate"))
		id := s.Submit("/api/v1"+s.Path(copyProduction), `{"name": "twin", "vms": ["web-02", "db-01"]}`).ID
		s.Await(id, "failed")
		s.Post("/api/v1/jobs/"+id+"/revert", "{}").Expect(http.StatusUnprocessableEntity) // with nothing typed

		expect.Lacks(t, "the preview", removalOf(s, id).String(), "is detached and kept")
		page := "/jobs/" + id + "?mode=" + s.Mode
		expect.Contains(t, "the copy's page", s.Get(page).Text(), "Open twin")
		removal := remove(s, id)
		expect.Equal(t, "what exists", alive(s.World), before)
		expect.Equal(t, "the original", layoutOf(s.World, "production"), original)
		expect.Equal(t, "a form for the removal", removal.AgainURL, "")
		expect.Lacks(t, "the copy's page", s.Get(page).Text(), "Retry", "Open twin", "Destroyed")
		expect.Equal(t, "a retry of the copy", slices.Contains(s.Job(id).Decisions, "retry"), false)
		expect.Contains(t, "a second removal", s.Post("/api/v1/jobs/"+id+"/revert", "{}").Body, "Nothing is left")
		s.Act(copyStaging, asTwin) // the name is free again
	})
}

func TestRemovingACopyKeepsWhatOthersHavePutInIt(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.Inject(harness.Refusal("compute/start"))
		id := s.Submit("/api/v1"+s.Path(copyStaging), asTwin).ID
		s.Await(id, "failed")
		s.Act("vms/new/create", `{"name": "guest", "group": "twin", "image": "Debian 12", "cpu": 1, "ram": 512}`)

		expect.Contains(t, "what stays", harness.Lines(removalOf(s, id).Refused), "stage-net: It holds", "twin: It holds")
		remove(s, id)
		twin := strings.Join(layoutOf(s.World, "twin"), "\n")
		expect.Contains(t, "the group", twin, "VM guest is in stage-net")
		expect.Lacks(t, "the group", twin, "stage-app", "stage-data")
	})
}

func TestACopyWhoseNameIsTakenMeanwhileMakesNothing(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		path := "/api/v1" + s.Path(copyProduction)
		input := `{"name": "twin", "vms": ["db-01"], "clusters": []}`
		release := s.Hold("rg/create", false)
		first, second := s.Submit(path, input), s.Submit(path, input)
		release()
		s.Await(first.ID, "succeeded")
		s.Await(second.ID, "failed")
		expect.Contains(t, "the cause", s.Children(second.ID)[0].Error.Message, "The name twin is taken")
		expect.Equal(t, "groups and disks", []int{len(s.Sim.Calls("rg/create")), len(s.Sim.Calls("disks/create"))},
			[]int{1, 1})
		expect.Contains(t, "its removal", s.Post("/api/v1/jobs/"+second.ID+"/revert", "{}").Body, "Nothing is left")
	})
}

func TestACopyOnAPlatformWithPoliciesGoesOnOnceOneIsAttached(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		expect.Contains(t, "the preview", s.Preview(copyStaging, asTwin).String(), "and then press Retry")
		id := s.Submit("/api/v1"+s.Path(copyStaging), asTwin).ID
		s.Await(id, "failed")
		s.Sim.With(func(c *sim.Cloud) { c.Group("twin").Policies = c.StoragePolicies.All() })
		s.Decide(id, "retry")
		s.Await(id, "succeeded")
		expect.Equal(t, "the copy", layoutOf(s.World, "twin"), layoutOf(s.World, "staging"))
	}, harness.WithVersion(sim.V46))
}

func TestAKillInTheMiddleOfACopyMakesNothingTwice(t *testing.T) {
	w, serve := harness.Serving(t)
	first := serve()
	original := layoutOf(w, "production")
	releases := []func(){w.Hold("kvmx86/create", true), w.Hold("compute/diskAttach", true)}
	s := w.Session(w.As(sim.Tenant), "user")
	id := s.Submit("/api/v1"+s.Path(copyProduction), asTwin).ID
	// All that does not wait for the two held calls has ended, so no other call is on its way.
	expect.Eventually(t, "the held writes alone", func() bool {
		busy := slices.DeleteFunc(s.Children(id), func(j harness.Job) bool {
			return j.State != "running" && j.State != "queued"
		})
		return len(busy) == 2 && len(w.Sim.Calls("compute/diskAttach")) == 1
	})
	expect.NoError(t, first.Process.Kill())
	_ = first.Wait() // it was killed
	for _, release := range releases {
		release()
	}

	serve()
	w.As(sim.Tenant).Await(id, "succeeded")
	expect.Equal(t, "the copy", layoutOf(w, "twin"), original)
	expect.Equal(t, "VMs and disks", []int{len(w.Sim.Calls("kvmx86/create")), len(w.Sim.Calls("disks/create"))},
		[]int{9, 1})
}

// A disk does not tell who made it, so nothing proves that the lost call did.
func TestACopyWaitsForAPersonWhenADisksAnswerIsLost(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.Inject(sim.Fault{Path: "disks/create", Times: 1, Drop: true, AfterEffect: true})
		id := s.Submit("/api/v1"+s.Path(copyProduction), `{"name": "twin", "vms": ["db-01"], "clusters": []}`).ID
		s.Await(id, "needs_attention")
		children := s.Children(id)
		asking := slices.IndexFunc(children, func(j harness.Job) bool { return j.State == "needs_attention" })
		s.Decide(children[asking].ID, "happened")
		s.Reach(id, "succeeded")
		expect.Equal(t, "creates", len(s.Sim.Calls("disks/create")), 1)
		expect.Equal(t, "the new VM's disk", s.VM("db-01").Disks[1].Name, "db-01-data-twin")
	})
}

func TestCopyingAGroupAndRemovingTheCopyInABrowser(t *testing.T) {
	w := harness.NewWorld(t)
	before := alive(w)
	b := w.InBrowser(sim.Tenant)
	b.Visit(w.Session(w.As(sim.Tenant), "user").Path(copyProduction))
	b.Fill("Name", "twin")
	b.See("No data is copied", "Will be made")
	b.Click("shop-prod")
	b.See("is not ticked")
	w.Sim.Inject(harness.Refusal("lb/frontendCreate"))
	b.Confirm("Copy the group")
	b.See("shop-web was made and is still there")
	expect.Equal(t, "clusters", len(w.Sim.Calls("k8s/create")), 0)

	b.Click("Remove what it made")
	b.See("can no longer go on")
	b.Fill("Confirmation", harness.WaitFor[string](b, `document.body.innerText.match(/Destroy (\d+) resources/)[1]`))
	b.ClickOn(`document.querySelector("footer button[value=confirm]")`)
	expect.Eventually(t, "the cloud as it was", func() bool { return alive(w) == before })
}
