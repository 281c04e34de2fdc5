// Package export declares "Export to Terraform" for the kinds that have it, and reads what the file is written from.
package export

import (
	"cmp"
	"context"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/terraform"
)

// The export of each kind.
var (
	Group = declare(readGroup, nil)

	VM = declare(readVM, func(vm decort.VM) i18n.Key {
		return cmp.Or(state.OnlyIf(!vm.Managed(), managed),
			state.OnlyIf(vm.ImageID != 0, "It has no image, which Terraform's provider needs."))
	})

	Disk = declare(readDisk, func(d decort.Disk) i18n.Key {
		return state.OnlyIf(!d.IsBoot(), "A boot disk is exported with its VM.")
	})

	Vins = declare(readVins, nil)

	Balancer = declare(readBalancer, func(b decort.Balancer) i18n.Key { return state.OnlyIf(!b.Managed(), managed) })

	Cluster = declare(readCluster, func(k decort.Cluster) i18n.Key {
		return state.OnlyIf(len(k.Groups.Workers) > 0, "It has no group of workers, which Terraform's provider needs.")
	})
)

const managed i18n.Key = "A cluster or a service manages it, so it is not exported by itself."

// declare takes why a record cannot be exported, which may be nil.
func declare[T decort.Record](
	read func(*decort.Client, context.Context, T) (terraform.Export, error), blocked func(T) i18n.Key,
) resource.SecretAccess[T] {
	return resource.SecretAccess[T]{
		Slug: "terraform", Title: "Export to Terraform", Form: display.Export,
		Blocked: func(record T) i18n.Key {
			if why := state.UnsettledOrDeleted(record); why != "" || blocked == nil {
				return why
			}
			return blocked(record)
		},
		Fetch: func(ctx context.Context, c *decort.Client, record T) (resource.Secret, error) {
			e, err := read(c.Remembering(), ctx, record)
			if err != nil {
				return resource.Secret{}, err
			}
			e.Subject, e.Platform = record.Identity().Name, c.Version()
			return resource.File(e.Subject+".tf", "text/plain; charset=utf-8", terraform.Write(e)), nil
		},
	}
}
