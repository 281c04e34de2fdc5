package views

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/schedule"
)

// A ScheduleSummary is what anyone who may read its resources is told of a schedule. It is also JSON of the API.
type ScheduleSummary struct {
	// ID is empty for one who may not open it.
	ID     string      `json:"id,omitempty"`
	Name   string      `json:"name"`
	Owner  string      `json:"owner"`
	Mode   decort.Mode `json:"mode"`
	Kind   string      `json:"kind"`
	Action string      `json:"action"`
	// Title and When say it in words.
	Title    string      `json:"title"`
	When     string      `json:"when"`
	Paused   bool        `json:"paused"`
	NextRuns []time.Time `json:"next_runs"`
}

// A Schedule is all that its owner is told.
type Schedule struct {
	ScheduleSummary
	IDs       []string          `json:"ids,omitempty"`
	Match     *string           `json:"match,omitempty"`
	Input     map[string]string `json:"input"`
	Cron      schedule.Cron     `json:"cron"`
	StartCron schedule.Cron     `json:"start_cron,omitempty"`
	TimeZone  string            `json:"time_zone"`
	Keep      int               `json:"keep,omitempty"`
	Ceiling   int               `json:"ceiling"`
	SkipNext  bool              `json:"skip_next"`
	Revision  int               `json:"revision"`
	// HasAccess is set while its owner's standing access is good.
	HasAccess bool             `json:"has_access"`
	Wording   schedule.Wording `json:"-"`
	// Runs are the latest, newest first.
	Runs   []Run    `json:"runs"`
	Coming []Coming `json:"-"`
}

// A Coming run has its time in its schedule's zone.
type Coming struct {
	At    time.Time
	Title i18n.Message
}

// A Run is one line of a schedule's history.
type Run struct {
	At       time.Time        `json:"at"`
	Action   string           `json:"action"`
	Title    i18n.Message     `json:"-"`
	Outcome  schedule.Outcome `json:"outcome"`
	Note     string           `json:"note,omitempty"`
	JobID    string           `json:"job_id,omitempty"`
	JobState string           `json:"job_state,omitempty"`
	ByHand   bool             `json:"by_hand,omitempty"`
}

var outcomeBadges = map[schedule.Outcome]display.Value{
	schedule.Submitted:   display.Badge(display.Idle, "Started a job"),
	schedule.NothingToDo: display.Badge(display.Idle, "Nothing to do"),
	schedule.Skipped:     display.Badge(display.Caution, "Skipped"),
	schedule.Missed:      display.Badge(display.Bad, "Missed"),
	schedule.Refused:     display.Badge(display.Bad, "Not sent"),
}

func (run Run) badge(env *Env) display.Value {
	if run.JobState == "" {
		return outcomeBadges[run.Outcome]
	}
	badge := JobBadge(run.JobState)
	badge.URL = env.Base + env.JobPath(run.JobID)
	return badge
}

// WhenItRuns says a schedule's times in words.
func WhenItRuns(d schedule.Definition) i18n.Message {
	if d.StartCron != "" {
		return i18n.M("%s; start again: %s (%s)", d.Cron.Words(), d.StartCron.Words(), d.Zone)
	}
	return i18n.M("%s (%s)", d.Cron.Words(), d.Zone)
}

// onTheWall shows a time as its own zone's clocks do.
func onTheWall(at time.Time) display.Value {
	return display.Say("%s %s", schedule.DayNames[at.Weekday()], at.Format("2006-01-02 15:04"))
}

// SchedulePath is the path of a schedule's page below Base or, with no ID, of their list.
func (e *Env) SchedulePath(id string) string {
	return strings.TrimSuffix("/"+string(e.Mode)+"/"+SchedulesSection+"/"+id, "/")
}

func (s ScheduleSummary) link(env *Env) display.Value {
	name := display.Text(s.Name)
	if s.ID != "" {
		name.URL = env.Base + env.SchedulePath(s.ID)
	}
	return name
}

func (s ScheduleSummary) next() display.Value {
	if len(s.NextRuns) == 0 {
		return display.Badge(display.Caution, "On pause")
	}
	return onTheWall(s.NextRuns[0])
}

var summaryHeadings = []i18n.Key{"Name", "Action", "When", "Next run", "Owner"}

func (s ScheduleSummary) cells(env *Env) []display.Value {
	return []display.Value{s.link(env), display.Text(s.Title), display.Text(s.When), s.next(),
		display.Text(env.userName(s.Owner))}
}

func summaryTable(env *Env, empty i18n.Key, all []ScheduleSummary) *display.Table {
	table := display.NewTable(empty, summaryHeadings...)
	for _, s := range all {
		table.Add(s.cells(env)...)
	}
	return table
}

func scheduleTable(env *Env, all []Schedule) *display.Table {
	table := display.NewTable("", append(slices.Clone(summaryHeadings), "Last run")...)
	for _, s := range all {
		var last display.Value
		if len(s.Runs) > 0 {
			last = s.Runs[0].badge(env)
		}
		cells := s.cells(env)
		if !s.HasAccess && !s.Paused {
			cells[slices.Index(summaryHeadings, "Next run")] = display.Badge(display.Bad, "No standing access")
		}
		table.Add(append(cells, last)...)
	}
	return table
}

func (s Schedule) facts(env *Env) []display.Fact {
	on := display.Each(s.IDs, func(id string) display.Value {
		name := cmp.Or(s.Wording.Names[id], "#"+id)
		return display.Value{Text: i18n.Raw(name), Link: display.Ref{Kind: s.Kind, ID: id}}
	})
	if s.Match != nil {
		on = display.Value{Text: i18n.M("All that its owner can see"),
			URL: env.kindURL(s.Kind) + "?" + strings.TrimPrefix(*s.Match, "?")}
		if *s.Match != "" {
			on.Text = i18n.M("Whatever matches %s", *s.Match)
		}
	}
	kind := display.Text(s.Kind)
	if known, err := env.Kinds.Find(s.Mode, s.Kind); err == nil {
		kind = display.Say(known.About().Title)
	}
	facts := []display.Fact{display.Is("Action", display.Text(s.Title)), display.Is("Kind", kind),
		display.Is("On what", on),
		display.Is("When", display.Text(s.When)), display.Is("Most that one run may change", display.Count(s.Ceiling)),
		display.Is("Owner", display.Text(env.userName(s.Owner)))}
	if s.Keep > 0 {
		facts = append(facts, display.Is("Snapshots to keep", display.Count(s.Keep)))
	}
	for _, setting := range s.Wording.Input {
		facts = append(facts, display.Is(setting.Label, display.Value{Text: setting.Value}))
	}
	return facts
}

func (s Schedule) blocks(env *Env) []display.Block {
	coming := display.NewTable("It does not run until it is resumed.", "When", "Action")
	for _, next := range s.Coming {
		coming.Add(onTheWall(next.At), display.Value{Text: next.Title})
	}
	runs := display.NewTable("It has not run yet.", "When", "Action", "Result", "Details")
	for _, run := range s.Runs {
		title := run.Title
		if run.ByHand {
			title = i18n.M("%s, by hand", title)
		}
		runs.Add(onTheWall(run.At), display.Value{Text: title}, run.badge(env), display.Text(run.Note))
	}
	return []display.Block{{Title: "Next runs", Content: display.Content{Table: coming}},
		{Title: "Past runs", Content: display.Content{Table: runs}}}
}

// A ReadyMade schedule is a form that is filled in.
type ReadyMade struct {
	Title i18n.Key
	Fill  url.Values
}

// ReadyMadeFor lists those that a kind's bulk actions allow, for the resources that target names.
func ReadyMadeFor(kind string, offers []display.Offer, target url.Values) (all []ReadyMade) {
	for _, made := range []ReadyMade{
		{"Nightly snapshots", url.Values{"action": {schedule.Snapshot}, "time": {"02:00"}, "keep": {"7"}}},
		{"Working hours", url.Values{"action": {schedule.Stop}, "time": {"19:00"}, "start_time": {"08:00"},
			"days": {"mon", "tue", "wed", "thu", "fri"}}},
	} {
		if slices.ContainsFunc(offers, func(o display.Offer) bool { return o.Slug == made.Fill.Get("action") }) {
			made.Fill.Set("kind", kind)
			maps.Copy(made.Fill, target)
			all = append(all, made)
		}
	}
	return all
}

func (made ReadyMade) url(env *Env) string {
	fill := maps.Clone(made.Fill)
	fill.Set("name", made.Title.In(env.Lang))
	return withQuery(env.Base+env.SchedulePath(resource.NewID), fill)
}
