package sim

import (
	"cmp"
	"slices"
	"strings"
)

// newArraySize is the capacity of the storage behind every new SEP, in GB.
const newArraySize = 20 << 10

func init() {
	write(cloudbroker, "sep/create",
		"gid!:int name! sep_type! description config enable:bool consumer_nids:[]int provider_nids:[]int", createSEP)
	write(cloudbroker, "sep/enable", "sep_id!:int",
		changeSEP(func(_ *call, s *SEP) error { s.Status = statusCreated; return nil }))
	write(cloudbroker, "sep/disable", "sep_id!:int",
		changeSEP(func(_ *call, s *SEP) error { s.Status = statusDisabled; return nil }))
	write(cloudbroker, "sep/delete", "sep_id!:int", changeSEP(deleteSEP))
	write(cloudbroker, "sep/decommission", "sep_id!:int clear_physically:bool", changeSEP(decommissionSEP))
	write(cloudbroker, "sep/updateCapacityLimit", "sep_id!:int", updateSEPCapacity)
	write(cloudbroker, "sep/addConsumerNodes", "sep_id!:int consumer_nids!:[]int",
		changeSEP(func(c *call, s *SEP) error {
			return c.addNodes(&s.Consumers, s.Grid, "consumer_nids")
		}))
	write(cloudbroker, "sep/addProviderNodes", "sep_id!:int provider_nids!:[]int",
		changeSEP(func(c *call, s *SEP) error {
			return c.addNodes(&s.Providers, s.Grid, "provider_nids")
		}))
	write(cloudbroker, "sep/delConsumerNodes", "sep_id!:int consumer_nids!:[]int", changeSEP(removeConsumers))
}

func (c *call) sepToChange() (*SEP, error) {
	sep, err := lookup(c, &c.SEPs, "SEP", c.int("sep_id"), RightAdmin)
	if err != nil {
		return nil, err
	}
	return sep, sep.checkStatus(statusDisabled)
}

func changeSEP(change func(*call, *SEP) error) handler {
	return func(c *call) (any, error) {
		sep, err := c.sepToChange()
		if err != nil {
			return nil, err
		}
		return true, change(c, sep)
	}
}

// createSEP leaves it disabled unless told otherwise.
func createSEP(c *call) (any, error) {
	grid, err := c.grid("gid")
	if err := cmp.Or(err, checkName(c.str("name"))); err != nil {
		return nil, err
	}
	types := []string{"des", "dorado", "tatlin", "hitachi"}
	if c.version >= V42 {
		types = append(types, "ovs", "local", "shared")
	}
	if !slices.Contains(types, strings.ToLower(c.str("sep_type"))) {
		return nil, badRequest("sep_type should be one of %s", strings.Join(types, ", "))
	}
	if c.SEPs.Find(func(s *SEP) bool { return s.Grid == grid && s.holdsName(c.str("name")) }) != nil {
		return nil, conflict("SEP %s already exists", c.str("name"))
	}
	sep := &SEP{
		Record: c.newRecord(c.str("name"), statusDisabled), Grid: grid, Type: strings.ToUpper(c.str("sep_type")),
		Config: SEPConfig{}, Capacity: newArraySize, CapacityLimit: newArraySize,
	}
	if c.has("config") || c.version >= V42 {
		config, err := c.sentSEPConfig(sep)
		if err != nil {
			return nil, err
		}
		sep.configure(config)
	}
	if err := cmp.Or(c.addNodes(&sep.Consumers, grid, "consumer_nids"),
		c.addNodes(&sep.Providers, grid, "provider_nids")); err != nil {
		return nil, err
	}
	sep.Description = c.str("description")
	if c.bool("enable") {
		sep.Status = statusCreated
	}
	return insert(c, &c.SEPs, sep).ID, nil
}

// addNodes takes the IDs of nodes, not of stacks.
func (c *call) addNodes(to *[]*Node, grid *Grid, param string) error {
	nodes := slices.Clone(*to)
	for _, id := range c.ints(param) {
		switch node := c.Nodes.Get(id); {
		case node == nil:
			return missing("node", id)
		case node.Grid != grid:
			return badRequest("Node %s is not in grid %s", node.Name, grid.Name)
		case !slices.Contains(nodes, node):
			nodes = append(nodes, node)
		}
	}
	*to = nodes
	return nil
}

func removeConsumers(c *call, s *SEP) error {
	dropped := c.ints("consumer_nids")
	for _, id := range dropped {
		if !slices.Contains(ids(s.Consumers), id) {
			return badRequest("Node %d is not a consumer of SEP %s", id, s.Name)
		}
	}
	for _, disk := range c.disksOn(s, "") {
		for _, vm := range disk.VMs {
			if !vm.off() && slices.Contains(dropped, vm.Stack.Node.ID) {
				return conflict("Compute %s runs on node %s with a disk of SEP %s", vm.Name, vm.Stack.Node.Name, s.Name)
			}
		}
	}
	s.Consumers = slices.DeleteFunc(s.Consumers, func(n *Node) bool { return slices.Contains(dropped, n.ID) })
	return nil
}

func updateSEPCapacity(c *call) (any, error) {
	sep, err := c.sepToChange()
	if err != nil {
		return nil, err
	}
	sep.CapacityLimit = sep.Capacity
	return sep.CapacityLimit, nil
}

// decommissionSEP makes the platform forget all that is on it. Left out, clear_physically is true.
func decommissionSEP(c *call, s *SEP) error {
	for _, disk := range c.disksOn(s, "") {
		for _, vm := range slices.Clone(disk.VMs) {
			vm.TechStatus = techStopped
			disk.detachFrom(vm)
		}
		c.discard(&disk.Record, true)
	}
	for _, image := range c.imagesOn(s) {
		c.discard(&image.Record, true)
	}
	s.Status, s.Consumers, s.Providers, s.Wiped = statusDisabled, nil, nil, c.boolOr("clear_physically", true)
	return nil
}

func deleteSEP(c *call, s *SEP) error {
	if len(c.disksOn(s, ""))+len(c.imagesOn(s)) > 0 {
		return conflict("SEP %s still holds disks or images", s.Name)
	}
	c.discard(&s.Record, true)
	return nil
}
