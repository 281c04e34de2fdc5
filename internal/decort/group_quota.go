package decort

import "context"

// A GroupQuotaUse is a resource group's limits with what it uses. An admin is not given the limits.
type GroupQuotaUse struct {
	GroupID ID      `json:"rgid"`
	Limits  *Limits `json:"resourceLimits,omitempty"`
	Consumption
}

// GroupQuotaUses reads all of the caller's resource groups in one call.
func (c *Client) GroupQuotaUses(ctx context.Context) ([]GroupQuotaUse, error) {
	return items[GroupQuotaUse](ctx, c, call("rg/listResourceConsumption"))
}
