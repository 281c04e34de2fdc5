package sim

import "slices"

// This file has what happens to the contents of an account or a group that is disabled, deleted or restored.

// binned remembers the statuses of what went to the recycle bin with its account or group.
type binned map[*Record]string

// statusesOf leaves out what is deleted already, which a restore must not bring back.
func statusesOf(records []*Record) binned {
	statuses := binned{}
	for _, r := range records {
		if r.live() {
			statuses[r] = r.Status
		}
	}
	return statuses
}

func (b binned) putBack() {
	for r, status := range b {
		if r.Status == statusDeleted {
			r.Status, r.Deleted = status, Stamp{}
		}
	}
	clear(b)
}

// deletableIn lists the unusual statuses from which an account or a group can be deleted.
func deletableIn(permanently bool) []string {
	if permanently {
		return []string{statusDisabled, statusDeleted}
	}
	return []string{statusDisabled}
}

func (r *Record) checkInBin() error {
	if r.Status != statusDeleted {
		return conflict("%s is %s, and only a deleted one can be restored", r.Name, r.Status)
	}
	return nil
}

func (r *Record) goesWithParent(permanently bool) bool {
	return r.live() || permanently && r.Status == statusDeleted
}

func recordsWhere[T any, P row[T]](t *Table[T], match func(*T) bool) []*Record {
	return each(t.Where(match), func(object *T) *Record { return P(object).record() })
}

func (cloud *Cloud) groupContents(g *Group) []*Record {
	inGroup := func(vm *VM) bool { return vm.Group == g }
	return slices.Concat(
		recordsWhere(&cloud.VMs, inGroup),
		recordsWhere(&cloud.Disks, func(d *Disk) bool { return slices.ContainsFunc(d.VMs, inGroup) }),
		recordsWhere(&cloud.Clusters, func(k *Cluster) bool { return k.Group == g }),
		recordsWhere(&cloud.Services, func(s *Service) bool { return s.Group == g }),
		recordsWhere(&cloud.NodeGroups, func(n *NodeGroup) bool { return slices.ContainsFunc(n.VMs, inGroup) }),
		recordsWhere(&cloud.Balancers, func(lb *Balancer) bool { return lb.Group == g }),
		recordsWhere(&cloud.FloatingIPs, func(f *FloatingIP) bool { return f.Group == g }),
		recordsWhere(&cloud.Vins, func(v *Vins) bool { return v.Group == g }))
}

func (cloud *Cloud) accountContents(a *Account) []*Record {
	records := slices.Concat(
		recordsWhere(&cloud.Disks, func(d *Disk) bool { return d.Account == a }),
		recordsWhere(&cloud.FloatingIPs, func(f *FloatingIP) bool { return f.Account == a }),
		recordsWhere(&cloud.Images, func(i *Image) bool { return i.Account == a }),
		recordsWhere(&cloud.Vins, func(v *Vins) bool { return v.Account == a }))
	for _, group := range cloud.groupsOf(a) {
		records = append(append(records, &group.Record), cloud.groupContents(group)...)
	}
	return records
}

func (c *call) stopContents(g *Group) {
	for _, vm := range c.VMs.Where(func(vm *VM) bool { return vm.Group == g && !vm.off() }) {
		vm.TechStatus = techStopped
	}
	for _, k := range c.Clusters.Where(func(k *Cluster) bool { return k.Group == g }) {
		k.TechStatus = techStopped
	}
	for _, lb := range c.Balancers.Where(func(lb *Balancer) bool { return lb.Group == g }) {
		lb.TechStatus = techStopped
	}
}

// discardGroup takes along all that is in the group, the data disks of its VMs too.
func (c *call) discardGroup(g *Group, permanently bool) {
	for _, k := range c.Clusters.Where(func(k *Cluster) bool { return k.Group == g && k.goesWithParent(permanently) }) {
		c.discardCluster(k, permanently)
	}
	for _, s := range c.Services.Where(func(s *Service) bool { return s.Group == g && s.goesWithParent(permanently) }) {
		c.discardService(s, permanently)
	}
	for _, vm := range c.VMs.Where(func(vm *VM) bool { return vm.Group == g && vm.goesWithParent(permanently) }) {
		c.discardVM(vm, permanently, false)
	}
	for _, device := range c.PCIDevices.Where(func(d *PCIDevice) bool { return d.Group == g && permanently }) {
		device.VM = nil
	}
	for _, lb := range c.Balancers.Where(func(lb *Balancer) bool {
		return lb.Group == g && lb.goesWithParent(permanently)
	}) {
		c.discardBalancer(lb, permanently)
	}
	for _, v := range c.Vins.Where(func(v *Vins) bool { return v.Group == g && v.goesWithParent(permanently) }) {
		c.discardVins(v, permanently)
	}
	c.discardAll(append(c.groupContents(g), &g.Record), permanently)
}

// discardAccountsOwn is for what belongs to the account and to none of its groups.
func (c *call) discardAccountsOwn(a *Account, permanently bool) {
	for _, v := range c.Vins.Where(func(v *Vins) bool { return v.Account == a && v.goesWithParent(permanently) }) {
		c.discardVins(v, permanently)
	}
	for _, f := range c.FloatingIPs.Where(func(f *FloatingIP) bool {
		return f.Account == a && permanently && f.goesWithParent(true)
	}) {
		unplug(f.Address)
	}
	c.discardAll(c.accountContents(a), permanently)
}

func (c *call) discardAll(records []*Record, permanently bool) {
	for _, r := range records {
		if r.goesWithParent(permanently) {
			c.discard(r, permanently)
		}
	}
}
