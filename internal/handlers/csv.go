package handlers

import (
	"bytes"
	"io"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/sheet"
)

// exportList sends every column of the whole list. It is as fresh as the list's page: read now if that is live,
// and otherwise the very rows that the page was cut from.
func (s *Server) exportList(w http.ResponseWriter, r *http.Request, l listRequest) error {
	l.refresh = l.refresh || l.controllerPages()
	if l.format == "xlsx" {
		return s.exportXLSX(w, r, l)
	}
	return s.useWholeList(r, l, func(list *resource.WholeList) {
		env := envOf(r)
		attach(w, l.kind.About().Slug+".csv")
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		headings, items := fileColumns(l.kind.Headings(env.Mode), list.All(l.order))
		if err := writeCSV(w, headings, items, env.Lang); err != nil {
			s.abortDownload(w, r, err)
		}
	})
}

// fileColumns leaves out the columns that only pages have.
func fileColumns(
	headings []display.Heading, items iter.Seq2[int, resource.Item],
) ([]display.Heading, iter.Seq2[int, resource.Item]) {
	return display.In(display.InFiles, headings, headings), func(yield func(int, resource.Item) bool) {
		for i, item := range items {
			item.Row.Cells = display.In(display.InFiles, headings, item.Row.Cells)
			if !yield(i, item) {
				return
			}
		}
	}
}

// writeCSV gives sizes as whole megabytes, so that they add up in any locale.
func writeCSV(w io.Writer, headings []display.Heading, items iter.Seq2[int, resource.Item], lang i18n.Lang) error {
	file, err := sheet.NewCSV(w)
	if err != nil {
		return err
	}
	cells := csvTitles(headings, items, lang)
	if err := file.Write(cells); err != nil {
		return err
	}
	for _, item := range items {
		for i, cell := range item.Row.Cells {
			if cell.Size {
				cells[i] = strconv.FormatFloat(cell.Number, 'f', 0, 64)
			} else {
				cells[i] = sheet.NotAFormula(cell.Plain(lang))
			}
		}
		if err := file.Write(cells); err != nil {
			return err
		}
	}
	file.Flush()
	return file.Error()
}

// columnsWith tells which columns have such a value in their first rows.
func columnsWith(count int, items iter.Seq2[int, resource.Item], is func(display.Value) bool) []bool {
	has := make([]bool, count)
	for row, item := range items {
		if row == maxPageSize {
			break
		}
		for i, cell := range item.Row.Cells {
			has[i] = has[i] || is(cell)
		}
	}
	return has
}

// csvTitles names the unit of each column that has a size.
func csvTitles(headings []display.Heading, items iter.Seq2[int, resource.Item], lang i18n.Lang) []string {
	hasSize := columnsWith(len(headings), items, func(v display.Value) bool { return v.Size })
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

// wantsFile reports whether one of our own reports is asked for as a file.
func wantsFile(r *http.Request) bool { return slices.Contains([]string{"csv", "xlsx"}, formatOf(r)) }

func formatOf(r *http.Request) string {
	return strings.ToLower(strings.TrimSpace(r.URL.Query().Get("format")))
}

const xlsxType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

// sendSheet sends a report in the format that is asked for.
func sendSheet(w http.ResponseWriter, r *http.Request, name string, rows [][]sheet.Cell) error {
	write, mediaType := sheet.WriteCSV, "text/csv; charset=utf-8"
	if formatOf(r) == "xlsx" {
		write, mediaType = sheet.WriteXLSX, xlsxType
	}
	heed(r, "format")
	var file bytes.Buffer
	if err := write(&file, rows); err != nil {
		return err
	}
	attach(w, name+"."+formatOf(r))
	return send(w, http.StatusOK, mediaType, file.Bytes())
}

func sheetHeadings(r *http.Request, titles ...i18n.Key) (cells []sheet.Cell) {
	for _, title := range titles {
		cells = append(cells, sheet.Text(title.In(envOf(r).Lang)))
	}
	return cells
}
