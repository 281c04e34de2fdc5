package submit

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

// namedChanged is how many of a bulk job's resources a warning names.
const namedChanged = 10

// previewRevert previews the inverse of the job that the request names. The Preview has no fields, as the job gives
// all the input, and so a fault in that input is a refusal.
func (s *Service) previewRevert(ctx context.Context, actor Actor, request Request) (*Preview, error) {
	reverted, err := s.Store.Job(ctx, request.Reverts)
	if err != nil {
		return nil, err
	}
	var p *Preview
	if why := reverted.WhyNoRevert(); !why.IsZero() {
		p = refused(why)
	} else if reverted.Builds {
		return s.previewRemoval(ctx, actor, request, reverted)
	} else if reverted.Children > 0 {
		p, err = s.previewChildrenReverted(ctx, actor, request, reverted)
	} else {
		p, err = s.previewInverse(ctx, actor, request, reverted)
	}
	if err != nil {
		return nil, err
	}
	if p.Refusal.Key == resource.NothingToChange {
		p.Refusal = i18n.M(resource.NothingToRevert)
	} else if p.Refusal.IsZero() && !p.Form.Valid() {
		p.Refusal = i18n.M("This cannot be reverted now. %s", p.Err())
	}
	p.Title, p.Form = "Revert", noFields(request)
	p.Plan.Title, p.Plan.Subject = i18n.M("%s (revert)", p.Plan.Title), cmp.Or(p.Plan.Subject, reverted.Subject)
	return p, nil
}

// noFields is the form of a request that takes no input.
func noFields(request Request) *form.Form {
	f := form.New(request.Input)
	if request.Strict {
		f.RejectUnknown()
	}
	return f
}

func refused(why i18n.Message) *Preview {
	return &Preview{Draft: &resource.Draft{Form: form.New(nil), Refusal: why}}
}

// inverseOf is the request for a job's inverse. It is not Strict: a field such as "restart" comes and goes.
func inverseOf(reverted *job.Job, asked Request) Request {
	return Request{ForLater: asked.ForLater, Request: plan.Request{Mode: asked.Mode, Kind: reverted.Kind,
		ID: reverted.ResourceID, Action: reverted.Inverse.Action, Input: reverted.Inverse.Input,
		Later: asked.Later, Reverts: reverted.ID}}
}

func (s *Service) previewInverse(ctx context.Context, actor Actor, asked Request, reverted *job.Job) (*Preview, error) {
	p, err := s.previewAction(ctx, actor, inverseOf(reverted, asked))
	if err != nil {
		return nil, err
	}
	jobs, err := s.Store.Jobs(ctx, store.JobFilter{Kind: reverted.Kind, ResourceID: reverted.ResourceID},
		jobsSearched, 0)
	warnOfRevert(&p.Plan, reverted, job.DeferredChanges(jobs))
	return p, err
}

// previewChildrenReverted gives each child that changed something its own inverse, at the pace of the parent.
func (s *Service) previewChildrenReverted(
	ctx context.Context, actor Actor, asked Request, parent *job.Job,
) (*Preview, error) {
	children, err := s.Store.Jobs(ctx, store.JobFilter{ParentID: parent.ID}, parent.Children, 0)
	if err != nil {
		return nil, err
	}
	request := inverseOf(parent, asked)
	request.Bulk, request.Input, request.inputOf = true, url.Values{}, map[string]url.Values{}
	if parent.Input != nil {
		request.Input = resource.BatchInput(parent.Input.Values)
	}
	childOn := map[string]*job.Job{}
	var leftOut []plan.Affected
	for _, child := range children {
		if why := child.WhyNoRevert(); !why.IsZero() {
			leftOut = append(leftOut,
				plan.Affected{Kind: child.Kind, ID: child.ResourceID, Name: child.Subject, Effect: why})
			continue
		}
		request.Input.Add("ids", child.ResourceID)
		childOn[child.ResourceID], request.inputOf[child.ResourceID] = child, child.Inverse.Input
	}
	p := refused(i18n.M("None of its changes can be reverted."))
	if len(childOn) > 0 {
		if p, err = s.previewAction(ctx, actor, request); err != nil {
			return nil, err
		}
	}
	p.Request.Input = request.Input // the draft has added one child's own
	p.Plan.Refused = append(p.Plan.Refused, leftOut...)
	var changed []string
	for i := range p.Plan.Children {
		child := &p.Plan.Children[i]
		reverted := childOn[child.Request.ID]
		child.Request.Reverts = reverted.ID
		if warnOfRevert(&child.Plan, reverted, nil) {
			changed = append(changed, child.Plan.Subject)
		}
	}
	if len(changed) > 0 {
		p.Plan.Warn("These have changed again since that job: %s. Reverting replaces that.",
			plan.Some(changed, namedChanged, func(name string) string { return name }))
	}
	return p, nil
}

// warnOfRevert adds to the plan of a job's inverse what sets it apart from a plain undoing.
func warnOfRevert(p *plan.Plan, reverted *job.Job, deferred []job.Deferred) (changedSince bool) {
	changes := reverted.ChangedSince(*p, deferred)
	p.Warnings = slices.Concat(changes, reverted.Inverse.Warnings, p.Warnings)
	if reverted.State != job.Succeeded {
		p.Warn("That job did only a part of its work.")
	}
	return len(changes) > 0
}
