package form

import (
	"reflect"
	"strconv"
	"strings"
)

// A Sample stands in for all the data that a form reads, while the form is described.
type Sample struct {
	number int
	text   string
	flag   bool
	// items is the length of each list.
	items int
}

// Samples are one in which everything is empty, and two that have some of everything and differ in each value.
// So what a form declares alike with two of them does not come from its data.
var Samples = []Sample{{}, {47, "sample-a", true, 1}, {53, "sample-b", false, 2}}

// IDMark stands for the ID in the described name of a field that a form has once for each of several things.
const IDMark = "{id}"

// sampleDepth ends a type that holds itself.
const sampleDepth = 8

// SampleOf makes a value with the sample in each exported field, and in the items of each list and map.
func SampleOf[T any](s Sample) (value T) {
	if s != (Sample{}) {
		s.fill(reflect.ValueOf(&value).Elem(), sampleDepth)
	}
	return value
}

func (s Sample) fill(v reflect.Value, depth int) {
	made := func(t reflect.Type) reflect.Value {
		item := reflect.New(t).Elem()
		s.fill(item, depth-1)
		return item
	}
	switch kind := v.Kind(); {
	case kind == reflect.Struct: // whose embedded structs may be unexported, and have exported fields
		for i := range v.NumField() {
			s.fill(v.Field(i), depth)
		}
	case !v.CanSet() || depth == 0:
	case kind == reflect.String:
		v.SetString(s.text)
	case kind == reflect.Bool:
		v.SetBool(s.flag)
	case v.CanInt(), v.CanUint(), v.CanFloat():
		v.Set(reflect.ValueOf(s.number).Convert(v.Type()))
	case kind == reflect.Pointer:
		v.Set(made(v.Type().Elem()).Addr())
	case kind == reflect.Slice:
		for range s.items {
			v.Set(reflect.Append(v, made(v.Type().Elem())))
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(made(v.Type().Key()), made(v.Type().Elem()))
	}
}

// general is a field's name with IDMark in place of the sample's ID.
func (s Sample) general(name string) string {
	if s.number == 0 {
		return name
	}
	return strings.ReplaceAll(name, strconv.Itoa(s.number), IDMark)
}

// isIn reports whether a text was made from the sample.
func (s Sample) isIn(text string) bool { return s.text != "" && strings.Contains(text, s.text) }
