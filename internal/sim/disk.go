package sim

import (
	"cmp"
	"math"
	"slices"
)

const (
	diskBoot = "B"
	diskData = "D"

	maxDataDisks = 12
	maxDiskSize  = 64 << 10 // GB
)

func init() {
	const filters = "accountId:int accountName by_id:int diskMaxSize:int type page:int size:int"
	read(both, "disks/list", filters+" pool sepId:int status name shared:bool", listDisks)
	read(both, "disks/listDeleted", filters+" name shared:bool", listDisks)
	read(both, "disks/listUnattached", filters+" pool sepId:int status", listUnattachedDisks)
	read(both, "disks/get", "diskId!:int", getDisk)
	write(both, "compute/diskAttach", "computeId!:int diskId!:int u.diskType:D|B a.diskType a.reason", attachDisk)
}

// A Disk belongs to an account, and is attached to no VM, to one or, if shareable, to several.
type Disk struct {
	Record
	Account   *Account
	Type      string  // B for boot, D for data, T for temporary
	Size      int     // GB
	Used      float64 // GB, with its snapshots
	Pool      Pool
	Policy    *StoragePolicy
	Image     *Image
	Shareable bool
	VMs       []*VM
	// PresentTo is the node that the disk is connected to, or nil.
	PresentTo *Node
	// PendingSize takes effect at the next start of its VM, if it is not 0.
	PendingSize int
	Limits      IOLimits
	Snapshots   []DiskSnapshot
	// RolledBackTo is the label of the last snapshot that it went back to.
	RolledBackTo string
}

// Disk finds the latest disk with that name.
func (cloud *Cloud) Disk(name string) *Disk { return latest(&cloud.Disks, name) }

func (d *Disk) rightOf(user *User) Right {
	right := d.Account.rightOf(user)
	for _, vm := range d.VMs {
		right = max(right, vm.rightOf(user))
	}
	return right
}

func (c *call) disk(need Right) (*Disk, error) {
	return lookup(c, &c.Disks, "disk", c.int("diskId"), need)
}

// planBootDisk checks a boot disk and returns it for addDisk. The size 0 means the image's.
func (cloud *Cloud) planBootDisk(group *Group, image *Image, size, sepID int, poolName string) (*Disk, error) {
	size = cmp.Or(size, image.Size)
	switch {
	case image.Type == imageCD:
		return nil, badRequest("Image %s is a CD, and no boot disk can be made from it", image.Name)
	case size < image.Size:
		return nil, badRequest("A boot disk of %d GB is too small for image %s, which needs %d GB", size,
			image.Name, image.Size)
	case size > maxDiskSize:
		return nil, badRequest("A disk can have at most %d GB", maxDiskSize)
	}
	pool, err := cloud.poolFor(group.Account, group, group.Grid, image, sepID, poolName)
	return &Disk{Account: group.Account, Type: diskBoot, Size: size, Pool: pool, Image: image}, err
}

// addDisk makes an unattached disk like the one given.
func (c *call) addDisk(name string, disk Disk) *Disk {
	disk.Record = c.newRecord(name, statusCreated)
	disk.Limits = cmp.Or(disk.Limits, IOLimits{TotalIOPS: defaultIOPS})
	disk.Used = math.Round(float64(disk.Size)*(10+60*c.random.Float64())) / 100
	return insert(c, &c.Disks, &disk)
}

func (d *Disk) attachTo(vm *VM) {
	d.Status, d.VMs, vm.Disks = statusAssigned, append(d.VMs, vm), append(vm.Disks, d)
	if !vm.off() {
		d.PresentTo = vm.Stack.Node
	}
}

// present connects the disk to the node on which a VM starts.
func (d *Disk) present(node *Node) {
	d.PresentTo, d.Size, d.PendingSize = node, max(d.Size, d.PendingSize), 0
}

func (d *Disk) detachFrom(vm *VM) {
	d.VMs = slices.DeleteFunc(d.VMs, func(other *VM) bool { return other == vm })
	vm.Disks = slices.DeleteFunc(vm.Disks, func(other *Disk) bool { return other == d })
	if len(d.VMs) == 0 {
		d.Status, d.Deleted, d.PresentTo = statusCreated, Stamp{}, nil
	}
}

func attachDisk(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	disk, err := c.disk(RightWrite)
	if err != nil {
		return nil, err
	}
	diskType := cmp.Or(c.str("diskType"), diskData)
	if err := cmp.Or(disk.checkStatus(), disk.checkAttachable(vm, diskType),
		c.checkGroupQuota(vm.Group, demand{disk: disk.Size})); err != nil {
		return nil, err
	}
	disk.Type = diskType
	disk.attachTo(vm)
	return true, nil
}

func (d *Disk) checkAttachable(vm *VM, diskType string) error {
	dataDisks := len(vm.Disks)
	if vm.bootDisk() != nil {
		dataDisks--
	}
	switch {
	case diskType != diskData && diskType != diskBoot:
		return badRequest("diskType should be D or B")
	case d.Account != vm.Group.Account || d.Pool.SEP.Grid != vm.Group.Grid:
		return badRequest("Disk %s and compute %s are not in the same account and grid", d.Name, vm.Name)
	case slices.Contains(d.VMs, vm), len(d.VMs) > 0 && (!d.Shareable || diskType == diskBoot):
		return conflict("Disk %s is already attached to compute %s", d.Name, d.VMs[0].Name)
	case diskType == diskBoot && vm.bootDisk() != nil:
		return conflict("Compute %s already has a boot disk", vm.Name)
	case diskType == diskData && dataDisks >= maxDataDisks:
		return badRequest("A compute can have at most %d data disks", maxDataDisks)
	}
	return nil
}

func (c *call) wantsDisk(d *Disk) bool {
	return c.sees(d) && c.wantsStatus(d.Status, "") && c.wantsID("by_id", d.ID) && c.wantsPart("name", d.Name) &&
		c.wantsAccount(d.Account) && c.wantsPool(d.Pool) && c.wantsExactly("type", d.Type) &&
		c.wantsFlag("shared", d.Shareable) && d.Size <= c.intOr("diskMaxSize", d.Size)
}

func getDisk(c *call) (any, error) {
	disk, err := c.disk(RightRead)
	if err != nil {
		return nil, err
	}
	return shaped(c, disk, (*Disk).wireInGet, (*Disk).adminWireInGet), nil
}

func listDisks(c *call) (any, error) {
	return pagedShaped(c, c.Disks.Where(c.wantsDisk), (*Disk).userItem, (*Disk).adminItem), nil
}

func listUnattachedDisks(c *call) (any, error) {
	disks := c.Disks.Where(func(d *Disk) bool { return len(d.VMs) == 0 && c.wantsDisk(d) })
	return pagedShaped(c, disks, (*Disk).userUnattached, (*Disk).adminUnattached), nil
}
