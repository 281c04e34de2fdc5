package sim

import (
	"net/http"
	"slices"
	"strings"
)

const (
	largestCappedPage = 100
	userGroup         = "user"
	adminGroup        = "admin"
)

type portalGroup struct{ name, description string }

var portalGroups = []portalGroup{{userGroup, "Uses the portal"}, {adminGroup, "Administers the portal"},
	{"finance", "Reads consumption"}}

func init() {
	read(cloudbroker, "user/list", "active:bool by_id:int serviceaccount:bool page:int size:int", listUsers)
	read(cloudbroker, "user/get", "userId!", getUser)
	read(cloudbroker, "user/getAudit", "username page:int size:int", listUserCalls)
	read(cloudbroker, "group/list", "active!:bool page:int size:int", listPortalGroups)
	read(cloudapi, "user/authenticate", "username! password!", authenticate).public()
}

// A User is someone whom the controller knows. The Name is the platform's, such as anna@decs3o.
type User struct {
	Record
	Emails []string
	// Password is the one given at creation. It opens nothing: the SSO knows only its own people.
	Password string
	// Groups are the portal's. APIGroups decide which methods the user may call.
	Groups                    []string
	APIGroups                 apiGroups
	ServiceAccount, Protected bool
	// Calls are the changes that the user has asked for.
	Calls []Audit
	// Denied lists the ends of paths that are refused with 403, since rights are per method.
	Denied []string
}

// User finds a user by login or by platform name.
func (cloud *Cloud) User(name string) *User { return latest(&cloud.Users, platformName(name)) }

func platformName(login string) string { return loginOf(login) + "@" + decs3oIssuer }
func loginOf(name string) string       { return strings.TrimSuffix(name, "@"+decs3oIssuer) }

func (u *User) active() bool { return u.Status == statusEnabled }

func (u *User) runsPlatform() bool { return u.APIGroups.allow("cloudbroker/*/*") }

// authorize finds the caller and checks that the method is open to them.
func (cloud *Cloud) authorize(username, path string) (*User, error) {
	user := cloud.User(username)
	if user == nil || !user.active() {
		return nil, &refusal{status: http.StatusForbidden, message: "Forbidden", plain: true}
	}
	denied := slices.ContainsFunc(user.Denied, func(suffix string) bool { return strings.HasSuffix(path, suffix) })
	if denied || !user.APIGroups.allow(path) {
		return nil, forbidden("User %s has no access to %s", user.Name, path)
	}
	return user, nil
}

func authenticate(c *call) (any, error) {
	login := loginOf(c.str("username"))
	if !isPassword(login, c.str("password")) {
		return nil, errUnauthorizedText
	}
	return c.issueAuthkey(login), nil
}

// cappedPage is paged for the lists that refuse a large page.
func cappedPage[T, R any](c *call, rows []*T, render func(*T) R) (page[R], error) {
	if c.int("size") > largestCappedPage {
		return page[R]{}, badRequest("size should be at most %d", largestCappedPage)
	}
	return paged(c, rows, render), nil
}

func listUsers(c *call) (any, error) {
	return cappedPage(c, c.Users.Where(func(u *User) bool {
		return u.live() && c.wantsID("by_id", u.ID) && c.wantsFlag("active", u.active()) &&
			c.wantsFlag("serviceaccount", u.ServiceAccount)
	}), (*User).wire)
}

func getUser(c *call) (any, error) {
	user, err := c.grantee("userId")
	if err != nil {
		return nil, err
	}
	return user.wire(), nil
}

type userCallWire struct {
	Call         string  `json:"Call"`
	ResponseTime float64 `json:"Response Time"`
	StatusCode   int     `json:"Status Code"`
	Time         float64 `json:"Time"`
}

// listUserCalls gives the newest first, and the caller's own if no user is named.
func listUserCalls(c *call) (reply any, err error) {
	user := c.user
	if c.has("username") {
		if user, err = c.grantee("username"); err != nil {
			return nil, err
		}
	}
	calls := each(user.Calls, func(a Audit) *Audit { return &a })
	slices.SortStableFunc(calls, func(a, b *Audit) int { return b.At.Compare(a.At) })
	found, err := cappedPage(c, calls, func(a *Audit) userCallWire {
		w := a.wire()
		return userCallWire{w.Call, w.ResponseTime, w.StatusCode, w.Timestamp}
	})
	return found.Data, err
}

type portalGroupWire struct {
	ID          string    `json:"ID"`
	CKey        string    `json:"_ckey"`
	Meta        [4]any    `json:"meta"`
	Active      bool      `json:"active"`
	Description string    `json:"description"`
	Domain      string    `json:"domain"`
	GID         int       `json:"gid"`
	GUID        string    `json:"guid"`
	LastCheck   int64     `json:"lastcheck"`
	Roles       emptyList `json:"roles"`
	Users       []string  `json:"users"`
}

func listPortalGroups(c *call) (any, error) {
	var groups []*portalGroup
	if c.bool("active") {
		groups = each(portalGroups, func(g portalGroup) *portalGroup { return &g })
	}
	return cappedPage(c, groups, func(g *portalGroup) portalGroupWire {
		members := c.Users.Where(func(u *User) bool { return u.live() && slices.Contains(u.Groups, g.name) })
		return portalGroupWire{ID: g.name, GUID: g.name, Meta: model("group").Meta, Active: true,
			Description: g.description, Users: each(members, nameOf)}
	})
}

type userWire struct {
	modelWire
	ID             string    `json:"id"`
	GUID           string    `json:"guid"`
	GID            int       `json:"gid"`
	Active         bool      `json:"active"`
	APIAccess      []int     `json:"apiaccess"`
	Authkey        string    `json:"authkey"`
	AuthKeys       emptyList `json:"AuthKeys"`
	Data           string    `json:"data"`
	Description    string    `json:"description"`
	Domain         string    `json:"domain"`
	Emails         []string  `json:"emails"`
	Groups         []string  `json:"groups"`
	LastCheck      int64     `json:"lastcheck"`
	Mobile         emptyList `json:"mobile"`
	Password       string    `json:"password"`
	Protected      bool      `json:"protected"`
	Roles          emptyList `json:"roles"`
	ServiceAccount bool      `json:"serviceaccount"`
	XMPP           emptyList `json:"xmpp"`
}

func (u *User) wire() userWire {
	return userWire{
		modelWire: model("user"), ID: u.Name, GUID: u.Name, Active: u.active(), Description: u.Description,
		APIAccess: ids(u.APIGroups), Groups: listOf(u.Groups), Emails: listOf(u.Emails), LastCheck: unix(u.Updated.At),
		Authkey: secretOf("authkey", u.ID), Password: secretOf("user", u.ID), ServiceAccount: u.ServiceAccount,
		Protected: u.Protected,
	}
}
