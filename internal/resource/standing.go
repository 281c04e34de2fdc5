package resource

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// A Standing is what bears on every action on a resource, and is not in its own state. The zero value bars nothing.
type Standing struct {
	// Right is the caller's. It is NoRight where the access lists do not settle it, and the controller decides.
	Right decort.Right
	// Suspended says that its account or resource group is out of service, and links to that.
	Suspended display.Value
	// Halted is set if that keeps the caller from changing it.
	Halted bool
	// Manager names the cluster or service of which it is a part, and links to that if it can.
	Manager display.Value
}

// A StandingReader leaves out what it cannot read.
type StandingReader[T any] func(context.Context, *decort.Client, T) Standing

// begin reads beside whatever the caller does next. The function that it returns waits for the result.
func (read StandingReader[T]) begin(ctx context.Context, c *decort.Client, record T) func() Standing {
	if read == nil {
		return func() Standing { return Standing{} }
	}
	return inBackground(ctx, func() Standing { return read(ctx, c, record) })
}

// lacks says which right the caller lacks, or nothing.
func (s Standing) lacks(needed decort.Right) i18n.Message {
	switch {
	case s.Right == decort.ReadRight:
		return i18n.M("You may only read here. Ask an administrator of the account for the right to change things.")
	case s.Right == decort.WriteRight && needed == decort.AdminRight:
		return i18n.M("This needs the right to administer. Yours is to read and change.")
	}
	return i18n.Message{}
}

// bar blocks an offer that the standing rules out. Its reasons come before those of the resource's own state.
// In what is suspended, things can still be removed and secrets read. A reader may export.
func (s Standing) bar(offer display.Offer) display.Offer {
	switch lacking := s.lacks(offer.Needs); {
	case !lacking.IsZero() && offer.SecretAccess != display.Export:
		offer.Blocked, offer.Forbidden = lacking, true
	case offer.LeftToManager && !s.Manager.IsZero():
		offer.Blocked, offer.DoneAt = i18n.M("It is a part of %s. Make the change there.",
			s.Manager.Text), s.Manager.Link
	case s.Halted && (!offer.Danger || offer.Rebuilds) && offer.SecretAccess == "":
		offer.Blocked = s.Suspended.Text
	}
	return offer
}

// Bar blocks those of the offers that the standing rules out.
func (s Standing) Bar(offers []display.Offer) []display.Offer {
	for i, offer := range offers {
		offers[i] = s.bar(offer)
	}
	return offers
}

// Notices are what every tab of the resource's page says of it. Each has a tone, and may have a link.
func (s Standing) Notices() (notices []display.Value) {
	if !s.Suspended.IsZero() {
		notices = append(notices, display.Value{Text: s.Suspended.Text, Link: s.Suspended.Link, Tone: display.Caution})
	}
	if s.Right == decort.ReadRight {
		notices = append(notices, display.Value{Text: s.lacks(decort.WriteRight), Tone: display.Idle})
	}
	if !s.Manager.IsZero() {
		notices = append(notices, display.Value{Link: s.Manager.Link, Tone: display.Idle,
			Text: i18n.M("It is a part of %s, and is deleted and restored with that.", s.Manager.Text)})
	}
	return notices
}

// refusalOf is why an offer is blocked, as an error. One for lack of a right is decort.ErrForbidden too.
func refusalOf(reason i18n.Message, forbidden bool) error {
	if forbidden {
		return forbiddenError{reason}
	}
	return reason
}

type forbiddenError struct{ reason i18n.Message }

func (e forbiddenError) Error() string   { return e.reason.Error() }
func (e forbiddenError) Unwrap() []error { return []error{e.reason, decort.ErrForbidden} }

// NeedRight forbids the form's action to one who may only read a record that it changes.
func NeedRight[T any](f *Form, read StandingReader[T], record T) {
	if f.err != nil || f.Admin() {
		return
	}
	if lacking := read(f.ctx, f.client, record).lacks(decort.WriteRight); !lacking.IsZero() {
		f.forbidden = lacking
		f.Reject(form.Fault{Message: lacking})
	}
}
