// Package resource says what a kind of resource and an action are.
//
// A kind is declared once, with generics, and serves both modes. Handlers see
// it through AnyKind, which has no type parameter. Nothing here names a kind.
package resource

import (
	"context"
	"net/url"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// Modes says where something is offered. The zero value is both.
type Modes decort.Mode

// The limits to one mode.
const (
	UserOnly  = Modes(decort.User)
	AdminOnly = Modes(decort.Admin)
)

// Has reports whether mode is one of them.
func (m Modes) Has(mode decort.Mode) bool { return m == "" || m == Modes(mode) }

// Info is what menus and headings need to know about a kind.
type Info struct {
	Slug  string
	Title i18n.Key
	// Section is the heading that it stands under in the sidebar.
	Section i18n.Key
	Icon    string
	Modes   Modes
	// Filters are those that its list offers.
	Filters []Filter
	// ByIP is set if its list can be searched by address.
	ByIP bool
	// Managers is nil for a kind that is never a part of something else.
	Managers *Managers
}

// A Kind declares one kind of resource.
type Kind[T decort.Record] struct {
	Info
	Source Source[T]
	// State is the badge beside its name.
	State func(T) display.Value
	// Standing reads what lies around one. It is nil for a kind that is in no account.
	Standing StandingReader[T]
	// Place reads what holds one, and so protects it. It is nil for a kind that is in no account.
	Place PlaceReader[T]
	// TakesAlong reports whether a record of some kind went to the recycle bin as a part of one of these. It may be
	// nil.
	TakesAlong func(whole T, part decort.Record) bool
	// Columns follow the name and state in its list.
	Columns []Column[T]
	// MACs and Tags give what a search finds one by, besides its name, ID and addresses. They may be nil.
	MACs func(T) []string
	Tags func(T) map[string]string
	// Facts lead its detail page. They are shown at once, so only a display.Later among them may make a call.
	Facts func(context.Context, *decort.Client, T) []display.Fact
	// Welcome gives facts for the page of the job that made one, with that job's changes. It may be nil.
	Welcome func(made T, changes []plan.Change) []display.Fact
	// LastStart is when the platform last recorded a start. It is nil for a kind whose changes never wait for one.
	LastStart func(context.Context, *decort.Client, T) (time.Time, error)
	Tabs      []Tab[T]
	// Creates are the ways to make one. The first is the list's primary button.
	Creates []Operation[New]
	// Similar fills in the first of them from one that exists. It may be nil.
	Similar        func(context.Context, *decort.Client, T) Prefill
	Actions        []Operation[T]
	SecretAccesses []SecretAccess[T]
	// Bulk names the Actions that can run on many at once.
	Bulk []Bulk[T]
	// WarnOfAnyAction may add a warning to the plan of each of its Actions, such as that a cluster owns the resource.
	// Only VMs and balancers have one. It stands here so that none of their many actions can forget it. It may be nil.
	// It reads beside the form, and returns the function that adds the warning.
	WarnOfAnyAction func(context.Context, *decort.Client, T) func(*plan.Plan)
}

// A Column is one column of a kind's list.
type Column[T any] struct {
	// Key names it in the sort parameter.
	Key     string
	Title   i18n.Key
	Modes   Modes
	Numeric bool
	// Gauge and Only are as in its Heading. A list can be sorted by any column, wherever that is shown.
	Gauge bool
	Only  display.Medium
	Value func(T) display.Value
}

// A Tab is part of a detail page. Only the open tab is loaded.
type Tab[T any] struct {
	Slug   string
	Title  i18n.Key
	Modes  Modes
	Panels []Panel[T]
}

// A Panel is one block of a tab. Panels load side by side, and one that fails blanks only itself.
type Panel[T any] struct {
	Title i18n.Key
	Modes Modes
	// Actions are the slugs of the buttons in its heading.
	Actions []string
	Load    func(context.Context, *decort.Client, T) (display.Content, error)
}

// An AnyKind is a Kind as handlers see it.
type AnyKind interface {
	About() Info
	// Describe reads nothing, and holds for any cloud.
	Describe(mode decort.Mode) Description
	// Headings are the columns of its list, with name and state.
	Headings(mode decort.Mode) []display.Heading
	List(ctx context.Context, c *decort.Client, q decort.Query, text string) (Listing, error)
	// ScansFor reports whether the controller cannot look for a text, so that only ReadWhole finds it.
	ScansFor(text string) bool
	ReadWhole(ctx context.Context, c *decort.Client, q decort.Query, text string, reserve Reserve) (*WholeList, error)
	Get(ctx context.Context, c *decort.Client, id string) (Item, error)
	// Head reads only the record. With the same Remembering client, Detail does not read that again.
	Head(ctx context.Context, c *decort.Client, id string) (Head, error)
	Detail(ctx context.Context, c *decort.Client, id, tab string) (Detail, error)
	// Result is the head of one's page, for the page of a job on it. The changes are those of a job that made it.
	Result(ctx context.Context, c *decort.Client, id string, changes []plan.Change) (Detail, error)
	// Titles has the slug and title of every action and secret access in a mode, which need not be the client's.
	Titles(c *decort.Client, mode decort.Mode) []display.Offer
	// NotStartedSince reports whether one is known not to have been started after a time.
	NotStartedSince(ctx context.Context, c *decort.Client, id string, since time.Time) bool
	// Offers lists what can be done to one, or with id NewID, the ways to make one.
	Offers(ctx context.Context, c *decort.Client, id string) ([]display.Offer, error)
	// SimilarTo fills in the create form from one, with a name that is free in its group.
	SimilarTo(ctx context.Context, c *decort.Client, id string) (Prefill, error)
	// BinOffers is what the recycle bin offers for one of the kind's records.
	// HasBin is false for a kind of which nothing deleted can be listed.
	BinOffers(c *decort.Client, record decort.Record) []display.Offer
	HasBin(mode decort.Mode) bool
	// PartsInBin returns the test for what went to the recycle bin with one of the kind's records.
	PartsInBin(ctx context.Context, c *decort.Client) func(decort.Record) bool
	// BulkOffers lists what can be done to many at once.
	BulkOffers(c *decort.Client) []display.Offer
	Draft(ctx context.Context, c *decort.Client, request DraftRequest) (*Draft, error)
	// PlaceOf is zero for one that is gone for good, or that does not exist for the caller.
	PlaceOf(ctx context.Context, c *decort.Client, id string) (plan.Place, error)
	// StandingOf bars nothing for one that cannot be read.
	StandingOf(ctx context.Context, c *decort.Client, id string) Standing
	// Administered names, as plan.Resource does, those that the caller administers.
	Administered(ctx context.Context, c *decort.Client) ([]string, error)
	// ProtectionOffers are for one that has a protection of its own, or has none.
	ProtectionOffers(c *decort.Client, protected bool) []display.Offer
	// HasSecretAccess tells a secret access's slug from an action's.
	HasSecretAccess(mode decort.Mode, slug string) bool
	// QuestionOf is nil unless the slug is that of a secret access which asks one.
	QuestionOf(mode decort.Mode, slug string) *Question
	// HasExport reports whether it is that of an export, which the JSON API serves as a file.
	HasExport(mode decort.Mode, slug string) bool
	Fetch(ctx context.Context, c *decort.Client, id, slug string, params url.Values) (Secret, error)
}

// About returns the kind's Info.
func (k *Kind[T]) About() Info { return k.Info }

// errUnknown is for a kind, tab or action that is not declared, or not in this mode.
var errUnknown = &decort.Error{Kind: decort.ErrNotFound}
