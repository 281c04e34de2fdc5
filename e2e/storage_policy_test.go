package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// newestDiskHas asserts the policy of the disk that was made last.
func newestDiskHas(policy string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		disks := c.Disks.All()
		expect.Equal(t, "the policy", disks[len(disks)-1].Policy.Name, policy)
	}
}

func withoutPolicyList(c *sim.Cloud) {
	for _, login := range harness.ModeUsers {
		c.User(login).Denied = []string{"storage_policy/list"}
	}
}

func TestAllThatMakesADiskSendsAPolicy(t *testing.T) {
	var cases []harness.ActionCase
	for _, c := range []harness.ActionCase{
		{Name: "VM", Do: "vms/new/create", Input: newVM("")},
		{Name: "blank VM", Do: "vms/new/create", InputFrom: func(c *sim.Cloud) string {
			return fmt.Sprintf(`{"name": "app-01", "group": "production", "blank": true, "boot_disk": 20, `+
				`"sep": %d, "pool": "ssd"}`, c.SEPs.All()[0].ID)
		}},
		{Name: "added disk", Do: "vms/web-01/add-disk", Input: `{"name": "more", "size": 5}`},
		{Name: "redeploy", Do: "vms/web-01/redeploy", Input: `{"image": "Debian 12", "confirm": "web-01"}`},
		{Name: "cluster", Do: "clusters/new/create", Input: newCluster("edge", "")},
		{Name: "worker group", Do: "clusters/shop-prod/add-group", Input: `{"worker_group": "batch"}`},
		{Name: "service group", Do: "services/docflow/add-group", Only: "user", InputFrom: newServiceGroup("")},
	} {
		withFast := func(cloud *sim.Cloud) string {
			input := c.Input
			if c.InputFrom != nil {
				input = c.InputFrom(cloud)
			}
			return strings.Replace(input, "{",
				fmt.Sprintf(`{"storage_policy": %d, `, cloud.StoragePolicies.All()[1].ID), 1)
		}
		c.Version, c.Then = sim.V46, newestDiskHas("fast")
		only, chosen, typed := c, c, c
		only.Name += ", the only one"
		only.Arrange = func(cloud *sim.Cloud) { cloud.StoragePolicies.All()[0].Status = "DISABLED" }
		chosen.Name += ", chosen"
		chosen.InputFrom = withFast
		typed.Name += ", typed where the list is not granted"
		typed.Arrange = withoutPolicyList
		typed.InputFrom = withFast
		cases = append(cases, only, chosen, typed)
	}
	harness.RunActions(t, cases)
}

func TestAForbiddenPolicyListIsNotAnOlderPlatform(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVersion(sim.V46))
	w.Sim.With(withoutPolicyList)
	refusal := w.As(sim.Tenant).Post(userAPI+"/vms", newVM("")).Expect(http.StatusUnprocessableEntity)
	expect.Contains(t, "the refusal", refusal.Body, "storage_policy")
	expect.Contains(t, "the form", w.SignedIn(sim.Tenant).Get("/user/vms/new?group=production").Text(),
		"not granted the list of storage policies")
	report, _ := doctor(t, []string{"DECORT_CONTROLLER_URL=" + w.Controller.URL,
		"DECORT_JWT=" + w.Sim.Token(sim.Tenant)})
	expect.Contains(t, "the report", report, "use --api-version 4.6", "not granted")
}

func TestANewGroupHasNoPolicyAndSaysSo(t *testing.T) {
	const warning = "no storage policy is attached"
	const group = `{"name": "lab", "account": "northwind-retail", "location": "Central"}`
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		expect.Contains(t, "the preview", s.Preview("resource-groups/new/create", group).String(), warning)
		if s.Mode == "admin" {
			expect.Contains(t, "onboarding", s.Preview("accounts/new/onboard",
				`{"name": "contoso", "owner": "marat@decs3o", "location": "Central"}`).String(), warning)
		}
		s.Act("resource-groups/new/create", group)
		created := s.Submit("/api/v1"+s.Path("vms/new/create"), strings.Replace(newVM(""), "production", "lab", 1))
		expect.Contains(t, "the error", s.Await(created.ID, "failed").Error.Message, "attached to the resource group")
	}, harness.WithVersion(sim.V46))
	t.Run("not before 4.6", func(t *testing.T) {
		w := harness.NewWorld(t)
		expect.Lacks(t, "the preview", w.Session(w.As(sim.Tenant), "user").Preview("resource-groups/new/create", group).
			String(),
			warning)
	})
}
