package e2e

import (
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func disksOf(c *sim.Cloud, vm string) (names []string) {
	for _, disk := range c.VM(vm).Disks {
		names = append(names, disk.Name)
	}
	return names
}

func TestRestorePutsThingsBack(t *testing.T) {
	deleteDB := []harness.ActionCase{{Do: "vms/db-01/delete"}}
	deleteNetwork := []harness.ActionCase{
		{Do: "vins/stage-net/connect"},
		{Do: "vms/stage-app/add-forward", Input: `{"public_ports": "80"}`},
		{Do: "vms/stage-app/stop"},
		{Do: "vins/stage-net/delete", Input: `{"detach": true, "confirm": "stage-net"}`},
	}
	dbIs := func(power string, disks ...string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "state", c.VM("db-01").Status+" "+c.VM("db-01").TechStatus, "ENABLED "+power)
			expect.Equal(t, "disks", disksOf(c, "db-01"), disks)
		}
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a data disk", First: deleteDB, Do: "vms/db-01/restore",
			Then: dbIs("STOPPED", "db-01-system", "db-01-data")},
		{Name: "and power", First: deleteDB, Do: "vms/db-01/restore", Input: `{"start": true}`,
			Then: dbIs("STARTED", "db-01-system", "db-01-data")},
		{Name: "unless told not to", First: deleteDB, Do: "vms/db-01/restore", Input: `{"put_back": false}`,
			Then: dbIs("STOPPED", "db-01-system")},
		{Name: "servers, members and rules", Do: "vms/web-02/restore",
			First: []harness.ActionCase{{Do: "vms/web-02/add-forward", Input: `{"public_ports": "80"}`},
				{Do: "vms/web-02/delete", Input: `{"tidy": true}`}},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "servers", serversOf(c, "shop-web"), []string{"batch-01", "web-01", "web-02", "web-03"})
				expect.Equal(t, "members", len(c.FloatingIP("shop-vip").Members()), 2)
				expect.Equal(t, "forwards", len(c.Forwards(c.VM("web-02"))), 1)
			}},
		{Name: "a network's rules and VMs", First: deleteNetwork, Do: "vins/stage-net/restore",
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "forwards", len(c.Forwards(c.VM("stage-app"))), 1)
				expect.Equal(t, "interfaces of the VM that runs", len(c.VM("stage-data").NICs), 0)
				expect.Equal(t, "the default network", c.Group("staging").DefaultNet.Name, "stage-net")
			}},
		{Name: "and the VMs that need a restart", First: deleteNetwork, Do: "vins/stage-net/restore",
			Input: `{"restart_vms": true}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "interfaces", len(c.VM("stage-data").NICs), 1)
				expect.Equal(t, "power", c.VM("stage-data").TechStatus, "STARTED")
			}},
		{Name: "a cluster's power", First: []harness.ActionCase{{Do: "clusters/shop-prod/delete"}},
			Do: "clusters/shop-prod/restore", Input: `{"start": true}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "power", c.Cluster("shop-prod").TechStatus, "STARTED")
			}},
		{Name: "a group's power", Do: "resource-groups/staging/restore", Input: `{"start": true}`,
			First: []harness.ActionCase{{Do: "resource-groups/staging/delete", Input: `{"with_contents": true}`}},
			Then:  powerIs("stage-data", "STARTED")},
		{Name: "enable starts only what ran", First: []harness.ActionCase{{Do: "accounts/northwind-retail/disable"}},
			Do: "accounts/northwind-retail/enable", Input: `{"start": true}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "power", []string{c.VM("web-01").TechStatus, c.Balancer("shop-web").TechStatus,
					c.Cluster("shop-prod").TechStatus, c.Service("docflow").NodeGroup("app").VMs[1].TechStatus,
					c.VM("batch-01").TechStatus}, []string{"STARTED", "STARTED", "STARTED", "STARTED", "STOPPED"})
			}},
	})
}

func TestRestoreNamesWhatItCannotPutBack(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		expect.Contains(t, "a VM deleted elsewhere", s.Preview("vms/old-web/restore", "{}").String(), "has no record")
		s.Act("vms/db-01/add-forward", `{"public_ports": "5432"}`)
		s.Act("vms/db-01/delete", `{"tidy": true}`)
		s.Act("disks/db-01-data/attach", `{"vm": "web-01"}`)
		s.Act("vms/web-01/add-forward", `{"public_ports": "5432"}`)
		expect.Contains(t, "the preview", s.Preview("vms/db-01/restore", "{}").String(),
			"“Attach db-01-data to db-01”. Another VM has it now.", "Another rule has the port now.")
		s.Act("vms/db-01/restore", "{}")
		s.Act("vms/db-01/start", "{}")
		s.Act("vms/db-01/delete", "{}")
		second := s.Preview("vms/db-01/restore", "{}").String()
		expect.Lacks(t, "the second restore", second, "db-01-data")
		expect.Contains(t, "the second restore", second, "These were running, and stay off: db-01")
	})
}

func TestAClusterIsOneRowInTheBin(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		bin := "/api/v1/" + s.Mode + "/recycle-bin"
		before := s.Names(bin)
		s.Act("clusters/shop-prod/delete", "{}")
		expect.Equal(t, "the bin", s.Names(bin+"?refresh=1"), append([]string{"shop-prod"}, before...))
	})
}
