package catalog

import (
	"slices"
	"strings"
	"unicode/utf8"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// This file has the fields that many forms share.

const maxName = 128

var cannotClear = i18n.M("The platform cannot clear this. Leave it, or write something else.")

// nameField applies the platform's rule for names.
func nameField(f *resource.Form, into *string) *form.Input[string] {
	return labelledNameField(f, into, "name", "Name")
}

// labelledNameField is nameField for a form that names more than one thing.
func labelledNameField(f *resource.Form, into *string, field string, label i18n.Key) *form.Input[string] {
	return f.Text(into, field, label).
		Must(func(name string) bool { n := utf8.RuneCountInString(name); return n >= 2 && n <= maxName }, "Use from %s to %s characters.", 2, maxName).
		Must(func(name string) bool { return !strings.ContainsAny(name, `<>"'`) }, `The platform allows none of < > " ' in a name.`)
}

// mustBeFree faults a name that another object with the same parent has. own is the ID of the one being renamed, or 0.
func mustBeFree(f *resource.Form, name *form.Input[string], lookup decort.Lookup, own decort.ID) {
	if !name.OK() || lookup.Parent == 0 {
		return
	}
	found, _ := resource.Peek(f, (*decort.Client).Named, lookup)
	for _, other := range slices.DeleteFunc(found, func(o decort.Object) bool { return o.ID == own }) {
		name.Must(func(string) bool { return other.Status != decort.Deleted }, "One in the recycle bin has this name. Destroy it, or choose another name.")
		name.Must(func(string) bool { return false }, "This name is taken.")
	}
}

// descriptionField refuses to clear a description, because the platform reads an empty value as "keep".
func descriptionField(f *resource.Form, into *string, current string) {
	field := f.Text(into, "description", "Description").Default(current).Optional()
	if current != "" && *into == "" && field.Field.Error.IsZero() {
		f.Reject(form.Fault{Field: field.Field.Name, Message: cannotClear})
	}
}

func groupField(f *resource.Form, into *decort.Group) resource.Picked[decort.Group] {
	return resource.Pick(f, into, "group", "Resource group", groupSource, resource.Scope[decort.Group]{Keep: usable[decort.Group]}).Suggested()
}

// storagePolicyField is asked for from API 4.6, which needs one for every new disk.
func storagePolicyField(f *resource.Form, into *decort.StoragePolicy, account decort.ID) {
	if !f.Has(decort.V46) || account == 0 {
		return
	}
	policies := resource.Load(f, (*decort.Client).StoragePolicies, decort.Query{AccountID: account}).Items
	var choices []form.Choice[decort.StoragePolicy]
	for _, policy := range slices.DeleteFunc(policies, func(p decort.StoragePolicy) bool { return !usable(p) }) {
		choices = append(choices, choiceOf(policy))
	}
	if field := form.OneOf(f.Form, into, "storage_policy", "Storage policy", choices...); len(choices) > 0 {
		field.Default(choices[0].Value)
	}
}

// choiceOf offers a record by its name, and takes it by its ID.
func choiceOf[T interface {
	comparable
	decort.Record
}](record T) form.Choice[T] {
	return form.Choice[T]{Value: record, Key: record.Key(), Label: i18n.Raw(record.Identity().Name)}
}

// permanentlyField is the choice that every delete must send outright (GEN-9). What is in the bin already can only be destroyed.
func permanentlyField(f *resource.Form, into *bool, status decort.Status) {
	f.Bool(into, "permanently", "Destroy it now, instead of keeping it in the recycle bin").Suggest(status == decort.Deleted).
		Must(func(on bool) bool { return on || status != decort.Deleted }, "It is in the recycle bin already.")
}
