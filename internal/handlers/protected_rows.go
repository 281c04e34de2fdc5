package handlers

import (
	"net/http"
	"slices"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// markProtected adds a badge to the state of each row that is protected, itself or with a holder that it names.
// It asks only our own database, so a holder that a row does not name is left to the resource's page.
func (s *Server) markProtected(r *http.Request, kind resource.AnyKind, items []resource.Item) error {
	column := slices.IndexFunc(kind.Headings(envOf(r).Mode), func(h display.Heading) bool { return h.Key == "state" })
	if column < 0 || len(kind.ProtectionOffers(s.client(r), false)) == 0 {
		return nil
	}
	covers := make([][]string, len(items)) // for each row, itself and then its holders
	for i, item := range items {
		covers[i] = append([]string{plan.Resource(item.Row.Ref.Kind, item.Row.Ref.ID)}, s.Holders(item.Record)...)
		if manager := item.Row.Manager; manager != nil && manager.Name.Link.ID != "" {
			covers[i] = append(covers[i], plan.Resource(manager.Name.Link.Kind, manager.Name.Link.ID))
		}
	}
	names := slices.Concat(covers...)
	slices.Sort(names)
	protections, err := s.Store.Protections(r.Context(), slices.Compact(names)...)
	for i, item := range items {
		if badge := protectedBadge(covers[i], protections); !badge.IsZero() {
			state := item.Row.Cells[column]
			if len(state.Parts) == 0 {
				state = display.Join(state)
			}
			state.Parts = append(state.Parts, badge)
			item.Row.Cells[column] = state
		}
	}
	return err
}

// protectedBadge tells of the first of a row's covers that is protected.
func protectedBadge(covers []string, protections []plan.Protection) display.Value {
	for place, name := range covers {
		if i := slices.IndexFunc(protections, func(p plan.Protection) bool { return p.Resource == name }); i >= 0 {
			badge, label := display.Badge(display.Idle, "Protected"), i18n.M("Protected:")
			if place > 0 {
				label = i18n.M("Protected with %s:", protections[i].Name)
			}
			badge.Note = i18n.M("%s %s", label, protections[i].Reason)
			return badge
		}
	}
	return display.Value{}
}
