package decort

import (
	"context"
	"maps"
	"slices"
)

// Unlimited is the quota that sets no limit. Zero is a real limit.
const Unlimited = -1

// Limits are the quotas of an account or a resource group. Any may be fractional.
type Limits struct {
	CPU float64 `json:"CU_C"`
	RAM float64 `json:"CU_M" unit:"MB"`
	// DiskUsed counts disks by the space that they use, DiskMax by their full size.
	DiskUsed  float64  `json:"CU_D" unit:"GB"`
	DiskMax   *float64 `json:"CU_DM,omitempty" unit:"GB"`
	PublicIPs float64  `json:"CU_I"`
	Traffic   float64  `json:"CU_NP" unit:"GB"`
	GPUs      float64  `json:"gpu_units"`
}

// Usage is an amount of each thing that has a quota: memory in MB, disks and traffic in GB.
type Usage struct {
	CPU       float64 `json:"cpu"`
	RAM       float64 `json:"ram" unit:"MB"`
	DiskUsed  float64 `json:"disksize" unit:"GB"`
	DiskMax   float64 `json:"disksizemax" unit:"GB"`
	PublicIPs float64 `json:"extips"`
	Traffic   float64 `json:"exttraffic" unit:"GB"`
	GPUs      float64 `json:"gpu"`
	// Pools is keyed by SEP ID, then by pool name.
	Pools map[string]map[string]PoolUsage `json:"seps,omitempty"`
}

// PoolUsage is the space taken in one storage pool, in GB.
type PoolUsage struct {
	DiskUsed float64 `json:"disksize" unit:"GB"`
	DiskMax  float64 `json:"disksizemax" unit:"GB"`
}

// Consumption is what runs now, and what is held whether it runs or not.
type Consumption struct {
	Consumed Usage `json:"consumed"`
	Reserved Usage `json:"reserved"`
}

// Held is the greater of the two for each thing, which is what counts against a quota.
func (c Consumption) Held() Usage {
	a, b := c.Consumed, c.Reserved
	return Usage{CPU: max(a.CPU, b.CPU), RAM: max(a.RAM, b.RAM), DiskUsed: max(a.DiskUsed, b.DiskUsed),
		DiskMax:   max(a.DiskMax, b.DiskMax),
		PublicIPs: max(a.PublicIPs, b.PublicIPs), Traffic: max(a.Traffic, b.Traffic), GPUs: max(a.GPUs, b.GPUs)}
}

// AccountConsumption reads what an account uses.
func (c *Client) AccountConsumption(ctx context.Context, id ID) (Consumption, error) {
	return get[Consumption](ctx, c, call("account/getResourceConsumption").with(arg("accountId", id)))
}

// GroupConsumption reads what a resource group uses.
func (c *Client) GroupConsumption(ctx context.Context, id ID) (Consumption, error) {
	return get[Consumption](ctx, c, call("rg/getResourceConsumption").with(arg("rgId", id)))
}

// A PoolHeld is the space held in one named pool.
type PoolHeld struct {
	Name PoolName
	PoolUsage
}

// ByPool is Held for each storage pool, in order of name.
func (c Consumption) ByPool() []PoolHeld {
	held := map[PoolName]PoolUsage{}
	for _, usage := range []Usage{c.Consumed, c.Reserved} {
		for sep, pools := range usage.Pools {
			for pool, space := range pools {
				name := PoolOf(sep, pool)
				held[name] = PoolUsage{DiskUsed: max(held[name].DiskUsed, space.DiskUsed),
					DiskMax: max(held[name].DiskMax, space.DiskMax)}
			}
		}
	}
	var pools []PoolHeld
	for _, name := range slices.Sorted(maps.Keys(held)) {
		pools = append(pools, PoolHeld{name, held[name]})
	}
	return pools
}
