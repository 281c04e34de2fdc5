package e2e

import (
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
	"decort-console/internal/trial"
)

func TestTrialFindsJustTheGuessThatIsWrong(t *testing.T) {
	const cluster, cold = "--cluster", "--image=FreeBSD 14"
	for guess, test := range map[string]struct {
		version sim.Version
		quirks  sim.Quirks
		flag    string
		// code is 1 where the console relies on the guess, so that one of its jobs fails.
		code int
	}{
		"first-page":      {quirks: sim.Quirks{PagesFromZero: true}},
		"entry-count":     {quirks: sim.Quirks{CountsOnePage: true}},
		"created-by":      {quirks: sim.Quirks{CreatorWithoutIssuer: true}},
		"clock":           {quirks: sim.Quirks{ClockBehind: time.Hour}},
		"group-policy":    {quirks: sim.Quirks{NewGroupsHavePolicies: true}, version: sim.V46},
		"quota-count":     {quirks: sim.Quirks{QuotaSkipsStoppedVMs: true}},
		"disk-use":        {quirks: sim.Quirks{DisksCountByUse: true}},
		"task-user":       {quirks: sim.Quirks{TasksNameNobody: true}, flag: cluster},
		"cluster-network": {quirks: sim.Quirks{ClusterLeavesNetwork: true}, flag: cluster},
		"cluster-disks":   {quirks: sim.Quirks{ClusterTakesDisks: true}, flag: cluster},
		"less-memory":     {quirks: sim.Quirks{ShrinksRunningRAM: true}},
		"deferred-size":   {quirks: sim.Quirks{HidesPendingSize: true}, flag: cold, code: 1},
		"disk-detach":     {quirks: sim.Quirks{DetachNeedsStop: true}},
		"running-delete":  {quirks: sim.Quirks{DeletesRunningVMs: true}},
		"forward-follows": {quirks: sim.Quirks{ForwardsKeepOldAddress: true}},
		"forward-stays":   {quirks: sim.Quirks{DestroyDropsForwards: true}},
		"stopped-use":     {quirks: sim.Quirks{StoppedVMsConsume: true}},
		"deleted-use":     {quirks: sim.Quirks{DeletedVMsReserve: true}},
		"limits-kept":     {quirks: sim.Quirks{GroupUpdateLiftsLimits: true}},
		"zero-limit":      {quirks: sim.Quirks{ZeroIsUnlimited: true}},
	} {
		t.Run(guess, func(t *testing.T) {
			c := newTrialCloud(t, sim.Config{Version: test.version, Quirks: test.quirks})
			args := []string{"--yes", "--json"}
			if test.flag != "" {
				args = append(args, test.flag)
			}
			report := c.start(args...).report(test.code)
			expect.Equal(t, "differing", guessesThat(report, trial.Differs), []string{guess})
			c.expectLeft()
		})
	}
}

func TestTrialWithAnImageThatHasNoHotResize(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	output := c.start("--yes", "--image", "freebsd 14").ends(0)
	expect.Contains(t, "the report", output, "holds deferred-size", "not met less-memory", "Differing: 0.")
	c.expectLeft()
}

func TestTrialExplainsWhyANewGroupTakesNoVM(t *testing.T) {
	c := newTrialCloud(t, sim.Config{Version: sim.V46})
	report, question, _ := strings.Cut(c.start("--yes").ends(1), "the trial will make")
	expect.Contains(t, "the question", question, "likely to be refused", "--group NAME")
	expect.Contains(t, "the report", report, "failed create a VM", "--group NAME", "holds group-policy",
		"not met running-delete")
	c.expectLeft()
}

func TestTrialTakesNoOtherRefusalForThatOfAPolicy(t *testing.T) {
	c := newTrialCloud(t, sim.Config{Version: sim.V46})
	c.Sim.Inject(harness.Refusal("kvmx86/create"))
	expect.Contains(t, "the report", c.start("--yes").ends(1), "failed create a VM", "not met group-policy")
	c.expectLeft()
}

func TestTrialTakesThePolicyThatIsNamed(t *testing.T) {
	c := newTrialCloud(t, sim.Config{Version: sim.V46})
	c.Sim.With(func(cloud *sim.Cloud) { cloud.Group("production").Policies = cloud.StoragePolicies.All()[1:] })
	expect.Contains(t, "the report", c.start("--yes", "--group", "production").ends(1), "--storage-policy to say which")
	c.start("--yes", "--group", "production", "--storage-policy", "Fast").ends(0)
	c.expectLeft()
}

func TestTrialIsNotMisledByReadsThatLag(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	c.Sim.LagReads(30 * time.Millisecond)
	report := c.start("--yes", "--json", "--proof-time", "2s").report(0)
	expect.Equal(t, "differing", guessesThat(report, trial.Differs), nil)
	c.expectLeft()
}
