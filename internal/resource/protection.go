package resource

import (
	"context"
	"errors"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// Every kind that can be deleted has these two actions, in the modes in which it can be.
const (
	ProtectSlug   = "protect"
	unprotectSlug = "unprotect"
)

// NotBound tells the limit of any protection.
const NotBound i18n.Key = "Protection holds only in this console. Terraform and the platform's API are not bound by it."

// A PlaceReader tells where a record is. It leaves out what the caller may not see, and fails on any other error.
type PlaceReader[T any] func(context.Context, *decort.Client, T) (plan.Place, error)

// PlaceOf implements AnyKind.
func (k *Kind[T]) PlaceOf(ctx context.Context, c *decort.Client, id string) (plan.Place, error) {
	if k.Place == nil {
		return plan.Place{}, nil
	}
	record, err := k.Source.Get(c, ctx, id)
	if errors.Is(err, decort.ErrNotFound) || err == nil && record.Identity().Status.Final() {
		return plan.Place{}, nil
	} else if err != nil {
		return plan.Place{}, err
	}
	return k.Place(ctx, c, record)
}

// StandingOf implements AnyKind.
func (k *Kind[T]) StandingOf(ctx context.Context, c *decort.Client, id string) Standing {
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Standing{}
	}
	return k.Standing.begin(ctx, c, record)()
}

// Administered implements AnyKind.
func (k *Kind[T]) Administered(ctx context.Context, c *decort.Client) (resources []string, err error) {
	records, err := decort.All(ctx, c, k.Source.List, decort.Query{}, func(r T) bool {
		return k.administers(ctx, c, r)
	})
	for _, record := range records {
		resources = append(resources, plan.Resource(k.Slug, record.Key()))
	}
	return resources, err
}

// administers is false where the access lists do not settle it, since no call lets the controller decide.
func (k *Kind[T]) administers(ctx context.Context, c *decort.Client, record T) bool {
	return c.Mode() == decort.Admin || k.Standing != nil && k.Standing(ctx, c, record).Right == decort.AdminRight
}

// destroys reports whether an action costs its subject, whatever its input.
func destroys(offer display.Offer) bool { return offer.Slug == DeleteSlug || offer.Rebuilds }

// action returns one of the kind's own actions, or of the two for protection, or nil.
func (k *Kind[T]) action(mode decort.Mode, slug string) Operation[T] {
	if slug != ProtectSlug && slug != unprotectSlug || operationIn(k.Actions, mode, DeleteSlug) == nil {
		return operationIn(k.Actions, mode, slug)
	}
	return operationIn(ForAdministrators(k.protect(), k.unprotect()), mode, slug)
}

// ProtectionOffers implements AnyKind.
func (k *Kind[T]) ProtectionOffers(c *decort.Client, protected bool) (offers []display.Offer) {
	if k.action(c.Mode(), ProtectSlug) == nil {
		return nil
	}
	offers = append(offers, k.action(c.Mode(), ProtectSlug).describe(c))
	if protected {
		offers[0].Title = "Change protection"
		offers = append(offers, k.action(c.Mode(), unprotectSlug).describe(c))
	}
	return offers
}

// BarByProtection blocks those of a resource's own offers that one of its protections forbids.
func BarByProtection(offers []display.Offer, protections []plan.Protection) {
	forbidding := plan.Forbidding(protections)
	for i, offer := range offers {
		if forbidding != nil && destroys(offer) && !offer.Forbidden && offer.On == (display.Ref{}) {
			offers[i].Blocked = i18n.M("%s is protected.", forbidding.Name)
		}
	}
}

type protectionInput struct {
	// former is zero if the resource has no protection of its own.
	former, to plan.Protection
}

// loadProtection also forbids the form to all but an administrator.
func (k *Kind[T]) loadProtection(f *Form, record T, in *protectionInput) {
	in.to.Resource, in.to.Name = plan.Resource(k.Slug, record.Key()), record.Identity().Name
	if f.err != nil {
		return
	}
	if !k.administers(f.ctx, f.client, record) {
		f.forbidden = i18n.M("This needs the right to administer, and the access lists do not give it to you.")
		f.Reject(form.Fault{Message: f.forbidden})
	} else if f.request.Ledger != nil {
		in.former, f.err = f.request.Ledger.Protection(f.ctx, in.to.Resource)
	}
}

// replace adds the step. Changing a protection that asks for a second person needs one, as lifting it does.
func (in protectionInput) replace(p *plan.Plan, step plan.Step, to *plan.Protection) {
	step.Protect = &plan.ProtectionChange{Resource: in.to.Resource, To: to}
	p.Add(step)
	if in.former.SecondPerson {
		p.Guards.Add(plan.Guards{Protections: []plan.Protection{in.former}})
	}
}

func (k *Kind[T]) protect() Operation[T] {
	return Action[T, protectionInput]{
		Slug: ProtectSlug, Title: "Protect",
		Blocked: func(record T) i18n.Key {
			if record.Identity().Status.Final() {
				return "It has been destroyed."
			}
			return ""
		},
		Form: func(f *Form, record T, in *protectionInput) {
			k.loadProtection(f, record, in)
			f.Text(&in.to.Reason, "reason", "Reason").Default(in.former.Reason).
				Must(func(reason string) bool { return reason != "" }, "Say why it is protected.").
				Hint("It covers what is in it too. Whoever tries to delete, redeploy or roll back any of that sees this reason.")
			f.Bool(&in.to.SecondPerson, "second_person", "Ask for a second person").Default(in.former.SecondPerson).
				Hint("Such a job, and lifting the protection, then wait until another administrator of the account approves.")
			if k.Place != nil && f.err == nil {
				in.to.Place, f.err = k.Place(f.ctx, f.client, record)
			}
		},
		Plan: func(p *plan.Plan, _ T, in protectionInput) error {
			var asked i18n.Message
			if in.former.ID != 0 {
				asked = i18n.YesNo(in.former.SecondPerson)
			}
			step := plan.Do(i18n.M("Protect %s", p.Subject), decort.Call{}, nil).
				Change("Reason", i18n.Raw(in.former.Reason), i18n.Raw(in.to.Reason)).
				Change("Second person", asked, i18n.YesNo(in.to.SecondPerson))
			if len(step.Changes) == 0 {
				return i18n.M(NothingToChange)
			}
			in.replace(p, step.Warn(NotBound), &in.to)
			return nil
		},
	}
}

func (k *Kind[T]) unprotect() Operation[T] {
	return Action[T, protectionInput]{
		Slug: unprotectSlug, Title: "Lift protection", Danger: true, Form: k.loadProtection,
		Plan: func(p *plan.Plan, _ T, in protectionInput) error {
			if in.former.ID == 0 {
				return i18n.M("It has no protection of its own.")
			}
			step := plan.Do(i18n.M("Lift the protection of %s", p.Subject), decort.Call{}, nil).
				Change("Reason", i18n.Raw(in.former.Reason), i18n.Message{})
			in.replace(p, step.Warn("It can then be deleted, also by a job that is waiting now."), nil)
			return nil
		},
	}
}

// guard holds a draft to the protections. What is forbidden whatever the input leaves no form to fill in.
func (d *Draft) guard(ctx context.Context, c *decort.Client, ledger Ledger) error {
	if ledger == nil || d.Forbidden || len(d.Plan.Losses) == 0 {
		return nil
	}
	guards, err := ledger.Guards(ctx, c, d.Plan.Losses)
	forbidding := plan.Forbidding(guards.Protections)
	if err != nil || forbidding == nil {
		d.Plan.Guards = guards
		return err
	}
	d.Refusal = forbidding.Refusal()
	if destroys(d.Offer) {
		guards, err = ledger.Guards(ctx, c, d.Plan.Losses[:1])
	}
	if !d.Form.Valid() || destroys(d.Offer) && plan.Forbidding(guards.Protections) != nil {
		d.Blocked, d.Form, d.Meters = d.Refusal, form.New(nil), nil
	}
	return err
}
