package decort

import "context"

// A Group is a resource group: the part of an account in which VMs live.
type Group struct {
	Object
	Owner
	Allowance
	Description      string  `json:"desc"`
	GID              ID      `json:"gid"`
	ACL              []Grant `json:"acl"`
	DefaultNetType   DefNet  `json:"def_net_type"`
	DefaultNetID     ID      `json:"def_net_id"`
	RegisterComputes bool    `json:"registerComputes"`
	VMIDs            []ID    `json:"vms"`
	// Use comes only from GroupsWithUse.
	Use *Usage `json:"-"`
}

// DefNet is the type of a group's default network.
type DefNet string

// The types of default network.
const (
	DefNetPrivate DefNet = "PRIVATE"
	DefNetPublic  DefNet = "PUBLIC"
	DefNetNone    DefNet = "NONE"
)

// Groups lists resource groups.
func (c *Client) Groups(ctx context.Context, q Query) (Page[Group], error) {
	return list[Group](ctx, c, listOrDeleted("rg", q, opt("status", q.State)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("accountId", q.AccountID),
		opt("includedeleted", q.WithDeleted && !q.Deleted)), q)
}

func onGroup(method string, id ID) Call { return call("rg/" + method).with(arg("rgId", id)) }

// reasonInBoth marks a method that takes a reason from users too, as most of a group's do.
func (c Call) reasonInBoth() Call { c.ReasonIn = []Mode{User, Admin}; return c }

// Group reads one resource group.
func (c *Client) Group(ctx context.Context, id ID) (Group, error) {
	return get[Group](ctx, c, onGroup("get", id))
}

// GroupAccess is Group with only its state, its owner and its grants. It passes over what may be thousands of VMs' IDs.
func (c *Client) GroupAccess(ctx context.Context, id ID) (Group, error) {
	reply, err := get[struct {
		Object
		Owner
		ACL []Grant `json:"acl"`
	}](ctx, c, onGroup("get", id))
	return Group{Object: reply.Object, Owner: reply.Owner, ACL: reply.ACL}, err
}

// GroupAudit lists the calls made on a resource group.
func (c *Client) GroupAudit(ctx context.Context, id ID) ([]AuditEntry, error) {
	return items[AuditEntry](ctx, c, onGroup("audits", id))
}

// GroupSettings are what can be edited of a group, besides its Allowance.
type GroupSettings struct {
	Name, Description string
	RegisterComputes  bool
}

// A NewGroup is what a resource group is created from.
type NewGroup struct {
	GroupSettings
	AccountID, GID ID
	// Owner is the caller if it is empty.
	Owner  string
	Quotas Quotas
	DefNet DefNet
	// These are for a private network, which has no uplink if UplinkID is 0.
	CIDR     string
	UplinkID ID
	UplinkIP string
}

// CreateGroup makes a resource group in the grid that was chosen.
func CreateGroup(g NewGroup) Call {
	return call("rg/create").reasonInBoth().with(
		arg("accountId", g.AccountID), arg("gid", g.GID), arg("name", g.Name), opt("desc", g.Description),
		opt("owner", g.Owner),
		arg("registerComputes", g.RegisterComputes), arg("def_net", g.DefNet), opt("ipcidr", g.CIDR),
		arg("extNetId", g.UplinkID).when(g.DefNet == DefNetPrivate), opt("extIp", g.UplinkIP)).
		with(g.Quotas.params()...)
}

// UpdateGroup sends no quota, as a group keeps those that are left out.
func UpdateGroup(was Group, to GroupSettings) Call {
	return was.on("update").reasonInBoth().with(arg("name", to.Name).when(to.Name != was.Name),
		arg("desc", to.Description).when(to.Description != was.Description),
		arg("registerComputes", to.RegisterComputes))
}

// Settings returns the group's present settings.
func (g Group) Settings() GroupSettings {
	return GroupSettings{g.Name, g.Description, g.RegisterComputes}
}

func (g Group) on(method string) Call { return onGroup(method, g.ID) }

func (g Group) update(changed Quotas) Call {
	return UpdateGroup(g, g.Settings()).with(changed.params()...)
}

// Meets implements Holder.
func (g Group) Meets(want Terms) *Check { return groupMeets(g.ID, want) }

// A DefaultNet is the network that a group's new VMs join. It is never DefNetNone, as one cannot be unset.
type DefaultNet struct {
	Type DefNet
	ID   ID
}

// DefaultNet returns the group's default network.
func (g Group) DefaultNet() DefaultNet { return DefaultNet{g.DefaultNetType, g.DefaultNetID} }

// SetDefaultNet changes a group's default network.
func SetDefaultNet(id ID, to DefaultNet) Call {
	return onGroup("setDefNet", id).reasonInBoth().with(arg("netType", to.Type), arg("netId", to.ID))
}

// EnableGroup lets a disabled group be used again.
func EnableGroup(id ID) Call { return onGroup("enable", id).reasonInBoth() }

// DisableGroup suspends a group.
func DisableGroup(id ID) Call { return onGroup("disable", id).reasonInBoth() }

// RestoreGroup takes a group out of the recycle bin. It must be enabled afterwards.
func RestoreGroup(id ID) Call { return onGroup("restore", id).reasonInBoth() }

// DeleteGroup removes a group. One that is not empty needs force.
func DeleteGroup(id ID, permanently, force bool) Call {
	return onGroup("delete", id).reasonInBoth().with(arg("permanently", permanently), arg("force", force))
}

// Checks and the lookup for resource groups.
var (
	GroupStatus = statusCheck("group.status", (*Client).Group)
	GroupSet    = check("group.settings", (*Client).Group, func(g Group, want GroupSettings) bool {
		return g.Settings() == want
	})
	GroupDefaultsTo = check("group.network", (*Client).Group, func(g Group, want DefaultNet) bool {
		return g.DefaultNet() == want
	})
	groupMeets = check("group.terms", (*Client).Group, Group.meets)
	FindGroup  = lookup("group", (*Client).Groups, inAccount, func(g Group) ID { return g.AccountID })
)
