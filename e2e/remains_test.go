package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// remainsOf words what a job's JSON says is left of its work.
func remainsOf(s harness.Session, id, state string) (remains []string) {
	for _, r := range s.Await(id, state).Remains {
		remains = append(remains, r.Kind+" "+r.Name+" "+r.State)
	}
	return remains
}

func TestAFailedCreateSaysThatNothingIsLeft(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		id := s.Submit("/api/v1/"+s.Mode+"/clusters", newCluster("doomed", "")).ID
		expect.Equal(t, "the remains", remainsOf(s, id, "failed"), []string{"clusters doomed gone"})
		expect.Contains(t, "the page", s.Get("/jobs/"+id).Text(), "Nothing is left of doomed.")

		// A platform may also keep what it could not finish, and a failed task gives no ID.
		cluster := harness.Peek(s.World, func(c *sim.Cloud) int {
			c.Cluster("doomed").Status = "CREATING"
			return c.Cluster("doomed").ID
		})
		expect.Equal(t, "the remains", remainsOf(s, id, "failed"), []string{"clusters doomed left"})
		expect.Contains(t, "the link", s.Get("/jobs/"+id).Find("#remains a").AttrOr("href", ""),
			fmt.Sprint("/clusters/", cluster))

		s.Sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusBadGateway})
		expect.Equal(t, "in an outage", remainsOf(s, id, "failed"), []string{"clusters doomed unknown"})
	})
}

func TestAFailedCreateLinksToWhatIsLeft(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		id := s.Submit("/api/v1/"+s.Mode+"/clusters",
			newCluster("edge", `, "more_groups": [{"worker_group": "doomed"}]`)).ID
		expect.Equal(t, "the remains", remainsOf(s, id, "failed"), []string{"clusters edge left"})
		page := s.Path("clusters/edge")
		expect.Equal(t, "the link", s.Get("/jobs/"+id).Find("#remains a").AttrOr("href", ""), page)

		s.Run("/api/v1"+page+"/delete", `{"permanently": true, "confirm": "edge"}`)
		s.Run("/api/v1/"+s.Mode+"/clusters", newCluster("edge", ""))
		expect.Equal(t, "once it is made anew", remainsOf(s, id, "failed"), []string{"clusters edge gone"})
	})
}

func TestACreateThatCleanedUpOrWasRefusedLeavesNothing(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		create := "/api/v1/" + s.Mode + "/vms"
		s.Sim.Inject(harness.Refusal("kvmx86/create"))
		expect.Equal(t, "refused", remainsOf(s, s.Submit(create, newVM("")).ID, "failed"), nil)

		s.Sim.Inject(harness.Refusal("compute/diskAttach"))
		id := s.Submit(create, newVM(`, "disks": [{"disk": "spare-data"}]`)).ID
		failed := s.Await(id, "failed")
		expect.Equal(t, "cleaned up", remainsOf(s, id, "failed"), []string{"vms " + failed.Subject + " gone"})
	})
}

func TestACreateThatWasGivenUpSaysWhatIsLeft(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		release := s.Hold("disks/create", true)
		defer release()
		id := s.Submit("/api/v1/"+s.Mode+"/disks",
			`{"name": "slow", "account": "northwind-retail", "location": "Central", "size": 5}`).ID
		expect.Eventually(t, "the call", func() bool { return len(s.Writes()) == 1 })
		s.Decide(id, "give-up")
		expect.Equal(t, "the remains", remainsOf(s, id, "cancelled"), []string{"disks slow left"})
	})
}
