package plan

import (
	"fmt"
	"slices"
	"strings"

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
	// After has the places of the earlier children that must succeed first. Only RunInOrder heeds it.
	After []int
}

// A Batch says how a step runs its plan's children.
type Batch struct {
	AtOnce int `json:"atOnce"`
	// StopAtFailure starts no more children once one has failed.
	StopAtFailure bool `json:"stopAtFailure,omitempty"`
	// Ordered is set if some children come After others.
	Ordered bool `json:"ordered,omitempty"`
}

// RunEach adds the one step that runs children. The parent then holds no resource: its children hold theirs.
func (p *Plan) RunEach(title i18n.Message, batch Batch, children []Child) error {
	if err := TooMany(len(children)); err != nil {
		return err
	}
	step := Step{Summary: Summary{Title: title}, Batch: &batch}
	for _, child := range children {
		if child.Plan.Downtime() {
			step.Impact = Downtime
		}
		p.Irreversible = p.Irreversible || child.Plan.Irreversible
		p.Guards.Add(child.Plan.Guards)
	}
	p.Add(step)
	p.Children, p.Resources = children, nil
	return nil
}

// TooMany refuses more children than one job takes.
func TooMany(children int) error {
	if children > MaxChildren {
		return i18n.M("That is %s changes. One job takes at most %s.", children, MaxChildren)
	}
	return nil
}

// RunMany makes the plan one that does the same to many. It is named after them, and its step records what is left out.
func (p *Plan) RunMany(batch Batch, children []Child) error {
	subject := func(c Child) string { return c.Plan.Subject }
	p.Subject, p.alike = Some(children, 3, subject), true
	title := i18n.M("%s: %s in all, %s at a time", p.Title, len(children), min(batch.AtOnce, len(children)))
	if err := p.RunEach(title, batch, children); err != nil {
		return err
	}
	p.Warnings = append(p.Warnings, warningsOfAll(children)...)
	if slices.ContainsFunc(children, func(c Child) bool { return len(p.warningsBesides(c)) > 0 }) {
		p.Warn("Some of them come with a warning. Read the list.")
	}
	name := func(a Affected) string { return a.Name }
	step := &p.Steps[len(p.Steps)-1]
	*step = step.Set("Already so", i18n.Raw(Some(p.Already, 10, name))).
		Set("Left out", i18n.Raw(Some(p.Refused, 10, name)))
	stopping := slices.DeleteFunc(slices.Clone(children), func(c Child) bool { return !c.Plan.Downtime() })
	if len(stopping) < len(children) {
		*step = step.Set("With downtime", i18n.Raw(Some(stopping, 10, subject)))
	}
	if batch.StopAtFailure {
		*step = step.Set("Stop at the first failure", i18n.YesNo(true))
	}
	return nil
}

// warningsOfAll are those that every child has, and that are therefore said once.
func warningsOfAll(children []Child) []i18n.Message {
	return slices.DeleteFunc(slices.Clone(children[0].Plan.Warnings), func(warning i18n.Message) bool {
		return slices.ContainsFunc(children, func(c Child) bool { return !c.Plan.warns(warning) })
	})
}

// warningsBesides are a child's warnings that the plan does not have itself.
func (p Plan) warningsBesides(child Child) []i18n.Message {
	return slices.DeleteFunc(slices.Clone(child.Plan.Warnings), p.warns)
}

func (p Plan) warns(warning i18n.Message) bool {
	return slices.ContainsFunc(p.Warnings, func(own i18n.Message) bool { return own.Error() == warning.Error() })
}

// Changes says in one line what each child will do, with its warnings.
func (p Plan) Changes() []Affected {
	var changes []Affected
	for _, child := range p.Children {
		effect := p.wordsFor(child.Plan.Steps[0])
		for _, step := range child.Plan.Steps[1:] {
			if step.When != OnFailure {
				effect = i18n.M("%s → %s", effect, p.wordsFor(step))
			}
		}
		for _, warning := range p.warningsBesides(child) {
			effect = i18n.M("%s ⚠ %s", effect, warning)
		}
		changes = append(changes,
			Affected{Kind: child.Request.Kind, ID: child.Request.ID, Name: child.Plan.Subject, Effect: effect})
	}
	return changes
}

// wordsFor is the title of a child's step and, if the children are alike, the values that it replaces, and those
// of what it makes unless the parent shows them.
func (p Plan) wordsFor(s Step) i18n.Message {
	var replaced i18n.Message
	for _, c := range s.Changes {
		switch {
		case c.After.IsZero():
		case !c.Before.IsZero():
			replaced = i18n.AndAlso(replaced, i18n.M("%s: %s → %s", c.Label, c.Before, c.After))
		case s.Makes != nil && !p.shows(c.Label):
			replaced = i18n.AndAlso(replaced, i18n.M("%s: %s", c.Label, c.After))
		}
	}
	if replaced.IsZero() || !p.alike {
		return s.Title
	}
	return i18n.M("%s (%s)", s.Title, replaced)
}

func (p Plan) shows(label i18n.Key) bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool {
		return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Label == label })
	})
}

// Some names the first few items, and counts the rest.
func Some[T any](items []T, few int, name func(T) string) string {
	var names []string
	for _, item := range items[:min(len(items), few)] {
		names = append(names, name(item))
	}
	if len(items) > few {
		return fmt.Sprintf("%s +%d", strings.Join(names, ", "), len(items)-few)
	}
	return strings.Join(names, ", ")
}

// A Leftovers lists what is in a place at the end of a job. Only emptying a node has one,
// but it cannot be folded into a check: stored jobs hold it, and its step must name what it found.
type Leftovers struct {
	Lookup decort.Lookup `json:"lookup"`
	// Expected may be there. Anything else fails the step.
	Expected []decort.ID `json:"expected,omitempty"`
}

// List makes a step that sends nothing, and runs whatever came of the steps before it.
func List(title i18n.Message, leftovers Leftovers) Step {
	return Step{Summary: Summary{Title: title, When: Always}, Leftovers: &leftovers}
}
