package decort

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

// SEPTypes lists the kinds of storage that a platform knows.
func SEPTypes(since42 bool) []string {
	types := []string{"des", "dorado", "tatlin", "hitachi"}
	if since42 {
		types = append(types, "ovs", "local", "shared")
	}
	return types
}

// A NewSEP is what a storage endpoint is created from. Its Config may be empty before API 4.2.
type NewSEP struct {
	GID                     ID
	Name, Description, Type string
	Config                  SEPConfig
	Consumers, Providers    []ID
	Enable                  bool
}

// CreateSEP registers storage with the platform.
func CreateSEP(s NewSEP) Call {
	return call("sep/create").with(
		arg("gid", s.GID), arg("name", s.Name), opt("description", s.Description), arg("sep_type", s.Type),
		arg("enable", s.Enable),
		s.Config.param().when(len(s.Config.Fields()) > 0), opts("consumer_nids", s.Consumers),
		opts("provider_nids", s.Providers))
}

// EnableSEP puts a SEP into service.
func EnableSEP(id ID) Call { return onSEP("enable", id) }

// DisableSEP takes a SEP out of service.
func DisableSEP(id ID) Call { return onSEP("disable", id) }

// DeleteSEP removes a SEP for good.
func DeleteSEP(id ID) Call { return onSEP("delete", id) }

// DecommissionSEP unlinks all that is on a SEP. erase is always sent, as a default may be to erase.
func DecommissionSEP(id ID, erase bool) Call {
	return onSEP("decommission", id).with(arg("clear_physically", erase))
}

// UpdateSEPCapacity has the platform work out the capacity anew. The method takes no value.
func UpdateSEPCapacity(id ID) Call { return onSEP("updateCapacityLimit", id) }

// AddSEPConsumers lets nodes use a SEP's disks.
func AddSEPConsumers(id ID, nodes []ID) Call {
	return onSEP("addConsumerNodes", id).with(args("consumer_nids", nodes))
}

// RemoveSEPConsumers takes the nodes that are dropped, not those that stay.
func RemoveSEPConsumers(id ID, nodes []ID) Call {
	return onSEP("delConsumerNodes", id).with(args("consumer_nids", nodes))
}

// AddSEPProviders has no inverse.
func AddSEPProviders(id ID, nodes []ID) Call {
	return onSEP("addProviderNodes", id).with(args("provider_nids", nodes))
}

// GrantSEP lets an account use a SEP. The account 0 opens it to all.
func GrantSEP(id, account ID) Call { return onSEP("accessGrant", id).with(arg("account_id", account)) }

// RevokeSEP takes an account off a SEP's list.
func RevokeSEP(id, account ID) Call {
	return onSEP("accessRevoke", id).with(arg("account_id", account))
}

// A PoolRef names a pool.
type PoolRef struct {
	SEPID ID
	Name  string
}

// A Pool is a part of a SEP, with who may use it.
type Pool struct {
	Name       string     `json:"name"`
	DiskTypes  []DiskType `json:"types"`
	AccountIDs []ID       `json:"accessAccountIds"`
	GroupIDs   []ID       `json:"accessResGroupIds"`
}

// Pool reads one pool.
func (c *Client) Pool(ctx context.Context, ref PoolRef) (Pool, error) {
	return get[Pool](ctx, c, onSEP("getPool", ref.SEPID).with(arg("pool_name", ref.Name)))
}

// PoolNames lists a SEP's pools. No method does that, and the consumption may leave out a pool that holds nothing.
func (c *Client) PoolNames(ctx context.Context, sep ID) ([]string, error) {
	var config SEPConfig
	var reading sync.WaitGroup
	reading.Go(func() { config, _ = c.SEPConfig(ctx, sep) }) // an admin may well lack the right to it
	use, err := c.SEPConsumption(ctx, sep)
	reading.Wait()
	if err != nil {
		return nil, err
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(config.poolNames(), maps.Keys(use.Pools))))), nil
}

// SEPDiskIDs lists the disks that a SEP itself counts.
func (c *Client) SEPDiskIDs(ctx context.Context, id ID) ([]ID, error) {
	return get[[]ID](ctx, c, onSEP("diskList", id))
}

// A PoolGrant is the access to a pool of an account or of a group. The other ID is 0.
type PoolGrant struct {
	Pool      string `json:"pool"`
	AccountID ID     `json:"account,omitempty"`
	GroupID   ID     `json:"group,omitempty"`
}

// Has reports whether the grant is on the pool's lists.
func (p Pool) Has(g PoolGrant) bool {
	return slices.Contains(p.AccountIDs, g.AccountID) && g.AccountID != 0 ||
		slices.Contains(p.GroupIDs, g.GroupID) && g.GroupID != 0
}

func (g PoolGrant) call(method string, sep ID) Call {
	return onSEP(method, sep).
		with(arg("pool_name", g.Pool), opt("account_id", g.AccountID), opt("resgroup_id", g.GroupID))
}

// GrantPool lets an account or a group use a pool.
func GrantPool(sep ID, g PoolGrant) Call { return g.call("accessGrantToPool", sep) }

// RevokePool takes an account or a group off a pool's lists.
func RevokePool(sep ID, g PoolGrant) Call { return g.call("accessRevokeToPool", sep) }

// A Membership is some IDs that are all to be on a list, or all off it.
type Membership struct {
	IDs []ID `json:"ids"`
	On  bool `json:"on"`
}

func (m Membership) holdsIn(list []ID) bool {
	return !slices.ContainsFunc(m.IDs, func(id ID) bool { return slices.Contains(list, id) != m.On })
}

// Checks and the lookup for storage endpoints.
var (
	SEPStatus     = statusCheck("sep.status", (*Client).SEP)
	SEPConsumedBy = check("sep.consumers", (*Client).SEP, func(s SEP, m Membership) bool {
		return m.holdsIn(s.Consumers)
	})
	SEPProvidedBy = check("sep.providers", (*Client).SEP, func(s SEP, m Membership) bool {
		return m.holdsIn(s.Providers)
	})
	SEPSharedWith = check("sep.accounts", (*Client).SEP, func(s SEP, m Membership) bool {
		return m.holdsIn(s.SharedWith)
	})
	SEPOpen = check("sep.open", (*Client).SEP, func(s SEP, want bool) bool { return s.OpenToAll() == want })

	FindSEP = lookup("sep", (*Client).SEPs, func(gid ID) Query { return Query{GridID: gid} },
		func(s SEP) ID { return s.GID })
)

const poolGrantCheck = "sep.pool"

type poolGrantWant struct {
	PoolGrant
	On bool `json:"on"`
}

// PoolGranted holds once a grant is on its pool's lists, or off them.
func PoolGranted(sep ID, g PoolGrant, on bool) *Check {
	want, _ := json.Marshal(poolGrantWant{g, on}) // our own plain struct
	return &Check{Name: poolGrantCheck, ID: sep, Want: want}
}

// The check is declared by hand because its read needs the pool's name as well as an ID.
func init() {
	checks[poolGrantCheck] = func(ctx context.Context, c *Client, sep ID, encoded json.RawMessage) (bool, error) {
		var want poolGrantWant
		if err := json.Unmarshal(encoded, &want); err != nil {
			return false, err
		}
		pool, err := c.Pool(ctx, PoolRef{sep, want.Pool})
		return err == nil && pool.Has(want.PoolGrant) == want.On, err
	}
}
