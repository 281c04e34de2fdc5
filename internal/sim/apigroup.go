package sim

import (
	"maps"
	"path"
	"slices"
	"strings"
)

func init() {
	read(cloudbroker, "apiaccess/list", "by_id:int name status page:int size:int", listAPIGroups)
	read(cloudbroker, "apiaccess/get", "apiaccessId!:int", getAPIGroup)
	read(cloudbroker, "user/apiaccessList", "userId!", listAPIGroupsOfUser)
	read(cloudbroker, "user/apiList", "userId!", listMethodsOfUser)
	write(cloudbroker, "user/apiaccessJoin", "userId! apiaccessId!:int", joinAPIGroup)
	write(cloudbroker, "user/apiaccessLeave", "userId! apiaccessId!:int", leaveAPIGroup)
}

// An APIGroup opens some methods to its members.
type APIGroup struct {
	Record
	// Methods are patterns of paths, such as cloudbroker/compute/*.
	Methods []string
	// Default groups are given to a new user who is given no other.
	Default bool
}

// APIGroup finds an API access group by name.
func (cloud *Cloud) APIGroup(name string) *APIGroup { return latest(&cloud.APIGroups, name) }

type apiGroups []*APIGroup

func (groups apiGroups) allow(method string) bool {
	for _, group := range groups {
		for _, pattern := range group.Methods {
			if matched, _ := path.Match(pattern, method); matched { // the patterns are our own
				return true
			}
		}
	}
	return false
}

func (c *call) apiGroup(id int) (*APIGroup, error) {
	if group := c.APIGroups.Get(id); group != nil && group.live() {
		return group, nil
	}
	return nil, missing("apiaccess group", id)
}

func listAPIGroups(c *call) (any, error) {
	return cappedPage(c, c.APIGroups.Where(func(g *APIGroup) bool {
		return c.wantsID("by_id", g.ID) && c.wantsPart("name", g.Name) && c.wantsStatus(g.Status, "")
	}), c.apiGroupWire)
}

func getAPIGroup(c *call) (any, error) {
	group, err := c.apiGroup(c.int("apiaccessId"))
	if err != nil {
		return nil, err
	}
	return c.apiGroupWire(group), nil
}

func listAPIGroupsOfUser(c *call) (any, error) {
	user, err := c.grantee("userId")
	if err != nil {
		return nil, err
	}
	type item struct {
		ID   int    `json:"id"`
		Name string `json:"name"`
		Desc string `json:"desc"`
	}
	return each(user.APIGroups, func(g *APIGroup) item { return item{g.ID, g.Name, g.Description} }), nil
}

func listMethodsOfUser(c *call) (any, error) {
	user, err := c.grantee("userId")
	if err != nil {
		return nil, err
	}
	return c.methodsWire(user.APIGroups), nil
}

func (c *call) membership() (*User, *APIGroup, error) {
	user, err := c.grantee("userId")
	if err != nil {
		return nil, nil, err
	}
	group, err := c.apiGroup(c.int("apiaccessId"))
	return user, group, err
}

func joinAPIGroup(c *call) (any, error) {
	user, group, err := c.membership()
	if err != nil {
		return nil, err
	}
	if slices.Contains(user.APIGroups, group) {
		return nil, conflict("User %s is already in apiaccess group %d", user.Name, group.ID)
	}
	user.APIGroups = append(user.APIGroups, group)
	return true, nil
}

func leaveAPIGroup(c *call) (any, error) {
	user, group, err := c.membership()
	if err != nil {
		return nil, err
	}
	i := slices.Index(user.APIGroups, group)
	if i < 0 {
		return nil, conflict("User %s is not in apiaccess group %d", user.Name, group.ID)
	}
	user.APIGroups = slices.Delete(user.APIGroups, i, i+1)
	return true, nil
}

type apiGroupWire struct {
	identityWire
	historyWire
	placeWire
	APIs methodsWire `json:"apis"`
	// The contract does spell it so.
	Description string `json:"decs"`
	Default     bool   `json:"default"`
	Protected   bool   `json:"protected"`
}

func (c *call) apiGroupWire(g *APIGroup) apiGroupWire {
	return apiGroupWire{g.identity(), g.history(), placeWire{GUID: g.ID}, c.methodsWire(apiGroups{g}), g.Description,
		g.Default, g.Default}
}

// methodsWire is keyed by API group. Each has "ALL", and unless that is true, a list of methods for each of its parts.
type methodsWire map[string]map[string]any

func (c *call) methodsWire(groups apiGroups) methodsWire {
	wire := methodsWire{}
	for _, api := range []string{"cloudapi", "cloudbroker", "libcloud", "system"} {
		wire[api] = map[string]any{"ALL": groups.allow(api + "/*/*")}
	}
	for _, route := range slices.Sorted(maps.Keys(routes)) {
		api, rest, _ := strings.Cut(route, "/")
		part, method, _ := strings.Cut(rest, "/")
		if groups.allow(route) && !groups.allow(api+"/*/*") && c.version >= routes[route].since {
			listed, _ := wire[api][part].([]string)
			wire[api][part] = append(listed, method)
		}
	}
	return wire
}
