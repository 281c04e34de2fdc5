package decort

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// A Right is how much a user may do to an account, a resource group or a VM.
type Right string

// The rights. NoRight is only for checks.
const (
	NoRight    Right = ""
	ReadRight  Right = "R"
	WriteRight Right = "RCX"
	AdminRight Right = "ARCXDU"
)

// A Grant gives a right to a user.
type Grant struct {
	User  string `json:"userGroupId"`
	Right Right  `json:"right"`
	// Type is "U" for a user, and "G" for a group of users.
	Type string `json:"type,omitempty"`
	// Removable comes only with a user's view of an account.
	Removable *bool `json:"canBeDeleted,omitempty"`
}

// Access is the grants on an object, and those that reach it from above.
type Access struct {
	Own         []Grant `json:"computeAcl"`
	FromGroup   []Grant `json:"rgAcl"`
	FromAccount []Grant `json:"accountAcl"`
}

// A Guard is the calls that read and change who has access to one kind.
type Guard struct {
	Read  Getter[Access]
	Grant func(ID, Grant) Call
	// Change is nil where a right can only be revoked and granted anew.
	Change func(ID, Grant) Call
	Revoke func(id ID, user string) Call
	// RevokeWithin also strips the user's rights on all that is inside. It is nil for kinds that cannot.
	RevokeWithin func(id ID, user string) Call
	// Holds is the check that a user has exactly that right on the object itself.
	Holds func(ID, Grant) *Check
}

// The guards.
var (
	AccountGuard = Guard{
		Read: (*Client).accountAccess, Holds: rightCheck("account.right", (*Client).accountAccess),
		Grant: func(id ID, g Grant) Call {
			return onAccountUser("addUser", id, g.User).with(arg("accesstype", g.Right))
		},
		Change: func(id ID, g Grant) Call {
			return onAccount("updateUser", id).with(arg("userId", g.User), arg("accesstype", g.Right))
		},
		Revoke:       func(id ID, user string) Call { return removeAccountUser(id, user, false) },
		RevokeWithin: func(id ID, user string) Call { return removeAccountUser(id, user, true) },
	}
	GroupGuard = Guard{
		Read: (*Client).groupAccess, Holds: rightCheck("group.right", (*Client).ownGroupAccess),
		Grant: func(id ID, g Grant) Call {
			return onGroup("accessGrant", id).reasonInBoth().with(arg("user", g.User), arg("right", g.Right))
		},
		Revoke: func(id ID, user string) Call {
			return onGroup("accessRevoke", id).reasonInBoth().with(arg("user", user))
		},
	}
	VMGuard = Guard{
		Read: (*Client).vmAccess, Holds: rightCheck("vm.right", (*Client).vmAccess),
		Grant: func(id ID, g Grant) Call { return onVMUser("userGrant", id, g.User).with(arg("accesstype", g.Right)) },
		Change: func(id ID, g Grant) Call {
			return onVMUser("userUpdate", id, g.User).with(arg("accesstype", g.Right))
		},
		Revoke: func(id ID, user string) Call { return onVMUser("userRevoke", id, user) },
	}
)

// onAccountUser spells the two methods whose user has another name in cloudbroker.
func onAccountUser(method string, id ID, user string) Call {
	return onAccount(method, id).with(arg("userId", user).only(User), arg("username", user).only(Admin))
}

func removeAccountUser(id ID, user string, within bool) Call {
	return onAccountUser("deleteUser", id, user).with(arg("recursivedelete", within))
}

func onVMUser(method string, id ID, user string) Call {
	return onVM(method, id).with(arg("userName", user))
}

func (c *Client) accountAccess(ctx context.Context, id ID) (Access, error) {
	account, err := c.Account(ctx, id)
	return Access{Own: account.ACL}, err
}

func (c *Client) ownGroupAccess(ctx context.Context, id ID) (Access, error) {
	group, err := c.Group(ctx, id)
	return Access{Own: group.ACL}, err
}

// groupAccess does without the account's grants if the caller has rights on the group alone.
func (c *Client) groupAccess(ctx context.Context, id ID) (Access, error) {
	group, err := c.Group(ctx, id)
	if err != nil {
		return Access{}, err
	}
	account, err := c.Account(ctx, group.AccountID)
	if outOfSight(err) {
		err = nil
	}
	return Access{Own: group.ACL, FromAccount: account.ACL}, err
}

// vmAccess takes the user's reply, which has an envelope, and the admin's, which has none.
func (c *Client) vmAccess(ctx context.Context, id ID) (Access, error) {
	if c.mode == Admin {
		return get[Access](ctx, c, onVM("userList", id))
	}
	reply, err := get[struct{ Data Access }](ctx, c, onVM("userList", id))
	return reply.Data, err
}

func outOfSight(err error) bool { return missing(err) || errors.Is(err, ErrForbidden) }

// rightCheck takes an object that is out of sight for one with no grants, as it is once callers revoke their own right.
func rightCheck(name string, read Getter[Access]) func(ID, Grant) *Check {
	grants := func(c *Client, ctx context.Context, id ID) ([]Grant, error) {
		access, err := read(c, ctx, id)
		if outOfSight(err) {
			return nil, nil
		}
		return access.Own, err
	}
	holds := check(name, grants, func(grants []Grant, want heldRight) bool {
		return RightOf(grants, want.User) == want.Right
	})
	return func(id ID, g Grant) *Check { return holds(id, heldRight{User: g.User, Right: g.Right}) }
}

// heldRight is a Grant as jobs store it in a check.
type heldRight struct {
	User      string `json:"userGroupId"`
	Right     Right  `json:"right"`
	Removable *bool  `json:"canBeDeleted,omitempty"`
}

// RightOf returns the right that some grants give to a user, or NoRight.
func RightOf(grants []Grant, user string) Right {
	if i := slices.IndexFunc(grants, func(g Grant) bool { return strings.EqualFold(g.User, user) }); i >= 0 {
		return grants[i].Right
	}
	return NoRight
}
