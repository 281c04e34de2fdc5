package decort

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A SEPConfig is a JSON object whose fields each type of storage defines for itself.
// It holds passwords, so only Reveal and the calls give it out whole.
type SEPConfig struct{ fields map[string]any }

// ErrNotAnObject is for JSON that is well formed but no configuration.
var ErrNotAnObject = errors.New("not a JSON object")

// parseJSON keeps numbers as they are spelt. It fails with a *json.SyntaxError.
func parseJSON(text string) (value any, err error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func spellJSON(value any, indent string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSpace(text.String())
}

// ParseSEPConfig fails with ErrNotAnObject or a *json.SyntaxError.
func ParseSEPConfig(text string) (SEPConfig, error) {
	value, err := parseJSON(text)
	fields, ok := value.(map[string]any)
	if err == nil && !ok {
		err = ErrNotAnObject
	}
	return SEPConfig{fields}, err
}

// SEPConfig reads a SEP's configuration, which may come as an object or as a string that holds one.
func (c *Client) SEPConfig(ctx context.Context, id ID) (SEPConfig, error) {
	request := onSEP("getConfig", id)
	body, err := c.readBody(ctx, request)
	if err != nil || unquote(body) == "" {
		return SEPConfig{}, err
	}
	config, err := ParseSEPConfig(unquote(body))
	if err != nil {
		return config, &Error{Kind: ErrGarbled, Path: request.Endpoint(c.mode)}
	}
	return config, nil
}

// Fields lists the names of the top level, in order.
func (c SEPConfig) Fields() []string { return slices.Sorted(maps.Keys(c.fields)) }

// Reveal spells the configuration with its secrets.
func (c SEPConfig) Reveal() string { return spellJSON(c.object(), "  ") }

// String spells the configuration with a Mask for each secret.
func (c SEPConfig) String() string { return spellJSON(masked("", c.object()), "  ") }

func (c SEPConfig) object() map[string]any {
	if c.fields == nil {
		return map[string]any{}
	}
	return c.fields
}

// Show spells one field on a line, with a Mask for each secret. It is empty for a field that is not there.
func (c SEPConfig) Show(field string) string {
	value, ok := c.fields[field]
	if !ok {
		return ""
	}
	return spellField(masked(field, value))
}

func spellField(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return spellJSON(value, "")
}

// Differences lists the fields that two configurations do not have alike.
func (c SEPConfig) Differences(other SEPConfig) []string {
	fields := slices.Compact(slices.Sorted(slices.Values(append(c.Fields(), other.Fields()...))))
	return slices.DeleteFunc(fields, func(field string) bool {
		ours, weHave := c.fields[field]
		theirs, theyHave := other.fields[field]
		return weHave == theyHave && reflect.DeepEqual(ours, theirs)
	})
}

func (c SEPConfig) poolNames() (names []string) {
	pools, _ := c.fields["pools"].([]any)
	for _, pool := range pools {
		if name := nameIn(pool); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// FieldType is the type of a field, as the platform names it.
type FieldType string

// The types of field.
const (
	TextField   FieldType = "str"
	NumberField FieldType = "int"
	FlagField   FieldType = "bool"
	ListField   FieldType = "list"
	ObjectField FieldType = "dict"
)

// TypeOf is TextField for a field that is not there, and empty for one that no type fits, such as a fraction.
func (c SEPConfig) TypeOf(field string) FieldType {
	switch value := c.fields[field].(type) {
	case json.Number:
		if _, err := value.Int64(); err != nil {
			return ""
		}
		return NumberField
	case bool:
		return FlagField
	case []any:
		return ListField
	case map[string]any:
		return ObjectField
	}
	return TextField
}

// With returns a copy in which a field is set. Text is taken as it is, and any other type as JSON.
func (c SEPConfig) With(field string, as FieldType, text string) (changed SEPConfig, ok bool) {
	var value any = text
	var err error
	if as != TextField {
		value, err = parseJSON(text)
	}
	changed = SEPConfig{maps.Clone(c.object())}
	changed.fields[field] = value
	return changed, err == nil && changed.TypeOf(field) == as
}

func (c SEPConfig) param() Param {
	return arg("config", spellJSON(c.object(), "")).holding(secretsIn("", c.fields))
}

// ValidateSEPConfig changes nothing, and fails if the platform would not work with the configuration.
func ValidateSEPConfig(id ID, config SEPConfig) Call {
	return onSEP("configValidate", id).with(config.param())
}

// ReplaceSEPConfig stores a whole configuration.
func ReplaceSEPConfig(id ID, config SEPConfig) Call {
	return onSEP("configInsert", id).with(config.param())
}

// SetSEPConfigField stores one field of config, and leaves the SEP's others as they are.
func SetSEPConfigField(id ID, config SEPConfig, field string) Call {
	value := config.fields[field]
	return onSEP("configFieldEdit", id).with(arg("field_name", field), arg("field_type", config.TypeOf(field)),
		arg("field_value", spellField(value)).holding(secretsIn(field, value)))
}

func (c SEPConfig) digest() string {
	sum := sha256.Sum256([]byte(c.Reveal()))
	return hex.EncodeToString(sum[:])
}

var sepConfigLeft = check("sep.config", (*Client).SEPConfig, func(c SEPConfig, former string) bool {
	return c.digest() != former
})

// SEPConfigChanged holds once the configuration is no longer the former one.
// It cannot ask for the new one, to which the platform may add.
func SEPConfigChanged(id ID, former SEPConfig) *Check { return sepConfigLeft(id, former.digest()) }
