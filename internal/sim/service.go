package sim

import (
	"cmp"
	"fmt"
	"slices"
)

func init() {
	const filters = "accountId:int rgId:int page:int size:int"
	read(cloudapi, "bservice/list", filters+" accountName by_id:int name rgName status techStatus", listServices)
	read(cloudapi, "bservice/listDeleted", filters, listServices)
	read(cloudapi, "bservice/get", "serviceId!:int", getService)
	write(cloudapi, "bservice/create", "name! rgId!:int sshKey sshUser", createService)
	write(cloudapi, "bservice/enable", "serviceId!:int", onService(enableService, statusDisabled))
	write(cloudapi, "bservice/disable", "serviceId!:int", onService(disableService, statusDisabled))
	write(cloudapi, "bservice/start", "serviceId!:int", onService(startService))
	write(cloudapi, "bservice/stop", "serviceId!:int", onService(stopService))
	write(cloudapi, "bservice/delete", "serviceId!:int permanently:bool",
		onService(deleteService, statusDisabled, statusDeleted))
	write(cloudapi, "bservice/restore", "serviceId!:int", onService(restoreService, statusDeleted))
}

// A Service is a basic service: groups of like VMs that are managed together. Each cluster owns one.
type Service struct {
	Record
	Group           *Group
	SSHUser, SSHKey string
	// NodeGroups is empty for a cluster's service, as the cluster holds them.
	NodeGroups []*NodeGroup
	Snapshots  []*ServiceSnapshot
}

// A NodeGroup is the VMs of a service that share a size and a role.
type NodeGroup struct {
	Record
	Size
	// BootDisk is the pattern of each VM's disk.
	BootDisk Disk
	Networks []*Network
	Userdata string
	VMs      []*VM

	Labels, Annotations, Taints []string

	Role string
	// Driver is KVM_X86 if empty.
	Driver       string
	StartTimeout int // seconds
	// Parents start before it.
	Parents []*NodeGroup

	made int // numbers its VMs, so that no name comes twice
}

// addNode makes one more stopped VM in a group whose networks have room.
func (c *call) addNode(service *Service, nodes *NodeGroup, stack *Stack) {
	nodes.made++
	name := fmt.Sprintf("s%d-g%d-c%d", service.ID, nodes.ID, nodes.made)
	boot := nodes.BootDisk
	boot.Name = name + "-boot"
	nodes.VMs = append(nodes.VMs, c.addVM(name, VM{
		Group: service.Group, Service: service, Stack: stack, Size: nodes.Size, Tuning: defaultTuning,
		Driver:   cmp.Or(nodes.Driver, driverX86),
		Userdata: nodes.Userdata, NICs: each(nodes.Networks, func(n *Network) *NIC { return &NIC{Network: n} }),
	}, &boot))
}

func (nodes *NodeGroup) boot() {
	for _, vm := range nodes.VMs {
		vm.Status = statusEnabled
		vm.boot()
	}
}

// Service finds the latest basic service with that name.
func (cloud *Cloud) Service(name string) *Service { return latest(&cloud.Services, name) }

func (s *Service) rightOf(user *User) Right { return s.Group.rightOf(user) }

func (c *call) service(need Right) (*Service, error) {
	return lookup(c, &c.Services, "basic service", c.int("serviceId"), need)
}

// clusterOwning is nil for a service that a user made.
func (cloud *Cloud) clusterOwning(s *Service) *Cluster {
	return cloud.Clusters.Find(func(k *Cluster) bool { return k.Service == s })
}

func (cloud *Cloud) serviceGroups(s *Service) []*NodeGroup {
	if k := cloud.clusterOwning(s); k != nil {
		return k.nodeGroups()
	}
	return s.NodeGroups
}

func vmsOfGroups(groups ...*NodeGroup) []*VM {
	return slices.Concat(each(groups, func(nodes *NodeGroup) []*VM { return nodes.VMs })...)
}

// jointPower is the power state of several VMs: busy if one is, else started if one is.
func jointPower(vms []*VM) string {
	for _, state := range []string{techStarting, techStopping, techStarted} {
		if slices.ContainsFunc(vms, func(vm *VM) bool { return vm.TechStatus == state }) {
			return state
		}
	}
	return techStopped
}

// onService makes the handler of a change to a service whose status is a usual one or one of those given.
func onService(change func(*call, *Service) error, alsoIn ...string) handler {
	return func(c *call) (any, error) {
		s, err := c.serviceToChange(alsoIn...)
		if err != nil {
			return nil, err
		}
		return true, change(c, s)
	}
}

func (c *call) serviceToChange(alsoIn ...string) (*Service, error) {
	s, err := c.service(RightWrite)
	if err != nil {
		return nil, err
	}
	if k := c.clusterOwning(s); k != nil {
		return nil, conflict("Basic service %s is managed by k8s cluster %d", s.Name, k.ID)
	}
	if power := jointPower(vmsOfGroups(s.NodeGroups...)); power == techStarting || power == techStopping {
		return nil, conflict("Basic service %s is busy: %s", s.Name, power)
	}
	return s, s.checkStatus(alsoIn...)
}

func listServices(c *call) (any, error) {
	return paged(c, c.Services.Where(func(s *Service) bool {
		return c.sees(s) && c.wantsStatus(s.Status, "") && c.wantsID("by_id", s.ID) && c.wantsPart("name", s.Name) &&
			c.wantsAccount(s.Group.Account) && c.wantsID("rgId", s.Group.ID) && c.wantsPart("rgName", s.Group.Name) &&
			c.wantsExactly("techStatus", jointPower(vmsOfGroups(c.serviceGroups(s)...)))
	}), c.serviceItem), nil
}

func getService(c *call) (any, error) {
	s, err := c.service(RightRead)
	if err != nil {
		return nil, err
	}
	return c.serviceDetail(s), nil
}

// createService makes a blank service that is not enabled yet.
func createService(c *call) (any, error) {
	group, err := c.groupToCreateIn()
	if err != nil {
		return nil, err
	}
	name := c.str("name")
	if err := checkName(name); err != nil {
		return nil, err
	}
	if c.Services.Find(func(s *Service) bool { return s.Group == group && s.holdsName(name) }) != nil {
		return nil, conflict("Basic service with name %s already exists in resource group %s", name, group.Name)
	}
	s := &Service{Record: c.newRecord(name, statusCreated), Group: group, SSHUser: c.str("sshUser"),
		SSHKey: c.str("sshKey")}
	return insert(c, &c.Services, s).ID, nil
}

func enableService(_ *call, s *Service) error {
	s.Status = statusEnabled
	return nil
}

func disableService(_ *call, s *Service) error {
	s.Status = statusDisabled
	for _, vm := range vmsOfGroups(s.NodeGroups...) {
		vm.TechStatus = techStopped
	}
	return nil
}

func startService(c *call, s *Service) error { return c.startGroups(s, s.NodeGroups...) }

// startGroups brings each group up one pace after its parents.
func (c *call) startGroups(s *Service, groups ...*NodeGroup) error {
	if s.Status != statusEnabled {
		return conflict("Basic service %s is %s, enable it first", s.Name, s.Status)
	}
	for _, nodes := range groups {
		for _, vm := range nodes.VMs {
			if vm.off() {
				vm.TechStatus = techStarting
				c.later(1+nodes.depth(), func() {
					if vm.TechStatus == techStarting {
						vm.boot()
					}
				})
			}
		}
	}
	return nil
}

func (nodes *NodeGroup) depth() int {
	depth := 0
	for _, parent := range nodes.Parents {
		depth = max(depth, parent.depth()+1)
	}
	return depth
}

func stopService(c *call, s *Service) error {
	c.stopGroups(s.NodeGroups...)
	return nil
}

func (c *call) stopGroups(groups ...*NodeGroup) {
	for _, vm := range vmsOfGroups(groups...) {
		if !vm.off() {
			c.shift(vm, techStopping, techStopped)
		}
	}
}

func deleteService(c *call, s *Service) error {
	permanently := c.bool("permanently")
	if !permanently && s.Status == statusDeleted {
		return s.checkStatus()
	}
	c.discardService(s, permanently)
	return nil
}

func (c *call) discardService(s *Service, permanently bool) {
	for _, nodes := range s.NodeGroups {
		for _, vm := range nodes.VMs {
			c.discardVM(vm, permanently, true)
		}
		c.discard(&nodes.Record, permanently)
	}
	c.discard(&s.Record, permanently)
}

// restoreService needs no enable afterwards.
func restoreService(c *call, s *Service) error {
	if s.Status != statusDeleted {
		return conflict("Basic service %s is %s, and only a deleted one can be restored", s.Name, s.Status)
	}
	vms := slices.DeleteFunc(vmsOfGroups(s.NodeGroups...), func(vm *VM) bool { return vm.Status != statusDeleted })
	var more demand
	for _, vm := range vms {
		more.cpu += vm.CPU
		more.ram += vm.RAM
		more.disk += vm.diskSpace()
		more.publicIPs += publicIPs(vm.NICs...)
	}
	if err := cmp.Or(s.Group.checkStatus(), c.checkQuota(s.Group, more)); err != nil {
		return err
	}
	s.Status, s.Deleted = statusEnabled, Stamp{}
	for _, nodes := range s.NodeGroups {
		nodes.Status, nodes.Deleted = statusEnabled, Stamp{}
	}
	for _, vm := range vms {
		vm.Status, vm.Deleted = statusEnabled, Stamp{}
		for _, disk := range vm.Disks {
			disk.Status, disk.Deleted = statusAssigned, Stamp{}
		}
	}
	return nil
}
