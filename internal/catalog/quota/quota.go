// Package quota measures what accounts and resource groups hold against their limits, and checks that a change fits.
package quota

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// A Quota is the limits of an account or a resource group, and what is held against them.
type Quota struct {
	holder i18n.Message
	Limits *decort.Limits
	Held   decort.Usage
}

// A Measure is one thing that has a quota.
type Measure struct {
	Label i18n.Key
	Show  func(float64) display.Value
	limit func(decort.Limits) float64
	Of    func(decort.Usage) float64
}

// What has a quota. Disks have two measures, and it is not known which one a platform enforces.
var (
	CPU = Measure{"vCPUs", display.Count[float64], func(l decort.Limits) float64 { return l.CPU },
		func(u decort.Usage) float64 { return u.CPU }}
	RAM = Measure{"Memory", display.MB[float64], func(l decort.Limits) float64 { return l.RAM },
		func(u decort.Usage) float64 { return u.RAM }}
	DiskMax = Measure{"Disks, full size", display.GB[float64], diskMaxLimit, func(u decort.Usage) float64 {
		return u.DiskMax
	}}
	DiskUsed = Measure{"Disks, space used", display.GB[float64], func(l decort.Limits) float64 { return l.DiskUsed },
		func(u decort.Usage) float64 { return u.DiskUsed }}
	PublicIPs = Measure{"Public addresses", display.Count[float64], func(l decort.Limits) float64 {
		return l.PublicIPs
	}, func(u decort.Usage) float64 { return u.PublicIPs }}
	Traffic = Measure{"Traffic", display.GB[float64], func(l decort.Limits) float64 { return l.Traffic },
		func(u decort.Usage) float64 { return u.Traffic }}
	GPUs = Measure{"GPUs", display.Count[float64], func(l decort.Limits) float64 { return l.GPUs },
		func(u decort.Usage) float64 { return u.GPUs }}

	// Measures are all of them, in the order in which pages show them.
	Measures = []Measure{CPU, RAM, DiskMax, DiskUsed, PublicIPs, Traffic, GPUs}
)

func diskMaxLimit(l decort.Limits) float64 {
	if l.DiskMax == nil {
		return decort.Unlimited
	}
	return *l.DiskMax
}

// Meter shows one measure against its limit, with a planned change.
func (q Quota) Meter(m Measure, change float64) display.Meter {
	meter := display.Meter{Label: i18n.M(m.Label), Used: m.Of(q.Held), Change: change,
		Limit: decort.Unlimited, Show: m.Show}
	if q.Limits != nil {
		meter.Limit = m.limit(*q.Limits)
	}
	return meter
}

// Meters shows every measure, for a page.
func (q Quota) Meters() []display.Meter {
	meters := make([]display.Meter, len(Measures))
	for i, m := range Measures {
		meters[i] = q.Meter(m, 0)
	}
	return meters
}

// readQuotas reads, side by side, the quotas that apply to an owner.
// One that the caller may not see is left to the controller.
func readQuotas(c *decort.Client, ctx context.Context, owner decort.Owner) ([]Quota, error) {
	var account decort.Account
	var group decort.Group
	var ofAccount, ofGroup decort.Consumption
	var reads errgroup.Group
	read := func(f func() error) {
		reads.Go(func() error {
			if err := f(); !errors.Is(err, decort.ErrForbidden) && !errors.Is(err, decort.ErrNotFound) &&
				!errors.Is(err, decort.ErrNoRoute) {
				return err
			}
			return nil
		})
	}
	read(func() (err error) { account, err = c.Account(ctx, owner.AccountID); return })
	read(func() (err error) { ofAccount, err = c.AccountConsumption(ctx, owner.AccountID); return })
	if owner.GroupID != 0 {
		read(func() (err error) { group, err = c.Group(ctx, owner.GroupID); return })
		read(func() (err error) { ofGroup, err = c.GroupConsumption(ctx, owner.GroupID); return })
	}
	err := reads.Wait()
	var quotas []Quota
	if group.ID != 0 {
		quotas = append(quotas, Quota{i18n.M("resource group %s", group.Name), group.Limits, ofGroup.Held()})
	}
	if account.ID != 0 {
		quotas = append(quotas, Quota{i18n.M("account %s", account.Name), account.Limits, ofAccount.Held()})
	}
	return quotas, err
}

// A Demand is how much of a measure a form asks for, and the field to blame if there is no room.
type Demand struct {
	measure Measure
	Amount  int
	field   string
}

// Demand asks for an amount of the measure, on behalf of a form's field.
func (m Measure) Demand(amount int, field string) Demand { return Demand{m, amount, field} }

// Need shows, for each demand, the quota with the least room, and faults the field of one that does not fit.
func Need(f *resource.Form, owner decort.Owner, demands ...Demand) {
	if owner.AccountID == 0 {
		return
	}
	needRoom(f, resource.Load(f, readQuotas, owner), demands)
}

func needRoom(f *resource.Form, quotas []Quota, demands []Demand) {
	if len(quotas) == 0 {
		return
	}
	for _, d := range demands {
		tightest, meter := quotas[0], quotas[0].Meter(d.measure, float64(d.Amount))
		for _, q := range quotas[1:] {
			if m := q.Meter(d.measure, float64(d.Amount)); m.Limit >= 0 &&
				(meter.Limit < 0 || m.Limit-m.Used < meter.Limit-meter.Used) {
				tightest, meter = q, m
			}
		}
		meter.Label = i18n.M("%s (%s)", d.measure.Label, tightest.holder)
		f.Show(meter)
		if over := meter.Over(); over > 0 {
			f.Reject(form.Fault{Field: d.field,
				Message: i18n.M("Over the quota of %s. %s: the limit is %s, and this needs %s more.",
					tightest.holder, d.measure.Label, d.measure.Show(meter.Limit).Message(),
					d.measure.Show(over).Message())})
		}
	}
}

// OwnerIn is the owner of what is made in a group.
func OwnerIn(group decort.Group) decort.Owner {
	return decort.Owner{AccountID: group.AccountID, GroupID: group.ID}
}

// Disk is the one limit on disks that a form writes, against their full size.
var Disk = Measure{"Disks", display.GB[float64], decort.Limits.Disk, DiskMax.Of}

// NeedInGroup is Need for what the account holds already.
func NeedInGroup(f *resource.Form, group decort.Group, demands ...Demand) {
	if use, ok := resource.LoadIfAllowed(f, (*decort.Client).GroupConsumption, group.ID); ok {
		needRoom(f, []Quota{{i18n.M("resource group %s", group.Name), group.Limits, use.Held()}}, demands)
	}
}
