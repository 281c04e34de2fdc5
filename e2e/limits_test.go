package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"decort-console/internal/app"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
	"decort-console/internal/sim"
)

func TestAListMakesNoCallForEachRow(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		calls := func(path string) (methods []string) {
			before := len(s.sim.Calls(""))
			s.get(path).expect(http.StatusOK)
			for _, call := range s.sim.Calls("")[before:] {
				methods = append(methods, call.Path)
			}
			return slices.Sorted(slices.Values(methods))
		}
		calls("/" + s.mode) // the first request also asks whose the token is
		for _, kind := range catalog.Kinds.In(decort.Mode(s.mode)) {
			list := "/" + s.mode + "/" + kind.About().Slug
			one, all := calls(list+"?size=1"), calls(list)
			equal(t, "calls for one row of "+list+" and for a page", all, one)
			equal(t, "calls for "+list+", with none repeated", all, slices.Compact(slices.Clone(all)))
		}
	})
}

func TestWhatIsForAdminsIsNotInUserMode(t *testing.T) {
	w := newWorld(t)
	anna, olga := session{w, w.as(sim.Tenant), "user"}, session{w, w.as(sim.Admin), "admin"}
	asTenant, asAdmin := anna.client(), olga.client()
	var paths []string
	for _, kind := range catalog.Kinds.In(decort.Admin) {
		base := "/user/" + kind.About().Slug
		if !kind.About().Modes.Has(decort.User) {
			paths = append(paths, base)
			continue
		}
		hers, err := kind.List(t.Context(), asTenant, decort.Query{Page: 1, Size: 1}, "")
		must(t, err)
		for _, id := range []string{resource.NewID, hers.Items[0].Record.Key()} {
			offered, err := kind.Offers(t.Context(), asTenant, id)
			must(t, err)
			all, err := kind.Offers(t.Context(), asAdmin, id)
			must(t, err)
			for _, offer := range all {
				if !slices.ContainsFunc(offered, func(o display.Offer) bool { return o.Slug == offer.Slug }) {
					paths = append(paths, base+"/"+id+"/"+offer.Slug)
				}
			}
		}
	}
	for _, path := range paths {
		anna.get(path + "?mode=admin").expect(http.StatusNotFound)
		anna.post("/api/v1"+path, "{}").expect(http.StatusNotFound)
	}
	equal(t, "several were tried", len(paths) > 10, true)
	equal(t, "writes", w.writes(), nil)
}

func TestOneUsersThousandJobsDoNotStarveAnothersOne(t *testing.T) {
	const single, inBulk = 300, 700 // the first are more than there are workers
	w := newWorld(t, vms(2200))
	anna, marat := w.as(sim.Tenant), w.as(sim.Neighbour)
	gate := make(chan struct{})
	w.sim.Inject(sim.Fault{Path: "compute/reboot", Hold: gate})
	release := sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)

	var ids []string
	for _, vm := range peek(w, func(c *sim.Cloud) []*sim.VM {
		return c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Name == "compute-farm" })
	}) {
		ids = append(ids, fmt.Sprint(vm.ID))
	}
	anna.submit(userAPI+"/vms/bulk/reboot", `{"at_once": 32, "ids": "`+strings.Join(ids[single:single+inBulk], " ")+`"}`)
	for _, id := range ids[:single] {
		anna.submit(userAPI+"/vms/"+id+"/reboot", "{}")
	}
	marat.run(userAPI+w.vmPath("tracker-01")+"/stop", "{}")
	release()
	eventually(t, "her jobs to go on", func() bool { return len(w.writes()) > 1 })
	equal(t, "the first writes to take effect", w.writes()[:2], []string{"compute/stop", "compute/reboot"})
}

func TestForwardedHeadersCountOnlyFromConfiguredProxies(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ proxies, forwardedFor, want string }{
		"no proxy":             {"", "198.51.100.7", "127.0.0.1"},
		"another proxy":        {"192.0.2.0/24", "198.51.100.7, 192.0.2.1", "127.0.0.1"},
		"two proxies":          {"127.0.0.1/32 192.0.2.0/24", "203.0.113.9, 198.51.100.7, 192.0.2.1", "198.51.100.7"},
		"a hop that is forged": {"127.0.0.1/32", "203.0.113.9, unknown", "127.0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, console(func(config *app.Config) {
				for proxy := range strings.FieldsSeq(c.proxies) {
					config.TrustedProxies = append(config.TrustedProxies, netip.MustParsePrefix(proxy))
				}
			}))
			olga := w.as(sim.Admin).with("X-Forwarded-For", c.forwardedFor).with("X-Real-Ip", "203.0.113.1").
				with("Forwarded", "for=203.0.113.2;host=example.invalid;proto=https").with("X-Forwarded-Host", "example.invalid").with("X-Forwarded-Proto", "https")
			olga.get("/admin" + w.vmPath("web-01") + "/password").expect(http.StatusOK)
			equal(t, "the address on record", decode[listOf[struct{ Address string }]](olga.get(adminAPI + "/audit")).Items[0].Address, c.want)
			contains(t, "the console's own address", olga.get("/admin"+w.vmPath("web-01")+"/stop").find("#form-curl").Text(), w.url+adminAPI)
		})
	}
}
