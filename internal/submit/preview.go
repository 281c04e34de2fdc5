// Package submit is the only way to make a job. Preview says what a request would do, and Submit stores it as a job,
// with the consent to which the job is held at its turn. It knows nothing of HTTP.
package submit

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

const furthestAhead = 366 * 24 * time.Hour

// A Service previews and accepts changes.
type Service struct {
	Store      *store.Store
	Controller *decort.Controller
	Kinds      resource.Registry
	// Announce is told of each job that has been stored.
	Announce func(*job.Job)
	// MaxUnfinished is how many unfinished jobs one user may have, children counted.
	MaxUnfinished int
	// Late is how long after its time a scheduled job may still begin.
	Late time.Duration
	// ApprovalTime is how long a job waits for a second person.
	ApprovalTime time.Duration
	Now          func() time.Time
}

// An Actor is who asks for a change.
type Actor struct {
	store.Actor
	// Tokens reads the controller now, and Credential is what the job acts with.
	Tokens     decort.TokenSource
	Credential job.Credential
	// If SignInEndKnown, SignInEnds is its end, or zero if it has none. Otherwise it lasts at least until then.
	SignInEnds     time.Time
	SignInEndKnown bool
}

// A Request asks for a change. One that Reverts a job takes its action and its input from that job.
// Whether the actor may see that job is for the caller to know.
type Request struct {
	plan.Request
	// Seen is what the person's form showed, so that a field which they left alone is not taken for a change.
	Seen form.Seen
	// Strict faults input that no field takes. Suggest fills an empty picker that has only one option.
	Strict, Suggest bool
	// ForLater is set from when a time is wanted, even before it has been given.
	ForLater bool

	// Key makes the request idempotent. It may be empty.
	Key    string
	Reason string
	// TypedName confirms what cannot be undone.
	TypedName string
	// A request that MustBeShown is accepted only if its plan is harmless, or is the one whose Digest is Shown.
	// Any other consents to the plan as it is at acceptance.
	MustBeShown bool
	Shown       string
	// Within stands for a person's confirmation, and for a typed name, where consent was given ahead of the plan.
	// Its error is Submit's. It may be nil.
	Within func(plan.Plan) error

	// inputOf is a draft's InputOf, for the revert of a bulk job.
	inputOf map[string]url.Values
}

func (r Request) isForLater() bool { return r.ForLater || !r.Later.IsZero() }

// A Preview is a request as far as it can be taken: its form and, if that is valid, its plan.
type Preview struct {
	*resource.Draft
	// Ahead are the jobs that it would wait for, the first in line first.
	Ahead []*job.Job
	// TimeFault is what is wrong with the time that was asked for.
	TimeFault i18n.Message
	// actionForm is the Draft's Form, even in a revert, which shows none of it.
	actionForm *form.Form
	// earlier also has the scheduled jobs that will have run by its time.
	earlier []*job.Job
	// countedUpTo marks the jobs whose claims on quotas it has counted.
	countedUpTo store.JobMark
	// abandons is the job whose work it removes, or nil.
	abandons *job.Job
}

// Preview plans a request and changes nothing. An error is a failure to read, or a limit; what is wrong
// with the request itself is in the Preview.
func (s *Service) Preview(ctx context.Context, actor Actor, request Request) (*Preview, error) {
	if request.Reverts != "" {
		return s.previewRevert(ctx, actor, request)
	}
	return s.previewAction(ctx, actor, request)
}

func (s *Service) previewAction(ctx context.Context, actor Actor, request Request) (*Preview, error) {
	kind, err := s.Kinds.Find(request.Mode, request.Kind)
	if err != nil {
		return nil, err
	}
	others := s.newOtherJobs(request)
	mark, err := s.Store.MarkJobs(ctx)
	if err != nil {
		return nil, err
	}
	client := s.Controller.Client(request.Mode, actor.Tokens).As(actor.User)
	draft, err := kind.Draft(ctx, client, resource.DraftRequest{
		Request: request.Request, Seen: request.Seen, Strict: request.Strict, Suggest: request.Suggest,
		ForLater: request.isForLater(), InputOf: request.inputOf, Kinds: s.Kinds, Ledger: s.newLedger(),
		Personal: personal{s.Store, actor.User},
		// Asked before the resources are read: a job that ends in between must not be missed by both.
		Queued: func(resources []string) (map[string]bool, error) {
			if err := s.checkRoom(ctx, actor, request, len(resources)); err != nil {
				return nil, err
			}
			return others.queuedOn(ctx, resources)
		},
	})
	if err != nil {
		return nil, err
	}
	p, err := s.previewOf(ctx, actor, request, draft, others)
	if err == nil {
		p.countedUpTo = mark
	}
	return p, err
}

// previewOf adds to a draft the jobs that come before it, and checks its time.
func (s *Service) previewOf(
	ctx context.Context, actor Actor, request Request, draft *resource.Draft, others *otherJobs,
) (*Preview, error) {
	changed := draft.Plan.AllResources()
	if err := others.read(ctx, changed); err != nil {
		return nil, err
	}
	p := &Preview{Draft: draft, actionForm: draft.Form, earlier: others.before(changed)}
	if !request.isForLater() && !draft.Plan.ChangesProtection() && !draft.Plan.NeedsApproval() {
		p.Ahead = p.earlier
	}
	if !request.Later.IsZero() {
		s.checkTime(p, actor, request.Later)
	}
	return p, nil
}

// checkRoom refuses an action on too many before each of them is read.
func (s *Service) checkRoom(ctx context.Context, actor Actor, request Request, children int) error {
	if !request.Bulk {
		return nil
	}
	unfinished, err := s.Store.CountJobs(ctx, store.JobFilter{Owner: actor.User, States: job.Unfinished},
		s.MaxUnfinished)
	if err == nil && unfinished+children >= s.MaxUnfinished {
		return store.ErrTooManyJobs
	}
	return err
}

// checkTime faults a time that is past or too far off, and warns if the actor's sign-in will not last until then.
func (s *Service) checkTime(p *Preview, actor Actor, later plan.Later) {
	switch wait := later.At.Sub(s.Now()); {
	case wait < 0:
		p.TimeFault = i18n.M("That time has passed.")
	case wait > furthestAhead:
		p.TimeFault = i18n.M("Choose a time within a year.")
	case !actor.SignInEndKnown && actor.SignInEnds.Before(later.At):
		p.Plan.WarnOfTime("It is not known whether your sign-in will last until then. If it does not, "+
			"the job runs only if you sign in again within %s {minute|minutes} of its time.", s.Late.Minutes())
	case !actor.SignInEnds.IsZero() && actor.SignInEnds.Before(later.At):
		end := plan.Later{At: actor.SignInEnds.In(later.At.Location()), Zone: later.Zone}
		p.Plan.WarnOfTime("Your sign-in ends at %s, before then. "+
			"The job runs only if you sign in again within %s {minute|minutes} of its time.", end, s.Late.Minutes())
	}
}

// otherJobs gathers the unfinished jobs on the resources of one request.
type otherJobs struct {
	store *store.Store
	// later is when the request is to run.
	later    plan.Later
	askedFor map[string]bool
	byID     map[string]*job.Job
}

func (s *Service) newOtherJobs(request Request) *otherJobs {
	return &otherJobs{store: s.Store, later: request.Later, askedFor: map[string]bool{}, byID: map[string]*job.Job{}}
}

// read adds the jobs on those of the resources that it has not asked for yet.
func (o *otherJobs) read(ctx context.Context, resources []string) error {
	unread := slices.DeleteFunc(slices.Clone(resources), func(r string) bool { return o.askedFor[r] })
	found, err := o.store.UnfinishedOn(ctx, unread)
	if err != nil {
		return err
	}
	for _, r := range unread {
		o.askedFor[r] = true
	}
	for _, j := range found {
		o.byID[j.ID] = j
	}
	return nil
}

// queuedOn tells on which of the resources a job comes first.
func (o *otherJobs) queuedOn(ctx context.Context, resources []string) (map[string]bool, error) {
	if err := o.read(ctx, resources); err != nil {
		return nil, err
	}
	queued := map[string]bool{}
	for _, j := range o.byID {
		for _, r := range j.Resources {
			queued[r] = queued[r] || o.comesFirst(j)
		}
	}
	return queued, nil
}

// comesFirst is true of a job that holds a place and, for a request for later, of one that is scheduled before it.
func (o *otherJobs) comesFirst(j *job.Job) bool {
	return j.Position != 0 || !o.later.IsZero() && !j.Later.At.After(o.later.At)
}

// before lists the jobs on the resources that come first, in their order.
func (o *otherJobs) before(resources []string) (jobs []*job.Job) {
	wanted := map[string]bool{}
	for _, r := range resources {
		wanted[r] = true
	}
	for _, j := range o.byID {
		if o.comesFirst(j) && slices.ContainsFunc(j.Resources, func(r string) bool { return wanted[r] }) {
			jobs = append(jobs, j)
		}
	}
	slices.SortFunc(jobs, func(a, b *job.Job) int { return cmp.Compare(a.Position, b.Position) })
	return jobs
}
