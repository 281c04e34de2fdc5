package openapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const refPrefix = "#/components/schemas/"

// A Schema is the part of JSON Schema that the console uses. Its Enum, Default and Examples hold JSON values.
type Schema struct {
	Ref         string `json:"$ref,omitempty"`
	Type        Types  `json:"type,omitempty"`
	Format      string `json:"format,omitempty"`
	Description string `json:"description,omitempty"`
	Enum        []any  `json:"enum,omitempty"`
	Default     any    `json:"default,omitempty"`
	Examples    []any  `json:"examples,omitempty"`
	Minimum     *int   `json:"minimum,omitempty"`
	Maximum     *int   `json:"maximum,omitempty"`
	WriteOnly   bool   `json:"writeOnly,omitempty"`

	Items    *Schema `json:"items,omitempty"`
	MinItems *int    `json:"minItems,omitempty"`
	MaxItems *int    `json:"maxItems,omitempty"`

	Properties        map[string]*Schema `json:"properties,omitempty"`
	PatternProperties map[string]*Schema `json:"patternProperties,omitempty"`
	// AdditionalProperties is the *Schema of a map's values, or false if there can be no other properties.
	AdditionalProperties any                `json:"additionalProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	DependentSchemas     map[string]*Schema `json:"dependentSchemas,omitempty"`
	Not                  *Schema            `json:"not,omitempty"`

	// Unit is what a bare number counts.
	Unit string `json:"x-unit,omitempty"`
	// GoType keeps a Go client typed where text is only another way to spell the value.
	GoType string `json:"x-go-type,omitempty"`
	// Order is a property's place in its form or struct, from 1.
	Order int `json:"x-order,omitempty"`
}

// Types are those that a value can have.
type Types []string

// MarshalJSON gives a single type bare, which more generators understand.
func (t Types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// UnmarshalJSON takes both spellings.
func (t *Types) UnmarshalJSON(data []byte) error {
	*t = Types{""}
	if json.Unmarshal(data, &(*t)[0]) == nil {
		return nil
	}
	return json.Unmarshal(data, (*[]string)(t))
}

func (t Types) with(names ...string) Types {
	for _, name := range names {
		if !slices.Contains(t, name) {
			t = append(slices.Clip(t), name)
		}
	}
	return t
}

// Text is a string.
func Text(description string) *Schema {
	return &Schema{Type: Types{"string"}, Description: description}
}

// OneOf is a string with one of some values.
func OneOf[T ~string](values ...T) *Schema {
	s := Text("")
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// Name makes a schema a component, and refers to it.
func (b *Builder) Name(name string, s *Schema) *Schema {
	b.Components.Schemas[name] = s
	return &Schema{Ref: refPrefix + name}
}

// RefName is the component that it refers to, or "".
func (s *Schema) RefName() string { return strings.TrimPrefix(s.Ref, refPrefix) }

// Resolve gives the component that a schema refers to, or else the schema itself.
func (d *Document) Resolve(s *Schema) *Schema { return cmp.Or(d.Components.Schemas[s.RefName()], s) }

// Values is the schema of a map's values, or nil.
func (s *Schema) Values() *Schema {
	var values *Schema
	encoded, _ := json.Marshal(s.AdditionalProperties) // which is a plain map if the document was decoded
	if json.Unmarshal(encoded, &values) != nil {
		return nil
	}
	return values
}

// Set adds a property after the others. One that is there already keeps its place.
func (s *Schema) Set(name string, property *Schema) {
	if s.Properties == nil {
		s.Properties = map[string]*Schema{}
	}
	property.Order = len(s.Properties) + len(s.PatternProperties) + 1
	if former := s.Properties[name]; former != nil {
		property.Order = former.Order
	}
	s.Properties[name] = property
}

// A Property has a regular expression for its Name if it is one of the PatternProperties.
type Property struct {
	Name     string
	Required bool
	*Schema
}

// InOrder lists an object's properties as they were declared.
func (s *Schema) InOrder() (properties []Property) {
	all := map[string]*Schema{}
	maps.Copy(all, s.Properties)
	maps.Copy(all, s.PatternProperties)
	for name, property := range all {
		properties = append(properties, Property{name, slices.Contains(s.Required, name), property})
	}
	slices.SortFunc(properties, func(a, b Property) int { return cmp.Compare(a.Order, b.Order) })
	return properties
}
