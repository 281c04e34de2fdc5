package state

import (
	"cmp"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// The functions below say why an action is not possible, or "".

// Busy is the reason while the platform is changing something.
const Busy i18n.Key = "It is in the middle of a change. Wait for that to end."

// whenUnsettled blocks every action: on what is half made, busy or gone for good.
func whenUnsettled(status decort.Status) i18n.Key {
	switch {
	case status == decort.Modeled:
		return "The platform did not finish creating it. Ask support."
	case status.Final():
		return "It has been destroyed."
	case status.Busy():
		return Busy
	}
	return ""
}

// whenUnusable blocks ordinary changes.
func whenUnusable(status decort.Status) i18n.Key {
	return cmp.Or(whenUnsettled(status),
		OnlyIf(status != decort.Deleted, "It is in the recycle bin. Restore it first."),
		OnlyIf(status != decort.Disabled, "It is disabled. Enable it first."))
}

// OnlyIf is "" if the action is possible, and otherwise the reason.
func OnlyIf(possible bool, otherwise i18n.Key) i18n.Key {
	if possible {
		return ""
	}
	return otherwise
}

// Unsettled blocks an action on what is half made, busy or gone for good.
func Unsettled[T decort.Record](record T) i18n.Key { return whenUnsettled(record.Identity().Status) }

// Unusable blocks an action on what is unsettled, disabled or in the recycle bin.
func Unusable[T decort.Record](record T) i18n.Key { return whenUnusable(record.Identity().Status) }

// NotDeleted blocks an action on anything that is not in the recycle bin.
func NotDeleted[T decort.Record](record T) i18n.Key {
	return cmp.Or(Unsettled(record),
		OnlyIf(record.Identity().Status == decort.Deleted, "It is not in the recycle bin."))
}

// NotEnabled blocks a disable.
func NotEnabled[T decort.Record](record T) i18n.Key {
	return cmp.Or(OnlyIf(record.Identity().Status != decort.Disabled, "It is disabled already."), Unusable(record))
}

// Usable is a picker's Keep for what can be built on.
func Usable[T decort.Record](record T) bool { return Unusable(record) == "" }

// UnsettledOrDeleted blocks the changes that something disabled can still take.
func UnsettledOrDeleted[T decort.Record](record T) i18n.Key {
	if record.Identity().Status == decort.Disabled {
		return ""
	}
	return Unusable(record)
}

// PowerMayBeCut is the warning of every step that shuts guests down.
const PowerMayBeCut i18n.Key = "If a guest has not shut down after 30 s, the platform may cut its power."
