package network

import (
	"context"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// FloatingIPs is the kind for floating addresses.
var FloatingIPs = &resource.Kind[decort.FloatingIP]{
	Info: resource.Info{Slug: kinds.FloatingIP, Title: "Floating IPs", Section: kinds.NetworkSection,
		Icon: "anchor", ByIP: true,
		Filters: []resource.Filter{kinds.ByAccount, kinds.ByGroup}},
	Source: resource.Source[decort.FloatingIP]{List: (*decort.Client).FloatingIPs,
		Get: resource.ByID((*decort.Client).FloatingIP)},
	State:    state.StatusBadge[decort.FloatingIP],
	Place:    relation.PlaceOf[decort.FloatingIP],
	Standing: kinds.StandingOf[decort.FloatingIP],
	Columns: []resource.Column[decort.FloatingIP]{
		{Key: "ip", Title: "Address", Value: func(f decort.FloatingIP) display.Value { return display.Mono(f.IP) }},
		{Key: "type", Title: "Type", Value: func(f decort.FloatingIP) display.Value {
			return display.Value{Text: show.NetTypeName(f.NetType)}
		}},
		{Key: "members", Title: "Virtual machines", Numeric: true, Value: func(f decort.FloatingIP) display.Value {
			return display.Count(len(f.MemberIDs))
		}},
		{Key: "description", Title: "Description", Value: func(f decort.FloatingIP) display.Value {
			return display.Text(f.Description)
		}},
	},
	Facts: func(ctx context.Context, c *decort.Client, f decort.FloatingIP) []display.Fact {
		return show.WithOrigin(f,
			display.Is("Address", display.Mono(f.IP)),
			display.Later("Network", func() display.Value {
				return display.Join(kinds.NetworkLink(ctx, c, f.NetType, f.NetID), display.Mono(f.CIDR))
			}),
			display.Is("Gateway", display.Mono(f.Gateway)),
			display.Is("Description", display.Text(f.Description)))
	},
	Tabs: []resource.Tab[decort.FloatingIP]{
		{Slug: "overview", Title: "Overview", Panels: []resource.Panel[decort.FloatingIP]{floatingMembersPanel}},
	},
	Creates: []resource.Operation[resource.New]{createFloatingIP},
	Actions: []resource.Operation[decort.FloatingIP]{addFloatingMember, replaceFloatingMember, removeFloatingMember,
		renameFloatingIP, deleteFloatingIP},
	Bulk: actions.BinInBulk[decort.FloatingIP](),
}

type floatingIPInput struct {
	decort.FloatingIPLabel
	account decort.Account
	at      NICInput
}

var createFloatingIP = resource.Action[resource.New, floatingIPInput]{
	Slug: "create", Title: "Create floating IP",
	Form: func(f *resource.Form, _ resource.New, in *floatingIPInput) {
		name := fields.Name(f, &in.Name)
		resource.Pick(f, &in.account, "account", "Account", kinds.AccountSource,
			resource.Scope[decort.Account]{Keep: state.Usable[decort.Account]}).Suggested()
		account := in.account.ID
		fields.MustBeFree(f, name, decort.FindFloatingIP(account, in.Name), 0)
		TypeField(f, &in.at.NetType, decort.NetVins, decort.NetExtnet)
		private := resource.Scope[decort.Vins]{Query: decort.Query{AccountID: account}, Keep: func(v decort.Vins) bool {
			return state.Usable(v) && (account == 0 || v.AccountID == account)
		}}
		AddressedFields(f, &in.at, private, kinds.ExtnetsFor(account, 0))
		fields.Description(f, &in.Description, "")
		if in.at.NetType == decort.NetExtnet {
			quota.Need(f, decort.Owner{AccountID: account}, quota.PublicIPs.Demand(1, "type"))
		}
	},
	Plan: func(p *plan.Plan, _ resource.New, in floatingIPInput) error {
		p.Create(kinds.FloatingIP, decort.FindFloatingIP(in.account.ID, in.Name),
			plan.Do(i18n.M("Create %s in %s", in.Name, in.account.Name),
				decort.CreateFloatingIP(in.account.ID, in.FloatingIPLabel, in.at.NewNIC),
				decort.FloatingIPNamed(p.NextID(), in.FloatingIPLabel)).Set("Network", i18n.Raw(in.at.NetworkName)).
				Set("Address", i18n.Raw(in.at.IP)))
		return nil
	},
}

var renameFloatingIP = resource.Action[decort.FloatingIP, decort.FloatingIPLabel]{
	Slug: "rename", Title: "Rename", Inverse: "rename", Blocked: state.Unusable[decort.FloatingIP],
	Form: func(f *resource.Form, floating decort.FloatingIP, to *decort.FloatingIPLabel) {
		name := fields.Name(f, &to.Name).Default(floating.Name)
		fields.Description(f, &to.Description, floating.Description)
		if to.Name != floating.Name {
			fields.MustBeFree(f, name, decort.FindFloatingIP(floating.AccountID, to.Name), floating.ID)
		}
	},
	Plan: func(p *plan.Plan, floating decort.FloatingIP, to decort.FloatingIPLabel) error {
		step := plan.Do(i18n.M("Update the floating IP"), decort.EditFloatingIP(floating, to),
			decort.FloatingIPNamed(floating.ID, to)).
			Change("Name", i18n.Raw(floating.Name), i18n.Raw(to.Name)).
			Change("Description", i18n.Raw(floating.Description), i18n.Raw(to.Description))
		if len(step.Changes) > 0 {
			p.Add(step)
		}
		return nil
	},
}

// deleteFloatingIP is for good, whichever status the platform leaves: there is no recycle bin.
var deleteFloatingIP = resource.Action[decort.FloatingIP, relation.Loss]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.FloatingIP],
	Form: func(f *resource.Form, floating decort.FloatingIP, loss *relation.Loss) {
		*loss = relation.Load(f, floating).LosingAll()
		loss.OfferTidying(f)
	},
	Plan: func(p *plan.Plan, floating decort.FloatingIP, loss relation.Loss) error {
		for _, vm := range floating.Members() {
			removeMember(p, floating, vm)
			p.Affect(kinds.VM, vm, "loses the address %s", floating.IP)
		}
		p.Irreversible = true
		p.Add(plan.Do(i18n.M("Destroy %s", floating.Name), decort.DeleteFloatingIP(floating.ID),
			decort.FloatingIPStatus(floating.ID, decort.Removed(false)...)).With(plan.Removal))
		loss.Finish(p, true)
		return nil
	},
}
