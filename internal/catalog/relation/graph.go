package relation

import (
	"cmp"
	"maps"
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Graph is the uses among a subject and what was read around it.
type Graph struct {
	Subject Thing
	// Unread names what the caller may not read, of which any may use the subject.
	Unread survey.Unread
	things map[key]description
	rights rights
	// holders tells what has each address.
	holders map[Address]Thing
	// uses is in a fixed order. usersOf has the same by what they use, and usesOf by their user.
	uses            []Use
	usersOf, usesOf map[key][]Use
}

// kindsInOrder has the order in which things are listed, and what one of each is called.
var kindsInOrder = []struct {
	slug string
	noun i18n.Key
}{
	{kinds.Cluster, "Kubernetes cluster"}, {kinds.Service, "Basic service"}, {kinds.Balancer, "Load balancer"},
	{kinds.FloatingIP, "Floating IP"}, {kinds.Vins, "Private network"}, {kinds.Group, "Resource group"},
	{kinds.ClusterTemplate, "Cluster template"}, {kinds.Image, "Image"}, {kinds.VM, "Virtual machine"},
	{kinds.Disk, "Disk"},
}

func rank(kind string) int {
	for i, k := range kindsInOrder {
		if k.slug == kind {
			return i
		}
	}
	return len(kindsInOrder)
}

// Noun is what one of its kind is called.
func (t Thing) Noun() i18n.Key {
	if i := rank(t.Kind); i < len(kindsInOrder) {
		return kindsInOrder[i].noun
	}
	return ""
}

func newGraph(subject Thing, things map[key]description) Graph {
	g := Graph{Subject: subject, things: things, holders: map[Address]Thing{}, usersOf: map[key][]Use{},
		usesOf: map[key][]Use{}}
	for _, k := range slices.SortedFunc(maps.Keys(things), func(a, b key) int {
		return cmp.Or(rank(a.kind)-rank(b.kind), cmp.Compare(a.kind, b.kind), cmp.Compare(a.id, b.id))
	}) {
		g.uses = append(g.uses, things[k].uses...)
		for _, at := range things[k].addresses() {
			if other, taken := g.holders[at.Anywhere()]; at.IP != "" && (!taken || other.Status.Gone()) {
				g.holders[at.Anywhere()] = things[k].Thing
			}
		}
	}
	for i := range g.uses {
		use := &g.uses[i]
		g.resolve(use)
		g.usersOf[use.Used.key()] = append(g.usersOf[use.Used.key()], *use)
		g.usesOf[use.User.key()] = append(g.usesOf[use.User.key()], *use)
	}
	return g
}

func (g Graph) without(removed []Thing) Graph {
	things := maps.Clone(g.things)
	for _, thing := range removed {
		delete(things, thing.key())
	}
	rest := newGraph(g.Subject, things)
	rest.Unread, rest.rights = g.Unread, g.rights
	return rest
}

// Anywhere forgets which external network an address is in, as it is reached from all of them.
func (a Address) Anywhere() Address {
	if a.NetType == decort.NetExtnet {
		a.NetID = 0
	}
	return a
}

// resolve puts what was read in the place of an ID or an address.
func (g Graph) resolve(use *Use) {
	if known, ok := g.things[use.User.key()]; ok {
		use.User = known.Thing
	}
	if known, ok := g.things[use.Used.key()]; ok {
		use.Used = known.Thing
	}
	if use.Way > Routes {
		return
	}
	public := Address{NetType: decort.NetExtnet, IP: use.Address.IP}
	if holder, ok := g.holders[use.Address]; ok {
		use.Used = holder
	} else if holder, ok := g.holders[public]; ok && use.Way == Serves {
		use.Used, use.Address = holder, public
	}
}

// Find returns the record of a resource, if it was read.
func Find[T decort.Record](g Graph, kind string, id decort.ID) (record T, found bool) {
	record, found = g.things[key{kind, id}].Record.(T)
	return record, found
}

// HolderOf is what has an address. Its ID is 0 if nothing is known to.
func (g Graph) HolderOf(at Address) Thing { return g.holders[at.Anywhere()] }

// UsesOf lists what a thing uses in one way.
func (g Graph) UsesOf(user Thing, way Way) []Use {
	return slices.DeleteFunc(slices.Clone(g.usesOf[user.key()]), func(u Use) bool { return u.Way != way })
}

// UsersOf lists the uses of some things from outside them. Of what is in the recycle bin, only a VM still has its
// addresses and disks, a balancer its servers, and an owner its parts.
func (g Graph) UsersOf(things ...Thing) (uses []Use) {
	inside := setOf(things)
	for _, use := range g.uses {
		lapsed := use.User.Status.Gone() && use.User.Kind != kinds.VM && use.Way != Owns && use.Way != Serves
		if inside[use.Used.key()] && !inside[use.User.key()] && !lapsed {
			uses = append(uses, use)
		}
	}
	return uses
}

// Members lists what has an address in the subject, which is a network.
func (g Graph) Members() (members []Thing) {
	for _, use := range g.UsersOf(g.Subject) {
		if n := len(members); use.Way == Joins && (n == 0 || members[n-1].key() != use.User.key()) {
			members = append(members, use.User)
		}
	}
	return members
}

// Within lists a thing with its parts and its contents.
func (g Graph) Within(whole Thing) []Thing {
	all, seen := []Thing{whole}, map[key]bool{whole.key(): true}
	for i := 0; i < len(all); i++ {
		var next []Thing
		for _, use := range g.UsesOf(all[i], Owns) {
			next = append(next, use.Used)
		}
		for _, use := range g.usersOf[all[i].key()] {
			// A list does not tell a floating IP's group, which is that of its network.
			floatsInside := use.Way == Joins && use.User.Kind == kinds.FloatingIP && i > 0
			if use.Way == LiesIn || floatsInside {
				next = append(next, use.User)
			}
		}
		for _, thing := range next {
			if !seen[thing.key()] {
				all, seen[thing.key()] = append(all, thing), true
			}
		}
	}
	return all
}

// ManagerOf is the cluster or else the service of which a thing is a part. Its ID is 0 if there is none.
func (g Graph) ManagerOf(part Thing) Thing {
	for _, use := range g.usersOf[part.key()] {
		if use.Way == Owns {
			return use.User
		}
	}
	return Thing{}
}

func setOf(things []Thing) map[key]bool {
	set := make(map[key]bool, len(things))
	for _, thing := range things {
		set[thing.key()] = true
	}
	return set
}
