package form

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"

	"decort-console/internal/i18n"
)

// FromJSON turns a JSON object into the input that the same HTML form would send. An empty body is an empty object.
func FromJSON(body []byte) (url.Values, error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil && !errors.Is(err, io.EOF) || decoder.More() {
		return nil, i18n.M("The body must be one JSON object.")
	}
	input := url.Values{}
	flatten(input, "", object)
	return input, nil
}

func flatten(input url.Values, prefix string, object map[string]any) {
	for key, value := range object {
		name := prefix + key
		switch value := value.(type) {
		case nil:
		case map[string]any:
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
