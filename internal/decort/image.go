package decort

import (
	"context"
	"slices"
	"strings"
)

// An Image is what a VM's boot disk is made from, or a CD.
type Image struct {
	Object
	// AccountID is 0 for an image that everyone may use.
	AccountID    ID     `json:"accountId"`
	Description  string `json:"desc"`
	Type         string `json:"type"`
	Architecture string `json:"architecture"`
	BootType     string `json:"bootType"`
	Bootable     bool   `json:"bootable"`
	HotResize    bool   `json:"hotResize"`
	SizeGB       int    `json:"size" unit:"GB"`
	Username     string `json:"username"`
	// Drivers are the kinds of VM that it can boot, such as KVM_X86.
	Drivers []string `json:"drivers"`
	// TargetID is what a virtual image points at, and 0 for any other.
	TargetID ID     `json:"linkTo"`
	SEPID    ID     `json:"sepId"`
	Pool     string `json:"pool"`
	// A user's list has none of these three.
	GID        ID   `json:"gid,omitempty"`
	SharedWith []ID `json:"sharedWith,omitempty"`
	ComputeCI  ID   `json:"computeciId,omitempty"`
	// ReadOnly is set in user mode for an image of the platform's. ImagesMarkingForeign sets it for a foreign one too.
	ReadOnly bool `json:"-"`
	// Foreign is set, by ImagesMarkingForeign, for an image that a user sees only because it is shared with them.
	Foreign bool `json:"-"`
}

// IsCD reports whether the image goes into a drive instead of onto a boot disk.
func (i Image) IsCD() bool { return strings.EqualFold(i.Type, "cdrom") }

// IsVirtual reports whether the image is only a pointer to another.
func (i Image) IsVirtual() bool { return i.TargetID > 0 }

// Images lists images.
func (c *Client) Images(ctx context.Context, q Query) (Page[Image], error) {
	if q.Deleted {
		q.State = string(Deleted)
	}
	return list[Image](ctx, c, call("image/list").
		with(opt("by_id", q.ID), opt("name", q.Name), opt("status", q.State), opt("sepId", q.SEPID)), q)
}

func onImage(method string, id ID) Call { return call("image/" + method).with(arg("imageId", id)) }

// Image reads one image, whatever its status.
func (c *Client) Image(ctx context.Context, id ID) (Image, error) {
	image, err := get[Image](ctx, c, onImage("get", id).with(arg("show_all", true).only(User)))
	image.ReadOnly = c.mode == User && image.ofPlatform()
	return image, err
}

// ImageLinks lists the virtual images that point at an image.
func (c *Client) ImageLinks(ctx context.Context, id ID) ([]Image, error) {
	return All(ctx, c, (*Client).Images, Query{}, func(i Image) bool { return i.TargetID == id && !i.Status.Gone() })
}

// ImageVMs lists the VMs that were made from an image or, for a CD, hold it. Before API 4.2 no VM tells its CD.
func (c *Client) ImageVMs(ctx context.Context, image Image) ([]VM, error) {
	filter := "imageId"
	if image.IsCD() {
		filter = "cdImageId"
	}
	vms, err := items[VM](ctx, c, call("compute/list").with(arg(filter, image.ID).only(Admin)))
	return slices.DeleteFunc(vms, func(vm VM) bool {
		return vm.ImageID != image.ID && (vm.CDImageID == nil || *vm.CDImageID != image.ID)
	}), err
}

// A NewImage is an image to download.
type NewImage struct {
	Name string
	GID  ID
	// AccountID is 0 for an image that everyone may use.
	AccountID                    ID
	Type, BootType, Architecture string
	Drivers                      []string
	HotResize                    bool
	// Username and Password are the guest's own login.
	Username, Password string

	URL, DownloadUser, DownloadPassword string

	SEPID ID
	Pool  string
}

// CreateImage has the platform download an image. The URL counts as a secret, as it may be a signed one.
func CreateImage(i NewImage) Call {
	return Call{Path: "image/create", AdminPath: "image/createImage"}.async().with(
		arg("name", i.Name), arg("gid", i.GID), opt("accountId", i.AccountID),
		arg("imagetype", i.Type), arg("boottype", i.BootType), arg("architecture", i.Architecture),
		args("drivers", i.Drivers),
		arg("hotresize", i.HotResize), arg("bootable", true).only(Admin), opt("username", i.Username),
		opt("password", i.Password).secret(),
		arg("url", i.URL).secret(), opt("usernameDL", i.DownloadUser), opt("passwordDL", i.DownloadPassword).secret(),
		opt("sepId", i.SEPID), opt("poolName", i.Pool))
}

// CreateVirtualImage makes a name that points at another image.
func CreateVirtualImage(name string, target ID) Call {
	return call("image/createVirtual").with(arg("name", name), arg("targetId", target))
}

// LinkImage points a virtual image at another target.
func LinkImage(id, target ID) Call { return onImage("link", id).with(arg("targetId", target)) }

// RenameImage changes an image's name.
func RenameImage(id ID, name string) Call { return onImage("rename", id).with(arg("name", name)) }

// DeleteImage removes an image. Admins have a method of its own for a CD.
func DeleteImage(image Image, permanently bool) Call {
	remove := onImage("delete", image.ID).with(arg("permanently", permanently))
	if image.IsCD() {
		remove.AdminPath = "image/deleteCDROMImage"
		return remove
	}
	return remove.reason()
}

// Checks and lookups for images.
var (
	ImageStatus = statusCheck("image.status", (*Client).Image)
	ImageNamed  = check("image.name", (*Client).Image, func(i Image, want string) bool { return i.Name == want })
	ImageLinked = check("image.target", (*Client).Image, func(i Image, want ID) bool { return i.TargetID == want })

	// FindImage looks in an account, and FindVirtualImage among those that point at a target.
	FindImage        = lookup("image", (*Client).Images, inAccount, func(i Image) ID { return i.AccountID })
	FindVirtualImage = lookup("virtual image", (*Client).Images, func(ID) Query { return Query{} }, func(i Image) ID {
		return i.TargetID
	})
)
