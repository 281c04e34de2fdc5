package decort

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// rightsInOrder has each right after those that it includes.
var rightsInOrder = []Right{ReadRight, WriteRight, AdminRight}

// Includes reports whether a right allows all that another does.
func (r Right) Includes(other Right) bool {
	return slices.Index(rightsInOrder, r) >= slices.Index(rightsInOrder, other)
}

// As returns a client that knows whose token it has, such as "anna@decs3o".
func (c *Client) As(user string) *Client {
	named := *c
	named.user = user
	return &named
}

// User is the name that As gave.
func (c *Client) User() string { return c.user }

const legacySuffix = "@legacy"

// loginOf is what stands before a name's issuer, or "" if it has none.
func loginOf(name string) string { return name[:max(strings.LastIndex(name, "@"), 0)] }

// isUser reports whether a name of the platform's may be that of a user of the console. The platform has its own
// word for an issuer that is a URL, and none for a legacy user's, so there only the logins can be compared.
func isUser(user, name string) bool {
	login := loginOf(user)
	if strings.Contains(user[len(login):], "/") {
		return login != "" && strings.EqualFold(loginOf(name), login)
	}
	return user != "" && strings.EqualFold(name, strings.TrimSuffix(user, legacySuffix))
}

// OwnName finds the platform's name for the client's user. It is for admins, and is "" if there is not just one.
func (c *Client) OwnName(ctx context.Context) (string, error) {
	users, err := c.UsersCalled(ctx, loginOf(c.user))
	users = slices.DeleteFunc(users, func(u PlatformUser) bool { return !isUser(c.user, u.Name) })
	if len(users) != 1 {
		return "", err
	}
	return users[0].Name, err
}

// RightAmong is the greatest right that some grants give to the client's user. It is NoRight if they do not settle
// that: they do not name the user, or a group of users or a right that we do not know may give more.
func (c *Client) RightAmong(grants []Grant) Right {
	own, possible := NoRight, NoRight
	for _, g := range grants {
		named, known := isUser(c.user, g.User), slices.Contains(rightsInOrder, g.Right)
		switch {
		case (named || g.Type == "G") && !known:
			return NoRight
		case g.Type == "G" && g.Right.Includes(possible):
			possible = g.Right
		case named && g.Right.Includes(own):
			own = g.Right
		}
	}
	if !own.Includes(possible) {
		return NoRight
	}
	return own
}

func (c *Client) mayWrite(a Account) bool { return c.RightAmong(a.ACL) != ReadRight }

// onlyReads reports whether the user may read and no more, in every account and group.
func (c *Client) onlyReads(ctx context.Context) bool {
	accounts, err := All(ctx, c, (*Client).Accounts, Query{}, c.mayWrite)
	if err != nil || len(accounts) > 0 {
		return false
	}
	groups, err := All(ctx, c, (*Client).Groups, Query{}, func(g Group) bool {
		return c.RightAmong(append(g.ACL,
			Grant{User: strings.TrimSuffix(c.user, legacySuffix), Right: ReadRight})) != ReadRight
	})
	return err == nil && len(groups) == 0
}

// EveryGrant is the grants that reach a VM or a cluster from all levels. Only a user's get has them.
type EveryGrant []Grant

// UnmarshalJSON passes over the array that a list has under the same key, which is the object's own grants alone.
func (all *EveryGrant) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	var levels struct {
		Access
		OfCluster []Grant `json:"k8sAcl"`
	}
	err := json.Unmarshal(data, &levels)
	*all = slices.Concat(levels.Own, levels.OfCluster, levels.FromGroup, levels.FromAccount)
	return err
}
