package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestFindingAVM(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		db, api := s.vm("db-01"), "/api/v1/"+s.mode
		for _, text := range []string{" DB-01 ", fmt.Sprint(db.ID), fmt.Sprint("#", db.ID), fmt.Sprint(db.NICs[0].IP)} {
			contains(t, "the list for "+text, fmt.Sprint(s.names(api+"/vms?q="+url.QueryEscape(text))), "[db-01")
			contains(t, "the search for "+text, fmt.Sprint(s.names(api+"/search?q="+url.QueryEscape(text))), "[db-01")
		}
		equal(t, "paused", s.names(fmt.Sprintf("%s/vms?state=Paused&group=%d", api, db.Group.ID)), []string{"cache-01"})
		equal(t, "in the bin", slices.Contains(s.names(api+"/vms?state=deleted"), "old-web"), true)
		contains(t, "an empty result", s.get("/"+s.mode+"/vms?q=zzz").text(), "Nothing matches")
		for _, query := range []string{"size=0", "size=1001", "page=x", "sort=colour", "state=odd", "group=x"} {
			name, _, _ := strings.Cut(query, "=")
			equal(t, query, decode[problem](s.get(api + "/vms?" + query).expect(http.StatusUnprocessableEntity)).Errors[0].Field, name)
		}
		s.get(api + "/vms/99999").expect(http.StatusNotFound)
		s.get(api + "/vms?authkey=x&_async=true").expect(http.StatusOK) // the simulator would refuse them, had they been forwarded
	})
}

func TestAListPageIsOneCallHoweverLongTheList(t *testing.T) {
	w := newWorld(t, vms(2500))
	olga := w.signedIn(sim.Admin)
	before := len(w.sim.Calls(""))
	page := olga.get("/admin/vms?page=3").expect(http.StatusOK)
	equal(t, "rows", page.find("tbody tr").Length(), 50)
	contains(t, "the pager", page.text(), "101–150 of")
	equal(t, "calls", len(w.sim.Calls(""))-before, 1)

	w.sim.With(func(c *sim.Cloud) {
		all := c.VMs.All()
		all[len(all)-1].Name, all[len(all)-1].RAM, all[1200].Name, all[1200].RAM = "smallest", 130, "next", 256
	})
	equal(t, "sorted by memory", olga.names(adminAPI+"/vms?sort=ram&size=2"), []string{"smallest", "next"})
}

func TestAPickerFindsTheLastOfMany(t *testing.T) {
	w := newWorld(t)
	last := peek(w, func(c *sim.Cloud) int { return c.AddImages(1200) })
	form := w.signedIn(sim.Tenant).get("/user/vms/new")
	search := func(text string) reply {
		return form.submit("#form", url.Values{"_op": {"options:image"}, "_q": {text}}).expect(http.StatusOK)
	}
	contains(t, "the first options", search("").body, "There are more")
	for _, text := range []string{"build-1200", fmt.Sprint(last)} {
		equal(t, "found by "+text, search(text).find("[role=option]").AttrOr("data-value", ""), fmt.Sprint(last))
	}
}

func TestLanguageFollowsTheBrowserUntilItIsSwitched(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant).with("Accept-Language", "de, ru-RU;q=0.8, en;q=0.5")
	page := anna.get("/user/vms?q=web")
	equal(t, "title", page.find("h1").Text(), "Виртуальные машины")
	switched := page.submit(".preferences", url.Values{"lang": {"en"}, "theme": {"dark"}})
	equal(t, "after the switch", []string{switched.find("h1").Text(), switched.find("html").AttrOr("data-theme", ""), switched.at.RawQuery},
		[]string{"Virtual machines", "dark", "q=web"})
}

func TestAssetsAreSmallAndOurOwn(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.PublicURL.Path = "/cloud/console" }))
	anna, total := w.signedIn(sim.Tenant), 0
	page := anna.get("/user" + w.vmPath("web-01"))
	contains(t, "the policy", page.header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';")
	page.find("[href], [src], [action]").Each(func(_ int, element *goquery.Selection) {
		address := element.AttrOr("href", element.AttrOr("src", element.AttrOr("action", "")))
		if !strings.HasPrefix(address, "/cloud/console/") && address != "#content" {
			t.Errorf("%s is not under the console's own path", address)
		}
		if element.Is("script, [rel=stylesheet]") {
			total += len(anna.with("Accept-Encoding", "gzip").get(w.server.URL + address).expect(http.StatusOK).body)
		}
	})
	if total < 1000 || total > 60_000 {
		t.Errorf("script and CSS are %d bytes gzipped, want under 60 KB", total)
	}
}
