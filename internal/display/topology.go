package display

// A TopologyNetwork is a network in a picture, with what has an address in it and the networks that it leads to.
type TopologyNetwork struct {
	Place TopologyItem
	// Members are drawn in this order. One that is in several networks is a member of each.
	Members []TopologyItem
	Below   []TopologyNetwork
}

// A TopologyItem is one resource in a picture.
type TopologyItem struct {
	Icon string
	// Name has the link, and State is a badge.
	Name, State Value
	Address     string
}
