package decort

import "context"

// A Disk is a boot or data disk.
type Disk struct {
	Object
	AccountID ID `json:"accountId"`
	// Type is B for boot, D for data or T for temporary.
	Type   string  `json:"type"`
	SizeGB int     `json:"sizeMax"`
	UsedGB float64 `json:"sizeUsed"`
	SepID  ID      `json:"sepId"`
	Pool   string  `json:"pool"`
}

// IsBoot goes by the type, as a boot disk may have any name (VM-15).
func (d Disk) IsBoot() bool { return d.Type == "B" }

// UnattachedDisks lists the disks that no VM holds.
func (c *Client) UnattachedDisks(ctx context.Context, q Query) (Page[Disk], error) {
	return list[Disk](ctx, c, call("disks/listUnattached").with(opt("by_id", q.ID), opt("accountId", q.AccountID)), q)
}

// UnattachedDisk reads one disk that no VM holds.
func (c *Client) UnattachedDisk(ctx context.Context, id ID) (Disk, error) {
	return listed(ctx, c, (*Client).UnattachedDisks, id)
}
