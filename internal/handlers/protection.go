package handlers

import (
	"net/http"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// This file shows what protects a resource.

// A cover is the protections of one resource: its own, and those of what holds it.
type cover struct {
	protections []plan.Protection
	// offers set, change and lift its own.
	offers []display.Offer
}

func (s *Server) coverOf(r *http.Request, c *decort.Client, kind resource.AnyKind, id string) (cover, error) {
	own := plan.Resource(kind.About().Slug, id)
	protections, err := s.Changes.Protections(r.Context(), c, own)
	protected := slices.ContainsFunc(protections, func(p plan.Protection) bool { return p.Resource == own })
	return cover{protections, kind.ProtectionOffers(c, protected)}, err
}

// addProtection tells of a resource's protections on its page, and blocks the buttons that they forbid.
// A page is of use without them, since its forms look for themselves.
func (s *Server) addProtection(r *http.Request, c *decort.Client, kind resource.AnyKind, page *views.Detail) {
	found, err := s.coverOf(r, c, kind, page.Ref.ID)
	page.ProtectionUnread = err != nil
	page.Protections = views.ProtectionsOf(found.protections)
	resource.BarByProtection(page.Offers, found.protections)
	page.Offers = append(page.Offers, page.Standing.Bar(found.offers)...)
	for _, block := range page.Blocks {
		resource.BarByProtection(block.Offers, found.protections)
		if block.Table != nil && block.Related == nil {
			for _, row := range block.Table.Rows {
				resource.BarByProtection(row.Offers, found.protections)
			}
		}
	}
	if len(found.protections) > 0 {
		page.Requests = jobsOf(r, s.requestsOn(r, page.Ref))
	}
}

// menuOffers is all that a row's menu has.
func (s *Server) menuOffers(r *http.Request, kind resource.AnyKind) ([]display.Offer, error) {
	client := s.client(r).Remembering()
	offers, err := kind.Offers(r.Context(), client, idOf(r))
	if err != nil || idOf(r) == resource.NewID {
		return offers, err
	}
	found, _ := s.coverOf(r, client, kind, idOf(r)) // the forms look for themselves
	resource.BarByProtection(offers, found.protections)
	return append(offers, kind.StandingOf(r.Context(), client, idOf(r)).Bar(found.offers)...), nil
}

func (s *Server) protectionJSON(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	client := s.client(r).Remembering()
	item, err := kind.Get(r.Context(), client, idOf(r))
	if err != nil {
		return err
	}
	found, err := s.coverOf(r, client, kind, item.Record.Key())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK,
		listOf[views.Protection]{Items: views.ProtectionsOf(found.protections), Total: len(found.protections)})
}
