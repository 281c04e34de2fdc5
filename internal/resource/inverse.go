package resource

import (
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// RevertedBy sets the action's Inverse.
func (a Action[T, In]) RevertedBy(slug string) Action[T, In] {
	a.Inverse = slug
	return a
}

// inverseFrom gives the action's Inverse the values that its valid form replaces.
func (a Action[T, In]) inverseFrom(f *Form) (inverse plan.Inverse) {
	input, changed, oneWay := f.Former()
	for _, field := range oneWay {
		inverse.Leave(i18n.M(field.Label))
	}
	if changed > 0 || a.Inverse != a.Slug {
		inverse.Action, inverse.Input = a.Inverse, input
	}
	return inverse
}
