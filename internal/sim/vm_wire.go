package sim

import (
	"fmt"
	"maps"
)

const (
	firstNICSlot  = 2
	firstDiskSlot = firstNICSlot + maxNICs
)

// vmWire is what every reply says of a VM.
type vmWire struct {
	identityWire
	historyWire
	ownerWire
	placeWire
	*tuningWire
	mediaWire
	pluggedWire
	affinityWire
	Arch             string            `json:"arch"`
	BootdiskSize     int               `json:"bootdiskSize"`
	ComputeciID      int               `json:"computeciId"`
	CPUs             int               `json:"cpus"`
	CustomFields     document          `json:"customFields"`
	Desc             string            `json:"desc"`
	Devices          emptyObject       `json:"devices"`
	Driver           string            `json:"driver"`
	ImageID          int               `json:"imageId"`
	LockStatus       string            `json:"lockStatus"`
	ManagerID        int               `json:"managerId"`
	ManagerType      string            `json:"managerType"`
	MigrationJob     int               `json:"migrationjob"`
	Pinned           bool              `json:"pinned"`
	RAM              int               `json:"ram"`
	ReferenceID      string            `json:"referenceId"`
	Registered       bool              `json:"registered"`
	ResName          string            `json:"resName"`
	StatelessSEPID   int               `json:"statelessSepId"`
	StatelessSEPType string            `json:"statelessSepType"`
	Tags             map[string]string `json:"tags"`
	TechStatus       string            `json:"techStatus"`
	UserManaged      bool              `json:"userManaged"`
	VirtualImageID   int               `json:"virtualImageId"`
}

type tuningWire struct {
	AutoStart    bool   `json:"autoStart"`
	CDImageID    int    `json:"cdImageId"`
	Chipset      string `json:"chipset"`
	CPUPin       bool   `json:"cpupin"`
	HPBacked     bool   `json:"hpBacked"`
	NUMAAffinity string `json:"numaAffinity"`
	NUMANodeID   int    `json:"numaNodeId"`
	PreferredCPU []int  `json:"preferredCpu"`
}

func (c *call) vmWire(vm *VM) vmWire {
	size := vm.nextSize()
	if c.quirks.HidesPendingSize {
		size = vm.Size
	}
	w := vmWire{
		identityWire: vm.identity(), historyWire: vm.history(),
		ownerWire: ownedBy(vm.Group.Account, vm.Group), placeWire: vm.placeIn(vm.Group.Grid),
		tuningWire: since42(c, tuningWire{
			AutoStart: vm.AutoStart, CDImageID: idOf(vm.CD), Chipset: vm.Chipset, CPUPin: vm.CPUPin,
			HPBacked:     vm.HugePages,
			NUMAAffinity: vm.NUMAAffinity, NUMANodeID: -1, PreferredCPU: listOf(vm.PreferredCPUs),
		}),
		Arch: archX86, mediaWire: vm.mediaWire(), pluggedWire: c.pluggedWire(vm), CPUs: size.CPU,
		RAM:          size.RAM,
		CustomFields: document(vm.CustomFields),
		Desc:         vm.Description, Driver: vm.Driver, ImageID: idOf(vm.Image), LockStatus: unlocked,
		ManagerID: idOf(vm.Service), ReferenceID: guidOf("vm", vm.ID), ResName: fmt.Sprintf("compute-%d", vm.ID),
		StatelessSEPID: -1, Tags: map[string]string{}, TechStatus: vm.TechStatus, UserManaged: vm.Service == nil,
		affinityWire: vm.affinityWire(), Pinned: vm.Pinned, ComputeciID: vm.ComputeCI,
	}
	maps.Copy(w.Tags, vm.Tags)
	if vm.Image != nil {
		w.BootdiskSize = vm.Image.Size // not the disk's own size: the field cannot be relied on
	}
	if vm.Driver == driverPPC {
		w.Arch = archPPC
	}
	if vm.Service != nil {
		w.ManagerType = "SERVICE"
	}
	return w
}

// guestWire has the guest's secrets.
type guestWire struct {
	OSUsers  []osUserWire `json:"osUsers"`
	Userdata document     `json:"userdata"`
}

type osUserWire struct {
	GUID     string `json:"guid"`
	Login    string `json:"login"`
	Password string `json:"password"`
	Pubkey   string `json:"pubkey"`
}

func (vm *VM) guest() guestWire {
	w := guestWire{OSUsers: []osUserWire{}, Userdata: document(vm.Userdata)}
	if vm.Image != nil {
		w.OSUsers = append(w.OSUsers, osUserWire{Login: vm.Image.Username, Password: vm.Password})
	}
	return w
}

type vncWire struct {
	VNCPasswd string `json:"vncPasswd"`
}

func (c *call) vnc(vm *VM) *vncWire { return since42(c, vncWire{secretOf("vnc", vm.ID)}) }

// vmSummaryWire is in every reply but a user's get.
type vmSummaryWire struct {
	ACL            []grantWire `json:"acl"`
	TotalDisksSize int         `json:"totalDisksSize"`
	VinsConnected  int         `json:"vinsConnected"`
}

func (vm *VM) summary() vmSummaryWire {
	return vmSummaryWire{vm.ACL.wire(), vm.diskSpace(), len(vm.NICs) - publicIPs(vm.NICs...)}
}

type hostWire struct {
	StackID   int    `json:"stackId"`
	StackName string `json:"stackName"`
}

func (vm *VM) host() hostWire { return hostWire{vm.Stack.ID, vm.Stack.Name} }

type diskSlotWire struct {
	ID      int `json:"id"`
	PCISlot int `json:"pciSlot"`
}

type vmItemWire struct {
	vmWire
	vmSummaryWire
	Disks []diskSlotWire `json:"disks"`
}

func (c *call) userVMItem(vm *VM) vmItemWire {
	return vmItemWire{c.vmWire(vm), vm.summary(),
		each(vm.Disks, func(d *Disk) diskSlotWire { return diskSlotWire{d.ID, d.pciSlot()} })}
}

type adminVMItemWire struct {
	vmItemWire
	guestWire
	hostWire
	TotalDiskSize int `json:"totalDiskSize"`
}

func (c *call) adminVMItem(vm *VM) adminVMItemWire {
	return adminVMItemWire{c.userVMItem(vm), vm.guest(), vm.host(), vm.diskSpace()}
}

type userVMWire struct {
	vmWire
	guestWire
	natableWire
	*vncWire
	ACL              vmACLWire    `json:"ACL"`
	Disks            []vmDiskWire `json:"disks"`
	ImageName        string       `json:"imageName"`
	VirtualImageName string       `json:"virtualImageName"`
}

type vmACLWire struct {
	inheritedACLWire
	ComputeACL []grantWire `json:"computeAcl"`
}

func (c *call) userVM(vm *VM) userVMWire {
	return userVMWire{
		vmWire: c.vmWire(vm), guestWire: vm.guest(), natableWire: c.natable(vm), vncWire: c.vnc(vm),
		ACL: vmACLWire{vm.Group.inheritedACL(), vm.ACL.wire()}, Disks: each(vm.Disks, (*Disk).inUserVM),
		ImageName: nameOf(vm.Image),
	}
}

type adminVMWire struct {
	vmWire
	vmSummaryWire
	guestWire
	hostWire
	*vncWire
	Disks []adminVMDiskWire `json:"disks"`
}

func (c *call) adminVM(vm *VM) adminVMWire {
	return adminVMWire{c.vmWire(vm), vm.summary(), vm.guest(), vm.host(), c.vnc(vm), each(vm.Disks, (*Disk).inAdminVM)}
}
