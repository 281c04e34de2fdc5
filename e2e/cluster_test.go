package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// newCluster is the input for a cluster in production, with more fields.
func newCluster(name, more string) string {
	return `{"name": "` + name + `", "group": "production", "template": "Kubernetes 1.31"` + more + `}`
}

func clusterIs(name, status, power string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		k := c.Cluster(name)
		expect.Equal(t, "the cluster", k.Status+" "+k.TechStatus, status+" "+power)
		expect.Equal(t, "a master", k.Masters.VMs[0].Status+" "+k.Masters.VMs[0].TechStatus, status+" "+power)
	}
}

// workersAre asserts each group's name and number of running workers, such as "general 3".
func workersAre(cluster string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, group := range c.Cluster(cluster).Workers {
			got = append(got, fmt.Sprint(group.Name, " ", len(group.VMs)))
			for _, vm := range group.VMs {
				expect.Equal(t, "power of "+vm.Name, vm.TechStatus, "STARTED")
			}
		}
		expect.Equal(t, "workers", got, want)
	}
}

func selfSignedPEM(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	expect.NoError(t, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	expect.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// textField spells one more field of a JSON input.
func textField(name, text string) string {
	encoded, _ := json.Marshal(text)
	return fmt.Sprintf(", %q: %s", name, encoded)
}

func TestClusterCreate(t *testing.T) {
	const create = "clusters/new/create"
	const severalGroups = `, "workers": 2, "more_groups": [{"worker_group": "batch", "workers": 3, "worker_cpu": 4, "taints": "batch:noexecute"}, {"worker_group": "cache"}]`
	madeSeveral := func(t testing.TB, c *sim.Cloud) {
		workersAre("edge", "workers 2", "batch 3", "cache 1")(t, c)
		batch := c.Cluster("edge").WorkerGroup("batch")
		expect.Equal(t, "vCPUs and taints", fmt.Sprint(batch.VMs[0].CPU, batch.Taints), "4 [batch=:NoExecute]")
	}
	chain := selfSignedPEM(t) + selfSignedPEM(t)
	harness.RunActions(t, []harness.ActionCase{
		{Do: create, Input: newCluster("edge", `, "masters": 3, "workers": 2, "worker_ram": "4 GB"`),
			Writes: []string{"k8s/create"},
			Then: func(t testing.TB, c *sim.Cloud) {
				k := c.Cluster("edge")
				expect.Equal(t, "cluster", fmt.Sprint(k.TechStatus, len(k.Masters.VMs), len(k.Workers[0].VMs),
					k.Workers[0].VMs[0].RAM, k.Balancer != nil),
					fmt.Sprint("STARTED", 3, 2, 4096, true))
			}},
		{Name: "no balancer is sent outright", Do: create,
			Input: newCluster("edge", `, "load_balancer": false, "extnet_only": true`),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "balancer and ViNS",
					[]bool{c.Cluster("edge").Balancer != nil, c.Cluster("edge").Vins != nil}, []bool{false, false})
			}},
		{Name: "control plane only", Do: create, Input: newCluster("edge", `, "control_plane_only": true`),
			Writes: []string{"k8s/create", "k8s/workersGroupDelete"}, Then: workersAre("edge")},
		{Name: "several groups", Do: create, Input: newCluster("edge", severalGroups),
			Writes: []string{"k8s/create", "k8s/workersGroupAdd", "k8s/workersGroupAdd"}, Then: madeSeveral},
		{Name: "several groups on 3.8.8", Do: create, Version: sim.V388, Input: newCluster("edge", severalGroups),
			Then: madeSeveral},
		{Name: "the chosen pool holds every node's disk", Do: create, InputFrom: func(c *sim.Cloud) string {
			sep := c.Image("Kubernetes node 1.31").Pool.SEP
			sep.Pools = append(sep.Pools, "nodes")
			return newCluster("edge", fmt.Sprintf(`%s, "sep": %d, "pool": "nodes"`, severalGroups, sep.ID))
		}, Then: func(t testing.TB, c *sim.Cloud) {
			for _, group := range []*sim.NodeGroup{c.Cluster("edge").Masters, c.Cluster("edge").Workers[0],
				c.Cluster("edge").Workers[2]} {
				expect.Equal(t, "the pool of "+group.Name, group.VMs[0].Disks[0].Pool.Name, "nodes")
			}
		}},
		{Name: "a task that fails", Do: create, Input: newCluster("doomed", severalGroups), Fails: "task failed",
			Writes: []string{"k8s/create"},
			Then:   clusterIs("doomed", "DESTROYED", "STOPPED")},
		{Name: "every option, as people type and save it", Do: create, Version: sim.V388,
			Input: newCluster("edge", `, "highly_available": true`+
				textField("labels", "tier = web, example.com/zone=a;\r\nspot=")+
				textField("taints", "gpu=yes:NoSchedule, slow=1:prefernoschedule")+
				textField("annotations", "owner=Web team, Moscow\r\nticket=7")+
				textField("sans", "*.apps.example.com 10.0.0.5,\nK8s.Example.com.")+
				textField("cloud_init", "\ufeff#cloud-config\r\npassword: s3cr3t-node\r\n")+
				textField("oidc_certificate", "\ufeffsubject=CN=sso\r\n"+strings.ReplaceAll(chain, "\n", " \r\n    "))+
				textField("kubelet_configuration", "\ufeff---\r\nkind: KubeletConfiguration\r\nmaxPods: 200\r\n")+
				textField("join_configuration", "{\n\t\"token\": \"s3cr3t-join\"\n}")+
				textField("init_configuration", "a: 1")+
				textField("cluster_configuration", "b: 2")+textField("kube_proxy_configuration", "mode: ipvs")),
			Then: func(t testing.TB, c *sim.Cloud) {
				k := c.Cluster("edge")
				expect.Equal(t, "labels", k.Workers[0].Labels,
					[]string{"tier=web", "example.com/zone=a", "spot=", "workersGroupName=workers"})
				expect.Equal(t, "taints", k.Workers[0].Taints,
					[]string{"gpu=yes:NoSchedule", "slow=1:PreferNoSchedule"})
				expect.Equal(t, "annotations", k.Workers[0].Annotations, []string{"owner=Web team, Moscow", "ticket=7"})
				expect.Equal(t, "cloud-init", k.Workers[0].VMs[0].Userdata, "#cloud-config\npassword: s3cr3t-node")
				expect.Equal(t, "SANs, of which the platform keeps the last", k.AdditionalSANs,
					[]string{"k8s.example.com"})
				expect.Equal(t, "certificate", k.OIDCCertificate, chain)
				expect.Equal(t, "kubeadm", k.Kubeadm, map[string]string{
					"kubeletConfiguration": `{"kind":"KubeletConfiguration","maxPods":200}`,
					"joinConfiguration":    `{"token":"s3cr3t-join"}`,
					"initConfiguration":    `{"a":1}`, "clusterConfiguration": `{"b":2}`,
					"kubeProxyConfiguration": `{"mode":"ipvs"}`})
				expect.Equal(t, "has a second balancer", k.Balancer.Secondary.Front != nil, true)
			}},
		{Name: "a deleted cluster keeps its name", Do: create,
			First: []harness.ActionCase{{Do: "clusters/shop-prod/delete"}}, Input: newCluster("shop-prod", ""),
			Refused: "name: One in the recycle bin"},
		{Name: "the template's limit counts every group", Do: create, Only: "admin",
			Input:   newCluster("edge", `, "workers": 30, "more_groups": [{"worker_group": "batch", "workers": 21}]`),
			Refused: "more_groups.0.workers: The template allows at most 50"},
		{Name: "a template of another account", Do: create, Input: newCluster("edge", ""),
			Refused: "template: Kubernetes 1.31 ", // a user cannot see it, and an admin cannot use it
			Arrange: func(c *sim.Cloud) {
				c.ClusterTemplate("Kubernetes 1.31").Sharing = sim.Sharing{c.Account("helios-media")}
			}},
	})
}

func TestClusterCreateNamesTheFieldAtFault(t *testing.T) {
	t.Parallel()
	certificate := selfSignedPEM(t)
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		for more, want := range map[string]string{
			`, "masters": 2`:                                 "masters: Choose one of: 1, 3",
			`, "network_plugin": "cilium"`:                   "network_plugin: Choose one of",
			`, "worker_group": "ab"`:                         "worker_group: Use from 3",
			`, "worker_group": "my group"`:                   "worker_group: It becomes a node label",
			`, "more_groups": [{"worker_group": "workers"}]`: "more_groups.0.worker_group: This name is taken",
			`, "more_groups": [{"worker_group": "big", "workers": 3, "worker_cpu": 99}]`: "Over the quota",
			`, "labels": "workersGroupName=x"`:                                           "labels: workersGroupName=x: Keys that start with workersGroupName belong to the platform",
			`, "pool": "nodes"`:                                                          "pool: A pool counts only",
			`, "labels": "tier"`:                                                         "labels: tier: Write it as key=value",
			`, "labels": "a=1 a=2"`:                                                      "labels: a=2: This key has another value",
			`, "labels": "tier=web gpu"`:                                                 "labels: tier=web gpu: A value is",
			`, "annotations": "ключ=1"`:                                                  "annotations: ключ=1: A key is",
			`, "taints": "gpu=yes"`:                                                      "taints: gpu=yes: Write it as key=value:Effect",
			`, "sans": "https://k8s.example.com"`:                                        "sans: https://k8s.example.com: Use an IP address or a DNS name",
			`, "sans": "10.0.0.256"`:                                                     "sans: 10.0.0.256: Use an IP address",
			`, "load_balancer": false, "highly_available": true`:                         "highly_available: This needs the load balancer",
			`, "cloud_init": "echo hi"`:                                                  "cloud_init: Use YAML with keys",
			`, "init_configuration": "kind: JoinConfiguration"`:                          "init_configuration: Its kind is not InitConfiguration",
			`, "init_configuration": "a: 1\n---\nb: 2"`:                                  "init_configuration: This has several documents",
			`, "join_configuration": "[\"s3cr3t\"]"`:                                     "join_configuration: Use YAML or JSON with keys",
			`, "oidc_certificate": "s3cr3t"`:                                             "oidc_certificate: Use a certificate in PEM format",
			textField("oidc_certificate",
				certificate+certificate[:90]): "oidc_certificate: A certificate is damaged",
			textField("oidc_certificate",
				certificate+"-----BEGIN PRIVATE KEY-----\ns3cr3t"): "oidc_certificate: That had a private key",
		} {
			r := s.Post("/api/v1/"+s.Mode+"/clusters", newCluster("edge", more)).Expect(http.StatusUnprocessableEntity)
			expect.Contains(t, "the refusal of "+more, harness.Decode[harness.Problem](r).Detail, want)
			expect.Lacks(t, "the refusal of "+more, r.Body, harness.SecretMark)
		}
		retired := harness.Peek(s.World, func(c *sim.Cloud) int { return c.ClusterTemplate("Early access").ID })
		expect.Contains(t, "a disabled template", s.Post("/api/v1/"+s.Mode+"/clusters",
			fmt.Sprintf(`{"name": "edge", "group": "production", "template": %d}`, retired)).Body,
			"Early access cannot be used here")
		expect.Equal(t, "writes", s.Writes(), nil)
	})
}

func TestClusterLifecycle(t *testing.T) {
	const shop = "clusters/shop-prod/"
	labelIs := func(name, description string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "description", c.Cluster(name).Description, description)
		}
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a rename keeps the description", Do: shop + "edit", Input: `{"name": " shop "}`,
			Then: labelIs("shop", "Checkout and catalogue")},
		{Do: shop + "edit", Input: `{"description": "Витрина"}`, Writes: []string{"k8s/update"},
			Then: labelIs("shop-prod", "Витрина")},
		{Name: "a description cannot be cleared", Do: shop + "edit", Input: `{"description": ""}`,
			Refused: "description: The platform cannot clear"},
		{Do: shop + "stop", Then: clusterIs("shop-prod", "ENABLED", "STOPPED")},
		{Do: shop + "start", First: []harness.ActionCase{{Do: shop + "stop"}},
			Then: clusterIs("shop-prod", "ENABLED", "STARTED")},
		{Name: "only a stopped one starts", Do: shop + "start", Refused: "not stopped"},
		{Do: shop + "disable", Then: clusterIs("shop-prod", "DISABLED", "STOPPED")},
		{Do: shop + "enable", First: []harness.ActionCase{{Do: shop + "disable"}},
			Then: clusterIs("shop-prod", "ENABLED", "STOPPED")},
		{Do: shop + "delete", Then: clusterIs("shop-prod", "DELETED", "STOPPED")},
		{Name: "destroy", Do: shop + "delete", Input: `{"permanently": true, "confirm": "shop-prod"}`,
			Then: clusterIs("shop-prod", "DESTROYED", "STOPPED")},
		{Do: shop + "restore", First: []harness.ActionCase{{Do: shop + "delete"}},
			Writes: []string{"k8s/restore", "k8s/enable"}, Then: func(t testing.TB, c *sim.Cloud) {
				clusterIs("shop-prod", "ENABLED", "STOPPED")(t, c)
				expect.Equal(t, "its balancer and ViNS",
					c.Cluster("shop-prod").Balancer.Status+" "+c.Cluster("shop-prod").Vins.Status, "ENABLED ENABLED")
			}},
	})
}

func TestClusterPage(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		k := harness.Peek(s.World, func(c *sim.Cloud) sim.Cluster { return *c.Cluster("shop-prod") })
		path := s.Path("clusters/shop-prod")
		expect.Contains(t, "the page", s.Get(path).Expect(http.StatusOK).Text(), k.Balancer.Primary.Front.IP.String(),
			k.Balancer.Name, k.Vins.Name, k.Extnet.Name,
			"Checkout and catalogue", "ingress", k.Masters.VMs[2].Name, k.Workers[1].VMs[1].Name)
		expect.Contains(t, "what a delete takes", s.Get(path+"/delete").Text(), k.Balancer.Name,
			k.Workers[1].VMs[0].Name)
		labels := s.Get(path + "?tab=labels").Text()
		expect.Contains(t, "the labels", labels, "tier=shop", "dedicated=ingress:NoSchedule", "owner=Web team")
		expect.Lacks(t, "the labels", labels+s.Get("/api/v1"+path).Body, "workersGroupName")

		live := s.Get(path + "/node-labels").Expect(http.StatusOK).Text()
		expect.Contains(t, "the nodes' labels", live, "kubernetes.io/hostname="+k.Workers[0].VMs[2].Name,
			"dedicated=ingress:NoSchedule", "control-plane=:NoSchedule", "owner=Web team")
		expect.Lacks(t, "the nodes' labels", live, "workersGroupName")
		expect.Contains(t, "the revealed cloud-init", s.Get(path+"/cloud-init").Expect(http.StatusOK).Body,
			k.Workers[1].Userdata)

		for _, method := range []string{"lb/get", "k8s/list", "k8s/getConfig"} {
			s.Sim.Inject(sim.Fault{Path: method, Status: http.StatusForbidden, Body: `"Forbidden"`})
		}
		expect.Contains(t, "the page with only a get", s.Get(path).Expect(http.StatusOK).Text(), k.Masters.VMs[0].Name)
	})
}

func TestClusterPageWithNoBalancerOrWorkers(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Run("/api/v1/"+s.Mode+"/clusters", newCluster("edge", `, "load_balancer": false, "control_plane_only": true`))
		address := harness.Peek(s.World, func(c *sim.Cloud) string {
			return c.Cluster("edge").Masters.VMs[0].NICs[1].IP.String()
		})
		page := s.Get(s.Path("clusters/edge")).Expect(http.StatusOK)
		expect.Contains(t, "the facts", page.Find(".lead").Text(), address)
		expect.Contains(t, "the page", page.Text(), "It has no workers")
		expect.Equal(t, "reads of a balancer", len(s.Sim.Calls("lb/get")), 0)
		s.Run("/api/v1"+s.Path("clusters/edge/add-group"), "{}")
		s.Sim.With(func(c *sim.Cloud) { workersAre("edge", "workers 1")(t, c) })
	})
}

func TestClusterReaderSeesButCannotChange(t *testing.T) {
	w := harness.NewWorld(t)
	viktor, path := w.As(sim.Reader), "/user"+w.ClusterPath()
	expect.Contains(t, "the page", viktor.Get(path).Expect(http.StatusOK).Text(), "general")
	expect.Lacks(t, "the cloud-init", viktor.Get(path+"/cloud-init").Expect(http.StatusForbidden).Body,
		harness.SecretMark)
	viktor.Forbidden("/api/v1"+path+"/add-group", `{"worker_group": "mine"}`)
	w.Sim.With(func(c *sim.Cloud) { workersAre("shop-prod", "general 3", "ingress 2")(t, c) })
}
