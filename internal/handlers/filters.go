package handlers

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

const filterOptionsShown = 20

// markingFaults is for a page with filters. If it refuses a parameter, it is drawn again without that one,
// and with the fault on its field.
func (s *Server) markingFaults(
	page func(http.ResponseWriter, *http.Request) error,
) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		for env := envOf(r); ; {
			err := page(w, r)
			fault, isFault := faultOf(err)
			if !isFault || env.Faulty(fault.Field) || isAPI(r) || fragment(r) != "" {
				return err
			}
			env.FilterFaults = append(env.FilterFaults, fault)
			params := r.URL.Query()
			for _, name := range []string{fault.Field, "format", "refresh"} {
				params.Del(name)
			}
			r = r.Clone(r.Context())
			r.URL.RawQuery = params.Encode()
		}
	}
}

// faultOf is the first parameter that an error refuses.
func faultOf(err error) (form.Fault, bool) {
	if refused, ok := errors.AsType[*refusal](err); ok && len(refused.faults) > 0 {
		return form.Fault{Field: refused.faults[0].Field, Message: refused.Message}, true
	}
	return errors.AsType[form.Fault](err)
}

// blameFilter turns a list that was not found into the fault of the filter whose object does not exist.
func (s *Server) blameFilter(r *http.Request, l listRequest, err error) error {
	if !errors.Is(err, decort.ErrNotFound) {
		return err
	}
	for _, chip := range s.chips(r, l.kind.About(), l.query) {
		if chip.Name == "#"+chip.ID {
			return errNoSuch(chip.Filter, chip.ID)
		}
	}
	return err
}

func errNoSuch(filter resource.Filter, name string) error {
	return form.Invalid(filter.Name, "%s was not found, or you have no access to it.", name)
}

// namesToIDs lets a filter by another object, such as an account, take a name that only one has.
func (s *Server) namesToIDs(r *http.Request, info resource.Info, params url.Values) error {
	for _, filter := range info.Filters {
		name := form.WithoutHash(strings.TrimSpace(params.Get(filter.Name)))
		if name != "" && filter.Kind != "" {
			params.Set(filter.Name, name)
		}
		kind, err := s.Kinds.Find(envOf(r).Mode, filter.Kind)
		if err != nil || strings.Trim(name, "0123456789") == "" || !filter.Modes.Has(envOf(r).Mode) {
			continue
		}
		listing, err := kind.List(r.Context(), s.client(r), decort.Query{}, name)
		if err != nil {
			return err
		}
		found := slices.DeleteFunc(listing.Items, func(item resource.Item) bool {
			return !strings.EqualFold(item.Record.Identity().Name, name)
		})
		switch len(found) {
		case 0:
			return errNoSuch(filter, name)
		case 1:
			params.Set(filter.Name, found[0].Record.Key())
		default:
			return form.Invalid(filter.Name, "More than one is named %s. Give its ID.", name)
		}
	}
	return nil
}

// filterOptions is a kind's list as the options of another list's filter.
func (s *Server) filterOptions(w http.ResponseWriter, r *http.Request, l listRequest) error {
	l.size = filterOptionsShown
	listing, err := s.readList(r, l)
	if err != nil {
		return err
	}
	var options []form.Option
	for _, item := range listing.Items {
		options = append(options, form.Option{Value: item.Record.Key(), Label: i18n.Raw(item.Record.Identity().Name),
			Detail: i18n.Raw(item.Row.Context().Plain(envOf(r).Lang))})
	}
	return render(w, r, http.StatusOK, views.PickerOptions(l.kind.About().Slug, options, listing.Total > len(options)))
}

// chips names the objects that the list is filtered by.
func (s *Server) chips(r *http.Request, info resource.Info, q decort.Query) []views.Chip {
	var chips []views.Chip
	for _, filter := range info.Filters {
		id := filter.Get(q)
		if id == "" || filter.Kind == "" {
			continue
		}
		chip := views.Chip{Filter: filter, ID: id, Name: "#" + id}
		if kind, err := s.Kinds.Find(envOf(r).Mode, filter.Kind); err == nil {
			if item, err := kind.Get(r.Context(), s.client(r), id); err == nil {
				chip.Name = item.Record.Identity().Name
			}
		}
		chips = append(chips, chip)
	}
	return chips
}
