package sim

import (
	"cmp"
	"slices"
)

func init() {
	const fromStorage = "name! boottype!:bios|uefi imagetype!:linux|windows|other accountId:int hotresize:bool username password sepId:int poolName"
	write(cloudbroker, "image/createCDROMImage",
		`name! url! gid!:int drivers!:[]KVM_X86|SVA_KVM_X86 accountId:int architecture
		usernameDL passwordDL sep_id:int pool_name`, createImage)
	write(cloudbroker, "compute/createTemplateFromBlank", "computeId!:int "+fromStorage, createImageFromBlank).
		since(V42)
	write(cloudbroker, "disks/fromPlatformDisk", "diskId!:int architecture bootable:bool drivers:[] "+fromStorage,
		createImageFromDisk).since(V42)
	write(cloudbroker, "image/edit", "imageId!:int name username password accountId:int bootable:bool hotresize:bool",
		changeImage(editImage))
	write(cloudbroker, "image/enable", "imageId!:int",
		changeImage(func(_ *call, i *Image) error { i.Status = statusCreated; return nil }))
	write(cloudbroker, "image/disable", "imageId!:int",
		changeImage(func(_ *call, i *Image) error { i.Status = statusDisabled; return nil }))
	write(cloudbroker, "image/share", "imageId!:int accounts!:[]int", changeImage(shareImage))
	write(cloudbroker, "image/updateNodes", "imageId!:int enabledStacks:[]int", changeImage(setImageStacks))
	write(cloudbroker, "image/computeciSet", "imageId!:int computeciId!:int",
		changeImage(func(c *call, i *Image) error {
			if c.int("computeciId") < 1 {
				return missing("compute CI", c.int("computeciId"))
			}
			i.ComputeCI = c.int("computeciId")
			return nil
		}))
	write(cloudbroker, "image/computeciUnset", "imageId!:int",
		changeImage(func(_ *call, i *Image) error { i.ComputeCI = 0; return nil }))
	read(cloudbroker, "image/listStacks", "imageId!:int name status type page:int size:int", listImageStacks)
}

func changeImage(change func(*call, *Image) error) handler {
	return func(c *call) (any, error) {
		image, err := c.imageToChange(statusDisabled)
		if err != nil {
			return nil, err
		}
		return true, change(c, image)
	}
}

// editImage takes a flag or an account that is left out for its default, which is why a client resends them.
func editImage(c *call, i *Image) error {
	name := cmp.Or(c.str("name"), i.Name)
	owner, err := c.newImageOwner()
	if err := cmp.Or(err, checkName(name)); err != nil {
		return err
	}
	i.Name, i.Account, i.Unbootable, i.HotResize = name, owner, !c.boolOr("bootable", true), c.bool("hotresize")
	i.Username, i.Password = cmp.Or(c.str("username"), i.Username), cmp.Or(c.str("password"), i.Password)
	return nil
}

// shareImage replaces the whole list.
func shareImage(c *call, i *Image) error {
	var accounts []*Account
	for _, id := range c.ints("accounts") {
		account := c.Accounts.Get(id)
		if account == nil || account.Status == statusDestroyed {
			return missing("account", id)
		}
		accounts = append(accounts, account)
	}
	i.SharedWith = accounts
	return nil
}

func (i *Image) isOn(s *Stack) bool {
	return i.live() && i.Pool.SEP.Grid == s.Node.Grid && !slices.Contains(i.WithheldFrom, s)
}

// setImageStacks replaces the whole list.
func setImageStacks(c *call, i *Image) error {
	enabled := c.ints("enabledStacks")
	for _, id := range enabled {
		if stack := c.Stacks.Get(id); stack == nil || stack.Node.Grid != i.Pool.SEP.Grid {
			return missing("stack", id)
		}
	}
	i.WithheldFrom = c.Stacks.Where(func(s *Stack) bool {
		return s.Node.Grid == i.Pool.SEP.Grid && !slices.Contains(enabled, s.ID)
	})
	return nil
}

func listImageStacks(c *call) (any, error) {
	image, err := lookup(c, &c.Images, "image", c.int("imageId"), RightRead)
	if err != nil {
		return nil, err
	}
	return paged(c, c.Stacks.Where(func(s *Stack) bool { return image.isOn(s) && c.wantsStack(s) }), c.adminStack), nil
}

// copyToImage makes an image of a disk that no running VM writes to. It stays beside the disk unless a SEP is named.
func (c *call) copyToImage(disk *Disk, drivers []string, architecture string) (_ *Image, err error) {
	image := &Image{
		Record: c.newRecord(c.str("name"), statusCreated), Type: c.str("imagetype"), BootType: c.str("boottype"),
		Size: disk.Size, Pool: disk.Pool,
		HotResize: c.bool("hotresize"), Username: c.str("username"), Password: c.str("password"),
		Unbootable: !c.boolOr("bootable", true),
		Drivers:    drivers, Architecture: architecture,
	}
	for _, vm := range disk.VMs {
		if err := vm.checkOff("have a disk made into an image"); err != nil {
			return nil, err
		}
	}
	image.Account, err = c.newImageOwner()
	if err == nil && c.has("sepId") {
		image.Pool, err = c.pickPool(disk.Pool.SEP.Grid, nil, c.int("sepId"), c.str("poolName"))
	}
	if err := cmp.Or(err, checkName(image.Name), disk.checkStatus()); err != nil {
		return nil, err
	}
	return insert(c, &c.Images, image), nil
}

// createImageFromBlank answers with a task and createImageFromDisk with an ID, as the contract leaves both open.
func createImageFromBlank(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if vm.Image != nil || vm.bootDisk() == nil {
		return nil, badRequest("Compute %s has no boot disk that was created blank", vm.Name)
	}
	architecture := archX86
	if vm.Driver == driverPPC {
		architecture = archPPC
	}
	image, err := c.copyToImage(vm.bootDisk(), []string{vm.Driver}, architecture)
	if err != nil {
		return nil, err
	}
	image.Status = statusCreating
	return c.startTask(&image.Record, stage{"Copying the boot disk", func() error {
		image.Status = statusCreated
		return nil
	}}), nil
}

func createImageFromDisk(c *call) (any, error) {
	disk, err := c.disk(RightRead)
	if err != nil {
		return nil, err
	}
	drivers := c.strs("drivers")
	if len(drivers) == 0 {
		drivers = []string{driverX86}
	}
	image, err := c.copyToImage(disk, drivers, c.str("architecture"))
	return idOf(image), err
}
