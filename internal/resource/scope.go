package resource

import (
	"cmp"

	"decort-console/internal/i18n"
)

// Unless narrows a scope that ScopeUnless made. Its own causes are given first.
func (s Scope[T]) Unless(whyNot func(T) i18n.Key) Scope[T] {
	narrower := ScopeUnless(s.Query, func(record T) i18n.Key { return cmp.Or(s.WhyNot(record), whyNot(record)) })
	narrower.Complete = s.Complete
	return narrower
}
