package decort

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// A PlatformUser is someone whom the controller knows. Their password and keys come with every reply, and are dropped.
type PlatformUser struct {
	Object
	// ID is the name, such as alice@decs3o. There is no number.
	ID             string   `json:"id"`
	Active         bool     `json:"active"`
	Description    string   `json:"description"`
	Emails         []string `json:"emails"`
	Groups         []string `json:"groups"`
	APIGroupIDs    []ID     `json:"apiaccess"`
	Protected      bool     `json:"protected"`
	ServiceAccount bool     `json:"serviceaccount"`
}

// UnmarshalJSON gives a user the name and status that records of other kinds have.
func (u *PlatformUser) UnmarshalJSON(data []byte) error {
	type plain PlatformUser
	err := json.Unmarshal(data, (*plain)(u))
	u.Name, u.Status = u.ID, Disabled
	if u.Active {
		u.Status = Enabled
	}
	return err
}

// Key is the user's name.
func (u PlatformUser) Key() string { return u.ID }

// Users lists users, in admin mode. The method has no filter by name, so a search reads them all.
func (c *Client) Users(ctx context.Context, q Query) (Page[PlatformUser], error) {
	method := call("user/list").with(arg("active", Status(q.State) == Enabled).when(q.State != ""))
	switch {
	case q.ID != 0:
		return Page[PlatformUser]{}, nil
	case q.Name == "":
		return cappedList[PlatformUser](ctx, c, method, q)
	}
	all, err := cappedList[PlatformUser](ctx, c, method, Query{})
	return pageOf(slices.DeleteFunc(all.Items, func(u PlatformUser) bool {
		return !anyContains(q.Name, append([]string{u.Name, u.Description}, u.Emails...)...)
	}), q), err
}

func anyContains(part string, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(part))
	})
}

// PlatformUser reads one user by their exact name.
func (c *Client) PlatformUser(ctx context.Context, name string) (PlatformUser, error) {
	user, err := get[PlatformUser](ctx, c, call("user/get").with(arg("userId", name)))
	if err != nil || user.ID != "" {
		return user, err
	}
	// A controller may answer null for a user whom it lacks. So may a gateway, so the list decides.
	users, err := c.Users(ctx, Query{Name: name})
	if err != nil {
		return PlatformUser{}, err
	}
	at := slices.IndexFunc(users.Items, func(u PlatformUser) bool { return u.ID == name })
	if at < 0 {
		return PlatformUser{}, &Error{Kind: ErrNotFound}
	}
	return users.Items[at], nil
}

// UsersCalled finds the users with a name, in any case and with or without its issuer.
func (c *Client) UsersCalled(ctx context.Context, name string) ([]PlatformUser, error) {
	return All(ctx, c, (*Client).Users, Query{}, func(u PlatformUser) bool {
		at := strings.LastIndex(u.Name, "@")
		return strings.EqualFold(u.Name, name) || at > 0 && strings.EqualFold(u.Name[:at], name)
	})
}

// A userCall is an AuditEntry as user/getAudit spells it. The status may be a number, text or null.
type userCall struct {
	Call   string          `json:"Call"`
	Status json.RawMessage `json:"Status Code"`
	At     Unix            `json:"Time"`
}

// UserAudit lists the first calls that the platform gives of those that a user
// made. An entry's Status is 0 if it is not known.
func (c *Client) UserAudit(ctx context.Context, name string, most int) ([]AuditEntry, error) {
	page, err := cappedList[userCall](ctx, c, call("user/getAudit").with(arg("username", name)), Query{Size: most})
	entries := make([]AuditEntry, len(page.Items))
	for i, made := range page.Items {
		status, _ := strconv.Atoi(unquote(made.Status))
		entries[i] = AuditEntry{Call: made.Call, Status: status, At: made.At, User: name}
	}
	return entries, err
}

// A PortalGroup is a role in the platform's own portal.
type PortalGroup struct {
	Name string `json:"id"`
}

// PortalGroups lists the groups that a new user can be put in.
func (c *Client) PortalGroups(ctx context.Context, q Query) (Page[PortalGroup], error) {
	return cappedList[PortalGroup](ctx, c, call("group/list").with(arg("active", true)), q)
}

// A NewUser is what a user is created from. With no groups of a sort, the platform gives its default ones.
type NewUser struct {
	Name, Password string
	Emails, Groups []string
	APIGroupIDs    []ID
}

// CreateUser makes a user. Its reply is only true.
func CreateUser(u NewUser) Call {
	return call("user/create").
		with(arg("username", u.Name), args("emailaddress", u.Emails), opt("password", u.Password).secret(),
			opts("groups", u.Groups), opts("apiaccess", u.APIGroupIDs))
}

// DeleteUser removes a user for good.
func DeleteUser(name string) Call { return call("user/delete").with(arg("username", name)) }

// userCheck declares a condition on a user. One who cannot be found is the zero user.
func userCheck[W any](name string, holds func(PlatformUser, W) bool) func(user string, want W) *Check {
	return namedCheck(name, func(c *Client, ctx context.Context, key string) (PlatformUser, error) {
		user, err := c.PlatformUser(ctx, key)
		if missing(err) {
			return PlatformUser{}, nil
		}
		return user, err
	}, holds)
}

// UserActive is the check that a user exists and is active, or is not.
// A platform may keep a deleted user as an inactive one.
var UserActive = userCheck("user.active", func(u PlatformUser, want bool) bool { return u.Active == want })
