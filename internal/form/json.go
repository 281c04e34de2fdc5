package form

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/i18n"
)

// FromJSON turns a JSON object into the input that the same HTML form would send. An empty body is an empty object.
func FromJSON(body []byte) (url.Values, error) {
	object, err := decodeObject(body)
	if err != nil {
		return nil, err
	}
	input := url.Values{}
	flatten(input, "", object)
	return input, nil
}

// JSONKeys lists the keys of a JSON object, and nothing for any other body.
func JSONKeys(body []byte) []string {
	object, _ := decodeObject(body)
	return slices.Collect(maps.Keys(object))
}

func decodeObject(body []byte) (object map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil && !errors.Is(err, io.EOF) || decoder.More() {
		return nil, i18n.M("The body must be one JSON object.")
	}
	return object, nil
}

// JSON spells the values that are asked for as FromJSON reads them, and lists the secret fields that it left out.
// The shape is each form's own, so it is a map.
func (f *Form) JSON() (object map[string]any, leftOut []string) {
	var fields []*Field
	for _, section := range f.Sections {
		fields = append(fields, section.Fields...)
	}
	object = nest(fields, &leftOut)
	return object, leftOut
}

func nest(fields []*Field, leftOut *[]string) map[string]any {
	object := map[string]any{}
	for _, field := range fields {
		key := field.Name[strings.LastIndex(field.Name, ".")+1:]
		values := slices.DeleteFunc(slices.Clone(field.Values), func(v string) bool { return clean(v) == "" })
		switch {
		case !field.Asked() && field.Control != Repeater:
		case field.Secret && len(values) > 0:
			*leftOut = append(*leftOut, field.Name)
		case len(values) == 0 && strings.Join(field.defaults, "") == "":
		case field.Control == Repeater:
			var rows []map[string]any
			for _, row := range field.Rows {
				rows = append(rows, nest(row, leftOut))
			}
			object[key] = rows
		case field.Control == Checkbox:
			object[key] = field.Ticked()
		case field.Control == Checkboxes || len(values) > 1:
			object[key] = values
		default:
			object[key] = clean(strings.Join(values, ""))
		}
	}
	return object
}

func flatten(input url.Values, prefix string, object map[string]any) {
	for key, value := range object {
		name := prefix + key
		switch value := value.(type) {
		case nil:
		case map[string]any:
			if len(value) == 0 { // an empty object is not an absent one
				input.Set(name+".", "")
			}
			flatten(input, name+".", value)
		case []any:
			input[name] = []string{""} // an empty list is not an absent one
			for i, item := range value {
				if row, ok := item.(map[string]any); ok {
					input.Add(name, strconv.Itoa(i))
					flatten(input, fmt.Sprintf("%s.%d.", name, i), row)
				} else if item != nil {
					input.Add(name, fmt.Sprint(item))
				}
			}
		default:
			input.Set(name, fmt.Sprint(value))
		}
	}
}
