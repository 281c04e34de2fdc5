package storage

import (
	"context"
	"maps"
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file has who uses a SEP: by keeping disks on it, or by an allowance that names its pools.

// AllowanceInVain is the effect on an account or a group whose allowance names a pool that it loses.
const AllowanceInVain i18n.Key = "has a pool in its allowance that it may no longer be able to use"

const losesStorage i18n.Key = "loses the storage that it was granted"

// VMGroups gives the group of each VM.
type VMGroups map[decort.ID]decort.ID

// GroupsOfVMs goes by the groups' own lists, which spares a read of all VMs.
func GroupsOfVMs(groups []decort.Group) VMGroups {
	of := VMGroups{}
	for _, group := range groups {
		for _, vm := range group.VMIDs {
			of[vm] = group.ID
		}
	}
	return of
}

// Holding lists the groups whose VMs hold a disk.
func (of VMGroups) Holding(d decort.Disk) (groups []decort.ID) {
	for vm := range d.VMs {
		if group, ok := of[vm]; ok && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

// AffectDisks names the VMs that hold the disks, and the disks. A boot disk goes by its VM, as all have one name.
func AffectDisks(p *plan.Plan, disks []decort.Disk, onVM, onDisk i18n.Key) {
	holders := holdersOf(disks)
	for _, id := range slices.Sorted(maps.Keys(holders)) {
		p.Affect(kinds.VM, decort.Object{ID: id, Name: holders[id]}, onVM)
	}
	for _, d := range disks {
		if !d.IsBoot() || len(d.VMs) == 0 {
			p.Affect(kinds.Disk, d.Object, onDisk)
		}
	}
}

type sepUsers struct {
	accounts []decort.Account
	groups   []decort.Group
	disks    []decort.Disk
	unread   survey.Unread
}

func (u *sepUsers) readHolders(reads *survey.Survey) {
	access.ListAccounts(reads, &u.accounts)
	survey.List(reads, "Resource groups", &u.groups, (*decort.Client).Groups, decort.Query{}, survey.Live)
}

func (u *sepUsers) read(reads *survey.Survey, s decort.SEP) {
	u.readHolders(reads)
	survey.Read(reads, "Disks", &u.disks, disksOnSEP, s)
}

// An admission says whether an account may use some storage: for a VM of a group or, with group 0, for any disk.
type admission func(account, group decort.ID) bool

func everyone(_, _ decort.ID) bool { return true }

func onlyAccounts(accounts ...decort.ID) admission {
	return func(account, _ decort.ID) bool { return slices.Contains(accounts, account) }
}

// namedOn admits those on a pool's lists. An account has a use for the pool while any of its groups does.
func (u sepUsers) namedOn(accounts, groups []decort.ID) admission {
	through := map[decort.ID]bool{}
	for _, g := range u.groups {
		through[g.AccountID] = through[g.AccountID] || slices.Contains(groups, g.ID)
	}
	return func(account, group decort.ID) bool {
		return slices.Contains(accounts, account) || slices.Contains(groups, group) || group == 0 && through[account]
	}
}

// affectShutOut names the users of a pool, or with "" of the whole SEP, who are admitted before and not after.
func (u sepUsers) affectShutOut(p *plan.Plan, s decort.SEP, pool string, before, after admission) {
	ofAccount, ofGroup, held := map[decort.ID]int{}, map[decort.ID]int{}, GroupsOfVMs(u.groups)
	accounts := slices.Clone(u.accounts)
	for _, d := range u.disks {
		if pool != "" && d.Pool != pool {
			continue
		}
		if ofAccount[d.AccountID] == 0 && !decort.HasID(accounts, d.AccountID) { // a disk names its account too
			accounts = append(accounts, decort.Account{Object: decort.Object{ID: d.AccountID, Name: d.AccountName}})
		}
		ofAccount[d.AccountID]++
		for _, group := range held.Holding(d) {
			ofGroup[group]++
		}
	}
	affect := func(kind string, holder decort.Holder, disks int) {
		if disks > 0 {
			p.Affect(kind, holder.Identity(), "has %s {disk|disks} there, and may be unable to make more", disks)
		}
		if slices.ContainsFunc(allowedOn(s, holder), func(name string) bool { return pool == "" || name == pool }) {
			p.Affect(kind, holder.Identity(), AllowanceInVain)
		}
	}
	for _, a := range accounts {
		if before(a.ID, 0) && !after(a.ID, 0) {
			affect(kinds.Account, a, ofAccount[a.ID])
		}
	}
	for _, g := range u.groups {
		if before(g.AccountID, g.ID) && !after(g.AccountID, g.ID) {
			affect(kinds.Group, g, ofGroup[g.ID])
		}
	}
	u.unread.Warn(p)
}

// allowedOn lists the pools of a SEP that a holder's allowance names.
func allowedOn(s decort.SEP, holder decort.Holder) (pools []string) {
	for _, name := range holder.Allowed().Pools {
		if pool, ok := name.In(s.ID); ok {
			pools = append(pools, pool)
		}
	}
	return pools
}

func sepAllowances(ctx context.Context, c *decort.Client, s decort.SEP) (display.Content, error) {
	var users sepUsers
	reads := survey.New(ctx, c)
	users.readHolders(reads)
	unread, err := reads.Wait()
	table := display.NewTable("No allowance names a pool of it.", "Pool", "Available to", "Type")
	for _, a := range users.accounts {
		for _, pool := range allowedOn(s, a) {
			table.Add(display.Text(pool), display.Link(kinds.Account, a.ID, a.Name), display.Say("Account"))
		}
	}
	for _, g := range users.groups {
		for _, pool := range allowedOn(s, g) {
			table.Add(display.Text(pool), display.Link(kinds.Group, g.ID, g.AccountName+" / "+g.Name),
				display.Say("Resource group"))
		}
	}
	if len(table.Rows) == 0 && len(unread) > 0 {
		table = nil // it would say that there is none
	}
	note := i18n.M("An account or a resource group can be held to some pools, under “What it may use” on its page.")
	return display.Content{Note: unread.Note(note), Table: table}, err
}
