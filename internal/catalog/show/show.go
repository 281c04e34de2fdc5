// Package show has the columns, facts, panels and values that the pages of several domains show.
package show

import (
	"context"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// AccountColumn links each row to its account.
func AccountColumn[T kinds.Owned](modes resource.Modes) resource.Column[T] {
	return resource.Column[T]{Key: "account", Title: "Account", Modes: modes, Value: func(r T) display.Value {
		return kinds.AccountLink(r.OwnedBy())
	}}
}

// GroupColumn links each row to its resource group.
func GroupColumn[T kinds.Owned]() resource.Column[T] {
	return resource.Column[T]{Key: "group", Title: "Resource group", Value: func(r T) display.Value {
		return kinds.GroupLink(r.OwnedBy())
	}}
}

// CreatedColumn says when each row was created.
func CreatedColumn[T decort.Record]() resource.Column[T] {
	return resource.Column[T]{Key: "created", Title: "Created", Value: func(r T) display.Value {
		return display.When(r.Identity().CreatedAt)
	}}
}

// WithOrigin ends a kind's own facts with those that every kind has: owner, history and ID.
func WithOrigin[T decort.Record](record T, facts ...display.Fact) []display.Fact {
	if o, ok := any(record).(kinds.Owned); ok {
		facts = append(facts, display.Is("Resource group", kinds.GroupLink(o.OwnedBy())),
			display.Is("Account", kinds.AccountLink(o.OwnedBy())))
	}
	object := record.Identity()
	facts = append(facts,
		display.Is("Created", display.Join(display.When(object.CreatedAt), display.Text(object.CreatedBy))))
	if object.Status.Gone() {
		facts = append(facts,
			display.Is("Deleted", display.Join(display.When(object.DeletedAt), display.Text(object.DeletedBy))))
	}
	return append(facts, display.Is("ID", display.Mono(record.Key())))
}

// RelatedPanel is a panel that shows another kind's list, narrowed to the page's resource.
func RelatedPanel[T any](title i18n.Key, kind string, query func(T) decort.Query) resource.Panel[T] {
	return resource.Panel[T]{Title: title,
		Load: func(_ context.Context, _ *decort.Client, record T) (display.Content, error) {
			return display.Content{Related: &display.Related{Kind: kind, Query: query(record)}}, nil
		}}
}

// TablePanel is a panel whose table needs nothing but the record.
func TablePanel[T any](title i18n.Key, table func(T) *display.Table, actions ...string) resource.Panel[T] {
	return resource.Panel[T]{Title: title, Actions: actions,
		Load: func(_ context.Context, _ *decort.Client, record T) (display.Content, error) {
			return display.Content{Table: table(record)}, nil
		}}
}
