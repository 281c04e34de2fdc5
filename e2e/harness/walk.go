package harness

import (
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"decort-console/e2e/expect"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/resource"
	"decort-console/internal/sim"
)

// Markup would be a formula in a spreadsheet, an element or an attribute in a page, and a parameter in a header.
const Markup = `="'><x-planted>;`

// PlantMarkup puts markup into the name and description of every object in the
// cloud. Users keep the names that they sign in by.
func PlantMarkup(c *sim.Cloud) {
	for field, table := range reflect.ValueOf(c).Elem().Fields() {
		if !field.IsExported() || !table.Addr().MethodByName("All").IsValid() {
			continue
		}
		for _, row := range table.Addr().MethodByName("All").Call(nil)[0].Seq2() {
			for _, name := range []string{"Name", "Description"} {
				if text := row.Elem().FieldByName(name); text.Kind() == reflect.String &&
					field.Name+name != "UsersName" {
					text.SetString(Markup + text.String())
				}
			}
		}
	}
	for _, vm := range c.VMs.All() {
		vm.Tags = map[string]string{Markup: Markup}
	}
}

// An Inventory is what one kind offers in one mode.
type Inventory struct {
	Slug string
	// pages are its first and last resource, each with its tabs.
	pages map[string][]display.Heading
	// Forms has each action once, with a plan wherever some resource and input give one.
	Forms []FilledForm
	// Handouts has the path of each action that hands out a secret.
	Handouts []string
	// bulk has the rest of the path of each action on many.
	bulk []string
}

// Inventories finds everything by asking the catalog, so a new kind or action is walked with no change here.
func (s Session) Inventories() (all []Inventory) {
	t, c := s.World.T, s.Client()
	for _, kind := range catalog.Kinds.In(c.Mode()) {
		listing, err := kind.List(t.Context(), c, decort.Query{Page: 1, Size: 100}, "")
		expect.NoError(t, err)
		if len(listing.Items) == 0 {
			t.Fatalf("the simulator has no %s to walk", kind.About().Slug)
		}
		var ids []string
		for _, item := range listing.Items {
			ids = append(ids, item.Record.Key())
		}
		inv := Inventory{Slug: kind.About().Slug, pages: map[string][]display.Heading{}}
		for _, id := range []string{ids[0], ids[len(ids)-1]} {
			detail, err := kind.Detail(t.Context(), c, id, "")
			expect.NoError(t, err)
			inv.pages[url.PathEscape(id)] = detail.Tabs
		}
		for _, offer := range kind.BulkOffers(c) {
			inv.bulk = append(inv.bulk, offer.Slug+"?"+url.Values{"ids": ids[:min(len(ids), 2)]}.Encode())
		}
		s.addOffers(&inv, c, kind, []string{resource.NewID})
		s.addOffers(&inv, c, kind, ids)
		all = append(all, inv)
	}
	return all
}

func (s Session) addOffers(inv *Inventory, c *decort.Client, kind resource.AnyKind, ids []string) {
	t := s.World.T
	var offers []display.Offer
	possible := map[string][]string{}
	for _, id := range ids {
		var err error
		offers, err = kind.Offers(t.Context(), c, id)
		expect.NoError(t, err)
		for _, offer := range offers {
			if offer.Blocked.IsZero() {
				possible[offer.Slug] = append(possible[offer.Slug], id)
			}
		}
	}
	for _, offer := range offers {
		subjects := append(possible[offer.Slug], ids[0])
		if offer.SecretAccess != "" {
			inv.Handouts = append(inv.Handouts,
				strings.Join([]string{"", s.Mode, inv.Slug, url.PathEscape(subjects[0]), offer.Slug}, "/"))
		} else {
			inv.Forms = append(inv.Forms, s.FillForAny(c, kind, subjects[:min(len(subjects), 4)], offer.Slug))
		}
	}
}

// FillForAny types a secret wherever one can go. It changes other fields only if they must be changed.
func (s Session) FillForAny(c *decort.Client, kind resource.AnyKind, ids []string, action string) (f FilledForm) {
	for _, id := range ids {
		if id == resource.NewID {
			id = ""
		}
		for _, everything := range []bool{false, true} {
			how := Filler{Changes: func(field *form.Field) bool { return field.Secret || everything },
				First: func(string, int) int { return 0 }}
			f = how.Fill(s.World.T.Context(), c, kind, id, action)
			if f.Planned() {
				return f
			}
		}
	}
	return f
}

// ReadablePaths fills in each of the router's GET routes that the session's
// mode has. Sign-in and the event stream are left out.
func (s Session) ReadablePaths(kinds []Inventory, jobs []string, schedule string) (paths []string) {
	other := map[string]string{"user": "/admin", "admin": "/user"}[s.Mode]
	expect.NoError(s.World.T, chi.Walk(s.App.Load().Routes(),
		func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			leftOut := func(prefix string) bool {
				return strings.HasPrefix(strings.TrimPrefix(route, "/api/v1"), prefix)
			}
			switch {
			case method != http.MethodGet ||
				slices.ContainsFunc([]string{other, "/auth", "/static", "/events"}, leftOut):
			case strings.Contains(route, "{kind}"):
				for _, kind := range kinds {
					paths = append(paths, kind.paths(route)...)
				}
			case strings.Contains(route, "{job}"):
				for _, id := range jobs {
					paths = append(paths, strings.Replace(route, "{job}", id, 1))
				}
			case strings.Contains(route, "{schedule}"):
				paths = append(paths, strings.NewReplacer("{schedule}", schedule, "{command}", "run").Replace(route))
			case strings.HasSuffix(route, "/search"):
				paths = append(paths, route+"?q=planted", route+"?q="+url.QueryEscape(Markup))
			default:
				paths = append(paths, route)
			}
			return nil
		}))
	return paths
}

func (inv Inventory) paths(route string) (paths []string) {
	route = strings.Replace(route, "{kind}", inv.Slug, 1)
	base, rest, hasID := strings.Cut(route, "{id}")
	isPage := !strings.HasPrefix(route, "/api/")
	switch {
	case rest == "/{action}":
		for _, f := range inv.Forms {
			paths = append(paths, base[:strings.Index(base, "/"+string(f.Mode))]+f.Path())
		}
		for _, action := range inv.bulk {
			paths = append(paths, base+resource.BulkID+"/"+action)
		}
	case rest == "/tabs/{tab}":
		for id, tabs := range inv.pages {
			for _, tab := range tabs {
				paths = append(paths, base+id+"/tabs/"+tab.Key)
			}
		}
	case hasID:
		for id, tabs := range inv.pages {
			paths = append(paths, base+id+rest)
			for i, tab := range tabs {
				if i > 0 && isPage && rest == "" {
					paths = append(paths, base+id+"?tab="+tab.Key)
				}
			}
		}
	case strings.HasSuffix(route, "/"+resource.NewID): // which is the first of the forms
	case isPage:
		paths = []string{route, route + "?format=csv"}
	default:
		paths = []string{route}
	}
	return paths
}
