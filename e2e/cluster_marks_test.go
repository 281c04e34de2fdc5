package e2e

import (
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestANewGroupOfWorkersHasAllItsMarksOrSaysNot(t *testing.T) {
	const create = "clusters/new/create"
	labelsAre := func(want ...string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			workersAre("edge", "workers 1")(t, c)
			expect.Equal(t, "labels", c.Cluster("edge").Workers[0].Labels, append(want, "workersGroupName=workers"))
		}
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "one goes with the cluster", Do: create, Input: newCluster("edge", `, "labels": "a=1"`),
			Writes: []string{"k8s/create"}, Then: labelsAre("a=1")},
		{Name: "several follow it", Do: create, Input: newCluster("edge", `, "labels": "a=1, b=2"`),
			Writes: []string{"k8s/create", "k8s/workersGroupDelete", "k8s/workersGroupAdd"}, Then: labelsAre("a=1",
				"b=2")},
		{Name: "one that the cluster lost", Do: create, Input: newCluster("edge", `, "labels": "a=1"`),
			Faults: []sim.Fault{{Path: "k8s/create", Ignore: []string{"labels"}}}, Fails: "kubectl", Then: labelsAre()},
		{Name: "those that a group lost", Do: create, Input: newCluster("edge", `, "labels": "a=1, b=2"`),
			Faults: []sim.Fault{{Path: "k8s/workersGroupAdd",
				Ignore: []string{"labels"}}}, Fails: "kubectl", Then: labelsAre()},
	})
}

func TestSeveralNamesForTheCertificateAreWarnedOf(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	for sans, warned := range map[string]bool{"a.example.com": false, "a.example.com b.example.com": true} {
		preview := s.Preview("clusters/new/create", newCluster("edge", textField("sans", sans)))
		expect.Equal(t, sans, strings.Contains(preview.String(), "only the last"), warned)
	}
}
