package form

import (
	"strings"

	"decort-console/internal/i18n"
)

// A Choice is a value that a person can pick.
type Choice[T comparable] struct {
	Value T
	// Key stands for the value in HTML and JSON.
	Key   string
	Label i18n.Message
}

// Named is a choice with a label of ours.
func Named[T ~string](value T, label i18n.Key) Choice[T] {
	return Choice[T]{Value: value, Key: string(value), Label: i18n.M(label)}
}

// Literal makes choices that are shown as they are spelt.
func Literal[T ~string](values ...T) []Choice[T] {
	choices := make([]Choice[T], len(values))
	for i, value := range values {
		choices[i] = Choice[T]{Value: value, Key: string(value), Label: i18n.Raw(value)}
	}
	return choices
}

type choices[T comparable] []Choice[T]

// parse prefers the exact key, as names on the platform may differ only in case.
func (cs choices[T]) parse(text string) (value T, err error) {
	var keys []string
	var alike []T
	for _, c := range cs {
		if c.Key == text {
			return c.Value, nil
		}
		if strings.EqualFold(c.Key, text) {
			alike = append(alike, c.Value)
		}
		keys = append(keys, c.Key)
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	if len(keys) == 0 {
		return value, i18n.M("There is nothing to choose from.")
	}
	return value, i18n.M("Choose one of: %s.", strings.Join(keys, ", "))
}

func (cs choices[T]) format(value T) string {
	for _, c := range cs {
		if c.Value == value {
			return c.Key
		}
	}
	return ""
}

func (cs choices[T]) options() []Option {
	options := make([]Option, len(cs))
	for i, c := range cs {
		options[i] = Option{Value: c.Key, Label: c.Label}
	}
	return options
}

// OneOf declares a choice of one value. It has no default unless given one.
func OneOf[T comparable](f *Form, into *T, name string, label i18n.Key, from ...Choice[T]) *Input[T] {
	in := Declare(f, into, name, label, Select, choices[T](from).parse, choices[T](from).format)
	in.Field.Options = choices[T](from).options()
	if in.OK() {
		in.Field.Values = in.format(*into) // so that "TCP" selects tcp
	}
	return in
}

// SomeOf declares a choice of several values.
func SomeOf[T comparable](f *Form, into *[]T, name string, label i18n.Key, from ...Choice[T]) *Input[[]T] {
	in := many(f, into, name, label, Checkboxes, func(r rune) bool { return r == ',' || r == '\n' },
		choices[T](from).parse, choices[T](from).format)
	in.Field.Options = choices[T](from).options()
	return in
}
