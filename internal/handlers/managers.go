package handlers

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

// managersWait is how long rows that have come wait for the names of their managers. The next update has the rest.
const managersWait = time.Second

// A managerList is what one kind knows of managers, by their keys.
type managerList struct {
	named map[decort.ID]*display.Manager
	err   error
}

// findManagers returns the function that gives rows their managers. A whole page reads them beside its rows, so that
// it takes one round trip. An update of the rows is in no hurry, and reads them only if a row has one.
func (s *Server) findManagers(r *http.Request, managers *resource.Managers) func([]resource.Item) {
	if managers == nil {
		return func([]resource.Item) {}
	}
	begin := sync.OnceValue(func() []<-chan managerList { return s.listManagers(r, managers) })
	if fragment(r) == "" {
		begin()
	}
	return func(items []resource.Item) {
		lists := sync.OnceValue(func() []managerList { return awaitManagers(begin()) })
		found := map[decort.ID]*display.Manager{}
		for i, item := range items {
			key := managers.Key(item.Record)
			if key != 0 && found[key] == nil {
				found[key] = managerOf(key, managers, lists())
			}
			items[i].Row.Manager = found[key]
		}
	}
}

// listManagers begins to read each kind. A read outlives a page that does not wait for it, as the next may need it.
func (s *Server) listManagers(r *http.Request, managers *resource.Managers) (lists []<-chan managerList) {
	r = r.WithContext(context.WithoutCancel(r.Context()))
	for _, declared := range managers.Kinds {
		if kind, err := s.Kinds.Find(envOf(r).Mode, declared.Slug); err == nil {
			list := make(chan managerList, 1)
			go func() { list <- s.listManagersOf(r, kind, declared) }()
			lists = append(lists, list)
		}
	}
	return lists
}

// listManagersOf keeps its list until one of the caller's jobs ends, as names seldom change.
func (s *Server) listManagersOf(r *http.Request, kind resource.AnyKind, declared resource.ManagerKind) managerList {
	jobEnd, err := s.lastJobEnd(r)
	if err != nil {
		return managerList{err: err}
	}
	request := s.wholeListRequest(r, listRequest{kind: kind, query: decort.Query{WithDeleted: true}})
	request.Version = jobEnd
	named := map[decort.ID]*display.Manager{}
	err = s.Lists.Use(r.Context(), request, func(list *resource.WholeList) {
		for _, item := range list.All(resource.Order{}) {
			key := declared.Key(item.Record)
			named[key] = &display.Manager{Key: key.String(), Name: item.Row.Cells[0], Icon: kind.About().Icon,
				Note: declared.Title}
		}
	})
	if errors.Is(err, decort.ErrForbidden) || errors.Is(err, decort.ErrNoRoute) {
		err = nil // there is nothing of that kind for this user
	}
	return managerList{named, err}
}

func awaitManagers(reads []<-chan managerList) (lists []managerList) {
	deadline := time.Now().Add(managersWait)
	for _, read := range reads {
		select {
		case list := <-read:
			lists = append(lists, list)
		case <-time.After(max(time.Until(deadline), time.Millisecond)):
			lists = append(lists, managerList{err: decort.ErrTimeout})
		}
	}
	return lists
}

func managerOf(key decort.ID, managers *resource.Managers, lists []managerList) *display.Manager {
	unnamed := &display.Manager{Key: key.String(), Name: display.Value{Text: managers.Unnamed(key)}, Icon: "boxes"}
	for _, list := range lists {
		if manager := list.named[key]; manager != nil {
			return manager
		}
		if list.err != nil {
			unnamed.Note = "Its name could not be read."
		}
	}
	return unnamed
}
