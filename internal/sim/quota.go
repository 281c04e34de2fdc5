package sim

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// Unlimited is the value of a limit that is not set.
const Unlimited = -1

// A Quota limits an account or a group. RAM is in MB; Disk and Traffic are in GB.
type Quota struct{ CPU, RAM, Disk, PublicIPs, Traffic, GPUs int }

var noQuota = Quota{Unlimited, Unlimited, Unlimited, Unlimited, Unlimited, Unlimited}

// A demand is an amount of what quotas limit.
type demand struct{ cpu, ram, disk, publicIPs, gpus int }

// usage is what an account, a group or a grid takes. Quotas count what is reserved, whether it runs or not.
type usage struct {
	reserved               demand
	runningCPU, runningRAM int
	pools                  map[Pool]spaceWire
}

// usageOf adds up what the live objects take, of the groups and the disks that match.
func (cloud *Cloud) usageOf(hasGroup func(*Group) bool, hasDisk func(*Disk) bool) usage {
	u := usage{pools: map[Pool]spaceWire{}}
	reserves := func(vm *VM) bool { return vm.live() || vm.Status == statusDeleted && cloud.quirks.DeletedVMsReserve }
	for _, vm := range cloud.VMs.Where(func(vm *VM) bool { return hasGroup(vm.Group) && reserves(vm) }) {
		size := vm.nextSize()
		u.reserved.cpu += size.CPU
		u.reserved.ram += size.RAM
		u.reserved.publicIPs += publicIPs(vm.NICs...)
		if !vm.off() || cloud.quirks.StoppedVMsConsume {
			u.runningCPU += vm.CPU
			u.runningRAM += vm.RAM
		}
	}
	for _, vins := range cloud.Vins.Where(func(v *Vins) bool { return hasGroup(v.place()) && v.live() }) {
		u.reserved.publicIPs += publicIPs(vins.Uplink)
	}
	for _, lb := range cloud.Balancers.Where(func(lb *Balancer) bool { return hasGroup(lb.Group) && lb.live() }) {
		u.reserved.publicIPs += publicIPs(lb.nics()...)
	}
	u.reserved.gpus = len(cloud.VGPUs.Where(func(g *VGPU) bool { return g.Holder() != nil && hasGroup(g.Group) }))
	for _, disk := range cloud.Disks.Where(func(d *Disk) bool { return hasDisk(d) && d.live() }) {
		size := disk.Size
		if cloud.quirks.DisksCountByUse {
			size = int(math.Ceil(disk.Used))
		}
		u.reserved.disk += size
		u.pools[disk.Pool] = u.pools[disk.Pool].plus(spaceWire{disk.Used, size})
	}
	return u
}

func (cloud *Cloud) accountUsage(a *Account) usage {
	u := cloud.usageOf(func(g *Group) bool { return g.Account == a }, func(d *Disk) bool { return d.Account == a })
	u.reserved.publicIPs += len(cloud.FloatingIPs.Where(func(f *FloatingIP) bool {
		return f.Account == a && f.live() && f.Address.public()
	}))
	return u
}

// groupUsage counts the disks of the group's VMs, for a disk itself belongs to the account.
func (cloud *Cloud) groupUsage(group *Group) usage {
	return cloud.usageOf(func(g *Group) bool { return g == group }, func(d *Disk) bool {
		return slices.ContainsFunc(d.VMs, func(vm *VM) bool { return vm.Group == group })
	})
}

// checkQuota refuses to let a group take more than it, or its account, has left.
func (cloud *Cloud) checkQuota(g *Group, more demand) error {
	return cmp.Or(
		cloud.checkGroupQuota(g, more),
		cloud.checkLimits(g.Account.Quota, "account "+g.Account.Name, more,
			func() usage { return cloud.accountUsage(g.Account) }),
	)
}

func (cloud *Cloud) checkGroupQuota(g *Group, more demand) error {
	return cloud.checkLimits(g.Quota, "resource group "+g.Name, more, func() usage { return cloud.groupUsage(g) })
}

func (cloud *Cloud) checkLimits(q Quota, holder string, more demand, measure func() usage) error {
	if q == noQuota {
		return nil // measuring is slow in a large cloud
	}
	use := measure()
	taken := use.reserved
	if cloud.quirks.QuotaSkipsStoppedVMs {
		taken.cpu, taken.ram = use.runningCPU, use.runningRAM
	}
	within := func(name string, limit, taken, more int) error {
		if limit == Unlimited || limit == 0 && cloud.quirks.ZeroIsUnlimited || more <= max(limit-taken, 0) {
			return nil
		}
		return badRequest("The %s quota of %s would be exceeded: %d requested, %d of %d free",
			name, holder, more, max(limit-taken, 0), limit)
	}
	return cmp.Or(
		within("CPU (CU_C)", q.CPU, taken.cpu, more.cpu),
		within("RAM (CU_M)", q.RAM, taken.ram, more.ram),
		within("disk (CU_DM)", q.Disk, taken.disk, more.disk),
		within("public IP (CU_I)", q.PublicIPs, taken.publicIPs, more.publicIPs),
		within("GPU (gpu_units)", q.GPUs, taken.gpus, more.gpus),
	)
}

// float is a whole number that the controller spells with a fraction, as in -1.0.
type float int

func (f float) MarshalJSON() ([]byte, error) { return []byte(strconv.Itoa(int(f)) + ".0"), nil }

type quotaWire struct {
	CPU       float `json:"CU_C"`
	RAM       float `json:"CU_M"`
	DiskUsed  float `json:"CU_D"`
	DiskMax   float `json:"CU_DM"`
	PublicIPs float `json:"CU_I"`
	Traffic   float `json:"CU_NP"`
	GPUs      float `json:"gpu_units"`
}

func (q Quota) wire() quotaWire {
	return quotaWire{float(q.CPU), float(q.RAM), Unlimited, float(q.Disk), float(q.PublicIPs),
		float(q.Traffic), float(q.GPUs)}
}

type spaceWire struct {
	Used float64 `json:"disksize"`
	Max  int     `json:"disksizemax"`
}

func (s spaceWire) plus(other spaceWire) spaceWire {
	return spaceWire{math.Round((s.Used+other.Used)*100) / 100, s.Max + other.Max}
}

type usageWire struct {
	spaceWire
	CPU        int                          `json:"cpu"`
	RAM        int                          `json:"ram"`
	ExtIPs     int                          `json:"extips"`
	ExtTraffic int                          `json:"exttraffic"`
	GPU        int                          `json:"gpu"`
	SEPs       map[int]map[string]spaceWire `json:"seps"`
}

type consumptionWire struct {
	Consumed       usageWire `json:"consumed"`
	Reserved       usageWire `json:"reserved"`
	ResourceLimits quotaWire `json:"resourceLimits"`
}

func (u usage) wire(limits Quota) consumptionWire {
	reserved := usageWire{CPU: u.reserved.cpu, RAM: u.reserved.ram, ExtIPs: u.reserved.publicIPs, GPU: u.reserved.gpus,
		SEPs: map[int]map[string]spaceWire{}}
	for pool, space := range u.pools {
		if reserved.SEPs[pool.SEP.ID] == nil {
			reserved.SEPs[pool.SEP.ID] = map[string]spaceWire{}
		}
		reserved.SEPs[pool.SEP.ID][pool.Name] = space
		reserved.spaceWire = reserved.plus(space)
	}
	consumed := reserved
	consumed.CPU, consumed.RAM = u.runningCPU, u.runningRAM
	return consumptionWire{consumed, reserved, limits.wire()}
}
