package tenancy

import (
	"cmp"
	"net/netip"
	"strings"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// longestPrefix leaves a network room for its router and a VM.
const longestPrefix = 30

type createGroupInput struct {
	decort.NewGroup
	account decort.Account
	grid    decort.Grid
	// extnet is the uplink of a private default network, or the public one itself.
	extnet   decort.Extnet
	quotas   quotaInput
	users    []decort.Grant
	disabled bool
	// needsPolicy is set on a platform that has storage policies.
	needsPolicy bool
}

var createGroup = resource.Action[resource.New, createGroupInput]{
	Slug: "create", Title: "Create resource group",
	Form: func(f *resource.Form, _ resource.New, in *createGroupInput) {
		name := fields.Name(f, &in.Name)
		resource.Pick(f, &in.account, "account", "Account", kinds.AccountSource,
			resource.Scope[decort.Account]{Keep: state.Usable[decort.Account]}).Suggested()
		fields.MustBeFree(f, name, decort.FindGroup(in.account.ID, in.Name), 0)
		in.declareGrid(f)
		fields.Description(f, &in.Description, "")

		f.Section("Network")
		in.declareNetwork(f)
		if in.hasUplink() {
			quota.Need(f, decort.Owner{AccountID: in.account.ID}, quota.PublicIPs.Demand(1, "uplink"))
		}

		f.Folded("Quotas. An empty field means no limit")
		in.quotas.above = in.account.Limits
		in.quotas.declare(f, groupQuotas)

		f.Folded("More options")
		access.GrantsField(f, &in.users, 0, in.account.ACL)
		registerField(f, &in.RegisterComputes)
		f.Bool(&in.disabled, "disabled", "Leave it disabled for now")
	},
	Plan: func(p *plan.Plan, _ resource.New, in createGroupInput) error {
		return cmp.Or(in.fitsAddresses(in.quotas.to), in.plan(p))
	},
}

func (in *createGroupInput) declareGrid(f *resource.Form) {
	fields.Grid(f, &in.grid)
	in.needsPolicy = f.Has(decort.V46)
}

func defNetChoice(value decort.DefNet, label i18n.Key) form.Choice[decort.DefNet] {
	choice := form.Named(value, label)
	choice.Key = strings.ToLower(choice.Key)
	return choice
}

// extnetsIn gives an account that is yet to be made, 0, the networks that are open to all.
func extnetsIn(account, gid decort.ID) resource.Scope[decort.Extnet] {
	return kinds.ExtnetsFor(account, gid).Unless(func(e decort.Extnet) i18n.Key {
		return state.OnlyIf(e.OpenTo(account), "It is not shared with this account.")
	})
}

// declareNetwork offers a range and an uplink only for a private network, and an address only with an uplink.
func (in *createGroupInput) declareNetwork(f *resource.Form) {
	form.OneOf(f.Form, &in.DefNet, "network", "Default network",
		defNetChoice(decort.DefNetPrivate, "A new private network"),
		defNetChoice(decort.DefNetPublic, "External network"), defNetChoice(decort.DefNetNone, "No network")).
		Default(decort.DefNetPrivate)
	switch in.DefNet {
	case decort.DefNetPublic:
		resource.Pick(f, &in.extnet, "extnet", "External network", kinds.WholeExtnetSource,
			extnetsIn(in.account.ID, in.grid.GID)).Optional().Hint("Empty means the default one.")
	case decort.DefNetPrivate:
		f.HostNetwork(&in.CIDR, "cidr", "Address range").Optional().
			Hint("It cannot be changed later. Empty lets the platform choose.").
			Must(func(cidr string) bool { return netip.MustParsePrefix(cidr).Bits() <= longestPrefix },
				"This network has no room for VMs.")
		resource.Pick(f, &in.extnet, "uplink", "Uplink", kinds.WholeExtnetSource,
			extnetsIn(in.account.ID, in.grid.GID)).
			Optional().Hint("Empty means no way out of the network.")
		if in.hasUplink() {
			ip := f.IP(&in.UplinkIP, "uplink_ip", "External address").Optional()
			at := decort.NewNIC{NetType: decort.NetExtnet, NetID: in.extnet.ID, IP: in.UplinkIP}
			network.MustBeFreeAddress(f, ip, at, in.extnet.CIDR, in.account.ID)
		}
	}
}

func (in createGroupInput) hasUplink() bool {
	return in.DefNet == decort.DefNetPrivate && in.extnet.ID != 0
}

// fitsAddresses refuses an uplink under a quota, set in the same form, that leaves it no address.
func (in createGroupInput) fitsAddresses(quotas decort.Quotas) error {
	if in.hasUplink() && quotas.PublicIPs != nil && *quotas.PublicIPs == 0 {
		return form.Invalid("public_ips", "The uplink needs one public address.")
	}
	return nil
}

func (in createGroupInput) networkSummary() i18n.Message {
	switch in.DefNet {
	case decort.DefNetPublic:
		return i18n.M("The default external network")
	case decort.DefNetPrivate:
		return i18n.M("A new private network")
	}
	return i18n.Message{}
}

// plan creates the group, grants access, sets the default network, and disables the group last.
func (in createGroupInput) plan(p *plan.Plan) error {
	in.AccountID, in.GID, in.Quotas = in.account.ID, in.grid.GID, in.quotas.to
	// The create call can take only the default external network, so another one is set afterwards.
	chosenPublic := in.DefNet == decort.DefNetPublic && in.extnet.ID != 0
	uplink := ""
	if chosenPublic {
		in.DefNet = decort.DefNetNone
	} else if in.hasUplink() {
		in.UplinkID, uplink = in.extnet.ID, strings.TrimSpace(in.extnet.Name+" "+in.UplinkIP)
	}
	if in.needsPolicy {
		p.Warn("The group can have no VM while no storage policy is attached to it. The console cannot attach one, so do that in the platform's own portal, or ask its administrators.")
	}
	step := plan.Do(i18n.M("Create the resource group %s in %s", in.Name, in.account.Name),
		decort.CreateGroup(in.NewGroup), decort.GroupStatus(p.NextID(), decort.InService...)).
		Set("Location", i18n.Raw(in.grid.Name)).Set("Default network", in.networkSummary()).
		Set("Address range", i18n.Raw(in.CIDR)).Set("Uplink", i18n.Raw(uplink))
	group := decort.Object{Name: in.Name,
		ID: p.Create(kinds.Group, decort.FindGroup(in.AccountID, in.Name), in.quotas.describe(p, step))}
	err := access.AddGrants(p, decort.GroupGuard, group, nil, in.users)
	if chosenPublic {
		p.Add(relation.DefaultNetStep(group, decort.DefaultNet{Type: decort.DefNetPublic, ID: in.extnet.ID}).
			Set("Default network", i18n.Raw(in.extnet.Name)))
	}
	if in.disabled {
		p.Add(disableNew(group, decort.GroupStatus, decort.DisableGroup))
	}
	return err
}
