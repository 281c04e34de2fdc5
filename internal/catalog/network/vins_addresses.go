package network

import (
	"context"
	"net/url"
	"slices"

	"decort-console/internal/catalog/relation"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var reservationActions = []resource.Operation[decort.Vins]{reserveIP, releaseIP}

// vinsAddresses are the taken addresses of a private network.
type vinsAddresses struct {
	taken  []decort.Reservation
	vins   decort.ID
	around relation.Graph
}

func readVinsAddresses(c *decort.Client, ctx context.Context, v decort.Vins) (a vinsAddresses, err error) {
	a.vins = v.ID
	var reads errgroup.Group
	reads.Go(func() (err error) { a.taken, err = c.Reservations(ctx, v.ID); return })
	reads.Go(func() (err error) { a.around, err = relation.Around(c, ctx, v); return })
	err = reads.Wait()
	return a, err
}

// holder links to the VM, balancer or floating IP that has an address, or is zero.
func (a vinsAddresses) holder(ip string) display.Value {
	return a.around.HolderOf(relation.Address{NetType: decort.NetVins, NetID: a.vins, IP: ip}).Link()
}

func (a vinsAddresses) vmLink(id decort.ID) display.Value {
	vm, _ := relation.Find[decort.VM](a.around, kinds.VM, id)
	return display.Link(kinds.VM, id, vm.Name)
}

func (a vinsAddresses) has(asked decort.Reservation) bool {
	return slices.ContainsFunc(a.taken, func(r decort.Reservation) bool { return r.Answers(asked) })
}

var reservationTypes = []form.Choice[decort.ReservationType]{
	form.Named(decort.ReservedExclude, "Never given out"),
	form.Named(decort.ReservedDHCP, "DHCP, for a MAC"),
	form.Named(decort.ReservedVIP, "Virtual address"),
}

func reservationUse(kind decort.ReservationType) display.Value {
	for _, choice := range reservationTypes {
		if choice.Value == kind {
			return display.Value{Text: choice.Label}
		}
	}
	return display.Text(kind)
}

var reservationsPanel = resource.Panel[decort.Vins]{Title: "Taken addresses", Actions: []string{"reserve"},
	Load: func(ctx context.Context, c *decort.Client, v decort.Vins) (display.Content, error) {
		a, err := readVinsAddresses(c, ctx, v)
		content := display.Content{Table: display.NewTable("No address is taken.", "Address", "Purpose",
			"Held by", "MAC")}
		for _, r := range firstRows(&content, a.taken) {
			if holder := a.holder(r.IP); !holder.IsZero() {
				content.Table.Add(display.Mono(r.IP), display.Say("In use"), holder, display.Mono(r.MAC))
			} else {
				content.Table.Add(display.Mono(r.IP), reservationUse(r.Type), a.vmLink(r.VMID),
					display.Mono(r.MAC)).
					Offer(url.Values{"ips": {r.IP}}, "release")
			}
		}
		return content, err
	}}

// addressesField is a list of hosts of a network, each of which must also pass check.
func addressesField(
	f *resource.Form, into *[]string, name string, label i18n.Key, cidr string, check func(ip string) error,
) *form.Input[[]string] {
	return form.List(f.Form, into, name, label, form.ParseIP, func(ip string) string { return ip }).
		Check(func(ips []string) error {
			for _, ip := range ips {
				if err := hostOf(cidr)(ip); err != nil {
					return err
				}
				if err := check(ip); err != nil {
					return err
				}
			}
			return nil
		}).Hint("Part them with commas, spaces or new lines.")
}

func excludeStep(vins decort.ID, ip string) plan.Step {
	return reserveStep(i18n.M("Keep %s from being given out", ip), vins,
		decort.Reservation{Type: decort.ReservedExclude, IP: ip})
}

func reserveStep(title i18n.Message, vins decort.ID, r decort.Reservation) plan.Step {
	return plan.Do(title, decort.ReserveIP(vins, r), decort.VinsHasReservation(vins, r))
}

type reserveInput struct {
	kind decort.ReservationType
	ips  []string
	mac  string
	vm   decort.VM
}

// reserveIP asks only for what each type takes.
var reserveIP = resource.Action[decort.Vins, reserveInput]{
	Slug: "reserve", Title: "Reserve address", Blocked: state.Unusable[decort.Vins],
	Form: func(f *resource.Form, v decort.Vins, in *reserveInput) {
		a := vinsAddresses{taken: resource.Load(f, (*decort.Client).Reservations, v.ID)}
		form.OneOf(f.Form, &in.kind, "type", "Purpose", reservationTypes...).Default(decort.ReservedExclude)
		if in.kind == decort.ReservedExclude {
			addressesField(f, &in.ips, "ips", "Addresses", v.Network, func(ip string) error {
				if ip == v.Gateway || a.has(decort.Reservation{IP: ip}) {
					return i18n.M("%s is taken already.", ip)
				}
				return nil
			})
			return
		}
		f.MAC(&in.mac, "mac", "MAC").Hint("The platform picks the address.").
			Must(func(mac string) bool { return !a.has(decort.Reservation{MAC: mac}) },
				"This MAC has an address here already.")
		if in.kind == decort.ReservedDHCP {
			resource.Pick(f, &in.vm, "vm", "VM", kinds.VMSource, resource.Scope[decort.VM]{
				Query: decort.Query{AccountID: v.AccountID, GroupID: v.GroupID},
				Keep:  func(vm decort.VM) bool { return kinds.VinsFor(vm.Owner, vm.GID).Keep(v) },
			}).Optional()
		}
	},
	Plan: func(p *plan.Plan, v decort.Vins, in reserveInput) error {
		for _, ip := range in.ips {
			p.Add(excludeStep(v.ID, ip))
		}
		if in.mac != "" {
			p.Add(reserveStep(i18n.M("Reserve an address for %s", in.mac), v.ID,
				decort.Reservation{Type: in.kind, MAC: in.mac, VMID: in.vm.ID}).
				Set("Purpose", reservationUse(in.kind).Text).Set("VM", i18n.Raw(in.vm.Name)))
		}
		return nil
	},
}

// releaseIP names each address in a call of its own, so the call that releases them all is out of reach.
var releaseIP = resource.Action[decort.Vins, []string]{
	Slug: "release", Title: "Release address", Place: display.InPanel, Danger: true,
	Blocked: state.Unusable[decort.Vins],
	Form: func(f *resource.Form, v decort.Vins, ips *[]string) {
		a := resource.Load(f, readVinsAddresses, v)
		addressesField(f, ips, "ips", "Addresses", v.Network, func(ip string) error {
			switch {
			case !a.holder(ip).IsZero():
				return i18n.M("%s is in use by %s, so it cannot be released.", ip, a.holder(ip).Text)
			case !a.has(decort.Reservation{IP: ip}):
				return i18n.M("%s is not reserved.", ip)
			}
			return nil
		})
	},
	Plan: func(p *plan.Plan, v decort.Vins, ips []string) error {
		for _, ip := range ips {
			p.Add(plan.Do(i18n.M("Release %s", ip), decort.ReleaseIP(v.ID, ip), decort.VinsLacksReservation(v.ID, ip)).
				With(plan.Removal))
		}
		return nil
	},
}
