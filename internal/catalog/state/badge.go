package state

import (
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// badges words the statuses and power states that the platform is known to have.
var badges = map[string]display.Value{
	"STARTED":       display.Badge(display.Good, "Running"),
	"STOPPED":       display.Badge(display.Idle, "Stopped"),
	"PAUSED":        display.Badge(display.Caution, "Paused"),
	"DOWN":          display.Badge(display.Bad, "Down"),
	"STARTING":      display.Badge(display.Changing, "Starting"),
	"STOPPING":      display.Badge(display.Changing, "Stopping"),
	"PAUSING":       display.Badge(display.Changing, "Pausing"),
	"MIGRATING":     display.Badge(display.Changing, "Migrating"),
	"SCHEDULED":     display.Badge(display.Changing, "Scheduled"),
	"CREATING":      display.Badge(display.Changing, "Creating"),
	"DELETING":      display.Badge(display.Changing, "Deleting"),
	"DESTROYING":    display.Badge(display.Changing, "Destroying"),
	"REDEPLOYING":   display.Badge(display.Changing, "Redeploying"),
	"RECONFIGURING": display.Badge(display.Changing, "Reconfiguring"),
	"MODELED":       display.Badge(display.Bad, "Incomplete"),
	"CREATED":       display.Badge(display.Good, "Ready"),
	"CONFIRMED":     display.Badge(display.Good, "Active"),
	"ENABLED":       display.Badge(display.Good, "Active"),
	"ASSIGNED":      display.Badge(display.Good, "Attached"),
	"ALLOCATED":     display.Badge(display.Good, "Allocated"),
	"DISABLED":      display.Badge(display.Idle, "Disabled"),
	"INSTALLING":    display.Badge(display.Changing, "Installing"),
	"MAINTENANCE":   display.Badge(display.Caution, "Maintenance"),
	"RESTRICTED":    display.Badge(display.Caution, "Restricted"),
	"DELETED":       display.Badge(display.Idle, "Deleted"),
	"DESTROYED":     display.Badge(display.Idle, "Destroyed"),
	"PURGED":        display.Badge(display.Idle, "Destroyed"),
}

// Badge words a status or a power state. An unknown one is shown as it is spelt.
func Badge[S decort.Status | decort.TechStatus](state S) display.Value {
	if known, ok := badges[string(state)]; ok {
		return known
	}
	unknown := display.Value{Text: i18n.Raw(state), Tone: display.Idle}
	if decort.Status(state).Busy() {
		unknown.Tone = display.Changing
	}
	return unknown
}

// StatusBadge is the State of a kind that has no power.
func StatusBadge[T decort.Record](record T) display.Value { return Badge(record.Identity().Status) }

// PowerBadge shows the power state, unless the status says more.
func PowerBadge(status decort.Status, power decort.TechStatus) display.Value {
	if whenUnusable(status) != "" || power == "" {
		return Badge(status)
	}
	return Badge(power)
}
