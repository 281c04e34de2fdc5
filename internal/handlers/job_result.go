package handlers

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// This file reads, for an ended job's page, its subject and what it made, as they are now.

const madeReadsAtOnce = 16

func (s *Server) resultOf(r *http.Request, j views.Job, children []*job.Job) (result views.JobResult) {
	inReach := envOf(r).Mode == decort.Admin || decort.Mode(j.Mode) == decort.User
	if j.EndedAt.IsZero() || !inReach || callerOf(r).Unchecked != nil {
		return result
	}
	ctx, cancel := context.WithTimeout(r.Context(), storedPagePatience)
	defer cancel()
	made := slices.Clone(j.Made)
	for _, child := range children {
		if child.Creates && child.ResourceID != "" {
			made = append(made, display.Ref{Kind: child.Kind, ID: child.ResourceID})
		}
	}
	var subjectErr, madeErr error
	var reading sync.WaitGroup
	if kind, err := s.Kinds.Find(envOf(r).Mode, j.Kind); err == nil && j.HasSubject() {
		reading.Go(func() { result.Subject, subjectErr = kind.Result(ctx, s.client(r), j.ResourceID, j.Gave) })
	}
	builtWhole := j.Builds && len(children) > 0 && children[0].ResourceID != "" // which its first part makes
	if builtWhole {
		reading.Go(func() { result.NothingToOpen = s.isGone(ctx, r, children[0]) })
	}
	result.Made, madeErr = s.tablesOf(ctx, r, made)
	reading.Wait()
	result.SubjectGone = errors.Is(subjectErr, decort.ErrNotFound)
	if !builtWhole {
		result.NothingToOpen = result.SubjectGone || result.SubjectDestroyed()
	}
	if err := cmp.Or(decort.UnlessHidden(subjectErr), madeErr); err != nil {
		result.Unread, _ = plan.Explain(err)
	}
	return result
}

// isGone reports whether a job's resource is known to exist no more. One that was destroyed can still be read.
func (s *Server) isGone(ctx context.Context, r *http.Request, j *job.Job) bool {
	kind, err := s.Kinds.Find(envOf(r).Mode, j.Kind)
	if err != nil {
		return false
	}
	item, err := kind.Get(ctx, s.client(r), j.ResourceID)
	return errors.Is(err, decort.ErrNotFound) || err == nil && item.Record.Identity().Status.Final()
}

// tablesOf has a table for each kind. It leaves out what is gone or hidden, and fails for what else it cannot read.
func (s *Server) tablesOf(ctx context.Context, r *http.Request, refs []display.Ref) ([]display.Block, error) {
	mode, items := envOf(r).Mode, make([]resource.Item, len(refs))
	var reading errgroup.Group
	reading.SetLimit(madeReadsAtOnce)
	for i, ref := range refs {
		if kind, err := s.Kinds.Find(mode, ref.Kind); err == nil {
			reading.Go(func() (err error) {
				items[i], err = kind.Get(ctx, s.client(r), ref.ID)
				return decort.UnlessHidden(err)
			})
		}
	}
	err := reading.Wait()
	var blocks []display.Block
	for _, kind := range s.Kinds {
		var listing resource.Listing
		for i, item := range items {
			if item.Record != nil && refs[i].Kind == kind.About().Slug && !item.Record.Identity().Status.Final() {
				listing.Items = append(listing.Items, item)
			}
		}
		if len(listing.Items) > 0 {
			blocks = append(blocks, display.Block{Title: kind.About().Title,
				Content: display.Content{Table: resource.TableOf(kind, mode, listing, display.OnPages)}})
		}
	}
	return blocks, err
}

// madeBesides lists what a job's steps made, other than its subject.
func madeBesides(j *job.Job) (made []display.Ref) {
	for _, step := range j.Steps {
		if step.Makes == nil || step.Reply.ID == 0 {
			continue
		}
		ref := display.Ref{Kind: step.Makes.Kind, ID: step.Reply.ID.String()}
		if ref != (display.Ref{Kind: j.Kind, ID: j.ResourceID}) {
			made = append(made, ref)
		}
	}
	return made
}
