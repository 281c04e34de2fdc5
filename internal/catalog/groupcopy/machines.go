package groupcopy

import (
	"decort-console/internal/catalog/balancer"
	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/k8s"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/decort"
)

// This file plans the parts that make disks, VMs, balancers and clusters.

// samePlace reports whether the copy has the storage that the original has.
func (c *Copy) samePlace() bool {
	return c.group.AccountID == c.original.AccountID && c.group.GID == c.original.GID
}

func (c *Copy) planDisk(disk decort.Disk) error {
	p := c.next("Create disk")
	made := decort.Object{ID: p.NextID(), Name: c.diskNames.take(disk.Name, c.group.Name)}
	like := disk
	like.Name, like.GID, like.AccountID = made.Name, c.group.GID, c.group.AccountID
	if !c.samePlace() {
		like.SepID, like.Pool = 0, ""
	}
	err := storage.PlanEmptyDisk(&p, like, c.policy)
	c.disks[disk.ID] = newThing{made, c.add(kinds.Disk, p, nil, quota.DiskMax.Demand(disk.SizeGB, ""))}
	return err
}

func (c *Copy) planVM(vm decort.VM) error {
	if _, boots := vm.BootDisk(); boots && vm.ImageID <= 0 && !c.samePlace() {
		c.omit(kinds.VM, vm.Object, "has no image, and an empty boot disk needs the original's pool")
		return nil
	}
	like := compute.VMCopy{Original: vm, Group: c.group, Image: c.images[vm.ImageID], Policy: c.policy,
		Guest: c.guest, SamePlace: c.samePlace(), Start: c.start && vm.TechStatus == decort.Started}
	var after []int
	var joined []decort.NIC
	for _, nic := range vm.NICs {
		if input, part, ok := c.join(networkRef{nic.NetType, nic.NetID}, nic.IP); ok {
			like.NICs, after, joined = append(like.NICs, input), append(after, part), append(joined, nic)
		} else {
			c.omit(kinds.VM, vm.Object, "is copied without its interface %s", compute.NICLabel(nic))
		}
	}
	for _, disk := range vm.DataDisks() {
		if made, ok := c.disks[disk.ID]; ok {
			like.Disks, after = append(like.Disks, made.Object), append(after, made.part)
		}
	}
	p := c.next("Create VM")
	made := newThing{Object: decort.Object{ID: p.NextID(), Name: vm.Name}}
	err := like.Plan(&p)
	made.part = c.add(kinds.VM, p, after, append(like.Demands(), publicAddresses(like.NICs...)...)...)
	c.vms[vm.ID] = made
	for _, nic := range joined {
		c.noteAddress(networkRef{nic.NetType, nic.NetID}, nic.IP, decort.HeldByVM, made)
	}
	return err
}

// between finds the two networks of a balancer or a cluster, of which either may be none. The platform gives those
// any free address, so they come after all that asks for one address.
func (c *Copy) between(extnetID, vinsID decort.ID) (extnet, vins decort.Object, after []int, ok bool) {
	inside := networkRef{decort.NetVins, vinsID}
	front, hasFront := c.networks[networkRef{decort.NetExtnet, extnetID}]
	back, hasBack := c.networks[inside]
	after = append([]int{back.part}, c.keepers[inside]...)
	return front.Object, back.Object, after, (hasFront || extnetID <= 0) && (hasBack || vinsID <= 0)
}

func (c *Copy) planBalancer(b decort.Balancer) error {
	extnet, vins, after, ok := c.between(b.ExtnetID, b.VinsID)
	if !ok {
		c.omit(kinds.Balancer, b.Object, networkNotCopied)
		return nil
	}
	p := c.next("Create load balancer")
	made := newThing{decort.Object{ID: p.NextID(), Name: b.Name}, len(c.parts)}
	for _, ref := range []networkRef{{decort.NetExtnet, b.ExtnetID}, {decort.NetVins, b.VinsID}} {
		for _, holder := range decort.BalancerHolders {
			c.noteAddress(ref, b.AddressOf(holder, ref.netType), holder, made)
		}
	}
	like := balancer.Copy{Original: b, Group: c.group, Extnet: extnet, Vins: vins,
		Start: c.start && b.TechStatus == decort.Started}
	like.AddressFor = func(ip string) (decort.PlannedAddress, bool) {
		target, ok := c.addresses[addressIn(networkRef{decort.NetVins, b.VinsID}, ip)]
		if !ok {
			target, ok = c.addresses[addressIn(networkRef{decort.NetExtnet, b.ExtnetID}, ip)]
		}
		if target.part != made.part {
			after = append(after, target.part)
		}
		return target.PlannedAddress, ok
	}
	err := like.Plan(&p)
	c.add(kinds.Balancer, p, after, like.Demands()...)
	return err
}

func (c *Copy) planCluster(k decort.Cluster) error {
	extnet, vins, after, ok := c.between(k.ExtnetID, k.VinsID)
	switch {
	case !ok:
		c.omit(kinds.Cluster, k.Object, networkNotCopied)
		return nil
	case k.Groups.Masters.Count == 0:
		c.omit(kinds.Cluster, k.Object, "has nodes that could not be read")
		return nil
	}
	front, _ := relation.Find[decort.Balancer](c.original.graph, kinds.Balancer, k.BalancerID)
	like := k8s.Copy{Original: k, HighlyAvailable: front.HighlyAvailable, Group: c.group, Extnet: extnet, Vins: vins,
		Template: c.templates[k.TemplateID], Policy: c.policy}
	p := c.next("Create cluster")
	err := like.Plan(&p)
	c.add(kinds.Cluster, p, after, like.Demands()...)
	return err
}
