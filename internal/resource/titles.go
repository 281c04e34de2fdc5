package resource

import (
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
)

// Titles implements AnyKind.
func (k *Kind[T]) Titles(c *decort.Client, mode decort.Mode) []display.Offer {
	protections := []Operation[T]{k.action(mode, ProtectSlug), k.action(mode, unprotectSlug)}
	offers := slices.Concat(titlesOf(c, mode, k.Creates), titlesOf(c, mode, slices.Concat(k.Actions, protections)))
	for _, access := range k.SecretAccesses {
		if access.Modes.Has(mode) {
			offers = append(offers, display.Offer{Slug: access.Slug, Title: access.Title, SecretAccess: access.Form})
		}
	}
	return offers
}

func titlesOf[T any](c *decort.Client, mode decort.Mode, operations []Operation[T]) (offers []display.Offer) {
	for _, operation := range operations {
		if operation != nil && operation.is(mode, "") {
			offers = append(offers, operation.describe(c))
		}
	}
	return offers
}
