package handlers

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"strings"

	"decort-console/internal/resource"
)

func writeCSV(w http.ResponseWriter, r *http.Request, kind resource.Handle, items []resource.Item) error {
	env := envOf(r)
	file := bytes.NewBufferString("\ufeff") // Excel reads UTF-8 only after a BOM
	rows := make([][]string, 1, len(items)+1)
	for _, heading := range kind.Headings(env.Mode) {
		rows[0] = append(rows[0], heading.Title.In(env.Lang))
	}
	for _, item := range items {
		cells := make([]string, len(item.Row.Cells))
		for i, cell := range item.Row.Cells {
			cells[i] = notAFormula(cell.Plain(env.Lang))
		}
		rows = append(rows, cells)
	}
	writer := csv.NewWriter(file)
	writer.UseCRLF = true
	if err := writer.WriteAll(rows); err != nil {
		return err
	}
	attach(w, kind.About().Slug+".csv")
	return send(w, http.StatusOK, "text/csv; charset=utf-8", file.Bytes())
}

// notAFormula keeps a spreadsheet from running a name.
func notAFormula(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}
