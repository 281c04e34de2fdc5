package e2e

import (
	"fmt"
	"net/http"
	"testing"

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
			contains(t, "the addresses", reserved, "203.0.113.241 northwind-retail", "203.0.113.242", "203.0.113.253")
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
