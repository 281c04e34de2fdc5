package handlers

import (
	"encoding/csv"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// writeCSV sends every column of the whole list. Sizes are whole megabytes, so that they add up in any locale.
func (s *Server) writeCSV(w http.ResponseWriter, r *http.Request, l listRequest) error {
	snapshot, err := s.snapshot(r, l)
	if err != nil {
		return err
	}
	env, items := envOf(r), snapshot.Page(l.order, 0, maxPageSize).Items
	var cells []string
	for i, heading := range l.kind.Headings(env.Mode) {
		title := i18n.M(heading.Title)
		if slices.ContainsFunc(items, func(item resource.Item) bool { return item.Row.Cells[i].Size }) {
			title = i18n.M("%s (MB)", title)
		}
		cells = append(cells, title.In(env.Lang))
	}
	attach(w, l.kind.About().Slug+".csv")
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")

	// A write fails only if the client has gone, and then there is nobody to tell.
	_, _ = io.WriteString(w, "\ufeff") // Excel reads UTF-8 only after a BOM
	file := csv.NewWriter(w)
	file.UseCRLF = true
	defer file.Flush()
	_ = file.Write(cells)
	for offset := 0; len(items) > 0; items = snapshot.Page(l.order, offset, maxPageSize).Items {
		for _, item := range items {
			for i, cell := range item.Row.Cells {
				if cells[i] = notAFormula(cell.Plain(env.Lang)); cell.Size {
					cells[i] = strconv.FormatFloat(cell.Number, 'f', 0, 64)
				}
			}
			_ = file.Write(cells)
		}
		offset += len(items)
	}
	return nil
}

// notAFormula keeps a spreadsheet from running a name, even if it trims the cell first.
func notAFormula(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 || strings.IndexAny(text, "\t\r") == 0 {
		return "'" + text
	}
	return text
}
