package sim

import "time"

func init() {
	read(cloudapi, "locations/list", "by_id:int flag locationCode name page:int size:int", listLocations)
	read(cloudbroker, "grid/list", "by_id:int name page:int size:int", listGrids)
	read(cloudbroker, "grid/get", "gridId!:int", getGrid)
	read(cloudbroker, "grid/status", "", func(c *call) (any, error) {
		return c.Grids.Find(func(g *Grid) bool { return g.Ailing }) == nil, nil
	})
	read(cloudbroker, "grid/listEmails", "page:int size:int", listEmails)
	read(cloudbroker, "grid/getResourceConsumption", "gridId!:int", getGridConsumption)
	read(cloudbroker, "grid/listResourceConsumption", "", listGridConsumption)
}

// A Grid is one site of the cloud. Users know it as a location.
type Grid struct {
	Record
	Code string
	Flag string
	// Settings is the JSON object that changeSettings last stored.
	Settings string
	// Ailing makes the platform report a bad status.
	Ailing bool
	// These keep the traces of maintenance.
	LogsPurgedTo time.Time
	Restarted    []*Node
	VMChecks     int
}

// GridNamed returns the grid with that name, or nil.
func (cloud *Cloud) GridNamed(name string) *Grid { return latest(&cloud.Grids, name) }

func (*Grid) rightOf(*User) Right { return RightRead }

// grid takes the name of the parameter, which differs from call to call.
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
	taken := c.gridConsumption(grid)
	w := gridItemWire{gridWire: grid.wire()}
	w.Resources.Current, w.Resources.Reserved = taken.Consumed, taken.Reserved
	return w
}

type gridConsumptionWire struct {
	ID       int       `json:"id"`
	Consumed usageWire `json:"Consumed"`
	Reserved usageWire `json:"Reserved"`
}

func (c *call) gridConsumption(grid *Grid) gridConsumptionWire {
	taken := c.usageOf(func(g *Group) bool { return g.Grid == grid }, func(d *Disk) bool {
		return d.Pool.SEP.Grid == grid
	}).wire(noQuota)
	return gridConsumptionWire{grid.ID, taken.Consumed, taken.Reserved}
}

func getGridConsumption(c *call) (any, error) {
	grid, err := c.grid("gridId")
	if err != nil {
		return nil, err
	}
	return c.gridConsumption(grid), nil
}

func listGridConsumption(c *call) (any, error) {
	return paged(c, c.Grids.All(), c.gridConsumption), nil
}

func listEmails(c *call) (any, error) {
	var emails []*string
	for _, user := range c.Users.Where((*User).live) {
		for _, email := range user.Emails {
			emails = append(emails, &email)
		}
	}
	return paged(c, emails, func(email *string) string { return *email }), nil
}
