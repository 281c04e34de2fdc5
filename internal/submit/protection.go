package submit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

// placesAtOnce is how many resources are asked side by side where they are.
const placesAtOnce = 16

// A finder finds protections as one person. It asks the controller where resources are now, since they move.
type finder struct {
	store  *store.Store
	kinds  resource.Registry
	client *decort.Client
}

// guards finds the protections in the way of some losses. While nothing is protected, it reads no resource.
func (f finder) guards(ctx context.Context, losses []plan.Loss) (guards plan.Guards, err error) {
	if mark, err := f.store.MarkProtections(ctx); err != nil || mark == 0 {
		return guards, err
	}
	f.client = f.client.Remembering()
	places, err := f.placesOf(ctx, len(losses), func(i int) (string, plan.Place) {
		if losses[i].Reach == plan.Alone {
			return "", plan.Place{}
		}
		return losses[i].Resource, plan.Place{}
	})
	if err != nil {
		return guards, err
	}
	var found plan.Guards
	var resources []string
	for i, loss := range losses {
		resources = append(append(resources, loss.Resource), places[i].Within...)
		if i == 0 && loss.Reach != plan.Alone || places[i].Account != "" { // the first is the subject
			found.Accounts = append(found.Accounts, places[i].Account)
		}
		var indirect []plan.Protection
		if loss.Reach == plan.WithContents {
			indirect, err = f.inside(ctx, loss.Resource, places[i].Account)
		} else {
			indirect, err = f.ofUnseen(ctx, places[i].Unseen)
		}
		if err != nil {
			return guards, err
		}
		found.Protections = append(found.Protections, indirect...)
	}
	direct, err := f.store.Protections(ctx, resources...)
	found.Protections = append(direct, found.Protections...)
	guards.Add(found)
	return guards, err
}

// inside lists the protections of what is in a holder now. Nothing leaves its account, so only those are asked.
func (f finder) inside(ctx context.Context, holder, account string) (inside []plan.Protection, err error) {
	candidates, err := f.store.ProtectionsWithin(ctx, cmp.Or(account, holder))
	if err != nil {
		return nil, err
	}
	places, err := f.placesOf(ctx, len(candidates), func(i int) (string, plan.Place) {
		return candidates[i].Resource, candidates[i].Place
	})
	for i, place := range places {
		if slices.Contains(place.Within, holder) {
			inside = append(inside, candidates[i])
		}
	}
	return inside, err
}

func (f finder) ofUnseen(ctx context.Context, unseen plan.Unseen) ([]plan.Protection, error) {
	if unseen.Within == "" {
		return nil, nil
	}
	candidates, err := f.store.ProtectionsWithin(ctx, unseen.Within)
	return slices.DeleteFunc(candidates, func(p plan.Protection) bool {
		kind, _ := plan.SplitResource(p.Resource)
		return !slices.Contains(unseen.Kinds, kind)
	}), err
}

// placesOf reads where n resources are. each names one, or none, and gives the place to assume if it may not be read.
func (f finder) placesOf(
	ctx context.Context, n int, each func(int) (resource string, assumed plan.Place),
) ([]plan.Place, error) {
	places := make([]plan.Place, n)
	var reading errgroup.Group
	reading.SetLimit(placesAtOnce)
	for i := range n {
		var name string
		name, places[i] = each(i)
		slug, id := plan.SplitResource(name)
		if kind, unknown := f.kinds.Find(f.client.Mode(), slug); unknown == nil {
			reading.Go(func() error {
				place, err := kind.PlaceOf(ctx, f.client, id)
				if errors.Is(err, decort.ErrForbidden) {
					return nil
				}
				places[i] = place
				return err
			})
		}
	}
	return places, reading.Wait()
}

func (l *ledger) Guards(ctx context.Context, c *decort.Client, losses []plan.Loss) (plan.Guards, error) {
	return finder{l.store, l.kinds, c}.guards(ctx, losses)
}

func (l *ledger) Protection(ctx context.Context, resource string) (plan.Protection, error) {
	found, err := l.store.Protections(ctx, resource)
	if len(found) == 0 {
		return plan.Protection{}, err
	}
	return found[0], err
}

// Guards finds the protections that are in the way of a job's losses now.
func (p Planner) Guards(ctx context.Context, c *decort.Client, losses []plan.Loss) (plan.Guards, error) {
	return finder{p.Store, p.Kinds, c}.guards(ctx, losses)
}

// Protections lists those that cover a resource: its own, and then those of what holds it.
func (s *Service) Protections(ctx context.Context, c *decort.Client, resource string) ([]plan.Protection, error) {
	guards, err := finder{s.Store, s.Kinds, c}.guards(ctx, []plan.Loss{{Resource: resource}})
	return guards.Protections, err
}

// Overseen keeps those of the jobs that have asked for approval in accounts which the actor administers now,
// by the controller's word. The platform's admins oversee every job, which is for the caller to know.
func (s *Service) Overseen(ctx context.Context, actor Actor, jobs ...*job.Job) (overseen []*job.Job, err error) {
	client := s.Controller.Client(decort.User, actor.Tokens).As(actor.User)
	administered := map[string][]string{} // by kind
	for _, j := range jobs {
		oversees := j.Approval != nil && len(j.Approval.Accounts) > 0
		for i := 0; oversees && i < len(j.Approval.Accounts); i++ {
			account := j.Approval.Accounts[i]
			slug, _ := plan.SplitResource(account)
			_, known := administered[slug]
			if kind, unknown := s.Kinds.Find(decort.User, slug); !known && unknown == nil {
				if administered[slug], err = kind.Administered(ctx, client); err != nil {
					return nil, err
				}
			}
			oversees = slices.Contains(administered[slug], account)
		}
		if oversees {
			overseen = append(overseen, j)
		}
	}
	return overseen, nil
}
