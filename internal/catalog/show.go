package catalog

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// This file has the columns, facts and panels that many kinds share.

const shownAuditEntries = 200

// owned is a record that embeds decort.Owner.
type owned interface {
	decort.Record
	OwnedBy() decort.Owner
}

func accountLink(o decort.Owner) resource.Value {
	return resource.Link(accountKind, o.AccountID, o.AccountName)
}
func groupLink(o decort.Owner) resource.Value {
	return resource.Link(groupKind, o.GroupID, o.GroupName)
}

func accountColumn[T owned](modes resource.Modes) resource.Column[T] {
	return resource.Column[T]{Key: "account", Title: "Account", Modes: modes, Value: func(r T) resource.Value { return accountLink(r.OwnedBy()) }}
}

func groupColumn[T owned]() resource.Column[T] {
	return resource.Column[T]{Key: "group", Title: "Resource group", Value: func(r T) resource.Value { return groupLink(r.OwnedBy()) }}
}

func createdColumn[T decort.Record]() resource.Column[T] {
	return resource.Column[T]{Key: "created", Title: "Created", Value: func(r T) resource.Value { return resource.When(r.Identity().CreatedAt) }}
}

// withOrigin ends a kind's own facts with those that every kind has: owner, history and ID.
func withOrigin[T decort.Record](record T, facts ...resource.Fact) []resource.Fact {
	if o, ok := any(record).(owned); ok {
		facts = append(facts, resource.Is("Resource group", groupLink(o.OwnedBy())), resource.Is("Account", accountLink(o.OwnedBy())))
	}
	object := record.Identity()
	facts = append(facts, resource.Is("Created", resource.Join(resource.When(object.CreatedAt), resource.Text(object.CreatedBy))))
	if object.Status.Gone() {
		facts = append(facts, resource.Is("Deleted", resource.Join(resource.When(object.DeletedAt), resource.Text(object.DeletedBy))))
	}
	return append(facts, resource.Is("ID", resource.Mono(record.Key())))
}

// named links to an object by its name, which takes a read. If that fails, its ID has to do.
func named[T decort.Record](ctx context.Context, c *decort.Client, kind string, get decort.Getter[T], id decort.ID) resource.Value {
	if id <= 0 {
		return resource.Value{}
	}
	record, _ := get(c, ctx, id)
	return resource.Link(kind, id, record.Identity().Name)
}

// related is a panel that shows another kind's list, narrowed to the page's resource.
func related[T any](title i18n.Key, kind string, query func(T) decort.Query) resource.Panel[T] {
	return resource.Panel[T]{Title: title, Load: func(_ context.Context, _ *decort.Client, record T) (resource.Content, error) {
		return resource.Content{Related: &resource.Related{Kind: kind, Query: query(record)}}, nil
	}}
}

// tablePanel is a panel whose table needs nothing but the record.
func tablePanel[T any](title i18n.Key, table func(T) *resource.Table, actions ...string) resource.Panel[T] {
	return resource.Panel[T]{Title: title, Actions: actions, Load: func(_ context.Context, _ *decort.Client, record T) (resource.Content, error) {
		return resource.Content{Table: table(record)}, nil
	}}
}

// auditTab shows who called what on the resource, whether through this console or not.
func auditTab[T decort.Record](read decort.Getter[[]decort.AuditEntry]) resource.Tab[T] {
	load := func(ctx context.Context, c *decort.Client, record T) (resource.Content, error) {
		entries, err := read(c, ctx, record.Identity().ID)
		return auditContent(entries), err
	}
	return resource.Tab[T]{Slug: "audit", Title: "Audit", Panels: []resource.Panel[T]{{Title: "Calls recorded by the platform", Load: load}}}
}

func auditContent(entries []decort.AuditEntry) resource.Content {
	content := resource.Content{Table: resource.NewTable("Nothing here yet.", "When", "Who", "Call", "Result")}
	slices.SortStableFunc(entries, func(a, b decort.AuditEntry) int { return cmp.Compare(b.At, a.At) })
	if len(entries) > shownAuditEntries {
		content.Note, entries = i18n.M("The latest %s of %s.", shownAuditEntries, len(entries)), entries[:shownAuditEntries]
	}
	for _, entry := range entries {
		result := resource.Badge(resource.Good, "Done")
		if entry.Status >= http.StatusBadRequest {
			result = resource.Value{Text: i18n.M("Failed (%s)", entry.Status), Tone: resource.Bad}
		} else if entry.Status == 0 {
			result = resource.Value{}
		}
		content.Table.Add(resource.When(entry.At), userLink(entry.User), resource.Mono(entry.Method()), result)
	}
	return content
}
