package service

import (
	"context"
	"net/url"

	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var serviceSnapshotsPanel = resource.Panel[decort.Service]{Title: "Snapshots", Actions: []string{snapshotService.Slug},
	Load: func(ctx context.Context, c *decort.Client, s decort.Service) (display.Content, error) {
		snapshots, err := c.ServiceSnapshots(ctx, s.ID)
		table := display.NewTable("Nothing here yet.", "Label", "State", "Created")
		for _, snapshot := range snapshots {
			state, offers := display.Badge(display.Good, "Ready"),
				[]string{rollBackService.Slug, deleteServiceSnapshot.Slug}
			if !snapshot.Valid {
				state, offers = display.Badge(display.Caution, "No longer valid"), offers[1:]
			}
			table.Add(display.Text(snapshot.Label), state, display.When(snapshot.At)).
				Offer(url.Values{"label": {snapshot.Label}}, offers...)
		}
		return display.Content{Table: table}, err
	}}

var snapshotService = resource.Action[decort.Service, string]{
	Slug: "snapshot", Title: "Take snapshot", Blocked: whenServiceBlank,
	Form: func(f *resource.Form, s decort.Service, label *string) {
		taken := resource.Load(f, (*decort.Client).ServiceSnapshots, s.ID)
		f.Text(label, "label", "Label").
			Must(func(label string) bool { return !decort.HasServiceSnapshot(taken, label) }, "This name is taken.")
	},
	Plan: func(p *plan.Plan, s decort.Service, label string) error {
		touchServiceVMs(p, s.VMs)
		p.Add(plan.Do(i18n.M("Take the snapshot %s of all its VMs", label), decort.SnapshotService(s.ID, label),
			decort.ServiceHasSnapshot(s.ID, label)))
		return nil
	},
}

func serviceSnapshotField(f *resource.Form, s decort.Service, into *decort.ServiceSnapshot) {
	var choices []form.Choice[decort.ServiceSnapshot]
	for _, snapshot := range resource.Load(f, (*decort.Client).ServiceSnapshots, s.ID) {
		choices = append(choices,
			form.Choice[decort.ServiceSnapshot]{Value: snapshot, Key: snapshot.Label, Label: i18n.Raw(snapshot.Label)})
	}
	form.OneOf(f.Form, into, "label", "Snapshot", choices...)
}

type rollBackInput struct {
	snapshot decort.ServiceSnapshot
	relation.Graph
}

var rollBackService = resource.Action[decort.Service, rollBackInput]{
	Slug: "rollback", Title: "Roll back", Place: display.InPanel, Danger: true, Rebuilds: true,
	Blocked: whenServiceBlank,
	Form: func(f *resource.Form, s decort.Service, in *rollBackInput) {
		resource.Prefetch(f, relation.Around, decort.Record(s))
		serviceSnapshotField(f, s, &in.snapshot)
		in.Graph = relation.Load(f, s)
	},
	Plan: func(p *plan.Plan, s decort.Service, in rollBackInput) error {
		snapshot := in.snapshot
		if !snapshot.Valid {
			return form.Invalid("label", "The platform marks this snapshot as no longer valid.")
		}
		p.Irreversible = true
		loseServiceVMs(p, s.VMs, "loses what was written since the snapshot")
		in.LoseDisks(p)
		// A rollback leaves no trace to check.
		rollback := plan.Do(i18n.M("Roll all its VMs back to %s", snapshot.Label),
			decort.RollBackService(s.ID, snapshot.Label), nil)
		return whileAllStopped(p, s.VMs, stopServiceStep(s), vmstep.OnSnapshot(rollback, snapshot.At),
			startServiceStep(s))
	},
}

var deleteServiceSnapshot = resource.Action[decort.Service, decort.ServiceSnapshot]{
	Slug: "delete-snapshot", Title: "Delete snapshot", Place: display.InPanel, Danger: true, Blocked: whenServiceBusy,
	Form: serviceSnapshotField,
	Plan: func(p *plan.Plan, s decort.Service, snapshot decort.ServiceSnapshot) error {
		p.Add(vmstep.DeleteSnapshot(p, snapshot.Label, snapshot.At, decort.DeleteServiceSnapshot(s.ID, snapshot.Label),
			decort.ServiceLacksSnapshot(s.ID, snapshot.Label)))
		return nil
	},
}
