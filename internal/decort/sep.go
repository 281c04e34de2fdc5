package decort

import (
	"context"
	"encoding/json"
	"slices"
)

// A SEP is a storage endpoint, which only admins see. Its configuration holds passwords and is left out.
// Its Status is made from ObjStatus and TechStatus: Enabled, Disabled, or else how far it is from either.
type SEP struct {
	Object
	GID         ID     `json:"gid"`
	Description string `json:"desc"`
	Type        string `json:"type"`
	ObjStatus   Status `json:"objStatus"`
	TechStatus  Status `json:"techStatus"`
	// Consumers use its disks and Providers serve them. Both are IDs of nodes, not of stacks.
	Consumers  []ID `json:"consumedBy"`
	Providers  []ID `json:"providedBy"`
	SharedWith []ID `json:"sharedWith"`
}

// UnmarshalJSON fills in the Status.
func (s *SEP) UnmarshalJSON(data []byte) error {
	type plain SEP
	err := json.Unmarshal(data, (*plain)(s))
	s.Status = s.TechStatus
	if s.ObjStatus.Gone() || s.ObjStatus.Busy() || s.ObjStatus == Modeled {
		s.Status = s.ObjStatus
	}
	return err
}

// OpenToAll reports whether every account may use it.
func (s SEP) OpenToAll() bool { return len(s.SharedWith) == 0 || slices.Contains(s.SharedWith, 0) }

// SEPs lists storage endpoints.
func (c *Client) SEPs(ctx context.Context, q Query) (Page[SEP], error) {
	return list[SEP](ctx, c, call("sep/list").
		with(opt("by_id", q.ID), opt("name", q.Name), opt("gId", q.GridID), opt("techStatus", q.State)), q)
}

// KnownSEPs gives pools their SEPs' names. It is empty if the caller cannot list them, as only an admin can.
func (c *Client) KnownSEPs(ctx context.Context) []SEP {
	if c.mode != Admin {
		return nil
	}
	page, _ := c.SEPs(ctx, Query{}) // a pool can do with its SEP's ID
	return page.Items
}

// GridSEPs lists the storage endpoints of a grid.
func (c *Client) GridSEPs(ctx context.Context, gid ID) ([]SEP, error) {
	return All(ctx, c, (*Client).SEPs, Query{GridID: gid}, func(s SEP) bool { return s.GID == gid && !s.Status.Gone() })
}

func onSEP(method string, id ID) Call { return call("sep/" + method).with(arg("sep_id", id)) }

// SEP reads one storage endpoint.
func (c *Client) SEP(ctx context.Context, id ID) (SEP, error) {
	return get[SEP](ctx, c, onSEP("get", id))
}

// StorageUse is what a pool or a whole SEP holds. That its sizes are in GB, like those of disks, is unconfirmed.
type StorageUse struct {
	Disks      int     `json:"disk_count"`
	DiskGB     float64 `json:"disk_usage" unit:"GB"`
	Snapshots  int     `json:"snapshot_count"`
	SnapshotGB float64 `json:"snapshot_usage" unit:"GB"`
	UsedGB     float64 `json:"usage" unit:"GB"`
	// LimitGB is what may be given out, and CapacityGB, which a pool lacks, what
	// the storage has. 0 or less means none is known.
	LimitGB    float64 `json:"usage_limit" unit:"GB"`
	CapacityGB float64 `json:"capacity_limit,omitempty" unit:"GB"`
}

// SEPConsumption is the use of a SEP, and of each of its pools by name.
type SEPConsumption struct {
	Total StorageUse            `json:"total"`
	Pools map[string]StorageUse `json:"byPool"`
}

// SEPConsumption reads how full a SEP is.
func (c *Client) SEPConsumption(ctx context.Context, id ID) (SEPConsumption, error) {
	return get[SEPConsumption](ctx, c, onSEP("consumption", id))
}
