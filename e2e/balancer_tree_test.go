package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestABalancersTreeTellsItsChecksAndKeepsItsMenusInside(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	s.Act("load-balancers/shop-web/edit-server", `{"backend": "web", "server": "web-02", "interval": 1500, "fall": 7}`)
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Name = "storefront-frontend-production-moscow-01" })
	page := s.Path("load-balancers/shop-web")
	tree := s.Get(page)
	expect.Contains(t, "a backend's check", tree.Find(".node > .note").Text(),
		"Health check every 5 s: down after 2 failed, up after 2 good")
	expect.Contains(t, "a server's own", tree.Find(".node li > .note").Text(), "every 1500 ms: down after 7 failed")

	b := w.InBrowser(sim.Tenant)
	b.Visit(page)
	for _, width := range []int64{1280, 1024, 390} {
		b.Do(chromedp.EmulateViewport(width, 900))
		b.Until(`[...document.querySelectorAll(".node li > :is(button, span), .node li .badge")].every((part) =>
			part.getBoundingClientRect().right <= part.closest(".node").getBoundingClientRect().right)`)
	}
}
