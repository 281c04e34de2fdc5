package platform

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// VGPUs is the kind for virtual GPUs.
var VGPUs = &resource.Kind[decort.VGPU]{
	Info: resource.Info{Slug: kinds.VGPU, Title: "Virtual GPUs", Section: kinds.PlatformSection, Icon: "gpu",
		Modes:   resource.AdminOnly,
		Filters: []resource.Filter{kinds.ByState("ALLOCATED"), kinds.ByAccount, kinds.ByGroup}},
	Source: resource.Source[decort.VGPU]{List: (*decort.Client).DescribedVGPUs,
		Get: resource.ByID((*decort.Client).VGPU)},
	State: vgpuState,
	Columns: []resource.Column[decort.VGPU]{
		{Key: "type", Title: "Type", Value: vgpuType},
		{Key: "ram", Title: "Memory", Numeric: true, Value: func(g decort.VGPU) display.Value {
			return display.MB(g.RAM)
		}},
		{Key: "card", Title: "Physical GPU", Numeric: true, Value: func(g decort.VGPU) display.Value {
			return show.UnlistedID(g.CardID)
		}},
		{Key: "vm", Title: "Virtual machine", Value: func(g decort.VGPU) display.Value { return holderValue(g.VMID) }},
		show.GroupColumn[decort.VGPU](),
		show.AccountColumn[decort.VGPU](resource.AdminOnly),
	},
	Facts: func(ctx context.Context, c *decort.Client, g decort.VGPU) []display.Fact {
		return show.WithOrigin(g,
			display.Is("Type", vgpuType(g)),
			display.Is("Memory", display.MB(g.RAM)),
			display.Is("Physical GPU", show.UnlistedID(g.CardID)),
			display.Is("vGPU profile", show.UnlistedID(g.ProfileID())),
			holderFact(ctx, c, g.VMID))
	},
	Creates: []resource.Operation[resource.New]{createVGPU},
	Actions: []resource.Operation[decort.VGPU]{allocateVGPU, deallocateVGPU, destroyVGPU},
	Bulk: []resource.Bulk[decort.VGPU]{
		{Slug: "allocate", Already: func(g decort.VGPU) bool { return g.Status == decort.Allocated }},
		{Slug: "deallocate", Already: func(g decort.VGPU) bool { return g.Status == decort.Created }},
		{Slug: "delete"},
	},
}

// vgpuState does not call a merely created one ready, as no VM can be given it.
func vgpuState(g decort.VGPU) display.Value {
	if g.Status == decort.Created {
		return display.Badge(display.Idle, "Not allocated")
	}
	return state.Badge(g.Status)
}

func vgpuType(g decort.VGPU) display.Value {
	return display.Join(display.Text(g.Type), display.Text(strings.ToLower(g.Mode)))
}

// idsInUse words the IDs that vGPUs refer to, which is the nearest thing to a list of them.
func idsInUse(gpus []decort.VGPU, idOf func(decort.VGPU) decort.ID) string {
	var ids []decort.ID
	for _, gpu := range gpus {
		if id := idOf(gpu); id > 0 {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	var words []string
	for _, id := range slices.Compact(ids) {
		words = append(words, id.String())
	}
	return cmp.Or(strings.Join(words, ", "), "—")
}

type vgpuInput struct {
	group         decort.Group
	card, profile int
	allocate      bool
}

var createVGPU = resource.Action[resource.New, vgpuInput]{
	Slug: "create", Title: "Create vGPU",
	Form: func(f *resource.Form, _ resource.New, in *vgpuInput) {
		const hint = "An ID, as the platform does not list these. Other vGPUs use: %s."
		fields.Group(f, &in.group)
		others, _ := resource.LoadIfAllowed(f, (*decort.Client).VGPUs, decort.Query{})
		f.Int(&in.card, "card", "Physical GPU").Min(1).
			Hint(hint, idsInUse(others.Items, func(g decort.VGPU) decort.ID { return g.CardID }))
		f.Int(&in.profile, "profile", "vGPU profile").Optional().Min(1).
			Hint(hint, idsInUse(others.Items, decort.VGPU.ProfileID))
		f.Bool(&in.allocate, "allocate", "Allocate it now").Default(true).
			Hint("Only an allocated vGPU can be attached to a VM.")
	},
	Plan: func(p *plan.Plan, _ resource.New, in vgpuInput) error {
		const name = "vGPU"
		gpu := decort.NewVGPU{GroupID: in.group.ID, CardID: decort.ID(in.card), ProfileID: decort.ID(in.profile),
			Allocate: in.allocate}
		p.Create(kinds.VGPU, decort.FindVGPU(gpu.GroupID, name),
			plan.Do(i18n.M("Create %s in %s", name, in.group.Name), decort.CreateVGPU(gpu),
				decort.VGPUAllocated(p.NextID(), in.allocate)).
				Set("Physical GPU", show.UnlistedID(gpu.CardID).Text).Set("vGPU profile",
				show.UnlistedID(gpu.ProfileID).Text).Set("Allocate it now", i18n.YesNo(in.allocate)))
		return nil
	},
}

var allocateVGPU = actions.OneStep("allocate", "Allocate", display.Primary,
	func(g decort.VGPU) i18n.Key {
		return cmp.Or(state.Unusable(g), state.OnlyIf(g.Status != decort.Allocated, "It is allocated already."))
	},
	func(g decort.VGPU) plan.Step {
		return plan.Do(i18n.M("Reserve a part of the physical GPU for %s", g.Name), decort.AllocateVGPU(g.ID),
			decort.VGPUAllocated(g.ID, true))
	})

func askToReleaseVGPU(f *resource.Form, g decort.VGPU, r *release) { r.ask(f, g.VMID) }

var deallocateVGPU = resource.Action[decort.VGPU, release]{
	Slug: "deallocate", Title: "Deallocate", Form: askToReleaseVGPU,
	Blocked: func(g decort.VGPU) i18n.Key {
		return cmp.Or(state.Unusable(g), state.OnlyIf(g.Status != decort.Created, "It is not allocated."))
	},
	Plan: func(p *plan.Plan, g decort.VGPU, r release) error {
		return r.then(p, compute.DetachVGPUStep(g.VMID, g.ID),
			plan.Do(i18n.M("Free the part of the physical GPU that %s takes", g.Name),
				decort.DeallocateVGPU(g.ID, r.force), decort.VGPUAllocated(g.ID, false)))
	},
}

var destroyVGPU = resource.Action[decort.VGPU, release]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.VGPU], Form: askToReleaseVGPU,
	Plan: func(p *plan.Plan, g decort.VGPU, r release) error {
		p.Irreversible = true
		return r.then(p, compute.DetachVGPUStep(g.VMID, g.ID),
			plan.Do(i18n.M("Destroy %s", g.Name), decort.DestroyVGPU(g.ID, r.force),
				decort.VGPUStatus(g.ID, decort.Removed(false)...)).With(plan.Removal))
	},
}
