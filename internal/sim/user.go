package sim

import (
	"net/http"
	"slices"
	"strings"
)

const largestUserPage = 100

func init() {
	read(cloudbroker, "user/list", "active:bool by_id:int serviceaccount:bool page:int size:int", listUsers)
	read(cloudapi, "user/authenticate", "username! password!", authenticate).public()
}

// A User is someone whom the controller knows. The Name is the platform's, such as anna@decs3o.
type User struct {
	Record
	Email          string
	Admin          bool
	ServiceAccount bool
	// Denied lists the ends of paths that are refused with 403, since rights are per method.
	Denied []string
}

// User finds a user by login or by platform name.
func (cloud *Cloud) User(name string) *User { return latest(&cloud.Users, platformName(name)) }

func platformName(login string) string { return loginOf(login) + "@" + decs3oIssuer }
func loginOf(name string) string       { return strings.TrimSuffix(name, "@"+decs3oIssuer) }

func (u *User) active() bool { return u.Status == statusEnabled }

// authorize finds the caller and checks that the method is open to them.
func (cloud *Cloud) authorize(username, path string) (*User, error) {
	user := cloud.User(username)
	if user == nil || !user.active() {
		return nil, &refusal{status: http.StatusForbidden, message: "Forbidden", plain: true}
	}
	denied := slices.ContainsFunc(user.Denied, func(suffix string) bool { return strings.HasSuffix(path, suffix) })
	if denied || !user.Admin && strings.HasPrefix(path, "cloudbroker/") {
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

func listUsers(c *call) (any, error) {
	if c.int("size") > largestUserPage {
		return nil, badRequest("size should be at most %d", largestUserPage)
	}
	return paged(c, c.Users.Where(func(u *User) bool {
		return c.wantsID("by_id", u.ID) && c.wantsFlag("active", u.active()) && c.wantsFlag("serviceaccount", u.ServiceAccount)
	}), (*User).wire), nil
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
	w := userWire{
		modelWire: model("user"), ID: u.Name, GUID: u.Name, Active: u.active(), Description: u.Description,
		APIAccess: []int{1}, Groups: []string{"user"}, Emails: []string{u.Email}, LastCheck: unix(u.Updated.At),
		Authkey: secretOf("authkey", u.ID), Password: secretOf("user", u.ID), ServiceAccount: u.ServiceAccount,
	}
	if u.Admin {
		w.APIAccess, w.Groups = append(w.APIAccess, 2), append(w.Groups, "admin")
	}
	return w
}
