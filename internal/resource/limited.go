package resource

import (
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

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

// Unlisted keeps an operation off the pages of some modes. Its routes work there all the same.
func Unlisted[T any](modes Modes, operation Operation[T]) Operation[T] {
	return marked[T]{operation, func(mode decort.Mode, o *display.Offer) {
		if modes.Has(mode) {
			o.Place = display.Nowhere
		}
	}}
}

// ForAdministrators marks operations that take more than the right to write.
func ForAdministrators[T any](operations ...Operation[T]) (all []Operation[T]) {
	for _, operation := range operations {
		all = append(all, marked[T]{operation, func(_ decort.Mode, o *display.Offer) { o.Needs = decort.AdminRight }})
	}
	return all
}

// Grouped puts operations under one heading of the menu.
func Grouped[T any](title i18n.Key, operations ...Operation[T]) (all []Operation[T]) {
	for _, operation := range operations {
		all = append(all, marked[T]{operation, func(_ decort.Mode, o *display.Offer) { o.Group = title }})
	}
	return all
}

// LeftToManager marks an operation that, on a managed resource, only its cluster or service may do.
func LeftToManager[T any](operation Operation[T]) Operation[T] {
	return marked[T]{operation, func(_ decort.Mode, o *display.Offer) { o.LeftToManager = true }}
}

type marked[T any] struct {
	Operation[T]
	mark func(decort.Mode, *display.Offer)
}

func (m marked[T]) describe(c *decort.Client) display.Offer {
	offer := m.Operation.describe(c)
	m.mark(c.Mode(), &offer)
	return offer
}
