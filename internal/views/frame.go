package views

import (
	"slices"

	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// The sidebar's entries that are not kinds.
const (
	OverviewSection  = "overview"
	AuditSection     = "audit"
	BinSection       = "recycle-bin"
	JobsSection      = "jobs"
	HistorySection   = "usage"
	SchedulesSection = "schedules"
)

// A Frame is what surrounds a page's content.
type Frame struct {
	Title  i18n.Message
	Crumbs []Crumb
	// Section is the slug of the sidebar's current entry.
	Section string
	Running []Job
	// Unread is the count on the bell.
	Unread int
}

// A Crumb is a link to a page above this one.
type Crumb struct {
	Title i18n.Message
	URL   string
}

// KindCrumb leads to a kind's list.
func (e *Env) KindCrumb(info resource.Info) Crumb {
	return Crumb{Title: i18n.M(info.Title), URL: e.kindURL(info.Slug)}
}

type navGroup struct {
	Title i18n.Key
	Kinds []resource.Info
}

func (e *Env) navGroups() []navGroup {
	var groups []navGroup
	for _, kind := range e.Kinds.In(e.Mode) {
		info := kind.About()
		i := slices.IndexFunc(groups, func(g navGroup) bool { return g.Title == info.Section })
		if i < 0 {
			i, groups = len(groups), append(groups, navGroup{Title: info.Section})
		}
		groups[i].Kinds = append(groups[i].Kinds, info)
	}
	return groups
}
