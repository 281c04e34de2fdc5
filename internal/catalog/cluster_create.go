package catalog

import (
	"cmp"
	"unicode/utf8"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// maxWorkers stands where the template's own maximum is not visible.
const maxWorkers = 1000

type createClusterInput struct {
	decort.NewCluster
	group    decort.Group
	template decort.ClusterTemplate
	extnet   decort.Extnet
	vins     decort.Vins
}

var createCluster = resource.Action[resource.New, createClusterInput]{
	Slug: "create", Title: "Create cluster", Form: createClusterForm,
	Plan: func(p *plan.Plan, _ resource.New, in createClusterInput) error {
		k := in.NewCluster
		k.GroupID, k.TemplateID, k.ExtnetID, k.VinsID = in.group.ID, in.template.ID, in.extnet.ID, in.vins.ID
		p.Create(clusterKind, decort.FindCluster(k.GroupID, k.Name),
			plan.Do(i18n.M("Create %s in %s", k.Name, in.group.Name), decort.CreateCluster(k), decort.ClusterPower(p.NextID(), decort.Started)).
				Set("Template", i18n.Raw(in.template.Name)).Set("Network plugin", i18n.Raw(k.NetworkPlugin)).
				Set("Masters", nodeSummary(k.Masters)).Set("Workers", nodeSummary(k.Workers)).Set("Load balancer", i18n.YesNo(k.WithBalancer)))
		return nil
	},
}

func nodeSummary(n decort.NodeSpec) i18n.Message {
	return i18n.M("%s × (%s vCPU, %s)", n.Count, n.CPU, i18n.MB(n.RAM))
}

// createClusterForm has the defaults and limits of K8S-1 to K8S-3.
func createClusterForm(f *resource.Form, _ resource.New, in *createClusterInput) {
	name := nameField(f, &in.Name)
	groupField(f, &in.group)
	mustBeFree(f, name, decort.FindCluster(in.group.ID, in.Name), 0)
	owner := ownerIn(in.group)
	resource.Pick(f, &in.template, "template", "Template", clusterTemplateSource,
		resource.Scope[decort.ClusterTemplate]{Keep: usable[decort.ClusterTemplate]}).Suggested()
	if plugins := in.template.NetworkPlugins; in.template.ID != 0 { // its own list, as spellings differ
		if field := form.OneOf(f.Form, &in.NetworkPlugin, "network_plugin", "Network plugin", form.Literal(plugins...)...); len(plugins) > 0 {
			field.Default(plugins[0])
		}
	}

	f.Section("Control plane")
	form.OneOf(f.Form, &in.Masters.Count, "masters", "Masters",
		form.Choice[int]{Value: 1, Key: "1", Label: i18n.Raw(1)}, form.Choice[int]{Value: 3, Key: "3", Label: i18n.M("3, highly available")}).Default(1).
		Must(func(n int) bool { return n <= cmp.Or(in.template.MaxMasters, n) }, "This template allows at most %s.", in.template.MaxMasters)
	nodeSizeFields(f, &in.Masters, "master", 2, 2048)

	f.Section("Workers")
	f.Int(&in.Workers.Count, "workers", "Workers").Default(1).Range(1, cmp.Or(in.template.MaxWorkers, maxWorkers))
	nodeSizeFields(f, &in.Workers, "worker", 1, 1024)
	f.Text(&in.WorkerGroup, "worker_group", "Group name").Default("workers").
		Must(func(name string) bool { return utf8.RuneCountInString(name) >= 3 }, "Use from %s to %s characters.", 3, maxName)

	f.Folded("More options")
	f.Bool(&in.WithBalancer, "load_balancer", "Put a load balancer in front of the API").Default(true).Hint("Without one, each node gets an external address.")
	resource.Pick(f, &in.extnet, "extnet", "External network", extnetSource, extnetsFor(owner.AccountID)).Optional().Hint("Empty means the default one.")
	resource.Pick(f, &in.vins, "vins", "Private network", vinsSource, vinsFor(owner)).Optional().Hint("Empty makes a new one.")
	descriptionField(f, &in.Description, "")

	masters, workers := in.Masters, in.Workers
	needQuota(f, owner,
		demand{cpuMeasure, masters.Count*masters.CPU + workers.Count*workers.CPU, "worker_cpu"},
		demand{ramMeasure, masters.Count*masters.RAM + workers.Count*workers.RAM, "worker_ram"},
		demand{diskMaxMeasure, masters.Count*masters.DiskGB + workers.Count*workers.DiskGB, "worker_disk"})
}

func nodeSizeFields(f *resource.Form, node *decort.NodeSpec, prefix string, cpu, ram int) {
	cpuField(f, &node.CPU, prefix+"_cpu").Default(cpu)
	ramField(f, &node.RAM, prefix+"_ram").Default(ram).Hint("The size of a node cannot be changed later.")
	f.DiskSize(&node.DiskGB, prefix+"_disk", "Disk").Optional().Hint("Empty means the size of the image.")
}
