package sim

import (
	"net/url"
	"strconv"
)

func (s *seeder) seedClusters() {
	s.act(s.User(Admin), 260)
	older := s.seedClusterTemplate("1.30", "1.30.9", "flannel", "weavenet", "calico")
	s.act(s.User(Admin), 130)
	newer := s.seedClusterTemplate("1.31", "1.31.5", "flannel", "calico")

	s.act(s.User(Neighbour), 180)
	s.seedCluster(s.Group("fleet"), older, url.Values{
		"name": {"dispatch"}, "desc": {"Dispatch services"}, "networkPlugin": {"flannel"}, "withLB": {"false"},
		"workerGroupName": {"default"}, "workerNum": {"2"}, "workerCpu": {"2"}, "workerRam": {"4096"},
	})
	s.act(s.User(Tenant), 110)
	s.seedCluster(s.Group("production"), newer, url.Values{
		"name": {"shop-prod"}, "desc": {"Checkout and catalogue"}, "networkPlugin": {"calico"}, "masterNum": {"3"},
		"workerGroupName": {"general"}, "workerNum": {"3"}, "workerCpu": {"4"}, "workerRam": {"8192"},
		"workerDisk": {"40"},
		"labels":     {"tier=shop"},
	})
}

// seedMoreClusters adds a retired catalog item, and a second group of workers to a cluster.
func (s *seeder) seedMoreClusters() {
	s.act(s.User(Admin), 300)
	retired := s.seedClusterTemplate("1.30", "1.30.2", "flannel")
	retired.Name, retired.Status, retired.Description = "Early access", statusDisabled,
		"A preview build, no longer offered"

	s.act(s.User(Tenant), 40)
	k := s.Cluster("shop-prod")
	s.params = url.Values{
		"workerNum": {"2"}, "workerCpu": {"2"}, "workerRam": {"4096"},
		"labels": {"tier=edge"}, "taints": {"dedicated=ingress:NoSchedule"}, "annotations": {"owner=Web team"},
		"userData":          {"#cloud-config\npassword: " + s.newSecret()},
		"storage_policy_id": {strconv.Itoa(k.Group.Policies[0].ID)},
	}
	ingress := s.addNodeGroup(k.Service, "ingress", must(s.planWorkers(k.Group, k.Template, "ingress")),
		k.Masters.Networks)
	ingress.boot()
	k.Workers = append(k.Workers, ingress)
	s.did("k8s/workersGroupAdd", &k.Record)
}

func (s *seeder) seedClusterTemplate(release, version string, plugins ...string) *ClusterTemplate {
	image := s.Image("Kubernetes node " + release)
	return insert(&s.call, &s.ClusterTemplates, &ClusterTemplate{
		Record:  s.described("Kubernetes "+release, statusEnabled, "Upstream Kubernetes with containerd"),
		Version: version, MasterImage: image, WorkerImage: image, BalancerImage: s.Image(balancerImage),
		MasterDriver: driverX86, WorkerDriver: driverX86,
		MaxMasters: 3, MaxWorkers: 50, NetworkPlugins: plugins,
	})
}

// seedCluster takes the parameters of k8s/create, and skips the task.
func (s *seeder) seedCluster(group *Group, template *ClusterTemplate, params url.Values) {
	s.params = params
	params.Set("rgId", strconv.Itoa(group.ID))
	params.Set("storage_policy_id", strconv.Itoa(group.Policies[0].ID))
	params.Set("k8ciId", strconv.Itoa(template.ID))
	cluster := s.addCluster(must(s.planCluster()))
	for _, nodes := range cluster.nodeGroups() {
		nodes.boot()
	}
	cluster.Status, cluster.TechStatus = statusEnabled, techStarted
	s.did("k8s/create")
}
