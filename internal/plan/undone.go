package plan

import "decort-console/internal/decort"

// mostRemembered keeps a job's record small, and the job that puts things back short.
const mostRemembered = 100

// Undone is what a delete or a disable took apart, which the platform forgets and does not put back.
// Jobs store it in the clear, so it holds no secret and its JSON must stay readable.
type Undone struct {
	Running []Runner `json:"running,omitempty"`
	Ties    []Tie    `json:"ties,omitempty"`
	// Forgotten counts those of both that were too many to keep.
	Forgotten int `json:"forgotten,omitempty"`
	// Grants are rights as they were. One with no right was given for the time being.
	Grants []decort.Grant `json:"grants,omitempty"`
}

// A Runner is a resource that was running.
type Runner struct {
	Kind string `json:"kind"`
	decort.Object
}

// A Tie is a part of one resource that leads to another.
type Tie struct {
	// Holder is the resource that has the part, and Target the one to which it leads, if that is known.
	Holder decort.Object `json:"holder"`
	Target decort.Object `json:"target,omitzero"`
	// One of the rest is set. A VM has a Disk or a NIC.
	Disk bool           `json:"disk,omitempty"`
	NIC  *decort.NewNIC `json:"nic,omitempty"`
	// Rule and Route are a private network's, Server a balancer's, Member a floating IP's and Default a resource
	// group's.
	Rule    *decort.NATRule    `json:"rule,omitempty"`
	Route   *decort.Route      `json:"route,omitempty"`
	Server  *BackendServer     `json:"server,omitempty"`
	Member  bool               `json:"member,omitempty"`
	Default *decort.DefaultNet `json:"default,omitempty"`
}

// A BackendServer is a server with the name of its backend.
type BackendServer struct {
	decort.Server
	Backend string `json:"backend"`
}

// IsZero reports whether there is nothing to put back.
func (u Undone) IsZero() bool { return len(u.Running)+len(u.Ties)+len(u.Grants) == 0 }

// AddRunning remembers that a resource was running.
func (u *Undone) AddRunning(kind string, o decort.Object) {
	if len(u.Running) == mostRemembered {
		u.Forgotten++
		return
	}
	u.Running = append(u.Running, Runner{kind, decort.Object{ID: o.ID, Name: o.Name}})
}

// AddTie remembers a tie that is cut.
func (u *Undone) AddTie(tie Tie) {
	if len(u.Ties) == mostRemembered {
		u.Forgotten++
		return
	}
	tie.Holder = decort.Object{ID: tie.Holder.ID, Name: tie.Holder.Name}
	tie.Target = decort.Object{ID: tie.Target.ID, Name: tie.Target.Name}
	u.Ties = append(u.Ties, tie)
}
