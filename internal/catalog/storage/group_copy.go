package storage

import (
	"cmp"

	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// PlanEmptyDisk makes a disk as the record describes it, with none of its data.
func PlanEmptyDisk(p *plan.Plan, like decort.Disk, policy decort.StoragePolicy) error {
	in := createDiskInput{policy: policy, limits: cmp.Or(like.Limits, decort.DefaultIOLimits), shared: like.Shareable}
	in.account.ID, in.grid.GID = like.AccountID, like.GID
	in.NewDisk = decort.NewDisk{Name: like.Name, Description: like.Description, Type: like.Type, SizeGB: like.SizeGB,
		SepID: like.SepID, Pool: like.Pool}
	return createDisk.Plan(p, resource.New{}, in)
}
