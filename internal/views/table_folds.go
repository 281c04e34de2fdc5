package views

import (
	"slices"

	"decort-console/internal/display"
)

// A tableSection is a run of plain rows, or with a manager, a fold of its parts.
type tableSection struct {
	manager *display.Manager
	rows    []display.Row
}

// sections puts each fold where its first row stood. A part that is alone stays a plain row.
func (o tableOptions) sections(rows []display.Row) (sections []tableSection) {
	parts := map[*display.Manager][]display.Row{}
	for _, row := range rows {
		if o.Folds && row.Manager != nil {
			parts[row.Manager] = append(parts[row.Manager], row)
		}
	}
	for _, row := range rows {
		folded, last := parts[row.Manager], len(sections)-1
		switch {
		case len(folded) > 1:
			if folded[0].Ref == row.Ref {
				sections = append(sections, tableSection{row.Manager, folded})
			}
		case last >= 0 && sections[last].manager == nil:
			sections[last].rows = append(sections[last].rows, row)
		default:
			sections = append(sections, tableSection{rows: []display.Row{row}})
		}
	}
	return sections
}

// states counts the rows in each state, so that a closed fold hides no trouble. Each count is its badge's Number.
func (s tableSection) states() (states []display.Value) {
	for _, row := range s.rows {
		for _, badge := range tellingBadges(row) {
			i := slices.IndexFunc(states, func(v display.Value) bool { return v.Text.Error() == badge.Text.Error() })
			if i < 0 {
				i, states = len(states), append(states, badge)
			}
			states[i].Number++
		}
	}
	return states
}

// tellingBadges are a row's state, and any warning beside it.
func tellingBadges(row display.Row) (badges []display.Value) {
	for _, cell := range row.Cells {
		for _, v := range append([]display.Value{cell}, cell.Parts...) {
			if v.Tone != "" && (len(badges) == 0 || v.Tone != display.Idle) {
				badges = append(badges, v)
			}
		}
	}
	return badges
}

// place is the links that all the rows have, such as to their resource group.
func (s tableSection) place() display.Value {
	links := s.rows[0].Context().Parts
	for _, row := range s.rows[1:] {
		own := row.Context().Parts
		links = slices.DeleteFunc(links, func(link display.Value) bool {
			return !slices.ContainsFunc(own, func(v display.Value) bool { return v.Link == link.Link })
		})
	}
	return display.Join(links...)
}
