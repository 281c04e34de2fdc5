package sim

import (
	"cmp"
	"slices"
)

func init() {
	read(cloudapi, "storage_policy/list", "account_id:int name", listStoragePolicies).since(V46).getSince(V46)
}

// A Pool is the place of a disk or an image.
type Pool struct {
	SEP  *SEP
	Name string
}

// pickPool places a disk. The SEP defaults to that of its image, if it has one, and a pool counts only with a SEP.
func (cloud *Cloud) pickPool(grid *Grid, image *Image, sepID int, name string) (Pool, error) {
	if sepID == 0 {
		if image != nil && image.Pool.SEP.Grid == grid {
			return image.Pool, nil
		}
		name = ""
	}
	sep := cloud.SEPs.Find(func(s *SEP) bool { return s.Grid == grid && (sepID == 0 || s.ID == sepID) })
	if sep == nil {
		return Pool{}, missing("SEP", sepID)
	}
	if name == "" && len(sep.Pools) > 0 {
		name = sep.Pools[0]
	}
	return Pool{sep, name}, cmp.Or(sep.checkPool(name), sep.checkStatus())
}

// A StoragePolicy is a class of storage. From API 4.6, each new disk needs one.
type StoragePolicy struct {
	Record
	Sharing
}

// storagePolicy finds the policy that the call names. Before API 4.6 there is none.
func (c *call) storagePolicy(account *Account) (*StoragePolicy, error) {
	if c.version < V46 {
		return nil, nil //nolint:nilnil // no policy is the right answer
	}
	if !c.has("storage_policy_id") {
		return nil, missingParam("storage_policy_id")
	}
	policy := c.StoragePolicies.Get(c.int("storage_policy_id"))
	if policy == nil || !policy.allows(account) {
		return nil, missing("storage policy", c.int("storage_policy_id"))
	}
	return policy, policy.checkStatus()
}

// policyForVMs is storagePolicy for a call that makes VMs in a group.
func (c *call) policyForVMs(group *Group) (*StoragePolicy, error) {
	policy, err := c.storagePolicy(group.Account)
	if policy != nil && !slices.Contains(group.Policies, policy) {
		return nil, badRequest("Storage policy %d is not available in resource group %d", policy.ID, group.ID)
	}
	return policy, err
}

type storagePolicyWire struct {
	identityWire
	StoragePolicyID int `json:"storage_policy_id"`
}

func listStoragePolicies(c *call) (any, error) {
	return paged(c, c.StoragePolicies.Where(func(p *StoragePolicy) bool {
		// An admin has no cloudbroker twin of this call to turn to.
		return (c.user.runsPlatform() || c.sees(p)) && c.wantsPart("name", p.Name) &&
			c.wantsSharedWith("account_id", p.Sharing)
	}), func(p *StoragePolicy) storagePolicyWire { return storagePolicyWire{p.identity(), p.ID} }), nil
}

func (c *call) wantsSharedWith(param string, s Sharing) bool {
	return !c.has(param) || s.allows(c.Accounts.Get(c.int(param)))
}
