package sim

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"time"
)

// Fields that the contract has and for which the simulator has no content.
type (
	emptyList   [0]struct{}
	emptyObject struct{}
)

// each renders a list. The result is never nil, so that an empty one is sent as [].
func each[T, R any](items []T, render func(T) R) []R {
	rendered := make([]R, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

func ids[T any, P row[T]](rows []P) []int { return each(rows, func(r P) int { return r.record().ID }) }

// idOf is 0 for no object.
func idOf[T any, P row[T]](object P) int {
	if object == nil {
		return 0
	}
	return object.record().ID
}

// nameOf is "" for no object.
func nameOf[T any, P row[T]](object P) string {
	if object == nil {
		return ""
	}
	return object.record().Name
}

func listOf[T any](items []T) []T { return append([]T{}, items...) }

// since42 returns the fields that came with API 4.2, or nil on an older one.
func since42[T any](c *call, fields T) *T {
	if c.version < V42 {
		return nil
	}
	return &fields
}

// shaped picks the reply of the API group that was called.
func shaped[T, U, A any](c *call, object *T, user func(*T) U, admin func(*T) A) any {
	if c.broker {
		return admin(object)
	}
	return user(object)
}

// pagedShaped is paged for a list whose items differ between the API groups.
func pagedShaped[T, U, A any](c *call, rows []*T, user func(*T) U, admin func(*T) A) any {
	if c.broker {
		return paged(c, rows, admin)
	}
	return paged(c, rows, user)
}

func unix(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

// guidOf makes a GUID that is always the same for an object, and so needs no keeping.
func guidOf(kind string, id int) string {
	hash := fnv.New128a()
	_, _ = fmt.Fprint(hash, id, kind, "of the simulated cloud")
	b := hash.Sum(nil)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// secretOf is guidOf for a secret that nothing changes.
func secretOf(kind string, id int) string { return secretMark + guidOf(kind, id)[:8] }

// document sends text that is JSON as that JSON, no text as {}, and any other as a string.
type document string

func (d document) MarshalJSON() ([]byte, error) {
	switch {
	case d == "":
		return []byte("{}"), nil
	case json.Valid([]byte(d)):
		return []byte(d), nil
	}
	return json.Marshal(string(d))
}

type identityWire struct {
	ID     int    `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
}

func (r *Record) identity() identityWire { return identityWire{r.ID, r.Name, r.Status} }

type historyWire struct {
	CreatedBy   string `json:"createdBy"`
	CreatedTime int64  `json:"createdTime"`
	UpdatedBy   string `json:"updatedBy"`
	UpdatedTime int64  `json:"updatedTime"`
	DeletedBy   string `json:"deletedBy"`
	DeletedTime int64  `json:"deletedTime"`
}

func (r *Record) history() historyWire {
	return historyWire{r.Created.By, unix(r.Created.At), r.Updated.By, unix(r.Updated.At), r.Deleted.By,
		unix(r.Deleted.At)}
}

// ownerWire names the account and the group that hold an object.
type ownerWire struct {
	AccountID   int    `json:"accountId"`
	AccountName string `json:"accountName"`
	RGID        int    `json:"rgId"`
	RGName      string `json:"rgName"`
}

func ownedBy(account *Account, group *Group) ownerWire {
	return ownerWire{account.ID, account.Name, idOf(group), nameOf(group)}
}

// modelWire is the bookkeeping of the controller's database, which some replies let through.
type modelWire struct {
	CKey string `json:"_ckey"`
	Meta [4]any `json:"_meta"`
}

func model(kind string) modelWire {
	return modelWire{Meta: [4]any{"osismodel", "cloudbroker", kind, 1}}
}

// placeWire has the grid of an object, and its ID once more.
type placeWire struct {
	GID        int `json:"gid"`
	GUID       int `json:"guid"`
	Milestones int `json:"milestones"`
}

func (r *Record) placeIn(grid *Grid) placeWire { return placeWire{grid.ID, r.ID, len(r.Audits)} }

type grantWire struct {
	Explicit    bool   `json:"explicit"`
	GUID        string `json:"guid"`
	Right       string `json:"right"`
	Status      string `json:"status"`
	Type        string `json:"type"`
	UserGroupID string `json:"userGroupId"`
}

func (g Grant) wire() grantWire {
	return grantWire{Explicit: true, Right: g.Right.String(), Status: statusConfirmed, Type: "U",
		UserGroupID: g.User.Name}
}

func (acl ACL) wire() []grantWire { return each(acl, Grant.wire) }

// inheritedACLWire is the grants that reach an object from its group and its account.
type inheritedACLWire struct {
	AccountACL []grantWire `json:"accountAcl"`
	RGACL      []grantWire `json:"rgAcl"`
}

func (g *Group) inheritedACL() inheritedACLWire {
	return inheritedACLWire{g.Account.ACL.wire(), g.ACL.wire()}
}

type auditWire struct {
	Call         string  `json:"call"`
	ResponseTime float64 `json:"responsetime"`
	StatusCode   int     `json:"statuscode"`
	Timestamp    float64 `json:"timestamp"`
	User         string  `json:"user"`
}

func (a Audit) wire() auditWire {
	return auditWire{
		Call: "/restmachine/" + a.Path, StatusCode: a.Status, User: a.By,
		Timestamp:    float64(a.At.UnixMicro()) / 1e6,
		ResponseTime: float64(40+a.At.UnixMilli()%900) / 1000,
	}
}
