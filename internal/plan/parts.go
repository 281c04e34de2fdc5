package plan

import (
	"slices"

	"decort-console/internal/i18n"
)

// partsAtOnce is how many children of an ordered batch run side by side.
const partsAtOnce = 4

// Build makes the plan one whose children each make a part of a whole. A part may use the pending IDs of those that
// it comes After. It is never planned again, as no form takes what does not exist yet.
func (p *Plan) Build(title i18n.Message, parts []Child) error {
	for i := range parts {
		parts[i].Plan.Fixed = true
	}
	return p.RunInOrder(title, parts)
}

// RunInOrder is RunEach for children of which some come After others.
func (p *Plan) RunInOrder(title i18n.Message, children []Child) error {
	return p.RunEach(title, Batch{AtOnce: partsAtOnce, Ordered: true}, children)
}

// Builds reports whether the plan's children are the parts of a Build.
func (p Plan) Builds() bool {
	return slices.ContainsFunc(p.Children, func(c Child) bool { return c.Plan.Fixed })
}

// Next is an empty plan whose pending IDs follow those of this one.
func (p Plan) Next(title i18n.Key) Plan { return Plan{Title: i18n.M(title), madeBefore: p.made()} }

// made counts the pending IDs that are taken.
func (p Plan) made() int {
	made := p.madeBefore
	for _, step := range p.Steps {
		if step.Makes != nil {
			made++
		}
	}
	return made
}
