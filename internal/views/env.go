// Package views draws pages from plain view models. It fetches nothing.
package views

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/static"
)

// Env is what every view knows about the request.
type Env struct {
	Lang  i18n.Lang
	Theme string
	Demo  bool
	// Base is the path under which the console is served, and Here the request's URL below it.
	Base  string
	Here  *url.URL
	Kinds resource.Registry
	Mode  decort.Mode
	// User is empty for someone who has not signed in.
	User string
	// OnlyReads is set for someone who may change no account and no resource group.
	OnlyReads bool
	Admin     bool
	// ControllerAway is set if the controller could not be asked about the user, who then has no admin rights.
	ControllerAway bool
	// LastEvent is where the page's stream begins.
	LastEvent int64
	// FilterFaults are what is wrong with the page's parameters. A page that has any is drawn without its live rows.
	FilterFaults []form.Fault
}

type envKey struct{}

// WithEnv attaches env to a request's context.
func WithEnv(ctx context.Context, env *Env) context.Context {
	return context.WithValue(ctx, envKey{}, env)
}

// EnvOf returns the Env that WithEnv attached.
func EnvOf(ctx context.Context) *Env { return ctx.Value(envKey{}).(*Env) }

// t words a text of ours in the reader's language.
func t(ctx context.Context, key i18n.Key, args ...any) string { return say(ctx, i18n.M(key, args...)) }

func say(ctx context.Context, m i18n.Message) string { return m.In(EnvOf(ctx).Lang) }

func withQuery(path string, params url.Values) string {
	if len(params) == 0 {
		return path
	}
	return path + "?" + params.Encode()
}

func (e *Env) asset(name string) string { return e.Base + static.Path(name) }

func (e *Env) modeURL() string { return e.Base + "/" + string(e.Mode) }

func (e *Env) kindURL(slug string) string { return e.modeURL() + "/" + slug }

// RefURL is the address of a resource's page. With no ID it is that of the kind's create forms.
func (e *Env) RefURL(ref display.Ref) string {
	if ref.ID == "" {
		return e.kindURL(ref.Kind) + "/" + resource.NewID
	}
	return e.kindURL(ref.Kind) + "/" + url.PathEscape(ref.ID)
}

func (e *Env) offerURL(ref display.Ref, offer display.Offer) string {
	return withQuery(e.RefURL(cmp.Or(offer.On, ref))+"/"+offer.Slug, offer.Fill)
}

// links reports whether a reference leads anywhere in this mode.
func (e *Env) links(ref display.Ref) bool {
	_, err := e.Kinds.Find(e.Mode, ref.Kind)
	return ref.ID != "" && err == nil
}

func (e *Env) target(v display.Value) string {
	if v.List != nil {
		return e.RelatedURL(v.List)
	}
	return v.URL
}

// RelatedURL is the page of a list with the filters that narrow it to what is related.
func (e *Env) RelatedURL(related *display.Related) string {
	kind, err := e.Kinds.Find(e.Mode, related.Kind)
	if err != nil {
		return e.modeURL()
	}
	params := kind.About().FilterParams(related.Query)
	if related.Query.Name != "" {
		params.Set("q", related.Query.Name)
	}
	return withQuery(e.kindURL(related.Kind), params)
}

// here is this page's address with some parameters changed. An empty value removes one.
func (e *Env) here(nameThenValue ...string) string {
	params := e.Here.Query()
	for pair := range slices.Chunk(nameThenValue, 2) {
		params.Del(pair[0])
		if pair[1] != "" {
			params.Set(pair[0], pair[1])
		}
	}
	return withQuery(e.Base+e.Here.EscapedPath(), params)
}

// HereWithout is this page's path below Base, less one parameter.
func (e *Env) HereWithout(name string) string { return strings.TrimPrefix(e.here(name, ""), e.Base) }

func (e *Env) param(name string) string { return e.Here.Query().Get(name) }

// hasParam reports whether this page's address gives any of them a value.
func (e *Env) hasParam(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return e.param(name) != "" })
}

// keepingMode carries admin mode through the job pages, which have no mode in their path.
func (e *Env) keepingMode(path string, params url.Values) string {
	all := url.Values{}
	maps.Copy(all, params)
	if e.Mode == decort.Admin {
		all.Set("mode", string(decort.Admin))
	}
	return withQuery(path, all)
}

// JobPath is the path of a job's page, below Base.
func (e *Env) JobPath(id string) string { return e.keepingMode("/jobs/"+id, nil) }

// JobsURL is the address of the list of jobs.
func (e *Env) JobsURL(filter url.Values) string { return e.Base + e.keepingMode("/jobs", filter) }

// switchURL leads to the same list in another mode, or else to that mode's first page.
func (e *Env) switchURL(mode decort.Mode, section string) string {
	if _, err := e.Kinds.Find(mode, section); err != nil {
		return e.Base + "/" + string(mode)
	}
	return e.Base + "/" + string(mode) + "/" + section
}

// shortUser is the user's name without its issuer.
func (e *Env) shortUser() string { return e.User[:max(strings.LastIndex(e.User, "@"), 0)] }
