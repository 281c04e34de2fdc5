package sim

// A FloatingIP is an address that a group of VMs share.
type FloatingIP struct {
	Record
}
