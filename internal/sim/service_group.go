package sim

import (
	"cmp"
	"slices"
)

const maxGroupVMs = 1000

func init() {
	const group = "serviceId!:int compgroupId!:int "
	read(cloudapi, "bservice/groupGet", group, getServiceGroup)
	write(cloudapi, "bservice/groupAdd",
		`serviceId!:int name! count!:int cpu!:int ram!:int disk!:int imageId!:int driver!:KVM_X86|KVM_PPC
		vinses:[]int extnets:[]int role sepId:int sepPool timeoutStart:int userData
		storage_policy_id+:int`, addServiceGroup)
	write(cloudapi, "bservice/groupResize", group+"count!:int mode!:ABSOLUTE|RELATIVE", func(c *call) (any, error) {
		_, err := onServiceGroup(resizeServiceGroup)(c)
		return c.int("compgroupId"), err
	})
	write(cloudapi, "bservice/groupUpdate", group+"name role cpu:int ram:int disk:int force:bool",
		onServiceGroup(updateServiceGroup))
	write(cloudapi, "bservice/groupUpdateVins", group+"vinses:[]int",
		onServiceGroup(replaceGroupNetworks(netVins, "vinses")))
	write(cloudapi, "bservice/groupUpdateExtnet", group+"extnets:[]int",
		onServiceGroup(replaceGroupNetworks(netExtnet, "extnets")))
	write(cloudapi, "bservice/groupParentAdd", group+"parentId!:int", onServiceGroup(addGroupParent))
	write(cloudapi, "bservice/groupParentRemove", group+"parentId!:int", onServiceGroup(removeGroupParent))
	write(cloudapi, "bservice/groupComputeRemove", group+"computeId!:int", onServiceGroup(removeGroupVM))
	write(cloudapi, "bservice/groupRemove", group, onServiceGroup(removeServiceGroup))
	write(cloudapi, "bservice/groupStart", group,
		onServiceGroup(func(c *call, s *Service, nodes *NodeGroup) error { return c.startGroups(s, nodes) }))
	write(cloudapi, "bservice/groupStop", group+"force:bool",
		onServiceGroup(func(c *call, _ *Service, nodes *NodeGroup) error {
			c.stopGroups(nodes)
			return nil
		}))
}

// NodeGroup finds the service's group with that name, or nil.
func (s *Service) NodeGroup(name string) *NodeGroup {
	if i := slices.IndexFunc(s.NodeGroups, func(nodes *NodeGroup) bool { return nodes.Name == name }); i >= 0 {
		return s.NodeGroups[i]
	}
	return nil
}

func (c *call) serviceGroup(s *Service, param string) (*NodeGroup, error) {
	nodes := c.NodeGroups.Get(c.int(param))
	if !slices.Contains(c.serviceGroups(s), nodes) {
		return nil, missing("compute group", c.int(param))
	}
	return nodes, nil
}

func onServiceGroup(change func(*call, *Service, *NodeGroup) error) handler {
	return onService(func(c *call, s *Service) error {
		nodes, err := c.serviceGroup(s, "compgroupId")
		if err != nil {
			return err
		}
		return change(c, s, nodes)
	})
}

func getServiceGroup(c *call) (any, error) {
	s, err := c.service(RightRead)
	if err != nil {
		return nil, err
	}
	nodes, err := c.serviceGroup(s, "compgroupId")
	if err != nil {
		return nil, err
	}
	return c.serviceGroupDetail(s, nodes), nil
}

func (s *Service) checkGroupName(name string) error {
	if s.NodeGroup(name) != nil {
		return conflict("Basic service %s already has a group named %s", s.Name, name)
	}
	return checkName(name)
}

// addServiceGroup leaves the new VMs stopped.
func addServiceGroup(c *call) (any, error) {
	s, err := c.serviceToChange()
	if err != nil {
		return nil, err
	}
	nodes := &NodeGroup{
		Size: Size{c.int("cpu"), c.int("ram")}, Driver: c.str("driver"), Role: c.str("role"),
		StartTimeout: c.int("timeoutStart"), Userdata: c.str("userData"),
	}
	vinses, vinsErr := c.namedNetworks(s.Group, netVins, "vinses")
	extnets, extnetErr := c.namedNetworks(s.Group, netExtnet, "extnets")
	image, imageErr := c.imageFor(s.Group.Account, c.int("imageId"))
	if err := cmp.Or(s.checkGroupName(c.str("name")), nodes.check(), vinsErr, extnetErr, imageErr); err != nil {
		return nil, err
	}
	nodes.Networks = slices.Concat(vinses, extnets)
	if len(nodes.Networks) == 0 {
		return nil, badRequest("A compute group needs vinses or extnets")
	}
	if ppc := image.arch() == archPPC; ppc != (nodes.Driver == driverPPC) ||
		!ppc && !slices.Contains(image.Drivers, driverX86) {
		return nil, badRequest("Image %s does not support driver %s", image.Name, nodes.Driver)
	}
	boot, err := c.planBootDisk(s.Group, image, c.int("disk"), c.int("sepId"), c.str("sepPool"))
	if err != nil {
		return nil, err
	}
	boot.Policy, err = c.policyForVMs(s.Group)
	if err := cmp.Or(err, c.checkUserdata("userData")); err != nil {
		return nil, err
	}
	nodes.BootDisk = *boot
	if err := c.scaleServiceGroup(s, nodes, c.int("count"), c.str("name")); err != nil {
		return nil, err
	}
	return nodes.ID, nil
}

func (c *call) namedNetworks(group *Group, netType, param string) ([]*Network, error) {
	var networks []*Network
	for _, id := range c.ints(param) {
		network, err := c.networkFor(group, netType, id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(networks, network) {
			networks = append(networks, network)
		}
	}
	return networks, nil
}

// checkGroupRoom refuses to give so many VMs each that much more, and a NIC in each of the networks.
func (c *call) checkGroupRoom(s *Service, count int, size Size, disk int, networks []*Network) error {
	more := demand{cpu: count * size.CPU, ram: count * size.RAM, disk: count * disk}
	for _, network := range networks {
		if err := network.checkRoom(count); err != nil {
			return err
		}
		if network.Type == netExtnet {
			more.publicIPs += count
		}
	}
	return c.checkQuota(s.Group, more)
}

// scaleServiceGroup adds VMs or destroys the last ones. Given a name, it first adds the group to the service.
func (c *call) scaleServiceGroup(s *Service, nodes *NodeGroup, count int, newName string) error {
	if count < 1 || count > maxGroupVMs {
		return badRequest("A compute group should have between 1 and %d computes", maxGroupVMs)
	}
	_, err := c.pickStack(s.Group.Grid, 0, 0)
	if err := cmp.Or(c.checkGroupRoom(s, count-len(nodes.VMs), nodes.Size, nodes.BootDisk.Size, nodes.Networks),
		err); err != nil {
		return err
	}
	if newName != "" {
		nodes.Record = c.newRecord(newName, statusEnabled)
		s.NodeGroups = append(s.NodeGroups, insert(c, &c.NodeGroups, nodes))
	}
	running := jointPower(nodes.VMs) == techStarted
	for len(nodes.VMs) < count {
		stack, _ := c.pickStack(s.Group.Grid, 0, c.VMs.lastID)
		c.addNode(s, nodes, stack)
		if running {
			c.powerOn(nodes.VMs[len(nodes.VMs)-1])
		}
	}
	c.destroyGroupVMs(nodes, nodes.VMs[count:]...)
	return nil
}

func (c *call) destroyGroupVMs(nodes *NodeGroup, vms ...*VM) {
	for _, vm := range slices.Clone(vms) {
		c.discardVM(vm, true, true)
		nodes.VMs = slices.DeleteFunc(nodes.VMs, func(other *VM) bool { return other == vm })
	}
}

// resizeServiceGroup reads the count as the total or as a signed change.
func resizeServiceGroup(c *call, s *Service, nodes *NodeGroup) error {
	count := c.int("count")
	if c.str("mode") == "RELATIVE" {
		count += len(nodes.VMs)
	}
	return c.scaleServiceGroup(s, nodes, count, "")
}

// updateServiceGroup keeps what is empty or 0. Only with force do the VMs that exist get the new size.
func updateServiceGroup(c *call, s *Service, nodes *NodeGroup) error {
	name, disk := cmp.Or(c.str("name"), nodes.Name), cmp.Or(c.int("disk"), nodes.BootDisk.Size)
	size := Size{cmp.Or(c.int("cpu"), nodes.CPU), cmp.Or(c.int("ram"), nodes.RAM)}
	if err := s.checkGroupName(name); err != nil && name != nodes.Name {
		return err
	}
	if disk < nodes.BootDisk.Size || disk > maxDiskSize {
		return badRequest("disk should be between %d and %d GB", nodes.BootDisk.Size, maxDiskSize)
	}
	var resized []*VM
	if c.bool("force") {
		resized = nodes.VMs
	}
	var more demand
	for _, vm := range resized {
		if err := vm.checkOff("shrink"); err != nil && (size.CPU < vm.CPU || size.RAM < vm.RAM) {
			return err
		}
		more.cpu += size.CPU - vm.CPU
		more.ram += size.RAM - vm.RAM
		more.disk += disk - nodes.BootDisk.Size
	}
	if err := cmp.Or(size.check(), c.checkQuota(s.Group, more)); err != nil {
		return err
	}
	nodes.Name, nodes.Role, nodes.Size, nodes.BootDisk.Size = name, cmp.Or(c.str("role"), nodes.Role), size, disk
	for _, vm := range resized {
		vm.Size, vm.Pending = size, nil
		if boot := vm.bootDisk(); boot != nil {
			boot.Size = max(boot.Size, disk)
		}
	}
	return nil
}

// replaceGroupNetworks makes the handler that replaces all of a group's networks of one type.
func replaceGroupNetworks(netType, param string) func(*call, *Service, *NodeGroup) error {
	return func(c *call, s *Service, nodes *NodeGroup) error {
		wanted, err := c.namedNetworks(s.Group, netType, param)
		if err != nil {
			return err
		}
		dropped := func(n *Network) bool { return n.Type == netType && !slices.Contains(wanted, n) }
		added := slices.DeleteFunc(slices.Clone(wanted), func(n *Network) bool {
			return slices.Contains(nodes.Networks, n)
		})
		networks := append(slices.DeleteFunc(slices.Clone(nodes.Networks), dropped), added...)
		if len(networks) == 0 {
			return badRequest("A compute group needs vinses or extnets")
		}
		if err := c.checkGroupRoom(s, len(nodes.VMs), Size{}, 0, added); err != nil {
			return err
		}
		nodes.Networks = networks
		for _, vm := range nodes.VMs {
			unplug(slices.DeleteFunc(slices.Clone(vm.NICs), func(nic *NIC) bool { return !dropped(nic.Network) })...)
			vm.NICs = append(slices.DeleteFunc(vm.NICs, func(nic *NIC) bool { return dropped(nic.Network) }),
				each(added, c.plugInto)...)
		}
		return nil
	}
}

func (nodes *NodeGroup) descendsFrom(other *NodeGroup) bool {
	return nodes == other ||
		slices.ContainsFunc(nodes.Parents, func(parent *NodeGroup) bool { return parent.descendsFrom(other) })
}

func addGroupParent(c *call, s *Service, nodes *NodeGroup) error {
	parent, err := c.serviceGroup(s, "parentId")
	switch {
	case err != nil:
		return err
	case slices.Contains(nodes.Parents, parent):
		return conflict("%s is already a parent of %s", parent.Name, nodes.Name)
	case parent.descendsFrom(nodes):
		return badRequest("%s as a parent of %s would make a loop", parent.Name, nodes.Name)
	}
	nodes.Parents = append(nodes.Parents, parent)
	return nil
}

func removeGroupParent(c *call, _ *Service, nodes *NodeGroup) error {
	i := slices.Index(ids(nodes.Parents), c.int("parentId"))
	if i < 0 {
		return missing("parent group", c.int("parentId"))
	}
	nodes.Parents = slices.Delete(nodes.Parents, i, i+1)
	return nil
}

func removeGroupVM(c *call, _ *Service, nodes *NodeGroup) error {
	vm := c.VMs.Get(c.int("computeId"))
	if !slices.Contains(nodes.VMs, vm) {
		return missing("compute", c.int("computeId"))
	}
	c.destroyGroupVMs(nodes, vm)
	return nil
}

func removeServiceGroup(c *call, s *Service, nodes *NodeGroup) error {
	for _, other := range s.NodeGroups {
		if slices.Contains(other.Parents, nodes) {
			return conflict("%s is a parent of %s", nodes.Name, other.Name)
		}
	}
	c.destroyGroupVMs(nodes, nodes.VMs...)
	c.discard(&nodes.Record, true)
	s.NodeGroups = slices.DeleteFunc(s.NodeGroups, func(other *NodeGroup) bool { return other == nodes })
	return nil
}
