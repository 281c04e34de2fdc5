package compute

import (
	"slices"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/saved"
)

// A job stores the saved texts themselves, as if they had been typed. So it sends what was confirmed, whatever
// becomes of them while it waits.

// keyFields starts a person's form with all their saved keys. A script gets only those that it names.
func keyFields(f *resource.Form, keys *[]string) {
	items := f.Saved(saved.SSHKey)
	var ids []string
	chooser := form.SomeOf(f.Form, &ids, "saved_keys", "Saved SSH keys", savedChoices(items)...).Optional()
	if f.ForPerson() && len(items) > 0 {
		chooser.Suggest(idsOf(items))
	}
	typed := f.SSHKeys(keys, "ssh_keys", "SSH public keys").Optional().Example("ssh-ed25519 AAAA… name@host")
	linkToSaved(typed.Field, chooser.Field, saved.SSHKey)
	if len(ids) == 0 {
		return
	}
	for _, id := range ids {
		if key := f.SavedContent(id); !slices.Contains(*keys, key) {
			*keys = append(*keys, key)
		}
	}
	chooser.Field.StoreAs()
	typed.Field.StoreAs(*keys...)
}

func cloudInitFields(f *resource.Form, cloudInit *string) {
	var id string
	chooser := form.OneOf(f.Form, &id, "saved_cloud_init", "Saved cloud-init",
		savedChoices(f.Saved(saved.CloudInit))...).Optional()
	typed := CloudInitField(f, cloudInit).Optional().
		Hint("A #cloud-config or a shell script. It is applied once, at creation.").
		Must(func(string) bool { return id == "" }, "A saved cloud-init is chosen too. A VM takes only one.")
	linkToSaved(typed.Field, chooser.Field, saved.CloudInit)
	if id == "" {
		return
	}
	*cloudInit = f.SavedContent(id)
	chooser.Field.StoreAs()
	typed.Field.StoreAs(*cloudInit)
}

func linkToSaved(typed, chooser *form.Field, kind saved.Kind) {
	typed.Saving = form.Saving{Kind: string(kind), Chooser: chooser.Name}
	chooser.Concealed = len(chooser.Options) == 0 && chooser.Error.IsZero()
}

func savedChoices(items []saved.Item) (choices []form.Choice[string]) {
	for _, item := range items {
		choices = append(choices, form.Choice[string]{Value: item.ID, Key: item.ID, Label: i18n.Raw(item.Name)})
	}
	return choices
}

func idsOf(items []saved.Item) (ids []string) {
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}
