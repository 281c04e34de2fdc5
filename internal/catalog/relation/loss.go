package relation

import (
	"reflect"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A Loss is what breaks when some things, or some of their addresses, go. Its effects are worded so that they do not
// depend on what else is running or left, as they join the consent.
type Loss struct {
	Graph
	// Broken are the uses that lead to what goes, from what stays.
	Broken []Use
	// tidy is set if those that would dangle are to be cut.
	tidy bool
}

// Losing is the loss of some things. What they lie in, or are made from, does not break.
func (g Graph) Losing(things ...Thing) Loss {
	return Loss{Graph: g, Broken: slices.DeleteFunc(g.UsersOf(things...), func(u Use) bool {
		return u.Way >= MadeFrom || u.Way == Holds || u.User.key() == g.Subject.key()
	})}
}

// LosingAll is the loss of the subject with all that is within it.
func (g Graph) LosingAll() Loss { return g.Losing(g.Within(g.Subject)...) }

// LosingAddresses is the loss of some addresses, whose holders stay.
func (g Graph) LosingAddresses(lost ...Address) Loss {
	var holders []Thing
	for _, at := range lost {
		holders = append(holders, g.HolderOf(at))
	}
	l := g.Losing(slices.DeleteFunc(holders, func(t Thing) bool { return t.ID == 0 })...)
	l.Broken = slices.DeleteFunc(l.Broken, func(u Use) bool {
		return u.Way > Shares || !slices.ContainsFunc(lost, func(at Address) bool {
			inNetwork := u.Way == Shares && u.Address.NetType == at.NetType && u.Address.NetID == at.NetID
			return inNetwork || u.Address.Anywhere() == at.Anywhere()
		})
	})
	return l
}

// UserNames lists, for a sentence, those of some kinds that are broken.
func (l Loss) UserNames(ofKinds ...string) string {
	var names []string
	for _, use := range slices.CompactFunc(slices.Clone(l.Broken), func(a, b Use) bool {
		return a.User.key() == b.User.key()
	}) {
		if slices.Contains(ofKinds, use.User.Kind) {
			names = append(names, use.User.Name)
		}
	}
	return show.SomeNames(names)
}

// OfferTidying declares the box that cuts what would dangle.
func (l *Loss) OfferTidying(f *resource.Form) {
	f.Bool(&l.tidy, "tidy", "Also remove the NAT rules, balancers' servers and floating IPs' members that lead to it").
		Suggest(f.ForPerson())
}

// isToCut reports whether the person has asked for a use to be cut. A cluster sees to its own balancer.
func (l Loss) isToCut(u Use) bool {
	cuttable := u.Way == Forwards || u.Way == Serves || u.Way == Shares
	return l.tidy && cuttable && l.ManagerOf(u.User).ID == 0
}

// cuts reports whether the plan cuts a use.
func (l Loss) cuts(u Use) bool { return l.isToCut(u) && l.whyUnchangeable(u.User).IsZero() }

// Plan names what breaks. It is called once the plan has its own steps: what is to be cut goes before those, so that
// no traffic is sent to what is going, and is put back if they fail.
func (l Loss) Plan(p *plan.Plan) {
	p.Tidies = p.Tidies || l.tidy
	var cuts []plan.Step
	for _, use := range l.Broken {
		if !l.cuts(use) {
			if l.isToCut(use) {
				p.Forgo(use.cutStep(), l.whyUnchangeable(use.User))
			}
			affect(p, use, use.whenBroken())
			continue
		}
		mend, _ := mendStep(use.Tie())
		cuts = append(cuts, use.cutStep())
		p.Add(mend.Run(plan.OnFailure))
		p.Touch(use.User.Kind, use.User.ID)
		p.Undone.AddTie(use.Tie())
		affect(p, use, use.whenCut())
	}
	p.Steps = append(cuts, p.Steps...)
	l.nameManagers(p)
	l.Unread.Warn(p)
}

// WarnOfFreedAddresses is for a loss after which the platform may give the addresses to something else.
func (l Loss) WarnOfFreedAddresses(p *plan.Plan) {
	if slices.ContainsFunc(l.Broken, func(u Use) bool { return u.Way <= Routes && !l.cuts(u) }) {
		p.Warn("A NAT rule, a server or a route that is left behind will lead to whatever gets the address next.")
	}
}

// nameManagers names the clusters and services whose VMs lose a network.
func (l Loss) nameManagers(p *plan.Plan) {
	named := map[key]bool{}
	for _, use := range l.Broken {
		named[use.User.key()] = true
	}
	for _, use := range l.Broken {
		if manager := l.ManagerOf(use.User); use.Way == Joins && manager.ID != 0 && !named[manager.key()] {
			named[manager.key()] = true
			p.Affect(manager.Kind, manager.Object, "has VMs that lose their connection")
		}
	}
}

// affect lists an effect once, though a balancer has several addresses in one network.
func affect(p *plan.Plan, u Use, effect i18n.Message) {
	a := plan.Affected{Kind: u.User.Kind, ID: u.User.Key(), Name: u.User.Name, Part: u.Part(), Effect: effect}
	if n := len(p.Affected); n == 0 || !reflect.DeepEqual(p.Affected[n-1], a) {
		p.Affected = append(p.Affected, a)
	}
}

func (u Use) whenBroken() i18n.Message {
	switch u.Way {
	case Serves:
		return i18n.M("its server %s no longer reaches %s", u.Part(), u.Used.Name)
	case Forwards:
		return i18n.M("its NAT rule %s no longer reaches %s", u.Part(), u.Used.Name)
	case Routes:
		return i18n.M("its route %s no longer reaches %s", u.Part(), u.Used.Name)
	case Shares:
		return i18n.M("can no longer reach %s", u.Used.Name)
	case Owns:
		return i18n.M("has to do without its part %s", u.Used.Name)
	case DefaultsTo:
		return i18n.M("loses its default network")
	}
	return i18n.M("loses its connection to %s", u.Used.Name)
}

func (u Use) whenCut() i18n.Message {
	switch u.Way {
	case Serves:
		return i18n.M("loses its server %s", u.Part())
	case Forwards:
		return i18n.M("loses its NAT rule %s", u.Part())
	}
	return i18n.M("loses its member %s", u.Used.Name)
}

func (u Use) whenMoved() i18n.Message {
	if u.Way == Serves {
		return i18n.M("its server %s moves to the new address", u.Part())
	}
	return i18n.M("its NAT rule %s moves to the new address", u.Part())
}

// PlanMove is Plan for an address that is changed to another. If asked to, it makes the rules and servers follow,
// after the plan's own steps. The platform may move a rule by itself, and then the steps for that are skipped.
func (l Loss) PlanMove(p *plan.Plan, ip string, follow bool) {
	rest := Loss{Graph: l.Graph}
	for _, use := range l.Broken {
		steps, why := use.moveSteps(ip), l.whyUnchangeable(use.User)
		if follow && len(steps) > 0 && !why.IsZero() {
			p.Forgo(steps[len(steps)-1], why)
		}
		switch follows := follow && why.IsZero(); {
		case use.Way == Shares: // which goes by the interface, and stays
		case use.Way == Forwards && !follows:
			affect(p, use, i18n.M("its NAT rule %s may go on leading to the old address", use.Part()))
		case len(steps) > 0 && follows:
			p.Add(steps...)
			p.Touch(use.User.Kind, use.User.ID)
			affect(p, use, use.whenMoved())
		default:
			rest.Broken = append(rest.Broken, use)
		}
	}
	rest.Plan(p)
	rest.WarnOfFreedAddresses(p)
}

// NameDisks says what becomes of the disks of VMs that are deleted, and remembers those that are detached.
// A disk that another VM has too is never deleted.
func (g Graph) NameDisks(p *plan.Plan, withDataDisks bool, vms ...Thing) {
	for _, vm := range vms {
		for _, use := range g.UsesOf(vm, Holds) {
			disk, known := use.Used.Record.(decort.Disk)
			switch {
			case use.Used.Kind != kinds.Disk:
			case !known:
				p.Affect(kinds.Disk, use.Used.Object, "goes with %s, or is detached from it", vm.Name)
				LoseDisk(p, use.Used)
			case disk.IsBoot():
				p.Affect(kinds.Disk, disk.Object, "is the boot disk of %s, and goes with it", vm.Name)
				LoseDisk(p, use.Used)
			case withDataDisks && len(disk.VMs) <= 1:
				p.Affect(kinds.Disk, disk.Object, "is deleted with it")
				LoseDisk(p, use.Used)
			default:
				p.Affect(kinds.Disk, disk.Object, "is detached and kept")
				p.Undone.AddTie(use.Tie())
			}
		}
	}
}

// NoteRunning remembers what runs within the subject. A cluster that runs stands for its parts, as does a service
// whose VMs all run.
func (g Graph) NoteRunning(p *plan.Plan) {
	runs := func(t Thing) bool {
		return g.things[t.key()].power == decort.Started && !t.Status.Gone()
	}
	runsWhole := func(t Thing) bool {
		partly := t.Kind == kinds.Service &&
			slices.ContainsFunc(g.UsesOf(t, Owns), func(u Use) bool { return !runs(u.Used) })
		return runs(t) && !partly
	}
	for _, thing := range g.Within(g.Subject) {
		if runsWhole(thing) && (thing.key() == g.Subject.key() || !runsWhole(g.ManagerOf(thing))) {
			p.Undone.AddRunning(thing.Kind, thing.Object)
		}
	}
}

// PlanStop names what stops with the subject and what that cuts off, and remembers what ran.
func (g Graph) PlanStop(p *plan.Plan) {
	for _, thing := range g.Within(g.Subject)[1:] {
		if g.things[thing.key()].power != "" && !thing.Status.Gone() {
			p.Affect(thing.Kind, thing.Object, "is stopped, if it runs")
		}
	}
	g.NoteRunning(p)
	g.LosingAll().Plan(p)
}

// A Removal is the loss of VMs that their cluster or service deletes, with the subject or without it.
type Removal struct {
	Loss
	vms []Thing
}

// Removing is the removal of some of the subject's VMs.
func (g Graph) Removing(vms ...decort.ID) Removal {
	var r Removal
	for _, use := range g.UsesOf(g.Subject, Owns) {
		if use.Used.Kind == kinds.VM && slices.Contains(vms, use.Used.ID) {
			r.vms = append(r.vms, use.Used)
		}
	}
	r.Loss = g.Losing(r.vms...)
	return r
}

// RemovingAll is the removal of the subject with its parts.
func (g Graph) RemovingAll() Removal {
	return Removal{Loss: g.LosingAll(), vms: slices.DeleteFunc(g.Within(g.Subject), func(t Thing) bool {
		return t.Kind != kinds.VM
	})}
}

// Plan is Loss.Plan with the VMs' disks. What is not for good can be restored, and so is remembered.
func (r Removal) Plan(p *plan.Plan, forGood bool) {
	for _, vm := range r.vms {
		p.LosePart(kinds.VM, vm.ID)
	}
	r.NameDisks(p, false, r.vms...)
	r.Finish(p, forGood)
}

// Finish is Plan for the delete of the subject, to the recycle bin or for good.
func (l Loss) Finish(p *plan.Plan, forGood bool) {
	l.Plan(p)
	if forGood {
		l.WarnOfFreedAddresses(p)
		p.Undone = plan.Undone{}
	} else {
		l.NoteRunning(p)
	}
}
