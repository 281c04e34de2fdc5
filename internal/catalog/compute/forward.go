package compute

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"decort-console/internal/catalog/relation"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const noRouter i18n.Key = "Ports can be forwarded only through a private network that has an uplink."

func onPrivateNetwork(vm decort.VM) bool {
	return slices.ContainsFunc(vm.NICs, func(nic decort.NIC) bool { return nic.NetType == decort.NetVins })
}

func unlessPrivate(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(onPrivateNetwork(vm), "It is in no private network."))
}

// forwarding is a VM's forwards and the network that they go through.
type forwarding struct {
	decort.Router
	rules []decort.NATRule
}

// readForwarding ignores a refusal to list the forwards of a VM that has no router, and so none.
func readForwarding(c *decort.Client, ctx context.Context, vm decort.VM) (read forwarding, err error) {
	if !onPrivateNetwork(vm) {
		return read, nil
	}
	var listing errgroup.Group
	listing.Go(func() (err error) { read.rules, err = c.Forwards(ctx, vm.ID); return })
	read.Router, err = c.RouterOf(ctx, vm)
	listErr := listing.Wait()
	if err == nil && read.RouterID > 0 {
		err = listErr
	}
	return read, err
}

// vmForwardsPanel has the rules of every private network of the VM. Its own calls reach only the first with an uplink,
// so the rules of the others are deleted on their networks.
var vmForwardsPanel = resource.Panel[decort.VM]{Title: "Port forwards", Actions: []string{addForward.Slug},
	Load: func(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
		var first forwarding
		var reading errgroup.Group
		reading.Go(func() (err error) { first, err = readForwarding(c, ctx, vm); return })
		others, err := forwardsOfSeveralNetworks(ctx, c, vm)
		err = cmp.Or(reading.Wait(), err)
		table := display.NewTable("No port is forwarded to it.", "Protocol", "Public address",
			"Local address", "Network")
		if first.RouterID <= 0 {
			table.Empty = noRouter
		}
		add := func(rule decort.NATRule, publicIP string, network display.Value) *display.Row {
			return table.Add(display.Text(rule.Protocol), display.Mono(publicIP+":"+rule.PublicPorts()),
				display.Mono(rule.Target()), network)
		}
		for _, rule := range first.rules {
			add(rule, first.RouterIP, display.Link(kinds.Vins, first.RouterID, first.RouterName)).
				Offer(url.Values{"rule": {rule.ID.String()}}, deleteForward.Slug)
		}
		for _, use := range others {
			if network := use.User.Record.(decort.RoutedVins); network.ID != first.RouterID {
				add(*use.Rule, network.ExternalIP, use.User.Link()).Offers = []display.Offer{{
					On: use.User.Link().Link, Slug: "delete-nat-rule", Title: "Delete", Danger: true,
					Fill: url.Values{"rule": {use.Rule.ID.String()}}}}
			}
		}
		return display.Content{Table: table}, err
	}}

// forwardsOfSeveralNetworks reads nothing for a VM in one private network, which its own list of forwards covers.
func forwardsOfSeveralNetworks(ctx context.Context, c *decort.Client, vm decort.VM) ([]relation.Use, error) {
	private := slices.DeleteFunc(slices.Clone(vm.NICs), func(nic decort.NIC) bool {
		return nic.NetType != decort.NetVins
	})
	if len(private) < 2 {
		return nil, nil
	}
	g, err := relation.Around(c, ctx, vm)
	return slices.DeleteFunc(g.UsersOf(g.Subject), func(u relation.Use) bool { return u.Way != relation.Forwards }), err
}

type forwardInput struct {
	decort.NATSpec
	router decort.Router
}

var addForward = resource.Action[decort.VM, forwardInput]{
	Slug: "add-forward", Title: "Forward a port", Place: display.InPanel, Blocked: unlessPrivate,
	Form: func(f *resource.Form, vm decort.VM, in *forwardInput) {
		read := resource.Load(f, readForwarding, vm)
		in.router = read.Router
		if read.RouterID <= 0 {
			f.Reject(form.Fault{Message: i18n.M(noRouter)})
			return
		}
		// The uplink's ports are shared by all of the network, of which the caller may see only this VM.
		if all, ok := resource.LoadIfAllowed(f, (*decort.Client).NATRules, read.RouterID); ok {
			read.rules = all
		}
		natPortFields(f, &in.NATSpec, read.rules)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in forwardInput) error {
		p.Touch(kinds.Vins, in.router.RouterID)
		p.Add(plan.Do(i18n.M("Forward %s to the VM's port %s",
			in.Protocol+" "+in.router.RouterIP+":"+in.PublicPorts(), in.LocalPorts()),
			decort.AddForward(vm.ID, in.NATSpec), decort.VMHasForward(vm.ID, in.NATSpec)))
		p.RevertWith("delete-forward", url.Values{"rule": {forwardLabel(in.NATSpec).Error()}})
		return nil
	},
}

// natPortFields asks for all of a rule but its address, and faults public ports that one of the others has.
func natPortFields(f *resource.Form, spec *decort.NATSpec, others []decort.NATRule) {
	form.OneOf(f.Form, &spec.Protocol, "protocol", "Protocol", form.Literal("tcp", "udp")...).Default("tcp")
	var public form.Ports
	ports := f.Ports(&public, "public_ports", "Public ports").Hint("One port, or a range such as 8000-8010.")
	spec.PublicStart, spec.PublicEnd = public.First, public.Last
	for _, other := range others {
		ports.Must(func(form.Ports) bool { return !spec.Clashes(other.NATSpec) },
			"%s is forwarded to %s already.", other.Protocol+" "+other.PublicPorts(),
			cmp.Or(other.VMName, other.LocalIP))
	}
	f.Int(&spec.LocalPort, "local_port", "Local port").Optional().
		Range(1, form.MaxPort-(spec.PublicEnd-spec.PublicStart)).
		Hint("Empty means the same as the public port. A range maps upward from this one.")
	spec.LocalPort = cmp.Or(spec.LocalPort, spec.PublicStart)
}

type unforwardInput struct {
	rule   decort.NATRule
	router decort.ID
}

var deleteForward = resource.Action[decort.VM, unforwardInput]{
	Slug: "delete-forward", Title: "Delete", Place: display.InPanel, Danger: true, Blocked: unlessPrivate,
	Form: func(f *resource.Form, vm decort.VM, in *unforwardInput) {
		read := resource.Load(f, readForwarding, vm)
		choices := make([]form.Choice[decort.NATRule], len(read.rules))
		for i, rule := range read.rules {
			choices[i] = form.Choice[decort.NATRule]{Value: rule, Key: rule.ID.String(),
				Label: forwardLabel(rule.NATSpec)}
		}
		form.OneOf(f.Form, &in.rule, "rule", "Port forward", choices...)
		in.router = read.RouterID
	},
	Plan: func(p *plan.Plan, vm decort.VM, in unforwardInput) error {
		p.Touch(kinds.Vins, in.router)
		p.Add(plan.Do(i18n.M("Stop forwarding %s", forwardLabel(in.rule.NATSpec)), decort.DeleteForward(vm.ID, in.rule),
			decort.VMLacksForward(vm.ID, in.rule.ID)).With(plan.Removal))
		p.RevertWith("add-forward", url.Values{"protocol": {in.rule.Protocol},
			"public_ports": {in.rule.PublicPorts()}, "local_port": {strconv.Itoa(in.rule.LocalPort)}})
		return nil
	},
}

func forwardLabel(s decort.NATSpec) i18n.Message {
	return i18n.Raw(fmt.Sprintf("%s %s → %s", s.Protocol, s.PublicPorts(), s.LocalPorts()))
}
