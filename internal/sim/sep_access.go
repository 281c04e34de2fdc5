package sim

import (
	"slices"
	"strings"
)

func init() {
	const ofPool = "sep_id!:int pool_name! account_id:int resgroup_id:int"
	write(cloudbroker, "sep/accessGrant", "sep_id!:int account_id!:int", changeSEP(changeSEPAccess))
	write(cloudbroker, "sep/accessRevoke", "sep_id!:int account_id!:int", changeSEP(changeSEPAccess))
	write(cloudbroker, "sep/accessGrantToPool", ofPool, changeSEP(changePoolAccess))
	write(cloudbroker, "sep/accessRevokeToPool", ofPool, changeSEP(changePoolAccess))
	read(cloudbroker, "sep/getPool", "sep_id!:int pool_name!", readSEP(getPool))
}

// regrant adds the object that a parameter names to a list or, in a call that revokes, takes it out.
func regrant[T any, P row[T]](c *call, list []P, t *Table[T], noun, param string) ([]P, error) {
	object := P(t.Get(c.int(param)))
	others := slices.DeleteFunc(slices.Clone(list), func(other P) bool { return other == object })
	switch revoking := strings.Contains(c.path, "Revoke"); {
	case !c.has(param):
		return list, nil
	case object == nil, !revoking && !object.record().live():
		return nil, missing(noun, c.int(param))
	case !revoking:
		return append(others, object), nil
	case len(others) == len(list):
		return nil, badRequest("The %s %s has no access to revoke", noun, object.record().Name)
	}
	return others, nil
}

func changeSEPAccess(c *call, s *SEP) error {
	if strings.HasSuffix(c.path, "Grant") && c.int("account_id") == 0 { // the account 0 opens the SEP to all
		s.Sharing = nil
		return nil
	}
	accounts, err := regrant(c, s.Sharing, &c.Accounts, "account", "account_id")
	if err == nil {
		s.Sharing = accounts
	}
	return err
}

func changePoolAccess(c *call, s *SEP) (err error) {
	name := c.str("pool_name")
	if err := s.checkPool(name); err != nil {
		return err
	}
	if !c.hasAny("account_id", "resgroup_id") {
		return badRequest("account_id or resgroup_id is required")
	}
	access := s.PoolAccess[name]
	if access.Accounts, err = regrant(c, access.Accounts, &c.Accounts, "account", "account_id"); err != nil {
		return err
	}
	if access.Groups, err = regrant(c, access.Groups, &c.Groups, "resource group", "resgroup_id"); err != nil {
		return err
	}
	if s.PoolAccess == nil {
		s.PoolAccess = map[string]PoolAccess{}
	}
	s.PoolAccess[name] = access
	return nil
}

func getPool(c *call, s *SEP) (any, error) {
	name := c.str("pool_name")
	pool, access := s.Config.pool(name), s.PoolAccess[name]
	pool.Types, pool.URIs = listOf(pool.Types), listOf(pool.URIs)
	return struct {
		poolConfig
		AccountIDs     []int  `json:"accessAccountIds"`
		GroupIDs       []int  `json:"accessResGroupIds"`
		PagecacheRatio int    `json:"pagecache_ratio"`
		ReferenceID    string `json:"referenceId"`
	}{pool, ids(access.Accounts), ids(access.Groups), 1, guidOf("pool "+name, s.ID)}, s.checkPool(name)
}

// poolFor is pickPool for a disk of an account, and of a group if it is a VM's.
func (cloud *Cloud) poolFor(
	account *Account, group *Group, grid *Grid, image *Image, sepID int, name string,
) (Pool, error) {
	pool, err := cloud.pickPool(grid, image, sepID, name)
	if err != nil {
		return pool, err
	}
	access := pool.SEP.PoolAccess[pool.Name]
	admitted := len(access.Accounts)+len(access.Groups) == 0 || slices.Contains(access.Accounts, account) ||
		slices.ContainsFunc(access.Groups, func(g *Group) bool {
			return g == group || group == nil && g.Account == account
		})
	if !admitted || !pool.SEP.allows(account) {
		return pool, badRequest("Account %s has no access to pool %s of SEP %s", account.Name, pool.Name, pool.SEP.Name)
	}
	return pool, pool.SEP.checkStatus()
}
