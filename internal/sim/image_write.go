package sim

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

const (
	downloadedSize = 5 // GB
	downloadPaces  = 4
)

func init() {
	const create = `name! url! gid!:int boottype!:uefi|bios imagetype!:windows|linux|other drivers!:[]KVM_X86|SVA_KVM_X86 accountId:int
		u.architecture:X86_64|PPC64_LE a.architecture a.bootable:bool hotresize:bool username password usernameDL passwordDL sepId:int poolName`
	write(cloudapi, "image/create", create, createImage)
	write(cloudbroker, "image/createImage", create, createImage)
	write(both, "image/createVirtual", "name! targetId!:int", createVirtualImage)
	write(both, "image/link", "imageId!:int targetId!:int", linkImage)
	write(both, "image/rename", "imageId!:int name!", renameImage)
	write(both, "image/delete", "imageId!:int permanently:bool a.reason", deleteImage)
	write(cloudbroker, "image/deleteCDROMImage", "imageId!:int permanently:bool", deleteImage)
}

// createImage fetches nothing. The image is ready a little later, unless its URL has "doomed" in it.
func createImage(c *call) (any, error) {
	image := Image{
		Type: c.str("imagetype"), BootType: c.str("boottype"), Architecture: c.str("architecture"),
		Drivers: c.strs("drivers"),
		Size:    downloadedSize, HotResize: c.bool("hotresize"), Username: c.str("username"),
		Password:   c.str("password"),
		Unbootable: !c.boolOr("bootable", true),
		Source:     ImageSource{c.str("url"), c.str("usernameDL"), c.str("passwordDL")},
	}
	sepID, pool := c.int("sepId"), c.str("poolName")
	if strings.HasSuffix(c.path, "CDROMImage") { // the method for a CD has its own names for the SEP and the pool
		image.Type, image.BootType, sepID, pool = imageCD, "bios", c.int("sep_id"), c.str("pool_name")
	}
	if address, err := url.Parse(image.Source.URL); err != nil || address.Host == "" {
		return nil, badRequest("url %s is not valid", image.Source.URL)
	}
	if n := len(image.Drivers); n < 1 || n > 2 {
		return nil, badRequest("drivers should name 1 or 2 drivers")
	}
	grid, err := c.grid("gid")
	if err := cmp.Or(checkName(c.str("name")), err); err != nil {
		return nil, err
	}
	if image.Account, err = c.newImageOwner(); err != nil {
		return nil, err
	}
	if image.Pool, err = c.pickPool(grid, nil, sepID, pool); err != nil {
		return nil, err
	}
	image.Record = c.newRecord(c.str("name"), statusCreating)
	insert(c, &c.Images, &image)
	c.later(downloadPaces, func() {
		image.Status = statusCreated
		if strings.Contains(image.Source.URL, doomed) {
			image.Status = statusDestroyed
		}
	})
	return image.ID, nil
}

// newImageOwner is nil for a public image, which only an admin may make.
func (c *call) newImageOwner() (*Account, error) {
	if c.int("accountId") == 0 {
		if !c.broker {
			return nil, forbidden("User %s cannot create a public image", c.user.Name)
		}
		return nil, nil //nolint:nilnil // no owner is the right answer
	}
	account, err := lookupDiscreetly(c, &c.Accounts, "account", c.int("accountId"), RightWrite)
	if err != nil {
		return nil, err
	}
	return account, account.checkStatus()
}

func (c *call) imageTarget() (*Image, error) {
	target, err := lookupDiscreetly(c, &c.Images, "image", c.int("targetId"), RightRead)
	if err != nil {
		return nil, err
	}
	if target.Target != nil || target.Type == imageCD {
		return nil, badRequest("Image %s is virtual or a CD, and cannot be a target", target.Name)
	}
	return target, target.checkStatus()
}

// createVirtualImage gives the image to its target's account. A user's pointer at a public image goes to their own.
func createVirtualImage(c *call) (any, error) {
	target, err := c.imageTarget()
	if err := cmp.Or(checkName(c.str("name")), err); err != nil {
		return nil, err
	}
	owner := target.Account
	if !c.broker {
		owner = c.Accounts.Find(func(a *Account) bool {
			return a.live() && c.may(RightWrite, a) && cmp.Or(target.Account, a) == a
		})
		if owner == nil {
			return nil, forbidden("User %s has no %s access to an account", c.user.Name, RightWrite)
		}
	}
	return c.addVirtualImage(c.str("name"), owner, target).ID, nil
}

func (c *call) addVirtualImage(name string, owner *Account, target *Image) *Image {
	image := &Image{Record: c.newRecord(name, statusCreated), Account: owner}
	image.pointAt(target)
	return insert(c, &c.Images, image)
}

func (i *Image) pointAt(target *Image) {
	i.Target, i.Type, i.BootType, i.Architecture = target, target.Type, target.BootType, target.Architecture
	i.Size, i.Pool, i.HotResize, i.Drivers, i.Username = target.Size, target.Pool, target.HotResize,
		target.Drivers, target.Username
}

func (c *call) imageToChange(alsoIn ...string) (*Image, error) {
	image, err := lookupDiscreetly(c, &c.Images, "image", c.int("imageId"), RightWrite)
	if err != nil {
		return nil, err
	}
	return image, image.checkStatus(alsoIn...)
}

func linkImage(c *call) (any, error) {
	image, err := c.imageToChange()
	if err != nil {
		return nil, err
	}
	target, err := c.imageTarget()
	switch {
	case err != nil:
		return nil, err
	case image.Target == nil:
		return nil, badRequest("Image %s is not virtual", image.Name)
	case target.Account != nil && target.Account != image.Account:
		return nil, badRequest("Image %s belongs to another account", target.Name)
	}
	image.pointAt(target)
	return true, nil
}

func renameImage(c *call) (any, error) {
	image, err := c.imageToChange()
	if err := cmp.Or(err, checkName(c.str("name"))); err != nil {
		return nil, err
	}
	image.Name = c.str("name")
	return true, nil
}

func deleteImage(c *call) (any, error) {
	permanently := c.bool("permanently")
	allowed := []string{statusDisabled}
	if permanently {
		allowed = append(allowed, statusDeleted)
	}
	image, err := c.imageToChange(allowed...)
	if err != nil {
		return nil, err
	}
	if c.broker && (image.Type == imageCD) != strings.HasSuffix(c.path, "CDROMImage") {
		return nil, badRequest("Image %s is of type %s, and cannot be deleted by this call", image.Name, image.Type)
	}
	user := c.VMs.Find(func(vm *VM) bool { return vm.live() && slices.Contains([]*Image{vm.Image, vm.CD}, image) })
	if permanently && user != nil {
		return nil, conflict("Image %s cannot be destroyed while compute %s uses it", image.Name, user.Name)
	}
	c.discard(&image.Record, permanently)
	return true, nil
}
