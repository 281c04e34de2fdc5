package decort

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// A Query narrows a list. Each kind sends the filters that its method has.
// The controller ignores a filter that it does not know, so use All where rows feed a write.
type Query struct {
	ID        ID
	Name      string
	IP        string
	NodeID    ID
	AccountID ID
	GroupID   ID
	ExtnetID  ID
	GridID    ID
	SEPID     ID
	// Unattached keeps only disks that no VM holds, and NoClusterNodes only VMs that no cluster owns.
	Unattached, NoClusterNodes bool
	// Tag is a key, or key=value. No list method takes it.
	Tag string
	// Unlinked keeps only VMs that run with every link down. No list method takes it.
	Unlinked bool
	// State is a Status, or a TechStatus for kinds that have power.
	State string
	// Deleted lists the recycle bin instead.
	Deleted bool
	// WithDeleted adds the recycle bin, for kinds whose deleted objects keep their names.
	WithDeleted bool
	// Page counts from 1. With no Size, the whole list comes.
	Page, Size int
	// ShortPages is for a reader of every page. A filter that the client applies may then leave a page short,
	// and its Total too large, where it would else read all that comes before the page.
	ShortPages bool
}

// usualPage is the most rows for which room is made before they are counted.
const usualPage = 100

// A Page is part of a list.
type Page[T any] struct {
	Items []T `json:"data"`
	Total int `json:"entryCount"`
}

// A Lister is a list method of Client, such as (*Client).VMs.
type Lister[T any] = func(*Client, context.Context, Query) (Page[T], error)

// A Getter is a get method of Client, such as (*Client).VM.
type Getter[T any] = func(*Client, context.Context, ID) (T, error)

// All lists everything that q finds and whose own fields keep confirms.
func All[T any](ctx context.Context, c *Client, list Lister[T], q Query, keep func(T) bool) ([]T, error) {
	q.Page, q.Size = 0, 0
	page, err := list(c, ctx, q)
	return slices.DeleteFunc(page.Items, func(item T) bool { return !keep(item) }), err
}

// Remembering returns a client that makes each distinct read once. It is for the span of one request.
func (c *Client) Remembering() *Client {
	if c.replies != nil {
		return c
	}
	remembering := *c
	remembering.replies = new(sync.Map)
	return &remembering
}

// readBody fails on a reply of the wrong form, but returns its body for an Inspection.
func (c *Client) readBody(ctx context.Context, call Call) ([]byte, error) {
	if c.replies == nil {
		return c.readAnew(ctx, call)
	}
	values, _ := call.values(c.mode)
	read, _ := c.replies.LoadOrStore(call.Endpoint(c.mode)+"?"+values.Encode(),
		sync.OnceValues(func() ([]byte, error) { return c.readAnew(ctx, call) }))
	return read.(func() ([]byte, error))()
}

func (c *Client) readAnew(ctx context.Context, call Call) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.controller.config.ReadTimeout)
	defer cancel()
	check := func(answer response) error { return answer.checkRead(call.form) }
	return withToken(ctx, c, func(token Token) ([]byte, error) {
		answer, err := c.exchange(ctx, c.controller.reads, call, token, check)
		if errors.Is(err, ErrBroken) && statusOf(err) == 0 { // most likely an idle connection had closed
			answer, err = c.exchange(ctx, c.controller.reads, call, token, check)
		}
		return answer.body, err
	})
}

// get reads one reply into T. Keys match in any letter case, as the controller's is uncertain.
func get[T any](ctx context.Context, c *Client, call Call) (reply T, err error) {
	body, err := c.readBody(ctx, call)
	if err == nil {
		err = decode(call.Endpoint(c.mode), body, &reply)
	}
	inspectReply[T](c, call, body, false, err)
	return reply, err
}

// list reads one page. Newer platforms answer most lists with {data, entryCount}, older ones with a bare array.
func list[T any](ctx context.Context, c *Client, call Call, q Query) (page Page[T], err error) {
	if q.Size > 0 {
		call = call.with(arg("page", max(q.Page, 1)), arg("size", q.Size))
	}
	if call.form == nil {
		call.form = isList
	}
	body, err := c.readBody(ctx, call)
	defer func() { inspectReply[T](c, call, body, true, err) }()
	if err != nil {
		return page, err
	}
	if q.Size > 0 {
		page.Items = make([]T, 0, min(q.Size, usualPage)) // records are large, and the decoder would copy them as it grew
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		err = decode(call.Endpoint(c.mode), body, &page)
		if err == nil && q.Size == 0 && len(page.Items) < page.Total {
			err = ShortList{Path: call.Endpoint(c.mode), Given: len(page.Items), Counted: page.Total}
		}
		return page, err
	}
	err = decode(call.Endpoint(c.mode), body, &page.Items)
	page.Total = max(q.Page-1, 0)*q.Size + len(page.Items)
	if q.Size > 0 && len(page.Items) == q.Size {
		page.Total++ // a bare array has no total, but a full page may have a next
	}
	return page, err
}

// items reads a whole list in either shape.
func items[T any](ctx context.Context, c *Client, call Call) ([]T, error) {
	page, err := list[T](ctx, c, call, Query{})
	return page.Items, err
}

// listOrDeleted picks a group's list method, with its state filter, or its listDeleted.
func listOrDeleted(group string, q Query, state Param) Call {
	if q.Deleted {
		return call(group + "/listDeleted")
	}
	return call(group + "/list").with(state)
}

// decode names the field at fault but never quotes the reply, which may hold secrets.
func decode(path string, body []byte, into any) error {
	err := json.Unmarshal(body, into)
	if err == nil {
		return nil
	}
	failure := &Error{Kind: ErrGarbled, Path: path}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		failure.Words = fmt.Sprintf("field %q is not of type %s", mismatch.Field, mismatch.Type.Kind())
	}
	return failure
}

// listed reads one object out of a list, for what only the list tells.
func listed[T Record](ctx context.Context, c *Client, list Lister[T], id ID) (record T, err error) {
	found, err := All(ctx, c, list, Query{ID: id}, func(r T) bool { return r.Identity().ID == id })
	if err != nil {
		return record, err
	}
	if len(found) == 0 {
		return record, &Error{Kind: ErrNotFound}
	}
	return found[0], nil
}
