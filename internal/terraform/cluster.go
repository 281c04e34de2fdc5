package terraform

import (
	"fmt"

	"decort-console/internal/decort"
)

// cluster has its first group of workers within it, as the provider does. Each other is a resource.
func (f *file) cluster(k decort.Cluster) {
	if !f.settled("Cluster", k.Object) {
		return
	}
	workers := k.Groups.Workers
	if len(workers) == 0 {
		f.leaveOut("Cluster", k.Object, "it has no group of workers, which the provider needs")
		return
	}
	f.ofClusters[part{balancerKind, k.BalancerID}] = true
	f.ofClusters[part{serviceKind, k.ServiceID}] = true
	for _, node := range k.Nodes() {
		f.ofClusters[part{vmKind, node.ID}] = true
	}

	r := f.addObject(clusterKind, k.Object)
	r.holdsData = true
	r.text("name", k.Name)
	r.textIfAny("desc", k.Description)
	r.SetAttributeRaw("rg_id", f.idOf(groupKind, k.GroupID))
	r.id("k8sci_id", k.TemplateID)
	r.text("network_plugin", k.NetworkPlugin)
	r.numberIfAny("extnet_id", int(k.ExtnetID))
	r.flag("with_lb", k.BalancerID != 0)
	r.text("wg_name", workers[0].Name)
	nodeSizes(r.block("masters"), k.Groups.Masters)
	nodeSizes(r.block("workers"), workers[0])
	r.ignore("network_plugin", "extnet_id") // a difference in these would replace it
	if len(workers) > 1 {
		// An import reads every group into it, and a plan would replace the cluster to be rid of the others.
		r.ignore("workers")
	}
	r.lifecycle()
	for _, group := range workers[1:] {
		f.workerGroup(r, k.Object, group)
	}
	for _, group := range workers {
		if !group.IsZero() {
			f.leaveOutOf(r, fmt.Sprintf("the labels, taints and annotations of %q", group.Name))
		}
	}
}

func (f *file) workerGroup(cluster *resource, of decort.Object, group decort.NodeGroup) {
	if !f.provider.workerGroups {
		f.leaveOutOf(cluster, fmt.Sprintf("the group of workers %q, as %s", group.Name, notEstablished))
		return
	}
	r := f.add("decort_k8s_wg", of.Name+" "+group.Name, of.Key(), group.ID.String())
	r.text("name", group.Name)
	r.reference("k8s_id", cluster.address, "id")
	nodeSizes(r.body, group)
}

func nodeSizes(b body, group decort.NodeGroup) {
	b.number("num", group.Count)
	b.number("cpu", group.CPU)
	b.number("ram", group.RAM)
	b.number("disk", group.DiskGB)
}
