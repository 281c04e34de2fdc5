// Package migrations holds the database schema. A released migration is never edited: add the next one.
package migrations

import "embed"

// Files has a folder of goose migrations for each kind of database.
//
//go:embed sqlite/*.sql postgres/*.sql
var Files embed.FS
