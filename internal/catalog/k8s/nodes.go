package k8s

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	workerField = "node"

	lastWorker i18n.Key = "A group keeps at least one worker. To have none, delete the group."
)

// A clusterWorker is a node with its group, which every call on it names too.
type clusterWorker struct {
	decort.ClusterNode
	groupID decort.ID
	alone   bool
}

func chooseWorker(f *resource.Form, k decort.Cluster, into *clusterWorker) *form.Input[clusterWorker] {
	var choices []form.Choice[clusterWorker]
	for _, group := range k.Groups.Workers {
		for _, node := range group.Nodes {
			choices = append(choices, form.Choice[clusterWorker]{
				Value: clusterWorker{node, group.ID, len(group.Nodes) == 1}, Key: node.Key(),
				Label: i18n.M("%s (%s)", node.Name, group.Name)})
		}
	}
	return form.OneOf(f.Form, into, workerField, "Node", choices...)
}

// A departure is nodes that are to be destroyed, with no recycle bin.
type departure struct {
	nodes []decort.ClusterNode
	relation.Removal
}

// declare reads what rests on the nodes, if there are any.
func (d *departure) declare(f *resource.Form, k decort.Cluster, nodes ...decort.ClusterNode) {
	var ids []decort.ID
	for _, node := range nodes {
		ids = append(ids, node.ID)
	}
	if d.nodes = nodes; len(nodes) > 0 || f.Describing() {
		d.Removal = relation.Load(f, k).Removing(ids...)
		d.OfferTidying(f)
	}
}

// plan follows the steps that remove the nodes.
func (d departure) plan(p *plan.Plan) {
	for _, node := range d.nodes {
		p.Irreversible = true
		p.Touch(kinds.VM, node.ID)
		p.Affect(kinds.VM, node.Object, "is destroyed, with the pods and the data on it")
		p.Lose(kinds.VM, node.ID) // which the cluster's service holds too
	}
	d.Plan(p, true)
}

func removeNodeStep(k decort.Cluster, node decort.ClusterNode, remove decort.Call) plan.Step {
	return plan.Do(i18n.M("Remove the node %s", node.Name), remove, decort.ClusterLacksNode(k.ID, node.ID)).
		With(plan.Removal)
}

type removeWorkerInput struct {
	worker clusterWorker
	departure
}

var removeWorker = resource.Action[decort.Cluster, removeWorkerInput]{
	Slug: "remove-node", Title: "Remove node", Place: display.InPanel, Danger: true, Blocked: unlessWorkersRun,
	Form: func(f *resource.Form, k decort.Cluster, in *removeWorkerInput) {
		chooseWorker(f, k, &in.worker).Must(func(w clusterWorker) bool { return !w.alone }, lastWorker).
			Hint("Drain it first, so that its pods move in good order.")
		in.declare(f, k, in.worker.ClusterNode)
	},
	Plan: func(p *plan.Plan, k decort.Cluster, in removeWorkerInput) error {
		p.Add(removeNodeStep(k, in.worker.ClusterNode, decort.RemoveWorker(k.ID, in.worker.groupID, in.worker.ID)))
		in.plan(p)
		return nil
	},
}

// rebootWorkerAction ends as it began, so there is nothing to check.
func rebootWorkerAction(
	slug string, title, step i18n.Key, call func(cluster, group, node decort.ID) decort.Call,
) resource.Action[decort.Cluster, clusterWorker] {
	return resource.Action[decort.Cluster, clusterWorker]{
		Slug: slug, Title: title, Place: display.InPanel, Blocked: unlessWorkersRun,
		Form: func(f *resource.Form, k decort.Cluster, in *clusterWorker) {
			chooseWorker(f, k, in).Must(func(w clusterWorker) bool { return w.TechStatus == decort.Started },
				"It is not running.")
		},
		Plan: func(p *plan.Plan, k decort.Cluster, in clusterWorker) error {
			p.Touch(kinds.VM, in.ID)
			p.Add(plan.Do(i18n.M(step, in.Name), call(k.ID, in.groupID, in.ID), nil).With(plan.Downtime))
			return nil
		},
	}
}

var (
	restartWorker = rebootWorkerAction("restart-node", "Restart node", "Ask the node %s to restart",
		decort.RestartWorker)
	resetWorker = rebootWorkerAction("reset-node", "Reset node", "Reset the node %s at once; unsaved data is lost",
		decort.ResetWorker)
)

// shrinkMasters removes the last ones first, one at a time so that etcd keeps its quorum.
var shrinkMasters = resource.Action[decort.Cluster, departure]{
	Slug: "shrink-masters", Title: "Remove masters", Place: display.InPanel, Danger: true,
	Blocked: func(k decort.Cluster) i18n.Key {
		return cmp.Or(unlessClusterRuns(k),
			state.OnlyIf(len(k.Groups.Masters.Nodes) > 1, "It has only one master, and the platform cannot add more."))
	},
	Form: func(f *resource.Form, k decort.Cluster, in *departure) {
		var keep int
		field := f.Int(&keep, "masters", "Masters to keep").Default(1).Min(1).
			Must(func(n int) bool { return n <= len(k.Groups.Masters.Nodes) }, "The platform cannot add masters.").
			Must(func(n int) bool { return n%2 == 1 },
				"Keep an odd number. With two masters, the loss of either stops the cluster.")
		if field.OK() {
			in.declare(f, k, k.Groups.Masters.Nodes[keep:]...)
		}
	},
	Plan: func(p *plan.Plan, k decort.Cluster, in departure) error {
		for _, node := range slices.Backward(in.nodes) {
			p.Add(removeNodeStep(k, node, decort.RemoveMaster(k.ID, k.Groups.Masters.ID, node.ID)))
		}
		in.plan(p)
		p.Warn("Masters cannot be added later.")
		return nil
	},
}
