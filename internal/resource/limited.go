package resource

import "decort-console/internal/decort"

// Limited offers an operation only in some modes, for one that is made by a function that knows no modes.
func Limited[T any](modes Modes, operation Operation[T]) Operation[T] {
	return limited[T]{operation, modes}
}

type limited[T any] struct {
	Operation[T]
	modes Modes
}

func (l limited[T]) is(mode decort.Mode, slug string) bool {
	return l.modes.Has(mode) && l.Operation.is(mode, slug)
}
