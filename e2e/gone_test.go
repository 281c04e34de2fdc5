package e2e

import (
	"testing"

	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestAPartThatIsGoneIsSaidToBe(t *testing.T) {
	const gone = ": It is no longer there"
	harness.RunActions(t, []harness.ActionCase{
		{Do: "vms/web-01/delete-forward", Input: `{"rule": 999}`, Refused: "rule" + gone},
		{Do: "vms/web-01/detach-nic", Input: `{"nic": "52:54:00:00:00:01"}`, Refused: "nic" + gone},
		{Do: "vms/db-01/detach-disk", Input: `{"disk": 99999}`, Refused: "disk" + gone},
		{Do: "vms/db-01/delete-snapshot", Input: `{"label": "old"}`, Refused: "label" + gone},
		{Do: "vins/prod-net/delete-route", Input: `{"route": 999}`, Refused: "route" + gone},
		{Do: "floating-ips/shop-vip/remove-member", Input: `{"member": 99999}`, Refused: "member" + gone},
		{Name: "a fixed list still lists itself", Do: "vms/web-01/attach-nic", Input: `{"type": "wifi"}`,
			Refused: "type: Choose one of: VINS, EXTNET"},
	})
}

func TestBrowserAnOpenPageSaysThatItsSubjectIsGone(t *testing.T) {
	w := harness.NewWorld(t)
	s, b := w.Session(w.As(sim.Admin), "admin"), w.InBrowser(sim.Admin)
	reader := harness.Peek(w, func(c *sim.Cloud) string { return c.User(sim.Reader).Name })
	for kind, name := range map[string]string{"pci-devices": "crypto-card", "users": reader} {
		page := s.Path(kind + "/" + name)
		b.Visit(page)
		b.See(name)
		s.Run("/api/v1"+page+"/delete", `{"confirm": "`+name+`"}`)
		b.See(name, "This no longer exists")
		b.Until(`!document.querySelector("#live .badge, #live button")`)
	}
}
