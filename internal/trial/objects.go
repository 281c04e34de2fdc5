package trial

import (
	"context"
	"net/url"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// An object is something that the trial makes. Every change names one, so none can reach anything else.
type object struct {
	kind, noun, name string
	// id is 0 until a reply or the lookup has told it.
	id     decort.ID
	lookup decort.Lookup
	// asked is set while it may exist, and ready while later steps can use it.
	asked, ready bool
	// unanswered is set if the controller may still be making it.
	unanswered bool
}

// objects are all that a trial may make. The platform makes bootDisk and clusterNetwork along with their owners.
type objects struct {
	group, network, vm, bootDisk, disk, balancer, cluster, clusterNetwork *object
}

func newObjects(name string) objects {
	return objects{
		group:          &object{kind: kinds.Group, noun: "resource group", name: name},
		network:        &object{kind: kinds.Vins, noun: "network", name: name + "-net"},
		vm:             &object{kind: kinds.VM, noun: "VM", name: name + "-vm"},
		bootDisk:       &object{kind: kinds.Disk, noun: "boot disk"},
		disk:           &object{kind: kinds.Disk, noun: "data disk", name: name + "-disk"},
		balancer:       &object{kind: kinds.Balancer, noun: "load balancer", name: name + "-lb"},
		cluster:        &object{kind: kinds.Cluster, noun: "cluster", name: name + "-k8s"},
		clusterNetwork: &object{kind: kinds.Vins, noun: "cluster's network"},
	}
}

// usersFirst is the order of removal.
func (o objects) usersFirst() []*object {
	return []*object{o.cluster, o.balancer, o.vm, o.bootDisk, o.disk, o.clusterNetwork, o.network, o.group}
}

// adopt takes on a part that the platform made for one of the trial's objects.
func (o *object) adopt(part decort.Object) { o.id, o.name, o.asked = part.ID, part.Name, true }

// input is a form's fields, as names and values in turn.
func input(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

func (o *object) creation(fields url.Values) plan.Request {
	fields.Set("name", o.name)
	return plan.Request{Mode: decort.User, Kind: o.kind, Action: "create", Input: fields}
}

func (o *object) request(action string, fields url.Values) plan.Request {
	return plan.Request{Mode: decort.User, Kind: o.kind, ID: o.id.String(), Action: action, Input: fields}
}

// create runs the job that makes an object, and notes for the clean-up all that is known of it, whatever the outcome.
func (t *Trial) create(ctx context.Context, o *object, lookup decort.Lookup, request plan.Request) (*job.Job, error) {
	j, err := t.engine.submit(ctx, request, "")
	if err != nil {
		return nil, err
	}
	stop := t.stop
	if o == t.cluster && !t.stopped() { // one that is half made cannot be deleted, so its task is followed to the end
		stop = nil
	}
	j, err = t.engine.await(ctx, j, stop)
	o.lookup, o.ready = lookup, err == nil
	o.unanswered = !j.State.Ended() || j.GivenUp()
	o.asked = o.ready || o.unanswered || len(j.MayHaveLeft()) > 0
	o.id = j.Steps[makingStep(j)].Reply.ID
	if o.ready && o.id == 0 {
		o.ready = false
		return j, fail("the controller gave no ID, and lists nothing of that name")
	}
	return j, err
}

// makingStep is the index of the step that makes a job's object.
func makingStep(j *job.Job) int {
	return max(slices.IndexFunc(j.Steps, func(s job.Step) bool { return s.Makes != nil }), 0)
}

// job runs an action on one of the trial's objects.
func (t *Trial) job(ctx context.Context, o *object, action string, fields ...string) (*job.Job, error) {
	j, err := t.engine.submit(ctx, o.request(action, input(fields...)), o.name)
	if err != nil {
		return nil, err
	}
	return t.engine.await(ctx, j, t.stop)
}

// act is job for a caller that needs only the outcome.
func (t *Trial) act(ctx context.Context, o *object, action string, fields ...string) error {
	_, err := t.job(ctx, o, action, fields...)
	return err
}
