package sim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	statusModeled   = "MODELED"
	statusCreating  = "CREATING"
	statusCreated   = "CREATED"
	statusConfirmed = "CONFIRMED"
	statusAssigned  = "ASSIGNED"
	statusEnabled   = "ENABLED"
	statusDisabled  = "DISABLED"
	statusDeleted   = "DELETED"
	statusDestroyed = "DESTROYED"
)

// A Record is what every kind of object has.
type Record struct {
	ID          int
	Name        string
	Status      string
	Description string

	Created, Updated, Deleted Stamp
	Audits                    []Audit
}

// A Stamp says who did something, and when. It is zero if nobody has.
type Stamp struct {
	By string
	At time.Time
}

// An Audit is one call on an object.
type Audit struct {
	Stamp
	Path   string
	Status int
	Read   bool
}

// row is a pointer to a kind that embeds Record.
type row[T any] interface {
	*T
	record() *Record
}

func (r *Record) record() *Record { return r }

func (c *call) stamp() Stamp { return Stamp{By: c.user.Name, At: c.now} }

func (c *call) newRecord(name, status string) Record {
	return Record{Name: name, Status: status, Created: c.quirks.creation(c.stamp()), Updated: c.stamp()}
}

// insert stores a new object, gives it its ID and names it for the audit.
func insert[T any, P row[T]](c *call, t *Table[T], object P) P {
	object.record().ID = t.add(object)
	c.named = append(c.named, object.record())
	return object
}

// live reports whether the object is neither in the recycle bin nor destroyed.
func (r *Record) live() bool { return r.Status != statusDeleted && r.Status != statusDestroyed }

// holdsName reports whether the object stands in the way of that name. One in the recycle bin does.
func (r *Record) holdsName(name string) bool { return r.Name == name && r.Status != statusDestroyed }

// checkStatus refuses to change an object that is only modeled, disabled,
// deleted or busy, unless its status is allowed.
func (r *Record) checkStatus(allowed ...string) error {
	switch {
	case slices.Contains(allowed, r.Status):
		return nil
	case r.Status == statusModeled:
		return conflict("%s is in status MODELED and cannot be changed, please contact support", r.Name)
	case r.Status == statusDisabled:
		return conflict("%s is DISABLED, enable it first", r.Name)
	case !r.live():
		return conflict("%s is %s", r.Name, r.Status)
	case strings.HasSuffix(r.Status, "ING"):
		return conflict("%s is busy: %s", r.Name, r.Status)
	}
	return nil
}

// discard moves the object to the recycle bin, or destroys it.
func (c *call) discard(r *Record, permanently bool) {
	r.Status, r.Deleted = statusDeleted, c.stamp()
	if permanently {
		r.Status = statusDestroyed
	}
}

// audit records the call against each object that it set out to change.
func (c *call) audit(status int) {
	c.user.Calls = append(c.user.Calls, Audit{Stamp: c.stamp(), Path: c.path, Status: status})
	for _, r := range c.named {
		r.Audits = append(r.Audits, Audit{Stamp: c.stamp(), Path: c.path, Status: status})
		if status == http.StatusOK {
			r.Updated = c.stamp()
		}
	}
	c.named = nil
}

// keptAudits bounds the reads that are recorded against one object, for a simulator that runs for long.
const keptAudits = 2000

// auditRead records a read if it is of a VM, or has failed.
func (c *call) auditRead(status int) {
	entry := Audit{Stamp: c.stamp(), Path: c.path, Status: status, Read: true}
	vm := c.VMs.Get(c.int("computeId"))
	if vm != nil && len(vm.Audits) < keptAudits {
		vm.Audits = append(vm.Audits, entry)
	}
	if (vm != nil || status >= http.StatusBadRequest) && len(c.user.Calls) < keptAudits {
		c.user.Calls = append(c.user.Calls, entry)
	}
}
