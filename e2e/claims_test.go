package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// staging has 2 of its 8 vCPUs, and 120 of its 200 GB, free.
func inStaging(name, more string) string {
	return fmt.Sprintf(`{"name": %q, "group": "staging", "image": "Ubuntu 24.04", "cpu": 2, "ram": 1024%s}`, name, more)
}

func TestAJobThatHasNotFinishedCountsAgainstTheQuota(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		vms := "/api/v1/" + s.Mode + "/vms"
		release := s.Hold("kvmx86/create", false)
		first := s.Submit(vms, inStaging("first", ""))
		clone := s.Post("/api/v1"+s.Path("vms/stage-app/clone"), `{"name": "copy"}`)
		expect.Contains(t, "the refusal", clone.Expect(http.StatusUnprocessableEntity).Body,
			"Jobs that have not finished")
		release()
		s.Await(first.ID, "succeeded")
		expect.Equal(t, "what was done to the original", s.WritesTo("stage-app"), nil)
	})
}

func TestACancelledJobGivesItsClaimBack(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	later := anna.Submit("/api/v1/user/vms",
		inStaging("later", fmt.Sprintf(`, "run_at": %q`, time.Now().Add(time.Hour).Format(time.RFC3339))))
	w.Restart()
	w.As("dmitry").Post("/api/v1/user/vms", inStaging("now", "")).Expect(http.StatusUnprocessableEntity)
	anna.Decide(later.ID, "cancel")
	w.As("dmitry").Run("/api/v1/user/vms", inStaging("now", ""))
}

func TestSubmitsAtOneInstantCannotAllTakeTheLastVCPUs(t *testing.T) {
	var rounds harness.Rounds // which keeps all the previews in step
	w := harness.NewWorld(t, rounds.Option)
	anna, statuses := w.As(sim.Tenant), make([]int, 6)
	w.Hold("kvmx86/create", false)
	rounds.Of(250*time.Millisecond, func() {
		var submitting sync.WaitGroup
		for i := range statuses {
			submitting.Go(func() {
				statuses[i] = anna.Post("/api/v1/user/vms", inStaging(fmt.Sprint("vm-", i), "")).
					Status
			})
		}
		submitting.Wait()
	})
	expect.Equal(t, "answers", slices.Sorted(slices.Values(statuses)), []int{202, 422, 422, 422, 422, 422})
}

func TestTheQuotaCountsExistingDisksAndRestores(t *testing.T) {
	fill := harness.ActionCase{Do: "vms/stage-data/resize", Input: `{"cpu": 8}`}
	shrink := func(disk int) func(*sim.Cloud) {
		return func(c *sim.Cloud) { c.Account("northwind-retail").Quota.Disk = disk }
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "an existing disk", Do: "vms/new/create", Refused: "Over the quota of resource group staging",
			Input: inStaging("big", `, "boot_disk": 30, "disks": [{"disk": "spare-data"}]`)},
		{Name: "a VM", First: []harness.ActionCase{{Do: "vms/stage-app/delete"}, fill}, Do: "vms/stage-app/restore",
			Refused: "Over the quota of resource group staging"},
		{Name: "a disk", Arrange: shrink(100), Do: "disks/old-exports/restore", Refused: "Over the quota of account"},
		{Name: "a cluster", Arrange: shrink(100), First: []harness.ActionCase{{Do: "clusters/shop-prod/delete"}},
			Do: "clusters/shop-prod/restore", Refused: "Over the quota of account"},
	})
}
