// Package schedule holds a repeating schedule as plain data, and its calendar. It does no I/O and reads no clock.
package schedule

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// The actions that a schedule can do more with than repeat them, in whichever kind has them.
const (
	// Snapshot can keep only its latest few.
	Snapshot = "snapshot"
	// Stop can have a Start for its pair.
	Stop  = "stop"
	Start = "start"
)

// A Definition is what a person agrees to. It is stored as JSON, which must stay readable.
type Definition struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Action string `json:"action"`
	// Without IDs, it acts on whatever has the list's parameters in Match at the time of each run.
	IDs   []string   `json:"ids,omitempty"`
	Match string     `json:"match,omitempty"`
	Input url.Values `json:"input,omitempty"`
	// Ceiling is how many resources one run may change.
	Ceiling int `json:"ceiling"`
	// Unless CeilingChosen, the ceiling is worked out anew when the targets are edited.
	CeilingChosen bool   `json:"ceilingChosen,omitempty"`
	Cron          Cron   `json:"cron"`
	Zone          string `json:"zone"`
	// StartCron is when a Stop starts again what it has stopped. It may be empty.
	StartCron Cron `json:"startCron,omitempty"`
	// Keep is how many of its own snapshots each resource keeps. With 0, it keeps all.
	Keep    int     `json:"keep,omitempty"`
	Wording Wording `json:"wording,omitzero"`
}

// Wording is how the form put a Definition's IDs and Input. With it, a schedule's page needs no controller.
type Wording struct {
	// Names are by ID.
	Names map[string]string `json:"names,omitempty"`
	Input []Setting         `json:"input,omitempty"`
}

// A Setting is one of the action's own fields.
type Setting struct {
	Label i18n.Key     `json:"label"`
	Value i18n.Message `json:"value"`
}

// Digest tells one definition from another.
func (d Definition) Digest() string {
	d.Wording = Wording{}
	encoded, _ := json.Marshal(d) // plain data
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// Target is the input that names its resources to a bulk action.
func (d Definition) Target() url.Values {
	if len(d.IDs) > 0 {
		return url.Values{"ids": {strings.Join(d.IDs, ",")}}
	}
	return url.Values{"match": {d.Match}}
}

// A Schedule repeats an action as its owner.
type Schedule struct {
	Definition
	ID, Owner string
	Mode      decort.Mode
	// Revision rises with each edit.
	Revision         int
	Paused, SkipNext bool
	NextRun          time.Time
	// Runs counts all that it has had, whatever came of them.
	Runs      int
	CreatedAt time.Time
}

// An Occurrence is a time at which a schedule is to run, and what it is to do then.
type Occurrence struct {
	At     time.Time `json:"at"`
	Action string    `json:"action"`
}

// Location is the schedule's time zone.
func (d Definition) Location() *time.Location {
	if zone, err := time.LoadLocation(d.Zone); err == nil {
		return zone
	}
	return time.UTC // it was known when it was stored
}

// Next is the first occurrence after a time.
func (d Definition) Next(after time.Time) Occurrence {
	after = after.In(d.Location())
	next := Occurrence{d.Cron.Next(after), d.Action}
	if start := d.StartCron.Next(after); !start.IsZero() && start.Before(next.At) {
		return Occurrence{start, Start}
	}
	return next
}

// Following lists so many occurrences after a time.
func (d Definition) Following(after time.Time, count int) (all []Occurrence) {
	for next := d.Next(after); len(all) < count && !next.At.IsZero(); next = d.Next(next.At) {
		all = append(all, next)
	}
	return all
}

// Due is the occurrence at NextRun.
func (s Schedule) Due() Occurrence { return s.Next(s.NextRun.Add(-time.Second)) }

// Coming lists so many of the occurrences at which it will run.
func (s Schedule) Coming(count int) []Occurrence {
	switch {
	case s.Paused:
		return nil
	case s.SkipNext:
		return s.Following(s.NextRun, count)
	}
	return s.Following(s.NextRun.Add(-time.Second), count)
}

// NextLabel names the snapshots of the coming run. No other schedule or run has the same.
func (s Schedule) NextLabel(at time.Time) string {
	return fmt.Sprintf("auto-%s-%s-%d", at.In(s.Location()).Format("20060102-1504"), s.ID[:8], s.Runs+1)
}

// An Outcome is what came of a run. A job has its own.
type Outcome string

// The outcomes.
const (
	Submitted   Outcome = "submitted"
	NothingToDo Outcome = "nothing_to_do"
	Skipped     Outcome = "skipped"
	Missed      Outcome = "missed"
	Refused     Outcome = "refused"
)

// A Run is what became of an occurrence. It is stored as JSON, which must stay readable.
type Run struct {
	Occurrence
	Outcome Outcome      `json:"outcome"`
	Note    i18n.Message `json:"note,omitzero"`
	JobID   string       `json:"jobId,omitempty"`
	// Label is that of the snapshots which it took.
	Label string `json:"label,omitempty"`
	// A start has Reckoned once it has looked at all that it owed. It still owes what it LeftOut, by ID, and what its
	// job did not start.
	Reckoned bool     `json:"reckoned,omitempty"`
	LeftOut  []string `json:"leftOut,omitempty"`
	// ByHand is set for a run that a person asked for.
	ByHand bool `json:"byHand,omitempty"`
}
