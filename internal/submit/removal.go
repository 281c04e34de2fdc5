package submit

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

const removalTitle i18n.Key = "Remove what it made"

// A removal plans the deletes of what the parts of a job have made.
type removal struct {
	*Service
	client *decort.Client
	asked  Request
	ledger *ledger
	plan   plan.Plan
	// children are the deletes so far, and undone has for each the part that made its resource.
	children []plan.Child
	undone   []*job.Job
}

// previewRemoval destroys what a job that Builds has made, each thing by its kind's own delete and after all that was
// built on it. What others have put there since is no part of that, and keeps its network or its group from going.
func (s *Service) previewRemoval(ctx context.Context, actor Actor, asked Request, built *job.Job) (*Preview, error) {
	parts, err := s.Store.Jobs(ctx, store.JobFilter{ParentID: built.ID}, built.Children, 0)
	if err != nil {
		return nil, err
	}
	r := removal{Service: s, client: s.Controller.Client(asked.Mode, actor.Tokens).As(actor.User).Remembering(),
		asked: asked, ledger: s.newLedger(), plan: plan.Plan{Title: i18n.M(removalTitle), Fixed: true}}
	for i, part := range slices.Backward(parts) {
		if err := r.add(ctx, part, parts[:i]); err != nil {
			return nil, err
		}
	}
	r.markMootEffects()
	draft := &resource.Draft{Form: noFields(asked), Plan: r.plan, Request: plan.Request{Mode: asked.Mode,
		Kind: built.Kind, Bulk: true, Action: resource.DeleteSlug, Later: asked.Later, Reverts: built.ID}}
	draft.Title, draft.Danger, draft.Plan.Subject = removalTitle, true, parts[0].Subject
	switch {
	case len(r.children) > 0:
		draft.Plan.Warn("All that these hold now is lost with them. Once you confirm, that job can no longer go on.")
		err = draft.Plan.RunInOrder(i18n.M("Destroy %s {resource|resources}", len(r.children)), r.children)
	case len(r.plan.Refused) > 0:
		draft.Refusal = i18n.M("None of what it made can be removed now.")
	default:
		draft.Refusal = i18n.M("Nothing is left of what it made.")
	}
	if err != nil {
		return nil, err
	}
	p, err := s.previewOf(ctx, actor, asked, draft, s.newOtherJobs(asked))
	if err == nil {
		p.abandons = built
	}
	return p, err
}

// add plans the delete of what a part made, or says why there is none. later are the parts yet to be added.
func (r *removal) add(ctx context.Context, part *job.Job, later []*job.Job) error {
	ids, err := r.madeBy(ctx, part)
	if err != nil || len(ids) == 0 {
		return err
	}
	made := plan.Affected{Kind: part.Kind, ID: ids[0].String(), Name: part.Subject}
	if len(ids) > 1 {
		made.ID = ""
		r.keep(made, i18n.M("Several have this name, and it is not known which of them the job made."))
		return nil
	}
	draft, err := r.draftDelete(ctx, part, &made)
	switch {
	case errors.Is(err, decort.ErrNotFound), errors.Is(err, plan.ErrAlreadySo):
		r.plan.Already = append(r.plan.Already, made)
	case errors.Is(err, decort.ErrForbidden):
		failure, _ := plan.Explain(err)
		r.keep(made, failure.Message)
	case err != nil:
		return err
	case !draft.Refusal.IsZero():
		r.keep(made, draft.Refusal)
	case !draft.Form.Valid(): // which wants a box ticked to take its contents along
		r.keep(made, i18n.M("It holds something that is to stay."))
	case r.changesOthers(draft.Plan, later):
		r.keep(made, i18n.M("Something that is to stay uses it, or is attached to it."))
	default:
		r.children = append(r.children, plan.Child{Request: draft.Request, Plan: draft.Plan, After: r.builtOn(part)})
		r.undone = append(r.undone, part)
	}
	return nil
}

func (r *removal) keep(made plan.Affected, why i18n.Message) {
	made.Effect = why
	r.plan.Refused = append(r.plan.Refused, made)
}

// changesOthers reports whether a delete changes anything besides its own parts and what else the job made.
func (r *removal) changesOthers(p plan.Plan, later []*job.Job) bool {
	own := r.destroyed()
	for _, loss := range p.Losses {
		own = append(own, loss.Resource)
	}
	for _, part := range later {
		own = append(own, plan.Resource(part.Kind, part.ResourceID))
	}
	return slices.ContainsFunc(p.Resources, func(resource string) bool { return !slices.Contains(own, resource) })
}

// madeBy goes by name if the part's call was made and never told an ID.
func (r *removal) madeBy(ctx context.Context, part *job.Job) (ids []decort.ID, err error) {
	first := part.Steps[0]
	if first.Makes != nil && first.Reply.ID != 0 {
		return []decort.ID{first.Reply.ID}, nil
	}
	if !slices.Contains(part.MayHaveLeft(), 0) {
		return nil, nil
	}
	found, err := r.client.Find(ctx, first.Makes.Lookup, part.Made())
	for _, object := range part.LeftBy(0, found) {
		ids = append(ids, object.ID)
	}
	return ids, err
}

// draftDelete also gives made the name that it has now.
func (r *removal) draftDelete(ctx context.Context, part *job.Job, made *plan.Affected) (*resource.Draft, error) {
	kind, err := r.Kinds.Find(r.asked.Mode, made.Kind)
	if err != nil {
		return nil, err
	}
	item, err := kind.Get(ctx, r.client, made.ID)
	if err != nil {
		return nil, err
	}
	made.Name = item.Record.Identity().Name
	request := plan.Request{Mode: r.asked.Mode, Kind: made.Kind, ID: made.ID, Action: resource.DeleteSlug,
		Input: url.Values{"permanently": {"true"}}, SkipIfDone: true}
	if group := part.Steps[0].Makes.Lookup.Parent; group.IsPending() {
		request.InGroup = part.Made()[group]
	}
	return kind.Draft(ctx, r.client, resource.DraftRequest{Request: request, Ledger: r.ledger, RemovedFirst: r.destroyed()})
}

// markMootEffects keeps the preview from saying, for one, that a disk is kept which a later delete destroys.
func (r *removal) markMootEffects() {
	destroyed := r.destroyed()
	for _, child := range r.children {
		for i, a := range child.Plan.Affected {
			child.Plan.Affected[i].Moot = slices.Contains(destroyed, plan.Resource(a.Kind, a.ID))
		}
	}
}

// destroyed names the resources of the deletes so far.
func (r *removal) destroyed() (resources []string) {
	for _, child := range r.children {
		resources = append(resources, plan.Resource(child.Request.Kind, child.Request.ID))
	}
	return resources
}

// builtOn lists the deletes so far whose resources were made after the part's own.
func (r *removal) builtOn(part *job.Job) (children []int) {
	for i, other := range r.undone {
		if slices.Contains(other.After, part.ID) {
			children = append(children, i)
		}
	}
	return children
}
