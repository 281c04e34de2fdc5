package sim

import (
	"cmp"
	"slices"
)

type serviceWire struct {
	identityWire
	historyWire
	ownerWire
	BaseDomain    string `json:"baseDomain"`
	GID           int    `json:"gid"`
	GUID          int    `json:"guid"`
	ParentSrvID   int    `json:"parentSrvId"`
	ParentSrvType string `json:"parentSrvType"`
	SSHUser       string `json:"sshUser"`
	TechStatus    string `json:"techStatus"`
	UserManaged   bool   `json:"userManaged"`
}

func (c *call) serviceWire(s *Service) serviceWire {
	w := serviceWire{
		identityWire: s.identity(), historyWire: s.history(), ownerWire: ownedBy(s.Group.Account, s.Group),
		GID: s.Group.Grid.ID, GUID: s.ID,
		SSHUser: s.SSHUser, TechStatus: jointPower(vmsOfGroups(c.serviceGroups(s)...)), UserManaged: true,
	}
	if k := c.clusterOwning(s); k != nil {
		w.ParentSrvID, w.ParentSrvType, w.UserManaged = k.ID, "K8S", false
	}
	return w
}

type serviceItemWire struct {
	serviceWire
	Groups []int `json:"groups"`
}

func (c *call) serviceItem(s *Service) serviceItemWire {
	return serviceItemWire{c.serviceWire(s), ids(c.serviceGroups(s))}
}

type serviceDetailWire struct {
	serviceWire
	Computes   []serviceVMWire        `json:"computes"`
	CPUTotal   int                    `json:"cpuTotal"`
	DiskTotal  int                    `json:"diskTotal"`
	Groups     []serviceGroupItemWire `json:"groups"`
	Milestones int                    `json:"milestones"`
	RAMTotal   int                    `json:"ramTotal"`
	Snapshots  []serviceSnapshotWire  `json:"snapshots"`
	SSHKey     string                 `json:"sshKey"`
}

type serviceVMWire struct {
	identityWire
	AccountID  int    `json:"AccountID"`
	Arch       string `json:"arch"`
	GroupID    int    `json:"compgroupId"`
	GroupName  string `json:"compgroupName"`
	GroupRole  string `json:"compgroupRole"`
	RGID       int    `json:"rgId"`
	StackID    int    `json:"stackId"`
	TechStatus string `json:"techStatus"`
}

type serviceGroupWire struct {
	identityWire
	Consistency bool   `json:"consistency"`
	TechStatus  string `json:"techStatus"`
}

func (nodes *NodeGroup) serviceGroupWire() serviceGroupWire {
	consistent := !slices.ContainsFunc(nodes.VMs, func(vm *VM) bool { return vm.Size != nodes.Size })
	return serviceGroupWire{nodes.identity(), consistent, jointPower(nodes.VMs)}
}

type serviceGroupItemWire struct {
	serviceGroupWire
	Computes int `json:"computes"`
}

func (c *call) serviceDetail(s *Service) serviceDetailWire {
	w := serviceDetailWire{
		serviceWire: c.serviceWire(s), Computes: []serviceVMWire{}, Groups: []serviceGroupItemWire{},
		Milestones: len(s.Audits), Snapshots: s.snapshotsWire(), SSHKey: s.SSHKey,
	}
	for _, nodes := range c.serviceGroups(s) {
		w.Groups = append(w.Groups, serviceGroupItemWire{nodes.serviceGroupWire(), len(nodes.VMs)})
		for _, vm := range nodes.VMs {
			w.CPUTotal, w.RAMTotal, w.DiskTotal = w.CPUTotal+vm.CPU, w.RAMTotal+vm.RAM, w.DiskTotal+vm.diskSpace()
			w.Computes = append(w.Computes, serviceVMWire{
				identityWire: vm.identity(), AccountID: s.Group.Account.ID, Arch: nodes.BootDisk.Image.arch(),
				GroupID:   nodes.ID,
				GroupName: nodes.Name, GroupRole: nodes.Role, RGID: s.Group.ID, StackID: vm.Stack.ID,
				TechStatus: vm.TechStatus,
			})
		}
	}
	return w
}

type serviceSnapshotWire struct {
	GUID      string `json:"guid"`
	Label     string `json:"label"`
	Timestamp int64  `json:"timestamp"`
	Valid     bool   `json:"valid"`
}

func (s *Service) snapshotsWire() []serviceSnapshotWire {
	return each(s.Snapshots, func(snapshot *ServiceSnapshot) serviceSnapshotWire {
		return serviceSnapshotWire{snapshot.GUID, snapshot.Label, unix(snapshot.At), snapshot.valid(s)}
	})
}

type serviceGroupDetailWire struct {
	serviceGroupWire
	historyWire
	ownerWire
	placeWire
	Computes     []groupVMWire `json:"computes"`
	CPU          int           `json:"cpu"`
	Disk         int           `json:"disk"`
	Driver       string        `json:"driver"`
	Extnets      []int         `json:"extnets"`
	ImageID      int           `json:"imageId"`
	Parents      []int         `json:"parents"`
	PoolName     string        `json:"poolName"`
	RAM          int           `json:"ram"`
	Role         string        `json:"role"`
	SEPID        int           `json:"sepId"`
	SeqNo        int           `json:"seqNo"`
	ServiceID    int           `json:"serviceId"`
	TimeoutStart int           `json:"timeoutStart"`
	Vinses       []int         `json:"vinses"`
}

type groupVMWire struct {
	ID          int              `json:"id"`
	Name        string           `json:"name"`
	IPAddresses []string         `json:"ipAddresses"`
	OSUsers     []groupLoginWire `json:"osUsers"`
}

type groupLoginWire struct {
	Login    string `json:"login"`
	Password string `json:"password"`
}

func (c *call) serviceGroupDetail(s *Service, nodes *NodeGroup) serviceGroupDetailWire {
	networks := func(netType string) []int {
		return ids(slices.DeleteFunc(slices.Clone(nodes.Networks), func(n *Network) bool { return n.Type != netType }))
	}
	boot := nodes.BootDisk
	return serviceGroupDetailWire{
		serviceGroupWire: nodes.serviceGroupWire(), historyWire: nodes.history(),
		ownerWire: ownedBy(s.Group.Account, s.Group),
		placeWire: nodes.placeIn(s.Group.Grid), CPU: nodes.CPU, RAM: nodes.RAM, Disk: boot.Size,
		Driver:  cmp.Or(nodes.Driver, driverX86),
		ImageID: boot.Image.ID, PoolName: boot.Pool.Name, SEPID: boot.Pool.SEP.ID, Vinses: networks(netVins),
		Extnets: networks(netExtnet),
		Parents: ids(nodes.Parents), Role: nodes.Role, SeqNo: nodes.made, ServiceID: s.ID,
		TimeoutStart: nodes.StartTimeout,
		Computes: each(nodes.VMs, func(vm *VM) groupVMWire {
			return groupVMWire{vm.ID, vm.Name, each(vm.NICs, (*NIC).address),
				[]groupLoginWire{{boot.Image.Username, vm.Password}}}
		}),
	}
}
