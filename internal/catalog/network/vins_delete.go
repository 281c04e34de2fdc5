package network

import (
	"context"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type deleteVinsInput struct {
	permanently, detach bool
	vinsDependants
}

// vinsDependants are what rests on a private network.
type vinsDependants struct {
	vms       []decort.VM
	clusters  []decort.Cluster
	balancers []decort.Balancer
	floating  []decort.FloatingIP
	// defaultOf are the groups whose new VMs join it.
	defaultOf []decort.Group
}

// aroundVins narrows a list to the network's group, or to its account.
func aroundVins(v decort.Vins) decort.Query {
	return decort.Query{AccountID: v.AccountID, GroupID: v.GroupID}
}

func clustersIn(c *decort.Client, ctx context.Context, v decort.Vins) ([]decort.Cluster, error) {
	return decort.All(ctx, c, (*decort.Client).Clusters, aroundVins(v), func(k decort.Cluster) bool {
		return k.VinsID == v.ID
	})
}

func balancersIn(c *decort.Client, ctx context.Context, v decort.Vins) ([]decort.Balancer, error) {
	return decort.All(ctx, c, (*decort.Client).Balancers, aroundVins(v), func(b decort.Balancer) bool {
		return b.VinsID == v.ID
	})
}

func floatingIPsIn(c *decort.Client, ctx context.Context, v decort.Vins) ([]decort.FloatingIP, error) {
	return decort.All(ctx, c, (*decort.Client).FloatingIPs, decort.Query{AccountID: v.AccountID},
		func(f decort.FloatingIP) bool {
			return f.NetType == decort.NetVins && f.NetID == v.ID
		})
}

func groupsDefaultingTo(c *decort.Client, ctx context.Context, v decort.Vins) ([]decort.Group, error) {
	return decort.All(ctx, c, (*decort.Client).Groups, aroundVins(v), func(g decort.Group) bool {
		return g.DefaultNetType == decort.DefNetPrivate && g.DefaultNetID == v.ID
	})
}

// loadVinsDependants leaves to the controller the kinds that the caller may not list, but for VMs.
func loadVinsDependants(f *resource.Form, v decort.Vins) (d vinsDependants) {
	d.vms = resource.Load(f, (*decort.Client).VinsVMs, v)
	d.clusters, _ = resource.LoadIfAllowed(f, clustersIn, v)
	d.balancers, _ = resource.LoadIfAllowed(f, balancersIn, v)
	d.floating, _ = resource.LoadIfAllowed(f, floatingIPsIn, v)
	d.defaultOf, _ = resource.LoadIfAllowed(f, groupsDefaultingTo, v)
	return d
}

// deleteVins sends force, which detaches VMs, only when the person has seen them and asked for it.
var deleteVins = resource.Action[decort.Vins, deleteVinsInput]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.Vins],
	Form: func(f *resource.Form, v decort.Vins, in *deleteVinsInput) {
		fields.Permanently(f, &in.permanently, v.Status)
		in.vinsDependants = loadVinsDependants(f, v)
		detach := f.Bool(&in.detach, "detach", "Detach its VMs from it").Default(false)
		if len(in.vms) > 0 && in.obstacle() == nil {
			detach.Must(func(on bool) bool { return on },
				"VMs are attached to it (%s). Detach them first, or tick this.", someNames(in.vms))
		}
	},
	Plan: func(p *plan.Plan, v decort.Vins, in deleteVinsInput) error {
		if err := in.obstacle(); err != nil {
			return err
		}
		force := len(in.vms) > 0
		step := actions.DeleteStep(p, in.permanently, decort.DeleteVins(v.ID, in.permanently, force),
			decort.VinsStatus, v.ID)
		if force {
			step.Impact, p.Irreversible = plan.Downtime, true // a restore does not attach them again
		}
		p.Add(step)
		for _, vm := range in.vms {
			p.Touch(kinds.VM, vm.ID)
			p.Affect(kinds.VM, vm.Object, "loses its interface in this network")
		}
		for _, group := range in.defaultOf {
			p.Affect(kinds.Group, group.Object, "loses its default network")
		}
		return nil
	},
}

// obstacle names all that cannot work without the network, and so has to go first.
func (d vinsDependants) obstacle() error {
	var all i18n.Message
	add := func(key i18n.Key, names string) {
		if names == "" {
			return
		}
		if all.IsZero() {
			all = i18n.M("Delete what runs in this network first.")
		}
		all = i18n.M("%s %s", all, i18n.M(key, names))
	}
	add("Clusters: %s.", someNames(d.clusters))
	add("Load balancers: %s.", someNames(d.balancers))
	add("Floating IPs: %s.", someNames(d.floating))
	if all.IsZero() {
		return nil
	}
	return all
}
