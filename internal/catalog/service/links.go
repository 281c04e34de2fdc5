package service

import (
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has what ties a service's group to other things: its parents and its networks.

func otherGroups(s decort.Service, own decort.ID) objectChoices {
	return choicesAmong(s.Groups, func(g decort.ServiceGroupSummary) bool { return g.ID != own })
}

func addParentStep(s decort.Service, g decort.ServiceGroupID, name string, parent decort.ID) plan.Step {
	return plan.Do(i18n.M("Make %s start after %s", name, nameAmong(s.Groups, parent)),
		decort.AddServiceGroupParent(g, parent), decort.ServiceGroupHasParent(g, parent))
}

func removeParentStep(s decort.Service, g decort.ServiceGroup, parent decort.ID) plan.Step {
	return plan.Do(i18n.M("Let %s start without waiting for %s", g.Name, nameAmong(s.Groups, parent)),
		decort.RemoveServiceGroupParent(g.Address(), parent), decort.ServiceGroupLacksParent(g.Address(), parent))
}

// dependants returns the chosen group and all that start after it, directly or not.
func (g chosenGroup) dependants() []decort.ID {
	found := []decort.ID{g.ID}
	for i := 0; i < len(found); i++ {
		for _, other := range g.all {
			if slices.Contains(other.ParentIDs, found[i]) && !slices.Contains(found, other.ID) {
				found = append(found, other.ID)
			}
		}
	}
	return found
}

type groupParentsInput struct {
	chosenGroup
	parents []decort.ID
}

var setServiceGroupParents = resource.Action[decort.Service, groupParentsInput]{
	Slug: "group-parents", Title: "Change start order", Place: display.InPanel,
	Blocked: func(s decort.Service) i18n.Key {
		if len(s.Groups) == 1 && whenServiceBusy(s) == "" {
			return "It has only one group."
		}
		return whenServiceBlank(s)
	},
	Form: func(f *resource.Form, s decort.Service, in *groupParentsInput) {
		if serviceGroupField(f, s, &in.chosenGroup) {
			otherGroups(s, in.ID).field(f, &in.parents, "parents", "Starts after", in.ParentIDs)
		}
	},
	Plan: func(p *plan.Plan, s decort.Service, in groupParentsInput) error {
		for _, parent := range idsBesides(in.ParentIDs, in.parents) {
			p.Add(removeParentStep(s, in.ServiceGroup, parent))
		}
		for _, parent := range idsBesides(in.parents, in.ParentIDs) {
			if slices.Contains(in.dependants(), parent) {
				return form.Invalid("parents", "%s starts after %s, so each would wait for the other.",
					nameAmong(s.Groups, parent), in.Name)
			}
			p.Add(addParentStep(s, in.Address(), in.Name, parent))
		}
		return nil
	},
}

type groupNetworksInput struct {
	chosenGroup
	to   groupNetworks
	loss relation.Loss
}

// loadLoss reads what leads to the group's VMs in the networks that they leave.
func (in *groupNetworksInput) loadLoss(f *resource.Form, s decort.Service) {
	left := map[decort.NetType][]decort.ID{decort.NetVins: idsBesides(in.VinsIDs, in.to.vinsIDs),
		decort.NetExtnet: idsBesides(in.ExtnetIDs, in.to.extnetIDs)}
	if len(left[decort.NetVins])+len(left[decort.NetExtnet]) == 0 {
		return
	}
	around := relation.Load(f, s)
	var lost []relation.Address
	for _, vm := range s.VMsOf(in.ID) {
		for _, use := range around.UsesOf(relation.Named(kinds.VM, vm.ID, ""), relation.Joins) {
			if slices.Contains(left[use.Address.NetType], use.Address.NetID) {
				lost = append(lost, use.Address)
			}
		}
	}
	in.loss = around.LosingAddresses(lost...)
	in.loss.OfferTidying(f)
}

var setServiceGroupNetworks = resource.Action[decort.Service, groupNetworksInput]{
	Slug: "group-networks", Title: "Change networks", Place: display.InPanel, Blocked: whenServiceBlank,
	Form: func(f *resource.Form, s decort.Service, in *groupNetworksInput) {
		quota.Prefetch(f, s.Owner)
		prefetchNetworks(f, s)
		if !serviceGroupField(f, s, &in.chosenGroup) {
			return
		}
		groupNetworkFields(f, s, &in.to, in.ServiceGroup)
		in.loadLoss(f, s)
		if more := len(in.to.extnetIDs) - len(in.ExtnetIDs); more > 0 {
			quota.Need(f, s.Owner, quota.PublicIPs.Demand(more*len(in.VMs), "extnets"))
		}
	},
	Plan: func(p *plan.Plan, s decort.Service, in groupNetworksInput) error {
		g, to := in.Address(), in.to
		replace := func(label i18n.Key, offered objectChoices, before, after []decort.ID, call decort.Call, until *decort.Check) {
			step := plan.Do(i18n.M("Change the networks of the group %s", in.Name), call, until).
				Change(label, offered.names(before), offered.names(after))
			if len(idsBesides(before, after)) > 0 {
				p.Add(step.With(plan.Removal))
			} else if len(after) > len(before) {
				p.Add(step)
			}
		}
		replace("Private networks", to.vins, in.VinsIDs, to.vinsIDs, decort.SetServiceGroupVins(g, to.vinsIDs),
			decort.ServiceGroupInVins(g, to.vinsIDs))
		replace("External networks", to.extnets, in.ExtnetIDs, to.extnetIDs,
			decort.SetServiceGroupExtnets(g, to.extnetIDs), decort.ServiceGroupInExtnets(g, to.extnetIDs))
		if len(to.vinsIDs) == 0 { // so that the group is never without a network
			slices.Reverse(p.Steps)
		}
		in.loss.Plan(p)
		in.loss.WarnOfFreedAddresses(p)
		touchServiceVMs(p, s.VMsOf(in.ID))
		return nil
	},
}
