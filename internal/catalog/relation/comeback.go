package relation

import (
	"cmp"
	"slices"
	"time"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// clockSlack is how far the platform's clock may be from ours.
const clockSlack = 5 * time.Minute

// A Comeback puts back what the delete or the disable of its subject undid.
type Comeback struct {
	Graph
	resource.Memory
	// disks are those that were detached, as they are now.
	disks                map[decort.ID]decort.Disk
	mend, restart, start bool
}

// AfterDelete declares the fields of a restore.
func (b *Comeback) AfterDelete(f *resource.Form, record decort.Record) {
	b.Memory = f.Recall("delete")
	if record.Identity().DeletedAt.Time().After(b.At.Add(clockSlack)) { // deleted again since, and not by us
		b.Memory = resource.Memory{}
	}
	for _, tie := range b.Ties {
		if tie.Disk {
			resource.Prefetch(f, (*decort.Client).Disk, tie.Target.ID)
		}
	}
	b.Graph, b.disks = Load(f, record), map[decort.ID]decort.Disk{}
	for _, tie := range b.Ties {
		if tie.Disk {
			b.disks[tie.Target.ID], _ = resource.LoadIfAllowed(f, (*decort.Client).Disk, tie.Target.ID)
		}
	}
	f.Bool(&b.mend, "put_back", "Put back what its delete undid, such as disks and NAT rules").Default(true)
	if b.Subject.Kind == kinds.Vins {
		f.Bool(&b.restart, "restart_vms", "Restart the running VMs that have no other network").
			Hint("The platform attaches a first network only to a stopped VM.")
	} else {
		b.startField(f)
	}
}

// AfterDisable declares the fields of an enable.
func (b *Comeback) AfterDisable(f *resource.Form, record decort.Record) {
	b.Memory, b.Graph = f.Recall("disable"), Graph{Subject: Of(record)}
	if len(b.Running) > 0 {
		b.Graph = Load(f, record)
	}
	b.startField(f)
}

func (b *Comeback) startField(f *resource.Form) { f.Bool(&b.start, "start", "Start what was running") }

// ReturningDisks are the detached disks that are to be attached again.
func (b Comeback) ReturningDisks() (disks []decort.Disk) {
	for _, tie := range b.Ties {
		if tie.Disk && b.mend && b.whyNotDisk(tie).IsZero() {
			disks = append(disks, b.disks[tie.Target.ID])
		}
	}
	return disks
}

// Plan follows the steps that bring the subject back. It names what it cannot put back, or is not to.
func (b Comeback) Plan(p *plan.Plan) {
	// returning has the VMs that get their address again in this plan.
	returning := map[decort.ID]bool{}
	for _, tie := range b.Ties {
		step, holderKind := mendStep(tie)
		if why := b.whyNot(tie, returning); !why.IsZero() {
			p.Warn("Left undone: “%s”. %s", step.Title, why)
			continue
		}
		p.Touch(holderKind, tie.Holder.ID)
		if tie.Disk {
			p.Touch(kinds.Disk, tie.Target.ID)
		}
		if tie.NIC == nil {
			p.Add(step.IfNeeded())
			continue
		}
		vm, _ := Find[decort.VM](b.Graph, kinds.VM, tie.Holder.ID)
		if needsStop(vm) && !returning[vm.ID] {
			p.Add(vmstep.StopNamed(vm.Object), step.IfNeeded(), vmstep.StartNamed(vm.Object).Run(plan.Always))
		} else {
			p.Add(step.IfNeeded())
		}
		returning[vm.ID] = true
	}
	b.planStarts(p)
	if b.Forgotten > 0 {
		p.Warn("%s more were too many to remember, and are left as they are.", b.Forgotten)
	}
}

func needsStop(vm decort.VM) bool { return len(vm.NICs) == 0 && vm.TechStatus != decort.Stopped }

func (b Comeback) planStarts(p *plan.Plan) {
	var stayOff []string
	for _, r := range b.Running {
		now, exists := b.things[key{r.Kind, r.ID}]
		comesBack := now.key() == b.Subject.key() || !now.Status.Gone() || now.DeletedWith(b.Subject.Object)
		disabled := now.Status == decort.Disabled && now.key() != b.Subject.key() && b.ManagerOf(now.Thing).ID == 0
		switch {
		case !exists || !comesBack || now.power == decort.Started && !now.Status.Gone():
		case !b.start || disabled:
			stayOff = append(stayOff, r.Name)
		default:
			p.Touch(r.Kind, r.ID)
			p.Add(startStep(r).IfNeeded())
		}
	}
	if len(stayOff) > 0 {
		p.Warn("These were running, and stay off: %s.", show.SomeNames(stayOff))
	}
}

// whyNot says why a tie is not made again, or nothing.
func (b Comeback) whyNot(tie plan.Tie, returning map[decort.ID]bool) i18n.Message {
	switch {
	case !b.mend:
		return i18n.M("You chose not to put things back.")
	case tie.Disk:
		return b.whyNotDisk(tie)
	case tie.NIC != nil:
		return b.whyNotNIC(tie)
	case tie.Rule != nil:
		return b.whyNotRule(tie, returning)
	case tie.Server != nil:
		return b.whyNotServer(tie)
	case tie.Default != nil:
		group, found := Find[decort.Group](b.Graph, kinds.Group, tie.Holder.ID)
		return firstOf(b.whyUnusable(tie.Holder, group.Object, found),
			unless(group.DefaultNetID <= 0 || group.DefaultNet() == *tie.Default, "It has another one now."))
	}
	floating, found := Find[decort.FloatingIP](b.Graph, kinds.FloatingIP, tie.Holder.ID)
	vm, _ := Find[decort.VM](b.Graph, kinds.VM, tie.Target.ID)
	return firstOf(b.whyUnusable(tie.Holder, floating.Object, found),
		unless(len(vm.AddressesIn(floating.NetType, floating.NetID)) > 0, lostAddress, tie.Target.Name))
}

const lostAddress i18n.Key = "%s no longer has its address there."

func (b Comeback) whyNotDisk(tie plan.Tie) i18n.Message {
	disk := b.disks[tie.Target.ID]
	_, held := disk.VMs[tie.Holder.ID]
	return firstOf(b.whyUnusable(tie.Target, disk.Object, disk.ID != 0),
		unless(len(disk.VMs) == 0 || disk.Shareable || held, "Another VM has it now."))
}

func (b Comeback) whyNotNIC(tie plan.Tie) i18n.Message {
	vm, found := Find[decort.VM](b.Graph, kinds.VM, tie.Holder.ID)
	return firstOf(b.whyUnusable(tie.Holder, vm.Object, found),
		unless(!needsStop(vm) || b.restart && vm.TechStatus == decort.Started, "It would have to be stopped."))
}

func (b Comeback) whyNotRule(tie plan.Tie, returning map[decort.ID]bool) i18n.Message {
	network, found := Find[Network](b.Graph, kinds.Vins, tie.Holder.ID)
	holder := b.HolderOf(Address{decort.NetVins, tie.Holder.ID, tie.Rule.LocalIP})
	clashes := slices.ContainsFunc(network.Rules, func(other decort.NATRule) bool {
		return other.NATSpec != tie.Rule.NATSpec && other.Clashes(tie.Rule.NATSpec)
	})
	return firstOf(b.whyUnusable(tie.Holder, network.Object, found),
		unless(network.ExternalIP != "", "%s has no uplink.", tie.Holder.Name),
		unless(holder.ID == tie.Target.ID || returning[tie.Target.ID], lostAddress, tie.Target.Name),
		unless(!clashes, "Another rule has the port now."))
}

func (b Comeback) whyNotServer(tie plan.Tie) i18n.Message {
	balancer, found := Find[decort.Balancer](b.Graph, kinds.Balancer, tie.Holder.ID)
	backend, hasBackend := decort.PartNamed(balancer.Backends, tie.Server.Backend)
	clashes := slices.ContainsFunc(backend.Servers, func(other decort.Server) bool {
		return (other.Name == tie.Server.Name) != (other.Socket() == tie.Server.Socket())
	})
	holder := cmp.Or(b.HolderOf(Address{decort.NetVins, balancer.VinsID, tie.Server.Address}).ID,
		b.HolderOf(Address{NetType: decort.NetExtnet, IP: tie.Server.Address}).ID)
	return firstOf(b.whyUnusable(tie.Holder, balancer.Object, found),
		unless(hasBackend, "%s no longer has that backend.", tie.Holder.Name),
		unless(holder == tie.Target.ID, lostAddress, tie.Target.Name),
		unless(!clashes, "Another server has its name or its address now."))
}

// whyUnusable is for the other end of a tie. The subject itself is about to come back.
func (b Comeback) whyUnusable(was, now decort.Object, found bool) i18n.Message {
	if !found {
		return i18n.M("%s was not found, or you have no access to it.", was.Name)
	}
	if reason := state.Unusable(now); reason != "" && now != b.Subject.Object {
		return i18n.M("%s: %s", now.Name, reason)
	}
	return i18n.Message{}
}

func unless(holds bool, reason i18n.Key, args ...any) i18n.Message {
	if holds {
		return i18n.Message{}
	}
	return i18n.M(reason, args...)
}

func firstOf(reasons ...i18n.Message) i18n.Message {
	if i := slices.IndexFunc(reasons, func(m i18n.Message) bool { return !m.IsZero() }); i >= 0 {
		return reasons[i]
	}
	return i18n.Message{}
}
