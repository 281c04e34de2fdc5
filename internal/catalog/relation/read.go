package relation

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// A reader reads side by side, a round at a time.
type reader struct {
	c   *decort.Client
	ctx context.Context
	*survey.Survey

	mu     sync.Mutex
	things map[key]description
	rights rights
}

func newReader(ctx context.Context, c *decort.Client, subject decort.Record) *reader {
	c = c.Remembering()
	r := &reader{Survey: survey.New(ctx, c), c: c, ctx: ctx, things: map[key]description{}}
	r.keep(subject)
	return r
}

// Around reads what may use a record, and what goes with it. That takes two rounds of calls, however many rows there
// are: the lists, and then what only a get tells. What the caller may not read is in the graph's Unread.
func Around(c *decort.Client, ctx context.Context, record decort.Record) (Graph, error) {
	return around(ctx, c, record, func(*reader) {})
}

// around is Around with more to read in the first round.
func around(ctx context.Context, c *decort.Client, record decort.Record, readMore func(*reader)) (Graph, error) {
	r, subject := newReader(ctx, c, record), describe(record)
	r.listAround(record)
	readMore(r)
	if _, err := r.Wait(); err != nil {
		return Graph{}, err
	}
	r.things[subject.key()] = subject // a list tells less of it
	listed := newGraph(subject.Thing, maps.Clone(r.things))
	if _, inAccount := record.(kinds.Owned); inAccount || subject.Kind == kinds.Account {
		r.readNetworks(listed)
		r.readManagers(listed)
		r.readGroupRights()
	}
	unread, err := r.Wait()
	g := newGraph(subject.Thing, r.things)
	g.Unread, g.rights = unread, r.rights
	return g, err
}

// Load is Around for a form. It leaves out what the form's job removes first.
func Load(f *resource.Form, record decort.Record) Graph {
	g := resource.Load(f, Around, record)
	var removed []Thing
	for k, d := range g.things {
		if f.RemovedFirst(k.kind, k.id) {
			removed = append(removed, g.Within(d.Thing)...)
		}
	}
	if len(removed) == 0 {
		return g
	}
	return g.without(removed)
}

// ManagerOf finds the cluster or service of which a VM is a part, by asking them. Its ID is 0 if none is found.
func ManagerOf(ctx context.Context, c *decort.Client, vm decort.VM) Thing {
	manager, _ := managerOf(ctx, c, vm) // what cannot be read names no manager
	return manager
}

func managerOf(ctx context.Context, c *decort.Client, vm decort.VM) (Thing, error) {
	r := newReader(ctx, c, vm)
	r.listManagers(decort.Query{GroupID: vm.GroupID}, vm.Managed())
	_, listErr := r.Wait()
	r.readParts(newGraph(Of(vm), maps.Clone(r.things)))
	_, err := r.Wait()
	return newGraph(Of(vm), r.things).ManagerOf(Of(vm)), cmp.Or(listErr, err)
}

// listAround reads the lists that may have a user of the record, or a part of it.
func (r *reader) listAround(record decort.Record) {
	var owner decort.Owner
	if owned, ok := record.(kinds.Owned); ok {
		owner = owned.OwnedBy()
	}
	inAccount := decort.Query{AccountID: owner.AccountID}
	near := decort.Query{AccountID: owner.AccountID, GroupID: owner.GroupID}
	switch subject := record.(type) {
	case decort.VM:
		r.listEntrances(inAccount)
		r.getSharedDisks(subject)
		if subject.Managed() {
			r.listManagers(near, true)
		}
	case decort.Disk:
		r.getVMs(slices.Collect(maps.Keys(subject.VMs))...)
	case decort.PCIDevice:
		r.getVMs(subject.VMID)
	case decort.VGPU:
		r.getVMs(subject.VMID)
	case decort.Balancer:
		list(r, "Load balancers", (*decort.Client).Balancers, near)
		r.listManagers(near, false)
	case decort.FloatingIP:
		r.listEntrances(inAccount)
	case decort.Vins:
		r.listCompute(near)
		r.listEntrances(inAccount)
		list(r, "Resource groups", (*decort.Client).Groups, inAccount)
	case decort.Cluster, decort.Service:
		r.listCompute(near)
		r.listEntrances(inAccount)
		listWithBin(r, "Disks", (*decort.Client).Disks, inAccount)
	case decort.Group:
		r.listContents(decort.Query{AccountID: subject.AccountID, GroupID: subject.ID})
	case decort.Account:
		r.listContents(decort.Query{AccountID: subject.ID})
		list(r, "Resource groups", (*decort.Client).Groups, decort.Query{AccountID: subject.ID})
		listWithBin(r, "Images", (*decort.Client).Images, decort.Query{AccountID: subject.ID})
	default:
		r.listAroundShared(record)
	}
}

// listAroundShared is listAround for what belongs to the platform, and may be used from any account.
func (r *reader) listAroundShared(record decort.Record) {
	switch subject := record.(type) {
	case decort.Extnet:
		r.listInExtnet(subject)
	case decort.Image:
		list(r, "Virtual machines", (*decort.Client).VMs, decort.Query{})
		list(r, "Images", (*decort.Client).Images, decort.Query{})
		list(r, "Cluster templates", (*decort.Client).ClusterTemplates, decort.Query{})
	case decort.ClusterTemplate:
		r.listManagers(decort.Query{}, false)
	case decort.SEP:
		list(r, "Disks", (*decort.Client).Disks, decort.Query{SEPID: subject.ID})
		list(r, "Images", (*decort.Client).Images, decort.Query{SEPID: subject.ID})
	case decort.Stack, decort.Node:
		list(r, "Virtual machines", (*decort.Client).VMs, decort.Query{})
	case decort.Grid:
		list(r, "Resource groups", (*decort.Client).Groups, decort.Query{})
	}
}

func (r *reader) listContents(in decort.Query) {
	r.listCompute(in)
	r.listEntrances(decort.Query{AccountID: in.AccountID})
	list(r, "Private networks", (*decort.Client).VinsList, in)
	listWithBin(r, "Disks", (*decort.Client).Disks, decort.Query{AccountID: in.AccountID})
}

func (r *reader) listCompute(in decort.Query) {
	list(r, "Virtual machines", (*decort.Client).VMs, in)
	r.listManagers(in, true)
}

// listManagers leaves out services in admin mode, whose API has none.
func (r *reader) listManagers(in decort.Query, withServices bool) {
	r.Do("Kubernetes clusters", func() error {
		clusters, err := decort.All(r.ctx, r.c, (*decort.Client).Clusters,
			decort.Query{GroupID: in.GroupID, WithDeleted: true},
			func(k decort.Cluster) bool { return in.AccountID == 0 || k.AccountID == in.AccountID })
		keepAll(r, clusters)
		return err
	})
	if withServices && r.c.Mode() == decort.User {
		listWithBin(r, "Basic services", (*decort.Client).Services, in)
	}
}

// listEntrances reads what may lead to an address of an account. Lists silently leave out what the caller has no
// right to, so one who cannot read the account is told that there may be more.
func (r *reader) listEntrances(inAccount decort.Query) {
	list(r, "Load balancers", (*decort.Client).Balancers, inAccount)
	list(r, "Floating IPs", (*decort.Client).FloatingIPs, inAccount)
	r.Do("Resources in the rest of the account", func() error {
		account, err := r.c.Account(r.ctx, inAccount.AccountID)
		r.rights = rights{client: r.c, accountID: inAccount.AccountID, ofAccount: account.ACL,
			known: r.c.Mode() == decort.User && (err == nil || errors.Is(err, decort.ErrNotFound))}
		return err
	})
}

func (r *reader) listInExtnet(e decort.Extnet) {
	r.Do("Virtual machines", func() error {
		vms, err := r.c.ExtnetVMs(r.ctx, e)
		keepAll(r, vms)
		return err
	})
	r.Do("Private networks", func() error {
		taken := map[string]bool{}
		for _, reservation := range e.Reservations {
			taken[reservation.IP] = reservation.IP != ""
		}
		// A list of private networks tells only the address of an uplink.
		routers, err := decort.All(r.ctx, r.c, (*decort.Client).VinsList, decort.Query{}, func(v decort.Vins) bool {
			return taken[v.ExternalIP] && (v.GID == 0 || v.GID == e.GID)
		})
		for _, v := range routers {
			v.ExtnetID = e.ID
			r.keep(v)
		}
		return err
	})
	list(r, "Load balancers", (*decort.Client).Balancers, decort.Query{})
	list(r, "Floating IPs", (*decort.Client).FloatingIPs, decort.Query{ExtnetID: e.ID})
	list(r, "Resource groups", (*decort.Client).Groups, decort.Query{})
}

func (r *reader) getVMs(ids ...decort.ID) {
	for _, id := range ids {
		get(r, "Virtual machines", (*decort.Client).VM, id)
	}
}

// getDetachedDisk passes over one that is gone, which is no gap in what is known.
func (r *reader) getDetachedDisk(id decort.ID) {
	r.Do("Disks", func() error {
		disk, err := r.c.Disk(r.ctx, id)
		if err == nil {
			r.keep(disk)
		}
		return decort.UnlessHidden(err)
	})
}

// getSharedDisks reads what a VM's own record does not tell of its disks: who else has them.
func (r *reader) getSharedDisks(vm decort.VM) {
	for _, disk := range vm.Disks {
		if disk.Shareable {
			get(r, "Disks", (*decort.Client).Disk, disk.ID)
		} else {
			r.keep(disk)
		}
	}
}

// readNetworks reads the rules and routes of the private networks that the subject, or anything within it, is in.
func (r *reader) readNetworks(listed Graph) {
	within := listed.Within(listed.Subject)
	for _, thing := range within {
		for _, at := range listed.things[thing.key()].addresses() {
			if at.NetType == decort.NetVins {
				within = append(within, Named(kinds.Vins, at.NetID, ""))
			}
		}
	}
	for k := range setOf(within) {
		if k.kind == kinds.Vins {
			known, _ := Find[decort.Vins](listed, kinds.Vins, k.id)
			r.Do("NAT rules and routes", func() error { return r.readNetwork(known, k.id) })
		}
	}
}

func (r *reader) readNetwork(known decort.Vins, id decort.ID) error {
	n, err := r.c.RoutedVins(r.ctx, id, known)
	if n.ID != 0 {
		r.keep(n)
	}
	return err
}

// readManagers finds whose parts the managed VMs are, unless those of the subject are all that matter.
func (r *reader) readManagers(listed Graph) {
	if kind := listed.Subject.Kind; kind != kinds.Cluster && kind != kinds.Service && kind != kinds.Balancer {
		r.readParts(listed)
	}
}

// readParts gets each cluster and service, as no list names all their VMs.
func (r *reader) readParts(listed Graph) {
	for _, d := range listed.things {
		switch manager := d.Record.(type) {
		case decort.Cluster:
			r.Do("Kubernetes clusters", func() error {
				whole, err := r.c.Cluster(r.ctx, manager.ID)
				manager.Groups = whole.Groups
				r.keep(manager)
				return err
			})
		case decort.Service:
			if listed.ManagerOf(d.Thing).ID == 0 {
				get(r, "Basic services", (*decort.Client).Service, manager.ID)
			}
		}
	}
}

func (r *reader) keep(record decort.Record) {
	d := describe(record)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !d.Status.Final() {
		r.things[d.key()] = d
	}
}

func keepAll[T decort.Record](r *reader, records []T) {
	for _, record := range records {
		r.keep(record)
	}
}

// list takes the recycle bin too, for the kinds whose list can.
func list[T decort.Record](r *reader, what i18n.Key, lister decort.Lister[T], q decort.Query) {
	q.WithDeleted = !q.Deleted
	r.Do(what, func() error {
		page, err := lister(r.c, r.ctx, q)
		keepAll(r, page.Items)
		return err
	})
}

// listWithBin is for the kinds whose recycle bin is a list of its own.
func listWithBin[T decort.Record](r *reader, what i18n.Key, lister decort.Lister[T], q decort.Query) {
	list(r, what, lister, q)
	q.Deleted = true
	list(r, what, lister, q)
}

func get[T decort.Record](r *reader, what i18n.Key, getter decort.Getter[T], id decort.ID) {
	if id <= 0 {
		return
	}
	r.Do(what, func() error {
		record, err := getter(r.c, r.ctx, id)
		if err == nil {
			r.keep(record)
		}
		return err
	})
}
