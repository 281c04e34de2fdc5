package decort

import (
	"path"
	"slices"
)

// Starts reports whether an endpoint starts a VM, a balancer or something made of VMs.
func Starts(endpoint string) bool {
	return slices.Contains([]string{"start", "groupStart"}, path.Base(endpoint))
}

// Stops is the opposite of Starts.
func Stops(endpoint string) bool {
	return slices.Contains([]string{"stop", "groupStop"}, path.Base(endpoint))
}
