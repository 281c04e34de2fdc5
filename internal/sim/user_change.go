package sim

import (
	"slices"
	"strings"
)

func init() {
	write(cloudbroker, "user/create", "username! emailaddress!:[] password groups:[] apiaccess:[]int", createUser)
	write(cloudbroker, "user/delete", "username!", deleteUser)
}

// AddUser makes a user with the default groups. The name is taken as it is, with or without an issuer.
func (cloud *Cloud) AddUser(name string, emails ...string) *User {
	user := &User{
		Record: Record{Name: name, Status: statusEnabled, Updated: Stamp{At: cloud.now}}, Emails: emails,
		Groups: []string{userGroup}, APIGroups: cloud.APIGroups.Where(func(g *APIGroup) bool { return g.Default }),
	}
	user.ID = cloud.Users.add(user)
	return user
}

func createUser(c *call) (any, error) {
	name, emails := c.str("username"), c.strs("emailaddress")
	if err := checkName(name); err != nil {
		return nil, err
	}
	if _, err := c.grantee("username"); err == nil {
		return nil, conflict("User %s already exists", name)
	}
	if len(emails) == 0 || slices.ContainsFunc(emails, func(e string) bool { return !strings.Contains(e, "@") }) {
		return nil, badRequest("emailaddress should be a list of e-mail addresses")
	}
	for _, group := range c.strs("groups") {
		if !slices.ContainsFunc(portalGroups, func(g portalGroup) bool { return g.name == group }) {
			return nil, notFound("Could not find group %s", group)
		}
	}
	var access apiGroups
	for _, id := range c.ints("apiaccess") {
		group, err := c.apiGroup(id)
		if err != nil {
			return nil, err
		}
		access = append(access, group)
	}
	user := c.AddUser(name, emails...)
	user.Password = c.str("password")
	if c.has("groups") {
		user.Groups = c.strs("groups")
	}
	if c.has("apiaccess") {
		user.APIGroups = access
	}
	return true, nil
}

// deleteUser takes the user's rights with them, even those of an account's last administrator.
func deleteUser(c *call) (any, error) {
	user, err := c.grantee("username")
	switch {
	case err != nil:
		return nil, err
	case user.Protected:
		return nil, conflict("User %s is protected", user.Name)
	case user == c.user:
		return nil, conflict("You cannot delete yourself")
	}
	for _, account := range c.Accounts.All() {
		account.ACL = account.ACL.without(user)
	}
	for _, group := range c.Groups.All() {
		group.ACL = group.ACL.without(user)
	}
	for _, vm := range c.VMs.All() {
		vm.ACL = vm.ACL.without(user)
	}
	c.discard(&user.Record, true)
	return true, nil
}
