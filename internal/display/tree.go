package display

import (
	"net/url"

	"decort-console/internal/i18n"
)

// A Tree shows the parts of a resource, and which of them lead to which.
type Tree struct {
	Branches []Branch
	// Empty is said when there is no branch.
	Empty i18n.Key
}

// A Branch is a node with those that lead to it. With no node, they lead nowhere.
type Branch struct {
	Node
	Sources []Node
	// NoSource is said when nothing leads to it.
	NoSource i18n.Key
	// AddSource are the buttons under its sources.
	AddSource []Offer
}

// A Node is a part that holds others.
type Node struct {
	// Label says what sort of part it is.
	Label i18n.Key
	Icon  string
	Leaf
	Leaves []Leaf
	// Empty is said when there is no leaf.
	Empty i18n.Key
	// AddLeaf are the buttons under its leaves.
	AddLeaf []Offer
}

// A Leaf is one line of a Tree. The leaves of a node have the same number of Details, one to three, which line up.
type Leaf struct {
	Name    string
	Details []Value
	// Note is a line under it. It may be zero.
	Note i18n.Message
	// Menu is what can be done to this part.
	Menu []Offer
}

// PartOffers names actions of the page's resource, with fields filled in to address one part of it.
func PartOffers(fill url.Values, slugs ...string) []Offer {
	return new(Row).Offer(fill, slugs...).Offers
}

// CompleteOffers fills in every offer of the tree from those of the resource.
func (t *Tree) CompleteOffers(all []Offer) {
	for i := range t.Branches {
		branch := &t.Branches[i]
		branch.AddSource = CompleteOffers(branch.AddSource, all)
		branch.completeOffers(all)
		for j := range branch.Sources {
			branch.Sources[j].completeOffers(all)
		}
	}
}

func (n *Node) completeOffers(all []Offer) {
	n.Menu, n.AddLeaf = CompleteOffers(n.Menu, all), CompleteOffers(n.AddLeaf, all)
	for i, leaf := range n.Leaves {
		n.Leaves[i].Menu = CompleteOffers(leaf.Menu, all)
	}
}
