package e2e

import (
	"fmt"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func retailQuota(c *sim.Cloud) *sim.Quota { return &c.Account("northwind-retail").Quota }

func TestAnUpdateOfAnAccountKeepsItsQuotas(t *testing.T) {
	const account = "accounts/northwind-retail/"
	keeps := func(cpu int, changed func(*sim.Account) bool) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "it has changed", changed(c.Account("northwind-retail")), true)
			expect.Equal(t, "quotas", *retailQuota(c),
				sim.Quota{CPU: cpu, RAM: 512 << 10, Disk: 12_000, PublicIPs: 48, Traffic: sim.Unlimited, GPUs: 2})
		}
	}
	quiet := func(a *sim.Account) bool { return a.Quiet }
	unchanged := keeps(256, func(*sim.Account) bool { return true })
	harness.RunActions(t, []harness.ActionCase{
		{Name: "edit", Do: account + "edit", Input: `{"send_access_emails": false}`, Then: keeps(256, quiet)},
		{Name: "one quota", Do: account + "quota", Input: `{"cpu": 300}`,
			Then: keeps(300, func(*sim.Account) bool { return true })},
		{Name: "pools", Do: account + "allowance", Only: "admin",
			InputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"pools": ["sep%d_ssd"]}`, c.SEPs.All()[0].ID) },
			Then:      keeps(256, func(a *sim.Account) bool { return len(a.Pools) == 1 })},
		{Name: "one that is lifted all the same is noticed", Do: account + "edit", Only: "admin",
			Input:  `{"send_access_emails": false}`,
			Faults: []sim.Fault{{Path: "account/update", Ignore: []string{"maxNumPublicIP"}}},
			Fails:  "quotas are not as they should be",
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "public addresses", retailQuota(c).PublicIPs, sim.Unlimited)
			}},
		{Name: "a quota of 0", Do: account + "quota", Only: "admin", Input: `{"public_ips": 0}`,
			Fails: "Public addresses: the platform may take no quota of 0", Then: unchanged},
		{Name: "a tiny disk quota", Do: account + "quota", Only: "admin", Input: `{"disk": 5}`,
			Fails: "may take no disk quota under 10 GB", Then: unchanged},
		{Name: "a quota of 0 that it has already", Do: account + "edit", Only: "admin",
			Arrange: func(c *sim.Cloud) { retailQuota(c).Traffic = 0 }, Input: `{"send_access_emails": false}`,
			Fails: "may take no quota of 0",
			Then:  func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "traffic", retailQuota(c).Traffic, 0) }},
	})
}

func TestAnEditThatWaitsResendsTheQuotasOfItsTurn(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Admin), "admin")
	held := make(chan struct{})
	w.Sim.Inject(sim.Fault{Path: "account/update", Times: 1, Hold: held})
	s.Submit("/api/v1"+s.Path("accounts/northwind-retail/quota"), `{"cpu": 300}`)
	edit := s.Submit("/api/v1"+s.Path("accounts/northwind-retail/edit"), `{"send_access_emails": false}`)
	close(held)
	s.Await(edit.ID, "succeeded")
	expect.Equal(t, "the quota of vCPUs", harness.Peek(w, retailQuota).CPU, 300)
}
