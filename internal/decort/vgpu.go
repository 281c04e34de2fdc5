package decort

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// Allocated is the status of a vGPU that a VM can be given.
const Allocated Status = "ALLOCATED"

// A VGPU is a slice of a graphics card. The platform gives it no name, so VGPUs makes one of its ID.
type VGPU struct {
	Object
	Owner
	Type string `json:"type"`
	Mode string `json:"mode"`
	RAM  int    `json:"ram" unit:"MB"`
	// CardID is the physical GPU.
	CardID ID `json:"pgpuid"`
	// Profile has no fixed type.
	Profile json.RawMessage `json:"profileId,omitempty"`
	// VMID is 0 for a free one.
	VMID ID `json:"vmid"`
}

// ProfileID is 0 if it has no profile.
func (g VGPU) ProfileID() ID { return idIn(g.Profile) }

// VGPUs lists the platform's vGPUs, for admins only. The method has no filter by name, so that is done here.
func (c *Client) VGPUs(ctx context.Context, q Query) (Page[VGPU], error) {
	paging := q
	if q.Name != "" {
		paging = Query{}
	}
	page, err := list[VGPU](ctx, c, call("vgpu/list").
		with(opt("by_id", q.ID), opt("accountId", q.AccountID), opt("rgId", q.GroupID), opt("status", q.State)), paging)
	for i, gpu := range page.Items {
		page.Items[i].Name = "vgpu-" + gpu.Key()
	}
	if q.Name == "" {
		return page, err
	}
	page.Items = slices.DeleteFunc(page.Items, func(g VGPU) bool {
		return !strings.Contains(g.Name, strings.ToLower(q.Name))
	})
	page.Total = len(page.Items)
	if q.Size > 0 {
		from := min(min(max(q.Page-1, 0), page.Total)*q.Size, page.Total)
		page.Items = page.Items[from:min(from+q.Size, page.Total)]
	}
	return page, err
}

// DescribedVGPUs adds the names of owners, with one more call however many rows there are.
func (c *Client) DescribedVGPUs(ctx context.Context, q Query) (Page[VGPU], error) {
	page, err := c.VGPUs(ctx, q)
	if len(page.Items) == 0 {
		return page, err
	}
	groups := namesFor(ctx, c, (*Client).Groups, page.Items, func(g VGPU) ID { return g.GroupID })
	for i, gpu := range page.Items {
		page.Items[i].Owner = gpu.namedBy(groups)
	}
	return page, err
}

// VGPU finds one vGPU in the list, as there is no get.
func (c *Client) VGPU(ctx context.Context, id ID) (VGPU, error) {
	return listed(ctx, c, (*Client).DescribedVGPUs, id)
}

// A NewVGPU is what a vGPU is created from. ProfileID may be 0.
type NewVGPU struct {
	GroupID, CardID, ProfileID ID
	Allocate                   bool
}

// CreateVGPU makes a vGPU on a physical GPU.
func CreateVGPU(g NewVGPU) Call {
	return call("vgpu/create").with(arg("pgpuId", g.CardID), arg("rgId", g.GroupID), opt("profileId", g.ProfileID),
		arg("allocate", g.Allocate))
}

func onVGPU(method string, id ID) Call { return call("vgpu/" + method).with(arg("vgpuId", id)) }

// AllocateVGPU reserves the vGPU's part of its card.
func AllocateVGPU(id ID) Call { return onVGPU("allocate", id) }

// DeallocateVGPU gives that part back. With force, the vGPU is detached from its VM.
func DeallocateVGPU(id ID, force bool) Call {
	return onVGPU("deallocate", id).with(arg("force", force))
}

// DestroyVGPU removes a vGPU for good. With force, it is detached from its VM.
func DestroyVGPU(id ID, force bool) Call { return onVGPU("destroy", id).with(arg("force", force)) }

func (c *Client) bareVGPU(ctx context.Context, id ID) (VGPU, error) {
	return listed(ctx, c, (*Client).VGPUs, id)
}

// Checks and the lookup for vGPUs.
var (
	VGPUStatus    = statusCheck("vgpu.status", (*Client).bareVGPU)
	VGPUAllocated = check("vgpu.allocated", (*Client).bareVGPU, func(g VGPU, want bool) bool {
		return !g.Status.Busy() && (g.Status == Allocated) == want
	})
	// FindVGPU cannot find a new one, whose name depends on its ID.
	// So if the reply to a create is lost, a person decides.
	FindVGPU = lookup("vgpu", (*Client).VGPUs, inGroup, func(g VGPU) ID { return g.GroupID })
)
