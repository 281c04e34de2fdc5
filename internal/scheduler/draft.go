package scheduler

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"unicode/utf8"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/schedule"
	"decort-console/internal/submit"
)

const (
	// InputPrefix sets the action's own fields apart from the schedule's.
	InputPrefix = "input."

	maxName = 100
	maxKeep = 100
	// leastCeiling leaves a filter room to match more than it does today.
	leastCeiling = 10
)

// A Draft is a schedule as far as its form can be taken.
type Draft struct {
	schedule.Definition
	Form *form.Form
	// Title is the action's. Today is what it would do to all that it covers now.
	Title i18n.Key
	Today plan.Plan
	// Refusal is why it cannot be saved, other than a fault in a field.
	Refusal i18n.Message
	// Forbidden is set if that is for lack of a right.
	Forbidden bool

	id      string
	covered []string
}

// Ready reports whether it can be saved.
func (d *Draft) Ready() bool { return d.Form.Valid() && d.Refusal.IsZero() }

// An Input is what a form or a script's JSON has sent.
type Input struct {
	Values url.Values
	// Seen is what the person's form showed. It may be nil.
	Seen form.Seen
	// Key makes copies of a new schedule into one. It may be empty.
	Key string
}

// Draft reads an input. What that leaves out or leaves alone stays as it is in was, which has no ID if it is new.
// An error is a failure to read.
func (s *Service) Draft(ctx context.Context, actor submit.Actor, was schedule.Schedule, in Input) (*Draft, error) {
	d := &Draft{Form: form.Reopen(in.Values, in.Seen.IgnoringTyping()), id: cmp.Or(was.ID, newID(actor.User, in.Key))}
	d.declareName(was.Definition)
	d.declareAction(was, s.Changes.Kinds.In(was.Mode), s.Changes.Controller.Client(was.Mode, actor.Tokens))
	d.declareTargets(was.Definition, in.Values)
	d.declareTimes(was.Definition)
	if d.Action != "" && d.Form.Field("ids").Error.IsZero() && d.Form.Field("match").Error.IsZero() {
		if err := s.tryToday(ctx, actor, d, was); err != nil {
			return nil, err
		}
	}
	d.declareCeiling(was.Definition)
	if d.Ready() {
		d.Refusal = beyondConsent(d.Definition, d.Today)
	}
	return d, nil
}

func (d *Draft) declareName(was schedule.Definition) {
	d.Form.Text(&d.Name, "name", "Name").Default(was.Name).
		Must(func(name string) bool {
			return utf8.RuneCountInString(name) <= maxName
		}, "Use at most %s characters.", maxName)
}

func (d *Draft) declareAction(was schedule.Schedule, kinds resource.Registry, c *decort.Client) {
	var kindChoices, actionChoices []form.Choice[string]
	for _, kind := range kinds {
		if len(kind.BulkOffers(c)) > 0 {
			kindChoices = append(kindChoices, form.Named(kind.About().Slug, kind.About().Title))
		}
	}
	form.OneOf(d.Form, &d.Kind, "kind", "Kind", kindChoices...).Default(was.Kind).
		Must(func(kind string) bool {
			return was.ID == "" || kind == was.Kind
		}, "A schedule keeps its kind. Make another.")
	if kind, err := kinds.Find(was.Mode, d.Kind); err == nil {
		for _, offer := range kind.BulkOffers(c) {
			if !offer.Once {
				actionChoices = append(actionChoices, form.Named(offer.Slug, offer.Title))
			}
		}
	}
	form.OneOf(d.Form, &d.Action, "action", "Action", actionChoices...).Default(was.Action)
	if i := slices.IndexFunc(actionChoices, func(c form.Choice[string]) bool { return c.Value == d.Action }); i >= 0 {
		d.Title = actionChoices[i].Label.Key
	}
	if d.Action == schedule.Snapshot {
		keep := d.Form.Int(&d.Keep, "keep", "Snapshots to keep").Optional().Range(1, maxKeep)
		keep.Hint("It deletes only its own, once the new one is taken. Empty keeps them all.")
		if was.Keep > 0 {
			keep.Default(was.Keep)
		}
	}
}

// declareTargets lets IDs take the place of a filter, or a filter that of IDs.
// It takes a filter for all only if that is given outright, and empty.
func (d *Draft) declareTargets(was schedule.Definition, input url.Values) {
	d.Form.Section("On what")
	ids := d.Form.Keys(&d.IDs, "ids", "These, by ID").Default(was.IDs).Optional()
	match := d.Form.Text(&d.Match, "match", "Or whatever matches").Default(was.Match).Optional().Example("tag=env=dev").
		Hint("A list's filter, which is read again at each run. With both empty, it is all that you can see.")
	switch {
	case len(d.IDs) == 0:
	case match.Field.Asked() && !ids.Field.Asked():
		ids.Replace(nil)
	case !match.Field.Asked() && d.Match != "":
		match.Replace("")
	}
	match.Must(func(string) bool { return len(d.IDs) == 0 }, "Give IDs or a filter, not both.")
	if hadFilter := was.Action != "" && len(was.IDs) == 0; !hadFilter && !input.Has("match") && len(d.IDs) == 0 {
		d.Form.Reject(form.Fault{Field: "ids", Message: i18n.M("Give IDs or a filter.")})
	}
}

// declareCeiling lets one that nobody chose follow an edit of the targets, and nothing else.
func (d *Draft) declareCeiling(was schedule.Definition) {
	usual := was.Ceiling
	if !was.CeilingChosen && (usual == 0 || !slices.Equal(d.IDs, was.IDs) || d.Match != was.Match) {
		usual = cmp.Or(len(d.IDs), min(max(leastCeiling, 2*len(d.covered)), plan.MaxChildren))
	}
	d.Form.Section("Limit")
	ceiling := d.Form.Int(&d.Ceiling, "ceiling", "Most that one run may change").Range(1, plan.MaxChildren).
		Default(usual).Hint("Past that, a run sends nothing and tells you.")
	d.CeilingChosen = was.CeilingChosen || ceiling.Field.Asked()
}
