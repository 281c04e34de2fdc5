package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
	"decort-console/internal/sim"
)

func TestAListMakesNoCallForEachRow(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		calls := func(path string) (methods []string) {
			before := len(s.Sim.Calls(""))
			s.Get(path).Expect(http.StatusOK)
			for _, call := range s.Sim.Calls("")[before:] {
				methods = append(methods, call.Path)
			}
			return slices.Sorted(slices.Values(methods))
		}
		calls("/" + s.Mode) // the first request also asks whose the token is
		for _, kind := range catalog.Kinds.In(decort.Mode(s.Mode)) {
			list := "/" + s.Mode + "/" + kind.About().Slug
			calls(list) // the names of VMs' clusters and services are then kept for a while
			one, all := calls(list+"?size=1"), calls(list)
			expect.Equal(t, "calls for one row of "+list+" and for a page", all, one)
			expect.Equal(t, "calls for "+list+", with none repeated", all, slices.Compact(slices.Clone(all)))
		}
	})
}

func TestWhatIsForAdminsIsNotInUserMode(t *testing.T) {
	w := harness.NewWorld(t)
	anna, olga := w.Session(w.As(sim.Tenant), "user"), w.Session(w.As(sim.Admin), "admin")
	asTenant, asAdmin := anna.Client(), olga.Client()
	var paths []string
	for _, kind := range catalog.Kinds.In(decort.Admin) {
		base := "/user/" + kind.About().Slug
		if !kind.About().Modes.Has(decort.User) {
			paths = append(paths, base)
			continue
		}
		hers, err := kind.List(t.Context(), asTenant, decort.Query{Page: 1, Size: 1}, "")
		expect.NoError(t, err)
		for _, id := range []string{resource.NewID, hers.Items[0].Record.Key()} {
			offered, err := kind.Offers(t.Context(), asTenant, id)
			expect.NoError(t, err)
			all, err := kind.Offers(t.Context(), asAdmin, id)
			expect.NoError(t, err)
			for _, offer := range all {
				if !slices.ContainsFunc(offered, func(o display.Offer) bool { return o.Slug == offer.Slug }) {
					paths = append(paths, base+"/"+id+"/"+offer.Slug)
				}
			}
		}
	}
	for _, path := range paths {
		anna.Get(path + "?mode=admin").Expect(http.StatusNotFound)
		anna.Post("/api/v1"+path, "{}").Expect(http.StatusNotFound)
	}
	expect.Equal(t, "several were tried", len(paths) > 10, true)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestOneUsersThousandJobsDoNotStarveAnothersOne(t *testing.T) {
	const single, inBulk = 300, 700 // the first are more than there are workers
	w := harness.NewWorld(t, harness.WithVMs(2200))
	anna, marat := w.As(sim.Tenant), w.As(sim.Neighbour)
	gate := make(chan struct{})
	w.Sim.Inject(sim.Fault{Path: "compute/reboot", Hold: gate})
	release := sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)

	var ids []string
	for _, vm := range harness.Peek(w, func(c *sim.Cloud) []*sim.VM {
		return c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Name == "compute-farm" })
	}) {
		ids = append(ids, fmt.Sprint(vm.ID))
	}
	anna.Submit(userAPI+"/vms/bulk/reboot",
		`{"at_once": 32, "ids": "`+strings.Join(ids[single:single+inBulk], " ")+`"}`)
	for _, id := range ids[:single] {
		anna.Submit(userAPI+"/vms/"+id+"/reboot", "{}")
	}
	marat.Run(userAPI+w.VMPath("tracker-01")+"/stop", "{}")
	release()
	expect.Eventually(t, "her jobs to go on", func() bool { return len(w.Writes()) > 1 })
	expect.Equal(t, "the first writes to take effect", w.Writes()[:2], []string{"compute/stop", "compute/reboot"})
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
			w := harness.NewWorld(t, harness.WithConfig(func(config *app.Config) {
				for proxy := range strings.FieldsSeq(c.proxies) {
					config.TrustedProxies = append(config.TrustedProxies, netip.MustParsePrefix(proxy))
				}
			}))
			olga := w.As(sim.Admin).With("X-Forwarded-For", c.forwardedFor).With("X-Real-Ip", "203.0.113.1").
				With("Forwarded", "for=203.0.113.2;host=example.invalid;proto=https").
				With("X-Forwarded-Host", "example.invalid").With("X-Forwarded-Proto", "https")
			olga.Get("/admin" + w.VMPath("web-01") + "/password").Expect(http.StatusOK)
			expect.Equal(t, "the address on record",
				harness.Decode[harness.List[struct{ Address string }]](olga.Get(adminAPI + "/audit")).Items[0].Address,
				c.want)
			expect.Contains(t, "the console's own address", olga.Get("/admin"+w.VMPath("web-01")+"/stop").
				Find("#form-curl").Text(), w.URL+adminAPI)
		})
	}
}
