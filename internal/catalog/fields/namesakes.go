package fields

import (
	"context"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
)

// In this file, own is the ID of the object that is being renamed, or 0.

// MustBeFree faults a name that another object with the same parent has, and warns of one that differs only in case.
func MustBeFree(f *resource.Form, name *form.Input[string], lookup decort.Lookup, own decort.ID) {
	if !name.OK() || lookup.Parent == 0 {
		return
	}
	found, _ := resource.LoadIfAllowed(f, (*decort.Client).NamedAlike, lookup)
	for _, other := range found {
		if other.ID != own && other.Name == lookup.Name {
			name.Must(func(string) bool { return other.Status != decort.Deleted },
				"One in the recycle bin has this name. Destroy it, or choose another name.")
			name.Must(func(string) bool { return false }, "This name is taken.")
		}
	}
	warnOfFirst(f, lookup.Name, found, own)
}

// WarnOfNamesakes is for a kind whose names may repeat. It looks among what q lists and beside confirms.
func WarnOfNamesakes[T decort.Record](
	f *resource.Form, name *form.Input[string], own decort.ID, list decort.Lister[T], q decort.Query,
	beside func(T) bool,
) {
	if !name.OK() || !name.Field.Asked() || f.AtTurn() {
		return
	}
	q.Name = name.Get()
	found, _ := resource.LoadIfAllowed(f, func(c *decort.Client, ctx context.Context, q decort.Query) ([]T, error) {
		return decort.All(ctx, c, list, q, func(r T) bool {
			return strings.EqualFold(r.Identity().Name, q.Name) && beside(r)
		})
	}, q)
	var objects []decort.Object
	for _, record := range found {
		objects = append(objects, record.Identity())
	}
	warnOfFirst(f, q.Name, objects, own)
}

// WarnOfAnyNamed is WarnOfNamesakes for a kind that belongs to the whole platform.
func WarnOfAnyNamed[T decort.Record](f *resource.Form, name *form.Input[string], own decort.ID, list decort.Lister[T]) {
	WarnOfNamesakes(f, name, own, list, decort.Query{}, func(T) bool { return true })
}

// warnOfFirst says nothing of a name that stays as it is.
func warnOfFirst(f *resource.Form, name string, alike []decort.Object, own decort.ID) {
	if slices.ContainsFunc(alike, func(o decort.Object) bool { return o.ID == own && o.Name == name }) {
		return
	}
	if i := slices.IndexFunc(alike, func(o decort.Object) bool { return o.ID != own && !o.Status.Gone() }); i >= 0 {
		f.Advise("There is one named %s already (#%s). The two will be easy to confuse.", alike[i].Name, alike[i].Key())
	}
}
