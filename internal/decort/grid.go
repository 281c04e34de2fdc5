package decort

import (
	"context"
	"errors"
	"net/http"
)

// A Grid is one site of the platform.
type Grid struct {
	Object
	GID      ID     `json:"gid"`
	Location string `json:"locationCode"`
}

// Grids lists the sites. Users know them as locations.
func (c *Client) Grids(ctx context.Context, q Query) (Page[Grid], error) {
	return list[Grid](ctx, c, Call{Path: "locations/list", AdminPath: "grid/list"}.with(opt("by_id", q.ID), opt("name", q.Name)), q)
}

// Grid reads one site, in admin mode.
func (c *Client) Grid(ctx context.Context, id ID) (Grid, error) {
	return get[Grid](ctx, c, call("grid/get").with(arg("gridId", id)))
}

// Diagnosis starts the download of a grid's diagnosis archive.
func (c *Client) Diagnosis(ctx context.Context, grid Grid) (*Archive, error) {
	return c.gridArchive(ctx, call("grid/getDiagnosis").with(arg("gid", grid.GID)))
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
