package form

import (
	"reflect"
	"slices"
	"strings"

	"decort-console/internal/i18n"
)

// FirstRow stands between the name of a Repeater and that of a field in it.
const FirstRow = ".0."

// A Description is what holds of a field whatever the resource is.
type Description struct {
	Name    string
	Label   i18n.Key
	Hint    i18n.Message
	Example string
	// Secret and TakesObject are as in a Field.
	Secret, TakesObject bool
	// Types has more than one if the type depends on other input, or on the resource.
	Types []Type
	// Required is set if it must be given whenever the form has it. Always is set if the form, or its row, always has.
	Required, Always bool
	// Default is its value if it is left out. With OwnDefault, that comes from the resource or the platform instead.
	Default    []string
	OwnDefault bool
	// The form has it only if one of OnlyWhen holds, if there are any, and none of NotWhen.
	OnlyWhen, NotWhen []Condition
	// Since is the first version that has it, unless the oldest has.
	Since string
}

// SplitRow parts a described name into its Repeater's, which is empty if it is in none, and its own.
func SplitRow(name string) (repeater, own string) {
	if i := strings.LastIndex(name, FirstRow); i >= 0 {
		return name[:i], name[i+len(FirstRow):]
	}
	return "", name
}

func (e *explorer) describe(name string) Description {
	seen := e.sightings[name]
	_, own := SplitRow(name)
	d := Description{Name: name, Label: seen[0].Label, Types: typesOf(seen), Required: true,
		Always:   len(seen) == e.runs[strings.TrimSuffix(name, own)],
		OnlyWhen: e.onlyWhen[name], NotWhen: e.notWhen[name]}
	if slices.ContainsFunc(d.NotWhen, func(c Condition) bool { return c.Field == firstField(d.OnlyWhen) }) {
		d.NotWhen = nil // which only repeats OnlyWhen from the other side
	}
	for _, s := range seen {
		d.Required = d.Required && s.Required && s.defaults == nil && s.Control != Repeater // which starts with its least
		d.Secret, d.TakesObject = d.Secret || s.Control == PasswordBox, d.TakesObject || s.TakesObject
		d.OwnDefault = d.OwnDefault || s.defaults != nil
	}
	d.Hint = firstShared(seen, func(f *Field) i18n.Message { return f.Hint })
	d.Example = firstShared(seen, func(f *Field) string { return f.Placeholder })
	defaults, alike := constant(seen, func(f *Field) []string { return f.defaults })
	if alike && !seen[0].Secret {
		d.Default = slices.DeleteFunc(slices.Clone(defaults), func(v string) bool { return v == "" })
		// A choice has no key for a sample, and so looks empty whatever the resource holds.
		d.OwnDefault = d.OwnDefault && len(d.Default) == 0 && seen[0].Control == Select
	}
	return d
}

func firstField(conditions []Condition) string {
	if len(conditions) == 0 {
		return ""
	}
	return conditions[0].Field
}

// typesOf gives one type for each shape in which a field was seen, with the limits that it always had.
func typesOf(seen []sighting) (types []Type) {
	hasOptions := func(s sighting) bool { return len(s.Options) > 0 }
	if slices.ContainsFunc(seen, hasOptions) { // then a choice with none is a guess at their type
		seen = slices.DeleteFunc(slices.Clone(seen), func(s sighting) bool {
			return (s.Control == Select || s.Control == Checkboxes) && !hasOptions(s)
		})
	}
	for len(seen) > 0 {
		t := seen[0].Type
		var alike, others []sighting
		for _, s := range seen {
			if s.Type.Name == t.Name && s.Type.List == t.List {
				alike, t.OrText = append(alike, s), t.OrText || s.Type.OrText
			} else {
				others = append(others, s)
			}
		}
		t.Min, _ = constant(alike, func(f *Field) *int { return f.Type.Min })
		t.Max, _ = constant(alike, func(f *Field) *int { return f.Type.Max })
		t.Format, _ = constant(alike, func(f *Field) string { return f.Type.Format })
		t.Enum = enumOf(alike)
		optional := slices.ContainsFunc(alike, func(s sighting) bool { return !s.Required })
		if optional && t.Enum != nil && t.Name == String && !t.List {
			t.Enum = append(t.Enum, "") // which chooses none
		}
		types, seen = append(types, t), others
	}
	return types
}

// enumOf is every key that was offered. It is nil if the field ever took anything else.
func enumOf(seen []sighting) (keys []string) {
	options, always := constant(seen, func(f *Field) []Option { return f.Options })
	if always && seen[0].Control == Select && seen[0].sample == (Sample{}) { // so they come from no data
		for _, option := range options {
			keys = append(keys, option.Value)
		}
		return keys
	}
	for _, s := range seen {
		if s.Type.Enum == nil || slices.ContainsFunc(s.Type.Enum, s.sample.isIn) {
			return nil
		}
		for _, key := range s.Type.Enum {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// constant gives a fact that every sighting has alike, if that cannot be for their having the same sample.
func constant[T any](seen []sighting, fact func(*Field) T) (value T, ok bool) {
	first := fact(seen[0].Field)
	for _, s := range seen {
		if !reflect.DeepEqual(fact(s.Field), first) {
			return value, false
		}
		ok = ok || s.sample != seen[0].sample
	}
	if !ok {
		return value, false
	}
	return first, true
}

// firstShared gives the first fact that is not zero, and that was seen with more than one sample.
func firstShared[T any](seen []sighting, fact func(*Field) T) (none T) {
	for _, s := range seen {
		value := fact(s.Field)
		if !reflect.DeepEqual(value, none) && slices.ContainsFunc(seen, func(other sighting) bool {
			return other.sample != s.sample && reflect.DeepEqual(fact(other.Field), value)
		}) {
			return value
		}
	}
	return none
}
