package harness

import (
	"maps"
	"net/url"
	"slices"

	"decort-console/e2e/expect"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file finds, for every action of the catalog, input that changes its fields one after another.

// A WalkedAction is one action on one resource, with input that was found for it.
type WalkedAction struct {
	Kind resource.AnyKind
	// Opened has only what must be filled in, and Edited has another value in every field that takes one.
	Opened, Edited FilledForm
	// Plans are all that were made on the way, on any resource.
	Plans []plan.Plan
}

// Name is the kind and the action, such as "vms/resize".
func (a WalkedAction) Name() string { return a.Opened.Kind + "/" + a.Opened.Action }

// HasDefaults reports whether the form opens with values of a resource, which that of a create does not.
func (a WalkedAction) HasDefaults() bool {
	return a.Opened.ID != "" && len(LeftAlone(a.Opened)) > 0
}

// LeftAlone lists the fields that the input does not mention.
func LeftAlone(f FilledForm) []*form.Field {
	if f.Draft == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.Form.Fields()), func(field *form.Field) bool {
		return f.Input.Has(field.Name) || field.Control == form.Hidden || field.Control == form.Repeater
	})
}

// EveryAction finds input for every action of the catalog that the mode offers. It changes nothing.
func (s Session) EveryAction() (actions []WalkedAction) {
	t, c := s.World.T, s.Client()
	for _, kind := range catalog.Kinds.In(c.Mode()) {
		listing, err := kind.List(t.Context(), c, decort.Query{Page: 1, Size: 100}, "")
		expect.NoError(t, err)
		ids := []string{resource.NewID}
		for _, item := range listing.Items {
			ids = append(ids, item.Record.Key())
		}
		subjects := map[string][]string{}
		for _, id := range ids {
			offers, err := kind.Offers(t.Context(), c, id)
			expect.NoError(t, err)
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
func (s Session) walkAction(c *decort.Client, kind resource.AnyKind, slug string, ids []string) WalkedAction {
	action := WalkedAction{Kind: kind}
	for choice := range 3 {
		for i, id := range ids[:min(len(ids), 12)] {
			if action.Edited.Planned() && (i >= 4 || choice > 0) {
				return action
			}
			if id == resource.NewID {
				id = ""
			}
			required := Filler{
				Changes: func(*form.Field) bool { return false },
				First:   func(_ string, n int) int { return choice % n },
			}
			opened := required.Fill(s.World.T.Context(), c, kind, id, slug)
			edited, plans := s.changeEachField(c, kind, opened)
			action.Plans = append(action.Plans, plans...)
			if !action.Edited.Planned() || edited.Planned() && len(edited.Input) > len(action.Edited.Input) {
				action.Opened, action.Edited = opened, edited
			}
		}
	}
	return action
}

// changeEachField also returns the plan that there was before, and after each field.
func (s Session) changeEachField(
	c *decort.Client, kind resource.AnyKind, f FilledForm,
) (_ FilledForm, plans []plan.Plan) {
	if f.Planned() {
		plans = append(plans, f.Plan)
	}
	for _, field := range LeftAlone(f) {
		changed, ok := s.ChangeField(c, kind, f, field.Name, "")
		if ok {
			f, plans = changed, append(plans, changed.Plan)
		}
	}
	return f, plans
}

// ChangeField gives one field a new value, other than avoided, with which there is a plan. A value that moves other
// fields is passed over: it chooses what the form is about.
func (s Session) ChangeField(
	c *decort.Client, kind resource.AnyKind, from FilledForm, name, avoided string,
) (changed FilledForm, ok bool) {
	field := from.Form.Field(name)
	if field == nil {
		return from, false
	}
	for _, value := range valuesFor(field) {
		if value == field.Value() || value == avoided {
			continue
		}
		changed = s.Drafted(c, kind, from.Request, Plus(url.Values{name: {value}}, maps.Clone(from.Input)))
		if changed.Planned() && len(MovedFields(from, changed)) == 1 {
			return changed, true
		}
	}
	return from, false
}

// Drafted drafts a request again with other input.
func (s Session) Drafted(c *decort.Client, kind resource.AnyKind, request plan.Request, input url.Values) FilledForm {
	request.Input = input
	draft, err := kind.Draft(s.World.T.Context(), c, resource.DraftRequest{Request: request})
	if err != nil {
		return FilledForm{Request: request}
	}
	return FilledForm{request, draft}
}

// MovedFields names the fields that both forms have, with different values.
func MovedFields(before, after FilledForm) (names []string) {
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
