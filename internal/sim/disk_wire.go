package sim

import (
	"fmt"
	"slices"
)

const defaultIOPS = 2000

// IOLimits are a disk's limits a second. Zero is no limit.
type IOLimits struct {
	ReadBytes     int `json:"read_bytes_sec"`
	ReadBytesMax  int `json:"read_bytes_sec_max"`
	ReadIOPS      int `json:"read_iops_sec"`
	ReadIOPSMax   int `json:"read_iops_sec_max"`
	SizeIOPS      int `json:"size_iops_sec"`
	TotalBytes    int `json:"total_bytes_sec"`
	TotalBytesMax int `json:"total_bytes_sec_max"`
	TotalIOPS     int `json:"total_iops_sec"`
	TotalIOPSMax  int `json:"total_iops_sec_max"`
	WriteBytes    int `json:"write_bytes_sec"`
	WriteBytesMax int `json:"write_bytes_sec_max"`
	WriteIOPS     int `json:"write_iops_sec"`
	WriteIOPSMax  int `json:"write_iops_sec_max"`
}

// diskWire is what every reply says of a disk.
type diskWire struct {
	identityWire
	AccountID       int                `json:"accountId"`
	ACL             emptyObject        `json:"acl"`
	CreatedTime     int64              `json:"createdTime"`
	DeletedTime     int64              `json:"deletedTime"`
	Desc            string             `json:"desc"`
	DestructionTime int64              `json:"destructionTime"`
	GID             int                `json:"gid"`
	ImageID         int                `json:"imageId"`
	Images          emptyList          `json:"images"`
	IOTune          IOLimits           `json:"iotune"`
	Order           int                `json:"order"`
	Params          string             `json:"params"`
	ParentID        int                `json:"parentId"`
	PCISlot         int                `json:"pciSlot"`
	Pool            string             `json:"pool"`
	PresentTo       []int              `json:"presentTo"`
	PurgeTime       int64              `json:"purgeTime"`
	ResID           string             `json:"resId"`
	Role            string             `json:"role"`
	SEPID           int                `json:"sepId"`
	Shareable       bool               `json:"shareable"`
	SizeMax         int                `json:"sizeMax"`
	SizeUsed        float64            `json:"sizeUsed"`
	Snapshots       []diskSnapshotWire `json:"snapshots"`
	TechStatus      string             `json:"techStatus"`
	Type            string             `json:"type"`
	VMID            int                `json:"vmid"`
}

// order is the disk's position in its first VM, or -1.
func (d *Disk) order() int {
	if len(d.VMs) == 0 {
		return -1
	}
	return slices.Index(d.VMs[0].Disks, d)
}

func (d *Disk) pciSlot() int {
	if len(d.VMs) == 0 {
		return -1
	}
	return firstDiskSlot + d.order()
}

func (d *Disk) wire() diskWire {
	w := diskWire{
		identityWire: d.identity(), AccountID: d.Account.ID, CreatedTime: unix(d.Created.At),
		DeletedTime: unix(d.Deleted.At),
		Desc:        d.Description, GID: d.Pool.SEP.Grid.ID, ImageID: idOf(d.Image), IOTune: d.Limits,
		Snapshots: each(d.Snapshots, DiskSnapshot.wire),
		Order:     max(d.order(), 0), PCISlot: d.pciSlot(), Pool: d.Pool.Name, PresentTo: []int{},
		ResID: guidOf("disk", d.ID),
		SEPID: d.Pool.SEP.ID, Shareable: d.Shareable, SizeMax: d.Size, SizeUsed: d.Used,
		TechStatus: techAllocated, Type: d.Type,
	}
	if d.PresentTo != nil {
		w.PresentTo = append(w.PresentTo, d.PresentTo.ID)
	}
	return w
}

// diskAccessWire tells how to reach the disk in its storage, password and all.
type diskAccessWire struct {
	BootPartition       int    `json:"bootPartition"`
	DiskPath            string `json:"diskPath"`
	GUID                int    `json:"guid"`
	IQN                 string `json:"iqn"`
	Login               string `json:"login"`
	Milestones          int    `json:"milestones"`
	Passwd              string `json:"passwd"`
	RealityDeviceNumber int    `json:"realityDeviceNumber"`
}

func (d *Disk) access() diskAccessWire {
	return diskAccessWire{
		DiskPath: fmt.Sprintf("/dev/mapper/disk-%d", d.ID), GUID: d.ID,
		IQN:   fmt.Sprintf("iqn.2019-04.com.example:disk-%d", d.ID),
		Login: "initiator", Milestones: len(d.Audits), Passwd: secretOf("disk", d.ID),
	}
}

type diskOriginWire struct {
	PurgeAttempts int    `json:"purgeAttempts"`
	ReferenceID   string `json:"referenceId"`
}

func (d *Disk) origin() diskOriginWire { return diskOriginWire{ReferenceID: guidOf("volume", d.ID)} }

func (d *Disk) resName() string { return fmt.Sprintf("volumes/volume_%d", d.ID) }

type diskDetailWire struct {
	diskWire
	AccountName string         `json:"accountName"`
	Computes    map[int]string `json:"computes"`
	DeviceName  string         `json:"devicename"`
	ResName     string         `json:"resName"`
	SEPType     string         `json:"sepType"`
}

func (d *Disk) wireInGet() diskDetailWire {
	w := diskDetailWire{diskWire: d.wire(), AccountName: d.Account.Name, Computes: map[int]string{},
		ResName: d.resName(), SEPType: d.Pool.SEP.Type}
	for _, vm := range d.VMs {
		w.Computes[vm.ID], w.DeviceName = vm.Name, fmt.Sprintf("vd%c", 'a'+d.order())
	}
	return w
}

type adminDiskDetailWire struct {
	diskDetailWire
	diskAccessWire
	diskOriginWire
}

func (d *Disk) adminWireInGet() adminDiskDetailWire {
	return adminDiskDetailWire{d.wireInGet(), d.access(), d.origin()}
}

type diskItemWire struct {
	diskDetailWire
	MachineID   int    `json:"machineId"`
	MachineName string `json:"machineName"`
}

func (d *Disk) userItem() diskItemWire { return diskItemWire{diskDetailWire: d.wireInGet()} }

type adminDiskItemWire struct {
	diskItemWire
	diskAccessWire
	diskOriginWire
}

func (d *Disk) adminItem() adminDiskItemWire {
	return adminDiskItemWire{d.userItem(), d.access(), d.origin()}
}

// storedDiskWire is the disk as the controller's database has it.
type storedDiskWire struct {
	diskWire
	diskAccessWire
	diskOriginWire
	modelWire
	ResName string `json:"resName"`
}

func (d *Disk) stored() storedDiskWire {
	return storedDiskWire{d.wire(), d.access(), d.origin(), model("disk"), d.resName()}
}

type unattachedDiskWire struct {
	storedDiskWire
	AccountName string `json:"accountName"`
}

func (d *Disk) userUnattached() unattachedDiskWire {
	return unattachedDiskWire{d.stored(), d.Account.Name}
}

type adminUnattachedDiskWire struct {
	unattachedDiskWire
	Computes    emptyObject `json:"computes"`
	UpdatedBy   int         `json:"updatedBy"`
	UpdatedTime int64       `json:"updatedTime"`
}

func (d *Disk) adminUnattached() adminUnattachedDiskWire {
	return adminUnattachedDiskWire{unattachedDiskWire: d.userUnattached(), UpdatedTime: unix(d.Updated.At)}
}

type vmDiskWire struct {
	diskWire
	diskAccessWire
	CKey string `json:"_ckey"`
}

func (d *Disk) inUserVM() vmDiskWire {
	return vmDiskWire{diskWire: d.wire(), diskAccessWire: d.access()}
}

type adminVMDiskWire struct {
	storedDiskWire
	ACL       grantWire `json:"acl"` // here alone it has the shape of one grant
	UpdatedBy int       `json:"updatedBy"`
}

func (d *Disk) inAdminVM() adminVMDiskWire {
	w := adminVMDiskWire{storedDiskWire: d.stored()}
	for i := range w.Snapshots {
		w.Snapshots[i].ReferenceID = ""
	}
	return w
}
