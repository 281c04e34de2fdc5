package sim

// A VGPU is a slice of a graphics card.
type VGPU struct {
	Record
}
