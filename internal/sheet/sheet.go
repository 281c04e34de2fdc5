// Package sheet writes a table as a file for a spreadsheet.
package sheet

import (
	"cmp"
	"encoding/csv"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A Cell is text unless it has a Format.
type Cell struct {
	Text   string
	Number float64
	// At is written as the clocks of its own zone show it.
	At     time.Time
	Format Format
}

// A Format is how a spreadsheet shows a cell.
type Format string

// The formats.
const (
	Plain      Format = "General"
	Money      Format = "#,##0.00"
	Percent    Format = "0%"
	Day        Format = "yyyy-mm-dd"
	DayAndTime Format = "yyyy-mm-dd hh:mm:ss"
)

// Text makes a cell of text.
func Text(text string) Cell { return Cell{Text: text} }

// Number makes a cell of a number.
func Number(n float64) Cell { return Cell{Number: n, Format: Plain} }

// NewCSV starts a file that Excel reads as UTF-8.
func NewCSV(w io.Writer) (*csv.Writer, error) {
	_, err := io.WriteString(w, "\ufeff")
	file := csv.NewWriter(w)
	file.UseCRLF = true
	return file, err
}

// NotAFormula keeps a spreadsheet from running a name in a CSV file, even if it trims the cell first.
func NotAFormula(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 || strings.IndexAny(text, "\t\r") == 0 {
		return "'" + text
	}
	return text
}

// WriteCSV writes rows, of which the first has the headings.
func WriteCSV(w io.Writer, rows [][]Cell) error {
	file, err := NewCSV(w)
	for _, row := range rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			texts[i] = cell.inCSV()
		}
		if err == nil {
			err = file.Write(texts)
		}
	}
	file.Flush()
	return cmp.Or(err, file.Error())
}

func (c Cell) inCSV() string {
	switch c.Format {
	case Plain, Percent:
		return strconv.FormatFloat(c.Number, 'f', -1, 64)
	case Money:
		return strconv.FormatFloat(c.Number, 'f', 2, 64)
	case Day:
		return c.At.Format(time.DateOnly)
	case DayAndTime:
		return c.At.Format(time.DateTime)
	}
	return NotAFormula(c.Text)
}

const columnWidth = 20

// WriteXLSX is like WriteCSV, with numbers and dates as such.
func WriteXLSX(w io.Writer, rows [][]Cell) error {
	return StreamXLSX(w, len(rows[0]), slices.Values(rows))
}

// StreamXLSX is WriteXLSX for rows that are made one at a time.
func StreamXLSX(w io.Writer, columns int, rows iter.Seq[[]Cell]) error {
	book := excelize.NewFile()
	defer book.Close()
	styles := map[Format]int{}
	for _, format := range []Format{Money, Percent, Day, DayAndTime} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(string(format))})
		if err != nil {
			return err
		}
		styles[format] = style
	}
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	if err := stream.SetColWidth(1, columns, columnWidth); err != nil {
		return err
	}
	number := 0
	for row := range rows {
		cells := make([]any, len(row))
		for i, cell := range row {
			cells[i] = cell.inXLSX(styles[cell.Format])
		}
		number++
		if err := stream.SetRow("A"+strconv.Itoa(number), cells); err != nil {
			return err
		}
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

func (c Cell) inXLSX(style int) excelize.Cell {
	switch c.Format {
	case Plain, Money, Percent:
		return excelize.Cell{StyleID: style, Value: c.Number}
	case Day, DayAndTime:
		return excelize.Cell{StyleID: style, Value: c.At}
	}
	if c.Text == "" { // so that the cell counts as blank
		return excelize.Cell{}
	}
	return excelize.Cell{Value: c.Text}
}
