package k8s

import (
	"cmp"
	"slices"
	"strings"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const maxTemplateAccounts = 100

type createClusterTemplateInput struct {
	decort.ClusterTemplate
	masterImage, workerImage decort.Image
	accounts                 []decort.Account
}

var createClusterTemplate = resource.Action[resource.New, createClusterTemplateInput]{
	Slug: "create", Title: "Create template", Modes: resource.AdminOnly,
	Form: func(f *resource.Form, _ resource.New, in *createClusterTemplateInput) {
		name := fields.Name(f, &in.Name).Hint("A template cannot be edited later.")
		fields.WarnOfAnyNamed(f, name, 0, (*decort.Client).ClusterTemplates)
		f.Text(&in.Version, "version", "Kubernetes version").Example("1.31.5")
		fields.Description(f, &in.Description, "")
		form.SomeOf(f.Form, &in.NetworkPlugins, "network_plugins", "Network plugins",
			form.Literal(decort.NetworkPlugins...)...).Default(decort.NetworkPlugins[:1])

		f.Section("Masters")
		nodeImageFields(f, "master", "Image of masters", &in.masterImage, &in.MasterDriver)
		f.Int(&in.MaxMasters, "max_masters", "Most masters").Default(3).Min(1)
		f.Section("Workers")
		nodeImageFields(f, "worker", "Image of workers", &in.workerImage, &in.WorkerDriver)
		f.Int(&in.MaxWorkers, "max_workers", "Most workers").Default(50).Range(1, maxWorkers)

		f.Folded("Limit it to some accounts")
		form.Rows(f.Form, &in.accounts, "accounts", "Accounts", 0, maxTemplateAccounts, func(account *decort.Account) {
			resource.Pick(f, account, "account", "Account", kinds.AccountSource, resource.Scope[decort.Account]{})
		})
	},
	Plan: func(p *plan.Plan, _ resource.New, in createClusterTemplateInput) error {
		t := in.ClusterTemplate
		t.MasterImageID, t.WorkerImageID = in.masterImage.ID, in.workerImage.ID
		var names []string
		for _, account := range in.accounts {
			if slices.Contains(t.SharedWith, account.ID) {
				return form.Invalid("accounts", "%s is given twice.", account.Name)
			}
			t.SharedWith, names = append(t.SharedWith, account.ID), append(names, account.Name)
		}
		audience := i18n.Raw(strings.Join(names, ", "))
		if len(names) == 0 { // the platform reads an empty list as everyone
			audience = i18n.M("Every account may use it.")
		}
		p.Create(kinds.ClusterTemplate, decort.FindClusterTemplate(0, t.Name),
			plan.Do(i18n.M("Add %s to the catalog", t.Name), decort.CreateClusterTemplate(t),
				decort.ClusterTemplateStatus(p.NextID(), append(slices.Clone(decort.InService), decort.Disabled)...)).
				Set("Version", i18n.Raw(t.Version)).
				Set("Network plugins", i18n.Raw(strings.Join(t.NetworkPlugins, ", "))).
				Set("Image of masters", i18n.Raw(in.masterImage.Name)).
				Set("Image of workers", i18n.Raw(in.workerImage.Name)).Set("Accounts", audience))
		return nil
	},
}

func nodeImageFields(f *resource.Form, role string, label i18n.Key, image *decort.Image, driver *string) {
	resource.Pick(f, image, role+"_image", label, kinds.ImageSource, kinds.BootImages)
	form.OneOf(f.Form, driver, role+"_driver", "Driver", form.Literal(decort.NodeDrivers...)...).
		Default(decort.DriverX86).
		Must(func(driver string) bool { return len(image.Drivers) == 0 || slices.Contains(image.Drivers, driver) },
			"The image works only with %s.", strings.Join(image.Drivers, ", "))
}

// templateUsers is what rests on a template.
type templateUsers struct {
	clusters []decort.Cluster
	accounts []decort.Account
	unread   survey.Unread
}

func (u *templateUsers) load(f *resource.Form, t decort.ClusterTemplate) {
	reads := survey.For(f)
	survey.Read(reads, "Kubernetes clusters", &u.clusters, clustersMadeFrom, t.ID)
	if len(t.SharedWith) > 0 {
		access.ListAccounts(reads, &u.accounts)
	}
	u.unread = reads.Finish(f)
}

func (u templateUsers) affect(p *plan.Plan, t decort.ClusterTemplate) {
	for _, k := range u.clusters {
		p.Affect(kinds.Cluster, k.Object, "was made from it, and may be unable to add nodes")
	}
	access.AffectAccounts(p, u.accounts, t.SharedWith, "can no longer make clusters from it")
	u.unread.Warn(p)
}

// disableClusterTemplate causes no downtime: the clusters made from it go on.
var disableClusterTemplate = resource.Action[decort.ClusterTemplate, templateUsers]{
	Slug: "disable", Title: "Disable", Modes: resource.AdminOnly,
	Blocked: func(t decort.ClusterTemplate) i18n.Key {
		return cmp.Or(state.OnlyIf(t.Status != decort.Disabled, "It is disabled already."), state.Unusable(t))
	},
	Form: func(f *resource.Form, t decort.ClusterTemplate, users *templateUsers) { users.load(f, t) },
	Plan: func(p *plan.Plan, t decort.ClusterTemplate, users templateUsers) error {
		p.Add(plan.Do(i18n.M("Stop offering %s for new clusters", t.Name), decort.DisableClusterTemplate(t.ID),
			decort.ClusterTemplateStatus(t.ID, decort.Disabled)))
		users.affect(p, t)
		if len(p.Affected) > 0 { // a warning has the plan confirmed, which a step with no impact would not
			p.Warn("The clusters that were made from it keep running.")
		}
		return nil
	},
}

type deleteClusterTemplateInput struct {
	permanently bool
	users       templateUsers
}

var deleteClusterTemplate = resource.Action[decort.ClusterTemplate, deleteClusterTemplateInput]{
	Slug: "delete", Title: "Delete", Modes: resource.AdminOnly, Danger: true,
	Blocked: state.Unsettled[decort.ClusterTemplate],
	Form: func(f *resource.Form, t decort.ClusterTemplate, in *deleteClusterTemplateInput) {
		fields.Permanently(f, &in.permanently, t.Status)
		in.users.load(f, t)
	},
	Plan: func(p *plan.Plan, t decort.ClusterTemplate, in deleteClusterTemplateInput) error {
		p.Add(actions.DeleteStep(p, in.permanently, decort.DeleteClusterTemplate(t.ID, in.permanently),
			decort.ClusterTemplateStatus, t.ID))
		in.users.affect(p, t)
		return nil
	},
}
