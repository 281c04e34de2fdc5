// Package quota measures what accounts and resource groups hold against their limits, and checks that a change fits.
package quota

import (
	"cmp"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// A Quota is the limits of an account or a resource group, and what is held against them.
type Quota struct {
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

// OwnerIn is the owner of what is made in a group.
func OwnerIn(group decort.Group) decort.Owner {
	return decort.Owner{AccountID: group.AccountID, GroupID: group.ID}
}

// Disk is the one limit on disks that a form writes, against their full size.
var Disk = Measure{"Disks", display.GB[float64], decort.Limits.Disk, DiskMax.Of}

// Fullest is the meter that is nearest its limit. It is unlimited if all are.
func (q Quota) Fullest() display.Meter {
	return slices.MaxFunc(q.Meters(), func(a, b display.Meter) int { return cmp.Compare(a.Share(), b.Share()) })
}
