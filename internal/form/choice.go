package form

import (
	"slices"
	"strings"

	"decort-console/internal/i18n"
)

// A Choice is a value that a person can pick.
type Choice[T comparable] struct {
	Value T
	// Key stands for the value in HTML and JSON.
	Key   string
	Label i18n.Message
	// Fixed is set on a member of an enumeration. Any other choice stands for something that
	// exists now, such as a rule or a disk, and may be gone by the time that the form is sent.
	Fixed bool
	// A choice with a Refusal is not offered. It is there to tell someone who asks for it why not.
	Refusal i18n.Message
}

// Named is a choice with a label of ours.
func Named[T ~string](value T, label i18n.Key) Choice[T] {
	return Choice[T]{Value: value, Key: string(value), Label: i18n.M(label), Fixed: true}
}

// Literal makes choices that are shown as they are spelt.
func Literal[T ~string](values ...T) []Choice[T] {
	choices := Existing(values...)
	for i := range choices {
		choices[i].Fixed = true
	}
	return choices
}

// Existing is Literal for the names of things that come and go, such as snapshots.
func Existing[T ~string](values ...T) []Choice[T] {
	choices := make([]Choice[T], len(values))
	for i, value := range values {
		choices[i] = Choice[T]{Value: value, Key: string(value), Label: i18n.Raw(value)}
	}
	return choices
}

type choices[T comparable] []Choice[T]

// parse prefers the exact key, as names on the platform may differ only in case.
func (cs choices[T]) parse(text string) (value T, err error) {
	i := slices.IndexFunc(cs, func(c Choice[T]) bool { return c.Key == text })
	alike := slices.DeleteFunc(slices.Clone(cs), func(c Choice[T]) bool { return !strings.EqualFold(c.Key, text) })
	switch {
	case i >= 0:
		return cs[i].take()
	case len(alike) == 1:
		return alike[0].take()
	}
	// A label names what had no ID yet, such as the rule that a job was to add.
	labelled := slices.DeleteFunc(slices.Clone(cs), func(c Choice[T]) bool {
		return c.Fixed || c.Label.Error() != text
	})
	if len(labelled) == 1 {
		return labelled[0].take()
	}
	return value, cs.offered().notAmong()
}

func (c Choice[T]) take() (value T, err error) {
	if !c.Refusal.IsZero() {
		return value, c.Refusal
	}
	return c.Value, nil
}

func (cs choices[T]) offered() choices[T] {
	return slices.DeleteFunc(slices.Clone(cs), func(c Choice[T]) bool { return !c.Refusal.IsZero() })
}

// notAmong refuses a value that is none of the choices. It lists what exists only if the keys are names:
// a row of IDs tells a person nothing.
func (cs choices[T]) notAmong() i18n.Message {
	var keys []string
	fixed, named := true, true
	for _, c := range cs {
		keys = append(keys, c.Key)
		fixed, named = fixed && c.Fixed, named && c.Key == c.Label.Error()
	}
	switch {
	case len(cs) == 0:
		return i18n.M("It is no longer there, or cannot be chosen here. There is nothing to choose from.")
	case fixed:
		return i18n.M("Choose one of: %s.", strings.Join(keys, ", "))
	case named:
		return i18n.M("It is no longer there, or cannot be chosen here. There are: %s.", strings.Join(keys, ", "))
	}
	return i18n.M("It is no longer there, or cannot be chosen here.")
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
	options := make([]Option, 0, len(cs))
	for _, c := range cs.offered() {
		options = append(options, Option{Value: c.Key, Label: c.Label})
	}
	return options
}

// OneOf declares a choice of one value. It has no default unless given one.
func OneOf[T comparable](f *Form, into *T, name string, label i18n.Key, from ...Choice[T]) *Input[T] {
	in := Declare(f, into, name, label, Select, choices[T](from).parse, choices[T](from).format)
	in.Field.Options = choices[T](from).options()
	choices[T](from).narrow(&in.Field.Type)
	return in
}

// SomeOf declares a choice of several values.
func SomeOf[T comparable](f *Form, into *[]T, name string, label i18n.Key, from ...Choice[T]) *Input[[]T] {
	in := many(f, into, name, label, Checkboxes, func(r rune) bool { return r == ',' || r == '\n' },
		choices[T](from).parse, choices[T](from).format)
	in.Field.Options = choices[T](from).options()
	choices[T](from).narrow(&in.Field.Type)
	return in
}
