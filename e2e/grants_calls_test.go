package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// A roundCounter is a slow proxy that counts calls, and their rounds: a call is in the round after the last that
// was answered before it came.
type roundCounter struct {
	mu            sync.Mutex
	calls, rounds int
}

func (c *roundCounter) before(controller http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/restmachine/") {
			c.mu.Lock()
			c.calls++
			round := c.rounds + 1
			c.mu.Unlock()
			time.Sleep(30 * time.Millisecond) // so that calls made side by side overlap
			c.mu.Lock()
			c.rounds = max(c.rounds, round)
			c.mu.Unlock()
		}
		controller.ServeHTTP(w, r)
	})
}

func (c *roundCounter) take() (calls, rounds int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, rounds = c.calls, c.rounds
	c.calls, c.rounds = 0, 0
	return calls, rounds
}

func TestWithdrawalsTakeFewCallsWhateverTheRows(t *testing.T) {
	var counter roundCounter
	s := grantsAdmin(t, harness.WithVMs(300), func(s *harness.Setup) { s.Proxy = counter.before })
	template := harness.Peek(s.World, func(c *sim.Cloud) string {
		c.AddImages(100)
		irinaIsEverywhere(c)
		for _, vm := range c.VMs.All() {
			vm.Image = c.Image("northwind-base")
		}
		made := c.Clusters.All()[0].Template
		made.Sharing = sim.Sharing{c.Account(retail), c.Account(neighbourAccount)}
		return "cluster-templates/" + made.Name
	})
	for _, do := range []string{
		"seps/" + mainSEP + "/disable", "seps/" + mainSEP + "/decommission", "seps/" + archiveSEP + "/delete",
		baseImage + "/disable", baseImage + "/delete", template + "/disable", template + "/delete",
		"pci-devices/accelerator-1/disable", "pci-devices/accelerator-1/delete",
		heldVGPU + "/deallocate", heldVGPU + "/delete", irinasPage + "/revoke-all-rights",
	} {
		t.Run(do, func(t *testing.T) {
			preview := "/api/v1" + s.Path(do) + "?dry_run=true"
			// A busy machine can only add rounds, so the best try counts.
			expect.Eventually(t, "a preview in three rounds and seven calls", func() bool {
				counter.take()
				s.Post(preview, "{}").Expect(http.StatusOK)
				calls, rounds := counter.take()
				t.Log(calls, "calls in", rounds, "rounds")
				return calls <= 7 && rounds <= 3
			})
		})
	}
}
