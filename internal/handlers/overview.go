package handlers

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// failuresMatterFor is how long after the latest failure that failed jobs still ask for attention.
const failuresMatterFor = 7 * 24 * time.Hour

var troubledJobs = []struct {
	state job.State
	label i18n.Key
	tone  display.Tone
}{
	{job.NeedsAttention, "Jobs that wait for a decision", display.Caution},
	{job.NeedsSignIn, "Jobs that wait for a sign-in", display.Caution},
	{job.Failed, "Failed jobs", display.Bad},
	{job.Queued, "Jobs that wait for their turn", display.Idle},
}

// overviewPage shows a tenant's own jobs, and in admin mode everyone's.
func (s *Server) overviewPage(w http.ResponseWriter, r *http.Request) error {
	owner, params := callerOf(r).User, url.Values{}
	if envOf(r).Mode == decort.Admin {
		owner, params = "", url.Values{"owner": {ownerAnybody}}
	}
	troubles, err := s.jobTroubles(r, owner, params)
	if err != nil {
		return err
	}
	jobs, err := s.Store.Jobs(r.Context(), store.JobFilter{Owner: owner, NoChildren: true}, recentJobs, 0)
	if err != nil {
		return err
	}
	board := s.Overview(r.Context(), s.client(r))
	board.Attention = slices.Concat(board.Attention, s.requestsFigure(r), troubles)
	page := views.Overview{Overview: board, Jobs: jobsOf(r, jobs), JobFilter: params, HasHistory: s.hasHistory(r)}
	if envOf(r).Mode == decort.User {
		if page.Creates, err = s.firstCreates(r); err != nil {
			return err
		}
	}
	frame := views.Frame{Title: i18n.M("Overview"), Section: views.OverviewSection}
	return s.page(w, r, http.StatusOK, frame, views.OverviewPage(page))
}

// firstCreates has the main way to make each kind, in the order of the sidebar.
func (s *Server) firstCreates(r *http.Request) (creates []display.Offer, err error) {
	for _, kind := range s.Kinds.In(envOf(r).Mode) {
		offers, err := kind.Offers(r.Context(), s.client(r), resource.NewID)
		if err != nil {
			return nil, err
		}
		if len(offers) > 0 {
			offers[0].On = display.Ref{Kind: kind.About().Slug}
			creates = append(creates, offers[0])
		}
	}
	if envOf(r).OnlyReads { // one button says why not, where a menu would say it for each kind
		creates = resource.Standing{Right: decort.ReadRight}.Bar(creates[:min(len(creates), 1)])
	}
	return creates, nil
}

// jobTroubles counts failed and waiting jobs as the list that each figure leads to does.
func (s *Server) jobTroubles(r *http.Request, owner string, params url.Values) (figures []display.Figure, err error) {
	for _, trouble := range troubledJobs {
		filter := store.JobFilter{Owner: owner, States: []job.State{trouble.state},
			NoChildren: !trouble.state.WaitsForPerson()}
		latest, err := s.Store.Jobs(r.Context(), filter, 1, 0)
		if err != nil {
			return nil, err
		}
		if len(latest) == 0 || trouble.state == job.Failed && time.Since(latest[0].UpdatedAt) > failuresMatterFor {
			continue
		}
		n, err := s.Store.CountJobs(r.Context(), filter, maxCounted)
		if err != nil {
			return nil, err
		}
		amount, list := display.Count(n), maps.Clone(params)
		if n == maxCounted {
			amount.Text.Text += "+"
		}
		list.Set("state", string(trouble.state))
		figures = append(figures, display.Figure{Label: i18n.M(trouble.label),
			To: display.Value{URL: envOf(r).JobsURL(list)}, Amount: amount, Tone: trouble.tone,
			Note: display.Join(display.Say("%s: %s", latest[0].Title, latest[0].Subject),
				display.Value{Time: latest[0].UpdatedAt})})
	}
	return figures, nil
}
