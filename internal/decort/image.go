package decort

import (
	"context"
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
	SizeGB       int    `json:"size"`
	Username     string `json:"username"`
	// Drivers are the kinds of VM that it can boot, such as KVM_X86.
	Drivers []string `json:"drivers"`
}

// IsCD reports whether the image goes into a drive instead of onto a boot disk.
func (i Image) IsCD() bool { return strings.EqualFold(i.Type, "cdrom") }

// Images lists images.
func (c *Client) Images(ctx context.Context, q Query) (Page[Image], error) {
	return list[Image](ctx, c, call("image/list").with(opt("by_id", q.ID), opt("name", q.Name), opt("status", q.State)), q)
}

// Image reads one image.
func (c *Client) Image(ctx context.Context, id ID) (Image, error) {
	return get[Image](ctx, c, call("image/get").with(arg("imageId", id)))
}
