package plan

// A Named is an object whose name is its ID, so that it is known before the object exists.
type Named struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// CreateNamed adds a step that makes such an object. The step's Until is what proves it, should the reply be lost.
func (p *Plan) CreateNamed(kind, name string, step Step) {
	step.MakesNamed = Named{kind, name}
	p.Add(step)
	p.Hold(Resource(kind, name))
}
