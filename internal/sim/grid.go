package sim

func init() {
	read(cloudapi, "locations/list", "by_id:int flag locationCode name page:int size:int", listLocations)
	read(cloudbroker, "grid/list", "by_id:int name page:int size:int", listGrids)
	read(cloudbroker, "grid/get", "gridId!:int", getGrid)
}

// A Grid is one site of the cloud. Users know it as a location.
type Grid struct {
	Record
	Code string
	Flag string
}

func (*Grid) rightOf(*User) Right { return RightRead }

// grid takes the name of the parameter, which differs from call to call (GRD-1).
func (c *call) grid(param string) (*Grid, error) {
	return lookupDiscreetly(c, &c.Grids, "grid", c.int(param), RightRead)
}

func (c *call) wantsGrid(g *Grid) bool {
	return c.wantsID("by_id", g.ID) && c.wantsPart("name", g.Name) &&
		c.wantsExactly("flag", g.Flag) && c.wantsExactly("locationCode", g.Code)
}

func listLocations(c *call) (any, error) {
	return paged(c, c.Grids.Where(c.wantsGrid), func(g *Grid) locationWire {
		return locationWire{model("location"), g.wire()}
	}), nil
}

func listGrids(c *call) (any, error) { return paged(c, c.Grids.Where(c.wantsGrid), c.gridItem), nil }

func getGrid(c *call) (any, error) {
	grid, err := c.grid("gridId")
	if err != nil {
		return nil, err
	}
	return grid.wire(), nil
}

type gridWire struct {
	ID           int    `json:"id"`
	GID          int    `json:"gid"`
	GUID         int    `json:"guid"`
	Name         string `json:"name"`
	Flag         string `json:"flag"`
	LocationCode string `json:"locationCode"`
}

func (g *Grid) wire() gridWire { return gridWire{g.ID, g.ID, g.ID, g.Name, g.Flag, g.Code} }

type locationWire struct {
	modelWire
	gridWire
}

type gridItemWire struct {
	gridWire
	Resources struct {
		Current  usageWire `json:"Current"`
		Reserved usageWire `json:"Reserved"`
	} `json:"Resources"`
}

func (c *call) gridItem(grid *Grid) gridItemWire {
	taken := c.usageOf(func(g *Group) bool { return g.Grid == grid }, func(d *Disk) bool { return d.Pool.SEP.Grid == grid }).wire(noQuota)
	w := gridItemWire{gridWire: grid.wire()}
	w.Resources.Current, w.Resources.Reserved = taken.Consumed, taken.Reserved
	return w
}
