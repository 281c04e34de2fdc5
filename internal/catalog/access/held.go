package access

import (
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file finds the rights that a user holds. No method lists them, so they come from the lists of all that has any.

// A Held is a user's right on one account, group or VM.
type Held struct {
	Kind string
	decort.Object
	// Owner is zero for an account.
	Owner decort.Owner
	Right decort.Right
	// OnlyAdmin is set for an account that has no other administrator.
	OnlyAdmin bool
	guard     decort.Guard
}

// RevokeStep takes the right away. With within, an account's step takes those on its groups and VMs too.
func (h Held) RevokeStep(user string, within bool) plan.Step {
	if within && h.guard.RevokeWithin != nil {
		return revokeStep(h.guard, h.Object, user, h.guard.RevokeWithin)
	}
	return revokeStep(h.guard, h.Object, user, h.guard.Revoke)
}

// AffectLost names it as something that loses the user.
func (h Held) AffectLost(p *plan.Plan) {
	p.Affect(h.Kind, h.Object, "loses a user with the right: %s", RightValue(h.Right).Text)
}

// AffectKept names it as something on which the user keeps the right.
func (h Held) AffectKept(p *plan.Plan, user string) {
	p.Affect(h.Kind, h.Object, "%s keeps the right here: %s", user, RightValue(h.Right).Text)
}

// Contains reports whether the other is a group or a VM inside it.
func (h Held) Contains(other Held) bool {
	return h.Kind == kinds.Account && other.Owner.AccountID == h.ID ||
		h.Kind == kinds.Group && other.Kind == kinds.VM && other.Owner.GroupID == h.ID
}

// Rights are the grants that a survey has read. They include the recycle bin, as a restore brings its rights back.
type Rights struct {
	accounts, deletedAccounts []decort.Account
	groups                    []decort.Group
	vms                       []decort.VMRights
	// Unread is for the survey's result.
	Unread survey.Unread
}

// AccountsTitle is what Unread has if the accounts could not be listed.
const AccountsTitle i18n.Key = "Accounts"

// OnAccounts reads the grants on all accounts.
func (r *Rights) OnAccounts(s *survey.Survey) {
	survey.List(s, AccountsTitle, &r.accounts, (*decort.Client).Accounts, decort.Query{}, survey.Live)
	survey.List(s, "Deleted accounts", &r.deletedAccounts, (*decort.Client).Accounts, decort.Query{Deleted: true},
		func(a decort.Account) bool { return a.Status == decort.Deleted })
}

// OnGroups reads the grants on the groups of an account, or of all if it is 0.
func (r *Rights) OnGroups(s *survey.Survey, account decort.ID) {
	survey.List(s, "Resource groups", &r.groups, (*decort.Client).Groups,
		decort.Query{AccountID: account, WithDeleted: true},
		func(g decort.Group) bool { return account == 0 || g.AccountID == account })
}

// OnVMs reads the grants on the VMs of an account or a group, or on all if the owner is zero.
func (r *Rights) OnVMs(s *survey.Survey, in decort.Owner) {
	q := decort.Query{AccountID: in.AccountID, GroupID: in.GroupID, WithDeleted: true}
	survey.List(s, "Virtual machines", &r.vms, (*decort.Client).VMRights, q, func(vm decort.VMRights) bool {
		return (in.AccountID == 0 || vm.AccountID == in.AccountID) && (in.GroupID == 0 || vm.GroupID == in.GroupID)
	})
}

// Of lists a user's rights: on accounts, then on groups, then on VMs.
func (r Rights) Of(user string) (all []Held) {
	add := func(h Held, acl []decort.Grant) {
		if h.Right = decort.RightOf(acl, user); h.Right != decort.NoRight {
			all = append(all, h)
		}
	}
	for _, a := range slices.Concat(r.accounts, r.deletedAccounts) {
		add(Held{Kind: kinds.Account, Object: a.Object, guard: decort.AccountGuard,
			OnlyAdmin: survey.Live(a) && IsOnlyAdmin(a.ACL, user)}, a.ACL)
	}
	for _, g := range r.groups {
		add(Held{Kind: kinds.Group, Object: g.Object, Owner: g.Owner, guard: decort.GroupGuard}, g.ACL)
	}
	for _, vm := range r.vms {
		add(Held{Kind: kinds.VM, Object: vm.Object, Owner: vm.Owner, guard: decort.VMGuard}, vm.ACL.Grants)
	}
	return all
}

// garbled tells of the VMs whose grants came in an unknown form, if there are any.
func (r Rights) garbled() i18n.Message {
	count := 0
	for _, vm := range r.vms {
		if !vm.ACL.Whole {
			count++
		}
	}
	if count == 0 {
		return i18n.Message{}
	}
	return i18n.M("Some rights on %s {VM|VMs} could not be read from the list. A VM's Access tab has them all.", count)
}

// Gaps says, for a page, what could not be read. It is zero if all could.
func (r Rights) Gaps() i18n.Message { return r.Unread.Note(r.garbled()) }

// WarnOfGaps says the same in a plan.
func (r Rights) WarnOfGaps(p *plan.Plan) {
	r.Unread.Warn(p)
	if garbled := r.garbled(); !garbled.IsZero() {
		p.Warnings = append(p.Warnings, garbled)
	}
}

// AffectKeptBelow names the rights inside something that are greater than what the user is left with on it.
func AffectKeptBelow(p *plan.Plan, below []Held, user string, left decort.Right) {
	below = slices.DeleteFunc(slices.Clone(below), func(h Held) bool { return compareRights(h.Right, left) <= 0 })
	for _, h := range below {
		h.AffectKept(p, user)
	}
	if len(below) > 0 {
		p.Warn("%s keeps the rights that were given on what is inside it.", user)
	}
}
