package decort

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// An APIGroup opens some of the controller's methods to its members.
type APIGroup struct {
	Object
	// A user's groups have Desc. The groups' own methods spell it Decs.
	Desc    string `json:"desc,omitempty"`
	Decs    string `json:"decs,omitempty"`
	Default bool   `json:"default,omitempty"`
}

// Description is whichever spelling came.
func (g APIGroup) Description() string { return cmp.Or(g.Desc, g.Decs) }

// APIGroups lists API access groups, in admin mode.
func (c *Client) APIGroups(ctx context.Context, q Query) (Page[APIGroup], error) {
	return cappedList[APIGroup](ctx, c, call("apiaccess/list").with(opt("by_id", q.ID), opt("name", q.Name)), q)
}

// APIGroup reads one API access group.
func (c *Client) APIGroup(ctx context.Context, id ID) (APIGroup, error) {
	return get[APIGroup](ctx, c, call("apiaccess/get").with(arg("apiaccessId", id)))
}

// APIGroupsOf lists the groups that a user is in.
func (c *Client) APIGroupsOf(ctx context.Context, user string) ([]APIGroup, error) {
	return items[APIGroup](ctx, c, call("user/apiaccessList").with(arg("userId", user)))
}

// OpenMethods are those that a user may call in one part of the API, such as cloudapi/compute. None means all.
type OpenMethods struct {
	Part    string
	Methods []string
}

// MethodsOf lists what a user's groups together allow, in order of part.
func (c *Client) MethodsOf(ctx context.Context, user string) ([]OpenMethods, error) {
	apis, err := get[map[string]map[string]json.RawMessage](ctx, c, call("user/apiList").with(arg("userId", user)))
	var open []OpenMethods
	for _, api := range slices.Sorted(maps.Keys(apis)) {
		open = append(open, openIn(api, apis[api])...)
	}
	return open, err
}

// openIn reads an API group's entry: the flag ALL, beside a list of methods for each part.
func openIn(api string, parts map[string]json.RawMessage) (open []OpenMethods) {
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		if strings.EqualFold(part, "all") && string(parts[part]) == "true" {
			return []OpenMethods{{Part: api}}
		}
		var methods []string
		if json.Unmarshal(parts[part], &methods) == nil && len(methods) > 0 {
			open = append(open, OpenMethods{api + "/" + part, methods})
		}
	}
	return open
}

// JoinAPIGroup adds a user to a group.
func JoinAPIGroup(user string, group ID) Call { return onMembership("apiaccessJoin", user, group) }

// LeaveAPIGroup takes a user out of a group.
func LeaveAPIGroup(user string, group ID) Call { return onMembership("apiaccessLeave", user, group) }

func onMembership(method, user string, group ID) Call {
	return call("user/"+method).with(arg("userId", user), arg("apiaccessId", group))
}

// Checks that a user is in an API access group, and is not.
var (
	UserIn = userCheck("user.in", func(u PlatformUser, group ID) bool {
		return slices.Contains(u.APIGroupIDs, group)
	})
	UserNotIn = userCheck("user.not_in", func(u PlatformUser, group ID) bool {
		return !slices.Contains(u.APIGroupIDs, group)
	})
)
