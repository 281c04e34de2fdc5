package form

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
)

// A TypeName is a type of JSON Schema.
type TypeName string

// The types of one value. An Object is a row of a Repeater.
const (
	String  TypeName = "string"
	Integer TypeName = "integer"
	Decimal TypeName = "number"
	Boolean TypeName = "boolean"
	Object  TypeName = "object"
)

// A Type is what a field takes in JSON.
type Type struct {
	// Name is the type of the value or, in a List, of each item.
	Name TypeName
	List bool
	// OrText is set if a number can also be given as text, such as a name for an ID, or a size with its unit.
	OrText bool
	// Picks is set if the number is a resource's ID, and the text its name.
	Picks bool
	// Unit is what a bare number counts. Format is one of JSON Schema's, such as "ipv4".
	Unit, Format string
	// Min and Max bound a number, or how many rows there are.
	Min, Max *int
	// Enum has the keys of an enumeration. It is nil for choices that come and go.
	Enum []string
}

// typeOf goes by how a field is drawn and by the variable that it fills.
func typeOf(control Control, variable reflect.Type) Type {
	t := Type{Name: String, List: variable.Kind() == reflect.Slice}
	if t.List {
		variable = variable.Elem()
	}
	zero := reflect.Zero(variable)
	switch {
	case control == Checkbox:
		t.Name = Boolean
	case control == Picker:
		t.Name, t.OrText, t.Picks = Integer, true, true
	case (control == Select || control == Checkboxes) && variable.Kind() != reflect.String:
		t.Name, t.OrText = Integer, true
	case zero.CanInt(), variable == reflect.TypeFor[Ports]():
		t.Name, t.OrText = Integer, control == TextBox || control == SizeBox
	case zero.CanFloat(), variable == reflect.TypeFor[json.Number]():
		t.Name, t.OrText = Decimal, control == TextBox
	}
	return t
}

// narrow gives a choice the type of its keys.
func (cs choices[T]) narrow(t *Type) {
	if len(cs) == 0 {
		return
	}
	fixed := !slices.ContainsFunc(cs, func(c Choice[T]) bool { return !c.Fixed })
	t.Name, t.OrText = Integer, !fixed
	for _, c := range cs {
		if _, err := strconv.Atoi(c.Key); err != nil {
			t.Name, t.OrText = String, false
		}
		if fixed && c.Refusal.IsZero() {
			t.Enum = append(t.Enum, c.Key)
		}
	}
}

// JSON gives a field's text as a value of its type, such as 2048 for "2 GB". Text that is none stays text.
func (t Type) JSON(text string) any {
	parse := strconv.Atoi
	switch {
	case t.Name == String:
		return text
	case t.Name == Boolean:
		return text == "true"
	case t.Unit == "MB":
		parse = ParseMB
	case t.Unit == "GB":
		parse = ParseGB
	}
	if number, err := parse(text); err == nil {
		return number
	}
	return text
}

// Unit says what a bare number counts.
func (in *Input[T]) Unit(unit string) *Input[T] {
	in.Field.Type.Unit = unit
	return in
}

func (in *Input[T]) inFormat(format string) *Input[T] {
	in.Field.Type.Format = format
	return in
}
