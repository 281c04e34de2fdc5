package resource

import (
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// Managers says how a list finds what its rows are parts of, with no call for each row.
type Managers struct {
	// Key is the ID by which a row's record knows its manager, or 0.
	Key func(decort.Record) decort.ID
	// Kinds are listed to find who has each key. The first that has it counts.
	Kinds []ManagerKind
	// Unnamed words a key that none of them has.
	Unnamed func(decort.ID) i18n.Message
}

// A ManagerKind is a kind that may have parts.
type ManagerKind struct {
	Slug string
	// Title is the word for one of them.
	Title i18n.Key
	// Key is the ID by which its parts know it.
	Key func(decort.Record) decort.ID
}
