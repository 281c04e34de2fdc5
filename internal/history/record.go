package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"decort-console/internal/decort"
)

// A Record is the little that is kept of a resource, to tell what has changed. It has only the Fields that are named in
// this package, and so no secret. It is stored as JSON, which must stay readable.
type Record struct {
	ID        decort.ID `json:"id"`
	AccountID decort.ID `json:"account,omitempty"`
	GroupID   decort.ID `json:"group,omitempty"`
	// Values is empty for a resource that is not there. Its keys come from Field.Key and Field.Of.
	Values map[string]string `json:"values,omitempty"`
	// Names stand for the Values that are IDs. They are not compared, as they belong to other resources.
	Names map[string]string `json:"names,omitempty"`
	// Within are the resources whose jobs may change it too.
	Within []string `json:"within,omitempty"`
	// Through has, for the Values that calls on a VM can change, that VM.
	Through map[string]decort.ID `json:"through,omitempty"`
	// Part is set for a boot disk, which comes and goes with its VM.
	Part bool `json:"part,omitempty"`
	// UpdatedAt is the platform's own mark of a change.
	UpdatedAt decort.Unix `json:"updatedAt,omitempty"`
	// ReadAt is when it was read. Unless it is Behind, later passes have found it the same.
	ReadAt time.Time `json:"readAt"`
	Behind bool      `json:"behind,omitempty"`
}

// Exists is false before a resource appears, and after it has gone for good.
func (r Record) Exists() bool { return len(r.Values) > 0 }

// A Difference is one value before and after. Either is empty for a part that is not there.
type Difference struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

var (
	appeared = Difference{Existence.Key, "false", "true"}
	gone     = Difference{Existence.Key, "true", "false"}
)

// Appeared reports whether it is that the resource has come to exist.
func (d Difference) Appeared() bool { return d == appeared }

// Gone reports whether it is that the resource has gone for good.
func (d Difference) Gone() bool { return d == gone }

// Differences lists what has changed, or only that the resource has appeared or gone.
func Differences(was, now Record) (all []Difference) {
	switch {
	case !was.Exists() && now.Exists():
		return []Difference{appeared}
	case was.Exists() && !now.Exists():
		return []Difference{gone}
	case maps.Equal(was.Values, now.Values):
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(was.Values)), maps.Keys(now.Values))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if before, after := was.Values[key], now.Values[key]; before != after {
			all = append(all, Difference{key, cmp.Or(was.Names[key], before), cmp.Or(now.Names[key], after)})
		}
	}
	return all
}

// A Source says where a change was made.
type Source string

// The sources. Both is for a value that a job and somebody else changed between the same two passes.
const (
	Console Source = "console"
	Outside Source = "outside"
	Both    Source = "both"
)

// An Author is as much as is certain of who made a change.
type Author struct {
	// By is empty if that is not known.
	By     string `json:"by,omitempty"`
	Source Source `json:"source"`
	// JobID is set for a change of the Console's.
	JobID string `json:"jobId,omitempty"`
}

// A Change is what one author did to one resource between two passes. It is stored as JSON, which must stay readable.
type Change struct {
	Author
	Kind      string    `json:"kind"`
	ID        decort.ID `json:"id"`
	Name      string    `json:"name"`
	AccountID decort.ID `json:"account,omitempty"`
	GroupID   decort.ID `json:"group,omitempty"`
	// It shows too in the timelines of the group that it has left, and of the VM that it is on.
	FormerGroupID decort.ID `json:"formerGroup,omitempty"`
	VM            string    `json:"vm,omitempty"`
	// At is when it was made or, if that is not known, when it was seen.
	At          time.Time    `json:"at"`
	Differences []Difference `json:"differences"`
}
