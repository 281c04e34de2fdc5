package decort

import (
	"cmp"
	"context"
	"net/http"
)

// A StoragePolicy says where disks go. From API 4.6, creating a VM or a disk needs one.
type StoragePolicy struct {
	Object
	PolicyID ID `json:"storage_policy_id,omitempty"`
}

func policyParam(id ID) Param { return opt("storage_policy_id", id) }

// StoragePolicies lists an account's policies. Only cloudapi has the method, and it does not page.
func (c *Client) StoragePolicies(ctx context.Context, q Query) (Page[StoragePolicy], error) {
	request := Call{Path: "storage_policy/list", verb: http.MethodGet, userOnly: true}
	page, err := list[StoragePolicy](ctx, c, request.with(opt("account_id", q.AccountID), opt("name", q.Name)), Query{})
	for i, policy := range page.Items {
		page.Items[i].ID = cmp.Or(policy.PolicyID, policy.ID)
	}
	return page, err
}
