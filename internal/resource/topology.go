package resource

// A Segment is a network in a picture, with what has an address in it and the networks that it leads to.
type Segment struct {
	Place Spot
	// Members are drawn in this order. One that is in several networks is a member of each.
	Members []Spot
	Below   []Segment
}

// A Spot is one resource in a picture.
type Spot struct {
	Icon string
	// Name has the link, and State is a badge.
	Name, State Value
	Address     string
}
