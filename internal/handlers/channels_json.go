package handlers

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/notify"
	"decort-console/internal/views"
)

func (s *Server) noticeSettingsJSON(w http.ResponseWriter, r *http.Request) error {
	settings, err := s.readNoticeSettings(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, settings)
}

type settingsChangeJSON struct {
	Successes *bool `json:"successes,omitempty"`
}

func (s *Server) setNoticeSettingsJSON(w http.ResponseWriter, r *http.Request) error {
	body, err := decodeLike[settingsChangeJSON](r, `{"successes": true}`)
	if err == nil && body.Successes != nil {
		err = s.setSuccesses(r, *body.Successes)
	}
	if err != nil {
		return err
	}
	return s.noticeSettingsJSON(w, r)
}

func (s *Server) channelsJSON(w http.ResponseWriter, r *http.Request) error {
	channels, err := s.readChannels(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, listOf[views.Channel]{Items: channels, Total: len(channels)})
}

func (s *Server) addChannelJSON(w http.ResponseWriter, r *http.Request) error {
	request, err := decodeLike[notify.Request](r, `{"kind": "mail", "address": "name@example.com"}`)
	if err != nil {
		return err
	}
	added, err := s.addChannel(r, request)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusCreated, added)
}

func (s *Server) removeChannelJSON(w http.ResponseWriter, r *http.Request) error {
	if err := s.Store.RemoveChannel(r.Context(), callerOf(r).actor, chi.URLParam(r, "channel")); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// testJSON tests the channel in the URL or, with none, the bell.
func (s *Server) testJSON(w http.ResponseWriter, r *http.Request) error {
	id, err := s.sendTest(r, chi.URLParam(r, "channel"))
	if err != nil {
		return err
	}
	if id == 0 {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	d, err := s.Store.Delivery(r.Context(), envOf(r).User, id)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusAccepted, deliveryOf(r, d))
}

func (s *Server) deliveriesJSON(w http.ResponseWriter, r *http.Request) error {
	_, list, err := s.readDeliveries(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, list)
}

func (s *Server) redeliverJSON(w http.ResponseWriter, r *http.Request) error {
	id := numericID(chi.URLParam(r, "delivery"))
	queued, err := s.redeliver(r, id)
	if err != nil {
		return err
	}
	d, err := s.Store.Delivery(r.Context(), envOf(r).User, id)
	if err != nil {
		return err
	}
	if !queued {
		return refuse(http.StatusConflict, "Only a message that has failed, and is not a test, can be sent again.")
	}
	return writeJSON(w, http.StatusAccepted, deliveryOf(r, d))
}
