package relation

import (
	"context"
	"errors"
	"maps"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/plan"
)

// PlaceOf reads all that holds a record, and whose protection therefore covers it: a disk's VMs, a part's cluster
// and service, a resource group and an account.
func PlaceOf[T decort.Record](ctx context.Context, c *decort.Client, record T) (plan.Place, error) {
	l := &locator{ctx: ctx, c: c.Remembering()}
	l.locate(record)
	return l.place, l.err
}

type locator struct {
	ctx   context.Context
	c     *decort.Client
	place plan.Place
	err   error
}

func (l *locator) locate(record decort.Record) {
	switch r := record.(type) {
	case decort.Account:
		l.place.Account = plan.Resource(kinds.Account, r.Key())
	case decort.Image:
		l.addOwner(decort.Owner{AccountID: r.AccountID})
	case decort.Disk:
		for _, id := range slices.Sorted(maps.Keys(r.VMs)) {
			l.add(kinds.VM, id)
			if vm, err := l.c.VM(l.ctx, id); l.read(err) {
				l.locate(vm)
			}
		}
	case decort.VM:
		manager, err := managerOf(l.ctx, l.c, r)
		l.read(err)
		l.add(manager.Kind, manager.ID)
		if cluster, ok := manager.Record.(decort.Cluster); ok { // whose nodes are those of its service too
			l.add(kinds.Service, cluster.ServiceID)
		}
		if r.Managed() && manager.ID == 0 {
			l.unseenManager(r.GroupID)
		}
	case decort.Service:
		l.add(kinds.Cluster, r.Cluster.ID)
	case decort.Balancer:
		cluster, err := l.c.BalancerCluster(l.ctx, r)
		l.read(err)
		l.add(kinds.Cluster, cluster.ID)
		if r.OfCluster && cluster.ID == 0 {
			l.unseenManager(r.GroupID)
		}
	}
	if owned, ok := record.(kinds.Owned); ok {
		l.addOwner(owned.OwnedBy())
	}
}

// unseenManager is for a part whose owner cannot be read, as no service can be in admin mode.
func (l *locator) unseenManager(group decort.ID) {
	l.place.Unseen = plan.Unseen{Kinds: []string{kinds.Service}, Within: plan.Resource(kinds.Group, group.String())}
	if l.c.Mode() == decort.User {
		l.place.Unseen.Kinds = append(l.place.Unseen.Kinds, kinds.Cluster)
	}
}

func (l *locator) addOwner(owner decort.Owner) {
	l.add(kinds.Group, owner.GroupID)
	if owner.AccountID <= 0 && owner.GroupID > 0 { // a balancer names no account
		group, err := l.c.Group(l.ctx, owner.GroupID)
		l.read(err)
		owner.AccountID = group.AccountID
	}
	if owner.AccountID > 0 {
		l.add(kinds.Account, owner.AccountID)
		l.place.Account = plan.Resource(kinds.Account, owner.AccountID.String())
	}
}

func (l *locator) add(kind string, id decort.ID) {
	if holder := plan.Resource(kind, id.String()); id > 0 && !slices.Contains(l.place.Within, holder) {
		l.place.Within = append(l.place.Within, holder)
	}
}

// read reports whether a read succeeded. It keeps any failure but that the caller may not see the thing.
func (l *locator) read(err error) bool {
	hidden := errors.Is(err, decort.ErrNotFound) || errors.Is(err, decort.ErrForbidden) ||
		errors.Is(err, decort.ErrNoRoute)
	if l.err == nil && !hidden {
		l.err = err
	}
	return err == nil
}

// LoseDisks declares the loss of every disk of the subject's VMs.
func (g Graph) LoseDisks(p *plan.Plan) {
	for _, part := range g.Within(g.Subject) {
		for _, use := range g.UsesOf(part, Holds) {
			if use.Used.Kind == kinds.Disk {
				LoseDisk(p, use.Used)
			}
		}
	}
}

// LoseDisk declares the loss of a VM's disk. Other VMs are looked for only where it may have any.
func LoseDisk(p *plan.Plan, disk Thing) {
	if record, known := disk.Record.(decort.Disk); known && !record.Shareable {
		p.LosePart(kinds.Disk, disk.ID)
	} else {
		p.Lose(kinds.Disk, disk.ID)
	}
}
