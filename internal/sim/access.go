package sim

import "slices"

func init() {
	const right = "!:R|RCX|ARCXDU"
	write(cloudapi, "account/addUser", "accountId!:int userId! accesstype"+right,
		grantAccess(accountACL, "userId", "accesstype"))
	write(cloudbroker, "account/addUser", "accountId!:int username! accesstype"+right,
		grantAccess(accountACL, "username", "accesstype"))
	write(both, "account/updateUser", "accountId!:int userId! accesstype"+right, updateAccess(accountACL, "userId"))
	write(cloudapi, "account/deleteUser", "accountId!:int userId! recursivedelete:bool", removeAccountUser("userId"))
	write(cloudbroker, "account/deleteUser", "accountId!:int username! recursivedelete!:bool",
		removeAccountUser("username"))

	write(both, "rg/accessGrant", "rgId!:int user! reason right"+right, grantAccess(groupACL, "user", "right"))
	write(both, "rg/accessRevoke", "rgId!:int user! reason", revokeAccess(groupACL, "user"))

	read(both, "compute/userList", "computeId!:int", listVMUsers)
	write(both, "compute/userGrant", "computeId!:int userName! accesstype"+right,
		grantAccess(vmACL, "userName", "accesstype"))
	write(both, "compute/userUpdate", "computeId!:int userName! accesstype"+right, updateAccess(vmACL, "userName"))
	write(both, "compute/userRevoke", "computeId!:int userName!", revokeAccess(vmACL, "userName"))
}

// An aclFinder finds the ACL that a call names, if the caller may change it.
type aclFinder func(*call) (*ACL, error)

func accountACL(c *call) (*ACL, error) {
	account, err := c.accountToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	return &account.ACL, nil
}

func groupACL(c *call) (*ACL, error) {
	group, err := c.groupToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	return &group.ACL, nil
}

func vmACL(c *call) (*ACL, error) {
	vm, err := c.vm(RightAdmin)
	if err != nil {
		return nil, err
	}
	return &vm.ACL, vm.checkStatus(statusDisabled)
}

// grantee finds a user by the exact platform name.
func (c *call) grantee(param string) (*User, error) {
	user := c.Users.Find(func(u *User) bool { return u.Name == c.str(param) && u.live() })
	if user == nil {
		return nil, notFound("Could not find user %s", c.str(param))
	}
	return user, nil
}

func (c *call) right(param string) Right {
	return Right(slices.Index(rightNames, c.str(param)))
}

// existingGrant finds the ACL that the call names, and the named user's entry in it.
func (c *call) existingGrant(find aclFinder, userParam string) (*ACL, *Grant, error) {
	acl, err := find(c)
	if err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(*acl, func(g Grant) bool { return g.User.Name == c.str(userParam) })
	if i < 0 {
		return nil, nil, notFound("User %s has no access to change", c.str(userParam))
	}
	return acl, &(*acl)[i], nil
}

// checkKeepsAdmin refuses to leave an account with no administrator.
func (c *call) checkKeepsAdmin(acl ACL, user *User) error {
	if c.has("accountId") && !acl.hasAdminBesides(user) {
		return badRequest("User %s is the last administrator of the account", user.Name)
	}
	return nil
}

// grantAccess refuses a user who is in the ACL already.
func grantAccess(find aclFinder, userParam, rightParam string) handler {
	return func(c *call) (any, error) {
		acl, err := find(c)
		if err != nil {
			return nil, err
		}
		user, err := c.grantee(userParam)
		if err != nil {
			return nil, err
		}
		if acl.rightOf(user) != RightNone {
			return nil, conflict("User %s already has access", user.Name)
		}
		*acl = append(*acl, Grant{user, c.right(rightParam)})
		return true, nil
	}
}

func updateAccess(find aclFinder, userParam string) handler {
	return func(c *call) (any, error) {
		acl, grant, err := c.existingGrant(find, userParam)
		if err == nil && c.right("accesstype") != RightAdmin {
			err = c.checkKeepsAdmin(*acl, grant.User)
		}
		if err != nil {
			return nil, err
		}
		grant.Right = c.right("accesstype")
		return true, nil
	}
}

func revokeAccess(find aclFinder, userParam string) handler {
	return func(c *call) (any, error) {
		acl, grant, err := c.existingGrant(find, userParam)
		if err == nil {
			err = c.checkKeepsAdmin(*acl, grant.User)
		}
		if err != nil {
			return nil, err
		}
		*acl = acl.without(grant.User)
		return true, nil
	}
}

// removeAccountUser also strips rights on groups and VMs, unless recursivedelete is false.
func removeAccountUser(userParam string) handler {
	revoke := revokeAccess(accountACL, userParam)
	return func(c *call) (any, error) {
		if reply, err := revoke(c); err != nil || !c.boolOr("recursivedelete", true) {
			return reply, err
		}
		account, user := c.Accounts.Get(c.int("accountId")), c.User(c.str(userParam))
		for _, group := range c.groupsOf(account) {
			group.ACL = group.ACL.without(user)
		}
		for _, vm := range c.VMs.Where(func(vm *VM) bool { return vm.Group.Account == account }) {
			vm.ACL = vm.ACL.without(user)
		}
		return true, nil
	}
}

// textGrantWire is a grant on a VM as an admin gets it, with a flag that is text.
type textGrantWire struct {
	grantWire
	Explicit string `json:"explicit"`
}

func listVMUsers(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	inherited := vm.Group.inheritedACL()
	if c.broker {
		return struct {
			Account []grantWire     `json:"accountACL"`
			Group   []grantWire     `json:"rgACL"`
			Compute []textGrantWire `json:"computeACL"`
		}{inherited.AccountACL, inherited.RGACL,
			each(vm.ACL, func(g Grant) textGrantWire { return textGrantWire{g.wire(), "True"} })}, nil
	}
	return struct {
		Data       vmACLWire `json:"data"`
		EntryCount int       `json:"entryCount"`
	}{vmACLWire{inherited, vm.ACL.wire()}, len(inherited.AccountACL) + len(inherited.RGACL) + len(vm.ACL)}, nil
}
