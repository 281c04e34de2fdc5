package plan

import (
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// MaxChildren is the most jobs that one plan may start.
const MaxChildren = 1000

// A Child is an action on one resource, run as a job of its own under a parent.
// Like any job it is planned again at its turn, and held to the plan given here.
type Child struct {
	// Request has no mode: it takes its parent's.
	Request Request
	Plan    Plan
}

// A Batch says how a step runs its plan's children.
type Batch struct {
	AtOnce int `json:"atOnce"`
	// StopAtFailure starts no more children once one has failed.
	StopAtFailure bool `json:"stopAtFailure,omitempty"`
}

// RunEach adds the one step that runs children. The parent then holds no resource: its children hold theirs.
func (p *Plan) RunEach(title i18n.Message, batch Batch, children []Child) error {
	if len(children) > MaxChildren {
		return i18n.M("That is %s changes. One job takes at most %s.", len(children), MaxChildren)
	}
	step := Step{Summary: Summary{Title: title}, Batch: &batch}
	for _, child := range children {
		if child.Plan.Downtime() {
			step.Impact = Downtime
		}
		p.Irreversible = p.Irreversible || child.Plan.Irreversible
	}
	p.Add(step)
	p.Children, p.Resources = children, nil
	return nil
}

// A Survey lists what is in a place at the end of a job.
type Survey struct {
	Lookup decort.Lookup `json:"lookup"`
	// Expected may be there. Anything else fails the step.
	Expected []decort.ID `json:"expected,omitempty"`
}

// List makes a step that sends nothing, and runs whatever came of the steps before it.
func List(title i18n.Message, survey Survey) Step {
	return Step{Summary: Summary{Title: title, When: Always}, Survey: &survey}
}
