package quota

import (
	"cmp"
	"context"
	"math"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"

	"golang.org/x/sync/errgroup"
)

// A Demand is how much of a measure a form asks for, and the field to blame if there is no room.
type Demand struct {
	measure Measure
	Amount  int
	field   string
	// groupOnly is set for what the account holds already.
	groupOnly bool
}

// Demand asks for an amount of the measure, on behalf of the field in which less can be asked for.
// If there is none, the field is empty, and the fault is the whole form's.
func (m Measure) Demand(amount int, field string) Demand {
	return Demand{measure: m, Amount: amount, field: field}
}

// InGroupOnly makes it a demand for what the account holds already, such as an existing disk.
func (d Demand) InGroupOnly() Demand {
	d.groupOnly = true
	return d
}

func (d Demand) addTo(growth *decort.Usage) {
	amounts := map[i18n.Key]*float64{CPU.Label: &growth.CPU, RAM.Label: &growth.RAM, DiskMax.Label: &growth.DiskMax,
		PublicIPs.Label: &growth.PublicIPs, GPUs.Label: &growth.GPUs}
	if amount, ok := amounts[d.measure.Label]; ok && !d.groupOnly {
		*amount += float64(d.Amount)
	}
}

// An applying quota is one that a change must fit.
type applying struct {
	Quota
	holder i18n.Message
	// of has no group for the account's own.
	of decort.Owner
	// claims are those of unfinished jobs.
	claims []plan.Claim
}

// reader reads, side by side, the quotas that apply to an owner. One that the caller may not see is left to the
// controller. Claims are read before use, so that a job which ends in between is not missed by both.
func reader(f *resource.Form) func(*decort.Client, context.Context, decort.Owner) ([]applying, error) {
	return func(c *decort.Client, ctx context.Context, owner decort.Owner) (quotas []applying, err error) {
		claims, err := f.Claims(ctx, owner.AccountID)
		if err != nil {
			return nil, err
		}
		var account decort.Account
		var group decort.Group
		var ofAccount, ofGroup decort.Consumption
		var reads errgroup.Group
		reads.Go(func() (err error) { account, err = c.Account(ctx, owner.AccountID); return decort.UnlessHidden(err) })
		reads.Go(func() (err error) {
			ofAccount, err = c.AccountConsumption(ctx, owner.AccountID)
			return decort.UnlessHidden(err)
		})
		if owner.GroupID != 0 {
			reads.Go(func() (err error) { group, err = c.Group(ctx, owner.GroupID); return decort.UnlessHidden(err) })
			reads.Go(func() (err error) {
				ofGroup, err = c.GroupConsumption(ctx, owner.GroupID)
				return decort.UnlessHidden(err)
			})
		}
		err = reads.Wait()
		if group.ID != 0 {
			quotas = append(quotas, applying{Quota{group.Limits, ofGroup.Held()},
				i18n.M("resource group %s", group.Name), owner, claims})
		}
		if account.ID != 0 {
			quotas = append(quotas, applying{Quota{account.Limits, ofAccount.Held()},
				i18n.M("account %s", account.Name), decort.Owner{AccountID: account.ID}, claims})
		}
		return quotas, err
	}
}

// Prefetch begins to read what Need will, for a form that has other things to read first.
func Prefetch(f *resource.Form, owner decort.Owner) {
	if owner.AccountID != 0 {
		resource.Prefetch(f, reader(f), owner)
	}
}

// Need claims the demands for the plan. For each it shows the quota with the least room, and faults the field
// if it does not fit beside what is in use and what unfinished jobs have claimed.
func Need(f *resource.Form, owner decort.Owner, demands ...Demand) {
	if owner.AccountID == 0 {
		return
	}
	quotas := resource.Load(f, reader(f), owner)
	for _, d := range demands {
		d.addTo(&f.Growth)
		var needs []need
		for _, q := range quotas {
			if q.of.GroupID != 0 || !d.groupOnly {
				needs = append(needs, q.claim(f, d))
			}
		}
		if f.OneOfMany() { // another quota may have less room for them all
			for _, n := range needs {
				n.show(f, d)
			}
		} else if len(needs) > 0 {
			slices.MinFunc(needs, func(a, b need) int { return cmp.Compare(a.room, b.room) }).show(f, d)
		}
	}
}

// Total adds up the demands for each measure, on behalf of one field.
func Total(field string, demands ...Demand) (totals []Demand) {
	for _, d := range demands {
		if i := slices.IndexFunc(totals, func(t Demand) bool { return t.measure.Label == d.measure.Label }); i >= 0 {
			totals[i].Amount += d.Amount
		} else {
			totals = append(totals, d.measure.Demand(d.Amount, field))
		}
	}
	return totals
}

// ShareOf is the part of the claims for a Total that some of its demands make.
func ShareOf(claims []plan.Claim, demands ...Demand) (share []plan.Claim) {
	for _, d := range demands {
		for _, claim := range claims {
			if claim.Measure == d.measure.Label && d.Amount > 0 {
				claim.Amount = float64(d.Amount)
				share = append(share, claim)
			}
		}
	}
	return share
}

// NeedInNew faults a field if demands do not fit the limits that a group is to be made with.
func NeedInNew(f *resource.Form, limits *decort.Limits, field string, demands ...Demand) {
	for _, d := range demands {
		if meter := (Quota{Limits: limits}).Meter(d.measure, float64(d.Amount)); meter.Over() > 0 {
			f.Reject(form.Fault{Field: field, Message: i18n.M("%s: the limit is %s, and this needs %s more.",
				d.measure.Label, d.measure.Show(meter.Limit).Message(), d.measure.Show(meter.Over()).Message())})
		}
	}
}

// NeedInGroup is Need for what the account holds already.
func NeedInGroup(f *resource.Form, group decort.Group, demands ...Demand) {
	for i, d := range demands {
		demands[i] = d.InGroupOnly()
	}
	Need(f, OwnerIn(group), demands...)
}

// A need is a demand on one quota.
type need struct {
	holder i18n.Message
	meter  display.Meter
	// claimed is the part of the meter's use that unfinished jobs are still to take.
	claimed, room float64
}

func (q applying) claim(f *resource.Form, d Demand) need {
	limit := plan.Limit{AccountID: q.of.AccountID, GroupID: q.of.GroupID, Measure: d.measure.Label}
	n := need{holder: q.holder, meter: q.Meter(d.measure, float64(d.Amount)), claimed: plan.Claimed(q.claims, limit),
		room: math.Inf(1)}
	n.meter.Used += n.claimed
	if n.meter.Limit >= 0 {
		n.room = n.meter.Limit - n.meter.Used
	}
	if inAll := f.Claim(plan.Claim{Limit: limit, Amount: n.meter.Change, Room: n.room}); d.Amount > 0 {
		n.meter.Change = inAll
	}
	return n
}

func (n need) show(f *resource.Form, d Demand) {
	words := func(amount float64) i18n.Message { return d.measure.Show(amount).Message() }
	n.meter.Label = i18n.M("%s (%s)", d.measure.Label, n.holder)
	refusal := i18n.M("Over the quota of %s. %s: the limit is %s, and this needs %s more.",
		n.holder, d.measure.Label, words(n.meter.Limit), words(n.meter.Over()))
	if n.claimed > 0 {
		n.meter.Label = i18n.M("%s, with %s for unfinished jobs", n.meter.Label, words(n.claimed))
		refusal = i18n.M("%s Jobs that have not finished take %s of it.", refusal, words(n.claimed))
	}
	f.Show(n.meter)
	if n.meter.Over() > 0 {
		f.Reject(form.Fault{Field: d.field, Message: refusal})
	}
}
