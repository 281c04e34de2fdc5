package form

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/i18n"
)

// Rows declares a list of like things, such as NICs, of least to most rows. row declares the fields of one.
//
// The list's own value holds the numbers of its rows, and row 2's field "ip" is named "nics.2.ip".
func Rows[T any](f *Form, into *[]T, name string, label i18n.Key, least, most int, row func(*T)) {
	field := f.add(name, label, Repeater)
	field.Type = Type{Name: Object, List: true, Min: &least, Max: &most}
	field.Required, field.given = least > 0, f.input[field.Name] != nil
	field.Values = rowNumbers(f.input[field.Name])
	for n := 0; f.input[field.Name] == nil && n < least; n++ {
		field.Values = append(field.Values, strconv.Itoa(n))
	}
	if len(field.Values) < least || len(field.Values) > most {
		field.Error = i18n.M("Give from %s to %s of these.", least, most)
		field.Values = field.Values[:min(len(field.Values), most)]
	}
	field.CanAdd = len(field.Values) < most

	*into = make([]T, len(field.Values))
	field.Rows = make([][]*Field, len(field.Values))
	outerPrefix, outerRow := f.prefix, f.row
	for i, number := range field.Values {
		f.prefix, f.row = fmt.Sprintf("%s.%s.", field.Name, number), &field.Rows[i]
		row(&(*into)[i])
	}
	f.prefix, f.row = outerPrefix, outerRow
}

func rowNumbers(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })
}

// AddRow adds an empty row to a list in input.
func AddRow(input url.Values, name string) {
	next := 0
	for _, value := range input[name] {
		if n, err := strconv.Atoi(value); err == nil {
			next = max(next, n+1)
		}
	}
	input.Add(name, strconv.Itoa(next))
}

// RemoveRow removes a row, such as "nics.2", from input.
func RemoveRow(input url.Values, row string) {
	if dot := strings.LastIndex(row, "."); dot >= 0 {
		name, number := row[:dot], row[dot+1:]
		input[name] = append(slices.DeleteFunc(input[name], func(v string) bool { return v == number }), "")
	}
}
