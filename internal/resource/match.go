package resource

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file reads a bulk action's filter. Unlike a list's, it skips nothing, as that would widen what is changed.

const matchField = "match"

// chosenByFilter lists the IDs that the request's filter finds, and notes that filter in the draft.
func (k *Kind[T]) chosenByFilter(
	ctx context.Context, c *decort.Client, d *Draft, request DraftRequest,
) ([]string, error) {
	switch {
	case len(request.Input[matchField]) > 1:
		return nil, form.Invalid(matchField, "Give one value, not a list.")
	case request.Strict && strings.Join(request.Input["ids"], "") != "": // a page sends its ticks beside its filter
		return nil, form.Invalid(matchField, "Give IDs or a filter, not both.")
	}
	d.Match = strings.TrimSpace(request.Input.Get(matchField))
	params, err := k.parseMatch(c.Mode(), d.Match)
	if err != nil {
		return nil, err
	}
	for _, filter := range k.Filters {
		name := strings.TrimSpace(params.Get(filter.Name))
		if _, isID := parseID(name); isID || name == "" || filter.Kind == "" {
			continue
		}
		id, err := request.Kinds.idNamed(ctx, c, filter, name)
		if err != nil {
			return nil, err
		}
		params.Set(filter.Name, id)
		d.Match = params.Encode()
	}
	return k.matching(ctx, c, params)
}

func (i Info) parseMatch(mode decort.Mode, match string) (url.Values, error) {
	params, err := url.ParseQuery(strings.TrimPrefix(match, "?"))
	if err != nil || match != "" && len(params) == 0 {
		return nil, form.Invalid(matchField, "Use the parameters of a list, such as state=stopped&q=web.")
	}
	usable := []string{"q"}
	for _, filter := range i.Filters {
		if filter.Modes.Has(mode) && filter.Keep != nil {
			usable = append(usable, filter.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		switch {
		case !slices.Contains(usable, name):
			return nil, form.Invalid(matchField, "%s cannot choose what to change. These can: %s.", name,
				strings.Join(usable, ", "))
		case len(params[name]) > 1:
			return nil, form.Invalid(matchField, "%s is given more than once. It takes one value.", name)
		case strings.TrimSpace(params.Get(name)) == "":
			return nil, form.Invalid(matchField, "%s has no value. Give it one, or leave it out.", name)
		}
	}
	return params, nil
}

// idNamed finds the one object of a filter's kind that has a name.
func (r Registry) idNamed(ctx context.Context, c *decort.Client, filter Filter, name string) (string, error) {
	kind, err := r.Find(c.Mode(), filter.Kind)
	if err != nil {
		return "", form.Invalid(matchField, "%s: %s", filter.Label, i18n.M("Use an ID."))
	}
	listing, err := kind.List(ctx, c, decort.Query{Page: 1, Size: plan.MaxChildren}, name)
	if err != nil {
		return "", err
	}
	named := slices.DeleteFunc(listing.Items, func(item Item) bool {
		return !strings.EqualFold(item.Record.Identity().Name, name)
	})
	switch len(named) {
	case 0:
		return "", form.Invalid(matchField, "%s: none is named %s.", filter.Label, name)
	case 1:
		return named[0].Record.Key(), nil
	}
	return "", form.Invalid(matchField, "%s: several are named %s. Use an ID.", filter.Label, name)
}

// matching lists the IDs that a list page's parameters find, checked again on each row's own fields.
func (k *Kind[T]) matching(ctx context.Context, c *decort.Client, params url.Values) ([]string, error) {
	q, err := k.ParseFilters(c.Mode(), params)
	if err != nil {
		return nil, err
	}
	text, filters, columns := strings.TrimSpace(params.Get("q")), k.setFilters(q), k.columns(c.Mode())
	if k.ControllerPages(q) && !k.ScansFor(text) {
		first := q
		first.Page, first.Size = 1, 1
		page, err := k.Source.find(ctx, c, first, text, k.ByIP)
		if err := cmp.Or(err, plan.TooMany(page.Total)); err != nil {
			return nil, err
		}
	}
	var ids []string
	sought := parseSearch(text)
	noteMatch := func(record T) bool {
		if k.finds(sought, record, columns) && keepsAll(filters, k.item(record, columns), q) {
			ids = append(ids, record.Key())
		}
		return false // only its ID is needed, so no memory is reserved either
	}
	_, err = k.readAll(ctx, c, q, text, noteMatch, func(int) error { return nil })
	return ids, cmp.Or(err, plan.TooMany(len(ids)))
}
