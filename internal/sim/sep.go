package sim

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

func init() {
	read(cloudbroker, "sep/list",
		"by_id:int consumedBy:int gId:int name providedBy:int techStatus type page:int size:int", listSEPs)
	read(cloudbroker, "sep/get", "sep_id!:int",
		readSEP(func(c *call, s *SEP) (any, error) { return c.sepWire(s), nil }))
	read(cloudbroker, "sep/consumption", "sep_id!:int", readSEP(getSEPConsumption))
	read(cloudbroker, "sep/diskList", "sep_id!:int pool_name", readSEP(listSEPDisks))
}

// A SEP is a storage endpoint. Its first pool is the default one.
type SEP struct {
	Record
	Sharing
	Grid *Grid
	Type string
	// Pools are the names of those in its Config.
	Pools      []string
	PoolAccess map[string]PoolAccess
	Config     SEPConfig
	// CapacityLimit is what the platform last learnt of the array's Capacity. Both are in GB.
	Capacity, CapacityLimit int
	Consumers, Providers    []*Node
	// Wiped is set once a decommission has erased the data itself.
	Wiped bool
}

// PoolAccess is who may use a pool. With nobody named, all may.
type PoolAccess struct {
	Accounts []*Account
	Groups   []*Group
}

// SEP finds the latest storage endpoint with that name.
func (cloud *Cloud) SEP(name string) *SEP { return latest(&cloud.SEPs, name) }

func (s *SEP) techStatus() string {
	if s.Status == statusCreated {
		return statusEnabled
	}
	return statusDisabled
}

func (s *SEP) checkPool(name string) error {
	if !slices.Contains(s.Pools, name) {
		return badRequest("SEP %s has no pool %s", s.Name, name)
	}
	return nil
}

func readSEP(answer func(*call, *SEP) (any, error)) handler {
	return func(c *call) (any, error) {
		sep, err := lookup(c, &c.SEPs, "SEP", c.int("sep_id"), RightRead)
		if err != nil {
			return nil, err
		}
		return answer(c, sep)
	}
}

func listSEPs(c *call) (any, error) {
	among := func(param string, nodes []*Node) bool {
		return !c.has(param) || slices.Contains(ids(nodes), c.int(param))
	}
	return paged(c, c.SEPs.Where(func(s *SEP) bool {
		return s.live() && c.wantsID("by_id", s.ID) && c.wantsID("gId", s.Grid.ID) && c.wantsPart("name", s.Name) &&
			c.wantsExactly("techStatus", s.techStatus()) &&
			(!c.has("type") || strings.EqualFold(c.str("type"), s.Type)) &&
			among("consumedBy", s.Consumers) && among("providedBy", s.Providers)
	}), c.sepWire), nil
}

// disksOn includes those in the recycle bin, which still take space. An empty pool name means every pool.
func (cloud *Cloud) disksOn(s *SEP, pool string) []*Disk {
	return cloud.Disks.Where(func(d *Disk) bool {
		return d.Pool.SEP == s && d.Pool.Name == cmp.Or(pool, d.Pool.Name) && d.Status != statusDestroyed
	})
}

func (cloud *Cloud) imagesOn(s *SEP) []*Image {
	return cloud.Images.Where(func(i *Image) bool { return i.Pool.SEP == s && i.Status != statusDestroyed })
}

func listSEPDisks(c *call, s *SEP) (any, error) {
	if err := s.checkPool(c.str("pool_name")); err != nil && c.has("pool_name") {
		return nil, err
	}
	return ids(c.disksOn(s, c.str("pool_name"))), nil
}

type sepWire struct {
	modelWire
	placeWire
	*sep42Wire
	Config     SEPConfig `json:"config"`
	ConsumedBy []int     `json:"consumedBy"`
	Desc       string    `json:"desc"`
	ID         int       `json:"id"`
	Name       string    `json:"name"`
	ObjStatus  string    `json:"objStatus"`
	ProvidedBy []int     `json:"providedBy"`
	SharedWith []int     `json:"sharedWith"`
	TechStatus string    `json:"techStatus"`
	Type       string    `json:"type"`
}

type sep42Wire struct {
	MultipathNum int `json:"multipathNum"`
}

func (c *call) sepWire(s *SEP) sepWire {
	w := sepWire{
		modelWire: model("sep"), placeWire: s.placeIn(s.Grid), sep42Wire: since42(c, sep42Wire{2}), Config: s.Config,
		Desc:       s.Description,
		ConsumedBy: ids(s.Consumers), ProvidedBy: ids(s.Providers), SharedWith: s.ids(),
		ID: s.ID, Name: s.Name, ObjStatus: statusCreated, TechStatus: s.techStatus(), Type: s.Type,
	}
	if !s.live() {
		w.ObjStatus = s.Status
	}
	return w
}

type poolUseWire struct {
	DiskCount     int `json:"disk_count"`
	DiskUsage     int `json:"disk_usage"`
	SnapshotCount int `json:"snapshot_count"`
	SnapshotUsage int `json:"snapshot_usage"`
	Usage         int `json:"usage"`
	UsageLimit    int `json:"usage_limit"`
}

// snapshotShare is how much of a disk's used space each of its snapshots takes besides.
const snapshotShare = 0.1

func useOf(disks []*Disk, limit int) poolUseWire {
	w := poolUseWire{DiskCount: len(disks), UsageLimit: limit}
	for _, d := range disks {
		w.DiskUsage += d.Size
		w.SnapshotCount += len(d.Snapshots)
		w.SnapshotUsage += len(d.Snapshots) * int(math.Ceil(d.Used*snapshotShare))
	}
	w.Usage = w.DiskUsage + w.SnapshotUsage
	return w
}

func getSEPConsumption(c *call, s *SEP) (any, error) {
	type totalWire struct {
		poolUseWire
		CapacityLimit int `json:"capacity_limit"`
	}
	byPool, limit := map[string]poolUseWire{}, 0
	for _, name := range s.Pools {
		byPool[name] = useOf(c.disksOn(s, name), s.Config.pool(name).UsageLimit)
		limit += byPool[name].UsageLimit
	}
	return struct {
		ByPool map[string]poolUseWire `json:"byPool"`
		Total  totalWire              `json:"total"`
		Type   string                 `json:"type"`
	}{byPool, totalWire{useOf(c.disksOn(s, ""), limit), s.CapacityLimit}, s.Type}, nil
}
