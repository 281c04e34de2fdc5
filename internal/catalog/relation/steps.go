package relation

import (
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file has the steps that make and cut ties. Their own kinds' actions use them, as do deletes and restores.

// AddRuleStep adds a NAT rule.
func AddRuleStep(vins decort.ID, s decort.NATSpec) plan.Step {
	return plan.Do(i18n.M("Add the NAT rule %s", s.String()), decort.AddNATRule(vins, s),
		decort.VinsHasNATRule(vins, s))
}

// DeleteRuleStep deletes a NAT rule.
func DeleteRuleStep(vins decort.ID, rule decort.NATRule) plan.Step {
	return plan.Do(i18n.M("Delete the NAT rule %s", rule.NATSpec.String()), decort.DeleteNATRule(vins, rule),
		decort.VinsLacksNATRule(vins, rule.ID)).With(plan.Removal)
}

// AddRouteStep adds a static route, for some VMs if the platform is older than 4.2.
func AddRouteStep(table decort.RouteTable, network decort.ID, route decort.Route, vms []decort.ID) plan.Step {
	return plan.Do(i18n.M("Add the route %s", route.String()), table.Add(network, route, vms),
		table.Has(network, route))
}

// AddServerStep adds a server to a balancer's backend.
func AddServerStep(balancer decort.ID, backend string, server decort.Server) plan.Step {
	return plan.Do(i18n.M("Add the server %s (%s) to %s", server.Name, server.Socket(), backend),
		decort.AddServer(balancer, backend, server),
		decort.BalancerHas(balancer, decort.PartPath{Backend: backend, Child: server.Name}))
}

// UpdateServerStep gives a server another address or other settings.
func UpdateServerStep(balancer decort.ID, backend string, was, to decort.Server) plan.Step {
	return plan.Do(i18n.M("Update the server %s", to.Name), decort.UpdateServer(balancer, backend, to),
		decort.ServerIs(balancer, decort.PartIn[decort.Server]{Parent: backend, Part: to})).
		Change("Address", i18n.Raw(was.Socket()), i18n.Raw(to.Socket()))
}

// RemoveServerStep takes a server out of a balancer's backend.
func RemoveServerStep(balancer decort.ID, backend string, server decort.Server) plan.Step {
	return plan.Do(i18n.M("Take the server %s (%s) out of %s", server.Name, server.Socket(), backend),
		decort.DeleteServer(balancer, backend, server.Name),
		decort.BalancerLacks(balancer, decort.PartPath{Backend: backend, Child: server.Name})).With(plan.Removal)
}

// AddMemberStep lets a VM answer for a floating IP.
func AddMemberStep(floating, vm decort.Object) plan.Step {
	return plan.Do(i18n.M("Add %s to %s", vm.Name, floating.Name), decort.AddFloatingIPMember(floating.ID, vm.ID),
		decort.FloatingIPHas(floating.ID, vm.ID))
}

// RemoveMemberStep takes a VM out of a floating IP.
func RemoveMemberStep(floating, vm decort.Object) plan.Step {
	return plan.Do(i18n.M("Remove %s from %s", vm.Name, floating.Name),
		decort.RemoveFloatingIPMember(floating.ID, vm.ID),
		decort.FloatingIPLacks(floating.ID, vm.ID)).With(plan.Removal)
}

// AttachDiskStep gives a VM a data disk.
func AttachDiskStep(vm, disk decort.Object) plan.Step {
	return plan.Do(i18n.M("Attach %s to %s", disk.Name, vm.Name), decort.AttachDisk(vm.ID, disk.ID),
		decort.VMHasDisk(vm.ID, disk.ID))
}

// DefaultNetStep sets a resource group's default network.
func DefaultNetStep(group decort.Object, to decort.DefaultNet) plan.Step {
	return plan.Do(i18n.M("Set the default network of %s", group.Name), decort.SetDefaultNet(group.ID, to),
		decort.GroupDefaultsTo(group.ID, to))
}

// Tie is the use as a job remembers it.
func (u Use) Tie() plan.Tie {
	tie := plan.Tie{Holder: u.User.Object, Target: u.Used.Object, Rule: u.Rule, Route: u.Route, Server: u.Server,
		Member: u.Way == Shares, Disk: u.Way == Holds}
	switch u.Way {
	case Joins:
		tie.NIC = &decort.NewNIC{NetType: u.Address.NetType, NetID: u.Address.NetID, IP: u.Address.IP}
	case DefaultsTo:
		tie.Default = &decort.DefaultNet{Type: decort.DefNetPrivate, ID: u.Used.ID}
	}
	return tie
}

// cutStep is for the uses that are cuttable.
func (u Use) cutStep() plan.Step {
	switch u.Way {
	case Forwards:
		return DeleteRuleStep(u.User.ID, *u.Rule)
	case Serves:
		return RemoveServerStep(u.User.ID, u.Server.Backend, u.Server.Server)
	}
	return RemoveMemberStep(u.User.Object, u.Used.Object)
}

// moveSteps make a rule or a server lead to another address. Other uses have none.
func (u Use) moveSteps(ip string) []plan.Step {
	switch u.Way {
	case Forwards:
		moved, remove := u.Rule.NATSpec, DeleteRuleStep(u.User.ID, *u.Rule)
		moved.LocalIP, remove.Until = ip, decort.VinsLacksNATSpec(u.User.ID, u.Rule.NATSpec)
		return []plan.Step{remove.IfNeeded(), AddRuleStep(u.User.ID, moved).IfNeeded()}
	case Serves:
		moved := u.Server.Server
		moved.Address = ip
		return []plan.Step{UpdateServerStep(u.User.ID, u.Server.Backend, u.Server.Server, moved)}
	}
	return nil
}

// mendStep makes a tie again, and tells of which kind its holder is.
func mendStep(tie plan.Tie) (step plan.Step, holderKind string) {
	switch {
	case tie.Rule != nil:
		return AddRuleStep(tie.Holder.ID, tie.Rule.NATSpec), kinds.Vins
	case tie.Route != nil:
		return AddRouteStep(decort.VinsRoutes, tie.Holder.ID, *tie.Route, nil), kinds.Vins
	case tie.Server != nil:
		return AddServerStep(tie.Holder.ID, tie.Server.Backend, tie.Server.Server), kinds.Balancer
	case tie.Member:
		return AddMemberStep(tie.Holder, tie.Target), kinds.FloatingIP
	case tie.Default != nil:
		return DefaultNetStep(tie.Holder, *tie.Default), kinds.Group
	case tie.NIC != nil:
		return plan.Do(i18n.M("Attach %s to %s at %s", tie.Holder.Name, tie.Target.Name, tie.NIC.IP),
			decort.AttachNIC(tie.Holder.ID, *tie.NIC),
			decort.VMHasNICs(tie.Holder.ID, decort.NICCount{Like: *tie.NIC, Count: 1})), kinds.VM
	}
	return AttachDiskStep(tie.Holder, tie.Target), kinds.VM
}

// startStep starts anything that has power.
func startStep(r plan.Runner) plan.Step {
	title := i18n.M("Start %s", r.Name)
	switch r.Kind {
	case kinds.Balancer:
		return plan.Do(title, decort.StartBalancer(r.ID), decort.BalancerPower(r.ID, decort.Started))
	case kinds.Cluster:
		return plan.Do(title, decort.StartCluster(r.ID), decort.ClusterPower(r.ID, decort.Started))
	case kinds.Service:
		return plan.Do(title, decort.StartService(r.ID), decort.ServicePower(r.ID, decort.Started))
	}
	return plan.Do(title, decort.StartVM(r.ID), decort.VMPower(r.ID, decort.Started))
}
