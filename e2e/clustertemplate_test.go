package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestClusterTemplateActions(t *testing.T) {
	const create, older = "cluster-templates/new/create", "cluster-templates/Kubernetes 1.30/"
	input := func(more string) string {
		return `{"name": "Edge", "version": "1.32.1", "master_image": "Kubernetes node 1.30", "worker_image": "Kubernetes node 1.31"` + more + `}`
	}
	statusIs := func(name, want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status", c.ClusterTemplate(name).Status, want) }
	}
	cases := []harness.ActionCase{
		{Do: create, Writes: []string{"k8ci/create"},
			Input: input(
				`, "description": "New", "network_plugins": "Calico, weavenet", "max_masters": 1, "max_workers": 9, "accounts": [{"account": "helios-media"}]`),
			Then: func(t testing.TB, c *sim.Cloud) {
				made := c.ClusterTemplate("Edge")
				expect.Equal(t, "the template",
					fmt.Sprintln(made.Version, made.Description, made.NetworkPlugins, made.MaxMasters, made.MaxWorkers,
						made.MasterImage.Name, made.WorkerImage.Name, made.Sharing[0].Name),
					"1.32.1 New [calico weavenet] 1 9 Kubernetes node 1.30 Kubernetes node 1.31 helios-media\n")
			}},
		{Name: "a cluster from a new template for every account", Do: "clusters/new/create", Version: sim.V388,
			First: []harness.ActionCase{{Do: create, Input: input("")}},
			Input: `{"name": "edge", "group": "production", "template": "Edge"}`,
			Then:  workersAre("edge", "workers 1")},
		{Name: "a driver that the image lacks", Do: create, Input: input(`, "worker_driver": "kvm_ppc"`),
			Refused: "worker_driver: The image works only with KVM_X86"},
		{Name: "no plugin", Do: create, Input: input(`, "network_plugins": []`),
			Refused: "network_plugins: This is required"},
		{Do: older + "disable", Then: statusIs("Kubernetes 1.30", "DISABLED")},
		{Do: "cluster-templates/Early access/enable", Then: statusIs("Early access", "ENABLED")},
		{Do: older + "delete", Then: statusIs("Kubernetes 1.30", "DELETED")},
		{Name: "destroy", Do: older + "delete", Input: `{"permanently": true, "confirm": "Kubernetes 1.30"}`,
			Then: statusIs("Kubernetes 1.30", "DESTROYED")},
		{Do: older + "restore", First: []harness.ActionCase{{Do: older + "delete"}}, Writes: []string{"k8ci/restore"},
			Then: statusIs("Kubernetes 1.30", "DISABLED")},
	}
	for i := range cases {
		cases[i].Only = "admin"
	}
	harness.RunActions(t, cases)
}

func TestClusterTemplatePages(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) {
			c.ClusterTemplate("Kubernetes 1.30").Status = "DELETED"
			c.ClusterTemplate("Kubernetes 1.31").Sharing = sim.Sharing{c.Account("northwind-retail")}
		})
		for name, state := range map[string]string{"Kubernetes 1.31": "Active", "Early access": "Disabled",
			"Kubernetes 1.30": "Deleted"} {
			expect.Equal(t, "the state of "+name, s.Get(s.Path("cluster-templates/"+name)).Expect(http.StatusOK).
				Find("h1 + .badge").Text(), state)
		}
		path := s.Path("cluster-templates/Kubernetes 1.31")
		page := s.Get(path).Text()
		expect.Contains(t, "the page", page, "1.31.5", "calico", "shop-prod")
		expect.Lacks(t, "the page", page, "dispatch")
		if s.Mode == "admin" {
			expect.Contains(t, "the page", page, "Kubernetes node 1.31", "Most workers", "Accounts that may use it")
			expect.Contains(t, "what a delete affects", s.Get(path+"/delete").Text(), "shop-prod")
			return
		}
		for _, action := range []string{"enable", "disable", "restore", "delete"} {
			s.Post("/api/v1"+path+"/"+action, "{}").Expect(http.StatusNotFound)
		}
		s.Post(userAPI+"/cluster-templates", "{}").Expect(http.StatusNotFound)
	})
}
