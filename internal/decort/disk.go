package decort

import (
	"context"
	"slices"
	"strings"
)

// DiskType is what a disk is for.
type DiskType string

// The types of disk.
const (
	BootDisk      DiskType = "B"
	DataDisk      DiskType = "D"
	TemporaryDisk DiskType = "T"
)

// A Disk belongs to an account. Its Owner has no resource group.
type Disk struct {
	Object
	Owner
	Description string   `json:"desc"`
	GID         ID       `json:"gid"`
	Type        DiskType `json:"type"`
	SizeGB      int      `json:"sizeMax" unit:"GB"`
	// UsedGB includes its snapshots.
	UsedGB    float64    `json:"sizeUsed" unit:"GB"`
	SepID     ID         `json:"sepId"`
	Pool      string     `json:"pool"`
	ImageID   ID         `json:"imageId"`
	Shareable bool       `json:"shareable"`
	Limits    IOLimits   `json:"iotune"`
	Snapshots []Snapshot `json:"snapshots,omitempty"`
	// VMs has the names of the VMs that hold it. It is absent from a VM's own list of disks.
	VMs map[ID]string `json:"computes,omitempty"`
}

// IsBoot goes by the type, as a boot disk may have any name.
func (d Disk) IsBoot() bool { return d.Type == BootDisk }

// Disks lists disks.
func (c *Client) Disks(ctx context.Context, q Query) (Page[Disk], error) {
	if sep := q.SEPID; sep != 0 && q.Deleted { // listDeleted has no such filter
		q.SEPID = 0
		disks, err := All(ctx, c, (*Client).Disks, q, func(Disk) bool { return true })
		return pageWhere(disks, q, func(d Disk) bool { return d.SepID == sep }), err
	}
	if q.Unattached && !q.Deleted {
		return c.UnattachedDisks(ctx, q)
	}
	return list[Disk](ctx, c, listOrDeleted("disks", q, opt("status", q.State)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("accountId", q.AccountID), opt("sepId", q.SEPID)), q)
}

// UnattachedDisks lists the disks that no VM holds. The method has no filter by name, so that is done here.
func (c *Client) UnattachedDisks(ctx context.Context, q Query) (Page[Disk], error) {
	request := call("disks/listUnattached").
		with(opt("by_id", q.ID), opt("accountId", q.AccountID), opt("sepId", q.SEPID))
	if q.Name == "" {
		return list[Disk](ctx, c, request, q)
	}
	disks, err := items[Disk](ctx, c, request)
	disks = slices.DeleteFunc(disks, func(d Disk) bool {
		return !strings.Contains(strings.ToLower(d.Name), strings.ToLower(q.Name))
	})
	page := Page[Disk]{Items: disks, Total: len(disks)}
	if q.Size > 0 {
		from := min(min(max(q.Page-1, 0), len(disks))*q.Size, len(disks))
		page.Items = disks[from:min(from+q.Size, len(disks))]
	}
	return page, err
}

// UnattachedDisk reads one disk that no VM holds.
func (c *Client) UnattachedDisk(ctx context.Context, id ID) (Disk, error) {
	return listed(ctx, c, (*Client).UnattachedDisks, id)
}

func onDisk(method string, id ID) Call { return call("disks/" + method).with(arg("diskId", id)) }

// Disk reads one disk.
func (c *Client) Disk(ctx context.Context, id ID) (Disk, error) {
	return get[Disk](ctx, c, onDisk("get", id))
}

// A NewDisk is what a disk is created from. With no SepID the platform chooses the storage.
type NewDisk struct {
	Name, Description string
	Type              DiskType
	SizeGB            int
	SepID             ID
	Pool              string
}

// CreateDisk makes an unattached disk with the DefaultIOLimits. From API 4.6 it needs a storage policy.
func CreateDisk(d NewDisk, account, gid, policy ID) Call {
	return call("disks/create").with(
		arg("accountId", account), arg("gid", gid), arg("name", d.Name), opt("description", d.Description),
		arg("type", d.Type),
		arg("size", d.SizeGB), opt("sep_id", d.SepID), opt("pool", d.Pool), policyParam(policy))
}

// RenameDisk changes a disk's name.
func RenameDisk(id ID, name string) Call { return onDisk("rename", id).with(arg("name", name)) }

// GrowDisk uses resize2, as plain resize is for legacy machines. The change may wait for the next start of its VM.
func GrowDisk(id ID, sizeGB int) Call { return onDisk("resize2", id).with(arg("size", sizeGB)) }

// ShareDisk lets several VMs hold a data disk.
func ShareDisk(id ID) Call { return onDisk("share", id) }

// UnshareDisk keeps a disk to one VM.
func UnshareDisk(id ID) Call { return onDisk("unshare", id) }

// DeleteDisk removes an unattached disk. It never detaches, so it fails on a disk that a VM has taken meanwhile.
func DeleteDisk(id ID, permanently bool) Call {
	request := onDisk("delete", id).with(arg("permanently", permanently), arg("detach", false))
	request.ReasonIn = []Mode{User, Admin}
	return request
}

// RestoreDisk takes an unattached disk out of the recycle bin. The method requires a reason.
func RestoreDisk(id ID) Call {
	request := onDisk("restore", id)
	request.ReasonIn, request.StockReason = []Mode{User, Admin}, "Restored from the console"
	return request
}

// DiskInService lists the statuses of a disk that can be used.
var DiskInService = []Status{Created, Assigned, "ALLOCATED", "UNALLOCATED"}

// Checks and the lookup for disks.
var (
	DiskStatus = statusCheck("disk.status", (*Client).Disk)
	DiskNamed  = check("disk.name", (*Client).Disk, func(d Disk, want string) bool { return d.Name == want })
	DiskSized  = check("disk.size", (*Client).Disk, func(d Disk, gb int) bool { return d.SizeGB >= gb })
	DiskShared = check("disk.shared", (*Client).Disk, func(d Disk, want bool) bool { return d.Shareable == want })
	DiskHeldBy = check("disk.vm", (*Client).Disk, func(d Disk, vm ID) bool { _, held := d.VMs[vm]; return held })

	FindDisk = lookup("disk", (*Client).Disks, inAccount, func(d Disk) ID { return d.AccountID })
)
