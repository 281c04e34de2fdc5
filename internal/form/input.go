package form

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"decort-console/internal/i18n"
)

// An Input ties a field to a variable. Each method parses the field again, so their order is free.
type Input[T any] struct {
	Field    *Field
	into     *T
	given    []string // nil if the input does not mention the field, or leaves it alone
	fallback T
	parse    func([]string) (T, error)
	format   func(T) []string
	checks   []func(T) error
}

// Declare adds a field of one value with its own parser. parse gets cleaned text that is not empty,
// and its error should be an i18n.Message.
func Declare[T any](
	f *Form, into *T, name string, label i18n.Key, control Control, parse func(string) (T, error),
	format func(T) string,
) *Input[T] {
	return declare(f, into, name, label, control,
		func(values []string) (value T, err error) {
			if len(values) > 1 && control != Checkbox { // a ticked checkbox follows its hidden "false"
				return value, i18n.M("Give one value, not a list.")
			}
			if control == PasswordBox {
				return parse(values[0])
			}
			return parse(clean(values[len(values)-1]))
		},
		func(value T) []string { return []string{format(value)} })
}

func declare[T any](
	f *Form, into *T, name string, label i18n.Key, control Control, parse func([]string) (T, error),
	format func(T) []string,
) *Input[T] {
	field := f.add(name, label, control)
	field.Type = typeOf(control, reflect.TypeFor[T]())
	in := &Input[T]{Field: field, into: into, given: f.givenFor(field), parse: parse, format: format}
	field.given, field.spell = in.given != nil, in.spell
	return in.resolve()
}

func (in *Input[T]) spell() []string {
	if clean(strings.Join(in.Field.Values, "")) == "" {
		return nil
	}
	return in.format(*in.into)
}

func (in *Input[T]) resolve() *Input[T] {
	var zero T
	*in.into, in.Field.Error, in.Field.Values = zero, i18n.Message{}, in.Field.withOwnTicks(in.given)
	if in.given == nil {
		in.Field.Values = in.Field.defaults
	}
	values := slices.DeleteFunc(slices.Clone(in.Field.Values), func(v string) bool { return clean(v) == "" })
	if len(values) == 0 {
		if in.Field.Required {
			in.Field.Error = i18n.M("This is required.")
		}
		return in
	}
	value, err := in.parse(values)
	if err != nil && in.given == nil { // the platform holds what could not be typed here, and that need not bar other changes
		value, err = in.fallback, nil
	}
	for _, check := range in.checks {
		if err == nil {
			err = check(value)
		}
	}
	if err == nil {
		*in.into = value
		in.showAsOptions(value)
	} else if message, ok := errors.AsType[i18n.Message](err); ok {
		in.Field.Error = message
	} else {
		in.Field.Error = i18n.M("This value cannot be used.")
	}
	if errors.As(err, new(secretRefused)) {
		in.Field.Values = nil
	}
	return in
}

// showAsOptions spells a choice as its options are, so that "TCP" selects tcp and a name ticks its box.
func (in *Input[T]) showAsOptions(value T) {
	if in.given != nil && (in.Field.Control == Select || in.Field.Control == Checkboxes) {
		in.Field.Values = in.format(value)
	}
}

// rewritten changes each value before it is parsed.
func (in *Input[T]) rewritten(rewrite func(string) string) *Input[T] {
	parse := in.parse
	in.parse = func(values []string) (T, error) {
		changed := make([]string, len(values))
		for i, value := range values {
			changed[i] = rewrite(value)
		}
		return parse(changed)
	}
	return in.resolve()
}

// secretRefused marks a refusal whose input must not be sent back to the browser.
type secretRefused struct{ i18n.Message }

func (s secretRefused) Unwrap() error { return s.Message }

// Default is the value of a field that the input does not mention or leaves alone.
func (in *Input[T]) Default(value T) *Input[T] {
	in.fallback, in.Field.defaults = value, in.format(value)
	return in.resolve()
}

// Suggest is Default for a choice, such as the only option. It becomes part of the request, so that
// it stays the same if the options change.
func (in *Input[T]) Suggest(value T) *Input[T] {
	in.Field.suggested = true
	return in.Default(value)
}

// Replace gives the field a value, whatever the input says.
func (in *Input[T]) Replace(value T) *Input[T] {
	in.given, in.Field.given = in.format(value), true
	return in.resolve()
}

// Optional lets the field be empty, which gives the zero value.
func (in *Input[T]) Optional() *Input[T] {
	in.Field.Required = false
	return in.resolve()
}

// Synonym reads one text as another, for a value that a record spells in its own way.
func (in *Input[T]) Synonym(text, meaning string) *Input[T] {
	if clean(strings.Join(in.given, "")) != text {
		return in
	}
	in.given = []string{meaning}
	return in.resolve()
}

// Check adds a rule for a value that is not empty. Its error should be an i18n.Message.
func (in *Input[T]) Check(check func(T) error) *Input[T] {
	in.checks = append(in.checks, check)
	return in.resolve()
}

// Must adds a rule with the message to give when it does not hold.
func (in *Input[T]) Must(holds func(T) bool, key i18n.Key, args ...any) *Input[T] {
	return in.Check(func(value T) error {
		if !holds(value) {
			return i18n.M(key, args...)
		}
		return nil
	})
}

// Hint adds a line of help under the field.
func (in *Input[T]) Hint(key i18n.Key, args ...any) *Input[T] {
	in.Field.Hint = i18n.M(key, args...)
	return in
}

// Example is shown in the field while it is empty.
func (in *Input[T]) Example(text string) *Input[T] {
	in.Field.Placeholder = text
	return in
}

// Get is the value that the field has given to its variable.
func (in *Input[T]) Get() T { return *in.into }

// OK reports whether the field has a usable value.
func (in *Input[T]) OK() bool { return in.Field.Error.IsZero() && clean(in.Field.Value()) != "" }
