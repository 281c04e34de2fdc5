package kinds

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// StandingOf is the standing of a record that has no access list of its own.
func StandingOf[T Owned](ctx context.Context, c *decort.Client, record T) resource.Standing {
	return StandingIn(ctx, c, record.OwnedBy(), nil)
}

// StandingIn is the standing of something in an account or a group.
// every is all the grants that reach it, if its record tells them.
func StandingIn(ctx context.Context, c *decort.Client, owner decort.Owner, every []decort.Grant) resource.Standing {
	h := readHolders(ctx, c, owner)
	if len(every) > 0 {
		h.grants, h.unread = every, false
	}
	return h.standing(c)
}

// AccountStanding is that of an account's own page, and of what is to be made in the account.
func AccountStanding(_ context.Context, c *decort.Client, a decort.Account) resource.Standing {
	return holders{account: a.Object, grants: a.ACL}.standing(c)
}

// GroupStanding is that of a group's own page, and of what is to be made in the group.
func GroupStanding(ctx context.Context, c *decort.Client, g decort.Group) resource.Standing {
	h := readHolders(ctx, c, decort.Owner{AccountID: g.AccountID})
	h.group, h.grants = g.Object, slices.Concat(h.grants, g.ACL)
	return h.standing(c)
}

// holders are the account and the group that something is in, as far as the caller can read them.
type holders struct {
	account, group decort.Object
	grants         []decort.Grant
	// unread is set if a list that may give the caller more could not be read.
	unread bool
}

func readHolders(ctx context.Context, c *decort.Client, owner decort.Owner) holders {
	var account decort.Account
	var group decort.Group
	var accountErr, groupErr error
	var reading sync.WaitGroup
	if owner.AccountID > 0 {
		reading.Go(func() { account, accountErr = c.Account(ctx, owner.AccountID) })
	}
	if owner.GroupID > 0 {
		group, groupErr = c.GroupAccess(ctx, owner.GroupID)
	}
	reading.Wait()
	if owner.AccountID <= 0 && group.AccountID > 0 { // a balancer names no account
		account, accountErr = c.Account(ctx, group.AccountID)
	}
	// To someone with no right on it, an account or a group does not exist.
	failed := func(err error) bool { return err != nil && !errors.Is(err, decort.ErrNotFound) }
	return holders{account: account.Object, group: group.Object, grants: slices.Concat(account.ACL, group.ACL),
		unread: failed(accountErr) || failed(groupErr)}
}

// standing bars nothing in admin mode, where rights are per method and a suspended customer still needs care.
func (h holders) standing(c *decort.Client) (s resource.Standing) {
	say := func(kind string, o decort.Object, key i18n.Key) display.Value {
		return display.Value{Text: i18n.M(key, o.Name), Link: display.Ref{Kind: kind, ID: o.Key()}}
	}
	switch {
	case h.account.Status == decort.Disabled:
		s.Suspended = say(Account, h.account,
			"The account %s is suspended. Only the platform's administrators can put it back in service.")
	case h.account.Status == decort.Deleted:
		s.Suspended = say(Account, h.account, "The account %s is in the recycle bin. Restore that first.")
	case h.group.Status == decort.Disabled:
		s.Suspended = say(Group, h.group, "The resource group %s is disabled. Enable that first.")
	case h.group.Status == decort.Deleted:
		s.Suspended = say(Group, h.group, "The resource group %s is in the recycle bin. Restore that first.")
	}
	if c.Mode() == decort.User {
		s.Halted = !s.Suspended.IsZero()
		if !h.unread {
			s.Right = c.RightAmong(h.grants)
		}
	}
	return s
}

// OwnPage adapts a holder's standing to its own actions, which its own state decides on.
func OwnPage[T decort.Record](kind string, read resource.StandingReader[T]) resource.StandingReader[T] {
	return func(ctx context.Context, c *decort.Client, holder T) resource.Standing {
		s := read(ctx, c, holder)
		s.Halted = s.Halted && s.Suspended.Link.Kind != kind
		return s
	}
}

// DiskStanding counts the rights on the VMs that hold the disk, which may be more than those on its account.
func DiskStanding(ctx context.Context, c *decort.Client, d decort.Disk) resource.Standing {
	standing := StandingOf(ctx, c, d)
	for _, id := range slices.Sorted(maps.Keys(d.VMs)) {
		if standing.Right == decort.ReadRight {
			vm, _ := c.VM(ctx, id) // one that cannot be read leaves it to the controller
			standing.Right = c.RightAmong(vm.Grants)
		}
	}
	return standing
}

// StandingAnywhere is that of something to be made in any of the caller's accounts.
func StandingAnywhere(ctx context.Context, c *decort.Client, _ resource.New) resource.Standing {
	accounts, _ := c.Accounts(ctx, decort.Query{}) // with none, the controller decides
	mayWrite := func(a decort.Account) bool { return c.RightAmong(a.ACL) != decort.ReadRight }
	if len(accounts.Items) == 0 || slices.ContainsFunc(accounts.Items, mayWrite) {
		return resource.Standing{}
	}
	return resource.Standing{Right: decort.ReadRight}
}
