package sim

// Media is what a VM boots from, and the copies that were made of it.
type Media struct {
	CD *Image
}

type mediaWire struct {
	BootOrder      []string  `json:"bootOrder"`
	CloneReference int       `json:"cloneReference"`
	Clones         emptyList `json:"clones"`
	SnapSets       emptyList `json:"snapSets"`
}

func (vm *VM) mediaWire() mediaWire { return mediaWire{BootOrder: []string{"hd", "cdrom"}} }
