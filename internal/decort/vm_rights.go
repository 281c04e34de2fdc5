package decort

import (
	"context"
	"encoding/json"
)

// VMRights is the part of a listed VM that tells who has rights on it.
// It is apart from VM, of which sorted lists hold very many.
type VMRights struct {
	Object
	Owner
	ACL LooseACL `json:"acl"`
}

// A LooseACL is a list of grants whose items have no known type, as in an admin's list of VMs.
type LooseACL struct {
	Grants []Grant
	// Whole is set if the list came, and every item of it was a grant.
	Whole bool
}

// UnmarshalJSON takes any value, so that one odd VM does not hide the rights on all others.
func (acl *LooseACL) UnmarshalJSON(data []byte) error {
	var listed []json.RawMessage
	*acl = LooseACL{Whole: json.Unmarshal(data, &listed) == nil}
	for _, item := range listed {
		var g Grant
		if json.Unmarshal([]byte(unquote(item)), &g) == nil && g.User != "" && g.Right != NoRight {
			acl.Grants = append(acl.Grants, g)
		} else {
			acl.Whole = false
		}
	}
	return nil
}

// VMRights lists VMs with the grants that were made on each itself.
func (c *Client) VMRights(ctx context.Context, q Query) (Page[VMRights], error) {
	return list[VMRights](ctx, c, vmList(q), q)
}
