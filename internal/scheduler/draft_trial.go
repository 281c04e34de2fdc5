package scheduler

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/schedule"
	"decort-console/internal/submit"
)

// A filter that matches nothing is tried on other resources, so many at a time and in so many rounds at most.
const (
	sampleSize   = 10
	sampleRounds = 10
)

// tryToday previews the action on all that the draft covers, and takes the action's own fields into the form.
func (s *Service) tryToday(ctx context.Context, actor submit.Actor, d *Draft, was schedule.Schedule) error {
	var stored url.Values
	if d.Action == was.Action {
		stored = was.Input
	}
	d.Input = url.Values{}
	maps.Copy(d.Input, stored)
	maps.Copy(d.Input, d.Form.AskedUnder(InputPrefix))
	maps.DeleteFunc(d.Input, func(name string, _ []string) bool { return setBySchedule(d.Action, name) })
	trial := was
	trial.Definition, trial.ID = d.Definition, d.id
	p, err := s.try(ctx, actor, trial)
	if err != nil {
		return err
	}
	d.Today, d.covered, d.Match = p.Plan, coveredBy(p), p.Match
	d.Forbidden, d.Refusal = p.Forbidden, refusalOf(p)
	d.noteNames()
	if p.Refusal.Key == resource.NothingMatches {
		if p, err = s.trySample(ctx, actor, trial, p); err != nil {
			return err
		}
		d.Forbidden, d.Refusal = p.Forbidden, beyondRepeating(d.Definition, p.Plan)
		if !p.Refusal.IsZero() && len(p.Plan.Already) == 0 {
			d.Refusal = i18n.Sentences(
				i18n.M("Nothing matches today, and the action could not be tried on anything else."), leftOut(p))
		}
	}
	d.adoptFields(p.Form, stored)
	return nil
}

func (s *Service) try(ctx context.Context, actor submit.Actor, trial schedule.Schedule) (*submit.Preview, error) {
	at := s.Now()
	if next := trial.Cron.Next(at.In(trial.Location())); !next.IsZero() {
		at = next
	}
	request := bulkRequest(trial, at, nil)
	request.ForLater = true // so that what is so already counts too
	return s.Changes.Preview(ctx, actor, request)
}

// trySample previews the action on any resources that take it, as its fields, the right to it and what it does can be
// told only on a resource. If there is none, it returns the last preview.
func (s *Service) trySample(
	ctx context.Context, actor submit.Actor, trial schedule.Schedule, last *submit.Preview,
) (*submit.Preview, error) {
	kind, err := s.Changes.Kinds.Find(trial.Mode, trial.Kind)
	if err != nil {
		return nil, err
	}
	client := s.Changes.Controller.Client(trial.Mode, actor.Tokens).As(actor.User)
	listing, err := kind.List(ctx, client, decort.Query{Page: 1, Size: sampleSize * sampleRounds}, "")
	if err != nil {
		return nil, err
	}
	for sample := range slices.Chunk(listing.Items, sampleSize) {
		trial.IDs = nil
		for _, item := range sample {
			trial.IDs = append(trial.IDs, item.Record.Key())
		}
		if last, err = s.try(ctx, actor, trial); err != nil || last.Refusal.IsZero() {
			break
		}
	}
	return last, err
}

func refusalOf(p *submit.Preview) i18n.Message {
	// What has the wanted size today, say, may have another by the time of a run.
	if p.Refusal.IsZero() || resource.ChangesNothing(p.Refusal) && len(p.Plan.Already) > 0 {
		return i18n.Message{}
	}
	return i18n.Sentences(p.Refusal, leftOut(p))
}

func (d *Draft) noteNames() {
	d.Wording.Names = map[string]string{}
	for _, a := range slices.Concat(d.Today.Changes(), d.Today.Already, d.Today.Refused) {
		if slices.Contains(d.IDs, a.ID) {
			d.Wording.Names[a.ID] = a.Name
		}
	}
}

// setBySchedule is true of the fields that each run fills in, and of one that would run a second action.
func setBySchedule(action, field string) bool {
	return slices.Contains([]string{"ids", "match"}, field) || strings.HasSuffix(field, resource.FirstSuffix) ||
		action == schedule.Snapshot && slices.Contains([]string{"label", "keep", "series"}, field)
}

// adoptFields keeps, of the action's input, only what its fields have taken.
func (d *Draft) adoptFields(action *form.Form, stored url.Values) {
	own := func(name string) bool { return !setBySchedule(d.Action, name) }
	d.Input = action.Differing()
	maps.DeleteFunc(d.Input, func(name string, _ []string) bool { return !own(name) })
	for _, field := range action.Fields() {
		if d.Input.Has(field.Name) {
			d.Wording.Input = append(d.Wording.Input, schedule.Setting{Label: field.Label, Value: field.Words()})
		}
	}
	for _, fault := range action.Faults() {
		if !own(fault.Field) && (d.Form.Field(fault.Field) != nil || action.Field(fault.Field) == nil) {
			d.Form.Reject(fault)
		}
	}
	d.Form.AdoptUnder("The action", InputPrefix, action, stored, own)
}
