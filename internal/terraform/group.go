package terraform

import (
	"fmt"

	"decort-console/internal/decort"
)

// group has no ipcidr or ext_net_id, as its default network is a resource of its own.
func (f *file) group(g decort.Group) {
	r := f.addObject(groupKind, g.Object)
	r.text("name", g.Name)
	r.textIfAny("description", g.Description)
	r.id("account_id", g.AccountID)
	r.id("gid", g.GID)
	r.textIfAny("def_net_type", string(g.DefaultNetType))
	if g.RegisterComputes {
		r.flag("register_computes", true)
	}
	if g.Status == decort.Disabled {
		r.flag("enable", false)
	}
	quota(r, g.QuotasAfter(decort.Quotas{}))
	for _, grant := range g.ACL {
		if grant.Type == "G" {
			f.leaveOutOf(r, fmt.Sprintf("the right of the group of users %q", grant.User))
			continue
		}
		access := r.block("access")
		access.text("user", grant.User)
		access.text("right", string(grant.Right))
	}
	r.ignore("access")
	r.lifecycle()
}

// quota is not read back, but may not be ignored: an update of a group that has none lifts every limit.
func quota(r *resource, q decort.Quotas) {
	limits := r.block("quota")
	for _, limit := range []struct {
		name  string
		value *int
	}{{"cpu", q.CPU}, {"ram", q.RAM}, {"disk", q.Disk}, {"ext_ips", q.PublicIPs}, {"ext_traffic", q.Traffic},
		{"gpu_units", q.GPUs}} {
		if limit.value != nil {
			limits.number(limit.name, *limit.value)
		}
	}
}
