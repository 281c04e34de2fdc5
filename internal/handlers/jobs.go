package handlers

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

const (
	maxInTopBar  = 100
	ownerMe      = "me"
	ownerAnybody = "all"
)

func declareJobFilter(f *form.Form, filter *store.JobFilter, state *string, defaultOwner string) {
	form.OneOf(f, state, "state", "State", views.JobStateChoices()...).Optional()
	f.Text(&filter.Owner, "owner", "Owner").Default(defaultOwner).Optional()
	f.Text(&filter.Kind, "kind", "Kind").Optional()
	f.Text(&filter.Action, "action", "Action").Optional().Example("vms/stop")
	f.Text(&filter.ResourceID, "resource", "Resource").Optional()
	f.Text(&filter.ParentID, "parent", "Job").Optional()
}

// jobFilter reads a list's parameters. Only an admin can widen it beyond their own jobs.
func jobFilter(r *http.Request, defaultOwner string) (filter store.JobFilter, err error) {
	var state string
	f := form.New(r.URL.Query())
	declareJobFilter(f, &filter, &state, defaultOwner)
	heedFields(r, f)
	if err := paramFaults(f); err != nil {
		return filter, err
	}
	filter.NoChildren = filter.ParentID == "" && filter.ResourceID == "" && !job.State(state).WaitsForPerson()
	if state == views.UnfinishedJobs {
		filter.States = job.Unfinished
	} else if state != "" {
		filter.States = []job.State{job.State(state)}
	}
	if c := callerOf(r); filter.Owner == ownerMe || !c.Admin {
		filter.Owner = c.User
	} else if filter.Owner == ownerAnybody {
		filter.Owner = ""
	}
	return filter, nil
}

func (s *Server) readJobs(r *http.Request, defaultOwner string) (p listParams, list listOf[views.Job], err error) {
	if p, err = pagedParams(r, "q"); err != nil {
		return p, list, err
	}
	filter, err := jobFilter(r, defaultOwner)
	if err != nil {
		return p, list, err
	}
	filter.Text = p.text
	if p.text != "" {
		filter.NoChildren = false // a bulk job's subject names only the first few
	}
	if listsRequests(r) {
		list, err = s.readRequests(r, p, filter)
		return p, list, err
	}
	found, err := s.Store.Jobs(r.Context(), filter, p.size, p.offset())
	if err != nil {
		return p, list, err
	}
	list.Items = jobsOf(r, found)
	list.Total, err = p.total(r, len(found), func(most int) (int, error) {
		return s.Store.CountJobs(r.Context(), filter, most)
	})
	return p, list, err
}

func (s *Server) jobsPage(w http.ResponseWriter, r *http.Request) error {
	p, list, err := s.readJobs(r, ownerMe)
	if err != nil {
		return err
	}
	pager := p.countedPager(len(list.Items), list.Total)
	if fragment(r) != "" {
		return render(w, r, http.StatusOK, views.JobRows(list.Items, pager))
	}
	others, err := s.otherJobLists(r)
	if err != nil {
		return err
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Jobs"), Section: views.JobsSection},
		views.JobsPage(list.Items, pager, s.actionChoices(r), others, jobsOf(r, s.toApprove(r))))
}

func (s *Server) actionChoices(r *http.Request) (groups []views.OptionGroup) {
	env := envOf(r)
	for _, kind := range s.Kinds.In(env.Mode) {
		group := views.OptionGroup{Title: kind.About().Title}
		for _, offer := range kind.Titles(s.client(r), env.Mode) {
			if offer.SecretAccess == "" {
				group.Options = append(group.Options,
					form.Option{Value: kind.About().Slug + "/" + offer.Slug, Label: i18n.M(offer.Title)})
			}
		}
		i18n.SortByText(group.Options, func(o form.Option) string { return o.Label.In(env.Lang) })
		if len(group.Options) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// otherJobLists names the users that have jobs, and the caller's login at another authenticator.
func (s *Server) otherJobLists(r *http.Request) (users []string, err error) {
	for _, user := range s.Auth.OtherNames(callerOf(r).User) {
		found, err := s.Store.Jobs(r.Context(), store.JobFilter{Owner: user, NoChildren: true}, 1, 0)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			users = append(users, user)
		}
	}
	return users, nil
}

func (s *Server) jobsJSON(w http.ResponseWriter, r *http.Request) error {
	_, list, err := s.readJobs(r, ownerAnybody)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, list)
}

func (s *Server) running(r *http.Request) ([]views.Job, error) {
	found, err := s.Store.Jobs(r.Context(),
		store.JobFilter{Owner: envOf(r).User, States: job.UnderWay, NoChildren: true}, maxInTopBar, 0)
	return jobsOf(r, found), err
}

func (s *Server) runningJobs(w http.ResponseWriter, r *http.Request) error {
	running, err := s.running(r)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, views.RunningJobs(running))
}

// visibleJob answers for another user's job exactly as for one that does not exist.
func (s *Server) visibleJob(r *http.Request, id string) (*job.Job, error) {
	c := callerOf(r)
	j, err := s.Store.Job(r.Context(), id)
	if errors.Is(err, store.ErrNotFound) || err == nil && !c.maySee(j) {
		return nil, cmp.Or(c.Unchecked, store.ErrNotFound) // an admin would see it but for the outage
	}
	return j, err
}

// readJob returns the job in the URL with what the caller can do about it and what it waits for.
func (s *Server) readJob(r *http.Request) (views.Job, error) {
	j, err := s.readableJob(r, chi.URLParam(r, "job"))
	if err != nil {
		return views.Job{}, err
	}
	view, user := jobOf(r, j), callerOf(r).User
	view.Question = j.Question()
	if j.State == job.Succeeded { // or else they are among its remains
		view.Creates, view.Made = j.Creates, madeBesides(j)
	}
	if view.Remains, err = s.remainsOf(r, j); err != nil {
		return view, err
	}
	view.Candidates = s.candidatesOf(r, j)
	for _, decision := range j.Decisions(user) {
		view.Decisions = append(view.Decisions, string(decision))
	}
	s.addApproval(r, j, &view)
	if j.Owner == user && !j.Fixed && (j.State == job.Failed || j.State == job.Cancelled && j.Work != nil) {
		view.FormURL, view.Refused = formURL(envOf(r), j, j.Mode), j.Refused()
	}
	if mode, ok := s.modeToFollow(r, j); ok {
		view.Revertible = j.WhyNoRevert().IsZero()
		if !j.Fixed {
			view.AgainURL = formURL(envOf(r), j, mode)
		}
	}
	if j.State != job.Queued {
		return view, nil
	}
	blocker, err := s.Store.Blocker(r.Context(), j.ID)
	if err != nil {
		return view, err
	}
	if blocker != nil {
		view.WaitsFor = new(blockerOf(r, blocker))
		return view, nil
	}
	view.WaitsForSlot, err = s.Jobs.WaitsForSlot(r.Context(), j)
	return view, err
}

func (s *Server) jobPage(w http.ResponseWriter, r *http.Request) error {
	j, err := s.readJob(r)
	if err != nil {
		return err
	}
	var children []*job.Job
	if j.Children > 0 {
		if children, err = s.Store.Jobs(r.Context(), store.JobFilter{ParentID: j.ID}, j.Children, 0); err != nil {
			return err
		}
	}
	frame := views.Frame{Title: i18n.Raw(j.Heading()), Section: views.JobsSection,
		Crumbs: []views.Crumb{{Title: i18n.M("Jobs"), URL: envOf(r).JobsURL(nil)}}}
	return s.page(w, r, http.StatusOK, frame, views.JobPage(j, jobsOf(r, children), s.resultOf(r, j, children)))
}

func (s *Server) jobJSON(w http.ResponseWriter, r *http.Request) error {
	j, err := s.readJob(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, j)
}
