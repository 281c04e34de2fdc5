package openapi

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"
)

// This file describes what encoding/json makes of a Go type. A struct's field may have these tags beside "json":
// `unit:"MB"` says what it counts, `null:"never"` that a slice is always made, and `sure:"id"` that a slice's items
// may have no member but that one.

// Of refers to the schema of a struct, or gives that of any other type.
func Of[T any](b *Builder) *Schema { return b.Type(reflect.TypeFor[T]()) }

// InPlace gives the schema of a struct itself, for a caller that changes it.
func InPlace[T any](b *Builder) *Schema { return b.Object(reflect.TypeFor[T]()) }

// Type is Of for a type that is only known at run time.
func (b *Builder) Type(t reflect.Type) *Schema {
	if known, ok := b.Scalars[t]; ok {
		return &known
	}
	zero := reflect.Zero(t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return b.Type(t.Elem())
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: Types{"string"}, Format: "date-time"}
	case kind == reflect.Interface, t == reflect.TypeFor[json.RawMessage]():
		return &Schema{}
	case zero.CanFloat(), t == reflect.TypeFor[json.Number]():
		return &Schema{Type: Types{"number"}, Format: "double"}
	case kind == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return Text("")
	case kind == reflect.Bool:
		return &Schema{Type: Types{"boolean"}}
	case kind == reflect.Int64:
		return &Schema{Type: Types{"integer"}, Format: "int64"}
	case zero.CanInt(), zero.CanUint():
		return &Schema{Type: Types{"integer"}}
	case kind == reflect.Slice, kind == reflect.Array:
		return &Schema{Type: Types{"array"}, Items: b.nullable(t.Elem())}
	case kind == reflect.Map:
		return &Schema{Type: Types{"object"}, AdditionalProperties: b.nullable(t.Elem())}
	case t.Name() == "":
		return b.Object(t)
	}
	return b.component(t)
}

// nullable describes a pointer to a struct in place, as a reference cannot have a second type.
func (b *Builder) nullable(t reflect.Type) *Schema {
	s := b.Type(t)
	canBeNil := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, t.Kind())
	if isAnything := s.Type == nil && s.Ref == ""; isAnything || !canBeNil {
		return s
	}
	if s.Ref != "" {
		s = b.Object(t.Elem())
	}
	s.Type = s.Type.with("null")
	return s
}

func (b *Builder) component(t reflect.Type) *Schema {
	name := componentName(t.String())
	if other, taken := b.types[name]; taken && other != t {
		panic(fmt.Sprintf("both %s and %s would be the schema %s", other, t, name))
	} else if taken {
		return &Schema{Ref: refPrefix + name}
	}
	b.types[name] = t // before its fields, one of which may hold it
	return b.Name(name, b.Object(t))
}

// componentName gives Job for views.Job, DryRun for handlers.dryRunJSON, JobList for a listOf them,
// and DecortVM for decort.VM: only the API's own types go without their package.
func componentName(goName string) string {
	if generic, item, ok := strings.Cut(strings.TrimSuffix(goName, "]"), "["); ok {
		return componentName(path.Base(item)) + strings.TrimSuffix(componentName(generic), "Of")
	}
	pkg, name, _ := strings.Cut(goName, ".")
	if pkg == "views" || pkg == "handlers" {
		pkg = ""
	}
	return camelCase(pkg + "_" + strings.TrimSuffix(name, "JSON"))
}

func camelCase(name string) (joined string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '-' }) {
		joined += strings.ToUpper(word[:1]) + word[1:]
	}
	return joined
}

// Object describes a struct in place. It allows other properties, since later releases add some.
func (b *Builder) Object(t reflect.Type) *Schema {
	object := &Schema{Type: Types{"object"}}
	for _, m := range membersOf(t, 0, false) {
		s := b.nullable(m.Type)
		if m.omitted || m.Tag.Get("null") == "never" {
			s = b.Type(m.Type)
		}
		if sure := m.Tag.Get("sure"); sure != "" {
			s.Items = b.Object(m.Type.Elem())
			s.Items.Required = []string{sure}
		}
		if unit := m.Tag.Get("unit"); unit != "" {
			s.Unit, s.Description = unit, "In "+unit+"."
		}
		object.Set(m.Name, s)
		if !m.omitted && !m.optional {
			object.Required = append(object.Required, m.Name)
		}
	}
	return object
}

// A member is a struct's field under its name in JSON.
type member struct {
	reflect.StructField
	depth int
	// omitted is set if it is left out while it is empty, and optional if it is behind an embedded pointer.
	omitted, optional bool
}

// membersOf takes in those of embedded structs. Of two with one name, the outer one wins.
func membersOf(t reflect.Type, depth int, optional bool) (members []member) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner, isPointer := field.Type, field.Type.Kind() == reflect.Pointer
		if isPointer {
			inner = inner.Elem()
		}
		switch {
		case name == "-":
		case field.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			members = append(members, membersOf(inner, depth+1, optional || isPointer)...)
		case field.IsExported():
			field.Name = cmp.Or(name, field.Name)
			members = append(members, member{field, depth, strings.Contains(options, "omit"), optional})
		}
	}
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return slices.ContainsFunc(members, func(o member) bool { return o.Name == m.Name && o.depth < m.depth })
	})
}
