package e2e

import (
	"fmt"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestLessMemoryNeedsAStop(t *testing.T) {
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a VM", Do: "vms/web-01/resize", Input: `{"ram": "1 GB"}`,
			Writes: []string{"compute/stop", "compute/resize", "compute/start"}, Then: sizeIs("web-01", 2, 1024,
				"STARTED")},
		{Name: "a service's group", Do: "services/docflow/edit-group", Only: "user",
			Input:  `{"group": "app", "ram": 512}`,
			Writes: []string{"bservice/groupStop", "bservice/groupUpdate", "bservice/groupStart"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "memory", docflowGroup(c, "app").VMs[0].RAM,
					512)
			}},
	})
}

func TestEveryShutdownSaysThatThePowerMayBeCut(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	for action, input := range map[string]string{
		"vms/web-01/stop": "{}", "vms/web-01/resize": `{"cpu": 1}`, "clusters/shop-prod/stop": "{}",
		"services/docflow/stop": "{}", "services/docflow/stop-group": `{"group": "app"}`,
	} {
		expect.Contains(t, action, s.Preview(action, input).String(), "after 30 s")
	}
	expect.Lacks(t, "power off", s.Preview("vms/web-01/power-off", "{}").String(), "30 s")
}

func TestADiskIsDetachedWithNoStopByChoice(t *testing.T) {
	detached := func(t testing.TB, c *sim.Cloud) {
		expect.Equal(t, "disks", len(c.VM("db-01").Disks), 1)
		powerIs("db-01", "STARTED")(t, c)
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "from the VM", Do: "vms/db-01/detach-disk", Writes: []string{"compute/diskDetach"}, Then: detached,
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"disk": %d, "live": true}`, c.VM("db-01").Disks[1].ID)
			}},
		{Name: "from the disk", Do: "disks/data/detach", Input: `{"live": true}`,
			Writes:  []string{"compute/diskDetach"},
			Arrange: func(c *sim.Cloud) { c.VM("db-01").Disks[1].Name = "data" }, Then: detached},
	})
}
