package main

// measureLarge times lists of 100,000 VMs.
func measureLarge(r *rig) {
	measureList(r)
}
