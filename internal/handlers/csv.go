package handlers

import (
	"encoding/csv"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// exportCSV sends every column of the whole list.
func (s *Server) exportCSV(w http.ResponseWriter, r *http.Request, l listRequest) error {
	return s.useWholeList(r, l, func(list *resource.WholeList) {
		env := envOf(r)
		attach(w, l.kind.About().Slug+".csv")
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		if err := writeCSV(w, l.kind.Headings(env.Mode), list.All(l.order), env.Lang); err != nil {
			s.abortDownload(w, r, err)
		}
	})
}

// writeCSV gives sizes as whole megabytes, so that they add up in any locale.
func writeCSV(w io.Writer, headings []display.Heading, items iter.Seq2[int, resource.Item], lang i18n.Lang) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil { // Excel reads UTF-8 only after a BOM
		return err
	}
	file := csv.NewWriter(w)
	file.UseCRLF = true
	cells := csvTitles(headings, items, lang)
	if err := file.Write(cells); err != nil {
		return err
	}
	for _, item := range items {
		for i, cell := range item.Row.Cells {
			if cell.Size {
				cells[i] = strconv.FormatFloat(cell.Number, 'f', 0, 64)
			} else {
				cells[i] = notAFormula(cell.Plain(lang))
			}
		}
		if err := file.Write(cells); err != nil {
			return err
		}
	}
	file.Flush()
	return file.Error()
}

// csvTitles names the unit of each column that has a size in its first rows.
func csvTitles(headings []display.Heading, items iter.Seq2[int, resource.Item], lang i18n.Lang) []string {
	hasSize := make([]bool, len(headings))
	for row, item := range items {
		if row == maxPageSize {
			break
		}
		for i, cell := range item.Row.Cells {
			hasSize[i] = hasSize[i] || cell.Size
		}
	}
	var titles []string
	for i, heading := range headings {
		title := i18n.M(heading.Title)
		if hasSize[i] {
			title = i18n.M("%s (MB)", title)
		}
		titles = append(titles, title.In(lang))
	}
	return titles
}

// notAFormula keeps a spreadsheet from running a name, even if it trims the cell first.
func notAFormula(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 || strings.IndexAny(text, "\t\r") == 0 {
		return "'" + text
	}
	return text
}
