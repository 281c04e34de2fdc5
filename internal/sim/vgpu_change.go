package sim

import (
	"fmt"
)

func init() {
	write(cloudbroker, "vgpu/create", "pgpuId!:int rgId!:int profileId:int allocate:bool", createVGPU)
	write(cloudbroker, "vgpu/allocate", "vgpuId!:int", allocateVGPU)
	write(cloudbroker, "vgpu/deallocate", "vgpuId!:int force:bool", deallocateVGPU)
	write(cloudbroker, "vgpu/destroy", "vgpuId!:int force:bool", destroyVGPU)
}

// The API lists neither physical GPUs nor profiles. These are the MB of each, by ID.
var (
	cardRAM    = map[int]int{1: 48 << 10, 2: 48 << 10}
	profileRAM = map[int]int{1: 8 << 10, 2: 16 << 10, 3: 24 << 10}
)

func (g *VGPU) rightOf(user *User) Right { return g.Group.rightOf(user) }

func (c *call) vgpu() (*VGPU, error) {
	gpu, err := lookup(c, &c.VGPUs, "vGPU", c.int("vgpuId"), RightWrite)
	if err != nil {
		return nil, err
	}
	return gpu, gpu.checkStatus()
}

// checkCardRoom counts only allocated vGPUs, as the others hold nothing of their card.
func (cloud *Cloud) checkCardRoom(gpu *VGPU) error {
	free := cardRAM[gpu.Card]
	for _, other := range cloud.VGPUs.Where(func(g *VGPU) bool {
		return g.Card == gpu.Card && g.Status == statusAllocated
	}) {
		free -= other.RAM
	}
	if gpu.RAM > free {
		return conflict("Physical GPU %d has %d MB free, and the vGPU needs %d MB", gpu.Card, free, gpu.RAM)
	}
	return nil
}

// createVGPU passes the whole card through if it is given no profile.
func createVGPU(c *call) (any, error) {
	group, err := c.groupToCreateIn()
	if err != nil {
		return nil, err
	}
	card := c.int("pgpuId")
	gpu := &VGPU{Record: c.newRecord("", statusCreated), Group: group, Type: "NVIDIA", Mode: "PASSTHROUGH", Card: card,
		RAM: cardRAM[card]}
	if gpu.RAM == 0 {
		return nil, missing("physical GPU", card)
	}
	if c.has("profileId") {
		gpu.Mode, gpu.Profile, gpu.RAM = "VIRTUAL", new(c.int("profileId")), profileRAM[c.int("profileId")]
		if gpu.RAM == 0 {
			return nil, missing("vGPU profile", *gpu.Profile)
		}
	}
	if c.bool("allocate") {
		if err := c.checkCardRoom(gpu); err != nil {
			return nil, err
		}
		gpu.Status = statusAllocated
	}
	insert(c, &c.VGPUs, gpu)
	gpu.Name = fmt.Sprintf("vGPU %d", gpu.ID)
	return gpu.ID, nil
}

func allocateVGPU(c *call) (any, error) {
	gpu, err := c.vgpu()
	if err != nil {
		return nil, err
	}
	if gpu.Status == statusAllocated {
		return nil, conflict("vGPU %d is already allocated", gpu.ID)
	}
	if err := c.checkCardRoom(gpu); err != nil {
		return nil, err
	}
	gpu.Status = statusAllocated
	return true, nil
}

func deallocateVGPU(c *call) (any, error) {
	gpu, err := c.vgpu()
	if err != nil {
		return nil, err
	}
	if gpu.Status != statusAllocated {
		return nil, conflict("vGPU %d is not allocated", gpu.ID)
	}
	if err := c.checkForced("The vGPU", gpu.Holder()); err != nil {
		return nil, err
	}
	gpu.Status, gpu.vm = statusCreated, nil
	return true, nil
}

func destroyVGPU(c *call) (any, error) {
	gpu, err := c.vgpu()
	if err != nil {
		return nil, err
	}
	if err := c.checkForced("The vGPU", gpu.Holder()); err != nil {
		return nil, err
	}
	gpu.vm = nil
	c.discard(&gpu.Record, true)
	return true, nil
}
