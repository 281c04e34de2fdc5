package tenancy

import (
	"math"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// leastDiskQuota is the smallest limit on disks that the controller's ancestor takes, in GB.
const leastDiskQuota = 10

// addUpdate adds a step whose call is the update of an account or a group, with the quotas that it changes. Such a call
// may lift a quota that it does not name, so they are all read back.
func addUpdate(p *plan.Plan, holder decort.Holder, step plan.Step, changed decort.Quotas) error {
	was := holder.Allowed()
	after, sent := was.QuotasAfter(changed), changed
	if _, resendsAll := holder.(decort.Account); resendsAll {
		if was.Limits == nil {
			return i18n.M("The platform does not report the account's quotas, and this change could lift them.")
		}
		sent = after
		step = showRounding(step, was.Limits, changed)
	}
	p.Add(step.Advise(doubtsAbout(sent)),
		plan.Verify(i18n.M("Check all its quotas"), holder.Meets(decort.Terms{Quotas: &after})).
			Advise(i18n.M("Its quotas are not as they should be. Look at each, as one may have been lifted.")))
	return nil
}

// showRounding shows what resending does to a fractional limit.
func showRounding(step plan.Step, was *decort.Limits, changed decort.Quotas) plan.Step {
	for _, s := range accountQuotas {
		if limit := limitOf(s.Measure, was); *s.slot(&changed) == nil {
			step = step.Change(s.Label, i18n.Raw(s.spell(limit)), i18n.Raw(s.spell(math.Ceil(limit))))
		}
	}
	return step
}

// doubtsAbout names the limits that the platform may refuse.
func doubtsAbout(sent decort.Quotas) i18n.Message {
	var doubts []i18n.Message
	for _, s := range groupQuotas {
		switch limit := *s.slot(&sent); {
		case limit == nil || *limit == decort.Unlimited:
		case *limit == 0:
			doubts = append(doubts, i18n.M("%s: the platform may take no quota of 0. Raise it, or lift it.", s.Label))
		case limit == sent.Disk && *limit < leastDiskQuota:
			doubts = append(doubts, i18n.M("The platform may take no disk quota under %s.", i18n.GB(leastDiskQuota)))
		}
	}
	return i18n.Sentences(doubts...)
}
