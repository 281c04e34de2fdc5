package display

import (
	"net/url"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// An Offer is an action or a secret access, as a button or a menu item.
type Offer struct {
	Slug  string
	Title i18n.Key
	// Blocked says why it is not possible now.
	Blocked i18n.Message
	// Forbidden is set if that is for lack of a right. DoneAt is set if it is done on another resource's page.
	Forbidden bool
	DoneAt    Ref
	// Needs is the right that it takes, if that is more than the right to write.
	Needs decort.Right
	// LeftToManager is set for what only its cluster or service may do to a managed resource.
	LeftToManager bool
	Place         Place
	// Group heads its part of a long menu.
	Group  i18n.Key
	Danger bool
	// Rebuilds is set for a Danger that puts something in the place of what it removes.
	Rebuilds bool
	// Instant actions have no form, so a click may submit them.
	Instant bool
	// Once is set for an action on many that no schedule may repeat.
	Once         bool
	SecretAccess AccessForm
	Fill         url.Values
	// On is set if the action is not one of the page's own resource.
	On Ref
}

// Place is where an action's button goes.
type Place int

// The places.
const (
	// InMenu is the resource's menu of actions.
	InMenu Place = iota
	// Primary is also the page's main button, if it is the first that is possible.
	Primary
	// Beside is also a plain button on the page, while it is possible.
	Beside
	// InPanel is only where a Panel or one of its rows names it.
	InPanel
	// Nowhere is for an action that has only its routes.
	Nowhere
)

// OfWhole reports whether the offer is among those for the resource as a whole.
func (o Offer) OfWhole() bool { return o.Place == InMenu || o.Place == Primary || o.Place == Beside }

// OwnButton reports whether the offer stands beside the resource's menu as well.
func (o Offer) OwnButton() bool {
	return o.OfWhole() && (o.SecretAccess == Download || o.SecretAccess == Open) ||
		o.Place == Beside && o.Blocked.IsZero()
}

// A MenuGroup is a part of a menu. Its Title may be empty.
type MenuGroup struct {
	Title  i18n.Key
	Offers []Offer
}

// Menu sorts the offers for a whole resource into their groups, in the order in which those first come.
// What destroys comes last, whatever its group.
func Menu(offers []Offer) (groups []MenuGroup) {
	var destroying MenuGroup
	for _, offer := range offers {
		i := slices.IndexFunc(groups, func(g MenuGroup) bool { return g.Title == offer.Group })
		switch {
		case !offer.OfWhole():
		case offer.Danger:
			destroying.Offers = append(destroying.Offers, offer)
		case i < 0:
			groups = append(groups, MenuGroup{Title: offer.Group, Offers: []Offer{offer}})
		default:
			groups[i].Offers = append(groups[i].Offers, offer)
		}
	}
	if len(destroying.Offers) > 0 {
		groups = append(groups, destroying)
	}
	return groups
}

// AccessForm is how a SecretAccess reaches the person.
type AccessForm string

// The forms of a SecretAccess.
const (
	Download AccessForm = "download"
	Reveal   AccessForm = "reveal"
	Open     AccessForm = "open"
	// Export is a download that tells no more than pages do, so a reader may have it.
	Export AccessForm = "export"
)

// CompleteOffers fills in offers that have only a slug, and drops those that this mode lacks.
// One on another resource must come complete.
func CompleteOffers(wanted, all []Offer) []Offer {
	var offers []Offer
	for _, w := range wanted {
		if w.On != (Ref{}) {
			offers = append(offers, w)
		} else if i := slices.IndexFunc(all, func(o Offer) bool {
			return o.Slug == w.Slug &&
				o.Place != Nowhere
		}); i >= 0 {
			offer := all[i]
			offer.Fill = w.Fill
			offers = append(offers, offer)
		}
	}
	return offers
}
