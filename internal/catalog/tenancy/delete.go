package tenancy

import (
	"slices"

	"decort-console/internal/catalog/fields"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has what goes with an account or a resource group when it is deleted.

// contentKinds are the kinds that an account can hold, each with the words for a number of them.
var contentKinds = []struct {
	slug           string
	title, counted i18n.Key
}{
	{kinds.Group, "Resource groups", "%s resource {group|groups}"},
	{kinds.Cluster, "Kubernetes clusters", "%s Kubernetes {cluster|clusters}"},
	{kinds.Service, "Basic services", "%s basic {service|services}"},
	{kinds.VM, "Virtual machines", "%s virtual {machine|machines}"},
	{kinds.Balancer, "Load balancers", "%s load {balancer|balancers}"},
	{kinds.Vins, "Private networks", "%s private {network|networks}"},
	{kinds.FloatingIP, "Floating IPs", "%s floating {IP|IPs}"},
	{kinds.Disk, "Disks", "%s {disk|disks}"},
	{kinds.Image, "Images", "%s {image|images}"},
}

type deleteHolderInput struct {
	permanently, withContents bool
	// contents has what goes, by kind.
	contents map[string][]relation.Thing
	relation.Loss
}

func (in *deleteHolderInput) declare(f *resource.Form, holder decort.Record) {
	fields.Permanently(f, &in.permanently, holder.Identity().Status)
	in.Loss, in.contents = relation.Load(f, holder).LosingAll(), map[string][]relation.Thing{}
	for _, thing := range in.Within(in.Subject)[1:] {
		if thing.Record != nil && (in.permanently || !thing.Status.Gone()) {
			in.contents[thing.Kind] = append(in.contents[thing.Kind], thing)
		}
	}
	var held i18n.Message
	for _, kind := range contentKinds {
		if n := len(in.contents[kind.slug]); n > 0 {
			held = i18n.AndAlso(held, i18n.M(kind.counted, n))
		}
	}
	field := f.Bool(&in.withContents, "with_contents", "Delete all that is in it").Default(false)
	if !held.IsZero() {
		field.Hint("It is not empty: it holds %s.", held).
			Must(func(on bool) bool { return on }, "It is not empty: it holds %s.", held)
	}
	if len(in.Broken) > 0 {
		in.OfferTidying(f)
	}
}

// list names what goes with the account or group, and what outside it breaks.
func (in deleteHolderInput) list(p *plan.Plan) {
	p.LoseContents()
	for _, kind := range contentKinds {
		for i, thing := range in.contents[kind.slug] {
			p.Affect(kind.slug, thing.Object, "%s: is deleted with it", kind.title)
			p.LosePart(kind.slug, thing.ID)
			if i < listedContents {
				p.Touch(kind.slug, thing.ID)
			}
		}
		if slices.Contains(in.Unread, kind.title) {
			p.Warn("%s could not be listed, and are deleted with it too.", kind.title)
		}
	}
	if in.Subject.Kind == kinds.Group {
		in.listDisks(p)
	}
	in.Finish(p, in.permanently)
}

// listDisks names the disks of a group's VMs, which are the account's and not among the group's contents.
func (in deleteHolderInput) listDisks(p *plan.Plan) {
	for _, vm := range in.contents[kinds.VM] {
		for _, use := range in.UsesOf(vm, relation.Holds) {
			if disk, _ := use.Used.Record.(decort.Disk); disk.IsBoot() {
				p.Affect(kinds.Disk, disk.Object, "is the boot disk of %s, and goes with it", vm.Name)
				p.LosePart(kinds.Disk, disk.ID)
			} else if use.Used.Kind == kinds.Disk {
				p.Affect(kinds.Disk, use.Used.Object, "goes with %s, or is detached from it", vm.Name)
				relation.LoseDisk(p, use.Used)
				p.WarnOnce("Data disks may be deleted with their VMs. Detach those that you want to keep.")
			}
		}
	}
}
