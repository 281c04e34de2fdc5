package tenancy

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has what an account or a resource group holds: on its page, and when it is deleted.

// listedContents is how many of each kind a page lists, and a delete holds a place on in the queue.
const listedContents = 100

var (
	accountContentTabs = []resource.Tab[decort.Account]{
		{Slug: "compute", Title: kinds.ComputeSection, Panels: []resource.Panel[decort.Account]{
			show.RelatedPanel("Virtual machines", kinds.VM, inAccount), heldClusters.panel(),
			show.RelatedPanel("Basic services", kinds.Service, inAccount)}},
		{Slug: "storage", Title: kinds.StorageSection,
			Panels: []resource.Panel[decort.Account]{show.RelatedPanel("Disks", kinds.Disk, inAccount),
				heldImages.panel()}},
		{Slug: "network", Title: kinds.NetworkSection, Panels: networkContents(inAccount)},
	}
	groupContentTabs = []resource.Tab[decort.Group]{
		network.TopologyTab,
		{Slug: "compute", Title: kinds.ComputeSection, Panels: []resource.Panel[decort.Group]{
			show.RelatedPanel("Virtual machines", kinds.VM, kinds.InGroup), show.RelatedPanel("Kubernetes clusters",
				kinds.Cluster, kinds.InGroup), show.RelatedPanel("Basic services", kinds.Service, kinds.InGroup)}},
		{Slug: "network", Title: kinds.NetworkSection, Panels: networkContents(kinds.InGroup)},
	}
)

func networkContents[T any](within func(T) decort.Query) []resource.Panel[T] {
	return []resource.Panel[T]{
		show.RelatedPanel("Private networks", kinds.Vins, within), show.RelatedPanel("Load balancers", kinds.Balancer,
			within), show.RelatedPanel("Floating IPs", kinds.FloatingIP, within)}
}

// A holding is an account or a group whose contents are asked for.
type holding struct {
	decort.Owner
	// withBin adds what is in the recycle bin.
	withBin bool
	// groups are those of an account.
	groups []decort.Object
}

func (h holding) has(o decort.Owner) bool {
	if h.GroupID != 0 {
		return o.GroupID == h.GroupID
	}
	return o.AccountID == h.AccountID || decort.HasID(h.groups, o.GroupID)
}

// A contentKind is a kind that an account can hold.
type contentKind struct {
	slug  string
	title i18n.Key
	// counted words a number of them.
	counted i18n.Key
	modes   resource.Modes
	// accountOnly kinds are in no group.
	accountOnly bool
	read        func(context.Context, *decort.Client, holding) ([]decort.Object, error)
}

func heldBy[T decort.Record](
	list decort.Lister[T], ownerOf func(T) decort.Owner,
) func(context.Context, *decort.Client, holding) ([]decort.Object, error) {
	return func(ctx context.Context, c *decort.Client, h holding) ([]decort.Object, error) {
		q := decort.Query{AccountID: h.AccountID, GroupID: h.GroupID}
		records, err := decort.All(ctx, c, list, q,
			func(r T) bool { return h.has(ownerOf(r)) && !r.Identity().Status.Gone() })
		q.Deleted = true
		if err == nil && h.withBin {
			var binned []T
			binned, err = decort.All(ctx, c, list, q,
				func(r T) bool { return h.has(ownerOf(r)) && r.Identity().Status == decort.Deleted })
			records = append(records, binned...)
		}
		objects := make([]decort.Object, len(records))
		for i, record := range records {
			objects[i] = record.Identity()
		}
		return objects, err
	}
}

var (
	heldGroups = contentKind{slug: kinds.Group, title: "Resource groups", counted: "%s resource {group|groups}",
		accountOnly: true, read: heldBy((*decort.Client).Groups, decort.Group.OwnedBy)}
	heldClusters = contentKind{slug: kinds.Cluster, title: "Kubernetes clusters",
		counted: "%s Kubernetes {cluster|clusters}", read: heldBy((*decort.Client).Clusters, decort.Cluster.OwnedBy)}
	heldImages = contentKind{slug: kinds.Image, title: "Images", counted: "%s {image|images}", accountOnly: true,
		read: heldBy((*decort.Client).Images, func(i decort.Image) decort.Owner {
			return decort.Owner{AccountID: i.AccountID}
		})}

	contentKinds = []contentKind{
		heldClusters,
		{slug: kinds.Service, title: "Basic services", counted: "%s basic {service|services}", modes: resource.UserOnly,
			read: heldBy((*decort.Client).Services, decort.Service.OwnedBy)},
		{slug: kinds.VM, title: "Virtual machines", counted: "%s virtual {machine|machines}",
			read: heldBy((*decort.Client).VMs, decort.VM.OwnedBy)},
		{slug: kinds.Balancer, title: "Load balancers", counted: "%s load {balancer|balancers}",
			read: heldBy((*decort.Client).Balancers, decort.Balancer.OwnedBy)},
		{slug: kinds.Vins, title: "Private networks", counted: "%s private {network|networks}",
			read: heldBy((*decort.Client).VinsList, decort.Vins.OwnedBy)},
		{slug: kinds.FloatingIP, title: "Floating IPs", counted: "%s floating {IP|IPs}",
			read: heldBy((*decort.Client).FloatingIPs, decort.FloatingIP.OwnedBy)},
		{slug: kinds.Disk, title: "Disks", counted: "%s {disk|disks}", accountOnly: true,
			read: heldBy((*decort.Client).Disks, decort.Disk.OwnedBy)},
		heldImages,
	}
)

// panel lists what an account has of a kind whose list has no filter by account.
func (k contentKind) panel() resource.Panel[decort.Account] {
	return resource.Panel[decort.Account]{Title: k.title,
		Load: func(ctx context.Context, c *decort.Client, a decort.Account) (display.Content, error) {
			objects, err := k.read(ctx, c, holding{Owner: decort.Owner{AccountID: a.ID}})
			content := display.Content{Table: display.NewTable("Nothing here yet.", "Name", "State")}
			if len(objects) > listedContents {
				content.Note, objects = i18n.M("The first %s of %s.", listedContents, len(objects)),
					objects[:listedContents]
			}
			for _, o := range objects {
				content.Table.Add(display.Link(k.slug, o.ID, o.Name), state.Badge(o.Status))
			}
			return content, err
		}}
}

// contents are what is held of one kind. unknown is set if the caller may not list it.
type contents struct {
	contentKind
	objects []decort.Object
	unknown bool
}

func (found *contents) load(ctx context.Context, c *decort.Client, h holding) (err error) {
	if !found.modes.Has(c.Mode()) || found.accountOnly && h.GroupID != 0 {
		return nil
	}
	found.objects, err = found.read(ctx, c, h)
	found.unknown = errors.Is(err, decort.ErrForbidden) || errors.Is(err, decort.ErrNoRoute)
	if found.unknown {
		return nil
	}
	return err
}

// readContents reads an account's groups first, as some kinds name only their group.
func readContents(c *decort.Client, ctx context.Context, h holding) ([]contents, error) {
	all := make([]contents, 1+len(contentKinds))
	all[0].contentKind = heldGroups
	if err := all[0].load(ctx, c, h); err != nil {
		return nil, err
	}
	h.groups = all[0].objects
	var reads errgroup.Group
	for i, kind := range contentKinds {
		all[i+1].contentKind = kind
		reads.Go(func() error { return all[i+1].load(ctx, c, h) })
	}
	return all, reads.Wait()
}

type deleteHolderInput struct {
	permanently, withContents bool
	contents                  []contents
}

func (in *deleteHolderInput) declare(f *resource.Form, status decort.Status, owner decort.Owner) {
	fields.Permanently(f, &in.permanently, status)
	in.contents = resource.Load(f, readContents, holding{Owner: owner, withBin: in.permanently})
	var held i18n.Message
	for _, found := range in.contents {
		if len(found.objects) > 0 {
			held = show.AndAlso(held, i18n.M(found.counted, len(found.objects)))
		}
	}
	field := f.Bool(&in.withContents, "with_contents", "Delete all that is in it").Default(false)
	if !held.IsZero() {
		field.Hint("It is not empty: it holds %s.", held).
			Must(func(on bool) bool { return on }, "It is not empty: it holds %s.", held)
	}
}

// list names what goes with the account or group.
func (in deleteHolderInput) list(p *plan.Plan) {
	for _, found := range in.contents {
		for i, object := range found.objects {
			p.Affect(found.slug, object, "%s: is deleted with it", found.title)
			if i < listedContents {
				p.Touch(found.slug, object.ID)
			}
		}
		if found.unknown {
			p.Warn("%s could not be listed, and are deleted with it too.", found.title)
			p.Affected = append(p.Affected, plan.Affected{Kind: found.slug, Name: "…",
				Effect: i18n.M("%s: is deleted with it", found.title)})
		}
	}
	holds := func(slug string) bool {
		return slices.ContainsFunc(in.contents, func(found contents) bool {
			return found.slug == slug && len(found.objects) > 0
		})
	}
	if holds(kinds.VM) && !holds(kinds.Disk) {
		p.Warn("Data disks may be deleted with their VMs. Detach those that you want to keep.")
	}
}
