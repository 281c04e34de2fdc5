package display

import (
	"slices"

	"decort-console/internal/decort"
)

// An AddressUse is what an address of a network is taken for.
type AddressUse int

// The uses, in the order in which they are drawn.
const (
	UsedByVM AddressUse = iota
	// UsedByNetwork is the gateway, the network's own two addresses, routers, balancers and floating IPs.
	UsedByNetwork
	KeptForAccount
	Excluded
	Free
	addressUses
)

// An AddressRun is neighbouring addresses with one use.
type AddressRun struct {
	decort.IPRange
	Use AddressUse
}

// An AddressTally counts addresses by their use.
type AddressTally [addressUses]int

// An AddressMap tells the use of every address of a network. Its size grows with what is taken, not with the network.
type AddressMap struct {
	Network decort.IPRange
	runs    []AddressRun
}

// NewAddressMap takes every address that is not in taken to be free.
func NewAddressMap(network decort.IPRange, taken map[decort.IPv4]AddressUse) *AddressMap {
	m := &AddressMap{Network: network}
	var ips []decort.IPv4
	for ip := range taken {
		if network.Has(ip) {
			ips = append(ips, ip)
		}
	}
	slices.Sort(ips)
	next := network.First
	for _, ip := range ips {
		m.extend(next, ip-1, Free)
		m.extend(ip, ip, taken[ip])
		next = ip + 1
	}
	m.extend(next, network.Last, Free)
	return m
}

func (m *AddressMap) extend(first, last decort.IPv4, use AddressUse) {
	switch n := len(m.runs); {
	case last < first:
	case n > 0 && m.runs[n-1].Use == use:
		m.runs[n-1].Last = last
	default:
		m.runs = append(m.runs, AddressRun{decort.IPRange{First: first, Last: last}, use})
	}
}

// Runs lists, in order, the runs in a part of the network, cut to fit it.
func (m *AddressMap) Runs(part decort.IPRange) (runs []AddressRun) {
	from, _ := slices.BinarySearchFunc(m.runs, part.First, func(run AddressRun, ip decort.IPv4) int {
		return int(run.Last - ip)
	})
	for _, run := range m.runs[from:] {
		run.IPRange = run.Within(part)
		if run.Len() == 0 {
			break
		}
		runs = append(runs, run)
	}
	return runs
}

// Ranges lists, in order, the addresses that have a use.
func (m *AddressMap) Ranges(use AddressUse) (ranges []decort.IPRange) {
	for _, run := range m.runs {
		if run.Use == use {
			ranges = append(ranges, run.IPRange)
		}
	}
	return ranges
}

// Tally counts the addresses in a part of the network.
func (m *AddressMap) Tally(part decort.IPRange) (tally AddressTally) {
	for _, run := range m.Runs(part) {
		tally[run.Use] += run.Len()
	}
	return tally
}
