package e2e

import (
	"fmt"
	"testing"

	"decort-console/internal/sim"
)

// newCluster is the input for a cluster in production, with more fields.
func newCluster(name, more string) string {
	return `{"name": "` + name + `", "group": "production", "template": "Kubernetes 1.31"` + more + `}`
}

func TestClusterCreateAndDelete(t *testing.T) {
	const create = "clusters/new/create"
	statusIs := func(name, want string) func(*testing.T, *sim.Cloud) {
		return func(t *testing.T, c *sim.Cloud) { equal(t, "status", c.Cluster(name).Status, want) }
	}
	runActions(t, []actionCase{
		{do: create, input: newCluster("edge", `, "masters": 3, "workers": 2, "worker_ram": "4 GB"`), writes: []string{"k8s/create"},
			then: func(t *testing.T, c *sim.Cloud) {
				k := c.Cluster("edge")
				equal(t, "cluster", fmt.Sprint(k.TechStatus, len(k.Masters.VMs), len(k.Workers[0].VMs), k.Workers[0].VMs[0].RAM, k.Balancer != nil),
					fmt.Sprint("STARTED", 3, 2, 4096, true))
			}},
		{name: "no balancer is sent outright", do: create, input: newCluster("edge", `, "load_balancer": false`),
			then: func(t *testing.T, c *sim.Cloud) { equal(t, "has a balancer", c.Cluster("edge").Balancer != nil, false) }},
		{name: "a task that fails", do: create, input: newCluster("doomed", ""), fails: "task failed", then: statusIs("doomed", "DESTROYED")},
		{name: "two masters", do: create, input: newCluster("edge", `, "masters": 2`), refused: "masters: Choose one of: 1, 3"},
		{name: "a plugin that the template lacks", do: create, input: newCluster("edge", `, "network_plugin": "cilium"`), refused: "network_plugin: Choose one of"},
		{do: "clusters/shop-prod/delete", then: statusIs("shop-prod", "DELETED")},
		{name: "destroy", do: "clusters/shop-prod/delete", input: `{"permanently": true, "confirm": "shop-prod"}`, then: statusIs("shop-prod", "DESTROYED")},
	})
}
