package network

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	defaultPreReservations = 32 // the platform's own default
	maxPartsAtCreation     = 20
)

// Who a new private network can belong to.
const (
	ofGroup   = "group"
	ofAccount = "account"
)

type createVinsInput struct {
	decort.NewVins
	// group is zero for a network of the account's own.
	group    decort.Group
	account  decort.Account
	grid     decort.Grid
	connect  bool
	uplink   uplinkInput
	excluded []string
	rules    []decort.NATSpec
}

func (in createVinsInput) lookup() decort.Lookup {
	if in.group.ID != 0 {
		return decort.FindVins(in.group.ID, in.Name)
	}
	return decort.FindAccountVins(in.account.ID, in.Name)
}

var createVins = resource.Action[resource.New, createVinsInput]{Slug: "create", Title: "Create network",
	Form: createVinsForm, Plan: planCreateVins}

func createVinsForm(f *resource.Form, _ resource.New, in *createVinsInput) {
	name := fields.Name(f, &in.Name)
	var scope string
	form.OneOf(f.Form, &scope, "scope", "Belongs to", form.Named(ofGroup, "One resource group"),
		form.Named(ofAccount, "A whole account")).Default(ofGroup)
	if scope == ofAccount {
		resource.Pick(f, &in.account, "account", "Account", kinds.AccountSource,
			resource.Scope[decort.Account]{Keep: state.Usable[decort.Account]}).Suggested().
			Hint("All its groups in the grid can use the network. An uplink can be connected afterwards.")
		fields.Grid(f, &in.grid)
	} else {
		fields.Group(f, &in.group)
	}
	fields.MustBeFree(f, name, in.lookup(), 0)
	networkField(f, &in.CIDR).Optional().Hint("It cannot be changed later. Empty lets the platform choose.")

	if scope != ofAccount {
		f.Section("Uplink")
		f.Bool(&in.connect, "connect", "Connect it to an external network")
		if in.connect {
			uplinkFields(f, &in.uplink, decort.Vins{Owner: quota.OwnerIn(in.group), GID: in.group.GID})
			quota.Need(f, quota.OwnerIn(in.group), quota.PublicIPs.Demand(1, "connect"))
		}
	}

	f.Folded("More options")
	fields.Description(f, &in.Description, "")
	f.Int(&in.PreReservations, "pre_reservations", "Addresses to prepare in advance").
		Default(defaultPreReservations).Min(0)
	if in.CIDR != "" || f.Describing() {
		newVinsParts(f, in)
	}
}

// newVinsParts declares what needs the network's addresses to be known. Each row is checked against those above it.
func newVinsParts(f *resource.Form, in *createVinsInput) {
	addressesField(f, &in.excluded, "excluded", "Addresses never to give out", in.CIDR, notFirstHost(in.CIDR)).
		Optional()
	routeRows(f, &in.Routes, in.CIDR)
	if !in.connect {
		return
	}
	var rules []decort.NATRule
	form.Rows(f.Form, &in.rules, "nat", "NAT rules", 0, maxPartsAtCreation, func(rule *decort.NATSpec) {
		natFields(f, rule, decort.NATSpec{}, in.CIDR, rules)
		rules = append(slices.Clip(rules), decort.NATRule{NATSpec: *rule})
	})
}

// planCreateVins creates the network, reserves addresses, and then adds NAT rules.
func planCreateVins(p *plan.Plan, _ resource.New, in createVinsInput) error {
	var uplink *decort.Uplink
	uplinkWords := i18n.M("No uplink")
	if in.connect {
		uplink, uplinkWords = new(in.uplink.uplink()), in.uplink.words()
	}
	call := decort.CreateVinsInAccount(in.account.ID, in.grid.GID, in.NewVins)
	if in.group.ID != 0 {
		call = decort.CreateVinsInGroup(in.group.ID, in.NewVins, uplink)
	}
	create := plan.Do(i18n.M("Create %s in %s", in.Name, cmp.Or(in.group.Name, in.account.Name)), call,
		decort.VinsStatus(p.NextID(), decort.InService...)).
		Set("Network", i18n.Raw(in.CIDR)).Set("Uplink", uplinkWords)
	for _, route := range in.Routes {
		create = create.Set("Route", i18n.Raw(route.String()))
	}
	id := p.Create(kinds.Vins, in.lookup(), create)
	for _, ip := range in.excluded {
		p.Add(excludeStep(id, ip))
	}
	for _, rule := range in.rules {
		p.Add(relation.AddRuleStep(id, rule))
	}
	return nil
}
