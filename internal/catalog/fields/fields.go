// Package fields has the form fields that several domains ask for, such as a name, a resource group or a pool.
package fields

import (
	"strings"
	"unicode/utf8"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// MaxName is the most characters that a name can have.
const MaxName = 128

// CannotClear is the fault for emptying a value that the platform would keep.
var CannotClear = i18n.M("The platform cannot clear this. Leave it, or write something else.")

// Name applies the platform's rule for names.
func Name(f *resource.Form, into *string) *form.Input[string] {
	return LabelledName(f, into, "name", "Name")
}

// LabelledName is Name for a form that names more than one thing.
func LabelledName(f *resource.Form, into *string, field string, label i18n.Key) *form.Input[string] {
	return f.Text(into, field, label).
		Must(func(name string) bool { n := utf8.RuneCountInString(name); return n >= 2 && n <= MaxName },
			"Use from %s to %s characters.", 2, MaxName).
		Must(func(name string) bool { return !strings.ContainsAny(name, `<>"'`) },
			`The platform allows none of < > " ' in a name.`)
}

// Description refuses to clear a description, because the platform reads an empty value as "keep".
func Description(f *resource.Form, into *string, current string) {
	field := f.Text(into, "description", "Description").Default(current).Optional()
	if current == "" {
		field.OneWay()
	}
	if current != "" && *into == "" && field.Field.Error.IsZero() {
		f.Reject(form.Fault{Field: field.Field.Name, Message: CannotClear})
	}
}

// Permanently is the choice that every delete must send outright. What is in the bin already can only be destroyed.
func Permanently(f *resource.Form, into *bool, status decort.Status) {
	f.Bool(into, "permanently", "Destroy it now, instead of keeping it in the recycle bin").
		Suggest(status == decort.Deleted).
		Must(func(on bool) bool { return on || status != decort.Deleted }, "It is in the recycle bin already.")
}
