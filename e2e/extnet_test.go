package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestExtnetPages(t *testing.T) {
	t.Parallel()
	t.Run("4.2", func(t *testing.T) {
		t.Parallel()
		harness.InModes(t, "", func(t *testing.T, s harness.Session) {
			page := s.Path("extnets/internet")
			s.Sim.Inject(sim.Fault{Path: "compute/list", Ignore: []string{"extNetId"}})
			overview := s.Get(page).Expect(http.StatusOK).Text()
			free := harness.Decode[struct{ FreeIPs int }](s.Get("/api/v1" + page)).FreeIPs
			expect.Equal(t, "some addresses are free, and some taken", free > 200 && free < 250, true)
			expect.Contains(t, "the overview", overview, "203.0.113.0/24", "203.0.113.1", "192.0.2.53",
				fmt.Sprint(254-free, " / 254"), "bastion")
			expect.Lacks(t, "the overview", overview, "web-01")

			reserved := s.TableText(page + "?tab=addresses")
			expect.Contains(t, "the addresses", reserved, "203.0.113.241 northwind-retail", "203.0.113.242",
				"203.0.113.253-203.0.113.254 2")
			expect.Equal(t, "the map is drawn", s.Get(page).Find(".addresses").Length() == 1, s.Mode == "admin")
			expect.Contains(t, "the equipment", s.TableText(page), "prod-net Private network 203.0.113.2",
				"shop-web Load balancer")
			expect.Contains(t, "the list", s.TableText("/"+s.Mode+"/extnets"), "203.0.113.0/24 Yes",
				"198.51.100.0/24 No")
			for _, action := range []string{"exclude", "reserve", "grant", "dns", "restart-device",
				"disable", "delete"} {
				expect.Equal(t, action+" is offered", s.Get(page+"/"+action).Status == http.StatusOK, s.Mode == "admin")
			}
			if s.Mode == "admin" {
				expect.Contains(t, "the addresses", reserved, "203.0.113.245 tailspin-logistics")
				expect.Contains(t, "the routes", s.TableText(page+"?tab=routes"), "192.0.2.0/24 203.0.113.254")
			} else {
				expect.Lacks(t, "what a tenant is told", overview+reserved+s.Get("/api/v1"+page).Body,
					"203.0.113.245", "status-page")
			}

			s.Sim.Inject(sim.Fault{Path: "extnet/getReservedIp", Status: http.StatusOK, Body: "[]"})
			expect.Contains(t, "an empty listing", s.Get(page+"?tab=addresses").Text(), "No address is kept")
		})
	})
	t.Run("3.8.8", func(t *testing.T) {
		t.Parallel()
		harness.InModes(t, "", func(t *testing.T, s harness.Session) {
			expect.Contains(t, "the addresses", s.Get(s.Path("extnets/internet")+"?tab=addresses").
				Expect(http.StatusOK).
				Text(), "needs platform API 4.2", "203.0.113.253")
		}, harness.WithVersion(sim.V388))
	})
}

func TestExtnetAddressMap(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		cells := func(name string) []string {
			page := s.Get(s.Path("extnets/" + name)).Expect(http.StatusOK)
			expect.Lacks(t, "the page", page.Body, "style=", "count of free ones differs")
			return page.Find(".addresses [title]").Map(func(_ int, cell *goquery.Selection) string {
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
		expect.Equal(t, "a /28", []string{small[1], small[4], small[5]},
			[]string{"65 i8 192.0.2.65 · Equipment and service addresses", "68 e8 192.0.2.68 · Never given out",
				"69 f8 192.0.2.69 · Free addresses"})
		expect.Equal(t, "a kept address", usual[241], "241 k8 203.0.113.241 · Kept for an account")
		expect.Contains(t, "a /24", strings.Join(usual, "\n"), " v8 203.0.113.")
		expect.Equal(t, "a /16", []string{large[1], large[40]}, []string{
			"1 e4f4 100.64.1.0-100.64.1.255 · Never given out: 128; Free addresses: 128",
			"40 e1f7 100.64.40.0-100.64.40.255 · Never given out: 1; Free addresses: 255"})
		expect.Contains(t, "the free ranges", s.TableText(s.Path("extnets/carrier-nat")+"?tab=addresses"),
			"100.64.1.128-100.64.40.9 ")

		page := s.Path("extnets/office-link")
		s.Sim.Inject(sim.Fault{Path: "extnet/get", Status: http.StatusOK,
			Body: `{"id": 1, "name": "vast", "status": "ENABLED", "ipcidr": "10.0.0.0/8", "free_ips": 7, "sharedWith": ["301"], "reservations": [{"ip": ""}, {"ip": "11.0.0.1"}]}`})
		vast := s.Get(page).Expect(http.StatusOK)
		expect.Equal(t, "the cells of a /8", vast.Find(".addresses [title]").Length(), 256)
		expect.Contains(t, "a count that the map cannot explain", vast.Text(), "count of free ones differs: 7")
	})
}
