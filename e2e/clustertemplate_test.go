package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

func TestClusterTemplateActions(t *testing.T) {
	const create, older = "cluster-templates/new/create", "cluster-templates/Kubernetes 1.30/"
	input := func(more string) string {
		return `{"name": "Edge", "version": "1.32.1", "master_image": "Kubernetes node 1.30", "worker_image": "Kubernetes node 1.31"` + more + `}`
	}
	statusIs := func(name, want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.ClusterTemplate(name).Status, want) }
	}
	cases := []actionCase{
		{do: create, writes: []string{"k8ci/create"},
			input: input(`, "description": "New", "network_plugins": "Calico, weavenet", "max_masters": 1, "max_workers": 9, "accounts": [{"account": "helios-media"}]`),
			then: func(t testing.TB, c *sim.Cloud) {
				made := c.ClusterTemplate("Edge")
				equal(t, "the template", fmt.Sprintln(made.Version, made.Description, made.NetworkPlugins, made.MaxMasters, made.MaxWorkers, made.MasterImage.Name, made.WorkerImage.Name, made.Sharing[0].Name),
					"1.32.1 New [calico weavenet] 1 9 Kubernetes node 1.30 Kubernetes node 1.31 helios-media\n")
			}},
		{name: "a cluster from a new template for every account", do: "clusters/new/create", version: sim.V388, first: []actionCase{{do: create, input: input("")}},
			input: `{"name": "edge", "group": "production", "template": "Edge"}`, then: workersAre("edge", "workers 1")},
		{name: "a driver that the image lacks", do: create, input: input(`, "worker_driver": "kvm_ppc"`), refused: "worker_driver: The image works only with KVM_X86"},
		{name: "no plugin", do: create, input: input(`, "network_plugins": []`), refused: "network_plugins: This is required"},
		{do: older + "disable", then: statusIs("Kubernetes 1.30", "DISABLED")},
		{do: "cluster-templates/Early access/enable", then: statusIs("Early access", "ENABLED")},
		{do: older + "delete", then: statusIs("Kubernetes 1.30", "DELETED")},
		{name: "destroy", do: older + "delete", input: `{"permanently": true, "confirm": "Kubernetes 1.30"}`, then: statusIs("Kubernetes 1.30", "DESTROYED")},
		{do: older + "restore", first: []actionCase{{do: older + "delete"}}, writes: []string{"k8ci/restore"}, then: statusIs("Kubernetes 1.30", "DISABLED")},
	}
	for i := range cases {
		cases[i].only = "admin"
	}
	runActions(t, cases)
}

func TestClusterTemplatePages(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		s.sim.With(func(c *sim.Cloud) {
			c.ClusterTemplate("Kubernetes 1.30").Status = "DELETED"
			c.ClusterTemplate("Kubernetes 1.31").Sharing = sim.Sharing{c.Account("northwind-retail")}
		})
		for name, state := range map[string]string{"Kubernetes 1.31": "Active", "Early access": "Disabled", "Kubernetes 1.30": "Deleted"} {
			equal(t, "the state of "+name, s.get(s.path("cluster-templates/"+name)).expect(http.StatusOK).find("h1 + .badge").Text(), state)
		}
		path := s.path("cluster-templates/Kubernetes 1.31")
		page := s.get(path).text()
		contains(t, "the page", page, "1.31.5", "calico", "shop-prod")
		lacks(t, "the page", page, "dispatch")
		if s.mode == "admin" {
			contains(t, "the page", page, "Kubernetes node 1.31", "Most workers", "Accounts that may use it")
			contains(t, "what a delete affects", s.get(path+"/delete").text(), "shop-prod")
			return
		}
		for _, action := range []string{"enable", "disable", "restore", "delete"} {
			s.post("/api/v1"+path+"/"+action, "{}").expect(http.StatusNotFound)
		}
		s.post(userAPI+"/cluster-templates", "{}").expect(http.StatusNotFound)
	})
}
