package service

import (
	"context"
	"slices"
	"strings"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	serviceGroupParam  = "group"
	maxServiceGroupVMs = 1000
)

// sourceAmong lets a picker choose among records that are at hand, by ID or name.
func sourceAmong[T decort.Record](records []T) resource.Source[T] {
	return resource.Source[T]{
		List: func(_ *decort.Client, _ context.Context, q decort.Query) (decort.Page[T], error) {
			found := slices.DeleteFunc(slices.Clone(records), func(r T) bool {
				return q.ID != 0 && q.ID != r.Identity().ID ||
					!strings.Contains(strings.ToLower(r.Identity().Name), strings.ToLower(q.Name))
			})
			return decort.Page[T]{Items: found, Total: len(found)}, nil
		},
		Get: func(_ *decort.Client, _ context.Context, key string) (none T, err error) {
			if i := slices.IndexFunc(records, func(r T) bool { return r.Key() == key }); i >= 0 {
				return records[i], nil
			}
			return none, &decort.Error{Kind: decort.ErrNotFound}
		},
	}
}

// A chosenGroup is one group of a service, with all of them.
type chosenGroup struct {
	decort.ServiceGroup
	all []decort.ServiceGroup
}

// serviceGroupField reports whether a group is chosen, as the fields after it take their defaults from that.
func serviceGroupField(f *resource.Form, s decort.Service, into *chosenGroup) bool {
	into.all = resource.Load(f, (*decort.Client).ServiceGroups, s)
	return resource.Pick(f, &into.ServiceGroup, serviceGroupParam, "Group", sourceAmong(into.all),
		resource.Scope[decort.ServiceGroup]{}).Suggested().OK()
}

func serviceGroupNameField(f *resource.Form, s decort.Service, into *string, own decort.ID) *form.Input[string] {
	return fields.Name(f, into).Must(func(name string) bool {
		return !slices.ContainsFunc(s.Groups, func(g decort.ServiceGroupSummary) bool {
			return g.Name == name && g.ID != own
		})
	}, "This name is taken.")
}

// objectChoices are things to tick, by ID.
type objectChoices []decort.Object

func choicesAmong[T decort.Record](records []T, keep func(T) bool) (choices objectChoices) {
	for _, record := range records {
		if keep(record) {
			choices = append(choices, record.Identity())
		}
	}
	return choices
}

// field keeps on offer what is ticked now, so that saving the form never drops what it could not show.
func (objects objectChoices) field(
	f *resource.Form, into *[]decort.ID, name string, label i18n.Key, current []decort.ID,
) *form.Input[[]decort.ID] {
	return form.SomeOf(f.Form, into, name, label, append(fields.IDChoices(objects), objects.unlisted(current)...)...).
		Optional().Default(current)
}

// unlisted makes choices of the IDs that are not among the objects.
func (objects objectChoices) unlisted(ids []decort.ID) (choices []form.Choice[decort.ID]) {
	for _, id := range ids {
		if !decort.HasID(objects, id) {
			choices = append(choices,
				form.Choice[decort.ID]{Value: id, Key: id.String(), Label: i18n.Raw(nameAmong(objects, id))})
		}
	}
	return choices
}

func (objects objectChoices) names(ids []decort.ID) i18n.Message {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = nameAmong(objects, id)
	}
	return i18n.Raw(strings.Join(names, ", "))
}

// idsBesides returns those of ids that others lacks.
func idsBesides(ids, others []decort.ID) []decort.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id decort.ID) bool { return slices.Contains(others, id) })
}

// groupNetworks are the networks that a form gives to a group, and those that it had on offer.
type groupNetworks struct {
	vinsIDs, extnetIDs []decort.ID
	vins, extnets      objectChoices
}

// prefetchNetworks begins the reads of groupNetworkFields.
func prefetchNetworks(f *resource.Form, s decort.Service) {
	resource.Prefetch(f, kinds.VinsSource.List, kinds.VinsFor(s.Owner, s.GID).Query)
	resource.Prefetch(f, kinds.ExtnetSource.List, kinds.ExtnetsFor(s.AccountID, s.GID).Query)
}

func groupNetworkFields(f *resource.Form, s decort.Service, into *groupNetworks, current decort.ServiceGroup) {
	into.vins = networksField(f, &into.vinsIDs, "vins", "Private networks", current.VinsIDs,
		resource.Choices(f, kinds.VinsSource, kinds.VinsFor(s.Owner, s.GID)))
	into.extnets = networksField(f, &into.extnetIDs, "extnets", "External networks", current.ExtnetIDs,
		resource.Choices(f, kinds.ExtnetSource, kinds.ExtnetsFor(s.AccountID, s.GID)))
	switch count := len(into.vinsIDs) + len(into.extnetIDs); {
	case count == 0 && f.Field("extnets").Error.IsZero():
		f.Reject(form.Fault{Field: "vins", Message: i18n.M("Choose at least one network, private or external.")})
	case count > compute.MaxNICs:
		f.Reject(form.Fault{Field: "vins", Message: i18n.M("Choose at most %s networks.", compute.MaxNICs)})
	}
}

// networksField offers the choices that can be used and those that are ticked now.
// It returns them all, for their names.
func networksField(
	f *resource.Form, into *[]decort.ID, name string, label i18n.Key, current []decort.ID,
	choices []form.Choice[decort.ID],
) (named objectChoices) {
	for i, choice := range choices {
		named = append(named, decort.Object{ID: choice.Value, Name: choice.Label.Error()})
		if slices.Contains(current, choice.Value) {
			choices[i].Refusal = i18n.Message{}
		}
	}
	form.SomeOf(f.Form, into, name, label, append(choices, named.unlisted(current)...)...).Optional().Default(current)
	return named
}

// groupDemands is what so many more VMs of a group take.
func groupDemands(count int, size decort.ServiceGroupSettings, extnets int) []quota.Demand {
	demands := []quota.Demand{quota.CPU.Demand(count*size.CPU, "count"), quota.RAM.Demand(count*size.RAM, "count"),
		quota.DiskMax.Demand(count*size.DiskGB, "count")}
	if extnets > 0 {
		demands = append(demands, quota.PublicIPs.Demand(count*extnets, "count"))
	}
	return demands
}
