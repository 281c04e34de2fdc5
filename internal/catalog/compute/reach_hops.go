package compute

import (
	"cmp"
	"maps"
	"net/url"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file says, for each part of the path to a VM, when it is broken and what mends it.

var noFix display.Offer

func (s *pathSurvey) power() hop {
	h := hop{name: "Power", changed: latestOf(s.audit, "start", "stop", "pause", "resume", "reboot", "reset",
		"powerCycle", "enable", "disable", "delete", "restore")}
	switch vm := s.vm; {
	case vm.Status == decort.Deleted:
		return h.breaks(ownFix("restore", nil), "The VM is in the recycle bin.")
	case vm.Status == decort.Disabled:
		return h.breaks(ownFix("enable", nil), "The VM is disabled.")
	case !state.Usable(vm):
		return h.breaks(noFix, state.Unusable(vm))
	case vm.TechStatus == decort.Paused:
		return h.breaks(ownFix(resumeVM.Slug, nil), "The VM is paused.")
	case vm.TechStatus != decort.Started:
		return h.breaks(ownFix(startVM.Slug, nil), "The VM is not running.")
	}
	return h.says("The VM is running.")
}

func (s *pathSurvey) node() hop {
	h := hop{name: "Node", part: vmNode(s.vm), changed: latestOf(s.audit, "migrate")}
	switch {
	case !s.admin:
		return h.untold("Only the platform's administrators are told a node's state.")
	case s.vm.StackID <= 0:
		return h.says("The VM is on no node.")
	case s.stack.ID == 0:
		return h.untold(cannotRead)
	case s.stack.Status != decort.Enabled:
		return h.breaks(ownFix(MigrateSlug, nil), "Its node is out of service: %s.", state.Badge(s.stack.Status).Text)
	}
	return h.says("Its node is in service.")
}

const cannotRead i18n.Key = "You have no access to it."

// hopsOf leads from an interface to the outside.
func (s *pathSurvey) hopsOf(nic decort.NIC) []hop {
	n, hops := s.networks[nic.MAC], []hop{s.link(nic)}
	switch nic.NetType {
	case decort.NetExtnet:
		hops = append(hops, s.extnet(n.extnet, nic.NetID))
	case decort.NetVins:
		hops = append(hops, n.network(nic.NetID))
		if n.vins.ID != 0 {
			hops = append(hops, s.router(n), s.uplink(n))
		}
		if n.vins.ExtnetID > 0 {
			hops = append(hops, s.extnet(n.extnet, n.vins.ExtnetID))
		}
	}
	return hops
}

func (s *pathSurvey) link(nic decort.NIC) hop {
	h := hop{name: "Link", part: display.Mono(cmp.Or(nic.IP, nic.MAC)),
		changed: latestOf(s.audit, "changeLinkState", "netAttach", "changeIp")}
	switch {
	case nic.LinkUp == nil:
		return h.untold("The platform tells a link's state only in user mode.")
	case nic.LinkDown():
		return h.breaks(ownFix(linkUp.Slug, url.Values{"nic": {nic.MAC}}), "The link is down.")
	}
	return h.says("The link is up.")
}

func (n *surveyedNetwork) network(id decort.ID) hop {
	h := hop{name: "Private network", part: display.Link(kinds.Vins, id, n.vins.Name),
		changed: latestOf(n.audit, "enable", "disable", "delete", "restore")}
	if n.vins.ID == 0 {
		return h.untold(cannotRead)
	}
	return h.inService(n.vins.Object, true)
}

func (s *pathSurvey) extnet(e decort.Extnet, id decort.ID) hop {
	h := hop{name: "External network", part: display.Link(kinds.Extnet, id, e.Name)}
	if e.ID == 0 {
		return h.untold("It cannot be read. It may be disabled, or no longer open to the account.")
	}
	return h.inService(e.Object, s.admin)
}

// inService judges the hop's part by its status.
func (h hop) inService(o decort.Object, mayEnable bool) hop {
	switch {
	case o.Status == decort.Disabled && mayEnable:
		return h.breaks(fixOn(h.part, "enable", "Enable", nil), "%s is disabled.", o.Name)
	case !state.Usable(o):
		return h.breaks(noFix, "%s is out of service: %s.", o.Name, state.Badge(o.Status).Text)
	}
	return h.says("%s is in service.", o.Name)
}

func (s *pathSurvey) router(n *surveyedNetwork) hop {
	h, network := hop{name: "Router", changed: latestOf(n.audit, "vnfdev")}, relation.Of(n.vins).Link()
	switch {
	case n.vins.Router.TechStatus == decort.Started:
		return h.says("The router is running.")
	case s.admin:
		return h.breaks(fixOn(network, "start-router", "Start router", nil), "The router is not running.")
	}
	return h.breaks(fixOn(network, "redeploy-router", "Redeploy router", nil), "The router is not running.")
}

// uplink is no break if the VM has another way in.
func (s *pathSurvey) uplink(n *surveyedNetwork) hop {
	h := hop{name: "Uplink", part: display.Mono(n.vins.ExternalIP), changed: latestOf(n.audit, "extNet")}
	routedElsewhere := slices.ContainsFunc(slices.Collect(maps.Values(s.networks)), func(other *surveyedNetwork) bool {
		return other.vins.ExtnetID > 0
	})
	switch {
	case n.vins.ExtnetID > 0:
		return h.says("The network is connected to the outside.")
	case routedElsewhere || s.hasPublicAddress() || len(s.ways()) > 0:
		return h.says("The network has no uplink, but the VM has another way in.")
	}
	return h.breaks(fixOn(relation.Of(n.vins).Link(), "connect", "Connect uplink", nil), "The network has no uplink.")
}

func (s *pathSurvey) hasPublicAddress() bool {
	return slices.ContainsFunc(s.vm.NICs, func(nic decort.NIC) bool { return nic.NetType != decort.NetVins })
}

// ways are the forwards, floating IPs and balancers' servers that lead to the VM, in that order.
func (s *pathSurvey) ways() (ways []relation.Use) {
	users := s.UsersOf(s.Subject)
	for _, way := range []relation.Way{relation.Forwards, relation.Shares, relation.Serves} {
		ways = append(ways, slices.DeleteFunc(slices.Clone(users), func(u relation.Use) bool {
			return u.Way != way || u.User.Status.Gone()
		})...)
	}
	return ways
}

func (s *pathSurvey) entrances() (hops []hop) {
	if len(s.vm.NICs) == 0 {
		h := hop{name: "Link", changed: latestOf(s.audit, "netDetach")}
		return []hop{h.breaks(ownFix(attachNIC.Slug, nil), "The VM has no network interface.")}
	}
	// With no rule, only a removal can be about this VM.
	methods := []string{"pfwDel", "natRuleDel"}
	rules := slices.DeleteFunc(slices.Clone(s.ways()), func(u relation.Use) bool { return u.Way != relation.Forwards })
	if len(rules) > 0 {
		methods = []string{"pfw", "natRule"}
	}
	forward := hop{name: "Port forward", changed: latestOf(s.audit, methods...)}
	for _, n := range s.networks {
		forward.changed = latestOf(append([]decort.AuditEntry{forward.changed}, n.audit...), methods...)
	}
	if len(rules) > 1 { // the audit does not say which rule a call was about
		forward.changed = decort.AuditEntry{}
	}
	for _, use := range s.ways() {
		switch entrance := use.User.Record.(type) {
		case decort.RoutedVins:
			forward.part = display.Mono(entrance.ExternalIP + ":" + use.Rule.PublicPorts())
			hops = append(hops, forward.says("It forwards %s.", use.Part()))
		case decort.FloatingIP:
			h := hop{name: "Floating IP", part: use.User.Link()}
			hops = append(hops, h.says("The VM may answer for %s, if its guest takes the address.", entrance.IP))
		case decort.Balancer:
			hops = append(hops, balancerHop(entrance, *use.Server))
		}
	}
	switch {
	case len(hops) > 0 || s.hasPublicAddress():
		return hops
	case len(s.Unread) > 0:
		return []hop{forward.untold("No forward or balancer that you can read leads to it.")}
	}
	return []hop{forward.breaks(ownFix(addForward.Slug, nil),
		"No forward or balancer leads to it, so only its own network reaches it.")}
}

func balancerHop(b decort.Balancer, server plan.BackendServer) hop {
	h := hop{name: "Load balancer", part: relation.Of(b).Link(),
		changed: decort.AuditEntry{At: b.UpdatedAt, User: b.UpdatedBy}}
	listens := slices.ContainsFunc(b.FrontendsOf(server.Backend), func(f decort.Frontend) bool {
		return len(f.Bindings) > 0
	})
	switch {
	case !state.Usable(b):
		return h.inService(b.Object, true)
	case b.TechStatus != decort.Started:
		return h.breaks(fixOn(h.part, "start", "Start", nil), "The balancer is not running.")
	case !listens:
		return h.breaks(fixOn(h.part, "publish", "Publish a port", url.Values{"backend": {server.Backend}}),
			"No port leads to the backend %s.", server.Backend)
	case server.Settings.Weight == 0:
		fill := url.Values{"backend": {server.Backend}, "server": {server.Name}}
		return h.breaks(fixOn(h.part, "edit-server", "Edit server", fill),
			"The server %s has the weight 0, so it gets no traffic.", server.Name)
	}
	return h.says("It sends traffic to %s, with the weight %s.", server.Socket(), server.Settings.Weight)
}
