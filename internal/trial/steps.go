package trial

import (
	"context"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// description tells anyone who finds one of the trial's objects what it is.
const description = "Made by decort-console doctor --trial, which removes it when it ends"

// A step is skipped unless what it needs is ready. meets are the guesses that it judges.
type step struct {
	name  string
	run   func(context.Context) error
	needs []*object
	meets []*Guess
}

// steps is the whole trial. After a step that fails it goes on with those that still can, to learn all it may.
func (t *Trial) steps() []step {
	needs := func(objects ...*object) []*object { return objects }
	meets := func(guesses ...*Guess) []*Guess { return guesses }
	var group []*object
	if t.ownsGroup() {
		group = needs(t.group)
	}
	network, vm, vmAndDisk := needs(t.network), needs(t.vm), needs(t.vm, t.disk)
	return []step{
		{"read a list by pages", t.readPages, nil, meets(firstPage, entryCount)},
		{"create a resource group", t.createGroup, nil, nil},
		{"create a network", t.createNetwork, group, meets(createdBy, clock)},
		{"connect the network", t.connectNetwork, network, nil},
		{"create a VM with a key and cloud-init", t.createVM, network, meets(groupPolicy)},
		{"give the running VM more vCPUs and memory", t.growVM, vm, meets(deferredSize)},
		{"probe: less memory with no stop", t.probeLessMemory, vm, meets(lessMemory)},
		{"give the VM fewer vCPUs and less memory", t.shrinkVM, vm, nil},
		{"add a data disk", t.addDisk, vm, nil},
		{"probe: detach the disk with no stop", t.probeDetach, vmAndDisk, meets(diskDetach)},
		{"take a snapshot, roll back to it and delete it", t.snapshot, vm, nil},
		{"forward a port", t.forwardPort, vm, nil},
		{"change the VM's address", t.changeAddress, vm, meets(forwardFollows)},
		{"create a load balancer", t.createBalancer, network, nil},
		{"stop the VM", t.stopVM, vm, nil},
		{"read what the group uses", t.readUse, vm, meets(stoppedUse, diskUse)},
		{"probe: the group's limits", t.probeLimits, vm, meets(limitsKept, quotaCount, zeroLimit)},
		{"start the VM", t.startVM, vm, nil},
		{"delete and restore the VM", t.deleteAndRestore, vm, meets(deletedUse)},
		{"probe: destroy the VM with no stop", t.destroyVM, vm, meets(runningDelete, forwardStays)},
		{"create a cluster", t.createCluster, group, meets(taskUser)},
		{"destroy the cluster", t.destroyCluster, needs(t.cluster), meets(clusterNetwork, clusterDisks)},
	}
}

// readPages uses the images, as every user has some and their list seldom changes.
func (t *Trial) readPages(ctx context.Context) error {
	whole, err := t.client.Images(ctx, decort.Query{})
	if err != nil {
		return err
	}
	count := len(whole.Items)
	if count < 2 {
		return skip("there are too few images to make two pages")
	}
	first, err := t.client.Images(ctx, decort.Query{Page: 1, Size: count})
	if err != nil {
		return err
	}
	t.report.judge(firstPage, len(first.Items) == count, "page 1, as large as the list, has %d of its %d rows",
		len(first.Items), count)
	single, err := t.client.Images(ctx, decort.Query{Page: 1, Size: 1})
	if err != nil {
		return err
	}
	t.report.judge(entryCount, single.Total == count, "a page of one row counts %d of %d", single.Total, count)
	return nil
}

func (t *Trial) groupCreation() plan.Request {
	return t.group.creation(input("account", t.account.Key(), "location", t.location.Name, "network", "none",
		"description", description))
}

func (t *Trial) createGroup(ctx context.Context) error {
	if !t.ownsGroup() {
		return skip("--group names one")
	}
	_, err := t.create(ctx, t.group, decort.FindGroup(t.account.ID, t.group.name), t.groupCreation())
	return err
}

func (t *Trial) networkCreation() plan.Request {
	return t.network.creation(input("group", t.groupID().String(), "description", description))
}

func (t *Trial) createNetwork(ctx context.Context) error {
	j, err := t.create(ctx, t.network, decort.FindVins(t.groupID(), t.network.name), t.networkCreation())
	if err != nil {
		return err
	}
	network, err := t.client.Vins(ctx, t.network.id) // from the list, as a job looks for a lost create there
	if err != nil {
		return err
	}
	t.judgeName(createdBy, network.CreatedBy)
	t.judgeClock(network.CreatedAt, j.Steps[makingStep(j)])
	return nil
}

// judgeName keeps both names out of the finding.
func (t *Trial) judgeName(g *Guess, name string) {
	switch {
	case decort.Object{CreatedBy: name}.MadeBy(t.config.User):
		t.report.judge(g, true, "it is the signed-in name")
	case name == job.Person(t.config.User):
		t.report.judge(g, false, "it is the signed-in name without its issuer")
	case name == "":
		t.report.judge(g, false, "it is empty")
	default:
		t.report.judge(g, false, "it is another name").Words = name + " is not " + t.config.User
	}
}

// judgeClock allows for the platform's counting in whole seconds.
func (t *Trial) judgeClock(created decort.Unix, made job.Step) {
	early := made.SentAt.Truncate(time.Second).Sub(created.Time())
	late := created.Time().Sub(made.EndedAt)
	switch {
	case created == 0:
		t.report.judge(clock, false, "the network has no time of creation")
	case early > 0:
		t.report.judge(clock, false, "the network was made %s before the call", early.Round(time.Second))
	case late > time.Second:
		t.report.judge(clock, false, "the network was made %s after the job", late.Round(time.Second))
	default:
		t.report.judge(clock, true, "the network was made during its job")
	}
}

func (t *Trial) connectNetwork(ctx context.Context) error { return t.act(ctx, t.network, "connect") }

func (t *Trial) createBalancer(ctx context.Context) error {
	if !t.config.Balancer {
		return skip("it needs --balancer")
	}
	_, err := t.create(ctx, t.balancer, decort.FindBalancer(t.groupID(), t.balancer.name), t.balancer.creation(
		input("group", t.groupID().String(), "vins", t.network.id.String(), "description", description)))
	return err
}
