package groupcopy

import (
	"slices"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/k8s"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A Copy is what was chosen of a group's contents, and the parts that make them anew.
type Copy struct {
	original original
	// group is the new one, with its pending ID.
	group  decort.Group
	chosen contents
	// These have, by the original's ID, what the copy uses in its place.
	networks  map[networkRef]newThing
	images    map[decort.ID]decort.Image
	templates map[decort.ID]decort.ClusterTemplate

	guest              compute.Guest
	policy             decort.StoragePolicy
	withRules, start   bool
	grantsRoutes       bool
	diskNames, ipNames takenNames
	building
}

// Declare asks what to copy of the original. group is the copy, which first is to make.
func (c *Copy) Declare(f *resource.Form, of, group decort.Group, first plan.Plan) {
	owner := decort.Owner{AccountID: group.AccountID}
	quota.Prefetch(f, owner)
	c.original, c.group, c.grantsRoutes = readOriginal(f, of), group, !f.Has(decort.V42)
	c.omitted = c.original.uncopyable

	f.Section("What to copy")
	c.chosen = contents{
		networks:    choose(c, f, "networks", "Private networks", kinds.Vins, c.original.networks),
		vms:         choose(c, f, "vms", "Virtual machines", kinds.VM, c.original.vms),
		disks:       choose(c, f, "disks", "Data disks, empty", kinds.Disk, c.original.disks),
		floatingIPs: choose(c, f, "floating_ips", "Floating IPs", kinds.FloatingIP, c.original.floatingIPs),
		balancers:   choose(c, f, "balancers", "Load balancers", kinds.Balancer, c.original.balancers),
		clusters:    choose(c, f, "clusters", "Kubernetes clusters", kinds.Cluster, c.original.clusters),
	}
	f.Bool(&c.withRules, "forwards", "Forwards and NAT rules").Default(true)
	f.Bool(&c.start, "start", "Start the VMs and balancers that run in the original").Default(true)

	c.declareNetworks(f)
	if f.Describing() {
		c.describeContents(f)
	}
	c.declareImages(f)
	if len(c.chosen.vms)+len(c.chosen.disks)+len(c.chosen.clusters) > 0 {
		fields.StoragePolicy(f, &c.policy, group.AccountID)
	}
	if len(c.chosen.vms) > 0 {
		f.Section("First boot")
		c.guest.Declare(f, decort.Image{})
	}
	c.readTakenNames(f)

	c.err = c.planParts(first)
	total := quota.Total("", slices.Concat(c.demands...)...)
	quota.Need(f, owner, total...)
	quota.NeedInNew(f, group.Limits, "quotas", total...)
}

// choose declares a box for each record, and returns those that are ticked.
func choose[T decort.Record](c *Copy, f *resource.Form, name string, label i18n.Key, kind string, all []T) (chosen []T) {
	var ids, every []decort.ID
	for _, record := range all {
		every = append(every, record.Identity().ID)
	}
	field := form.SomeOf(f.Form, &ids, name, label, fields.IDChoices(all)...).Optional().Default(every)
	if len(all) == 0 {
		field.Field.Control = form.Hidden
	}
	for _, record := range all {
		if slices.Contains(ids, record.Identity().ID) {
			chosen = append(chosen, record)
		} else if field.Field.Error.IsZero() {
			c.omit(kind, record.Identity(), "is not ticked")
		}
	}
	return chosen
}

func (ref networkRef) fieldName() string {
	if ref.netType == decort.NetExtnet {
		return "extnet_" + ref.id.String()
	}
	return "vins_" + ref.id.String()
}

// declareNetworks asks what stands for each network that the original uses and does not hold.
func (c *Copy) declareNetworks(f *resource.Form) {
	all, inUse := c.original.outsideNetworks(c.original.contents), c.original.outsideNetworks(c.chosen)
	var ticked []networkRef
	var choices []form.Choice[networkRef]
	for _, ref := range all {
		choices = append(choices,
			form.Choice[networkRef]{Value: ref, Key: ref.fieldName(), Label: i18n.Raw(c.nameOf(f, ref))})
	}
	if len(all) > 0 {
		f.Section("Networks outside the group")
	}
	field := form.SomeOf(f.Form, &ticked, "outside_networks", "Connect the copy to", choices...).
		Optional().Default(all)
	if len(all) == 0 {
		field.Field.Control = form.Hidden
	}
	c.networks = map[networkRef]newThing{}
	for _, choice := range choices {
		if ref := choice.Value; slices.Contains(ticked, ref) && slices.Contains(inUse, ref) {
			c.networks[ref] = newThing{Object: c.pickNetwork(f, ref, choice.Label)}
		}
	}
}

func (c *Copy) nameOf(f *resource.Form, ref networkRef) string {
	if ref.netType == decort.NetVins {
		known, _ := relation.Find[decort.RoutedVins](c.original.graph, kinds.Vins, ref.id)
		return relation.Named(kinds.Vins, ref.id, known.Name).Name
	}
	known, _ := resource.LoadIfAllowed(f, (*decort.Client).ExtnetDetail, ref.id)
	return relation.Named(kinds.Extnet, ref.id, known.Name).Name
}

func (c *Copy) pickNetwork(f *resource.Form, ref networkRef, name i18n.Message) decort.Object {
	hint := i18n.M("In place of %s. The copy gets addresses of its own.", name)
	if ref.netType == decort.NetExtnet {
		scope := kinds.ExtnetsFor(c.group.AccountID, c.group.GID)
		return pickAgain(f, ref.fieldName(), "External network", ref.id, kinds.WholeExtnetSource, scope, hint).Object
	}
	scope := kinds.VinsFor(quota.OwnerIn(c.group), c.group.GID)
	return pickAgain(f, ref.fieldName(), "Private network", ref.id, kinds.VinsSource, scope, hint).Object
}

// declareImages asks for each image and each template of what is ticked.
func (c *Copy) declareImages(f *resource.Form) {
	c.images, c.templates = map[decort.ID]decort.Image{}, map[decort.ID]decort.ClusterTemplate{}
	if len(c.chosen.vms)+len(c.chosen.clusters) > 0 {
		f.Section("Images")
	}
	for _, vm := range c.chosen.vms {
		if vm.ImageID > 0 {
			resource.Prefetch(f, (*decort.Client).Image, vm.ImageID)
		}
	}
	for _, vm := range c.chosen.vms {
		if _, asked := c.images[vm.ImageID]; !asked && vm.ImageID > 0 {
			users := namesOf(c.chosen.vms, func(other decort.VM) bool { return other.ImageID == vm.ImageID })
			c.images[vm.ImageID] = pickAgain(f, "image_"+vm.ImageID.String(), "Image", vm.ImageID, kinds.ImageSource,
				kinds.BootImagesFor(c.group.AccountID), i18n.M("For %s.", users))
		}
	}
	for _, k := range c.chosen.clusters {
		if _, asked := c.templates[k.TemplateID]; !asked {
			users := namesOf(c.chosen.clusters, func(other decort.Cluster) bool { return other.TemplateID == k.TemplateID })
			c.templates[k.TemplateID] = pickAgain(f, "template_"+k.TemplateID.String(), "Template", k.TemplateID,
				k8s.TemplateSource, k8s.TemplatesFor(c.group.AccountID), i18n.M("For %s.", users))
		}
	}
}

// pickAgain starts with the record that the original uses, and asks for another if the copy cannot use that.
func pickAgain[T decort.Record](
	f *resource.Form, name string, label i18n.Key, was decort.ID, from resource.Source[T], scope resource.Scope[T],
	hint i18n.Message,
) (record T) {
	field := resource.Pick(f, &record, name, label, from, scope).SuggestIfUsable(was.String()).Field
	field.Hint = hint
	if field.Value() == "" {
		field.Error = i18n.M("Choose one. The original's may be gone, or not be available there. %s", hint)
	}
	return record
}

func namesOf[T decort.Record](records []T, wanted func(T) bool) string {
	var names []string
	for _, record := range records {
		if wanted(record) {
			names = append(names, record.Identity().Name)
		}
	}
	return show.SomeNames(names)
}
