package handlers

import (
	"errors"
	"net/http"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/notify"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

func (s *Server) channelsPage(w http.ResponseWriter, r *http.Request) error {
	return s.showChannels(w, r, http.StatusOK, views.Channels{})
}

func (s *Server) showChannels(w http.ResponseWriter, r *http.Request, status int, view views.Channels) error {
	p, deliveries, err := s.readDeliveries(r)
	if err != nil {
		return err
	}
	view.Deliveries, view.Pager = deliveries.Items, p.countedPager(len(deliveries.Items), deliveries.Total)
	if fragment(r) == liveFragment {
		return s.page(w, r, status, views.Frame{}, views.Deliveries(view))
	}
	if view.Channels, err = s.readChannels(r); err != nil {
		return err
	}
	if view.Settings, err = s.readNoticeSettings(r); err != nil {
		return err
	}
	if r.Method == http.MethodPost { // or its stream would begin with the oldest event
		if envOf(r).LastEvent, err = s.Store.LastEventID(r.Context(), ""); err != nil {
			return err
		}
	}
	frame := views.Frame{Title: i18n.M("Notification settings"),
		Crumbs: []views.Crumb{{Title: i18n.M("Notifications"), URL: envOf(r).Base + views.NoticesPath}}}
	return s.page(w, r, status, frame, views.ChannelsPage(view))
}

// changeChannelsFromPage serves all the page's forms, which the name of the button tells apart. What has been done
// meanwhile, as by a double click, is no error: the page shows how things are now.
func (s *Server) changeChannelsFromPage(w http.ResponseWriter, r *http.Request) (err error) {
	if err := parseForm(r); err != nil {
		return err
	}
	view, next := views.Channels{}, notify.SettingsPath
	switch input := r.PostForm; {
	case input.Has("add"):
		request := notify.Request{Kind: store.ChannelKind(input.Get("kind")), Address: input.Get("address"),
			Name: input.Get("name"), URL: input.Get("url"), Chat: input.Get("chat_id")}
		view.Added, err = s.addChannel(r, request)
		if err == nil && view.Added.Secret != "" { // which a redirect could not carry
			return s.showChannels(w, r, http.StatusOK, view)
		}
	case input.Has("save"):
		err = s.setSuccesses(r, input.Get("successes") == "true")
	case input.Has("test"):
		var deliveryID int64
		deliveryID, err = s.sendTest(r, input.Get("test"))
		if deliveryID != 0 {
			next += "#deliveries"
		}
	case input.Has("remove"):
		err = s.Store.RemoveChannel(r.Context(), callerOf(r).actor, input.Get("remove"))
	case input.Has("retry"):
		_, err = s.redeliver(r, numericID(input.Get("retry")))
	default:
		return errBadForm
	}
	if err == nil || errors.Is(err, store.ErrNotFound) {
		return s.redirect(w, r, next)
	}
	view = views.Channels{Typed: r.PostForm}
	if fault, ok := errors.AsType[form.Fault](err); ok {
		view.Fault = fault
		return s.showChannels(w, r, http.StatusUnprocessableEntity, view)
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		view.Fault.Message = refused.Message
		return s.showChannels(w, r, refused.status, view)
	}
	return err
}
