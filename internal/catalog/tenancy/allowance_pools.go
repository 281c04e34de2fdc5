package tenancy

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// poolChoices lists the pools of every SEP that is in a grid, or in any if gid is 0.
func poolChoices(c *decort.Client, ctx context.Context, gid decort.ID) ([]form.Choice[decort.PoolName], error) {
	found, err := decort.All(ctx, c, (*decort.Client).SEPs, decort.Query{}, func(s decort.SEP) bool {
		return state.Usable(s) && (gid == 0 || s.GID == gid)
	})
	if err != nil {
		return nil, err
	}
	choices := make([][]form.Choice[decort.PoolName], len(found))
	var reading errgroup.Group
	reading.SetLimit(storage.PoolsAtOnce)
	for i, sep := range found {
		reading.Go(func() error {
			pools, err := c.PoolNames(ctx, sep.ID)
			for _, pool := range pools {
				name := decort.PoolOf(sep.Key(), pool)
				choices[i] = append(choices[i], form.Choice[decort.PoolName]{Value: name, Key: string(name),
					Label: i18n.Raw(sep.Name + " / " + pool)})
			}
			return err
		})
	}
	err = reading.Wait()
	return slices.Concat(choices...), err
}

// allowedPoolsField takes typed names if the pools cannot be listed, so that
// one broken SEP does not block the whole form.
func allowedPoolsField(f *resource.Form, into *[]decort.PoolName, holder decort.Holder) {
	var gid decort.ID
	if group, ok := holder.(decort.Group); ok {
		gid = group.GID
	}
	choices := resource.Load(f,
		func(c *decort.Client, ctx context.Context, gid decort.ID) ([]form.Choice[decort.PoolName], error) {
			if choices, err := poolChoices(c, ctx, gid); err == nil {
				return choices, nil
			}
			return nil, nil
		}, gid)
	was := holder.Allowed().Pools
	if len(choices) == 0 {
		form.List(f.Form, into, "pools", "Storage pools", parsePoolName, func(p decort.PoolName) string {
			return string(p)
		}).
			Default(was).Optional().Hint("Use the SEP's ID and the pool's name, such as sep3_ssd.")
		return
	}
	for _, pool := range was { // one that is no longer listed must not be dropped unseen
		if !slices.ContainsFunc(choices, func(c form.Choice[decort.PoolName]) bool { return c.Value == pool }) {
			choices = append(choices, form.Choice[decort.PoolName]{Value: pool, Key: string(pool), Fixed: true,
				Label: display.Pool(pool, nil).Text})
		}
	}
	form.SomeOf(f.Form, into, "pools", "Storage pools", choices...).Default(was).Optional().
		Hint("With none ticked, it may use any.")
}
