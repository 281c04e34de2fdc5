package decort

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// A Grid is one site of the platform.
type Grid struct {
	Object
	GID      ID     `json:"gid"`
	Location string `json:"locationCode"`
	// Resources come only in an admin's list.
	Resources *struct {
		Reserved Usage `json:"reserved"`
	} `json:"resources,omitempty"`
}

// Grids lists the sites. Users know them as locations.
func (c *Client) Grids(ctx context.Context, q Query) (Page[Grid], error) {
	return list[Grid](ctx, c,
		Call{Path: "locations/list", AdminPath: "grid/list"}.with(opt("by_id", q.ID), opt("name", q.Name)), q)
}

// Grid reads one site, in admin mode.
func (c *Client) Grid(ctx context.Context, id ID) (Grid, error) {
	return get[Grid](ctx, c, call("grid/get").with(arg("gridId", id)))
}

// Diagnosis starts the download of a grid's diagnosis archive.
func (c *Client) Diagnosis(ctx context.Context, grid Grid) (*Archive, error) {
	return c.gridArchive(ctx, call("grid/getDiagnosis").with(arg("gid", grid.GID)))
}

// Backup starts the download of a grid's backup archive.
func (c *Client) Backup(ctx context.Context, grid Grid) (*Archive, error) {
	return c.gridArchive(ctx, call("grid/getBackup").with(arg("gid", grid.GID)))
}

// gridArchive uses GET from 4.2 and POST before it. An old platform is taken for a 4.2
// unless it is configured, so a missing route gets the other verb.
func (c *Client) gridArchive(ctx context.Context, post Call) (*Archive, error) {
	if c.Version() >= V42 {
		viaGet := post
		viaGet.verb = http.MethodGet
		if archive, err := c.archive(ctx, viaGet); !errors.Is(err, ErrNoRoute) {
			return archive, err
		}
	}
	return c.archive(ctx, post)
}

// PlatformHealthy asks the controller for its own verdict, which covers every grid.
func (c *Client) PlatformHealthy(ctx context.Context) (bool, error) {
	return get[bool](ctx, c, call("grid/status"))
}

// Emails lists the addresses of the platform's users, whatever their grid.
func (c *Client) Emails(ctx context.Context, q Query) (Page[string], error) {
	return list[string](ctx, c, call("grid/listEmails"), q)
}

// GridConsumption reads what all accounts use of a grid.
func (c *Client) GridConsumption(ctx context.Context, id ID) (Consumption, error) {
	return get[Consumption](ctx, c, call("grid/getResourceConsumption").with(arg("gridId", id)))
}

// GridConsumptions is GridConsumption for every grid, by its ID.
func (c *Client) GridConsumptions(ctx context.Context) (map[ID]Consumption, error) {
	rows, err := items[struct {
		ID ID `json:"id"`
		Consumption
	}](ctx, c, call("grid/listResourceConsumption"))
	byGrid := map[ID]Consumption{}
	for _, row := range rows {
		byGrid[row.ID] = row.Consumption
	}
	return byGrid, err
}

// The name of a grid's ID differs from call to call.
func (g Grid) byGID(method string) Call { return call("grid/" + method).with(arg("gid", g.GID)) }
func (g Grid) byID(method string) Call  { return call("grid/" + method).with(arg("gridId", g.ID)) }

// RenameGrid spells its parameter both as the SDK does and as the ancestor does, and is to be read back.
func RenameGrid(g Grid, name string) Call {
	return g.byGID("rename").with(arg("Name", name), arg("name", name))
}

// An AgeUnit is what the age of logs is counted in.
type AgeUnit string

// The units of age.
const (
	Hours AgeUnit = "h"
	Days  AgeUnit = "d"
	Weeks AgeUnit = "w"
)

// PurgeLogs removes a grid's logs that are older than an age, which is spelt like -1w.
func PurgeLogs(g Grid, age int, unit AgeUnit) Call {
	return g.byGID("purgeLogs").with(arg("age", fmt.Sprintf("-%d%s", age, unit)))
}

// RestartServices restarts the platform's own services on a node. It takes the node's ID, not its stack's.
func RestartServices(g Grid, node ID) Call { return g.byGID("servicesRestart").with(arg("nid", node)) }

// CheckVMs has the platform run its own check of a grid's VMs.
func CheckVMs(g Grid) Call { return g.byGID("checkVMs") }

// SetGridCPUAllocation says whether a VM may start on a node that is past the ratio.
func SetGridCPUAllocation(g Grid, to CPUAllocation) Call {
	return g.byID("setCpuAllocationParameter").with(arg("strict_loose", to))
}

// SetGridCPURatio sets the vCPUs per core of the grid's nodes.
func SetGridCPURatio(g Grid, ratio float64) Call {
	return g.byID("setCpuAllocationRatio").with(arg("ratio", ratio))
}

// SetGridVMCPURatio sets the vCPUs per core of the grid's VMs.
func SetGridVMCPURatio(g Grid, ratio float64) Call {
	return g.byID("setCpuAllocationRatioForVM").with(arg("ratio", ratio))
}

// SetGridRAMRatio sets how far memory is overcommitted.
func SetGridRAMRatio(g Grid, ratio float64) Call {
	return g.byID("setMemAllocationRatio").with(arg("ratio", ratio))
}

// GridNamed is the check that a grid has a name.
var GridNamed = check("grid.name", (*Client).Grid, func(g Grid, want string) bool { return g.Name == want })
