package fields

import (
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Group picks a usable resource group. A new form starts with the last one used, or the only one.
func Group(f *resource.Form, into *decort.Group) resource.Picked[decort.Group] {
	return resource.Pick(f, into, "group", "Resource group", kinds.GroupSource,
		resource.Scope[decort.Group]{Keep: state.Usable[decort.Group]}).Remembered().Suggested()
}

// Grid chooses nothing for the person unless there is just one location.
func Grid(f *resource.Form, into *decort.Grid) { GridSuggesting(f, into, 0) }

// GridSuggesting is Grid for a form that starts with a location.
func GridSuggesting(f *resource.Form, into *decort.Grid, usual decort.ID) {
	grids := resource.Load(f, (*decort.Client).Grids, decort.Query{}).Items
	choices := make([]form.Choice[decort.ID], len(grids))
	for i, grid := range grids {
		choices[i] = form.Choice[decort.ID]{Value: grid.GID, Key: grid.Name, Label: i18n.Raw(grid.Name)}
	}
	var gid decort.ID
	field := form.OneOf(f.Form, &gid, "location", "Location", choices...)
	if len(grids) == 1 {
		usual = grids[0].GID
	}
	if slices.ContainsFunc(grids, func(grid decort.Grid) bool { return grid.GID == usual }) {
		field.Suggest(usual)
	}
	if i := slices.IndexFunc(grids, func(grid decort.Grid) bool { return grid.GID == gid }); i >= 0 {
		*into = grids[i]
	}
}

// ChoiceOf offers a record by its name, and takes it by its ID.
func ChoiceOf[T interface {
	comparable
	decort.Record
}](record T) form.Choice[T] {
	return form.Choice[T]{Value: record, Key: record.Key(), Label: i18n.Raw(record.Identity().Name)}
}

// IDChoices offers records by name, and takes their IDs.
func IDChoices[T decort.Record](records []T) []form.Choice[decort.ID] {
	choices := make([]form.Choice[decort.ID], len(records))
	for i, record := range records {
		choices[i] = form.Choice[decort.ID]{Value: record.Identity().ID, Key: record.Key(),
			Label: i18n.Raw(record.Identity().Name)}
	}
	return choices
}
