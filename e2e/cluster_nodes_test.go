package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	shopCluster = "clusters/shop-prod/"
	confirmShop = `, "confirm": "shop-prod"`
)

// onShopGroup and onShopWorker are inputs that name a part of shop-prod, with more fields.
func onShopGroup(name, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"group": %d%s}`, c.Cluster("shop-prod").WorkerGroup(name).ID, more)
	}
}

func onShopWorker(group string, n int, more string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"node": %d%s}`, c.Cluster("shop-prod").WorkerGroup(group).VMs[n].ID, more)
	}
}

// nodeNumbers tells which of a group's nodes are left, by the ends of their names.
func nodeNumbers(group *sim.NodeGroup) (numbers []string) {
	for _, vm := range group.VMs {
		numbers = append(numbers, vm.Name[strings.LastIndex(vm.Name, "-")+1:])
	}
	return numbers
}

func generalHas(want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		expect.Equal(t, "nodes", nodeNumbers(c.Cluster("shop-prod").WorkerGroup("general")), want)
	}
}

func TestClusterWorkerGroups(t *testing.T) {
	const add, batch = shopCluster +
		"add-group", `{"worker_group": "batch", "workers": 2, "worker_ram": "2gb", "worker_disk": 30, "labels": ["a=1", "b=2"]}`
	added := func(t testing.TB, c *sim.Cloud) {
		workersAre("shop-prod", "general 3", "ingress 2", "batch 2")(t, c)
		group := c.Cluster("shop-prod").WorkerGroup("batch")
		expect.Equal(t, "size and labels", fmt.Sprint(group.VMs[1].RAM, group.VMs[1].Disks[0].Size, group.Labels),
			"2048 30 [a=1 b=2 workersGroupName=batch]")
	}
	dropIngress := harness.ActionCase{Do: shopCluster + "delete-group", InputFrom: onShopGroup("ingress", confirmShop)}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "add by a task on 4.2", Do: add, Input: batch, Writes: []string{"k8s/workersGroupAdd"}, Then: added},
		{Name: "add with an ID for a reply on 3.8.8", Do: add, Version: sim.V388, Input: batch, Then: added},
		{Name: "add on 4.6 with the reply lost", Do: add, Version: sim.V46, Input: batch,
			Writes: []string{"k8s/workersGroupAdd"},
			Faults: []sim.Fault{{Path: "k8s/workersGroupAdd", Times: 1, Drop: true, AfterEffect: true}}, Then: added},
		{Name: "a join that fails", Do: add, Input: `{"worker_group": "doomed"}`, Fails: "kubeadm join",
			Then: workersAre("shop-prod", "general 3", "ingress 2")},
		{Name: "a taken name", Do: add, Input: `{"worker_group": "general"}`,
			Refused: "worker_group: This name is taken"},
		{Name: "a stopped cluster", Do: add, First: []harness.ActionCase{{Do: shopCluster + "stop"}}, Input: batch,
			Refused: "not running"},

		{Name: "delete down to none", Do: shopCluster + "delete-group", First: []harness.ActionCase{dropIngress},
			Input:  `{"confirm": "shop-prod"}`,
			Writes: []string{"k8s/workersGroupDelete"}, Then: workersAre("shop-prod")},
		{Name: "a delete needs the name", Do: shopCluster + "delete-group", InputFrom: onShopGroup("ingress", ""),
			Refused: "confirm: This cannot be undone"},

		{Name: "new workers get the new cloud-init", Do: shopCluster + "scale",
			InputFrom: onShopGroup("ingress", `, "workers": 3`),
			First: []harness.ActionCase{{Do: shopCluster + "set-cloud-init", InputFrom: onShopGroup("ingress",
				`, "cloud_init": "\ufeff#cloud-config\r\npassword: s3cr3t-new\r\n"`)}},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "cloud-init", c.Cluster("shop-prod").WorkerGroup("ingress").VMs[2].Userdata,
					"#cloud-config\npassword: s3cr3t-new")
			}},
		{Name: "cloud-init is read back", Do: shopCluster + "set-cloud-init",
			InputFrom: onShopGroup("general", `, "cloud_init": "password: s3cr3t-new"`),
			Faults:    []sim.Fault{{Path: "k8s/updateWorkerNodesMetaData", Status: 200, Body: "true"}},
			Fails:     "did not make the change",
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "cloud-init", c.Cluster("shop-prod").Workers[0].Userdata, "")
			}},
	})
}

func TestClusterNodes(t *testing.T) {
	const scale, shrink = shopCluster + "scale", shopCluster + "shrink-masters"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "scaling sends the difference", Do: scale, InputFrom: onShopGroup("general", `, "workers": 5`),
			Writes: []string{"k8s/workerAdd"},
			Then:   workersAre("shop-prod", "general 5", "ingress 2")},
		{Name: "the last go first", Do: scale, Version: sim.V388,
			InputFrom: onShopGroup("general", `, "workers": 1`+confirmShop),
			Writes:    []string{"k8s/deleteWorkerFromGroup", "k8s/deleteWorkerFromGroup"}, Then: generalHas("c1")},
		{Name: "the same number", Do: scale, InputFrom: onShopGroup("general", `, "workers": 3`),
			Refused: "nothing to change"},
		{Name: "to none", Do: scale, InputFrom: onShopGroup("general", `, "workers": 0`),
			Refused: "workers: A group keeps at least one"},
		{Name: "over quota", Do: scale, InputFrom: onShopGroup("general", `, "workers": 45`),
			Refused: "workers: Over the quota of resource group production"},
		{Name: "over the template's limit", Do: scale, Only: "admin",
			InputFrom: onShopGroup("ingress", `, "workers": 48`), Refused: "workers: The template allows at most 50"},

		{Do: shopCluster + "remove-node", InputFrom: onShopWorker("general", 1, confirmShop),
			Then: generalHas("c1", "c3")},
		{Name: "a group's only node", Do: shopCluster + "remove-node",
			InputFrom: onShopWorker("ingress", 0, confirmShop),
			First: []harness.ActionCase{
				{Do: scale, InputFrom: onShopGroup("ingress", `, "workers": 1`+confirmShop)},
			},
			Refused: "node: A group keeps at least one"},
		{Do: shopCluster + "restart-node", InputFrom: onShopWorker("ingress", 1, ""),
			Writes: []string{"k8s/workerRestart"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "reboots", c.Cluster("shop-prod").Workers[1].VMs[1].Reboots, 1)
			}},
		{Do: shopCluster + "reset-node", InputFrom: onShopWorker("general", 2, ""), Writes: []string{"k8s/workerReset"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "resets", c.Cluster("shop-prod").Workers[0].VMs[2].Resets, 1)
			}},

		{Do: shrink, Input: `{"confirm": "shop-prod"}`, Writes: []string{"k8s/deleteMasterFromGroup",
			"k8s/deleteMasterFromGroup"}, Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "masters", nodeNumbers(c.Cluster("shop-prod").Masters), []string{"c1"})
			expect.Equal(t, "servers behind the balancer", len(c.Cluster("shop-prod").Balancer.Backends[0].Servers), 1)
		}},
		{Name: "masters cannot grow", Do: shrink, Input: `{"masters": 5}`,
			Refused: "masters: The platform cannot add masters"},
		{Name: "two masters", Do: shrink, Input: `{"masters": 2}`, Refused: "masters: Keep an odd number"},
	})
}

func TestClusterScalesToTheNumberWhenItsTurnComes(t *testing.T) {
	w := harness.NewWorld(t)
	anna, scale := w.As(sim.Tenant), userAPI+w.ClusterPath()+"/scale"
	release := w.Hold("k8s/workerAdd", false)
	first := anna.Submit(scale, harness.Peek(w, onShopGroup("general", `, "workers": 4`)))
	anna.AwaitStep(first.ID, 0, "sent")
	second := anna.Submit(scale, harness.Peek(w, onShopGroup("general", `, "workers": 6`)))
	release()
	anna.Await(second.ID, "succeeded")
	w.Sim.With(func(c *sim.Cloud) { workersAre("shop-prod", "general 6", "ingress 2")(t, c) })
}

func TestBrowserAddsWorkersAndDownloadsTheKubeconfig(t *testing.T) {
	w := harness.NewWorld(t, harness.WithPace(200*time.Millisecond))
	b := w.InBrowser(sim.Tenant)
	b.Click("Kubernetes clusters")
	b.Click("shop-prod")
	b.Until(`row("ingress") && (window.notReloaded = true)`)
	b.ClickInRow("ingress", "Scale workers")
	b.Fill("Workers", "4")
	b.See("+ 8 GB")
	release := w.Hold("k8s/workerAdd", false)
	b.Click("Scale workers")
	b.See("Add workers to the group ingress")
	release()
	b.Until(`window.notReloaded && row("ingress")?.cells[1].innerText === "4"`)
	b.See("Scale workers · shop-prod: succeeded")

	b.Click("Add worker group")
	b.Fill("Group name", "batch")
	b.See("Add the worker group batch")
	b.Click("Add worker group")
	b.ClickOn(`shown("main a[href*='/jobs/']").find((a) => a.innerText.includes("Add worker group"))`)
	b.See("Joining the worker nodes", "Succeeded")
	w.Sim.With(func(c *sim.Cloud) { workersAre("shop-prod", "general 3", "ingress 4", "batch 1")(t, c) })

	b.Click("Open shop-prod")
	b.Click("Download kubeconfig")
	config, err := io.ReadAll(b.Downloaded("shop-prod-kubeconfig.yaml"))
	expect.NoError(t, err)
	expect.Contains(t, "the kubeconfig", string(config), "kind: Config", "shop-prod")
}
