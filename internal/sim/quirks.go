package sim

import (
	"strings"
	"time"
)

// Quirks turn the simulator's guesses the other way, to play a controller on which they are wrong.
// The zero value has none.
type Quirks struct {
	// PagesFromZero makes page 1 the second, and CountsOnePage makes entryCount the rows of the page.
	PagesFromZero, CountsOnePage bool
	// CreatorWithoutIssuer and ClockBehind change who is said to have made an object, and when.
	CreatorWithoutIssuer bool
	ClockBehind          time.Duration
	// TasksNameNobody leaves a task's updatedBy empty.
	TasksNameNobody bool
	// NewGroupsHavePolicies attaches every storage policy to a new group.
	NewGroupsHavePolicies bool

	// These change what a running VM allows, and what it shows after a resize that answered 202.
	ShrinksRunningRAM, DetachNeedsStop, DeletesRunningVMs, HidesPendingSize bool
	// These change what becomes of a VM's forwards.
	ForwardsKeepOldAddress, DestroyDropsForwards bool
	// These change what a cluster's delete takes along.
	ClusterLeavesNetwork, ClusterTakesDisks bool

	// These change how limits are set and enforced.
	GroupUpdateLiftsLimits, ZeroIsUnlimited, QuotaSkipsStoppedVMs bool
	// These change what counts as used.
	StoppedVMsConsume, DeletedVMsReserve, DisksCountByUse bool
}

func (q Quirks) creation(s Stamp) Stamp {
	if q.CreatorWithoutIssuer {
		s.By, _, _ = strings.Cut(s.By, "@")
	}
	s.At = s.At.Add(-q.ClockBehind)
	return s
}
