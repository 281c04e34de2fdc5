package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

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
		equal(t, "nodes", nodeNumbers(c.Cluster("shop-prod").WorkerGroup("general")), want)
	}
}

func TestClusterWorkerGroups(t *testing.T) {
	const add, batch = shopCluster + "add-group", `{"worker_group": "batch", "workers": 2, "worker_ram": "2gb", "worker_disk": 30, "labels": ["a=1", "b=2"]}`
	added := func(t testing.TB, c *sim.Cloud) {
		workersAre("shop-prod", "general 3", "ingress 2", "batch 2")(t, c)
		group := c.Cluster("shop-prod").WorkerGroup("batch")
		equal(t, "size and labels", fmt.Sprint(group.VMs[1].RAM, group.VMs[1].Disks[0].Size, group.Labels), "2048 30 [a=1 b=2 workersGroupName=batch]")
	}
	dropIngress := actionCase{do: shopCluster + "delete-group", inputFrom: onShopGroup("ingress", confirmShop)}
	runActions(t, []actionCase{
		{name: "add by a task on 4.2", do: add, input: batch, writes: []string{"k8s/workersGroupAdd"}, then: added},
		{name: "add with an ID for a reply on 3.8.8", do: add, version: sim.V388, input: batch, then: added},
		{name: "add on 4.6 with the reply lost", do: add, version: sim.V46, input: batch, writes: []string{"k8s/workersGroupAdd"},
			faults: []sim.Fault{{Path: "k8s/workersGroupAdd", Times: 1, Drop: true, AfterEffect: true}}, then: added},
		{name: "a join that fails", do: add, input: `{"worker_group": "doomed"}`, fails: "kubeadm join", then: workersAre("shop-prod", "general 3", "ingress 2")},
		{name: "a taken name", do: add, input: `{"worker_group": "general"}`, refused: "worker_group: This name is taken"},
		{name: "a stopped cluster", do: add, first: []actionCase{{do: shopCluster + "stop"}}, input: batch, refused: "not running"},

		{name: "delete down to none", do: shopCluster + "delete-group", first: []actionCase{dropIngress}, input: `{"confirm": "shop-prod"}`,
			writes: []string{"k8s/workersGroupDelete"}, then: workersAre("shop-prod")},
		{name: "a delete needs the name", do: shopCluster + "delete-group", inputFrom: onShopGroup("ingress", ""), refused: "confirm: This cannot be undone"},

		{name: "new workers get the new cloud-init", do: shopCluster + "scale", inputFrom: onShopGroup("ingress", `, "workers": 3`),
			first: []actionCase{{do: shopCluster + "set-cloud-init", inputFrom: onShopGroup("ingress", `, "cloud_init": "\ufeff#cloud-config\r\npassword: s3cr3t-new\r\n"`)}},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "cloud-init", c.Cluster("shop-prod").WorkerGroup("ingress").VMs[2].Userdata, "#cloud-config\npassword: s3cr3t-new")
			}},
		{name: "cloud-init is read back", do: shopCluster + "set-cloud-init", inputFrom: onShopGroup("general", `, "cloud_init": "password: s3cr3t-new"`),
			faults: []sim.Fault{{Path: "k8s/updateWorkerNodesMetaData", Status: 200, Body: "true"}}, fails: "did not make the change",
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "cloud-init", c.Cluster("shop-prod").Workers[0].Userdata, "")
			}},
	})
}

func TestClusterNodes(t *testing.T) {
	const scale, shrink = shopCluster + "scale", shopCluster + "shrink-masters"
	runActions(t, []actionCase{
		{name: "scaling sends the difference", do: scale, inputFrom: onShopGroup("general", `, "workers": 5`), writes: []string{"k8s/workerAdd"},
			then: workersAre("shop-prod", "general 5", "ingress 2")},
		{name: "the last go first", do: scale, version: sim.V388, inputFrom: onShopGroup("general", `, "workers": 1`+confirmShop),
			writes: []string{"k8s/deleteWorkerFromGroup", "k8s/deleteWorkerFromGroup"}, then: generalHas("c1")},
		{name: "the same number", do: scale, inputFrom: onShopGroup("general", `, "workers": 3`), refused: "nothing to change"},
		{name: "to none", do: scale, inputFrom: onShopGroup("general", `, "workers": 0`), refused: "workers: A group keeps at least one"},
		{name: "over quota", do: scale, inputFrom: onShopGroup("general", `, "workers": 45`), refused: "workers: Over the quota of resource group production"},
		{name: "over the template's limit", do: scale, only: "admin", inputFrom: onShopGroup("ingress", `, "workers": 48`), refused: "workers: The template allows at most 50"},

		{do: shopCluster + "remove-node", inputFrom: onShopWorker("general", 1, confirmShop), then: generalHas("c1", "c3")},
		{name: "a group's only node", do: shopCluster + "remove-node", inputFrom: onShopWorker("ingress", 0, confirmShop),
			first: []actionCase{{do: scale, inputFrom: onShopGroup("ingress", `, "workers": 1`+confirmShop)}}, refused: "node: A group keeps at least one"},
		{do: shopCluster + "restart-node", inputFrom: onShopWorker("ingress", 1, ""), writes: []string{"k8s/workerRestart"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "reboots", c.Cluster("shop-prod").Workers[1].VMs[1].Reboots, 1)
			}},
		{do: shopCluster + "reset-node", inputFrom: onShopWorker("general", 2, ""), writes: []string{"k8s/workerReset"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "resets", c.Cluster("shop-prod").Workers[0].VMs[2].Resets, 1)
			}},

		{do: shrink, input: `{"confirm": "shop-prod"}`, writes: []string{"k8s/deleteMasterFromGroup", "k8s/deleteMasterFromGroup"}, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "masters", nodeNumbers(c.Cluster("shop-prod").Masters), []string{"c1"})
			equal(t, "servers behind the balancer", len(c.Cluster("shop-prod").Balancer.Backends[0].Servers), 1)
		}},
		{name: "masters cannot grow", do: shrink, input: `{"masters": 5}`, refused: "masters: The platform cannot add masters"},
		{name: "two masters", do: shrink, input: `{"masters": 2}`, refused: "masters: Keep an odd number"},
	})
}

func TestClusterScalesToTheNumberWhenItsTurnComes(t *testing.T) {
	w := newWorld(t)
	anna, scale := w.as(sim.Tenant), userAPI+w.clusterPath()+"/scale"
	release := w.hold("k8s/workerAdd", false)
	first := anna.submit(scale, peek(w, onShopGroup("general", `, "workers": 4`)))
	anna.awaitStep(first.ID, 0, "sent")
	second := anna.submit(scale, peek(w, onShopGroup("general", `, "workers": 6`)))
	release()
	anna.await(second.ID, "succeeded")
	w.sim.With(func(c *sim.Cloud) { workersAre("shop-prod", "general 6", "ingress 2")(t, c) })
}

func TestBrowserAddsWorkersAndDownloadsTheKubeconfig(t *testing.T) {
	w := newWorld(t, pace(200*time.Millisecond))
	b := w.inBrowser(sim.Tenant)
	b.click("Kubernetes clusters")
	b.click("shop-prod")
	b.until(`row("ingress") && (window.notReloaded = true)`)
	b.clickInRow("ingress", "Scale workers")
	b.fill("Workers", "4")
	b.see("+ 8 GB")
	release := w.hold("k8s/workerAdd", false)
	b.click("Scale workers")
	b.see("Add workers to the group ingress")
	release()
	b.until(`window.notReloaded && row("ingress")?.cells[1].innerText === "4"`)
	b.see("Scale workers · shop-prod: succeeded")

	b.click("Add worker group")
	b.fill("Group name", "batch")
	b.see("Add the worker group batch")
	b.click("Add worker group")
	b.clickOn(`shown("main a[href*='/jobs/']").find((a) => a.innerText.includes("Add worker group"))`)
	b.see("Joining the worker nodes", "Succeeded")
	w.sim.With(func(c *sim.Cloud) { workersAre("shop-prod", "general 3", "ingress 4", "batch 1")(t, c) })

	b.click("Open shop-prod")
	b.click("Download kubeconfig")
	config, err := io.ReadAll(b.downloaded("shop-prod-kubeconfig.yaml"))
	must(t, err)
	contains(t, "the kubeconfig", string(config), "kind: Config", "shop-prod")
}
