package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/internal/sim"
)

func TestTheTopologyShowsAGroupsNetworksAndWhatIsInThem(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		page := s.get(s.path("resource-groups/production") + "?tab=topology").expect(http.StatusOK)
		cards := func(path string) []string {
			return page.find(fmt.Sprintf(".topology a[href='%s'] title", path)).Map(func(_ int, e *goquery.Selection) string { return e.Text() })
		}
		equal(t, "a stopped VM", cards(s.path("vms/batch-01")), []string{"batch-01 10.10.0.6 Stopped"})
		equal(t, "a VM in two networks", cards(s.path("vms/bastion")), []string{"bastion 203.0.113.5 Running", "bastion 10.10.0.12 Running"})
		equal(t, "a balancer's sides", len(cards(s.path("load-balancers/shop-web"))), 2)
		equal(t, "a cluster", len(cards(s.path("clusters/shop-prod"))), 1)
		contains(t, "a ViNS", strings.Join(cards(s.path("vins/prod-net")), ""), "10.10.0.0/", "→ 203.0.113.2")
		contains(t, "the first card", page.find(".topology title").First().Text(), "203.0.113.0/24")
		lacks(t, "the picture", page.find(".topology").Text(), "stage-app", "old-web")
		s.keptToItsAPIGroup()
	})
}

func TestBrowserReadsATopologyOfHundredsOfVMs(t *testing.T) {
	w := newWorld(t, vms(500))
	b := w.inBrowser(sim.Tenant)
	b.visit("/user/resource-groups")
	b.click("compute-farm")
	b.click("Topology")
	b.until(`shown(".topology a").length > 200`)
	faults := waitFor[[]string](b, `shown(".topology .card").flatMap((card, i, cards) => {
		const box = (e) => e.getBoundingClientRect(), frame = box(card.querySelector("rect")), name = box(card.querySelector(".name"));
		const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
		const faulty = name.height < 12 || name.right > frame.right || frame.right > box(card.ownerSVGElement).right ||
			meet(box(card.querySelector(".address")), box(card.querySelector(".state"))) || cards.slice(0, i).some((other) => meet(frame, box(other)));
		return faulty ? [card.textContent] : [];
	})`)
	equal(t, "cards that are too small, cut or covered", faults, nil)
	b.clickOn(`shown(".topology a").find((a) => a.textContent.includes("calc-000200"))`)
	b.until(`document.querySelector("h1").innerText === "calc-000200"`)
}
