package harness

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"decort-console/internal/openapi"
)

// respelt is a request in the one spelling that the document gives. The console also takes a value of an enumeration
// in any case, and a number or a boolean as text, which many tests send on purpose.
func (c *Contract) respelt(body string, o *openapi.Operation) string {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	if err != nil {
		return body
	}
	encoded, _ := json.Marshal(c.respell(value, o.RequestBody.Content[openapi.JSON].Schema)) // it was JSON
	return string(encoded)
}

func (c *Contract) respell(value any, schema *openapi.Schema) any {
	if schema == nil {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		for key := range value {
			value[key] = c.respell(value[key], c.member(schema, key))
		}
	case []any:
		for i := range value {
			value[i] = c.respell(value[i], c.member(schema, ""))
		}
	case string:
		return respellText(value, schema)
	}
	return value
}

func respellText(text string, schema *openapi.Schema) any {
	for _, allowed := range schema.Enum {
		if key, ok := allowed.(string); ok && strings.EqualFold(key, strings.TrimSpace(text)) {
			return key
		}
	}
	number, err := strconv.Atoi(strings.Join(strings.Fields(text), ""))
	switch {
	case slices.Contains(schema.Type, "string"):
	case err == nil:
		return number
	case text == "true" || text == "false":
		return text == "true"
	}
	return text
}
