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

func TestTheTopologyShowsAGroupsNetworksAndWhatIsInThem(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		page := s.Get(s.Path("resource-groups/production") + "?tab=topology").Expect(http.StatusOK)
		cards := func(path string) []string {
			return page.Find(fmt.Sprintf(".topology a[href='%s'] title", path)).
				Map(func(_ int, e *goquery.Selection) string { return e.Text() })
		}
		expect.Equal(t, "a stopped VM", cards(s.Path("vms/batch-01")), []string{"batch-01 10.10.0.6 Stopped"})
		expect.Equal(t, "a VM in two networks", cards(s.Path("vms/bastion")),
			[]string{"bastion 203.0.113.5 Running", "bastion 10.10.0.12 Running"})
		expect.Equal(t, "a balancer's sides", len(cards(s.Path("load-balancers/shop-web"))), 2)
		expect.Equal(t, "a cluster", len(cards(s.Path("clusters/shop-prod"))), 1)
		expect.Contains(t, "a ViNS", strings.Join(cards(s.Path("vins/prod-net")), ""), "10.10.0.0/", "→ 203.0.113.2")
		expect.Contains(t, "the first card", page.Find(".topology title").First().Text(), "203.0.113.0/24")
		expect.Lacks(t, "the picture", page.Find(".topology").Text(), "stage-app", "old-web")
		s.KeptToItsAPIGroup()
	})
}

func TestBrowserReadsATopologyOfHundredsOfVMs(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(500))
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/resource-groups")
	b.Click("compute-farm")
	b.Click("Topology")
	b.Until(`shown(".topology a").length > 200`)
	faults := harness.WaitFor[[]string](b, `shown(".topology .card").flatMap((card, i, cards) => {
		const box = (e) => e.getBoundingClientRect(), frame = box(card.querySelector("rect")), name = box(card.querySelector(".name"));
		const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
		const faulty = name.height < 12 || name.right > frame.right || frame.right > box(card.ownerSVGElement).right ||
			meet(box(card.querySelector(".address")), box(card.querySelector(".state"))) || cards.slice(0, i).some((other) => meet(frame, box(other)));
		return faulty ? [card.textContent] : [];
	})`)
	expect.Equal(t, "cards that are too small, cut or covered", faults, nil)
	b.ClickOn(`shown(".topology a").find((a) => a.textContent.includes("calc-000200"))`)
	b.Until(`document.querySelector("h1").innerText === "calc-000200"`)
}
