package trial

import (
	"cmp"
	"context"
	"errors"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/job"
)

var (
	errNotWaited    = fail("the trial was ended before it had removed this")
	errPartsUnknown = fail("it was not finished, so look in the group for nodes, a network or a balancer of its own")
	errMayAppear    = fail("it was not found, but the call that makes it was not answered and may still take effect")
)

// cleanUp never uses force, so anything that someone else has put into the trial's group or network keeps that there.
func (t *Trial) cleanUp(ctx context.Context) {
	for _, o := range t.usersFirst() {
		if !o.asked {
			continue
		}
		err := t.remove(ctx, o)
		if err != nil && ctx.Err() != nil {
			err = errNotWaited
		}
		if err != nil {
			t.report.addLeft(o, err)
		}
	}
	if t.cluster.asked && !t.cluster.ready && !t.ownsGroup() { // in its own group, they would have kept that there
		t.report.addLeft(&object{noun: "parts of the cluster", name: t.cluster.name}, errPartsUnknown)
	}
}

func (t *Trial) remove(ctx context.Context, o *object) error {
	if err := t.identify(ctx, o); err != nil || o.id == 0 {
		return err
	}
	now, err := t.settled(ctx, o)
	if err != nil || now.Status.Final() {
		return err
	}
	if now.held {
		return fail("a VM has it attached") // which its delete would stop, and which may be someone else's
	}
	t.say("remove the " + o.noun)
	j, err := t.engine.submit(ctx, o.request("delete", input("permanently", "true")), now.Name)
	if _, unread := errors.AsType[*decort.Error](err); unread {
		return t.removeDirectly(ctx, o, now)
	}
	if err != nil {
		return err
	}
	_, err = t.engine.await(ctx, j, nil)
	return err
}

// identify looks by name for an object whose ID never came. The name is random, so no other object has it.
func (t *Trial) identify(ctx context.Context, o *object) error {
	if o.id != 0 {
		return nil
	}
	var found []decort.Object
	_, err := t.shows(ctx, func() (_ bool, err error) {
		found, err = t.client.Named(ctx, o.lookup)
		return len(found) > 0, err
	})
	switch {
	case err != nil:
		return err
	case len(found) > 1:
		return fail("more than one has this name")
	case len(found) == 1:
		o.id = found[0].ID
	case o.unanswered:
		return errMayAppear
	}
	return nil
}

// A state is what the clean-up needs to know of an object.
type state struct {
	decort.Object
	power decort.TechStatus
	// held is set for a disk that a VM has.
	held bool
}

// settled reads an object once the platform has finished with it.
func (t *Trial) settled(ctx context.Context, o *object) (now state, err error) {
	_, err = t.shows(ctx, func() (_ bool, err error) {
		now, err = t.read(ctx, o)
		mayLag := o.unanswered && now.ID == 0 // a new object may not be found at first
		return !mayLag && (!now.held || now.Status.Final()), err
	})
	busy := func() bool { return !now.Status.Final() && (now.Status.Busy() || now.power.Busy()) }
	if err != nil || !busy() {
		return now, err
	}
	t.say("wait for the platform to finish with the " + o.noun)
	_, err = t.poll(ctx, job.DefaultLimits.Patience, func() (_ bool, err error) {
		now, err = t.read(ctx, o)
		return !busy(), err
	})
	return now, err
}

// read takes the controller's own 404 for destroyed. It also notes the parts that the object's delete may leave behind.
func (t *Trial) read(ctx context.Context, o *object) (state, error) {
	now, err := t.readAnyKind(ctx, o)
	if errors.Is(err, decort.ErrNotFound) {
		return state{Object: decort.Object{Status: decort.Destroyed}}, nil
	}
	return now, err
}

func (t *Trial) readAnyKind(ctx context.Context, o *object) (state, error) {
	switch o.kind {
	case kinds.Cluster:
		k, err := t.client.DescribedCluster(ctx, o.id)
		return state{Object: k.Object, power: k.TechStatus}, cmp.Or(err, t.noteClusterNetwork(ctx, k))
	case kinds.Balancer:
		b, err := t.client.Balancer(ctx, o.id)
		return state{Object: b.Object, power: b.TechStatus}, err
	case kinds.VM:
		vm, err := t.client.VM(ctx, o.id)
		t.noteBootDisk(vm)
		return state{Object: vm.Object, power: vm.TechStatus}, err
	case kinds.Disk:
		d, err := t.client.Disk(ctx, o.id)
		return state{Object: d.Object, held: len(d.VMs) > 0}, err
	case kinds.Vins:
		v, err := t.client.VinsDetail(ctx, o.id)
		return state{Object: v.Object}, err
	default:
		g, err := t.client.Group(ctx, o.id)
		return state{Object: g.Object}, err
	}
}

// removeDirectly is for a controller on which the console cannot even plan a delete, as one of its reads fails.
func (t *Trial) removeDirectly(ctx context.Context, o *object, now state) error {
	if o.kind == kinds.VM && now.power == decort.Started {
		if err := t.mustSend(ctx, decort.StopVM(o.id, true), decort.VMPower(o.id, decort.Stopped)); err != nil {
			return err
		}
	}
	gone := decort.Removed(true)
	switch o.kind {
	case kinds.Cluster:
		return t.mustSend(ctx, decort.DeleteCluster(o.id, true), decort.ClusterStatus(o.id, gone...))
	case kinds.Balancer:
		return t.mustSend(ctx, decort.DeleteBalancer(o.id, true), decort.BalancerStatus(o.id, gone...))
	case kinds.VM:
		return t.mustSend(ctx, decort.DeleteVM(o.id, true, true), decort.VMStatus(o.id, gone...))
	case kinds.Disk:
		return t.mustSend(ctx, decort.DeleteDisk(o.id, true), decort.DiskStatus(o.id, gone...))
	case kinds.Vins:
		return t.mustSend(ctx, decort.DeleteVins(o.id, true, false), decort.VinsStatus(o.id, gone...))
	default:
		return t.mustSend(ctx, decort.DeleteGroup(o.id, true, false), decort.GroupStatus(o.id, gone...))
	}
}
