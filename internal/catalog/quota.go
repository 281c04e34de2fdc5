package catalog

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// A quota is the limits of an account or a resource group, and what is held against them.
type quota struct {
	holder i18n.Message
	limits *decort.Limits
	held   decort.Usage
}

// A measure is one thing that has a quota.
type measure struct {
	label i18n.Key
	show  func(float64) resource.Value
	limit func(decort.Limits) float64
	of    func(decort.Usage) float64
}

// Disks have two measures, and it is not known which one a platform enforces (ACC-4).
var (
	cpuMeasure      = measure{"vCPUs", resource.Count[float64], func(l decort.Limits) float64 { return l.CPU }, func(u decort.Usage) float64 { return u.CPU }}
	ramMeasure      = measure{"Memory", resource.MB[float64], func(l decort.Limits) float64 { return l.RAM }, func(u decort.Usage) float64 { return u.RAM }}
	diskMaxMeasure  = measure{"Disks, full size", resource.GB[float64], diskMaxLimit, func(u decort.Usage) float64 { return u.DiskMax }}
	diskUsedMeasure = measure{"Disks, space used", resource.GB[float64], func(l decort.Limits) float64 { return l.DiskUsed }, func(u decort.Usage) float64 { return u.DiskUsed }}
	ipMeasure       = measure{"Public addresses", resource.Count[float64], func(l decort.Limits) float64 { return l.PublicIPs }, func(u decort.Usage) float64 { return u.PublicIPs }}
	trafficMeasure  = measure{"Traffic", resource.GB[float64], func(l decort.Limits) float64 { return l.Traffic }, func(u decort.Usage) float64 { return u.Traffic }}
	gpuMeasure      = measure{"GPUs", resource.Count[float64], func(l decort.Limits) float64 { return l.GPUs }, func(u decort.Usage) float64 { return u.GPUs }}

	measures = []measure{cpuMeasure, ramMeasure, diskMaxMeasure, diskUsedMeasure, ipMeasure, trafficMeasure, gpuMeasure}
)

func diskMaxLimit(l decort.Limits) float64 {
	if l.DiskMax == nil {
		return decort.Unlimited
	}
	return *l.DiskMax
}

func (q quota) meter(m measure, change float64) resource.Meter {
	meter := resource.Meter{Label: i18n.M(m.label), Used: m.of(q.held), Change: change, Limit: decort.Unlimited, Show: m.show}
	if q.limits != nil {
		meter.Limit = m.limit(*q.limits)
	}
	return meter
}

// meters shows every measure, for a page.
func (q quota) meters() []resource.Meter {
	meters := make([]resource.Meter, len(measures))
	for i, m := range measures {
		meters[i] = q.meter(m, 0)
	}
	return meters
}

// readQuotas reads, side by side, the quotas that apply to an owner. One that the caller may not see is left to the controller.
func readQuotas(c *decort.Client, ctx context.Context, owner decort.Owner) ([]quota, error) {
	var account decort.Account
	var group decort.Group
	var ofAccount, ofGroup decort.Consumption
	var reads errgroup.Group
	read := func(f func() error) {
		reads.Go(func() error {
			if err := f(); !errors.Is(err, decort.ErrForbidden) && !errors.Is(err, decort.ErrNotFound) && !errors.Is(err, decort.ErrNoRoute) {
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
	var quotas []quota
	if group.ID != 0 {
		quotas = append(quotas, quota{i18n.M("resource group %s", group.Name), group.Limits, ofGroup.Held()})
	}
	if account.ID != 0 {
		quotas = append(quotas, quota{i18n.M("account %s", account.Name), account.Limits, ofAccount.Held()})
	}
	return quotas, err
}

// A demand is how much of a measure a form asks for, and the field to blame if there is no room.
type demand struct {
	measure
	amount int
	field  string
}

// needQuota shows, for each demand, the quota with the least room, and faults the field of one that does not fit.
func needQuota(f *resource.Form, owner decort.Owner, demands ...demand) {
	if owner.AccountID == 0 {
		return
	}
	needRoom(f, resource.Load(f, readQuotas, owner), demands)
}

func needRoom(f *resource.Form, quotas []quota, demands []demand) {
	if len(quotas) == 0 {
		return
	}
	for _, d := range demands {
		tightest, meter := quotas[0], quotas[0].meter(d.measure, float64(d.amount))
		for _, q := range quotas[1:] {
			if m := q.meter(d.measure, float64(d.amount)); m.Limit >= 0 && (meter.Limit < 0 || m.Limit-m.Used < meter.Limit-meter.Used) {
				tightest, meter = q, m
			}
		}
		meter.Label = i18n.M("%s (%s)", d.label, tightest.holder)
		f.Show(meter)
		if over := meter.Over(); over > 0 {
			f.Reject(form.Fault{Field: d.field, Message: i18n.M("Over the quota of %s. %s: the limit is %s, and this needs %s more.",
				tightest.holder, d.label, d.show(meter.Limit).Message(), d.show(over).Message())})
		}
	}
}

// ownerIn is the owner of what is made in a group.
func ownerIn(group decort.Group) decort.Owner {
	return decort.Owner{AccountID: group.AccountID, GroupID: group.ID}
}
