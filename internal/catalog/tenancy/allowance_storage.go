package tenancy

import (
	"context"
	"slices"

	"decort-console/internal/catalog/survey"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// Storage is granted in two places: a holder's allowance names pools, and a SEP or a pool names holders.

// holderOwner is the account of a holder, with the group if it is one.
func holderOwner(holder decort.Holder) decort.Owner {
	if group, ok := holder.(decort.Group); ok {
		return decort.Owner{AccountID: group.AccountID, AccountName: group.AccountName, GroupID: group.ID}
	}
	return decort.Owner{AccountID: holder.Identity().ID}
}

func listGroupsOf(s *survey.Survey, into *[]decort.Group, account decort.ID) {
	survey.List(s, "Resource groups", into, (*decort.Client).Groups, decort.Query{AccountID: account},
		func(g decort.Group) bool { return g.AccountID == account && survey.Live(g) })
}

// storageGrants is the SEPs with their pools. incomplete is set if any of it could not be read.
type storageGrants struct {
	seps       []decort.SEP
	pools      [][]decort.Pool
	incomplete bool
}

// readStorageGrants does not fail, so that one broken SEP does not hide what the others grant.
func readStorageGrants(ctx context.Context, c *decort.Client) (all storageGrants) {
	var err error
	all.seps, err = decort.All(ctx, c, (*decort.Client).SEPs, decort.Query{}, survey.Live)
	all.pools = make([][]decort.Pool, len(all.seps))
	var reads errgroup.Group
	reads.SetLimit(storage.PoolsAtOnce)
	for i, sep := range all.seps {
		reads.Go(func() (err error) { all.pools[i], err = storage.ReadPools(ctx, c, sep.ID); return })
	}
	all.incomplete = reads.Wait() != nil || err != nil
	return all
}

func poolLink(sep decort.SEP, pool string) display.Value {
	return display.Link(kinds.SEP, sep.ID, sep.Name+" / "+pool)
}

// to lists the SEPs and pools that name a holder. For a group that includes its account, and for an account its groups.
func (all storageGrants) to(owner decort.Owner, groups []decort.Group) (links []display.Value) {
	add := func(link display.Value, through string) {
		if through != "" {
			link.Text = i18n.M("%s (given to %s)", link.Text, through)
		}
		links = append(links, link)
	}
	for i, sep := range all.seps {
		if slices.Contains(sep.SharedWith, owner.AccountID) {
			add(display.Link(kinds.SEP, sep.ID, sep.Name), owner.AccountName)
		}
		for _, pool := range all.pools[i] {
			if pool.Has(decort.PoolGrant{AccountID: owner.AccountID}) {
				add(poolLink(sep, pool.Name), owner.AccountName)
			}
			if pool.Has(decort.PoolGrant{GroupID: owner.GroupID}) {
				add(poolLink(sep, pool.Name), "")
			}
			for _, group := range groups {
				if pool.Has(decort.PoolGrant{GroupID: group.ID}) {
					add(poolLink(sep, pool.Name), group.Name)
				}
			}
		}
	}
	return links
}

// allowedStorage shows both sorts of grant, of which a tenant can read only the allowance.
func allowedStorage(ctx context.Context, c *decort.Client, holder decort.Holder) (content display.Content) {
	allowed := display.Value{Text: poolWords(holder.Allowed().Pools, nil)}
	if c.Mode() != decort.Admin {
		return display.Content{Facts: []display.Fact{display.Is("Storage pools", allowed)},
			Note: i18n.M("A pool may also be kept for some accounts. Only the platform's administrators see that.")}
	}
	owner := holderOwner(holder)
	var groups []decort.Group
	reads := survey.New(ctx, c)
	if owner.GroupID == 0 {
		listGroupsOf(reads, &groups, owner.AccountID)
	}
	all := readStorageGrants(ctx, c)
	unread, err := reads.Wait()
	if pools := holder.Allowed().Pools; len(pools) > 0 {
		allowed = display.Each(pools, func(name decort.PoolName) display.Value { return kinds.PoolLink(name, all.seps) })
	}
	given := display.Join(all.to(owner, groups)...)
	if all.incomplete || err != nil || len(unread) > 0 {
		content.Note = i18n.M("Some grants of storage could not be read, so it may have more than is shown.")
	} else if given.IsZero() {
		given = display.Say("Only what is open to all")
	}
	content.Facts = []display.Fact{display.Is("Storage pools", allowed), display.Is("Storage granted to it", given)}
	return content
}

// poolUse is what a holder keeps in pools. Its error matters only if the allowance is narrowed.
type poolUse struct {
	disks  []decort.Disk
	groups []decort.Group
	unread survey.Unread
	err    error
}

// loadBeside reads it while the form makes its other reads.
func (u *poolUse) loadBeside(f *resource.Form, holder decort.Holder, others func()) {
	owner, reads := holderOwner(holder), survey.For(f)
	keep := func(d decort.Disk) bool { return d.AccountID == owner.AccountID }
	if group, ok := holder.(decort.Group); ok { // a disk has no group but that of its VM
		held := storage.GroupsOfVMs([]decort.Group{group})
		keep = func(d decort.Disk) bool { return len(held.Holding(d)) > 0 }
	} else {
		listGroupsOf(reads, &u.groups, owner.AccountID)
	}
	survey.List(reads, "Disks", &u.disks, (*decort.Client).Disks, decort.Query{AccountID: owner.AccountID}, keep)
	others()
	u.unread, u.err = reads.Wait()
}

// affectLeftOut names what is in the pools that an allowance loses. An empty allowance has every pool.
func (u poolUse) affectLeftOut(p *plan.Plan, before, after []decort.PoolName) error {
	lost := func(pool decort.PoolName) bool {
		return len(after) > 0 && !slices.Contains(after, pool) && (len(before) == 0 || slices.Contains(before, pool))
	}
	if narrowed := len(before) == 0 && len(after) > 0 || slices.ContainsFunc(before, lost); !narrowed {
		return nil
	}
	disks := slices.DeleteFunc(slices.Clone(u.disks), func(d decort.Disk) bool {
		return !lost(decort.PoolOf(d.SepID.String(), d.Pool))
	})
	counts, held := map[decort.ID]int{}, storage.GroupsOfVMs(u.groups)
	for _, d := range disks {
		for _, group := range held.Holding(d) {
			counts[group]++
		}
	}
	for _, group := range u.groups {
		if count := counts[group.ID]; count > 0 {
			p.Affect(kinds.Group, group.Object, "has %s {disk|disks} outside the allowed pools", count)
		}
		if slices.ContainsFunc(group.Pools, lost) {
			p.Affect(kinds.Group, group.Object, storage.AllowanceInVain)
		}
	}
	storage.AffectDisks(p, disks, "has a disk outside the allowed pools", "is outside the allowed pools")
	if len(p.Affected) > 0 {
		p.Warn("Disks stay where they are, but new ones may be refused outside the allowed pools.")
	}
	u.unread.Warn(p)
	return u.err
}
