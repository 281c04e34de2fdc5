package sim

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func init() {
	const (
		common = "rgId!:int name! cpu!:int ram!:int interfaces:[]json desc "
		imaged = common + "bootDisk:int sepId:int pool userdata start:bool IS ipaType a.stackId:int a.reason "
		blank  = common + "bootDisk!:int sepId!:int pool! "
		driver = "u.driver:KVM_X86|SVA_KVM_X86 a.driver "
	)
	write(both, "kvmx86/create", imaged+driver+
		"imageId:int customFields:json storage_policy_id+:int withoutBootDisk?:bool "+tuningParams, createVM)
	write(both, "kvmppc/create", imaged+"imageId!:int", createVM)
	write(both, "kvmx86/createBlank", blank+driver+"storage_policy_id+:int", createVM)
	write(both, "kvmppc/createBlank", blank, createVM)
}

// addVM makes a stopped VM like the one given, whose NICs have passed checkNICs. The boot disk may be nil.
func (c *call) addVM(name string, vm VM, boot *Disk) *VM {
	vm.Record, vm.TechStatus, vm.Password = c.newRecord(name, statusEnabled), techStopped, c.newSecret()
	c.plug(vm.NICs...)
	insert(c, &c.VMs, &vm)
	if boot != nil {
		vm.Image = boot.Image
		c.addDisk(cmp.Or(boot.Name, "bootdisk"), *boot).attachTo(&vm)
	}
	return &vm
}

func createVM(c *call) (any, error) {
	group, err := c.groupToCreateIn()
	if err != nil {
		return nil, err
	}
	planned, err := c.planVM(group)
	if err != nil {
		return nil, err
	}
	more := demand{cpu: planned.CPU, ram: planned.RAM, publicIPs: publicIPs(planned.NICs...)}
	var policy *StoragePolicy
	if planned.Driver != driverPPC { // whose calls are not known to take one
		if policy, err = c.policyForVMs(group); err != nil {
			return nil, err
		}
	}
	var boot *Disk
	if !c.bool("withoutBootDisk") {
		if boot, err = c.requestedBootDisk(group, planned.Driver); err != nil {
			return nil, err
		}
		boot.Policy, more.disk = policy, boot.Size
	}
	if err := c.checkQuota(group, more); err != nil {
		return nil, err
	}
	vm := c.addVM(c.str("name"), planned, boot)
	vm.Description = c.str("desc")
	if vm.Image != nil && c.boolOr("start", true) {
		c.powerOn(vm)
	}
	return vm.ID, nil
}

// planVM checks all that the call says of a new VM but its disk.
func (c *call) planVM(group *Group) (vm VM, err error) {
	vm = VM{
		Group: group, Size: Size{c.int("cpu"), c.int("ram")}, Driver: cmp.Or(c.str("driver"), driverX86),
		Userdata: c.str("userdata"), CustomFields: c.str("customFields"), IS: c.str("IS"), IPAType: c.str("ipaType"),
	}
	if err = cmp.Or(c.checkVMName(group, c.str("name")), vm.check()); err != nil {
		return vm, err
	}
	switch {
	case strings.Contains(c.path, "/kvmppc/"):
		vm.Driver = driverPPC
	case vm.Driver != driverX86 && vm.Driver != driverStateless:
		return vm, badRequest("Driver %s is not supported by this call", vm.Driver)
	}
	if err = cmp.Or(c.checkUserdata("userdata"), checkCustomFields(vm.CustomFields)); err != nil {
		return vm, err
	}
	if vm.Tuning, err = c.requestedTuning(defaultTuning, vm.CPU); err != nil {
		return vm, err
	}
	if vm.NICs, err = c.requestedNICs(group, vm.HugePages); err != nil {
		return vm, err
	}
	vm.Stack, err = c.pickStack(group.Grid, c.int("stackId"), c.VMs.lastID)
	return vm, err
}

func (c *call) requestedBootDisk(group *Group, driver string) (*Disk, error) {
	if strings.HasSuffix(c.path, "/createBlank") {
		return c.requestedBlankDisk(group)
	}
	if !c.has("imageId") {
		return nil, missingParam("imageId")
	}
	image, err := c.imageFor(group.Account, c.int("imageId"))
	if err != nil {
		return nil, err
	}
	if !slices.Contains(image.Drivers, driver) {
		return nil, badRequest("Image %s does not support driver %s", image.Name, driver)
	}
	return c.planBootDisk(group, image, c.int("bootDisk"), c.int("sepId"), c.str("pool"))
}

func (c *call) requestedBlankDisk(group *Group) (*Disk, error) {
	size := c.int("bootDisk")
	if size < 1 || size > maxDiskSize || c.int("sepId") == 0 {
		return nil, badRequest("A blank boot disk needs a SEP and a size from 1 to %d GB", maxDiskSize)
	}
	pool, err := c.poolFor(group.Account, group, group.Grid, nil, c.int("sepId"), c.str("pool"))
	return &Disk{Account: group.Account, Type: diskBoot, Size: size, Pool: pool}, err
}

// checkUserdata refuses what the platform cannot merge into its own cloud-init, which is all but a mapping.
func (c *call) checkUserdata(param string) error {
	var settings map[string]any
	if c.has(param) && (yaml.Unmarshal([]byte(c.str(param)), &settings) != nil || settings == nil) {
		return badRequest("%s should be a dictionary", param)
	}
	return nil
}
