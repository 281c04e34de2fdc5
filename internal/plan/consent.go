package plan

import (
	"slices"
	"strings"

	"decort-console/internal/i18n"
)

// namedDifferences is how many differences a refusal spells out.
const namedDifferences = 10

// A Consent is what a person agreed to: the disruptive steps, all that they remove or disrupt, and the values that
// are replaced. A job is planned again at its turn, and runs only within it.
// Jobs store it, so its JSON must stay readable.
type Consent struct {
	Steps     []ConsentedStep `json:"steps,omitempty"`
	Changes   []Change        `json:"changes,omitempty"`
	Resources []string        `json:"resources,omitempty"`
	// Effects has what happens to each of the plan's Affected.
	Effects map[string][]i18n.Key `json:"effects,omitempty"`
	// Warnings count for a disruptive plan, where a new one tells of a further loss.
	Warnings []i18n.Key `json:"warnings,omitempty"`
	// Forgone has a digest of the title of each step that the plan goes without.
	Forgone []string `json:"forgone,omitempty"`
	InBin   bool     `json:"inBin,omitempty"`
	// Expected are the changes of the jobs that come first. What they set or add may be replaced in turn.
	Expected []Change `json:"expected,omitempty"`
	// These are set for a job of an earlier release, which did not store those things.
	AnyEffect bool `json:"anyEffect,omitempty"`
	AnyValue  bool `json:"anyValue,omitempty"`
}

// A ConsentedStep is a step with an impact.
type ConsentedStep struct {
	Impact Impact `json:"impact"`
	// Title and Call are digests.
	Title string `json:"title"`
	Call  string `json:"call"`
}

func consentedStep(s Step) ConsentedStep {
	return ConsentedStep{Impact: s.Impact, Title: digest(s.Call.Path + " " + s.Title.Error()), Call: digest(s.Call)}
}

// Consent is what confirming the plan agrees to. expected are the changes of the jobs that come before it.
func (p Plan) Consent(expected []Change) Consent {
	c := Consent{Resources: p.Resources, Expected: expected, Effects: map[string][]i18n.Key{}, InBin: p.InBin}
	for _, forgone := range p.Forgone {
		c.Forgone = append(c.Forgone, digest(forgone.Title.Error()))
	}
	for _, step := range p.Steps {
		c.Changes = append(c.Changes, step.Changes...)
		if step.Impact != NoImpact {
			c.Steps = append(c.Steps, consentedStep(step))
		}
	}
	for _, a := range p.Affected {
		c.Effects[a.key()] = append(c.Effects[a.key()], a.Effect.Key)
	}
	for _, warning := range p.Warnings {
		c.Warnings = append(c.Warnings, warning.Key)
	}
	return c
}

// PartialConsent is that of a job whose steps and resources alone were stored. Its values are checked only if
// it was for later: any other may have waited behind jobs that were to change them.
func PartialConsent(steps []Step, resources []string, forLater bool) Consent {
	c := Plan{Steps: steps, Resources: slices.Clone(resources)}.Consent(nil)
	c.AnyEffect, c.AnyValue = true, !forLater
	return c
}

// key names a resource by its ID, and a part of one by its name.
func (a Affected) key() string {
	if a.ID == "" {
		return a.Kind + " " + a.Name
	}
	return strings.TrimSpace(Resource(a.Kind, a.ID) + " " + a.Part)
}

// Beyond says what a fresh plan does that was not agreed to.
// It is zero if there is nothing: doing less is no difference.
func (c Consent) Beyond(fresh Plan) i18n.Message {
	if c.InBin && !fresh.InBin && fresh.Disruptive() {
		return i18n.M("%s is no longer in the recycle bin.", fresh.Subject)
	}
	var differences []i18n.Message
	for _, step := range fresh.Steps {
		if !c.allowsStep(step) {
			differences = append(differences, i18n.M("It needs the step “%s”.", step.Title))
		}
		for _, change := range step.Changes {
			if !c.allowsChange(change) {
				differences = append(differences, describeChange(change))
			}
		}
	}
	return sentences(slices.Concat(differences, c.newWarnings(fresh), c.newlyAffected(fresh)))
}

// newWarnings are the steps that a plan has come to go without and, if it is disruptive, any other warning.
func (c Consent) newWarnings(fresh Plan) (differences []i18n.Message) {
	for _, warning := range fresh.Warnings {
		unseen := fresh.Disruptive() && !slices.Contains(c.Warnings, warning.Key)
		if i := slices.IndexFunc(fresh.Forgone,
			func(f Forgone) bool { return f.Warning.Error() == warning.Error() }); i >= 0 {
			unseen = !slices.Contains(c.Forgone, digest(fresh.Forgone[i].Title.Error()))
		}
		if unseen && !c.AnyEffect {
			differences = append(differences, warning)
		}
	}
	return differences
}

// allowsStep goes by the call. A step that shows its changes is held to those instead, since its call may resend
// other values as they are now.
func (c Consent) allowsStep(step Step) bool {
	asked := consentedStep(step)
	return step.Impact == NoImpact || slices.ContainsFunc(c.Steps, func(s ConsentedStep) bool {
		return s.Impact == asked.Impact && (s.Call == asked.Call || s.Title == asked.Title && len(step.Changes) > 0)
	})
}

func (c Consent) allowsChange(change Change) bool {
	same := func(a, b i18n.Message) bool { return a.Error() == b.Error() }
	replacesNothing, labelShown := change.Before.IsZero(), false
	for _, shown := range c.Changes {
		if shown.Label != change.Label {
			continue
		}
		if same(shown.After, change.After) && (replacesNothing || same(shown.Before, change.Before)) {
			return true
		}
		labelShown = true
	}
	setByEarlierJob := slices.ContainsFunc(c.Expected, func(e Change) bool {
		return e.Label == change.Label && same(e.After, change.Before)
	})
	return c.AnyValue || setByEarlierJob || replacesNothing && !labelShown
}

func describeChange(change Change) i18n.Message {
	if change.Before.IsZero() {
		return i18n.M("%s would be %s.", change.Label, change.After)
	}
	return i18n.M("%s is now %s, and would be replaced.", change.Label, change.Before)
}

// newlyAffected also counts what a disruptive plan only touches, as that is disrupted with it.
func (c Consent) newlyAffected(fresh Plan) (differences []i18n.Message) {
	agreed := func(key string) bool { return c.Effects[key] != nil || slices.Contains(c.Resources, key) }
	named := map[string]bool{}
	for _, a := range fresh.Affected {
		allowed := slices.Contains(c.Effects[a.key()], a.Effect.Key) || c.expectsPart(a)
		if c.AnyEffect {
			allowed = agreed(a.key()) || !slices.Contains(fresh.Resources, a.key())
		}
		if !allowed {
			differences = append(differences, i18n.M("It also affects %s (%s).", a.Name, a.Effect))
		}
		named[Resource(a.Kind, a.ID)] = true
	}
	for _, resource := range fresh.Resources {
		if fresh.Disruptive() && !named[resource] && !agreed(resource) {
			differences = append(differences, i18n.M("It also changes %s.", resource))
		}
	}
	return differences
}

// expectsPart is true of a part, such as a snapshot, that a job which comes first was to add.
func (c Consent) expectsPart(a Affected) bool {
	adds := func(e Change) bool { return e.Before.IsZero() && e.After.Error() == a.Name }
	return a.ID == "" && slices.ContainsFunc(c.Expected, adds)
}

// sentences joins the first few, and counts the rest.
func sentences(all []i18n.Message) i18n.Message {
	if more := len(all) - namedDifferences; more > 0 {
		all = append(all[:namedDifferences], i18n.M("And %s more.", more))
	}
	return i18n.Sentences(all...)
}
