package decort

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Status is where an object is in its life cycle.
type Status string

// The statuses that the console acts on.
const (
	Modeled   Status = "MODELED"
	Created   Status = "CREATED"
	Enabled   Status = "ENABLED"
	Confirmed Status = "CONFIRMED"
	Assigned  Status = "ASSIGNED"
	Disabled  Status = "DISABLED"
	Deleted   Status = "DELETED"
	Destroyed Status = "DESTROYED"
	Purged    Status = "PURGED"
)

// Busy reports whether the platform is in the middle of a change.
func (s Status) Busy() bool { return strings.HasSuffix(string(s), "ING") }

// Final reports whether the object is gone for good.
func (s Status) Final() bool { return s == Destroyed || s == Purged }

// Gone reports whether the object is in the recycle bin or past it.
func (s Status) Gone() bool { return s == Deleted || s.Final() }

// InService lists the statuses of an object that is enabled. Each kind has its own word for that.
var InService = []Status{Created, Enabled, Confirmed, Assigned}

// Removed lists the statuses in which a delete leaves an object.
func Removed(permanently bool) []Status {
	if permanently {
		return []Status{Destroyed, Purged}
	}
	return []Status{Deleted, Destroyed, Purged}
}

// TechStatus is the power state of a VM, or of something made of VMs.
type TechStatus string

// The power states that the console acts on.
const (
	Started   TechStatus = "STARTED"
	Stopped   TechStatus = "STOPPED"
	Paused    TechStatus = "PAUSED"
	Down      TechStatus = "DOWN"
	Scheduled TechStatus = "SCHEDULED"
)

// Busy reports whether the power state is changing.
func (s TechStatus) Busy() bool { return s == Scheduled || strings.HasSuffix(string(s), "ING") }

// Object is what records of every kind have in common.
type Object struct {
	ID        ID     `json:"id"`
	Name      string `json:"name"`
	Status    Status `json:"status,omitempty"`
	CreatedBy string `json:"createdBy,omitempty"`
	CreatedAt Unix   `json:"createdTime,omitempty"`
	DeletedBy string `json:"deletedBy,omitempty"`
	DeletedAt Unix   `json:"deletedTime,omitempty"`
}

// Identity returns o, so that code can reach it in any record that embeds it.
func (o Object) Identity() Object { return o }

// DeletedWith reports whether two objects went to the recycle bin at about the same time, as by one call.
func (o Object) DeletedWith(other Object) bool {
	return o.Status == Deleted && o.DeletedAt.Time().Sub(other.DeletedAt.Time()).Abs() <= time.Minute
}

// MadeBy reports whether the platform may mean a user of the console, such as "anna@decs3o", by the object's maker.
// A legacy password may be that of a user whose name has an issuer, so there any issuer will do.
func (o Object) MadeBy(user string) bool {
	login, legacy := strings.CutSuffix(user, legacySuffix)
	return isUser(user, o.CreatedBy) || legacy && strings.EqualFold(loginOf(o.CreatedBy), login)
}

// Key is the object's ID as it stands in URLs.
func (o Object) Key() string { return o.ID.String() }

// A Record is a struct that embeds Object.
type Record interface {
	Identity() Object
	Key() string
}

// Owner places an object in an account and, for most kinds, a resource group.
type Owner struct {
	AccountID   ID     `json:"accountId"`
	AccountName string `json:"accountName,omitempty"`
	GroupID     ID     `json:"rgId,omitempty"`
	GroupName   string `json:"rgName,omitempty"`
}

// OwnedBy returns o, so that code can reach it in any record that embeds it.
func (o Owner) OwnedBy() Owner { return o }

// An AuditEntry is one call that the platform recorded against an object.
type AuditEntry struct {
	Call   string `json:"call"`
	Status int    `json:"statuscode"`
	At     Unix   `json:"timestamp"`
	User   string `json:"user"`
}

// Method is the call without the prefix that all share, and without any query, which may hold secrets.
func (e AuditEntry) Method() string {
	method, _, _ := strings.Cut(strings.TrimPrefix(e.Call, "/restmachine/"), "?")
	return method
}

var readingMethod = regexp.MustCompile(`^(get|list|audits$)|(List|Get|Usage|Relations)$`)

// Reads reports whether the call, by its name, changes nothing.
func (e AuditEntry) Reads() bool { return readingMethod.MatchString(path.Base(e.Method())) }

// ReadsSecret reports whether the call is made for nothing but a secret.
func (e AuditEntry) ReadsSecret() bool {
	return slices.Contains([]string{"getConsoleUrl", "getLog", "getConfig"}, path.Base(e.Method()))
}

// Authenticate trades a password for a legacy key.
func (c *Controller) Authenticate(ctx context.Context, username, password string) (Token, error) {
	key, err := get[string](ctx, c.Client(User, Token{}),
		call("user/authenticate").with(arg("username", username), arg("password", password).secret()))
	return Token{Secret: key, Legacy: true}, err
}

// HasID reports whether one of the records has the ID.
func HasID[T Record](records []T, id ID) bool {
	return slices.ContainsFunc(records, func(r T) bool { return r.Identity().ID == id })
}
