package handlers

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"math"
	"net/http"
	"slices"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/sheet"
)

// exportXLSX packs the whole file before it sends any, so a slow download holds the file and not the list.
func (s *Server) exportXLSX(w http.ResponseWriter, r *http.Request, l listRequest) error {
	var file bytes.Buffer
	var writeErr error
	err := s.useWholeList(r, l, func(list *resource.WholeList) {
		if list.Len > maxPageSize {
			s.longWorkbook.Lock()
			defer s.longWorkbook.Unlock()
		}
		env := envOf(r)
		headings, items := fileColumns(l.kind.Headings(env.Mode), list.All(l.order))
		writeErr = sheet.StreamXLSX(&file, len(headings), xlsxRows(r.Context(), headings, items, env.Lang))
	})
	if err := cmp.Or(err, writeErr, r.Context().Err()); err != nil {
		return err
	}
	attach(w, l.kind.About().Slug+".xlsx")
	return send(w, http.StatusOK, xlsxType, file.Bytes())
}

// xlsxRows ends early if the context does.
func xlsxRows(
	ctx context.Context, headings []display.Heading, items iter.Seq2[int, resource.Item], lang i18n.Lang,
) iter.Seq[[]sheet.Cell] {
	return func(yield func([]sheet.Cell) bool) {
		cells := make([]sheet.Cell, len(headings))
		hasTime := columnsWith(len(headings), items, func(v display.Value) bool { return !v.Time.IsZero() })
		for i, title := range csvTitles(headings, items, lang) {
			if hasTime[i] {
				title += " (UTC)"
			}
			cells[i] = sheet.Text(title)
		}
		if !yield(slices.Clone(cells)) {
			return
		}
		for _, item := range items {
			for i, value := range item.Row.Cells {
				cells[i] = xlsxCell(value, headings[i], lang)
			}
			if ctx.Err() != nil || !yield(slices.Clone(cells)) {
				return
			}
		}
	}
}

// xlsxCell makes a number only of what a numeric column shows as one. A name such as 007 stays text.
func xlsxCell(v display.Value, heading display.Heading, lang i18n.Lang) sheet.Cell {
	if !v.Time.IsZero() {
		return sheet.Cell{At: v.Time.UTC(), Format: sheet.DayAndTime}
	}
	if v.Size {
		return sheet.Number(math.Round(v.Number))
	}
	text := v.Plain(lang)
	switch {
	case !heading.Numeric:
	case text == i18n.Number(v.Number), text == i18n.Number(v.Number)+" : 1":
		return sheet.Number(v.Number)
	case text == i18n.Number(v.Number)+"%":
		return sheet.Cell{Number: v.Number / 100, Format: sheet.Percent}
	}
	return sheet.Text(text)
}
