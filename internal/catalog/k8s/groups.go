package k8s

import (
	"cmp"
	"slices"
	"strings"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const workerGroupField = "group"

func whenClusterBusy(k decort.Cluster) i18n.Key {
	return cmp.Or(state.Unusable(k), state.OnlyIf(!k.TechStatus.Busy(), state.Busy))
}

// unlessClusterRuns blocks what needs the control plane, such as a node joining or leaving.
func unlessClusterRuns(k decort.Cluster) i18n.Key {
	return cmp.Or(whenClusterBusy(k), state.OnlyIf(k.TechStatus == decort.Started, "It is not running."))
}

func unlessWorkersRun(k decort.Cluster) i18n.Key {
	return cmp.Or(unlessClusterRuns(k), state.OnlyIf(len(k.Groups.Workers) > 0, noWorkers))
}

// chooseWorkerGroup goes by ID, so that a queued job never acts on a later group
// of the same name. It reports whether one is chosen.
func chooseWorkerGroup(f *resource.Form, k decort.Cluster, into *decort.NodeGroup) bool {
	var choices []form.Choice[*decort.NodeGroup]
	for _, group := range k.Groups.Workers {
		choices = append(choices, form.Choice[*decort.NodeGroup]{Value: &group, Key: group.ID.String(),
			Label: i18n.M("%s (%s)", group.Name, group.Count)})
	}
	var chosen *decort.NodeGroup
	field := form.OneOf(f.Form, &chosen, workerGroupField, "Worker group", choices...)
	if len(choices) == 1 {
		field.Suggest(choices[0].Value)
	}
	if chosen != nil {
		*into = *chosen
	}
	return chosen != nil
}

func mostWorkers(f *resource.Form, k decort.Cluster) int {
	template, _ := resource.LoadIfAllowed(f, (*decort.Client).ClusterTemplate, k.TemplateID)
	return template.MaxWorkers
}

// needWorkerQuota adds an external address for each new node, if the cluster's nodes have them.
func needWorkerQuota(f *resource.Form, k decort.Cluster, count int, field string, demands []quota.Demand) {
	if slices.ContainsFunc(k.Groups.Masters.Nodes, func(n decort.ClusterNode) bool { return n.ExternalIP != "" }) {
		demands = append(demands, quota.PublicIPs.Demand(count, field))
	}
	quota.Need(f, k.Owner, demands...)
}

// showWorkers describes, on the step that makes it, a group whose cloud-init is as it was typed.
func showWorkers(step plan.Step, group decort.NewWorkerGroup) plan.Step {
	list := func(items []string) i18n.Message { return i18n.Raw(strings.Join(items, ", ")) }
	step = step.Set("Workers", nodeSummary(group.NodeSpec)).
		Set("Node labels", list(group.Labels)).Set("Taints", list(group.Taints)).
		Set("Annotations", list(group.Annotations))
	return compute.ShowCloudInit(fields.ShowVMPolicy(step, group.Storage.Policy), group.CloudInit)
}

// asSent gives a group the user data that its cloud-init stands for.
func asSent(group decort.NewWorkerGroup) decort.NewWorkerGroup {
	group.CloudInit = compute.UserData(group.CloudInit)
	return group
}

func addWorkerGroupStep(cluster decort.ID, group decort.NewWorkerGroup) plan.Step {
	return showWorkers(plan.Do(i18n.M("Add the worker group %s", group.Name),
		decort.AddWorkerGroup(cluster, asSent(group)),
		decort.ClusterHasWorkers(cluster, decort.GroupSize{Name: group.Name, Count: group.Count})), group)
}

// verifyMarks reads back the labels, taints and annotations of new groups.
func verifyMarks(p *plan.Plan, cluster decort.ID, groups ...decort.NewWorkerGroup) {
	for _, group := range groups {
		if marks := group.NodeMarks; !marks.IsZero() {
			p.Add(plan.Verify(i18n.M("Check the labels, taints and annotations of %s", group.Name),
				decort.ClusterHasMarks(cluster, decort.GroupMarks{Name: group.Name, Marks: group.NodeMarks})).
				Advise(i18n.M("The group %s is there, but lacks some of its labels, taints or annotations. Set those with kubectl.",
					group.Name)))
		}
	}
}

var addWorkerGroup = resource.Action[decort.Cluster, decort.NewWorkerGroup]{
	Slug: "add-group", Title: "Add worker group", Blocked: unlessClusterRuns,
	Form: func(f *resource.Form, k decort.Cluster, in *decort.NewWorkerGroup) {
		quota.Prefetch(f, k.Owner)
		workerGroupFields(f, in, k.Groups.Workers, mostWorkers(f, k))
		fields.StoragePolicy(f, &in.Storage.Policy, k.AccountID)
		f.Folded("Labels, taints and cloud-init")
		workerSetupFields(f, in)
		nodeStorageFields(f, &in.Storage)
		group, _ := resource.LoadIfAllowed(f, (*decort.Client).Group, k.GroupID) // a cluster does not tell its location
		kinds.OnlySEPsFor(f, k.AccountID, group.GID)
		needWorkerQuota(f, k, in.Count, "workers", nodeDemands("worker_cpu", "worker_ram", "worker_disk", in.NodeSpec))
	},
	Plan: func(p *plan.Plan, k decort.Cluster, in decort.NewWorkerGroup) error {
		p.Add(addWorkerGroupStep(k.ID, in))
		verifyMarks(p, k.ID, in)
		return nil
	},
}

type deleteWorkersInput struct {
	group decort.NodeGroup
	departure
}

var deleteWorkerGroup = resource.Action[decort.Cluster, deleteWorkersInput]{
	Slug: "delete-group", Title: "Delete group", Place: display.InPanel, Danger: true, Blocked: unlessWorkersRun,
	Form: func(f *resource.Form, k decort.Cluster, in *deleteWorkersInput) {
		chooseWorkerGroup(f, k, &in.group)
		in.declare(f, k, in.group.Nodes...)
	},
	Plan: func(p *plan.Plan, k decort.Cluster, in deleteWorkersInput) error {
		group := in.group
		p.Add(plan.Do(i18n.M("Delete the worker group %s", group.Name), decort.DeleteWorkerGroup(k.ID, group.ID),
			decort.ClusterHasWorkers(k.ID, decort.GroupSize{ID: group.ID})).With(plan.Removal))
		p.LoseSubject()
		p.Irreversible = true
		in.plan(p)
		if len(k.Groups.Workers) == 1 {
			p.Warn("This is its last worker group. Only the control plane will be left.")
		}
		return nil
	},
}

type scaleWorkersInput struct {
	group decort.NodeGroup
	count int
	departure
}

// scaleWorkers takes the total, and works out the difference when the job's turn comes.
var scaleWorkers = resource.Action[decort.Cluster, scaleWorkersInput]{
	Slug: "scale", Title: "Scale workers", Place: display.Primary, Blocked: unlessWorkersRun,
	Form: func(f *resource.Form, k decort.Cluster, in *scaleWorkersInput) {
		if !chooseWorkerGroup(f, k, &in.group) {
			return
		}
		quota.Prefetch(f, k.Owner)
		resource.Prefetch(f, relation.Around, decort.Record(k))
		has, fits := len(in.group.Nodes), withinTemplate(mostWorkers(f, k), nodeCount(k.Groups.Workers)-in.group.Count)
		count := f.Int(&in.count, "workers", "Workers").Default(has).
			Hint("How many the group is to have in all. The newest leave first.").
			Must(func(n int) bool { return n > 0 }, lastWorker).Check(fits)
		more := in.count - has
		if count.OK() {
			in.declare(f, k, in.group.Nodes[min(in.count, has):]...)
			needWorkerQuota(f, k, more, "workers",
				nodeDemands("workers", "workers", "workers",
					decort.NodeSpec{Count: more, CPU: in.group.CPU, RAM: in.group.RAM, DiskGB: in.group.DiskGB}))
		}
	},
	Plan: func(p *plan.Plan, k decort.Cluster, in scaleWorkersInput) error {
		group, has := in.group, len(in.group.Nodes)
		if in.count > has {
			p.Add(plan.Do(i18n.M("Add workers to the group %s", group.Name),
				decort.AddWorkers(k.ID, group.ID, in.count-has),
				decort.ClusterHasWorkers(k.ID, decort.GroupSize{ID: group.ID, Count: in.count})).
				Change("Workers", i18n.Raw(has), i18n.Raw(in.count)))
			return nil
		}
		for left := has; left > in.count; left-- {
			node := group.Nodes[left-1]
			step := removeNodeStep(k, node, decort.RemoveWorker(k.ID, group.ID, node.ID))
			p.Add(step.Change("Workers", i18n.Raw(left), i18n.Raw(left-1)))
		}
		in.plan(p)
		return nil
	},
}

type workerCloudInitInput struct {
	group         decort.NodeGroup
	before, after string
}

var setWorkerCloudInit = resource.Action[decort.Cluster, workerCloudInitInput]{
	Slug: "set-cloud-init", Title: "Replace cloud-init", Place: display.InPanel,
	Blocked: func(k decort.Cluster) i18n.Key {
		return cmp.Or(whenClusterBusy(k), state.OnlyIf(len(k.Groups.Workers) > 0, noWorkers))
	},
	Form: func(f *resource.Form, k decort.Cluster, in *workerCloudInitInput) {
		chooseWorkerGroup(f, k, &in.group)
		compute.CloudInitField(f, &in.after).
			Must(func(text string) bool { return compute.UserData(text) != "" }, "This has no setting in it.").
			Hint("Cloud-init runs when a node is created, so this is for workers added from now on.")
		if f.Valid() {
			in.before = resource.Load(f, (*decort.Client).WorkerCloudInit, k.ID)[in.group.ID]
		}
	},
	Plan: func(p *plan.Plan, k decort.Cluster, in workerCloudInitInput) error {
		if data := compute.UserData(in.after); data != in.before {
			step := plan.Do(i18n.M("Replace the cloud-init of the group %s", in.group.Name),
				decort.SetWorkerCloudInit(k.ID, in.group.ID, data),
				decort.WorkerCloudInitChanged(k.ID, in.group.ID, in.before)).WithReadBack()
			p.Add(compute.ShowCloudInit(step, in.after))
		}
		return nil
	},
}
