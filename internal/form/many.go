package form

import (
	"slices"
	"strings"

	"decort-console/internal/i18n"
)

// Blank reports whether an input has nothing in it.
func Blank(values []string) bool { return clean(strings.Join(values, "")) == "" }

// StandFor makes one resource's form fit to be shown for several. Its lists gain the options of all their forms, and
// the fields that are named own no longer start with that one resource's values.
func (f *Form) StandFor(all []*Form, own []string) {
	for _, field := range f.fields {
		if slices.Contains(own, field.Name) {
			field.dropOwnValue()
		}
		if field.Control == Select {
			field.Options = optionsOfAll(all, field.Name)
		}
	}
}

func (f *Field) dropOwnValue() {
	f.defaults, f.Required = nil, false
	f.Hint = i18n.Sentences(i18n.M("Empty leaves each as it is."), f.Hint)
	if !f.given {
		f.Values = nil
	}
}

func optionsOfAll(forms []*Form, name string) (options []Option) {
	listed := map[string]bool{}
	for _, f := range forms {
		field := f.Field(name)
		if field == nil {
			continue
		}
		for _, option := range field.Options {
			if !listed[option.Value] {
				options, listed[option.Value] = append(options, option), true
			}
		}
	}
	return options
}
