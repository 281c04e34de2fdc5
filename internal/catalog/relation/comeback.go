package relation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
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
	mend, restart, start bool
}

// AfterDelete declares the fields of a restore.
func (b *Comeback) AfterDelete(f *resource.Form, record decort.Record) {
	b.Memory = f.Recall("delete", "restore")
	if record.Identity().DeletedAt.Time().After(b.At.Add(clockSlack)) { // deleted again since, and not by us
		b.Memory = resource.Memory{}
	}
	suspension := recallDisable(f) // which a restore ends too
	b.Grants = suspension.Grants
	if len(b.Running) == 0 {
		b.Running = suspension.Running
	}
	b.load(f, record)
	f.Bool(&b.mend, "put_back", "Put back what its delete undid, such as disks and NAT rules").Default(true)
	switch Of(record).Kind {
	case kinds.Disk:
	case kinds.Vins:
		f.Bool(&b.restart, "restart_vms", "Restart the running VMs that have no other network").
			Hint("The platform attaches a first network only to a stopped VM.")
	default:
		b.startField(f)
	}
}

func recallDisable(f *resource.Form) resource.Memory { return f.Recall("disable", "enable", "restore") }

// load reads the graph, with both ends of each disk that was detached, as nothing leads to those any more.
func (b *Comeback) load(f *resource.Form, record decort.Record) {
	b.Graph = resource.Load(f, func(c *decort.Client, ctx context.Context, record decort.Record) (Graph, error) {
		return around(ctx, c, record, func(r *reader) {
			for _, tie := range b.Ties {
				switch {
				case tie.Disk && Of(record).Kind == kinds.Disk:
					r.getVMs(tie.Holder.ID)
				case tie.Disk:
					r.getDetachedDisk(tie.Target.ID)
				}
			}
		})
	}, record)
}

// AfterDisable declares the fields of an enable.
func (b *Comeback) AfterDisable(f *resource.Form, record decort.Record) {
	b.Memory, b.Graph = recallDisable(f), Graph{Subject: Of(record)}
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
			disk, _ := Find[decort.Disk](b.Graph, kinds.Disk, tie.Target.ID)
			disks = append(disks, disk)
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
			p.Forgo(step, why)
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
	if vm, ok := b.Subject.Record.(decort.VM); ok && vm.Status == decort.Deleted && len(vm.NICs) == 0 {
		p.Warn("%s comes back with no network. Attach one afterwards.", vm.Name)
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
	case tie.Route != nil:
		return b.whyNotRoute(tie, returning)
	case tie.Server != nil:
		return b.whyNotServer(tie)
	case tie.Default != nil:
		group, _ := Find[decort.Group](b.Graph, kinds.Group, tie.Holder.ID)
		return firstOf(b.whyUnusable(kinds.Group, tie.Holder),
			unless(group.DefaultNetID <= 0 || group.DefaultNet() == *tie.Default, "It has another one now."))
	}
	floating, _ := Find[decort.FloatingIP](b.Graph, kinds.FloatingIP, tie.Holder.ID)
	vm, _ := Find[decort.VM](b.Graph, kinds.VM, tie.Target.ID)
	return firstOf(b.whyUnusable(kinds.FloatingIP, tie.Holder),
		unless(len(vm.AddressesIn(floating.NetType, floating.NetID)) > 0, lostAddress, tie.Target.Name))
}

const lostAddress i18n.Key = "%s no longer has its address there."

func (b Comeback) whyNotDisk(tie plan.Tie) i18n.Message {
	disk, _ := Find[decort.Disk](b.Graph, kinds.Disk, tie.Target.ID)
	_, held := disk.VMs[tie.Holder.ID]
	other := b.whyUnusable(kinds.Disk, tie.Target)
	if b.Subject.Kind == kinds.Disk {
		other = b.whyUnusable(kinds.VM, tie.Holder)
	}
	return firstOf(other,
		unless(len(disk.VMs) == 0 || disk.Shareable || held, "Another VM has it now."))
}

func (b Comeback) whyNotNIC(tie plan.Tie) i18n.Message {
	vm, _ := Find[decort.VM](b.Graph, kinds.VM, tie.Holder.ID)
	return firstOf(b.whyUnusable(kinds.VM, tie.Holder),
		unless(!needsStop(vm) || b.restart && vm.TechStatus == decort.Started, "It would have to be stopped."))
}

func (b Comeback) whyNotRule(tie plan.Tie, returning map[decort.ID]bool) i18n.Message {
	network, _ := Find[decort.RoutedVins](b.Graph, kinds.Vins, tie.Holder.ID)
	holder := b.HolderOf(Address{decort.NetVins, tie.Holder.ID, tie.Rule.LocalIP})
	clashes := slices.ContainsFunc(network.Rules, func(other decort.NATRule) bool {
		return other.NATSpec != tie.Rule.NATSpec && other.Clashes(tie.Rule.NATSpec)
	})
	return firstOf(b.whyUnusable(kinds.Vins, tie.Holder),
		unless(network.ExternalIP != "", "%s has no uplink.", tie.Holder.Name),
		unless(holder.ID == tie.Target.ID || returning[tie.Target.ID], lostAddress, tie.Target.Name),
		unless(!clashes, "Another rule has the port now."))
}

func (b Comeback) whyNotRoute(tie plan.Tie, returning map[decort.ID]bool) i18n.Message {
	holder := b.HolderOf(Address{decort.NetVins, tie.Holder.ID, tie.Route.Gateway})
	return unless(holder.ID == tie.Target.ID || returning[tie.Target.ID], lostAddress, tie.Target.Name)
}

func (b Comeback) whyNotServer(tie plan.Tie) i18n.Message {
	balancer, _ := Find[decort.Balancer](b.Graph, kinds.Balancer, tie.Holder.ID)
	backend, hasBackend := decort.PartNamed(balancer.Backends, tie.Server.Backend)
	clashes := slices.ContainsFunc(backend.Servers, func(other decort.Server) bool {
		return (other.Name == tie.Server.Name) != (other.Socket() == tie.Server.Socket())
	})
	holder := cmp.Or(b.HolderOf(Address{decort.NetVins, balancer.VinsID, tie.Server.Address}).ID,
		b.HolderOf(Address{NetType: decort.NetExtnet, IP: tie.Server.Address}).ID)
	return firstOf(b.whyUnusable(kinds.Balancer, tie.Holder),
		unless(hasBackend, "%s no longer has that backend.", tie.Holder.Name),
		unless(holder == tie.Target.ID, lostAddress, tie.Target.Name),
		unless(!clashes, "Another server has its name or its address now."))
}

// whyUnusable is for the other end of a tie. The subject itself is about to come back.
func (b Comeback) whyUnusable(kind string, was decort.Object) i18n.Message {
	now, found := b.things[key{kind, was.ID}]
	switch {
	case !found:
		return i18n.M("%s was not found, or you have no access to it.", was.Name)
	case now.key() == b.Subject.key():
		return i18n.Message{}
	}
	return b.whyUnchangeable(now.Thing)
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
