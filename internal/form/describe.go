package form

import (
	"maps"
	"net/url"
	"slices"
)

// This file finds the fields that a form can have. A form is a function that branches on its input, so it is run once
// for each option, tick and row that it offers, and again for those that appear by that.

// A Variant is a form as it is with one Sample on one version of the platform.
type Variant struct {
	Sample  Sample
	Version string
	Declare func(input url.Values) *Form
}

// A Condition is that a field has a value.
type Condition struct{ Field, Value string }

// A sighting is a field as one run declared it.
type sighting struct {
	*Field
	sample  Sample
	version string
}

type explorer struct {
	// names are in the order in which the fields first appeared.
	names     []string
	sightings map[string][]sighting
	// runs counts the runs that had a row, by its prefix. The empty prefix counts them all.
	runs              map[string]int
	onlyWhen, notWhen map[string][]Condition
}

// Describe lists every field that the variants of a form declare. Those of a Repeater are named as its row 0.
// The oldest version comes first.
func Describe(variants ...Variant) []Description {
	e := explorer{sightings: map[string][]sighting{}, runs: map[string]int{},
		onlyWhen: map[string][]Condition{}, notWhen: map[string][]Condition{}}
	for _, v := range variants {
		input := url.Values{}
		e.branch(v, input, e.run(v, input), New(nil))
	}
	described := make([]Description, len(e.names))
	for i, name := range e.names {
		described[i] = e.describe(name)
		if first := e.sightings[name][0].version; first != variants[0].Version {
			described[i].Since = first
		}
	}
	return described
}

// run declares the form and notes its fields. It first adds the sample to input, for each thing that is to be chosen.
func (e *explorer) run(v Variant, input url.Values) *Form {
	f := v.Declare(maps.Clone(input))
	for v.Sample.choose(f, input) {
		f = v.Declare(maps.Clone(input))
	}
	e.runs[""]++
	for _, field := range f.fields {
		name := v.Sample.general(field.Name)
		if e.sightings[name] == nil {
			e.names = append(e.names, name)
		}
		e.sightings[name] = append(e.sightings[name], sighting{field, v.Sample, v.Version})
		if len(field.Rows) > 0 {
			e.runs[name+FirstRow]++
		}
	}
	return f
}

// choose reports whether it has added to the input.
func (s Sample) choose(f *Form, input url.Values) (added bool) {
	for _, field := range f.fields {
		switch {
		case s == Sample{} || input.Has(field.Name) || field.Type.Enum != nil:
		case field.Control == Picker:
			input[field.Name], added = []string{s.text}, true
		case len(field.Options) > 0 && s.flag: // the samples differ in this too
			input[field.Name], added = []string{field.Options[0].Value}, true
		case len(field.Options) > 0:
			input[field.Name], added = []string{field.Options[len(field.Options)-1].Value}, true
		}
	}
	return added
}

// branch tries the other values of each field that f has and the form before it had not, or had with other values.
func (e *explorer) branch(v Variant, input url.Values, f, before *Form) {
	for _, field := range f.fields {
		if old := before.Field(field.Name); old != nil && slices.Equal(old.Type.Enum, field.Type.Enum) {
			continue
		}
		for _, value := range field.otherValues() {
			changed := maps.Clone(input)
			changed.Set(field.Name, value)
			next := e.run(v, changed)
			if field.Control != Repeater {
				condition := Condition{v.Sample.general(field.Name), value}
				noteLacking(e.onlyWhen, condition, v.Sample, next, f)
				noteLacking(e.notWhen, condition, v.Sample, f, next)
			}
			e.branch(v, changed, next, f)
		}
	}
}

func (f *Field) otherValues() []string {
	switch {
	case f.Control == Checkbox && f.Ticked():
		return []string{"false"}
	case f.Control == Checkbox:
		return []string{"true"}
	case f.Control == Repeater && len(f.Rows) == 0:
		return []string{"0"}
	}
	return slices.DeleteFunc(slices.Clone(f.Type.Enum), func(key string) bool { return key == f.Value() })
}

// noteLacking notes a condition for each field that one form has and the other lacks.
func noteLacking(into map[string][]Condition, condition Condition, s Sample, one, other *Form) {
	for _, field := range one.fields {
		name := s.general(field.Name)
		row, _ := SplitRow(field.Name)
		inLackingRow := row != "" && other.Field(row) == nil // the list has the condition for it
		if other.Field(field.Name) == nil && !inLackingRow && !slices.Contains(into[name], condition) {
			into[name] = append(into[name], condition)
		}
	}
}

// DescribePlain is Describe for a form that reads no data.
func DescribePlain(declare func(*Form)) []Description {
	var variants []Variant
	for _, sample := range Samples {
		variants = append(variants, Variant{Sample: sample, Declare: func(input url.Values) *Form {
			f := New(input)
			declare(f)
			return f
		}})
	}
	return Describe(variants...)
}
