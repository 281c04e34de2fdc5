package network

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync"

	"decort-console/internal/catalog/relation"
	"decort-console/internal/i18n"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var floatingMembersPanel = resource.Panel[decort.FloatingIP]{Title: "VMs that share the address",
	Load: func(ctx context.Context, c *decort.Client, floating decort.FloatingIP) (display.Content, error) {
		members := floating.Members()
		read := make([]decort.VM, len(members))
		var reading sync.WaitGroup
		for i, member := range members {
			reading.Go(func() { read[i], _ = c.VM(ctx, member.ID) }) // one that cannot be read is still listed
		}
		reading.Wait()
		table := display.NewTable("It has no VM yet.", "Name", "State", "Addresses", "Resource group")
		for i, vm := range read {
			table.Add(display.Link(kinds.VM, members[i].ID, members[i].Name),
				state.PowerBadge(vm.Status, vm.TechStatus), show.VMAddresses(vm), kinds.GroupLink(vm.Owner)).
				Offer(url.Values{"member": {members[i].Key()}}, replaceFloatingMember.Slug, removeFloatingMember.Slug)
		}
		return display.Content{Table: table}, nil
	}}

// newMemberField picks a VM of the account that has an interface to spare in the address's network.
func newMemberField(f *resource.Form, into *decort.VM, floating decort.FloatingIP) {
	scope := resource.ScopeUnless(decort.Query{AccountID: floating.AccountID}, func(vm decort.VM) i18n.Key {
		nics := vm.NICsLike(decort.NewNIC{NetType: floating.NetType, NetID: floating.NetID})
		spare := slices.ContainsFunc(nics, func(nic decort.NIC) bool { return nic.FloatingIPID == 0 })
		return cmp.Or(state.Unusable(vm),
			state.OnlyIf(vm.AccountID == floating.AccountID, "It belongs to another account."),
			state.OnlyIf(!slices.Contains(floating.MemberIDs, vm.ID), "It shares this address already."),
			state.OnlyIf(len(nics) > 0, "It has no interface in this network."),
			state.OnlyIf(spare || f.StateMayChange(), "Its interface in this network is in another floating IP."))
	})
	resource.Pick(f, into, "vm", "VM to add", kinds.VMSource, scope).
		Hint("One that has an interface in the same network.")
}

func memberField(f *resource.Form, into *decort.Object, floating decort.FloatingIP) {
	var choices []form.Choice[decort.Object]
	for _, member := range floating.Members() {
		choices = append(choices, fields.ChoiceOf(member))
	}
	form.OneOf(f.Form, into, "member", "VM to remove", choices...)
}

func addMember(p *plan.Plan, floating decort.FloatingIP, vm decort.Object) {
	p.Touch(kinds.VM, vm.ID)
	p.Add(relation.AddMemberStep(floating.Object, vm))
}

func removeMember(p *plan.Plan, floating decort.FloatingIP, vm decort.Object) {
	p.Touch(kinds.VM, vm.ID)
	p.Add(relation.RemoveMemberStep(floating.Object, vm))
}

var addFloatingMember = resource.Action[decort.FloatingIP, decort.VM]{
	Slug: "add-member", Title: "Add VM", Place: display.Primary, Blocked: state.Unusable[decort.FloatingIP],
	Form: func(f *resource.Form, floating decort.FloatingIP, vm *decort.VM) { newMemberField(f, vm, floating) },
	Plan: func(p *plan.Plan, floating decort.FloatingIP, vm decort.VM) error {
		addMember(p, floating, vm.Object)
		return nil
	},
}

var removeFloatingMember = resource.Action[decort.FloatingIP, decort.Object]{
	Slug: "remove-member", Title: "Remove", Place: display.InPanel, Danger: true,
	Blocked: state.Unusable[decort.FloatingIP],
	Form:    func(f *resource.Form, floating decort.FloatingIP, vm *decort.Object) { memberField(f, vm, floating) },
	Plan: func(p *plan.Plan, floating decort.FloatingIP, vm decort.Object) error {
		removeMember(p, floating, vm)
		if len(floating.MemberIDs) == 1 {
			p.Warn("No VM will be left to answer for %s.", floating.IP)
		}
		return nil
	},
}

type memberSwap struct {
	leaving decort.Object
	joining decort.VM
}

// replaceFloatingMember adds before it removes, so that the address is never left with no VM.
var replaceFloatingMember = resource.Action[decort.FloatingIP, memberSwap]{
	Slug: "replace-member", Title: "Replace", Place: display.InPanel, Blocked: state.Unusable[decort.FloatingIP],
	Form: func(f *resource.Form, floating decort.FloatingIP, in *memberSwap) {
		memberField(f, &in.leaving, floating)
		newMemberField(f, &in.joining, floating)
	},
	Plan: func(p *plan.Plan, floating decort.FloatingIP, in memberSwap) error {
		addMember(p, floating, in.joining.Object)
		removeMember(p, floating, in.leaving)
		return nil
	},
}
