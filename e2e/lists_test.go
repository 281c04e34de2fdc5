package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestFindingAVM(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		db, api := s.VM("db-01"), "/api/v1/"+s.Mode
		for _, text := range []string{" DB-01 ", fmt.Sprint(db.ID), fmt.Sprint("#", db.ID), fmt.Sprint(db.NICs[0].IP)} {
			expect.Contains(t, "the list for "+text, fmt.Sprint(s.Names(api+"/vms?q="+url.QueryEscape(text))), "[db-01")
			expect.Contains(t, "the search for "+text, fmt.Sprint(s.Names(api+"/search?q="+url.QueryEscape(text))),
				"[db-01")
		}
		expect.Equal(t, "paused", s.Names(fmt.Sprintf("%s/vms?state=Paused&group=%d", api, db.Group.ID)),
			[]string{"cache-01"})
		expect.Equal(t, "in the bin", slices.Contains(s.Names(api+"/vms?state=deleted"), "old-web"), true)
		expect.Contains(t, "an empty result", s.Get("/"+s.Mode+"/vms?q=zzz").Text(), "Nothing matches")
		for _, query := range []string{"size=0", "size=1001", "page=x", "sort=colour", "state=odd", "group=x"} {
			name, _, _ := strings.Cut(query, "=")
			expect.Equal(t, query, harness.Decode[harness.Problem](s.Get(api + "/vms?" + query).
				Expect(http.StatusUnprocessableEntity)).Errors[0].Field, name)
		}
		s.Get(api + "/vms/99999").Expect(http.StatusNotFound)
		// the simulator would refuse them, had they been forwarded
		s.Get(api + "/vms?authkey=x&_async=true").Expect(http.StatusOK)
	})
}

func TestAListPageIsOneCallHoweverLongTheList(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(2500))
	olga := w.SignedIn(sim.Admin)
	olga.Get("/admin/vms").Expect(http.StatusOK) // the names of clusters are read beside it, and kept
	before := len(w.Sim.Calls(""))
	page := olga.Get("/admin/vms?page=3").Expect(http.StatusOK)
	expect.Equal(t, "rows", page.Find("tr[id^=row-]").Length(), 50)
	expect.Contains(t, "the pager", page.Text(), "101–150 of")
	expect.Equal(t, "calls", len(w.Sim.Calls(""))-before, 1)

	w.Sim.With(func(c *sim.Cloud) {
		all := c.VMs.All()
		all[len(all)-1].Name, all[len(all)-1].RAM, all[1200].Name, all[1200].RAM = "smallest", 130, "next", 256
	})
	expect.Equal(t, "sorted by memory", olga.Names(adminAPI+"/vms?sort=ram&size=2"), []string{"smallest", "next"})
}

func TestAPickerFindsTheLastOfMany(t *testing.T) {
	w := harness.NewWorld(t)
	last := harness.Peek(w, func(c *sim.Cloud) int { return c.AddImages(1200) })
	form := w.SignedIn(sim.Tenant).Get("/user/vms/new")
	search := func(text string) harness.Reply {
		return form.Submit("#form", url.Values{"_op": {"options:image"}, "_q": {text}}).Expect(http.StatusOK)
	}
	expect.Contains(t, "the first options", search("").Body, "There are more")
	for _, text := range []string{"build-1200", fmt.Sprint(last)} {
		expect.Equal(t, "found by "+text, search(text).Find("[role=option]").AttrOr("data-value", ""), fmt.Sprint(last))
	}
}

func TestLanguageFollowsTheBrowserUntilItIsSwitched(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant).With("Accept-Language", "de, ru-RU;q=0.8, en;q=0.5")
	page := anna.Get("/user/vms?q=web")
	expect.Equal(t, "title", page.Find("h1").Text(), "Виртуальные машины")
	switched := page.Submit(".preferences", url.Values{"lang": {"en"}, "theme": {"dark"}})
	expect.Equal(t, "after the switch",
		[]string{switched.Find("h1").Text(), switched.Find("html").AttrOr("data-theme", ""), switched.At.RawQuery},
		[]string{"Virtual machines", "dark", "q=web"})
}

func TestAssetsAreSmallAndOurOwn(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.PublicURL.Path = "/cloud/console" }))
	anna, total := w.SignedIn(sim.Tenant), 0
	page := anna.Get("/user" + w.VMPath("web-01"))
	expect.Contains(t, "the policy", page.Header.Get("Content-Security-Policy"), "default-src 'none'",
		"script-src 'self';")
	page.Find("[href], [src], [action]").Each(func(_ int, element *goquery.Selection) {
		address := element.AttrOr("href", element.AttrOr("src", element.AttrOr("action", "")))
		if !strings.HasPrefix(address, "/cloud/console/") && address != "#content" {
			t.Errorf("%s is not under the console's own path", address)
		}
		if element.Is("script, [rel=stylesheet]") {
			total += len(anna.With("Accept-Encoding", "gzip").Get(w.Server.URL + address).Expect(http.StatusOK).Body)
		}
	})
	if total < 1000 || total > 60_000 {
		t.Errorf("script and CSS are %d bytes gzipped, want under 60 KB", total)
	}
}
