package catalog

import (
	"cmp"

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

func badge[S decort.Status | decort.TechStatus](state S) resource.Value {
	if known, ok := badges[string(state)]; ok {
		return known
	}
	unknown := resource.Value{Text: i18n.Raw(state), Tone: resource.Idle}
	if decort.Status(state).Busy() {
		unknown.Tone = resource.Changing
	}
	return unknown
}

// statusBadge is the State of a kind that has no power.
func statusBadge[T decort.Record](record T) resource.Value { return badge(record.Identity().Status) }

// powerBadge shows the power state, unless the status says more.
func powerBadge(status decort.Status, power decort.TechStatus) resource.Value {
	if whenUnusable(status) != "" || power == "" {
		return badge(status)
	}
	return badge(power)
}

// The functions below say why an action is not possible, or "" (GEN-7).

const busy i18n.Key = "It is in the middle of a change. Wait for that to end."

// whenUnsettled blocks every action: on what is half made, busy or gone for good.
func whenUnsettled(status decort.Status) i18n.Key {
	switch {
	case status == decort.Modeled:
		return "The platform did not finish creating it. Ask support."
	case status.Final():
		return "It has been destroyed."
	case status.Busy():
		return busy
	}
	return ""
}

// whenUnusable blocks ordinary changes.
func whenUnusable(status decort.Status) i18n.Key {
	return cmp.Or(whenUnsettled(status),
		onlyIf(status != decort.Deleted, "It is in the recycle bin. Restore it first."),
		onlyIf(status != decort.Disabled, "It is disabled. Enable it first."))
}

func onlyIf(possible bool, otherwise i18n.Key) i18n.Key {
	if possible {
		return ""
	}
	return otherwise
}

// unsettled, unusable and notDeleted are Blocked functions for any kind.
func unsettled[T decort.Record](record T) i18n.Key { return whenUnsettled(record.Identity().Status) }
func unusable[T decort.Record](record T) i18n.Key  { return whenUnusable(record.Identity().Status) }
func notDeleted[T decort.Record](record T) i18n.Key {
	return cmp.Or(unsettled(record), onlyIf(record.Identity().Status == decort.Deleted, "It is not in the recycle bin."))
}

// usable is a picker's Keep for what can be built on.
func usable[T decort.Record](record T) bool { return unusable(record) == "" }
