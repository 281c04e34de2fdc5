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

	"decort-console/internal/sim"
)

// newCluster is the input for a cluster in production, with more fields.
func newCluster(name, more string) string {
	return `{"name": "` + name + `", "group": "production", "template": "Kubernetes 1.31"` + more + `}`
}

func clusterIs(name, status, power string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		k := c.Cluster(name)
		equal(t, "the cluster", k.Status+" "+k.TechStatus, status+" "+power)
		equal(t, "a master", k.Masters.VMs[0].Status+" "+k.Masters.VMs[0].TechStatus, status+" "+power)
	}
}

// workersAre asserts each group's name and number of running workers, such as "general 3".
func workersAre(cluster string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, group := range c.Cluster(cluster).Workers {
			got = append(got, fmt.Sprint(group.Name, " ", len(group.VMs)))
			for _, vm := range group.VMs {
				equal(t, "power of "+vm.Name, vm.TechStatus, "STARTED")
			}
		}
		equal(t, "workers", got, want)
	}
}

func selfSignedPEM(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	must(t, err)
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
		equal(t, "vCPUs and taints", fmt.Sprint(batch.VMs[0].CPU, batch.Taints), "4 [batch=:NoExecute]")
	}
	chain := selfSignedPEM(t) + selfSignedPEM(t)
	runActions(t, []actionCase{
		{do: create, input: newCluster("edge", `, "masters": 3, "workers": 2, "worker_ram": "4 GB"`), writes: []string{"k8s/create"},
			then: func(t testing.TB, c *sim.Cloud) {
				k := c.Cluster("edge")
				equal(t, "cluster", fmt.Sprint(k.TechStatus, len(k.Masters.VMs), len(k.Workers[0].VMs), k.Workers[0].VMs[0].RAM, k.Balancer != nil),
					fmt.Sprint("STARTED", 3, 2, 4096, true))
			}},
		{name: "no balancer is sent outright", do: create, input: newCluster("edge", `, "load_balancer": false, "extnet_only": true`),
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "balancer and ViNS", []bool{c.Cluster("edge").Balancer != nil, c.Cluster("edge").Vins != nil}, []bool{false, false})
			}},
		{name: "control plane only", do: create, input: newCluster("edge", `, "control_plane_only": true`),
			writes: []string{"k8s/create", "k8s/workersGroupDelete"}, then: workersAre("edge")},
		{name: "several groups", do: create, input: newCluster("edge", severalGroups),
			writes: []string{"k8s/create", "k8s/workersGroupAdd", "k8s/workersGroupAdd"}, then: madeSeveral},
		{name: "several groups on 3.8.8", do: create, version: sim.V388, input: newCluster("edge", severalGroups), then: madeSeveral},
		{name: "the chosen pool holds every node's disk", do: create, inputFrom: func(c *sim.Cloud) string {
			sep := c.Image("Kubernetes node 1.31").Pool.SEP
			sep.Pools = append(sep.Pools, "nodes")
			return newCluster("edge", fmt.Sprintf(`%s, "sep": %d, "pool": "nodes"`, severalGroups, sep.ID))
		}, then: func(t testing.TB, c *sim.Cloud) {
			for _, group := range []*sim.NodeGroup{c.Cluster("edge").Masters, c.Cluster("edge").Workers[0], c.Cluster("edge").Workers[2]} {
				equal(t, "the pool of "+group.Name, group.VMs[0].Disks[0].Pool.Name, "nodes")
			}
		}},
		{name: "a task that fails", do: create, input: newCluster("doomed", severalGroups), fails: "task failed", writes: []string{"k8s/create"},
			then: clusterIs("doomed", "DESTROYED", "STOPPED")},
		{name: "every option, as people type and save it", do: create, version: sim.V388, input: newCluster("edge", `, "highly_available": true`+
			textField("labels", "tier = web, example.com/zone=a;\r\nspot=")+textField("taints", "gpu=yes:NoSchedule, slow=1:prefernoschedule")+
			textField("annotations", "owner=Web team, Moscow\r\nticket=7")+textField("sans", "K8s.Example.com. 10.0.0.5,\n*.apps.example.com")+
			textField("cloud_init", "\ufeff#cloud-config\r\npassword: s3cr3t-node\r\n")+
			textField("oidc_certificate", "\ufeffsubject=CN=sso\r\n"+strings.ReplaceAll(chain, "\n", " \r\n    "))+
			textField("kubelet_configuration", "\ufeff---\r\nkind: KubeletConfiguration\r\nmaxPods: 200\r\n")+
			textField("join_configuration", "{\n\t\"token\": \"s3cr3t-join\"\n}")+textField("init_configuration", "a: 1")+
			textField("cluster_configuration", "b: 2")+textField("kube_proxy_configuration", "mode: ipvs")),
			then: func(t testing.TB, c *sim.Cloud) {
				k := c.Cluster("edge")
				equal(t, "labels", k.Workers[0].Labels, []string{"tier=web", "example.com/zone=a", "spot=", "workersGroupName=workers"})
				equal(t, "taints", k.Workers[0].Taints, []string{"gpu=yes:NoSchedule", "slow=1:PreferNoSchedule"})
				equal(t, "annotations", k.Workers[0].Annotations, []string{"owner=Web team, Moscow", "ticket=7"})
				equal(t, "cloud-init", k.Workers[0].VMs[0].Userdata, "#cloud-config\npassword: s3cr3t-node")
				equal(t, "SANs", k.AdditionalSANs, []string{"k8s.example.com", "10.0.0.5", "*.apps.example.com"})
				equal(t, "certificate", k.OIDCCertificate, chain)
				equal(t, "kubeadm", k.Kubeadm, map[string]string{
					"kubeletConfiguration": `{"kind":"KubeletConfiguration","maxPods":200}`, "joinConfiguration": `{"token":"s3cr3t-join"}`,
					"initConfiguration": `{"a":1}`, "clusterConfiguration": `{"b":2}`, "kubeProxyConfiguration": `{"mode":"ipvs"}`})
				equal(t, "has a second balancer", k.Balancer.Secondary.Front != nil, true)
			}},
		{name: "a deleted cluster keeps its name", do: create, first: []actionCase{{do: "clusters/shop-prod/delete"}}, input: newCluster("shop-prod", ""),
			refused: "name: One in the recycle bin"},
		{name: "the template's limit counts every group", do: create, only: "admin",
			input: newCluster("edge", `, "workers": 30, "more_groups": [{"worker_group": "batch", "workers": 21}]`), refused: "more_groups.0.workers: The template allows at most 50"},
		{name: "a template of another account", do: create, input: newCluster("edge", ""), refused: "template: Kubernetes 1.31 was not found",
			arrange: func(c *sim.Cloud) {
				c.ClusterTemplate("Kubernetes 1.31").Sharing = sim.Sharing{c.Account("helios-media")}
			}},
	})
}

func TestClusterCreateNamesTheFieldAtFault(t *testing.T) {
	t.Parallel()
	certificate := selfSignedPEM(t)
	inModes(t, "", func(t *testing.T, s session) {
		for more, want := range map[string]string{
			`, "masters": 2`:                                 "masters: Choose one of: 1, 3",
			`, "network_plugin": "cilium"`:                   "network_plugin: Choose one of",
			`, "worker_group": "ab"`:                         "worker_group: Use from 3",
			`, "worker_group": "my group"`:                   "worker_group: It becomes a node label",
			`, "more_groups": [{"worker_group": "workers"}]`: "more_groups.0.worker_group: This name is taken",
			`, "more_groups": [{"worker_group": "big", "workers": 3, "worker_cpu": 99}]`:     "Over the quota",
			`, "labels": "workersGroupName=x"`:                                               "labels: workersGroupName=x: Keys that start with workersGroupName belong to the platform",
			`, "pool": "nodes"`:                                                              "pool: A pool counts only",
			`, "labels": "tier"`:                                                             "labels: tier: Write it as key=value",
			`, "labels": "a=1 a=2"`:                                                          "labels: a=2: This key has another value",
			`, "labels": "tier=web gpu"`:                                                     "labels: tier=web gpu: A value is",
			`, "annotations": "ключ=1"`:                                                      "annotations: ключ=1: A key is",
			`, "taints": "gpu=yes"`:                                                          "taints: gpu=yes: Write it as key=value:Effect",
			`, "sans": "https://k8s.example.com"`:                                            "sans: https://k8s.example.com: Use an IP address or a DNS name",
			`, "sans": "10.0.0.256"`:                                                         "sans: 10.0.0.256: Use an IP address",
			`, "load_balancer": false, "highly_available": true`:                             "highly_available: This needs the load balancer",
			`, "cloud_init": "#!/bin/sh\necho hi"`:                                           "cloud_init: Use YAML with keys",
			`, "init_configuration": "kind: JoinConfiguration"`:                              "init_configuration: Its kind is not InitConfiguration",
			`, "init_configuration": "a: 1\n---\nb: 2"`:                                      "init_configuration: This has several documents",
			`, "join_configuration": "[\"s3cr3t\"]"`:                                         "join_configuration: Use YAML or JSON with keys",
			`, "oidc_certificate": "s3cr3t"`:                                                 "oidc_certificate: Use a certificate in PEM format",
			textField("oidc_certificate", certificate+certificate[:90]):                      "oidc_certificate: A certificate is damaged",
			textField("oidc_certificate", certificate+"-----BEGIN PRIVATE KEY-----\ns3cr3t"): "oidc_certificate: That had a private key",
		} {
			r := s.post("/api/v1/"+s.mode+"/clusters", newCluster("edge", more)).expect(http.StatusUnprocessableEntity)
			contains(t, "the refusal of "+more, decode[problem](r).Detail, want)
			lacks(t, "the refusal of "+more, r.body, secretMark)
		}
		retired := peek(s.world, func(c *sim.Cloud) int { return c.ClusterTemplate("Early access").ID })
		contains(t, "a disabled template", s.post("/api/v1/"+s.mode+"/clusters",
			fmt.Sprintf(`{"name": "edge", "group": "production", "template": %d}`, retired)).body, "Early access cannot be used here")
		equal(t, "writes", s.writes(), nil)
	})
}

func TestClusterLifecycle(t *testing.T) {
	const shop = "clusters/shop-prod/"
	labelIs := func(name, description string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "description", c.Cluster(name).Description, description) }
	}
	runActions(t, []actionCase{
		{name: "a rename keeps the description", do: shop + "edit", input: `{"name": " shop "}`, then: labelIs("shop", "Checkout and catalogue")},
		{do: shop + "edit", input: `{"description": "Витрина"}`, writes: []string{"k8s/update"}, then: labelIs("shop-prod", "Витрина")},
		{name: "a description cannot be cleared", do: shop + "edit", input: `{"description": ""}`, refused: "description: The platform cannot clear"},
		{do: shop + "stop", then: clusterIs("shop-prod", "ENABLED", "STOPPED")},
		{do: shop + "start", first: []actionCase{{do: shop + "stop"}}, then: clusterIs("shop-prod", "ENABLED", "STARTED")},
		{name: "only a stopped one starts", do: shop + "start", refused: "not stopped"},
		{do: shop + "disable", then: clusterIs("shop-prod", "DISABLED", "STOPPED")},
		{do: shop + "enable", first: []actionCase{{do: shop + "disable"}}, then: clusterIs("shop-prod", "ENABLED", "STOPPED")},
		{do: shop + "delete", then: clusterIs("shop-prod", "DELETED", "STOPPED")},
		{name: "destroy", do: shop + "delete", input: `{"permanently": true, "confirm": "shop-prod"}`, then: clusterIs("shop-prod", "DESTROYED", "STOPPED")},
		{do: shop + "restore", first: []actionCase{{do: shop + "delete"}}, writes: []string{"k8s/restore", "k8s/enable"}, then: func(t testing.TB, c *sim.Cloud) {
			clusterIs("shop-prod", "ENABLED", "STOPPED")(t, c)
			equal(t, "its balancer and ViNS", c.Cluster("shop-prod").Balancer.Status+" "+c.Cluster("shop-prod").Vins.Status, "ENABLED ENABLED")
		}},
	})
}

func TestClusterPage(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		k := peek(s.world, func(c *sim.Cloud) sim.Cluster { return *c.Cluster("shop-prod") })
		path := s.path("clusters/shop-prod")
		contains(t, "the page", s.get(path).expect(http.StatusOK).text(), k.Balancer.Primary.Front.IP.String(), k.Balancer.Name, k.Vins.Name, k.Extnet.Name,
			"Checkout and catalogue", "ingress", k.Masters.VMs[2].Name, k.Workers[1].VMs[1].Name)
		contains(t, "what a delete takes", s.get(path+"/delete").text(), k.Balancer.Name, k.Workers[1].VMs[0].Name)
		labels := s.get(path + "?tab=labels").text()
		contains(t, "the labels", labels, "tier=shop", "dedicated=ingress:NoSchedule", "owner=Web team")
		lacks(t, "the labels", labels+s.get("/api/v1"+path).body, "workersGroupName")

		live := s.get(path + "/node-labels").expect(http.StatusOK).text()
		contains(t, "the nodes' labels", live, "kubernetes.io/hostname="+k.Workers[0].VMs[2].Name, "dedicated=ingress:NoSchedule", "control-plane=:NoSchedule", "owner=Web team")
		lacks(t, "the nodes' labels", live, "workersGroupName")
		contains(t, "the revealed cloud-init", s.get(path+"/cloud-init").expect(http.StatusOK).body, k.Workers[1].Userdata)

		for _, method := range []string{"lb/get", "k8s/list", "k8s/getConfig"} {
			s.sim.Inject(sim.Fault{Path: method, Status: http.StatusForbidden, Body: `"Forbidden"`})
		}
		contains(t, "the page with only a get", s.get(path).expect(http.StatusOK).text(), k.Masters.VMs[0].Name)
	})
}

func TestClusterPageWithNoBalancerOrWorkers(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		s.run("/api/v1/"+s.mode+"/clusters", newCluster("edge", `, "load_balancer": false, "control_plane_only": true`))
		address := peek(s.world, func(c *sim.Cloud) string { return c.Cluster("edge").Masters.VMs[0].NICs[1].IP.String() })
		page := s.get(s.path("clusters/edge")).expect(http.StatusOK)
		contains(t, "the facts", page.find(".lead").Text(), address)
		contains(t, "the page", page.text(), "It has no workers")
		equal(t, "reads of a balancer", len(s.sim.Calls("lb/get")), 0)
		s.run("/api/v1"+s.path("clusters/edge/add-group"), "{}")
		s.sim.With(func(c *sim.Cloud) { workersAre("edge", "workers 1")(t, c) })
	})
}

func TestClusterReaderSeesButCannotChange(t *testing.T) {
	w := newWorld(t)
	viktor, path := w.as(sim.Reader), "/user"+w.clusterPath()
	contains(t, "the page", viktor.get(path).expect(http.StatusOK).text(), "general")
	lacks(t, "the cloud-init", viktor.get(path+"/cloud-init").expect(http.StatusForbidden).body, secretMark)
	failed := viktor.await(viktor.submit("/api/v1"+path+"/add-group", `{"worker_group": "mine"}`).ID, "failed")
	contains(t, "the error", failed.Error.Message, "do not have the right")
	w.sim.With(func(c *sim.Cloud) { workersAre("shop-prod", "general 3", "ingress 2")(t, c) })
}
