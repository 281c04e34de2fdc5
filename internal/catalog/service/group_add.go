package service

import (
	"cmp"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// serviceGroupKind names a new group among a job's resources. Groups have no pages of their own.
const serviceGroupKind = "service-groups"

type addServiceGroupInput struct {
	decort.NewServiceGroup
	networks groupNetworks
	parents  []decort.ID
	guest    compute.Guest
	start    bool
	membership
}

var addServiceGroup = resource.Action[decort.Service, addServiceGroupInput]{
	Slug: "add-group", Title: "Add group", Blocked: whenServiceBusy, Form: addServiceGroupForm,
	Plan: planAddServiceGroup,
}

func addServiceGroupForm(f *resource.Form, s decort.Service, in *addServiceGroupInput) {
	quota.Prefetch(f, s.Owner)
	prefetchNetworks(f, s)
	resource.Prefetch(f, (*decort.Client).ServiceSnapshots, s.ID)
	serviceGroupNameField(f, s, &in.Name, 0)
	images := kinds.BootImagesFor(s.AccountID).Unless(func(i decort.Image) i18n.Key {
		return state.OnlyIf(i.ServiceDriver() != "", "It is built for another driver.")
	})
	resource.Pick(f, &in.Image, "image", "Image", kinds.ImageSource, images)
	f.Int(&in.Count, "count", "Number of VMs").Default(1).Range(1, maxServiceGroupVMs)

	f.Section("Each VM")
	compute.CPUField(f, &in.CPU, "cpu").Default(2)
	compute.RAMField(f, &in.RAM, "ram").Default(2048).Hint("Such as 512 MB or 4 GB.")
	f.DiskSize(&in.DiskGB, "disk", "Boot disk").Optional().Min(max(in.Image.SizeGB, 1)).
		Hint("Empty means the size of the image.")
	in.DiskGB = cmp.Or(in.DiskGB, in.Image.SizeGB)

	fields.StoragePolicy(f, &in.Policy, s.AccountID)
	f.Section("Network")
	groupNetworkFields(f, s, &in.networks, decort.ServiceGroup{})

	f.Section("First boot")
	if len(s.Groups) > 0 {
		otherGroups(s, 0).field(f, &in.parents, "parents", "Starts after", nil)
	}
	if s.Status == decort.Enabled || f.Describing() {
		f.Bool(&in.start, "start", "Start it when it is ready").Default(true)
	}

	f.Folded("More options")
	f.Text(&in.Role, "role", "Role").Optional()
	f.Int(&in.StartTimeout, "start_timeout", "Start time-out, seconds").Optional().Min(0)
	in.guest.Declare(f, in.Image)
	fields.OptionalPool(f, &in.SEPID, &in.Pool)
	kinds.OnlySEPsFor(f, s.AccountID, s.GID)

	in.load(f, s)
	quota.Need(f, s.Owner, groupDemands(in.Count, in.ServiceGroupSettings, len(in.networks.extnetIDs))...)
}

// planAddServiceGroup makes the group, which comes up stopped, and sets its parents afterwards, one call each.
func planAddServiceGroup(p *plan.Plan, s decort.Service, in addServiceGroupInput) (err error) {
	group := in.NewServiceGroup
	group.VinsIDs, group.ExtnetIDs = in.networks.vinsIDs, in.networks.extnetIDs
	if group.CloudInit, err = in.guest.UserData(); err != nil {
		return err
	}
	made := decort.ServiceGroupID{Service: s.ID, Group: p.NextID()}
	step := plan.Do(i18n.M("Add the group %s", group.Name), decort.AddServiceGroup(s.ID, group),
		decort.ServiceGroupCount(made, group.Count)).
		Set("Number of VMs", i18n.Raw(group.Count)).Set("Image", i18n.Raw(group.Image.Name)).
		Set("vCPUs", i18n.Raw(group.CPU)).Set("Memory", i18n.MB(group.RAM)).Set("Boot disk", i18n.GB(group.DiskGB)).
		Set("Private networks", in.networks.vins.names(group.VinsIDs)).
		Set("External networks", in.networks.extnets.names(group.ExtnetIDs))
	p.Create(serviceGroupKind, decort.FindServiceGroup(s.ID, group.Name),
		in.guest.Describe(p, fields.ShowVMPolicy(step, group.Policy)))
	for _, parent := range in.parents {
		p.Add(addParentStep(s, made, group.Name, parent))
	}
	in.plan(p)
	if in.start {
		p.Add(startGroupStep(made, group.Name))
	}
	return nil
}
