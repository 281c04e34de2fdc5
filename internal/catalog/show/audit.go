package show

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// MaxAuditEntries is how many entries an audit table shows.
const MaxAuditEntries = 200

// AuditTab shows who called what on the resource, whether through this console or not.
func AuditTab[T decort.Record](kind string, read decort.Getter[[]decort.AuditEntry]) resource.Tab[T] {
	load := func(ctx context.Context, c *decort.Client, record T) (display.Content, error) {
		entries, err := read(c, ctx, record.Identity().ID)
		return AuditContent(entries, Audited{kind, record.Identity().Name}), err
	}
	return resource.Tab[T]{Slug: "audit", Title: "Audit",
		Panels: []resource.Panel[T]{{Title: "Calls recorded by the platform", Load: load}}}
}

// AuditContent is a table of the latest entries, newest first.
func AuditContent(entries []decort.AuditEntry, of Audited) display.Content {
	content := display.Content{Table: display.NewTable("Nothing here yet.", "When", "Who", "Call", "Result")}
	slices.SortStableFunc(entries, func(a, b decort.AuditEntry) int { return cmp.Compare(b.At, a.At) })
	rows := foldReads(entries)
	if len(rows) > MaxAuditEntries {
		content.Note, rows = i18n.M("The latest %s of %s.", MaxAuditEntries, len(rows)), rows[:MaxAuditEntries]
	}
	for _, entry := range rows {
		result := display.Badge(display.Good, "Done")
		if entry.Status >= http.StatusBadRequest {
			result = display.Value{Text: i18n.M("Failed (%s)", entry.Status), Tone: display.Bad}
		} else if entry.Status == 0 {
			result = display.Value{}
		}
		call := CallValue(entry.AuditEntry, of)
		call.Number, result.Number = float64(entry.times), float64(entry.Status)
		if entry.times > 1 {
			call.Text = i18n.M("%s × %s", entry.Method(), entry.times)
			call.Sentence = new(i18n.M("%s × %s", *call.Sentence, entry.times))
		}
		content.Table.Add(display.When(entry.At), kinds.UserLink(entry.User), call, result)
	}
	return content
}

// An auditRow is the latest of some like calls.
type auditRow struct {
	decort.AuditEntry
	times int
}

// foldReads gives one row to all the like reads of one person, so that polling does not bury the changes. A read that
// gives out a secret keeps a row of its own. The entries are newest first.
func foldReads(entries []decort.AuditEntry) (rows []auditRow) {
	rowOf := map[decort.AuditEntry]int{}
	for _, entry := range entries {
		like := decort.AuditEntry{Call: entry.Method(), Status: entry.Status, User: entry.User}
		if i, seen := rowOf[like]; seen && entry.Reads() && !entry.ReadsSecret() {
			rows[i].times++
			continue
		}
		rowOf[like] = len(rows)
		rows = append(rows, auditRow{entry, 1})
	}
	return rows
}
