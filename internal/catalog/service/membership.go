package service

import (
	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A membership is what rests on a service having just the VMs that it has now.
type membership struct {
	snapshots []decort.ServiceSnapshot
	relation.Removal
}

// load reads what a change of the service's VMs touches, given those that leave it, or may.
func (m *membership) load(f *resource.Form, s decort.Service, leaving ...decort.ServiceVM) {
	resource.Prefetch(f, (*decort.Client).ServiceSnapshots, s.ID)
	var ids []decort.ID
	for _, vm := range leaving {
		ids = append(ids, vm.ID)
	}
	if len(ids) > 0 {
		m.Removal = relation.Load(f, s).Removing(ids...)
	}
	m.snapshots, _ = resource.LoadIfAllowed(f, (*decort.Client).ServiceSnapshots, s.ID)
}

// plan follows the steps that change the VMs.
func (m membership) plan(p *plan.Plan) {
	for _, snapshot := range m.snapshots {
		if snapshot.Valid {
			p.AffectPart(snapshot.Label, "is a snapshot that becomes invalid, as the service's VMs change")
			p.WarnOnce("Its snapshots become invalid, and cannot be rolled back to afterwards.")
		}
	}
	m.Plan(p, true)
}
