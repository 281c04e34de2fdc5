package network

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const lastVLAN = 4094

type createExtnetInput struct {
	decort.NewExtnet
	grid     decort.Grid
	accounts []decort.Account
	enable   bool
	// overlapping are the grid's networks that have some of the same addresses.
	overlapping []decort.Extnet
}

var createExtnet = resource.Action[resource.New, createExtnetInput]{
	Slug: "create", Title: "Create network", Modes: resource.AdminOnly, Form: createExtnetForm, Plan: planCreateExtnet,
}

func createExtnetForm(f *resource.Form, _ resource.New, in *createExtnetInput) {
	name := fields.Name(f, &in.Name)
	fields.Grid(f, &in.grid)
	in.GID = in.grid.GID
	fields.MustBeFree(f, name, decort.FindExtnet(in.GID, in.Name), 0)
	fields.Description(f, &in.Description, "")

	f.Section("Addresses")
	network := networkField(f, &in.CIDR).Example("203.0.113.0/24").
		Hint("The network, its VLAN and its gateway cannot be changed later.")
	vlan := f.Int(&in.VLAN, "vlan", "VLAN").Range(0, lastVLAN).Hint("0 means untagged.")
	if network.OK() && vlan.OK() {
		in.overlapping, _ = resource.LoadIfAllowed(f, overlappingExtnets, in.NewExtnet)
	}
	for _, other := range in.overlapping {
		if other.VLAN == in.VLAN {
			f.Reject(form.Fault{Field: "network",
				Message: i18n.M("This overlaps %s (%s) in the same VLAN.", other.Name, other.CIDR)})
		}
	}
	host := func(into *string, name string, label i18n.Key) *form.Input[string] {
		return f.IP(into, name, label).Optional().Check(hostOf(in.CIDR))
	}
	host(&in.Gateway, "gateway", "Gateway").Hint("Empty leaves it to the platform.")
	host(&in.FirstIP, "first_ip", "First address to give out")
	host(&in.LastIP, "last_ip", "Last address to give out").Must(func(last string) bool {
		return in.FirstIP == "" || !netip.MustParseAddr(last).Less(netip.MustParseAddr(in.FirstIP))
	}, "The range ends before it starts.")
	ipListField(f, &in.DNS, "dns", "DNS servers")

	f.Section("Access")
	accountsField(f, &in.accounts, 0, nil)
	f.Bool(&in.enable, "enable", "Enable it at once").Default(true).
		Hint("With no account named above, every account may use it.")

	f.Folded("More options")
	ntpField(f, &in.NTP).Optional()
	ipListField(f, &in.CheckIPs, "check_ips", "Addresses that show it is reachable")
	f.Text(&in.OVSBridge, "ovs_bridge", "OVS bridge").Optional().Hint("Empty leaves it to the platform.")
	f.Int(&in.PreReservations, "pre_reservations", "Addresses to prepare in advance").
		Default(defaultPreReservations).Min(0)
	f.Bool(&in.Virtual, "virtual", "Virtual: the platform runs no DHCP in it")
	if !in.Virtual {
		host(&in.DeviceIP, "device_ip", "Address of its device").
			Must(func(ip string) bool { return ip != in.Gateway }, "This address is taken.")
	}
	if in.CIDR != "" || f.Describing() {
		routeRows(f, &in.Routes, in.CIDR)
	}
}

func overlappingExtnets(c *decort.Client, ctx context.Context, e decort.NewExtnet) ([]decort.Extnet, error) {
	all, err := c.GridExtnets(ctx, e.GID)
	return slices.DeleteFunc(all, func(other decort.Extnet) bool {
		network, _ := netip.ParsePrefix(other.CIDR)
		return !network.Overlaps(netip.MustParsePrefix(e.CIDR))
	}), err
}

// planCreateExtnet enables the network last, so that it is never open to more accounts than were named.
func planCreateExtnet(p *plan.Plan, _ resource.New, in createExtnetInput) error {
	for _, other := range in.overlapping {
		p.Warn("%s (%s) has some of the same addresses, in another VLAN.", other.Name, other.CIDR)
	}
	create := plan.Do(i18n.M("Create %s in %s", in.Name, in.grid.Name), decort.CreateExtnet(in.NewExtnet),
		decort.ExtnetStatus(p.NextID(), append(slices.Clone(decort.InService), decort.Disabled)...)).
		Set("Network", i18n.Raw(in.CIDR)).Set("VLAN", i18n.Raw(in.VLAN)).Set("Gateway", i18n.Raw(in.Gateway)).
		Set("First address to give out", i18n.Raw(in.FirstIP)).Set("Last address to give out", i18n.Raw(in.LastIP)).
		Set("DNS servers", i18n.Raw(strings.Join(in.DNS, ", "))).
		Set("NTP servers", i18n.Raw(strings.Join(in.NTP, ", ")))
	for _, route := range in.Routes {
		create = create.Set("Route", i18n.Raw(route.String()))
	}
	if len(in.accounts) == 0 {
		create = create.Set("Open to", i18n.M(everyAccount))
	}
	made := decort.Object{ID: p.Create(kinds.Extnet, decort.FindExtnet(in.GID, in.Name), create), Name: in.Name}
	if err := shareExtnet(p, made, in.accounts); err != nil {
		return err
	}
	if in.enable {
		p.Add(actions.EnableStep(made, decort.ExtnetStatus, decort.EnableExtnet))
	}
	return nil
}
