package decort

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const storedChecksFile = "testdata/stored_checks.txt"

// The golden file has no -update flag, which would as readily rewrite a line that stored jobs depend on.
func TestStoredChecksAndLookupsKeepTheirNamesAndShapes(t *testing.T) {
	declared := map[string]string{
		"type Check":  shapeOf(reflect.TypeFor[Check]()),
		"type Lookup": shapeOf(reflect.TypeFor[Lookup]()),
	}
	for name := range checks {
		declared["check "+name] = shapeOf(argumentOf(t, name))
	}
	for name := range lookups {
		declared["lookup "+name] = ""
	}

	golden, err := os.ReadFile(storedChecksFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(golden)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, stored, _ := strings.Cut(line, ": ")
		shape, found := declared[name]
		if !found {
			t.Errorf("%s is no longer declared, but stored jobs may name it", name)
		} else if shape != stored {
			t.Errorf("%s has changed its shape. Keep it, and declare another.\nstored: %s\n   now: %s",
				name, stored, shape)
		}
		delete(declared, name)
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		t.Errorf("add this line to %s:\n%s", storedChecksFile, strings.TrimSuffix(name+": "+declared[name], ": "))
	}
}

// lenientArguments names the argument types whose own UnmarshalJSON takes anything, which argumentOf cannot find.
var lenientArguments = map[string]reflect.Type{"balancer.sysctl": reflect.TypeFor[Sysctl]()}

// argumentOf finds the type into which a check decodes its stored argument, however the check was declared:
// no Go type can hold this number, and the decoder's error names the type that it tried.
func argumentOf(t *testing.T, name string) reflect.Type {
	var err error
	func() {
		defer func() { _ = recover() }() // a check that takes the number goes on to use the nil client
		_, err = checks[name](t.Context(), nil, 0, json.RawMessage("1e999"))
	}()
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return mismatch.Type
	}
	if lenientArguments[name] == nil {
		t.Fatalf("check %s does not say what type it decodes, so add it to lenientArguments: %v", name, err)
	}
	return lenientArguments[name]
}

// shapeOf spells a type as JSON has it, so that Go names and the order of fields may change.
func shapeOf(t reflect.Type) string {
	switch {
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return "json(" + t.Name() + ")"
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "text(" + t.Name() + ")"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem()) + "?"
	case reflect.Slice, reflect.Array:
		return "[" + shapeOf(t.Elem()) + "]"
	case reflect.Map:
		return fmt.Sprintf("map(%s, %s)", shapeOf(t.Key()), shapeOf(t.Elem()))
	case reflect.Struct:
		return "{" + strings.Join(slices.Sorted(slices.Values(fieldShapes(t))), ", ") + "}"
	default:
		return t.Kind().String()
	}
}

func fieldShapes(t reflect.Type) (shapes []string) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			shapes = append(shapes, fieldShapes(field.Type)...)
		case !field.IsExported() || name == "-":
		case slices.Contains(strings.Split(options, ","), "string"):
			shapes = append(shapes, cmp.Or(name, field.Name)+" quoted("+shapeOf(field.Type)+")")
		default:
			shapes = append(shapes, cmp.Or(name, field.Name)+" "+shapeOf(field.Type))
		}
	}
	return shapes
}
