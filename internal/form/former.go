package form

import (
	"net/url"
	"slices"
)

// OneWay marks a field whose default cannot be given back once it has been changed, such as a disk's size.
func (in *Input[T]) OneWay() *Input[T] {
	in.Field.oneWay = true
	return in
}

// hasOwnValue reports whether the field's default is a value of the resource.
func (f *Field) hasOwnValue() bool { return f.defaults != nil && !f.suggested }

// differsFromDefault goes by the value and not by how it was typed: 4096 is no change from 4 GB.
func (f *Field) differsFromDefault() bool {
	return digestOf(f.Control, f.spell()) != digestOf(f.Control, f.defaults)
}

// Former is the input that takes back what a valid form asks for. A field that changes a value of the resource has
// that value. Any other that is asked for, such as one that picks a part, is as it was given. No secret is in it.
// changed counts the values that it puts back, and oneWay lists those that it cannot.
func (f *Form) Former() (input url.Values, changed int, oneWay []*Field) {
	input = f.Asked()
	for _, field := range f.fields {
		if field.Secret || field.hasOwnValue() {
			delete(input, field.Name)
		}
		switch {
		case !field.given || !field.hasOwnValue() || !field.differsFromDefault():
		case field.oneWay || field.Secret:
			oneWay = append(oneWay, field)
		default:
			input[field.Name] = append([]string{""}, field.defaults...) // an empty field is not an absent one
			changed++
		}
	}
	return input, changed, oneWay
}

// WithoutSecrets keeps only the input that one of the form's fields takes and knows to be no secret.
// leftOut is set if a secret field had something in it.
func (f *Form) WithoutSecrets(input url.Values) (kept url.Values, leftOut bool) {
	kept = url.Values{}
	for name, values := range input {
		switch field := f.Field(name); {
		case field == nil:
		case field.Secret:
			leftOut = leftOut || slices.ContainsFunc(values, func(value string) bool { return value != "" })
		default:
			kept[name] = values
		}
	}
	return kept, leftOut
}
