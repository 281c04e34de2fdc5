package decort

import (
	"context"
	"slices"
)

// CreateCDImage has the platform download a CD. The method has its own names for the storage.
func CreateCDImage(i NewImage) Call {
	return call("image/createCDROMImage").async().with(
		arg("name", i.Name), arg("gid", i.GID), opt("accountId", i.AccountID), arg("architecture", i.Architecture),
		args("drivers", i.Drivers),
		arg("url", i.URL).secret(), opt("usernameDL", i.DownloadUser), opt("passwordDL", i.DownloadPassword).secret(),
		opt("sep_id", i.SEPID), opt("pool_name", i.Pool))
}

// copiedBy adds what both ways to make an image from storage take.
// Their names are unconfirmed, and came after API 3.8.8.
func (i NewImage) copiedBy(request Call) Call {
	return request.async().with(
		arg("name", i.Name), opt("accountId", i.AccountID), arg("imagetype", i.Type), arg("boottype", i.BootType),
		arg("hotresize", i.HotResize),
		opt("username", i.Username), opt("password", i.Password).secret(), opt("sepId", i.SEPID),
		opt("poolName", i.Pool))
}

// ImageFromBlankVM copies the boot disk of a VM that was not made from an image.
func ImageFromBlankVM(vm ID, i NewImage) Call { return i.copiedBy(onVM("createTemplateFromBlank", vm)) }

// ImageFromDisk copies a disk.
func ImageFromDisk(disk ID, i NewImage) Call {
	return i.copiedBy(onDisk("fromPlatformDisk", disk)).
		with(arg("architecture", i.Architecture), args("drivers", i.Drivers), arg("bootable", true))
}

// ImageSettings are what an admin can edit, but for the password.
type ImageSettings struct {
	Name      string `json:"name"`
	Username  string `json:"username"`
	AccountID ID     `json:"account"`
	Bootable  bool   `json:"bootable"`
	HotResize bool   `json:"hotResize"`
}

// Settings are the image's as they are now.
func (i Image) Settings() ImageSettings {
	return ImageSettings{i.Name, i.Username, i.AccountID, i.Bootable, i.HotResize}
}

// EditImage sends every setting, as one that is left out may be reset. An empty password keeps the present one.
func EditImage(id ID, s ImageSettings, password string) Call {
	return onImage("edit", id).
		with(arg("name", s.Name), opt("username", s.Username), opt("password", password).secret(),
			arg("accountId", s.AccountID), arg("bootable", s.Bootable), arg("hotresize", s.HotResize))
}

// EnableImage offers an image again.
func EnableImage(id ID) Call { return onImage("enable", id) }

// DisableImage withdraws an image from new VMs.
func DisableImage(id ID) Call { return onImage("disable", id) }

// ShareImage replaces the whole list of accounts, and an empty one removes all.
func ShareImage(id ID, accounts []ID) Call {
	return onImage("share", id).with(args("accounts", accounts))
}

// SetImageStacks replaces the whole list of stacks, and an empty one removes all.
func SetImageStacks(id ID, stacks []ID) Call {
	return onImage("updateNodes", id).with(args("enabledStacks", stacks))
}

// SetImageComputeCI takes 0 for none, which has a method of its own.
func SetImageComputeCI(id, item ID) Call {
	if item == 0 {
		return onImage("computeciUnset", id)
	}
	return onImage("computeciSet", id).with(arg("computeciId", item))
}

// ImageStacks lists the stacks that have an image.
func (c *Client) ImageStacks(ctx context.Context, id ID) ([]Stack, error) {
	return items[Stack](ctx, c, onImage("listStacks", id))
}

func sameIDs(a, b []ID) bool {
	return slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))),
		slices.Compact(slices.Sorted(slices.Values(b))))
}

// Checks of what an admin sets on an image.
var (
	ImageSet = check("image.settings", (*Client).Image, func(i Image, want ImageSettings) bool {
		return i.Settings() == want
	})
	ImageOwnedBy = check("image.account", (*Client).Image, func(i Image, want ID) bool {
		return i.AccountID == want
	})
	ImageSharedWith = check("image.shared", (*Client).Image, func(i Image, want []ID) bool {
		return sameIDs(i.SharedWith, want)
	})
	ImageHasComputeCI = check("image.computeci", (*Client).Image, func(i Image, want ID) bool {
		return i.ComputeCI == want
	})
	ImageOnStacks = check("image.stacks", (*Client).ImageStacks, func(stacks []Stack, want []ID) bool {
		ids := make([]ID, len(stacks))
		for i, stack := range stacks {
			ids[i] = stack.ID
		}
		return sameIDs(ids, want)
	})
)
