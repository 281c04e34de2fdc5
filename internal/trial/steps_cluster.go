package trial

import (
	"context"
	"errors"

	"decort-console/internal/decort"
)

func (t *Trial) createCluster(ctx context.Context) error {
	if !t.config.Cluster {
		return skip("it needs --cluster")
	}
	networks, err := t.client.VinsList(ctx, decort.Query{AccountID: t.account.ID, WithDeleted: true})
	if err != nil {
		return err
	}
	t.formerNetworks = networks.Items
	j, err := t.create(ctx, t.cluster, decort.FindCluster(t.groupID(), t.cluster.name), t.cluster.creation(
		t.withPolicy(input("group", t.groupID().String(), "template", t.template.Key(), "description", description))))
	if err != nil || j.Steps[makingStep(j)].Reply.Task == "" {
		return err
	}
	task, err := t.client.TaskRecord(ctx, j.Steps[makingStep(j)].Reply.Task)
	if err == nil {
		t.judgeName(taskUser, task.StartedBy)
	}
	return err
}

// noteClusterNetwork takes the cluster's network for the trial's own only if it came with the cluster.
func (t *Trial) noteClusterNetwork(ctx context.Context, k decort.Cluster) error {
	if k.VinsID <= 0 || decort.HasID(t.formerNetworks, k.VinsID) {
		return nil
	}
	network, err := t.client.Vins(ctx, k.VinsID)
	if err == nil && network.GroupID == t.groupID() {
		t.clusterNetwork.adopt(network.Object)
	}
	return decort.UnlessHidden(err)
}

// destroyCluster first gives the trial's data disk to a worker, to see what becomes of it.
func (t *Trial) destroyCluster(ctx context.Context) error {
	k, err := t.client.DescribedCluster(ctx, t.cluster.id)
	if err != nil {
		return err
	}
	if err := t.noteClusterNetwork(ctx, k); err != nil {
		return err
	}
	attached, attachErr := t.attachToWorker(ctx, k)
	if attachErr != nil && asProblem(attachErr).result != Failed {
		return attachErr
	}
	if err := t.act(ctx, t.cluster, "delete", "permanently", "true"); err != nil {
		return err
	}
	t.cluster.asked = false
	err = t.judgeClusterNetwork(ctx)
	if attached {
		err = errors.Join(err, t.judgeClusterDisk(ctx))
	}
	return errors.Join(attachErr, err)
}

func (t *Trial) attachToWorker(ctx context.Context, k decort.Cluster) (attached bool, err error) {
	if !t.disk.ready || t.vm.ready || len(k.Groups.Workers) == 0 || len(k.Groups.Workers[0].Nodes) == 0 {
		return false, nil
	}
	worker := &object{kind: t.vm.kind, id: k.Groups.Workers[0].Nodes[0].ID}
	err = t.act(ctx, worker, "attach-disk", "disk", t.disk.id.String())
	return err == nil, err
}

func (t *Trial) judgeClusterNetwork(ctx context.Context) error {
	if !t.clusterNetwork.asked {
		return nil
	}
	gone, err := t.shows(ctx, func() (bool, error) {
		return t.client.Holds(ctx, *decort.VinsStatus(t.clusterNetwork.id, decort.Removed(false)...), nil)
	})
	switch {
	case err != nil:
		return err
	case gone:
		t.report.judge(clusterNetwork, true, "the network went with the cluster")
	default:
		t.report.judge(clusterNetwork, false, "the network is still there")
	}
	return nil
}

func (t *Trial) judgeClusterDisk(ctx context.Context) error {
	gone, err := t.client.Holds(ctx, *decort.DiskStatus(t.disk.id, decort.Removed(false)...), nil)
	switch {
	case err != nil:
		return err
	case gone:
		t.report.judge(clusterDisks, false, "the disk went with the cluster")
	default:
		t.report.judge(clusterDisks, true, "the disk is still there")
	}
	return nil
}
