package quota

import (
	"cmp"
	"slices"

	"decort-console/internal/decort"
)

// This file has the limits that hardware sets, so that pages and history agree on them.

// Hosts are those of a grid's nodes on which a VM can start. The free memory of the others is of no use.
func Hosts(nodes []decort.Node, gid decort.ID) []decort.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n decort.Node) bool {
		return n.GID != gid || n.StackID == 0 || n.OutOfService()
	})
}

// MemoryOf adds up the memory of nodes.
func MemoryOf(hosts []decort.Node) (usedMB, totalMB float64) {
	for _, n := range hosts {
		usedMB += n.UsedRAM()
		totalMB += n.Consumption.Total.RAM
	}
	return usedMB, totalMB
}

// StorageLimitGB is what a SEP has, or else what it or a pool may give out. It is unlimited if neither is known.
func StorageLimitGB(use decort.StorageUse) float64 {
	if known := cmp.Or(max(use.CapacityGB, 0), use.LimitGB); known > 0 {
		return known
	}
	return decort.Unlimited
}
