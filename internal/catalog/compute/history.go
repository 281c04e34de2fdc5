package compute

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	shownChanges = 5
	// shownLogBytes is how much of the end of a guest's log fits a page.
	shownLogBytes = 256 << 10
)

// vmChangesPanel puts who changed what beside the state, so that a VM's first page is enough in an outage.
var vmChangesPanel = resource.Panel[decort.VM]{Title: "Latest changes",
	Load: func(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
		entries, err := c.VMAudit(ctx, vm.ID)
		content := show.AuditContent(slices.DeleteFunc(entries, decort.AuditEntry.Reads),
			show.Audited{Kind: kinds.VM, Name: vm.Name})
		content.Note, content.Table.Rows = i18n.Message{},
			content.Table.Rows[:min(len(content.Table.Rows), shownChanges)]
		return content, err
	}}

var vmEventsPanel = resource.Panel[decort.VM]{Title: "Events",
	Load: func(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
		events, err := c.VMEvents(ctx, vm.ID)
		slices.SortStableFunc(events, func(a, b decort.VMEvent) int { return cmp.Compare(b.At, a.At) })
		table := display.NewTable("Nothing here yet.", "When", "Event")
		for _, event := range events[:min(len(events), show.MaxAuditEntries)] {
			table.Add(display.When(event.At), display.Text(event.Message))
		}
		return display.Content{Table: table}, err
	}}

func vmAuditTab() resource.Tab[decort.VM] {
	tab := show.AuditTab[decort.VM](kinds.VM, (*decort.Client).VMAudit)
	tab.Panels = append(tab.Panels, vmEventsPanel)
	return tab
}

// vmGuestLog is a secret access, since a log may hold passwords.
var vmGuestLog = resource.SecretAccess[decort.VM]{
	Slug: "log", Title: "Read a guest log", Form: display.Reveal, Blocked: unlessRunning,
	Asks: &resource.Question{Name: "path", Label: "File in the guest", Suggestions: []string{
		"/var/log/cloud-init-output.log", "/var/log/syslog", "/var/log/messages"}},
	Answer: func(ctx context.Context, c *decort.Client, vm decort.VM, file string) (display.Content, error) {
		log, err := c.GuestLog(ctx, vm.ID, file)
		content := display.Content{Text: log}
		if log == "" {
			content.Note = i18n.M("The file is empty.")
		} else if len(log) > shownLogBytes {
			content.Note, content.Text = i18n.M("Only the last %s KB are shown.", shownLogBytes>>10),
				log[len(log)-shownLogBytes:]
		}
		content.Text = strings.ToValidUTF8(content.Text, "\ufffd")
		return content, err
	},
}

func lastStartOfVM(ctx context.Context, c *decort.Client, vm decort.VM) (time.Time, error) {
	entries, err := c.VMAudit(ctx, vm.ID)
	return latestOf(entries, "start", "powerCycle").At.Time(), err
}
