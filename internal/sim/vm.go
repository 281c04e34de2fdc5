package sim

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxCPU  = 128
	minRAM  = 128     // MB
	maxRAM  = 4 << 20 // MB
	maxNICs = 8
)

func init() {
	const filters = `accountId:int by_id:int extNetId:int extNetName ipAddress name rgId:int rgName techStatus page:int size:int`
	read(both, "compute/list", filters+" includedeleted:bool status a.cdImageId?:int a.imageId?:int a.stackId?:int",
		listVMs)
	read(both, "compute/listDeleted", filters, listVMs)
	read(both, "compute/get", "computeId!:int a.reason", getVM)
	read(both, "compute/audits", "computeId!:int", listVMAudits)
}

// A VM is what the API calls a compute.
type VM struct {
	Record
	// IgnoresShutdown makes a stop without force answer true and leave the guest on.
	IgnoresShutdown bool

	Size
	Tuning
	Affinity
	// Pinned keeps the VM on its stack.
	Pinned     bool
	TechStatus string
	Group      *Group
	Stack      *Stack
	ACL        ACL
	Driver     string
	// Image is nil for a VM that was made with no boot disk.
	Image *Image
	Media
	Disks []*Disk
	NICs  []*NIC
	// Service manages the VM, if it is a node of a cluster.
	Service *Service
	// Pending is a size that takes effect at the next start, or nil.
	Pending *Size
	// StorageMigration is the latest one, or nil.
	StorageMigration *StorageMigration

	Tags         map[string]string
	CustomFields string // a JSON object
	Userdata     string
	Password     string
	IS, IPAType  string
	ComputeCI    int

	Boots, Reboots, Resets, Repairs int
}

// A Size is a count of vCPUs and RAM in MB.
type Size struct{ CPU, RAM int }

// Tuning is the settings that API 4.2 has and 3.8.8 lacks.
type Tuning struct {
	CPUPin, HugePages, AutoStart bool
	Chipset, NUMAAffinity        string
	PreferredCPUs                []int
}

var defaultTuning = Tuning{Chipset: "i440fx", NUMAAffinity: "none"}

// VM finds the latest VM with that name.
func (cloud *Cloud) VM(name string) *VM { return latest(&cloud.VMs, name) }

func (vm *VM) rightOf(user *User) Right { return max(vm.ACL.rightOf(user), vm.Group.rightOf(user)) }

func (c *call) vm(need Right) (*VM, error) {
	return lookup(c, &c.VMs, "compute", c.int("computeId"), need)
}

// vmToChange finds the VM that the call names, if it is not busy and its status is a usual one or one of those given.
func (c *call) vmToChange(alsoIn ...string) (*VM, error) {
	vm, err := c.vm(RightWrite)
	if err != nil {
		return nil, err
	}
	if err := vm.checkStatus(alsoIn...); err != nil {
		return nil, err
	}
	if strings.HasSuffix(vm.TechStatus, "ING") || vm.TechStatus == techScheduled {
		return nil, conflict("Compute %s is busy: %s", vm.Name, vm.TechStatus)
	}
	return vm, nil
}

// bootDisk goes by type, for the name may be any. It may be nil.
func (vm *VM) bootDisk() *Disk {
	if i := slices.IndexFunc(vm.Disks, func(d *Disk) bool { return d.Type == diskBoot }); i >= 0 {
		return vm.Disks[i]
	}
	return nil
}

func (vm *VM) diskSpace() int {
	total := 0
	for _, disk := range vm.Disks {
		total += disk.Size
	}
	return total
}

// nextSize is the size that the VM has from its next start.
func (vm *VM) nextSize() Size { return *cmp.Or(vm.Pending, &vm.Size) }

func (s Size) check() error {
	switch {
	case s.CPU < 1 || s.CPU > maxCPU:
		return badRequest("cpu should be between 1 and %d", maxCPU)
	case s.RAM < minRAM || s.RAM > maxRAM || s.RAM%2 != 0:
		return badRequest("ram should be an even number of MB between %d and %d", minRAM, maxRAM)
	}
	return nil
}

func (cloud *Cloud) checkVMName(group *Group, name string) error {
	if other := cloud.VMs.Find(func(vm *VM) bool { return vm.Group == group && vm.holdsName(name) }); other != nil {
		return conflict("Compute with name %s already exists in resource group %s (status %s)", name,
			group.Name, other.Status)
	}
	return checkName(name)
}

func listVMs(c *call) (any, error) {
	// What can be decided once is kept out of the loop, which may have 100,000 turns.
	groups := c.Groups.Where(func(g *Group) bool {
		return c.wantsAccount(g.Account) && c.wantsID("rgId", g.ID) && c.wantsPart("rgName", g.Name)
	})
	anyGroup := len(groups) == len(c.Groups.All())
	byStatus := c.has("status") || strings.HasSuffix(c.path, "/listDeleted")
	byState := c.hasAny("by_id", "techStatus", "imageId", "cdImageId", "stackId")
	byNIC := c.hasAny("ipAddress", "extNetId", "extNetName")
	name := strings.ToLower(c.str("name"))
	return pagedShaped(c, c.VMs.Where(func(vm *VM) bool {
		return (anyGroup || slices.Contains(groups, vm.Group)) && c.sees(vm) &&
			(!byStatus && vm.live() || c.wantsStatus(vm.Status, "includedeleted")) &&
			(name == "" || strings.Contains(strings.ToLower(vm.Name), name)) &&
			(!byState || c.wantsVMState(vm)) && (!byNIC || c.wantsNICs(vm.NICs))
	}), c.userVMItem, c.adminVMItem), nil
}

func (c *call) wantsVMState(vm *VM) bool {
	return c.wantsID("by_id", vm.ID) && c.wantsExactly("techStatus", vm.TechStatus) &&
		c.wantsID("imageId", idOf(vm.Image)) && c.wantsID("cdImageId", idOf(vm.CD)) &&
		c.wantsID("stackId", idOf(vm.Stack))
}

func (c *call) wantsNICs(nics []*NIC) bool {
	hasAddress := func(nic *NIC) bool { return nic.address() == c.str("ipAddress") }
	inExtnet := func(nic *NIC) bool {
		return nic.public() && c.wantsID("extNetId", nic.Network.ID) && c.wantsPart("extNetName", nic.Network.Name)
	}
	return (!c.has("ipAddress") || slices.ContainsFunc(nics, hasAddress)) &&
		(!c.hasAny("extNetId", "extNetName") || slices.ContainsFunc(nics, inExtnet))
}

func getVM(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	return shaped(c, vm, c.userVM, c.adminVM), nil
}

func listVMAudits(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	return each(vm.Audits, Audit.wire), nil
}
