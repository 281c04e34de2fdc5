package sim

// clusterWire is what every reply says of a cluster.
type clusterWire struct {
	identityWire
	historyWire
	ownerWire
	BServiceID    int    `json:"bserviceId"`
	CIID          int    `json:"ciId"`
	LBID          int    `json:"lbId"`
	NetworkPlugin string `json:"networkPlugin"`
	TechStatus    string `json:"techStatus"`
}

func (k *Cluster) wire() clusterWire {
	return clusterWire{
		identityWire: k.identity(), historyWire: k.history(), ownerWire: ownedBy(k.Group.Account, k.Group),
		BServiceID: k.Service.ID, CIID: k.Template.ID, LBID: idOf(k.Balancer), NetworkPlugin: k.NetworkPlugin,
		TechStatus: k.TechStatus,
	}
}

type clusterItemWire struct {
	clusterWire
	placeWire
	ACL            emptyList          `json:"acl"`
	Config         clusterConfigWire  `json:"config"`
	Desc           string             `json:"desc"`
	ExtnetID       int                `json:"extnetId"`
	ServiceAccount serviceAccountWire `json:"serviceAccount"`
	VinsID         int                `json:"vinsId"`
	WorkersGroups  []workersWire      `json:"workersGroups"`
}

type clusterConfigWire struct {
	JoinToken string `json:"joinToken"`
}

type serviceAccountWire struct {
	GUID     string `json:"guid"`
	Username string `json:"username"`
	Password string `json:"password"`
}

func (k *Cluster) userItem() clusterItemWire {
	return clusterItemWire{
		clusterWire: k.wire(), placeWire: k.placeIn(k.Group.Grid), Desc: k.Description, ExtnetID: k.Extnet.ID,
		VinsID:         idOf(k.Vins),
		Config:         clusterConfigWire{secretOf("join", k.ID)},
		ServiceAccount: serviceAccountWire{Username: "k8s-service", Password: secretOf("service account", k.ID)},
		WorkersGroups:  each(k.Workers, (*NodeGroup).workersWire),
	}
}

type adminClusterItemWire struct {
	clusterItemWire
	SSHKey string `json:"sshKey"`
}

func (k *Cluster) adminItem() adminClusterItemWire {
	return adminClusterItemWire{k.userItem(), secretOf("ssh", k.ID)}
}

// clusterDetailWire lacks the networks and the description, which only a list has.
type clusterDetailWire struct {
	clusterWire
	ACL struct {
		inheritedACLWire
		K8sACL emptyList `json:"k8sAcl"`
	} `json:"ACL"`
	K8ciName  string `json:"k8ciName"`
	K8sGroups struct {
		Masters nodeGroupWire `json:"masters"`
		Workers []workersWire `json:"workers"`
	} `json:"k8sGroups"`
}

func (k *Cluster) detail() clusterDetailWire {
	w := clusterDetailWire{clusterWire: k.wire(), K8ciName: k.Template.Name}
	w.ACL.inheritedACLWire = k.Group.inheritedACL()
	w.K8sGroups.Masters, w.K8sGroups.Workers = k.Masters.wire(), each(k.Workers, (*NodeGroup).workersWire)
	return w
}

type nodeGroupWire struct {
	ID           int               `json:"id"`
	Name         string            `json:"name"`
	Num          int               `json:"num"`
	CPU          int               `json:"cpu"`
	RAM          int               `json:"ram"`
	Disk         int               `json:"disk"`
	DetailedInfo []clusterNodeWire `json:"detailedInfo"`
}

type clusterNodeWire struct {
	identityWire
	ExternalIP string `json:"externalip"`
	TechStatus string `json:"techStatus"`
}

func (g *NodeGroup) wire() nodeGroupWire {
	return nodeGroupWire{g.ID, g.Name, len(g.VMs), g.CPU, g.RAM, g.BootDisk.Size,
		each(g.VMs, func(vm *VM) clusterNodeWire {
			return clusterNodeWire{vm.identity(), vm.publicAddress(), vm.TechStatus}
		})}
}

type workersWire struct {
	nodeGroupWire
	GUID        string   `json:"guid"`
	Labels      []string `json:"labels"`
	Annotations []string `json:"annotations"`
	Taints      []string `json:"taints"`
}

func (g *NodeGroup) workersWire() workersWire {
	return workersWire{g.wire(), guidOf("workers", g.ID), listOf(g.Labels), listOf(g.Annotations), listOf(g.Taints)}
}
