package fields

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	// disksLookedAt keeps the read quick in an account of any size.
	disksLookedAt = 100
	maxPoolCards  = 11
)

// A KnownPool is one in which an account has disks, or that its allowance names.
type KnownPool struct {
	SEP     decort.ID
	Name    string
	sepName string
	disks   int
}

// Pools is what an account's own disks and allowance tell of its storage in one location, which a user cannot list.
type Pools struct {
	// known has the most used first.
	known []KnownPool
	// allowances are those that hold the owner to some pools.
	allowances [][]decort.PoolName
}

// Usual is the pool with most of the account's disks. It is zero if none is known.
func (p Pools) Usual() KnownPool { return append(p.known, KnownPool{})[0] }

// Allow reports whether the allowances let the owner use a pool.
func (p Pools) Allow(sep decort.ID, pool string) bool {
	return !slices.ContainsFunc(p.allowances, func(allowed []decort.PoolName) bool {
		return !slices.Contains(allowed, decort.PoolOf(sep.String(), pool))
	})
}

// OfferPools gives a person cards for the fields "sep" and "pool". If those may be empty, a first card empties them.
func OfferPools(f *resource.Form, owner decort.Owner, gid decort.ID, optional bool) {
	f.OfferCards("pools", "Storage", func(c *decort.Client, ctx context.Context) form.CardSet {
		var cards []form.Card
		known := readPools(c, ctx, owner, gid).known
		if optional && len(known) > 0 {
			cards = append(cards, form.Card{Title: i18n.M("Automatic"), Detail: i18n.M("The platform chooses"),
				Fill: url.Values{"sep": {""}, "pool": {""}}})
		}
		for _, pool := range known[:min(len(known), maxPoolCards)] {
			cards = append(cards, form.Card{Title: i18n.Raw(pool.Name), Detail: pool.describe(),
				Fill: url.Values{"sep": {pool.SEP.String()}, "pool": {pool.Name}}})
		}
		return form.CardSet{Cards: cards}
	})
}

// KnownPools is what OfferPools offers. For a script it is empty.
func KnownPools(f *resource.Form, owner decort.Owner, gid decort.ID) Pools {
	if !f.ForPerson() {
		return Pools{}
	}
	return resource.Load(f, func(c *decort.Client, ctx context.Context, owner decort.Owner) (Pools, error) {
		return readPools(c, ctx, owner, gid), nil
	}, owner)
}

func (p KnownPool) describe() i18n.Message {
	if p.sepName != "" {
		return i18n.Raw(p.sepName)
	}
	return i18n.M("Storage endpoint %s", p.SEP)
}

// readPools only helps a person to choose, so what it cannot read tells it nothing.
func readPools(c *decort.Client, ctx context.Context, owner decort.Owner, gid decort.ID) (pools Pools) {
	if owner.AccountID == 0 {
		return pools
	}
	var account decort.Account
	var group decort.Group
	var disks decort.Page[decort.Disk]
	var seps decort.Page[decort.SEP]
	var reads sync.WaitGroup
	reads.Go(func() { account, _ = c.Account(ctx, owner.AccountID) })
	reads.Go(func() { disks, _ = c.Disks(ctx, decort.Query{AccountID: owner.AccountID, Size: disksLookedAt}) })
	if owner.GroupID != 0 {
		reads.Go(func() { group, _ = c.Group(ctx, owner.GroupID) })
	}
	if c.Mode() == decort.Admin {
		reads.Go(func() { seps, _ = c.SEPs(ctx, decort.Query{}) })
	}
	reads.Wait()

	unfit := map[decort.ID]bool{}
	for _, disk := range disks.Items {
		if disk.AccountID == owner.AccountID {
			pools.add(disk.SepID, disk.Pool, 1)
			unfit[disk.SepID] = kinds.WhenElsewhere(disk.GID, gid) != ""
		}
	}
	for _, allowed := range [][]decort.PoolName{account.Pools, group.Pools} {
		if len(allowed) > 0 {
			pools.allowances = append(pools.allowances, allowed)
		}
		for _, name := range allowed {
			sep, pool := name.Parts()
			pools.add(sep, pool, 0)
		}
	}
	sepNames := map[decort.ID]string{}
	for _, sep := range seps.Items {
		sepNames[sep.ID], unfit[sep.ID] = sep.Name, kinds.WhenSEPUnfit(sep, owner.AccountID, gid) != ""
	}
	pools.known = slices.DeleteFunc(pools.known, func(p KnownPool) bool {
		return unfit[p.SEP] || !pools.Allow(p.SEP, p.Name)
	})
	for i, pool := range pools.known {
		pools.known[i].sepName = sepNames[pool.SEP]
	}
	slices.SortStableFunc(pools.known, func(a, b KnownPool) int { return cmp.Compare(b.disks, a.disks) })
	return pools
}

func (p *Pools) add(sep decort.ID, name string, disks int) {
	i := slices.IndexFunc(p.known, func(pool KnownPool) bool { return pool.SEP == sep && pool.Name == name })
	if i >= 0 {
		p.known[i].disks += disks
	} else if sep != 0 && name != "" {
		p.known = append(p.known, KnownPool{SEP: sep, Name: name, disks: disks})
	}
}
