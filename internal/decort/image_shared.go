package decort

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// imagesAtOnce bounds the reads of images that run side by side.
const imagesAtOnce = 8

// OpenTo reports whether an account may use the image. A user's list does not tell whom it is shared with.
func (i Image) OpenTo(account ID) bool {
	return i.AccountID == 0 || i.AccountID == account || slices.Contains(i.SharedWith, account)
}

func (i Image) ofPlatform() bool { return i.AccountID == 0 && !i.IsVirtual() }

// ImagesMarkingForeign is Images with ReadOnly set, and Foreign if the caller's accounts can be read too.
func (c *Client) ImagesMarkingForeign(ctx context.Context, q Query) (Page[Image], error) {
	if c.mode == Admin {
		return c.Images(ctx, q)
	}
	var own Page[Account]
	var unknown error
	var listing sync.WaitGroup
	listing.Go(func() { own, unknown = c.Accounts(ctx, Query{}) })
	page, err := c.Images(ctx, q)
	listing.Wait()
	for at, image := range page.Items {
		page.Items[at].Foreign = unknown == nil && image.AccountID != 0 && !HasID(own.Items, image.AccountID)
		page.Items[at].ReadOnly = page.Items[at].Foreign || image.ofPlatform()
	}
	return page, err
}

// ImagesSharedWith lists the images of other accounts that an account may use.
// A user's list does not tell, so each image of another account in it takes a read.
func (c *Client) ImagesSharedWith(ctx context.Context, account ID) ([]Image, error) {
	images, err := All(ctx, c, (*Client).Images, Query{}, func(i Image) bool {
		return i.AccountID != 0 && i.AccountID != account && !i.Status.Gone()
	})
	if err == nil && c.mode != Admin {
		var reads errgroup.Group
		reads.SetLimit(imagesAtOnce)
		for at, image := range images {
			reads.Go(func() (err error) { images[at], err = c.Image(ctx, image.ID); return })
		}
		err = reads.Wait()
	}
	return slices.DeleteFunc(images, func(i Image) bool { return !slices.Contains(i.SharedWith, account) }), err
}
