package sim

import (
	"cmp"
	"slices"
)

func init() {
	write(both, "disks/create", `accountId!:int gid!:int name! type!:B|T|D size:int ssdSize:int description iops:int
		sep_id:int pool storage_policy_id+:int`, createDisk)
	write(both, "disks/rename", "diskId!:int name!", changeDisk(renameDisk))
	write(both, "disks/resize2", "diskId!:int size!:int", changeDisk(resizeDisk))
	write(both, "disks/limitIO", `diskId!:int iops:int size_iops_sec:int
		total_iops_sec:int read_iops_sec:int write_iops_sec:int total_iops_sec_max:int read_iops_sec_max:int write_iops_sec_max:int
		total_bytes_sec:int read_bytes_sec:int write_bytes_sec:int total_bytes_sec_max:int read_bytes_sec_max:int write_bytes_sec_max:int`,
		changeDisk(limitDisk))
	write(both, "disks/share", "diskId!:int", changeDisk(shareDisk))
	write(both, "disks/unshare", "diskId!:int", changeDisk(unshareDisk))
	write(both, "disks/delete", "diskId!:int detach:bool permanently:bool reason",
		changeDisk(deleteDisk, statusDeleted, statusDestroyed))
	write(both, "disks/restore", "diskId!:int reason!", changeDisk(restoreDisk, statusDeleted))
}

// planBlankDisk checks an empty disk of the size and in the pool that the call names, and returns it for addDisk.
func (c *call) planBlankDisk(account *Account, grid *Grid, diskType string, sepID int) (*Disk, error) {
	size := c.int("size")
	if size < 1 || size > maxDiskSize {
		return nil, badRequest("size should be between 1 and %d GB", maxDiskSize)
	}
	pool, err := c.poolFor(account, nil, grid, nil, sepID, c.str("pool"))
	return &Disk{Account: account, Type: diskType, Size: size, Pool: pool}, err
}

func createDisk(c *call) (any, error) {
	account, err := c.account(RightWrite)
	if err != nil {
		return nil, err
	}
	grid, err := c.grid("gid")
	if err != nil {
		return nil, err
	}
	planned, err := c.planBlankDisk(account, grid, c.str("type"), c.int("sep_id"))
	if err != nil {
		return nil, err
	}
	if planned.Policy, err = c.storagePolicy(account); err != nil {
		return nil, err
	}
	if err := cmp.Or(account.checkStatus(), checkName(c.str("name")),
		c.checkDiskQuota(account, planned.Size)); err != nil {
		return nil, err
	}
	planned.Limits.TotalIOPS = c.int("iops")
	disk := c.addDisk(c.str("name"), *planned)
	disk.Description, disk.Used = c.str("description"), 0
	return disk.ID, nil
}

// changeDisk makes the handler of a change to a disk whose status is a usual one or one of those given.
func changeDisk(change func(*call, *Disk) (any, error), alsoIn ...string) handler {
	return func(c *call) (any, error) {
		disk, err := c.disk(RightWrite)
		if err != nil {
			return nil, err
		}
		if err := disk.checkStatus(alsoIn...); err != nil {
			return nil, err
		}
		return change(c, disk)
	}
}

func renameDisk(c *call, d *Disk) (any, error) {
	if err := checkName(c.str("name")); err != nil {
		return nil, err
	}
	d.Name = c.str("name")
	return true, nil
}

// resizeDisk answers 202 if a running VM cannot take the change.
func resizeDisk(c *call, d *Disk) (any, error) {
	size := c.int("size")
	if err := c.checkGrowth(d, size); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(d.VMs, func(vm *VM) bool { return !vm.off() && (vm.Image == nil || !vm.Image.HotResize) }) {
		d.PendingSize = size
		return accepted{}, nil
	}
	d.Size, d.PendingSize = size, 0
	return true, nil
}

// limitDisk replaces the whole set, so a limit that is left out is lifted.
func limitDisk(c *call, d *Disk) (any, error) {
	for name := range c.params {
		if c.int(name) < 0 {
			return nil, badRequest("%s should not be negative", name)
		}
	}
	limits := IOLimits{
		TotalIOPS: cmp.Or(c.int("total_iops_sec"), c.int("iops")), ReadIOPS: c.int("read_iops_sec"),
		WriteIOPS:    c.int("write_iops_sec"),
		TotalIOPSMax: c.int("total_iops_sec_max"), ReadIOPSMax: c.int("read_iops_sec_max"),
		WriteIOPSMax: c.int("write_iops_sec_max"),
		TotalBytes:   c.int("total_bytes_sec"), ReadBytes: c.int("read_bytes_sec"),
		WriteBytes:    c.int("write_bytes_sec"),
		TotalBytesMax: c.int("total_bytes_sec_max"), ReadBytesMax: c.int("read_bytes_sec_max"),
		WriteBytesMax: c.int("write_bytes_sec_max"),
		SizeIOPS:      c.int("size_iops_sec"),
	}
	clash := func(total, read, write int) bool { return total > 0 && read+write > 0 }
	if l := limits; clash(l.TotalIOPS, l.ReadIOPS, l.WriteIOPS) ||
		clash(l.TotalIOPSMax, l.ReadIOPSMax, l.WriteIOPSMax) ||
		clash(l.TotalBytes, l.ReadBytes, l.WriteBytes) || clash(l.TotalBytesMax, l.ReadBytesMax, l.WriteBytesMax) {
		return nil, badRequest("A total limit cannot be set together with a read or write limit of the same kind")
	}
	d.Limits = limits
	return true, nil
}

func shareDisk(_ *call, d *Disk) (any, error) {
	if d.Type != diskData { // only data disks can be shared
		return nil, badRequest("Disk %s is not a data disk, and cannot be shared", d.Name)
	}
	d.Shareable = true
	return true, nil
}

func unshareDisk(_ *call, d *Disk) (any, error) {
	if len(d.VMs) > 1 {
		return nil, conflict("Disk %s is attached to %d computes", d.Name, len(d.VMs))
	}
	d.Shareable = false
	return true, nil
}

// deleteDisk refuses an attached disk without detach, and sends such a disk no further than the recycle bin.
func deleteDisk(c *call, d *Disk) (any, error) {
	if d.Status == statusDestroyed {
		return true, nil
	}
	attached := slices.Clone(d.VMs)
	for _, vm := range attached {
		if !c.bool("detach") {
			return nil, conflict("Disk %s is attached to compute %s", d.Name, vm.Name)
		}
		if err := d.checkDetachable(vm, true); err != nil {
			return nil, err
		}
	}
	for _, vm := range attached {
		d.detachFrom(vm)
	}
	c.discard(&d.Record, c.bool("permanently") && len(attached) == 0)
	return true, nil
}

func restoreDisk(c *call, d *Disk) (any, error) {
	switch {
	case d.Status != statusDeleted:
		return nil, conflict("Disk %s is %s, and only a deleted one can be restored", d.Name, d.Status)
	case len(d.VMs) > 0:
		return nil, conflict("Disk %s is attached to compute %s", d.Name, d.VMs[0].Name)
	}
	if err := cmp.Or(d.Account.checkStatus(), c.checkDiskQuota(d.Account, d.Size)); err != nil {
		return nil, err
	}
	d.Status, d.Deleted = statusCreated, Stamp{}
	return true, nil
}
