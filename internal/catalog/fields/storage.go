package fields

import (
	"slices"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// SEP chooses a storage endpoint. Only an admin can list them, so anyone else types an ID.
func SEP(f *resource.Form, into *decort.ID) *form.Input[decort.ID] {
	if f.Admin() {
		if all, ok := resource.LoadIfAllowed(f, (*decort.Client).SEPs, decort.Query{}); ok {
			return form.OneOf(f.Form, into, "sep", "Storage endpoint",
				IDChoices(slices.DeleteFunc(all.Items, func(s decort.SEP) bool { return !state.Usable(s) }))...)
		}
	}
	return form.Declare(f.Form, into, "sep", "Storage endpoint ID", form.NumberBox, parseID, decort.ID.String)
}

func parseID(text string) (decort.ID, error) {
	id, err := form.ParseInt(text)
	if err == nil && id < 1 {
		err = i18n.M("Use at least %s.", 1)
	}
	return decort.ID(id), err
}

// Pool chooses a pool of a storage endpoint. Only an admin can list them, so anyone else types a name.
func Pool(f *resource.Form, into *string, sep decort.ID) *form.Input[string] {
	if f.Admin() && sep != 0 {
		if names, ok := resource.LoadIfAllowed(f, (*decort.Client).PoolNames, sep); ok && len(names) > 0 {
			return form.OneOf(f.Form, into, "pool", "Pool", form.Literal(names...)...)
		}
	}
	return f.Text(into, "pool", "Pool")
}

// OptionalPool asks for a storage endpoint and a pool in it. Both may be left empty.
func OptionalPool(f *resource.Form, sep *decort.ID, pool *string) {
	SEP(f, sep).Optional()
	Pool(f, pool, *sep).Optional().Must(func(string) bool { return *sep != 0 }, "A pool needs its storage endpoint.")
}
