package compute

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
)

// A pathSurvey is all that the path check reads. What the caller may not read is left zero.
type pathSurvey struct {
	relation.Graph
	vm    decort.VM
	admin bool
	audit []decort.AuditEntry
	stack decort.Stack
	// networks has an entry for each of the VM's interfaces, by its MAC.
	networks map[string]*surveyedNetwork
}

type surveyedNetwork struct {
	vins  decort.Vins
	audit []decort.AuditEntry
	// extnet is the interface's own network, or the uplink of its private one.
	extnet decort.Extnet
}

func surveyPath(ctx context.Context, c *decort.Client, vm decort.VM) (*pathSurvey, error) {
	s := &pathSurvey{vm: vm, admin: c.Mode() == decort.Admin, networks: map[string]*surveyedNetwork{}}
	var reads errgroup.Group
	read := func(call func() error) { reads.Go(func() error { return decort.UnlessHidden(call()) }) }
	read(func() (err error) { s.Graph, err = relation.Around(c, ctx, vm); return })
	read(func() (err error) { s.audit, err = c.VMAudit(ctx, vm.ID); return })
	if vm.StackID > 0 {
		read(func() (err error) { s.stack, err = c.Stack(ctx, vm.StackID); return })
	}
	for _, nic := range vm.NICs {
		n := new(surveyedNetwork)
		s.networks[nic.MAC] = n
		switch nic.NetType {
		case decort.NetExtnet:
			read(func() (err error) { n.extnet, err = c.Extnet(ctx, nic.NetID); return })
		case decort.NetVins:
			read(func() (err error) { n.audit, err = c.VinsAudit(ctx, nic.NetID); return })
			read(func() (err error) {
				if n.vins, err = c.VinsDetail(ctx, nic.NetID); n.vins.ExtnetID > 0 {
					n.extnet, err = c.Extnet(ctx, n.vins.ExtnetID)
				}
				return err
			})
		}
	}
	return s, reads.Wait()
}

// latestOf finds the last call that succeeded, of the methods that start with one of some words.
func latestOf(entries []decort.AuditEntry, methods ...string) (latest decort.AuditEntry) {
	for _, e := range entries {
		method := path.Base(e.Method())
		named := slices.ContainsFunc(methods, func(start string) bool { return strings.HasPrefix(method, start) })
		if named && !e.Reads() && e.Status < http.StatusBadRequest && e.At >= latest.At {
			latest = e
		}
	}
	return latest
}
