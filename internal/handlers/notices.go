package handlers

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/notify"
	"decort-console/internal/views"
)

// This file serves the bell and the notices behind it. They are their user's alone, even to an admin.

func (s *Server) notificationRoutes(r chi.Router) {
	const api, settings = "/api/v1" + views.NoticesPath, notify.SettingsPath
	r.Get(views.NoticesPath, s.handle(s.noticesPage))
	r.Get(views.NoticesPath+"/bell", s.handle(s.bell))
	r.Post(views.NoticesPath+"/read", s.handle(s.markReadFromPage))
	r.Post(views.NoticesPath+"/open", s.handle(s.openNotice))
	r.Get(settings, s.handle(s.channelsPage))
	r.Post(settings, s.handle(s.changeChannelsFromPage))

	r.Get(api, s.handle(s.noticesJSON))
	r.Get(api+"/settings", s.handle(s.noticeSettingsJSON))
	r.Get(api+"/channels", s.handle(s.channelsJSON))
	r.Get(api+"/deliveries", s.handle(s.deliveriesJSON))
	r = r.With(s.withoutDryRun)
	r.Post(api+"/read", s.handle(s.markReadJSON))
	r.Post(api+"/test", s.handle(s.testJSON))
	r.Post(api+"/settings", s.handle(s.setNoticeSettingsJSON))
	r.Post(api+"/channels", s.handle(s.addChannelJSON))
	r.Post(api+"/channels/{channel}/test", s.handle(s.testJSON))
	r.Post(api+"/channels/{channel}/delete", s.handle(s.removeChannelJSON))
	r.Post(api+"/deliveries/{delivery}/retry", s.handle(s.redeliverJSON))
}

// withoutDryRun keeps a request that only meant to look from being carried out.
func (s *Server) withoutDryRun(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		dryRun, err := isDryRun(r)
		if err != nil {
			return err
		}
		if dryRun {
			return form.Invalid("dry_run", "This request has no dry run.")
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

// decodeLike reads a JSON body strictly. Its refusal shows an example and quotes nothing, as a body may hold a secret.
func decodeLike[T any](r *http.Request, example string) (body T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	if err == nil || errors.Is(err, io.EOF) {
		heedBody(r, func(string) bool { return true }) // any other field was refused
		return body, nil
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return body, err
	}
	return body, refuse(http.StatusBadRequest, "The body must be JSON like %s.", example)
}

// numericID is 0, which nothing has, for text that is not a number.
func numericID(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

func (s *Server) unread(r *http.Request) (int, error) {
	return s.Store.CountUnread(r.Context(), envOf(r).User, views.MaxUnread+1)
}

func (s *Server) bell(w http.ResponseWriter, r *http.Request) error {
	unread, err := s.unread(r)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, views.Bell(unread))
}

func (s *Server) readNotices(r *http.Request) (p listParams, list listOf[views.Notice], err error) {
	if p, err = pagedParams(r); err != nil {
		return p, list, err
	}
	env := envOf(r)
	notices, err := s.Store.Notices(r.Context(), env.User, p.size, p.offset())
	if err != nil {
		return p, list, err
	}
	list.Items = []views.Notice{}
	for _, n := range notices {
		list.Items = append(list.Items, views.Notice{ID: n.ID, At: n.At, Type: string(n.Topic), Unread: n.Unread,
			Summary: n.Text.In(env.Lang), Detail: n.Detail.In(env.Lang), URL: env.Base + n.Path, JobID: n.JobID})
	}
	list.Total, err = p.total(r, len(notices), func(most int) (int, error) {
		return s.Store.CountNotices(r.Context(), env.User, most)
	})
	return p, list, err
}

func (s *Server) noticesPage(w http.ResponseWriter, r *http.Request) error {
	p, list, err := s.readNotices(r)
	if err != nil {
		return err
	}
	unread, err := s.unread(r)
	if err != nil {
		return err
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Notifications")},
		views.NoticesPage(list.Items, unread, p.countedPager(len(list.Items), list.Total)))
}

type noticesJSON struct {
	listOf[views.Notice]
	Unread int `json:"unread"`
}

func (s *Server) noticesJSON(w http.ResponseWriter, r *http.Request) error {
	_, list, err := s.readNotices(r)
	if err != nil {
		return err
	}
	unread, err := s.Store.CountUnread(r.Context(), envOf(r).User, maxCounted)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, noticesJSON{list, unread})
}

func (s *Server) markReadFromPage(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	if err := s.Store.MarkRead(r.Context(), envOf(r).User, 0, numericID(r.PostForm.Get("through"))); err != nil {
		return err
	}
	return s.redirect(w, r, views.NoticesPath)
}

type readThroughJSON struct {
	Through int64 `json:"through"`
}

func (s *Server) markReadJSON(w http.ResponseWriter, r *http.Request) error {
	body, err := decodeLike[readThroughJSON](r, `{"through": 12}`)
	if err != nil {
		return err
	}
	if body.Through < 1 {
		return form.Invalid("through", "Give the ID of the newest notification that you have seen.")
	}
	if err := s.Store.MarkRead(r.Context(), envOf(r).User, 0, body.Through); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// openNotice marks a notice as read, and leads to what it is about.
func (s *Server) openNotice(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	n, err := s.Store.Notice(r.Context(), envOf(r).User, numericID(r.PostForm.Get("id")))
	if err != nil {
		return err
	}
	if err := s.Store.MarkRead(r.Context(), n.User, n.ID, n.ID); err != nil {
		s.log(r).Warn("marking a notice as read", "error", err) // a full disk must not bar the way to a job
	}
	return s.redirect(w, r, localPath(n.Path))
}
