package handlers

import (
	"maps"
	"net/http"
	"time"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// The names of the fields that schedule a job. In HTML they have the prefix that all our own fields have.
const (
	runAtField = "run_at"
	zoneField  = "time_zone"
	ownPrefix  = "_"
)

const furthestAhead = 366 * 24 * time.Hour

// takeLater takes the time at which to run out of the input. HTML asks for it only when a box is ticked.
func (sub *submission) takeLater(prefix string) {
	sub.timing = form.New(maps.Clone(sub.Input))
	wanted := sub.Input.Has(runAtField) || sub.Input.Has(zoneField)
	if prefix == ownPrefix {
		sub.timing.Bool(&wanted, prefix+"later", "Run it later")
		sub.take(prefix + "later")
	}
	sub.take(prefix + runAtField)
	sub.take(prefix + zoneField)
	if sub.Behind = wanted; !wanted {
		return
	}
	var zone *time.Location
	named := sub.timing.Zone(&zone, prefix+zoneField, "Time zone").Example("Europe/Moscow")
	if prefix != ownPrefix { // a script may give an offset instead
		named.Optional()
	}
	if named.OK() {
		sub.Later.Zone = zone.String()
	}
	sub.timing.Moment(&sub.Later.At, prefix+runAtField, "When", zone)
}

// checkLater faults a time that is past or too far off, and warns if the caller's sign-in will not last until then.
func (s *Server) checkLater(r *http.Request, sub *submission, p *plan.Plan) {
	if sub.Later.IsZero() {
		return
	}
	fields := sub.timing.Fields()
	at := fields[len(fields)-1]
	switch end, known := s.Auth.Lasts(callerOf(r).signIn); {
	case time.Until(sub.Later.At) < 0:
		at.Error = i18n.M("That time has passed.")
	case time.Until(sub.Later.At) > furthestAhead:
		at.Error = i18n.M("Choose a time within a year.")
	case !known:
		p.Warn("It is not known whether your sign-in will last until then. If it does not, the job runs only if you sign in again within %s minutes of its time.", s.Jobs.Timing.Late.Minutes())
	case !end.IsZero() && end.Before(sub.Later.At):
		p.Warn("Your sign-in ends at %s, before then. The job runs only if you sign in again within %s minutes of its time.",
			plan.Later{At: end.In(sub.Later.At.Location()), Zone: sub.Later.Zone}, s.Jobs.Timing.Late.Minutes())
	}
}
