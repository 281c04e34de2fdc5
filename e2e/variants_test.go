package e2e

import (
	"maps"
	"net/url"
	"slices"

	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file finds, for every action of the catalog, input that changes its fields one after another.

// A walkedAction is one action on one resource, with input that was found for it.
type walkedAction struct {
	kind resource.AnyKind
	// opened has only what must be filled in, and edited has another value in every field that takes one.
	opened, edited filled
	// plans are all that were made on the way, on any resource.
	plans []plan.Plan
}

func (a walkedAction) name() string { return a.opened.Kind + "/" + a.opened.Action }

// hasDefaults leaves out a create, whose form holds no values of a resource.
func (a walkedAction) hasDefaults() bool {
	return a.opened.ID != "" && len(leftAlone(a.opened)) > 0
}

// leftAlone lists the fields that the input does not mention.
func leftAlone(f filled) []*form.Field {
	if f.Draft == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.Form.Fields()), func(field *form.Field) bool {
		return f.Input.Has(field.Name) || field.Control == form.Hidden || field.Control == form.Repeater
	})
}

// everyAction changes nothing.
func (s session) everyAction() (actions []walkedAction) {
	t, c := s.world.t, s.client()
	for _, kind := range catalog.Kinds.In(c.Mode()) {
		listing, err := kind.List(t.Context(), c, decort.Query{Page: 1, Size: 100}, "")
		must(t, err)
		ids := []string{resource.NewID}
		for _, item := range listing.Items {
			ids = append(ids, item.Record.Key())
		}
		subjects := map[string][]string{}
		for _, id := range ids {
			offers, err := kind.Offers(t.Context(), c, id)
			must(t, err)
			for _, offer := range offers {
				if offer.SecretAccess == "" && offer.Blocked.IsZero() {
					subjects[offer.Slug] = append(subjects[offer.Slug], id)
				}
			}
		}
		for _, slug := range slices.Sorted(maps.Keys(subjects)) {
			actions = append(actions, s.walkAction(c, kind, slug, subjects[slug]))
		}
	}
	return actions
}

// walkAction keeps, of the first few resources, the one on which most fields can be changed.
// It looks further, and at other choices in the required fields, only while it has no plan.
func (s session) walkAction(c *decort.Client, kind resource.AnyKind, slug string, ids []string) walkedAction {
	action := walkedAction{kind: kind}
	for choice := range 3 {
		for i, id := range ids[:min(len(ids), 12)] {
			if action.edited.planned() && (i >= 4 || choice > 0) {
				return action
			}
			if id == resource.NewID {
				id = ""
			}
			required := filler{
				changes: func(*form.Field) bool { return false },
				first:   func(_ string, n int) int { return choice % n },
			}
			opened := required.fill(s.world.t.Context(), c, kind, id, slug)
			edited, plans := s.changeEachField(c, kind, opened)
			action.plans = append(action.plans, plans...)
			if !action.edited.planned() || edited.planned() && len(edited.Input) > len(action.edited.Input) {
				action.opened, action.edited = opened, edited
			}
		}
	}
	return action
}

// changeEachField also returns the plan that there was before, and after each field.
func (s session) changeEachField(c *decort.Client, kind resource.AnyKind, f filled) (_ filled, plans []plan.Plan) {
	if f.planned() {
		plans = append(plans, f.Plan)
	}
	for _, field := range leftAlone(f) {
		changed, ok := s.changeField(c, kind, f, field.Name, "")
		if ok {
			f, plans = changed, append(plans, changed.Plan)
		}
	}
	return f, plans
}

// changeField gives one field a new value, other than avoided, with which there is a plan. A value that moves other
// fields is passed over: it chooses what the form is about.
func (s session) changeField(
	c *decort.Client, kind resource.AnyKind, from filled, name, avoided string,
) (changed filled, ok bool) {
	field := from.Form.Field(name)
	if field == nil {
		return from, false
	}
	for _, value := range valuesFor(field) {
		if value == field.Value() || value == avoided {
			continue
		}
		changed = s.drafted(c, kind, from.Request, plus(url.Values{name: {value}}, maps.Clone(from.Input)))
		if changed.planned() && len(movedFields(from, changed)) == 1 {
			return changed, true
		}
	}
	return from, false
}

func (s session) drafted(c *decort.Client, kind resource.AnyKind, request plan.Request, input url.Values) filled {
	request.Input = input
	draft, err := kind.Draft(s.world.t.Context(), c, resource.DraftRequest{Request: request})
	if err != nil {
		return filled{Request: request}
	}
	return filled{request, draft}
}

// movedFields names the fields that both forms have, with different values.
func movedFields(before, after filled) (names []string) {
	if before.Draft == nil || after.Draft == nil {
		return nil
	}
	for _, field := range before.Form.Fields() {
		other := after.Form.Field(field.Name)
		if other != nil && !slices.Equal(field.Values, other.Values) {
			names = append(names, field.Name)
		}
	}
	return names
}
