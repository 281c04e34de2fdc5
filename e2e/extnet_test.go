package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/internal/sim"
)

func TestExtnetPages(t *testing.T) {
	t.Parallel()
	t.Run("4.2", func(t *testing.T) {
		t.Parallel()
		inModes(t, "", func(t *testing.T, s session) {
			page := s.path("extnets/internet")
			s.sim.Inject(sim.Fault{Path: "compute/list", Ignore: []string{"extNetId"}})
			overview := s.get(page).expect(http.StatusOK).text()
			free := decode[struct{ FreeIPs int }](s.get("/api/v1" + page)).FreeIPs
			equal(t, "some addresses are free, and some taken", free > 200 && free < 250, true)
			contains(t, "the overview", overview, "203.0.113.0/24", "203.0.113.1", "192.0.2.53", fmt.Sprint(254-free, " / 254"), "bastion")
			lacks(t, "the overview", overview, "web-01")

			reserved := s.tableText(page + "?tab=addresses")
			contains(t, "the addresses", reserved, "203.0.113.241 northwind-retail", "203.0.113.242", "203.0.113.253-203.0.113.254 2")
			equal(t, "the map is drawn", s.get(page).find(".addresses").Length() == 1, s.mode == "admin")
			contains(t, "the equipment", s.tableText(page), "prod-net Private network 203.0.113.2", "shop-web Load balancer")
			contains(t, "the list", s.tableText("/"+s.mode+"/extnets"), "203.0.113.0/24 Yes", "198.51.100.0/24 No")
			for _, action := range []string{"exclude", "reserve", "grant", "dns", "restart-device", "disable", "delete"} {
				equal(t, action+" is offered", s.get(page+"/"+action).status == http.StatusOK, s.mode == "admin")
			}
			if s.mode == "admin" {
				contains(t, "the addresses", reserved, "203.0.113.245 tailspin-logistics")
				contains(t, "the routes", s.tableText(page+"?tab=routes"), "192.0.2.0/24 203.0.113.254")
			} else {
				lacks(t, "what a tenant is told", overview+reserved+s.get("/api/v1"+page).body, "203.0.113.245", "status-page")
			}

			s.sim.Inject(sim.Fault{Path: "extnet/getReservedIp", Status: http.StatusOK, Body: "[]"})
			contains(t, "an empty listing", s.get(page+"?tab=addresses").text(), "No address is kept")
		})
	})
	t.Run("3.8.8", func(t *testing.T) {
		t.Parallel()
		inModes(t, "", func(t *testing.T, s session) {
			contains(t, "the addresses", s.get(s.path("extnets/internet")+"?tab=addresses").expect(http.StatusOK).text(), "needs platform API 4.2", "203.0.113.253")
		}, version(sim.V388))
	})
}

func TestExtnetAddressMap(t *testing.T) {
	t.Parallel()
	inModes(t, "admin", func(t *testing.T, s session) {
		cells := func(name string) []string {
			page := s.get(s.path("extnets/" + name)).expect(http.StatusOK)
			lacks(t, "the page", page.body, "style=", "count of free ones differs")
			return page.find(".addresses [title]").Map(func(_ int, cell *goquery.Selection) string {
				stripes := cell.Find("i").Map(func(_ int, stripe *goquery.Selection) string {
					return stripe.AttrOr("class", "")[:1] + stripe.AttrOr("data-share", "")
				})
				return strings.TrimSpace(cell.Text()) + " " + strings.Join(stripes, "") + " " + cell.AttrOr("title", "")
			})
		}
		small, usual, large := cells("office-link"), cells("internet"), cells("carrier-nat")
		if len(small) != 16 || len(usual) != 256 || len(large) != 256 {
			t.Fatalf("the maps have %d, %d and %d cells", len(small), len(usual), len(large))
		}
		equal(t, "a /28", []string{small[1], small[4], small[5]},
			[]string{"65 i8 192.0.2.65 · Equipment and service addresses", "68 e8 192.0.2.68 · Never given out", "69 f8 192.0.2.69 · Free addresses"})
		equal(t, "a kept address", usual[241], "241 k8 203.0.113.241 · Kept for an account")
		contains(t, "a /24", strings.Join(usual, "\n"), " v8 203.0.113.")
		equal(t, "a /16", []string{large[1], large[40]}, []string{
			"1 e4f4 100.64.1.0-100.64.1.255 · Never given out: 128; Free addresses: 128",
			"40 e1f7 100.64.40.0-100.64.40.255 · Never given out: 1; Free addresses: 255"})
		contains(t, "the free ranges", s.tableText(s.path("extnets/carrier-nat")+"?tab=addresses"), "100.64.1.128-100.64.40.9 ")

		page := s.path("extnets/office-link")
		s.sim.Inject(sim.Fault{Path: "extnet/get", Status: http.StatusOK,
			Body: `{"id": 1, "name": "vast", "status": "ENABLED", "ipcidr": "10.0.0.0/8", "free_ips": 7, "sharedWith": ["301"], "reservations": [{"ip": ""}, {"ip": "11.0.0.1"}]}`})
		vast := s.get(page).expect(http.StatusOK)
		equal(t, "the cells of a /8", vast.find(".addresses [title]").Length(), 256)
		contains(t, "a count that the map cannot explain", vast.text(), "count of free ones differs: 7")
	})
}
