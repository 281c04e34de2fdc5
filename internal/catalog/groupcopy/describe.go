package groupcopy

import (
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/k8s"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// describeContents declares the fields that a group's contents bring, as a sample group has none.
func (c *Copy) describeContents(f *resource.Form) {
	for _, field := range f.Fields() {
		if field.Type.List {
			field.Hint = i18n.M("By default, all that the original has.")
		}
	}
	describeReplacement(f, "extnet_", "External network", kinds.WholeExtnetSource)
	describeReplacement(f, "vins_", "Private network", kinds.VinsSource)
	describeReplacement(f, "image_", "Image", kinds.ImageSource)
	describeReplacement(f, "template_", "Template", k8s.TemplateSource)
	fields.StoragePolicy(f, &c.policy, c.group.AccountID)
	c.guest.Declare(f, decort.Image{})
}

func describeReplacement[T decort.Record](f *resource.Form, prefix string, label i18n.Key, from resource.Source[T]) {
	resource.Pick(f, new(T), prefix+form.IDMark, label, from, resource.Scope[T]{}).Optional().
		Hint("In place of the original's, whose ID is in the field's name. By default it is the same.")
}
