package sim

import "cmp"

const (
	statusAllocated = "ALLOCATED"

	allVGPUs = -1
)

func init() {
	read(cloudbroker, "vgpu/list",
		"accountId:int by_id:int computeId:int mode pgpuId:int rgId:int status type page:int size:int", listVGPUs)
	read(both, "compute/listVGpu", "computeId!:int gpuId:int includedeleted:bool status type page:int size:int",
		listVMVGPUs)
	write(both, "compute/attachGpu", "computeId!:int vgpuId!:int", attachVGPU)
	write(both, "compute/detachGpu", "computeId!:int vgpuId:int", detachVGPU)
}

// A VGPU is a slice of a graphics card. The API does not tell its name.
type VGPU struct {
	Record
	Group      *Group
	Type, Mode string
	RAM        int // MB
	// Card is the ID of the physical GPU.
	Card int
	// Profile is nil if the whole card is passed through.
	Profile *int

	vm *VM
}

// VGPU finds the latest vGPU with that name.
func (cloud *Cloud) VGPU(name string) *VGPU { return latest(&cloud.VGPUs, name) }

// Holder is the VM that has it, or nil. A destroyed VM has given it up.
func (g *VGPU) Holder() *VM {
	if g.vm == nil || g.vm.Status == statusDestroyed {
		return nil
	}
	return g.vm
}

func (cloud *Cloud) vgpusOf(vm *VM) []*VGPU {
	return cloud.VGPUs.Where(func(g *VGPU) bool { return g.Holder() == vm })
}

func listVGPUs(c *call) (any, error) {
	return paged(c, c.VGPUs.Where(func(g *VGPU) bool {
		return c.wantsStatus(g.Status, "") && c.wantsID("by_id", g.ID) && c.wantsAccount(g.Group.Account) &&
			c.wantsID("rgId", g.Group.ID) &&
			c.wantsID("computeId", idOf(g.Holder())) && c.wantsID("pgpuId", g.Card) && c.wantsExactly("mode", g.Mode) &&
			c.wantsExactly("type", g.Type)
	}), (*VGPU).wire), nil
}

func listVMVGPUs(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	return paged(c, c.VGPUs.Where(func(g *VGPU) bool {
		return g.Holder() == vm && c.wantsStatus(g.Status, "includedeleted") && c.wantsID("gpuId", g.ID) &&
			c.wantsExactly("type", g.Type)
	}), (*VGPU).wire), nil
}

func attachVGPU(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	gpu := c.VGPUs.Get(c.int("vgpuId"))
	switch {
	case gpu == nil || gpu.Group != vm.Group:
		return nil, missing("vGPU", c.int("vgpuId"))
	case gpu.Holder() != nil:
		return nil, conflict("vGPU %d is attached to compute %s", gpu.ID, gpu.vm.Name)
	case gpu.Status != statusAllocated:
		return nil, conflict("vGPU %d is %s, and only an allocated one can be attached", gpu.ID, gpu.Status)
	}
	if err := cmp.Or(vm.checkOff("attach a vGPU"), c.checkQuota(vm.Group, demand{gpus: 1})); err != nil {
		return nil, err
	}
	gpu.vm = vm
	return gpu.ID, nil
}

// detachVGPU takes them all when it is given -1 or no ID.
func detachVGPU(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	id := c.intOr("vgpuId", allVGPUs)
	gpus := c.VGPUs.Where(func(g *VGPU) bool { return g.Holder() == vm && (id == allVGPUs || id == g.ID) })
	if len(gpus) == 0 {
		return nil, missing("attached vGPU", id)
	}
	if err := vm.checkOff("detach a vGPU"); err != nil {
		return nil, err
	}
	for _, gpu := range gpus {
		gpu.vm = nil
	}
	return true, nil
}

type vgpuWire struct {
	modelWire
	AccountID      int    `json:"accountId"`
	CreatedTime    int64  `json:"createdTime"`
	DeletedTime    int64  `json:"deletedTime"`
	GID            int    `json:"gid"`
	GUID           int    `json:"guid"`
	ID             int    `json:"id"`
	LastClaimedBy  int    `json:"lastClaimedBy"`
	LastUpdateTime int64  `json:"lastUpdateTime"`
	Mode           string `json:"mode"`
	PCISlot        *int   `json:"pciSlot"`
	PGPUID         int    `json:"pgpuid"`
	ProfileID      *int   `json:"profileId"`
	RAM            int    `json:"ram"`
	ReferenceID    string `json:"referenceId"`
	RGID           int    `json:"rgId"`
	Status         string `json:"status"`
	Type           string `json:"type"`
	VMID           int    `json:"vmid"`
}

func (g *VGPU) wire() vgpuWire {
	return vgpuWire{
		modelWire: model("vgpu"), AccountID: g.Group.Account.ID, CreatedTime: unix(g.Created.At),
		DeletedTime: unix(g.Deleted.At),
		GID:         g.Group.Grid.ID, GUID: g.ID, ID: g.ID, LastClaimedBy: idOf(g.vm),
		LastUpdateTime: unix(g.Updated.At), Mode: g.Mode,
		PGPUID: g.Card, ProfileID: g.Profile, RAM: g.RAM, ReferenceID: guidOf("vgpu", g.ID), RGID: g.Group.ID,
		Status: g.Status, Type: g.Type, VMID: idOf(g.Holder()),
	}
}
