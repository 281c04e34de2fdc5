package state

import (
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// badges words the statuses and power states that the platform is known to have.
var badges = map[string]resource.Value{
	"STARTED":       resource.Badge(resource.Good, "Running"),
	"STOPPED":       resource.Badge(resource.Idle, "Stopped"),
	"PAUSED":        resource.Badge(resource.Caution, "Paused"),
	"DOWN":          resource.Badge(resource.Bad, "Down"),
	"STARTING":      resource.Badge(resource.Changing, "Starting"),
	"STOPPING":      resource.Badge(resource.Changing, "Stopping"),
	"PAUSING":       resource.Badge(resource.Changing, "Pausing"),
	"MIGRATING":     resource.Badge(resource.Changing, "Migrating"),
	"SCHEDULED":     resource.Badge(resource.Changing, "Scheduled"),
	"CREATING":      resource.Badge(resource.Changing, "Creating"),
	"DELETING":      resource.Badge(resource.Changing, "Deleting"),
	"DESTROYING":    resource.Badge(resource.Changing, "Destroying"),
	"REDEPLOYING":   resource.Badge(resource.Changing, "Redeploying"),
	"RECONFIGURING": resource.Badge(resource.Changing, "Reconfiguring"),
	"MODELED":       resource.Badge(resource.Bad, "Incomplete"),
	"CREATED":       resource.Badge(resource.Good, "Ready"),
	"CONFIRMED":     resource.Badge(resource.Good, "Active"),
	"ENABLED":       resource.Badge(resource.Good, "Active"),
	"ASSIGNED":      resource.Badge(resource.Good, "Attached"),
	"ALLOCATED":     resource.Badge(resource.Good, "Allocated"),
	"DISABLED":      resource.Badge(resource.Idle, "Disabled"),
	"INSTALLING":    resource.Badge(resource.Changing, "Installing"),
	"MAINTENANCE":   resource.Badge(resource.Caution, "Maintenance"),
	"RESTRICTED":    resource.Badge(resource.Caution, "Restricted"),
	"DELETED":       resource.Badge(resource.Idle, "Deleted"),
	"DESTROYED":     resource.Badge(resource.Idle, "Destroyed"),
	"PURGED":        resource.Badge(resource.Idle, "Destroyed"),
}

// Badge words a status or a power state. An unknown one is shown as it is spelt.
func Badge[S decort.Status | decort.TechStatus](state S) resource.Value {
	if known, ok := badges[string(state)]; ok {
		return known
	}
	unknown := resource.Value{Text: i18n.Raw(state), Tone: resource.Idle}
	if decort.Status(state).Busy() {
		unknown.Tone = resource.Changing
	}
	return unknown
}

// StatusBadge is the State of a kind that has no power.
func StatusBadge[T decort.Record](record T) resource.Value { return Badge(record.Identity().Status) }

// PowerBadge shows the power state, unless the status says more.
func PowerBadge(status decort.Status, power decort.TechStatus) resource.Value {
	if whenUnusable(status) != "" || power == "" {
		return Badge(status)
	}
	return Badge(power)
}
