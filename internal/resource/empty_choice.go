package resource

import (
	"slices"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// explainEmptyChoice says so on a required choice that has no option, with the field's hint for the cause.
// It returns those words too if no choice comes before that one, since then nothing in the form can give it any.
func (f *Form) explainEmptyChoice() (deadEnd i18n.Message) {
	first := true
	for _, field := range f.Fields() {
		switch {
		case f.err != nil:
			return deadEnd
		case !offersChoice(field):
			continue
		case field.Required && form.Blank(field.Values) && f.hasNoOption(field, first):
			field.Hint = i18n.Sentences(i18n.M("There is nothing to choose from."), field.Hint)
			field.Error = field.Hint
			if first {
				deadEnd = i18n.M("%s: %s", field.Label, field.Hint)
			}
			return deadEnd
		case !field.Error.IsZero(): // the options of later fields may wait for this one
			return deadEnd
		}
		first = false
	}
	return deadEnd
}

func offersChoice(field *form.Field) bool {
	return slices.Contains([]form.Control{form.Select, form.Checkboxes, form.Checkbox, form.Picker, form.Repeater},
		field.Control)
}

// hasNoOption spends a read only on the picker that a person's form begins with.
func (f *Form) hasNoOption(field *form.Field, first bool) bool {
	if offersNothing, isPicker := f.offerNothing[field]; isPicker {
		return first && f.ForPerson() && offersNothing()
	}
	return (field.Control == form.Select || field.Control == form.Checkboxes) && len(field.Options) == 0
}

// offersNothing reads one page, and is false if there are more or that cannot be read.
func (p *picker[T]) offersNothing() bool {
	q := p.scope.Query
	q.Page, q.Size = 1, pickerPageSize
	page, err := p.source.List(p.form.client, p.form.ctx, q)
	return err == nil && page.Total <= len(page.Items) && len(page.Items) < q.Size &&
		!slices.ContainsFunc(page.Items, p.usable)
}
