package submit

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/form"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/store"
)

const maxKeyLength = 255

// Why Submit makes no job. Each comes with the Preview, as does a form.Fault in the typed name or the reason.
var (
	ErrInvalid  = errors.New("the request has a fault, which its preview tells")
	ErrNotShown = errors.New("the plan must be shown and confirmed first")
	ErrOutdated = errors.New("the plan is no longer the one that was shown")
)

// Submit stores a request as a job, which then survives a crash. If its key has made a job already, it returns
// that job and no Preview, or store.ErrKeyReused if that was for another request.
func (s *Service) Submit(ctx context.Context, actor Actor, request Request) (*job.Job, *Preview, error) {
	for {
		j, p, err := s.submitOnce(ctx, actor, request)
		// After either of these, a new preview tells how things stand.
		if !errors.Is(err, store.ErrClaimedMeanwhile) && !errors.Is(err, store.ErrDecidedMeanwhile) {
			return j, p, err
		}
	}
}

func (s *Service) submitOnce(ctx context.Context, actor Actor, request Request) (*job.Job, *Preview, error) {
	if earlier, err := s.jobOfKey(ctx, actor, request); earlier != nil || err != nil {
		return earlier, nil, err
	}
	p, err := s.Preview(ctx, actor, request)
	if err == nil {
		err = p.checkConfirmed(&request)
	}
	if err != nil {
		// A copy of this request may have made its job meanwhile, and be the very cause.
		if earlier, _ := s.jobOfKey(ctx, actor, request); earlier != nil {
			return earlier, nil, nil
		}
		return nil, p, err
	}

	j := p.Job(actor, request)
	j.Propose(p.Plan, s.ApprovalTime)
	if j.Approval != nil {
		j.Work.Proposal.Approvers = s.approversOf(ctx, actor, j)
		if j.Work.Proposal.Namesakes, err = s.Store.Namesakes(ctx, j.Work.Proposal.Approvers); err != nil {
			return nil, p, err
		}
	}
	j.Accept(newID(), s.Now())
	accepted := store.NewJob{Job: j, Children: p.childJobs(j), By: actor.Actor, Key: request.Key,
		RequestDigest: request.Digest(), Claims: p.Plan.AllClaims(), CountedUpTo: p.countedUpTo,
		Abandons: p.abandons}
	if j, err = s.Store.CreateJob(ctx, accepted, s.MaxUnfinished); err != nil {
		return nil, p, err
	}
	s.Announce(j)
	return j, p, nil
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

// jobOfKey returns the job that the request's key has already made, or nil.
func (s *Service) jobOfKey(ctx context.Context, actor Actor, request Request) (*job.Job, error) {
	if len(request.Key) > maxKeyLength {
		return nil, form.Invalid("Idempotency-Key", "Use at most %s characters.", maxKeyLength)
	}
	if request.Key == "" {
		return nil, nil
	}
	j, err := s.Store.JobByKey(ctx, actor.User, request.Key, request.Digest())
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return j, err
}

// checkConfirmed also cleans the request's reason.
func (p *Preview) checkConfirmed(request *Request) error {
	switch {
	case p.Err() != nil || !p.TimeFault.IsZero():
		return ErrInvalid
	case request.Shown != "" && !p.Plan.DoesAsShown(request.Shown):
		return ErrOutdated
	case request.Shown != "" && p.Plan.WarnsBeyond(request.Shown):
		return ErrNotShown
	case request.MustBeShown && request.Shown == "" && p.NeedsConfirmation():
		return ErrNotShown
	case request.Within != nil:
		if err := request.Within(p.Plan); err != nil {
			return err
		}
	case p.Plan.Irreversible && request.TypedName != p.Plan.Confirmation():
		return form.Fault{Field: "confirm", Message: p.Plan.AskToConfirm()}
	}
	f := form.New(url.Values{"reason": {request.Reason}})
	f.Text(&request.Reason, "reason", "Reason").Optional()
	if !f.Valid() {
		return f.Faults()[0]
	}
	return nil
}

// Job is the job that Submit would store, with no ID or state.
func (p *Preview) Job(actor Actor, request Request) *job.Job {
	j := job.New(actor.User, p.Request, p.Plan, p.consentTo(p.Plan))
	j.Reason, j.Credential, j.Input = request.Reason, actor.Credential, p.keptInput(p.Request)
	return j
}

// keptInput is what may be stored in the clear of the input of the job, or of one of its children.
func (p *Preview) keptInput(request plan.Request) *job.KeptInput {
	values, leftOut := p.actionForm.WithoutSecrets(request.Input)
	return &job.KeptInput{Values: values, First: request.First, SecretsLeftOut: leftOut}
}

func (p *Preview) childJobs(parent *job.Job) []*job.Job {
	children := make([]*job.Job, len(p.Plan.Children))
	for i, child := range p.Plan.Children {
		child.Request.Mode = parent.Mode
		children[i] = job.New(parent.Owner, child.Request, child.Plan, p.consentTo(child.Plan))
		children[i].Input = p.keptInput(child.Request)
		children[i].Propose(child.Plan, 0) // its parent asks for it
		children[i].AcceptUnder(parent, newID())
		for _, earlier := range child.After {
			children[i].After = append(children[i].After, children[earlier].ID)
		}
	}
	return children
}

// consentTo lets a plan replace what the jobs before it are to set, as it was accepted in their knowledge.
func (p *Preview) consentTo(planned plan.Plan) plan.Consent {
	var expected []plan.Change
	for _, j := range p.earlier {
		if !slices.ContainsFunc(j.Resources, func(r string) bool { return slices.Contains(planned.Resources, r) }) {
			continue
		}
		for _, step := range j.Steps {
			expected = append(expected, step.Changes...)
		}
	}
	return planned.Consent(expected)
}
