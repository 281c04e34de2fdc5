// Package history holds what the console remembers of the cloud, as plain data: use over time, capacity and changes.
// It does no I/O and reads no clock.
package history

import (
	"math"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Measure is something whose use is added up. Its number is its place in stored Amounts, so add only at the end.
type Measure int

// The measures. What is reserved includes what runs.
const (
	CPU Measure = iota
	CPUReserved
	RAM
	RAMReserved
	Disk
	DiskUsed
	PublicIPs
	GPUs
	GPUsReserved
	Traffic
	measureCount
)

// Measures are all of them, in the order of reports.
var Measures = []Measure{CPU, CPUReserved, RAM, RAMReserved, Disk, DiskUsed, PublicIPs, GPUs, GPUsReserved, Traffic}

var measureNames = [measureCount]struct {
	key   string
	title i18n.Key
}{
	{"cpu_hours", "vCPU-hours, running"}, {"cpu_reserved_hours", "vCPU-hours, reserved"},
	{"ram_gb_hours", "Memory GB-hours, running"}, {"ram_reserved_gb_hours", "Memory GB-hours, reserved"},
	{"disk_gb_hours", "Disk GB-hours, full size"}, {"disk_used_gb_hours", "Disk GB-hours, space used"},
	{"public_ip_hours", "Public address-hours"},
	{"gpu_hours", "GPU-hours, running"}, {"gpu_reserved_hours", "GPU-hours, reserved"},
	{"traffic_gb", "Traffic, GB"},
}

// Key is its name in JSON, and in stored prices.
func (m Measure) Key() string { return measureNames[m].key }

// Title names it with its unit.
func (m Measure) Title() i18n.Key { return measureNames[m].title }

// Amounts is use over some sampled Hours. It is stored as JSON, which must stay readable.
type Amounts struct {
	Hours float64               `json:"hours"`
	Of    [measureCount]float64 `json:"of"`
	// Pools divides Disk.
	Pools map[decort.PoolName]float64 `json:"pools,omitempty"`
}

// InOneHour is what a consumption comes to if it lasts an hour. Traffic is not a level, and is left out.
func InOneHour(c decort.Consumption) Amounts {
	const mbInGB = 1024
	held := c.Held()
	a := Amounts{Hours: 1, Pools: map[decort.PoolName]float64{}}
	a.Of = [measureCount]float64{CPU: c.Consumed.CPU, CPUReserved: held.CPU, RAM: c.Consumed.RAM / mbInGB,
		RAMReserved: held.RAM / mbInGB, Disk: held.DiskMax, DiskUsed: held.DiskUsed, PublicIPs: held.PublicIPs,
		GPUs: c.Consumed.GPUs, GPUsReserved: held.GPUs}
	for _, pool := range c.ByPool() {
		a.Pools[pool.Name] = pool.DiskMax
	}
	return a
}

// Add adds another, so many times.
func (a *Amounts) Add(other Amounts, times float64) {
	a.Hours = trimmed(a.Hours + other.Hours*times)
	for m, amount := range other.Of {
		a.Of[m] = trimmed(a.Of[m] + amount*times)
	}
	if a.Pools == nil {
		a.Pools = map[decort.PoolName]float64{}
	}
	for pool, amount := range other.Pools {
		a.Pools[pool] = trimmed(a.Pools[pool] + amount*times)
	}
}

// trimmed drops the digits that are only noise, which would double the size of what is stored.
func trimmed(amount float64) float64 { return math.Round(amount*1e7) / 1e7 }

// An AccountUse is an account's Amounts, with those of its groups. It is stored as JSON, which must stay readable.
type AccountUse struct {
	Amounts
	Groups map[decort.ID]Amounts `json:"groups,omitempty"`
}

// Usage is by the ID of an account.
type Usage map[decort.ID]AccountUse

// Platform stands in a Usage for all accounts together.
const Platform decort.ID = 0

// Add adds to one account's use, so many times.
func (u Usage) Add(account decort.ID, more AccountUse, times float64) {
	sum := u[account]
	sum.Add(more.Amounts, times)
	if sum.Groups == nil {
		sum.Groups = map[decort.ID]Amounts{}
	}
	for id, amounts := range more.Groups {
		group := sum.Groups[id]
		group.Add(amounts, times)
		sum.Groups[id] = group
	}
	u[account] = sum
}

// A Holder is an account or a group as it was last seen. It outlasts them, as their use does.
type Holder struct {
	// GroupID is 0 for an account.
	AccountID, GroupID decort.ID
	Name               string
	// Traffic is the reading of the platform's counter.
	Traffic float64
}

// TrafficSince takes a fall of the counter for its reset.
func (h Holder) TrafficSince(former Holder) float64 {
	if h.Traffic < former.Traffic {
		return h.Traffic
	}
	return h.Traffic - former.Traffic
}
